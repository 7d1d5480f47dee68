"""The flags of the analysing commands, made from the declarations of the options, the roles and the estimators."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import click

from xlregress.estimators import ESTIMATORS, estimator_named
from xlregress.options import GROUPS, OPTIONS, is_for
from xlregress.options.declaring import Option, declared_in, flag_of
from xlregress.options.roles import ROLES, Role
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote

_ESTIMATOR_HELP = f"{OPTIONS['estimator'].help} One of {', '.join(ESTIMATORS)}."
_DESTINATION = "Destination (by default, the terminal)"


class Flag(click.Option):
    """`Options` checks the values, so that every interface says the same."""

    def __init__(self, names: str, section: str, help: str, metavar: str | None = None, **settings: Any) -> None:
        if metavar is None:
            settings |= {"is_flag": True, "default": None}
        elif settings.get("multiple"):
            help += " May be repeated."
        elif "type" not in settings:
            settings |= {"multiple": True, "callback": _only_once}
        super().__init__(names.split(), help=help, metavar=metavar, **settings)
        self.section = section


class AnalysisCommand(click.Command):
    """`tools` are those that it can run. An estimator's own flags are added once it is named, as that loads numpy."""

    allow_extra_args = True  # so that the refusal can be our own

    def __init__(self, name: str, tools: Sequence[str], **settings: Any) -> None:
        names = [each for each in (*ROLES, *OPTIONS) if any(is_for(tool, each) for tool in tools)]
        flags = [*_roles(ROLES[each] for each in names if each in ROLES), *_own_flags(name)]
        flags += _options({each: OPTIONS[each] for each in names if each in OPTIONS})
        if name == "compare":
            flags = [
                Flag("--estimator", "Method", _ESTIMATOR_HELP, "NAME", multiple=True)
                if each.name == "estimator"
                else each
                for each in flags
            ]
        self._general = [click.Argument(["source"], metavar="INPUT"), *flags]
        settings["params"] = self._general
        super().__init__(name, **settings)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [word for each in args for word in (each.split("=", 1) if each.startswith("--") else [each])]
        named = [name for flag, name in pairwise(words) if flag == "--estimator"]
        self.params = [*self._general, *_estimator_flags(named)]
        try:
            extra = super().parse_args(ctx, list(args))
        except click.NoSuchOption:  # it may be another estimator's, and then the refusal says whose
            self.params = [*self._general, *_estimator_flags(ESTIMATORS)]
            extra = super().parse_args(ctx, list(args))
        if extra and not ctx.resilient_parsing:
            raise InputError(
                f"{quote(extra[0])} follows no option. Give each X its own -x, and put quotes around a name or a "
                "model that has spaces."
            )
        return extra

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        order = [*GROUPS, _DESTINATION, "Other"]
        flags = sorted(self.get_params(ctx), key=lambda each: order.index(getattr(each, "section", "Other")))
        for title, section in groupby(flags, lambda each: getattr(each, "section", "Other")):
            if records := [record for each in section if (record := each.get_help_record(ctx))]:
                with formatter.section("As in the ToolPak" if title == "ToolPak" else title):
                    formatter.write_dl(records)


def _options(declared: Mapping[str, Option]) -> Iterator[Flag]:
    for name, each in declared.items():
        flag = "--labels/--no-labels" if name == "labels" else flag_of(name, each)
        if each.caption and " " not in flag:
            help = _ESTIMATOR_HELP if name == "estimator" else each.help
            yield Flag(f"{flag} {name}", each.group, help, each.takes.metavar, multiple=each.takes.repeats)


def _roles(roles: Iterable[Role]) -> Iterator[Flag]:
    for role in roles:
        yield Flag(role.flag, role.group, role.help, "REF", multiple=role.takes_several or role.name == "y")


def _estimator_flags(names: Iterable[str]) -> list[Flag]:
    kinds = list(map(estimator_named, names))
    flags = (flag for kind in kinds for flag in (*_options(declared_in(kind)), *_roles(kind.roles)))
    return list({flag.name: flag for flag in flags}.values())


def _own_flags(command: str) -> list[Flag]:
    """For what only a command line has."""
    flags = [
        Flag("--sheet", "Data", "Where the headings and bare ranges are.", "NAME"),
        Flag("--encoding", "Reading", "Such as utf-8 or cp1251, if the guess is wrong.", "NAME"),
        Flag("--json as_json", _DESTINATION, "Print JSON."),
        Flag("-o --output", _DESTINATION, "Write .xlsx, .html, .md or .tex.", "FILE", type=click.Path(path_type=Path)),
        Flag("--new-sheet", _DESTINATION, "Add a sheet to the input workbook. Needs -o or --in-place.", "NAME"),
        Flag(
            "--output-range", _DESTINATION, "Write into a sheet of the input workbook. Needs -o or --in-place.", "CELL"
        ),
        Flag("--in-place", _DESTINATION, "Save the input workbook over itself."),
        Flag("--force", _DESTINATION, "Allow replacing a file or filled cells."),
    ]
    if command == "fit":
        flags.append(Flag("--all", "ToolPak", "The residuals, with Standard Residuals, and all three kinds of plot."))
        flags.append(Flag("--each-x", "Method", "One simple regression for each X, in one table."))
    return flags


def _only_once(_: click.Context, option: click.Parameter, values: Sequence[str]) -> str | None:
    """click would keep the last and drop the others."""
    if len(values) > 1:
        raise InputError(f"{option.opts[0]} was given {len(values)} times, and takes one. Run it once for each.")
    return values[0] if values else None

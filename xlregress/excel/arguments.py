"""The arguments of the worksheet formulas, and the fits that formulas over the same data share."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from xlregress.api.data_arguments import Inputs
from xlregress.api.regression import Regression
from xlregress.api.settings import split_roles
from xlregress.data.block import Block
from xlregress.data.cells.name_keys import shown
from xlregress.data.ranges.references import References
from xlregress.data.sample import find_name
from xlregress.estimators import configured, estimator_named, roles_for
from xlregress.excel.latest_data import key_of
from xlregress.excel.live_workbook import MOST_CELLS, LiveRange
from xlregress.options import OPTIONS, Options
from xlregress.options.declaring import declared_in
from xlregress.sheet.values import CellError
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote

Argument = Sequence[Any]

NOT_FOR_FORMULAS = {
    **dict.fromkeys(["y", "x"], "Y and X are the first two arguments."),
    "predict": "Use REGRESS_PREDICT.",
    "visible_only": "Excel does not recalculate it when rows are hidden. Choose the rows with FILTER.",
    **dict.fromkeys(["live", "what_if"], "It gives values and writes no formulas. Use the dialog."),
}
_MOST_FITS = 256
_fits: dict[tuple[str, Options, str], Regression] = {}  # the one used last comes last


def fitted(
    y: Argument, x: Argument, constant_zero: Argument, confidence: Argument, options: Argument, new_x: Argument = ()
) -> Regression:
    """`new_x` is part of the run only where the options speak of it. Other forecasts share one fit."""
    given = {"constant_zero": _truth(constant_zero, "constant_zero") or None, "confidence": level(confidence)}
    roles, checked = split_roles(_settings(options) | {name: each for name, each in given.items() if each})
    new_rows = {"predict": blocks(new_x, "new_x")} if new_x and (checked.ahead or checked.repeats) else {}
    key = key_of(y, x), checked, repr((roles, new_rows and new_x))
    if not (fit := _fits.pop(key, None)):
        picks = {"y": blocks(y, "y"), **_x_and_roles(blocks(x, "x"), roles, checked), **new_rows}
        fit = Regression(Inputs(References(picks)), checked)
    _fits[key] = fit
    while len(_fits) > 1 and (len(_fits) > _MOST_FITS or sum(map(_cell_count, _fits.values())) > MOST_CELLS):
        del _fits[next(iter(_fits))]
    return fit


def blocks(argument: Argument, name: str) -> list[Block]:
    if not argument:
        raise InputError(f"The argument {name} is missing. Give a range or an array.")
    return [LiveRange.of(area, name).block for area in argument]


def as_argument(value: float | str | bool | None) -> Argument:
    """As VBA sends a value that is typed into the formula."""
    return () if value is None else [("", "", (((value,),), "", False), None)]


def level(confidence: Argument) -> float | None:
    value = one_value(confidence, "confidence")
    return None if value is None else Options.of({"confidence": shown(value)}).confidence


def text_of(argument: Argument, name: str) -> str:
    if (value := one_value(argument, name)) is None:
        raise InputError(f"The argument {name} is empty. Give it as text.")
    return shown(value)


def _settings(options: Argument) -> dict[str, Any]:
    """From text such as "estimator=logit; model=y ~ a + a^2". A switch needs no value, and a list repeats its key."""
    found: dict[str, list[str | bool]] = {}
    for part in re.findall(r"(?:`[^`]*`|[^;])+", shown(one_value(options, "options") or "")):
        name, equals, value = part.partition("=")
        if name := re.sub(r"[-\s]+", "_", name.strip().strip("-").lower()):
            found.setdefault("tests" if name == "test" else name, []).append(value.strip() if equals else True)
    estimator = str(found.get("estimator", [Options.estimator])[0])
    declared = OPTIONS | declared_in(estimator_named(estimator))
    switches = {name for name, option in declared.items() if option.takes.metavar is None}
    for name, values in found.items():
        if name in NOT_FOR_FORMULAS:
            raise InputError(f"A formula cannot take {name}. {NOT_FOR_FORMULAS[name]}")
        if True in values and name in {*declared, *roles_for(estimator)} - switches:
            raise InputError(f"The option {name} needs a value. Write it after an equals sign.")
        if len(values) > 1 and name in declared and not declared[name].takes.repeats:
            raise InputError(f"The options give {name} more than once. Keep one.")
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}


def _x_and_roles(x: list[Block], roles: Mapping[str, Any], options: Options) -> dict[str, list[Block]]:
    """A role such as the weights names a column of X by its heading. That is then no X, unless the model names it."""
    if not roles:
        return {"x": x}
    columns = [column for block in x for column in _columns(block)]
    headings = [shown(column.line(0).value(0)) for column in columns]
    taken = {
        role: [find_name(name, headings, "column of X") for name in ([names] if isinstance(names, str) else names)]
        for role, names in roles.items()
    }
    model = " ".join([options.model or "", *configured(options).x_names()])
    rest = [
        at
        for at, heading in enumerate(headings)
        if not any(at in each for each in taken.values())
        or re.search(rf"(?<!\w){re.escape(heading)}(?![\w(])", model, re.IGNORECASE)
    ]
    if not (rest or options.model or "time" in taken):
        raise InputError(
            f"The options leave no column of x to explain Y. Add one, or write model=y ~ `{headings[0]}` "
            "to use that column in both ways."
        )
    taken["x"] = rest or taken.get("time", [0])  # a trend or a lag of Y needs no X, but a run does
    return {role: [columns[at] for at in each] for role, each in taken.items()}


def _columns(block: Block) -> list[Block]:
    width, height = block.numbers.shape
    areas = [
        block.area and block.area._replace(left=block.area.left + at, right=block.area.left + at) for at in range(width)
    ]
    return [replace(block.resized(-at, 0, (1, height)), area=area) for at, area in enumerate(areas)]


def _truth(argument: Argument, name: str) -> bool:
    value = one_value(argument, name)
    if value not in (None, False, True):
        raise InputError(f"The argument {name} must be TRUE or FALSE, not {quote(shown(value))}.")
    return bool(value)


def one_value(argument: Argument, name: str) -> float | str | bool | None:
    if not argument:
        return None
    block, *others = blocks(argument, name)
    if others or block.shape != (1, 1):
        raise InputError(f"The argument {name} must be one value, not several cells.")
    if isinstance(value := block.line(0).value(0), CellError):
        raise InputError(f"The argument {name} is {value}. Correct {block.area or 'it'}.")
    return None if value == "" else value


def _cell_count(fit: Regression) -> int:
    return len(fit.sample.rows) * (len(fit.analysis.design.columns) + 1)

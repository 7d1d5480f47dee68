"""Writes docs/options.md and docs/formula-reference.md from the declarations in the code."""

import inspect
from pathlib import Path

from xlregress.analyses.support import unsupported
from xlregress.estimators import ESTIMATORS, estimator_named
from xlregress.excel.arguments import NOT_FOR_FORMULAS
from xlregress.excel.functions import ARGUMENT_HELP, FORMULAS
from xlregress.options import GROUPS, OPTIONS, flag
from xlregress.options.declaring import declared_in, flag_of
from xlregress.options.roles import ROLES

OPTIONS_INTRODUCTION = """# Every option, estimator and statistic

`python docs/make_reference.py` writes this page from the code.

An option has the same meaning everywhere. `--robust-errors hc3` on the command line is `robust_errors="hc3"` in Python
and in an assignment, `robust_errors=hc3` among a formula's options, and the field **Robust errors** of the dialog.
REF is a heading, a range or a defined name. The flags for
[where the report goes](command-line.md#where-the-report-goes) belong to the command line alone.
"""
FORMULAS_INTRODUCTION = """# Every worksheet formula

`python docs/make_reference.py` writes this page from the code. The words are those of Excel's Insert Function.

[Worksheet formulas](formulas.md) is the guide, with examples. An argument in square brackets may be left out.
"""


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def option_rows(options, roles):
    for role in roles:
        yield f"`{role.flag} REF`", f"`{role.name}`", role.caption.replace("&", ""), role.help
    for name, each in options.items():
        if each.caption:
            typed = f"{flag_of(name, each)} {each.takes.metavar or ''}".strip()
            yield f"`{typed}`", f"`{name}`", each.caption.replace("&", ""), each.help


def options_table(options, roles):
    return table(["Flag", "Key", "In the dialog", "Meaning"], option_rows(options, roles))


def estimator_parts(name):
    kind = estimator_named(name)
    yield f"### `{name}`\n\n{kind.title}.\n"
    if declared_in(kind) or kind.roles:
        yield options_table(declared_in(kind), kind.roles)
    for of, subject in (("model", "Of the model"), ("terms", "Of each term"), ("rows", "Of each row")):
        if keys := kind.fit_type.keys(of):
            yield f"{subject}: `{', '.join(keys)}`.\n"
    yield (
        f"It does not take {', '.join(f'`{flag(each)}`' for each in unsupported(kind))}.\n" if unsupported(kind) else ""
    )


def options_page():
    parts = [OPTIONS_INTRODUCTION]
    for group in GROUPS:
        options = {name: each for name, each in OPTIONS.items() if each.group == group}
        parts += [f"## {group}\n", options_table(options, [each for each in ROLES.values() if each.group == group])]
    parts.append("## Estimators\n\nEach has its own options, and its statistics by the keys of the JSON.\n")
    parts += [part for name in ESTIMATORS for part in estimator_parts(name) if part]
    return "\n".join(parts)


def formula_rows():
    for name, function in FORMULAS.items():
        parameters = inspect.signature(function).parameters.values()
        arguments = ", ".join(each.name if each.default is each.empty else f"[{each.name}]" for each in parameters)
        yield f"`{name}({arguments})`", " ".join(function.__doc__.split())


def formulas_page():
    parts = [
        FORMULAS_INTRODUCTION,
        "## Functions\n",
        table(["Function", "Gives"], formula_rows()),
        "## Arguments\n",
        table(["Argument", "Meaning"], ((f"`{name}`", text) for name, text in ARGUMENT_HELP.items())),
        "## Options that a formula refuses\n",
        "`options` takes the [options of a regression](options.md) by their keys, except for these.\n",
        table(["Key", "Why, or what to do"], ((f"`{name}`", text) for name, text in NOT_FOR_FORMULAS.items())),
    ]
    return "\n".join(parts)


PAGES = {
    Path(__file__).with_name("options.md"): options_page,
    Path(__file__).with_name("formula-reference.md"): formulas_page,
}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), encoding="utf-8")

"""Every feature and every estimator through each interface, to show one that lags or that outgrows its rows.

Python makes the report from a DataFrame. A formula and the dialog are Python's share, as in addin.py. The command
reads a workbook and writes another, in this process. The last column is the command by the clock, with Python's start.
"""

import contextlib
import io
import time
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import xlsxwriter

import xlregress
from benchmarks.measure import XLREGRESS, best_runs, heading, row
from tests.excel.calls import WORKBOOK, formula_request, range_fact, steps_of
from xlregress.cli import main
from xlregress.estimators import ESTIMATORS, roles_for
from xlregress.excel import service
from xlregress.excel.dialog_fields import TOOL_NAMES
from xlregress.excel.setup.vba_modules import build_id
from xlregress.options import TOOLPAK_OUTPUTS, flag
from xlregress.sheet.address import SHEET_ROWS, Area, parse_area

REPEATS = {200: 3, 10_000: 1, 100_000: 1}  # by rows. The first run also loads the modules
_NO_FORMULA = {"live", "what_if"}


class Case(NamedTuple):
    settings: dict
    y: str = "y"
    x: tuple = ("a", "b", "c")
    tool: str = "fit"
    most_rows: int = SHEET_ROWS

    @property
    def roles(self):
        known = roles_for(self.settings.get("estimator", "ols"))
        return {role: name for role, name in self.settings.items() if role in known}

    @property
    def columns(self):
        return tuple(dict.fromkeys([self.y, *self.x, *self.roles.values()]))

    @property
    def picks(self):
        """The headings of each role's columns."""
        picks = {"y": [self.y], "x": list(self.x)} | {role: [name] for role, name in self.roles.items()}
        return {"describe": {"x": [self.y, *self.x]}}.get(self.tool, picks)

    @property
    def options(self):
        return {name: value for name, value in self.settings.items() if name not in self.roles}


FEATURES = {
    "The ToolPak's summary": Case({}),
    "All the ToolPak's output": Case(dict.fromkeys(TOOLPAK_OUTPUTS, True)),
    "`summary`": Case({"summary": True}),
    "`live`": Case({"live": True}, most_rows=10_000),
    "`diagnostics`": Case({"diagnostics": True}),
    "A category": Case({}, x=("a", "b", "shop")),
    "`model`, with a logarithm and products": Case({"model": "ln(y) ~ a*b + c^2"}),
    "`model`, with a smooth curve": Case({"model": "y ~ a + b + s(c)"}),
    "`weights`": Case({"weights": "z"}),
    "`suggest_powers`": Case({"suggest_powers": True}),
    "`ahead`, with a trend, months and a lag": Case(
        {"ahead": 12, "model": "y ~ trend() + month(day) + lag(y)"}, x=("day",)
    ),
    "`predict_blanks`": Case({"predict_blanks": True}, "gappy"),
    "`calibrate`": Case({"calibrate": 30}, x=("a",)),
    "`what_if`": Case({"what_if": True}),
    "`tests`, `robust_errors`": Case({"tests": ["a = b"], "robust_errors": "hc3"}),
    "`cluster`": Case({"cluster": "firm"}),
    "`select`": Case({"select": "best"}),
    "`by`": Case({"by": "shop"}, x=("a", "b")),
    "`holdout`": Case({"holdout": "2-50"}),
    "`impute`": Case({"impute": 5}, x=("a", "b", "gappy")),
    "A surface over two X, by `loess`": Case({"estimator": "loess"}, x=("a", "c")),
    "`each_x`": Case({}, tool="each_x"),
    "`describe`": Case({}, tool="describe"),
    "`curves`, `nonlinear`": Case({"nonlinear": True}, x=("a",), tool="curves"),
    "`compare`": Case({"models": ["y ~ a", "y ~ a + b + c"]}, tool="compare"),
}
_NEEDS = {
    **dict.fromkeys(["logit", "probit"], Case({}, "passed")),
    **dict.fromkeys(["poisson", "negative-binomial"], Case({}, "visits")),
    **dict.fromkeys(["multinomial-logit", "ordered-logit"], Case({}, "grade")),
    **dict.fromkeys(["kernel", "loess", "deming"], Case({}, x=("a",))),
    "two-stage": Case({"endogenous": "a", "instruments": "z"}),
    "fixed-effects": Case({"categorical": "firm"}, x=("a", "b", "c", "firm")),
    "nonlinear": Case({"function": "p + q*a + r*b + s*c^t"}),
}


def cases():
    """An estimator is timed as soon as it is registered."""
    yield from FEATURES.items()
    for name in list(ESTIMATORS)[1:]:
        case = _NEEDS.get(name, Case({}))
        yield f"`{name}`", case._replace(settings={"estimator": name, **case.settings})


@cache
def table(seed, rows):
    random = np.random.default_rng([seed, rows])
    z, b, c = random.uniform(1, 5, (3, rows))
    a = z + random.uniform(0, 3, rows)
    index = (a - b) / 2 - 0.75
    return (
        pd.DataFrame(
            {
                **{"a": a, "b": b, "c": c, "z": z},
                "y": 20 + 2 * a - b + c**2 / 2 + random.standard_t(8, rows).clip(-9, 9),
                "gappy": np.where(random.random(rows) < 0.05, np.nan, a + random.normal(size=rows)),
                "passed": 1.0 * (random.logistic(size=rows) < index),
                "visits": 1.0 * random.poisson(np.exp(1 + index / 2) * random.gamma(2, 0.5, rows)),
                "grade": 1.0 * np.digitize(index + random.logistic(size=rows), [-1, 1]),
                "shop": random.choice(["North", "South", "East", "West"], rows),
                "firm": 1.0 * random.integers(0, min(rows // 20, 900), rows),
            }
        )
        .round(4)
        .assign(day=np.datetime64("1950-01-01", "s") + np.arange(rows).astype("timedelta64[D]"))
    )


@lru_cache(maxsize=16)
def _cells(seed, rows, columns):
    """As Excel holds them, under their headings."""
    data = table(seed, rows)
    data = data.assign(day=1.0 * (data.day - pd.Timestamp("1899-12-30")).dt.days)[list(columns)]
    return (columns, *map(tuple, data.astype(object).where(data.notna(), None).to_numpy().tolist()))


def _dates(columns):
    return [place for place, name in enumerate(columns) if name == "day"]


@cache
def workbook(seed, rows, columns):
    path = f"{seed}-{rows}-{'-'.join(columns)}.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Data")
        for place in _dates(columns):
            sheet.set_column(place, place, 11, book.add_format({"num_format": "yyyy-mm-dd"}))
        for place, values in enumerate(zip(*_cells(seed, rows, columns))):
            sheet.write_column(0, place, values)
    return path


def _pairs(settings):
    return [(name, each) for name, value in settings.items() for each in np.atleast_1d(value).tolist()]


def _timed(work, *given):
    """Processor time, which other work on the machine hardly disturbs, and the result. Every thread counts."""
    start = time.process_time()
    result = work(*given)
    return time.process_time() - start, result


def python(case, seed, rows):
    data, options = table(seed, rows)[list(case.columns)], case.options
    tool, models = getattr(xlregress, "regress" if case.tool == "fit" else case.tool), options.pop("models", ())
    picks = {} if models else {role: names if role == "x" else names[0] for role, names in case.picks.items()}
    return _timed(lambda: tool(*models, data=data, **picks, **options).report())[0]


def formula(case, seed, rows):
    if case.tool != "fit" or _NO_FORMULA & case.settings.keys():
        return None
    y, x = (_cells(seed, rows, columns) for columns in (case.columns[:1], case.columns[1:]))
    options = "; ".join(name if value is True else f"{name}={value}" for name, value in _pairs(case.settings))
    request = formula_request("REGRESS_SUMMARY", y, x, None, None, options, dates=_dates(case.columns[1:]))
    seconds, reply = _timed(service.answer, request)
    assert reply[0] == "result" and reply[4] != "#2015", reply
    return seconds


def dialog(case, seed, rows):
    fields = {"labels": True, "more": True, "tool": next(key for key in TOOL_NAMES if TOOL_NAMES[key] == case.tool)}
    for role, names in case.picks.items():
        fields[role] = Area("Data", 0, case.columns.index(names[0]), rows, case.columns.index(names[-1])).cells()
    for name, value in case.options.items():
        fields[name] = value if value is True else "; ".join(map(str, np.atleast_1d(value)))
    facts, total = [WORKBOOK], 0.0
    while True:
        seconds, reply = _timed(service.answer, (build_id(), ("run dialog", tuple(fields.items()), facts)))
        total += seconds
        if reply[0] == "begin":
            return total
        assert reply[0] == "read", reply
        facts += [_read(seed, rows, case.columns, parse_area(given[-1], "Data")) for _, given in steps_of(reply)]


def _read(seed, rows, columns, area):
    """The table stands at A1, with blank cells around it."""
    names = columns[area.left : area.right + 1]
    cells = [
        each + (None,) * (area.width - len(names)) for each in _cells(seed, rows, names)[area.top : area.bottom + 1]
    ]
    cells += [(None,) * area.width] * (area.height - len(cells))
    ((sheet, _, *rest),) = range_fact(cells, area.left, _dates(names))
    return ((sheet, area.cells("$"), *rest),)


def _arguments(case, seed, rows):
    words = ["fit", "--each-x"] if case.tool == "each_x" else [case.tool]
    for name, value in _pairs(case.options | ({} if case.tool == "compare" else case.picks)):
        words += [flag(name)] if value is True else [flag(name), str(value)]
    return [*words, workbook(seed, rows, case.columns), "-o", "out.xlsx", "--force"]


def command(case, seed, rows):
    arguments = _arguments(case, seed, rows)
    with contextlib.redirect_stderr(io.StringIO()) as said:
        try:
            return _timed(lambda: main(arguments, standalone_mode=False))[0]
        except SystemExit as error:
            raise RuntimeError(said.getvalue()) from error


INTERFACES = {"Python": python, "A formula": formula, "The dialog": dialog, "The command": command}


def _times(interface, case, seed):
    """Each repeat has new data, so that no earlier fit serves."""
    runs = [
        [interface(case, seed + repeat, rows) for repeat in range(repeats)]
        for rows, repeats in REPEATS.items()
        if rows <= case.most_rows
    ]
    return " / ".join(f"{1000 * min(each):,.0f}" for each in runs if None not in each)


def interfaces(seed):
    sizes = " / ".join(f"{rows:,}" for rows in REPEATS)
    heading(f"Milliseconds for {sizes} rows", "Feature or estimator", *INTERFACES, "A new process, 200 rows")
    for name, case in cases():
        times = [_times(interface, case, seed) for interface in INTERFACES.values()]
        ((whole, _),) = best_runs([*XLREGRESS, *_arguments(case, seed, 200)], repeats=1)
        row(name, *times, f"{1000 * whole:,.0f}")


SECTIONS = [interfaces]

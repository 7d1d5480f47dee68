"""Finding the columns that say when each row is, and reading them as numbers."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from xlregress.data.block import Line
from xlregress.data.cells.dates import PARTS_IN_A_YEAR, epoch
from xlregress.data.cells.distinct import Texts
from xlregress.data.cells.kinds import Kind, kind_of, kinds_at
from xlregress.data.cells.moments import ORDERS
from xlregress.data.cells.name_keys import name_key
from xlregress.data.cells.variable_reader import VariableReader
from xlregress.data.rows.keys import SHARE, YEARS, Placing, coded_date_place, date_place, places, year_place
from xlregress.data.rows.table import DataTable
from xlregress.data.time import parts
from xlregress.data.time.periods import Calendar, as_serials
from xlregress.data.variable import Variable
from xlregress.data.vocabulary import Others
from xlregress.options import Options
from xlregress.support.arrays import Floats, Ints, Mask
from xlregress.support.errors import InputError
from xlregress.support.patterns import compiled

_DATE_HEADING = compiled(r"(?:\w+ )?(?:year|yr|fy|date|period|month|год|дата|jahr|a[nñ]o|année|yıl|年|연도)s?")
_COUNT_HEADING = compiled(r"t|time|timestamp|time (?:index|period|step)|wave")


def sample_of(rows: Ints) -> Ints:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), 100)).astype(int)]


def find_time_columns(table: DataTable, rows: Ints) -> list[list[Line]]:
    """Each way that the table has of telling the date: a column, or years with their months or quarters."""
    sample, columns = sample_of(rows), [_filled_down(line, rows) for line in _other_than_y(table)]
    found = [[line] for line in columns if _holds_dates(line, sample)]
    for line in columns:
        if not any(line is each for each, *_ in found) and _is_years(line, rows, sample):
            found.append([line, *find_parts(table, line, sample, parts.PARTS_OF_A_YEAR)])
    if found:
        return found
    years = (line for line in columns if _counts_years(line, rows))
    return [[line, *rest] for line in years if (rest := find_parts(table, line, sample, parts.PARTS_OF_A_YEAR))]


def _counts_years(line: Line, rows: Ints) -> bool:
    """Textbooks number them 1, 2, 3 beside their quarters or months."""
    if not parts.names_years(line.heading):
        return False
    years = np.unique(line.numbers[rows])
    return bool(years[0] >= 0 and years[0] % 1 == 0 and years[-1] < YEARS.start and (np.diff(years) == 1).all())


def find_parts(table: DataTable, whole: Line, sample: Ints, choices: Sequence[Sequence[str]]) -> list[Line]:
    """The columns for the first of the choices that the table has."""
    found = {parts.part_in(line, sample): line for line in reversed(_other_than_y(table)) if line is not whole}
    return [found[name] for name in next((names for names in choices if set(names) <= found.keys()), ())]


def find_counts(table: DataTable) -> list[Line]:
    """Columns whose headings speak of time. They may hold no dates, but numbers of periods or names of months."""
    return [
        line
        for line in _other_than_y(table)
        if _has_date_heading(line) or parts.part_named(line.heading) or _COUNT_HEADING.fullmatch(name_key(line.heading))
    ]


def read_counts(cells: Variable) -> Variable:
    """NaN where a cell holds no whole number, as in "7" or "Week 7", and no month."""

    def count(value: object) -> float:
        if isinstance(value, float):
            return value if value.is_integer() else math.nan
        digits = re.fullmatch(r"[^\W\d]+[ .#]*(\d+)", name_key(value))
        return float(digits[1]) if digits else parts.part_number(value)

    return replace(cells, values=_each(cells, count), dates=False)


def _filled_down(line: Line, rows: Ints) -> Line:
    """A year is often written only beside its first month or quarter."""
    if not _has_date_heading(line):
        return line
    has_number = ~np.isnan(line.numbers)
    if not has_number[rows[0]] or 2 * has_number[rows].sum() > len(rows):
        return line
    are_years = parts.names_years(line.heading) or np.isin(line.numbers[has_number], YEARS).all()
    latest = np.maximum.accumulate(np.where(has_number, np.arange(len(line)), 0))
    return replace(line, numbers=line.numbers[latest]) if are_years else line


def _other_than_y(table: DataTable) -> list[Line]:
    return [line for line in table.columns if line is not table.picked[0]]


def _holds(place: Placing, line: Line, sample: Ints) -> bool:
    filled = sample[kinds_at(line, sample) > Kind.MISSING]
    if 2 * len(filled) <= len(sample) or np.isnan(places(place, line, filled[:: len(filled) // 3 + 1])).all():
        return False
    return bool((~np.isnan(places(place, line, filled))).mean() >= SHARE)


def _has_date_heading(line: Line) -> bool:
    return bool(_DATE_HEADING.fullmatch(name_key(line.heading or "").replace("_", " ")))


def _holds_dates(line: Line, sample: Ints) -> bool:
    if _holds(date_place, line, sample):
        return True
    if _holds(coded_date_place, line, sample):
        return _has_date_heading(line) or not np.isnan(places(coded_date_place, line, sample)).any()
    return bool(_has_date_heading(line) or parts.part_named(line.heading)) and _dotted_part(line, sample) > 0


def _dotted_part(line: Line, sample: Ints) -> int:
    """The months in a period that is written as 2018.4 or 2018.11; 0 for other numbers."""
    years, hundredths = np.divmod((100 * line.numbers[sample]).round(6), 100)
    if not np.isin(years, YEARS).all():
        return 0
    return 3 if np.isin(hundredths, (10, 20, 30, 40)).all() else int(np.isin(hundredths, range(1, 13)).all())


def _is_years(line: Line, rows: Ints, sample: Ints) -> bool:
    """Prices can lie about 2000 too, but not in even steps."""
    if not _holds(year_place, line, sample):
        return False
    years = line.numbers[rows] if not np.isnan(line.numbers[sample]).all() else places(year_place, line, sample)
    steps = np.diff(np.unique(years[~np.isnan(years)]))
    is_even = len(steps) > 1 and steps.min() in (1, 2, 4, 5, 10) and (steps == steps.min()).mean() >= SHARE
    return _has_date_heading(line) or bool(is_even and "built" not in name_key(line.heading))


def read_time(
    cells: Sequence[Variable], ignored: Mask | None, options: Options, like: Sequence[Variable] = ()
) -> Variable:
    """One variable of dates or plain numbers. `like` are the table's own columns, where these are of new rows."""
    options, own = replace(options, missing=(*options.missing, "none")), like or cells
    time = _read_first(cells[0], own[0], ignored, options)
    if len(cells) == 1:
        return time
    names = [parts.part_in(each.line, _cells_of(each)[:100]) for each in own[1:]]
    months, days = np.zeros((2, len(time.values)))
    for name, part, known in zip(names, cells[1:], own[1:]):
        if not name or time.dates != (name in ("clock", "hour")):
            what = "times of day or hours" if time.dates else "months, quarters, weeks or days"
            raise InputError(f"{part.line.origin} holds no {what}. Give --time one column.")
        numbers = _each(part, parts.time_of_day if name == "clock" else parts.part_number)
        numbers = numbers if time.dates else numbers - 1  # hours count from 0, and the parts of a year from 1
        days = days + numbers * parts.DAYS_IN.get(name, 0)
        months = months + numbers * parts.MONTHS_IN.get(name, 0)
        if name in parts.MONTHS_IN and names == [name]:
            years = _read_first(own[0], own[0], None, options).values if like else time.values
            start = parts.first_month(years, (_each(known, parts.part_number) - 1) * parts.MONTHS_IN[name])
            months = months + 12 * (months < start)
    time = replace(time, label=" and ".join(each.name for each in cells))
    if not time.dates and np.fmax.reduce(time.values) < YEARS.start:  # years 1, 2, 3 have no dates
        return replace(time, values=time.values + months / 12 + days / PARTS_IN_A_YEAR["day"], part_of_year=names[-1])
    serials = time.values if time.dates else _first_days(time, 12 * time.values + months)
    return replace(time, values=serials + days, dates=True)


def _first_days(time: Variable, months: Floats) -> Floats:
    """The serial numbers for months counted from year 0."""
    days = np.nan_to_num(months - 12 * 1970).astype("datetime64[M]").astype("datetime64[D]")
    return np.where(np.isnan(months), np.nan, as_serials(days, time.line.traits.date_1904))


def _read_first(cells: Variable, own: Variable, ignored: Mask | None, options: Options) -> Variable:
    """`own` is the table's column: these cells, unless they are of new rows."""
    sample = _cells_of(cells)[:100]
    if length := _dotted_part(own.line, _cells_of(own)[:100]):
        years, part = np.divmod((cells.values * (100 if length == 1 else 10)).round(), 100 if length == 1 else 10)
        return replace(cells, values=_first_days(cells, 12 * years + (part - 1) * length), dates=True)
    if not _holds(date_place, cells.line, sample) and _holds(year_place, cells.line, sample):
        return replace(cells, values=_each(cells, lambda value: year_place(_one(value), 0)), dates=False)
    if _holds(coded_date_place, cells.line, sample):
        shift = (epoch(False) - epoch(cells.line.traits.date_1904)).days
        values = _each(cells, lambda value: coded_date_place(_one(value), 0)) + shift
        return replace(cells, values=values, dates=True)
    if (kinds_at(cells.line, sample) == Kind.TEXT).all() and not np.isnan((counts := read_counts(cells)).values).any():
        return counts
    try:
        return VariableReader([cells.line], ignored, options).numbers(cells, " Or say --time rows.")
    except InputError:
        if options.date_order or not (
            order := _date_order(own, ignored if own is cells else None, own is cells, options)
        ):
            raise
        return VariableReader([cells.line], ignored, replace(options, date_order=order)).numbers(cells)


def _date_order(cells: Variable, ignored: Mask | None, may_tie: bool, options: Options) -> str | None:
    """Of day first and month first, the one that reads the column, or that leaves no gaps in it."""
    periods, whole = {}, []
    for order in ORDERS:
        with suppress(InputError):
            time = VariableReader([cells.line], ignored, replace(options, date_order=order)).numbers(cells)
            calendar = Calendar.of(time.values, True, time.line.traits.date_1904)
            periods[order] = calendar.place(time.values)
            if calendar.is_regular and not calendar.missing:
                whole.append(order)
    if len(periods) < 2 or len(whole) == 1:
        return next(iter(whole or periods), None)
    return ORDERS[0] if may_tie and np.array_equal(periods["dmy"], periods["mdy"], equal_nan=True) else None


def _cells_of(variable: Variable) -> Ints:
    return np.arange(len(variable.values)) if variable.positions is None else variable.positions


def _one(value: object) -> Line:
    return Line(np.array([value])) if isinstance(value, float) else Line(np.array([math.nan]), Others.of([value]))


def _each(variable: Variable, read: Callable[[object], float]) -> Floats:
    """The function of each cell, worked out once for each distinct value."""
    distinct, codes = np.unique(variable.values, return_inverse=True)
    values = np.array([math.nan if math.isnan(value) else read(value) for value in distinct.tolist()])[codes]
    others = None if variable.line.others is None else variable.line.others[_cells_of(variable)]
    texts = Texts.at(others, np.isnan(variable.values).nonzero()[0])
    values[texts.rows] = texts.spread([read(v) if kind_of(v) > Kind.MISSING else math.nan for v in texts.values], float)
    return values

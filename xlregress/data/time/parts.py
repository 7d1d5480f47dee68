"""Columns that tell the time only together with another: months beside years, or hours beside dates."""

import math
import re
from collections.abc import Sequence

import numpy as np

from xlregress.data.block import Line
from xlregress.data.cells.month_names import MONTH_NUMBERS
from xlregress.data.cells.name_keys import name_key
from xlregress.data.cells.numerals import read_numeral
from xlregress.data.rows.keys import SHARE
from xlregress.support.arrays import Floats, Ints
from xlregress.support.patterns import compiled

_HEADINGS = {
    "quarter": compiled(r"quarter|qtr|q|квартал|quartal|trimestre"),
    "month": compiled(r"month|mon?|mth|месяц|monat|mois|mes|mês|mese|maand|ay|月"),
    "half": compiled(r"half|semester|semestre"),
    "week": compiled(r"week|wk|неделя|woche|semaine|semana"),
    "day": compiled(r"day|день|tag|jour|d[ií]a|日"),
    "hour": compiled(r"hour|hr|час|stunde|heure|hora"),
}
_YEAR_HEADING = compiled(r"year|yr|год|jahr|a[nñ]o|année|yıl|年|연도")
PARTS_OF_A_YEAR: Sequence[Sequence[str]] = (("month", "day"), ("quarter",), ("month",), ("half",), ("week",))
PARTS_OF_A_DAY: Sequence[Sequence[str]] = (("clock",), ("hour",))
MONTHS_IN = {"month": 1, "quarter": 3, "half": 6}
DAYS_IN = {"week": 7, "day": 1, "hour": 1 / 24, "clock": 1}
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_CLOCK_WORDS = {"am": 0.0, "pm": 0.5}
_SEASONS = {"spring", "summer", "autumn", "fall", "winter", "morning", "afternoon", "evening", "night", "day"}


def part_in(line: Line, sample: Ints) -> str:
    """Which part of a year or of a day the column holds, if any."""
    cells = {value for row in sample.tolist() if (value := line.value(row)) is not None}
    words, heading = set(map(name_key, cells)), name_key(line.heading)
    if words and all(word.removesuffix(".") in MONTH_NUMBERS or re.fullmatch(r"m[01]\d", word) for word in words):
        return "month"
    if words and all(re.fullmatch(r"(?:q|qtr|quarter) ?[1-4]", word) for word in words):
        return "quarter"
    if cells and not np.isnan(list(map(time_of_day, cells))).any() and (heading == "time" or line.others is not None):
        return "clock" if heading == "time" or all(isinstance(cell, str) for cell in cells) else ""
    numbers = list(map(part_number, words))
    if not numbers or np.isnan(numbers).any():
        return ""
    if heading in ("period", "season"):
        return {2: "half", 4: "quarter", 12: "month"}.get(int(max(numbers)), "")
    return part_named(heading)


def part_named(heading: object) -> str:
    return next((name for name, pattern in _HEADINGS.items() if pattern.fullmatch(name_key(heading))), "")


def names_years(heading: object) -> bool:
    return bool(_YEAR_HEADING.fullmatch(name_key(heading)))


def names_parts(heading: str, levels: Sequence[str]) -> bool:
    """Whether these follow one another in time, as seasons and shifts do, and so are no groups of a panel."""
    is_named = (
        bool(part_named(heading)) or name_key(heading) in ("shift", "season", "period", "time") or names_years(heading)
    )
    return is_named or set(map(name_key, levels)) <= {*_SEASONS, *_CLOCK_WORDS, *MONTH_NUMBERS}


def part_number(value: object) -> float:
    word = name_key(value).removesuffix(".")
    digits = re.fullmatch(r"[^\W\d]* ?(\d\d?)", word)
    return float(digits[1]) if digits else MONTH_NUMBERS.get(word, _ROMAN.get(word, math.nan))


def time_of_day(value: object) -> float:
    if isinstance(value, float):
        return value if 0 <= value < 1 else math.nan
    numeral = read_numeral(str(value))
    return (
        numeral.readings["dmy"] if numeral and numeral.unit == "time" else _CLOCK_WORDS.get(name_key(value), math.nan)
    )


def first_month(years: Floats, months: Floats) -> float:
    """Of the table's year, counted from 0. A fiscal year shows by running from December into January."""
    steps = np.diff(months) % 12
    forward = 1 if (steps < 6).mean() >= 0.5 else -1
    years, months = years[::forward], months[::forward]
    steps, is_same_year = np.diff(months), np.diff(years) == 0
    if (
        not len(steps)
        or (steps % 12 == np.median(steps % 12)).mean() < SHARE
        or not (is_same_year & (steps < -5)).any()
    ):
        return 0.0
    return float(months[1:][~is_same_year][0] if not is_same_year.all() else months[0])


def unwrapped(counts: Floats) -> Floats | None:
    """Numbers that count round and round, as months do, as one count. None if they are in no such order."""
    cycle, steps = np.ptp(counts) + 1, np.diff(counts)
    for forward in (1, -1):
        if ((forward * steps) % cycle == 1).mean() >= SHARE and steps.all():
            return np.append(0.0, forward * ((forward * steps) % cycle).cumsum())
    return None

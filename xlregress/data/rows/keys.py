"""A table's key: the column of dates, periods or running numbers that tells its rows of data from all else."""

import datetime
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from xlregress.data.block import Line
from xlregress.data.cells.dates import EARLIEST_DATE, serial_number
from xlregress.data.cells.kinds import Kind, kind_of
from xlregress.data.cells.moments import full_year
from xlregress.data.cells.month_names import MONTH_NUMBERS
from xlregress.data.cells.name_keys import name_key
from xlregress.data.cells.numerals import read_numeral
from xlregress.support.arrays import Floats, Ints, quantile
from xlregress.support.patterns import compiled

YEARS = range(1600, 2201)
MOST_SEARCHED = 12  # columns
SHARE = 0.7  # of a column's first rows that must follow its pattern
_NUMBERED = compiled(r"[^\W\d]*[-_ #.]*(\d{1,9})\.?")  # 7, Site 7 or n7
_WORDY = compiled(r"^\D*$|^[^\W\d]{5,} .*\d+\D+\d")  # Target, or Change 2010-2019
_UNFINISHED = compiled(r"(?<![a-z])(?:[yqm]\.?t\.?d|to.date|so far|partial|part.year|incomplete)(?![a-z])")
# Q1, 1H, 9M or 6 months, once the year is taken out.
_PART_OF_A_YEAR = compiled(r"\b(?:[qh][1-4]|[1-4][qh]|(?:[1-9]|1[01])[ -]?(?:m|mos?|mths?|months?)|half|quarters?)\b")
_WEEKDAYS = {day: number for number, day in enumerate(("mon", "tue", "wed", "thu", "fri", "sat", "sun"))}

Placing = Callable[[Line, int], float]  # where a cell puts its row in the order; NaN if it is no key


@dataclass(frozen=True, eq=False)
class Key:
    line: Line
    place: Placing
    step: float  # the usual one, negative if the key runs backwards; 0 for dates in no order

    @property
    def holds_dates(self) -> bool:
        return self.place is date_place

    @property
    def is_time(self) -> bool:
        return self.place in (date_place, year_place, coded_date_place)

    def fits(self, row: int) -> bool:
        return not math.isnan(self.place(self.line, row))

    def has_word(self, row: int) -> bool:
        """Text that is mostly digits may be a mistyped key, or one with a footnote."""
        value = self.line.value(row)
        return kind_of(value) is Kind.TEXT and not self.fits(row) and bool(_WORDY.search(str(value)))

    def names_part_of_period(self, row: int) -> bool:
        """Such as "2020 YTD", and among years "2020 H1" or "2020 (Jan-Sep)". "2020*" is a whole year."""
        value = self.line.value(row)
        words = re.sub(r"\d{4}", " ", name_key(value)) if isinstance(value, str) else ""
        if self.place is not year_place:
            return bool(_UNFINISHED.search(words))
        has_month = not MONTH_NUMBERS.keys().isdisjoint(re.findall(r"\w+", words))
        return bool(has_month or _UNFINISHED.search(words) or _PART_OF_A_YEAR.search(words))

    def follows(self, earlier: int, later: int) -> bool:
        """Whether the later row carries on from the earlier, allowing for a few that are missing."""
        change = self.place(self.line, later) - self.place(self.line, earlier)
        if self.place is _cyclic_place or not self.step:
            return not math.isnan(change)
        steps = change / self.step
        return steps >= 0 if self.is_time else 0 < steps <= later - earlier + 2


def find_key(columns: Sequence[Line], rows: Ints) -> Key | None:
    """From these first rows. Dates are preferred to running numbers, and the leftmost column to the others."""
    if len(rows) < 3:
        return None
    for place in (date_place, year_place, coded_date_place, _cyclic_place, _running_place):
        for index, line in enumerate(columns[:MOST_SEARCHED]):
            if not math.isnan(place(line, int(rows[len(rows) // 2]))):
                step = _usual_step(places(place, line, rows), place, is_first=not index)
                if step is not None:
                    return Key(line, place, step)
    return None


def places(place: Placing, line: Line, rows: Ints) -> Floats:
    return np.array([place(line, row) for row in rows.tolist()])


def _usual_step(found: Floats, place: Placing, is_first: bool) -> float | None:
    """None unless the column is a key."""
    steps = np.diff(found[~np.isnan(found)])
    if len(steps) < max(2, len(found) / 2 - 1):
        return None
    moving = steps[steps != 0]
    step = quantile(moving, 0.5) if len(moving) else 0.0
    if place is date_place:
        is_sorted = bool(step) and (moving * step > 0).mean() >= SHARE
        return step if is_sorted else 0.0 if is_first else None
    if place is coded_date_place:
        return step if step and (moving * step > 0).mean() >= SHARE else None
    counted = moving if place is year_place else steps  # in a panel, a year may repeat
    return step if step and len(counted) > 1 and (counted == step).mean() >= SHARE else None


def date_place(line: Line, row: int) -> float:
    value = line.value(row)
    if isinstance(value, float):
        # Of a live range, only the first rows are marked as dates.
        is_dated = line.dates is not None and (line.dates[row] or (value >= EARLIEST_DATE and line.dates[:100].any()))
        return value if is_dated else math.nan
    if not isinstance(value, str):
        return math.nan
    numeral = read_numeral(value.replace(".", "/") if re.fullmatch(r"\d\d\.\d{4}", value) else value)
    return max(numeral.readings.items())[1] if numeral and numeral.unit == "date" else math.nan


def year_place(line: Line, row: int) -> float:
    """Also of 2019/20, FY2019, 2019* and 2019 [YR2019]."""
    value = line.value(row)
    if isinstance(value, str) and (match := re.match(r"\s*(?:FY|YR|CY)? ?(\d{4})(?![\d.,]\d)", value)):
        value = float(match[1])
    elif isinstance(value, str) and (match := re.fullmatch(r"\s*[FC]Y ?'?(\d\d)\s*", value)):
        value = float(full_year(match[1]))
    return value if isinstance(value, float) and value.is_integer() and int(value) in YEARS else math.nan


def coded_date_place(line: Line, row: int) -> float:
    """Of whole numbers such as 196304 and 19630415."""
    value = line.value(row)
    return coded_date(value) if isinstance(value, float) else math.nan


def coded_date(number: float) -> float:
    if number.is_integer() and 1e5 < number < 1e8:
        digits = f"{number:.0f}"
        with suppress(ValueError):
            if len(digits) in (6, 8) and int(digits[:4]) in YEARS:
                return serial_number(datetime.date(int(digits[:4]), int(digits[4:6]), int(digits[6:] or 1)))
    return math.nan


def _cyclic_place(line: Line, row: int) -> float:
    value = line.value(row)
    word = name_key(value).removesuffix(".") if isinstance(value, str) else ""
    weekday = _WEEKDAYS.get(word[:3]) if len(word) == 3 or word.endswith("day") else None
    return MONTH_NUMBERS.get(word, math.nan if weekday is None else weekday)


def _running_place(line: Line, row: int) -> float:
    value = line.value(row)
    if isinstance(value, str):
        return float(match[1]) if (match := _NUMBERED.fullmatch(value.strip())) else math.nan
    return value if isinstance(value, float) else math.nan


def period_length(value: object) -> int:
    """In months, of a key's cell such as 2019, "2019 Q1" or "2019 JAN"; 0 for anything else."""
    text = name_key(value)
    if re.fullmatch(r"\d{4}", text):
        return 12 if int(text) in YEARS else 0
    if re.fullmatch(r"\d{4}\W*q\d|q\d\W*\d{4}", text):
        return 3
    return int(
        bool(re.fullmatch(r"\d{4}\W*(?:m\d\d?|[a-z]{3}|-\d\d)|[a-z]{3,9}\W*\d{4}", text))
        and read_numeral(text) is not None
    )

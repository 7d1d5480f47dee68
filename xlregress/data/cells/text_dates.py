"""What only a whole column can tell of its dates and times: whether 55:35 is hours, and Jan 08 a year."""

import numpy as np

from xlregress.data.cells.distinct import Texts
from xlregress.data.cells.moments import full_year, month_and_two_digits
from xlregress.data.cells.numerals import Numeral
from xlregress.data.variable import Variable
from xlregress.support.arrays import Ints
from xlregress.support.errors import InputError
from xlregress.support.patterns import compiled
from xlregress.support.phrases import quote

Numerals = dict[str, Numeral]

_TWO_PARTS = compiled(r"\s*[0-5]?\d:\d\d\s*")


def settled_moments(variable: Variable, texts: Texts, numerals: Numerals, notes: list[str]) -> Numerals:
    _check_years_are_no_days(variable, texts)
    return _in_one_zone(variable, _with_minutes(variable, texts, numerals, notes), notes)


def _check_years_are_no_days(variable: Variable, texts: Texts) -> None:
    parts = []
    for text in texts.values:
        if not (part := month_and_two_digits(text)) or not 1 <= part[2] <= 31:
            return
        parts.append(part)
    as_years = np.diff([12 * full_year(str(number)) + month for month, _, number in parts])
    as_days = np.diff([31 * month + number for month, _, number in parts])
    is_excels_format = parts[0][1] == "-"
    steps = set(np.abs(as_years).tolist())
    is_series = len(steps) == 1 and (max(steps) < 12 or (max(steps) == 12 and is_excels_format))
    if is_series or _sortedness(as_years) > max(_sortedness(as_days), 0.9):
        return
    if not is_excels_format or (_sortedness(as_days) > 0.9 and len({number for _, _, number in parts}) > 2):
        raise InputError(
            f"{variable.holds(texts.first(1))}, in which the number may be a day or a year. "
            "Write the dates with their years in full, such as 8 Jan 2024 or Jan 2008."
        )


def _sortedness(steps: Ints) -> float:
    return float(max((steps > 0).mean(), (steps < 0).mean())) if len(steps) else 0.0


def _with_minutes(variable: Variable, texts: Texts, numerals: Numerals, notes: list[str]) -> Numerals:
    """A stopwatch drops the hours while they are 0, so 55:35 can stand beside 1:01:01."""
    short = [text for text in numerals if _TWO_PARTS.fullmatch(text)]
    long = [text for text in numerals if text.count(":") == 2 and numerals[text].unit == "time"]
    if short and not long and max(int(text.partition(":")[0]) for text in short) > 24:
        notes.append(
            f"In {variable.name}, times such as {quote(short[0])} were read as hours and minutes, as in Excel."
        )
    if not short or not long or len(short) + len(long) < len(numerals):
        return numerals
    as_hours, others = (np.array([numerals[text].readings["dmy"] for text in each]) for each in (short, long))
    if np.median(as_hours) <= 2 * others.max():
        return numerals
    if np.median(as_hours) < 8 * others.min():
        cells = dict(sorted((texts.first_row(text), text) for text in (short[0], long[0])))
        raise InputError(
            f"{variable.holds(cells)}, so {quote(short[0])} may be hours or minutes. "
            "Write every time with hours, minutes and seconds, such as 0:55:35."
        )
    notes.append(f"In {variable.name}, times such as {quote(short[0])} were read as minutes and seconds.")
    return numerals | {text: _moved(numerals[text], 1 / 60, 0) for text in short}


def _in_one_zone(variable: Variable, numerals: Numerals, notes: list[str]) -> Numerals:
    """The clock counts as written, unless the zones differ. Midnights are days, whatever their zone."""
    offsets = {numeral.offset or 0.0 for numeral in numerals.values()}
    if len(offsets) == 1 or all(value % 1 == 0 for each in numerals.values() for value in each.readings.values()):
        return numerals
    notes.append(f"The times in {variable.name} have different offsets, and were converted to UTC.")
    return {text: _moved(numeral, 1, -(numeral.offset or 0.0)) for text, numeral in numerals.items()}


def _moved(numeral: Numeral, scale: float, shift: float) -> Numeral:
    return numeral._replace(readings={order: value * scale + shift for order, value in numeral.readings.items()})

"""Axes that fit their data, with round ticks and labels that can be told apart."""

import datetime
import math

import numpy as np

from xlregress.data.cells.dates import epoch, serial_number
from xlregress.sheet.layout import Axis
from xlregress.sheet.number_formats import PAD, NumberFormat
from xlregress.sheet.ticks import round_step, tick_format
from xlregress.support.arrays import Floats

LABEL_ROOM = 58  # characters along a chart's X axis
MONTH = 365.25 / 12  # days
_LONGEST = {1: 31.0, 2: 62.0, 3: 92.0, 6: 184.0}  # the days in so many months


def fitted_axis(
    title: str,
    *series: Floats,
    dates: bool = False,
    from_zero: bool = False,
    room: int = LABEL_ROOM,
    most_steps: int = 8,
) -> Axis:
    low = min((float(np.fmin.reduce(values, initial=np.inf)) for values in series), default=0.0)
    high = max((float(np.fmax.reduce(values, initial=-np.inf)) for values in series), default=0.0)
    if not math.isfinite(high - low):
        low = high = 0.0
    if from_zero:
        low = 0.0
    # A margin keeps the outermost points off the frame, but gives positive data no negative axis.
    size = max(abs(low), abs(high))
    margin = 0.03 * (high - low) if high - low > 1e-13 * size else size / 10 or 1.0
    if dates and 400 < low < high - 3 < 2_900_000:
        return _date_axis(title, low, high + margin, min(room, 9 * (most_steps + 1)))
    low, high = max(low - margin, 0) if 0 <= low < high else low - margin, high + margin
    # Long labels get fewer ticks.
    for intervals in (*range(most_steps, 1, -1), 1.5):
        step = round_step((high - low) / intervals)
        first, last = math.floor(low / step), math.ceil(high / step)
        minimum, maximum = float(f"{first * step:.15g}"), float(f"{last * step:.15g}")
        if maximum - high > 0.4 * step:  # a last step that is mostly empty would squeeze the data
            maximum, last = float(f"{math.ceil(10 * high / step) * step / 10:.15g}"), last - 1
        number_format, length = _number_format(max(-minimum, maximum), step, dates and low >= 0)
        if (last - first + 1) * (length + (minimum < 0) + 2) <= room:
            break
    return Axis(title, minimum, maximum, step, number_format)


def free_axis(title: str, values: Floats, dates: bool = False) -> Axis:
    """The spreadsheet chooses its limits, since fixed ones would hide new points.

    General suits any data to come, but writes some ticks of very large or small values with an E and others without.
    """
    size, span, code = float(abs(values).max()), float(np.ptp(values)), "General"
    if span and not 1e-3 <= size < 1e11:
        code = NumberFormat("scientific", min(max(math.ceil(math.log10(size / span)), 0) + 1, 14)).code
    elif span >= 1e5:
        code = NumberFormat().code
    return Axis(title, math.nan, math.nan, math.nan, "yyyy-mm-dd" if dates else code.removesuffix(PAD))


def _date_axis(title: str, low: float, high: float, room: int) -> Axis:
    """It ticks on Mondays, or at the start of months, quarters or years.

    A step is a number of days. It is that of the longest such months, so that no tick slips back into the one before.
    """
    first, end = epoch(False) + datetime.timedelta(math.floor(low)), float(math.ceil(high))
    if high - low < 3 * MONTH:
        least = (high - low) / max(room // 13, 2)
        days = next((each for each in (1, 2) if each >= least), 7 * math.ceil(least / 7))
        return Axis(
            title, float(math.floor(low) - (first.weekday() if days >= 7 else 0)), end, float(days), "yyyy-mm-dd"
        )
    span = (high - low) / MONTH
    if months := next((each for each in _LONGEST if (span / each + 1) * 9 <= room), 0):
        start = first.replace(month=first.month - (first.month - 1) % months, day=1)
        return Axis(title, serial_number(start), end, _LONGEST[months], "yyyy-mm")
    years = int(round_step(max(span / 12 / max(room // 7 - 1, 1), 1)))
    start = datetime.date(max(first.year - first.year % min(years, 10), 1901), 1, 1)
    return Axis(title, serial_number(start), end, float(math.ceil(365.25 * years)), "yyyy")


def _number_format(size: float, step: float, dates: bool) -> tuple[str, int]:
    """The format, and the length of a label in it."""
    if dates:
        return "yyyy-mm-dd hh:mm", 16
    form = tick_format(size, step)
    return form.code.removesuffix(PAD), len(form.text(size))

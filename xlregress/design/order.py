"""Whether a design's rows have an order in time, and where in it a date or a row lies."""

import re
from contextlib import suppress
from datetime import date

import numpy as np

from xlregress.data.cells.dates import epoch, serial_number
from xlregress.data.cells.numerals import read_numeral
from xlregress.data.rows.keys import YEARS
from xlregress.data.time.future import time_names
from xlregress.data.time.timeline import Timeline
from xlregress.design.matrix import Design
from xlregress.stats.row_order import RowOrder
from xlregress.support.arrays import Floats, Mask
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote


def timeline_of(design: Design) -> Timeline | None:
    """The run's own, or else the table's dates if they leave no doubt. None if the rows have no order."""
    sample = design.sample
    if sample.timeline or not sample.source:
        return sample.timeline
    from xlregress.data.time.finder import TimeFinder

    variables = {role: list(each) for role, each in sample.variables.items()}
    finder = TimeFinder(sample.source.table, sample.source.positions[0], variables, sample.excluded, design.options)
    with suppress(InputError):  # dates that repeat or disagree order nothing
        timeline = finder.timeline()
        if design.options.row_order:
            return timeline
        is_regular = timeline.calendar and timeline.calendar.is_regular
        if timeline.time and (is_regular or not is_shuffled(row_order(design, timeline))):
            return timeline
    return None


def row_order(design: Design, timeline: Timeline | None) -> RowOrder:
    """The groups of a panel come as the table first has them."""
    if not timeline:
        return RowOrder.as_they_lie(len(design.y_values))
    periods = timeline.periods[design.used]
    if not timeline.panel and (np.diff(periods) > 0).all():
        return RowOrder.as_they_lie(len(periods))
    _, first, groups, sizes = np.unique(timeline.groups[design.used], True, True, True)
    places = np.lexsort((periods, first[groups]))
    return RowOrder(sizes[np.argsort(first)], None if (np.diff(places) == 1).all() else places)


def is_shuffled(order: RowOrder) -> bool:
    """Whether the rows lie neither from the oldest nor from the newest."""
    return order.places is not None and not (np.diff(order.places) == -1).all()


def check_lags(order: RowOrder, lags: int) -> None:
    if lags >= order.longest:
        what = "the longest group has" if len(order.runs) > 1 else "the series has"
        raise InputError(f"--lags is {lags:,}, and {what} only {order.longest:,} rows. Choose fewer.")


def rows_from(design: Design, when: str) -> Mask:
    """The used rows from this time on, or from this row of the sheet on. A number is a time if it can be."""
    sample = design.sample
    timeline = sample.timeline or Timeline.of(len(sample.rows), None, None, None)
    periods, start = timeline.periods[design.used], _period_at(design, timeline, when)
    is_row = re.fullmatch(r"(?:row|column)?\s*(\d{1,9})", when.strip(), re.IGNORECASE)
    if not _splits(periods, start) and is_row and int(is_row[1]) in sample.rows:
        if not timeline.time:
            periods, start = design.rows.astype(float), int(is_row[1])
        else:
            start = timeline.periods[sample.rows == int(is_row[1])][0]
    if not _splits(periods, start):
        choices = f"a {sample.noun} after {design.rows[0]} and up to {design.rows[-1]}"
        if timeline.time:
            first, last = time_names(timeline, design.used.nonzero()[0][[np.nanargmin(periods), np.nanargmax(periods)]])
            choices = f"a {timeline.time.name} after {first} and up to {last}, or a {sample.noun}"
        raise InputError(
            f"--break-at is {quote(when)}, which does not part the data in two. Give the start of the second period: "
            f"{choices}."
        )
    return periods >= start


def _splits(periods: Floats, start: float) -> bool:
    return bool((periods < start).any() and (periods >= start).any())


def _period_at(design: Design, timeline: Timeline, when: str) -> float:
    if not timeline.time or not timeline.calendar or not (numeral := read_numeral(when.strip())):
        return np.nan
    time, date_1904 = timeline.time, timeline.time.line.traits.date_1904
    value = numeral.readings.get(design.options.date_order or ".")
    if value is None and len(set(numeral.readings.values())) > 1:
        raise InputError(f"--break-at is {quote(when)}, which could be either of two dates. Write it like 2024-03-01.")
    value = next(iter(numeral.readings.values())) if value is None else value
    if time.dates and numeral.unit == "date":
        value -= (epoch(date_1904) - epoch(False)).days
    elif time.dates and value in YEARS:
        value = serial_number(date(int(value), 1, 1), date_1904)
    elif time.dates or numeral.unit:
        return np.nan
    return float(timeline.calendar.place(np.array([value]))[0])

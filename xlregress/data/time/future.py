"""The table's calendar carried on: the dates of periods that have no row, and what they are called."""

from collections.abc import Callable

import numpy as np

from xlregress.data.cells.dates import DAY_SECONDS
from xlregress.data.time.periods import ONE_DAY, as_days, as_serials
from xlregress.data.time.timeline import Timeline
from xlregress.support.arrays import Floats, Ints

_DaysOfMonths = Callable[[np.ndarray], np.ndarray]


def times_at(timeline: Timeline, periods: Floats, anchors: Ints) -> Floats:
    """`periods` are [run, step], and `anchors` has a row of each run's group. With no time, periods count from 1."""
    time, calendar = timeline.time, timeline.calendar
    if not time or not calendar:
        return periods + 1
    scale, own = calendar.scale, time.values[anchors, None]
    measures = (
        calendar.measures_at(periods) + scale.measure(own) - calendar.measures_at(timeline.periods[anchors, None])
    )
    if scale.unit == "number":
        return measures.round(10)
    if scale.unit == "day":
        return (measures * DAY_SECONDS).round() / DAY_SECONDS if (time.values % 1 > 0).any() else measures.round()
    counts = measures.round().astype(int)
    if scale.unit == "working day":
        days = np.busday_offset(np.datetime64("1900-01-01"), counts, "forward", scale.weekdays)
    elif scale.unit == "half month":
        dates, months = time.values[~np.isnan(timeline.periods)], (counts // 2).astype("datetime64[M]")
        halves = (as_days(dates[None, scale.measure(dates) % 2 == half], scale.date_1904) for half in (0, 1))
        first, second = (_days_of_months(each, months) for each in halves)
        days = np.where(counts % 2, second, first)
    else:
        known = own if calendar.is_staggered else time.values[None, ~np.isnan(timeline.periods)]
        days = _days_of_months(as_days(known, scale.date_1904), counts.astype("datetime64[M]"))
    return as_serials(days, scale.date_1904) + own % 1


def time_labels(timeline: Timeline, times: Floats) -> list[str] | list[float]:
    """Dates as 2025-01-31, with the time of day if there is any, and other times as numbers."""
    if timeline.time and timeline.time.part_of_year:
        return [str(timeline.time.readable(each)) for each in times.tolist()]
    if not timeline.time or not timeline.time.dates:
        return [int(each) if each.is_integer() else each for each in times.tolist()]
    seconds = (times * DAY_SECONDS).round()
    days, clock = as_days(seconds // DAY_SECONDS, timeline.time.line.traits.date_1904), seconds % DAY_SECONDS
    moments = (days + clock.astype("timedelta64[s]")).astype(
        f"datetime64[{'s' if (clock % 60).any() else 'm' if clock.any() else 'D'}]"
    )
    return [str(each).replace("T", " ") for each in moments]


def quarter_names(timeline: Timeline, times: Floats) -> list[str]:
    """Such as 2025 Q1, if the table's periods are quarters and these times are the first days of the calendar's."""
    calendar = timeline.calendar
    if not calendar or (calendar.scale.unit, calendar.step) != ("month", 3):
        return []
    days = as_days(times, calendar.scale.date_1904)
    months = days.astype("datetime64[M]")
    years, parts = np.divmod(months.astype(int), 12)
    is_first = (days == months) & (parts % 3 == 0)
    return [f"{1970 + year} Q{part // 3 + 1}" for year, part in zip(years, parts)] if is_first.all() else []


def time_names(timeline: Timeline, rows: Ints) -> list[str]:
    """Of the table's rows, for a sentence."""
    assert timeline.time
    if not timeline.time.dates and not timeline.time.part_of_year:
        return timeline.time.texts(rows)
    times = timeline.time.values[rows]
    return quarter_names(timeline, times) or list(map(str, time_labels(timeline, times)))


def _days_of_months(known: np.ndarray, months: np.ndarray) -> np.ndarray:
    """By the rule that most known days keep: a month's end, its first or last working day, or one day of it."""
    own_months = known.astype("datetime64[M]")
    usual = ONE_DAY * np.quantile((known - own_months).astype(int), 0.5, axis=1, method="higher", keepdims=True)
    rules: list[_DaysOfMonths] = [
        _last_days,
        lambda each: np.minimum(each.astype("datetime64[D]") + usual, _last_days(each)),
        lambda each: np.busday_offset(_last_days(each), 0, "backward"),
        lambda each: np.busday_offset(each.astype("datetime64[D]"), 0, "forward"),
    ]
    best = np.argmax([(rule(own_months) == known).sum(axis=1) for rule in rules], axis=0)
    return np.select([best[:, None] == at for at in range(len(rules))], [rule(months) for rule in rules], months)


def _last_days(months: np.ndarray) -> np.ndarray:
    return (months + np.timedelta64(1, "M")).astype("datetime64[D]") - ONE_DAY

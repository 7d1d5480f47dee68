"""A table's own calendar: which period each of its dates is, so that a missing one shows as a gap."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from xlregress.data.cells.dates import PARTS_IN_A_YEAR, epoch
from xlregress.support.arrays import Floats

ONE_DAY = np.timedelta64(1, "D")
LONGEST_HOLIDAY = 4  # working days; a longer break is a gap
_MONTH_STEPS = {1: "a month", 3: "a quarter", 6: "half a year", 12: "a year"}
_DAY_STEPS = {1: "a day", 7: "a week"}
_CYCLES = {("day", 1): 7, ("day", 7): 364, ("day", 14): 364, ("day", 28): 364}  # in days, by the step

Unit = Literal["number", "day", "month", "half month", "working day"]


@dataclass(frozen=True)
class Scale:
    """What the steps between dates are measured in."""

    unit: Unit
    date_1904: bool = False
    weekdays: tuple[bool, ...] = ()  # the working days, from Monday
    middle: float = 0.0  # the days of a month that make its first half

    def measure(self, times: Floats) -> Floats:
        if self.unit in ("number", "day"):
            return times
        known = np.abs(times) < 3e6
        days = as_days(np.where(known, times, 0), self.date_1904)
        if self.unit == "month":
            return np.where(known, days.astype("datetime64[M]").astype(float), np.nan)
        if self.unit == "half month":
            months = days.astype("datetime64[M]")
            return np.where(known, 2 * months.astype(float) + ((days - months).astype(int) >= self.middle), np.nan)
        return np.where(known, np.busday_count(np.datetime64("1900-01-01"), days, weekmask=self.weekdays), np.nan)


@dataclass(frozen=True, eq=False)
class Calendar:
    scale: Scale
    step: float
    measures: Floats  # of the table's distinct times, ascending
    periods: Floats  # the number of each, from 0
    is_regular: bool
    is_staggered: bool = False  # each group of a panel has its own day in a period, as firms have their year ends
    part_of_year: str = ""  # as that of the time's `Variable`

    @classmethod
    def of(cls, times: Floats, are_dates: bool, date_1904: bool = False) -> "Calendar":
        distinct = np.unique(times[~np.isnan(times)])
        scale = _scale(distinct, date_1904) if are_dates and len(distinct) > 1 else Scale("number")
        measures = np.unique(scale.measure(distinct))
        changes = np.diff(measures)
        if not len(changes):
            return cls(scale, 1.0, measures, np.zeros(len(measures)), True)
        if scale.unit == "working day":
            step, steps = 1.0, np.where(changes <= LONGEST_HOLIDAY + 1, 1, changes)
        else:
            step = _usual_step(changes)
            steps = np.maximum(np.round(changes / step), 1)
        is_regular = bool((steps == 1).mean() >= 0.5 and (np.abs(changes / step - steps)[steps > 1] < 0.35).all())
        if not is_regular:
            step, steps = float(np.median(changes)), np.ones(len(changes))
        return cls(scale, step, measures, np.append(0.0, steps.cumsum()), is_regular)

    def place(self, times: Floats) -> Floats:
        """The periods of any times. Those outside the table go on in its steps."""
        measures = self.scale.measure(times)
        beyond = (measures - measures.clip(self.measures[0], self.measures[-1])) / self.step
        periods = np.interp(measures, self.measures, self.periods) + beyond
        if self.is_staggered:
            return np.floor(periods + 0.02)
        is_whole = np.abs(periods - periods.round()) < (0.2 if self.is_regular else 1e-9)
        return np.where(is_whole, periods.round(), periods)

    def measures_at(self, periods: Floats) -> Floats:
        beyond = periods - periods.clip(self.periods[0], self.periods[-1])
        return np.interp(periods, self.periods, self.measures) + beyond * self.step

    @property
    def season(self) -> int | None:
        """The periods in a year, a week or a day, whichever the steps divide."""
        unit = self.scale.unit
        if not self.is_regular:
            return None
        if unit == "working day":
            return sum(self.scale.weekdays)
        cycle = _CYCLES.get((unit, round(self.step)), {"month": 12, "half month": 24}.get(unit, 1))
        count = cycle / self.step
        return round(count) if count > 1.5 and abs(count / round(count) - 1) < 0.01 else None

    @property
    def missing(self) -> int:
        """How many periods have no row."""
        return int(self.periods[-1] - self.periods[0]) + 1 - len(self.periods)

    @property
    def step_name(self) -> str:
        unit, step = self.scale.unit, round(self.step, 9)
        if self.part_of_year and (count := round(step * PARTS_IN_A_YEAR[self.part_of_year])):
            return f"a {self.part_of_year}" if count == 1 else f"{count} {self.part_of_year}s"
        if unit == "month":
            return _MONTH_STEPS.get(int(step), f"{step:g} months")
        if unit == "day":
            return _DAY_STEPS.get(int(step), f"{step:g} days") if step >= 1 else f"{step * 1440:.6g} minutes"
        if unit == "half month":
            return "half a month"
        return "a working day" if unit == "working day" else f"{step:g}"


def as_days(serials: Floats, date_1904: bool) -> np.ndarray:
    """As numpy's days. Excel counts a 29 February 1900, so the days before it are one lower."""
    days = np.floor(serials + 1e-9)
    days = days if date_1904 else days + ((days > 0) & (days < 61))
    return np.datetime64(epoch(date_1904)) + days.astype("timedelta64[D]")


def as_serials(days: np.ndarray, date_1904: bool) -> Floats:
    serials = (days.astype("datetime64[D]") - np.datetime64(epoch(date_1904))).astype(float)
    return serials if date_1904 else serials - ((serials > 1) & (serials < 61))


def _usual_step(changes: Floats) -> float:
    """The shortest that is common, so that neither gaps nor an odd short step decide it."""
    shortest = np.quantile(changes, 0.25, method="lower")
    return float(np.median(changes[(changes > 0.7 * shortest) & (changes < 1.3 * shortest)]))


def _scale(times: Floats, date_1904: bool) -> Scale:
    days, changes = as_days(times.clip(-1e6, 3e6), date_1904), np.diff(times)
    months = days.astype("datetime64[M]")
    if len(np.unique(months)) == len(times) and np.median(changes) >= 27:
        # Four-weekly data can have a month each, for a while.
        is_by_weeks = len(times) > 3 and (changes == changes[0]).all() and changes[0] % 7 == 0
        return Scale("day" if is_by_weeks else "month", date_1904)
    if len(times) > 4 and 14.5 < np.mean(changes[changes < 20].tolist() or 0) < 15.8 and (changes % 7 > 0).mean() > 0.2:
        halves = Scale("half month", date_1904, middle=float((days - months).astype(int).mean()))
        steps = np.diff(halves.measure(times))
        if steps.all() and (steps == 1).mean() > 0.8 and np.ptp(changes[steps == 1]) > 0:
            return halves
    if len(np.unique(days)) < len(times) or np.quantile(changes, 0.25) > 1.5:
        return Scale("day", date_1904)
    span = np.arange(days[0], days[-1] + ONE_DAY, ONE_DAY)
    present, possible = (np.bincount((each.astype(int) + 3) % 7, minlength=7) for each in (days, span))
    is_free = (present < 0.2 * possible) & (np.arange(7) >= 4)
    is_free[4] &= is_free[5] and not is_free[6]  # a Friday is free only where Sunday is worked
    return Scale("working day", date_1904, tuple((~is_free).tolist())) if is_free.any() else Scale("day", date_1904)

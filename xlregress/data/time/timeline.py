"""Each row's place in time, which lags, differences and the trend follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlregress.data.time.periods import Calendar
from xlregress.data.variable import Variable
from xlregress.support.arrays import Floats, Ints, Mask
from xlregress.support.errors import InputError


@dataclass(frozen=True, eq=False)
class Timeline:
    periods: Floats  # from 0; NaN for a row that has none
    time: Variable | None = None  # without it, the rows are in order
    calendar: Calendar | None = None
    panel: Variable | None = None

    @classmethod
    def of(cls, count: int, time: Variable | None, panel: Variable | None, excluded: Mask | None) -> "Timeline":
        if time is None:
            return cls(_counted(count, panel), None, None, panel)
        times = time.values
        if excluded is not None:  # an excluded row keeps its place, unless that is why it was excluded
            keys = _keys(_groups(count, panel), times)
            times = np.where(excluded & np.isin(keys, keys[~excluded]), np.nan, times)
        if np.isnan(times).all():
            raise InputError(f"{time.name} ({time.line.origin}) holds no times. Choose another column with --time.")
        calendar = Calendar.of(times, time.dates, time.line.traits.date_1904)
        if time.part_of_year:
            calendar = replace(calendar, part_of_year=time.part_of_year)
        if panel and time.dates:
            calendar = _staggered(time, times, panel) or calendar
        return cls(calendar.place(times), time, calendar, panel)

    @cached_property
    def groups(self) -> Floats:
        return _groups(len(self.periods), self.panel)

    @cached_property
    def order(self) -> Ints:
        """The rows group by group, each in time."""
        return np.arange(len(self.periods)) if self._is_unbroken else np.lexsort((self.periods, self.groups))

    @cached_property
    def _is_unbroken(self) -> bool:
        """Whether the rows are one series, oldest first and with no gap."""
        return self.panel is None and len(self.periods) > 1 and bool((np.diff(self.periods) == 1).all())

    def repeat(self) -> tuple[int, int] | None:
        """Two rows of one group that have the same period."""
        if self._is_unbroken:
            return None
        same = (np.diff(self.periods[self.order]) == 0) & (np.diff(self.groups[self.order]) == 0)
        return (int(self.order[same.argmax()]), int(self.order[same.argmax() + 1])) if same.any() else None

    def values_at(self, values: Floats, other: "Timeline", steps: int) -> Floats:
        """Of our rows' values, those that lie so many periods before each of the other's rows; else NaN."""
        if other is self and self._is_unbroken and 0 < steps < len(values):
            return np.concatenate([np.full(steps, np.nan), values[:-steps]])
        return taken(values, self.rows_at(other.groups, other.periods - steps))

    def rows_at(self, groups: Floats, periods: Floats) -> Ints:
        """The row that has each of these groups and periods, or -1."""
        if self._is_unbroken:
            places = periods - self.periods[0]
            is_ours = (groups == 0) & (places >= 0) & (places < len(self.periods)) & (places == np.floor(places))
            return np.where(is_ours, places, -1).astype(int)
        (ours, rows), wanted = self._sorted_keys, _keys(groups, periods)
        if not len(ours):
            return np.full(wanted.shape, -1)
        places = np.searchsorted(ours, wanted).clip(max=len(ours) - 1)
        return np.where(ours[places] == wanted, rows[places], -1)

    @cached_property
    def _sorted_keys(self) -> tuple[np.ndarray, Ints]:
        keys = _keys(self.groups, self.periods)[self.order]
        return keys[~np.isnan(keys)], self.order[~np.isnan(keys)]

    def in_order(self, rows: Mask) -> Ints:
        """These rows, group by group and each in time."""
        return self.order[rows[self.order]]

    def gaps(self, ordered: Ints) -> Floats:
        """The periods from each of these rows back to the one before it; infinite for the first of a group."""
        gaps = np.diff(self.periods[ordered], prepend=-np.inf)
        return np.where(np.diff(self.groups[ordered], prepend=-1) == 0, gaps, np.inf) if self.panel else gaps

    def last_rows(self, rows: Mask) -> Ints:
        """The latest of these rows in each group."""
        if self._is_unbroken and rows.any():
            return np.array([len(rows) - 1 - rows[::-1].argmax()])
        ordered = self.in_order(rows)
        return ordered[np.diff(self.groups[ordered], append=np.inf) != 0] if self.panel else ordered[-1:]

    def continued(self, count: int, time: Variable | None, panel: Variable | None) -> "Timeline":
        """For new rows. Without dates of their own they follow the last row, of their group in a panel."""
        if time is not None and self.calendar:
            return Timeline(self.calendar.place(time.values), time, self.calendar, panel)
        groups, ends = _groups(count, panel), {}
        for group in np.unique(groups[~np.isnan(groups)]).tolist():
            ends[group] = np.fmax.reduce(self.periods[self.groups == group], initial=-1.0)
        starts = np.array([ends.get(group, np.nan) for group in groups.tolist()]) + 1
        return Timeline(starts + _counted(count, panel), None, self.calendar, panel)

    def notes(self) -> Sequence[str]:
        notes = []
        if self.panel:
            notes.append(f"Lags, differences and the trend stay within each group of {self.panel.name}.")
        if not self.time or not self.calendar:
            return notes
        known = ~np.isnan(self.periods)
        by_group = np.argsort(self.groups[known], kind="stable")
        goes_back = (np.diff(self.periods[known][by_group]) < 0) & (np.diff(self.groups[known][by_group]) == 0)
        if goes_back.any():
            notes.append(f"Lags, differences and the trend follow {self.time.name}, not the order of the rows.")
        if not self.calendar.is_regular:
            notes.append(f"{self.time.name} has no regular step, so each of its values counts as one period.")
        elif missing := self.calendar.missing:
            before = self.calendar.periods[(np.diff(self.calendar.periods) > 1).argmax()]
            notes.append(
                f"{self.time.name} goes in steps of {self.calendar.step_name}, and {missing:,} of them "
                f"{'has' if missing == 1 else 'have'} no row, the first after "
                f"{self.time.where(int((self.periods == before).argmax()))}. The trend counts such gaps, and a lag "
                "or difference across one is missing."
            )
        return notes


def taken(values: Floats, rows: Ints) -> Floats:
    """NaN for a row of -1."""
    return np.where(rows < 0, np.nan, values[rows]) if len(values) else np.full(rows.shape, np.nan)


def _staggered(time: Variable, times: Floats, panel: Variable) -> Calendar | None:
    """That of the largest group, if other groups have their dates between its own."""
    codes = panel.values[~np.isnan(panel.values)].astype(int)
    own = times[panel.values == np.bincount(codes, minlength=1).argmax()]
    if (~np.isnan(own)).sum() < 2:
        return None
    calendar = Calendar.of(own, True, time.line.traits.date_1904)
    if not calendar.is_regular or calendar.scale.unit == "working day" or not (calendar.place(times) % 1 > 0).any():
        return None
    calendar = replace(calendar, is_staggered=True)
    periods = calendar.place(times)
    if Timeline(periods, panel=panel).repeat():
        return None
    return replace(calendar, periods=calendar.periods - np.nanmin(periods))


def _groups(count: int, panel: Variable | None) -> Floats:
    return np.zeros(count) if panel is None else panel.values


def _keys(groups: Floats, periods: Floats) -> np.ndarray:
    """Complex numbers sort by their real part first."""
    return groups + 1j * periods


def _counted(count: int, panel: Variable | None) -> Floats:
    """Each row's number within its group, from 0."""
    if panel is None:
        return np.arange(float(count))
    order = np.argsort(panel.values, kind="stable")
    periods = np.empty(count)
    periods[order] = np.arange(count) - np.searchsorted(panel.values[order], panel.values[order])
    return np.where(np.isnan(panel.values), np.nan, periods)

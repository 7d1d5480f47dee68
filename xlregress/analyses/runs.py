"""Runs of periods in which Y is unknown, laid out as [run, period] behind the known periods that their lags reach."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from xlregress.data.sample import Sample
from xlregress.data.time.timeline import Timeline, taken
from xlregress.design.factor import Factor
from xlregress.design.matrix import Design
from xlregress.design.transforms import Frame
from xlregress.options.roles import ASIDES
from xlregress.stats.fit import NewRows
from xlregress.support.arrays import Floats, Ints, Mask
from xlregress.support.limits import check_cells


@dataclass(frozen=True)
class _Strips(Frame):
    """Strips of consecutive periods, end to end. A lag never leaves its strip, and so never sees the table's Y."""

    width: int = 1

    def lagged(self, factor: Factor, steps: int) -> Floats:
        values = self.values_and_levels(factor)[0].reshape(-1, self.width)
        lagged = np.full(values.shape, np.nan)
        lagged[:, steps:] = values[:, :-steps]
        return lagged.ravel()


@dataclass(frozen=True)
class Window:
    frame: Frame
    rows: Mask  # those that are forecast
    new: NewRows


class Runs:
    """Each starts after the period of its `origin`, in the group of the table's row that is its `anchor`."""

    def __init__(self, design: Design, anchors: Ints, origins: Floats, lengths: Ints) -> None:
        assert design.sample.timeline
        self.design, self.timeline, self.anchors, self.origins = design, design.sample.timeline, anchors, origins
        self.reach, self.steps = reach_of(design), int(lengths.max())
        width, depth = self.reach + self.steps, len(design.x) + min(self.reach, self.steps) + 1
        check_cells(len(anchors) * width * depth, "With its lags and terms, the forecast", "Forecast fewer periods.")
        self.groups = self.timeline.groups[anchors, None]
        self.periods = origins[:, None] + np.arange(1 - self.reach, self.steps + 1)
        self.is_wanted: Mask = np.arange(self.steps) < lengths[:, None]
        rows = self.timeline.rows_at(self.groups, self.periods)
        self.future(rows)[~self.is_wanted] = -1
        self.table_rows = self.future(rows)
        self.variables = [replace(each, values=taken(each.values, rows)) for each in design.frame.variables]
        self.future(self.y)[:] = np.nan
        self.roles = {
            role: taken(each[0].values, self.table_rows)
            for role, each in design.sample.variables.items()
            if role not in ("y", "x", *ASIDES)
        }

    @property
    def y(self) -> Floats:
        return self.variables[0].values

    def future(self, values: np.ndarray) -> np.ndarray:
        """A view, as [run, step]."""
        return values[:, self.reach :]

    def take_from(self, new: Sample, timeline: Timeline) -> Ints:
        """The X that these new rows give. It returns each step's row among them, or -1."""
        rows = np.where(self.is_wanted, timeline.rows_at(self.groups, self.future(self.periods)), -1)
        self.take_rows(new, rows)
        return rows

    def take_rows(self, new: Sample, rows: Ints) -> None:
        targets = [(self.future(ours.values), given) for ours, given in zip(self.variables[1:], new.x)]
        for target, given in [*targets, *((values, new.variables[role][0]) for role, values in self.roles.items())]:
            values = taken(given.values, rows)
            np.copyto(target, values, where=~np.isnan(values))
        self.variables[1:] = [replace(ours, levels=given.levels) for ours, given in zip(self.variables[1:], new.x)]

    def frame(self, steps: slice = slice(None), y: Floats | None = None) -> tuple[Frame, Mask]:
        """Of these steps, and which of its rows they are. `y` stands in for the runs' own, once or several times."""
        first, end, _ = steps.indices(self.steps)
        span, width = slice(first, self.reach + end), self.reach + end - first
        y = (self.y if y is None else y)[..., span].ravel()
        periods, *x = (
            _repeated(each[:, span], len(y)) for each in (self.periods, *(v.values for v in self.variables[1:]))
        )
        variables = [replace(each, values=values) for each, values in zip(self.variables, (y, *x))]
        frame = _Strips(variables, Timeline(periods), np.ones(len(y), bool), self.design.frame, width=width)
        return frame, np.arange(len(y)) % width >= self.reach

    def window(self, steps: slice = slice(None), y: Floats | None = None) -> Window:
        frame, rows = self.frame(steps, y)
        size = int(np.count_nonzero(rows))
        roles = {role: _repeated(values[:, steps], size) for role, values in self.roles.items()}
        return Window(frame, rows, NewRows(self.design.evaluate(frame, rows), size, with_exposures(roles)))


def with_exposures(roles: Mapping[str, Floats]) -> dict[str, Floats]:
    """A row that has none is forecast for one unit."""
    return {role: np.where(values > 0, values, 1.0) if role == "exposure" else values for role, values in roles.items()}


def _repeated(values: Floats, size: int) -> Floats:
    return values.ravel() if values.size == size else np.tile(values.ravel(), size // values.size)


def reach_of(design: Design) -> int:
    """How many periods the model looks back: the fewest with which a row of the fit still has all its values."""
    timeline, factors = design.sample.timeline, {each for each in design.model.factors if each.uses("lag", "diff")}
    if not timeline or not factors:
        return 0
    row = int(np.where(design.used, timeline.periods, np.inf).argmin())

    def is_enough(reach: int) -> bool:
        periods = timeline.periods[row] + np.arange(-reach, 1)
        rows = timeline.rows_at(timeline.groups[[row]], periods)
        variables = [replace(each, values=taken(each.values, rows)) for each in design.frame.variables]
        frame = _Strips(variables, Timeline(periods), np.ones(reach + 1, bool), design.frame, width=reach + 1)
        return not any(np.isnan(frame.values_and_levels(factor)[0][-1]) for factor in factors)

    return bisect_left(range(int(timeline.periods[row] - np.nanmin(timeline.periods))), True, key=is_enough)

"""The lines along which a surface has one height, by marching squares, and their labels."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from xlregress.estimators.section import Trace
from xlregress.sheet.lettering import text_width
from xlregress.sheet.ticks import round_step, tick_format
from xlregress.support.arrays import Floats, Mask

CONTOURS = 6
LETTER, LINE = 0.03, 0.12  # a digit's width and a label's height, as shares of the plot in a small chart
STEPS = 4  # along each piece of a line, at which a label may cut it

Node = tuple[int, int]
Edge = tuple[Node, Node]


def round_levels(low: float, high: float) -> dict[float, str]:
    """Round heights between these, with labels that are all of one form."""
    size = max(abs(low), abs(high))
    if not high - low > 1e-9 * size:
        return {}
    step = round_step((high - low) / CONTOURS)
    form, counts = tick_format(size, step), range(math.floor(low / step) + 1, math.ceil(high / step))
    return {count * step: form.text(count * step) for count in counts}


def named_contours(x: Floats, y: Floats, heights: Floats, levels: Mapping[float, str]) -> list[Trace]:
    """Each line breaks off around the labels, and a label is a trace of one point."""
    corner, span = np.array([x[0], y[0]]), np.array([np.ptp(x), np.ptp(y)])
    lines = [
        (name, _in_steps((np.column_stack(line) - corner) / span))
        for level, name in levels.items()
        for line in contour_lines(x, y, heights, level)
    ]
    labels: list[_Label] = []
    for name, points in lines:
        others = [each for _, each in lines if each is not points]
        labels += _label_on(points, name, np.concatenate([np.empty((0, 2)), *others]), labels)
    pieces = (corner + span * piece for _, points in lines for piece in _clear_of(labels, points))
    traces = [Trace("", piece[:, 0], piece[:, 1], "line") for piece in pieces]
    for each in labels:
        across, up = (corner + span * each.centre)[:, None]
        traces.append(Trace(each.name, across, up, "line", 0))
    return traces


class _Label(NamedTuple):
    """On a plot that runs from 0 to 1 each way."""

    name: str
    centre: Floats

    @property
    def reach(self) -> Floats:
        return np.array([LETTER * (text_width(self.name) + 1), LINE]) / 2

    def covers(self, points: Floats, margin: Floats | float = 0.0) -> Mask:
        return np.asarray((abs(points - self.centre) < self.reach + margin).all(axis=-1))


def _label_on(line: Floats, name: str, other_lines: Floats, placed: list[_Label]) -> list[_Label]:
    """Clear of the frame and the other labels, cutting the other lines least, and then nearest its line's middle."""

    def has_room(label: _Label) -> bool:
        is_inside = (abs(label.centre - 0.5) + 0.8 * label.reach <= 0.5).all()
        return bool(is_inside) and not any(each.covers(label.centre, label.reach) for each in placed)

    from_the_middle = sorted(range(0, len(line), STEPS), key=lambda at: abs(at - len(line) / 2))
    labels = filter(has_room, (_Label(name, line[at]) for at in from_the_middle))
    return sorted(labels, key=lambda label: label.covers(other_lines).sum())[:1]


def _in_steps(points: Floats) -> Floats:
    places = np.arange(STEPS * (len(points) - 1) + 1) / STEPS
    return np.column_stack([np.interp(places, np.arange(len(points)), each) for each in points.T])


def _clear_of(labels: list[_Label], points: Floats) -> Iterator[Floats]:
    """The pieces that no label covers, each with its ends and the line's own corners."""
    is_clear = np.ones(len(points), bool)
    for label in labels:
        is_clear &= ~label.covers(points)
    clear = is_clear.nonzero()[0]
    for run in np.split(clear, (np.diff(clear) > 1).nonzero()[0] + 1):
        if len(run) > 1:
            yield points[np.union1d(run[[0, -1]], run[run % STEPS == 0])]


def contour_lines(x: Floats, y: Floats, heights: Floats, level: float) -> Iterator[tuple[Floats, Floats]]:
    """`heights` are as [x, y]. A line ends at the edge of the grid or of what is defined, or closes on itself."""
    neighbours = _crossed_edges(heights, level)
    # Open lines must be followed from one of their ends.
    for start in sorted(neighbours, key=lambda edge: len(neighbours[edge])):
        path = [start]
        while neighbours[path[-1]]:
            path.append(neighbours[path[-1]].pop())
            neighbours[path[-1]].remove(path[-2])
        if len(path) > 1:
            (i, j), (k, m) = np.array(path).transpose(1, 2, 0)
            share = (level - heights[i, j]) / (heights[k, m] - heights[i, j])
            yield x[i] + share * (x[k] - x[i]), y[j] + share * (y[m] - y[j])


def _crossed_edges(heights: Floats, level: float) -> dict[Edge, list[Edge]]:
    """For each edge of the grid that the level crosses, those that the line goes on to."""
    above = heights > level
    counts = _over_squares(np.where(np.isfinite(heights), above, np.nan))
    neighbours: dict[Edge, list[Edge]] = defaultdict(list)
    for i, j in np.argwhere((counts > 0) & (counts < 4)).tolist():
        a, b, c, d = (i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)
        crossed = [(start, end) for start, end in ((a, b), (b, c), (d, c), (a, d)) if above[start] != above[end]]
        for one, other in zip(crossed[::2], crossed[1::2]):
            neighbours[one].append(other)
            neighbours[other].append(one)
    return neighbours


def _over_squares(values: Floats) -> Floats:
    return values[:-1, :-1] + values[1:, :-1] + values[:-1, 1:] + values[1:, 1:]

"""Keeping both the data and the lines of a chart in sight."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlregress.sheet.layout import Series
from xlregress.support.arrays import Floats

CROWD = 100  # points, beyond which they hide a line
MOST_SERIES = 255  # in Excel
FAR_SHARE, FLATTENING = 0.01, 3  # so many of the points at each end may not stretch the axis so many times
RUNAWAY = 1.5  # how far beyond the data a line may stretch the axis, in ranges of the data


def lines_in_front(series: Sequence[Series]) -> list[Series]:
    """A crowd of points turns pale, and lies under the lines.

    Excel draws the last series on top and LibreOffice the first, so the lines come both before and after the points.
    """
    points = [each for each in series if each.look == "markers"]
    lines = [each for each in series if each.look != "markers"]
    if sum(len(each.x.values) for each in points) <= CROWD:
        return list(series)
    again = [replace(each, name=None) for each in lines if each.named_at is None]
    # A few points that stand apart, such as outliers or forecasts, keep their colour.
    own_lines = {each.colour for each in lines}
    is_lettered = any(each.named_at is not None for each in lines)  # then they are pale already
    for at, each in enumerate(points):
        if not is_lettered and (len(each.x.values) > CROWD / 2 or each.colour in own_lines):
            points[at] = replace(each, colour=_paler(each.colour))
    return [*again[: max(MOST_SERIES - len(series), 0)], *points, *lines]


def _paler(colour: str) -> str:
    return bytes(round(0.6 * each + 0.4 * 255) for each in bytes.fromhex(colour)).hex().upper()


def without_far_points(series: Sequence[Series]) -> Floats | None:
    """The heights that the Y axis must show, if a few far points would lay several lines flat on each other."""
    points = [each.y.values for each in series if each.look == "markers"]
    if not points or sum(each.look == "line" for each in series) < 2:
        return None
    heights = np.concatenate(points)
    lines = (each.y.values for each in series if each.look != "markers")
    kept = np.concatenate([np.quantile(heights, [FAR_SHARE, 1 - FAR_SHARE]), *lines])
    return kept if np.ptp(heights) > FLATTENING * np.ptp(kept) > 0 else None


def within_reach(data: Series, series: Sequence[Series]) -> list[Floats]:
    """The heights that the Y axis must show. Points and forecasts all count, but a runaway line leaves the chart."""
    x = data.x.values
    kept = [
        each.y.values[(each.x.values < x.min()) | (each.x.values > x.max())] if each.look == "line" else each.y.values
        for each in series
        if each.look != "dashes"
    ]
    heights = np.concatenate([data.y.values, *kept])
    reach = RUNAWAY * np.ptp(heights) or np.inf
    return [each.y.values.clip(heights.min() - reach, heights.max() + reach) for each in series]

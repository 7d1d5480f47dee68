"""Charts that are drawn from computed points: lines, histograms and box plots."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import numpy as np

from xlregress.analyses.forecast_plots import ACTUAL
from xlregress.estimators.section import Plot, Trace
from xlregress.report.axes import LABEL_ROOM, fitted_axis
from xlregress.report.chart_data import (
    BLUE,
    GOLD,
    GREEN,
    MOST_POINTS,
    ORANGE,
    PURPLE,
    RED,
    TEAL,
    spread_sample,
    tails,
)
from xlregress.report.chart_layers import lines_in_front, within_reach, without_far_points
from xlregress.report.chart_text import on_lines, title_within, told_apart, widest_line
from xlregress.report.page import Page
from xlregress.sheet.layout import CHART_COLUMNS, CHART_ROWS, FLAT_CHART, Axis, Chart, Series, SeriesLook
from xlregress.stats.summaries import histogram
from xlregress.support.arrays import Floats

COLOURS = (BLUE, ORANGE, GREEN, PURPLE, GOLD, RED, TEAL, "8C564B", "E377C2", "1F3A63", "9A9A1F", "404040")
PALE, DARK = "B4C7E7", "595959"
TITLE_LINES = 1.7  # of a chart's width
MOST_TRACES = 250  # of Excel's 255 series
LEAST_DATA = 5  # points, to set the scale


class Size(NamedTuple):
    """Of a chart: its cells, and what its lettering has room for."""

    rows: int = CHART_ROWS
    columns: int = CHART_COLUMNS
    room: int = LABEL_ROOM - 6  # characters across
    y_room: int = 28  # characters up its side
    text_size: int = 10

    @property
    def title_room(self) -> float:
        return TITLE_LINES * self.room

    @property
    def y_steps(self) -> int:
        return min(max(3 * self.rows // 5 - 2, 2), 8)


USUAL = Size()
NO_SCALE = Axis(" ", 0.0, 1.0, 1.0, ";;;")  # this format hides the labels


def traced(
    page: Page,
    label: str,
    x: Floats | Sequence[float],
    y: Floats | Sequence[float],
    colour: str = BLUE,
    look: SeriesLook = "line",
    named: bool = False,
) -> Series:
    xs, ys = page.add_copy([f"{label}, x", f"{label}, y"], [np.asarray(x, float), np.asarray(y, float)])
    return Series(xs, ys, label if named else None, look, colour)


def plot_chart(page: Page, plot: Plot, size: Size = USUAL) -> Chart:
    series = _series_of(page, plot, size)
    if size is USUAL:  # with room for a long legend, or for many levels
        names = sum(bool(each.name) and each.named_at is None for each in series)
        size = size._replace(rows=max(size.rows + 2 * (names // 4), rows_for_levels(len(plot.categories))))
    xs, ys = ([getattr(each, axis).values for each in series] for axis in "xy")
    if series and _is_data(plot.traces[0]) and not plot.categories:
        ys = within_reach(series[0], series)
    if not plot.categories and (kept := without_far_points(series)) is not None:
        ys, plot = [kept], plot._replace(title=f"{plot.title}, Far Points Cut Off")
    if not plot.categories:
        series = lines_in_front(series)
    x_title, y_title = plot.x_title, plot.y_title
    if plot.is_of_shares:
        return sized(Chart(plot.title, _share_axis(x_title), _share_axis(y_title), series), size)
    # Names beside points need room on the right.
    lengths = [widest_line(each.name or "") for each in series if plot.categories and each.named_at is not None]
    if lengths and (finite := np.concatenate(xs)).size:
        share = min((max(lengths) + 1) / size.room, 0.65)
        xs.append(np.array([finite.max() + np.ptp(finite) * share / (1 - share)]))
    if plot.categories:
        x_axis = fitted_axis(x_title, *xs, dates=plot.has_dates, room=size.room)
        count = len(plot.categories)
        y_axis = replace(NO_SCALE, minimum=0.4, maximum=count + 0.6, step=count + 1.0)
        plot = plot._replace(title=title_within(plot.title, x_title, y_title, size.title_room))
    else:
        y_axis = fitted_axis(y_title, *ys, room=1000, most_steps=size.y_steps)
        x_axis = fitted_axis(x_title, *xs, dates=plot.has_dates, room=size.room - _label_length(y_axis) + 4)
    return sized(Chart(plot.title, x_axis, y_axis, series), size)


def rows_for_levels(levels: int) -> int:
    """A line and a quarter for each name, and room for the titles."""
    return 6 + levels + levels // 4


def sized(chart: Chart, size: Size) -> Chart:
    """With its titles cut or broken to fit."""
    x_title, y_title = chart.x_axis.title, chart.y_axis.title
    return replace(
        chart,
        title=title_within(chart.title, x_title, y_title, size.title_room),
        x_axis=replace(chart.x_axis, title=on_lines(x_title, 0.85 * size.room, 1 if size.rows < FLAT_CHART else 2)),
        y_axis=replace(chart.y_axis, title=on_lines(y_title, size.y_room)),
        rows=size.rows,
        columns=size.columns,
        text_size=size.text_size,
    )


def _is_data(trace: Trace) -> bool:
    return (trace.look == "markers" or trace.name == ACTUAL) and np.isfinite(trace.x + trace.y).sum() >= LEAST_DATA


def _label_length(axis: Axis) -> int:
    return 7 if "E" in axis.number_format else min(len(f"{max(-axis.minimum, axis.maximum):,.0f}"), 8)


def _series_of(page: Page, plot: Plot, size: Size) -> list[Series]:
    traces = [each for each in map(_drawable, plot.traces[:MOST_TRACES]) if len(each.x)]
    names = dict.fromkeys(each.name for each in traces if each.named_at is None)
    solid = dict.fromkeys(each.name for each in traces if each.look != "dashes" and each.named_at is None)
    dashed = [name for name in names if name not in solid]
    colours = dict(zip(solid, cycle(COLOURS)))
    # Limits come from the inside out, and the innermost of several belong to the line.
    colours |= dict(zip(dashed, cycle((ORANGE, DARK, GREEN) if len(dashed) > 1 else (DARK,))))
    unlisted = set(filter(None, names)) if len(names) > 1 else set()
    if [each.look == "markers" for each in traces[:2]] == [True, False] and traces[0].name != traces[1].name:
        unlisted.discard(traces[0].name)  # the points under a line are plainly the data
    if len(solid) == 1 and (size.rows < FLAT_CHART or len(unlisted) == 1):  # a legend is not worth its room
        unlisted.clear()
    if len(dashed) > 1 and len(unlisted) == len(dashed) + 1:  # nor is the one line between two bands
        unlisted.intersection_update(dashed)
    is_lettered = any(each.named_at is not None for each in traces)
    lined = {each.name for each in traces if each.look == "line"}
    room = size.room / (2.7 if len(unlisted) > 2 else 1.3) if page.is_paged else USUAL.room
    short = dict(zip(names, told_apart(list(names), room)))
    series = []
    for each in traces:
        colour = DARK if each.look == "dashes" and not each.name else colours.get(each.name, ORANGE)
        if is_lettered:  # the names must stand out from any points
            colour = PALE if each.look == "markers" else ORANGE
        drawn = traced(page, each.name or plot.title, each.x, each.y, colour, each.look)
        if each.named_at is not None:
            drawn = replace(drawn, name=each.name, named_at=each.named_at)
        elif each.name in unlisted and (each.look == "line" or each.name not in lined):
            drawn = replace(drawn, name=short[each.name])
            unlisted.discard(each.name)
        series.append(drawn)
    return [*_category_names(page, plot.categories, traces, size), *series]


def _category_names(page: Page, names: Sequence[str], traces: Sequence[Trace], size: Size) -> list[Series]:
    """A line through each category's points, with its name at the right end."""
    series, colour = [], PALE if all(each.look == "markers" for each in traces) else BLUE
    lines = 1 if page.is_paged or len(names) > 6 else 2
    for place, name in zip(range(len(names), 0, -1), told_apart(names, 0.6 * size.room, lines)):
        if len(x := np.concatenate([each.x[each.y == place] for each in traces])):
            line = traced(page, name, [x.min(), x.max()], [place, place], colour)
            series.append(replace(line, name=name, named_at=1))
    return series


def _drawable(trace: Trace) -> Trace:
    x, y = np.asarray(trace.x, float), np.asarray(trace.y, float)
    shown = np.isfinite(x + y).nonzero()[0]
    if len(shown) > MOST_POINTS:
        shown = shown[spread_sample(len(shown), [tails(x[shown]), tails(y[shown])])]
    named_at = None if trace.named_at is None else min(trace.named_at % max(len(x), 1), len(shown) - 1)
    return trace._replace(x=x[shown], y=y[shown], named_at=named_at)


def _share_axis(title: str) -> Axis:
    return Axis(title, 0.0, 1.0, 0.2, "0%")


def histogram_chart(page: Page, name: str, values: Floats, dates: bool = False, size: Size = USUAL) -> Chart:
    counts, edges = histogram(values)
    # One line goes up, across and down for each bar.
    x = np.append(np.column_stack([edges[:-1], edges[:-1], edges[1:]]), edges[-1])
    y = np.append(np.column_stack([0 * counts, counts, counts]), 0)
    y_axis = fitted_axis("Count", counts, np.array([5.0]), from_zero=True, most_steps=size.y_steps)
    title = f"Histogram of {name}"
    x_axis = fitted_axis(name, edges, dates=dates, room=size.room)
    return sized(Chart(title, x_axis, y_axis, [traced(page, title, x, y)]), size)

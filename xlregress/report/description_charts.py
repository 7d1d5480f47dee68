"""The charts of `describe`: a scatter matrix, histograms and box plots."""

from itertools import combinations

import numpy as np

from xlregress.analyses.description import Summary
from xlregress.report.axes import fitted_axis
from xlregress.report.chart_data import EXTREME_POINTS, MOST_PLOTTED_X, DataColumn, Plotter
from xlregress.report.page import Page
from xlregress.report.shapes import NO_SCALE, USUAL, Size, histogram_chart, sized, traced
from xlregress.sheet.layout import Chart, Series
from xlregress.sheet.lettering import text_width
from xlregress.stats.summaries import Box

MOST_IN_SCATTER_MATRIX, MOST_IN_LARGE_CHARTS, SMALL_ACROSS = 6, 2, 3
SMALL = Size(rows=11, columns=6, room=38, y_room=16)  # twelve share a page
FOR_LONG_NAMES = SMALL._replace(rows=14, y_room=22)  # and nine of these


def add_description_charts(page: Page, summary: Summary) -> None:
    """The scatter matrix's lower triangle with histograms on its diagonal, and below it all other charts.

    So much of the triangle as is wider than a page comes first among those.
    """
    variables, columns, names = summary.variables, summary.columns, summary.names
    data = [DataColumn(each.label, values, each.cells(summary.used)) for each, values in zip(variables, columns)]
    plotter = Plotter(page, data)
    plotted, side = list(range(min(len(names), MOST_PLOTTED_X))), min(len(names), MOST_IN_SCATTER_MATRIX)
    if len(names) > side:  # dates and running numbers give way
        plotted.sort(key=lambda at: bool(variables[at].dates or (np.diff(columns[at]) == 1).all()))
        page.report.notes.append(f"Only {side} of the {len(names)} variables are in the scatter matrix.")
    if len(names) > len(plotted):
        page.report.notes.append(f"Only the first {len(plotted)} of the {len(names)} variables are plotted.")
    size = USUAL
    if len(names) > MOST_IN_LARGE_CHARTS and page.is_paged:
        size = FOR_LONG_NAMES if max(text_width(names[at]) for at in plotted[:side]) > SMALL.y_room else SMALL
    histograms = [histogram_chart(page, names[at], columns[at], variables[at].dates, size) for at in plotted]
    boxes = [_box_chart(page, names[at], summary.boxes[at], variables[at].dates, size) for at in plotted]
    tiles = {(row, row): histograms[row] for row in range(side)}
    for (column, x), (row, y) in combinations(enumerate(plotted[:side]), 2):
        x_axis = fitted_axis(names[x], columns[x], dates=variables[x].dates, room=size.room - 6, most_steps=6)
        y_axis = fitted_axis(names[y], columns[y], dates=variables[y].dates, room=1000, most_steps=size.y_steps)
        series = [Series(plotter.data(x), plotter.data(y))]
        tiles[row, column] = sized(Chart(f"{names[y]} against {names[x]}", x_axis, y_axis, series), size)
    across, others = min(max(side, 2), SMALL_ACROSS), []
    for (row, column), chart in sorted(tiles.items()):
        if column < across:
            page.add_chart(chart, (row, column))
        else:
            others.append(chart)
    for at, chart in enumerate([*others, *histograms[side:], *boxes], side * across):
        page.add_chart(chart, divmod(at, across))


def _box_chart(page: Page, name: str, box: Box, dates: bool = False, size: Size = USUAL) -> Chart:
    low, q1, median, q3, high, outliers = box
    path = [
        *[(low, 0.4), (low, 0.6), (low, 0.5), (q1, 0.5), (q1, 0.7), (median, 0.7), (median, 0.3), (q1, 0.3)],
        *[(q1, 0.7), (q3, 0.7), (q3, 0.3), (median, 0.3), (q3, 0.3), (q3, 0.5), (high, 0.5), (high, 0.6), (high, 0.4)],
    ]
    title = f"Box Plot of {name}"
    series = [traced(page, title, [x for x, _ in path], [y for _, y in path])]
    if len(outliers) > 2 * EXTREME_POINTS:
        outliers = np.concatenate([outliers[:EXTREME_POINTS], outliers[-EXTREME_POINTS:]])
    if len(outliers):
        series.append(traced(page, f"Outliers of {name}", outliers, 0.5 + 0 * outliers, look="markers"))
    x_axis = fitted_axis(name, np.array([low, high]), outliers, dates=dates, room=size.room)
    return sized(Chart(title, x_axis, NO_SCALE, series), size)

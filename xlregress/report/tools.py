"""The reports of `describe`, `curves`, `compare` and `--each-x`."""

from dataclasses import replace
from itertools import combinations
from typing import Any, Literal

import numpy as np

from xlregress.analyses.comparison import ModelComparison
from xlregress.analyses.curves import SHAPES, CurveFamily
from xlregress.analyses.description import Summary
from xlregress.analyses.each_x import SimpleRegressions
from xlregress.analyses.suggested_powers import POWERS_TITLE
from xlregress.estimators.section import Section, from_records
from xlregress.report.axes import fitted_axis
from xlregress.report.chart_data import (
    BLUE,
    GOLD,
    GREEN,
    GREY,
    MOST_PLOTTED_X,
    ORANGE,
    PURPLE,
    RED,
    DataColumn,
    Plotter,
    data_columns,
)
from xlregress.report.chart_layers import lines_in_front
from xlregress.report.dressing import DAYS_1900_TO_1904
from xlregress.report.labels import compared_labels
from xlregress.report.page import Page
from xlregress.report.precision import (
    column_format,
    date_format,
    estimate_format,
    given_format,
    numbers_in,
    table_formats,
    value_format,
    written_out,
)
from xlregress.report.shapes import USUAL, Size, box_chart, histogram_chart, sized, traced
from xlregress.sheet.layout import Axis, Chart, Column, Formats, Look, Placement, Report, Series
from xlregress.sheet.lettering import shortened
from xlregress.sheet.number_formats import NumberFormat
from xlregress.sheet.values import Value
from xlregress.support.arrays import Floats

MOST_IN_SCATTER_MATRIX, MOST_IN_LARGE_CHARTS, SMALL_ACROSS = 6, 2, 3
SMALL = Size(rows=11, columns=6, room=38, y_room=16)  # twelve share a page
BLACK = "202020"
CURVE_POINTS = 120
_IN_COMPARISON = {"coefficient": "Estimate", "standard_error": "Std. Error", "p_value": "P-value"}
RUNAWAY = 0.25  # how far beyond the data the scale follows the best curve, as a share of their range


def description_report(summary: Summary, placement: Placement | None) -> Report:
    page = Page("Description", placement, summary.sample, summary.notes)
    if summary.names:
        _add_statistics(page, summary)
    if levels := summary.levels():
        named = ["(blank)" if each is None else each for each in levels["level"]]
        page.add_columns("COUNTS OF THE CATEGORIES", {**levels, "level": named})
    if summary.names:
        page.add_matrix("CORRELATIONS", summary.names, summary.correlation, NumberFormat("fixed", 3))
        page.add_matrix("COVARIANCES", summary.names, summary.covariance)
    if placement and summary.names:
        _add_description_charts(page, summary)
    page.add_notes()
    if len(summary.names) > 1:
        title = f"TESTS OF THE CORRELATIONS, WITH {summary.options.confidence:g}% LIMITS"
        page.add_columns(title, summary.pairs(), strong=f"X Pair, |r| ≥ {summary.threshold:g}")
    return page.finish()


def _add_statistics(page: Page, summary: Summary) -> None:
    """Each variable is in its own units, and a date's are dates, but for its standard deviation in days."""
    table = dict(summary.statistics())
    centres = [
        value_format("", mean) if not spread else estimate_format(mean, spread / 100, mean or spread)
        for mean, spread in zip(table["mean"], table["standard_deviation"])
    ]
    given = [given_format(numbers_in(values)) for values in summary.columns]
    formats: dict[str, Any] = {"standard_deviation": [value_format("", each) for each in table["standard_deviation"]]}
    dates = [each.dates and date_format(values) for each, values in zip(summary.variables, summary.columns)]
    for key in ("mean", "minimum", "lower_quartile", "median", "upper_quartile", "maximum"):
        own = given if key in ("minimum", "maximum") else centres
        formats[key] = [date or other for date, other in zip(dates, own)]
        if not page.placement:
            shift = DAYS_1900_TO_1904 * page.report.date_1904
            table[key] = [date.text(value + shift) if date else value for date, value in zip(dates, table[key])]
    page.add_section(Section("variables", "DESCRIPTIVE STATISTICS", table), formats)


def _add_description_charts(page: Page, summary: Summary) -> None:
    """The scatter matrix's lower triangle with histograms on its diagonal, and below it all other charts.

    So much of the triangle as is wider than a page comes first among those.
    """
    variables, columns, names = summary.variables, summary.columns, summary.names
    plotter = Plotter(
        page, [DataColumn(v.label, values, v.cells(summary.used)) for v, values in zip(variables, columns)]
    )
    for limit, what in ((MOST_IN_SCATTER_MATRIX, "in the scatter matrix"), (MOST_PLOTTED_X, "plotted")):
        if len(names) > limit:
            page.report.notes.append(f"Only the first {limit} of the {len(names)} variables are {what}.")
    size = SMALL if len(names) > MOST_IN_LARGE_CHARTS and page.placement and page.placement.is_paged else USUAL
    plotted, side = range(min(len(names), MOST_PLOTTED_X)), min(len(names), MOST_IN_SCATTER_MATRIX)

    def axis(at: int, room: int) -> Axis:
        return fitted_axis(shortened(names[at], room), columns[at], dates=variables[at].dates, room=room, most_steps=6)

    histograms = [histogram_chart(page, names[at], columns[at], variables[at].dates, size) for at in plotted]
    boxes = [box_chart(page, names[at], summary.boxes[at], variables[at].dates, size) for at in plotted]
    tiles = {(row, row): histograms[row] for row in range(side)}
    for column, row in combinations(range(side), 2):
        x_axis, y_axis = axis(column, size.room - 6), axis(row, 1000)
        y_axis = replace(y_axis, title=shortened(names[row], size.y_room))
        series = [Series(plotter.data(column), plotter.data(row))]
        tiles[row, column] = sized(Chart(f"{names[row]} against {names[column]}", x_axis, y_axis, series), size)
    across, others = min(max(side, 2), SMALL_ACROSS), []
    for (row, column), chart in sorted(tiles.items()):
        if column < across:
            page.add_chart(chart, (row, column))
        else:
            others.append(chart)
    for at, chart in enumerate([*others, *histograms[side:], *boxes], side * across):
        page.add_chart(chart, divmod(at, across))


def curves_report(family: CurveFamily, placement: Placement | None) -> Report:
    design = family.design
    page = Page("Curves", placement, design.sample, family.notes)
    title = f"CURVES OF {design.y_name} (y) ON {design.names[0]} (x)"
    page.add_prose(title, list(map(written_out, family.reading)))
    table = family.table
    fits = {key: values for key, values in table.items() if key not in ("a", "b", "c", "equation")}
    page.add_columns(
        "FIT OF EACH CURVE", fits, mean_approximation_error="Mean Error %", r_square_fitted_scale="R², Fitted Scale"
    )
    page.add_columns("EQUATIONS", {"curve": table["curve"], "equation": list(map(written_out, table["equation"]))})
    if family.powers:
        page.add_columns(POWERS_TITLE, family.powers)
    if placement:
        plotter = Plotter(page, data_columns(design))
        x, y = design.x_values[0], design.y_values
        grid = np.linspace(x.min(), x.max(), CURVE_POINTS)
        # A hyperbola through both signs of x would run off the chart.
        drawn = [curve for curve in family.curves if curve.name != "hyperbolic" or x.min() * x.max() > 0]
        colours = dict(zip(SHAPES, (GREY, ORANGE, GREEN, GOLD, PURPLE, RED))) | {family.best.name: BLACK}
        series = [Series(plotter.data(1), plotter.data(0), colour=BLUE)]
        # The data and the best curve set the scale, and any other curve may run off it.
        reach = RUNAWAY * np.ptp(y)
        y_axis = fitted_axis(design.y_name, y, family.best(grid).clip(y.min() - reach, y.max() + reach))
        far = 10 * (y_axis.maximum - y_axis.minimum)
        for curve in drawn:
            values = curve(grid).clip(y_axis.minimum - far, y_axis.maximum + far)
            name, is_best = curve.name, curve is family.best
            look: Literal["line", "dashes"] = "line" if is_best else "dashes"
            series.append(traced(page, f"{name} (best)" if is_best else name, grid, values, colours[name], look, True))
        x_axis = fitted_axis(design.names[0], x, dates=design.columns[0].has_dates)
        page.add_chart(
            Chart(f"Curves of {design.y_name} on {design.names[0]}", x_axis, y_axis, lines_in_front(series), rows=26)
        )
    page.add_notes()
    return page.finish(charts_below=True)


def comparison_report(comparison: ModelComparison, placement: Placement | None) -> Report:
    first = comparison.fits["A"]
    page = Page("Comparison", placement, first.design.sample, comparison.notes, first.fit)
    page.add_text(f"COMPARISON OF {len(comparison.fits)} MODELS OF {first.design.explained_name}", comparison.reading)
    page.add_text("MODELS", [f"{name}: {text}" for name, text in zip(comparison.fits, comparison.descriptions)])
    terms = list(dict.fromkeys(term for each in comparison.fits.values() for term in each.term_names))
    header: list[Value] = [None]
    columns: list[Column] = [terms]
    formats: list[Formats] = [None]
    for name, each in comparison.fits.items():
        found = each.terms()
        keys = [key for key in _IN_COMPARISON if key in found]
        own = {key: list(map(dict(zip(each.term_names, found[key])).get, terms)) for key in keys}
        header += [f"{name}: {_IN_COMPARISON[key]}" for key in keys]
        columns += own.values()
        formats += list(table_formats({"name": terms, **own}).values())[1:]
    if len(columns) > 1:
        page.add_table("COEFFICIENTS", header, columns, formats)
    labels = compared_labels(comparison)
    keys = list(labels)
    values = [[each.get(key) for key in keys] for each in comparison.statistics.values()]
    # Models may measure in different units, as when one takes the logarithm of Y.
    by_row = [Look(_compared_formats(key, numbers_in(row))) for key, row in zip(keys, zip(*values))]
    by_model = [[row.format_at(model) for row in by_row] for model in range(len(values))]
    columns = [list(labels.values()), *values, [comparison.best.get(key) for key in keys]]
    page.add_table("FIT", [None, *comparison.statistics, "Best"], columns, [None, *by_model, None])
    if comparison.tests:
        page.add_columns("TESTS OF NESTED MODELS", from_records(comparison.tests))
    page.add_notes()
    return page.finish()


def _compared_formats(key: str, values: Floats) -> Formats:
    """One model's df may be a fraction, beside others' that are counts."""
    if "df" in key.split("_"):
        return [value_format(key, each) for each in values.tolist()]
    return column_format(key, values, rows_differ=True)


def each_x_report(regressions: SimpleRegressions, placement: Placement | None) -> Report:
    page = Page("Each X", placement, regressions.sample, regressions.notes, regressions.fit)
    limits = f", WITH {regressions.fit.confidence:g}% LIMITS" if "lower" in regressions.table else ""
    page.add_columns(f"SIMPLE REGRESSIONS OF {regressions.read.y}{limits}", regressions.table, coefficient="Slope")
    page.add_notes()
    return page.finish()

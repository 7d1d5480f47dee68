"""The reports of `describe`, `curves`, `compare` and `--each-x`."""

from typing import Any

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
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    TEAL,
    Plotter,
    data_columns,
)
from xlregress.report.chart_layers import lines_in_front
from xlregress.report.description_charts import add_description_charts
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
from xlregress.report.shapes import Size, sized, traced
from xlregress.sheet.layout import Chart, Column, Formats, Look, Placement, Report, Series
from xlregress.sheet.number_formats import NumberFormat
from xlregress.sheet.values import Value
from xlregress.support.arrays import Floats

BLACK = "202020"
CURVE_POINTS, TALL = 120, Size(rows=26, y_room=44)
_IN_COMPARISON = {"coefficient": "Estimate", "standard_error": "Std. Error", "p_value": "P-value"}
RUNAWAY = 0.25  # how far beyond the data the scale follows the best curve, as a share of their range


def description_report(summary: Summary, placement: Placement | None) -> Report:
    page = Page("Description", placement, summary.sample, summary.notes)
    if summary.names:
        _add_statistics(page, summary)
    if levels := summary.levels():
        named = [level or "(blank)" for level in levels["level"]]
        page.add_columns("COUNTS OF THE CATEGORIES", {**levels, "level": named})
    if summary.names:
        page.add_matrix("CORRELATIONS", summary.names, summary.correlation, NumberFormat("fixed", 3))
        page.add_matrix("COVARIANCES", summary.names, summary.covariance)
    if placement and summary.names:
        add_description_charts(page, summary)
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
            table[key] = [
                date.text(value, page.report.date_1904) if date else value for date, value in zip(dates, table[key])
            ]
    page.add_section(Section("variables", "DESCRIPTIVE STATISTICS", table), formats)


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
        page.add_chart(_curves_chart(page, family))
    page.add_notes()
    return page.finish(charts_below=True)


def _curves_chart(page: Page, family: CurveFamily) -> Chart:
    """The data and the best curve set the scale, and any other curve may run off it."""
    design = family.design
    plotter, x, y = Plotter(page, data_columns(design)), design.x_values[0], design.y_values
    grid, reach = np.linspace(x.min(), x.max(), CURVE_POINTS), RUNAWAY * np.ptp(y)
    x_axis = fitted_axis(design.names[0], x, dates=design.columns[0].has_dates)
    y_axis = fitted_axis(design.y_name, y, family.best(grid).clip(y.min() - reach, y.max() + reach))
    far = 10 * (y_axis.maximum - y_axis.minimum)
    colours = dict(zip(SHAPES, (GREY, ORANGE, GREEN, TEAL, PURPLE, RED)))
    series = [Series(plotter.data(1), plotter.data(0), colour=BLUE)]
    for curve in family.curves:
        if curve.name == "hyperbolic" and x.min() * x.max() <= 0:  # it would run off the chart at 0
            continue
        values = curve(grid).clip(y_axis.minimum - far, y_axis.maximum + far)
        if curve is family.best:
            series.append(traced(page, f"{curve.name} (best)", grid, values, BLACK, named=True))
        else:
            series.append(traced(page, curve.name, grid, values, colours[curve.name], "dashes", named=True))
    chart = Chart(f"Curves of {design.y_name} on {design.names[0]}", x_axis, y_axis, lines_in_front(series))
    return sized(chart, TALL)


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

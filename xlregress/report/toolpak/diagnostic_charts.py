"""The charts of `--diagnostics`."""

import numpy as np

from xlregress.design.matrix import Design
from xlregress.report.axes import fitted_axis
from xlregress.report.chart_data import GOLD, GREY, RED, Plotter
from xlregress.report.page import source_in
from xlregress.report.shapes import histogram_chart, traced
from xlregress.sheet.layout import Chart, Series, Source, Table
from xlregress.stats.diagnostics import Diagnostics
from xlregress.support.arrays import Floats


def add_diagnostic_charts(plotter: Plotter, design: Design, fit: Diagnostics, table: Table, keys: list[str]) -> None:
    """`table` holds the rows' statistics with these keys."""
    page = plotter.page
    if fit.exact:
        return

    def column(key: str) -> Source:
        held = source_in(table, keys.index(key))
        return plotter.per_row(page.label(key), held.values, held)

    # With weights, only the weighted residuals share one sigma.
    name = "Residuals" if fit.weights is None else "Weighted Residuals"
    residuals = column("residual") if fit.weights is None else plotter.per_row(name, fit.weighted_residuals)
    order = design.sample.noun.title()
    for title, x_title, x in (
        ("against Fitted Values", "Fitted Value", column("predicted")),
        (f"in {order} Order", order, column("row")),
    ):
        page.add_chart(_with_sigma_lines(plotter, f"{name} {title}", (x_title, name), x, residuals, fit.standard_error))

    expected, ranked = fit.normal_scores()
    points = Series(plotter.ranked("Normal Quantile", expected), plotter.ranked("Sorted Studentized", ranked))
    axes = fitted_axis("Normal Quantile", expected), fitted_axis("Studentized Residual", ranked, expected)
    page.add_chart(Chart("Normal Q-Q Plot of Residuals", *axes, [points, _diagonal(plotter, "Q-Q line", expected)]))
    page.add_chart(histogram_chart(page, name, fit.weighted_residuals))

    plain, deleted = column("residual"), column("deleted_residual")
    axes = fitted_axis("Residual", plain.values), fitted_axis("Deleted Residual", deleted.values, plain.values)
    series = [Series(plain, deleted), _diagonal(plotter, "Equal residuals", plain.values)]
    page.add_chart(Chart("Residuals and Deleted Residuals", *axes, series))

    rows, distances = column("row"), column("cooks_distance")
    axes = fitted_axis(order, rows.values), fitted_axis("Cook's Distance", distances.values, from_zero=True)
    page.add_chart(Chart("Cook's Distance", *axes, [Series(rows, distances)]))


def _with_sigma_lines(
    plotter: Plotter, title: str, names: tuple[str, str], x: Source, y: Source, sigma: float
) -> Chart:
    x_axis = fitted_axis(names[0], x.values)
    left, right = x_axis.minimum - x_axis.step, x_axis.maximum
    # One series gives both lines of a pair: it turns round outside the plot.
    lines = [
        traced(
            plotter.page,
            f"±{count} sigma",
            [right, left, left, right],
            sigma * count * np.array([1, 1, -1, -1]),
            colour,
            "dashes",
            True,
        )
        for count, colour in ((2, GOLD), (3, RED))
    ]
    y_axis = fitted_axis(names[1], y.values, lines[1].y.values)
    return Chart(title, x_axis, y_axis, [Series(x, y), *lines])


def _diagonal(plotter: Plotter, label: str, values: Floats) -> Series:
    ends = [values.min(), values.max()]
    return traced(plotter.page, label, ends, ends, GREY, "dashes")

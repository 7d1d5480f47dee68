"""The ToolPak's three kinds of chart, with its titles, order and series."""

from collections.abc import Sequence

import numpy as np

from xlregress.analyses.effects import level_effect, residuals_by_level
from xlregress.analyses.run import Analysis
from xlregress.design.equation import equation
from xlregress.design.matrix import Design
from xlregress.estimators.section import Plot
from xlregress.report.axes import fitted_axis
from xlregress.report.chart_data import MOST_PLOTTED_X, ORANGE, Plotter, numbers_and_categories
from xlregress.report.page import Page, source_in
from xlregress.report.shapes import plot_chart
from xlregress.sheet.layout import Axis, Chart, Series, Table
from xlregress.sheet.toolpak_labels import LABELS
from xlregress.stats.least_squares import LeastSquares


def add_residual_and_fit_plots(plotter: Plotter, design: Design, fit: LeastSquares, table: Table) -> None:
    options = design.options
    words, page = LABELS[options.language], plotter.page
    numbers, categories = numbers_and_categories(design)
    if len(numbers) > MOST_PLOTTED_X:
        page.report.notes.append(f"Only the first {MOST_PLOTTED_X} of the {len(numbers)} X columns are plotted.")
    names, xs, columns = design.names, design.x_values, design.columns
    plotted = [
        (names[at], plotter.data(at + 1), fitted_axis(names[at], xs[at], dates=columns[at].has_dates))
        for at in numbers[:MOST_PLOTTED_X]
    ]
    if options.residual_plots:
        residuals = plotter.per_row(words["Residuals"], fit.residuals, source_in(table, 2))
        y_axis = fitted_axis(words["Residuals"], fit.residuals, np.zeros(1))
        for name, x, x_axis in plotted:
            page.add_chart(Chart(words["{x}  Residual Plot"].format(x=name), x_axis, y_axis, [Series(x, residuals)]))
        _add_categories(
            page, [residuals_by_level(design, fit, each) for each in categories], words["{x}  Residual Plot"]
        )
    if options.line_fit_plots:
        label = words["Predicted {y}"].format(y=design.y_name)
        predicted = plotter.per_row(label, fit.predicted, source_in(table, 1))
        y_axis = fitted_axis(design.y_name, design.y_values, fit.predicted, dates=design.response.has_dates)
        # Drawn through the predictions, the line is the fitted one also with weights or a zero constant.
        is_line = len(columns) == len(plotted) == 1 and fit.df_regression == 1 and np.ptp(design.x_values[0]) > 0
        line = (
            f"{equation('y', design, fit, 4, ['x']).replace(' × ', '')}, R² = {fit.r_square:.4f}" if is_line else None
        )
        for name, x, x_axis in plotted:
            series = [
                Series(x, plotter.data(0), design.y_name),
                Series(x, predicted, label, "markers", ORANGE, line),
            ]
            page.add_chart(Chart(words["{x} Line Fit  Plot"].format(x=name), x_axis, y_axis, series))
        _add_categories(page, [level_effect(design, fit, each) for each in categories], words["{x} Line Fit  Plot"])


def _add_categories(page: Page, plots: Sequence[Plot | None], title: str) -> None:
    for plot in filter(None, plots[:MOST_PLOTTED_X]):
        page.add_chart(plot_chart(page, plot._replace(title=title.format(x=plot.y_title))))


def add_probability_plot(plotter: Plotter, analysis: Analysis, table: Table) -> None:
    design, words = analysis.design, LABELS[analysis.options.language]
    held = [source_in(table, index) for index in (0, 1)]
    percentiles, ranked = (plotter.ranked(label, each.values, each) for label, each in zip(table.header, held))
    y_axis = fitted_axis(design.y_name, design.y_values, dates=design.response.has_dates)
    x_axis = Axis(words["Sample Percentile"], 0.0, 100.0, 20.0)
    plotter.page.add_chart(Chart(words["Normal Probability Plot"], x_axis, y_axis, [Series(percentiles, ranked)]))

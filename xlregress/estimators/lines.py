"""What the rivals of least squares show of their line: its slopes in words, and how it differs from that one."""

import math
from collections.abc import Collection, Mapping

import numpy as np
from numpy.polynomial import Polynomial

from xlregress.design.matrix import Design
from xlregress.estimators.claims import lone_columns
from xlregress.estimators.plots import CURVE_POINTS
from xlregress.estimators.section import Columns, Plot, Section, Trace
from xlregress.estimators.sizes import subject_of
from xlregress.estimators.slopes import Slopes
from xlregress.stats.fit import Coefficients, Fit
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.arrays import Mask

# They ask for errors or limits of kinds that these fits do not have.
OTHER_ERRORS = ("robust_errors", "cluster", "repeats")
MOST_PARTIAL_PLOTS = 4


def least_squares(design: Design) -> LeastSquares:
    return LeastSquares(design.y, design.x, design.constant, design.weights, design.options.confidence)


def predicted_slopes(design: Design, fit: Coefficients, terms: Collection[int]) -> list[str]:
    """On these terms of a fit that has no tests."""
    columns = range(-fit.constant, len(design.x))
    return Slopes(design, fit, columns, subject_of(design, "The predicted {} is")).untested(terms)


def beside_least_squares(design: Design, fit: Coefficients) -> Section:
    plain = least_squares(design)
    columns: Columns = {
        "name": design.coefficient_names,
        "coefficient": fit.coefficients,
        "least_squares": np.where(plain.dropped, math.nan, plain.coefficients),
        "least_squares_error": plain.standard_errors,
    }
    labels = {"coefficient": "This Fit", "least_squares_error": "Its Standard Error"}
    return Section("least_squares", "BESIDE LEAST SQUARES", columns, labels)


def for_comparison(design: Design, plain: LeastSquares) -> Section:
    columns: Columns = {
        "name": design.coefficient_names,
        "coefficient": plain.coefficients,
        "standard_error": plain.standard_errors,
    }
    return Section("least_squares", "LEAST SQUARES, FOR COMPARISON", columns)


def line_plot(design: Design, fits: Mapping[str, Fit], marked: Mapping[str, Mask] | None = None) -> Plot:
    """The rows with these lines and that of least squares; unless there is just one X, against the first's predictions.

    `marked` divides the rows into named kinds.
    """
    y, (name, fit) = design.y_values, next(iter(fits.items()))
    kinds = {"Observed": np.ones(len(y), bool)} if marked is None else marked
    if len(design.predictors) != 1 or design.levels or design.sample.timeline:
        x = fit.value("rows", "predicted")
        ends = np.array([x.min(), x.max()])
        traces = [*(Trace(kind, x[rows], y[rows]) for kind, rows in kinds.items()), Trace(name, ends, ends, "dashes")]
        return Plot("Observed against Predicted", f"Predicted {design.y_name}", design.y_name, traces)
    variable = design.frame.variables[design.predictors[0]]
    x = variable.values[design.used]
    grid = np.linspace(x.min(), x.max(), CURVE_POINTS)
    new = design.new_rows_at({design.predictors[0]: grid})
    traces = [
        *(Trace(kind, x[rows], y[rows]) for kind, rows in kinds.items()),
        *(Trace(name, grid, each.expected(new), "line") for name, each in fits.items()),
        Trace("Least squares", grid, least_squares(design).expected(new), "dashes"),
    ]
    return Plot(f"{design.y_name} by {variable.name}", variable.name, design.y_name, traces, variable.dates)


def partial_plots(design: Design, fit: Coefficients, name: str) -> list[Plot]:
    """Where there are several X: for each of the first few, Y less the others' part, with both lines."""
    if len(design.predictors) < 2:
        return []
    plain, residuals = least_squares(design), fit.value("rows", "residual")
    plots: list[Plot] = []
    centres = np.array([np.average(x, weights=design.weights) for x in design.x_values])
    at_centre = np.append(1.0, centres) if fit.constant else centres
    for at, is_lone in enumerate(lone_columns(design)):
        term, column, x = at + fit.constant, design.columns[at], design.x_values[at]
        if not is_lone or column.levels != (None,) or fit.dropped[term] or len(plots) == MOST_PARTIAL_PLOTS:
            continue
        ends, title = np.array([x.min(), x.max()]), design.names[at]
        ours, theirs = (Polynomial([each.coefficients @ at_centre, each.coefficients[term]]) for each in (fit, plain))
        traces = [
            Trace("Rows", x, ours(x - centres[at]) + residuals),
            Trace(name, ends, ours(ends - centres[at]), "line"),
            Trace("Least squares", ends, theirs(ends - centres[at]), "dashes"),
        ]
        heading = f"{design.y_name} by {title}, the other X at their means"
        plots.append(Plot(heading, title, design.y_name, traces, column.has_dates))
    return plots

"""The sums from which textbooks work out a straight line."""

import math
from typing import NamedTuple

from xlregress.design.matrix import Design
from xlregress.stats.fit import Fit
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.arrays import Floats

MOST_ROWS = 100


class HandCalculations(NamedTuple):
    columns: dict[str, Floats]  # by heading
    totals: dict[str, float]
    steps: list[tuple[str, float, str]]  # each quantity, its value, and how it is found


def hand_calculations(design: Design, fit: Fit) -> HandCalculations | None:
    """For a few rows and one X, fitted by plain least squares."""
    if not isinstance(fit, LeastSquares) or design.weights is not None or fit.observations > MOST_ROWS:
        return None
    if not len(design.x) == fit.df_regression == 1:
        return None
    x, y = design.x_values[0], design.y_values
    columns = {"x": x, "y": y, "xy": x * y, "x²": x * x, "y²": y * y, "ŷ": fit.predicted, "(y − ŷ)²": fit.residuals**2}
    totals = {heading: math.fsum(values) for heading, values in columns.items()}
    slope = float(fit.coefficients[-1])
    if not fit.constant:
        return HandCalculations(columns, totals, [("Slope", slope, "Σxy / Σx²")])
    # From the deviations, which keep the digits that the formulas shown can lose.
    dx, dy = x - x.mean(), y - y.mean()
    steps = [
        ("Sxx", math.fsum(dx * dx), "Σx² − (Σx)² / n"),
        ("Sxy", math.fsum(dx * dy), "Σxy − Σx Σy / n"),
        ("Syy", math.fsum(dy * dy), "Σy² − (Σy)² / n"),
        ("Slope", slope, "Sxy / Sxx"),
        ("Intercept", float(fit.coefficients[0]), "(Σy − Slope × Σx) / n"),
        ("r", math.copysign(fit.multiple_r, slope), "Sxy / √(Sxx × Syy)"),
        ("SSE", fit.ss_residual, "Syy − Slope × Sxy"),
    ]
    if not fit.exact and not fit.robust_errors:
        steps += [
            ("s", fit.standard_error, "√(SSE / (n − 2))"),
            ("s(Slope)", float(fit.standard_errors[1]), "s / √Sxx"),
            ("t", float(fit.t_stats[1]), "Slope / s(Slope)"),
        ]
    return HandCalculations(columns, totals, steps)

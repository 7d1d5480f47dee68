"""Least squares for the user's own function, in place of Solver."""

import math
import re
from dataclasses import dataclass

import numpy as np

from xlregress.design.curve_function import NAMED_CURVES, CurveFunction, names_in
from xlregress.design.matrix import Design
from xlregress.estimators import remarks
from xlregress.estimators.base import EQUATION_DIGITS, Estimator
from xlregress.estimators.curve_remarks import curve_plot
from xlregress.estimators.plots import agreement_plot, residuals_against_predicted
from xlregress.estimators.section import Columns, Plot
from xlregress.options.declaring import as_number, option, text, texts
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.nonlinear import NonlinearFit
from xlregress.support.arrays import Ints
from xlregress.support.errors import InputError
from xlregress.support.phrases import amount, listed, quote, share

FEW_RUNS = -2.33  # the runs test's z, at 1%


@dataclass(frozen=True)
class Nonlinear(Estimator[NonlinearFit]):
    title = "Nonlinear least squares"
    fit_type = NonlinearFit
    is_random = True
    needs_rows_for_each_term = False
    declines = ("constant_zero", "degree", "select", "max_vif", "max_correlation", "robust_errors", "cluster")

    function: str | None = option(
        None, text("FUNCTION"), "Function", f'Such as "a + b*exp(-c*x)", or one of {", ".join(NAMED_CURVES)}.'
    )
    start: tuple[str, ...] = option(
        (), texts("a=1,b=2"), "Starting values", "For some or all of the parameters. By default they are searched for."
    )

    def x_names(self) -> list[str]:
        return [name for name in names_in(self.function or "0") if name not in self._starts]

    def estimate(self, design: Design) -> NonlinearFit:
        curve, options = self._curve(design), design.options
        start = np.array([self._starts.get(name, math.nan) for name in curve.parameters])
        return NonlinearFit(curve, design.y, design.x_values, design.weights, options.confidence, start, options.seed)

    def _curve(self, design: Design) -> CurveFunction:
        if not self.function:
            raise InputError(
                f'--estimator nonlinear needs a --function, such as "a + b*exp(-c*x)", or {listed(NAMED_CURVES, "or")}.'
            )
        if not design.columns or not design.constant:
            raise InputError('The function says what the curve is. Let --model only list the X, as in "y ~ a + b".')
        return CurveFunction(self.function, design.y_name, design.names, self._starts)

    @property
    def _starts(self) -> dict[str, float]:
        pairs = [each for typed in self.start for each in re.split(r"[,;\s]+(?=[^=,;\s]+\s*=)", typed.strip(" ,;"))]
        starts = {name.strip(): as_number(value) for name, _, value in (pair.partition("=") for pair in pairs)}
        if len(starts) < len(pairs) or not all(map(math.isfinite, starts.values())):
            raise InputError(f"--start takes each parameter once, as in a=1,b=0.5, and not {quote(','.join(pairs))}.")
        return starts

    def term_labels(self, design: Design, fit: NonlinearFit) -> Columns:
        return {"name": fit.curve.parameters}

    def term_columns(self, design: Design, fit: NonlinearFit) -> Ints:
        return np.full(len(fit.coefficients), -1)

    def equation(self, design: Design, fit: NonlinearFit) -> str:
        return f"{design.y_name} = {self._curve(design).text(fit.coefficients, EQUATION_DIGITS)}"

    def notes(self, design: Design, fit: NonlinearFit) -> list[str]:
        notes = remarks.design_notes(design) if design.model.response.function else []
        if fit.was_searched and len(self._starts) == len(fit.coefficients):
            notes.append("The given starting values led to no minimum, so others were searched for.")
        elif fit.was_searched:
            notes.append("The starting values were found by a search, which cannot prove that no curve fits better.")
        elif fit.better_minimum:
            start, deviance = fit.better_minimum
            values = ",".join(f"{name}={value:.6g}" for name, value in zip(fit.curve.parameters, start))
            notes.append(
                f"This is only the minimum near the starting values. The residual sum of squares falls from "
                f"{amount(fit.deviance, 6)} to {amount(deviance, 6)} if the search starts at {values}."
            )
        if fit.is_exact:
            notes.append("The curve passes through every point but for rounding, so its errors and tests say nothing.")
        return notes

    def reading(self, design: Design, fit: NonlinearFit) -> list[str]:
        y, line = design.y_name, LeastSquares(design.y, design.x, weights=design.weights)
        fits = f"accounts for {share(fit.r_square)} of the variation of {y}"
        verdict = "" if fit.standard_error < line.standard_error else ", so the curve gains nothing"
        sentences = [
            f"The curve {y} = {self._curve(design).text()} {fits if fit.r_square > 0 else 'fits worse than a mean'}. "
            f"It misses by {amount(fit.standard_error)} on a typical row, against {amount(line.standard_error)} for a "
            f"straight line{verdict}."
        ]
        if vague := [name for name, p in zip(fit.curve.parameters, fit.p_values) if p >= fit.significance_level]:
            sentences.append(f"The limits of {listed(vague)} include 0, so these data say little about that part.")
        if len(design.x) == 1 and not fit.is_exact and _runs_z(design, fit) < FEW_RUNS:
            sentences.append(
                f"The residuals keep one sign over long stretches of {design.names[0]}, so the function may have the "
                "wrong shape, and the limits may be too narrow."
            )
        return [*sentences, "The limits are approximate, and least to be trusted where they are wide."]

    def plots(self, design: Design, fit: NonlinearFit) -> list[Plot]:
        return [(curve_plot if len(design.x) == 1 else agreement_plot)(design, fit), residuals_against_predicted(fit)]


def _runs_z(design: Design, fit: NonlinearFit) -> float:
    """Wald and Wolfowitz's test, of the residuals' signs in the order of X."""
    is_above = fit.residuals[np.argsort(design.x_values[0], kind="stable")] > 0
    rows, above = len(is_above), int(is_above.sum())
    expected = 1 + 2 * above * (rows - above) / rows
    variance = (expected - 1) * (expected - 2) / (rows - 1)
    return (1 + int(np.diff(is_above).sum()) - expected) / math.sqrt(variance) if variance > 0 else 0.0

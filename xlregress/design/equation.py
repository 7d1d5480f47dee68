"""A fitted equation as text."""

import math
from collections.abc import Sequence

import numpy as np

from xlregress.design.matrix import Design
from xlregress.stats.fit import Coefficients
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.linear_index import LinearIndex

LEAST_DIGITS = 4


def equation(y: str, design: Design, fit: Coefficients, digits: int, x: Sequence[str] | None = None) -> str:
    """`x` are other names for the design's columns."""
    names = _names(design, design.names if x is None else x)
    return linear_text(y, names, fit.coefficients.tolist(), enough_digits(fit, digits))


def short_equation(design: Design, fit: LeastSquares, most: int) -> str:
    return linear_text(design.y_name, _names(design, design.names), fit.coefficients.tolist(), fewest_digits(fit, most))


def _names(design: Design, x: Sequence[str]) -> list[str]:
    return ["", *x] if design.constant else list(x)


def fewest_digits(fit: LeastSquares, most: int) -> int:
    """With so many, rounding moves the predictions by under a hundredth of the residuals. An exact fit gets `most`."""
    enough = enough_digits(fit, most)
    if (
        fit.exact
        or not fit.ss_residual
        or not (size := float(np.abs(fit.coefficients) @ fit.basis.solution.norms[:-1]))
    ):
        return enough
    needed = math.log10(500 * size) - math.log10(fit.ss_residual) / 2
    return min(max(math.ceil(needed), LEAST_DIGITS), enough) if math.isfinite(needed) else enough


def enough_digits(fit: Coefficients, digits: int) -> int:
    """At least `digits`, and more where the terms cancel, so that predictions come out right to that many."""
    if not isinstance(fit, LinearIndex):
        return digits
    norms = fit.basis.solution.norms
    whole = norms[-1] if isinstance(fit, LeastSquares) else float(np.linalg.norm(fit.effects)) or 1.0
    return min(digits + int(math.log10(max(float(np.abs(fit.coefficients) @ norms[:-1]) / whole, 1)) + 0.5), 17)


def linear_text(y: str, names: Sequence[str], coefficients: Sequence[float], digits: int, times: str = " × ") -> str:
    terms = [
        f"{'-' if value < 0 else '+'} {abs(value):.{digits}g}{times + name if name else ''}"
        for name, value in zip(names, coefficients)
        if value
    ]
    right = " ".join(terms) or "+ 0"
    return f"{y} = {'-' if right[0] == '-' else ''}{right[2:]}"

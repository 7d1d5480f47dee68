"""Short arrays of clean numbers, which simulations fit by the thousand. Reading them as a table outlasts the fit."""

from typing import NamedTuple

import numpy as np

from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.arrays import Floats
from xlregress.support.limits import LARGEST_NUMBER, SMALLEST_SCALE

MOST_ROWS, MOST_X = 1000, 20


class PlainFit(NamedTuple):
    fit: LeastSquares
    columns: Floats  # a copy of Y and then of each X


def plain_fit(y: object, x: object) -> PlainFit | None:
    """None unless it is sure that reading them as a table would change nothing, and refuse nothing."""
    if type(y) is not np.ndarray or type(x) is not np.ndarray or not {y.dtype.kind, x.dtype.kind} <= {"f", "i"}:
        return None
    if y.ndim != 1 or x.ndim not in (1, 2) or not 2 < len(x) == len(y) <= MOST_ROWS:
        return None
    if not 0 < (count := x.size // len(y)) <= min(MOST_X, len(y) - 2):
        return None
    columns = np.empty((count + 1, len(y)))
    columns[0], columns[1:] = y, x.T
    if not all(SMALLEST_SCALE < size < LARGEST_NUMBER for size in np.abs(columns).max(axis=1).tolist()):
        return None
    response, *predictors = map(DoubleDouble, columns)
    fit = LeastSquares(response, predictors)
    # A Y that varies only in its last digits may be refused.
    return PlainFit(fit, columns) if fit.ss_residual > 1e-24 * fit.solution.norms[-1] ** 2 else None

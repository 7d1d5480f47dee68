"""By how many percent Y differs for one percent of an X, at the means."""

import numpy as np

from xlregress.design.factor import Factor
from xlregress.design.matrix import Design
from xlregress.estimators.claims import lone_columns
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.arrays import Floats, ratio


def elasticities(design: Design, fit: LeastSquares) -> Floats:
    """NaN unless Y and the term are each a variable or its logarithm, and no other term has that variable."""
    per_y = _change_per_log(design.model.response, design.y_values, fit)
    values = [
        ratio(_change_per_log(column.term[0], x, fit), per_y) if is_lone and column.levels == (None,) else np.nan
        for column, x, is_lone in zip(design.columns, design.x_values, lone_columns(design))
    ]
    return np.where(fit.dropped, np.nan, fit.coefficients * np.array([np.nan, *values] if fit.constant else values))


def _change_per_log(factor: Factor, values: Floats, fit: LeastSquares) -> float:
    """The factor's derivative by the logarithm of its variable."""
    if not factor.function:
        mean = float(np.average(values, weights=fit.weights))
        return mean if abs(mean) > 1e-14 * np.abs(values).max() else 0.0
    if factor.inner and not factor.inner.function:
        return {"ln": 1.0, "log10": 1 / np.log(10)}.get(factor.function, np.nan)
    return np.nan

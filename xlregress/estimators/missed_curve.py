"""Whether a line that is not fitted by least squares misses a curve.

Such a line is also the weighted least-squares line of a working Y: its index plus each row's scaled score. The tests
of shape on that Y are score tests, and so need no further fit by the estimator itself.
"""

from dataclasses import replace

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators.ols.checks import Checks
from xlregress.estimators.ols.doubts import curve_sentence
from xlregress.estimators.ols.fit import OlsFit
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError

MOST_ROWS, MOST_COLUMNS = 20_000, 100  # a curve that only more rows would show is too slight to matter


class _WorkingChecks(Checks):
    is_binary, may_spread_unequally = False, True


def missed_curve(design: Design, working_y: Floats, weights: Floats | None) -> list[str]:
    if not 0 < len(design.x) <= MOST_COLUMNS or not np.isfinite(working_y).all():
        return []
    working, rows = replace(design, y=DoubleDouble(working_y), weights=weights), len(working_y)
    if rows > MOST_ROWS:
        working = working.subset(np.arange(rows) % (rows // MOST_ROWS + 1) == 0)
    try:
        checks = _WorkingChecks(working, OlsFit(working))
    except InputError:  # the rows that were kept are too few for the lags or the clusters
        return []
    return [curve_sentence(checks)] if checks.shape.is_doubted else []

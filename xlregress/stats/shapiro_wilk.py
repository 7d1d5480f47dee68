"""Shapiro and Wilk's test of normality, by Royston's approximations (Applied Statistics 44, 1995, 547-551).

scipy.stats has it too, but takes longer to load than a whole report takes to make.
"""

import math

import numpy as np

from xlregress.stats.distributions import normal_cdf, normal_quantile
from xlregress.support.arrays import Floats

# Polynomials, from the highest power down. These, in 1/√n, correct the weights of the two outermost pairs.
_CORRECTIONS = (
    (-2.706056, 4.434685, -2.07119, -0.147981, 0.221157, 0),
    (-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0),
)
# The mean and the log of the standard deviation of W, once it is made normal: in n up to 11 rows, then in ln n.
_FEW_ROWS = [-0.0006714, 0.025054, -0.39978, 0.544], [-0.0020322, 0.062767, -0.77857, 1.3822]
_MANY_ROWS = [0.0038915, -0.083751, -0.31082, -1.5861], [0.0030302, -0.082676, -0.4803]


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """W and its p-value, for 3 to 5,000 values that are not all equal."""
    deviations, weights = np.sort(values - values.mean()), _weights(len(values))
    misses = deviations - (weights @ deviations) * weights
    shortfall = float(misses @ misses / (deviations @ deviations))  # 1 - W, without cancelling
    return 1 - shortfall, _p_value(shortfall, len(values)) if shortfall else 1.0


def _weights(rows: int) -> Floats:
    """Of the sorted values. They sum to 0, and their squares to 1."""
    scores = normal_quantile((np.arange(1, rows + 1) - 0.375) / (rows + 0.25))
    weights = scores / np.linalg.norm(scores)
    if rows > 3:
        pairs = 2 if rows > 5 else 1
        outer = np.array([np.polyval(each, rows**-0.5) for each in _CORRECTIONS[:pairs]]) - weights[:pairs]
        inner = scores[pairs:-pairs] * math.sqrt(1 - 2 * outer @ outer) / np.linalg.norm(scores[pairs:-pairs])
        weights = np.concatenate([-outer, inner, outer[::-1]])
    return weights


def _p_value(shortfall: float, rows: int) -> float:
    if rows == 3:
        return max(1 - 6 / math.pi * math.asin(math.sqrt(shortfall)), 0.0)  # this one is exact
    if rows > 11:
        normal, size, polynomials = math.log(shortfall), math.log(rows), _MANY_ROWS
    else:
        normal, size, polynomials = -math.log(0.459 * rows - 2.273 - math.log(shortfall)), rows, _FEW_ROWS
    mean, log_deviation = (float(np.polyval(each, size)) for each in polynomials)
    return normal_cdf((mean - normal) / math.exp(log_deviation))

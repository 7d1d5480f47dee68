"""The distribution of the Durbin-Watson statistic, if the errors are independent and normal."""

import math

import numpy as np

from xlregress.stats.distributions import normal_cdf, normal_quantile
from xlregress.stats.small_solvers import root_between
from xlregress.support.arrays import Floats

MOST_EXACT_ROWS, MOST_EXACT_BOUNDS_DF = 1000, 100


def durbin_watson_p_value(statistic: float, basis: Floats) -> float:
    """`basis` spans the X columns, as [vector, row]. With D taking differences, the statistic is ‖De‖²/‖e‖²."""
    rank, rows = basis.shape
    df = rows - rank
    if df < 2 or math.isnan(statistic):
        return math.nan
    differences = np.diff(basis)
    if rows <= MOST_EXACT_ROWS:
        # D(I - H)Dᵀ has the same nonzero eigenvalues as the quadratic form has on the residuals' space.
        form = 2 * np.eye(rows - 1) - np.eye(rows - 1, k=1) - np.eye(rows - 1, k=-1) - differences.T @ differences
        return _chance_below_zero(np.append(0.0, np.linalg.eigvalsh(form))[-df:] - statistic)
    inner = differences @ differences.T
    second = np.diff(differences)
    squares = np.vdot(second, second) + (differences[:, [0, -1]] ** 2).sum()
    trace, trace_of_square = 2 * (rows - 1) - np.trace(inner), 6 * rows - 8 - 2 * squares + np.vdot(inner, inner)
    mean = trace / df
    return normal_cdf((statistic - mean) / math.sqrt(2 * (trace_of_square - trace * mean) / (df * (df + 2))))


def durbin_watson_bounds(rows: int, rank: int, constant: bool, level: float) -> tuple[float, float]:
    """dL and dU, between which the critical value lies whatever the X. Without a constant, dL is Farebrother's."""
    df, first = rows - rank, int(constant)
    if df < 2:
        return math.nan, math.nan
    eigenvalues = 2 - 2 * np.cos(np.pi * np.arange(rows) / rows)
    return _quantile(eigenvalues[first : first + df], level), _quantile(eigenvalues[rank:], level)


def _quantile(eigenvalues: Floats, level: float) -> float:
    """Of Σ eigenvalue·χ²(1) / Σ χ²(1). For many, four moments give it to four decimals, by Cornish and Fisher."""
    df = len(eigenvalues)
    if df <= MOST_EXACT_BOUNDS_DF:
        least, most = float(eigenvalues[0]), float(eigenvalues[-1])
        return root_between(lambda d: _chance_below_zero(eigenvalues - d) - level, least, most, tolerance=1e-8)
    gaps = eigenvalues - eigenvalues.mean()
    squares = gaps**2
    second, divisors = squares.sum(), np.cumprod(df + 2.0 * np.arange(4))
    variance = 2 * second / divisors[1]
    skewness = 8 * (squares @ gaps) / divisors[2] / variance**1.5
    excess = (48 * (squares @ squares) + 12 * second**2) / divisors[3] / variance**2 - 3
    z = normal_quantile(level)
    z += skewness * (z**2 - 1) / 6 + excess * (z**3 - 3 * z) / 24 - skewness**2 * (2 * z**3 - 5 * z) / 36
    return float(eigenvalues.mean() + z * math.sqrt(variance))


def _chance_below_zero(weights: Floats) -> float:
    """That of Σ weight·χ²(1), by inverting its moment generating function.

    The path of integration goes through the saddle point, so a tiny chance keeps its relative precision.
    """
    if weights.min() > -1e-14:
        return 0.0
    if weights.sum() < 0:
        return 1 - _chance_below_zero(-weights)
    low, high = 1 / (2 * weights.min()), 0.0
    for _ in range(60):
        saddle = (low + high) / 2
        low, high = (low, saddle) if (weights / (1 - 2 * weights * saddle)).sum() > 1 / saddle else (saddle, high)
    tilted = 2 * weights / (1 - 2 * weights * saddle)
    width, step = 1 / math.sqrt((tilted**2).sum() / 2 + 1 / saddle**2), 0.05
    grid = np.arange(step / 2, 40, step)
    offsets = 1j * width * np.sinh(grid)
    heights = np.exp(-np.log(1 - offsets[:, None] * tilted).sum(axis=1) / 2) / -(saddle + offsets)
    integral = (heights.real * np.cosh(grid)).sum() * width * step / math.pi
    return float(math.exp(-np.log1p(-2 * weights * saddle).sum() / 2) * integral)

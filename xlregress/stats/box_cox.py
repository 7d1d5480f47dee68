"""The powers of Y (Box-Cox) and of the X (Box-Tidwell) under which a linear model fits best."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from xlregress.stats.distributions import normal_quantile
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.small_solvers import least_misses, root_between
from xlregress.support.arrays import Floats

LARGEST_POWER = 5.0


class BoxCox(NamedTuple):
    """A value is NaN if it lies beyond the powers searched."""

    power: float
    lower: float
    upper: float


def box_cox(fit: LeastSquares) -> BoxCox:
    """By profile likelihood, with the limits of the likelihood-ratio test. Y must be positive."""
    logs = _centred_logs(fit.y.high)
    roots = 1.0 if fit.weights is None else np.sqrt(fit.weights)

    def unexplained(values: Floats) -> Floats:
        weighted = roots * values
        return weighted - weighted @ fit.basis.vectors.T @ fit.basis.vectors

    @cache
    def misfit(power: float) -> float:
        residuals = unexplained(_powered(logs, power))
        return fit.observations * math.log(max(float(residuals @ residuals), 1e-300))

    def linearise(power: Floats) -> tuple[Floats, Floats]:
        return unexplained(_powered(logs, power[0])), unexplained(_power_slopes(logs, power[0]))[None]

    grid = np.linspace(-LARGEST_POWER, LARGEST_POWER, 21).tolist()
    (best,), _ = least_misses(linearise, np.array([min(grid, key=misfit)]), LARGEST_POWER)
    least, margin = misfit(best), -normal_quantile((100 - fit.confidence) / 200)

    def excess(power: float) -> float:
        """The root of the likelihood ratio is nearly straight."""
        return math.sqrt(max(misfit(power) - least, 0)) - margin

    lower, upper = (
        root_between(excess, float(best), end, 1e-10) if excess(end) > 0 else math.nan for end in (grid[0], grid[-1])
    )
    return BoxCox(_unless_at_edge(best), lower, upper)


def box_tidwell(fit: LeastSquares, columns: Sequence[int]) -> tuple[list[float], Floats]:
    """For these positive X columns together: the least-squares powers, and the p-values for a power of 1."""
    logs = [_centred_logs(fit.x[column].high) for column in columns]
    others = [values for column, values in enumerate(fit.x) if column not in columns]

    roots = 1.0 if fit.weights is None else np.sqrt(fit.weights)

    def linearise(powers: Floats) -> tuple[Floats, Floats]:
        """The slopes are those of the residuals with the coefficients' own response projected out (Kaufman)."""
        powered = [DoubleDouble(_powered(*pair)) for pair in zip(logs, powers)]
        current = LeastSquares(fit.y, [*others, *powered], weights=fit.weights)
        changes = np.array([_power_slopes(*pair) for pair in zip(logs, powers)])
        changes *= current.coefficients[-len(logs) :, None] * roots
        return current.weighted_residuals, changes @ current.basis.vectors.T @ current.basis.vectors - changes

    best, has_settled = least_misses(linearise, np.ones(len(columns)), LARGEST_POWER)
    added = [DoubleDouble(fit.x[column].high * log) for column, log in zip(columns, logs)]
    p_values = LeastSquares(fit.y, [*fit.x, *added], weights=fit.weights).p_values[-len(columns) :]
    return [_unless_at_edge(power) if has_settled else math.nan for power in best], p_values


def fit_exponential(t: Floats, y: Floats, offset: float, rate: float) -> tuple[float, float]:
    """`offset` and `rate` of y = exp(offset + rate·t) by true least squares, starting from these."""
    centre, spread = float(t.mean()), float(t.std())
    z, level = (t - centre) / spread, float(np.abs(y).mean())

    def linearise(parameters: Floats) -> tuple[Floats, Floats]:
        curve = np.exp(np.minimum(parameters[0] + parameters[1] * z, 200))
        return curve - y / level, np.array([curve, curve * z])

    (height, slope), _ = least_misses(linearise, np.array([offset + rate * centre - math.log(level), rate * spread]))
    return height + math.log(level) - slope * centre / spread, slope / spread


def _centred_logs(values: Floats) -> Floats:
    """Dividing by the geometric mean makes sums of squares comparable between powers."""
    logs = np.log(values)
    return logs - logs.mean()


def _powered(logs: Floats, power: float) -> Floats:
    return np.expm1(np.clip(power * logs, None, 200)) / power if power else logs


def _power_slopes(logs: Floats, power: float) -> Floats:
    """How `_powered` changes with the power. Near 0 the exact form cancels, and its series takes over."""
    if abs(power) < 1e-5:
        return logs**2 * (1 / 2 + power * logs / 3)
    powered = _powered(logs, power)
    return (logs * (1 + power * powered) - powered) / power


def _unless_at_edge(power: float) -> float:
    return float(power) if abs(power) < LARGEST_POWER - 1e-3 else math.nan

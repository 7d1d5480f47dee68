"""The powers of Y (Box-Cox) and of the X (Box-Tidwell) under which a linear model fits best."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from xlregress.stats.distributions import normal_quantile
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.small_solvers import least_misses, root_between
from xlregress.support.arrays import Floats, ratios

LARGEST_POWER = 5.0
_GRID = np.linspace(-LARGEST_POWER, LARGEST_POWER, 21)
MOST_SEARCHED_POWERS, MOST_SEARCHED_CELLS = 12, 10_000  # beyond these, seeking a lower dip would take seconds
MOST_DIPS = 12


class BoxCox(NamedTuple):
    """A value is NaN if it lies beyond the powers searched."""

    power: float
    lower: float
    upper: float


def box_cox(fit: LeastSquares) -> BoxCox:
    """By profile likelihood, with the limits of the likelihood-ratio test. Y must be positive."""
    logs = _centred_logs(fit.y.high)
    roots = 1.0 if fit.weights is None else np.sqrt(fit.weights)

    @cache
    def misfit(power: float) -> float:
        residuals = _unexplained(fit, roots * _powered(logs, power))
        return fit.observations * math.log(max(float(residuals @ residuals), 1e-300))

    def linearise(power: Floats) -> tuple[Floats, Floats]:
        values, slopes = _powered(logs, power[0]), _power_slopes(logs, power[0])
        return _unexplained(fit, roots * values), _unexplained(fit, roots * slopes[None])

    grid = _GRID.tolist()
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
    search = _PowerSearch(fit, columns)
    added = [DoubleDouble(fit.x[column].high * logs) for column, logs in zip(columns, search.logs)]
    p_values = LeastSquares(fit.y, [*fit.x, *added], weights=fit.weights).p_values[-len(columns) :]
    return list(map(_unless_at_edge, search.best())), p_values


class _Dip(NamedTuple):
    ss_residual: float
    powers: Floats
    has_settled: bool


class _PowerSearch:
    """The sum of squares can have several dips, above all in few rows. So each power is also tried far from its own."""

    def __init__(self, fit: LeastSquares, columns: Sequence[int]) -> None:
        self.y, self.weights = fit.y, fit.weights
        self.logs = [_centred_logs(fit.x[column].high) for column in columns]
        self.others = [values for column, values in enumerate(fit.x) if column not in columns]
        self.roots = 1.0 if fit.weights is None else np.sqrt(fit.weights)

    def best(self) -> Floats:
        """NaN if they do not settle."""
        count = len(self.logs)
        best = self._descend(np.ones(count))
        if count <= MOST_SEARCHED_POWERS and count * len(self.y.high) <= MOST_SEARCHED_CELLS:
            for _ in range(MOST_DIPS):
                if not (lower := self._lower_than(best)):
                    break
                best = lower
        return best.powers if best.has_settled else np.full(count, np.nan)

    def _lower_than(self, dip: _Dip) -> _Dip | None:
        rivals = (self._descend(start) for at in range(len(self.logs)) for start in self._rival_starts(dip, at))
        return next((rival for rival in rivals if rival.ss_residual < dip.ss_residual * (1 - 1e-7)), None)

    def _descend(self, start: Floats) -> _Dip:
        powers, has_settled = least_misses(self._linearise, start, LARGEST_POWER)
        return _Dip(self._refit(map(_powered, self.logs, powers)).ss_residual, powers, has_settled)

    def _linearise(self, powers: Floats) -> tuple[Floats, Floats]:
        """The slopes are those of the residuals with the coefficients' own response projected out (Kaufman)."""
        fit = self._refit(map(_powered, self.logs, powers))
        changes = np.array(list(map(_power_slopes, self.logs, powers)))
        changes *= fit.coefficients[-len(powers) :, None] * self.roots
        return fit.weighted_residuals, -_unexplained(fit, changes)

    def _rival_starts(self, dip: _Dip, at: int) -> list[Floats]:
        """Where else this power might do better, if the others followed it to first order."""
        held = [pair for place, pair in enumerate(zip(self.logs, dip.powers)) if place != at]
        fit = self._refit(form(*pair) for form in (_powered, _power_slopes) for pair in held)
        rests = _unexplained(fit, self.roots * np.array([_powered(self.logs[at], power) for power in _GRID]))
        left = fit.ss_residual - ratios((rests @ fit.weighted_residuals) ** 2, (rests**2).sum(axis=1))
        around = np.pad(left, 1, constant_values=np.inf)
        is_rival = (left <= around[:-2]) & (left < around[2:]) & (left < dip.ss_residual)
        is_rival &= np.abs(_GRID - dip.powers[at]) > 0.5
        return [np.where(np.arange(len(self.logs)) == at, power, dip.powers) for power in _GRID[is_rival]]

    def _refit(self, columns: Iterable[Floats]) -> LeastSquares:
        return LeastSquares(self.y, [*self.others, *map(DoubleDouble, columns)], weights=self.weights)


def fit_exponential(t: Floats, y: Floats, offset: float, rate: float) -> tuple[float, float]:
    """`offset` and `rate` of y = exp(offset + rate·t) by true least squares, starting from these."""
    centre, spread = float(t.mean()), float(t.std())
    z, level = (t - centre) / spread, float(np.abs(y).mean())

    def linearise(parameters: Floats) -> tuple[Floats, Floats]:
        curve = np.exp(np.minimum(parameters[0] + parameters[1] * z, 200))
        return curve - y / level, np.array([curve, curve * z])

    (height, slope), _ = least_misses(linearise, np.array([offset + rate * centre - math.log(level), rate * spread]))
    return height + math.log(level) - slope * centre / spread, slope / spread


def _unexplained(fit: LeastSquares, weighted: Floats) -> Floats:
    return weighted - weighted @ fit.basis.vectors.T @ fit.basis.vectors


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

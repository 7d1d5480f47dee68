"""Quantile regression: the line with a given share of the rows below it."""

import math
from functools import cached_property

import numpy as np

from xlregress.stats.basis import Basis
from xlregress.stats.distributions import normal_density, normal_quantile
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import statistic
from xlregress.stats.quantile_solver import QuantileSolver
from xlregress.stats.resistant import ResistantFit
from xlregress.support.arrays import Floats, ratio


def check_losses(residuals: Floats, quantile: float) -> Floats:
    return residuals * (quantile - (residuals < 0))


class QuantileFit(ResistantFit):
    """A weight multiplies its row's loss, so the basis must have the squares of the weights."""

    headline = ("observations", "pseudo_r_square", "objective")

    def __init__(self, y: DoubleDouble, basis: Basis, confidence: float, quantile: float) -> None:
        super().__init__(y, basis, confidence)
        self.quantile = quantile
        self._solver = QuantileSolver(basis.vectors, self.target, basis.leverage)
        self.target_effects, self.is_unique = self._solver.solve(quantile)

    @statistic("model", "Quantile")
    def quantile(self) -> float:
        raise NotImplementedError

    @statistic("model", "Objective")
    def objective(self) -> float:
        return float(check_losses(self.weighted_residuals, self.quantile).sum())

    @statistic("model", "Pseudo R Square")
    def pseudo_r_square(self) -> float:
        """Koenker and Machado's: the share of the objective of a constant, or with none of 0, that the X remove."""
        y, weights = self.y.high, None if self.basis.weights is None else np.sqrt(self.basis.weights)
        level = np.quantile(y, self.quantile, method="inverted_cdf", weights=weights) if self.constant else 0.0
        baseline = float(check_losses(y - level if weights is None else (y - level) * weights, self.quantile).sum())
        return max(round(1 - ratio(self.objective, baseline), 14), 0.0)

    def at(self, quantile: float) -> "QuantileFit":
        return self if quantile == self.quantile else QuantileFit(self.y, self.basis, self.confidence, quantile)

    @cached_property
    def error_root(self) -> Floats:
        root = self._kernel_root if self._local_root is None else self._local_root
        return np.full((self.basis.rank, self.basis.rank), np.nan) if root is None else root

    @property
    def has_kernel_errors(self) -> bool:
        return self._local_root is None and self._kernel_root is not None

    @cached_property
    def bandwidth(self) -> float:
        """Hall and Sheather's, in quantiles."""
        z = normal_quantile(self.quantile)
        shape = 1.5 * normal_density(z) ** 2 / (2 * z**2 + 1)
        width = float(normal_quantile(0.975) ** 2 * shape / self.observations) ** (1 / 3)
        while width >= min(self.quantile, 1 - self.quantile):
            width /= 2
        return width

    @cached_property
    def _local_root(self) -> Floats | None:
        """Hendricks and Koenker's: a row's density is low where the lines of two neighbouring quantiles are apart."""
        upper, lower = (self._neighbour(self.quantile + side * self.bandwidth) for side in (1, -1))
        gaps = (upper - lower) @ self.basis.vectors
        least = 1e-8 * np.abs(gaps).mean() + 100 * self.rounding(self.target_effects)
        return self._sandwich_root(2 * self.bandwidth / np.where(gaps > least, gaps, np.inf))

    @cached_property
    def _kernel_root(self) -> Floats | None:
        """Powell's: the densities come from a normal kernel over the residuals."""
        residuals = self.weighted_residuals
        spread = min(residuals.std(ddof=1), np.ptp(np.quantile(residuals, [0.25, 0.75])) / 1.34)
        if spread <= 100 * self.rounding(self.target_effects):
            return None
        width = spread * np.ptp(normal_quantile(self.quantile + np.array([-1, 1]) * self.bandwidth))
        return self._sandwich_root(normal_density(residuals / width) / width)

    def _neighbour(self, quantile: float) -> Floats:
        """Its line is nearly parallel to ours, where a constant allows that."""
        guess = self.target_effects.copy()
        if self.constant:
            below = int(quantile * self.observations)
            guess[0] += np.partition(self.weighted_residuals / self.basis.vectors[0], below)[below]
        return self._solver.solve(quantile, guess).effects

    def _sandwich_root(self, densities: Floats) -> Floats | None:
        """None if the rows that have a density do not determine the line."""
        sizes, axes = np.linalg.eigh((self.basis.vectors * densities) @ self.basis.vectors.T)
        return axes / sizes * math.sqrt(self.quantile * (1 - self.quantile)) if sizes[0] > 1e-11 * sizes[-1] else None

"""A normal Y whose mean and whose logarithm of the standard deviation are each an additive index."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from xlregress.stats import families
from xlregress.stats.additive import AdditiveFit, IndexFit
from xlregress.stats.additive_glm import likelihood_index
from xlregress.stats.additive_index import (
    AdditiveBasis,
    AdditiveIndex,
    SmoothTerm,
    least_squares_index,
    with_enough_knots,
)
from xlregress.stats.curve_fit import CurveFit
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import NewRows, Unfittable, statistic
from xlregress.stats.glm import GlmLikelihood
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.newton import MOST_STEPS, NotConverged
from xlregress.stats.smoothing import Penalised
from xlregress.support.arrays import Floats, Mask
from xlregress.support.progress import announce

SETTLED = 0.002  # the largest change of ln σ
SMALLEST_SHARE = 1e-5  # of the typical σ, below which a row's counts as 0
ROWS_PER_TERM, MOST_WILD_ROWS = 4, 3


class LocationScaleFit(AdditiveFit, CurveFit):
    """The two indexes are fitted in turn. Squared residuals are corrected for their leverage, as REML does."""

    headline = ("observations", "r_square", "edf", "log_likelihood")

    def __init__(
        self,
        y: DoubleDouble,
        x: Sequence[DoubleDouble],
        smooths: Sequence[SmoothTerm],
        weights: Floats | None,
        confidence: float,
    ) -> None:
        self.y, self.weights = y, np.ones(len(y.high)) if weights is None else weights
        if self.observations < (needed := ROWS_PER_TERM * (1 + len(x) + len(smooths))):
            raise Unfittable(
                f"To fit the spread too, this model needs at least {needed} rows, and has {self.observations}. "
                "Add data, or use fewer terms."
            )
        self.is_wild = _wild_rows(y, x, self.weights)
        super().__init__(y, with_enough_knots(y, x, smooths, self._fit), confidence)
        self.predicted, self.edf = self.index.values, self.index.edf + self._log_sd.edf
        self.parameters, self.df_residual = self.edf, self.observations - self.index.edf
        self.spread = IndexFit(y, self._log_sd, confidence)

    def _fit(self, basis: AdditiveBasis) -> AdditiveIndex:
        y, mean = self.y.high, least_squares_index(basis, self.y.high, self.weights)
        if mean.scale < 1e-20 * np.average((y - y.mean()) ** 2 * self.weights):
            raise Unfittable("The X determine Y exactly, so there is no spread to fit. Leave out --estimator.")
        if (alone := basis.linear.leverage > 1 - 1e-6).any():
            raise Unfittable(
                "A term is decided by {rows} alone, and one row shows no spread. Exclude it, or merge its level.",
                rows=alone,
            )
        typical = math.log(mean.scale) / 2
        log_sds = np.full(len(y), typical)
        effects = basis.padded(basis.linear.vectors @ log_sds)
        for done in range(MOST_STEPS):
            announce(f"Fitting the mean and the spread, round {done + 1}")
            rest = np.maximum(1 - mean.leverage, 1e-8)
            squares = self.weights * (y - mean.values) ** 2 / rest
            # A square is σ² times a chi-square with 1 df, which is a Gamma variable with a scale of 2.
            likelihood = GlmLikelihood(
                families.Gamma(), basis.vectors, squares + 1e-14 * math.exp(2 * typical), rest, None
            )
            self._log_sd = _halved(likelihood_index(basis, likelihood, 2 * effects, 2.0))
            effects, change = self._log_sd.effects, self._log_sd.values - log_sds
            log_sds += change * (1 if done < 15 else 0.5)
            if (vanishes := log_sds < typical + math.log(SMALLEST_SHARE)).any():
                raise self._wild_fault() or Unfittable(
                    "Y does not scatter in {rows}, so its spread there would be 0. Leave out such rows or the term "
                    "that sets them apart.",
                    rows=vanishes,
                )
            mean = least_squares_index(basis, y, self.weights * np.exp(-2 * log_sds), knows_scale=True)
            if np.abs(change).max() < SETTLED * (1 + done / 3):
                return mean
        raise self._wild_fault() or NotConverged

    def _wild_fault(self) -> Unfittable | None:
        message = "Y is so far from the rest in {rows} that no spread can be fitted. Correct or exclude such a row."
        return Unfittable(message, rows=self.is_wild) if self.is_wild.any() else None

    @property
    def df_inference(self) -> float:
        return self.df_residual

    @property
    def scatter(self) -> Floats:
        return self.predicted_sd

    @cached_property
    def leverage(self) -> Floats:
        return self.index.leverage

    @cached_property
    def log_likelihood(self) -> float:
        variances = self.predicted_sd**2 / self.weights
        return -float(np.sum(np.log(2 * math.pi * variances) + self.residuals**2 / variances)) / 2

    @statistic("rows", "Predicted SD")
    def predicted_sd(self) -> Floats:
        return np.exp(self._log_sd.values)

    def predict(self, new: NewRows) -> dict[str, Any]:
        """The limits for a single value take in the doubt about its spread."""
        coordinates = self.index.basis.coordinates(new)
        log_sds, doubt = self._log_sd.at(coordinates)
        columns = self.with_limits(new, *self.index.at(coordinates), np.exp(np.minimum(log_sds + doubt**2, 300)))
        return columns | {"predicted_sd": families.LOG.mean(log_sds)}


def _wild_rows(y: DoubleDouble, x: Sequence[DoubleDouble], weights: Floats) -> Mask:
    """The few rows, if any, that hold nearly all of a line's error, and so hide the spread of the others."""
    kept = np.ones(len(weights), bool)
    line = whole = LeastSquares(y, x, weights=weights)
    for count in range(1, MOST_WILD_ROWS + 1):
        shares = np.nan_to_num(line.weighted_residuals**2 / line.one_minus_leverage)
        if not shares.max() > line.ss_residual / (MOST_WILD_ROWS + 1):
            break
        kept[kept.nonzero()[0][shares.argmax()]] = False
        line = LeastSquares(y.take(kept), [each.take(kept) for each in x], weights=weights[kept])
        if line.ss_residual < whole.ss_residual / 10**count:
            return ~kept
    return np.zeros(len(weights), bool)


def _halved(log_variance: AdditiveIndex) -> AdditiveIndex:
    found = log_variance.found
    half = Penalised(found.effects / 2, found.information, found.penalty)
    return AdditiveIndex(log_variance.basis, half, log_variance.scale / 4, log_variance.scores, log_variance.weights)

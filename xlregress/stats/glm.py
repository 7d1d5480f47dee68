"""Generalized linear models, by maximum likelihood in an orthonormal basis of the X."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from xlregress.stats import distributions
from xlregress.stats.basis import FULL_LEVERAGE, Basis, complement_of_leverage
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.exact.row_blocks import over_slices
from xlregress.stats.families import Family
from xlregress.stats.fit import Likelihood, Unfittable, statistic
from xlregress.stats.linear_index import LinearIndex
from xlregress.stats.newton import NotConverged, Point, inverse_root, maximise
from xlregress.stats.pivotal_rows import PivotalRow, find_pivotal, most_influential
from xlregress.stats.sandwich import AllowsSandwich, Sandwich
from xlregress.stats.separation import no_maximum
from xlregress.support.arrays import Floats, ratio, ratios

LARGE_FIT, TRIAL_STEP = 50_000, 16  # a fit of so many rows starts from one to every so manyth


@dataclass(frozen=True)
class GlmData:
    y: DoubleDouble
    x: Sequence[DoubleDouble]
    constant: bool = True
    weights: Floats | None = None
    confidence: float = 95
    robust_errors: str | Sandwich | None = None
    trials: Floats | None = None
    exposure: Floats | None = None


@dataclass(frozen=True)
class GlmLikelihood:
    family: Family
    vectors: Floats  # [parameter, row]
    y: Floats
    weights: Floats | None
    offset: Floats | None

    def __call__(self, effects: Floats) -> Point:
        def part(rows: slice) -> Point:
            vectors = self.vectors[:, rows]
            index = effects @ vectors if self.offset is None else effects @ vectors + self.offset[rows]
            with np.errstate(all="ignore"):  # a step that goes too far is halved
                parts = self.family.derivatives(self.y[rows], index)
                heights, slopes, curvatures = parts if self.weights is None else parts * self.weights[rows]
                scaled = vectors * np.sqrt(curvatures)
                return Point(heights.sum(), vectors @ slopes, scaled @ scaled.T)

        parts = over_slices(part, *self.vectors.shape)
        return parts[0] if len(parts) == 1 else Point(*(np.sum(each, axis=0) for each in zip(*parts)))

    def every(self, step: int) -> "GlmLikelihood":
        weights, offset = (None if each is None else each[::step] for each in (self.weights, self.offset))
        return GlmLikelihood(self.family, self.vectors[:, ::step].copy(), self.y[::step].copy(), weights, offset)

    def maximum(self, start: Floats | None = None) -> tuple[Floats, Point]:
        if start is None:
            start = self.vectors @ (self.family.start(self.y) - (0.0 if self.offset is None else self.offset))
            if len(self.y) > LARGE_FIT:
                with suppress(NotConverged):  # as when those rows miss a rare level
                    start, _ = maximise(self.every(TRIAL_STEP), start, 1000 * len(self.y))
        return maximise(self, start, len(self.y))


class GlmFit(Likelihood, AllowsSandwich, LinearIndex):
    headline = ("observations", "deviance", "pseudo_r_square", "likelihood_ratio", "likelihood_ratio_p")

    def __init__(self, data: GlmData, family: Family) -> None:
        self.data, self.y, self.constant, self.confidence = data, data.y, data.constant, data.confidence
        self.robust_errors = Sandwich.of(data.robust_errors)
        self.basis = Basis(data.y, data.x, data.constant, is_rough=True)
        self.dropped, self.rank, self.parameters = self.basis.dropped, self.basis.rank, self.basis.rank
        self.link, self.log_offset = family.link, None if data.exposure is None else "exposure"
        self.observed, weights = data.y.high, data.weights
        if data.trials is not None:
            self.observed, weights = data.y.high / data.trials, data.trials * (1.0 if weights is None else weights)
        offset = None if data.exposure is None else np.log(data.exposure)
        self.likelihood = GlmLikelihood(family, self.basis.vectors, self.observed, weights, offset)
        try:
            self._effects, self._point = self.maximum()
        except NotConverged as error:
            raise self._why_no_maximum() from error
        self.coefficients = self.basis.to_terms @ self._effects

    def maximum(self) -> tuple[Floats, Point]:
        return self.likelihood.maximum()

    @abstractmethod
    def likelihood_constants(self) -> float:
        """What the family leaves out of the log-likelihood."""

    @property
    def family(self) -> Family:
        return self.likelihood.family

    @cached_property
    def weights(self) -> Floats:
        """The rows' own, times their trials."""
        return np.ones(self.observations) if self.likelihood.weights is None else self.likelihood.weights

    @property
    def effects(self) -> Floats:
        return self._effects

    @property
    def scale(self) -> float:
        """What multiplies the family's variance."""
        return 1.0

    @cached_property
    def fitted_index(self) -> Floats:
        return self.effects @ self.basis.vectors + (0.0 if self.likelihood.offset is None else self.likelihood.offset)

    @cached_property
    def _derivatives(self) -> tuple[Floats, Floats, Floats]:
        return self.family.derivatives(self.observed, self.fitted_index)

    @cached_property
    def height(self) -> float:
        """The log-likelihood without its constants."""
        return float(self.weights @ self._derivatives[0])

    @cached_property
    def _row_information(self) -> Floats:
        return self.weights * self.family.information(self.fitted_index)

    @cached_property
    def _inverse_root(self) -> Floats:
        """Of the expected information."""
        if self.family.is_canonical:
            return inverse_root(self._point.information)
        return inverse_root((self.basis.vectors * self._row_information) @ self.basis.vectors.T)

    @cached_property
    def error_root(self) -> Floats:
        root, errors = self._inverse_root, self.robust_errors
        if not errors or not self.rank:
            return math.sqrt(self.scale) * root
        scores = self.weights * self._derivatives[1]
        return root @ root.T @ errors.root(self.basis.vectors, scores, lambda: self._one_minus_leverage)

    @cached_property
    def null(self) -> Self:
        """The same model with no X."""
        return type(self)(replace(self.data, x=()), self.family) if self.data.x else self

    @statistic("model", "Model df")
    def df_regression(self) -> int:
        return self.rank - self.constant

    @statistic("model", "Residual df")
    def df_residual(self) -> int:
        return self.observations - self.rank

    @cached_property
    def log_likelihood(self) -> float:
        return self.height + self.likelihood_constants()

    @cached_property
    def _deviances(self) -> Floats:
        return np.maximum(2 * self.weights * (self.family.best_heights(self.observed) - self._derivatives[0]), 0)

    @statistic("model", "Deviance")
    def deviance(self) -> float:
        return float(self._deviances.sum())

    @statistic("model", "Null Deviance")
    def null_deviance(self) -> float:
        return self.null.deviance

    @statistic("model", "Pseudo R Square")
    def pseudo_r_square(self) -> float:
        """This is McFadden's."""
        return 1 - ratio(self.log_likelihood, self.null.log_likelihood)

    @statistic("model", "Likelihood Ratio")
    def likelihood_ratio(self) -> float:
        return max(2 * (self.log_likelihood - self.null.log_likelihood), 0.0)

    @statistic("model", "Likelihood Ratio P-value")
    def likelihood_ratio_p(self) -> float:
        return distributions.chi_square_p_value(self.likelihood_ratio, self.df_regression)

    @statistic("rows", "Predicted")
    def predicted(self) -> Floats:
        return self.link.mean(self.fitted_index)

    @statistic("rows", "Residual", key="residual")
    def residuals(self) -> Floats:
        return self.observed - self.predicted

    @statistic("rows", "Deviance Residual", key="deviance_residual")
    def deviance_residuals(self) -> Floats:
        return np.sign(self.residuals) * np.sqrt(self._deviances)

    @statistic("rows", "Pearson Residual", key="pearson_residual")
    def pearson_residuals(self) -> Floats:
        information = np.maximum(self._row_information, 1e-300)
        return self.weights * self._derivatives[1] / np.sqrt(information)

    @statistic("rows", "Leverage")
    def leverage(self) -> Floats:
        leverage = self._row_information * ((self._inverse_root.T @ self.basis.vectors) ** 2).sum(axis=0)
        return np.where(leverage > FULL_LEVERAGE, 1.0, leverage)

    @property
    def _one_minus_leverage(self) -> Floats:
        return complement_of_leverage(self.leverage)

    @statistic("rows", "Studentized", key="studentized_residual", diagnostic=True)
    def studentized_residuals(self) -> Floats:
        return ratios(self.deviance_residuals, np.sqrt(self.scale * self._one_minus_leverage))

    @statistic("rows", "Cook's Distance")
    def cooks_distance(self) -> Floats:
        return ratios((self.pearson_residuals / self._one_minus_leverage) ** 2 * self.leverage, self.scale * self.rank)

    @cached_property
    def pearson_dispersion(self) -> float:
        return ratio(float(self.pearson_residuals @ self.pearson_residuals), self.df_residual)

    def pivotal_row(self) -> PivotalRow | None:
        """By one step of the fit without each row."""
        rows = most_influential(self.cooks_distance)
        scores = np.nan_to_num((self.weights * self._derivatives[1])[rows] / self._one_minus_leverage[rows])
        to_terms = self.basis.to_terms @ self._inverse_root
        changes = to_terms @ (self._inverse_root.T @ self.basis.vectors[:, rows]) * scores
        errors = math.sqrt(self.scale) * np.linalg.norm(to_terms, axis=1, keepdims=True)
        return find_pivotal(rows, self.coefficients, np.arange(len(to_terms)) >= self.constant, changes, errors)

    def _why_no_maximum(self) -> Unfittable:
        vectors, (needs_high, needs_low) = self.basis.vectors.T, self.family.bounds(self.observed)
        margins = np.vstack([vectors[needs_high], -vectors[needs_low]])
        rows = np.append(needs_high.nonzero()[0], needs_low.nonzero()[0])
        return no_maximum(margins, rows, self.basis.standardised_slopes, np.arange(len(self.data.x)))

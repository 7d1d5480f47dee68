"""Fits in which each X multiplies the expected Y: of counts, and of positive amounts."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from xlregress.stats import distributions, families
from xlregress.stats.distributions import special
from xlregress.stats.fit import Limits, NewRows, Unfittable, statistic
from xlregress.stats.glm import GlmData, GlmFit
from xlregress.stats.newton import MOST_STEPS, NotConverged, Point
from xlregress.stats.small_solvers import root_between
from xlregress.support.arrays import Floats, ratio

LARGEST_THETA = 1e7


class LogLinearFit(GlmFit):
    @statistic("terms", "Rate Ratio", key="rate_ratio")
    def rate_ratios(self) -> Floats:
        return self.as_ratios(self.coefficients)

    @statistic("terms", "Rate Ratio, Lower")
    def rate_ratio_lower(self) -> Floats:
        return self.as_ratios(self.lower)

    @statistic("terms", "Rate Ratio, Upper")
    def rate_ratio_upper(self) -> Floats:
        return self.as_ratios(self.upper)

    @property
    def extra_spread(self) -> float:
        """A single value's variance over its squared mean, beyond what counting gives."""
        return 0.0

    def quantile(self, probability: float, mean: Floats, spread: Floats) -> Floats:
        """Of a negative binomial with a variance of mean + spread·mean²."""
        size = 1 / np.maximum(spread, 1 / LARGEST_THETA)
        chance = size / (size + mean)
        counts = np.ceil(special().nbdtrik(probability, size, chance) - 1e-9)
        return np.where(chance**size >= probability, 0.0, counts)

    def predict(self, new: NewRows) -> dict[str, Any]:
        columns = super().predict(new)
        doubt = (self.index_errors(new) ** 2).sum(axis=0)
        return columns | self.single_limits(columns["predicted"], doubt, new.repeats)

    def single_limits(self, mean: Floats, doubt: Floats, repeats: int | None) -> dict[str, Floats]:
        """They take in the variance of the index as further spread."""
        columns: dict[str, Floats] = {}
        tail = self.significance_level / 2
        for prefix, count in {"": 1, **({"repeats_": repeats} if repeats else {})}.items():
            spread = (1 + self.extra_spread / count) * (1 + doubt) - 1
            limits = (self.quantile(each, count * mean, spread) / count for each in (tail, 1 - tail))
            columns |= Limits(*limits).keyed(prefix)
        return columns


class PoissonFit(LogLinearFit):
    def likelihood_constants(self) -> float:
        return -float(self.weights @ special().gammaln(self.observed + 1))

    @statistic("model", "Dispersion")
    def dispersion(self) -> float:
        """As in the test of it, a weight counts as so many rows."""
        return ratio(float(self.pearson_residuals @ self.pearson_residuals), max(self.weights.sum() - self.rank, 0))

    @statistic("model", "Overdispersion")
    def overdispersion(self) -> float:
        """This is the score test against a negative binomial, as z."""
        excess = self.weights @ (self.residuals**2 - self.observed)
        return float(excess / math.sqrt(2 * self.weights @ self.predicted**2))

    @statistic("model", "Overdispersion P-value")
    def overdispersion_p(self) -> float:
        return distributions.normal_cdf(-self.overdispersion)


class NegativeBinomialFit(LogLinearFit):
    """It starts from the Poisson fit. Then θ and the effects, which hardly depend on each other, are fitted in turn."""

    def __init__(self, data: GlmData, family: families.Family) -> None:
        super().__init__(data, families.Poisson())
        self.parameters += 1

    def maximum(self) -> tuple[Floats, Point]:
        effects, point = super().maximum()
        self._poisson_height, self.theta = point.height, math.inf
        for _ in range(MOST_STEPS):
            offset = 0.0 if self.likelihood.offset is None else self.likelihood.offset
            previous, self.theta = self.theta, self._best_theta(np.exp(effects @ self.basis.vectors + offset))
            self.likelihood = replace(self.likelihood, family=families.NegativeBinomial(self.theta))
            effects, point = self.likelihood.maximum(effects)
            if abs(self.theta - previous) < 1e-9 * self.theta * (1 + self.theta / 100):
                return effects, point
        raise NotConverged

    def _best_theta(self, means: Floats) -> float:
        y, weights, digamma = self.observed, self.weights, special().digamma
        counts, places = np.unique(y, return_inverse=True)
        frequencies = np.bincount(places, weights)

        def slope(log_theta: float) -> float:
            theta = math.exp(log_theta)
            of_rows = (means - y) / (means + theta) - np.log1p(means / theta)
            return float(frequencies @ (digamma(counts + theta) - digamma(theta)) + weights @ of_rows)

        if (excess := float(weights @ ((y - means) ** 2 - y))) <= 0:
            raise Unfittable(
                "Y varies no more than Poisson counts do, so θ would be infinite. Say --estimator poisson."
            )
        low = high = math.log(self.theta if self.theta < math.inf else float(weights @ means**2) / excess)
        step = 0.01
        while slope(low := low - step) < 0:
            step *= 4
        while slope(high := high + step) > 0:
            step *= 4
            if high > math.log(LARGEST_THETA):
                raise Unfittable("Y varies hardly more than Poisson counts do. Say --estimator poisson.")
        return math.exp(root_between(slope, low, high))

    def likelihood_constants(self) -> float:
        log_gamma, y, theta = special().gammaln, self.observed, self.theta
        return float(self.weights @ (log_gamma(y + theta) - log_gamma(theta) - log_gamma(y + 1) - y * math.log(theta)))

    @property
    def extra_spread(self) -> float:
        return 1 / self.theta

    @cached_property
    def null_deviance(self) -> float:
        """As in R, θ stays at its estimate."""
        return PoissonFit(replace(self.data, x=()), self.family).deviance

    @statistic("model", "Theta")
    def theta(self) -> float:
        raise NotImplementedError

    @statistic("model", "Overdispersion")
    def overdispersion(self) -> float:
        """This is the likelihood ratio against the Poisson fit."""
        poisson = self._poisson_height - float(self.weights @ special().gammaln(self.observed + 1))
        return max(2 * (self.log_likelihood - poisson), 0.0)

    @statistic("model", "Overdispersion P-value")
    def overdispersion_p(self) -> float:
        return distributions.chi_square_p_value(self.overdispersion, 1) / 2  # as 1/θ cannot be below 0


class GammaFit(LogLinearFit):
    def __init__(self, data: GlmData, family: families.Family) -> None:
        super().__init__(data, family)
        self.parameters += 1

    def likelihood_constants(self) -> float:
        """As in R, the dispersion here is the deviance over the rows."""
        if not self.deviance:
            return math.nan
        total, shape = self.weights.sum(), self.weights.sum() / self.deviance
        constants = total * (shape * math.log(shape) - math.lgamma(shape))
        return float((shape - 1) * (self.height + self.weights @ np.log(self.observed)) + constants)

    @property
    def scale(self) -> float:
        return self.pearson_dispersion

    @property
    def df_classical(self) -> float:
        return self.df_residual

    @property
    def extra_spread(self) -> float:
        return self.scale

    def quantile(self, probability: float, mean: Floats, spread: Floats) -> Floats:
        spread = np.maximum(spread, 1e-30)  # a perfect fit has none
        return special().gammaincinv(1 / spread, probability) * spread * mean

    @cached_property
    def pseudo_r_square(self) -> float:
        """A density has no natural zero, so this is the share of the deviance that is explained."""
        return 1 - ratio(self.deviance, self.null_deviance)

    @statistic("model", "Dispersion")
    def dispersion(self) -> float:
        return self.scale

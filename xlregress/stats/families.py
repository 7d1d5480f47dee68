"""The distributions of generalized linear models, each with its link. All take Y per trial or unit of weight."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from xlregress.stats.distributions import normal_density, special
from xlregress.stats.linear_index import Link
from xlregress.support.arrays import Floats, Mask


def _logistic(index: Floats) -> Floats:
    return special().expit(index)


def _log_normal_tails(index: Floats) -> tuple[Floats, Floats]:
    """Below and above. The larger follows from the smaller, which halves the work."""
    smaller = special().log_ndtr(-np.abs(index))
    larger = np.log1p(-np.exp(smaller))
    return np.where(index < 0, smaller, larger), np.where(index < 0, larger, smaller)


def _exp(index: Floats) -> Floats:
    return np.exp(np.minimum(index, 700))


LOGIT = Link(_logistic, lambda index: _logistic(index) * _logistic(-index), "1/(1+EXP(-#))")
PROBIT = Link(lambda index: special().ndtr(index), normal_density, "NORMSDIST(#)")
LOG = Link(_exp, _exp, "EXP(#)")


class Family(ABC):
    link: ClassVar[Link]
    is_canonical: ClassVar[bool] = False  # then the observed information is the expected one

    @abstractmethod
    def derivatives(self, y: Floats, index: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's log-likelihood but for a constant, its slope in the index, and its curvature's size."""

    @abstractmethod
    def variance(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def best_heights(self, y: Floats) -> Floats:
        """What the first of the `derivatives` would be if the mean were Y itself."""

    @abstractmethod
    def start(self, y: Floats) -> Floats:
        """A rough index for each row."""

    def information(self, index: Floats) -> Floats:
        return self.link.slope(index) ** 2 / np.maximum(self.variance(self.link.mean(index)), 1e-300)

    def bounds(self, y: Floats) -> tuple[Mask, Mask]:
        """The rows whose likelihood falls if the index runs down, and those where it falls if that runs up."""
        return y > 0, np.ones(len(y), bool)


class Binomial(Family):
    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def best_heights(self, y: Floats) -> Floats:
        return special().xlogy(y, y) + special().xlogy(1 - y, 1 - y)

    def start(self, y: Floats) -> Floats:
        """As the first of Newton's steps from an index of 0 would give."""
        return (y - 0.5) / self.link.slope(np.zeros(1))

    def bounds(self, y: Floats) -> tuple[Mask, Mask]:
        return y > 0, y < 1


class Logistic(Binomial):
    link = LOGIT
    is_canonical = True

    def derivatives(self, y: Floats, index: Floats) -> tuple[Floats, Floats, Floats]:
        # Through the smaller of the two probabilities, which keeps its digits.
        odds, is_likely = np.exp(-np.abs(index)), index > 0
        smaller, miss = odds / (1 + odds), y - is_likely
        return miss * index - np.log1p(odds), miss + np.copysign(smaller, is_likely - 0.5), smaller * (1 - smaller)

    def information(self, index: Floats) -> Floats:
        return self.link.slope(index)


class Normit(Binomial):
    link = PROBIT

    def derivatives(self, y: Floats, index: Floats) -> tuple[Floats, Floats, Floats]:
        log_yes, log_no = _log_normal_tails(index)
        log_density = -index * index / 2 - math.log(2 * math.pi) / 2
        up, down = np.exp(log_density - log_yes), np.exp(log_density - log_no)
        curvature = y * up * (up + index) + (1 - y) * down * (down - index)
        return y * log_yes + (1 - y) * log_no, y * up - (1 - y) * down, curvature

    def information(self, index: Floats) -> Floats:
        return np.exp(-index * index - np.add(*_log_normal_tails(index))) / (2 * math.pi)


class LogLinear(Family):
    link = LOG

    def start(self, y: Floats) -> Floats:
        return np.log((y + y.mean()) / 2 + 1e-300)


class Poisson(LogLinear):
    is_canonical = True

    def derivatives(self, y: Floats, index: Floats) -> tuple[Floats, Floats, Floats]:
        mean = _exp(index)
        return y * index - mean, y - mean, mean

    def variance(self, mean: Floats) -> Floats:
        return mean

    def best_heights(self, y: Floats) -> Floats:
        return special().xlogy(y, y) - y


@dataclass(frozen=True)
class NegativeBinomial(LogLinear):
    theta: float

    def derivatives(self, y: Floats, index: Floats) -> tuple[Floats, Floats, Floats]:
        mean = _exp(index)
        share = self.theta / (self.theta + mean)
        height = y * index - (y + self.theta) * np.log1p(mean / self.theta)
        return height, (y - mean) * share, (y + self.theta) * share * (mean / (self.theta + mean))

    def variance(self, mean: Floats) -> Floats:
        return mean + mean * mean / self.theta

    def best_heights(self, y: Floats) -> Floats:
        return special().xlogy(y, y) - (y + self.theta) * np.log1p(y / self.theta)


class Gamma(LogLinear):
    def derivatives(self, y: Floats, index: Floats) -> tuple[Floats, Floats, Floats]:
        relative = y * _exp(-index)
        return -relative - index, relative - 1, relative

    def variance(self, mean: Floats) -> Floats:
        return mean * mean

    def best_heights(self, y: Floats) -> Floats:
        return -1 - np.log(y)

    def information(self, index: Floats) -> Floats:
        return np.ones(len(index))

"""Fits of a Y that has several levels, with or without an order, by maximum likelihood."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from xlregress.stats import distributions
from xlregress.stats.basis import Basis, complement_of_leverage
from xlregress.stats.binomial import OddsRatios
from xlregress.stats.distributions import special
from xlregress.stats.fit import Likelihood, NewRows, Unfittable, linear_formula, statistic
from xlregress.stats.glm import GlmData
from xlregress.stats.newton import NotConverged, Point, inverse_root, maximise
from xlregress.stats.pivotal_rows import PivotalRow, find_pivotal, most_influential
from xlregress.stats.sandwich import AllowsSandwich, Sandwich
from xlregress.stats.separation import no_maximum
from xlregress.support.arrays import Floats, Ints, Mask, ratio


class LevelsFit(OddsRatios, AllowsSandwich, Likelihood):
    """Y holds places in `levels`. Only those that are `present` are fitted, and the others have a probability of 0."""

    headline = ("observations", "deviance", "pseudo_r_square", "likelihood_ratio", "likelihood_ratio_p")
    to_terms: Floats  # [term, parameter]
    term_columns: Ints  # the X column of each term, or -1

    def __init__(self, data: GlmData, levels: Sequence[str]) -> None:
        self.data, self.y, self.constant, self.confidence = data, data.y, data.constant, data.confidence
        self.levels, self.robust_errors = levels, Sandwich.of(data.robust_errors)
        self.present, self.codes = np.unique(data.y.high.astype(int), return_inverse=True)
        self.weights = np.ones(self.observations) if data.weights is None else data.weights
        self.basis = Basis(data.y, data.x, data.constant, is_rough=True)
        self.lay_out_terms()
        self.parameters = self.to_terms.shape[1]
        try:
            with np.errstate(all="ignore"):  # a step that goes too far is halved
                self.estimates, point = maximise(self.evaluate, self.start(), self.observations)
            self._inverse_root = inverse_root(point.information)
        except NotConverged as error:
            raise self._why_no_maximum() from error
        self.coefficients = self.to_terms @ self.estimates

    @abstractmethod
    def lay_out_terms(self) -> None:
        """Set `to_terms`, `term_columns` and `dropped`."""

    @abstractmethod
    def start(self) -> Floats: ...

    @abstractmethod
    def evaluate(self, estimates: Floats) -> Point: ...

    @abstractmethod
    def chances(self, estimates: Floats, coordinates: Floats) -> Floats:
        """Of the present levels, as [level, row]."""

    @abstractmethod
    def scores(self, codes: Ints, coordinates: Floats) -> Floats:
        """The gradient of the logarithm of each row's chance of this level, as [parameter, row]."""

    @abstractmethod
    def margins(self) -> tuple[Floats, Ints]:
        """As `no_maximum` takes them."""

    @cached_property
    def _chances(self) -> Floats:
        return self.chances(self.estimates, self.basis.vectors)

    @cached_property
    def _own_chances(self) -> Floats:
        return self._chances[self.codes, np.arange(self.observations)]

    @cached_property
    def _scores(self) -> Floats:
        return self.scores(self.codes, self.basis.vectors)

    @cached_property
    def _error_root(self) -> Floats:
        root, errors = self._inverse_root, self.robust_errors
        if not errors:
            return root
        return root @ root.T @ errors.root(self._scores, self.weights, lambda: self._one_minus_leverage)

    @cached_property
    def covariance_root(self) -> Floats:
        return self.to_terms @ self._error_root

    @cached_property
    def totals(self) -> Floats:
        return np.asarray(np.bincount(self.codes, self.weights), float)

    @statistic("model", "Model df")
    def df_regression(self) -> int:
        return int(self.parameters) - self.constant * (len(self.present) - 1)

    @statistic("model", "Residual df")
    def df_residual(self) -> int:
        return self.observations - int(self.parameters)

    @cached_property
    def log_likelihood(self) -> float:
        return float(self.weights @ np.log(self._own_chances))

    @statistic("model", "Deviance")
    def deviance(self) -> float:
        return -2 * self.log_likelihood

    @statistic("model", "Null Deviance")
    def null_deviance(self) -> float:
        shares = self.totals / self.totals.sum() if self.constant else np.full(len(self.totals), 1 / len(self.totals))
        return -2 * float(self.totals @ np.log(shares))

    @statistic("model", "Pseudo R Square")
    def pseudo_r_square(self) -> float:
        return 1 - ratio(self.deviance, self.null_deviance)

    @statistic("model", "Likelihood Ratio")
    def likelihood_ratio(self) -> float:
        return max(self.null_deviance - self.deviance, 0.0)

    @statistic("model", "Likelihood Ratio P-value")
    def likelihood_ratio_p(self) -> float:
        return distributions.chi_square_p_value(self.likelihood_ratio, self.df_regression)

    @cached_property
    def classification(self) -> Floats:
        """[actual, predicted] over the present levels, where the likeliest is predicted."""
        count = len(self.present)
        cells = self.codes * count + self._chances.argmax(axis=0)
        return np.bincount(cells, self.weights, count * count).reshape(count, count).astype(float)

    @statistic("model", "Share Classified Rightly")
    def accuracy(self) -> float:
        return float(self.classification.trace() / self.classification.sum())

    @statistic("rows", "Predicted")
    def predicted(self) -> np.ndarray:
        return self._likeliest(self.probabilities)

    @statistic("rows", "Probability")
    def probabilities(self) -> Floats:
        return self._of_all_levels(self._chances)

    @statistic("rows", "Residual", key="residual")
    def residuals(self) -> Floats:
        """Each is the chance that the row would have had any other level than its own."""
        return 1 - self._own_chances

    @statistic("rows", "Deviance Residual", key="deviance_residual")
    def deviance_residuals(self) -> Floats:
        return np.sqrt(-2 * self.weights * np.log(self._own_chances))

    @statistic("rows", "Leverage")
    def leverage(self) -> Floats:
        """This is the row's share of the expected information, over the levels but one, so that it is at most 1."""
        vectors, count = self.basis.vectors, len(self.present)
        parts = [
            self.scores(np.full(self.observations, code), vectors) * np.sqrt(self.weights * self._chances[code])
            for code in range(count)
        ]
        root = inverse_root(np.sum([part @ part.T for part in parts], axis=0))
        return np.sum([((root.T @ part) ** 2).sum(axis=0) for part in parts], axis=0) / (count - 1)

    @property
    def _one_minus_leverage(self) -> Floats:
        return complement_of_leverage(self.leverage)

    @cached_property
    def _pulls(self) -> Floats:
        """How far one step of the fit without each row moves the estimates, in standard errors."""
        return self._inverse_root.T @ self._scores * (self.weights / self._one_minus_leverage)

    @statistic("rows", "Cook's Distance")
    def cooks_distance(self) -> Floats:
        return (self._pulls**2).sum(axis=0) / self.parameters

    def expected(self, new: NewRows) -> Floats:
        return self._of_all_levels(self.chances(self.estimates, self.basis.coordinates(new)))

    def predict(self, new: NewRows) -> dict[str, Any]:
        """The limits are worked out for the log-odds of each level, and so stay between 0 and 1."""
        coordinates = self.basis.coordinates(new)
        chances = self.chances(self.estimates, coordinates)
        gradients = (self.scores(np.full(new.size, code), coordinates) for code in range(len(chances)))
        errors = np.array([np.linalg.norm(self._error_root.T @ each, axis=0) for each in gradients])
        margins, log_odds = self.critical_value * errors / np.maximum(1 - chances, 1e-15), special().logit(chances)
        probabilities = self._of_all_levels(chances)
        return {
            "predicted": self._likeliest(probabilities),
            "probabilities": probabilities,
            "mean_lower": self._of_all_levels(special().expit(log_odds - margins)),
            "mean_upper": self._of_all_levels(special().expit(log_odds + margins)),
        }

    def is_remote(self, new: NewRows) -> Mask:
        return self.basis.is_remote(new)

    def pivotal_row(self) -> PivotalRow | None:
        rows, to_terms = most_influential(self.cooks_distance), self.to_terms @ self._inverse_root
        changes, errors = to_terms @ np.nan_to_num(self._pulls[:, rows]), np.linalg.norm(to_terms, axis=1)[:, None]
        return find_pivotal(rows, self.coefficients, self.term_columns >= 0, changes, errors)

    def _of_all_levels(self, chances: Floats) -> Floats:
        probabilities = np.zeros((chances.shape[1], len(self.levels)))
        probabilities[:, self.present] = chances.T
        return probabilities

    def _likeliest(self, probabilities: Floats) -> np.ndarray:
        names = np.array([*self.levels, None], object)
        return names[np.where(np.isnan(probabilities).any(axis=1), -1, probabilities.argmax(axis=1))]

    def _in_all_levels(self, formulas: Sequence[str]) -> list[str]:
        found = dict(zip(self.present.tolist(), formulas))
        return [found.get(level, "0") for level in range(len(self.levels))]

    def _why_no_maximum(self) -> Unfittable:
        is_slope = self.term_columns >= 0
        spreads = self.basis.spreads[self.term_columns[is_slope]]
        return no_maximum(*self.margins(), self.to_terms[is_slope] * spreads[:, None], self.term_columns[is_slope])


class MultinomialFit(LevelsFit):
    """Each level but the first has its own index, which is the log of its odds against the first."""

    def lay_out_terms(self) -> None:
        others = len(self.present) - 1
        self.to_terms = np.asarray(np.kron(np.eye(others), self.basis.to_terms), float)
        self.term_columns = np.tile(np.arange(len(self.basis.dropped)) - self.constant, others)
        self.dropped = np.tile(self.basis.dropped, others)

    def start(self) -> Floats:
        return np.zeros(int(self.parameters))

    def chances(self, estimates: Floats, coordinates: Floats) -> Floats:
        indexes = np.pad(estimates.reshape(len(self.present) - 1, -1) @ coordinates, ((1, 0), (0, 0)))
        odds = np.exp(indexes - indexes.max(axis=0))
        return odds / odds.sum(axis=0)

    def _misses(self, codes: Ints, chances: Floats) -> Floats:
        """1 - p is summed from the other levels' chances, so that it keeps its digits."""
        is_own = codes == np.arange(len(chances))[:, None]
        return np.where(is_own, (chances * ~is_own).sum(axis=0), -chances)[1:]

    def evaluate(self, estimates: Floats) -> Point:
        vectors, others = self.basis.vectors, range(1, len(self.present))
        chances = self.chances(estimates, vectors)
        blocks = {
            (one, other): (vectors * (self.weights * chances[one] * ((one == other) - chances[other]))) @ vectors.T
            for one in others
            for other in others[:one]
        }
        information = np.block([[blocks[max(a, b), min(a, b)] for b in others] for a in others])
        height = self.weights @ np.log(chances[self.codes, np.arange(self.observations)])
        return Point(
            float(height), ((self.weights * self._misses(self.codes, chances)) @ vectors.T).ravel(), information
        )

    def scores(self, codes: Ints, coordinates: Floats) -> Floats:
        misses = self._misses(codes, self.chances(self.estimates, coordinates))
        return (misses[:, None] * coordinates).reshape(-1, len(codes))

    def margins(self) -> tuple[Floats, Ints]:
        count = len(self.present)
        rows, rivals = (self.codes[:, None] != np.arange(count)).nonzero()
        signs = (np.eye(count)[self.codes[rows]] - np.eye(count)[rivals])[:, 1:]
        return (signs[:, :, None] * self.basis.vectors.T[rows, None]).reshape(len(rows), -1), rows

    def formulas(self, columns: Sequence[str]) -> list[str]:
        terms = ["1", *columns] if self.constant else columns
        indexes = np.split(self.coefficients, len(self.present) - 1)
        odds = ["1", *(f"EXP{linear_formula(each, terms)}" for each in indexes)]
        return self._in_all_levels([f"{each}/({'+'.join(odds)})" for each in odds])


class OrderedFit(LevelsFit):
    """The log-odds of a level or any lower one is that level's cut less the index. The slopes come before the cuts."""

    def lay_out_terms(self) -> None:
        to_terms, cuts = self.basis.to_terms, len(self.present) - 1
        self._slopes, self._unit = self.basis.rank - 1, 1 / math.sqrt(self.observations)  # that of the basis
        # The basis is centred, and what that takes from the index goes to the cuts.
        self.to_terms = np.block(
            [
                [to_terms[1:, 1:], np.zeros((len(to_terms) - 1, cuts))],
                [np.tile(-to_terms[0, 1:], (cuts, 1)), self._unit * np.eye(cuts)],
            ]
        )
        self.term_columns = np.append(np.arange(len(to_terms) - 1), np.full(cuts, -1))
        self.dropped = np.append(self.basis.dropped[1:], np.zeros(cuts, bool))

    def as_ratios(self, logs: Floats) -> Floats:
        return np.where(self.term_columns >= 0, super().as_ratios(logs), np.nan)

    def start(self) -> Floats:
        cuts = special().logit(self.totals.cumsum()[:-1] / self.totals.sum())
        return np.append(np.zeros(self._slopes), cuts / self._unit)

    def _edges(self, estimates: Floats, coordinates: Floats) -> Floats:
        """The cuts less the index, as [level + 1, row], from -∞ to ∞."""
        cuts = np.concatenate([[-np.inf], self._unit * estimates[self._slopes :], [np.inf]])
        return cuts[:, None] - estimates[: self._slopes] @ coordinates[1:]

    def chances(self, estimates: Floats, coordinates: Floats) -> Floats:
        edges = self._edges(estimates, coordinates)
        return _between(edges[:-1], edges[1:])

    def _gradients(self, codes: Ints, coordinates: Floats) -> tuple[Floats, Floats]:
        """Of each row's lower and upper edge, as [parameter, row]."""
        cuts = np.arange(len(self.present) - 1)[:, None]
        lower, upper = (np.vstack([-coordinates[1:], self._unit * (cuts == at)]) for at in (codes - 1, codes))
        return lower, upper

    def _slopes_in_edges(self, estimates: Floats, codes: Ints, coordinates: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's edges, as [2, row], its chance, and the slope of the chance's logarithm in each edge."""
        edges = self._edges(estimates, coordinates)[[codes, codes + 1], np.arange(len(codes))]
        chance, expit = _between(*edges), special().expit
        return edges, chance, expit(edges) * expit(-edges) / np.maximum(chance, 1e-300) * [[-1], [1]]

    def evaluate(self, estimates: Floats) -> Point:
        edges, chance, slopes = self._slopes_in_edges(estimates, self.codes, self.basis.vectors)
        gradients = self._gradients(self.codes, self.basis.vectors)
        scores = slopes[0] * gradients[0] + slopes[1] * gradients[1]
        bends = self.weights * slopes * np.tanh(edges / 2)
        information = (scores * self.weights) @ scores.T + sum((g * bend) @ g.T for g, bend in zip(gradients, bends))
        return Point(float(self.weights @ np.log(chance)), scores @ self.weights, information)

    def scores(self, codes: Ints, coordinates: Floats) -> Floats:
        _, _, slopes = self._slopes_in_edges(self.estimates, codes, coordinates)
        lower, upper = self._gradients(codes, coordinates)
        return slopes[0] * lower + slopes[1] * upper

    def margins(self) -> tuple[Floats, Ints]:
        lower, upper = self._gradients(self.codes, self.basis.vectors)
        above, below = (self.codes > 0).nonzero()[0], (self.codes < len(self.present) - 1).nonzero()[0]
        return np.vstack([-lower.T[above], upper.T[below]]), np.append(above, below)

    def formulas(self, columns: Sequence[str]) -> list[str]:
        index = linear_formula(self.coefficients[: len(columns)], columns)
        up_to = ["0", *(f"1/(1+EXP({index}-({cut!r})))" for cut in self.coefficients[len(columns) :].tolist()), "1"]
        return self._in_all_levels([f"{upper}-{lower}" for lower, upper in pairwise(up_to)])


def _between(lower: Floats, upper: Floats) -> Floats:
    """The logistic distribution's mass, as a product, since a difference would lose it in the upper tail."""
    return special().expit(upper) * special().expit(-lower) * -np.expm1(lower - upper)

"""Missing values drawn by chained equations: each incomplete column in turn, from its regression on the others."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from xlregress.stats.distributions import special
from xlregress.support.arrays import Floats, Ints

ROUNDS, DONORS = 10, 5
PRIOR = 0.05  # a ridge worth so many rows, which keeps draws sane where predictors are collinear or a level is unseen


class Column(NamedTuple):
    """`normal` draws a number. `matching` and `levels` take the value of a row that has one, and its features."""

    values: Floats  # NaN where missing
    features: Floats  # as [feature, row]: how it enters the regressions. The first is the one that is explained
    method: Literal["normal", "matching", "levels"]


class ChainedEquations:
    """`neighbours` has arrays of each row's earlier and later row in time, whose values then count as predictors."""

    def __init__(self, columns: Sequence[Column], neighbours: Sequence[Ints] = ()) -> None:
        self._columns, self._neighbours = columns, neighbours
        self._missing = [np.isnan(each.values).nonzero()[0] for each in columns]
        self._observed = [(~np.isnan(each.values)).nonzero()[0] for each in columns]
        features = np.vstack([each.features for each in columns])
        self._centres, spreads = np.nanmean(features, axis=1), np.nanstd(features, axis=1)
        self._spreads = np.where(spreads > 0, spreads, 1)
        self._features = np.nan_to_num((features - self._centres[:, None]) / self._spreads[:, None])
        self._spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *(len(each.features) for each in columns)]))]

    def draw(self, random: np.random.RandomState) -> list[Floats]:
        """For each column, values for its missing rows."""
        features, drawn = self._features.copy(), [np.zeros(0)] * len(self._columns)
        incomplete = [at for at, rows in enumerate(self._missing) if len(rows)]
        for at in incomplete:
            self._copy(features, at, random.choice(self._observed[at], len(self._missing[at])))
        for _ in range(ROUNDS if len(incomplete) > 1 or self._neighbours else 1):
            for at in incomplete:
                drawn[at] = self._redraw(features, at, random)
        return drawn

    def _copy(self, features: Floats, at: int, donors: Ints) -> Floats:
        features[self._spans[at], self._missing[at]] = features[self._spans[at], donors]
        return self._columns[at].values[donors]

    def _redraw(self, features: Floats, at: int, random: np.random.RandomState) -> Floats:
        column, span, observed, missing = self._columns[at], self._spans[at], self._observed[at], self._missing[at]
        nearby = (np.where(rows < 0, 0, features[:, rows]) for rows in self._neighbours)
        x = np.vstack([np.ones(features.shape[1]), features[: span.start], features[span.stop :], *nearby])
        known, wanted = x.take(observed, axis=1), x.take(missing, axis=1)
        if column.method == "levels":
            return self._copy(features, at, observed[_by_level(known, column.values[observed], wanted, random)])
        estimate, coefficients, scatter = _posterior(known, features[span.start, observed], random)
        if column.method == "matching":
            return self._copy(features, at, observed[_nearest(estimate @ known, coefficients @ wanted, random)])
        features[span.start, missing] = values = coefficients @ wanted + scatter * random.standard_normal(len(missing))
        return self._centres[span.start] + self._spreads[span.start] * values


def _posterior(x: Floats, y: Floats, random: np.random.RandomState) -> tuple[Floats, Floats, float]:
    """The least-squares coefficients, and a draw of the coefficients and of the errors' standard deviation."""
    gram = x @ x.T + PRIOR * np.eye(len(x))
    estimate = np.asarray(np.linalg.solve(gram, x @ y), float)
    residuals = y - estimate @ x
    scatter = float(np.sqrt(residuals @ residuals / random.chisquare(max(len(y) - len(x), 1))))
    noise = np.linalg.solve(np.linalg.cholesky(gram).T, random.standard_normal(len(x)))
    return estimate, estimate + scatter * noise, scatter


def _nearest(known: Floats, wanted: Floats, random: np.random.RandomState) -> Ints:
    """Predictive mean matching: for each wanted prediction, one of the few known ones that lie about it."""
    shuffled = random.permutation(len(known))
    order = shuffled[np.argsort(known[shuffled], kind="stable")]
    ranked, donors = known[order], min(DONORS, len(known))
    below = (donors + random.randint(2, size=len(wanted))) // 2
    first = (ranked.searchsorted(wanted) - below).clip(0, len(known) - donors)
    chosen = ranked[first + random.randint(donors, size=len(wanted))]
    # Rows with the same prediction have the same chance.
    return order[random.randint(ranked.searchsorted(chosen), ranked.searchsorted(chosen, "right"))]


def _by_level(known: Floats, codes: Floats, wanted: Floats, random: np.random.RandomState) -> Ints:
    """Rows with levels drawn from a multinomial logit. Random weights stand for the doubt about its coefficients."""
    from scipy.optimize import minimize

    _, examples, places = np.unique(codes, return_index=True, return_inverse=True)
    weights = random.standard_exponential(len(codes))
    observed = weights * (places == np.arange(len(examples))[:, None])
    # In these coordinates the search is equally steep in every direction.
    whitening = np.linalg.inv(np.linalg.cholesky((known * weights) @ known.T + PRIOR * np.eye(len(known))))
    x, ridge = whitening @ known, PRIOR * whitening @ whitening.T

    def loss(flat: Floats) -> tuple[float, Floats]:
        coefficients = flat.reshape(len(examples), -1)
        logs, pull = special().log_softmax(coefficients @ x, axis=0), coefficients @ ridge
        gradient = (weights * np.exp(logs) - observed) @ x.T + pull
        return float((pull * coefficients).sum() / 2 - (observed * logs).sum()), gradient.ravel()

    found = minimize(loss, np.zeros(len(examples) * len(x)), jac=True, method="L-BFGS-B", options={"gtol": 0.01})
    scores = found.x.reshape(len(examples), -1) @ whitening @ wanted
    return examples[(scores + random.gumbel(size=scores.shape)).argmax(axis=0)]

"""Orthonormal vectors that span the X columns. A fit that works in them keeps its digits however the X are scaled."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from xlregress.stats.exact.double_double import DoubleDouble, multiply, square_root
from xlregress.stats.exact.solver import solve, solve_roughly
from xlregress.stats.fit import NewRows
from xlregress.support.arrays import Floats, Ints, Mask, any_of

# A row whose leverage is this close to 1 decides a coefficient alone, and has no residual to judge.
FULL_LEVERAGE = 1 - 1e-10
MOST_ROWS_KEPT = 200_000  # the vectors of more take much memory, and most reports never need them


def complement_of_leverage(leverage: Floats) -> Floats:
    """1 - leverage, and NaN for a row that the fit must pass through."""
    complement = 1 - leverage
    complement[leverage > FULL_LEVERAGE] = np.nan
    return complement


class Basis:
    """It also holds the least-squares solution for Y, which is exact unless `is_rough`.

    An iterated fit corrects a rough basis as it goes, and gets one sooner.
    """

    def __init__(
        self,
        y: DoubleDouble,
        x: Sequence[DoubleDouble],
        constant: bool = True,
        weights: Floats | None = None,
        is_rough: bool = False,
    ) -> None:
        self.constant, self.weights = constant, weights
        self.columns = self._with_constant(x, y)
        if weights is not None:
            root = square_root(weights)
            self.columns = [multiply(column, root) for column in self.columns]
        self.solution = (is_rough and solve_roughly(self.columns)) or solve(self.columns, constant)
        self.rank = len(self.solution.kept)
        self.dropped: Mask = self.solution.remaining[:-1] == 0

    @cached_property
    def vectors(self) -> Floats:
        """As [kept, row], of the weighted columns. The constant's comes first."""
        return self.solution.residuals(self.columns, self.solution.kept, normalised=True)

    @cached_property
    def to_terms(self) -> Floats:
        """W, as [term, kept], such that XW is orthonormal and WWᵀ is the inverse of XᵀX."""
        kept = np.array(self.solution.kept, np.int64)
        return self.solution.directions.high[:-1].take(kept, axis=1) / np.sqrt(self.solution.remaining[kept])

    @cached_property
    def leverage(self) -> Floats:
        if "vectors" in vars(self) or len(self.columns[0].high) <= MOST_ROWS_KEPT:
            leverage = np.einsum("ij,ij->j", self.vectors, self.vectors)
        else:
            leverage = self.solution.leverage(self.columns)
        leverage[leverage > FULL_LEVERAGE] = 1.0
        return leverage

    def vectors_at(self, rows: Ints) -> Floats:
        if "vectors" in vars(self):
            return self.vectors[:, rows]
        return self.solution.residuals([each.take(rows) for each in self.columns], self.solution.kept, normalised=True)

    @property
    def spreads(self) -> Floats:
        """The norm of each X column about its mean, or about 0 with no constant."""
        return np.linalg.norm(self.solution.loadings[int(self.constant) :, int(self.constant) : -1], axis=0)

    @property
    def standardised_slopes(self) -> Floats:
        """As `to_terms`, for X columns with a spread of 1."""
        return self.to_terms[int(self.constant) :] * self.spreads[:, None]

    def coordinates(self, new: NewRows) -> Floats:
        """As [kept, row]; NaN for a row that breaks the relation that made a column redundant."""
        coordinates = self.solution.residuals(self._new_columns(new), self.solution.kept, normalised=True)
        coordinates[:, ~self._is_estimable(new)] = np.nan
        return coordinates

    def least_squares_predictions(self, new: NewRows) -> Floats:
        return np.where(self._is_estimable(new), 0.0 - self.solution.residuals(self._new_columns(new), [-1])[0], np.nan)

    def is_remote(self, new: NewRows) -> Mask:
        """Which rows lie further out than any of ours, or break a relation among the columns."""
        furthest = (self.leverage if self.weights is None else self.leverage / self.weights).max()
        return ((self.coordinates(new) ** 2).sum(axis=0) > furthest * (1 + 1e-9)) | ~self._is_estimable(new)

    def causes(self, term: int) -> list[int]:
        """The terms that determine a dropped one."""
        shares = np.abs(self.solution.directions.high[:-1, term]) * self.solution.norms[:-1]
        return [other for other in (shares > 1e-12 * shares[term]).nonzero()[0].tolist() if other != term]

    def _is_estimable(self, new: NewRows) -> Mask:
        if not (dropped := np.flatnonzero(self.dropped).tolist()):
            return np.ones(new.size, bool)
        columns, rows = self._new_columns(new), len(self.columns[0].high)
        typical = self.solution.norms / math.sqrt(rows if self.weights is None else self.weights.sum())
        relations = np.abs(self.solution.directions.high[:, dropped].T)
        sizes = relations @ (np.abs([column.high for column in columns]) + typical[:, None])
        return ~any_of(np.abs(self.solution.residuals(columns, dropped)) > 1e-9 * sizes)

    def _new_columns(self, new: NewRows) -> list[DoubleDouble]:
        return self._with_constant(new.x, DoubleDouble(np.zeros(new.size)))

    def _with_constant(self, x: Sequence[DoubleDouble], y: DoubleDouble) -> list[DoubleDouble]:
        return [DoubleDouble(np.ones(len(y.high))), *x, y] if self.constant else [*x, y]

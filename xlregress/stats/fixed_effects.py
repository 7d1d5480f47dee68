"""Least squares with a level for each group. The groups' means are taken out, so no dummy is ever formed."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from xlregress.stats.basis import complement_of_leverage
from xlregress.stats.corrected_line import CorrectedLine
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import NewRows, Unfittable, statistic
from xlregress.stats.hypothesis_tests import FTest, f_test
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.sandwich import Sandwich
from xlregress.stats.within import Grouping
from xlregress.support.arrays import Floats, Ints, Mask


class FixedEffectsFit(CorrectedLine):
    """`x[absorbed]` holds the groups' codes. The terms are the other X; the basis has a constant and every X."""

    headline = ("observations", "within_r_square", "r_square", "standard_error", "groups")
    constant = False

    def __init__(
        self,
        y: DoubleDouble,
        x: Sequence[DoubleDouble],
        absorbed: int,
        weights: Floats | None,
        confidence: float,
        robust_errors: Sandwich | None,
    ) -> None:
        self.y, self.x, self.absorbed, self.weights = y, x, absorbed, weights
        self.confidence, self.robust_errors = confidence, robust_errors
        self.grouping = Grouping(x[absorbed].high, weights)
        y_within, *x_within = map(self.grouping.within, (y, *x))
        first = self.grouping.first
        self._means = [each.high[first] - within.high[first] for each, within in zip((y, *x), (y_within, *x_within))]
        self._within = LeastSquares(y_within, x_within, weights=weights)
        self.basis, self.term_columns = self._within.basis, np.delete(np.arange(len(x)), absorbed)
        self.coefficients = self._within.coefficients[self.term_columns + 1]
        self.dropped = self._within.dropped[self.term_columns + 1]
        if self.dropped.all():
            raise Unfittable(
                "No X varies within the groups of {x}, so there is no slope. Add one that does.", [absorbed]
            )
        if self.df_residual < 1:
            raise Unfittable("The groups of {x} have too few rows to leave an error. Add rows to them.", [absorbed])

    @statistic("model", "Groups")
    def groups(self) -> int:
        return len(self.grouping.codes)

    @cached_property
    def df_residual(self) -> int:
        return self.observations - self.groups - self._within.df_regression

    @cached_property
    def ss_residual(self) -> float:
        return self._within.ss_residual

    @cached_property
    def ss_total(self) -> float:
        return self._pooled.ss_total

    @statistic("model", "Adjusted R Square")
    def adjusted_r_square(self) -> float:
        return 1 - (1 - self.r_square) * (self.observations - 1) / self.df_residual

    @statistic("model", "Within R Square")
    def within_r_square(self) -> float:
        return self._within.r_square

    @statistic("model", "Equal Levels F")
    def equal_levels(self) -> float:
        return self._levels_test.f

    @statistic("model", "Equal Levels P-value")
    def equal_levels_p(self) -> float:
        return self._levels_test.p_value

    @cached_property
    def residuals(self) -> Floats:
        return self._within.residuals

    @statistic("rows", "Leverage", diagnostic=True)
    def leverage(self) -> Floats:
        shares = (1 if self.weights is None else self.weights) / self.grouping.sizes[self.grouping.of_rows]
        return shares + (self.basis.vectors[1:] ** 2).sum(axis=0)

    @cached_property
    def levels(self) -> Floats:
        """Each group's own intercept."""
        return self._means[0] - self._within.coefficients[1:] @ np.array(self._means[1:])

    @property
    def effects(self) -> Floats:
        return self._within.effects[1:]

    @cached_property
    def error_root(self) -> Floats:
        if not self.robust_errors or self._within.exact:
            return self.standard_error * np.eye(len(self.effects))
        return self.robust_errors.root(
            self.basis.vectors[1:],
            self._within.weighted_residuals,
            lambda: complement_of_leverage(self.leverage),
            self.observations - self.df_residual,
        )

    @cached_property
    def covariance_root(self) -> Floats:
        return self.basis.to_terms[self.term_columns + 1, 1:] @ self.error_root

    def index(self, new: NewRows) -> Floats:
        groups, within = self._in_groups(new)
        return self._means[0][groups] + self._within.index(within)

    def index_errors(self, new: NewRows) -> Floats:
        """The error of a group's mean is the classical one, since no cluster can measure its own."""
        groups, within = self._in_groups(new)
        of_slopes = self.error_root.T @ self.basis.coordinates(within)[1:]
        return np.vstack([of_slopes, self.standard_error / np.sqrt(self.grouping.sizes[groups])])

    def is_remote(self, new: NewRows) -> Mask:
        return self.basis.is_remote(self._in_groups(new)[1])

    def _in_groups(self, new: NewRows) -> tuple[Ints, NewRows]:
        """Each row's group, and its X about that group's means; NaN if the fit has no such group."""
        codes = new.x[self.absorbed].high
        groups = self.grouping.codes.searchsorted(codes).clip(max=self.groups - 1)
        is_known = self.grouping.codes[groups] == codes
        x = (np.where(is_known, each.high - means[groups], np.nan) for each, means in zip(new.x, self._means[1:]))
        return groups, new._replace(x=list(map(DoubleDouble, x)))

    @cached_property
    def _pooled(self) -> LeastSquares:
        return LeastSquares(self.y, [self.x[at] for at in self.term_columns], weights=self.weights)

    @cached_property
    def _levels_test(self) -> FTest:
        ss, df = self.ss_residual, self.df_residual
        return f_test(self._pooled.ss_residual - ss, self._pooled.df_residual - df, ss, df)

"""One least-squares fit and the statistics of the ToolPak's report."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from xlregress.stats import distributions
from xlregress.stats.basis import Basis, complement_of_leverage
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import NewRows, statistic
from xlregress.stats.hypothesis_tests import joint_test
from xlregress.stats.linear_index import LinearIndex
from xlregress.stats.pivotal_rows import PivotalRow, find_pivotal, most_influential
from xlregress.stats.sandwich import AllowsSandwich, Sandwich
from xlregress.support.arrays import Floats, ratio, ratios


class LeastSquares(AllowsSandwich, LinearIndex):
    headline = ("observations", "r_square", "adjusted_r_square", "standard_error", "f", "significance_f")

    def __init__(
        self,
        y: DoubleDouble,
        x: Sequence[DoubleDouble],
        constant: bool = True,
        weights: Floats | None = None,
        confidence: float = 95,
        robust_errors: str | Sandwich | None = None,
        is_rough: bool = False,
    ) -> None:
        self.y, self.x, self.constant, self.weights = y, x, constant, weights
        self.confidence, self.robust_errors = confidence, Sandwich.of(robust_errors)
        self.basis = Basis(y, x, constant, weights, is_rough)
        self.solution, self.rank, self.dropped = self.basis.solution, self.basis.rank, self.basis.dropped
        self.coefficients = 0.0 - self.solution.directions.high[:-1, -1]
        self.exact = bool(self.solution.remaining[-1] == 0)

    @statistic("model", "Regression df")
    def df_regression(self) -> int:
        return self.rank - self.constant

    @statistic("model", "Residual df")
    def df_residual(self) -> int:
        return self.observations - self.rank

    @statistic("model", "Total df")
    def df_total(self) -> int:
        return self.observations - self.constant

    @statistic("model", "Multiple R")
    def multiple_r(self) -> float:
        return math.sqrt(self.r_square)

    @statistic("model", "R Square")
    def r_square(self) -> float:
        return ratio(self.ss_regression, self.ss_total)

    @statistic("model", "Adjusted R Square")
    def adjusted_r_square(self) -> float:
        # In this form a value near 0 keeps its digits, which 1 - (1 - R²)·… would lose.
        return ratio(self.ss_regression - self.df_regression * self.ms_residual, self.ss_total)

    @statistic("model", "Standard Error")
    def standard_error(self) -> float:
        return math.sqrt(self.ms_residual)

    @statistic("model", "Regression SS")
    def ss_regression(self) -> float:
        return math.fsum([effect * effect for effect in self.effects.tolist()[int(self.constant) :]])

    @statistic("model", "Residual SS")
    def ss_residual(self) -> float:
        return float(self.solution.remaining[-1])

    @statistic("model", "Total SS")
    def ss_total(self) -> float:
        return self.ss_regression + self.ss_residual

    @statistic("model", "Regression MS")
    def ms_regression(self) -> float:
        return ratio(self.ss_regression, self.df_regression)

    @statistic("model", "Residual MS")
    def ms_residual(self) -> float:
        return ratio(self.ss_residual, self.df_residual)

    @statistic("model", "F")
    def f(self) -> float:
        """With robust errors, this is the Wald statistic of the same hypothesis: that every slope is 0."""
        if not self.robust_errors:
            return ratio(self.ms_regression, self.ms_residual)
        return joint_test(self, self.solution.kept[int(self.constant) :]).f

    @statistic("model", "Significance F")
    def significance_f(self) -> float:
        return distributions.f_p_value(self.f, self.df_regression, self.df_inference)

    @statistic("rows", "Predicted")
    def predicted(self) -> Floats:
        return self.y.high - self.residuals

    @statistic("rows", "Residuals", key="residual")
    def residuals(self) -> Floats:
        return self.weighted_residuals if self.weights is None else self.weighted_residuals / self.weights**0.5

    @statistic("rows", "Standard Residuals", key="standard_residual")
    def standard_residuals(self) -> Floats:
        """These are the ToolPak's: scaled by the total df, with no regard to leverage."""
        return ratios(self.weighted_residuals, math.sqrt(self.ss_residual / self.df_total))

    @statistic("rows", "Leverage", diagnostic=True)
    def leverage(self) -> Floats:
        return self.basis.leverage

    @property
    def centred_r_square(self) -> float:
        """Against Y's mean, even with a zero constant; then it may be negative."""
        gaps = self.y.high - np.average(self.y.high, weights=self.weights)
        total = float(gaps @ (gaps if self.weights is None else gaps * self.weights))
        return 1 - self.ss_residual / total if np.ptp(self.y.high) else math.nan

    @cached_property
    def weighted_residuals(self) -> Floats:
        """Residuals times the root of their weights: those that share one variance."""
        if self.exact:
            return np.zeros(self.observations)
        return self.solution.residuals(self.basis.columns, [-1])[0]

    @cached_property
    def one_minus_leverage(self) -> Floats:
        """NaN where that is 0."""
        return complement_of_leverage(self.leverage)

    @property
    def df_classical(self) -> float:
        return self.df_residual

    @property
    def scatter(self) -> float:
        return self.standard_error

    @property
    def effects(self) -> Floats:
        return self.solution.loadings[:, -1]

    @cached_property
    def error_root(self) -> Floats:
        if not self.robust_errors or self.exact or not self.rank:
            return self.standard_error * np.eye(self.rank)
        return self.robust_errors.root(self.basis.vectors, self.weighted_residuals, lambda: self.one_minus_leverage)

    @cached_property
    def covariance_root(self) -> Floats:
        if self.robust_errors:
            return self.basis.to_terms @ self.error_root
        return self.basis.to_terms * self.standard_error

    def index(self, new: NewRows) -> Floats:
        return self.basis.least_squares_predictions(new)

    def pivotal_row(self) -> PivotalRow | None:
        """Changes are measured in the standard errors of the fit without the row, which a wild row does not inflate."""
        if self.exact or self.df_residual < 2 or not self.rank:
            return None
        deleted, to_terms = np.nan_to_num(self.weighted_residuals / self.one_minus_leverage), self.basis.to_terms
        rows = most_influential(deleted**2 * self.leverage)
        rows = rows[self.leverage[rows] < 1]
        pulls = to_terms @ self.basis.vectors_at(rows)
        left = np.maximum(self.ss_residual - deleted[rows] * self.weighted_residuals[rows], 1e-14 * self.ss_residual)
        factors = (to_terms**2).sum(axis=1)[:, None] + pulls**2 / self.one_minus_leverage[rows]
        errors = np.sqrt(factors * left / (self.df_residual - 1))
        is_slope = np.arange(len(to_terms)) >= self.constant
        least = distributions.t_critical(95, self.df_residual - 1)
        return find_pivotal(rows, self.coefficients, is_slope, pulls * deleted[rows], errors, least)

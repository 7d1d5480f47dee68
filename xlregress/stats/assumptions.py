"""Tests of what least squares assumes, on the weighted residuals. docs/statistics.md has the definitions."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlregress.stats import distributions
from xlregress.stats.auxiliary import added_test, beyond, explained, r_square_test
from xlregress.stats.basis import Basis
from xlregress.stats.durbin_watson import durbin_watson_bounds, durbin_watson_p_value
from xlregress.stats.fit import statistic
from xlregress.stats.hypothesis_tests import ChiSquareTest, FTest, chi_square_test, f_test
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.row_order import RowOrder
from xlregress.stats.sandwich import Sandwich
from xlregress.stats.shapiro_wilk import shapiro_wilk
from xlregress.support.arrays import Floats, Ints, Mask, ratio, ratios
from xlregress.support.limits import MOST_CELLS, MOST_X_COLUMNS

MOST_SHAPIRO_ROWS = 5000  # the p-value's approximation holds no further
MOST_WHITE_COLUMNS, MOST_WHITE_PRODUCTS = 1400, 3e10  # about a second's work
_NO_CHI_SQUARE, _NO_F = ChiSquareTest(math.nan, 0, math.nan), FTest(math.nan, 0, 0, math.nan)


class Part(NamedTuple):
    """What a fit to some of the rows leaves."""

    ss: float
    df: int


class AssumptionTests(LeastSquares):
    """A subclass that knows more of the rows overrides the first five properties."""

    @cached_property
    def order(self) -> RowOrder:
        return RowOrder.as_they_lie(self.observations)

    @property
    def lags(self) -> int:
        return max(self.order.usual_lags, 1)

    @property
    def has_lagged_y(self) -> bool:
        return False

    @property
    def sort_key(self) -> Floats:
        """What sorts the rows for Goldfeld-Quandt."""
        return self.x[0].high if len(self.x) == 1 else self.standard_fitted

    @property
    def middle_rows(self) -> int:
        """Those that Goldfeld-Quandt omits: about a fifth, so that the two ends are of one size."""
        each_end = max(round(0.4 * self.observations), min(self.rank + 2, self.observations // 2))
        return self.observations - 2 * each_end

    @cached_property
    def _scaled(self) -> Floats:
        """The residuals over their root mean square, so that no power of them overflows."""
        return self.weighted_residuals / (math.sqrt(self.ss_residual / self.observations) or 1.0)

    @cached_property
    def _in_order(self) -> Floats:
        return self.order.sorted(self._scaled)

    @cached_property
    def _root_weights(self) -> Floats | float:
        return 1.0 if self.weights is None else np.sqrt(self.weights)

    @cached_property
    def standard_fitted(self) -> Floats:
        """The fitted values about their mean, or about 0 with a zero constant, scaled to at most 1."""
        first = int(self.constant)
        if self.ss_regression <= 1e-24 * self.ss_total:
            return np.zeros(self.observations)
        fitted = self.effects[first:] @ self.basis.vectors[first:] / self._root_weights
        return fitted / np.abs(fitted).max()

    @cached_property
    def unweighted_basis(self) -> Basis:
        """Of the X and a constant."""
        return self.basis if self.constant and self.weights is None else Basis(self.y, self.x)

    # The shape of the fit

    def test_of_adding(self, columns: Floats, errors: Sandwich | None = None) -> FTest:
        """For further X, as [column, row]."""
        if self.exact:
            return _NO_F
        directions = beyond(self.basis.vectors, columns * self._root_weights)
        return added_test(directions, self._scaled, self.rank, lambda: self.leverage, errors)

    @property
    def reset_columns(self) -> Floats:
        squares = self.standard_fitted**2
        return np.array([squares, squares * self.standard_fitted])

    @cached_property
    def reset_test(self) -> FTest:
        return self.test_of_adding(self.reset_columns)

    @statistic("model", "RESET", diagnostic=True)
    def reset(self) -> float:
        return self.reset_test.f

    @statistic("model", "RESET P-value", diagnostic=True)
    def reset_p(self) -> float:
        return self.reset_test.p_value

    @cached_property
    def lack_of_fit_test(self) -> FTest:
        """The test against the pure error among rows with the same X."""
        groups, count = _same_rows([column.high for column in self.x], self.observations)
        if count == self.observations:
            return FTest(math.nan, count - self.rank, 0, math.nan)
        weights = np.ones(self.observations) if self.weights is None else self.weights
        means = (np.bincount(groups, weights * self.residuals) / np.bincount(groups, weights))[groups]
        pure = float(weights @ (self.residuals - means) ** 2)
        pure = pure if pure > 1e-24 * self.ss_residual else 0.0
        return f_test(float(weights @ means**2), count - self.rank, pure, self.observations - count)

    @statistic("model", "Lack of Fit F", diagnostic=True)
    def lack_of_fit(self) -> float:
        return self.lack_of_fit_test.f

    @statistic("model", "Lack of Fit P-value", diagnostic=True)
    def lack_of_fit_p(self) -> float:
        return self.lack_of_fit_test.p_value

    def chow_test(self, is_later: Mask) -> FTest:
        """Of one fit against a fit for each of two periods."""
        earlier, later = self._part((~is_later).nonzero()[0]), self._part(is_later.nonzero()[0])
        ss, df = earlier.ss + later.ss, earlier.df + later.df
        return f_test(float(self._scaled @ self._scaled) - ss, self.df_residual - df, ss, df)

    def _part(self, rows: Ints) -> Part:
        rows = np.sort(rows)  # to go through memory once
        residuals, vectors = self._scaled[rows], self.basis.vectors
        found, total = explained(lambda at: vectors.take(rows[at], axis=1), residuals), float(residuals @ residuals)
        return Part(total - found.ss if total - found.ss > 1e-12 * total else 0.0, len(residuals) - found.rank)

    # Equal spread

    @cached_property
    def breusch_pagan_test(self) -> ChiSquareTest:
        """This is Koenker's studentized form."""
        squares = self._scaled**2
        if np.ptp(squares) <= 1e-9 or not self.df_regression or self.unweighted_basis.rank < 2:
            return _NO_CHI_SQUARE
        effects = self.unweighted_basis.vectors[1:] @ (squares - squares.mean())
        return chi_square_test(float(effects @ effects / squares.var()), len(effects))

    @statistic("model", "Breusch-Pagan", diagnostic=True)
    def breusch_pagan(self) -> float:
        return self.breusch_pagan_test.chi_square

    @statistic("model", "Breusch-Pagan P-value", diagnostic=True)
    def breusch_pagan_p(self) -> float:
        return self.breusch_pagan_test.p_value

    @cached_property
    def full_white_test(self) -> ChiSquareTest:
        """On the X, their squares and their products. It is undefined if those are too many."""
        rank = self.unweighted_basis.rank
        count = rank * (rank + 1) // 2
        if count > MOST_WHITE_COLUMNS or self.observations * count**2 > MOST_WHITE_PRODUCTS:
            return _NO_CHI_SQUARE
        return self._against_products(self.unweighted_basis.vectors)

    @cached_property
    def short_white_test(self) -> ChiSquareTest:
        """On the fitted values and their squares."""
        constant = np.full((1, self.observations), self.observations**-0.5)
        return self._against_products(np.vstack([constant, beyond(constant, self.standard_fitted[None])]))

    def _against_products(self, vectors: Floats) -> ChiSquareTest:
        def products(rows: slice) -> Floats:
            block = vectors[:, rows] * self.observations**0.25
            return np.vstack([block[at] * block[at:] for at in range(len(block))])

        return r_square_test(products, self._scaled**2)

    @property
    def white_test(self) -> ChiSquareTest:
        return self.short_white_test if math.isnan(self.full_white_test.chi_square) else self.full_white_test

    @statistic("model", "White", diagnostic=True)
    def white(self) -> float:
        return self.white_test.chi_square

    @statistic("model", "White P-value", diagnostic=True)
    def white_p(self) -> float:
        return self.white_test.p_value

    @cached_property
    def goldfeld_quandt_test(self) -> FTest:
        if self.exact or not np.ptp(key := self.sort_key):
            return _NO_F
        ranked, lowest = _stable_order(key), (self.observations - self.middle_rows) // 2
        lower, upper = self._part(ranked[:lowest]), self._part(ranked[lowest + self.middle_rows :])
        # As in the textbooks, each end loses a df for every coefficient, even one that is redundant there.
        lower_df = max(lowest - self.rank, 0)
        return f_test(upper.ss, max(self.observations - self.middle_rows - lowest - self.rank, 0), lower.ss, lower_df)

    @statistic("model", "Goldfeld-Quandt", diagnostic=True)
    def goldfeld_quandt(self) -> float:
        return self.goldfeld_quandt_test.f

    @statistic("model", "Goldfeld-Quandt P-value", diagnostic=True)
    def goldfeld_quandt_p(self) -> float:
        return self.goldfeld_quandt_test.p_value

    @cached_property
    def arch_lm_test(self) -> ChiSquareTest:
        if not self._can_lag:
            return _NO_CHI_SQUARE
        squares, rows = self._in_order**2, (self.order.rows_before >= self.lags).nonzero()[0]
        earlier, steps = squares / math.sqrt(len(rows)), np.arange(self.lags + 1)[:, None]

        def columns_in(at: slice) -> Floats:
            columns = earlier[rows[at] - steps]
            columns[0] = len(rows) ** -0.5  # the constant, in place of lag 0
            return columns

        return r_square_test(columns_in, squares[rows])

    @statistic("model", "ARCH-LM", diagnostic=True)
    def arch_lm(self) -> float:
        return self.arch_lm_test.chi_square

    @statistic("model", "ARCH-LM P-value", diagnostic=True)
    def arch_lm_p(self) -> float:
        return self.arch_lm_test.p_value

    # Independence

    @statistic("model", "Durbin-Watson", diagnostic=True)
    def durbin_watson(self) -> float:
        """A lag of Y among the X draws it towards 2, so then it is withheld."""
        if self.has_lagged_y:
            return math.nan
        steps = np.diff(self.order.sorted(self.weighted_residuals))
        return ratio(float(steps @ steps), self.ss_residual)

    @statistic("model", "Durbin-Watson P-value", diagnostic=True)
    def durbin_watson_p(self) -> float:
        return durbin_watson_p_value(self.durbin_watson, self.order.sorted(self.basis.vectors))

    @cached_property
    def _bounds(self) -> tuple[float, float]:
        if math.isnan(self.durbin_watson):
            return math.nan, math.nan
        return durbin_watson_bounds(self.observations, self.rank, self.constant, self.significance_level)

    @statistic("model", "Durbin-Watson dL", diagnostic=True)
    def durbin_watson_lower(self) -> float:
        return self._bounds[0]

    @statistic("model", "Durbin-Watson dU", diagnostic=True)
    def durbin_watson_upper(self) -> float:
        return self._bounds[1]

    @property
    def _can_lag(self) -> bool:
        is_small = self.lags <= MOST_X_COLUMNS and self.lags * self.observations <= MOST_CELLS
        return not self.exact and 0 < self.lags < self.order.longest and is_small

    @cached_property
    def breusch_godfrey_test(self) -> ChiSquareTest:
        if not self._can_lag or self.lags >= self.df_residual:
            return _NO_CHI_SQUARE
        residuals, vectors = self._in_order, self.order.sorted(self.basis.vectors)
        lagged = np.array([self.order.lagged(residuals, lag) for lag in range(1, self.lags + 1)])
        lagged = (lagged - lagged @ vectors.T @ vectors) / math.sqrt(self.observations)
        return chi_square_test(explained(lambda at: lagged[:, at], residuals).ss, self.lags)

    @statistic("model", "Breusch-Godfrey", diagnostic=True)
    def breusch_godfrey(self) -> float:
        return self.breusch_godfrey_test.chi_square

    @statistic("model", "Breusch-Godfrey P-value", diagnostic=True)
    def breusch_godfrey_p(self) -> float:
        return self.breusch_godfrey_test.p_value

    def autocorrelations(self, count: int) -> Floats:
        """At lags 1 to `count`."""
        centred = self._in_order - self._in_order.mean()
        products = [centred @ self.order.lagged(centred, lag) for lag in range(1, count + 1)]
        return ratios(np.array(products), centred @ centred)

    def pairs(self, count: int) -> Floats:
        """How many pairs of rows lie 1 to `count` apart."""
        return np.array([np.maximum(self.order.runs - lag, 0).sum() for lag in range(1, count + 1)], float)

    @cached_property
    def ljung_box_test(self) -> ChiSquareTest:
        if not self._can_lag:
            return _NO_CHI_SQUARE
        total = float((self.autocorrelations(self.lags) ** 2 / self.pairs(self.lags)).sum())
        return chi_square_test(self.observations * (self.observations + 2) * total, self.lags)

    @statistic("model", "Ljung-Box", diagnostic=True)
    def ljung_box(self) -> float:
        return self.ljung_box_test.chi_square

    @statistic("model", "Ljung-Box P-value", diagnostic=True)
    def ljung_box_p(self) -> float:
        return self.ljung_box_test.p_value

    # Normality

    @cached_property
    def _shapiro(self) -> tuple[float, float]:
        residuals = self.standard_residuals
        if self.exact or not 3 <= len(residuals) <= MOST_SHAPIRO_ROWS or np.ptp(residuals) < 1e-9:
            return math.nan, math.nan
        return shapiro_wilk(residuals)

    @statistic("model", "Shapiro-Wilk", diagnostic=True)
    def shapiro_wilk(self) -> float:
        return self._shapiro[0]

    @statistic("model", "Shapiro-Wilk P-value", diagnostic=True)
    def shapiro_wilk_p(self) -> float:
        return self._shapiro[1]

    @statistic("model", "Jarque-Bera", diagnostic=True)
    def jarque_bera(self) -> float:
        if np.ptp(self._scaled) < 1e-9:
            return math.nan
        standard = (self._scaled - self._scaled.mean()) / self._scaled.std()
        squares, rows = standard**2, self.observations
        skewness, kurtosis = squares @ standard / rows, squares @ squares / rows
        return float(rows / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4))

    @statistic("model", "Jarque-Bera P-value", diagnostic=True)
    def jarque_bera_p(self) -> float:
        return distributions.chi_square_p_value(self.jarque_bera, 2)


def _stable_order(key: Floats) -> Ints:
    """A stable sort takes five times as long, and matters only where there are ties."""
    ranked = np.argsort(key)
    return ranked if np.diff(key[ranked]).all() else np.argsort(key, kind="stable")


def _same_rows(columns: Sequence[Floats], rows: int) -> tuple[Ints, int]:
    """A number for each row, equal where all the columns are, and how many different ones there are."""
    groups, count = np.zeros(rows, np.int64), 1
    for column in columns:
        if count < rows:
            values, codes = np.unique(column, return_inverse=True)
            distinct, groups = (
                np.unique(groups * len(values) + codes, return_inverse=True) if count > 1 else (values, codes)
            )
            count = len(distinct)
    return groups, count

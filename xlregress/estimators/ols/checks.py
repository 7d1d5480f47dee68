"""One verdict for each assumption of least squares, from all the tests that bear on it.

An assumption's p-value is the least of its tests' times their number. It is doubted below half the significance
level, so that all the checks together raise few more false alarms than a single test would.
"""

import math
from collections.abc import Mapping
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from xlregress.design.factor import Factor, power
from xlregress.design.formula import Term
from xlregress.design.matrix import Design
from xlregress.estimators.claims import base_and_power, has_two_values
from xlregress.estimators.ols.fit import OlsFit
from xlregress.estimators.unusual_rows import outliers
from xlregress.stats import distributions
from xlregress.stats.sandwich import NEWEY_WEST, Sandwich
from xlregress.support.arrays import Floats, Ints

MOST_CURVES_TRIED = 20
MOST_TERMS_CROSSED, MOST_PRODUCT_COLUMNS, MOST_PRODUCT_CELLS = 6, 12, 30_000_000
ROWS_PER_DF = 5  # with fewer, n·R² is far from χ²
SEASONS = {1: 12, 3: 4}  # in a year, by the months in a step


class Check(NamedTuple):
    test: str  # the one that speaks most against the assumption
    p_value: float  # NaN if none can be made
    is_doubted: bool


class Bend(NamedTuple):
    """The next power of an X, which the model lacks."""

    base: Factor
    power: int
    column: Floats


class Checks:
    def __init__(self, design: Design, fit: OlsFit) -> None:
        self.design, self.fit = design, fit

    def _check(self, tests: Mapping[str, float]) -> Check:
        made = {name: p_value for name, p_value in tests.items() if not math.isnan(p_value)}
        if not made or self.fit.df_residual < 2:
            return Check("", math.nan, False)
        test = min(made, key=made.__getitem__)
        p_value = min(made[test] * len(made), 1.0)
        return Check(test, p_value, p_value < self.fit.significance_level / 2)

    @cached_property
    def is_binary(self) -> bool:
        """Then the errors cannot be normal or of equal spread, and no test is needed to say so."""
        y = self.design.y_values
        return len(y) > 2 and has_two_values(y)

    @cached_property
    def outliers(self) -> Ints:
        """The few rows, if any, that lie further from the fit than the furthest of so many should."""
        fit = self.fit
        if self.is_binary or fit.exact:
            return np.zeros(0, np.int64)
        return outliers(fit.studentized_residuals, fit.df_residual, fit.significance_level)

    @cached_property
    def origin(self) -> Check:
        """Whether a fit with a zero constant needs one."""
        return self._check(
            {} if self.fit.constant else {"t test": self._p_of_adding(np.ones((1, len(self.design.rows))))}
        )

    @cached_property
    def independence(self) -> Check:
        fit = self.fit
        if not fit.timeline:
            return self._check({})
        if len(fit.order.runs) > 1:
            # A dummy for each group makes its residuals alternate, so only likeness counts.
            pairs = fit.pairs(1)[0]
            z = fit.autocorrelations(1)[0] * fit.observations / math.sqrt(pairs) if pairs else math.nan
            return self._check({"autocorrelation within groups": distributions.normal_cdf(-z)})
        tests = {"Durbin-Watson": fit.durbin_watson_p, "Breusch-Godfrey": fit.breusch_godfrey_p}
        return self._check(tests | {"autocorrelation a year apart": self.season_p})

    @cached_property
    def season_p(self) -> float:
        fit = self.fit
        calendar = fit.timeline.calendar if fit.timeline else None
        lag = SEASONS.get(int(calendar.step), 0) if calendar and calendar.scale.unit == "month" else 0
        if not lag or fit.observations < 2 * lag or len(fit.order.runs) > 1:
            return math.nan
        heights = fit.autocorrelations(lag)
        # A likeness that only fades with the lag is no season.
        z = heights[-1] * fit.observations / math.sqrt(fit.observations - lag)
        return distributions.normal_cdf(-z) if heights[-1] > heights[lag // 2 - 1] else 1.0

    @cached_property
    def spread(self) -> Check:
        fit = self.fit
        if self.is_binary:
            return self._check({})
        most_df, count = max(fit.observations / ROWS_PER_DF, 2), fit.rank * (fit.rank + 1) // 2
        white = fit.white_test if count - 1 <= most_df else fit.short_white_test
        tests = {"White" if count - 1 <= most_df else "White, on the fitted values": white.p_value}
        if fit.df_regression <= most_df and fit.rank <= 100:  # beyond that they are dummies for groups
            tests["Breusch-Pagan"] = fit.breusch_pagan_p
        if fit.is_sorting_chosen:
            tests["Goldfeld-Quandt"] = fit.goldfeld_quandt_p
        if fit.timeline and len(fit.order.runs) == 1 and not self.independence.is_doubted:
            tests["ARCH-LM"] = fit.arch_lm_p
        return self._check(tests)

    @property
    def may_spread_unequally(self) -> bool:
        return self.spread.is_doubted

    @cached_property
    def _errors(self) -> Sandwich | None:
        """Unequal spread and autocorrelation can pass for a curve, unless the test allows for them."""
        fit = self.fit
        if fit.robust_errors:
            return fit.robust_errors
        if self.independence.is_doubted:
            return Sandwich(NEWEY_WEST, order=fit.order, lags=min(3 * fit.lags, fit.order.longest // 4))
        return Sandwich("hc3") if self.may_spread_unequally else None

    def _p_of_adding(self, columns: Floats) -> float:
        p_value = self.fit.test_of_adding(columns).p_value
        if self._errors and p_value < self.fit.significance_level:
            return max(p_value, self.fit.test_of_adding(columns, self._errors).p_value)
        return p_value

    @cached_property
    def _bends(self) -> list[tuple[float, Bend]]:
        """With their p-values, the least first."""
        tested = ((self._p_of_adding(bend.column[None]), bend) for bend in _next_powers(self.design))
        return sorted((each for each in tested if not math.isnan(each[0])), key=lambda each: each[0])

    def missing_term(self) -> Term | None:
        """The power or the product that would help most, if any clearly would."""
        level, products = self.fit.significance_level, _products(self.design, self.fit)
        clear = [bend for p_value, bend in self._bends[:1] if p_value * len(self._bends) < level]
        terms: dict[Term, Floats] = {(power(bend.base, bend.power),): bend.column[None] for bend in clear}
        terms |= {term: each for term, each in products.items() if self._p_of_adding(each) * len(products) < level}
        return max(terms, key=lambda term: self._gain(terms[term]), default=None)

    def _gain(self, columns: Floats) -> float:
        """The share by which they would cut the residual variance. P-values cannot rank them, as tiny ones are 0."""
        f, added, left, _ = self.fit.test_of_adding(columns)
        return 1 - (added + left) / (f * added + left)

    @cached_property
    def shape(self) -> Check:
        fit = self.fit
        if self.is_binary:
            return self._check({})
        tests = {"RESET": self._p_of_adding(fit.reset_columns)}
        if not self._errors:
            tests["lack of fit"] = fit.lack_of_fit_p
        # With one X, RESET has tried its square, unless the line is flat.
        if self._bends and (len(fit.x) > 1 or math.isnan(fit.reset_p)):
            tests["next-power test"] = self._bends[0][0] * len(self._bends)
        return self._check(tests)

    @cached_property
    def normality(self) -> Check:
        if self.is_binary:
            return self._check({})
        if math.isnan(self.fit.shapiro_wilk_p):
            return self._check({"Jarque-Bera": self.fit.jarque_bera_p})
        return self._check({"Shapiro-Wilk": self.fit.shapiro_wilk_p})

    def by_assumption(self) -> dict[str, Check]:
        """Those that could be checked."""
        checks = {
            "Right shape": self.shape,
            "Independent errors": self.independence,
            "Equal spread": self.spread,
            "Normal errors": self.normality,
        }
        return {name: check for name, check in checks.items() if check.test}


def _next_powers(design: Design) -> list[Bend]:
    highest: dict[Factor, float] = {}
    plain: dict[Factor, Floats] = {}
    for column, values in zip(design.columns, design.x_values):
        if column.levels == (None,):
            base, exponent = base_and_power(column.term[0])
            highest[base] = max(exponent, highest.get(base, 0))
            if exponent == 1 and np.ptp(values):
                plain[base] = values
    bends = []
    for base, values in list(plain.items())[:MOST_CURVES_TRIED]:
        centred, exponent = values - values.mean() if design.constant else values, int(highest[base]) + 1
        bends.append(Bend(base, exponent, (centred / np.abs(centred).max()) ** exponent))
    for base in [base for base in highest if base not in plain and highest[base] > 1][:MOST_CURVES_TRIED]:
        values = design.frame.values_and_levels(base)[0][design.used]  # a power is there without the X itself
        bends.append(Bend(base, 1, values / (np.abs(values).max() or 1.0)))
    return bends


def _products(design: Design, fit: OlsFit) -> dict[Term, Floats]:
    """The columns of each interaction that the model lacks, among its clearest terms."""
    sizes = np.nan_to_num(np.abs(fit.t_stats[fit.constant :]))
    groups = {term: group for term, group in zip(design.model.terms, design.groups()) if len(term) == 1 and group}
    clearest = sorted(groups, key=lambda term: -sizes[groups[term]].max())[:MOST_TERMS_CROSSED]
    present, products = set(map(frozenset, design.model.terms)), {}
    room = MOST_PRODUCT_CELLS // fit.observations
    for one, other in combinations(clearest, 2):
        term, count = tuple(sorted(one + other, key=design.model.factors.index)), len(groups[one]) * len(groups[other])
        is_new = frozenset(term) not in present and set(one[0].variables).isdisjoint(other[0].variables)
        if is_new and count <= min(MOST_PRODUCT_COLUMNS, room):
            room -= count
            products[term] = np.array(
                [design.x_values[a] * design.x_values[b] for a in groups[one] for b in groups[other]]
            )
    return products

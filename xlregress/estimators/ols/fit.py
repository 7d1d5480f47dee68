"""A least-squares fit with the diagnostics that need to know its design."""

from functools import cached_property

import numpy as np

from xlregress.data.sample import find_name
from xlregress.data.time.timeline import Timeline
from xlregress.design.matrix import Design
from xlregress.design.order import check_lags, row_order, rows_from, timeline_of
from xlregress.estimators.ols.elasticity import elasticities
from xlregress.estimators.robust_errors import sandwich_of
from xlregress.stats.diagnostics import Diagnostics
from xlregress.stats.fit import statistic
from xlregress.stats.hypothesis_tests import FTest
from xlregress.stats.row_order import RowOrder
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError


class OlsFit(Diagnostics):
    def __init__(self, design: Design) -> None:
        options, self._design = design.options, design
        super().__init__(design.y, design.x, design.constant, design.weights, options.confidence, sandwich_of(design))

    def check_settings(self) -> None:
        """Refuse those of the tests' settings that do not suit these rows."""
        design, options = self._design, self._design.options
        if options.lags == 0 and self.newey_west_lags is None:
            raise InputError("The tests of order need --lags of 1 or more.")
        if options.lags:
            check_lags(self.order, options.lags)
        if options.order_by is not None:
            _sorting_values(design, options.order_by)
        if options.break_at is not None:
            rows_from(design, options.break_at)
        if options.omit_middle is not None and options.omit_middle > (most := self.df_residual - self.rank - 2):
            remedy = f"Omit at most {most:,}." if most >= 0 else "There are too few rows for that."
            raise InputError(f"--omit-middle must leave {self.rank + 1:,} rows at each end. {remedy}")

    @cached_property
    def timeline(self) -> Timeline | None:
        """None if the rows have no order."""
        return timeline_of(self._design)

    @cached_property
    def order(self) -> RowOrder:
        return row_order(self._design, self.timeline)

    @property
    def lags(self) -> int:
        return self._design.options.lags or super().lags

    @property
    def has_lagged_y(self) -> bool:
        return any(each.variable == 0 and each.uses("lag") for term in self._design.model.terms for each in term)

    @property
    def is_sorting_chosen(self) -> bool:
        """Whether the user has set up Goldfeld and Quandt's test."""
        return self._design.options.order_by is not None or self._design.options.omit_middle is not None

    @property
    def sort_key(self) -> Floats:
        design = self._design
        return super().sort_key if design.options.order_by is None else _sorting_values(design, design.options.order_by)

    @property
    def middle_rows(self) -> int:
        return super().middle_rows if (omitted := self._design.options.omit_middle) is None else omitted

    @cached_property
    def break_test(self) -> FTest | None:
        if (when := self._design.options.break_at) is None:
            return None
        try:
            return self.chow_test(rows_from(self._design, when))
        except InputError:  # a group that lies on one side; the main fit was checked
            return FTest(np.nan, 0, 0, np.nan)

    @statistic("model", "Chow F")
    def chow(self) -> float | None:
        return self.break_test.f if self.break_test else None

    @statistic("model", "Chow P-value")
    def chow_p(self) -> float | None:
        return self.break_test.p_value if self.break_test else None

    @statistic("terms", "Elasticity", diagnostic=True)
    def elasticity(self) -> Floats:
        return elasticities(self._design, self)

    @statistic("terms", "Bonferroni P", diagnostic=True)
    def bonferroni_p(self) -> Floats:
        return np.where(self.is_slope, np.minimum(self.p_values * self.df_regression, 1), np.nan)


def _sorting_values(design: Design, name: str) -> Floats:
    numbers = {each.name: each.values[design.used] for each in design.sample.x if not each.levels}
    choices = numbers | dict(zip(design.names, design.x_values))
    return list(choices.values())[find_name(name, list(choices), "X of numbers")]

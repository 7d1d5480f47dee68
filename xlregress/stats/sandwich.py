"""Errors that rest on the rows' own scores, and not on the model's idea of their variance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from xlregress.stats.exact.row_blocks import over_slices
from xlregress.stats.fit import Inference, statistic
from xlregress.stats.row_order import RowOrder
from xlregress.support.arrays import Floats, Ints, Mask, ratio

NEWEY_WEST, CLUSTERED = "newey-west", "clustered"
ROUNDING = 1e-13  # of the largest variance; a direction with less has none


@dataclass(frozen=True, eq=False)
class Sandwich:
    """A kind of robust errors, with what it needs to know of the rows."""

    kind: str  # "hc0" to "hc3", NEWEY_WEST or CLUSTERED
    groups: Ints | None = None  # each row's cluster, numbered from 0 without gaps
    order: RowOrder | None = None
    lags: int | None = None
    lone_columns: Sequence[int] = ()  # the X that mark a single cluster, and -1 if the intercept does

    @classmethod
    def of(cls, kind: "str | Sandwich | None") -> "Sandwich | None":
        return cls(kind) if isinstance(kind, str) else kind

    @cached_property
    def clusters(self) -> int | None:
        return None if self.groups is None else int(self.groups.max()) + 1

    def df(self, classical: float) -> float:
        """The degrees of freedom of t and F."""
        return self.clusters - 1 if self.clusters and classical else classical

    def root(
        self, directions: Floats, sizes: Floats, one_minus_leverage: Callable[[], Floats], parameters: int = 0
    ) -> Floats:
        """A root, as [parameter, any], of the covariance of the summed scores.

        The scores are `directions` [parameter, row] times `sizes` [row]. `parameters` are all that were estimated,
        where the directions are only some of them.
        """
        rows = len(sizes)
        df, least = rows - (parameters or len(directions)), -math.inf
        if self.groups is not None and self.clusters:
            sums = np.array([np.bincount(self.groups, each * sizes) for each in directions])
            meat = sums @ sums.T * ratio(self.clusters * (rows - 1), (self.clusters - 1) * max(df, 0))
            # Few clusters, or a dummy for each, leave directions with no variance, which no test may divide by.
            least = ROUNDING * max(meat.trace(), float(np.square(directions[0] * sizes).sum()))
        elif self.kind == NEWEY_WEST:
            order = self.order or RowOrder.as_they_lie(rows)
            width = 1 + (order.usual_lags if self.lags is None else self.lags)
            # Two rows j apart share width - j windows, which gives Bartlett's weights.
            squares = (sums @ sums.T for sums in order.window_sums(directions, sizes, width))
            meat = reduce(np.add, squares) * ratio(rows, max(df, 0) * width)
        else:
            if power := {"hc2": 0.5, "hc3": 1.0}.get(self.kind):
                sizes = sizes / one_minus_leverage() ** power
            parts = over_slices(lambda at: (part := directions[:, at] * sizes[at]) @ part.T, *directions.shape)
            meat = reduce(np.add, parts) * (ratio(rows, max(df, 0)) if self.kind == "hc1" else 1)
        if np.isnan(meat).any() or meat.trace() <= least:
            return np.full_like(meat, np.nan)
        variances, axes = np.linalg.eigh(meat)
        return (axes * np.sqrt(variances.clip(min=0)))[:, variances > least]


class AllowsSandwich(Inference):
    """A fit whose errors may be robust, clustered or Newey-West."""

    robust_errors: Sandwich | None = None

    @property
    def df_classical(self) -> float:
        return math.inf

    @property
    def df_inference(self) -> float:
        return self.robust_errors.df(self.df_classical) if self.robust_errors else self.df_classical

    @cached_property
    def term_columns(self) -> Ints:
        """The X column of each coefficient, or -1."""
        return np.arange(len(self.dropped)) - self.constant

    @cached_property
    def is_unmeasured(self) -> Mask:
        """A cluster's scores sum to 0 along its own dummy, so the sandwich says nothing of that coefficient's error."""
        return np.isin(self.term_columns, self.robust_errors.lone_columns if self.robust_errors else ())

    @statistic("terms", "Standard Error", key="standard_error")
    def standard_errors(self) -> Floats:
        errors = Inference.standard_errors.func(self)
        return np.where(self.is_unmeasured, np.nan, errors) if self.clusters else errors

    @property
    def covariance(self) -> Floats:
        return np.where(self.is_unmeasured | self.is_unmeasured[:, None], np.nan, super().covariance)

    def wald(self, restrictions: Floats, targets: Floats) -> float:
        return math.nan if restrictions[:, self.is_unmeasured].any() else super().wald(restrictions, targets)

    @statistic("model", "Clusters")
    def clusters(self) -> int | None:
        return self.robust_errors.clusters if self.robust_errors else None

    @statistic("model", "Newey-West Lags")
    def newey_west_lags(self) -> int | None:
        return self.robust_errors.lags if self.robust_errors else None

"""Kernel regression and loess: at each point, a polynomial fitted to the rows near it."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, ClassVar, NamedTuple

import numpy as np

from xlregress.stats.curve_fit import CurveFit
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import NewRows, Unfittable, statistic
from xlregress.support.arrays import Floats, Ints, Mask
from xlregress.support.progress import steps

# With more distinct X than this, neighbours are pooled, so that the time grows only in step with the rows.
MOST_SITES, MOST_SITES_OF_SEVERAL, MOST_TRIAL_SITES = 2000, 5000, 500
BATCH_NUMBERS, CHECKED_ROWS, TRIAL_ROWS = 60_000, 16, 500
MOST_EXACT_FORECASTS = 50  # that are made from the rows themselves, where the fit has pooled them
FAR = 3  # interquartile ranges beyond the quartiles


class Sites(NamedTuple):
    """Rows pooled by their X."""

    x: Floats  # [site, variable]
    y: Floats
    weights: Floats
    counts: Ints
    of_rows: Ints
    is_exact: bool
    scatter: Floats | None = None  # the mean products of the rows' gaps from their site, as [pair of variables, site]

    @classmethod
    def of(cls, x: Floats, y: Floats, weights: Floats, most: int) -> "Sites":
        ranks = np.array([np.unique(column, return_inverse=True)[1] for column in x.T])
        places, cells = _places(ranks), most
        is_exact = bool(places.max() < most)
        # Cells that are even both in rank and in distance suit crowded stretches and lonely tails alike.
        positions = (
            ranks / np.maximum(ranks.max(axis=1, keepdims=True), 1) + ((x - x.min(0)) / np.ptp(x, axis=0)).T
        ) / 2
        while places.max() >= most:
            places = _places(
                (positions * (cells ** (1 / len(ranks)) * 1.3 ** (len(ranks) - 1) - 1e-9)).astype(np.int64)
            )
            cells = cells * 2 // 3
        totals = np.asarray(np.bincount(places, weights), float)
        means = np.array([np.bincount(places, weights * column) / totals for column in (y, *x.T)])
        pairs = _pairs(x.T - means[1:, places])
        scatter = None if is_exact else np.array([np.bincount(places, weights * each) / totals for each in pairs])
        return cls(means[1:].T, means[0], totals, np.bincount(places), places, is_exact, scatter)


def _pairs(gaps: Floats) -> list[Floats]:
    """The squares and the products."""
    return [one * other for one, other in combinations_with_replacement(gaps, 2)]


def _fill_terms(terms: Floats, x: Floats, points: Floats, reach: Floats) -> None:
    """As [term, point, site]: 1, the gaps in units of the point's reach, and their pairs, as far as there is room."""
    count = x.shape[1]
    terms[0], gaps = 1, terms[1 : 1 + count]
    for term, column, point in zip(gaps, x.T.copy(), points.T):
        np.divide(column - point[:, None], reach, out=term)
    for term, (one, other) in zip(terms[1 + count :], combinations_with_replacement(gaps, 2)):
        np.multiply(one, other, out=term)


def _places(codes: Ints) -> Ints:
    places = codes[0]
    for column in codes:
        places = np.unique(places * (column.max() + 1) + column, return_inverse=True)[1]
    return places


class Smooth(NamedTuple):
    """At each of some points."""

    values: Floats
    shape: Floats  # the coefficients of the gaps and of their pairs, as [point, term]
    own_share: Floats  # of a row of weight 1 that lies at the point
    variances: Floats  # of the values, over that of such a row


class LocalFit(CurveFit):
    headline: ClassVar[Sequence[str]] = ("observations", "r_square", "standard_error", "edf", "cv_mse")

    def __init__(
        self,
        y: DoubleDouble,
        x: Sequence[DoubleDouble],
        weights: Floats | None,
        confidence: float,
        degree: int,
        width: float | None,
    ) -> None:
        self.y, self.confidence, self.degree = y, confidence, degree
        self.weights = np.ones(self.observations) if weights is None else weights
        columns = np.array([each.high for each in x]).T
        self._centre, self._scales = columns.mean(axis=0), self.scales(columns) if len(x) > 1 else np.ones(1)
        self.x = (columns - self._centre) / self._scales
        self._sites = Sites.of(self.x, y.high, self.weights, MOST_SITES if len(x) == 1 else MOST_SITES_OF_SEVERAL)
        self.is_chosen = width is None
        self.width = self._best_width() if width is None else width
        self._rows = self._at_rows(self._sites, self.width)
        if not np.isfinite(self._rows.values).all():
            raise Unfittable("Some rows have too few neighbours for a local fit. Make the smoothing wider.")
        self.predicted = self._rows.values
        if self.edf > self.observations - 0.5:
            raise Unfittable("The curve would pass through every row. Make the smoothing wider, or add data.")

    @abstractmethod
    def scales(self, columns: Floats) -> Floats:
        """What makes distances in several X comparable."""

    @abstractmethod
    def closeness(self, squared_distances: Floats, sites: Sites, width: float) -> Floats:
        """The weight of each site for each point, as [point, site]."""

    @abstractmethod
    def width_range(self) -> tuple[float, float]: ...

    @property
    def is_exact(self) -> bool:
        return self._sites.is_exact

    @cached_property
    def _each_row(self) -> Sites:
        return Sites(self.x, self.y.high, self.weights, np.ones(len(self.x), np.int64), np.arange(len(self.x)), True)

    def pooling_error(self) -> float:
        """The typical gap from the exact fit, in a few rows."""
        rows = np.linspace(0, self.observations - 1, CHECKED_ROWS).astype(int)
        gaps = self._smooth(self._each_row, self.width, self.x[rows]).values - self.predicted[rows]
        return math.sqrt(np.nanmean(gaps**2))

    def _smooth(self, sites: Sites, width: float, points: Floats) -> Smooth:
        batches = np.array_split(points, min(len(points) * len(sites.y) // BATCH_NUMBERS + 1, max(len(points), 1)))
        # The batches share their largest arrays: getting fresh memory for each took longer than the arithmetic.
        space = np.empty((2, math.comb(points.shape[1] + self.degree, self.degree), len(batches[0]), len(sites.y)))
        parts = (self._smooth_batch(sites, width, each, self.degree, space) for each in batches)
        return Smooth(*map(np.concatenate, zip(*parts)))

    def _smooth_batch(self, sites: Sites, width: float, points: Floats, degree: int, space: Floats) -> Smooth:
        squares: Floats = np.zeros((len(points), len(sites.y)))
        for column, point in zip(sites.x.T, points.T):
            squares += (column - point[:, None]) ** 2
        closeness = self.closeness(squares, sites, width)
        used = np.flatnonzero(closeness.any(axis=0))
        weights = closeness.take(used, axis=1) * sites.weights[used]
        with np.errstate(all="ignore"):
            reach = np.sqrt(np.einsum("ij,ij->i", weights, squares.take(used, axis=1)) / weights.sum(axis=1))
        reach, count = np.where(reach > 0, reach, 1.0)[:, None], points.shape[1]
        terms, weighted = space[:, : math.comb(count + degree, degree), : len(points), : len(used)].swapaxes(1, 2)
        _fill_terms(terms.swapaxes(0, 1), sites.x[used], points, reach)
        if degree > 1 and sites.scatter is not None:  # the mean of a square is more than the square of the mean
            terms[:, 1 + count :] += sites.scatter[:, used] / reach[:, :, None] ** 2
        np.multiply(terms, weights[:, None], out=weighted)
        inverse = np.linalg.pinv(weighted @ terms.transpose(0, 2, 1), rtol=1e-13, hermitian=True)
        coefficients = (inverse @ (weighted @ sites.y[used])[:, :, None])[:, :, 0]
        shares = (inverse[:, :1] @ weighted)[:, 0]
        shape = np.zeros((len(points), math.comb(count + 2, 2) - 1))
        shape[:, : terms.shape[1] - 1] = coefficients[:, 1:] / reach
        shape[:, count:] /= reach
        values = np.where(np.abs(shares.sum(axis=1) - 1) < 1e-6, coefficients[:, 0], np.nan)
        smooth = Smooth(values, shape, inverse[:, 0, 0] * closeness.max(axis=1), shares**2 @ (1 / sites.weights[used]))
        # Between two tied X there is a line and no parabola, and beside a lone row there is only a level.
        if degree > (0 if self.is_chosen else 1) and (lacking := np.isnan(values)).any():
            for whole, part in zip(smooth, self._smooth_batch(sites, width, points[lacking], degree - 1, space)):
                whole[lacking] = part
        return smooth

    def _at_rows(self, sites: Sites, width: float, which: Ints | slice = slice(None)) -> Smooth:
        x, of_rows = self.x[which], sites.of_rows[which]
        needed, places = np.unique(of_rows, return_inverse=True)
        smooth = self._smooth(sites, width, sites.x[needed])
        rows = Smooth(*(each[places] for each in smooth))
        if sites.is_exact:
            return rows
        if self.x.shape[1] == 1 and not self.degree:
            return rows._replace(values=np.interp(x[:, 0], sites.x[needed, 0], smooth.values))
        gaps = (x - sites.x[of_rows]).T
        return rows._replace(values=rows.values + np.einsum("ij,ji->i", rows.shape, [*gaps, *_pairs(gaps)]))

    @cached_property
    def is_far(self) -> Mask:
        """Rows so far out that the others cannot predict them, and which must not decide the width."""
        low, high = np.quantile(self.x, [0.25, 0.75], axis=0)
        reach = np.where(high > low, FAR * (high - low), np.inf)
        is_far = ((self.x < low - reach) | (self.x > high + reach)).any(axis=1)
        return is_far & (is_far.mean() < 0.15)

    def _left_out_misses(self, rows: Smooth, which: Ints | slice = slice(None)) -> Floats:
        rest = 1 - rows.own_share * self.weights[which]
        return (self.y.high[which] - rows.values) / np.where(rest > 1e-8, rest, np.nan)

    def _best_width(self) -> float:
        """A coarse search, since the error can have several dips, and then a fine one."""
        from scipy.optimize import minimize_scalar

        sites = Sites.of(self.x, self.y.high, self.weights, MOST_TRIAL_SITES)
        # So few sites are too coarse for several X. The fit's own are then tried on a sample of the rows.
        is_sampled = self.x.shape[1] > 1 and not sites.is_exact
        tried = np.arange(self.observations)
        if is_sampled:
            tried = np.random.default_rng(0).permutation(tried)[:TRIAL_ROWS]
        spread, weights = float(np.ptp(self.y.high)) or 1.0, (self.weights * ~self.is_far)[tried]

        def error(log_width: float) -> float:
            """No miss counts for more than Y's range. Of widths that do alike, the wider wins."""
            rows = self._at_rows(self._sites if is_sampled else sites, math.exp(log_width), tried)
            squares = np.fmin((self._left_out_misses(rows, tried) / spread) ** 2, 1)
            is_defined = np.isfinite(rows.values).all()
            return float(np.average(squares, weights=weights)) - 1e-14 * log_width if is_defined else 1.0

        narrowest, widest = self.width_range()
        grid = np.linspace(math.log(narrowest), math.log(widest), 13)
        errors = list(map(error, steps(grid, "Trying width")))
        best = int(np.argmin(errors))
        if errors[best] > 0.999:
            raise Unfittable("There are too few rows for a local fit of this degree. Lower --local-degree.")
        bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
        with np.errstate(all="ignore"):
            finer = minimize_scalar(error, bounds=bounds, method="bounded", options={"xatol": 0.01})
        widths = (float(f"{math.exp(each):.3g}") for each in (finer.x, grid[best]))
        return min(widths, key=lambda width: error(math.log(width)))

    @cached_property
    def df_residual(self) -> float:
        return max(self.observations - 2 * self.edf + float(self.weights @ self._rows.variances), 0.0)

    @statistic("model", "Cross-Validation MSE")
    def cv_mse(self) -> float:
        return float(np.average(self._left_out_misses(self._rows) ** 2, weights=self.weights))

    @cached_property
    def leverage(self) -> Floats:
        return self._rows.own_share * self.weights

    def _at(self, new: NewRows) -> Smooth:
        points = (np.array([each.high for each in new.x]).T - self._centre) / self._scales
        distinct, places = np.unique(np.nan_to_num(points), axis=0, return_inverse=True)
        if len(distinct) > MOST_SITES and points.shape[1] == 1:
            grid = np.unique(
                np.append(
                    distinct[:: len(distinct) // MOST_SITES + 1], np.linspace(distinct[0, 0], distinct[-1, 0], 500)
                )
            )
            coarse = self._smooth(self._sites, self.width, grid[:, None])
            values, variances = (np.interp(points[:, 0], grid, each) for each in (coarse.values, coarse.variances))
            return coarse._replace(values=values, variances=variances)
        is_worth_it = not self.is_exact and points.shape[1] > 1 and len(distinct) <= MOST_EXACT_FORECASTS
        found = self._smooth(self._each_row if is_worth_it else self._sites, self.width, distinct)
        smooth = Smooth(*(each[places.ravel()] for each in found))
        return smooth._replace(values=smooth.values + 0 * points.sum(axis=1))

    def expected(self, new: NewRows) -> Floats:
        return self._at(new).values

    def predict(self, new: NewRows) -> dict[str, Any]:
        smooth, scatter = self._at(new), self.standard_error
        return self.with_limits(new, smooth.values, scatter * np.sqrt(smooth.variances), scatter)

    def is_remote(self, new: NewRows) -> Mask:
        """In a gap of the data, the curve is less sure than the lightest single row would make it."""
        return self._at(new).variances * self.weights.min() > 1 + 1e-9


class KernelFit(LocalFit):
    headline = (*LocalFit.headline, "bandwidth")

    def scales(self, columns: Floats) -> Floats:
        return columns.std(axis=0, ddof=1)

    def closeness(self, squared_distances: Floats, sites: Sites, width: float) -> Floats:
        nearest = squared_distances.min(axis=1, keepdims=True)
        # In a gap of the data, a bandwidth that suits the rows would draw a wild line through the last two of them.
        variance = np.maximum(width * width, nearest) if self.is_chosen else width * width
        # Relative to the nearest site's, so that far from the data they do not all vanish.
        exponents = (nearest - squared_distances) / (2 * variance)
        return np.exp(np.maximum(exponents, -300))

    def width_range(self) -> tuple[float, float]:
        extent = float(np.ptp(self.x[~self.is_far], axis=0).max())
        return extent / min(self.observations, MOST_TRIAL_SITES / 2), 2 * extent

    @statistic("model", "Bandwidth")
    def bandwidth(self) -> float:
        return self.width


class LoessFit(LocalFit):
    headline = (*LocalFit.headline, "span")

    def scales(self, columns: Floats) -> Floats:
        """As in R, the deviation of the middle 80%."""
        trim = min(math.ceil(0.1 * len(columns)), len(columns) // 2 - 1)
        trimmed = np.sort(columns, axis=0)[trim : len(columns) - trim].std(axis=0, ddof=1)
        return np.where(trimmed > 0, trimmed, columns.std(axis=0, ddof=1))

    def closeness(self, squared_distances: Floats, sites: Sites, width: float) -> Floats:
        near = min(max(int(self.observations * width + 1e-5), 1), self.observations)
        if self.observations <= 3 * len(sites.counts):  # selecting among the rows is then quicker than sorting sites
            to_rows = squared_distances.take(sites.of_rows, axis=1)
            to_rows.partition(near - 1, axis=1)
            reach = to_rows[:, near - 1 : near]
        else:
            order = np.argsort(squared_distances, axis=1)
            last = (sites.counts.take(order).cumsum(axis=1) >= near).argmax(axis=1)[:, None]
            reach = np.take_along_axis(squared_distances, np.take_along_axis(order, last, 1), 1)
        reach = reach * max(width, 1) + 1e-300
        share = np.minimum(squared_distances, reach)
        share /= reach
        share *= np.sqrt(share)
        left = np.subtract(1, share, out=share)
        return left * left * left

    def width_range(self) -> tuple[float, float]:
        terms = math.comb(self.x.shape[1] + self.degree, self.degree)
        return min(max((2 * terms + 2) / self.observations, 10 / MOST_TRIAL_SITES), 0.9), 1.0

    @statistic("model", "Span")
    def span(self) -> float:
        return self.width

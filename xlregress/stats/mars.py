"""Friedman's (1991) multivariate adaptive regression splines: hinges are added in pairs, and then pruned."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from xlregress.stats.curve_fit import CurveFit
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import Coefficients, NewRows, linear_formula, statistic
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.arrays import Floats, Mask, any_of
from xlregress.support.progress import announce

MOST_KNOTS = 100  # that are tried in each X
REDUNDANT = 1e-9  # the share of a function's square that must be new
SMALLEST_GAIN = 1e-4  # in R Square, for the search to go on
FAR_FROM_ZERO = 1e8  # times the range of Y
WILD_GAP = 30  # times the spread of the values before it


class Bulk(NamedTuple):
    """Where an X's values end, but for wild ones. Bends within it would be lost in the rounding of those."""

    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def of(cls, x: Floats) -> "Bulk":
        distinct = np.unique(x)
        return cls(-_last_before_a_gap(-distinct[::-1]), _last_before_a_gap(distinct))

    def text(self, name: str) -> str:
        name = name if self.high == math.inf else f"MIN({name}, {_exactly(self.high)})"
        return name if self.low == -math.inf else f"MAX({name}, {_exactly(self.low)})"


def _exactly(value: float) -> str:
    """A sheet's 15 digits, unless they would move a whole number."""
    return f"{value:.0f}" if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"


def origin_of(y: Floats) -> float:
    """What is taken from a Y that varies only in its last digits, which would otherwise pass for rounding."""
    return float(y[0]) if abs(y[0]) > FAR_FROM_ZERO * np.ptp(y) else 0.0


def _last_before_a_gap(ascending: Floats) -> float:
    quarter = len(ascending) // 4
    upper = ascending[max(len(ascending) - quarter - 2, quarter + 1) :]
    gaps = (np.diff(upper) > WILD_GAP * (upper[:-1] - ascending[quarter])).nonzero()[0]
    return float(upper[gaps[0]]) if len(gaps) else math.inf


def is_wild(x: Sequence[Floats]) -> Mask:
    return any_of([column != column.clip(*Bulk.of(column)) for column in x])


def searched_y(y: Floats, x: Sequence[Floats]) -> Floats:
    """A wild Y beside a wild X is left to that X's own hinge, since the bends would be lost in its rounding."""
    tamed = y.clip(*Bulk.of(y))
    return (y if (tamed == y).all() else np.where(is_wild(x), tamed, y)) - origin_of(y)


class Hinge(NamedTuple):
    column: int
    knot: float
    side: int  # 1 for what lies above the knot, -1 for what lies below, and 0 for a straight line through it
    bulk: Bulk = Bulk()  # beyond which it is level

    def values(self, x: Sequence[Floats]) -> Floats:
        gaps = x[self.column].clip(*self.bulk) - self.knot
        return np.maximum(self.side * gaps, 0) if self.side else gaps

    def text(self, names: Sequence[str]) -> str:
        name, knot = self.bulk.text(names[self.column]), _exactly(abs(self.knot))
        if self.side < 0:
            return f"MAX(0, {'-' if self.knot < 0 else ''}{knot} - {name})"
        gap = f"{name} {'+' if self.knot < 0 else '-'} {knot}" if self.knot else name
        if self.side:
            return f"MAX(0, {gap})"
        return f"({gap})" if self.knot else gap


Product = tuple[Hinge, ...]  # the constant has none


def values_of(product: Product, x: Sequence[Floats]) -> Floats:
    return math.prod((hinge.values(x) for hinge in product), start=np.ones(len(x[0])))


def effective_df(functions: int, degree: int) -> float:
    """Each knot that was searched for costs a few more."""
    return functions + (3 if degree > 1 else 2) * (functions - 1) / 2


def gcv(ss_residual: float, rows: int, edf: float) -> float:
    return ss_residual / rows / (1 - edf / rows) ** 2 if edf < rows else math.inf


class Knots:
    """The knots to try, as [X, knot]. Each X's first is its least value, where a hinge is a straight line."""

    def __init__(self, x: Sequence[Floats]) -> None:
        from scipy.sparse import csc_array

        rows, self.values = len(x[0]), np.empty((len(x), MOST_KNOTS + 1))
        # Friedman's least numbers of rows between knots, and beyond the last, keep a run of errors from getting one.
        between = max(int(-math.log2(-math.log(0.95) / (len(x) * rows)) / 2.5), math.ceil(rows / MOST_KNOTS))
        self.margin = max(min(int(3 - math.log2(0.05 / len(x))), rows // 4), 2)
        for knots, column in zip(self.values, x):
            distinct = np.unique(column)
            tried = distinct if len(distinct) <= rows / between else np.unique(np.sort(column)[::between])
            knots[:] = np.pad(tried, (0, len(knots) - len(tried)), constant_values=distinct[-1])
        self.values = self.values[:, : (self.values < self.values[:, -1:]).sum(axis=1).max() + 1]
        lowest, ranges = self.values[:, :1], np.array([[np.ptp(column) or 1.0] for column in x])
        self.places, scaled = (self.values - lowest) / ranges, (np.array(x) - lowest) / ranges
        stretches = [np.searchsorted(knots, column) for knots, column in zip(self.values, x)]
        width = self.values.shape[1] + 1
        cells, starts = (np.array(stretches).T + width * np.arange(len(x))).ravel(), len(x) * np.arange(rows + 1)
        self._powers = [
            csc_array(((scaled.T**power).ravel(), cells, starts), (len(x) * width, rows)) for power in range(3)
        ]

    def sums_above(self, functions: Floats, power: int) -> Floats:
        """Over the rows beyond each knot, of each function times this power of X, as [function, X, knot]."""
        sums = (self._powers[power] @ functions.T).T.reshape(len(functions), len(self.values), -1)
        return sums[:, :, :0:-1].cumsum(axis=2)[:, :, ::-1]

    def hinge_products(self, functions: Floats) -> Floats:
        return self.sums_above(functions, 1) - self.places * self.sums_above(functions, 0)


class Candidates:
    """One function times each hinge, as [X, knot]. The sums are of the parts that the model does not yet hold."""

    def __init__(self, parent: Product, values: Floats, knots: Knots, vectors: Floats, residuals: Floats) -> None:
        self.parent, self.values = parent, values
        totals, firsts, seconds = (knots.sums_above(values[None] ** 2, power)[0] for power in range(3))
        self.with_line = seconds - knots.places * firsts
        self.squares = self.with_line - knots.places * (firsts - knots.places * totals)
        self.with_residuals = knots.hinge_products((values * residuals)[None])[0]
        self._floor = REDUNDANT * seconds
        self._floor[[hinge.column for hinge in parent]] = np.inf
        above, margin = knots.sums_above(1.0 * (values[None] != 0), 0)[0], knots.margin * (2 if parent else 1)
        self._has_room = (above >= margin) & (np.count_nonzero(values) - above >= margin)
        for products in knots.hinge_products(vectors * values):
            self.take_out(products, 0.0)

    def take_out(self, products: Floats, effect: float) -> None:
        """Of a vector that joins the model."""
        self.squares -= products**2
        self.with_line -= products * products[:, :1]
        self.with_residuals -= effect * products

    def gains(self, noise: float) -> Floats:
        """The fall in the residual sum of squares. A bend must gain more than `noise` beyond the straight line."""
        line = np.where(self.squares[:, :1] > self._floor[:, :1], self.squares[:, :1], np.inf)
        shares = self.with_line / line
        squares = self.squares - shares * self.with_line
        squares = np.where((squares > self._floor) & self._has_room, squares, np.inf)
        bends = (self.with_residuals - shares * self.with_residuals[:, :1]) ** 2 / squares
        return self.with_residuals[:, :1] ** 2 / line + np.maximum(bends - noise, 0)


def forward_pass(
    y: Floats, x: Sequence[Floats], weights: Floats, degree: int, most: int, spare: int = 0
) -> list[Product]:
    """Wild values of an X first get a hinge of their own. The `spare` terms come after the `most` that may be kept."""
    bulks, roots, rows = list(map(Bulk.of, x)), np.sqrt(weights), len(y)
    knots = Knots([column.clip(*bulk) for column, bulk in zip(x, bulks)])
    products: list[Product] = [()]
    vectors = (roots / np.linalg.norm(roots))[None]
    y = searched_y(y, x)
    residuals = roots * (y - np.average(y, weights=weights))
    total, parents = float(residuals @ residuals), [Candidates((), roots, knots, vectors, residuals)]

    def add(product: Product, may_be_parent: bool) -> None:
        nonlocal vectors, residuals
        values = roots * values_of(product, x)
        if (vector := _new_part(values, vectors)) is None:
            return
        effect = float(vector @ residuals)
        products.append(product)
        vectors, residuals = np.vstack([vectors, vector]), residuals - effect * vector
        for each in parents:
            each.take_out(knots.hinge_products((each.values * vector)[None])[0], effect)
        if may_be_parent:
            parents.append(Candidates(product, values, knots, vectors, residuals))

    for column, bulk in enumerate(bulks):
        for end, side in zip(bulk, (-1, 1)):
            if math.isfinite(end):
                add((Hinge(column, end, side),), may_be_parent=False)
    while len(products) < most + spare and effective_df(len(products), degree) < rows:
        announce(f"Trying term {len(products) + 1} of at most {most + spare}")
        left = float(residuals @ residuals)
        noise = left / rows if most > 2 else math.inf  # one place is too few for a pair of hinges
        gains = np.array([each.gains(noise) for each in parents])
        number, column, at = map(int, np.unravel_index(gains.argmax(), gains.shape))
        if gains.max() <= max(SMALLEST_GAIN * left, 1e-20 * total):
            break
        parent, count = parents[number].parent, len(products)
        for side in (1, -1) if at else (0,):
            hinge = Hinge(column, float(knots.values[column, at]), side, bulks[column])
            add((*parent, hinge), may_be_parent=len(parent) + 1 < degree)
        if len(products) == count:
            break
    return products


def _new_part(values: Floats, vectors: Floats) -> Floats | None:
    part = values - (vectors @ values) @ vectors
    part -= (vectors @ part) @ vectors  # a second pass takes out what rounding left
    return part / np.linalg.norm(part) if part @ part > REDUNDANT**2 * (values @ values) else None


def pruned(y: Floats, x: Sequence[Floats], weights: Floats, degree: int, products: list[Product]) -> list[Product]:
    """The least useful function goes, again and again. The model with the least GCV is kept."""
    columns = np.array([*(values_of(each, x) for each in products), y - y.mean()]) * np.sqrt(weights)
    triangle = _triangle((columns / (np.linalg.norm(columns, axis=1, keepdims=True) + 1e-300)).T)
    kept, scores = list(range(len(products))), {}
    while True:
        part = _triangle(triangle[:, [*kept, -1]])
        ss_residual = max(float(np.sum(part[len(kept) :, -1] ** 2)), 1e-24)
        scores[tuple(kept)] = gcv(ss_residual, len(y), effective_df(len(kept), degree))
        if len(kept) == 1:
            return [products[at] for at in min(reversed(scores), key=scores.__getitem__)]
        inverse = np.linalg.inv(part[: len(kept), :-1])
        losses = (inverse @ part[: len(kept), -1]) ** 2 / (inverse**2).sum(axis=1)
        del kept[1 + int(losses[1:].argmin())]


def _triangle(columns: Floats) -> Floats:
    return np.asarray(np.linalg.qr(columns, mode="r"))


class Size(NamedTuple):
    degree: int  # the most hinges in a product
    terms: int  # before pruning


class MarsFit(Coefficients, CurveFit):
    """It gives no errors for its coefficients, as its terms were picked for being large."""

    headline = ("observations", "r_square", "standard_error", "edf", "gcv")
    constant = True

    def __init__(
        self, y: DoubleDouble, x: Sequence[Floats], weights: Floats, confidence: float, size: Size, tried: list[Product]
    ) -> None:
        """`tried` is from the forward pass, which may have gone on beyond this size."""
        self.y, self.x, self.weights, self.confidence = y, x, weights, confidence
        self.interactions, self.max_terms = degree, most = size
        self._tried, kept = tried[1:], pruned(searched_y(y.high, x), x, weights, degree, tried[:most])[1:]
        self._rest, self.taken_out = _without_vast_parts(y, x, self._tried)
        self.products = list(dict.fromkeys([*kept, *filter(None, self.taken_out)]))
        self._line = self._least_squares(self.products)
        self.coefficients = self._line.coefficients + [self.taken_out.get(each, 0.0) for each in ((), *self.products)]
        self.dropped, self.residuals = self._line.dropped, self._line.residuals
        self.predicted = y.high - self.residuals
        self.edf = effective_df(self.basis_functions, degree)

    @statistic("model", "Terms")
    def basis_functions(self) -> int:
        return 1 + len(self.products)

    @statistic("model", "Most Terms")
    def max_terms(self) -> int:
        raise NotImplementedError

    @statistic("model", "Most X in a Term")
    def interactions(self) -> int:
        raise NotImplementedError

    @statistic("model", "GCV")
    def gcv(self) -> float:
        return gcv(self.ss_residual, self.observations, self.edf)

    @cached_property
    def leverage(self) -> Floats:
        return self._line.basis.leverage

    def losses(self, groups: Sequence[Sequence[int]]) -> Floats:
        """How far R Square would fall without all the terms that use each group of columns."""
        others = ([each for each in self.products if not any(h.column in group for h in each)] for group in groups)
        return np.array([self._line.r_square - self._least_squares(each).r_square for each in others])

    def expected(self, new: NewRows) -> Floats:
        x = [each.high for each in new.x]
        vast = sum(coefficient * values_of(product, x) for product, coefficient in self.taken_out.items())
        return self._line.expected(_new_rows(self.products, new)) + vast

    def predict(self, new: NewRows) -> dict[str, Any]:
        """Errors that take the terms as known are too small. The fit to every term that was tried is less biased, so
        its error counts if it is larger, and so does the distance to it.
        """
        own, tried, values = _new_rows(self.products, new), _new_rows(self._tried, new), self.expected(new)
        lengths = np.maximum(
            np.linalg.norm(self._line.basis.coordinates(own), axis=0) * math.sqrt(self.edf / self.basis_functions),
            np.linalg.norm(self._unpruned.basis.coordinates(tried), axis=0),
        )
        errors = np.hypot(self.standard_error * lengths, self._unpruned.expected(tried) - self._line.expected(own))
        return self.with_limits(new, values, errors, self.standard_error)

    def formulas(self, columns: Sequence[str]) -> list[str]:
        terms = ("*".join(hinge.text(columns) for hinge in each) for each in self.products)
        return [linear_formula(self.coefficients, ["1", *terms])]

    @cached_property
    def _unpruned(self) -> LeastSquares:
        return self._least_squares(self._tried)

    def _least_squares(self, products: Sequence[Product]) -> LeastSquares:
        return LeastSquares(
            self._rest, [DoubleDouble(values_of(each, self.x)) for each in products], weights=self.weights
        )


def _without_vast_parts(
    y: DoubleDouble, x: Sequence[Floats], tried: Sequence[Product]
) -> tuple[DoubleDouble, dict[Product, float]]:
    """Y less its origin and its wild values, beside which the rest would pass for rounding; and the terms for those."""
    taken_out: dict[Product, float] = {(): origin} if (origin := origin_of(y.high)) else {}
    rest, searched = y.high - origin, searched_y(y.high, x)
    if (is_left := rest != searched).any():
        for product in (each for each in tried if _is_for_wild_rows(each, x)):
            values = values_of(product, x)
            if is_left[row := int(values.argmax())]:
                taken_out[product] = float(rest[row] / values[row])
                rest, is_left[row] = rest - taken_out[product] * values, False
                rest[row] = 0.0
    return DoubleDouble(rest) if taken_out else y, taken_out


def _is_for_wild_rows(product: Product, x: Sequence[Floats]) -> bool:
    hinge, *others = product
    return not others and hinge.bulk == Bulk() and hinge.knot in Bulk.of(x[hinge.column])


def _new_rows(products: Sequence[Product], new: NewRows) -> NewRows:
    x = [each.high for each in new.x]
    return new._replace(x=[DoubleDouble(values_of(each, x)) for each in products])

"""The usual curves through one X, compared on the scale of Y."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from xlregress.analyses.suggested_powers import suggested_powers
from xlregress.analyses.what_was_read import WhatWasRead, what_was_read
from xlregress.data.sample import Sample
from xlregress.design.building import build_design
from xlregress.design.equation import enough_digits, fewest_digits, linear_text
from xlregress.design.factor import Factor, power, variable
from xlregress.design.formula import Model
from xlregress.design.matrix import Design
from xlregress.estimators.ols.fit import OlsFit
from xlregress.estimators.section import from_records, to_records
from xlregress.estimators.unusual_rows import influence_phrase, influential_rows, it_or_them
from xlregress.options import Options
from xlregress.stats import distributions
from xlregress.stats.hypothesis_tests import f_test
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.scoring import prediction_errors
from xlregress.support.arrays import Floats, ratio
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed

DIGITS = 7
CLOSE = 1.05  # a standard error within this multiple of the least is as good
_Y, _X = variable(0), variable(1)
_LN_Y, _LN_X = Factor("ln", _Y), Factor("ln", _X)


@dataclass(frozen=True)
class Shape:
    """A curve as the straight-line model that fits it, and that model's value and slope at x."""

    response: Factor
    terms: tuple[Factor, ...]
    value: Callable[[Floats, Any], Any]
    slope: Callable[[Floats, float], float]


SHAPES = {
    "linear": Shape(_Y, (_X,), lambda b, x: b[0] + b[1] * x, lambda b, x: b[1]),
    "power": Shape(_LN_Y, (_LN_X,), lambda b, x: b[0] + b[1] * np.log(x), lambda b, x: b[1] / x),
    "exponential": Shape(_LN_Y, (_X,), lambda b, x: b[0] + b[1] * x, lambda b, x: b[1]),
    "logarithmic": Shape(_Y, (_LN_X,), lambda b, x: b[0] + b[1] * np.log(x), lambda b, x: b[1] / x),
    "hyperbolic": Shape(_Y, (power(_X, -1),), lambda b, x: b[0] + b[1] / x, lambda b, x: ratio(-b[1], x * x)),
    "quadratic": Shape(
        _Y, (_X, power(_X, 2)), lambda b, x: b[0] + x * (b[1] + b[2] * x), lambda b, x: b[1] + 2 * b[2] * x
    ),
}


@dataclass(frozen=True)
class Curve:
    name: str
    fit: LeastSquares  # on the straightened scale
    coefficients: Floats
    residuals: Floats  # on the scale of Y
    is_refined: bool = False

    def __call__(self, x: Any) -> Any:
        shape = SHAPES[self.name]
        with np.errstate(all="ignore"):
            values = shape.value(self.coefficients, np.asarray(x, float))
            return np.exp(values) if shape.response == _LN_Y else values

    def equation(self, is_short: bool = False) -> str:
        (a, b, *_), digits = (
            self.coefficients.tolist(),
            (fewest_digits if is_short else enough_digits)(self.fit, DIGITS),
        )
        if SHAPES[self.name].response == _Y:
            names = {"logarithmic": [" ln(x)"], "hyperbolic": [" / x"]}.get(self.name, [" x", " x^2"])
            return linear_text("y", ["", *names], self.coefficients.tolist(), digits, times="")
        scale = f"{math.exp(a):.{digits}g}" if abs(a) < 700 else f"e^{a:.{digits}g}"
        return f"y = {scale} " + (f"x^{b:.{digits}g}" if self.name == "power" else f"e^({b:.{digits}g} x)")

    def parameters(self) -> dict[str, float | None]:
        """a, b and c as textbooks write the curves: a·x^b, a·b^x, a + b·x + c·x²."""
        a, b, *rest = self.coefficients.tolist()
        with np.errstate(over="ignore"):
            if SHAPES[self.name].response == _LN_Y:
                a, b = float(np.exp(a)), float(np.exp(b)) if self.name == "exponential" else b
        return {"a": a, "b": b, "c": rest[0] if rest else None}


class CurveFamily:
    def __init__(self, sample: Sample, options: Options) -> None:
        if len(sample.x) != 1 or sample.x[0].levels is not None:
            raise InputError("Curves go through one X of numbers. Choose a single column.")
        self.options = options
        self.design = build_design(sample, Model(_Y, [(_X,)]), options)
        self.line = LeastSquares(self.design.y, self.design.x, confidence=options.confidence)
        if not self.line.df_regression:
            raise InputError(f"{sample.x[0].name} does not vary, so no curve can be fitted. Choose another X.")
        self.notes = [*sample.notes, *self.design.notes]
        self.curves: list[Curve] = []
        refused: dict[str, list[str]] = {}
        for name, shape in SHAPES.items():
            try:
                self.curves.append(self._fit(name, self._design_of(shape)))
            except InputError as error:
                refused.setdefault(str(error).partition(". ")[0], []).append(name)
        self.notes += [f"There is no {listed(names, 'or')} curve: {reason}." for reason, names in refused.items()]
        if any(curve.is_refined for curve in self.curves):
            self.notes.append("The power and exponential curves minimise the squares of Y itself, as Solver would.")
        self.table = from_records([self._row(curve) for curve in self.curves])
        self.best = min(self.curves, key=self._typical_error)
        for name, index, f in zip(*(self.table[key] for key in ("curve", "correlation_index", "f"))):
            if math.isnan(index):
                self.notes.append(f"The {name} curve fits worse than a flat line, so its index and F are #N/A.")
            elif math.isnan(f):
                self.notes.append(f"The {name} curve leaves no error to test against, so its F is #N/A.")
        self.powers, notes = suggested_powers(self.design)
        self.notes += notes

    @property
    def read(self) -> WhatWasRead:
        return what_was_read(self.design.sample, self.design.y_name, self.design.term_names, self.design.used)

    def to_dict(self) -> dict[str, Any]:
        tables = {"curves": to_records(self.table), "powers": to_records(self.powers)}
        return {**tables, "best": self.best.name, "notes": self.notes}

    @property
    def reading(self) -> list[str]:
        best, y, x = self.best, self.design.y_name, self.design.names[0]
        at = self.curves.index(best)
        sentences = [
            f"The {best.name} curve fits best: {best.equation(is_short=True)}.",
            f"It accounts for {self.table['r_square'][at]:.1%} of the variation of {y}, and has the least standard "
            "error in the units of Y, which allows for the quadratic's further coefficient.",
        ]
        least = self._typical_error(best)
        if close := [
            each.name for each in self.curves if each is not best and self._typical_error(each) <= CLOSE * least
        ]:
            sentences.append(f"The data hardly tell it from the {listed(close, 'or')} curve.")
        if not self.table["significant"][at] and not best.fit.exact:
            sentences.append(f"Even this curve is not significant, so these data do not show that {y} varies with {x}.")
        return sentences + self._influence()

    def _influence(self) -> list[str]:
        design = self._design_of(SHAPES[self.best.name])
        if self.best.fit.exact or not len(rows := influential_rows(fit := OlsFit(design))):
            return []
        return [f"{influence_phrase(design, fit, rows)}. Another curve may fit best without {it_or_them(rows)}."]

    def _design_of(self, shape: Shape) -> Design:
        model = Model(shape.response, [(term,) for term in shape.terms])
        return build_design(self.design.sample, model, self.options, self.design.used)

    def _typical_error(self, curve: Curve) -> float:
        """Rounding counts as none, so that of several exact curves the first and simplest wins."""
        squares = max(float(curve.residuals @ curve.residuals), 1e-24 * self.line.ss_total)
        return math.sqrt(squares / curve.fit.df_residual) if curve.fit.df_residual else math.inf

    def _fit(self, name: str, design: Design) -> Curve:
        fit, y = LeastSquares(design.y, design.x), self.design.y_values
        if design.model.response == _Y or fit.exact:
            return Curve(name, fit, fit.coefficients, fit.residuals)
        if not self.options.nonlinear:
            return Curve(name, fit, fit.coefficients, -y * np.expm1(-fit.residuals))
        from xlregress.stats.box_cox import fit_exponential

        offset, rate = fit_exponential(design.x_values[0], y, *fit.coefficients.tolist())
        return Curve(name, fit, np.array([offset, rate]), y - np.exp(offset + rate * design.x_values[0]), True)

    def _row(self, curve: Curve) -> dict[str, Any]:
        fit, shape, total = curve.fit, SHAPES[curve.name], self.line.ss_total
        unexplained = float(curve.residuals @ curve.residuals)
        explained = fit.ss_regression if shape.response == _Y else total - unexplained
        test = f_test(explained if explained >= 0 else math.nan, fit.df_regression, unexplained, fit.df_residual)
        mean = float(self.design.x_values[0].mean())
        change = float(shape.slope(curve.coefficients, mean)) * mean
        return {
            "curve": curve.name,
            "equation": curve.equation(),
            **curve.parameters(),
            "correlation_index": math.sqrt(explained / total) if explained >= 0 else math.nan,
            "r_square": explained / total,
            "r_square_fitted_scale": fit.r_square,
            "standard_error": math.sqrt(ratio(unexplained, fit.df_residual)),
            "mean_approximation_error": prediction_errors(self.design.y_values, curve.residuals)[
                "mean_approximation_error"
            ],
            "elasticity": change if shape.response == _LN_Y else ratio(change, float(curve(mean))),
            "f": test.f,
            "f_critical": distributions.f_critical(self.options.confidence, fit.df_regression, fit.df_residual),
            "significant": bool(test.p_value < self.line.significance_level),
        }

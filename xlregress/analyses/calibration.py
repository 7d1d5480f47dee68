"""X from Y: where the fitted curve reaches a value, and where its limits do. For a line these are Fieller's limits."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from xlregress.analyses.fitted import Fitted
from xlregress.data.cells.name_keys import shown
from xlregress.design.back_transform import back_transform
from xlregress.design.operations import STEPS
from xlregress.estimators.section import Section, from_records
from xlregress.options.declaring import as_number
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError
from xlregress.support.phrases import counted, listed, quote

POINTS_IN_RANGE = 257
FURTHEST = 30  # doublings of the range of X; a limit beyond that is no limit
MOST_VALUES = 1000


class Calibration(NamedTuple):
    section: Section
    notes: list[str]


class Band(NamedTuple):
    """On the scale of Y."""

    predicted: Floats
    lower: Floats
    upper: Floats


def calibration(fitted: Fitted) -> Calibration:
    design, curve = fitted.design, _Curve(fitted)
    records = [record for y in _values(design.options.calibrate) for record in curve.solve(y)]
    limits = f", WITH {design.options.confidence:g}% LIMITS" if curve.has_limits else ""
    labels = {"y": design.explained_name, "x": curve.name}
    return Calibration(Section("calibration", f"X FROM Y{limits}", from_records(records), labels), curve.notes)


def _values(texts: tuple[str, ...]) -> list[float]:
    if len(texts) > MOST_VALUES:
        raise InputError(f"--calibrate takes at most {MOST_VALUES:,} values.")
    for text in texts:
        if not math.isfinite(as_number(text)) or re.fullmatch(r"\s*-?[1-9][0-9]{0,2},[0-9]{3}\s*", text):
            raise InputError(f"--calibrate takes one plain number, such as 1250.5, and {quote(text)} is none.")
    return list(map(as_number, texts))


class _Curve:
    def __init__(self, fitted: Fitted) -> None:
        self._design = design = fitted.design
        self._fit = fitted.fit
        is_stepped = any(each.uses("lag", "diff", "trend", *STEPS) for each in design.model.factors)
        if len(design.predictors) != 1 or design.levels or is_stepped:
            raise InputError("--calibrate needs a model of one X of numbers, with no lag, trend or comparison.")
        self._place = design.predictors[0]
        variable = design.frame.variables[self._place]
        self.name, x = variable.name, variable.values[design.used]
        self._range = low, high = x.min(), x.max()
        columns = self._predict(x[:1])
        if "predicted" not in columns or "probabilities" in columns:
            raise InputError(f"--calibrate needs a Y of numbers, and {fitted.estimator.title} predicts levels.")
        # The widest that the fit knows: for the mean of the readings, for one, or for the curve itself.
        self._prefix = next((each for each in ("repeats_", "", "mean_") if f"{each}lower" in columns), None)
        self.has_limits = self._prefix is not None
        self.notes = [self._meaning()]
        beyond = (high - low) * 2.0 ** np.arange(-8, FURTHEST, 0.25)
        # A logarithm needs points that close in on 0.
        near_zero = low * 2.0 ** -np.arange(1, FURTHEST, 0.5) if low > 0 else []
        inside = np.linspace(low, high, POINTS_IN_RANGE)
        self._grid = np.unique(np.concatenate([low - beyond, near_zero, inside, high + beyond]))
        self._on_grid = self._band(self._grid)

    def solve(self, y: float) -> list[dict[str, Any]]:
        """Every X within the data, or else the nearest beyond them."""
        low, high = self._range
        gaps = self._on_grid.predicted - y
        steps = np.flatnonzero((np.sign(gaps[:-1]) * np.sign(gaps[1:]) < 0) | ((gaps[:-1] == 0) & (gaps[1:] != 0)))
        roots = [self._crossing(lambda band: band.predicted - y, *self._grid[at : at + 2]) for at in steps]
        roots = [x for x in roots if self._is_root(x, y)]
        slack = 1e-9 * (high - low)
        inside = [x for x in roots if low - slack <= x <= high + slack]
        chosen = inside or sorted(roots, key=lambda x: abs(x - (low + high) / 2))[:1]
        where = f"{self._design.explained_name} = {shown(y)}"
        if not chosen:
            self.notes.append(f"The fitted curve never crosses {where}, so no {self.name} gives it.")
        elif not inside:
            self.notes.append(f"For {where}, {self.name} lies outside the range of the data, so this is extrapolation.")
        elif len(inside) > 1:
            self.notes.append(f"The curve crosses {where} {counted(len(inside), 'time')}, and each is listed.")
        records = []
        for x in chosen or [math.nan]:
            lower, upper = self._limits(x, y) if chosen and self.has_limits else (math.nan, math.nan)
            open_ends = [name for name, end in (("lower", lower), ("upper", upper)) if math.isnan(end)]
            if chosen and self.has_limits and open_ends:
                self.notes.append(
                    f"For {where}, {self.name} has no {listed(open_ends, 'or')} limit, "
                    "as the curve is too flat for its error."
                )
            records.append(
                {"y": y, "x": x, "lower": lower, "upper": upper, "extrapolated": bool(chosen) and not inside}
            )
        return records

    def _is_root(self, x: float, y: float) -> bool:
        """At a pole, the curve changes sides without crossing."""
        return bool(
            abs(self._band(np.array([x])).predicted[0] - y) <= 1e-6 * (abs(y) + np.ptp(self._design.explained_values))
        )

    def _limits(self, x: float, y: float) -> tuple[float, float]:
        def excess(band: Band) -> Floats:
            return np.maximum(band.lower - y, y - band.upper)

        beyond, ends = excess(self._on_grid), []
        for side in (np.flatnonzero(self._grid < x)[::-1], np.flatnonzero(self._grid > x)):
            outside = np.flatnonzero(~(beyond[side] <= 0))
            if len(outside) and beyond[side[outside[0]]] > 0:
                start = self._grid[side[outside[0] - 1]] if outside[0] else x
                ends.append(self._crossing(excess, start, self._grid[side[outside[0]]]))
            else:
                ends.append(math.nan)
        # A slope that could be 0 allows X far off on both sides, whatever gap lies between.
        return (math.nan, math.nan) if np.isnan(ends).any() and (beyond[[0, -1]] <= 0).all() else (ends[0], ends[1])

    def _crossing(self, gap: Callable[[Band], Floats], start: float, end: float) -> float:
        """Each round looks at many points, since one costs as much as all."""
        for _ in range(8):
            points = np.linspace(start, end, 129)
            signs = np.sign(gap(self._band(points)))
            if not signs[0] or (signs == signs[0]).all():
                break
            after = int((signs != signs[0]).argmax())
            start, end = points[after - 1], points[after]
            if not signs[after]:
                return float(end)
        return float(start)

    def _predict(self, x: Floats) -> dict[str, Any]:
        with np.errstate(all="ignore"):
            new = self._design.new_rows_at({self._place: x})._replace(repeats=self._design.options.repeats)
            return self._fit.predict(new)

    def _band(self, x: Floats) -> Band:
        design, columns = self._design, self._predict(x)
        keys = [
            "predicted",
            *(f"{self._prefix}{end}" if self.has_limits else "predicted" for end in ("lower", "upper")),
        ]
        predicted, *ends = (back_transform(design.frame, design.model.response, columns[key], slice(0)) for key in keys)
        return Band(predicted, np.minimum(*ends), np.maximum(*ends))

    def _meaning(self) -> str:
        y, repeats = self._design.explained_name, self._design.options.repeats
        weight = ", with a weight of 1" if self._design.weights is not None else ""
        if self._prefix is None:
            return f"This estimator gives no limits, so {self.name} from {y} has none."
        if self._prefix == "mean_":
            return f"The limits for {self.name} take each {y} as an expected value, and not as one noisy reading."
        reading = f"the mean of {repeats} new readings" if repeats else "one new reading"
        return f"The limits for {self.name} take each {y} as {reading}{weight}."

"""How the expected Y differs with each variable, averaged over the rows, whichever terms the variable is in."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from xlregress.design.factor import Factor, variable
from xlregress.design.matrix import Design
from xlregress.design.operations import STEPS
from xlregress.estimators.section import Columns, from_records
from xlregress.estimators.slopes import Change, Held, Slopes
from xlregress.stats import distributions
from xlregress.stats.glm import GlmFit
from xlregress.stats.pooling import PooledFit
from xlregress.support.arrays import Floats, ratio
from xlregress.support.errors import InputError

MOST_EFFECTS = 60


class _Contrast(NamedTuple):
    low: Mapping[Factor, Floats]
    high: Mapping[Factor, Floats]
    width: Floats | float = 1.0


def marginal_effects(design: Design, fit: GlmFit) -> Columns:
    """A slope for a number, and a difference from the base for a level, a comparison or a variable of 0 and 1."""
    records = []
    for name, words, contrast in islice(_contrasts(design), MOST_EFFECTS):
        with suppress(InputError):  # as for the root of 0
            records.append({"name": name, "change": words, **_effect(design, fit, contrast)})
    return from_records(records) or {key: [] for key in ("name", "change", "effect", "p_value")}


class ProbabilitySlopes(Slopes):
    """In percentage points, for a fit whose coefficients have no reading of their own."""

    fit: GlmFit | PooledFit

    def measure(self, term: int, change: Change, held: Held | None) -> tuple[float, float]:
        design, factor, ones = self.design, change.factor, np.ones(len(self.design.frame))
        # A row at a threshold of the trend would have an endless slope.
        jumps = (each for each in self._bases if each.uses("trend") and each.uses(*STEPS) and not each.variables)
        fixed = {each: design.frame.values_and_levels(each)[0] for each in jumps}
        fixed |= {held.factor: held.value * ones} if held else {}
        values = design.frame.values_and_levels(factor)[0]
        width: Floats | float = 1.0
        if change.level is not None:
            low, high = design.levels[factor][0] * ones, change.level * ones
        elif self.is_grouping(factor):
            low, high = 0 * ones, ones
        else:
            low, high = _just_around(fixed.get(factor, values), values[design.used])
            width = (high - low)[design.used] / change.step
        return self._in_points(_Contrast(fixed | {factor: low}, fixed | {factor: high}, width))

    def compare(self, term: int, factor: Factor, start: float, end: float) -> tuple[float, float]:
        size = len(self.design.frame)
        return self._in_points(_Contrast({factor: np.full(size, start)}, {factor: np.full(size, end)}))

    def _in_points(self, contrast: _Contrast) -> tuple[float, float]:
        try:
            found = _effect(self.design, self.fit, contrast)
        except InputError:  # as for the root of 0
            return np.nan, np.nan
        return 100 * found["effect"], 100 * found["standard_error"]


def _parts(design: Design, factor: Factor) -> Iterator[Factor]:
    """The variables, categories and comparisons that it is a smooth function of."""
    if not factor.function or factor in design.levels or factor.function in STEPS:
        yield factor
    else:
        yield from (part for each in factor.arguments for part in _parts(design, each))


def _contrasts(design: Design) -> Iterator[tuple[str, str, _Contrast]]:
    """Each with the name of what changes, and words for the change."""
    frame, ones = design.frame, np.ones(len(design.frame))
    parts = dict.fromkeys(part for factor in design.model.factors[1:] for part in _parts(design, factor))
    for part in sorted((each for each in parts if each.variables), key=lambda each: min(each.variables)):
        name, (values, levels) = part.name(frame.names), frame.values_and_levels(part)
        used = values[design.used]
        if part in design.levels:
            base, *others = design.levels[part]
            for code in others:
                yield (
                    name,
                    f"{levels[code]} against {levels[base]}",
                    _Contrast({part: base * ones}, {part: code * ones}),
                )
        elif ((used == 0) | (used == 1)).all():
            words = "true against false" if part.function else "1 against 0"
            yield name, words, _Contrast({part: 0 * ones}, {part: ones})
        elif part != variable(0) or 0 in design.predictors:
            # The comparisons keep their values, or a row at a threshold would have an endless slope.
            jumps = (each for each in parts if each.function and part.variable in each.variables)
            held = {each: frame.values_and_levels(each)[0] for each in jumps}
            low, high = _just_around(values, used)
            yield name, "per unit", _Contrast(held | {part: low}, held | {part: high}, (high - low)[design.used])


def _just_around(values: Floats, used: Floats) -> tuple[Floats, Floats]:
    step = 1e-5 * np.minimum(np.nanstd(used) or 1.0, np.where(values > 0, 1e2 * values, np.inf))
    return values - step, values + step


def _effect(design: Design, fit: GlmFit | PooledFit, contrast: _Contrast) -> dict[str, float]:
    """Its error is by the delta method. Pooled coefficients are applied to the design's own completed table."""
    glm = fit.example if isinstance(fit, PooledFit) else fit
    assert isinstance(glm, GlmFit)
    if isinstance(fit, PooledFit):
        rows = np.vstack([np.ones((int(design.constant), fit.observations)), *design.x_values])
        fitted, root = fit.coefficients @ rows, fit.covariance_root
    else:
        rows, fitted, root = fit.basis.vectors, fit.fitted_index, fit.error_root
    shares = glm.weights / glm.weights.sum() / contrast.width
    effect, gradient = 0.0, np.zeros(len(fit.coefficients))
    row_slopes = np.zeros(fit.observations)
    for sign, values in ((-1, contrast.low), (1, contrast.high)):
        changes = {at + design.constant: x - design.x_values[at] for at, x in design.columns_with(values).items()}
        index = fitted + sum(fit.coefficients[term] * move for term, move in changes.items())
        slopes = sign * shares * glm.link.slope(index)
        effect, row_slopes = effect + sign * float(shares @ glm.link.mean(index)), row_slopes + slopes
        gradient[list(changes)] += [slopes @ move for move in changes.values()]
    spread = (rows @ row_slopes) @ root + gradient @ fit.covariance_root
    error, margin = np.nan if gradient[glm.is_unmeasured].any() else float(np.linalg.norm(spread)), fit.critical_value
    return {
        "effect": effect,
        "standard_error": error,
        "p_value": float(distributions.t_p_value(ratio(effect, error), fit.df_inference)),
        "lower": effect - margin * error,
        "upper": effect + margin * error,
    }

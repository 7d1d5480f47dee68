"""How much Y differs with each X, in words: for a step that the data can speak for, with its limits.

An X with a power or an interaction has no one slope, so its slope is given at two places, or on average. For an X in
several functions, Y is compared at a low, a middle and a high value.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from xlregress.design.factor import Factor, power, variable
from xlregress.design.matrix import Design
from xlregress.design.operations import STEPS
from xlregress.estimators.claims import Claim, base_and_power, claims, has_several_forms, lone_columns, own_inputs
from xlregress.estimators.sizes import LOG_UNITS, Size, Subject, Subjects, spoken
from xlregress.stats.distributions import t_critical
from xlregress.stats.fit import Coefficients, Inference
from xlregress.stats.hypothesis_tests import joint_test
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError
from xlregress.support.phrases import amount, counted

MOST_SLOPES_READ, MOST_LEVELS_READ = 6, 3
LOW, HIGH = 0.1, 0.9  # quantiles
_ANSWERS = {"yes", "no", "true", "false", "y", "n", "other", "none"}  # levels that mean nothing without their question


class Change(NamedTuple):
    """Of a number by `step`, or of a category from its base to `level`."""

    factor: Factor
    level: int | None
    step: float
    words: str  # such as "where Area is higher by 1"


class Held(NamedTuple):
    """Where a change is measured."""

    factor: Factor
    value: float
    words: str  # such as "if Region is North"


class _Finding(NamedTuple):
    term: int
    clarity: float
    sentence: str


class Slopes:
    """`columns` has the X column of each coefficient, or -1."""

    def __init__(self, design: Design, fit: Coefficients, columns: Sequence[int], subjects: Subjects) -> None:
        self.design, self.fit, self.columns = design, fit, columns
        self.subjects = [subjects] * len(columns) if isinstance(subjects, Subject) else subjects
        self._terms = [term for term, at in enumerate(columns) if at >= 0 and not fit.dropped[term]]
        self._is_lone = lone_columns(design)
        self._known_values: dict[Factor, Floats] = {}

    def untested(self, terms: Collection[int]) -> list[str]:
        """On the first few of these terms, for a fit that has no tests."""
        lone = [term for term in self._terms if term in terms and self._is_lone[self.columns[term]]]
        return [each.sentence for term in lone[:MOST_SLOPES_READ] for each in self._of_term(term)]

    def significant(self) -> list[str]:
        """The clearest few, in the model's order. A level counts only if its whole category is significant."""
        fit = self._inference
        found: list[_Finding] = []
        has_more = False
        for claim in self._significant_claims:
            clear = [term for term in claim.terms if self._is_lone[self.columns[term]] and self._is_clear(term)]
            clear.sort(key=lambda term: -abs(fit.t_stats[term]))
            found += [each for term in clear[:MOST_LEVELS_READ] for each in self._of_term(term)]
            has_more = has_more or len(clear) > MOST_LEVELS_READ
        found += [each for each in self._varying() if each.sentence]
        found.sort(key=lambda each: -each.clarity)
        sentences = [each.sentence for each in sorted(found[:MOST_SLOPES_READ], key=lambda each: each.term)]
        if sentences and (has_more or len(found) > MOST_SLOPES_READ):
            sentences.append("The table has further significant differences.")
        return sentences

    def measure(self, term: int, change: Change, held: Held | None) -> tuple[float, float]:
        """The effect and its standard error, averaged over the rows for all that is not held."""
        if self._is_lone[self.columns[term]]:
            return self._combined([term], np.array([change.step]))
        own = [each for each in self._terms_at(held) if self.subjects[each] == self.subjects[term]]
        return self._combined(own, np.array([self._weight(self.columns[each], change, held) for each in own]))

    def compare(self, term: int, factor: Factor, start: float, end: float) -> tuple[float, float]:
        """The difference between two values of a variable, and its standard error, averaged over the rows."""
        size = len(self.design.frame)
        before, after = (self.design.columns_with({factor: np.full(size, each)}) for each in (start, end))
        own = [
            each for each in self._terms if self.columns[each] in after and self.subjects[each] == self.subjects[term]
        ]
        moves = [np.mean(after[at] - before[at]) for at in (self.columns[each] for each in own)]
        return self._combined(own, np.array(moves))

    def _terms_at(self, held: Held | None) -> list[int]:
        """Without the columns of other levels, which are 0 there. A category can have thousands."""
        if not held or held.factor not in self.design.levels:
            return self._terms
        by_level = self._terms_by_level[held.factor]
        return [*by_level[None], *by_level[int(held.value)]]

    @cached_property
    def _terms_by_level(self) -> dict[Factor, dict[int | None, list[int]]]:
        found: dict[Factor, dict[int | None, list[int]]] = {each: defaultdict(list) for each in self.design.levels}
        for term in self._terms:
            column = self.design.columns[self.columns[term]]
            for factor, terms in found.items():
                terms[dict(zip(column.term, column.levels)).get(factor)].append(term)
        return found

    def _combined(self, terms: list[int], weights: Floats) -> tuple[float, float]:
        fit, used = self.fit, np.array(terms, int)[weights != 0]
        weights = weights[weights != 0]
        effect = float(weights @ fit.coefficients[used])
        if not isinstance(fit, Inference):
            return effect, math.nan
        return effect, float(np.hypot.reduce(weights @ fit.covariance_root[used], initial=0.0))

    def _weight(self, at: int, change: Change, held: Held | None) -> float:
        """By how much the change moves this column."""
        column = self.design.columns[at]
        parts = [(*base_and_power(each), level) for each, level in zip(column.term, column.levels)]
        if change.factor not in (base for base, _, _ in parts):
            return 0.0
        product: Floats | float = change.step
        for base, exponent, level in parts:
            values = held.value if held and held.factor == base else self._values(base)
            if base != change.factor:
                part = values**exponent if level is None else values == level
            elif level is None:
                part = exponent * values ** (exponent - 1) if exponent != 1 else 1.0
            else:
                part = (level == change.level) - (level == self.design.levels[base][0])
            if not np.any(part):
                return 0.0
            product = product * part
        return float(np.mean(product))

    def _values(self, factor: Factor) -> Floats:
        if factor not in self._known_values:
            self._known_values[factor] = self.design.frame.values_and_levels(factor)[0][self.design.used]
        return self._known_values[factor]

    @property
    def _inference(self) -> Inference:
        assert isinstance(self.fit, Inference)
        return self.fit

    @cached_property
    def _significant_claims(self) -> list[Claim]:
        made = claims(self.design, self._inference, self.columns)
        return [claim for claim in made if claim.p_value < self.fit.significance_level]

    def _is_clear(self, term: int) -> bool:
        return bool(self._inference.p_values[term] < self.fit.significance_level)

    def _size(self, term: int, change: Change, held: Held | None = None) -> Size:
        fit = self.fit
        critical = fit.critical_value if isinstance(fit, Inference) else math.nan
        if "df" in fit.declared("terms") and self._is_lone[self.columns[term]]:  # as in a pooled fit's table
            critical = t_critical(fit.confidence, fit.value("terms", "df")[term])
        return Size(*self.measure(term, change, held), critical, self.subjects[term])

    def _stated(self, size: Size, change: Change, where: str = "") -> str:
        others = len(self._bases) > 1 and not where
        where = ", with the other X the same" if others else where
        return f"{size.subject.words} {size.against(change.words)}{where}{size.limits(self.fit.confidence)}"

    def _of_term(self, term: int) -> Iterator[_Finding]:
        column = self.design.columns[self.columns[term]]
        (factor,), (level,) = column.term, column.levels
        is_base = (other.term == column.term and other.levels == (self._base(factor),) for other in self.design.columns)
        if level is None or not any(is_base):  # where each level has its own coefficient, that is no difference
            change = self._change(factor, level, self.subjects[term])
            if math.isfinite((size := self._size(term, change)).effect):
                yield _Finding(term, size.clarity, f"{self._stated(size, change)}.")

    def _base(self, factor: Factor) -> int | None:
        return self.design.levels[factor][0] if factor in self.design.levels else None

    @cached_property
    def _bases(self) -> list[Factor]:
        return list(dict.fromkeys(base_and_power(each)[0] for term in self.design.model.terms for each in term))

    def _is_free(self, factor: Factor) -> bool:
        """Whether it can change on its own, and each column that it is in has a coefficient."""
        design = self.design
        own = {at for at, each in enumerate(design.columns) if factor in (base_and_power(f)[0] for f in each.term)}
        is_shared = any(_move_together(factor, other) for other in self._bases if other != factor)
        return not is_shared and not factor.uses("s") and own <= {self.columns[term] for term in self._terms}

    def _varying(self) -> Iterator[_Finding]:
        """On the X that are in powers and interactions. An average is given only if the slope is not seen to vary."""
        read: set[tuple[Subject, Factor]] = set()
        for (subject, factor, along), terms in self._dependences().items():
            if joint_test(self._inference, terms).p_value < self.fit.significance_level:
                read |= {(subject, factor), (subject, along)}
                yield self._conditional(terms, factor, along)
                if along != factor and not self.is_grouping(along):  # each number has a slope of its own
                    yield self._conditional(terms, along, factor, is_introduced=False)
        for claim in self._significant_claims:
            shared = (term for term in claim.terms if not self._is_lone[self.columns[term]])
            for subject, term in {self.subjects[term]: term for term in shared}.items():
                if not claim.factor:
                    continue
                if (place := claim.factor.variable) and has_several_forms(self.design, place):
                    yield from self._across(term, place)
                elif (subject, claim.factor) not in read:
                    yield from self._on_average(term, claim.factor)

    def _dependences(self) -> dict[tuple[Subject, Factor, Factor], list[int]]:
        """The terms through which the slope of one factor varies along another, or along itself."""
        found = defaultdict(list)
        for term in (term for term in self._terms if not self._is_lone[self.columns[term]]):
            powers = dict(map(base_and_power, self.design.columns[self.columns[term]].term))
            # A slope is easier to picture than a difference between levels, so numbers come first.
            bases = sorted(powers, key=lambda each: (self.is_grouping(each), self._bases.index(each)))
            for pair in (*combinations(bases, 2), *((each, each) for each in bases if powers[each] != 1)):
                found[self.subjects[term], *pair].append(term)
        return found

    def is_grouping(self, factor: Factor) -> bool:
        if factor in self.design.levels:
            return True
        values = self._values(factor)
        return values[0] in (0, 1) and bool(((values == 0) | (values == 1)).all())

    def _on_average(self, term: int, factor: Factor) -> Iterator[_Finding]:
        *_, level = levels = self.design.levels.get(factor, [None])
        if len(levels) <= 2 and self._is_free(factor):
            change = self._change(factor, level, self.subjects[term])
            if (size := self._size(term, change)).is_clear:
                yield _Finding(term, size.clarity, f"{self._stated(size, change, ', taking all rows together')}.")

    def _across(self, term: int, place: int) -> Iterator[_Finding]:
        """From the low value to the middle one, and from that to the high one."""
        design, factor, subject = self.design, variable(place), self.subjects[term]
        own = {at for at, column in enumerate(design.columns) if any(place in each.variables for each in column.term)}
        if not own <= {self.columns[each] for each in self._terms}:
            return
        name, parts, clarity = spoken(design, factor), list[str](), 0.0
        for start, end in pairwise(self._round_values(factor, (LOW, 0.5, HIGH))):
            try:
                size = Size(*self.compare(term, factor, start, end), self._inference.critical_value, subject)
            except InputError:  # rounding has reached a pole
                return
            if not math.isfinite(size.effect + size.error):
                return
            words = f"where {name} is {self._written(factor, end)} than where it is {self._written(factor, start)}"
            parts.append(size.against(words) + size.limits(None if parts else self.fit.confidence))
            clarity = max(clarity, size.clarity)
        others = ", with the other X the same" if len(design.predictors) > 1 else ""
        if parts:
            yield _Finding(term, clarity, f"{subject.words} {', and '.join(parts)}{others}.")

    def _conditional(self, terms: list[int], factor: Factor, along: Factor, is_introduced: bool = True) -> _Finding:
        design, t_stats = self.design, np.abs(self._inference.t_stats)
        term = max(terms, key=lambda each: t_stats[each])
        subject, sentences = self.subjects[term], []
        # Where each level has a slope of its own, the test was that all are 0, and not that they differ.
        if is_introduced and along != factor and (along not in design.levels or (factor,) in design.model.terms):
            sentences.append(
                f"How {subject.name} goes with {spoken(design, factor)} depends on {spoken(design, along)}."
            )
        if self._is_free(factor) and not self._is_tied(along, factor):
            column = design.columns[self.columns[term]]
            level = dict(zip(column.term, column.levels)).get(factor)
            if level is not None and level == self._base(factor):
                level = design.levels[factor][1]
            change = self._change(factor, level, subject)
            sizes = [(self._size(term, change, held), held) for held in self._places(along, is_own=along == factor)]
            if all(math.isfinite(size.effect + size.error) for size, _ in sizes):
                sentences += self._parabola(term, change, [size for size, _ in sizes]) if along == factor else []
                sentences += self._at_places(change, sizes)
        return _Finding(terms[0], float(t_stats[term]), " ".join(sentences))

    def _at_places(self, change: Change, sizes: list[tuple[Size, Held]]) -> list[str]:
        """Of many levels, those with the least and the greatest slope."""
        between = []
        if len(sizes) > MOST_LEVELS_READ:
            lowest, *others, highest = sorted(sizes, key=lambda pair: pair[0].effect)
            sizes, between = [lowest, highest], [f"The other {counted(len(others), 'level')} lie between these."]
        (size, held), *rest = sorted(sizes, key=lambda pair: not pair[0].is_clear)
        parts = [self._stated(size, change, f" {held.words}")]
        parts += [f"{size.alone} {held.words}{size.limits()}" for size, held in rest]
        return [f"{', '.join(parts[:-1])}, and {parts[-1]}.", *between]

    def _is_tied(self, along: Factor, factor: Factor) -> bool:
        """Whether another function of the same variable also moves the slope of `factor`."""
        terms = ([base_and_power(each)[0] for each in term] for term in self.design.model.terms)
        beside = {each for term in terms if factor in term for each in term} - {along, factor}
        return any(_move_together(each, along) for each in beside)

    def _places(self, factor: Factor, is_own: bool) -> list[Held]:
        design, name = self.design, spoken(self.design, factor)
        if factor in design.levels:
            levels = design.frame.values_and_levels(factor)[1]
            return [Held(factor, code, f"if {name} is {levels[code]}") for code in design.levels[factor]]
        if _is_comparison(factor):
            return [Held(factor, 1.0, f"if {name}"), Held(factor, 0.0, f"unless {name}")]
        is_cubic = is_own and any(power(factor, 3) in term for term in design.model.terms)
        return [
            Held(factor, value, f"if {name} is {'near ' if is_own else ''}{self._written(factor, value)}")
            for value in self._round_values(factor, (LOW, 0.5, HIGH) if is_cubic else (LOW, HIGH))
        ]

    def _round_values(self, factor: Factor, quantiles: Sequence[float]) -> list[float]:
        """Near these quantiles, within the data, and in order."""
        values = self._values(factor)
        ends = np.quantile(values, quantiles, method="nearest")
        ends = ends if np.ptp(ends) else np.array([values.min(), values.max()])
        rounded = ends.round(1 - math.floor(math.log10(np.ptp(ends) or 1.0)))
        ends = np.where((rounded == 0) | (rounded < values.min()) | (rounded > values.max()), ends, rounded)
        return np.unique(ends).tolist()

    def _written(self, factor: Factor, value: float) -> str:
        """A value of an X, with enough digits to place it within the X's range."""
        values = self._values(factor)
        if not factor.function and (source := self.design.frame.variables[int(factor.number)]).dates:
            return str(source.readable(float(round(value))))
        if values.min() >= 1500 and values.max() <= 2200 and not (values % 1).any():  # years
            return f"{value:.0f}"
        return amount(value, 3 + max(math.floor(math.log10(np.abs(values).max() / (np.ptp(values) or 1.0))), 0))

    def _parabola(self, term: int, change: Change, sizes: Sequence[Size]) -> list[str]:
        """A turn is named only if the slope is clearly of opposite signs on its two sides."""
        design, subject, factor = self.design, self.subjects[term], change.factor
        terms = {each for each in design.model.terms if factor in (base_and_power(f)[0] for f in each)}
        if terms != {(factor,), (power(factor, 2),)}:
            return []
        values = self._values(factor)
        ends = float(values.min()), float(values.max())
        first, last = (self._size(term, change, Held(factor, end, "")) for end in ends)
        name = spoken(design, factor)
        if first.is_clear and last.is_clear and first.effect * last.effect < 0:
            turn = ends[0] + (ends[1] - ends[0]) * first.effect / (first.effect - last.effect)
            extreme = "highest" if first.effect > 0 else "lowest"
            return [f"{subject.opening} is {extreme} where {name} is about {self._written(factor, turn)}."]
        steeper = max(sizes, key=lambda size: abs(size.effect))
        way, pace = "rises" if steeper.effect > 0 else "falls", "more slowly" if steeper is sizes[0] else "faster"
        return [f"{subject.opening} {way} ever {pace} as {name} grows."]

    def _change(self, factor: Factor, level: int | None, subject: Subject) -> Change:
        if level is not None:
            return Change(factor, level, 1, self._between_levels(factor, level))
        design, name, values = self.design, spoken(self.design, factor), self._values(factor)
        if _is_comparison(factor):
            return Change(factor, None, 1, f"where {name} than where not")
        logarithm = factor
        if factor.function == "lag" and factor.inner and factor.inner.function in LOG_UNITS:
            logarithm = factor.inner._replace(inner=factor._replace(inner=factor.inner.inner))  # that of the lag
        if logarithm.function in LOG_UNITS and logarithm.inner:
            step = math.log(1.01) / LOG_UNITS[logarithm.function]
            return Change(factor, None, step, f"where {spoken(design, logarithm.inner)} is 1% higher")
        if factor.function == "trend":
            return Change(factor, None, 1, f"{_period(design)} later")
        if not factor.function and design.frame.variables[int(factor.number)].dates:
            step, span = (365.25, "year") if np.ptp(values) > 730 else (1, "day")
            return Change(factor, None, step, f"where {name} is a {span} later")
        if self.is_grouping(factor):
            return Change(factor, None, 1, f"where {name} is 1 than where it is 0")
        # A percentage for one unit among hundreds would be too small to picture.
        spread, large = float(values.std()), 50 if subject.is_relative else 10_000
        step = 10.0 ** math.floor(math.log10(spread)) if spread and (np.ptp(values) < 1 or spread >= large) else 1
        return Change(factor, None, step, f"where {name} is higher by {amount(step)}")

    def _between_levels(self, factor: Factor, code: int) -> str:
        design = self.design
        base, levels = design.levels[factor][0], design.frame.values_and_levels(factor)[1]
        level = levels[code]
        if level[:1].isdigit() or level.casefold() in _ANSWERS or len(design.levels) > 1:
            return f"where {spoken(design, factor)} is {level} than where it is {levels[base]}"
        return f"for {level} than for {levels[base]}"


def _move_together(one: Factor, other: Factor) -> bool:
    return not {*one.current_variables, *own_inputs(one)}.isdisjoint([*other.current_variables, *own_inputs(other)])


def _period(design: Design) -> str:
    """Such as "a month", if the calendar knows."""
    calendar = design.sample.timeline.calendar if design.sample.timeline else None
    is_named = calendar and calendar.is_regular and (calendar.scale.unit != "number" or calendar.part_of_year)
    return calendar.step_name if calendar and is_named else "one period"


def _is_comparison(factor: Factor) -> bool:
    return factor.function == "I" and factor.inner is not None and factor.inner.function in STEPS

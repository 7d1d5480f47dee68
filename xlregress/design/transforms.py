"""The values of factors: variables, and their arithmetic, lags, seasons and categories."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from xlregress.data.cells.dates import epoch
from xlregress.data.cells.name_keys import shown
from xlregress.data.sample import Sample, find_name
from xlregress.data.time.periods import as_days
from xlregress.data.time.timeline import Timeline
from xlregress.data.variable import Variable
from xlregress.design.factor import Factor
from xlregress.design.operations import OPERATIONS
from xlregress.stats.exact.double_double import DoubleDouble, multiply, two_sum
from xlregress.support.arrays import Floats, Mask, any_of
from xlregress.support.errors import InputError
from xlregress.support.limits import LARGEST_NUMBER, MOST_X_COLUMNS
from xlregress.support.phrases import quote

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
QUARTERS = ("Q1", "Q2", "Q3", "Q4")


class FactorValues(NamedTuple):
    numbers: DoubleDouble
    levels: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Frame:
    """Y and the X over some rows, in the order that factors count them."""

    variables: Sequence[Variable]
    timeline: Timeline | None = None
    ignored: Mask | None = None  # rows in which a value outside a function's domain is only missing
    before: "Frame | None" = None  # the rows that these follow in time

    @classmethod
    def of(cls, sample: Sample, before: "Frame | None" = None) -> "Frame":
        return cls([sample.y, *sample.x], sample.timeline, sample.excluded, before)

    def __len__(self) -> int:
        return len(self.variables[0].values)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.variables]

    def evaluate(self, factor: Factor) -> FactorValues:
        if not factor.function:
            variable = self.variables[int(factor.number)]
            return FactorValues(DoubleDouble(variable.values), variable.levels)
        if factor.function == "number":
            return FactorValues(DoubleDouble(np.full(len(self), factor.number)))
        if factor.inner is None:
            assert self.timeline
            return FactorValues(DoubleDouble(self.timeline.periods + 1))
        if factor.function == "C":
            return self._categories(factor.inner, factor.text)
        if factor.second and factor.second.function == "text":
            return self._compared_with_text(factor)
        numbers, *others = (self._numbers(each, factor) for each in factor.arguments)
        if factor.function in ("I", "s"):  # the estimator bends a smooth term
            return FactorValues(numbers)
        if factor.function == "lag":
            return FactorValues(DoubleDouble(self.lagged(factor.inner, int(factor.number))))
        if factor.function == "diff":
            return FactorValues(DoubleDouble(*two_sum(numbers.high, -self.lagged(factor.inner, 1))))
        if factor.function in ("month", "quarter"):
            return self._season(factor, numbers.high)
        with np.errstate(all="ignore"):
            result = _apply(factor, numbers, *others)
        is_missing = any_of([np.isnan(each.high) for each in (numbers, *others)])
        if (undefined := ~(np.abs(result.high) <= LARGEST_NUMBER) & ~is_missing).any():
            self._refuse(factor, undefined)
            result.high[undefined] = np.nan
        return FactorValues(result)

    def _numbers(self, argument: Factor, of: Factor) -> DoubleDouble:
        numbers, levels = self.evaluate(argument)
        if levels is not None:
            name = argument.name(self.names)
            hint = f" To pick out a level, write I({name} == {quote(levels[0])})." if of.is_operator and levels else ""
            raise InputError(f"{of.name(self.names)} needs numbers, and {name} holds text.{hint}")
        return numbers

    def _categories(self, factor: Factor, base: str) -> FactorValues:
        """New rows number their levels as the table does."""
        codes, own = self._as_levels(factor)
        known = (self.before._as_levels(factor)[1]) if self.before else own
        first = [known[find_name(base, known, f"level of {factor.name(self.names)}")]] if base else []
        places = {level: place for place, level in enumerate(dict.fromkeys([*first, *known, *own]))}
        recoded = np.array([*map(places.get, own), np.nan])[np.nan_to_num(codes, nan=-1).astype(int)]
        return FactorValues(DoubleDouble(recoded), tuple(places))

    def _as_levels(self, factor: Factor) -> tuple[Floats, Sequence[str]]:
        (values, _), levels = self.evaluate(factor)
        if levels is not None:
            return values, levels
        distinct = np.unique(values[~np.isnan(values)])
        if len(distinct) > MOST_X_COLUMNS:
            raise InputError(
                f"{factor.name(self.names)} has {len(distinct):,} different values, too many for categories "
                f"(the limit is {MOST_X_COLUMNS:,}). Leave out the C()."
            )
        return distinct.searchsorted(values) + 0 * values, list(map(shown, distinct.tolist()))

    def _compared_with_text(self, comparison: Factor) -> FactorValues:
        values = self.evaluate(comparison.arguments[0]).numbers.high
        return FactorValues(DoubleDouble(OPERATIONS[comparison.function].apply(values, self.text_value(comparison))))

    def text_value(self, comparison: Factor) -> float:
        """The text in a comparison, as the number of a level or the serial number of a date."""
        (factor, constant), table = comparison.arguments, self.before or self
        name, levels = factor.name(self.names), table.evaluate(factor).levels
        if levels is not None:
            if comparison.function not in ("==", "!="):
                raise InputError(f"The levels of {name} have no order to compare by. Use == or !=.")
            return find_name(constant.text, levels, f"level of {name}")
        variable = table.variables[factor.variable or 0]
        with suppress(ValueError):
            if variable.dates:
                return (date.fromisoformat(constant.text) - epoch(variable.line.traits.date_1904)).days
        kind = 'dates. Write a date like "2024-03-31"' if variable.dates else "numbers. Write a plain number"
        raise InputError(f"{comparison.name(self.names)} cannot be computed, as {name} holds {kind}.")

    def values_and_levels(self, factor: Factor) -> tuple[Floats, tuple[str, ...]]:
        numbers, levels = self.evaluate(factor)
        return numbers.high, levels or ()

    def lagged(self, factor: Factor, steps: int) -> Floats:
        """New rows take their earlier values from each other, and else from the table."""
        assert self.timeline
        lagged = self.timeline.values_at(self.evaluate(factor).numbers.high, self.timeline, steps)
        if self.before and self.before.timeline:
            earlier = self.before.timeline.values_at(self.before.evaluate(factor).numbers.high, self.timeline, steps)
            return np.where(np.isnan(lagged), earlier, lagged)
        return lagged

    def _season(self, factor: Factor, serials: Floats) -> FactorValues:
        variable = self.variables[factor.variable or 0]
        if not (self.before or self).variables[factor.variable or 0].dates:
            raise InputError(
                f"{factor.name(self.names)} needs dates, and {variable.name} holds none. "
                f"For numbers of months or quarters, say --categorical {quote(variable.name)}."
            )
        known = np.abs(serials) < 3e6
        days = as_days(np.where(known, serials, 0), variable.line.traits.date_1904)
        months = np.where(known, days.astype("datetime64[M]").astype(int) % 12, np.nan)
        return (
            FactorValues(DoubleDouble(months), MONTHS)
            if factor.function == "month"
            else FactorValues(DoubleDouble(months // 3), QUARTERS)
        )

    def _refuse(self, factor: Factor, undefined: Mask) -> None:
        rows = (undefined if self.ignored is None else undefined & ~self.ignored).nonzero()[0]
        if not len(rows):
            return
        cells = (
            f"{variable.where(rows[0])}, which holds {shown(float(variable.values[rows[0]]))}"
            for variable in map(self.variables.__getitem__, factor.variables)
        )
        where = ", and ".join(cells) or f"row {rows[0] + 1} of the data"
        more = f", nor at {len(rows) - 1:,} more" if len(rows) > 1 else ""
        raise InputError(
            f"{factor.name(self.names)} cannot be computed at {where}{more}. "
            "Leave such rows out with --exclude, or choose another transformation."
        )


def _apply(factor: Factor, numbers: DoubleDouble, *others: DoubleDouble) -> DoubleDouble:
    if factor.function != "power":
        return DoubleDouble(OPERATIONS[factor.function].apply(*(each.high for each in (numbers, *others))))
    if factor.number < 0 or factor.number % 1:
        return DoubleDouble(numbers.high**factor.number)
    result = numbers
    for _ in range(int(factor.number) - 1):
        result = multiply(result, numbers)  # rounding each power would cost a polynomial half its digits
    return result

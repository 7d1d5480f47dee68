"""The columns that are fitted, and the same columns for other rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from xlregress.data.cells.name_keys import shown
from xlregress.data.sample import Sample
from xlregress.data.variable import Variable
from xlregress.design.back_transform import explained
from xlregress.design.factor import Factor
from xlregress.design.formula import Model, Term
from xlregress.design.transforms import FactorValues, Frame
from xlregress.options import Options
from xlregress.options.roles import ASIDES
from xlregress.stats.exact.double_double import DoubleDouble, multiply
from xlregress.stats.fit import NewRows
from xlregress.support.arrays import Floats, Ints, Mask, any_of
from xlregress.support.errors import InputError
from xlregress.support.phrases import capitalised, listed, quote


@dataclass(frozen=True, eq=False)
class _Held(Frame):
    """Some factors have given values, wherever in a term they stand."""

    held: Mapping[Factor, FactorValues] = field(default_factory=dict)

    def evaluate(self, factor: Factor) -> FactorValues:
        return self.held.get(factor) or super().evaluate(factor)


class DesignColumn(NamedTuple):
    label: float | str
    term: Term
    levels: tuple[int | None, ...]  # for each factor of the term, the level that the column marks
    source: Variable | None = None  # where the column is a variable as it stands

    @property
    def has_dates(self) -> bool:
        return bool(self.source and self.source.dates)


@dataclass(frozen=True, eq=False)
class Design:
    sample: Sample
    frame: Frame
    model: Model
    response: DesignColumn
    columns: Sequence[DesignColumn]
    levels: Mapping[Factor, Sequence[int]]  # those in the used rows, the base first
    used: Mask
    y: DoubleDouble
    x: Sequence[DoubleDouble]
    weights: Floats | None
    notes: Sequence[str]
    options: Options
    absorbed: Factor | None = None  # a category that has one column, of its codes, in place of dummies

    @cached_property
    def names(self) -> list[str]:
        return [shown(column.label) for column in self.columns]

    @property
    def coefficient_names(self) -> list[str]:
        return ["Intercept", *self.names] if self.constant else self.names

    @property
    def constant(self) -> bool:
        return self.model.constant

    @property
    def y_values(self) -> Floats:
        return self.y.high

    @cached_property
    def x_values(self) -> list[Floats]:
        return [column.high for column in self.x]

    def of_role(self, role: str) -> Floats | None:
        """The used rows' values of the weights, the trials or the like."""
        return given.values[self.used] if (given := self.sample.optional(role)) else None

    def name_rows(self, places: Ints, with_labels: bool = False) -> str:
        """From places among the used rows."""
        return self.sample.name_rows(self.used.nonzero()[0][places], with_labels)

    @property
    def y_name(self) -> str:
        return shown(self.response.label)

    @property
    def rows(self) -> Ints:
        return self.sample.rows[self.used]

    @property
    def is_plain(self) -> bool:
        """Whether the columns are just the sample's variables."""
        sources = [self.response.source, *(column.source for column in self.columns)]
        return len(sources) == len(self.frame.variables) and all(a is b for a, b in zip(sources, self.frame.variables))

    @cached_property
    def has_curves(self) -> bool:
        return any(factor.function and factor.uses("s") for term in self.model.terms for factor in term)

    @property
    def predictors(self) -> list[int]:
        """The places in the frame of the X variables that the terms use."""
        factors = self.model.factors[1:]
        return sorted({at for each in factors for at in each.variables if at or at in each.current_variables})

    @property
    def explained_name(self) -> str:
        """What forecasts are of: Y, or such as "R - Rf"."""
        return explained(self.model.response).name(self.frame.names)

    @property
    def explained_values(self) -> Floats:
        return self.frame.evaluate(explained(self.model.response)).numbers.high[self.used]

    def term_name(self, term: Term) -> str:
        return ":".join(factor.name(self.frame.names) for factor in term)

    @property
    def term_names(self) -> list[str]:
        return list(map(self.term_name, self.model.terms))

    def check_enough_rows(self) -> None:
        """Given exact cells, the ToolPak drops the terms that have no rows left for them, and so do we."""
        rows, coefficients = len(self.y.high), len(self.columns) + self.model.constant
        if rows < coefficients and not (self.sample.source and self.sample.source.is_exact):
            raise InputError(
                f"The model has {coefficients:,} coefficients, and only {rows:,} {self.sample.noun}s have Y and every "
                f"X. It needs at least as many {self.sample.noun}s as coefficients: add data, choose fewer X, or say "
                "--estimator lasso. " + " ".join(self.notes)
            )

    def groups(self) -> list[list[int]]:
        """The columns of each term."""
        groups: dict[Term, list[int]] = {term: [] for term in self.model.terms}
        for index, column in enumerate(self.columns):
            groups[column.term].append(index)
        return list(groups.values())

    def keeping(self, terms: Sequence[Term]) -> "Design":
        """Fewer terms on the same rows."""
        kept = [index for index, column in enumerate(self.columns) if column.term in terms]
        levels = {factor: codes for factor, codes in self.levels.items() if any(factor in term for term in terms)}
        columns, x = [self.columns[index] for index in kept], [self.x[index] for index in kept]
        return replace(self, model=self.model._replace(terms=terms), columns=columns, x=x, levels=levels)

    def over(self, rows: Mask) -> "Design":
        """The same columns for other rows of the sample."""
        y, weights = self.frame.evaluate(self.model.response).numbers.take(rows), self.sample.optional("weights")
        x = self.evaluate(self.frame, rows)
        return replace(self, used=rows, y=y, x=x, weights=weights.values[rows] if weights else None)

    def subset(self, kept: Mask) -> "Design":
        """Some of the used rows."""
        used = self.used.copy()
        used[self.used] = kept
        weights = None if self.weights is None else self.weights[kept]
        return replace(self, used=used, y=self.y.take(kept), x=[x.take(kept) for x in self.x], weights=weights)

    def with_columns(self, added: Mapping[str, Floats]) -> "Design":
        """For a fit that is only tested. The columns belong to no term."""
        columns = [*self.columns, *(DesignColumn(name, (), ()) for name in added)]
        return replace(self, columns=columns, x=[*self.x, *map(DoubleDouble, added.values())])

    def columns_with(self, given: Mapping[Factor, Floats]) -> dict[int, Floats]:
        """By their numbers, the columns that share a variable with these factors, if those had these values."""
        held = {f: FactorValues(DoubleDouble(values), self.frame.evaluate(f).levels) for f, values in given.items()}
        frame = _Held(self.frame.variables, self.frame.timeline, ~self.used, held=held)
        places = {place for factor in given for place in factor.variables}
        has_trend = any(factor.uses("trend") for factor in given)
        using = {
            at: column
            for at, column in enumerate(self.columns)
            if any(places & {*each.variables} or (has_trend and each.uses("trend")) for each in column.term)
        }
        found = {factor: frame.evaluate(factor) for column in using.values() for factor in column.term}
        return {at: expand(column, found, self.used).high for at, column in using.items()}

    def as_new_rows(self) -> NewRows:
        return NewRows(self.x, len(self.y_values), _role_values(self.sample, self.used))

    def new_rows(self, sample: Sample, frame: Frame, rows: Mask) -> NewRows:
        return NewRows(self.evaluate(frame, rows), int(rows.sum()), _role_values(sample, rows))

    def new_rows_at(self, given: Mapping[int, Floats]) -> NewRows:
        """With these values for variables of the frame, by place. Others have their median or commonest level.

        Weights and exposures are 1. The model must have no lags.
        """
        size, variables = len(next(iter(given.values()))), []
        for place, each in enumerate(self.frame.variables):
            typical = _typical(each, self.used) if place in self.predictors else np.nan
            variables.append(replace(each, values=given.get(place, np.full(size, typical))))
        frame = Frame(variables, ignored=np.ones(size, bool), before=self.frame)
        roles = dict.fromkeys(_role_values(self.sample, self.used), np.ones(size))
        return NewRows(self.evaluate(frame, np.ones(size, bool)), size, roles)

    def is_outside(self, new: NewRows) -> Mask:
        """Which rows have an X outside the range of ours."""
        outside = [(x.high < old.min()) | (x.high > old.max()) for old, x in zip(self.x_values, new.x)]
        return any_of([np.zeros(new.size, bool), *outside])

    def evaluate(self, frame: Frame, rows: Mask) -> list[DoubleDouble]:
        """The X columns for other rows, of this frame or a new one."""
        values = {factor: frame.evaluate(factor) for term in self.model.terms for factor in term}
        for factor, known in self.levels.items():
            codes, names = values[factor].numbers.high, values[factor].levels or ()
            if len(unseen := (rows & ~np.isin(codes, known) & ~np.isnan(codes)).nonzero()[0]):
                raise InputError(
                    f"{capitalised(frame.variables[factor.variable or 0].where(unseen[0]))} has the level "
                    f"{quote(names[int(codes[unseen[0]])])}, which is not among the rows of the fit. The levels of "
                    f"{factor.name(frame.names)} are {listed(quote(names[code]) for code in known)}."
                )
        return [expand(column, values, rows) for column in self.columns]


def _typical(variable: Variable, rows: Mask) -> float:
    if not len(values := variable.values[rows & ~np.isnan(variable.values)]):
        return np.nan
    return float(np.bincount(values.astype(int)).argmax() if variable.levels else np.median(values))


def _role_values(sample: Sample, rows: Mask) -> dict[str, Floats]:
    return {role: each[0].values[rows] for role, each in sample.variables.items() if role not in ("y", "x", *ASIDES)}


def expand(column: DesignColumn, values: Mapping[Factor, FactorValues], rows: Mask | slice) -> DoubleDouble:
    parts = []
    for factor, level in zip(column.term, column.levels):
        numbers = values[factor].numbers.take(rows)
        parts.append(numbers if level is None else DoubleDouble(_dummy(numbers.high, level)))
    return reduce(multiply, parts)


def _dummy(codes: Floats, level: int) -> Floats:
    """A missing code stays missing."""
    dummy = codes * 0
    dummy += codes == level
    return dummy

"""Copies of a sample with its missing Y and X filled in at random."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from xlregress.data.sample import Sample
from xlregress.data.variable import Variable
from xlregress.design.building import not_excluded
from xlregress.design.formula import Model
from xlregress.design.transforms import Frame
from xlregress.options.roles import ASIDES
from xlregress.stats.chained_equations import ROUNDS, ChainedEquations, Column
from xlregress.support.arrays import Floats, Ints, Mask, any_of
from xlregress.support.errors import InputError
from xlregress.support.limits import check_cells
from xlregress.support.progress import steps

FEW_VALUES = 10  # a column with no more is a count or a scale, and gets only values that it has
MOST_PRODUCTS = 10**13
_CURVES = ("ln", "log10", "log2", "sqrt", "power")


class Filling:
    """`within` are the rows that may be seen and filled. The `bounded` roles get only values that they have."""

    def __init__(
        self, sample: Sample, model: Model, within: Mask, bounded: Collection[str], count: int, seed: int
    ) -> None:
        self.sample, self._model, self._frame = sample, model, Frame.of(sample)
        variables, roles = self._frame.variables, sample.variables
        aids = {role: each for role, each in roles.items() if role not in ("y", "x", *ASIDES)}
        # Dates are not guessed, and neither is a Y that must suit its own row's trials or exposure.
        kept = [each for each in variables if each.dates] + [each for more in aids.values() for each in more]
        kept += [sample.y] if roles.keys() & {"trials", "exposure"} else []
        rows = not_excluded(sample, within) & any_of([~np.isnan(each.values) for each in variables if not each.dates])
        self._rows = rows = rows & ~any_of([~within, *(np.isnan(each.values) for each in kept)])
        self.missing = [np.isnan(each.values) & rows for each in variables]
        if not any_of(self.missing).any():
            raise InputError("No value of Y or X is missing that --impute could fill in. Leave it out.")
        columns = [self._column(place, ("x" if place else "y") not in bounded) for place in range(len(variables))]
        columns += [_as_it_is(each, rows) for role, more in aids.items() if role != "cluster" for each in more]
        self.methods = [each.method for each in columns[: len(variables)]]
        if timeline := sample.timeline:
            periods = np.nan_to_num(timeline.periods[rows])
            columns.append(Column(periods, periods[None], "normal"))
        neighbours = self._neighbours()
        self._check_size(sum(len(each.features) for each in columns), len(neighbours), count)
        equations, random = ChainedEquations(columns, neighbours), np.random.RandomState(seed % 2**32)
        self.draws = [equations.draw(random) for _ in steps(range(count), "Filling in table")]

    def completed(self, number: int) -> Sample:
        variables = []
        for variable, missing, drawn in zip(self._frame.variables, self.missing, self.draws[number]):
            if len(drawn):
                values = variable.values.copy()
                values[missing] = drawn
                variable = replace(variable, values=values, stored_as_numbers=False)
            variables.append(variable)
        return replace(self.sample, variables={**self.sample.variables, "y": variables[:1], "x": variables[1:]})

    def _column(self, place: int, may_be_normal: bool) -> Column:
        """A variable enters as the model has it, such as by its logarithm or with its square."""
        variable = self._frame.variables[place]
        plain = _as_it_is(variable, self._rows)
        factors = [each for each in dict.fromkeys(self._model.factors) if place in each.variables]
        if plain.method == "levels":
            return plain
        curves = [each for each in factors if each.function in _CURVES and each.inner and not each.inner.function]
        if curves:
            forms = [*(each for each in factors if not each.function), *curves]
            features = np.array([self._frame.values_and_levels(each)[0][self._rows] for each in forms])
            return Column(plain.values, features, "matching")
        is_plain = not any(each.function for each in factors)
        has_many = len(np.unique(plain.values[~np.isnan(plain.values)])) > FEW_VALUES
        return plain if may_be_normal and is_plain and has_many else plain._replace(method="matching")

    def _neighbours(self) -> list[Ints]:
        if not (timeline := self.sample.timeline):
            return []
        places = np.append(np.where(self._rows, self._rows.cumsum() - 1, -1), -1)
        groups, periods = timeline.groups[self._rows], timeline.periods[self._rows]
        return [places[timeline.rows_at(groups, periods + step)] for step in (-1, 1)]

    def _check_size(self, features: int, neighbours: int, count: int) -> None:
        rows, predictors = int(self._rows.sum()), features * (1 + neighbours)
        incomplete = [
            (each, int(missing.sum())) for each, missing in zip(self._frame.variables, self.missing) if missing.any()
        ]
        for variable, missing in incomplete:
            if rows - missing < predictors + 2:
                raise InputError(
                    f"{variable.name} has only {rows - missing:,} values, and to fill in the others from this model's "
                    f"columns it needs {predictors + 2:,}. Choose fewer X, or leave {variable.name} out."
                )
        remedy = "Ask --impute for fewer imputations, or choose fewer X."
        check_cells(count * sum(missing for _, missing in incomplete), "What is to be filled in", remedy)
        if count * ROUNDS * len(incomplete) * rows * predictors**2 > MOST_PRODUCTS:
            raise InputError(f"{count:,} imputations of so large a table would take hours. {remedy}")


def _as_it_is(variable: Variable, rows: Mask) -> Column:
    values: Floats = variable.values[rows]
    if np.isnan(values).all():
        raise InputError(f"{variable.name} ({variable.line.origin}) has no values to learn from. Leave it out.")
    if not (variable.levels or variable.outcomes):
        return Column(values, values[None], "normal")
    levels = np.unique(values[~np.isnan(values)])
    return Column(values, (values == levels[1:, None]) + 0 * values, "levels")

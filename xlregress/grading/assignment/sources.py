"""Where each student's data come from: a spec's [simulate] or its [sample]."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Literal

import numpy as np

from xlregress.api.regression import regress
from xlregress.data.cells.name_keys import name_key
from xlregress.grading.assignment.spec_table import SpecTable
from xlregress.grading.fits import plain_columns, simulated_y
from xlregress.options import Options
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError

_OF_ANY_X = ("name", "coefficient", "decimals")


@dataclass(frozen=True)
class SimulatedX:
    name: str
    coefficient: float
    kind: Literal["uniform", "normal", "counted"]
    parameters: tuple[float, float]  # low and high, mean and sd, or start and step
    decimals: int

    def draw(self, random: np.random.RandomState, rows: int) -> Floats:
        first, second = self.parameters
        if self.kind == "counted":
            return (first + second * np.arange(rows, dtype=float)).round(self.decimals)
        return (random.normal if self.kind == "normal" else random.uniform)(first, second, rows).round(self.decimals)


@dataclass(frozen=True)
class Simulation:
    y: str
    intercept: float
    noise: float
    decimals: int
    x: Sequence[SimulatedX]
    options: Options  # of the first model, whose estimator may draw Y in its own way
    autocorrelation: float

    @property
    def names(self) -> list[str]:
        return [self.y, *(each.name for each in self.x)]

    def draw(self, random: np.random.RandomState, rows: int) -> Floats:
        """Y and the X as [column, row]. Y follows from the X as rounded."""
        x = [each.draw(random, rows) for each in self.x]
        index = self.intercept + sum((each.coefficient * values for each, values in zip(self.x, x)), np.zeros(rows))
        if (y := simulated_y(self.options, index, random)) is None:
            y = index + self._errors(random, rows)
        return np.array([y.round(self.decimals), *x]) + 0.0

    def _errors(self, random: np.random.RandomState, rows: int) -> Floats:
        """AR(1), with the same spread in every row."""
        noise, rho = random.normal(0, self.noise, rows), self.autocorrelation
        return np.array(list(accumulate(noise.tolist(), lambda last, new: rho * last + math.sqrt(1 - rho**2) * new)))


@dataclass(frozen=True)
class DataSet:
    names: list[str]
    columns: Floats
    is_consecutive: bool

    def draw(self, random: np.random.RandomState, rows: int) -> Floats:
        if self.is_consecutive:
            start = random.randint(self.columns.shape[1] - rows + 1)
            return self.columns[:, start : start + rows]
        return self.columns[:, np.sort(random.permutation(self.columns.shape[1])[:rows])]


def read_simulation(table: SpecTable, options: Options) -> Simulation:
    has_noise = simulated_y(options, np.zeros(1), np.random.RandomState(0)) is None
    table.allow("y", "intercept", "decimals", "x", *(["noise", "autocorrelation"] if has_noise else []))
    x = list(map(_simulated_x, table.tables("x")))
    noise, decimals = table.number("noise", 1e-12) if has_noise else 0, table.whole("decimals", -6, 10, 2)
    intercept, rho = table.number("intercept", default=0), table.number("autocorrelation", -0.99, 0.99, 0)
    simulation = Simulation(table.text("y"), intercept, noise, decimals, x, options, rho)
    if len({*map(name_key, simulation.names), "intercept"}) <= len(simulation.names):
        raise table.error("x", 'and y must all have different names, and none "Intercept"')
    return simulation


def _simulated_x(table: SpecTable) -> SimulatedX:
    kind: Literal["uniform", "normal", "counted"]
    if table.values.keys() & {"mean", "sd"}:
        table.allow(*_OF_ANY_X, "mean", "sd")
        kind, parameters = "normal", (table.number("mean"), table.number("sd", 1e-12))
    elif table.values.keys() & {"start", "step"}:
        table.allow(*_OF_ANY_X, "start", "step")
        kind, parameters = "counted", (table.number("start"), table.number("step", 1e-12, default=1))
    else:
        table.allow(*_OF_ANY_X, "low", "high")
        low = table.number("low")
        kind, parameters = "uniform", (low, table.number("high", math.nextafter(low, math.inf)))
    decimals = table.whole("decimals", -6, 10, 2)
    return SimulatedX(table.text("name"), table.number("coefficient"), kind, parameters, decimals)


def read_data_set(table: SpecTable, spec: Path) -> DataSet:
    table.allow("file", "sheet", "y", "x", "decimals", "consecutive")
    y, x, file, sheet = table.text("y"), table.texts("x"), spec.parent / table.text("file"), table.text("sheet", "")
    try:
        named = plain_columns(regress(y, x, data=file, sheet=sheet or None))
    except InputError as error:
        raise table.error("file", f"cannot be used. {error}".rstrip(".")) from error
    if not named:
        raise table.error("x", "must hold numbers; give categories as columns of 0 and 1")
    columns = np.array(list(named.values()))
    rounded = columns.round(table.whole("decimals", -6, 10)) if "decimals" in table.values else columns
    return DataSet(list(named), rounded, table.get("consecutive", (bool,), "true or false", False))

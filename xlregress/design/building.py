"""From a sample and a model to a design: the rows that can be used, the levels, and the columns."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

import numpy as np

from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.sample import Sample, find_name
from xlregress.design.factor import Factor, power, variable
from xlregress.design.formula import Model, Names, parse_model
from xlregress.design.matrix import Design, DesignColumn, expand
from xlregress.design.transforms import FactorValues, Frame
from xlregress.options import Options
from xlregress.options.roles import ASIDES
from xlregress.stats.exact.solution import CELL_ROUNDING
from xlregress.support.arrays import Floats, Mask, any_of
from xlregress.support.errors import InputError
from xlregress.support.limits import check_cells, check_x_columns
from xlregress.support.phrases import listed, quote


class TooManyColumns(InputError):
    """The model's dummies and powers pass a limit of the input."""


def model_of(sample: Sample, options: Options, text: str | None = None) -> Model:
    """From `--model`, or else Y on each X with its powers up to `--degree`."""
    variables = [sample.y, *sample.x]
    if text := text or options.model:
        if options.degree > 1:
            raise InputError("--degree does not go with --model. Write the powers into the model, as in a + a^2.")
        model = parse_model(text, Names.of([each.name for each in variables]))
        if 0 not in model.response.variables:
            raise InputError(f"The model must explain {sample.y.name}, as Y is that variable. Put it before the ~.")
        return model._replace(constant=model.constant and not options.constant_zero)
    if not sample.x:
        raise InputError("Choose at least one X.")
    terms = [
        (power(variable(place), exponent),)
        for place, each in enumerate(sample.x, 1)
        for exponent in range(1, 2 if each.levels else options.degree + 1)
    ]
    return Model(variable(0), terms, not options.constant_zero)


def not_excluded(sample: Sample, rows: Mask) -> Mask:
    return rows if sample.excluded is None else rows & ~sample.excluded


def usable_rows(sample: Sample, model: Model, notes: list[str]) -> tuple[Mask, dict[Factor, FactorValues]]:
    """The rows that have every value, excluded or not, and those values."""
    frame = Frame.of(sample)
    values = {factor: frame.evaluate(factor) for term in [(model.response,), *model.terms] for factor in term}
    needed = [frame.variables[place] for place in sorted({at for f in values for at in f.variables})]
    needed += [each for role, more in sample.variables.items() if role not in ("y", "x", *ASIDES) for each in more]
    usable = np.ones(len(frame), bool)

    def leave_out(rows: Mask, reason: str) -> None:
        if (lost := not_excluded(sample, rows & usable)).any():
            notes.append(f"Left out {reason}: {sample.name_rows(lost)}.")
        usable[rows] = False

    # A variable that is only lagged need not be there in the row itself.
    current = {id(frame.variables[at]) for f in values for at in f.current_variables}
    lagged = {id(each) for each in frame.variables} - current
    if gappy := [each for each in needed if each.has_missing and id(each) not in lagged]:
        missing = any_of([np.isnan(each.values) for each in gappy])
        leave_out(missing, f"for a missing value of {listed((each.name for each in gappy), 'or')}")
    if derived := [each.numbers.high for factor, each in values.items() if factor.function]:
        leave_out(any_of([np.isnan(each) for each in derived]), "for want of an earlier value")
    if weights := sample.optional("weights"):
        negative = not_excluded(sample, weights.values < 0)
        if negative.any():
            raise InputError(
                f"{weights.where(int(negative.argmax()))} holds a negative weight. "
                "Make it positive, or 0 to leave the row out."
            )
        leave_out(weights.values <= 0, "for a weight of 0")
    return usable, values


def build_design(
    sample: Sample, model: Model, options: Options, within: Mask | None = None, absorbs: bool = False
) -> Design:
    notes: list[str] = []
    used, values = usable_rows(sample, model, notes)
    if sample.excluded is not None:
        used &= ~sample.excluded
        notes.append(f"Excluded as asked: {sample.name_rows(sample.excluded)}.")
    if within is not None:
        used &= within
    count = int(np.count_nonzero(used))
    if count < 2:
        raise InputError(
            f"A regression needs at least 2 {sample.noun}s with Y and every X, and {sample.y.line.origin} has "
            f"{count}. {' '.join(notes) or 'Check the ranges.'}"
        )
    frame = Frame.of(sample)
    first = int(used.argmax())
    rows = slice(first, first + count) if used[first : first + count].all() else used  # a slice copies nothing
    levels = _levels(values, used, frame, options)
    categories = [factor for factor in levels if (factor,) in model.terms]
    absorbed = max(categories, key=lambda factor: len(levels[factor])) if absorbs and categories else None
    try:
        columns = _columns(model, levels, values, frame, absorbed)
        if len(columns) > len(sample.x):
            check_cells(count * len(columns), "With its dummies and powers, the model", "Use fewer terms or rows.")
    except InputError as error:
        hint = " For least squares, --estimator fixed-effects needs no dummies." if categories and not absorbs else ""
        raise TooManyColumns(f"{error}{hint}") from None
    (response,) = _columns(Model(model.response, [(model.response,)]), {}, values, frame)
    y = expand(response, values, rows)
    if not sample.variables.keys() & {"trials", "exposure"}:
        _check_varies(y.high, shown(response.label), sample, model.constant)
    weights = weighting.values[used] if (weighting := sample.optional("weights")) else None
    x = [expand(column, values, rows) for column in columns]
    return Design(sample, frame, model, response, columns, levels, used, y, x, weights, notes, options, absorbed)


def _check_varies(y: Floats, name: str, sample: Sample, constant: bool) -> None:
    if y[0] and abs(y[0] - y[-1]) > 2 * CELL_ROUNDING * abs(y[0]):
        return
    if np.ptp(y) <= CELL_ROUNDING * abs(y[0]) and (constant or not y[0]):
        value = sample.y.outcomes[int(y[0])] if sample.y.outcomes else shown(float(y[0]))
        raise InputError(
            f"{name} ({sample.y.line.origin}) is {value} in every {sample.noun} that is used, "
            "so there is nothing to explain. Choose a Y that varies."
        )


def _levels(
    values: Mapping[Factor, FactorValues], used: Mask, frame: Frame, options: Options
) -> dict[Factor, list[int]]:
    levels = {
        factor: np.unique(each.numbers.high[used]).astype(int).tolist()
        for factor, each in values.items()
        if each.levels is not None
    }
    for factor, codes in levels.items():
        if len(codes) < 2:
            only = (values[factor].levels or ())[codes[0]]
            raise InputError(f"{factor.name(frame.names)} is {quote(only)} in every row. Leave it out of X.")
    for setting in options.reference:
        name, equals, level = setting.partition("=")
        name = re.sub(r"^\s*C\((.*)\)\s*$", r"\1", name)
        factors = {name_key(factor.name(frame.names)): factor for factor in levels}
        elsewhere = [name_key(each.name) for each in frame.variables if each.levels]  # in another of several models
        if not equals or name_key(name) not in (*factors, *elsewhere):
            raise InputError(f"--reference takes NAME=LEVEL for an X of categories, and {quote(setting)} names none.")
        if name_key(name) not in factors:
            continue
        factor = factors[name_key(name)]
        names = [(values[factor].levels or ())[code] for code in levels[factor]]
        levels[factor].insert(0, levels[factor].pop(find_name(level, names, f"level of {name}")))
    return levels


def _columns(
    model: Model,
    levels: Mapping[Factor, Sequence[int]],
    values: Mapping[Factor, FactorValues],
    frame: Frame,
    absorbed: Factor | None = None,
) -> list[DesignColumn]:
    """As in R, a category loses its base level where the term without it is in the model too."""
    columns: list[DesignColumn] = []
    present = {frozenset(term) for term in model.terms} if levels else set()
    has_constant = model.constant
    for term in model.terms:
        if len(term) == 1 and not term[0].function and term[0] not in levels:
            source = frame.variables[int(term[0].number)]
            columns.append(DesignColumn(source.label, term, (None,), source))
            continue
        choices: list[Sequence[int | None]] = []
        for factor in term:
            has_rest = frozenset(term) - {factor} in present if len(term) > 1 else has_constant
            if factor not in levels or term == (absorbed,):
                choices.append([None])
            else:
                choices.append(levels[factor][1:] if has_rest else levels[factor])
        has_constant = has_constant or (len(term) == 1 and term[0] in levels)
        check_x_columns(len(columns) + prod(map(len, choices)))
        for chosen in product(*choices):
            parts = (
                factor.name(frame.names) + ("" if code is None else f"[{(values[factor].levels or ())[code]}]")
                for factor, code in zip(term, chosen)
            )
            columns.append(DesignColumn(":".join(parts), term, chosen))
    return columns

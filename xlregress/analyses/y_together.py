"""Many Y by least squares in one pass, for which fitting them one by one would take longer than reading them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from xlregress.data.sample import Sample
from xlregress.data.variable import Variable
from xlregress.design.building import build_design
from xlregress.design.factor import Factor, variable
from xlregress.design.formula import Model
from xlregress.design.matrix import Design
from xlregress.design.transforms import Frame
from xlregress.estimators.base import AnyEstimator
from xlregress.estimators.ols.estimator import Ols
from xlregress.estimators.robust_errors import sandwich_of
from xlregress.estimators.section import to_records
from xlregress.options import Options
from xlregress.stats.basis import Basis
from xlregress.stats.many_y import ManyY
from xlregress.support.arrays import Floats, Mask
from xlregress.support.errors import InputError

FEWEST_Y = 20
CELLS_AT_ONCE = 100_000


class OrdinaryFit(NamedTuple):
    """One on which there is nothing to remark but what the model itself calls for."""

    model: dict[str, Any]
    terms: list[dict[str, Any]]
    used: Mask


def ordinary_fits(
    estimator: AnyEstimator, sample: Sample, model: Model, options: Options
) -> Iterator[tuple[int, OrdinaryFit]]:
    """With the places of their Y. The other Y must be fitted alone."""
    variables = sample.variables["y"]
    if not isinstance(estimator, Ols) or len(variables) < FEWEST_Y or not (design := _shared(sample, model, options)):
        return
    basis = Basis(design.y, design.x, True, design.weights)
    # The products of all pairs of columns must take no more memory than the Y.
    if basis.dropped.any() or not 1 < basis.rank**2 <= len(variables):
        return
    step = max(CELLS_AT_ONCE // len(sample.rows), 1)
    for start in range(0, len(variables), step):
        y = np.array([_response(design.frame, each, model.response) for each in variables[start : start + step]])
        fits, used = ManyY(basis, y[:, design.used]), design.used & ~np.isnan(y)
        models, terms = fits.tables(options.confidence)
        cells = zip(to_records(models), np.stack(list(terms.values()), axis=2).tolist())
        for at, (statistics, rows) in enumerate(cells):
            if fits.is_ordinary[at]:
                named = zip(design.coefficient_names, rows)
                records = [{"name": name, **dict(zip(terms, row)), "dropped": False} for name, row in named]
                yield start + at, OrdinaryFit(statistics, records, used[at])


def _shared(sample: Sample, model: Model, options: Options) -> Design | None:
    """The design on every row that has the X, if its columns and notes are the same whichever of them a Y has."""
    if not model.constant or any(0 in factor.variables for term in model.terms for factor in term):
        return None
    stand_in = replace(sample.y, values=np.arange(float(len(sample.rows))), levels=None, has_missing=False)
    whole = replace(sample, variables={**sample.variables, "y": [stand_in]})
    try:
        design = build_design(whole, model._replace(response=variable(0)), options)
        return None if design.levels or design.has_curves or sandwich_of(design) else design
    except InputError:
        return None


def _response(frame: Frame, y: Variable, response: Factor) -> Floats:
    """NaN where a value is missing, and throughout if it is no number or is undefined in some row."""
    frame = replace(frame, variables=[y, *frame.variables[1:]])
    try:
        values, levels = frame.values_and_levels(response)
    except InputError:
        return np.full(len(frame), np.nan)
    return np.full(len(frame), np.nan) if levels else values

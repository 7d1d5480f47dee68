"""A Y whose values are outcomes, such as Yes and No, as their places in an order."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlregress.data.cells.name_keys import shown
from xlregress.data.sample import Sample
from xlregress.design.building import not_excluded


def outcomes_of(sample: Sample) -> dict[str, int]:
    """In their own order, each with the number of its rows. Excluded rows do not count."""
    y = sample.y
    values = y.values[not_excluded(sample, ~np.isnan(y.values))]
    if y.levels is None and 0 < (ones := int((values == 1).sum())) == len(values) - (values == 0).sum() < len(values):
        return {"0": len(values) - ones, "1": ones}  # with no need to sort a million rows
    distinct, counts = np.unique(values, return_counts=True)
    names = (y.levels[int(value)] if y.levels else shown(value) for value in distinct.tolist())
    return dict(zip(names, counts.tolist()))


def with_outcomes(sample: Sample, order: Sequence[str]) -> Sample:
    y, codes = sample.y, np.full(len(sample.rows), np.nan)
    for code, name in enumerate(order):
        codes[y.values == (y.levels.index(name) if y.levels else float(name))] = code
    coded = replace(y, values=codes, levels=None, outcomes=tuple(order), stored_as_numbers=False)
    return replace(sample, variables={**sample.variables, "y": [coded]})

"""Each variable on its own, and the correlations between them, over the rows that have them all."""

from contextlib import suppress
from typing import Any

import numpy as np

from xlregress.analyses.what_was_read import WhatWasRead, what_was_read
from xlregress.data.cells.variable_reader import VariableReader
from xlregress.data.sample import Sample
from xlregress.data.variable import Variable
from xlregress.design.building import not_excluded
from xlregress.estimators.section import Columns, from_records, plain, to_records
from xlregress.options import Options
from xlregress.stats import summaries
from xlregress.support.arrays import any_of
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed

STRONG_CORRELATION = 0.7
MOST_LEVELS_SHOWN = 20


def _categories_beside(sample: Sample, options: Options) -> list[Variable]:
    """Where all of a table's numbers are described, so are its columns of text that hold no names."""
    if not sample.source:
        return []
    table, found = sample.source.table, []
    beside = [line for line in (*table.left, *table.right) if line.heading is not None and line is not table.names]
    if any(map(table.holds_numbers, beside)):
        return []
    for line in beside:
        cells = Variable.of(
            line.cut(0, len(sample.source.picked[0].line)), line.heading or "", sample.source.positions[0]
        )
        with suppress(InputError):
            found.append(VariableReader([cells.line], sample.excluded, options).numbers_or_categories(cells))
    return [each for each in found if each.levels]


class Summary:
    def __init__(self, sample: Sample, options: Options) -> None:
        self.sample, self.options, self.notes = sample, options, list(sample.notes)
        given = [*sample.variables.get("y", ()), *sample.x]
        self.variables = [each for each in given if each.levels is None]
        self.categories = [each for each in given if each.levels is not None] + _categories_beside(sample, options)
        missing = any_of([np.zeros(len(sample.rows), bool), *(np.isnan(each.values) for each in self.variables)])
        self.used = not_excluded(sample, ~missing)
        for rows, reason in ((missing, "Left out for a missing value"), (sample.excluded, "Excluded as asked")):
            if rows is not None and rows.any():
                self.notes.append(f"{reason}: {sample.name_rows(rows)}.")
        self.count = int(self.used.sum())
        if self.count < 2:
            raise InputError(f"Describing needs 2 {sample.noun}s that have every variable. Choose fewer columns.")
        self.names = [each.name for each in self.variables]
        self.columns = [each.values[self.used] for each in self.variables]
        self.boxes = [summaries.box(values) for values in self.columns]
        self.covariance = summaries.covariance_matrix(self.columns) if self.columns else np.zeros((0, 0))
        self.correlation = summaries.correlation_matrix(self.covariance)
        self.threshold = STRONG_CORRELATION if options.max_correlation is None else options.max_correlation
        if constant := [name for name, variance in zip(self.names, self.covariance.diagonal()) if not variance]:
            self.notes.append(f"What does not vary has no correlations: {listed(constant)}.")
        if self.count < 4 or (np.abs(np.triu(self.correlation, 1)) == 1).any():
            self.notes.append("A correlation has no test or limits if it is perfect, or with too few rows.")

    @property
    def read(self) -> WhatWasRead:
        y = self.sample.optional("y")
        x = [each.name for each in (*self.variables, *self.categories) if each is not y]
        return what_was_read(self.sample, y.name if y else None, x, self.used)

    def statistics(self) -> Columns:
        return {
            "name": self.names,
            "count": [self.count] * len(self.names),
            "mean": [float(values.mean()) for values in self.columns],
            "standard_deviation": np.sqrt(self.covariance.diagonal()),
            "minimum": [float(values.min()) for values in self.columns],
            **{
                key: [getattr(box, key) for box in self.boxes] for key in ("lower_quartile", "median", "upper_quartile")
            },
            "maximum": [float(values.max()) for values in self.columns],
            "skewness": list(map(summaries.skewness, self.columns)),
            "kurtosis": list(map(summaries.kurtosis, self.columns)),
        }

    def levels(self, most: int | None = MOST_LEVELS_SHOWN) -> Columns:
        """How often each level occurs, the commonest first. A blank is None, and those beyond `most` share a line."""
        records = []
        for variable in self.categories:
            names = [*(variable.levels or ()), None]
            counts = np.bincount(np.nan_to_num(variable.values[self.used], nan=len(names) - 1).astype(int))
            found = [(names[at], int(counts[at])) for at in np.argsort(-counts, kind="stable") if counts[at]]
            if most and len(rest := found[most:]) > 1:
                found[most:] = [(f"({len(rest):,} others)", sum(count for _, count in rest))]
            records += [
                {"name": variable.name, "level": level, "count": count, "share": count / self.count}
                for level, count in found
            ]
        return from_records(records)

    def pairs(self) -> Columns:
        """A pair is marked as strong only if both are X."""
        first, second = np.triu_indices(len(self.names), 1)
        r, names = self.correlation[first, second], np.array(self.names, object)
        return {
            "first": names[first].tolist(),
            "second": names[second].tolist(),
            "r": r,
            **summaries.correlation_tests(r, self.count, self.options.confidence),
            "strong": (np.abs(r) >= self.threshold) & (first >= ("y" in self.sample.variables)),
        }

    def to_dict(self) -> dict[str, Any]:
        matrices = plain({"correlation": self.correlation, "covariance": self.covariance})
        return {
            "variables": to_records(self.statistics()),
            "levels": to_records(self.levels(most=None)),
            **matrices,
            "pairs": to_records(self.pairs()),
            "notes": self.notes,
        }

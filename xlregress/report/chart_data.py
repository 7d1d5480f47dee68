"""Where a chart's points come from: the input, the report, a copy of the data, or a sample of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlregress.design.factor import Factor
from xlregress.design.matrix import Design
from xlregress.report.page import Page
from xlregress.sheet.address import Area
from xlregress.sheet.layout import Home, Source
from xlregress.sheet.values import Value
from xlregress.support.arrays import Floats, Ints

MOST_POINTS, SAMPLE_POINTS, EXTREME_POINTS = 20_000, 10_000, 250
MOST_PLOTTED_X = 32
BLUE, ORANGE, GREEN, GOLD = "4472C4", "ED7D31", "70AD47", "E0A800"
PURPLE, GREY, RED, TEAL = "7030A0", "7F7F7F", "C00000", "17A2B8"


class DataColumn(NamedTuple):
    label: Value
    values: Floats
    cells: Area | None = None  # the input cells, if they hold exactly these values


def data_columns(design: Design) -> list[DataColumn]:
    """Y, the X columns, and any weights."""
    data = [
        DataColumn(column.label, values, column.source.cells(design.used) if column.source else None)
        for column, values in zip([design.response, *design.columns], [design.y_values, *design.x_values])
    ]
    if (weights := design.sample.optional("weights")) and design.weights is not None:
        data.append(DataColumn(weights.label, design.weights, weights.cells(design.used)))
    return data


def numbers_and_categories(design: Design) -> tuple[list[int], list[Factor]]:
    """The places of the X columns that get a chart each, and the categories, which get one for all their dummies."""
    categories = [factor for factor in design.levels if (factor,) in design.model.terms]
    terms = {(factor,) for factor in categories}
    return [at for at, column in enumerate(design.columns) if column.term not in terms], categories


class Plotter:
    """`data` are the columns of the used rows. A sample keeps their extremes, and both tails of each of `extreme`."""

    def __init__(self, page: Page, data: Sequence[DataColumn], extreme: Sequence[Floats] = ()) -> None:
        self.page, self._data = page, data
        count = len(data[0].values)
        self._sample = None
        self._sampled: dict[int, tuple[Floats, Source]] = {}
        if count > MOST_POINTS:
            extremes = [np.array([each.values.argmin(), each.values.argmax()]) for each in data[: MOST_PLOTTED_X + 1]]
            self._sample = spread_sample(count, [*extremes, *map(tails, extreme)])
            page.report.notes.append(
                f"The charts show a sample of {len(self._sample):,} of the {count:,} rows that keeps the extremes."
            )
        self._copies: list[Source] = []
        if not (page.placement and page.placement.beside_input and all(each.cells for each in data)):
            self._copies = page.add_copy([each.label for each in data], [each.values for each in data])
            page.has_copied_data = True

    @property
    def copies(self) -> list[Area]:
        """The copied columns, with their headings."""
        return [source.area._replace(top=0) for source in self._copies]

    def data(self, index: int) -> Source:
        label, values, cells = self._data[index]
        held = self._copies[index] if self._copies else Source(Home.INPUT, cells, values)  # type: ignore[arg-type]
        return self.per_row(label, values, held)

    def per_row(self, label: Value, values: Floats, held: Source | None = None) -> Source:
        """One value for each row. `held` are cells that hold them already."""
        if self._sample is None:
            return held or self.page.points(label, values)
        if id(values) not in self._sampled:
            self._sampled[id(values)] = values, self.page.points(f"{label} (sample)", values[self._sample])
        return self._sampled[id(values)][1]

    def ranked(self, label: Value, values: Floats, held: Source | None = None) -> Source:
        """Values in ascending order."""
        count = len(values)
        if count <= MOST_POINTS:
            return held or self.page.points(label, values)
        ends = [np.arange(EXTREME_POINTS), np.arange(count - EXTREME_POINTS, count)]
        return self.page.points(f"{label} (sample)", values[spread_sample(count, ends)])


def spread_sample(count: int, required: Sequence[Ints]) -> Ints:
    """Steps of the golden ratio cover the rows evenly without locking on to a season in the data."""
    chosen = np.zeros(count, bool)
    chosen[(np.arange(SAMPLE_POINTS) * 0.6180339887498949 % 1 * count).astype(int)] = True
    for rows in required:
        chosen[rows] = True
    return chosen.nonzero()[0]


def tails(values: Floats) -> Ints:
    order = np.argpartition(np.nan_to_num(values), [EXTREME_POINTS, len(values) - EXTREME_POINTS])
    return np.concatenate([order[:EXTREME_POINTS], order[-EXTREME_POINTS:]])

"""A sheet that is read a cell at a time, and takes room only for the cells that show something."""

from array import array
from collections.abc import Callable

import numpy as np

from xlregress.data.block import Block, Traits
from xlregress.data.sources.blanks import is_blank_text
from xlregress.data.vocabulary import Others
from xlregress.sheet.address import Area
from xlregress.sheet.values import CellError

CheckExtent = Callable[[Area | None], None]


class SparseSheet:
    def __init__(self) -> None:
        self._rows, self._columns, self._numbers = array("l"), array("l"), array("d")
        self._dated = array("b")
        self._others: dict[int, str | bool | CellError] = {}  # by their place in the arrays

    def add(self, row: int, column: int, value: float | str | bool | CellError, is_date: bool = False) -> None:
        if isinstance(value, float):
            self._numbers.append(value)
        elif is_blank_text(value):
            return
        else:
            self._others[len(self._numbers)] = value
            self._numbers.append(np.nan)
        self._rows.append(row)
        self._columns.append(column)
        self._dated.append(is_date)

    def block(self, name: str, traits: Traits, check_extent: CheckExtent) -> Block:
        rows, columns = np.asarray(self._rows), np.asarray(self._columns)
        area = Area(name, 0, 0, 0, 0)
        if len(rows):
            area = Area(name, 0, int(columns.min()), int(rows.max()), int(columns.max()))
        check_extent(area)
        columns = columns - area.left
        numbers, others = np.full((area.width, area.height), np.nan), Others.blank((area.width, area.height))
        numbers[columns, rows] = self._numbers
        texts = list(self._others)
        others[columns[texts], rows[texts]] = list(self._others.values())
        dates = None
        if any(self._dated):
            dates = np.zeros(numbers.shape, bool)
            dates[columns, rows] = self._dated
        return Block(numbers, others, dates, area, traits)

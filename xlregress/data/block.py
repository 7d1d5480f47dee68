"""Cells as every source hands them over: files, live ranges and Python's arrays alike."""

import datetime
import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain, pairwise, product
from typing import Any, NamedTuple

import numpy as np

from xlregress.data.cells.dates import serial_number
from xlregress.data.vocabulary import Others, Vocabulary
from xlregress.sheet.address import Area, cell
from xlregress.sheet.values import CellError
from xlregress.support.arrays import Floats, Ints, Mask

TOP_ROWS = 16
_DATE_TYPES = (datetime.date, datetime.time, datetime.timedelta)


class Traits(NamedTuple):
    """What the source knows of a whole sheet."""

    hidden_rows: frozenset[int] | None = None  # None where the source cannot tell
    hidden_columns: frozenset[int] | None = None
    date_1904: bool = False
    merged: tuple[Area, ...] = ()
    has_uncalculated: bool = False
    aggregates: tuple[tuple[Area, Area], ...] = ()  # formulas over their own column or row: the cell, and those read
    notes: tuple[str, ...] = ()  # on how the source was read
    separator: str = ""  # of a text file
    field_counts: Ints | None = None  # of each of a text file's rows
    decimal: str | None = None  # the mark that a text file's separator implies
    decimal_marks: Mapping[int, str] = {}  # that a text file's columns were read with

    @property
    def is_text_file(self) -> bool:
        return bool(self.separator)


@dataclass(frozen=True, eq=False)
class Line:
    """One variable's cells: a column, or a row if `across`."""

    numbers: Floats  # NaN where the cell holds no number
    others: Others | None = None  # what it holds there
    dates: Mask | None = None
    area: Area | None = None
    across: bool = False
    traits: Traits = field(default_factory=Traits)
    heading: float | str | None = None
    origin: str = ""  # how messages name it; also the only address that an array has
    start: int = 0  # how many cells of the source's range come before these
    levels: Sequence[object] | None = None  # in their order, where the source says that these are categories

    def __len__(self) -> int:
        return len(self.numbers)

    def value(self, index: int) -> float | str | bool | CellError | None:
        number = float(self.numbers[index])
        if not math.isnan(number):
            return number
        return None if self.others is None else self.others.value(index)

    @property
    def first(self) -> int:
        """The sheet row of the first cell (its column, if across), from 0."""
        if self.area is None:
            return self.start
        return self.area.left if self.across else self.area.top

    def where(self, index: int) -> str:
        if self.area is None:
            return f"row {self.start + index + 1} of {self.origin}"
        return str(self.span(index, index + 1))

    def span(self, start: int, stop: int) -> Area | None:
        if self.area is None:
            return None
        if self.across:
            return self.area._replace(left=self.first + start, right=self.first + stop - 1)
        return self.area._replace(top=self.first + start, bottom=self.first + stop - 1)

    def cut(self, start: int, stop: int) -> "Line":
        """These cells, with blanks added if `stop` lies past the end."""

        def part(values: Any, blank: object) -> Any:
            if values is None or stop <= len(values):
                return None if values is None else values[start:stop]
            return np.concatenate([values, np.full(stop - len(values), blank, values.dtype)])[start:]

        return replace(
            self,
            numbers=part(self.numbers, np.nan),
            others=self.others and Others(part(self.others.codes, 0), self.others.vocabulary),
            dates=part(self.dates, False),
            area=self.span(start, stop),
            start=self.start + start,
        )

    def with_merged_cells_filled(self) -> "Line":
        """A level that is merged over several rows belongs to each of them."""
        if not self.traits.merged or not self.area or self.others is None:
            return self
        merged = [area._replace(sheet=self.area.sheet) for area in self.traits.merged]
        numbers, codes = self.numbers.copy(), self.others.codes.copy()
        for area in filter(self.area.overlaps, merged):
            start, stop = (
                at - self.first for at in ((area.left, area.right) if self.across else (area.top, area.bottom))
            )
            if start >= 0:
                numbers[start : stop + 1], codes[start : stop + 1] = numbers[start], codes[start]
        return replace(self, numbers=numbers, others=Others(codes, self.others.vocabulary))

    @property
    def noun(self) -> str:
        """What each of its cells is to the user."""
        return "column" if self.across and self.area else "row"

    def gaps(self) -> Ints:
        """Where the cells hold no number."""
        return np.isnan(self.numbers).nonzero()[0]


@dataclass(frozen=True, eq=False)
class Block:
    """A rectangle of cells, as [column, row] arrays that mean what those of `Line` do.

    The arrays start at the corner of `area`, and may stop short of its end: the rest is blank.
    """

    numbers: Floats
    others: Others | None = None
    dates: Mask | None = None
    area: Area | None = None
    traits: Traits = field(default_factory=Traits)
    headings: Sequence[float | str] | None = None  # of the columns, where they are not among the cells
    name: str = ""  # how messages name a block that has no area
    levels: Sequence[object] | None = None

    def __str__(self) -> str:
        return str(self.area or self.name)

    @property
    def shape(self) -> tuple[int, int]:
        """Columns and rows, as the user gave them."""
        return (self.area.width, self.area.height) if self.area else self.numbers.shape

    def breadth(self, across: bool) -> int:
        """How many lines the user gave: columns, or rows if `across`."""
        columns, rows = self.shape
        return rows if across else columns

    def length(self, across: bool) -> int:
        """Of each of those lines."""
        return self.breadth(not across)

    def line_count(self, across: bool) -> int:
        """Of the lines that the arrays hold."""
        columns, rows = self.numbers.shape
        return rows if across else columns

    def lines(self, across: bool = False) -> list[Line]:
        return [self.line(index, across) for index in range(self.line_count(across))]

    def line(self, index: int, across: bool = False) -> Line:
        at = (slice(None), index) if across else index
        area, origin = self.area, self.name
        if area and across:
            area = Area(area.sheet, area.top + index, area.left, area.top + index, area.right)
        elif area:
            area = Area(area.sheet, area.top, area.left + index, area.bottom, area.left + index)
        elif self.line_count(across) > 1:
            origin = f"column {index + 1} of {origin}"
        heading = self.headings[index] if self.headings and not across else None
        return Line(
            self.numbers[at],
            None if self.others is None else self.others[at],
            None if self.dates is None else self.dates[at],
            area,
            across,
            self.traits,
            heading,
            str(self.area or (origin if heading is None else heading)),
            levels=self.levels,
        )

    def cut(self, area: Area) -> "Block":
        """The part of a sheet's block that lies in this area."""
        assert self.area
        top, left = area.top - self.area.top, area.left - self.area.left
        columns, rows = self.numbers.shape
        # Whole columns of a CSV file run on past a sheet's last row.
        height = max(rows - top, 0) if area.is_whole_columns else min(area.height, max(rows - top, 0))
        width = min(area.width, max(columns - left, 0)) if area.is_whole_rows else area.width
        return replace(self.resized(-left, -top, (width, height)), area=area)

    def resized(self, left: int, top: int, shape: tuple[int, int]) -> "Block":
        """Arrays of this shape in which the present first cell lies at (left, top)."""

        def part(values: Any, blank: object) -> Any:
            if values is None:
                return None
            inside = values[max(-left, 0) : max(shape[0] - left, 0), max(-top, 0) : max(shape[1] - top, 0)]
            if inside.shape == shape:
                return inside
            padded = np.full(shape, blank, values.dtype)
            padded[max(left, 0) :, max(top, 0) :][: len(inside), : inside.shape[1]] = inside
            return padded

        others = self.others and Others(part(self.others.codes, 0), self.others.vocabulary)
        return replace(self, numbers=part(self.numbers, np.nan), others=others, dates=part(self.dates, False))

    def address(self, column: int, row: int) -> Area:
        corner = self.area or cell("", 0, 0)
        return cell(corner.sheet, corner.top + row, corner.left + column)


def block_of(
    rows: Sequence[Sequence[Any]],
    area: Area | None = None,
    traits: Traits | None = None,
    vocabulary: Vocabulary | None = None,
) -> Block:
    """From rows of Python values, all of one length. The pieces of one sheet share a `vocabulary`."""
    traits, shape = traits or Traits(), (len(rows[0]), len(rows))
    cells = list(chain.from_iterable(rows))
    values = np.full(shape, np.nan)
    others: Others | None = None
    dates: Mask | None = None
    # The top goes alone, so that a heading does not send a long column of numbers down the slow path.
    edges = [0, TOP_ROWS, len(rows)] if len(rows) > 10 * TOP_ROWS else [0, len(rows)]
    for (top, bottom), column in product(pairwise(edges), range(shape[0])):
        at, line = np.s_[column, top:bottom], cells[top * shape[0] + column : bottom * shape[0] : shape[0]]
        kinds = set(map(type, line))
        if any(issubclass(kind, datetime.date) for kind in kinds):
            dates = np.zeros(shape, bool) if dates is None else dates
            dates[at] = [isinstance(value, datetime.date) for value in line]
        if not kinds <= {float, int, str, type(None)}:
            line = [_plain(value, traits.date_1904) for value in line]
            kinds = set(map(type, line))
        if kinds <= {float, int, type(None)}:
            values[at] = np.fromiter(line, float, len(line)) if kinds == {float} else line
            continue
        others = others or Others.blank(shape, vocabulary)
        if kinds & {float, int}:
            values[at] = [value if type(value) in (float, int) else None for value in line]
            line = [None if type(value) in (float, int) else value for value in line]
        others[at] = line
    return Block(values, others, dates, area, traits)


def joined(pieces: list[Block], sheet: str, traits: Traits, at_least: Area | None = None) -> Block:
    """A sheet's block, from its first row on. The list is emptied as it is used, to free the pieces' memory."""
    areas = [area for area in (at_least, *(piece.area for piece in pieces)) if area] or [cell(sheet, 0, 0)]
    area = reduce(Area.enclosing, areas)._replace(sheet=sheet, top=0)
    numbers = np.full((area.width, area.height), np.nan)
    others = Others.blank(numbers.shape, next((piece.others.vocabulary for piece in pieces if piece.others), None))
    dates = np.zeros(numbers.shape, bool) if any(piece.dates is not None for piece in pieces) else None
    while pieces:
        if (piece := pieces.pop()).area:
            at = np.s_[
                piece.area.left - area.left : piece.area.right - area.left + 1, piece.area.top : piece.area.bottom + 1
            ]
            codes = piece.others.codes if piece.others else None
            for whole, part in ((numbers, piece.numbers), (others.codes, codes), (dates, piece.dates)):
                if whole is not None and part is not None:
                    whole[at] = part
    return Block(numbers, others, dates, area, traits)


def turned(area: Area) -> Area:
    """With its rows as columns."""
    return Area(area.sheet, area.left, area.top, area.right, area.bottom)


def _plain(value: Any, date_1904: bool) -> float | str | bool | CellError | None:
    if value is None or type(value) in (float, str, bool, CellError):
        return value
    if isinstance(value, np.generic):
        is_time = value.dtype.kind in "Mm"
        return _plain((value.astype(value.dtype.kind + "8[us]") if is_time else value).item(), date_1904)
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(value, _DATE_TYPES):
        return serial_number(value, date_1904)
    if isinstance(value, numbers.Number) and not isinstance(value, complex):
        return float(value)  # type: ignore[arg-type]
    return CellError(value.value) if type(value).__name__ == "CellError" else str(value)

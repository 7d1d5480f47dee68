"""Formulas that sum up their own column or row, which proves that their cell holds no data."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from xlregress.data.block import Block, turned
from xlregress.sheet.address import Area, cell, parse_area
from xlregress.support.patterns import compiled
from xlregress.xlsx.workbook import ExcelTable

MOST_AGGREGATES = 5000
FIRST_FORMULAS = 2000  # are all examined; after them, only those that name their own column twice
MOST_EXAMINED = 20_000
LONGEST_RUN = 200  # a column that has this many, in most of its rows, is examined no further
MOST_STATISTICS = 20  # so many different formulas may stand under a table, however short it is

_REFERENCE = compiled(
    r'"[^"]*"'
    r"|(?:(?P<sheet>'(?:[^']|'')+'|(?:\[\d+\])?[\w.]+(?::[\w.]+)?)!)?"
    r"(?P<word>[\w.$\\]++(?::[\w$]+)?)(?P<columns>\[(?:[^\[\]]|\[[^\]]*\])*\])?(?!\()"
)
_CELL_ADDRESS = compiled(r"\$?\b[A-Z]{1,3}\$?\d+\b")


class _Found(NamedTuple):
    place: Area
    read: Area
    shape: str  # the same for a formula and its copies


class Aggregates:
    """Those of one sheet. `names` are the ranges that have names, in lower case."""

    def __init__(self, sheet: str, tables: Sequence[ExcelTable] = (), names: Mapping[str, Area] | None = None) -> None:
        self.sheet = sheet
        self.tables = {table.name.casefold(): table for table in tables if table.area.sheet == sheet}
        self.names = {name: area for name, area in (names or {}).items() if area.sheet == sheet}
        self.examined = 0
        self.crowded_columns: set[int] = set()
        self._rows_examined: defaultdict[int, list[int]] = defaultdict(list)
        self._down: defaultdict[int, list[_Found]] = defaultdict(list)  # by column
        self._across: defaultdict[int, list[_Found]] = defaultdict(list)  # by row

    @property
    def wants_all(self) -> bool:
        return self.examined < FIRST_FORMULAS

    @property
    def wants_more(self) -> bool:
        return self.examined < MOST_EXAMINED

    def add(self, row: int, column: int, formula: str) -> None:
        """The formula is in A1 notation."""
        self.examined += 1
        place, areas = cell("", row, column), list(self._areas(formula))
        shape = _CELL_ADDRESS.sub("", formula)
        if read := _read_in_column(place, areas):
            self._down[column].append(_Found(place, read, shape))
        if read := _read_in_column(turned(place), list(map(turned, areas))):
            self._across[row].append(_Found(place, turned(read), shape))

    def note_sought(self, row: int, column: int) -> None:
        """A search for likely formulas stopped here. Where it stops in nearly every row, it must pass by."""
        (rows := self._rows_examined[column]).append(row)
        if len(rows) >= LONGEST_RUN and row - rows[-LONGEST_RUN] < 1.5 * LONGEST_RUN:
            self.crowded_columns.add(column)

    def pairs(self, block: Block, left_out: Sequence[Area] = ()) -> tuple[tuple[Area, Area], ...]:
        """For `Traits.aggregates`, in the sheet's order. If there are too many, those that read most stay."""
        down, across = (
            [each for line in lines.values() if not _fills_its_line(line, block) for each in line]
            for lines in (self._down, self._across)
        )
        found = [
            (each.place, each.read)
            for each in (*down, *_without_row_totals(across))
            if not any(area.overlaps(each.place._replace(sheet=self.sheet)) for area in left_out)
        ]
        found.sort(key=lambda pair: -pair[1].height * pair[1].width)
        return tuple(sorted(found[:MOST_AGGREGATES]))

    def _areas(self, formula: str) -> Iterator[Area]:
        """Those that it reads on its own sheet."""
        for found in _REFERENCE.finditer(formula):
            sheet, word, columns = found.groups()
            if not word or (sheet and sheet.strip("'").replace("''", "'").casefold() != self.sheet.casefold()):
                continue
            if table := self.tables.get(word.casefold()):
                area = _table_area(table, columns or "")
            else:
                area = self.names.get(word.casefold()) or parse_area(word)
            if area:
                yield area._replace(sheet="")


def _table_area(table: ExcelTable, columns: str) -> Area | None:
    """The data of `Sales[Price]` or `Sales[[#Data],[Price]:[Cost]]`. Other parts of a table sum up nothing."""
    names = [name.casefold() for name in re.findall(r"\[((?:'.|[^\[\]])+)\]", columns)]
    names = [re.sub(r"'(.)", r"\1", name) for name in names if name != "#data"]
    known = [name.casefold() for name in table.columns]
    if not set(names) <= set(known):
        return None
    places = [table.data.left + known.index(name) for name in names or known]
    return table.data._replace(left=min(places), right=max(places))


def _read_in_column(place: Area, areas: Sequence[Area]) -> Area | None:
    """What encloses the cells of the place's column, if they are two or more, and all on one side of it."""
    own = [area for area in areas if area.left <= place.left <= area.right]
    if not own:
        return None
    top, bottom = min(area.top for area in own), max(area.bottom for area in own)
    return None if top == bottom or top <= place.top <= bottom else place._replace(top=top, bottom=bottom)


def _fills_its_line(line: Sequence[_Found], block: Block) -> bool:
    """Whether most numbers there are such formulas, as in a recurrence. They are then data themselves."""
    copies = len(line) if len(line) > MOST_STATISTICS else max(Counter(each.shape for each in line).values())
    if copies < 2:
        return False
    span = reduce(Area.enclosing, (area for each in line for area in (each.place, each.read)))
    return 2 * copies > int(np.count_nonzero(~np.isnan(block.cut(span).numbers)))


def _without_row_totals(across: Sequence[_Found]) -> list[_Found]:
    """A column of them that is longer than they are wide belongs to a table that lies in columns."""
    counts = Counter(each.place.left for each in across)
    return [each for each in across if counts[each.place.left] <= each.read.width]

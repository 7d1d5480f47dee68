"""The cells that a live report reads: the user's own, or a copy of the data on a sheet that comes with it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from xlregress.data.block import Block, Line
from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.variable import Variable
from xlregress.design.matrix import Design
from xlregress.options.declaring import as_number
from xlregress.report.live.support import cannot, check_size
from xlregress.report.precision import date_format
from xlregress.sheet.address import SHEET_COLUMNS, SHEET_ROWS, Area
from xlregress.sheet.layout import PLAIN, Look, Sheet, Table
from xlregress.sheet.live import DATA
from xlregress.sheet.records.record import lengthened
from xlregress.sheet.values import NOT_AVAILABLE, CellError, Value
from xlregress.support.arrays import Ints
from xlregress.support.phrases import quote

ReadAreas = Callable[[Sequence[Area]], Sequence[Block]]

REACH = 50_000  # cells from the heading on. A whole column would not move down when rows are inserted above it.
MOST_LEFT_OUT = 100
_NEW_WORKBOOK = "Write the report to a new workbook, which gets a clean copy of the data"


class LiveVariable(NamedTuple):
    variable: Variable
    area: Area  # from its heading, if it has one
    cells: Sequence[Any]  # of its rows, as they are now
    marks: Sequence[Value] = ()  # what stands for a missing value in it

    @property
    def has_truths(self) -> bool:
        return any(isinstance(each, bool) for each in self.cells)

    def as_read(self) -> list[Any]:
        """What the working sheet makes of each cell."""
        missing = {"", *(trimmed(mark).lower() for mark in self.marks)}

        def read(value: Any) -> Any:
            if isinstance(value, CellError):
                return "" if value == NOT_AVAILABLE else value
            if trimmed(value).lower() in missing:
                return ""
            return trimmed(value) if self.variable.levels else float(value) if isinstance(value, bool) else value

        return list(map(read, self.cells))


@dataclass
class DataCells:
    variables: dict[int, LiveVariable]  # by their places in the design's frame; the weights come after those
    positions: Ints  # of each of the sample's rows among the cells; -1 if it is not there
    has_headings: bool
    followed: dict[str, list[Area]]
    left_out: Sequence[int] = ()  # positions
    excluded: Sequence[int] = ()  # those of them that are rows of data
    end: Area | None = None
    copy: Sheet = field(default_factory=Sheet)

    @property
    def y(self) -> LiveVariable:
        return self.variables[0]

    @property
    def across(self) -> bool:
        return self.y.area.height == 1

    def cell_of_y(self, position: int) -> Area:
        first = self.y.area._replace(bottom=self.y.area.top, right=self.y.area.left)
        steps = position + self.has_headings
        return first.moved(0, steps) if self.across else first.moved(steps, 0)


def trimmed(value: Any) -> str:
    """As Excel's TRIM gives it."""
    return "" if value is None else " ".join(filter(None, shown(value).split(" ")))


def level_cells(variable: Variable) -> list[Value]:
    """A level that is a number stays one, so that it is written with the reader's own decimal mark."""
    codes, rows = np.unique(variable.values, return_index=True)
    numbers = variable.line.numbers[_positions(variable)[rows]]
    known = {code: number for code, number in zip(codes.tolist(), numbers.tolist()) if not math.isnan(number)}
    return [known.get(code, trimmed(name)) for code, name in enumerate(variable.levels or ())]


def copied_cells(design: Design) -> DataCells:
    sample, every = design.sample, _variables(design)
    kept = np.ones(len(sample.rows), bool) if sample.excluded is None else ~sample.excluded
    count = int(kept.sum())
    check_size(design, count)
    columns = [_clean_cells(each, kept.nonzero()[0]) for each in every]
    areas = [Area(DATA, 0, column, REACH, column) for column in range(len(every))]
    looks = [Look(date_format(each.values) if each.dates else None) for each in every]
    ends = len(design.frame.variables)
    return DataCells(
        {place: LiveVariable(every[place], areas[place], columns[place]) for place in _needed(design)},
        np.where(kept, kept.cumsum() - 1, -1),
        has_headings=True,
        followed={"y": areas[:1], "x": areas[1:ends]} | ({"weights": areas[ends:]} if areas[ends:] else {}),
        copy=Sheet([Table(0, 0, columns, [each.label for each in every], last_style=PLAIN, looks=looks)]),
    )


def own_cells(design: Design, read: ReadAreas) -> DataCells:
    sample, every = design.sample, _variables(design)
    positions = _positions(sample.y)
    count, has_headings = int(positions[-1]) + 1, sample.is_labelled
    check_size(design, count)
    lines = {place: every[place].line for place in _needed(design)}
    if any(not np.array_equal(_positions(every[place]), positions) for place in lines):
        raise cannot("Y and the X do not lie row for row beside each other", _NEW_WORKBOOK)
    if has_headings and not all(line.first for line in lines.values()):
        has_headings = False
    room, is_closed = _room_below(list(lines.values()), count, read)
    fitted = np.ones(len(positions), bool) if sample.excluded is None else ~sample.excluded
    variables = {}
    for place, line in lines.items():
        # With the cell that ends it, a range takes in a row that is inserted just above that cell.
        area = line.span(-has_headings, count + room + is_closed)
        assert area
        cells = [line.value(at) for at in range(count)]
        variables[place] = _checked(every[place], area, cells, fitted.nonzero()[0], design.options.missing)
    gaps = np.setdiff1d(np.arange(count), positions).tolist()
    skipped = [at for at in gaps if any(trimmed(each.cells[at]) for each in variables.values())]
    excluded = positions[~fitted].tolist()
    if len(skipped) + len(excluded) > MOST_LEFT_OUT:
        raise cannot(f"more than {MOST_LEFT_OUT} {sample.noun}s among the data are left out", _NEW_WORKBOOK)
    added, across = count + room - len(sample.y.line), sample.y.line.across
    followed = {role: [lengthened(area, added, across) for area in areas] for role, areas in sample.areas().items()}
    end = sample.y.line.span(count + room, count + room + 1) if is_closed else None
    return DataCells(variables, positions, has_headings, followed, sorted(skipped + excluded), excluded, end)


def _variables(design: Design) -> list[Variable]:
    return [*design.frame.variables, *design.sample.variables.get("weights", ())]


def _needed(design: Design) -> list[int]:
    weights = [] if design.weights is None else [len(design.frame.variables)]
    return [*sorted({0, *design.model.response.variables, *design.predictors}), *weights]


def _positions(variable: Variable) -> Ints:
    return np.arange(len(variable.values)) if variable.positions is None else variable.positions


def _clean_cells(variable: Variable, rows: Ints) -> list[Value]:
    levels = level_cells(variable) if variable.levels else None
    values = variable.values[rows].tolist()
    return [None if math.isnan(each) else levels[int(each)] if levels else each for each in values]


def _room_below(lines: Sequence[Line], count: int, read: ReadAreas) -> tuple[int, bool]:
    """How many blank rows follow the data, and whether something else, such as a total, follows those."""
    edge = SHEET_COLUMNS if lines[0].across else SHEET_ROWS
    room = min(REACH, *(edge - line.first for line in lines)) - count
    blocks = read([area for line in lines if (area := line.span(count, count + room))]) if room > 0 else []
    filled = []
    for block in (each for each in blocks if each.numbers.size):
        below = block.line(0, lines[0].across)
        filled += [at for at in range(len(below)) if trimmed(below.value(at))][:1]
    return min(filled, default=room), bool(filled)


def _checked(variable: Variable, area: Area, cells: list[Any], rows: Ints, missing: Sequence[str]) -> LiveVariable:
    """Formulas must read these rows just as we did."""
    places, wanted = _positions(variable)[rows].tolist(), _clean_cells(variable, rows)
    stated = [mark if math.isnan(as_number(mark)) else as_number(mark) for mark in missing if name_key(mark) != "none"]
    seen = [cells[at] for at, value in zip(places, wanted) if value is None and not isinstance(cells[at], CellError)]
    marks = [each if isinstance(each, float) else trimmed(each) for each in (*seen, *stated) if trimmed(each)]
    live = LiveVariable(variable, area, cells, list(dict.fromkeys(marks)))
    read = live.as_read()
    for at, value in zip(places, wanted):
        if variable.levels:
            is_same = not isinstance(cells[at], bool) and str(read[at]).lower() == trimmed(value).lower()
        else:
            is_same = read[at] == ("" if value is None else value)
        if not is_same:
            held = "is blank" if cells[at] is None else f"holds {quote(shown(cells[at]))}"
            raise cannot(
                f"{variable.line.where(at)} {held}, which a formula would not read as "
                + ("missing" if value is None else quote(value) if variable.levels else f"the number {shown(value)}"),
                f"Type such cells again. Or {_NEW_WORKBOOK[0].lower()}{_NEW_WORKBOOK[1:]}",
            )
    return live

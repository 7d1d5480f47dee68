"""The dialog's Headings button: the columns of the table that the ranges lie in, to tick Y and X from."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from xlregress.data.block import Block
from xlregress.data.cells.kinds import Kind, kinds_of
from xlregress.data.cells.name_keys import shown
from xlregress.excel.conversation import Excel, Scalar, Step
from xlregress.excel.references import areas_in, read_areas, read_ranges, references_in, region_around
from xlregress.sheet.address import Area, cell, column_letters
from xlregress.support.errors import InputError

_FIRST_ROWS = 20  # among which the headings are looked for


def list_headings(excel: Excel, given: Sequence[tuple[str, Any]]) -> list[Step]:
    """Whether the columns start with headings; then of each its name, its reference, and whether it is Y and an X."""
    entered = dict(given)
    y, x = (_areas(excel, entered[role]) for role in ("y", "x"))
    lead = next(iter([*y, *x, *areas_in(excel.workbook.selection, "")]), None)
    table = lead and _table_around(excel, lead)
    if not lead or not table or table.height == 1:
        raise InputError("No table was found. Put any cell of it in the Input Y Range, and press Headings again.")
    top = _first_rows(excel, table)
    row, has_headings = _first_row(_kinds(top))
    table = _with_rows_of(lead, table._replace(top=table.top + row))
    columns: list[Scalar] = []
    for left, line in enumerate(top.lines(), table.left):
        column, heading = table._replace(left=left, right=left), has_headings and line.value(row)
        name = f"Column {column_letters(left)}" if heading in (False, None, "") else shown(heading)
        columns += [name, str(column), *(any(map(column.overlaps, areas)) for areas in (y, x))]
    return [("headings", has_headings, *columns)]


def _areas(excel: Excel, text: str) -> list[Area]:
    """Only a name needs Excel to say where it is."""
    references, areas = references_in(text), areas_in(text, excel.workbook.active_sheet)
    if len(areas) < len(references):
        return [each.block.area for each in read_ranges(excel, {"x": references})["x"] if each.block.area]
    return [area._replace(sheet=excel.workbook.find_sheet(area.sheet) or area.sheet) for area in areas]


def _table_around(excel: Excel, lead: Area) -> Area | None:
    filled = np.flatnonzero(_kinds(_first_rows(excel, lead._replace(right=lead.left)))[0] != Kind.BLANK)
    if not len(filled):
        return None
    # Whole columns may have a title above the table. The longest run of filled cells is the table's.
    runs = np.split(filled, np.flatnonzero(np.diff(filled) > 1) + 1)
    return region_around(excel, cell(lead.sheet, lead.top + int(max(runs, key=len)[0]), lead.left))


def _first_row(kinds: np.ndarray) -> tuple[int, bool]:
    """Which row the table starts with, past any title, and whether that has headings."""
    filled = (kinds != Kind.BLANK).sum(axis=0)
    row = int((filled > filled.max() / 2).argmax())
    is_text = kinds[:, row] == Kind.TEXT
    has_values = ~np.isin(kinds[:, row + 1 :], (Kind.TEXT, Kind.BLANK)).all(axis=1)
    return row, bool(is_text.all() or (is_text & has_values).any())


def _with_rows_of(lead: Area, table: Area) -> Area:
    """Whole columns stay whole, and a range that starts with the table keeps its last row."""
    if lead.is_whole_columns:
        return table._replace(top=lead.top, bottom=lead.bottom)
    return table._replace(bottom=lead.bottom) if lead.top <= table.top + 1 < lead.bottom else table


def _first_rows(excel: Excel, area: Area) -> Block:
    return read_areas(excel, [area._replace(bottom=min(area.bottom, area.top + _FIRST_ROWS))])[0]


def _kinds(block: Block) -> np.ndarray:
    """As [column, row]."""
    return np.array([kinds_of(line) for line in block.lines()])

"""What calamine does not tell: a sheet's extent before it is loaded, hidden rows, formulas with no value."""

import re
from collections.abc import Sequence

from xlregress.sheet.address import SHEET_COLUMNS, Area, cell, column_number, parse_area
from xlregress.support.patterns import compiled
from xlregress.xlsx.markup import attribute
from xlregress.xlsx.worksheet import cells_of, rows_of

_HIDDEN_COLUMNS = compiled(rb"<(?:\w+:)?col\s[^>]*hidden=[\"'](?:1|true)[^>]*>")
_MERGED = compiled(rb"mergeCell ref=[\"']([A-Z0-9:]+)")
_HIDDEN = compiled(rb"\shidden=[\"'](?:1|true)")
_LAST_ROW = compiled(rb".*<(?:\w+:)?row\s(?:[^>]*\s)?r=[\"'](\d+)", re.DOTALL)
_VALUE = compiled(rb"<(?:\w+:)?(?:v|is)(?:\s[^>]*)?>(?!</)([^<]*)")
_FORMULA_START = compiled(rb"<(?:\w+:)?f[\s>/]")
_FORMULA_WITHOUT_VALUE = compiled(rb"f(?:>|\s[^<>]*/>)(?<![<:]f>)(?!<(?:\w+:)?v>[^<])")
_FORMULA_NOT_ZERO = compiled(rb"</f><v>(?!0?<)")
# The address of a cell that has more than a format.
_FILLED = rb" r=[\"']([A-Z]{1,3})(\d*)[^>]*(?<!/)>(?!\s*</)"
_FILLED_CELL, _LAST_FILLED = compiled(_FILLED), compiled(rb".*" + _FILLED, re.DOTALL)


class SheetScan:
    """Of an .xlsx sheet. The XML is searched as bytes, and walked only where a search finds a reason to."""

    def __init__(self, recalculates_on_load: bool, own_reports: Sequence[Area] = ()) -> None:
        self._own_reports = [area._replace(sheet="") for area in own_reports]
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self.merged: list[Area] = []
        self.extent: Area | None = None
        self.last_row = -1
        self._empty: list[tuple[int, int]] = []
        # Libraries that cannot calculate store 0 for every formula, and ask Excel to recalculate on loading.
        self._zeros: list[tuple[int, int]] | None = [] if recalculates_on_load else None

    @property
    def uncalculated(self) -> list[tuple[int, int]]:
        """The row and column of each formula that has no stored value."""
        return self._empty + (self._zeros or [])

    def note_emptied(self, before: bytes, after: bytes) -> None:
        """If a formula was among the blank cells, it gave empty text, and so something calculated it."""
        if self._zeros is not None and len(before) != len(after) and before.count(b"f>") != after.count(b"f>"):
            self._zeros = None

    def search(self, chunk: bytes, outline: bytes) -> None:
        """Take in the next whole rows of the sheet's XML, with their blank cells emptied, and their outline."""
        for tag in _HIDDEN_COLUMNS.findall(chunk) if self.last_row < 0 and b"hidden=" in chunk else ():
            first, last = (int(attribute(tag, name) or 1) for name in ("min", "max"))
            self.hidden_columns.update(range(first - 1, min(last, SHEET_COLUMNS)))
        if b"mergeCell" in outline:
            self.merged += filter(None, (parse_area(text.decode()) for text in _MERGED.findall(chunk)))
        last_row, last_cell = _LAST_ROW.match(chunk), _LAST_FILLED.match(chunk)
        if last_cell:
            for found in {found for found, _ in _FILLED_CELL.findall(outline)} | {last_cell[1]}:
                self._include(int(last_cell[2]) - 1, column_number(found.decode()))
        has_hidden = b"hidden=" in outline
        by_cell = self._has_doubtful_formula(chunk, outline) or bool(not last_cell and _VALUE.search(chunk))
        if last_row and not has_hidden and not by_cell:
            self.last_row = int(last_row[1]) - 1
            return
        for row in rows_of(chunk, self.last_row):
            self.last_row = row.index
            if has_hidden and _HIDDEN.search(row.tag):
                self.hidden_rows.add(row.index)
            for column, xml in cells_of(row.cells) if by_cell else ():
                self._inspect(row.index, column, xml)

    def _has_doubtful_formula(self, chunk: bytes, outline: bytes) -> bool:
        if not _FORMULA_START.search(outline):
            return False
        if self._zeros is not None and not self._own_reports and _FORMULA_NOT_ZERO.search(chunk):
            self._zeros = None
        if self._zeros is not None:
            return True
        # In an outline every number is an empty value, so those that truly are need a look at the chunk.
        if b"<v></" in chunk or b":v></" in outline:
            return _FORMULA_WITHOUT_VALUE.search(chunk) is not None
        return _FORMULA_WITHOUT_VALUE.search(outline.replace(b"<v></", b"<v>0</")) is not None

    def _inspect(self, row: int, column: int, xml: bytes) -> None:
        if value := _VALUE.search(xml):
            self._include(row, column)
        if not _FORMULA_START.search(xml):
            return
        if not value:
            self._empty.append((row, column))
            self._include(row, column)
        elif self._zeros is None or any(area.overlaps(cell("", row, column)) for area in self._own_reports):
            return  # our formulas come with their values, whether or not the others were calculated
        elif value and value[1] == b"0":
            self._zeros.append((row, column))
        else:
            self._zeros = None

    def _include(self, row: int, column: int) -> None:
        place = cell("", row, column)
        self.extent = place.enclosing(self.extent or place)

"""Reading the cells of a sheet as they are stored: formulas apart from values, and how they are ruled."""

import re
from collections.abc import Container, Iterator
from functools import cached_property
from html import unescape
from xml.etree import ElementTree

import numpy as np

from xlregress.sheet.address import Area
from xlregress.sheet.records.sheet_cells import SheetCells, formula_as_written
from xlregress.sheet.values import CellError, Value
from xlregress.support.patterns import compiled
from xlregress.xlsx.markup import Element, attribute, is_on, unescape_cell_text
from xlregress.xlsx.shared_formulas import FORMULA
from xlregress.xlsx.workbook import Workbook
from xlregress.xlsx.worksheet import cells_of, rows_of

_PLAIN_NUMBER = compiled(rb'<c(?: r="\w+")?(?: s="\d+")?(?: t="n")?><v>([^<]+)</v></c>')
_VALUE = compiled(rb"<(?:\w+:)?v(?:\s[^>]*)?>([^<]+)<")
_TEXT = compiled(rb"<(?:\w+:)?t(?:\s[^>]*)?>([^<]*)<")


class StoredCells:
    """Of the workbook as it was opened."""

    def __init__(self, workbook: Workbook) -> None:
        self._workbook = workbook
        self._sheets: dict[str, bytes] = {}

    def contents(self, area: Area) -> SheetCells:
        """With the text of each formula."""
        return self._gathered(area, range(area.top, area.bottom + 1), with_formulas=True)

    def values(self, area: Area, rows: Container[int]) -> SheetCells:
        """With the result of each formula. Other rows are left blank."""
        return self._gathered(area, rows, with_formulas=False)

    def ruled_columns(self, area: Area) -> list[Area]:
        """Each runs from a cell in the style of our headers down to the next medium line."""
        headers, last_rows = self._ruled_styles()
        tops: dict[int, int] = {}
        found = []
        for row, column, xml in self._cells(area, range(area.top, area.bottom + 1)):
            style = int(attribute(xml, "s") or 0)
            if style in headers:
                tops[column] = row
            elif style in last_rows and column in tops:
                found.append(Area(area.sheet, tops.pop(column), column, row, column))
        return found

    def _cells(self, area: Area, rows: Container[int]) -> Iterator[tuple[int, int, bytes]]:
        if area.sheet not in self._sheets:
            self._sheets[area.sheet] = self._workbook.package.read(self._workbook.worksheets[area.sheet])
        for row in rows_of(self._sheets[area.sheet]):
            if row.index > area.bottom:
                break
            if row.index >= area.top and row.index in rows:
                yield from ((row.index, at, xml) for at, xml in cells_of(row.cells) if area.left <= at <= area.right)

    def _gathered(self, area: Area, rows: Container[int], with_formulas: bool) -> SheetCells:
        columns: dict[int, dict[int, Value]] = {}
        for row, column, xml in self._cells(area, rows):
            columns.setdefault(column, {})[row] = self._value(xml, with_formulas)
        cells = SheetCells(area)
        for column, values in columns.items():
            cells.fill(np.array(list(values)), column, list(values.values()))
        return cells

    def _value(self, xml: bytes, with_formulas: bool) -> Value:
        if number := _PLAIN_NUMBER.fullmatch(xml):
            return float(number[1])
        if with_formulas and (formula := FORMULA.search(xml)):
            text = unescape((formula[2] or b"").decode())
            # LibreOffice saves an error value as a formula.
            return CellError(text) if re.fullmatch(r"#[A-Z/0]+[!?]?", text) else formula_as_written(text)
        kind = attribute(xml, "t")
        if kind == "inlineStr":
            return unescape_cell_text(unescape(b"".join(_TEXT.findall(xml)).decode()))
        if not (stored := _VALUE.search(xml)):
            return None
        text = unescape(stored[1].decode())
        if kind in ("s", "str", "d"):
            return unescape_cell_text(self._strings[int(text)] if kind == "s" else text)
        return CellError(text) if kind == "e" else float(is_on(text) if kind == "b" else text)

    @cached_property
    def _strings(self) -> list[str]:
        package = self._workbook.package
        return [
            "".join(each.text or "" for path in ("{*}t", "{*}r/{*}t") for each in item.iterfind(path))
            for part in package.related(self._workbook.part, "sharedStrings")
            for item in ElementTree.fromstring(package.read(part)).iterfind("{*}si")
        ]

    def _ruled_styles(self) -> tuple[set[int], set[int]]:
        """The indexes of those like our header's, and of those with a medium line below."""
        package = self._workbook.package
        headers, last_rows = set(), set()
        for root in (package.markup(part).root for part in package.related(self._workbook.part, "styles")):
            fonts, borders = root.items("fonts"), root.items("borders")
            for index, style in enumerate(root.items("cellXfs")):
                italic = fonts[int(style.attributes.get("fontId", 0))].child("i")
                border = borders[int(style.attributes.get("borderId", 0))]
                if italic and is_on(italic.attributes.get("val", "1")) and _is_medium(border.child("top")):
                    headers.add(index)
                if _is_medium(border.child("bottom")):
                    last_rows.add(index)
        return headers, last_rows


def _is_medium(line: Element | None) -> bool:
    return bool(line and line.attributes.get("style") == "medium")

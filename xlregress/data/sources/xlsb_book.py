"""An .xlsb workbook, through calamine. The record types are those of [MS-XLSB]."""

import io
import struct
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum

from xlregress.data.block import Block, Traits, joined
from xlregress.data.sources.blanks import is_blank_text
from xlregress.data.sources.date_formats import is_date_format
from xlregress.data.sources.sparse import CheckExtent
from xlregress.data.sources.xlsx_sheet import block_from
from xlregress.sheet.address import Area, cell
from xlregress.support.patterns import compiled
from xlregress.xlsx.package import Package

PART, _STYLES, _STRINGS = "xl/workbook.bin", "xl/styles.bin", "xl/sharedStrings.bin"
_ROW, _TEXT, _SHARED_TEXT, _FORMULA_TEXT, _STRING_ITEM, _FORMAT, _STYLE = 0, 6, 7, 8, 19, 44, 47
_CELLS_WITH_VALUES = range(2, 12)
_DIMENSION, _PROPERTIES, _SHEET, _CELL_STYLES = 148, 153, 156, 617
_GENERAL, _DURATION = 0, 46  # number formats
_HEADER = compiled(rb"([\x80-\xff]?[\x00-\x7f])([\x80-\xff]{0,3}[\x00-\x7f])")
LEAST_CELL_BYTES = 10


class _Record(NamedTuple):
    kind: int
    header: bytes
    body: bytes


class XlsbBook:
    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._package = data, Package(data, name)
        self._records = list(_records(self._package.read(PART)))
        self._reader = self._open({_STYLES: self._styles(date_format=_GENERAL)})
        self.sheet_names = [each.name for each in self._reader.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]

    def read(self, name: str, check_extent: CheckExtent) -> Block:
        """calamine's dates lose their sign and their last digits, so the numbers are read with no date formats.

        A second reading, with each date format changed to a duration's, shows where the dates are.
        """
        part, changes, reader = self._part_of(name), {}, self._reader
        extent = self._stated_extent(part)
        if not extent or (extent.bottom + 1) * extent.width * LEAST_CELL_BYTES > self._package.size(part):
            changes[part], extent = self._without_blanks(part)
        check_extent(extent)
        plain_styles, marking_styles = self._styles(_GENERAL), self._styles(_DURATION)
        if changes:
            reader = self._open(changes | {_STYLES: plain_styles})
        sheet = reader.get_sheet_by_name(name, load_merged_cells=True)
        traits = Traits(
            date_1904=any(each.kind == _PROPERTIES and each.body[0] & 1 for each in self._records),
            merged=tuple(Area("", *first, *last) for first, last in sheet.merged_cell_ranges),
        )
        block = block_from(sheet, traits)
        if block.area and marking_styles != plain_styles:
            marked = self._open(changes | {_STYLES: marking_styles}).get_sheet_by_name(name, load_merged_cells=False)
            block = _with_dates(block, marked)
        return joined([block], name, traits)

    def _open(self, changes: dict[str, bytes]) -> CalamineWorkbook:
        package = Package(self._data)
        for part, content in changes.items():
            if part in package:
                package.put(part, [content])
        return CalamineWorkbook.from_filelike(io.BytesIO(package.to_bytes()))

    def _styles(self, date_format: int) -> bytes:
        """The styles, with this number format in place of each date's, and General in place of all others."""
        codes: dict[int, str] = {}
        pieces, are_of_cells = [], False
        for kind, header, body in _records(self._package.read(_STYLES) if _STYLES in self._package else b""):
            are_of_cells = are_of_cells or kind == _CELL_STYLES
            if kind == _FORMAT:
                codes[struct.unpack_from("<H", body)[0]] = _text(body, 2)
            elif kind == _STYLE and are_of_cells:
                (number,) = struct.unpack_from("<H", body, 2)
                number = date_format if is_date_format(number, codes.get(number)) else _GENERAL
                body = body[:2] + struct.pack("<H", number) + body[4:]
            pieces += [header, body]
        return b"".join(pieces)

    def _part_of(self, name: str) -> str:
        listing = [each.body for each in self._records if each.kind == _SHEET][self._reader.sheet_names.index(name)]
        return self._package.related_by_id(PART)[_text(listing, 8)]

    def _stated_extent(self, part: str) -> Area | None:
        """It takes in cells that have only a format."""
        for kind, _, body in _records(next(self._package.chunks(part))):
            if kind == _DIMENSION:
                top, bottom, left, right = struct.unpack("<4I", body)
                return Area("", top, left, bottom, right)
        return None

    def _without_blanks(self, part: str) -> tuple[bytes, Area | None]:
        """The sheet, and its true extent. This is slow, and so only for a sheet that is mostly empty."""
        kept, columns, row, bottom = bytearray(), set(), 0, 0
        for kind, header, body in _records(self._package.read(part)):
            if kind == _ROW:
                (row,) = struct.unpack_from("<I", body)
            elif kind in _CELLS_WITH_VALUES:
                if self._is_blank(kind, body):
                    continue
                columns.add(struct.unpack_from("<I", body)[0])
                bottom = max(bottom, row)
            kept += header + body
        extent = cell("", 0, min(columns)).enclosing(cell("", bottom, max(columns))) if columns else None
        return bytes(kept), extent

    def _is_blank(self, kind: int, body: bytes) -> bool:
        if kind == _SHARED_TEXT:
            return struct.unpack_from("<I", body, 8)[0] in self._blank_strings
        return kind in (_TEXT, _FORMULA_TEXT) and is_blank_text(_text(body, 8))

    @cached_property
    def _blank_strings(self) -> set[int]:
        items = (each.body for each in _records(self._package.read(_STRINGS)) if each.kind == _STRING_ITEM)
        return {index for index, body in enumerate(items) if is_blank_text(_text(body, 1))}


def _with_dates(block: Block, marked: CalamineSheet) -> Block:
    dates = np.array([[type(value) is timedelta for value in row] for row in marked.iter_rows()]).T
    # iter_rows starts at the sheet's first row, wherever the cells do.
    dates = dates[-block.numbers.shape[0] :, -block.numbers.shape[1] :]
    return replace(block, dates=dates) if dates.any() else block


def _text(body: bytes, at: int) -> str:
    (length,) = struct.unpack_from("<I", body, at)
    return body[at + 4 : at + 4 + 2 * length].decode("utf-16-le", "replace")


def _records(data: bytes) -> Iterator[_Record]:
    """Each has a type and a size, written seven bits to a byte."""
    position = 0
    while match := _HEADER.match(data, position):
        kind, size = map(_number, match.groups())
        position = match.end() + size
        yield _Record(kind, match[0], data[match.end() : position])


def _number(digits: bytes) -> int:
    return digits[0] if len(digits) == 1 else sum((byte & 127) << 7 * place for place, byte in enumerate(digits))

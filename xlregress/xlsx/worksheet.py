"""A worksheet part: the XML of a new one, and the rows and cells of an existing one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xlregress.sheet.address import cell, column_letters, column_number
from xlregress.sheet.layout import Sheet
from xlregress.sheet.printing import Printing
from xlregress.support.patterns import compiled
from xlregress.xlsx import sheet_setup
from xlregress.xlsx.cell_xml import Indexes, bands
from xlregress.xlsx.markup import DECLARATION, MAIN, RELATIONSHIP, attribute
from xlregress.xlsx.shared_formulas import FORMULA, SharedFormulas

_ROW_TAG = compiled(rb"<((?:\w+:)?row)(?:\s[^>]*)?/?>")
_CELL = compiled(rb"<((?:\w+:)?c)(?:\s[^>]*?)?(?:/>|>.*?</\1>)", re.DOTALL)
_UNUSUAL_CELL = compiled(rb"""<c(?:>|/|\s(?!r="\w*"(?:(?: t="\w+")? s="|(?![^>]*\ss=))))""")
_ADDRESS = compiled(rb"""[^>]*?\sr=["']([A-Z]*)(\d+)""")


class Row(NamedTuple):
    index: int  # type: ignore[assignment]
    tag: bytes
    cells: bytes
    start: int
    end: int


def rows_of(xml: bytes, previous: int = -1) -> Iterator[Row]:
    """Rows and cells may leave out their address, and then follow the one before."""
    position = 0
    while tag := _ROW_TAG.search(xml, position):
        address = _ADDRESS.match(tag[0])
        previous = int(address[2]) - 1 if address else previous + 1
        closed = position = tag.end()
        if not tag[0].endswith(b"/>"):
            closed = xml.index(b"</" + tag[1] + b">", position)
            position = closed + len(tag[1]) + 3
        yield Row(previous, tag[0], xml[tag.end() : closed], tag.start(), position)


def cells_of(row: bytes) -> Iterator[tuple[int, bytes]]:
    column = -1
    for found in _CELL.finditer(row):
        address = _ADDRESS.match(found[0])
        column = column_number(address[1].decode()) if address else column + 1
        yield column, found[0]


def formulas_of(xml: bytes) -> Iterator[tuple[int, int, bytes, str]]:
    """The row, the column, the XML and the text of each formula of a sheet."""
    shared = SharedFormulas()
    for row in rows_of(xml) if b"f>" in xml else ():
        for column, content in cells_of(row.cells) if FORMULA.search(row.cells) else ():
            if (found := FORMULA.search(content)) and (text := shared.read(found, row.index, column)):
                yield row.index, column, found[0], text


def outline_of(xml: bytes) -> bytes:
    """The distinct rows that remain when all numbers are gone. A few often stand for a million."""
    return b"</row>".join(set(xml.translate(None, b"0123456789.-").split(b"</row>")))


def is_in_usual_form(xml: bytes) -> bool:
    """Whether all cells start as Excel's do, with `<c r="A1" s="1"`, so that one search finds what is wanted."""
    return b'<c r="' in xml and not _UNUSUAL_CELL.search(xml)


def in_usual_form(xml: bytes, previous: int = -1) -> bytes:
    """The rows rewritten so, for searching only. This is slow."""
    pieces = []
    for row in rows_of(xml, previous):
        pieces.append(b"<row>")
        for column, content in cells_of(row.cells):
            style = f' s="{number}"' if (number := attribute(content, "s")) else ""
            inside = re.sub(rb"<(/?)\w+:", rb"<\1", content.partition(b">")[2].lstrip()) or b"</c>"
            pieces += [f'<c r="{column_letters(column)}{row.index + 1}"{style}>'.encode(), inside]
        pieces.append(b"</row>")
    return b"".join(pieces)


def new_sheet_xml(
    sheet: Sheet, printing: Printing, indexes: Indexes, drawing: str | None, selected: bool
) -> Iterator[bytes]:
    corner = cell("", 0, 0)
    widths = "".join(
        f'<col min="{column + 1}" max="{column + 1}" width="{width:g}" customWidth="1"/>'
        for column, width in sorted(sheet.column_widths().items())
    )
    view = (' showGridLines="0"' if sheet.page_rows else "") + (' tabSelected="1"' if selected else "")
    yield (
        f'{DECLARATION}<worksheet xmlns="{MAIN}" xmlns:r="{RELATIONSHIP}">'
        f'{sheet_setup.properties(printing)}<dimension ref="{sheet.area(corner).cells()}"/>'
        f'<sheetViews><sheetView{view} workbookViewId="0"/></sheetViews><sheetFormatPr defaultRowHeight="15"/>'
        f"{f'<cols>{widths}</cols>' if widths else ''}<sheetData>"
    ).encode()
    yield from sheet_setup.rows_xml(bands(sheet.patches(), corner, indexes), sheet.heights)
    yield (
        f"</sheetData>{sheet_setup.drop_downs(sheet.drop_downs)}{sheet_setup.page(printing)}"
        + (f'<drawing r:id="{drawing}"/>' if drawing else "")
        + "</worksheet>"
    ).encode()

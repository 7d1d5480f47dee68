"""An .xlsx sheet read a megabyte at a time.

calamine holds a sheet's whole rectangle, and aborts the process if it cannot. So each piece is scanned
first, and then parsed as a workbook of its own on the second core while the next is being unpacked.
"""

import io
import re
import zipfile
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook

from xlregress.data.block import Block, Traits, block_of, joined
from xlregress.data.sources.aggregates import Aggregates
from xlregress.data.sources.blanks import BlankCells
from xlregress.data.sources.date_formats import date_styles
from xlregress.data.sources.sheet_scan import SheetScan
from xlregress.data.sources.sparse import CheckExtent
from xlregress.data.sources.xlsx_dates import DateSearch
from xlregress.data.sources.xlsx_formulas import FormulaSearch
from xlregress.data.vocabulary import Vocabulary
from xlregress.sheet.address import Area, parse_area
from xlregress.sheet.records.record import read_records
from xlregress.sheet.values import UNCALCULATED
from xlregress.support.parallel import Workers
from xlregress.support.patterns import compiled
from xlregress.xlsx.markup import RELATIONSHIP
from xlregress.xlsx.package import Package
from xlregress.xlsx.workbook import PART, Workbook
from xlregress.xlsx.worksheet import in_usual_form, is_in_usual_form, outline_of

if TYPE_CHECKING:
    from concurrent.futures import Future

PIECE_BYTES = 1 << 20
MOST_PIECE_BYTES = 1 << 29
PIECES_AHEAD = 3
_STRINGS = "xl/sharedStrings.xml"
_ROW_START = compiled(rb"<(?:\w+:)?row[\s>/]")
_ROW_END = compiled(rb".*</(?:\w+:)?row>", re.DOTALL)


class XlsxBook:
    def __init__(self, workbook: Workbook, data: bytes) -> None:
        self._workbook, self._data = workbook, data
        self._strings = workbook.package.related(workbook.part, "sharedStrings")[:1]
        self.sheet_names = list(workbook.worksheets)

    def read(self, name: str, check_extent: CheckExtent) -> Block:
        workbook = self._workbook
        own_reports = [area for area in self._own_reports if area.sheet == name]
        scan, dates = SheetScan(workbook.recalculates_on_load, own_reports), DateSearch(self._date_styles)
        names = self._named_ranges.get(None, {}) | self._named_ranges.get(name, {})
        aggregates = Aggregates(name, workbook.tables, names)
        blocks = self._read_pieces(name, scan, dates, FormulaSearch(aggregates), check_extent)
        block = dates.marked(joined(blocks, name, self._traits, scan.extent))
        traits = self._traits._replace(
            merged=tuple(scan.merged),
            has_uncalculated=bool(scan.uncalculated),
            hidden_rows=frozenset(scan.hidden_rows),
            hidden_columns=frozenset(scan.hidden_columns),
            aggregates=aggregates.pairs(block, own_reports),
        )
        _mark_uncalculated(block, scan.uncalculated)
        return replace(block, traits=traits)

    def _read_pieces(
        self, name: str, scan: SheetScan, dates: DateSearch, formulas: FormulaSearch, check_extent: CheckExtent
    ) -> list[Block]:
        package, part = self._workbook.package, self._workbook.worksheets[name]
        size = max(PIECE_BYTES, 3 * sum(map(package.size, self._strings)))
        blocks: list[Block] = []
        vocabulary = Vocabulary()
        parsing: deque[Future[CalamineSheet]] = deque()
        with Workers(2) as pool:
            for with_blanks in _pieces(package, part, size):
                piece, previous = self._blank_cells.emptied(with_blanks), scan.last_row
                outline = outline_of(piece)
                scan.search(piece, outline)
                scan.note_emptied(with_blanks, piece)
                check_extent(scan.extent)
                has_dates = _search(piece, outline, previous, dates, formulas)
                if package.size(part) == len(piece) <= size and not has_dates and (sheet := self._whole(name)):
                    return [block_from(sheet, self._traits)]
                parsing.append(pool.submit(_parse, self._frame, piece, previous))
                while parsing and (len(parsing) > PIECES_AHEAD or parsing[0].done()):
                    blocks.append(block_from(parsing.popleft().result(), self._traits, vocabulary))
            while parsing:
                blocks.append(block_from(parsing.popleft().result(), self._traits, vocabulary))
        return blocks

    def _whole(self, name: str) -> CalamineSheet | None:
        """The sheet in one go, if calamine reads it rightly so. The shared strings are then parsed only once."""
        workbook = self._workbook
        if workbook.part != PART or workbook.package.has_backslashes or self._strings not in ([], [_STRINGS]):
            return None
        if not workbook.worksheets[name].startswith("xl/worksheets/"):
            return None
        sheet = self._reader.get_sheet_by_name(name, load_merged_cells=False)
        kinds = set(map(type, chain.from_iterable(sheet.to_python())))
        return None if kinds & {date, datetime, time, timedelta} else sheet

    @cached_property
    def _reader(self) -> CalamineWorkbook:
        return CalamineWorkbook.from_filelike(io.BytesIO(self._data))

    @cached_property
    def _traits(self) -> Traits:
        return Traits(date_1904=self._workbook.date_1904)

    @cached_property
    def _blank_cells(self) -> BlankCells:
        return BlankCells(self._workbook)

    @cached_property
    def _date_styles(self) -> list[int]:
        return date_styles(self._workbook)

    @cached_property
    def _frame(self) -> dict[str, bytes]:
        """All the parts of a one-sheet workbook but the sheet.

        It has no styles, because calamine's dates lose a negative time's sign and round to milliseconds.
        """
        sheets = '<sheets><sheet name="piece" sheetId="1" r:id="rId1"/></sheets>'
        link = f'<Relationships><Relationship Id="rId1" Type="{RELATIONSHIP}/{{}}" Target="{{}}"/></Relationships>'
        frame = {
            "_rels/.rels": link.format("officeDocument", PART).encode(),
            "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/sheet1.xml").encode(),
            PART: f"<workbook>{sheets}</workbook>".encode(),
        }
        if self._strings:
            frame[_STRINGS] = self._workbook.package.read(self._strings[0])
        return frame

    @cached_property
    def _own_reports(self) -> list[Area]:
        return [record.output for record in read_records(self._workbook.defined_names) if record.output]

    @cached_property
    def _named_ranges(self) -> dict[str | None, dict[str, Area]]:
        """By the sheet that the name belongs to, or None."""
        scopes: dict[str | None, dict[str, Area]] = {}
        for name, scope, formula in self._workbook.defined_names:
            if not name.startswith(("_xlnm.", "xlregress.")) and (area := parse_area(formula)):
                scopes.setdefault(scope, {})[name.casefold()] = area
        return scopes


def block_from(sheet: CalamineSheet, traits: Traits, vocabulary: Vocabulary | None = None) -> Block:
    if not sheet.start or not sheet.end:
        return Block(np.empty((0, 0)))
    area = Area("", *sheet.start, *sheet.end)
    return block_of(sheet.to_python(preserve_errors=True, empty_as_none=True), area, traits, vocabulary)


def _search(piece: bytes, outline: bytes, previous_row: int, dates: DateSearch, formulas: FormulaSearch) -> bool:
    """Returns whether the piece has cells with a date's format."""
    has_formulas, has_dates = b"f>" in outline or b"<f " in outline, dates.may_find(piece, outline)
    if (has_formulas or has_dates) and not is_in_usual_form(outline):
        piece = in_usual_form(piece, previous_row)
        outline = outline_of(piece)
    if has_formulas:
        formulas.search(piece, outline)
    if has_dates:
        dates.search(piece)
    return has_dates


def _mark_uncalculated(block: Block, places: Sequence[tuple[int, int]]) -> None:
    if places and block.area and block.others is not None:
        rows, columns = np.array(places).T
        block.numbers[columns - block.area.left, rows] = np.nan
        block.others[columns - block.area.left, rows] = [UNCALCULATED] * len(places)


def _pieces(package: Package, part: str, size: int) -> Iterator[bytes]:
    """Each but the last ends with the end of a row."""
    held = bytearray()
    for chunk in package.chunks(part):
        held += chunk
        if len(held) > size and (rows := _ROW_END.match(held, len(held) - len(chunk))):
            yield bytes(memoryview(held)[: rows.end()])
            del held[: rows.end()]
        elif len(held) > size + MOST_PIECE_BYTES:
            raise ValueError("no sheet has a row of this length")
    yield bytes(held)


def _as_workbook(frame: dict[str, bytes], piece: bytes, previous_row: int) -> io.BytesIO:
    first, last = _ROW_START.search(piece), _ROW_END.match(piece)
    rows = memoryview(piece)[first.start() : last.end()] if first and last else b""
    lead = b'<row r="%d"></row>' % (previous_row + 1) if previous_row >= 0 else b""  # for rows with no number
    sheet = b"".join([b"<worksheet><sheetData>", lead, rows, b"</sheetData></worksheet>"])
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for part, content in {**frame, "xl/worksheets/sheet1.xml": sheet}.items():
            archive.writestr(part, content)
    file.seek(0)
    return file


def _parse(frame: dict[str, bytes], piece: bytes, previous_row: int) -> CalamineSheet:
    file = _as_workbook(frame, piece, previous_row)
    return CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False)

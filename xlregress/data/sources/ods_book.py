"""An .ods workbook. calamine would spell out every blank cell, and cannot read times past a day or below zero."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from xml.etree.ElementTree import Element, XMLPullParser

from xlregress.data.block import Block, Traits
from xlregress.data.cells.dates import DAY_SECONDS, epoch
from xlregress.data.sources.aggregates import Aggregates
from xlregress.data.sources.blanks import is_blank_text
from xlregress.data.sources.sparse import CheckExtent, SparseSheet
from xlregress.sheet.address import Area, column_letters
from xlregress.sheet.values import UNCALCULATED, CellError
from xlregress.support.limits import MOST_CELLS
from xlregress.support.patterns import compiled
from xlregress.xlsx.package import Package, encrypted

_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)
_OWN_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_SHEET, _ROW, _NULL_DATE = _TABLE + "table", _TABLE + "table-row", _TABLE + "null-date"
_TYPE, _VALUE, _FORMULA = _OFFICE + "value-type", _OFFICE + "value", _TABLE + "formula"
_REPEATS, _SPANS = _TABLE + "number-columns-repeated", _TABLE + "number-columns-spanned"
_DURATION = compiled(r"(-?)P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?")
_REFERENCE = compiled(r'"[^"]*"|\[([^\]]*)\]')


def is_ods(package: Package) -> bool:
    """With a password, newer versions pack the whole workbook into one part."""
    return "content.xml" in package or "encrypted-package" in package


@dataclass
class _Sheet:
    aggregates: Aggregates
    cells: SparseSheet = field(default_factory=SparseSheet)
    merged: list[Area] = field(default_factory=list)
    has_uncalculated: bool = False
    too_large: Area | None = None
    height: int = 0


class OdsBook:
    def __init__(self, package: Package) -> None:
        manifest = "META-INF/manifest.xml"
        if manifest in package and b"encryption-data" in package.read(manifest):
            raise encrypted(package.name)
        self._day_0 = epoch(date_1904=False)
        self._sheets: dict[str, _Sheet] = {}
        self._room = MOST_CELLS  # a few bytes can repeat a cell a billion times
        sheet = None
        for event, element in _events(package):
            if element.tag == _ROW and event == "end" and sheet:
                self._add_row(sheet, element)
                element.clear()
            elif element.tag == _SHEET and event == "start":
                name = element.get(_TABLE + "name")
                sheet = None if name is None else self._sheets.setdefault(name, _Sheet(Aggregates(name)))
            elif element.tag == _NULL_DATE:
                self._day_0 = datetime.date.fromisoformat(element.get(_TABLE + "date-value", str(self._day_0))[:10])
        self.sheet_names = list(self._sheets)

    def read(self, name: str, check_extent: CheckExtent) -> Block:
        sheet = self._sheets[name]
        check_extent(sheet.too_large)
        traits = Traits(date_1904=self._is_1904, merged=tuple(sheet.merged), has_uncalculated=sheet.has_uncalculated)
        block = sheet.cells.block(name, traits, check_extent)
        return replace(block, traits=traits._replace(aggregates=sheet.aggregates.pairs(block)))

    @property
    def _is_1904(self) -> bool:
        return self._day_0 == epoch(date_1904=True)

    def _add_row(self, sheet: _Sheet, row: Element) -> None:
        top, right = sheet.height, 0
        sheet.height += int(row.get(_TABLE + "number-rows-repeated", 1))
        for cell in row:
            left, right = right, right + int(cell.get(_REPEATS, 1))
            if _SPANS in cell.attrib or _TABLE + "number-rows-spanned" in cell.attrib:
                height, width = int(cell.get(_TABLE + "number-rows-spanned", 1)), int(cell.get(_SPANS, 1))
                sheet.merged.append(Area("", top, left, top + height - 1, left + width - 1))
            value = self._value(cell)
            if value is None or is_blank_text(value) or sheet.too_large:
                continue
            if (count := (sheet.height - top) * (right - left)) > self._room:
                sheet.too_large = Area("", 0, 0, max(sheet.height, MOST_CELLS // right + 1) - 1, right - 1)
                continue
            self._room -= count
            is_date = cell.get(_TYPE) == "date" and isinstance(value, float)
            for at in product(range(top, sheet.height), range(left, right)):
                sheet.cells.add(*at, value, is_date)
            if formula := cell.get(_FORMULA):
                sheet.has_uncalculated |= value is UNCALCULATED
                _offer(sheet.aggregates, top, left, formula)

    def _value(self, cell: Element) -> float | str | bool | CellError | None:
        kind = cell.get(_TYPE)
        if cell.get(_OWN_TYPE) == "error":
            return CellError(_text(cell))
        if kind in ("float", "percentage", "currency") and (number := cell.get(_VALUE)):
            return float(number)
        if kind == "date":
            return self._serial_number(cell.get(_OFFICE + "date-value", ""))
        if kind == "time":
            return _days(cell.get(_OFFICE + "time-value", ""))
        if kind == "boolean":
            return cell.get(_OFFICE + "boolean-value", "").lower() in ("true", "1")
        if kind is None and not len(cell):
            return UNCALCULATED if _FORMULA in cell.attrib else None
        return cell.get(_OFFICE + "string-value") or _text(cell)

    def _serial_number(self, text: str) -> float | CellError:
        """The file's days are counted straight from day 0, with no 29 February 1900."""
        try:
            moment = datetime.datetime.fromisoformat(text).replace(tzinfo=None)
        except ValueError:
            return CellError(f"the date {text}")
        return (moment - datetime.datetime.combine(epoch(self._is_1904), datetime.time())) / datetime.timedelta(days=1)


def _events(package: Package) -> Iterator[tuple[str, Element]]:
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    for chunk in package.chunks("content.xml"):
        # In small steps, so that rows are dropped before the next are built.
        for at in range(0, len(chunk), 1 << 14):
            parser.feed(chunk[at : at + (1 << 14)])
            yield from parser.read_events()  # type: ignore[misc]
    parser.close()


def _days(duration: str) -> float | CellError:
    """From text such as -PT36H30M00S."""
    if not (found := _DURATION.fullmatch(duration)):
        return CellError(f"the time {duration}")
    sign, days, hours, minutes, seconds = found.groups("0")
    total = ((int(days) * 24 + int(hours)) * 60 + int(minutes)) * 60 + Fraction(seconds)
    return float((-total if sign == "-" else total) / DAY_SECONDS)


def _text(cell: Element) -> str:
    """Without the cell's comment, whose paragraphs lie deeper."""
    return "\n".join(_spelled(child) for child in cell if child.tag == _TEXT + "p")


def _spelled(element: Element) -> str:
    if element.tag == _TEXT + "s":
        return " " * min(int(element.get(_TEXT + "c", 1)), 32_767)
    if element.tag in (_TEXT + "tab", _TEXT + "line-break"):
        return "\t" if element.tag == _TEXT + "tab" else "\n"
    return (element.text or "") + "".join(_spelled(child) + (child.tail or "") for child in element)


def _offer(aggregates: Aggregates, row: int, column: int, formula: str) -> None:
    if not aggregates.wants_all:
        own = column_letters(column)
        mentions = formula.count(f".{own}") + formula.count(f".${own}")
        if mentions < 2 or column in aggregates.crowded_columns or not aggregates.wants_more:
            return
        aggregates.note_sought(row, column)
    aggregates.add(row, column, _REFERENCE.sub(_as_a1, formula.partition("=")[2]))


def _as_a1(found: re.Match[str]) -> str:
    """`[.B2:.B9]` as B2:B9. Text, and cells of other sheets, become 0."""
    return found[1].replace(".", "") if found[1] and found[1].startswith(".") else "0"

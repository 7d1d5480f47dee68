"""Writing cells into a sheet that holds the user's work, all the rest of which keeps its bytes."""

import re
from collections.abc import Callable, Iterator, Sequence

from xlregress.sheet.address import Area, cell, column_letters, column_number, parse_area
from xlregress.sheet.layout import DropDown, Patch
from xlregress.support.errors import InputError
from xlregress.support.patterns import compiled
from xlregress.support.phrases import quote
from xlregress.xlsx.cell_xml import bands, register
from xlregress.xlsx.chart_writer import new_drawing
from xlregress.xlsx.markup import RELATIONSHIP, Markup, attribute, is_on
from xlregress.xlsx.shared_formulas import FORMULA, SharedFormulas
from xlregress.xlsx.sheet_setup import put_drop_downs
from xlregress.xlsx.stale_values import without_stale_values
from xlregress.xlsx.workbook import Workbook
from xlregress.xlsx.worksheet import Row, cells_of, rows_of

_AFTER_DRAWING = (
    *("legacyDrawing", "legacyDrawingHF", "drawingHF", "picture", "oleObjects", "controls"),
    *("webPublishItems", "tableParts", "extLst"),
)
_CONTENT = compiled(rb"<(?:\w+:)?(?:v|is|f)[\s>/]")
_ARRAY_FORMULA = compiled(rb"""<(?:\w+:)?f\s[^>]*\bt=["'](?:array|dataTable)[^>]*>""")
_LAST_CELL = compiled(rb'<c r="([A-Z]+)\d')


class ExistingSheet:
    def __init__(self, workbook: Workbook, name: str) -> None:
        self.workbook, self.name, self.part = workbook, name, workbook.worksheets[name]
        xml = workbook.package.read(self.part)
        opening = re.search(rb"<((?:\w+:)?sheetData)(?:\s[^>]*?)?(/?)>", xml)
        if not opening:
            raise ValueError("a worksheet has no sheetData")
        closed = opening.end() if opening[2] else xml.rindex(b"</" + opening[1])
        self._rows = xml[opening.end() : closed]
        # All but the rows is small enough to parse.
        self._frame = Markup(xml[: opening.end()] + xml[closed:])
        self._new_rows: list[bytes] = []
        self._shared = SharedFormulas()  # those that lose their defining cell
        self._area = cell(name, 0, 0)
        self._is_kept: Callable[[int, int], bool] = lambda row, column: False
        self.replaced_cells = False
        self.hidden_rows: list[int] = []  # among those written to, from 1
        self._replaced_formulas = False

    def obstacles(self) -> list[tuple[str, Area]]:
        """What no report may cover."""
        protection = self._frame.root.child("sheetProtection")
        if protection and is_on(protection.attributes.get("sheet")):
            raise InputError(f"The sheet {quote(self.name)} is protected. Unprotect it, or use a new sheet.")
        package = self.workbook.package
        pivots = (package.markup(part).root for part in package.related(self.part, "pivotTable"))
        found = [("the merged cells", each.attributes["ref"]) for each in self._frame.root.items("mergeCells")]
        found += [("the pivot table", at.attributes["ref"]) for each in pivots for at in each.descendants("location")]
        if b"array" in self._rows or b"dataTable" in self._rows:
            found += [("the array formula", attribute(tag, "ref") or "") for tag in _ARRAY_FORMULA.findall(self._rows)]
        tables = [(f"the table {table.name}", table.area) for table in self.workbook.tables]
        return tables + [(what, area) for what, ref in found if (area := parse_area(ref, self.name))]

    @property
    def has_drawing(self) -> bool:
        return self._frame.root.child("drawing") is not None

    def drawing(self) -> str:
        """The sheet's drawing part, which is made if there is none."""
        if element := self._frame.root.child("drawing"):
            return self.workbook.package.related_by_id(self.part)[element.relationship_id]
        part, link = new_drawing(self.workbook.package, self.part)
        # Controls and embedded objects come wrapped, and go after the drawing; what is wrapped at the top does not.
        children = self._frame.root.children
        rows_at = next(index for index, each in enumerate(children) if each.tag == "sheetData")
        later = next((e for e in children[rows_at:] if e.tag in (*_AFTER_DRAWING, "AlternateContent")), None)
        at = later.start if later else self._frame.root.closed
        self._frame.replace(at, at, self._frame.prefixed(f'<drawing xmlns:r="{RELATIONSHIP}" r:id="{link}"/>'.encode()))
        return part

    def last_filled_column(self, area: Area) -> int:
        """The rightmost filled column within the area, or -1. Cells that were just replaced do not count."""
        staying = (at for at in self._filled(area) if not at.overlaps(self._area) or self._is_kept(at.top, at.left))
        return max((place.left for place in staying), default=-1)

    def first_filled(self, area: Area) -> Area | None:
        return next(self._filled(area), None)

    def write(self, area: Area, patches: Sequence[Patch], is_kept: Callable[[int, int], bool] | None = None) -> None:
        """Replace the cells of the area, except those for whose row and column `is_kept` holds."""
        self._area, self._is_kept = area, is_kept or self._is_kept
        ours = self._our_rows(area, patches)
        index, cells = next(ours)
        output, position = self._new_rows, 0
        for row in rows_of(self._rows):
            while index < row.index:
                output += [self._rows[position : row.start], self._new_row(index, cells)]
                position, (index, cells) = row.start, next(ours)
            if index == row.index or self._shared or b" r=" not in row.tag:
                output += [self._rows[position : row.start], self._merged(row, area, cells, index == row.index)]
                position = row.end
                index, cells = next(ours) if index == row.index else (index, cells)
        output.append(self._rows[position:])
        while index <= area.bottom:
            output.append(self._new_row(index, cells))
            index, cells = next(ours)
        if dimension := self._frame.root.child("dimension"):
            old = parse_area(dimension.attributes.get("ref", ""), self.name)
            self._frame.set(dimension, "ref", area.enclosing(old or area).cells())

    def set_drop_downs(self, lists: Sequence[DropDown], corner: Area) -> None:
        put_drop_downs(self._frame, lists, corner, self._area, _AFTER_DRAWING)

    def commit(self) -> None:
        frame = self._frame
        frame.append(frame.ensure("sheetData", ()), b"")
        at = frame.ensure("sheetData", ()).opened
        package, parts = self.workbook.package, self.workbook.worksheets
        sheets = {self.name: b"".join([frame.xml[:at], *self._new_rows, frame.xml[at:]])}
        # Other sheets are unpacked only if there was something here for them to depend on.
        others = {name: package.read(part) for name, part in parts.items() if name != self.name and self.replaced_cells}
        sheets |= without_stale_values(self.workbook, others | sheets, self._area, self._is_kept)
        for name, xml in sheets.items():
            package.put(parts[name], [xml])
        self.workbook.request_recalculation(self._replaced_formulas)

    def _filled(self, area: Area) -> Iterator[Area]:
        for row in rows_of(self._rows):
            if row.index > area.bottom:
                break
            if row.index >= area.top:
                filled = (column for column, xml in cells_of(row.cells) if _CONTENT.search(xml))
                yield from (cell(self.name, row.index, at) for at in filled if area.left <= at <= area.right)

    def _our_rows(self, area: Area, patches: Sequence[Patch]) -> Iterator[tuple[int, bytes]]:
        """Every row of the area with our cells in it, then a row past any that a sheet can have."""
        following = area.top
        for band in bands(patches, area, register(self.workbook, patches)):
            for index, pieces in zip(band.rows, zip(*band.pieces)):
                yield from ((blank, b"") for blank in range(following, index))
                yield index, self._frame.prefixed(b"".join(pieces))
                following = index + 1
        yield from ((blank, b"") for blank in range(following, area.bottom + 1))
        yield 2**31, b""

    def _new_row(self, index: int, cells: bytes) -> bytes:
        prefix = self._frame.prefix
        return b'<%brow r="%d">%b</%brow>' % (prefix, index + 1, cells, prefix) if cells else b""

    def _merged(self, row: Row, area: Area, ours: bytes, is_covered: bool) -> bytes:
        tag = re.sub(rb"""\sspans=["'][^"']*["']|/(?=>$)""", b"", row.tag)
        tag = tag if b" r=" in tag else b'%b r="%d">' % (tag[:-1], row.index + 1)
        if is_covered and b"hidden" in tag and is_on(attribute(tag, "hidden")):
            self.hidden_rows.append(row.index + 1)
        closing = b"</%brow>" % self._frame.prefix
        last = _LAST_CELL.match(row.cells, max(row.cells.rfind(b"<c"), 0))
        if is_covered and not self._shared and last and column_number(last[1].decode()) < area.left:
            return tag + row.cells + ours + closing
        merged = dict(cells_of(ours)) if is_covered else {}
        for column, xml in cells_of(row.cells):
            if is_covered and area.left <= column <= area.right and not self._is_kept(row.index, column):
                self._note_replaced(xml, row.index, column)
                continue
            if attribute(xml, "r") is None:
                address = f' r="{column_letters(column)}{row.index + 1}"'.encode()
                xml = re.sub(rb"(?=[\s/>])", address, xml, count=1)
            merged[column] = self._shared.spelled_out(xml, row.index, column)
        return b"".join([tag, *(merged[column] for column in sorted(merged)), closing])

    def _note_replaced(self, xml: bytes, row: int, column: int) -> None:
        self.replaced_cells = self.replaced_cells or bool(_CONTENT.search(xml))
        if formula := FORMULA.search(xml):
            self._replaced_formulas = True
            self._shared.note(formula, row, column)

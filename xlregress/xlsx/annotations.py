"""What stands behind a sheet's values: its formulas, notes and highlights, by row and column, and text boxes."""

from xml.etree import ElementTree

from xlregress.sheet.address import parse_area
from xlregress.xlsx.markup import attribute, is_on
from xlregress.xlsx.workbook import Workbook
from xlregress.xlsx.worksheet import cells_of, formulas_of, rows_of

_USUAL_COLOURS = ({"theme": "1"}, {"rgb": "FF000000"}, {"rgb": "FF0563C1"})  # black, and a link's blue


def formulas_on(workbook: Workbook, sheet: str) -> dict[tuple[int, int], str]:
    xml = workbook.package.read(workbook.worksheets[sheet])
    return {(row, column): text for row, column, _, text in formulas_of(xml)}


def highlights_on(workbook: Workbook, sheet: str) -> dict[tuple[int, int], int]:
    """The style of each cell that has a fill, a number format, or type that stands out."""
    wanted = _highlighting_styles(workbook)
    return {
        (row.index, column): style
        for row in (rows_of(workbook.package.read(workbook.worksheets[sheet])) if wanted else ())
        for column, xml in cells_of(row.cells)
        if (style := int(attribute(xml, "s") or 0)) in wanted
    }


def _highlighting_styles(workbook: Workbook) -> set[int]:
    package, found = workbook.package, set()
    for root in (ElementTree.fromstring(package.read(part)) for part in package.related(workbook.part, "styles")):
        fonts = {str(at) for at, font in enumerate(root.iterfind("{*}fonts/{*}font")) if _stands_out(font)}
        general = {each.get("numFmtId") for each in root.iterfind("{*}numFmts/*[@formatCode='General']")}
        for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
            has_format = style.get("numFmtId", "0") not in ("0", "49", *general)
            if has_format or style.get("fillId", "0") != "0" or style.get("fontId") in fonts:
                found.add(index)
    return found


def _stands_out(font: ElementTree.Element) -> bool:
    is_marked = any(is_on(each.get("val", "1")) for tag in ("b", "strike") for each in font.iterfind(f"{{*}}{tag}"))
    return is_marked or any(each.attrib not in _USUAL_COLOURS for each in font.iterfind("{*}color"))


def has_floating_text(workbook: Workbook) -> bool:
    """In a text box or a note, on any sheet."""
    package = workbook.package
    drawings = (part for sheet in workbook.worksheets.values() for part in package.related(sheet, "drawing"))
    in_boxes = any(ElementTree.fromstring(package.read(part)).findtext(".//{*}txBody//{*}t") for part in drawings)
    return in_boxes or any(notes_on(workbook, sheet) for sheet in workbook.worksheets)


def notes_on(workbook: Workbook, sheet: str) -> dict[tuple[int, int], str]:
    package = workbook.package
    return {
        (place.top, place.left): "".join(each.text or "" for each in note.iterfind(".//{*}t"))
        for part in package.related(workbook.worksheets[sheet], "comments")
        for note in ElementTree.fromstring(package.read(part)).iterfind(".//{*}comment")
        if (place := parse_area(note.get("ref", "")))
    }

"""The XML of a sheet's row heights, drop-downs and printing."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from xlregress.sheet.address import SHEET_COLUMNS, SHEET_ROWS, Area, cell, parse_area
from xlregress.sheet.layout import DROP_DOWN_TITLE, DropDown
from xlregress.sheet.printing import MARGIN, Printing
from xlregress.sheet.records.record import DefinedName
from xlregress.xlsx.cell_xml import Band, band_xml
from xlregress.xlsx.markup import Markup
from xlregress.xlsx.workbook import Workbook

_AFTER_DROP_DOWNS = (
    *("hyperlinks", "printOptions", "pageMargins", "pageSetup", "headerFooter", "rowBreaks", "colBreaks"),
    *("customProperties", "cellWatches", "ignoredErrors", "smartTags", "drawing"),
)


def rows_xml(bands: Iterable[Band], heights: Mapping[int, float]) -> Iterator[bytes]:
    """Blank rows that have a height are written too."""
    waiting = sorted(heights, reverse=True)

    def opening(row: int) -> bytes:
        height = f' ht="{heights[row]:g}" customHeight="1"' if row in heights else ""
        return f'<row r="{row + 1}"{height}'.encode()

    for band in bands:
        xml = band_xml(band)
        while waiting and waiting[-1] < band.rows.start:
            yield opening(waiting.pop()) + b"/>"
        if waiting and waiting[-1] < band.rows.stop:
            xml = re.sub(rb'<row r="(\d+)"', lambda found: opening(int(found[1]) - 1), xml)
            waiting = [row for row in waiting if row >= band.rows.stop]
        yield xml
    yield from (opening(row) + b"/>" for row in reversed(waiting))


def properties(printing: Printing) -> str:
    return "" if printing.scale else '<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>'


def page(printing: Printing) -> str:
    margins = " ".join(f'{side}="{MARGIN}"' for side in ("left", "right", "top", "bottom"))
    size = f'scale="{printing.scale}"' if printing.scale else f'fitToHeight="{printing.is_one_page:d}"'
    return (
        f'<pageMargins {margins} header="0.3" footer="0.3"/>'
        f'<pageSetup orientation="{"portrait" if printing.is_upright else "landscape"}" {size}/>'
        + _breaks("rowBreaks", printing.row_breaks, SHEET_COLUMNS)
        + _breaks("colBreaks", printing.column_breaks, SHEET_ROWS)
    )


def set_print_ranges(workbook: Workbook, name: str, printing: Printing) -> None:
    """In place of any that the sheet has."""
    prefix = cell(name, 0, 0).formula().rpartition("!")[0]
    titles = [each for each in (printing.title_columns, printing.title_rows) if each]
    ranges = {"_xlnm.Print_Area": [area.cells("$") for area in printing.areas], "_xlnm.Print_Titles": titles}
    for kind, parts in ranges.items():
        if parts:
            workbook.remove_names(kind, name)
            workbook.add_names([DefinedName(kind, name, ",".join(f"{prefix}!{each}" for each in parts))], hidden=False)


def drop_downs(lists: Sequence[DropDown]) -> str:
    entries = "".join(_drop_down(each, cell("", 0, 0)) for each in lists)
    return f'<dataValidations count="{len(lists)}">{entries}</dataValidations>' if lists else ""


def put_drop_downs(sheet: Markup, lists: Sequence[DropDown], corner: Area, area: Area, last: Sequence[str]) -> None:
    """In place of an earlier report's in the area. A cell that has a rule of the user's keeps that.

    `last` are the elements that follow the sheet's drawing.
    """
    present = sheet.root.items("dataValidations")
    covered = [
        [found for part in each.attributes.get("sqref", "").split() if (found := parse_area(part, area.sheet))]
        for each in present
    ]
    is_stale = [
        each.attributes.get("errorTitle") == DROP_DOWN_TITLE and any(map(area.overlaps, cells))
        for each, cells in zip(present, covered)
    ]
    ruled = [each for cells, goes in zip(covered, is_stale) if not goes for each in cells]
    places = (each.cell.moved(corner.top, corner.left)._replace(sheet=area.sheet) for each in lists)
    new = [_drop_down(each, corner) for each, place in zip(lists, places) if not any(map(place.overlaps, ruled))]
    if not new and not any(is_stale):
        return
    later, count = (*_AFTER_DROP_DOWNS, *last), is_stale.count(False) + len(new)
    sheet.remove([each for each, goes in zip(present, is_stale) if goes])
    sheet.append(sheet.ensure("dataValidations", later), "".join(new))
    sheet.set(sheet.ensure("dataValidations", later), "count", count)
    if not count:
        sheet.remove([sheet.ensure("dataValidations", later)])


def _drop_down(drop_down: DropDown, corner: Area) -> str:
    place, choices = (area.moved(corner.top, corner.left) for area in drop_down)
    return (
        f'<dataValidation type="list" allowBlank="1" showErrorMessage="1" errorTitle="{DROP_DOWN_TITLE}" '
        f'error="Choose from the list." sqref="{place.cells()}"><formula1>{choices.cells("$")}</formula1>'
        "</dataValidation>"
    )


def _breaks(tag: str, starts: Sequence[int], across: int) -> str:
    breaks = "".join(f'<brk id="{start}" max="{across - 1}" man="1"/>' for start in starts)
    return f'<{tag} count="{len(starts)}" manualBreakCount="{len(starts)}">{breaks}</{tag}>' if starts else ""

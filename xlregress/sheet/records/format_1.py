"""The cells of a report whose record has format 1, which tells only its outline. They are known by their look.

The layout described here is that of those reports, and does not change with today's.
"""

import re
from collections.abc import Iterator, Sequence

from xlregress.sheet.address import Area, cell
from xlregress.sheet.records.record import Record
from xlregress.sheet.records.sheet_cells import SheetCells
from xlregress.sheet.toolpak_labels import LABELS
from xlregress.sheet.values import Formula
from xlregress.support.arrays import Mask
from xlregress.support.patterns import compiled

_TOOLPAK_TITLES = {
    words[title] for words in LABELS.values() for title in ("SUMMARY OUTPUT", "RESIDUAL OUTPUT", "PROBABILITY OUTPUT")
}
_ANOVA_TITLES = {words["ANOVA"] for words in LABELS.values()}
_COEFFICIENTS = {words["Coefficients"] for words in LABELS.values()}  # their table has no title
_ANOVA_BLANKS = ((3, 4), (3, 5), (4, 3), (4, 4), (4, 5))  # counted from its title
_OTHER_TITLE = compiled(r"[A-Z]{3,}\b")
_PROSE_TITLES = ("NOTES", "MORE NOTES", "FITTED EQUATION", "READING THE RESULT", "MODELS")
_NOTES_COLUMN = 3
_SHORTEST_NOTE = 20
_RELATIVE_REFERENCE = compiled(r"(?<![\w$.])\$?[A-Z]{1,3}\d+\b|(?<![\w$])[A-Z]{1,3}\$\d+|!")


def recognise(record: Record, outline: Area, cells: SheetCells, ruled: Sequence[Area]) -> Mask:
    """`ruled` are the columns that run from a cell in the style of our headers down to the line under a last row."""
    ours = cells.within(*ruled, *_titles(cells, ruled), *_prose(record, outline, cells))
    return ours & cells.within(outline) & ~cells.within(*_typed_in_tables(record, cells, ruled))


def _titles(cells: SheetCells, ruled: Sequence[Area]) -> Iterator[Area]:
    headers = {(column.top, column.left) for column in ruled}
    for sheet, top, left, _, _ in ruled:
        above = cells.text(top - 1, left)
        may_have_title = (top, left - 1) not in headers and cells.text(top, left + 1) not in _COEFFICIENTS
        if cells.text(top - 2, left) in _TOOLPAK_TITLES:
            yield cell(sheet, top - 2, left)
        elif may_have_title and (above in _ANOVA_TITLES or _OTHER_TITLE.match(above)):
            yield cell(sheet, top - 1, left)


def _prose(record: Record, outline: Area, cells: SheetCells) -> Iterator[Area]:
    starts = []
    if record.run.get("tool", "fit") == "fit" and outline == record.output:
        starts.append((outline.top, outline.left + _NOTES_COLUMN, "NOTES"))
    for row, column in cells.places_of(_PROSE_TITLES):
        yield cell(outline.sheet, row, column)
        starts.append((row + 1, column, cells.text(row, column)))
    for top, column, title in starts:
        row = top
        while (paragraph := _paragraph(cells, row, column)) and _is_our_prose(" ".join(paragraph), title, row == top):
            yield Area(outline.sheet, row, column, row + len(paragraph) - 1, column)
            row += len(paragraph)


def _paragraph(cells: SheetCells, row: int, column: int) -> list[str]:
    """Its lines after the first are indented."""
    lines = [cells.text(row, column)]
    while cells.text(row + len(lines), column).startswith("  "):
        lines.append(cells.text(row + len(lines), column))
    return lines if lines[0] else []


def _is_our_prose(paragraph: str, title: str, is_first: bool) -> bool:
    if title == "FITTED EQUATION":
        return is_first
    if title == "MODELS":
        return ": " in paragraph
    return len(paragraph) >= _SHORTEST_NOTE and paragraph.endswith(".")


def _typed_in_tables(record: Record, cells: SheetCells, ruled: Sequence[Area]) -> Iterator[Area]:
    sheet, options = cells.area.sheet, record.run.get("options")
    has_formulas = isinstance(options, dict) and options.get("what_if")
    for (row, column), value in cells.words.items():
        if isinstance(value, Formula):
            unquoted = re.sub(r'"[^"]*"', "", value.text)
            if not has_formulas or _RELATIVE_REFERENCE.search(unquoted):
                yield cell(sheet, row, column)
    for row, column in cells.places_of(list(_ANOVA_TITLES)):
        yield from (cell(sheet, row + down, column + across) for down, across in _ANOVA_BLANKS)
    yield from _text_among_numbers(cells, ruled)


def _text_among_numbers(cells: SheetCells, ruled: Sequence[Area]) -> Iterator[Area]:
    numbers, headers = cells.holds_number, {(column.top, column.left) for column in ruled}
    for column in ruled:
        sheet, top, left, bottom, _ = column
        # Only labels, in a table's first column, and these two columns may be either.
        may_mix = (top, left - 1) not in headers or cells.text(top, left) in ("Value", "Type a Value")
        if not may_mix and numbers[cells.index(column._replace(top=top + 1))].any():
            yield from (cell(sheet, row, left) for row in range(top + 1, bottom + 1) if cells.text(row, left))

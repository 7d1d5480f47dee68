"""The gradebook's file: the earlier one with our sheets written anew, around all that people typed."""

import zlib
from collections.abc import Mapping, Sequence

from xlregress.data.cells.name_keys import shown
from xlregress.grading.assignment.keys import Assignment
from xlregress.grading.gradebook.hand_marks import HandMarks
from xlregress.grading.gradebook.layout import (
    CHANGED,
    HAND_MARKS,
    HEADER_ROW,
    HEADINGS,
    KEYS,
    MARKS,
    RECORD,
    TO_MARK,
    TO_TYPE_IN,
    TOTAL,
    WAIVE_LATE,
    Place,
    RunRecord,
    row_key,
)
from xlregress.grading.gradebook.merging import Merged
from xlregress.grading.gradebook.reading import Entry, Row, TypedBook
from xlregress.grading.gradebook.tables import OurRow
from xlregress.sheet.address import Area
from xlregress.sheet.layout import HEADER, Style
from xlregress.xlsx.forms import Cell, Form, Rule, hide_sheet, put_form
from xlregress.xlsx.package import Package
from xlregress.xlsx.shared_formulas import moved
from xlregress.xlsx.workbook import Workbook, free_sheet_name

_BODY, _NUMBER, _LINK = Style(wraps=True), Style(align="center", wraps=True), Style(wraps=True, is_link=True)
_TO_TYPE_IN = Style(top="thin", bottom="thin", sides="thin", wraps=True)
_WIDEST = {"Answer": 55, "Reason": 90, "Text": 80, "Asked": 32, "Why": 32, "File": 30}
_NARROWEST = {"Comment": 26}


def rules_checksum(assignment: Assignment, late_penalty: float) -> int:
    return zlib.crc32(assignment.line() + f"{late_penalty:g}".encode())


def gradebook_bytes(
    tables: Mapping[str, Sequence[OurRow]], by_hand: HandMarks, links: Mapping[str, str], rules: int
) -> bytes:
    """`links` are by the names of the submissions."""
    typed = by_hand.typed
    is_rewritten = bool(typed.base and typed.base.book.workbook)
    workbook = Workbook(Package(typed.base.book.data)) if typed.base and is_rewritten else Workbook.blank()
    record = RunRecord(by_hand.assignment.title, rules, taken=typed.taken, seen=sorted(typed.seen))
    record.work = {str(place): work for place, work in by_hand.work.items()}
    record.marked_work = {str(place): typed.marked_work[place] for place in by_hand.changed}
    for sheet, table in tables.items():
        rows = _with_entries(sheet, table, typed)
        record.cells[sheet] = {key: _texts(row) for key, row in rows}
        name = next((each for each in workbook.worksheets if each.casefold() == sheet.casefold()), sheet)
        put_form(workbook, name, _form(sheet, rows, by_hand, links))
    added = typed.added_sheets
    if typed.base and not is_rewritten:
        added = [*((typed.base, name) for name in typed.base.own_sheets), *added]
    for book, name in added:
        put_form(workbook, free_sheet_name(name, "", workbook.sheet_names), _copy(book, name))
    put_form(workbook, RECORD, record.form())
    hide_sheet(workbook, RECORD)
    if typed.base:  # people's formulas may read our cells
        workbook.request_recalculation(formulas_removed=True)
    return workbook.package.to_bytes()


_Line = dict[str, float | str | Entry | None]


def _with_entries(sheet: str, table: Sequence[OurRow], typed: Merged) -> list[tuple[str, _Line]]:
    """A row that we no longer have stays if something was typed in it."""
    entries: dict[str, Row] = {}
    for place, entry in typed.entries.items():
        if place.sheet == sheet:
            entries.setdefault(place.row, {})[place.heading] = entry
    keys = [row_key(*map(values.get, KEYS[sheet])) for values in table]
    rows: list[tuple[str, _Line]] = [(key, {**values, **entries.pop(key, {})}) for key, values in zip(keys, table)]
    return rows + [(key, {**typed.labels[sheet, key], **own}) for key, own in entries.items()]


def _texts(row: _Line) -> dict[str, str]:
    filled = {heading: value for heading, value in row.items() if value not in (None, "")}
    return {heading: value.text if isinstance(value, Entry) else shown(value) for heading, value in filled.items()}


def _form(sheet: str, rows: Sequence[tuple[str, _Line]], by_hand: HandMarks, links: Mapping[str, str]) -> Form:
    assignment, ours = by_hand.assignment, list(HEADINGS[sheet])
    if sheet == MARKS:
        ours[ours.index(TOTAL) + 1 : ours.index(TOTAL) + 1] = [each.id for each in assignment.questions]
    # The columns stay in the order that they have, so that people's formulas still point at the right ones.
    extra = (heading for _, row in rows for heading in row)
    headings = list(dict.fromkeys([*by_hand.typed.headings.get(sheet, ()), *ours, *extra]))
    cells = [[Cell(f"Total of {assignment.points:g}" if each == TOTAL else each, HEADER) for each in headings]]
    for _, row in rows:
        cells.append([_cell(sheet, heading, row.get(heading), len(cells), links) for heading in headings])
    highlights = base.highlights if (base := by_hand.typed.base) else {}
    for line, key in zip(cells, [HEADER_ROW, *(key for key, _ in rows)]) if highlights else ():
        line[:] = [each._replace(own_style=highlights.get(Place(sheet, key, at))) for at, each in zip(headings, line)]
    widths = [_width(heading, [row[at] for row in cells]) for at, heading in enumerate(headings)]
    rules = [
        _rule(heading, Area(sheet, 1, at, max(len(rows), 1), at))
        for at, heading in enumerate(headings)
        if sheet in HAND_MARKS and heading in (HAND_MARKS[sheet], WAIVE_LATE, CHANGED)
    ]
    for loose in by_hand.typed.loose.get(sheet, ()):
        # Where it was, if there is room, and apart from the table, so that sorting leaves it alone.
        top = max(min(each.cell.top for each in loose.values()), len(rows) + 2, len(cells))
        cells += [[] for _ in range(top - len(cells))]
        is_from_base = any(loose is each for each in (base.loose.get(sheet, ()) if base else ()))
        cells.append([_as_typed(loose.get(heading), is_from_base) for heading in headings])
    ids = [headings.index("ID")] if sheet in HAND_MARKS else []
    frozen = {MARKS: 2, TO_MARK: 3}.get(sheet, 0)
    return Form(cells, widths, rules=rules, frozen_columns=frozen, filtered_rows=len(rows) + 1, text_columns=ids)


def _cell(sheet: str, heading: str, value: float | str | Entry | None, row: int, links: Mapping[str, str]) -> Cell:
    is_for_typing = heading in TO_TYPE_IN.get(sheet, ())
    style = _TO_TYPE_IN if is_for_typing else _NUMBER if isinstance(value, int | float) else _BODY
    if isinstance(value, Entry):
        # A mark may have been typed on another sheet, where its formula meant something else.
        keeps_formula = value.formula and not is_for_typing
        return Cell(value.value, style, moved(value.formula, row - value.cell.top, 0) if keeps_formula else "")
    if heading == "File" and isinstance(value, str) and value in links:
        return Cell(value, _LINK, link=links[value])
    return Cell(None if value == "" else value, style)


def _as_typed(entry: Entry | None, keeps_style: bool = False) -> Cell:
    if not entry:
        return Cell()
    style = entry.highlight if keeps_style else None
    return Cell(entry.value if entry.text else entry.note or None, formula=entry.formula, own_style=style)


def _width(heading: str, cells: Sequence[Cell]) -> float:
    """The heading has room for the filter's button."""
    longest = max((len(shown(each.value)) for each in cells[1:] if each.value is not None), default=0)
    least = max(len(str(cells[0].value)) + 5, _NARROWEST.get(heading, 0))
    return max(min(round(1.1 * longest + 2), _WIDEST.get(heading, 40)), least)


def _rule(heading: str, cells: Area) -> Rule:
    if heading == WAIVE_LATE:
        return Rule(cells, "Choose yes to take nothing off for lateness.", ["yes", "no"])
    if heading == CHANGED:
        return Rule(cells, "A warning here means that the work changed after you marked it. Clear it to keep the mark.")
    return Rule(cells, "Type a number. It replaces the program's mark.", limits=(0, 1e15))


def _copy(book: TypedBook, name: str) -> Form:
    cells = book.cells(name)
    rows = [cells.get(row, {}) for row in range(max(cells, default=0) + 1)]
    return Form([[_as_typed(row.get(at)) for at in range(max(row, default=0) + 1)] for row in rows])

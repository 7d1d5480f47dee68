"""All that people have typed into one gradebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from xlregress.data.cells.kinds import Kind, kind_of
from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.sources.book import Book
from xlregress.grading.gradebook.layout import (
    CHANGED,
    HAND_MARKS,
    HEADER_ROW,
    HEADINGS,
    KEYS,
    MARKS,
    NOTES,
    RECORD,
    SET_TOTAL,
    TO_MARK,
    TO_TYPE_IN,
    TOTAL,
    WAIVE_LATE,
    Place,
    RunRecord,
    row_key,
)
from xlregress.sheet.address import Area, column_letters
from xlregress.sheet.values import UNCALCULATED
from xlregress.support.errors import InputError
from xlregress.xlsx.annotations import formulas_on, highlights_on, notes_on

_STATUSES = ("marked", "review", "missing")


class Entry(NamedTuple):
    value: float | str | None
    cell: Area
    file: str
    formula: str = ""
    note: str = ""
    highlight: int | None = None  # the cell's style in its own workbook

    @property
    def text(self) -> str:
        return shown(self.value) if self.value is not None else f"={self.formula}" if self.formula else ""

    @property
    def is_filled(self) -> bool:
        return bool(self.text or self.note)

    @property
    def where(self) -> str:
        return f"In {self.file}, {self.cell}"


Row = dict[str, Entry]  # by heading


@dataclass
class Typed:
    entries: dict[Place, Entry] = field(default_factory=dict)
    labels: dict[tuple[str, str], Row] = field(default_factory=dict)  # what names each row, by sheet and key
    loose: dict[str, list[Row]] = field(default_factory=dict)  # by sheet: rows that are not ours
    headings: dict[str, list[str]] = field(default_factory=dict)  # by sheet, in the order that they have
    marked_work: dict[Place, str] = field(default_factory=dict)  # what each mark was given for

    def add_note(self, sheet: str, key: str, entry: Entry, text: str) -> None:
        place, note = Place(sheet, key, NOTES), entry._replace(value=text, formula="")
        self.entries[place] = combined(place, self.entries[place], note) if place in self.entries else note


class TypedBook(Typed):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self.book = path, Book(path)
        self.record = RunRecord.read(self.book)
        self._present: set[tuple[str, str]] = set()  # the rows, by sheet and key
        self.highlights: dict[Place, int] = {}  # the headings' are in the row HEADER_ROW
        self.unrecorded_marks: dict[str, Row] = {}  # the sheet Marks, where no record tells what was typed over
        if not self.record:
            self.book.find_sheet(TO_MARK)
        with self.book.readable():
            for sheet in reversed(HEADINGS):  # To mark first, since a correction on Marks goes on top of it
                for row in self._rows(sheet) if self.book.has_sheet(sheet) else ():
                    self._take(sheet, row)
                for row in self._deleted_rows(sheet):
                    self._take(sheet, row)

    @property
    def own_sheets(self) -> list[str]:
        """Those that people have added."""
        names = self.book.workbook.worksheets if self.book.workbook else self.book.sheet_names
        return [name for name in names if name_key(name) not in map(name_key, (*HEADINGS, RECORD))]

    def written(self, place: Place) -> str:
        """What the run that made this gradebook wrote there."""
        return self.record.cells.get(place.sheet, {}).get(place.row, {}).get(place.heading, "") if self.record else ""

    def cells(self, name: str, with_highlights: bool = False) -> dict[int, dict[int, Entry]]:
        """Those that hold anything, by row and column."""
        sheet, workbook = self.book.sheet(name), self.book.workbook
        formulas, notes = (formulas_on(workbook, name), notes_on(workbook, name)) if workbook else ({}, {})
        highlights = highlights_on(workbook, name) if workbook and with_highlights else {}
        values: dict[tuple[int, int], float | str] = {}
        for column, line in enumerate(sheet.lines(), sheet.address(0, 0).left):
            for row, value in enumerate(map(line.value, range(len(line)))):
                if kind_of(value) is not Kind.BLANK and value != UNCALCULATED:
                    values[row, column] = value if isinstance(value, float) else shown(value)
        rows: dict[int, dict[int, Entry]] = {}
        for at in sorted({*values, *formulas, *notes, *highlights}):
            extras = formulas.get(at, ""), notes.get(at, ""), highlights.get(at)
            rows.setdefault(at[0], {})[at[1]] = Entry(values.get(at), Area(name, *at, *at), self.path.name, *extras)
        return rows

    def _rows(self, sheet: str) -> Iterator[Row]:
        rows = self.cells(self.book.find_sheet(sheet), with_highlights=True)
        needed = {*KEYS[sheet], *(TO_TYPE_IN[TO_MARK] if sheet == TO_MARK else ())}
        tops = (at for at, row in rows.items() if needed <= {_heading(sheet, each.text) for each in row.values()})
        if (top := next(tops, None)) is None:
            raise InputError(f'The sheet "{sheet}" of {self.path.name} has lost its headings. Restore them.')
        header, headings = rows.pop(top), list[str]()
        filled = (at for row in (header, *rows.values()) for at, each in row.items() if each.is_filled)
        for column in range(max(filled) + 1):
            heading = _heading(sheet, header[column].text) if column in header else ""
            is_free = heading and heading not in headings
            headings.append(heading if is_free else f"{heading or 'Column'} {column_letters(column)}")
        self.headings[sheet] = headings
        self._note_highlights(sheet, HEADER_ROW, {headings[at]: header[at] for at in header if at < len(headings)})
        for cells in rows.values():
            row = {headings[at]: entry for at, entry in cells.items() if at < len(headings)}
            self._note_highlights(sheet, _key(sheet, row), row)
            if row := {heading: entry for heading, entry in row.items() if entry.is_filled}:
                yield row

    def _note_highlights(self, sheet: str, key: str, row: Row) -> None:
        self.highlights |= {Place(sheet, key, at): each.highlight for at, each in row.items() if each.highlight}

    def _deleted_rows(self, sheet: str) -> Iterator[Row]:
        """People delete the rows that they have finished. What was typed there still counts."""
        rows = self.record.cells.get(sheet, {}) if self.record and sheet in TO_TYPE_IN else {}
        for key, written in rows.items():
            if (sheet, key) not in self._present:
                yield {
                    heading: Entry(_as_mark(heading, text), Area(sheet, 0, 0, 0, 0), self.path.name)
                    for heading, text in written.items()
                    if _is_our_heading(sheet, heading) or not text.startswith("=")
                }

    def _take(self, sheet: str, row: Row) -> None:
        self._present.add((sheet, key := _key(sheet, row)))
        written = self.record.cells.get(sheet, {}).get(key) if self.record else None
        if written is None and not self._is_ours(sheet, row):
            self.loose.setdefault(sheet, []).append(row)
            return
        self.labels[sheet, key] = {each: row[each] for each in (*KEYS[sheet], "Name") if each in row}
        for heading, entry in row.items():
            if entry.note:
                self.add_note(sheet, key, entry, entry.note)
            if entry.text and (heading in TO_TYPE_IN.get(sheet, ()) or not _is_our_heading(sheet, heading)):
                self._add(Place(sheet, key, heading), entry)
        if written is not None:
            self._take_corrections(sheet, key, row, written)
        elif sheet == MARKS:
            self.unrecorded_marks[key] = row
        if sheet in HAND_MARKS and (place := Place(sheet, key, HAND_MARKS[sheet])) in self.entries:
            self._note_work(place, row)

    def _is_ours(self, sheet: str, row: Row) -> bool:
        """For a row that no record lists: a mark that was added, or any row of a gradebook of format 1."""
        if sheet in TO_TYPE_IN and row.keys() & KEYS[sheet] and row.keys() & TO_TYPE_IN[sheet]:
            return True
        if self.record:
            return False
        if sheet == MARKS:
            return "Status" in row and row["Status"].text in _STATUSES
        return {*HEADINGS[sheet][:2], *KEYS[sheet]} - {"ID", "Name"} <= row.keys()

    def _take_corrections(self, sheet: str, key: str, row: Row, written: dict[str, str]) -> None:
        """Cells of ours that were typed over."""
        changed = {
            heading: entry
            for heading, entry in row.items()
            if _is_our_heading(sheet, heading)
            and heading not in (*TO_TYPE_IN.get(sheet, ()), CHANGED)
            and entry.text
            and name_key(entry.text) != name_key(written.get(heading, ""))
        }
        if sheet == MARKS:
            self._correct_marks(key, row, written, changed)
        for heading, entry in changed.items():
            self.add_note(sheet, key, entry, f"{heading}: {entry.text}")

    def _correct_marks(self, key: str, row: Row, written: dict[str, str], changed: Row) -> None:
        """This takes what it understands out of `changed`."""
        gain = 0.0
        for question in [each for each in changed if re.fullmatch(r"Q\d+", each)]:
            entry, place = changed.pop(question), Place(TO_MARK, row_key(row["ID"].value, question), "Mark")
            self._add(place, entry)
            self.labels.setdefault(
                (TO_MARK, place.row), {"ID": row["ID"], "Question": entry._replace(value=question, formula="")}
            )
            self._note_work(place, {})
            gain += entry.value - float(written.get(question, 0)) if isinstance(entry.value, float) else 0
        if total := changed.pop(TOTAL, None):
            # A total that only adds up the corrected marks must not stop later marks from counting.
            is_sum = isinstance(total.value, float) and abs(total.value - float(written.get(TOTAL, 0)) - gain) < 1e-9
            if not (is_sum and gain) and not total.formula.upper().startswith("SUM("):
                self._add(Place(MARKS, key, SET_TOTAL), total)
        is_cleared = "Late" not in row and "Late" in self.headings.get(MARKS, ())
        is_waived = "Late" in changed and name_key(changed["Late"].text) in ("", "no", "waived")
        if written.get("Late") == "late" and (is_cleared or is_waived):
            self._add(Place(MARKS, key, WAIVE_LATE), changed.pop("Late", row["ID"])._replace(value="yes"))

    def _add(self, place: Place, entry: Entry) -> None:
        """One place may have been typed in twice: on both sheets, or in a row that was added."""
        other = self.entries.get(place)
        if not other or other.text == self.written(place):
            self.entries[place] = entry
        elif entry.text != self.written(place):
            self.entries[place] = combined(place, other, entry)

    def _note_work(self, place: Place, row: Row) -> None:
        if not self.record:
            if "Answer" in row:
                self.marked_work[place] = row["Answer"].text
            return
        # Typing another mark, or clearing the warning, accepts the work as it now is.
        still_warns = CHANGED in row and self.entries[place].text == self.written(place)
        earlier = self.record.marked_work.get(str(place)) if still_warns else None
        if work := earlier or self.record.work.get(str(place)):
            self.marked_work[place] = work


def combined(place: Place, one: Entry, other: Entry) -> Entry:
    """Two marks become "1 or 2", which counts as no mark until someone chooses. Two comments are both kept."""
    joiner = " or " if place.heading in ("Mark", SET_TOTAL, WAIVE_LATE) else "\n"
    parts = dict.fromkeys([*one.text.split(joiner), *other.text.split(joiner)])
    return one if list(parts) == one.text.split(joiner) else one._replace(value=joiner.join(parts), formula="")


def _key(sheet: str, row: Row) -> str:
    return row_key(*(row[each].value if each in row else None for each in KEYS[sheet]))


def _as_mark(heading: str, text: str) -> float | str:
    return float(text) if heading in HAND_MARKS.values() and re.fullmatch(r"\d+\.?\d*", text) else text


def _heading(sheet: str, text: str) -> str:
    key = name_key(text)
    if sheet == MARKS and re.fullmatch(r"total of [\d.e+]+|q\d+", key):
        return key.upper() if key.startswith("q") else TOTAL
    return next((each for each in HEADINGS[sheet] if name_key(each) == key and each != TOTAL), text)


def _is_our_heading(sheet: str, heading: str) -> bool:
    return heading in HEADINGS[sheet] or (sheet == MARKS and bool(re.fullmatch(r"Q\d+", heading)))

"""The gradebook's sheets and headings, and the hidden record of what a run wrote in them."""

import base64
import binascii
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from xlregress.data.cells.name_keys import name_key
from xlregress.data.sources.book import Book
from xlregress.support.errors import InputError
from xlregress.xlsx.forms import Cell, Form

FORMAT = 2  # a gradebook of format 1 has no record
MARKS, BY_QUESTION, BY_MISTAKE, REVIEW, TO_MARK = "Marks", "By question", "By mistake", "Review", "To mark"
RECORD = "xlregress record"
TOTAL, SET_TOTAL, WAIVE_LATE, CHANGED, NOTES = "Total", "Set Total", "Waive Late", "Changed", "Notes"
# Marks also has a column for each question, after the total.
HEADINGS = {
    MARKS: (
        "ID",
        "Name",
        "Status",
        "Late",
        TOTAL,
        "Mistakes",
        "File",
        "Waiting",
        SET_TOTAL,
        WAIVE_LATE,
        "Comment",
        CHANGED,
    ),
    BY_QUESTION: ("Question", "Points", "Marked", "Mean", "Full Marks", "Text"),
    BY_MISTAKE: ("Mistake", "Students"),
    REVIEW: ("ID", "Name", "File", "Reason"),
    TO_MARK: ("ID", "Name", "Question", "Out Of", "Mark", "Comment", "Answer", "Asked", "Why", "File", CHANGED),
}
KEYS = {
    MARKS: ("ID",),
    BY_QUESTION: ("Question",),
    BY_MISTAKE: ("Mistake",),
    REVIEW: ("ID", "File", "Reason"),
    TO_MARK: ("ID", "Question"),
}
TO_TYPE_IN = {MARKS: (SET_TOTAL, WAIVE_LATE, "Comment"), TO_MARK: ("Mark", "Comment")}
HAND_MARKS = {MARKS: SET_TOTAL, TO_MARK: "Mark"}
HEADER_ROW = "\0"  # in place of a row's key
_CHUNK = 30_000  # letters in a cell


class Place(NamedTuple):
    """A cell, wherever its row and column have been moved."""

    sheet: str
    row: str
    heading: str

    def __str__(self) -> str:
        return "\t".join(self)


def row_key(*cells: object) -> str:
    return "\t".join("" if each is None else name_key(each) for each in cells)


@dataclass
class RunRecord:
    """It lets the next run tell what a person has typed from what this run wrote. Places are keys as text."""

    title: str = ""
    rules: int = 0  # a checksum of them
    cells: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)  # by sheet, row and heading
    work: dict[str, str] = field(default_factory=dict)  # that a mark typed at each place would be for
    marked_work: dict[str, str] = field(default_factory=dict)  # that each typed mark was for, if it has changed
    taken: dict[str, dict[str, str]] = field(default_factory=dict)  # from each marker's copy, by place
    seen: list[int] = field(default_factory=list)  # checksums of all that was ever typed

    def form(self) -> Form:
        text = base64.b64encode(zlib.compress(orjson.dumps(self))).decode()
        return Form([[Cell(FORMAT)], *([Cell(f"_{text[at : at + _CHUNK]}")] for at in range(0, len(text), _CHUNK))])

    @classmethod
    def read(cls, book: Book) -> "RunRecord | None":
        if RECORD not in book.sheet_names:
            return None
        line = book.sheet(RECORD).line(0)
        if isinstance(version := line.value(0), float) and version > FORMAT:
            raise InputError(f"{book.name} was written by a newer xlregress. Upgrade to read it.")
        try:
            text = "".join(str(line.value(row) or "")[1:] for row in range(1, len(line)))
            return cls(**orjson.loads(zlib.decompress(base64.b64decode(text))))
        except (binascii.Error, zlib.error, ValueError, TypeError) as error:
            raise InputError(f'In {book.name}, the hidden sheet "{RECORD}" is damaged. Delete that sheet.') from error

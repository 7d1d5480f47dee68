"""The gradebook in the output folder, with what other markers typed into their copies."""

import zlib
from collections.abc import Sequence
from pathlib import Path

from xlregress.grading.gradebook.layout import Place, RunRecord
from xlregress.grading.gradebook.reading import Entry, Row, Typed, TypedBook, combined
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote


class Merged(Typed):
    """A copy's entry is taken if its marker changed it and nobody else did. If both did, both are kept."""

    def __init__(self, output: Path, copies: Sequence[Path], title: str) -> None:
        super().__init__()
        paths = {path.resolve(): path for path in ([output, *copies] if output.exists() else copies)}
        self.books = [TypedBook(path) for path in paths.values()]
        self.base = next(iter(self.books), None)  # the new gradebook is this workbook, with our sheets rewritten
        self.earlier = self.base.record if self.base and self.base.record else RunRecord()
        self.taken, self.seen = dict(self.earlier.taken), set(self.earlier.seen)
        self.clashes: dict[Place, str] = {}
        self.added_sheets: list[tuple[TypedBook, str]] = []
        for book in self.books:
            if book.record and book.record.title != title and book.entries:
                raise InputError(f"{book.path} holds marks for {quote(book.record.title)}, and this is {quote(title)}.")
            self._take(book)

    def _take(self, book: TypedBook) -> None:
        source = str(_checksum(book.path.resolve()))
        last_time = self.taken.get(source, {})
        for place, entry in book.entries.items():
            if book is self.base:
                self._put(book, place, entry)
            elif entry.text != last_time.get(str(place)):
                self._merge(book, place, entry, last_time.get(str(place), book.written(place)))
            self.seen.add(_checksum(place, entry.text))
        self.taken[source] = {str(place): entry.text for place, entry in book.entries.items()}
        self.labels = book.labels | self.labels
        for sheet, headings in book.headings.items():
            self.headings[sheet] = list(dict.fromkeys([*self.headings.get(sheet, ()), *headings]))
        for sheet, rows in book.loose.items():
            self.loose.setdefault(sheet, []).extend(row for row in rows if self._is_new(book, sheet, [row]))
        for name in book.own_sheets:
            rows = [{str(at): entry for at, entry in row.items()} for row in book.cells(name).values()]
            if self._is_new(book, name, rows) and book is not self.base:
                self.added_sheets.append((book, name))

    def _merge(self, book: TypedBook, place: Place, entry: Entry, before: str) -> None:
        """`before` is what the copy had there until its marker typed."""
        if entry.text == before and _checksum(place, entry.text) in self.seen:
            return
        ours = self.entries.get(place)
        if not ours or (ours.text == before != entry.text):
            self._put(book, place, entry)
        elif (both := combined(place, ours, entry)) != ours:
            self.entries[place] = both
            self.clashes[place] = f"{ours.file} has {quote(ours.text)}, and {entry.file} has {quote(entry.text)}."

    def _put(self, book: TypedBook, place: Place, entry: Entry) -> None:
        self.entries[place] = entry
        self.marked_work.pop(place, None)
        if place in book.marked_work:
            self.marked_work[place] = book.marked_work[place]

    def _is_new(self, book: TypedBook, sheet: str, rows: Sequence[Row]) -> bool:
        """What was taken from a copy once, and then deleted, does not come back."""
        contents = [(heading, each.formula or each.text) for row in rows for heading, each in row.items()]
        is_new = book is self.base or _checksum(sheet, contents) not in self.seen
        self.seen.add(_checksum(sheet, contents))
        return is_new


def _checksum(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())

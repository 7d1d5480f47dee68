"""The rows of a text file as fields, and its fields as cells, once the separator and the decimal marks are known."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, repeat, zip_longest

import numpy as np

from xlregress.data.block import Block
from xlregress.data.vocabulary import Others
from xlregress.sheet.address import SHEET_COLUMNS, Area
from xlregress.support.arrays import Floats, Ints
from xlregress.support.errors import InputError
from xlregress.support.limits import MOST_CELLS, check_cells
from xlregress.support.patterns import compiled

# A chunk's fields should still be in the cache when they are converted.
CHUNK_CELLS, CHUNK_LETTERS = 20_000, 100_000
TOP_LINES = 16  # these go alone, so that headings do not send a whole chunk down the slow path
_LINE_END = compiled(r"\n|\r(?!\n)|\Z")
ANY_NUMBER = compiled(r" *[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)? *")
_PLAIN_NUMBER = {
    decimal: rf"\0([-+]?+(?:\d++(?:{mark}\d*+)?+|{mark}\d++)(?:[eE][-+]?\d++)?+ *+)(?=\0)"
    for decimal, mark in ((".", r"\."), (",", ","), (None, "(?!)"))
}
Fields = Sequence[str] | Floats  # of one column; numbers if numpy has read them already


def lines_of(text: str) -> Iterator[str]:
    """With their ends. One StringIO would hold the whole text again at four bytes a letter."""

    def stretches() -> Iterator[list[str]]:
        start = 0
        while start < len(text) and (end := _LINE_END.search(text, start + CHUNK_LETTERS)):
            yield io.StringIO(text[start : end.end()], newline="").readlines()
            start = end.end()

    return chain.from_iterable(stretches())


def checked_rows(
    lines: Iterable[str], separator: str, name: str, keeps_spaces: bool = False, above: int = 0, most_lines: int = 0
) -> Iterator[list[str]]:
    """Up to the row that ends `most_lines`, if that is given. `above` rows came before these."""
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=separator == " " or not keeps_spaces, strict=True)
    number, line = above, 0
    try:
        for number, row in enumerate(rows, above + 1):
            previous, line = line, rows.line_num
            # Two stray quotation marks make one field of all the rows between them.
            if line > previous + 1 and any(_holds_rows(field, separator, len(row)) for field in row):
                raise InputError(
                    f'Row {number} of {name} has a lone quotation mark ("), which swallows the rows after it. '
                    "If it is a ditto mark, type the value in its place."
                )
            yield row
            if line >= most_lines > 0:
                return
    except csv.Error as error:
        raise InputError(
            f"Row {number + 1} of {name} has a quote that is never closed, or text after a closing one. Correct it."
        ) from error


def _holds_rows(field: str, separator: str, width: int) -> bool:
    breaks, pieces = len(re.findall(r"\r\n?|\n", field)), re.split(rf"[{re.escape(separator)}\r\n]", field)
    return 0 < breaks * (width - 1) <= field.count(separator) and any(map(ANY_NUMBER.fullmatch, pieces))


def read_cells(
    text: str, separator: str, name: str, marks: Mapping[int, str | None], other_mark: str | None
) -> tuple[Block, Ints]:
    """The block, and how many fields each row has. `marks` are the decimal marks, by column."""
    lines, sheet = lines_of(text), _GrowingSheet(name, text)
    counts: list[Ints] = []
    is_plain: list[bool] = []  # for each column, whether the last rows had only numbers that numpy reads
    while chunk := list(islice(lines, CHUNK_CELLS // (sheet.width + 1) + 4 if counts else TOP_LINES)):
        columns: Iterable[Fields]
        if columns := _even_columns(chunk, separator, is_plain):
            counts.append(np.full(len(chunk), len(is_plain)))
        else:
            rows = list(checked_rows(chain(chunk, lines), separator, name, above=sheet.height, most_lines=len(chunk)))
            counts.append(np.fromiter(map(len, rows), np.int64))
            columns = zip_longest(*rows, fillvalue="")
        numbers, others = sheet.add_rows(len(counts[-1]), int(counts[-1].max()))
        is_plain = []
        for at, fields in enumerate(columns):
            mark = marks.get(at, other_mark)
            _convert(fields, mark, numbers[at], others[at])
            is_plain.append(mark == "." and bool(np.isfinite(numbers[at, len(fields) // 4 :]).all()))
    if not sheet.width:
        raise InputError(f"{name} is empty.")
    return sheet.block(), np.concatenate(counts)


class _GrowingSheet:
    """Room is set aside for every line of the text, and costs nothing until it is filled."""

    def __init__(self, name: str, text: str) -> None:
        self._name, self._most_rows = name, text.count("\n") + (text.count("\r") if "\r" in text else 0) + 1
        self._numbers, self._others = np.empty((0, self._most_rows)), Others.blank((0, self._most_rows))
        self.width = self.height = 0

    def add_rows(self, count: int, width: int) -> tuple[Floats, Others]:
        """Their cells, which are blank."""
        top, self.height = self.height, self.height + count
        check_cells(
            max(width, self.width, 1) * self.height, self._name, "Remove the rows or columns that are not needed."
        )
        if width > SHEET_COLUMNS:
            raise InputError(f"{self._name} has more than the {SHEET_COLUMNS:,} columns of a sheet. Remove some.")
        if width > self.width:
            self._widen(width, top)
        self._numbers[:, top : self.height] = np.nan
        return self._numbers[:, top : self.height], self._others[:, top : self.height]

    def block(self) -> Block:
        area = Area("", 0, 0, self.height - 1, self.width - 1)
        return Block(self._numbers[:, : self.height], self._others[:, : self.height], area=area)

    def _widen(self, width: int, filled_rows: int) -> None:
        shape, filled = (width, min(self._most_rows, MOST_CELLS // width)), np.s_[: self.width, :filled_rows]
        numbers, others = np.empty(shape), Others.blank(shape, self._others.vocabulary)
        numbers[:, :filled_rows] = np.nan
        numbers[filled], others.codes[filled] = self._numbers[filled], self._others.codes[filled]
        self._numbers, self._others, self.width = numbers, others, width


def _even_columns(lines: list[str], separator: str, is_plain: Sequence[bool]) -> list[Fields]:
    """By numpy's reader, which is much the faster. Nothing unless each line is a row like those before."""
    if separator == " " or len(is_plain) < 2 or not lines[0].strip() or not _has_tidy_quotes("".join(lines), separator):
        return []
    kinds = np.dtype([("", float if each else object) for each in is_plain])
    try:
        table = np.loadtxt(lines, kinds, comments=None, delimiter=separator, quotechar='"', ndmin=1)
    except (ValueError, TypeError):
        return []
    columns = [table[name] for name in kinds.names or ()]
    # It passes over blank lines, and takes the words nan and inf for numbers.
    if len(table) != len(lines) or not all(np.isfinite(each).all() for each in columns if each.dtype == float):
        return []
    return [each if each.dtype == float else each.tolist() for each in columns]


def _has_tidy_quotes(text: str, separator: str) -> bool:
    """Whether each pair of them encloses a whole field. numpy's reader would let the others pass."""
    if '"' not in text:
        return True
    letters = np.frombuffer(f"\n{text}\n".encode(), np.uint8)
    quotes = (letters == ord('"')).nonzero()[0]
    outside = letters[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])].tobytes()
    return len(quotes) % 2 == 0 and not outside.translate(None, f'{separator}\r\n"'.encode())


def _convert(fields: Fields, decimal: str | None, numbers: Floats, others: Others) -> None:
    """Fill these blank cells. Plain numbers become numbers. All else stays text, for the rules on cells to read."""
    if isinstance(fields, np.ndarray):
        numbers[:] = fields
        return
    joined = "\0".join(fields)
    # float() would also read 1_0, inf and nan.
    if not any(letter in joined for letter in ("_nN" if decimal == "." else "_nN.")):
        with suppress(ValueError):
            numbers[:] = _floats(joined.replace(",", ".").split("\0") if decimal == "," else fields)
            return
    if " " in joined and (joined.startswith(" ") or "\0 " in joined):
        fields = [field.lstrip(" ") for field in fields]
    recurs = len(set(fields[:50])) < 25
    numerals = re.findall(_PLAIN_NUMBER[decimal], "\0".join(["", *(set(fields) if recurs else fields), ""]))
    if not numerals and all(fields):
        others[:] = fields
        return
    found = {numeral: float(numeral.replace(",", ".")) for numeral in numerals}
    numbers[:] = np.fromiter(map(found.get, fields, repeat(np.nan)), float, len(fields))
    gaps = np.isnan(numbers).nonzero()[0]
    others[gaps] = [fields[at] or None for at in gaps.tolist()]


def _floats(fields: Sequence[str]) -> Floats:
    with suppress(ValueError):
        return np.fromiter(map(float, fields), float, len(fields))
    float(fields[0] or 0)  # a column of text fails here, before it is copied
    return np.fromiter(map(float, [field or "nan" for field in fields]), float, len(fields))

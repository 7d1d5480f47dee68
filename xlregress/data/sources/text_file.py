"""CSV, TSV and columns parted by spaces, as Excel and other programs save them in any country."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from xlregress.data.block import Block, Traits
from xlregress.data.cells.numerals import are_dotted_months, proven_marks
from xlregress.data.sources.decoding import decode
from xlregress.data.sources.text_fields import ANY_NUMBER, checked_rows, lines_of, read_cells

SEPARATORS = "\t;|,"  # a comma comes last, because it may be a decimal mark
SAMPLE_ROWS, SAMPLE_LETTERS = 500, 100_000


def read_text_file(data: bytes, name: str, encoding: str | None, decimal: str | None) -> Block:
    text, separator = _text_and_separator(data, name, encoding)
    notes = []
    if _has_row_names(text, separator):
        text = f'""{separator}{text}'
        notes.append(f"{name} has one heading fewer than fields, as R writes it: its first column names the rows.")
    sample = list(zip_longest(*islice(checked_rows(lines_of(text), separator, name), SAMPLE_ROWS), fillvalue=""))
    months = [column for column, fields in enumerate(sample) if _holds_months(fields)]
    proven = {at: mark for at, fields in enumerate(sample) if at not in months and (mark := _proven_mark(fields))}
    has_points, has_commas = (mark in proven.values() for mark in ".,")
    implied = "." if separator == "," and (has_points or not has_commas) else None
    # A column with no mark here keeps its fractions as text, and is settled only if it is used.
    marks: dict[int, str | None] = dict.fromkeys(months)
    marks |= {at: None if mark == "," and has_points else mark for at, mark in proven.items() if not decimal}
    block, counts = read_cells(text, separator, name, marks, decimal or (None if has_commas else implied))
    known = {} if decimal else {at: mark for at, mark in marks.items() if mark}
    traits = Traits(separator=separator, field_counts=counts, decimal=implied, decimal_marks=known, notes=tuple(notes))
    return replace(block, traits=traits)


def read_text_rows(data: bytes, name: str) -> tuple[list[list[str]], str]:
    """The fields as they are written, so that an ID such as 007 keeps its zeros, and the separator."""
    text, separator = _text_and_separator(data, name, None)
    return list(checked_rows(lines_of(text), separator, name, keeps_spaces=True)), separator


def _text_and_separator(data: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    text = decode(data, name, encoding)
    if declared := re.match(r'"?sep=(.)"?\1*(?:\r\n?|\n)', text, re.IGNORECASE):
        return text[declared.end() :], declared[1]  # Excel shows the next line as row 1
    if re.match(r"[^,;\t|\r\n]*[^\W\d][^,;\t|\r\n]*(?:[\r\n]+-?\d+(?:,\d+)?)+\s*\Z", text[:20_000].rstrip("-,")):
        return text, ";"  # one heading over one column, whose commas are decimal marks
    regularity = {each: _regularity(text, each) for each in SEPARATORS}
    separator = max(regularity, key=regularity.__getitem__)
    if _rows_parted_by_spaces(text[:SAMPLE_LETTERS]) > regularity[separator]:
        return _with_bare_lines(text), " "
    return text, separator


def _regularity(text: str, separator: str) -> int:
    """How many of the first rows this separator cuts into one and the same number of fields."""
    widths = Counter(len(row) for row in _rows(text[:SAMPLE_LETTERS], separator) if len(row) > 1)
    return max(widths.values(), default=0)


def _rows_parted_by_spaces(text: str) -> int:
    """As `_regularity`, but names and dates have spaces in them too, so it takes numbers under headings."""
    if not re.search(r'\d"? +"?[-+.\d]|^\S+ +[-+.\d]\S*\s*$', text, re.MULTILINE):
        return 0
    shapes = [
        (len(row), sum(bool(ANY_NUMBER.fullmatch(field)) for field in row))
        for row in _rows(_with_bare_lines(text), " ")
    ]
    widths = Counter(width for width, numbers in shapes if width > 1 and numbers)
    width = max(widths, key=widths.__getitem__, default=0)
    has_headings = (width, 0) in shapes or (width > 2 and (width - 1, 0) in shapes)
    if not widths or not (has_headings or shapes[0] == (width, width)):
        return 0
    return widths[width] + ((width, 0) in shapes)


def _with_bare_lines(text: str) -> str:
    """Without the spaces that align the first column, or the # that may stand before the headings."""
    return re.sub(r"(?m)^ *#* *| +(?=\r?$)", "", text.replace("\t", " "))


def _has_row_names(text: str, separator: str) -> bool:
    """R's write.table gives each row a quoted name, and that column no heading."""
    lines = text[:SAMPLE_LETTERS].splitlines()[:20]
    is_quoted = all(line.startswith('"') for line in lines)
    if len(lines) < 3 or not (is_quoted or separator == " "):
        return False
    headings, *rows = _rows("\n".join(lines), separator)
    is_wider = all(len(row) == len(headings) + 1 and row[-1] for row in rows[:-1])
    are_numbered = [row[:1] for row in rows] == [[str(number + 1)] for number in range(len(rows))]
    has_bare_fields = lines[1].count('"') < 2 * (len(headings) + 1)
    return is_wider and has_bare_fields and (are_numbered or (is_quoted and separator != ","))


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    """Of a sample, whose last quotation may be cut short."""
    return csv.reader(lines_of(text), delimiter=separator, skipinitialspace=True)


def _holds_months(fields: Sequence[str]) -> bool:
    return are_dotted_months([field for field in fields if field[:1].isdigit()])


def _proven_mark(fields: Sequence[str]) -> str | None:
    """That of the column's first number which leaves no doubt."""
    marked = (field for field in fields if "," in field or "." in field)
    return next((mark for field in islice(marked, 100) for mark in proven_marks([field])), None)

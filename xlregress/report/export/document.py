"""A report as headings, paragraphs, tables and charts in reading order. All of its text is plain text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, takewhile
from typing import NamedTuple

import numpy as np

from xlregress.options.spelling import as_fields
from xlregress.report.precision import common_format
from xlregress.sheet.layout import Chart, Look, Table
from xlregress.sheet.values import Value, as_stored
from xlregress.support.phrases import printable

DIGITS = 6  # of a number whose cell has no format


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str
    is_small: bool = False


class Starred(NamedTuple):
    number: str
    stars: str = ""


Cell = str | Starred


class TextTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    aligns: Sequence[str]  # "left", "center" or "right"
    rule_before: int | None = None  # a row


Block = Heading | Paragraph | TextTable


@dataclass
class Document:
    title: str
    blocks: list[Block]
    charts: Sequence[Chart] = ()
    appendix: Sequence[Block] = ()  # after the charts
    date_1904: bool = False
    notes: list[str] = field(default_factory=list)  # on what the file leaves out


def blocks_of(tables: Iterable[Table], most_rows: int) -> list[Block]:
    """A table that a sheet prints in parts is whole again."""
    blocks: list[Block] = []
    for block in _blocks(tables, most_rows):
        match blocks[-2:], block:
            case [TextTable() as first, Heading(title)], TextTable() as more if title.endswith(", CONTINUED"):
                blocks[-2:] = [_joined(first, more)]
            case _:
                blocks.append(block)
    return blocks


def _joined(first: TextTable, more: TextTable) -> TextTable:
    """Each part repeats the columns that name the rows."""
    repeated = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first.header, more.header))))
    rows = [[*left, *right[repeated:]] for left, right in zip(first.rows, more.rows)]
    return TextTable([*first.header, *more.header[repeated:]], rows, [*first.aligns, *more.aligns[repeated:]])


def _blocks(tables: Iterable[Table], most_rows: int) -> Iterator[Block]:
    for table in tables:
        if table.header:
            yield _text_table(table, most_rows)
            if (more := len(table.columns[0]) - most_rows) > 0:
                yield Paragraph(f"and {more:,} more rows", is_small=True)
        else:
            yield from _prose(table)


def long_tables_apart(tables: Sequence[Table], rows: int) -> tuple[list[Table], list[Table]]:
    """The others, and then those of at least so many rows, each with its title."""
    is_long = [bool(table.header) and len(table.columns[0]) >= rows for table in tables]
    goes_last = [
        own or (following and not table.header) for table, own, following in zip(tables, is_long, [*is_long[1:], False])
    ]
    return [t for t, is_last in zip(tables, goes_last) if not is_last], list(compress(tables, goes_last))


def _text_table(table: Table, most_rows: int) -> TextTable:
    rows = range(min(len(table.columns[0]), most_rows))
    columns = [_texts(table, column, rows) for column in range(len(table.columns))]
    header = list(map(general, table.header))
    aligns = [
        "right" if any(isinstance(as_stored(values[row]), float) for row in rows) else "left"
        for values in table.columns
    ]
    kept = [at for at, cells in enumerate(columns) if any(cells) or not rows]  # a blank one is a chart's place
    return TextTable([header[at] for at in kept], list(zip(*(columns[at] for at in kept))), [aligns[at] for at in kept])


def general(value: Value) -> str:
    """A number with no format of its own keeps all its digits before the point."""
    stored = as_stored(value)
    if not isinstance(stored, float):
        return one_line("" if stored is None else str(stored))
    if not 1e-4 <= abs(stored) < 1e15:
        return f"{stored:.{DIGITS - 2}E}" if stored else "0"
    decimals = max(DIGITS - 1 - math.floor(math.log10(abs(stored))), 0)
    text = f"{stored:,.{decimals}f}" if abs(stored) >= 1e4 else f"{stored:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _texts(table: Table, column: int, rows: range) -> list[str]:
    values, look = table.columns[column], table.looks[column] if table.looks else Look()
    if look.formats is None and isinstance(values, np.ndarray) and (shared := common_format("", values)):
        return [shared.text(values[row]) for row in rows]
    return [one_line(table.shown(row, column)) if look.format_at(row) else general(values[row]) for row in rows]


def _prose(table: Table) -> Iterator[Block]:
    """A sheet breaks a paragraph into lines, and indents all but the first."""
    lines = [line if isinstance(line, str) else general(line) for line in table.columns[0]]
    paragraphs: list[str] = []
    for line in lines:
        if paragraphs and line.startswith(" "):
            paragraphs[-1] += line
        else:
            paragraphs.append(line)
    if table.header_style.heading or len(lines) == 1:  # the ToolPak's titles are plain
        yield Heading(one_line(paragraphs.pop(0)))
    yield from (Paragraph(as_fields(one_line(text))) for text in paragraphs if text)

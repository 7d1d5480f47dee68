"""The look of our own tables, and their cutting to the width of a page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from xlregress.report.precision import MOST_ROWS_APART, numbers_in, within
from xlregress.sheet.layout import LEAST_WIDTH, Column, Formats, Look, Style, Table, texts_in
from xlregress.sheet.lettering import BOLD, text_width, wrapped
from xlregress.sheet.number_formats import NumberFormat
from xlregress.sheet.printing import PAGE_DIGITS, PAGE_ROWS
from xlregress.sheet.values import Value

HEADER, LAST_ROW = Style(heading=11, top="thin", bottom="thin"), Style(bottom="thin")


class Grid(NamedTuple):
    """The columns that tables are set in. Widths are in digits."""

    columns: int  # across a page
    first: float  # the most for the first, which holds names
    other: float  # the most for text in any other
    number_room: int  # in characters
    is_fixed: bool  # whether the widths stay, whatever the cells need
    wraps: bool = True
    header: float = 13  # a longer heading wraps
    has_wide_first: bool = False  # whatever the tables put in it

    def width(self, column: int) -> float:
        return self.other if column else self.first


FREE = Grid(12, 30, 30, 14, is_fixed=False)
# A printed sheet's columns may ask for much, since they are narrowed at last to fit the page.
PRINTED = FREE._replace(first=80, other=44, header=15)
UNWRAPPED = FREE._replace(first=255, other=255, wraps=False, header=255)
BELOW_TOOLPAK = PRINTED._replace(columns=10, first=44, other=22)
BESIDE_TOOLPAK = PRINTED._replace(columns=10, header=21)  # a wrapped heading would make one of its rows tall
# On a sheet of the user's, a wrapped cell would change the height of their row.
USERS = Grid(10_000, 9, 9, 8, is_fixed=True, wraps=False)
SHORT_WORD = 4.5
# Headings of text that is no yes or no, however short.
_NAMES = ("Label", "Term", "Action", "Second", "Larger", "Takes")


def dressed(
    header: Sequence[Value], columns: Sequence[Column], formats: Sequence[Formats], grid: Grid, date_1904: bool
) -> Table:
    """At the sheet's corner."""
    pairs = [_fitting(values, each, grid.number_room, date_1904) for values, each in zip(columns, formats)]
    looks = [_look(label, *pair, grid, index) for index, (label, pair) in enumerate(zip(header, pairs))]
    return Table(0, 0, [values for values, _ in pairs], header, HEADER, LAST_ROW, looks=looks)


def order_of(columns: Sequence[Column], grid: Grid) -> list[int]:
    """Where only the first column is wide, it takes the longest text. A fixed grid looks only at the first two."""
    order = list(range(len(columns)))
    if not grid.wraps or len(order) <= 2:
        return order
    if grid.is_fixed:
        rivals, most = order[:2], grid.other - 2.5
    else:  # the last column's text can run on, and the parts of a wider table need their first
        is_free = (grid.has_wide_first or not _longest(columns[0])) and len(order) <= grid.columns
        rivals, most = order[:-1] if is_free else order[:1], 1.5 * grid.other
    widest = max(rivals, key=lambda at: _longest(columns[at]))
    if _longest(columns[widest]) > most:
        order.insert(0, order.pop(widest))
    return order


def for_names(grid: Grid, width: float) -> Grid:
    """Long names in the first column leave room for fewer others."""
    grid = grid._replace(columns=min(grid.columns, max(1 + int((PAGE_DIGITS - width) // LEAST_WIDTH), 9)))
    return grid._replace(first=width, has_wide_first=True) if width > grid.first else grid


def down_pages(table: Table) -> Iterator[Table]:
    """In parts of like length that each fit on a page."""
    count = len(table.columns[0])
    step = -(-count // -(-count // PAGE_ROWS))
    return (table.part(slice(start, start + step)) for start in range(0, count, step))


def _with_columns(table: Table, kept: Sequence[int]) -> Table:
    columns = [table.columns[at] for at in kept]
    return replace(
        table, columns=columns, header=[table.header[at] for at in kept], looks=[table.looks[at] for at in kept]
    )


def across_pages(table: Table, grid: Grid, repeated: int = 1) -> Iterator[Table]:
    """A short table that is too wide comes in parts, each with the first columns again."""
    count = len(table.columns)
    if len(table.columns[0]) > MOST_ROWS_APART or not grid.wraps:
        yield table
        return
    # Text in the last column needs room to run on.
    wanted = min(int(_longest(table.columns[-1]) // _usual(grid)), 3) if count > repeated else 0
    parts = max(-(-(count + wanted - repeated) // (grid.columns - repeated)), 1)
    step = max(-(-(count + wanted - repeated) // parts), 1)
    starts = [*range(repeated, max(count, repeated + 1), step), count]
    for at in range(1, len(starts) - 1):
        if "Upper" in str(table.header[starts[at]]):  # it stays with its lower limit
            starts[at] += 1 if starts[at] - starts[at - 1] < grid.columns - repeated else -1
    for start, end in pairwise(starts):
        if start < end or start == repeated:
            yield running_on(_with_columns(table, [*range(min(repeated, count)), *range(start, end)]), grid)


def running_on(table: Table, grid: Grid, columns_free: int | None = None) -> Table:
    """Long text in the last column runs on to the right, and what is longer still into further rows."""
    usual, last = _usual(grid), table.columns[-1]
    if len(table.columns) < 2 or table.looks[-1].formats or (longest := _longest(last)) <= usual - 2:
        return table
    free = max(grid.columns - len(table.columns) if columns_free is None else columns_free, 0)
    if not free:
        return table
    columns: list[list[Value]] = [[] for _ in table.columns]
    origins = []
    for row, text in enumerate(last):
        lines: Sequence[Value] = wrapped(text, (free + 1) * usual - 2.5) if isinstance(text, str) and text else [text]
        for values, source in zip(columns[:-1], table.columns):
            values += [source[row], *[None] * (len(lines) - 1)]
        columns[-1] += lines
        origins += [row] * len(lines)
    looks = [look.of_rows(origins) for look in table.looks[:-1]]
    looks.append(Look(align="left", width=usual, indent=1))
    return replace(table, columns=columns, looks=looks, run_on=min(int((longest + 2) // usual), free))


def _usual(grid: Grid) -> float:
    return grid.other if grid.is_fixed else LEAST_WIDTH


def _longest(values: Column) -> float:
    return max(map(text_width, texts_in(values[:MOST_ROWS_APART])), default=0)


def _look(label: Value, values: Column, formats: Formats, grid: Grid, index: int) -> Look:
    longest, most = _longest(values), grid.width(index)
    # Short words among numbers, such as yes and no, stand as numbers do.
    is_text = not formats and (not index or longest > SHORT_WORD or label in _NAMES)
    align = "left" if is_text or not index else "right"
    heading = text_width(label) * BOLD if isinstance(label, str) else 0
    words = str(label).split() or [""]
    if index and not grid.is_fixed:
        for_heading = max(
            (heading + 2 if heading < grid.header else grid.header - 2),
            heading / 3.5,
            max(map(text_width, words)) * BOLD + 1,
        )
        most = min(max(longest + 3, for_heading), most)
    room = max(most, _usual(grid)) - 0.8
    header_wraps = grid.wraps and heading > (room if len(words) > 1 else room + 1.5)
    wraps = grid.wraps and len(values) <= MOST_ROWS_APART and longest > most - (2 if index and is_text else 1)
    return Look(formats, align, most, wraps, header_wraps, int(is_text and index > 0))


def _fitting(values: Column, formats: Formats, room: int, date_1904: bool) -> tuple[Column, Formats]:
    if not formats:
        return values, None
    numbers = numbers_in(values)
    each = [formats] * len(values) if isinstance(formats, NumberFormat) and formats.kind == "date" else formats
    if isinstance(each, NumberFormat):
        return values, within(each, numbers, room)
    cells, fitting = list(values), []
    for row, number_format in enumerate(each):
        value = cells[row]
        if not number_format or number_format.kind != "date":
            fitting.append(within(number_format, numbers[row : row + 1], room))
        elif isinstance(value, float) and len(date := number_format.text(value, date_1904)) > room:
            cells[row] = date  # a date has no shorter form, but text cannot turn into ####
            fitting.append(None)
        else:
            fitting.append(number_format)
    return cells, fitting if any(fitting) else None

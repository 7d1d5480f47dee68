"""A report under construction: where the next table goes, and the cells that its charts point at."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate
from types import MappingProxyType
from typing import Any

import numpy as np

from xlregress.data.sample import Sample
from xlregress.estimators.section import Columns, Section
from xlregress.options.spelling import as_fields, as_keys
from xlregress.report.dressing import FREE, PRINTED, UNWRAPPED, USERS, Grid, across_pages, down_pages, dressed, order_of
from xlregress.report.labels import label
from xlregress.report.precision import (
    MOST_ROWS_APART,
    column_format,
    date_format,
    given_format,
    numbers_in,
    table_formats,
    value_format,
    within,
)
from xlregress.sheet.address import SHEET_ROWS, Area, cell
from xlregress.sheet.layout import (
    CHART_COLUMNS,
    HEADING,
    LEAST_WIDTH,
    Chart,
    Column,
    Formats,
    Home,
    Placement,
    Report,
    Source,
    Table,
    text,
)
from xlregress.sheet.lettering import shortened, text_width, wrapped
from xlregress.sheet.narrowing import narrow_to_pages
from xlregress.sheet.printing import CELL_POINTS, DEFAULT_WIDTH, PAGE_DIGITS, ROW_POINTS, printing_of, wrapped_heights
from xlregress.sheet.values import Value
from xlregress.stats.fit import Fit
from xlregress.support.arrays import Floats

CHARTS_ACROSS, TEXT_COLUMNS = 2, 9
WIDEST_CHART = 86  # in digits, so that two share a page
NO_BREAK = "\xa0"
ADVICE = ("advice", "remedy", "verdict", "finding")  # the keys of columns that hold sentences of ours
SHORTEST_PIECE = 100_000  # rows; with less room than this, a long table is refused and not cut into strips


class Page:
    """With no placement the report is for a screen, which has no charts and no edge, and gets its notes apart."""

    def __init__(
        self, name: str, placement: Placement | None, sample: Sample, notes: Sequence[str], fit: Fit | None = None
    ) -> None:
        date_1904 = next(iter(sample.variables.values()))[0].line.traits.date_1904
        self.report, self.placement = Report(name=name, notes=list(notes), date_1904=date_1904), placement
        self.row = self.column = 0
        self._fit, self._outcomes = fit, sample.y.outcomes if "y" in sample.variables else ()
        self.is_on_users_sheet = bool(placement and placement.top is not None)
        self.is_printed = bool(placement and placement.top is None and placement.is_paged and not placement.in_formula)
        self.title_row: int | None = None  # the header of long tables beside, which is repeated on every printed page
        self.grid: Grid = USERS if self.is_on_users_sheet else PRINTED if self.is_printed else FREE
        self.last_of_all: list[Callable[[], None]] = []  # they add tables that are to be out of the way
        self.reserved_rows = 0  # down to the end of a table that is added last of all
        self.data_copies = 0  # how many tables at the start of the copy hold the data themselves
        self._charts: list[tuple[Chart, tuple[int, int]]] = []
        self._copied: dict[int, Source] = {}
        self._right = 0  # the column after all that text runs on into
        self._charts_left: int | None = None  # where a table lies beyond them
        self._dated = {each.label for role in sample.variables.values() for each in role if each.dates}

    def line_room(self, columns: int) -> float:
        """How much text this many columns can show."""
        if self.grid.is_fixed:
            return sum(map(self.grid.width, range(columns))) - 2
        return columns * LEAST_WIDTH - 1

    def label(self, key: str) -> str:
        return label(key, self._fit)

    def add_prose(self, title: str, sentences: Sequence[str]) -> None:
        self.add_text(title, self.worded(sentences))

    def worded(self, sentences: Sequence[str]) -> list[str]:
        """A sheet names an option as the dialog does."""
        spell = as_keys if self.placement and self.placement.in_formula else as_fields
        return list(map(spell, sentences) if self.placement else sentences)

    def lines(self, paragraphs: Sequence[str]) -> list[str]:
        room = self.line_room(min(self.grid.columns, TEXT_COLUMNS))
        return [line for each in paragraphs for line in wrapped(each, room)]

    def equation_lines(self, equation: str) -> list[str]:
        """A line breaks only before a sign outside brackets, if its terms allow."""
        terms: list[str] = []
        for piece in re.split(r" (?=[-+] )", equation):
            is_inside = terms and terms[-1].count("(") > terms[-1].count(")")
            terms.append(f"{terms.pop()} {piece}" if is_inside else piece)
        joined = " ".join(each.replace(" ", NO_BREAK) if len(each) < 100 else each for each in terms)
        return [line.replace(NO_BREAK, " ") for line in self.lines([joined])]

    def add_text(self, title: str, paragraphs: Sequence[str]) -> None:
        self.add_lines(title, self.lines(paragraphs))

    def add_lines(self, title: str, lines: Sequence[str]) -> None:
        if lines:
            self.make_room(len(lines) + 1)
            self.report.tables.append(text(self.row, self.column, title, *lines, heading=HEADING))
            self.row += len(lines) + 2
            self._right = max(self._right, self.column + min(self.grid.columns, TEXT_COLUMNS))

    def table(self, header: Sequence[Value], columns: Sequence[Column], formats: Sequence[Formats] = ()) -> Table:
        """One that has no place yet. Without formats, the headings stand in for the columns' keys."""
        if not formats:
            keys = [re.sub(r"\W+", "_", str(each).lower()) for each in header]
            keys = [key if keys.index(key) == at else f"{at}_{key}" for at, key in enumerate(keys)]
            formats = list(table_formats(dict(zip(keys, columns))).values())
        return dressed(header, columns, formats, self.grid if self.placement else FREE, self.report.date_1904)

    def make_room(self, rows: int) -> None:
        """For so many rows, which must leave the title row blank."""
        if self.title_row is not None and self.row <= self.title_row < self.row + rows:
            self.row = self.title_row + 1

    def place_beyond_charts(self, title: str, table: Table, header_row: int) -> Table:
        """It then has columns of its own. Nothing can be added after it."""
        self._charts_left = self._right_of_tables()
        self.row, self.column = header_row - 1, self._charts_left + CHARTS_ACROSS * CHART_COLUMNS + 1
        self.title_row = None
        return self.place(title, table)

    def _right_of_tables(self) -> int:
        return max(self._right, *(table.end_column for table in self.report.tables)) + 1

    def place(self, title: str, table: Table) -> Table:
        self.make_room(bool(title) + table.end_row - table.row)
        if self.is_printed and not self.grid.is_fixed:
            title = shortened(title, 0.85 * PAGE_DIGITS)
        table = replace(table, row=self.row + bool(title), column=self.column)
        self.report.tables += [text(self.row, self.column, title, heading=HEADING), table] if title else [table]
        self.row = table.end_row + 1
        return table

    def add_table(
        self,
        title: str,
        header: Sequence[Value],
        columns: Sequence[Column],
        formats: Sequence[Formats] = (),
        whole: bool = False,
    ) -> Table:
        return self._place_in_parts(title, self.table(header, columns, formats), whole)

    def _place_in_parts(self, title: str, table: Table, whole: bool) -> Table:
        """Unless it must stay `whole`, a table that is wider than a page comes in parts. The first is returned."""
        if whole or not self.placement:
            return self.place(title, table)
        has_two_names = len(table.columns) > 2 and all(look.formats is None for look in table.looks[:2])
        return self._place_each(title, across_pages(table, self.grid, 1 + has_two_names))

    def add_paged_table(
        self, title: str, header: Sequence[Value], columns: Sequence[Column], formats: Sequence[Formats]
    ) -> None:
        """Its header comes again for each printed page, so this is not for a table that anyone would sort."""
        table = self.table(header, columns, formats)
        for at, part in enumerate(down_pages(table) if self.is_printed else [table]):
            self._place_in_parts(f"{title}, CONTINUED" if at else title, part, whole=False)

    def _place_each(self, title: str, parts: Iterator[Table]) -> Table:
        first = self.place(title, next(parts))
        for part in parts:
            self.place(f"{title.removesuffix(', CONTINUED')}, CONTINUED", part)
        return first

    def add_columns(self, title: str, columns: Columns, **labels: str) -> Table:
        return self.add_section(Section("", title, columns, labels))

    def add_section(self, section: Section, formats: Mapping[str, Formats] | None = None, whole: bool = False) -> Table:
        return self._place_in_parts(section.title, self.section_table(section, formats), whole)

    def section_table(self, section: Section, formats: Mapping[str, Formats] | None = None) -> Table:
        """`formats` are for the keys whose columns know better."""
        headings, cells = [], {}
        for key, values in section.columns.items():
            parts = level_by_level([section.labels.get(key, self.label(key))], [values], self._outcomes)
            for at, (heading, each) in enumerate(parts):
                headings += self.worded([heading])
                cells[f"{key} {at}" if at else key] = self._worded_cells(key, as_cells(each))
        found = table_formats(cells) | {key: date_format(numbers_in(cells[key])) for key in section.dates}
        found |= formats or {}
        keys, columns = list(cells), list(cells.values())
        order = order_of(columns, self.grid) if self.placement else range(len(keys))
        header, formatted = [headings[at] or None for at in order], [found[keys[at]] for at in order]
        return self.table(header, [columns[at] for at in order], formatted)

    def values_table(
        self, values: Mapping[str, Any], labels: Mapping[str, str] = MappingProxyType({}), room: int = FREE.number_room
    ) -> Table:
        cells = as_cells(list(values.values()))
        formats = [within(value_format(key, each), numbers_in([each]), room) for key, each in zip(values, cells)]
        return self.table(
            [None, "Value"], [[labels.get(key, self.label(key)) for key in values], cells], [None, formats]
        )

    def add_values(self, title: str, values: Mapping[str, Any]) -> None:
        self.place(title, self.values_table(values))

    def add_matrix(self, title: str, names: Sequence[str], matrix: Floats, formats: Formats = None) -> None:
        columns = [formats or column_format("", values, len(names) <= MOST_ROWS_APART) for values in matrix.T]
        header, width = names, self.grid.other - 1.5 if self.grid.is_fixed else LEAST_WIDTH + 1
        if self.is_printed and not all(_can_head(name, width) for name in names):
            header = [f"({at})" for at in range(1, len(names) + 1)]
            names = [f"{number} {name}" for number, name in zip(header, names)]
        self.add_table(title, [None, *header], [names, *matrix.T], [None, *columns])

    def _worded_cells(self, key: str, values: Column) -> Column:
        if key not in ADVICE or isinstance(values, np.ndarray):
            return values
        return [self.worded([each])[0] if isinstance(each, str) else each for each in values]

    def add_notes(self) -> None:
        if self.placement:
            self.add_prose("NOTES", self.report.notes)

    def add_chart(self, chart: Chart, tile: tuple[int, int] | None = None) -> None:
        """`tile` is its row and column in the grid of charts; by default, the next in reading order."""
        self._charts.append((chart, tile or divmod(len(self._charts), CHARTS_ACROSS)))

    def points(self, label: Value, values: Floats) -> Source:
        """Numbers for a chart that no other cells hold."""
        if id(values) not in self._copied:
            self._copied[id(values)] = self.add_copy([label], [values])[0]
        return self._copied[id(values)]

    def add_copy(self, header: Sequence[Value], columns: Sequence[Floats]) -> list[Source]:
        tables = self.report.copy.tables
        last = tables[-1] if tables else None
        # Neighbours of one length make one table, which is faster to write. The data stand apart.
        if last and len(tables) > 1 and len(last.columns[0]) == len(columns[0]):
            tables[-1] = table = replace(last, header=[*last.header, *header], columns=[*last.columns, *columns])
        else:
            tables.append(table := Table(0, last.end_column + 1 if last else 0, columns, header))
        first = len(table.columns) - len(columns)
        return [source_in(table, index, Home.COPY) for index in range(first, len(table.columns))]

    def finish(self, charts_below: bool = False) -> Report:
        """Charts go right of all the tables, or below the last one."""
        report = self.report
        if not self.placement:
            return report
        count, report.tables = len(report.tables), _folded(report.tables, self.placement.top or 0)
        report.copy.tables = _folded(report.copy.tables, 0)
        right = 0, self._charts_left or self._right_of_tables()
        top, left = (self.row, self.column) if charts_below and len(report.tables) == count else right
        is_dressed = any(table.looks for table in report.tables)
        if self.is_printed and not self.grid.is_fixed:
            narrow_to_pages(report)
        if is_dressed and not self.is_on_users_sheet:
            self._dress_copy()
            report.heights = wrapped_heights(report) | report.heights
        bands = self._chart_bands(top, is_dressed and not top and not self.is_on_users_sheet)
        size = CELL_POINTS if is_dressed else Chart.text_size
        strips = self._chart_strips(left)
        for chart, (down, across) in self._charts:
            rows, columns = bands[down], strips[across]
            placed = replace(chart, row=rows.start, rows=len(rows), column=columns.start, columns=len(columns))
            report.charts.append(replace(placed, text_size=size))
        if len(copied := report.copy.tables) > self.data_copies:  # nobody wants the charts' points on paper
            corner = cell("", 0, 0)
            report.copy.printed = copied[0].area(corner) if self.data_copies else corner.moved(0, copied[-1].end_column)
        if self.last_of_all:
            self._add_out_of_the_way(charts_below)
        return report

    def _dress_copy(self) -> None:
        """The data are printed too, so their dates must look like dates."""
        if self.data_copies and len(tables := self.report.copy.tables):
            header, columns = tables[0].header, tables[0].columns
            kinds = (date_format if label in self._dated else given_format for label in header)
            formats = [kind(numbers_in(values)) for kind, values in zip(kinds, columns)]
            table = dressed(header, columns, formats, FREE._replace(header=26), self.report.date_1904)
            tables[0] = replace(table, looks=[look._replace(align="right") for look in table.looks])
            narrow_to_pages(self.report.copy)
            self.report.copy.heights = wrapped_heights(self.report.copy)

    def _chart_bands(self, top: int, keeps_to_pages: bool) -> list[range]:
        """The sheet's rows for each row of charts: fewer where they are tall, and none across a break of the page."""
        wanted = [0] * max((down + 1 for _, (down, _) in self._charts), default=0)
        for chart, (down, _) in self._charts:
            wanted[down] = max(wanted[down], chart.rows)
        printing = printing_of(self.report, rows_to_come=2 * sum(wanted)) if self.is_printed and wanted else None
        breaks = [*printing.row_breaks] if printing and keeps_to_pages else []
        title_row = printing.title_row if printing else None

        def band(start: int, rows: int) -> range:
            heights = accumulate(self.report.heights.get(row, ROW_POINTS) for row in range(start, start + rows - 1))
            return range(start, start + 1 + sum(height < 0.95 * rows * ROW_POINTS for height in heights))

        bands = []
        for rows in wanted:
            while stops := [row for row in band(top, rows) if row == title_row or (row > top and row in breaks)]:
                top = stops[0] + (stops[0] == title_row)
            bands.append(band(top, rows))
            top = bands[-1].stop
        return bands

    def _chart_strips(self, left: int) -> list[range]:
        """The sheet's columns for each column of charts: fewer under tables, whose columns are wide."""
        widths = {} if self.is_on_users_sheet or not self._charts else self.report.column_widths()
        strips = []
        most = max((chart.columns for chart, _ in self._charts), default=0)
        for _ in range(max((across + 1 for _, (_, across) in self._charts), default=0)):
            edges = accumulate(widths.get(at, DEFAULT_WIDTH) for at in range(left, left + most))
            strips.append(range(left, left + max(sum(edge <= WIDEST_CHART for edge in edges), 1)))
            left = strips[-1].stop
        return strips

    def covered(self) -> Area:
        """By the tables, their text and the charts so far."""
        corner = cell("", 0, 0)
        areas = [self.report.area(corner), *(each.area(corner) for each in self.report.charts)]
        return reduce(Area.enclosing, areas, cell("", max(self.reserved_rows - 1, 0), max(self._right - 1, 0)))

    def _add_out_of_the_way(self, charts_below: bool) -> None:
        """Right of all else and off the printed pages. On the user's sheet, where they take the least room."""
        covered, self.title_row, is_fixed = self.covered(), None, self.grid.is_fixed
        self.report.printed = self.report.printed or covered
        if self.is_on_users_sheet and covered.bottom < SHORTEST_PIECE:
            self.row = covered.bottom + 2 if charts_below and self.report.charts else self.row
        else:
            self.row, self.column = self.report.page_rows, covered.right + 2
            self.grid = self.grid if self.is_on_users_sheet else UNWRAPPED  # which leaves the rows their heights
        for add in self.last_of_all:
            add()
        if self.is_printed and not is_fixed:
            narrow_to_pages(self.report)
        if not self.is_on_users_sheet:
            self.report.heights = wrapped_heights(self.report) | self.report.heights


def _can_head(name: str, width: float) -> bool:
    """A column of this width, in two lines and with no word broken."""
    return text_width(name) <= 2 * width and all(text_width(word) <= width for word in name.split())


def source_in(table: Table, index: int, home: Home = Home.REPORT) -> Source:
    column = table.column + index
    return Source(home, Area("", table.row + 1, column, table.end_row - 1, column), np.asarray(table.columns[index]))


def level_by_level(headings: Sequence[str], columns: Iterable[Any], levels: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """A column that holds a number for each level of Y becomes several."""
    for heading, values in zip(headings, columns):
        if isinstance(values, np.ndarray) and values.ndim == 2:
            yield from ((f"{heading}: {level}", each) for level, each in zip(levels, values.T))
        else:
            yield heading, values


def as_cells(values: Sequence[Any] | np.ndarray) -> Column:
    if isinstance(values, np.ndarray) and values.dtype.kind in "fi":
        return values.astype(float, copy=False)
    return [_cell(value) for value in (values.tolist() if isinstance(values, np.ndarray) else values)]


def _cell(value: Any) -> Value:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    value = ", ".join(map(str, value)) if isinstance(value, list) else value
    return None if isinstance(value, str) and not value else value


def _folded(tables: list[Table], top: int) -> list[Table]:
    """Tables are never cut short: what passes the sheet's last row continues right of all else."""
    last = SHEET_ROWS - top
    too_long = [table for table in tables if table.end_row > last and last - table.row > SHORTEST_PIECE]
    if not too_long:
        return tables
    left = max(table.end_column for table in tables) + 1
    result = [table for table in tables if not any(table is each for each in too_long)]
    for table in too_long:
        first, *rest = _pieces(table, last - table.row - 1)
        result.append(first)
        for piece in rest:
            result.append(replace(piece, column=left))
            left += len(piece.columns) + 1
    return result


def _pieces(table: Table, rows: int) -> Iterator[Table]:
    for start in range(0, len(table.columns[0]), rows):
        yield replace(table, columns=[values[start : start + rows] for values in table.columns])

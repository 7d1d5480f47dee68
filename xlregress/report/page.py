"""A report under construction: where the next table goes, and the cells that its charts point at."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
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
from xlregress.sheet.address import Area, cell
from xlregress.sheet.folding import SHORTEST_PIECE, folded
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
from xlregress.sheet.lettering import equation_lines, shortened, text_width, wrapped
from xlregress.sheet.narrowing import narrow_to_pages
from xlregress.sheet.printing import CELL_POINTS, PAGE_DIGITS, wrapped_heights
from xlregress.sheet.tiling import Tile, chart_columns, chart_rows, covering
from xlregress.sheet.values import Value
from xlregress.stats.fit import Fit
from xlregress.support.arrays import Floats

CHARTS_ACROSS, TEXT_COLUMNS = 2, 9
ADVICE = ("advice", "remedy", "verdict", "finding")  # the keys of columns that hold sentences of ours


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
        self.is_paged = bool(placement and placement.is_paged)
        self.is_printed = bool(placement and placement.top is None and placement.is_paged and not placement.in_formula)
        self.title_row: int | None = None  # the header of long tables beside, which is repeated on every printed page
        self.grid: Grid = USERS if self.is_on_users_sheet else PRINTED if self.is_printed else FREE
        self.last_of_all: list[Callable[[], None]] = []  # they add tables that are to be out of the way
        self.reserved_rows = 0  # down to the end of a table that is added last of all
        self.has_copied_data = False  # whether the copy's first table holds the data themselves
        self._charts: list[tuple[Chart, Tile]] = []
        self._copied: dict[int, Source] = {}
        self._right = 0  # the column after all that text runs on into
        self._charts_left: int | None = None  # where a table lies beyond them
        self._dated = {each.label for role in sample.variables.values() for each in role if each.dates}

    def line_room(self, columns: int) -> float:
        """How much text this many columns can show."""
        if self.grid.is_fixed:
            return sum(map(self.grid.width, range(columns))) - 2
        return columns * LEAST_WIDTH - 1

    @property
    def _text_room(self) -> float:
        return self.line_room(min(self.grid.columns, TEXT_COLUMNS))

    def label(self, key: str) -> str:
        return label(key, self._fit)

    def add_prose(self, title: str, sentences: Sequence[str]) -> None:
        self.add_text(title, self.worded(sentences))

    def worded(self, sentences: Sequence[str]) -> list[str]:
        """A sheet names an option as the dialog does."""
        spell = as_keys if self.placement and self.placement.in_formula else as_fields
        return list(map(spell, sentences) if self.placement else sentences)

    def lines(self, paragraphs: Sequence[str]) -> list[str]:
        return [line for each in paragraphs for line in wrapped(each, self._text_room)]

    def equation_lines(self, *equations: str) -> list[str]:
        return [line for each in equations for line in equation_lines(each, self._text_room)]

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
        self._charts.append((chart, Tile(*(tile or divmod(len(self._charts), CHARTS_ACROSS)))))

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
        count, report.tables = len(report.tables), folded(report.tables, self.placement.top or 0)
        report.copy.tables = folded(report.copy.tables, 0)
        right = 0, self._charts_left or self._right_of_tables()
        top, left = (self.row, self.column) if charts_below and len(report.tables) == count else right
        is_dressed = any(table.looks for table in report.tables)
        if self.is_printed and not self.grid.is_fixed:
            narrow_to_pages(report)
        if is_dressed and not self.is_on_users_sheet:
            self._dress_copy()
            report.heights = wrapped_heights(report) | report.heights
        size = CELL_POINTS if is_dressed else Chart.text_size
        charts = [(replace(chart, text_size=size), tile) for chart, tile in self._charts]
        if charts:
            rows = chart_rows(report, charts, top, self.is_printed, keeps_to_pages=is_dressed and not top)
            columns = chart_columns({} if self.is_on_users_sheet else report.column_widths(), charts, left)
            report.charts += [covering(chart, rows[tile.down], columns[tile.across]) for chart, tile in charts]
        if copied := report.copy.tables:  # nobody wants the charts' points on paper
            report.copy.printed = cell("", 0, copied[-1].end_column)
        if self.last_of_all:
            self._add_out_of_the_way(charts_below)
        return report

    def _dress_copy(self) -> None:
        """Its dates must look like dates."""
        if self.has_copied_data and (tables := self.report.copy.tables):
            header, columns = tables[0].header, tables[0].columns
            kinds = (date_format if label in self._dated else given_format for label in header)
            formats = [kind(numbers_in(values)) for kind, values in zip(kinds, columns)]
            table = dressed(header, columns, formats, FREE._replace(header=26), self.report.date_1904)
            tables[0] = table.aligned("right")
            self.report.copy.heights = wrapped_heights(self.report.copy)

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

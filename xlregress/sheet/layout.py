"""A report as tables and charts at positions counted from its corner.

This is all that the writers (file, add-in, terminal, notebook) know of it. A NaN is shown as #N/A.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from xlregress.sheet.address import Area
from xlregress.sheet.lettering import text_width
from xlregress.sheet.number_formats import NumberFormat
from xlregress.sheet.values import Formula, Value, as_stored
from xlregress.support.arrays import Floats

Column = Sequence[Value] | Floats

Formats = NumberFormat | Sequence[NumberFormat | None] | None  # a column's: one for all its rows, or one for each

SeriesLook = Literal["markers", "line", "dashes"]

CHART_ROWS, CHART_COLUMNS = 18, 8
FLAT_CHART = 15  # rows, below which a chart saves on its markers and lettering
CHART_MARGIN = 4.5  # points, above it and to its left
LEAST_WIDTH = 13
DROP_DOWN_TITLE = "What if"  # of its error message; it tells our drop-downs from the user's
# Refresh knows our headings and inputs by these colours, which addin/Looks.bas has too.
HEADING_COLOUR, INPUT_FILL = "1F3A63", "FFF4CE"


class Style(NamedTuple):
    """Alignments and border weights have the names that SpreadsheetML gives them."""

    italic: bool = False
    align: str | None = None
    top: str | None = None
    bottom: str | None = None
    wraps: bool = False
    indent: int = 0
    number_format: str = ""
    heading: int = 0  # the size in points of a bold heading
    is_input: bool = False  # shaded, for the user to type in
    sides: str | None = None  # this and the rest are for the forms of grading, which only files hold
    is_text: bool = False  # what is typed stays text
    is_link: bool = False


PLAIN = Style()
HEADER = Style(italic=True, align="center", top="medium", bottom="thin")
SPANNING_HEADER = HEADER._replace(align="centerContinuous")
LAST_ROW = Style(bottom="medium")
TITLE, HEADING = Style(heading=15), Style(heading=11)


class Patch(NamedTuple):
    """A rectangle of cells in one style."""

    row: int
    column: int
    columns: Sequence[Column]
    style: Style = PLAIN

    @property
    def height(self) -> int:
        return len(self.columns[0])

    def area(self, corner: Area) -> Area:
        top, left = corner.top + self.row, corner.left + self.column
        return Area(corner.sheet, top, left, top + self.height - 1, left + len(self.columns) - 1)


class Look(NamedTuple):
    """How one column of a table differs from the table's own styles."""

    formats: Formats = None
    align: str | None = None
    width: float | None = None  # the most that it asks for; longer text wraps, or from the last column runs on
    wraps: bool = False
    header_wraps: bool = False
    indent: int = 0
    is_input: bool = False

    def format_at(self, row: int) -> NumberFormat | None:
        return self.formats if self.formats is None or isinstance(self.formats, NumberFormat) else self.formats[row]

    def of_rows(self, rows: Iterable[int]) -> "Look":
        """For a column that is made of these rows."""
        if self.formats is None or isinstance(self.formats, NumberFormat):
            return self
        return self._replace(formats=[self.formats[row] for row in rows])

    def runs(self, rows: range) -> Iterator[tuple[range, NumberFormat | None]]:
        """The rows, in runs of one format."""
        if self.formats is None or isinstance(self.formats, NumberFormat):
            yield rows, self.formats
            return
        for number_format, group in groupby(rows, self.format_at):
            run = list(group)
            yield range(run[0], run[-1] + 1), number_format


@dataclass(frozen=True)
class Table:
    """A header row over columns. Without a header it is bare lines of text, of which the first may be a heading."""

    row: int
    column: int
    columns: Sequence[Column]
    header: Sequence[Value] = ()
    header_style: Style = HEADER
    last_style: Style = LAST_ROW
    body_style: Style = PLAIN
    looks: Sequence[Look] = ()  # none, or one for each column
    run_on: int = 0  # blank columns that the last one's text runs on into

    @property
    def end_row(self) -> int:
        return self.row + bool(self.header) + len(self.columns[0])

    @property
    def end_column(self) -> int:
        return self.column + len(self.columns) + self.run_on

    def area(self, corner: Area) -> Area:
        cells = Area(corner.sheet, self.row, self.column, self.end_row - 1, self.end_column - 1)
        return cells.moved(corner.top, corner.left)

    def shown(self, row: int, column: int) -> str:
        """The text of a cell below the header, rounded as the sheet rounds it."""
        value = as_stored(self.columns[column][row])
        if not isinstance(value, float):
            return "" if value is None else str(value)
        number_format = self.looks[column].format_at(row) if self.looks else None
        return number_format.text(value) if number_format else f"{value:.9g}"

    def patches(self) -> Iterator[Patch]:
        count = len(self.columns[0])
        if not self.header:
            first = int(bool(self.header_style.heading))
            if first:
                yield Patch(self.row, self.column, [self.columns[0][:1]], self.header_style)
            if count > first:
                yield Patch(self.row + first, self.column, [values[first:] for values in self.columns])
            return
        start = 0
        for look, alike in groupby(self.looks or [Look()] * len(self.columns)):
            end = start + len(list(alike))
            yield from self._patches(self.column + start, look, self.header[start:end], self.columns[start:end])
            start = end
        if self.run_on:
            for row, style in ((self.row, self.header_style), (self.end_row - 1, self.last_style)):
                yield Patch(row, self.column + start, [[None]] * self.run_on, Style(top=style.top, bottom=style.bottom))

    def _patches(self, left: int, look: Look, header: Sequence[Value], columns: Sequence[Column]) -> Iterator[Patch]:
        style, count = self.header_style, len(columns[0])
        if self.looks:
            style = style._replace(align=look.align or style.align, wraps=look.header_wraps, indent=look.indent)
        yield Patch(self.row, left, [[label] for label in header], style)
        for rows, style in ((range(count)[:-1], self.body_style), (range(count)[-1:], self.last_style)):
            for run, number_format in look.runs(rows) if rows else ():
                if self.looks:
                    code = number_format.code if number_format else ""
                    style = style._replace(
                        align=look.align,
                        wraps=look.wraps,
                        number_format=code,
                        is_input=look.is_input,
                        indent=look.indent,
                    )
                yield Patch(self.row + 1 + run.start, left, [values[run.start : run.stop] for values in columns], style)

    def part(self, rows: slice) -> "Table":
        """With only these of the rows below its header."""
        looks = [look.of_rows(range(len(self.columns[0]))[rows]) for look in self.looks]
        return replace(self, columns=[values[rows] for values in self.columns], looks=looks)

    def aligned(self, align: str) -> "Table":
        return replace(self, looks=[look._replace(align=align) for look in self.looks])

    @cached_property
    def widths(self) -> list[float]:
        """What each column needs, so that no label or number is cut off."""
        widths = []
        for index, (label, values) in enumerate(zip(self.header, self.columns)):
            texts = texts_in(values if self.header_style is SPANNING_HEADER else [label, *texts_in(values)])
            needed = max(map(_shown_width, texts), default=0) + 2
            if self.looks:
                needed = max(min(needed, self.looks[index].width or needed), self.number_width(index))
            widths.append(needed)
        return widths

    def number_width(self, column: int) -> float:
        values, formats = self.columns[column], self.looks[column].formats
        if not len(values) or formats is None:
            return 0
        rows: Sequence[int] = range(len(values))
        if isinstance(formats, NumberFormat) and (numbers := _only_numbers(values)) is not None:
            finite = np.nan_to_num(numbers, posinf=0, neginf=0)
            rows = [int(finite.argmin()), int(finite.argmax())]
        return max(0 if isinstance(values[row], str) else len(self.shown(row, column)) + 1 for row in rows)


def texts_in(values: Column) -> list[str]:
    return [] if isinstance(values, np.ndarray) else [each for each in values if isinstance(each, str)]


def _only_numbers(values: Column) -> Floats | None:
    if isinstance(values, np.ndarray):
        return values
    results = [each.value if isinstance(each, Formula) else each for each in values]
    return np.array(results) if set(map(type, results)) == {float} else None


def text(row: int, column: int, *lines: str, heading: Style = PLAIN) -> Table:
    return Table(row, column, [lines], header_style=heading)


class Home(Enum):
    REPORT = "the report's sheet, counted from the report's corner"
    COPY = "the sheet that holds the copy of the data"
    INPUT = "the user's own cells"


class Source(NamedTuple):
    """Cells that a chart points at, and the numbers in them."""

    home: Home
    area: Area
    values: Floats

    def resolve(self, corner: Area, copy_sheet: str) -> Area:
        if self.home is Home.REPORT:
            return self.area.moved(corner.top, corner.left)._replace(sheet=corner.sheet)
        return self.area._replace(sheet=copy_sheet) if self.home is Home.COPY else self.area


@dataclass(frozen=True)
class Series:
    """Every chart is a scatter chart: bars and boxes are drawn as lines."""

    x: Source
    y: Source
    name: str | None = None
    look: SeriesLook = "markers"
    colour: str = "4472C4"
    trendline: str | None = None  # the legend's text for a straight line through the points
    named_at: int | None = None  # the point beside which its name is written, in place of a legend

    @property
    def is_only_a_name(self) -> bool:
        """A line of one point shows nothing, so its name is centred there."""
        return self.look == "line" and len(self.x.values) == 1


@dataclass(frozen=True)
class Axis:
    title: str
    minimum: float
    maximum: float
    step: float
    number_format: str = "General"


@dataclass(frozen=True)
class Chart:
    """It covers `rows` by `columns` cells. Series without a name are not in its legend."""

    title: str
    x_axis: Axis
    y_axis: Axis
    series: Sequence[Series]
    row: int = 0
    column: int = 0
    rows: int = CHART_ROWS
    columns: int = CHART_COLUMNS
    text_size: int = 10
    is_framed: bool = True
    is_wide: bool = False  # it needs the whole width of a page
    # A chart beside a table has the table's rows for its Y axis, and no titles. These are their names, from the top.
    row_names: Sequence[str] = ()
    plot_share: float = 1.0  # of such a chart's height, the part that lies beside those rows

    @property
    def has_legend(self) -> bool:
        return any(series.name and series.named_at is None for series in self.series)

    @property
    def not_in_legend(self) -> list[int]:
        return [at for at, each in enumerate(self.series) if not each.name or each.named_at is not None]

    @property
    def marker_size(self) -> int:
        points = max((len(each.x.values) for each in self.series if each.look == "markers"), default=0)
        return 5 if points <= (300 if self.rows >= FLAT_CHART else 100) else 3 if points <= 3000 else 2

    def area(self, corner: Area) -> Area:
        top, left = corner.top + self.row, corner.left + self.column
        return Area(corner.sheet, top, left, top + self.rows - 1, left + self.columns - 1)


class DropDown(NamedTuple):
    """Both count from the report's corner."""

    cell: Area
    choices: Area


class Placement(NamedTuple):
    """What a report must know of where it is going."""

    beside_input: bool = False  # in the workbook that holds the input, so that charts may point at it
    top: int | None = None  # its first row on an existing sheet, whose column widths stay; None on a new one
    in_formula: bool = False  # whose notes name an option by its key, and not by its field of the dialog
    is_paged: bool = True  # a web page has room for everything


@dataclass
class Sheet:
    tables: list[Table] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    drop_downs: list[DropDown] = field(default_factory=list)
    # The rest holds only on a sheet of the report's own.
    widths: dict[int, float] = field(default_factory=dict)  # of the columns that are not sized to their cells
    heights: dict[int, float] = field(default_factory=dict)  # in points, likewise
    page_rows: int = 0  # so many rows make an upright first page
    printed: Area | None = None  # if not all

    def patches(self) -> list[Patch]:
        return [patch for table in self.tables for patch in table.patches()]

    def area(self, corner: Area) -> Area:
        """The rectangle that holds all the tables."""
        rows = max((table.end_row for table in self.tables), default=1)
        columns = max((table.end_column for table in self.tables), default=1)
        return corner._replace(bottom=corner.top + rows - 1, right=corner.left + columns - 1)

    def column_widths(self) -> dict[int, float]:
        """In characters, so that no label or number is cut off. Bare text may spill to the right."""
        widths: dict[int, float] = {}
        for table in self.tables:
            for column, needed in enumerate(table.widths, table.column):
                widths[column] = min(max(widths.get(column, LEAST_WIDTH), needed), 255)
            for column in range(table.end_column - table.run_on, table.end_column):
                widths.setdefault(column, LEAST_WIDTH)
        return widths | self.widths


@dataclass
class Report(Sheet):
    name: str = "Regression"
    copy: Sheet = field(default_factory=Sheet)  # what the charts need and no other cells hold
    copied: dict[str, list[Area]] = field(default_factory=dict)  # where in the copy the inputs are, by role
    notes: list[str] = field(default_factory=list)
    date_1904: bool = False
    is_rounded: bool = False  # whether a terminal too shows its numbers in their formats


@lru_cache(maxsize=1024)
def _shown_width(label: str) -> float:
    """East Asian characters are two digits wide, and capitals somewhat more than one."""
    if len(label) > 44:  # the margin of this rough measure would cost a page
        return round(text_width(label) + 1, 1)
    return round(sum(2 if letter >= "\u1100" else 1.3 if letter.isupper() else 1.05 for letter in label), 1)

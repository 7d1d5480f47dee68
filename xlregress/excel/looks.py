"""The steps that addin/Looks.bas draws: number formats, headings, drop-downs and printing."""

from collections.abc import Iterator
from itertools import groupby

from xlregress.excel.conversation import Step
from xlregress.sheet.address import Area, cell
from xlregress.sheet.layout import DROP_DOWN_TITLE, Chart, Sheet, Style
from xlregress.sheet.printing import printing_of


def look_steps(address: str, style: Style) -> Iterator[Step]:
    if any(look := (style.number_format, style.heading, style.is_input, style.wraps, style.indent)):
        yield ("look", address, *look)


def drop_down_steps(sheet: Sheet, corner: Area) -> Iterator[Step]:
    for each in sheet.drop_downs:
        place, choices = (area.moved(corner.top, corner.left) for area in each)
        yield ("drop-down", place.cells(), f"={choices.cells('$')}", DROP_DOWN_TITLE)


def page_steps(sheet: Sheet) -> Iterator[Step]:
    """For a sheet of the report's own."""
    # Neighbouring rows have the same difference from their places in the list.
    runs = groupby(enumerate(sorted(sheet.heights)), lambda pair: (pair[1] - pair[0], sheet.heights[pair[1]]))
    for (_, height), run in runs:
        rows = [row for _, row in run]
        yield ("height", Area("", rows[0], 0, rows[-1], 0).cells(), float(height))
    printing = printing_of(sheet)
    printed = ",".join(area.cells("$") for area in printing.areas)
    yield ("page", printing.is_upright, printing.scale or 0, printing.is_one_page, printed)
    yield ("print titles", printing.title_rows, printing.title_columns)
    yield from (("page break", cell("", row, 0).cells(), True) for row in printing.row_breaks)
    yield from (("page break", cell("", 0, column).cells(), False) for column in printing.column_breaks)
    if sheet.page_rows:
        yield ("no gridlines",)


def renewed_page_steps(sheet: Sheet) -> Iterator[Step]:
    """Where the layout does not depend on it, the page keeps the setup that the user may have given it."""
    printing = printing_of(sheet)
    if printing.areas or sheet.heights:
        yield from page_steps(sheet)
    elif printing.title_rows:
        yield ("print titles", printing.title_rows, printing.title_columns)


def lettering_steps(chart: Chart) -> Iterator[Step]:
    """For the chart that was added last, once it has its series, titles and legend."""
    for index, series in enumerate(chart.series, 1):
        if series.named_at is not None:
            yield ("name point", index, series.named_at + 1, series.is_only_a_name)
    if chart.has_legend:
        yield from (("unlist", index + 1) for index in reversed(chart.not_in_legend))
    if chart.text_size != Chart.text_size:
        yield ("text size", chart.text_size)
    if chart.row_names or not chart.is_framed:
        yield ("no frame",)
    if chart.row_names:
        yield ("beside table", chart.plot_share)

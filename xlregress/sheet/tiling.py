"""The cells that each chart covers, in a grid of charts beside or below a sheet's tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from xlregress.sheet.layout import Chart, Sheet
from xlregress.sheet.printing import DEFAULT_WIDTH, ROW_POINTS, printing_of

WIDEST_CHART = 86  # in digits, so that two share a page


class Tile(NamedTuple):
    """A place in the grid."""

    down: int
    across: int


def chart_rows(
    sheet: Sheet, charts: Sequence[tuple[Chart, Tile]], top: int, is_printed: bool, keeps_to_pages: bool
) -> list[range]:
    """The sheet's rows for each row of charts: fewer where they are tall, and none across a break of the page."""
    wanted = [0] * max(tile.down + 1 for _, tile in charts)
    for chart, tile in charts:
        wanted[tile.down] = max(wanted[tile.down], chart.rows)
    printing = printing_of(sheet, rows_to_come=2 * sum(wanted)) if is_printed else None
    breaks = printing.row_breaks if printing and keeps_to_pages else ()
    title_row = printing.title_row if printing else None

    def band(start: int, rows: int) -> range:
        heights = accumulate(sheet.heights.get(row, ROW_POINTS) for row in range(start, start + rows - 1))
        return range(start, start + 1 + sum(height < 0.95 * rows * ROW_POINTS for height in heights))

    bands = []
    for rows in wanted:
        while stops := [row for row in band(top, rows) if row == title_row or (row > top and row in breaks)]:
            top = stops[0] + 1 if stops[0] == title_row else stops[0]
        bands.append(band(top, rows))
        top = bands[-1].stop
    return bands


def chart_columns(widths: Mapping[int, float], charts: Sequence[tuple[Chart, Tile]], left: int) -> list[range]:
    """The sheet's columns for each column of charts: fewer under tables, whose columns are wide."""
    strips, most = [], max(chart.columns for chart, _ in charts)
    for _ in range(max(tile.across + 1 for _, tile in charts)):
        edges = accumulate(widths.get(at, DEFAULT_WIDTH) for at in range(left, left + most))
        strips.append(range(left, left + max(sum(edge <= WIDEST_CHART for edge in edges), 1)))
        left = strips[-1].stop
    return strips


def covering(chart: Chart, rows: range, columns: range) -> Chart:
    return replace(chart, row=rows.start, rows=len(rows), column=columns.start, columns=len(columns))

"""How a sheet goes onto paper, A4 or Letter, with no text below 8 points and no chart cut in two."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import accumulate
from typing import NamedTuple

from xlregress.sheet.address import SHEET_ROWS, Area, cell
from xlregress.sheet.layout import Sheet, Table
from xlregress.sheet.lettering import text_width, wrapped

MARGIN = 0.4  # inches
DIGIT_POINTS, ROW_POINTS, DEFAULT_WIDTH = 5.6, 15.0, 9.14
CELL_POINTS, LEAST_POINTS, LEAST_POINTS_UPRIGHT = 11, 8, 9
LONG_TABLE, FIRST_ROWS, MOST_ROWS_PLANNED = 25, 10, 2000  # a long table's first rows stay with its header
FEWEST_LINES = 7  # on a page
# The short and long sides within the margins, in points.
_A4, _LETTER = (537, 784), (554, 734)
PAGE_DIGITS, PAGE_ROWS = 179, 44  # what a sideways page holds at the least size, with a heading


class Printing(NamedTuple):
    is_upright: bool
    scale: int | None  # in percent; None fits the sheet to the paper's width
    is_one_page: bool
    row_breaks: Sequence[int]  # the rows that start a page, counted from 0
    column_breaks: Sequence[int]
    areas: Sequence[Area]  # in the order of printing; none for the whole sheet
    title_row: int | None  # it is repeated on the pages below it
    repeats_first_column: bool

    @property
    def title_rows(self) -> str:
        return "" if self.title_row is None else f"${self.title_row + 1}:${self.title_row + 1}"

    @property
    def title_columns(self) -> str:
        return "$A:$A" if self.repeats_first_column else ""


def printing_of(sheet: Sheet, rows_to_come: int = 0) -> Printing:
    """`rows_to_come` are those of charts that are still to be placed beside it, and make it wider than a page."""
    widths, is_upright = sheet.column_widths(), bool(sheet.page_rows)
    charts = _printed(sheet, [chart.area(cell("", 0, 0)) for chart in sheet.charts])
    headed, texts = (
        _printed(sheet, [_covered(table, widths) for table in sheet.tables if bool(table.header) is has_header])
        for has_header in (True, False)
    )
    everything = [*headed, *texts, *charts]
    right = sheet.printed.right if sheet.printed else max((each.right for each in everything), default=0)
    edges = [0.0, *accumulate(widths.get(at, DEFAULT_WIDTH) * DIGIT_POINTS for at in range(right + 1))]
    papers = [paper if is_upright else paper[::-1] for paper in (_A4, _LETTER)]
    smallest = min([CELL_POINTS, *(chart.text_size for chart in sheet.charts)])
    least = math.ceil(100 * (LEAST_POINTS_UPRIGHT if is_upright else LEAST_POINTS) / smallest)
    room = min(width for width, _ in papers) / least * 100
    height = tallest = min(height for _, height in papers) / least * 100
    if fits := edges[-1] <= room and not rows_to_come:
        height = min(height / min(width / edges[-1], 1) for width, height in papers)
    bottom = max((each.bottom for each in everything), default=0)
    if is_upright:
        is_one_page = fits and bottom < sheet.page_rows
    else:  # smaller print is better than a second page with a few lines
        is_one_page = fits and bottom < MOST_ROWS_PLANNED and _row_edges(sheet, bottom)[-1] <= tallest
    title_row = None if is_one_page else _title_row(headed, texts, charts)
    height = 0.98 * height - (0 if title_row is None else sheet.heights.get(title_row, ROW_POINTS))
    rows = [] if is_one_page else list(_row_breaks(sheet, headed, texts, charts, height, rows_to_come))
    areas = [sheet.printed] if sheet.printed else []
    if fits:
        return Printing(is_upright, None, is_one_page, rows, [], areas, title_row, False)
    strips = _strips([*headed, *texts], charts)
    repeats = len(strips) == len(headed) == 1 and not charts and edges[1] < room / 2
    columns = list(_column_breaks(edges, everything, strips, room, edges[1] if repeats else 0))
    if len(strips) > 1 and not is_upright and any(table.looks for table in sheet.tables):
        areas = _in_reading_order(strips, headed, texts, charts, rows)
    return Printing(is_upright, least, False, rows, columns, areas, title_row, repeats)


def stacks(areas: Iterable[Area]) -> list[Area]:
    """From the left, the rectangles round those that share columns."""
    found: list[Area] = []
    for each in sorted(areas, key=lambda area: area.left):
        found.append(found.pop().enclosing(each) if found and each.left <= found[-1].right else each)
    return found


def wrapped_heights(sheet: Sheet) -> dict[int, float]:
    """Of the rows in which text may wrap."""
    widths = sheet.column_widths()
    lines = sorted((count, row) for table in sheet.tables for row, count in lines_in_rows(table, widths).items())
    return {row: ROW_POINTS * count for count, row in lines}


def lines_in_rows(table: Table, widths: Mapping[int, float]) -> dict[int, int]:
    """The sheet's rows in which the table's text wraps, with the number of lines."""
    lines: dict[int, int] = {}
    for index, look in enumerate(table.looks):
        cells = [table.header[index] if look.header_wraps else None, *(table.columns[index] if look.wraps else ())]
        for row, value in enumerate(cells, table.row):
            if isinstance(value, str):
                room = widths.get(table.column + index, DEFAULT_WIDTH) - (1.2 if row == table.row else 1 + look.indent)
                lines[row] = max(lines.get(row, 1), len(wrapped(value, room, "")))
    return lines


def _covered(table: Table, widths: Mapping[int, float]) -> Area:
    """With the cells that bare text runs on into."""
    area = table.area(cell("", 0, 0))
    needed = 0 if table.header else max((text_width(str(line)) for line in table.columns[0]), default=0)
    while (needed := needed - widths.get(area.right, DEFAULT_WIDTH)) > 0:
        area = area._replace(right=area.right + 1)
    return area


def _printed(sheet: Sheet, areas: Sequence[Area]) -> list[Area]:
    if not (printed := sheet.printed):
        return list(areas)
    inside = (each for each in areas if each.overlaps(printed))
    return [each._replace(bottom=min(each.bottom, printed.bottom)) for each in inside]


def _strips(tables: Sequence[Area], charts: Sequence[Area]) -> list[Area]:
    """The stacks that each start a page. All the charts are in one."""
    return stacks([*tables, reduce(Area.enclosing, charts)] if charts else tables)


def _title_row(headed: Sequence[Area], texts: Sequence[Area], charts: Sequence[Area]) -> int | None:
    """The longest table's header. A sheet repeats one whole row, which must not come to stand over anything else."""
    longest = max(headed, key=lambda each: each.height, default=None)
    if not longest or longest.height <= LONG_TABLE:
        return None
    row = longest.top
    alike = [each for each in headed if each.top == row]
    others = [each for each in (*headed, *charts) if each not in alike]
    if any(each.top <= row <= each.bottom for each in (*others, *texts)):
        return None
    below = [each for each in others if each.top > row]
    return None if any(each.left <= own.right and own.left <= each.right for each in below for own in alike) else row


def _in_reading_order(
    strips: Sequence[Area], headed: Sequence[Area], texts: Sequence[Area], charts: Sequence[Area], breaks: Sequence[int]
) -> list[Area]:
    """The long tables come last, after the charts."""
    first, last = [], []
    for strip in strips:
        if any(map(strip.overlaps, charts)):
            # A chart's frame needs a little more than its cells.
            right = strip.right + (not any(map(strip.overlaps, (*headed, *texts))))
            first.append(strip._replace(right=right, bottom=strip.bottom + (strip.bottom + 1 not in breaks)))
            continue
        long = [each for each in headed if each.height > LONG_TABLE and each.overlaps(strip)]
        headings = [each for each in texts if each.height == 1 and each.overlaps(strip)]
        top = min((each.top for each in headings for table in long if 0 < table.top - each.top <= 2), default=0)
        if not top:
            first.append(strip)
            continue
        first += [strip._replace(bottom=top - 1)] if top > strip.top else []
        last.append(strip._replace(top=top))
    return [*first, *last]


def _column_breaks(
    edges: Sequence[float], everything: Sequence[Area], strips: Sequence[Area], room: float, repeated: float
) -> Iterator[int]:
    """`repeated` is the width of what the later pages have again."""
    free, firm = {each.left for each in stacks(everything)}, {each.left for each in strips}
    start = 0
    while edges[-1] - edges[start] > room or any(at > start for at in firm):
        fitting = [at for at in range(start + 1, len(edges)) if edges[at] - edges[start] <= room] or [start + 1]
        room -= 0 if start else repeated
        start = min(firm.intersection(fitting), default=max(free.intersection(fitting), default=fitting[-1]))
        if start < len(edges) - 1:
            yield start


def _row_breaks(
    sheet: Sheet, headed: Sequence[Area], texts: Sequence[Area], charts: Sequence[Area], room: float, rows_to_come: int
) -> Iterator[int]:
    """Past the last chart and short table, the pages break where they are full."""
    most, headings = room / ROW_POINTS - 2, {each.top for each in texts if each.height == 1}
    kept = [range(row + 1, row + 3) for row in headings]
    for each in (*headed, *texts):
        # A table with no heading of its own belongs to the one above it.
        is_sequel = each in headed and each.height < FIRST_ROWS and each.top - 1 not in headings
        end = each.top + FIRST_ROWS if each.height > most else each.bottom
        kept.append(range(each.top + (-1 if is_sequel else 1), end + 1))
    in_charts = {row for each in charts for row in range(each.top + 1, each.bottom + 1)}
    in_any = in_charts.union(*kept)
    last = min(max([rows_to_come, *in_any]), sheet.printed.bottom if sheet.printed else SHEET_ROWS, MOST_ROWS_PLANNED)
    edges = _row_edges(sheet, last)
    # No page is left with only a short note, or a table of a row or two.
    ends = [last + 1, *(each.top - 2 for each in headed if each.height > most)]
    too_late = {row for end in ends for row in range(end - FEWEST_LINES + 1, end)}
    if start := sheet.page_rows:
        yield start
    while start < last and edges[-1] - edges[start] > room:
        fitting = [row for row in range(start + 1, last + 1) if edges[row] - edges[start] <= room] or [start + 1]
        best = [row for row in fitting[len(fitting) // 8 :] if row not in in_any]
        best = [row for row in best if row not in too_late] or best
        start = (best or [row for row in fitting if row not in in_charts] or fitting)[-1]
        yield start


def _row_edges(sheet: Sheet, last: int) -> list[float]:
    """In points from the top, down to the foot of the last row."""
    return [0.0, *accumulate(sheet.heights.get(row, ROW_POINTS) for row in range(last + 1))]

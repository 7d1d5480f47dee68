"""The page has a fixed size, so each part takes a share of it. What does not fit goes below the page."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from xlregress.report.dressing import Grid
from xlregress.sheet.layout import Table
from xlregress.sheet.lettering import text_width, wrapped

# In points. Fitted to the width of A4 or Letter, the page's 11 points print at 9 or more.
ONLY_PAGE, FIRST_PAGE, ENDLESS_PAGE = 885, 845, 10**9
LINE, WRAPPED_LINE, GAP, TITLE_LINE, AXIS_LINE = 13.5, 14.25, 6, 22.5, 21
NARROW_NAMES, WIDE_NAMES = Grid(9, 22, 11.75, 10, is_fixed=True), Grid(8, 33.75, 11.75, 10, is_fixed=True)
PIXEL = 0.75


def height_of(lines: int) -> float:
    return LINE if lines == 1 else WRAPPED_LINE * lines


def share_out(
    wanted: Mapping[str, int], fixed: int, height: float, needed: int, asked_for: Sequence[str], further: Sequence[str]
) -> tuple[dict[str, int], int]:
    """The lines that each part gets, and those that are left over.

    `needed` are the lines of findings that hold every caution. The last two name the parts that are tables.
    """
    lines = dict(wanted)

    def spare() -> int:
        headings = sum(bool(count) for part, count in lines.items() if part != "taller charts")
        gaps = GAP * (headings + 3) + AXIS_LINE
        return math.floor((height - TITLE_LINE - gaps) / LINE) - 2 - fixed - headings - sum(lines.values())

    def answers(least: int) -> list[tuple[str, int]]:
        return [(key, least) for key in asked_for]

    # The parts give way in this order, each down to so many lines.
    steps = [("unusual", 3), *((key, 0) for key in reversed(further)), ("taller charts", 0), ("equation", 5)]
    steps += [*answers(14), ("findings", max(needed, 12)), ("equation", 2), ("unusual", 2)]
    if asked_for:  # a year's forecasts matter more than the details of the model
        steps += [("equation", 0), ("unusual", 0), ("findings", needed), ("terms", 4), *answers(8)]
    steps += [("terms", 24), ("findings", max(needed, 9)), ("unusual", 1), *answers(5), ("equation", 0)]
    steps += [("findings", needed), ("terms", 8), ("unusual", 0), ("notes", 3), ("findings", 9), ("terms", 4)]
    all_or_nothing, taken = ("equation", *further), []
    for part, least in steps:
        if spare() < 0 and lines[part] > least:
            taken.append((part, lines[part]))
            lines[part] = 0 if part in all_or_nothing else max(lines[part] + spare(), least)
    for part, before in reversed(taken):  # a part that went whole may have left more room than was needed
        after, lines[part] = lines[part], before
        if spare() < 0:
            lines[part] = after if part in all_or_nothing else max(before + spare(), after)
    return lines, spare()


def wider_gap(gaps: int, room: float) -> float:
    """The height of each gap between the parts, with its share of the room that is left."""
    return min(GAP + PIXEL * max(room // (gaps * PIXEL), 0), LINE)


def with_headings_apart(table: Table, widths: Mapping[int, float]) -> Table:
    """A heading that only just fits its column would touch its neighbour, and so is broken in two."""
    header = list(table.header)
    for at, (label, look) in enumerate(zip(header, table.looks)):
        width = widths.get(table.column + at, 0)
        if look.header_wraps and isinstance(label, str) and 0 < text_width(label) < 1.15 * width:
            lines = wrapped(label, width - 1.2, "")
            header[at] = "\n".join(lines) if " ".join(lines) == label else label
    return replace(table, header=header)

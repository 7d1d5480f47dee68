"""A report as the steps that addin/Renderer.bas draws. They give what xlregress/xlsx/ writes into a file."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from xlregress.excel.conversation import Step, grid
from xlregress.excel.looks import drop_down_steps, lettering_steps, look_steps, page_steps
from xlregress.sheet.address import Area, cell, column_letters
from xlregress.sheet.layout import PLAIN, Chart, Column, Patch, Series, Sheet
from xlregress.sheet.records.record import DefinedName, Record
from xlregress.sheet.records.replacing import Replacement
from xlregress.sheet.values import Formula

# Excel's XlHAlign and XlBorderWeight.
_ALIGNMENTS = {None: 0, "center": -4108, "centerContinuous": 7, "left": -4131, "right": -4152}
_WEIGHTS = {None: 0, "thin": 2, "medium": -4138}
_LONGEST_LABEL = 250  # of 255 characters, with room for the quotes


def cell_steps(sheet: Sheet, corner: Area, replacement: Replacement | None = None) -> Iterator[Step]:
    for patch in sheet.patches():
        address, style = patch.area(corner).cells(), patch.style
        for area, columns in _around_kept_cells(patch, corner, replacement):
            yield from _content_steps(area, columns, corner)
        if style != PLAIN:
            yield (
                "style",
                address,
                style.italic,
                _ALIGNMENTS[style.align],
                _WEIGHTS[style.top],
                _WEIGHTS[style.bottom],
            )
            yield from look_steps(address, style)
    yield from drop_down_steps(sheet, corner)


def new_sheet_steps(sheet: Sheet) -> Iterator[Step]:
    yield from cell_steps(sheet, cell("", 0, 0))
    for column, width in sheet.column_widths().items():
        # A file's widths include 5 pixels of padding, and VBA's do not.
        yield ("width", f"{column_letters(column)}1", width - 5 / 7)
    yield from page_steps(sheet)


def chart_steps(chart: Chart, corner: Area, copy_sheet: str) -> Iterator[Step]:
    """They fill in the chart that was added last."""
    for series in chart.series:
        x, y = (source.resolve(corner, copy_sheet) for source in (series.x, series.y))
        yield ("series", x.sheet, x.cells(), y.sheet, y.cells(), _text_formula(series.name) if series.name else "")
        yield from _series_look_steps(series, chart.marker_size)
    for is_x, axis in ((True, chart.x_axis), (False, chart.y_axis)):
        scale = (0.0, 0.0, 0.0) if math.isnan(axis.step) else map(float, (axis.minimum, axis.maximum, axis.step))
        yield ("axis", is_x, _label(axis.title), *scale, axis.number_format)
    yield ("title", chart_title(chart), chart.has_legend)
    yield from lettering_steps(chart)


def chart_title(chart: Chart) -> str:
    """As Excel is given it, for the title and for the chart's description."""
    return _label(chart.title)


def record_steps(record: Record) -> Iterator[Step]:
    yield ("sheet", record.sheet)
    yield from (("name", name, f"={formula}") for name, _, formula in record.defined_names())


def forgetting_steps(old: Record, names: Sequence[DefinedName], staying: Sequence[DefinedName]) -> Iterator[Step]:
    """`names` are those that the workbook had."""
    spared = {each.name for each in staying if each.sheet == old.sheet}
    ours = (each.name for each in names if each.sheet == old.sheet and each.name.startswith(old.name_prefix))
    yield ("sheet", old.sheet)
    yield from (("remove name", name) for name in ours if name not in spared)


def _content_steps(area: Area, columns: Sequence[Column], corner: Area) -> Iterator[Step]:
    """Formulas have steps of their own: Range.Formula is what takes them in English in every edition of Excel."""
    values, formulas = list(columns), []
    for index, column in enumerate(columns):
        if isinstance(column, np.ndarray) or not any(isinstance(each, Formula) for each in column):
            continue
        values[index] = [None if isinstance(each, Formula) else each for each in column]
        top, left = area.top, area.left + index
        for is_formula, group in groupby(column, lambda each: isinstance(each, Formula)):
            run = list(group)
            if is_formula:
                place = Area(area.sheet, top, left, top + len(run) - 1, left)
                formulas.append(("formulas", place.cells(), *grid([run], corner)))
            top += len(run)
    yield ("values", area.cells(), *grid(values))
    yield from formulas


def _around_kept_cells(
    patch: Patch, corner: Area, replacement: Replacement | None
) -> Iterator[tuple[Area, Sequence[Column]]]:
    """A block of values would blank a cell of the user's that lies in a gap of the table."""
    area = patch.area(corner)
    if not replacement or not replacement.kept[replacement.cells.index(area)].any():
        yield area, patch.columns
        return
    for piece in replacement.cells.rectangles(replacement.cells.within(area) & ~replacement.kept):
        at = piece.moved(-area.top, -area.left)
        yield piece, [values[at.top : at.bottom + 1] for values in patch.columns[at.left : at.right + 1]]


def _series_look_steps(series: Series, marker_size: int) -> Iterator[Step]:
    colour = int.from_bytes(bytes.fromhex(series.colour), "little")
    yield ("markers", colour, marker_size) if series.look == "markers" else ("line", colour, series.look == "dashes")
    if series.trendline:
        yield ("trendline", colour, _label(series.trendline))


def _label(text: str) -> str:
    """Excel takes a title that starts with = for a link to a cell, and refuses an empty one."""
    return (f" {text}" if text[:1] in ("", "=") else text)[:_LONGEST_LABEL]


def _text_formula(text: str) -> str:
    """A series' name is parsed, so it is given as a text constant."""
    longest = _LONGEST_LABEL // 2 if '"' in text else _LONGEST_LABEL
    return '="' + text[:longest].replace('"', '""') + '"'

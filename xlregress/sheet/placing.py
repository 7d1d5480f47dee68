"""The rules on where a report may go, for files and for the add-in alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

from xlregress.sheet.address import SHEET_COLUMNS, SHEET_ROWS, Area, cell
from xlregress.sheet.layout import SPANNING_HEADER, Report
from xlregress.sheet.live import LiveReport
from xlregress.sheet.records.left_out import DataRows, remember
from xlregress.sheet.records.record import Record
from xlregress.sheet.records.written import WrittenTable
from xlregress.support.errors import InputError


def check_room(report: Report, corner: Area, obstacles: Iterable[tuple[str, Area]] = ()) -> None:
    area = report.area(corner)
    for each in (area, *(chart.area(corner) for chart in report.charts)):
        if each.bottom >= SHEET_ROWS or each.right >= SHEET_COLUMNS:
            raise InputError(
                f"From {corner}, the report would run past the edge of the sheet. "
                "Choose a cell further up or left, or ask for less output."
            )
    # LibreOffice saves a header that is centred across its columns as merged cells, which can take it again.
    headers = [("the merged cells", each.area(corner)) for each in report.patches() if each.style is SPANNING_HEADER]
    if isinstance(report, LiveReport):
        obstacles = [*obstacles, *input_obstacles(report.followed, "the live report's data, or the room for more,")]
    for what, obstacle in obstacles:
        if obstacle.overlaps(area) and (what, obstacle) not in headers:
            raise InputError(f"The report needs {area}, which would cover {what} at {obstacle}. Choose another cell.")


def chart_corner(
    report: Report, corner: Area, drawn: Sequence[Area], last_filled_column: Callable[[Area], int]
) -> Area:
    """The corner from which to place the charts: moved right until they hide no cell and no drawing."""
    while report.charts:
        check_room(Report(charts=report.charts), corner)
        needed = reduce(Area.enclosing, (chart.area(corner) for chart in report.charts))
        last = max([last_filled_column(needed), *(area.right for area in drawn if area.overlaps(needed))])
        if last < 0:
            break
        corner = corner.moved(0, last + 1 - needed.left)
    return corner


def input_obstacles(inputs: Mapping[str, Sequence[Area]], what: str = "the input") -> list[tuple[str, Area]]:
    return [(what, area) for areas in inputs.values() for area in areas]


def make_record(
    number: int,
    report: Report,
    corner: Area,
    copy_sheet: str,
    inputs: Mapping[str, Sequence[Area]],
    run: Mapping[str, Any],
    rows: DataRows | None = None,
) -> Record:
    """With no `inputs` in this workbook, the charts' copy stands in for them if it holds them all.

    With the inputs' `rows`, those that the run leaves out can be followed.
    """
    areas = dict(inputs)
    is_copied = not areas and bool(report.copied)
    if isinstance(report, LiveReport):
        is_copied, areas = not areas, {**report.followed, **({"end": [report.end]} if report.end else {})}
    elif is_copied:
        areas = {role: [area._replace(sheet=copy_sheet) for area in each] for role, each in report.copied.items()}
    if is_copied:
        # The copy holds only the rows that were used, under headings.
        options = {name: value for name, value in run["options"].items() if name not in ("exclude", "skip")}
        run = {**run, "options": {**options, "labels": True}}
    areas["output"] = [report.area(corner)]
    tables = [WrittenTable.of(table, corner) for table in report.tables]
    if report.copy.tables:
        areas["copy"] = [report.copy.area(cell(copy_sheet, 0, 0))]
        tables += [WrittenTable.of(table, cell(copy_sheet, 0, 0)) for table in report.copy.tables]
    left_out = list(remember(run["options"], rows)) if rows else []
    return Record(number, corner.sheet, areas, run, tables, left_out, len(report.charts))

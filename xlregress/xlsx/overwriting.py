"""Writing a report into a sheet that exists, in place of any earlier one."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from xlregress.sheet.address import Area, cell
from xlregress.sheet.layout import Report, Sheet
from xlregress.sheet.placing import chart_corner, check_room, input_obstacles
from xlregress.sheet.printing import printing_of
from xlregress.sheet.records.record import Record
from xlregress.sheet.records.replacing import (
    Ownership,
    Replacement,
    Site,
    namesakes,
    own_charts,
    unused_working_notes,
)
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, numbered
from xlregress.xlsx.chart_reader import plots_on
from xlregress.xlsx.existing_drawings import drawings_in, remove_charts, rename_drawing
from xlregress.xlsx.existing_sheet import ExistingSheet
from xlregress.xlsx.package import Package
from xlregress.xlsx.sheet_setup import set_print_ranges
from xlregress.xlsx.stored_cells import StoredCells
from xlregress.xlsx.workbook import Workbook


def write_over(
    workbook: Workbook,
    report: Report,
    corner: Area,
    record: Record,
    inputs: Mapping[str, Sequence[Area]],
    earlier: Sequence[Record],
    reused: Record | None,
    force: bool,
) -> tuple[str | None, Area]:
    """Returns the drawing for the report's charts, and the corner from which they are placed."""
    site = Site.at(report.area(corner), earlier)
    if reused:  # first, or the new report's formulas would lose their stored values
        _write_over_copy(workbook, report.copy, reused)
    drawing, charts_at = _write_into(workbook, report, corner, record, inputs, site, force)
    for old in site.records:
        workbook.remove_names(old.name_prefix, old.sheet)
        if old != reused:
            workbook.add_names(old.names_left_when_replaced())
            report.notes += unused_working_notes([old])
    return drawing, charts_at


def _write_into(
    workbook: Workbook,
    report: Report,
    corner: Area,
    record: Record,
    inputs: Mapping[str, Sequence[Area]],
    site: Site,
    force: bool,
) -> tuple[str | None, Area]:
    sheet, area = ExistingSheet(workbook, corner.sheet), report.area(corner)
    obstacles = input_obstacles(inputs) + sheet.obstacles()
    check_room(report, corner, obstacles)
    if not force and (filled := sheet.first_filled(site.area)):
        what = "the earlier report" if site.earlier else "all that is there, data included"
        raise InputError(
            f"The report needs {site.area}, where {filled.cells()} is not empty. "
            f"Choose another cell, or add --force to replace {what}."
        )
    is_kept = _users_cells(workbook, report, corner, site, [each for _, each in obstacles]) if site.earlier else None
    sheet.write(site.area, report.patches(), is_kept)
    sheet.set_drop_downs(report.drop_downs, corner)
    drawing = sheet.drawing() if report.charts or sheet.has_drawing else None
    if drawing:
        drawn = _make_way_for_charts(workbook.package, drawing, site, record)
        report.notes += _notes_on_drawings(workbook, area, drawn, sheet.replaced_cells)
        corner = chart_corner(report, corner, drawn, sheet.last_filled_column)
    if sheet.hidden_rows:
        report.notes.append(f"Part of the report lies in hidden {numbered('row', sheet.hidden_rows)}.")
    sheet.commit()
    return drawing if report.charts else None, corner


def _write_over_copy(workbook: Workbook, copy: Sheet, old: Record) -> None:
    site = Site.of_copy(copy, old)
    sheet, corner = ExistingSheet(workbook, site.area.sheet), cell(site.area.sheet, 0, 0)
    check_room(Report(copy.tables), corner, sheet.obstacles())
    sheet.write(site.area, copy.patches(), _users_cells(workbook, copy, corner, site, []))
    sheet.commit()
    workbook.remove_names("_xlnm.Print_Area", corner.sheet)
    set_print_ranges(workbook, corner.sheet, printing_of(copy))


def _users_cells(
    workbook: Workbook, report: Sheet, corner: Area, site: Site, obstacles: Sequence[Area]
) -> Callable[[int, int], bool]:
    """Which rows and columns hold cells that must stay. There is nobody to ask about the others."""
    stored = StoredCells(workbook)
    cells = stored.contents(site.region)
    replacement = Replacement.of(site, Ownership.of(site, cells, stored.ruled_columns), report, corner, obstacles)
    if (lost := replacement.in_the_way | replacement.doubtful).any():
        raise InputError(
            f"Replacing the earlier report at {site.earlier[0].outline} would erase {cells.named(lost)}, which may be "
            "your own work. Move or clear those cells, or choose another place for the report."
        )
    kept, top, left = replacement.kept, cells.area.top, cells.area.left
    return lambda row, column: bool(kept[column - left, row - top])


def _make_way_for_charts(package: Package, drawing: str, site: Site, record: Record) -> list[Area]:
    """Remove the earlier reports' charts, and return the cells under all else."""
    drawings = drawings_in(package, drawing, record.sheet)
    ours = own_charts(drawings, site.records)
    others = [each for each in drawings if each not in ours]
    for each, name in namesakes(others, record):
        rename_drawing(package, drawing, each, name)
    remove_charts(package, drawing, ours)
    return [each.area for each in others if each.area]


def _notes_on_drawings(workbook: Workbook, area: Area, drawn: Sequence[Area], replaced_cells: bool) -> Iterator[str]:
    if hiding := [each.cells() for each in drawn if each.overlaps(area)]:
        yield f"A drawing at {listed(hiding)} hides part of the report. Move it aside."
    plotted = (cells for plot in plots_on(workbook, area.sheet) for pair in plot.series for cells in pair)
    if replaced_cells and any(cells and cells.overlaps(area) for cells in plotted):
        yield "An older chart on the sheet plots cells that the report replaced. Check it, or delete it."

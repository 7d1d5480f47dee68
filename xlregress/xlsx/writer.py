"""Putting a report into a workbook. A new workbook is the same operation on a blank one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

from xlregress.sheet.address import Area, cell
from xlregress.sheet.layout import Report, Sheet
from xlregress.sheet.live import data_sheets
from xlregress.sheet.placing import chart_corner, check_room, input_obstacles, make_record
from xlregress.sheet.records.fingerprints import Fingerprints
from xlregress.sheet.records.left_out import DataRows, data_areas, lies_across, numbers_left_out
from xlregress.sheet.records.record import Record, next_number, read_records
from xlregress.sheet.records.replacing import (
    Ownership,
    Replacement,
    Site,
    namesakes,
    own_charts,
    unused_working_notes,
    working_to_reuse,
)
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, numbered
from xlregress.xlsx.cell_xml import register
from xlregress.xlsx.chart_reader import plots_on
from xlregress.xlsx.chart_writer import add_charts, drawings_in, new_drawing, remove_charts, rename_drawing
from xlregress.xlsx.existing_sheet import ExistingSheet
from xlregress.xlsx.package import Package
from xlregress.xlsx.sheet_setup import set_print_ranges
from xlregress.xlsx.stored_cells import StoredCells
from xlregress.xlsx.workbook import Workbook, name_further_sheets
from xlregress.xlsx.worksheet import new_sheet_xml

MOST_INPUT_CELLS_READ = 200_000  # to count the rows that look like one that is left out


def add_report(
    workbook: Workbook,
    report: Report,
    corner: Area,
    inputs: Mapping[str, Sequence[Area]],
    run: Mapping[str, Any],
    *,
    new_sheet: bool,
    force: bool = False,
) -> None:
    """`inputs` are the input cells if they are in this workbook; they and `run` go into the record."""
    workbook.check_editable()
    records = read_records(workbook.defined_names)
    reused = None if new_sheet else working_to_reuse(report, corner, records)
    copy_sheet = name_further_sheets(
        report, corner.sheet, workbook.sheet_names, reused.working_sheet if reused else None
    )
    rows = _data_rows(workbook, inputs, run["options"]) if inputs else None
    record = make_record(next_number(records), report, corner, copy_sheet, inputs, run, rows)
    if new_sheet:
        check_room(report, corner)
        drawing, charts_at = add_sheet(workbook, corner.sheet, report), corner
    else:
        site = Site.at(report.area(corner), records)
        if reused:  # first, or the new report's formulas would lose their stored values
            _write_over_copy(workbook, report.copy, reused)
        drawing, charts_at = _write_into(workbook, report, corner, record, inputs, site, force)
        for old in site.records:
            workbook.remove_names(old.name_prefix, old.sheet)
            if old != reused:
                workbook.add_names(old.names_left_when_replaced())
                report.notes += unused_working_notes([old])
    for name, sheet in data_sheets(report):
        add_sheet(workbook, name, sheet)
    if report.copy.tables and not reused:
        add_sheet(workbook, copy_sheet, report.copy)
    if drawing:
        charts = [(c, record.chart_name(i), c.area(charts_at)) for i, c in enumerate(report.charts)]
        add_charts(workbook.package, drawing, charts, lambda s: s.resolve(corner, copy_sheet), workbook.date_1904)
    workbook.add_names(record.defined_names())


def plain_workbook(sheets: Mapping[str, Sheet], template: bytes | None = None) -> bytes:
    """A workbook of tables. They replace those of the same names in a `template` made here, whose rest is reused."""
    workbook = Workbook(Package(template)) if template else Workbook.blank()
    for name, sheet in sheets.items():
        if template:
            xml = new_sheet_xml(sheet, register(workbook, sheet.patches()), None, name == workbook.sheet_names[0])
            workbook.package.put(workbook.worksheets[name], xml)
        else:
            add_sheet(workbook, name, sheet)
    return workbook.package.to_bytes()


def add_sheet(workbook: Workbook, name: str, sheet: Sheet) -> str | None:
    """Add the sheet's cells, and return the part of its empty drawing if it has charts."""
    # Selecting a second tab would group it with the first, and typing would then change both.
    selected = not workbook.sheet_names
    part = workbook.add_sheet(name)
    indexes = register(workbook, sheet.patches())
    drawing, link = new_drawing(workbook.package, part) if sheet.charts else (None, None)
    workbook.package.put(part, new_sheet_xml(sheet, indexes, link, selected))
    set_print_ranges(workbook, name, sheet)
    return drawing


def _data_rows(workbook: Workbook, inputs: Mapping[str, Sequence[Area]], options: Mapping[str, Any]) -> DataRows | None:
    """None if no row is left out. Of a large input, only those rows are read."""
    if not (numbers := numbers_left_out(options)):
        return None
    areas, across, stored = data_areas(inputs), lies_across(inputs), StoredCells(workbook)
    reads_all = across or sum(area.height * area.width for area in areas) <= MOST_INPUT_CELLS_READ
    offsets = [number - 1 - areas[0].top for number in numbers]
    found: dict[Area, Fingerprints] = {}
    for sheet in {area.sheet for area in areas}:
        here = [area for area in areas if area.sheet == sheet]
        region = reduce(Area.enclosing, here)
        left_out = {area.top + offset for area in here for offset in offsets}
        cells = stored.values(region, range(region.top, region.bottom + 1) if reads_all else left_out)
        found |= {area: cells.fingerprints[cells.index(area)] for area in here}
    return DataRows.of(areas[0], across, [found[area] for area in areas])


def _write_into(
    workbook: Workbook,
    report: Report,
    corner: Area,
    record: Record,
    inputs: Mapping[str, Sequence[Area]],
    site: Site,
    force: bool,
) -> tuple[str | None, Area]:
    """Returns the drawing for the report's charts, and the corner from which they are placed."""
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
    set_print_ranges(workbook, corner.sheet, copy)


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

"""Putting a report into a workbook. A new workbook is the same operation on a blank one."""

from collections.abc import Mapping, Sequence
from typing import Any

from xlregress.sheet.address import Area
from xlregress.sheet.layout import Report, Sheet
from xlregress.sheet.live import data_sheets
from xlregress.sheet.placing import check_room, make_record
from xlregress.sheet.printing import printing_of
from xlregress.sheet.records.record import next_number, read_records
from xlregress.xlsx.cell_xml import register
from xlregress.xlsx.chart_writer import add_charts, new_drawing
from xlregress.xlsx.package import Package
from xlregress.xlsx.sheet_setup import set_print_ranges
from xlregress.xlsx.workbook import Workbook, name_further_sheets
from xlregress.xlsx.worksheet import new_sheet_xml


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
    reused = rows = None
    if not new_sheet:  # these modules load only here, as a new workbook should not wait for them
        from xlregress.sheet.records.replacing import working_to_reuse

        reused = working_to_reuse(report, corner, records)
    if inputs:
        from xlregress.xlsx.left_out_rows import data_rows

        rows = data_rows(workbook, inputs, run["options"])
    copy_sheet = name_further_sheets(
        report, corner.sheet, workbook.sheet_names, reused.working_sheet if reused else None
    )
    record = make_record(next_number(records), report, corner, copy_sheet, inputs, run, rows)
    if new_sheet:
        check_room(report, corner)
        drawing, charts_at = add_sheet(workbook, corner.sheet, report), corner
    else:
        from xlregress.xlsx.overwriting import write_over

        drawing, charts_at = write_over(workbook, report, corner, record, inputs, records, reused, force)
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
            indexes, selected = register(workbook, sheet.patches()), name == workbook.sheet_names[0]
            xml = new_sheet_xml(sheet, printing_of(sheet), indexes, None, selected)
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
    printing = printing_of(sheet)
    workbook.package.put(part, new_sheet_xml(sheet, printing, indexes, link, selected))
    set_print_ranges(workbook, name, printing)
    return drawing

"""The Refresh button: computing a recorded report again in its place, and sparing what the user added to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from xlregress.api.tools import TOOLS
from xlregress.data.cells.name_keys import shown
from xlregress.excel.chart_plan import ChartPlan
from xlregress.excel.conversation import Excel, Step, as_one_change
from xlregress.excel.destinations import Placed, Run, data_rows
from xlregress.excel.live_workbook import LiveRange
from xlregress.excel.looks import renewed_page_steps
from xlregress.excel.overwriting import KEEP_TABLES, overwriting_steps
from xlregress.excel.references import read_ranges
from xlregress.excel.steps import forgetting_steps, record_steps
from xlregress.excel.target_cells import ownership
from xlregress.options import Options
from xlregress.report.toolpak.tables import COEFFICIENTS_ROW
from xlregress.report.what_if_block import input_cells, with_inputs
from xlregress.sheet.address import Area, cell
from xlregress.sheet.layout import Report
from xlregress.sheet.records.left_out import follow, numbers_left_out
from xlregress.sheet.records.record import KNOWN_FORMATS, Record
from xlregress.sheet.records.replacing import Earlier, Ownership, Replacement, Site
from xlregress.sheet.records.sheet_cells import SheetCells
from xlregress.sheet.values import Value
from xlregress.support.errors import InputError
from xlregress.support.phrases import numbered, quote

Ranges = Mapping[str, Sequence[LiveRange]]
_DONE_TO_ROWS = {"holdout": ("held out", "Hold out"), "predict_rows": ("forecast", "Forecast")}


def refresh(excel: Excel, _: None) -> list[Step]:
    """The active sheet's reports, or else all. Each is a conversation of its own, which sees what the last drew."""
    book = excel.workbook
    records = [record for record in book.records if record.output and record.output.sheet in book.sheets]
    if not records:
        return [("tell", "This workbook has no report from xlregress to refresh. Make one with Data > Regression.")]
    here = [record for record in records if record.output and record.output.sheet == book.active_sheet]
    return [("refresh", record.sheet, record.number) for record in here or records]


def refresh_report(excel: Excel, which: Sequence[Any]) -> list[Step]:
    old = next(record for record in excel.workbook.records if (record.sheet, record.number) == tuple(which))
    assert old.output
    try:
        return as_one_change(_steps(excel, old, old.output))
    except InputError as error:
        raise InputError(f"The report at {old.output} was not refreshed. {error}") from error


def _steps(excel: Excel, old: Record, old_area: Area) -> Iterator[Step]:
    # The cells may have been cut to another sheet than the one that holds the record.
    corner, run = cell(old_area.sheet, old_area.top, old_area.left), _run_again(excel, old)
    # A report at A1 is taken to have the sheet, and its wide columns, to itself.
    has_own_sheet = not corner.top and not corner.left
    report = run.report(None if has_own_sheet else corner.top)
    placed = replace(Placed.as_next(excel, run, report, corner, old.spare_copy), number=old.number)
    site = Site(placed.area.enclosing(old_area), [Earlier(old, old_area)])
    found, beside = placed.survey(excel, site.region)
    owners = ownership(excel, site, found)
    typed = _take_what_if_inputs(report, owners)
    drawn = with_inputs(report, typed)
    replacement = Replacement.of(site, owners, drawn, corner, [area for _, area in found.obstacles])
    replacement.keep_settings(drawn, corner)
    # The typed inputs are recorded as blanks, so that they are still the user's the next time.
    record = _with_spare_copy(replace(placed, report=with_inputs(report, dict.fromkeys(typed))).record, old)

    yield from _confirm_row_numbers(old)
    yield from _confirm_moved_terms(placed, old, owners.cells)
    yield KEEP_TABLES
    yield from placed.renewed_copy_steps(excel, old) if old.spare_copy else placed.new_copy_steps(excel)
    yield from overwriting_steps(excel, replacement, drawn, corner, "clear style")
    if has_own_sheet:
        yield from renewed_page_steps(report)
    yield from record_steps(record)
    yield from forgetting_steps(old, excel.workbook.names, record.defined_names())
    yield ("sheet", corner.sheet)
    if corner.sheet == excel.workbook.active_sheet and report.copy.tables and not old.spare_copy:
        yield ("show", corner.cells())  # adding a sheet has left it
    beside.filled &= ~beside.within(*owners.cells.rectangles(~replacement.kept))
    charts = ChartPlan(report, corner, placed.copy_sheet, record, [old], beside)
    yield from charts.steps(charts.predecessors())


def _run_again(excel: Excel, old: Record) -> Run:
    tool, settings = old.run.get("tool"), old.run.get("options")
    if old.run.get("format") not in KNOWN_FORMATS or str(tool) not in TOOLS or not isinstance(settings, dict):
        raise InputError("Its options were not stored, or are from a newer xlregress. Run Regression again.")
    if "x" not in old.inputs:
        raise InputError("Its data are not in this workbook. Run Regression again where they are.")
    if not all(area for areas in old.inputs.values() for area in areas):
        raise InputError("Some of its input cells have been deleted. Run Regression again.")
    if old.run.get("outside_rows"):
        raise InputError(
            "The rows that it forecasts are not in this workbook. Put them on a sheet, and run Regression again."
        )
    if old.run.get("matched_rows"):
        raise InputError("Its rows were matched between tables. Put the data in one table, and run Regression again.")
    references = {role: [area.formula() for area in areas if area] for role, areas in old.inputs.items()}
    ranges = read_ranges(excel, references)
    return Run.of(excel, str(tool), ranges, Options.of(settings | _rows_left_out(excel, old, ranges)))


def _rows_left_out(excel: Excel, old: Record, ranges: Ranges) -> dict[str, list[int]]:
    """By option, the numbers that its rows have now."""
    if not old.left_out:
        return {}
    rows, settings = data_rows(ranges, old.left_out[0].across), {}
    noun = "column" if rows.across else "row"
    for option in dict.fromkeys(run.option for run in old.left_out):
        certain, guessed, is_doubtful = follow([run for run in old.left_out if run.option == option], rows)
        settings[option] = certain
        done, do = _DONE_TO_ROWS.get(option, ("left out", "Leave out"))
        before = numbered(noun, Options.of(old.run["options"]).settings().get(option, ()))
        doubt = f"The fit at {old.output} {done} {before}, and it is not certain where all those values are now."
        if guessed:
            if excel.agrees(f"{doubt} {do} {numbered(noun, guessed)}? With No, the fit uses the values there."):
                settings[option] = sorted({*certain, *guessed})
        elif is_doubtful and not excel.agrees(f"{doubt} {do} only those that were found?"):
            raise InputError(f"Run Regression again, and name the {noun}s as they are now.")
    return settings


def _confirm_row_numbers(old: Record) -> Iterator[Step]:
    """With only their numbers in the record, nothing tells whether the rows have moved."""
    if not old.left_out and (rows := numbers_left_out(Options.of(old.run["options"]).settings())):
        yield (
            "confirm",
            f"The fit leaves out {numbered('row', rows)} by number. If rows have been inserted, deleted or sorted "
            "since, cancel and run Regression again. Go on?",
        )


def _confirm_moved_terms(placed: Placed, old: Record, cells: SheetCells) -> Iterator[Step]:
    """Other cells refer to a coefficient by its address, which a new category or selection gives to another term."""
    tables = [table for table in placed.report.tables if (table.row, table.column) == (COEFFICIENTS_ROW, 0)]
    if placed.run.result.tool != "fit" or not tables:
        return
    new = tables[0].area(placed.corner)
    written = (each for each in old.tables_on(new.sheet) if (each.row, each.column) == (COEFFICIENTS_ROW, 0))
    was = next((each.area for each in written), None)
    if was and (was.top, was.left, was.right) != (new.top, new.left, new.right):
        yield (
            "confirm",
            f"The coefficients have been moved to {was}, and will return to {new.cells()}. Formulas that read them "
            "will then read other cells. Go on?",
        )
        return
    for row, term in enumerate(tables[0].columns[0], new.top + 1):
        if (label := cells.value(row, new.left)) is not None and shown(label) != shown(term):
            where = cell(new.sheet, row, new.left)
            yield (
                "confirm",
                f"The row of {quote(shown(label))} ({where}) will hold the coefficient of {quote(term)}. Go on?",
            )
            return


def _take_what_if_inputs(report: Report, owners: Ownership) -> dict[str, Value]:
    """Those that the user typed, by name. They are written again in the new table, so their old cells may go."""
    typed: dict[str, Value] = {}
    for name, place in input_cells(report, owners.cells).items():
        at, value = owners.cells.index(place), owners.cells.value(place.top, place.left)
        if value is not None and not owners.proven[at].all():
            typed[name], owners.proven[at] = value, True
    return typed


def _with_spare_copy(new: Record, old: Record) -> Record:
    """A copy that is not needed just now keeps its sheet for the next time."""
    if not old.spare_copy or "copy" in new.areas:
        return new
    tables = [*new.tables, *old.tables_on(old.spare_copy)]
    return replace(new, areas={**new.areas, "copy": old.areas["copy"]}, tables=tables)

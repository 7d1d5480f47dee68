"""What the dialog shows when it opens, and what its OK does. A macro's RunRegress fills in the same fields."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from xlregress.data.cells.kinds import Kind, kind_of
from xlregress.data.cells.name_keys import shown
from xlregress.excel.conversation import Excel, Step, as_one_change
from xlregress.excel.destinations import Run, to_new_sheet, to_new_workbook, to_range
from xlregress.excel.dialog_fields import TOOL_NAMES, Field, fields, first_view, more_view, views
from xlregress.excel.live_workbook import LiveRange, LiveWorkbook
from xlregress.excel.references import areas_in, is_elsewhere, read_areas, read_ranges, references_in
from xlregress.excel.setup.form import hint_height
from xlregress.options import OPTIONS, TOOLPAK_OUTPUTS, Options, flag
from xlregress.options.roles import ROLES
from xlregress.options.spelling import as_fields
from xlregress.sheet.address import SHEET_ROWS, Area, cell
from xlregress.sheet.records.record import Record, read_records
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote

Entries = dict[str, Any]  # by the names of the fields

MEMORY_FORMAT = 1
HELP = """Input Y Range: one column of the values to explain.
Input X Range: one or more columns. Part several areas with commas; they may be on any sheet. Whole columns, \
defined names and table columns work too.
Headings: tick Y and X from the columns of the table.
Labels: the ranges start with headings.
Constant is Zero: force the line through the origin.
Confidence Level: a second pair of limits, beside those at 95%.

Rows with a blank are left out, and text columns become categories. Notes beside the summary say what was done.

More >> has the other tools and estimators, such as logit, and pages for models, diagnostics, forecasts, tests and \
selection. They count only while it is open.

Refresh computes a report again after its data change. For live results, use the formulas in the category xlregress \
of Insert Function."""


def open_dialog(excel: Excel, _: None) -> list[Step]:
    memory = _recall(excel.workbook)
    values = _defaults() | memory.get("fields", {})
    if chosen := _selected_data(excel.workbook, memory):
        y, *x = chosen
        (first,) = read_areas(excel, [cell(y.sheet, y.top, y.left)])
        values |= {"y": str(y), "x": _typed(x), "labels": kind_of(first.line(0).value(0)) is Kind.TEXT}
    choices: list[Step] = [("choices", name, *field.choices) for name, field in fields().items() if field.choices]
    # Switches last, because typing in a box ticks the switch beside it.
    ordered = sorted(fields().values(), key=lambda field: field.is_switch)
    return [*choices, *_row_steps(), *(("field", field.name, values[field.name]) for field in ordered)]


def run_dialog(excel: Excel, given: Sequence[Sequence[Any]]) -> list[Step]:
    defaults = _defaults()
    entered = defaults | {name: value for name, value in given if value is not None}
    more = more_view(TOOL_NAMES[entered["tool"]], entered["estimator"]) if entered["more"] else {}
    in_view = first_view() | more
    ranges = _read_inputs(excel, entered, in_view)
    if headed := _with_headings(excel, ranges):
        entered |= {role: _typed(areas) for role, areas in headed.items()} | {"labels": True}
        ranges = _read_inputs(excel, entered, in_view)
    changed = {name: value for name, value in entered.items() if value != defaults[name]}
    last_run = {"format": MEMORY_FORMAT, "fields": changed, "selection": excel.workbook.selection}
    (memory,) = Record(0, "", {}, last_run).defined_names()
    try:
        return as_one_change(
            [("workbook name", memory.name, f"={memory.formula}"), *_deliver(excel, entered, in_view, ranges)]
        )
    except InputError as error:
        raise InputError(_with_captions(str(error), more)) from error


def run_macro(excel: Excel, given: Sequence[Any]) -> list[Step]:
    y, x, corner, sheet, constant, labels, confidence, *outputs = given
    values: Entries = {name: field.default for name, field in first_view().items()}
    values |= dict(zip(TOOLPAK_OUTPUTS, map(bool, outputs)))
    values |= {"y": y, "x": x, "constant_zero": bool(constant), "labels": bool(labels)}
    values |= {"has_confidence": confidence not in (None, False, True), "confidence": shown(confidence)}
    values |= {"to_range": bool(corner), "output_range": corner, "to_sheet": isinstance(sheet, str)}
    values |= {"new_sheet": sheet or ""}
    return as_one_change(_deliver(excel, values, first_view(), _read_inputs(excel, values, first_view())))


def show_help(excel: Excel, _: None) -> list[Step]:
    return [("tell", HELP)]


def _defaults() -> Entries:
    return {name: field.default for name, field in fields().items()}


def _row_steps() -> Iterator[Step]:
    """For addin/DialogPages.bas. A field has a row for each way in which the estimators word it."""
    every = views()
    for name, control in fields().items():
        for field in dict.fromkeys(view[name] for view in every if name in view):
            digits = "".join("1" if view.get(name) == field else "0" for view in every)
            words = field.plain_caption, field.hint, hint_height(field.hint)
            yield ("row", name, control.page, *words, control.kind == "range", digits)


def _with_captions(message: str, in_view: Mapping[str, Field]) -> str:
    """`as_fields` knows the captions of the general options only, and makes the others up from their flags."""
    message = as_fields(message)
    for name in in_view.keys() - OPTIONS.keys() - ROLES.keys():
        message = message.replace(as_fields(flag(name)), f"“{in_view[name].plain_caption}”")
    return message


def _recall(workbook: LiveWorkbook) -> dict[str, Any]:
    """The last run here, stored as a record that belongs to no sheet.

    The file may come from anywhere, so only values that fit their field are kept.
    """
    records = read_records(name._replace(sheet="") for name in workbook.names if name.sheet is None)
    memory = dict(records[0].run) if records else {}
    if memory.get("format") != MEMORY_FORMAT or not isinstance(memory.get("fields"), dict):
        return {}
    defaults = _defaults()
    kept = {
        name: value
        for name, value in memory["fields"].items()
        if name in defaults and type(value) is type(defaults[name]) and value in (fields()[name].choices or [value])
    }
    return memory | {"fields": kept}


def _selected_data(workbook: LiveWorkbook, memory: Mapping[str, Any]) -> list[Area]:
    """Y, then X: the first selected column and the others. With no last run, one cell stands for its table."""
    areas = areas_in(workbook.selection, "")
    if len(areas) == 1 and areas[0].width == areas[0].height == 1:
        areas = [] if memory else areas_in(workbook.region, "")
    if not areas or areas[0].height < 2 or workbook.selection == memory.get("selection"):
        return []
    if any(record.output and record.output.overlaps(areas[0]) for record in workbook.records):
        return []
    first, *rest = areas
    if first.width > 1:
        rest.insert(0, first._replace(left=first.left + 1))
    return [first._replace(right=first.left), *rest] if rest or not memory else []


def _typed(areas: Sequence[Area]) -> str:
    return ",".join(map(str, areas))


def _tool(values: Entries, in_view: Mapping[str, Field]) -> str:
    return TOOL_NAMES[values["tool"]] if "tool" in in_view else "fit"


def _read_inputs(excel: Excel, values: Entries, in_view: Mapping[str, Field]) -> dict[str, list[LiveRange]]:
    roles = [name for name, field in in_view.items() if field.kind == "range" and name != "output_range"]
    references = {role: texts for role in roles if (texts := references_in(values[role]))}
    is_description = _tool(values, in_view) == "describe"
    for role in ("x",) if is_description else ("y", "x"):
        if role not in references:
            raise InputError(f"Give the Input {role.upper()} Range.")
    return read_ranges(excel, references)


def _with_headings(excel: Excel, ranges: Mapping[str, Sequence[LiveRange]]) -> dict[str, list[Area]]:
    """The ranges with the row above them, if that holds headings and the user wants them."""
    data = {role: each for role, each in ranges.items() if role != "predict"}
    every = [each for chosen in data.values() for each in chosen]
    if kind_of(every[0].block.line(0).value(0)) is Kind.TEXT or every[0].block.shape[1] == 1:
        return {}
    if not all(each.above and all(kind_of(value) is Kind.TEXT for value in each.above) for each in every):
        return {}
    headings = listed(quote(value) for each in every for value in each.above)
    if not excel.agrees(f"The headings {headings} are just above the ranges. Use them as labels?"):
        return {}
    areas = {role: [each.block.area for each in chosen if each.block.area] for role, chosen in data.items()}
    return {role: [area._replace(top=area.top - 1) for area in each] for role, each in areas.items()}


def _deliver(
    excel: Excel, values: Entries, in_view: Mapping[str, Field], ranges: dict[str, list[LiveRange]]
) -> Iterator[Step]:
    corner = _corner(excel.workbook, values["output_range"]) if values["to_range"] else None
    run = Run.of(excel, _tool(values, in_view), ranges, _options(values, in_view, excel.workbook.language))
    if corner:
        return to_range(excel, run, corner)
    return to_new_sheet(excel, run, values["new_sheet"].strip()) if values["to_sheet"] else to_new_workbook(run)


def _options(values: Entries, in_view: Mapping[str, Field], language: str) -> Options:
    """Fields that are out of view count for nothing, whatever they still hold."""
    settings: Entries = {"language": language, "labels": values["labels"]}
    for name, field in in_view.items():
        value = values[name].strip() if isinstance(values[name], str) else values[name]
        is_option = name in OPTIONS or (field.page and field.kind != "range" and name != "tool")
        if is_option and value not in ("", field.default):
            settings[name] = re.findall(r"[^;\s][^;]*", value) if field.kind == "list" else value
    if not values["has_confidence"]:
        settings.pop("confidence", None)
    return Options.of(settings)


def _corner(workbook: LiveWorkbook, text: str) -> Area:
    area = next(iter(areas_in(text, workbook.active_sheet)), None)
    if area and is_elsewhere(area):
        raise InputError(f"The output range {quote(text)} is in another workbook. Open the dialog from that one.")
    sheet = area and area.top < SHEET_ROWS and workbook.find_sheet(area.sheet)
    if not area or not sheet:
        raise InputError(f"The output range {quote(text)} is not a cell of this workbook. Write it like Sheet1!H2.")
    return cell(sheet, area.top, area.left)

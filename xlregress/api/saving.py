"""Saving a result's report: in a new workbook, or added to one that exists."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xlregress.api.data_arguments import Inputs
from xlregress.sheet.address import cell, parse_area
from xlregress.sheet.layout import Placement, Report
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote
from xlregress.support.safe_files import Origin, atomic_write, check_target, exclusive_use
from xlregress.xlsx.mending import mend
from xlregress.xlsx.package import Package
from xlregress.xlsx.workbook import Workbook
from xlregress.xlsx.writer import add_report

if TYPE_CHECKING:
    from xlregress.api.result import Result
    from xlregress.data.sources.book import Book

_ONLY_XLSX = "A report can be added only to an .xlsx or .xlsm workbook. Use -o alone for a new one."
IS_THE_INPUT = "{} is the input, and would be lost. Choose another name, or use --new-sheet NAME --in-place."


class Destination(NamedTuple):
    """The arguments of `Result.to_excel`."""

    path: str | os.PathLike[str] | None
    new_sheet: str | None
    output_range: str | None
    workbook: str | os.PathLike[str] | None
    in_place: bool
    force: bool


def check_destination(
    path: str | os.PathLike[str] | None, new_sheet: str | None, output_range: str | None, in_place: bool
) -> None:
    adds = new_sheet is not None or output_range is not None
    if new_sheet is not None and output_range is not None:
        raise InputError("Give either --new-sheet or --output-range, not both.")
    if in_place and not adds:
        raise InputError("--in-place needs --new-sheet NAME or --output-range CELL, to say where the report goes.")
    if bool(path) == in_place:
        raise InputError("Say where to save the workbook: either -o OUT.xlsx or --in-place.")


def save(result: "Result", inputs: Inputs, to: Destination) -> Report:
    check_destination(to.path, to.new_sheet, to.output_range, to.in_place)
    if to.new_sheet is not None or to.output_range is not None:
        return _save_added(result, inputs, to)
    if to.workbook or not to.path:
        raise InputError("Say where in the workbook the report goes, with new_sheet or output_range.")
    target = Path(to.path)
    check_is_no_input(target, inputs)
    check_target(target, to.force)
    workbook, report = new_workbook(result)
    _write(workbook, target)
    return report


def _save_added(result: "Result", inputs: Inputs, to: Destination) -> Report:
    source = _workbook_to_change(inputs.book, to)
    target = Path(to.path) if to.path else source
    if not isinstance(target, Path):
        raise InputError("--in-place needs a workbook that is a file. Give -o instead.")
    # A workbook that is saved over itself keeps all that it held.
    over_itself = Origin.of(source).is_at(target)
    if not over_itself:
        check_is_no_input(target, inputs)
    with exclusive_use(target) if over_itself else nullcontext():
        book = _editable_book(source)  # read again, so that what has been saved to the file since the fit is kept
        check_target(target, to.force or to.in_place)
        workbook, report = _add_to(book, result, to)
        _write(workbook, target, book.data if over_itself else None)
    return report


def check_is_no_input(target: Path, inputs: Inputs) -> None:
    if inputs.new_rows_origin.is_at(target):
        raise InputError(f"{target} holds the rows of --predict, and would be lost. Choose another name.")
    if inputs.book and inputs.book.came_from(target):
        raise InputError(IS_THE_INPUT.format(target))


def _write(workbook: Workbook, target: Path, expected: bytes | None = None) -> None:
    """`expected` is what the target must still hold, since other programs know nothing of our lock."""
    if target.suffix.lower() != workbook.suffix:
        raise InputError(f"Excel would not open this workbook as {target.name}. End the name in {workbook.suffix}.")
    with atomic_write(target) as file:
        workbook.package.save(file)
        if expected is not None and target.read_bytes() != expected:
            raise InputError(f"{target.name} was changed while the report was being made. Run it again.")


def new_workbook(result: "Result", report: Report | None = None) -> tuple[Workbook, Report]:
    report = report or result.placed_report(Placement())
    workbook = Workbook.blank(report.date_1904)
    add_report(workbook, report, cell(report.name, 0, 0), {}, result.run(), new_sheet=True)
    return workbook, report


def _workbook_to_change(data_book: "Book | None", to: Destination) -> Path | bytes:
    if to.workbook:
        return Path(to.workbook)
    if not data_book or not data_book.workbook:
        raise InputError(_ONLY_XLSX)
    return data_book.path or data_book.data


def _editable_book(source: Path | bytes) -> "Book":
    from xlregress.data.sources.book import Book

    if not (book := Book(source)).workbook:
        raise InputError(_ONLY_XLSX)
    return book


def _add_to(book: "Book", result: "Result", to: Destination) -> tuple[Workbook, Report]:
    beside_input = _holds_input(book, result)
    inputs = result.inputs() if beside_input else {}
    corner = cell(to.new_sheet or "", 0, 0)
    if to.output_range is not None:
        data_sheet = next((areas[0].sheet for areas in inputs.values()), book.sheet_names[0])
        if not (area := parse_area(to.output_range, data_sheet)):
            raise InputError(f"The output range {quote(to.output_range)} is not a cell. Write it like Sheet1!H2.")
        corner = cell(book.find_sheet(area.sheet), area.top, area.left)
    placement = Placement(beside_input, None if to.output_range is None else corner.top)
    report = result.placed_report(placement, lambda areas: [book.sheet(area.sheet).cut(area) for area in areas])
    with book.readable():
        workbook = Workbook(Package(book.data, book.name))
        mend(workbook.package)
        add_report(workbook, report, corner, inputs, result.run(), new_sheet=to.output_range is None, force=to.force)
    return workbook, report


def _holds_input(book: "Book", result: "Result") -> bool:
    """Whether it is the data's own workbook, which must then still have them where they were."""
    fitted = result.book
    if fitted and book.data == fitted.data:
        return True
    if not fitted or not book.path or not fitted.origin.is_at(book.path):
        return False
    for area in (area for areas in result.inputs().values() for area in areas):
        then, now = (each.sheet(each.find_sheet(area.sheet)).cut(area).numbers for each in (fitted, book))
        if not np.array_equal(then, now, equal_nan=True):
            raise InputError(f"{area} has changed in {book.name} since the fit. Fit it again.")
    return True

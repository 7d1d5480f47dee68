"""`check`: is each regression report in a workbook right for the data that are there now?"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from xlregress.data.sources.book import Book, FileSource
from xlregress.grading.audit.compare_cells import Miss
from xlregress.grading.audit.find_inputs import RECORDED, Recovered, as_recorded, recover
from xlregress.grading.audit.find_reports import FoundReport, find_reports
from xlregress.grading.audit.recorded import compared, has_inputs, is_plain, recomputed
from xlregress.grading.fits import as_toolpak_fit, y_of
from xlregress.sheet.address import Area, cell, joined_areas
from xlregress.sheet.records.record import Record
from xlregress.support.errors import InputError
from xlregress.support.phrases import counted, listed, printable

MOST_FINDINGS = 10
_DATA_ELSEWHERE = "It was made from data outside this workbook."
_NO_VALUES = "Its formulas show no numbers. Open the workbook, see what its cell D1 says, and save it."
_NOT_FOUND = (
    "No cells in this workbook are certainly its inputs. They may be elsewhere, deleted, sorted apart or much changed, "
    "or the fit may not be by plain least squares."
)
_OTHER_ERRORS = (
    "The coefficients and sums of squares are right for these data. The standard errors are not the usual ones: they "
    "may be robust or clustered, and were not checked."
)
_OTHER_METHOD = "These are its data, but it is not their plain least-squares fit. It may be weighted."
Verdict = Literal["correct", "toolpak error", "differs", "inputs not found", "not checked"]


@dataclass(frozen=True)
class CheckedReport:
    sheet: str
    anchor: str
    language: str
    y: str | None
    x: str | None  # ranges, separated by commas
    verdict: Verdict
    findings: list[str]


@dataclass(frozen=True)
class Check:
    reports: list[CheckedReport]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        lines = []
        for report in self.reports:
            inputs = f" (Y {report.y}, X {report.x or 'none'})" if report.y else ""
            lines += [f"{report.sheet}!{report.anchor}: {report.verdict}{inputs}".removeprefix("!")]
            lines += [f"  {finding}" for finding in report.findings]
        return "\n".join(map(printable, lines)) or "No regression report was found."


def check(workbook: FileSource) -> Check:
    """Find every regression report in the workbook, refit it, and give a verdict."""
    book = Book(workbook)
    with book.readable():
        reports = find_reports(book)
        ours = [each for each in book.records if each.output and each.run.get("tool") != "describe"]
        by_record = [(each, found) for each in ours if (found := _by_record(book, each, reports))]
        checked = [(record.output, found) for record, found in by_record]
        for report in reports:
            is_checked = any(record.starts_at(report.anchor) for record, _ in by_record)
            if not is_checked and not any(_is_further_table(report, record) for record in ours):
                checked.append((report.anchor, _checked(report, recover(book, report, reports))))
    places = {name: place for place, name in enumerate(book.sheet_names)}
    return Check([each for _, each in sorted(checked, key=lambda pair: (places[pair[1].sheet], pair[0]))])


def _is_further_table(report: FoundReport, record: Record) -> bool:
    """Such as that of each group's fit, whose labels are like a report's."""
    is_inside = any(each.area and each.area.overlaps(report.entries[0].cell) for each in record.tables)
    return is_inside and not (is_plain(record) and record.starts_at(report.anchor))


def _by_record(book: Book, record: Record, reports: Sequence[FoundReport]) -> CheckedReport | None:
    """None if the record is no help, and the report is a plain one whose inputs may be found by their numbers."""
    assert record.output
    settings = record.run.get("options")
    settings = settings if isinstance(settings, dict) else {}
    corner = cell(record.output.sheet, record.output.top, record.output.left)
    in_layout = next((each for each in reports if record.starts_at(each.anchor)), None)
    place = corner.sheet, corner.cells(), in_layout.language if in_layout else str(settings.get("language", "en"))
    if settings.get("live") and not in_layout and any(each.area for each in record.tables_on(corner.sheet)):
        return CheckedReport(*place, None, None, "not checked", [_NO_VALUES])
    if is_plain(record) and not (in_layout and has_inputs(record)):
        return None
    if not has_inputs(record):
        finding = "Its inputs have been deleted." if record.inputs else _DATA_ELSEWHERE
        return CheckedReport(*place, None, None, "inputs not found", [finding])
    y, x = (_ranges(filter(None, record.inputs.get(role, ()))) or None for role in "yx")
    try:
        result = recomputed(book, record)
    except InputError as error:
        return CheckedReport(*place, y, x, "not checked", [f"It cannot be computed again. {error}"])
    if in_layout and (refitted := as_toolpak_fit(result)):
        return _checked(in_layout, as_recorded(in_layout, refitted))
    count, misses = compared(book, record, result)
    if not count:
        return CheckedReport(*place, y, x, "not checked", ["None of its tables is left under its headings."])
    findings = [RECORDED, *_described(misses, "the data give")] if misses else []
    return CheckedReport(*place, y, x, "differs" if misses else "correct", findings)


def _ranges(areas: Iterable[Area]) -> str:
    return ",".join(map(str, joined_areas(list(areas))))


def _described(misses: Sequence[Miss], phrase: str) -> list[str]:
    sentences = [
        f"{miss.cell.cells()} ({miss.what}) is {_number(miss.given)}; {phrase} {_number(miss.right)}."
        for miss in misses[:MOST_FINDINGS]
    ]
    if len(misses) > MOST_FINDINGS:
        sentences.append(f"The same goes for {len(misses) - MOST_FINDINGS:,} more cells.")
    return sentences


def _cause(report: FoundReport, found: Recovered) -> str:
    """One change to the data that explains many cells; "" if none is known."""
    fit, old = found.comparison.fit, report.old_y
    if report.observations and (change := fit.observations - report.observations):
        rows = counted(abs(change), "more row" if change > 0 else "fewer row")
        if any(miss.what != "Observations" for miss in found.comparison.misses):
            return f"The data have {rows} than the report: {fit.observations:,} against {report.observations:,}."
    if found.comparison.is_rescaled:
        return "The data have been rescaled or shifted: R Square is the same, and the coefficients are not."
    y = y_of(fit)
    if old is None or len(old) != len(y) or not np.allclose(np.sort(old), np.sort(y), rtol=1e-9):
        return ""
    if "residual" not in report.rows or np.allclose(old, y, rtol=1e-9):
        return ""
    if found.comparison.is_this_fit:
        return "The data have had their rows reordered, so the residuals no longer line up with them."
    return "Y has had its rows reordered apart from X."


def _checked(report: FoundReport, found: Recovered | None) -> CheckedReport:
    place = report.anchor.sheet, report.anchor.cells(), report.language
    if not found:
        return CheckedReport(*place, None, None, "inputs not found", [_NOT_FOUND])
    y, x = _ranges(found.y), _ranges(found.x) or None
    if found.comparison.has_other_errors or found.is_other_method:
        return CheckedReport(*place, y, x, "not checked", [_OTHER_METHOD if found.is_other_method else _OTHER_ERRORS])
    misses, errors = found.comparison.misses, found.comparison.toolpak_errors
    findings = list(filter(None, [_cause(report, found), found.evidence])) if misses else []
    findings += _described(misses, "the data give")
    if not misses or found.comparison.is_this_fit:
        findings += _described(errors, "that is the ToolPak's error for")
    if found.rival:
        cells = listed(joined_areas([*found.rival.y, *found.rival.x]))
        findings.append(f"If its inputs are {cells} instead, it is out of date. {found.rival.evidence}")
    return CheckedReport(*place, y, x, "differs" if misses else "toolpak error" if errors else "correct", findings)


def _number(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.8g}" if abs(value) < float("inf") else "no value"
    return str(value)

"""The cells that a report was made from, recovered from its record, its charts, its labels and its numbers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from xlregress.data.block import Block
from xlregress.data.cells.name_keys import shown
from xlregress.data.sources.book import Book
from xlregress.grading.audit.compare_cells import LEAST_DIGITS, CellComparison, compare_cells, least_decimals
from xlregress.grading.audit.digits import agrees, margin
from xlregress.grading.audit.find_reports import FoundReport, meanings
from xlregress.grading.audit.labels import is_called, label_places
from xlregress.grading.audit.recorded import has_inputs, recomputed
from xlregress.grading.fits import LeastSquares, Refitted, as_toolpak_fit, fit_columns, x_of
from xlregress.options import OPTIONS
from xlregress.sheet.address import Area
from xlregress.sheet.records.record import Record
from xlregress.support.arrays import Floats, Mask
from xlregress.support.errors import InputError
from xlregress.support.limits import LARGEST_NUMBER
from xlregress.xlsx.chart_reader import plots_on

MOST_TRIALS, TRIALS_AFTER_A_MATCH = 2000, 40
MOST_TRIAL_CELLS = 50_000_000
RECORDED = "The report records these inputs."


class Strip(NamedTuple):
    """Cells of one column that all hold numbers."""

    area: Area
    values: Floats
    heading: object  # the cell above

    @property
    def with_heading(self) -> Area:
        return self.area._replace(top=max(self.area.top - 1, 0))

    def is_level_with(self, other: "Strip") -> bool:
        return (self.area.sheet, self.area.top) == (other.area.sheet, other.area.top)


@dataclass(frozen=True)
class Recovered:
    y: Sequence[Area]
    x: Sequence[Area]
    names: Sequence[str]
    comparison: CellComparison
    evidence: str  # why these are the inputs, where the numbers no longer agree
    y_name: str
    columns: Sequence[Floats]  # the X, in the order of `names`
    beside: Sequence[Strip] = ()  # other columns on the same rows
    is_proven: bool = False  # by the numbers
    signs: tuple[bool, ...] = ()  # that tell a column from a copy of it elsewhere, the strongest first
    rival: "Recovered | None" = None  # a changed copy of these cells, which might be the true inputs
    is_other_method: bool = False  # such as a weighted fit


def recover(book: Book, report: FoundReport, reports: Sequence[FoundReport]) -> Recovered | None:
    """None unless the inputs are beyond doubt. `reports` are all those of the workbook, whose cells are no inputs."""
    return _from_record(book, report) or _Search(book, report, reports).run()


def number_runs(numbers: Floats) -> list[list[int]]:
    """Where each run of usable numbers in a column starts and stops."""
    edges = np.diff(np.abs(numbers) <= LARGEST_NUMBER, prepend=False, append=False).nonzero()[0]
    return edges.reshape(-1, 2).tolist()


def _records_of(book: Book, report: FoundReport) -> list[Record]:
    return [record for record in book.records if record.starts_at(report.anchor) and record.run.get("tool") == "fit"]


def _from_record(book: Book, report: FoundReport) -> Recovered | None:
    for record in filter(has_inputs, _records_of(book, report)):
        with suppress(InputError):  # the cells or the record have been spoilt
            if found := as_toolpak_fit(recomputed(book, record)):
                return as_recorded(report, found)
    return None


def as_recorded(report: FoundReport, found: Refitted) -> Recovered:
    comparison = compare_cells(report, found.fit, found.names)
    return Recovered(
        found.areas["y"], found.areas.get("x", ()), found.names, comparison, RECORDED, found.y_name, x_of(found.fit)
    )


def _merit(found: Recovered) -> tuple[object, ...]:
    """Cells that give the report exactly come before any that nearly do, unless those are shown to have changed."""
    return (
        found.is_proven,
        bool(found.evidence) or not found.comparison.misses,
        found.signs,
        -len(found.comparison.misses),
    )


def _is_shifted(found: Recovered, others: Sequence[Recovered]) -> bool:
    """Cells a row away from some that give the report exactly look like those with one changed row."""
    exact = (each.y[0] for each in others if each.comparison.is_this_fit and not each.comparison.misses)
    return bool(found.comparison.misses) and any(
        y.overlaps(found.y[0]) and y.bottom != found.y[0].bottom for y in exact
    )


class _Search:
    def __init__(self, book: Book, report: FoundReport, reports: Sequence[FoundReport]) -> None:
        self.reports = reports
        self.book, self.report, self.least = book, report, least_decimals(report)
        names = sorted(book.sheet_names, key=lambda name: name != report.anchor.sheet)
        self.sheets = {name: book.sheet(name) for name in names}
        self.labels = [None if "X Variable {i}" in meanings(label) else label for label in report.x_labels]
        stated = report.number("df_regression") or 0
        self.width = int(stated) if len(self.labels) < stated <= 64 else len(self.labels)
        self.rows = report.observations or 0
        self.runs = [run for sheet in self.sheets.values() for run in self._runs(sheet)]
        self.charted_y: set[Area] = set()
        self.charted_x: set[Area] = set()
        # Our own report of data from elsewhere records no inputs, but still its options.
        options = next((record.run.get("options") for record in _records_of(book, report)), None)
        stated_errors = options.get("robust_errors") if isinstance(options, dict) else None
        self.robust_errors = stated_errors if stated_errors in OPTIONS["robust_errors"].takes.choices else None

    def run(self) -> Recovered | None:
        lengths = [self.rows] if self.rows else sorted({len(run.values) for run in self.runs}, reverse=True)[:8]
        candidates: list[Recovered] = []
        for rows in lengths if self.width else ():
            self.rows = rows
            left = min(MOST_TRIALS, MOST_TRIAL_CELLS // (rows * (self.width + 1)) + 4)
            for y, x in self._pairs():
                found, left = self._try(y, x), left - 1
                if found.comparison.is_this_fit or found.evidence:
                    candidates.append(found)
                if found.comparison.is_this_fit and not found.comparison.misses:
                    left = min(left, TRIALS_AFTER_A_MATCH)
                if left <= 0:
                    break
            if candidates:
                candidates = [each for each in candidates if not _is_shifted(each, candidates)]
                best = max(candidates, key=_merit)
                rivals = [
                    each for each in candidates if each.evidence and each.is_proven and not best.comparison.misses
                ]
                return replace(best, rival=rivals[0]) if rivals else best
        return self._resized()

    def _runs(self, sheet: Block) -> Iterator[Strip]:
        for column, numbers in enumerate(sheet.numbers):
            for start, stop in number_runs(numbers):
                if stop - start > 1 and (strip := self._strip(sheet.address(column, start), stop - start)):
                    yield strip

    def _strip(self, top: Area, rows: int = 0) -> Strip | None:
        sheet, rows = self.sheets.get(top.sheet), rows or self.rows
        if not sheet or not sheet.area or top.top < 0 or not sheet.area.left <= top.left <= sheet.area.right:
            return None
        area, column = Area(top.sheet, top.top, top.left, top.top + rows - 1, top.left), top.left - sheet.area.left
        values = sheet.numbers[column, top.top : top.top + rows]
        if len(values) < rows or not np.abs(values).max() <= LARGEST_NUMBER:
            return None
        if any(report.holds(area) for report in self.reports):
            return None
        return Strip(area, values, sheet.line(column).value(top.top - 1) if top.top else None)

    def _pairs(self) -> Iterator[tuple[Strip, list[Strip]]]:
        """The likeliest first, each once."""
        seen = set()
        for y, x in self._all_pairs():
            areas = (y.area, *(each.area for each in x))
            if areas not in seen and len(set(areas)) == len(areas):
                seen.add(areas)
                yield y, x

    def _all_pairs(self) -> Iterator[tuple[Strip, list[Strip]]]:
        charted_y, charted_x = self._charted()
        starts = [
            strip
            for run in self.runs
            for offset in dict.fromkeys((0, 1, len(run.values) - self.rows))
            if 0 <= offset <= len(run.values) - self.rows and (strip := self._strip(run.area.moved(offset, 0)))
        ]
        known_y = [*charted_y, *self._with_same_total(), *(each for each in starts if self._is_labelled_y(each))]
        known_x = [*charted_x, *self._labelled_x(starts)]
        yield from sorted(product(known_y, known_x), key=lambda pair: not pair[0].is_level_with(pair[1][0]))
        for y in known_y:
            yield from ((y, x) for first in self._beside(y.area) if (x := self._block(first.area)))
        for x in known_x:
            yield from ((y, x) for y in self._beside(x[0].area))
        blocks = [x for first in starts if (x := self._block(first.area))]
        yield from ((y, x) for y in known_y for x in blocks)
        yield from ((y, x) for x in blocks for y in self._beside(x[0].area))

    def _beside(self, area: Area) -> Iterator[Strip]:
        """The strips on the same rows, the nearest first."""
        extent = self.sheets[area.sheet].area or area
        for column in sorted(range(extent.left, extent.right + 1), key=lambda column: abs(column - area.left)):
            if strip := self._strip(area._replace(left=column)):
                yield strip

    def _block(self, first: Area) -> list[Strip]:
        """The ToolPak takes only neighbouring X columns."""
        strips = [strip for offset in range(self.width) if (strip := self._strip(first.moved(0, offset)))]
        return strips if len(strips) == self.width else []

    def _charted(self) -> tuple[list[Strip], list[list[Strip]]]:
        """A residual plot points at its X, and a line fit plot at Y as well. Any chart may be the user's own."""
        own = {each.area for key, each in self.report.rows.items() if key != "sorted_y"}
        ys: dict[Area, None] = {}
        xs: dict[Area, None] = {}
        for plot in plots_on(self.book.workbook, self.report.anchor.sheet) if self.book.workbook and own else ():
            if any(y in own for _, y in plot.series):
                x_areas = dict.fromkeys(x for x, y in plot.series if x and y in own)
                y_areas = dict.fromkeys(y for _, y in plot.series if y and y not in own)
                xs, ys = xs | x_areas, ys | y_areas
        self.charted_x, self.charted_y = set(xs), set(ys)
        y, x = ([w for area in each if area.height == self.rows and (w := self._strip(area))] for each in (ys, xs))
        return y, [x] if len(x) == self.width else []

    def _are_charted(self, y: Strip, x: Sequence[Strip], has_labels: bool) -> tuple[bool, bool]:
        """A user may plot against any column, so the labels or most of the rows must bear the chart out."""
        is_y = y.area in self.charted_y and (self._is_labelled_y(y) or self._shares_old_y(y.values))
        are_x = all(each.area in self.charted_x for each in x) and (has_labels or self._same_x(y, x).mean() > 0.5)
        return is_y, are_x

    def _same_x(self, y: Strip, x: Sequence[Strip]) -> Mask:
        """In which rows the report's coefficients give its predictions, or else its residuals."""
        coefficients, rows = [self.report.number("coefficient", term) for term in range(len(x) + 1)], self.report.rows
        table = rows.get("predicted") or rows.get("residual")
        if not table or len(table.values) != self.rows or None in coefficients:
            return np.zeros(self.rows, bool)
        given = np.array(coefficients) @ [np.ones(self.rows), *(each.values for each in x)]
        return np.isclose(given, table.values if "predicted" in rows else y.values - table.values, rtol=1e-7)

    def _is_other_method(self, y: Strip, x: Sequence[Strip], found: CellComparison) -> bool:
        """Every row is as it was, and the numbers agree with each other, but not with least squares."""
        old = self.report.old_y
        if found.is_this_fit or old is None or "residual" not in self.report.rows or not self._same_x(y, x).all():
            return False
        return np.allclose(old, y.values, rtol=1e-7)

    def _with_same_total(self) -> Iterator[Strip]:
        total, has_constant = self.report.number("ss_total"), self.report.has_constant
        for run in self.runs:
            if total and len(run.values) >= self.rows:
                values = run.values - run.values.mean() if has_constant else run.values
                running = np.pad(np.cumsum([values, values**2], axis=1), ((0, 0), (1, 0)))
                sums, squares = running[:, self.rows :] - running[:, : -self.rows]
                totals = squares - sums**2 / self.rows if has_constant else squares
                close = (np.abs(totals - total) <= margin(total, LEAST_DIGITS, self.least)).nonzero()[0][:3]
                yield from filter(None, (self._strip(run.area.moved(int(offset), 0)) for offset in close))

    def _is_labelled_y(self, strip: Strip) -> bool:
        return is_called(strip.heading, self.report.y_label)

    def _labelled_x(self, starts: Sequence[Strip]) -> Iterator[list[Strip]]:
        if not self.labels or None in self.labels or len(self.labels) < self.width:
            return
        for first in starts:
            if is_called(first.heading, self.labels[0]):
                beside = list(self._beside(first.area))
                if places := label_places(self.labels, [each.heading for each in beside]):
                    yield [beside[place] for place in places]

    def _try(self, y: Strip, x: Sequence[Strip]) -> Recovered:
        fit = fit_columns(y.values, [each.values for each in x], self.report.has_constant, self.robust_errors)
        labelled = label_places(self.labels, [each.heading for each in x])
        has_labels, places = bool(labelled), labelled or range(len(x))
        names = [shown(each.heading) if has_labels else f"X Variable {i}" for i, each in enumerate(x, 1)]
        found = compare_cells(self.report, fit, names, places)
        changed = None if found.is_this_fit and not found.misses else self._one_changed_row(y, x)
        evidence = "" if found.is_this_fit else self._evidence(y, x, fit, has_labels)
        if changed is not None:
            evidence = f"The report fits these inputs but for row {y.area.top + changed + 1}, which has changed since."
        is_y_charted, are_x_charted = self._are_charted(y, x, has_labels)
        is_charted = is_y_charted and are_x_charted
        if found.is_rescaled and not is_charted:
            changed, evidence = None, ""  # a copy in other units, whatever its labels
        is_proven = found.is_this_fit or changed is not None or (is_charted and bool(self._same_x(y, x).any()))
        is_here = y.area.sheet == self.report.anchor.sheet
        signs = are_x_charted, is_y_charted, has_labels, self._is_labelled_y(y), y.is_level_with(x[0]), is_here
        x = [x[place] for place in places] if len(places) == len(x) else x
        taken = [each.area for each in (y, *x)]
        others = [each for each in self._beside(y.area) if each.area not in taken] if found.is_this_fit else []
        y_area, *x_areas = (each.with_heading if has_labels else each.area for each in (y, *x))
        return Recovered(
            [y_area],
            x_areas,
            names,
            found,
            evidence,
            shown(y.heading) if has_labels else "Y",
            x_of(fit),
            others,
            is_proven,
            signs,
            is_other_method=self._is_other_method(y, x, found),
        )

    def _evidence(self, y: Strip, x: Sequence[Strip], fit: LeastSquares, has_labels: bool) -> str:
        """Proof that these are the inputs although they give other numbers; "" if there is none."""
        report = self.report
        is_y_charted, are_x_charted = self._are_charted(y, x, has_labels)
        if is_y_charted and are_x_charted:
            return "The report's charts point at these inputs."
        total = report.number("ss_total")
        # If Y and X each pass as unchanged, only their pairing differs, and either might be a sorted copy.
        y_is_unchanged = bool(total and agrees(total, fit.ss_total, 6)) and not self._x_is_unchanged(fit)
        y_is_known = y_is_unchanged or is_y_charted or (self._is_labelled_y(y) and self._shares_old_y(y.values))
        is_beside = all(map(y.is_level_with, x))
        x_is_known = are_x_charted or (is_beside and (has_labels or self._x_is_unchanged(fit)))
        # In a table of just these columns, what is not X can only be Y.
        is_only_other = is_beside and len(list(self._beside(y.area))) == len(x) + 1
        if is_only_other and self._x_is_unchanged(fit) and self._is_near(fit):
            return "X is unchanged, and Y is the only other column beside it."
        return "The report's labels and Y values show that these are its inputs." if y_is_known and x_is_known else ""

    def _is_near(self, fit: LeastSquares) -> bool:
        """Whether the fit is one that some edits to Y could have made of the report's."""
        given = np.array([self.report.number("coefficient", term) for term in range(len(fit.x) + 1)], float)
        moved = np.abs(given[1 - fit.constant :] - fit.coefficients) / (fit.standard_errors + 1e-300)
        return bool(fit.significance_f < 0.01 and (moved[~fit.dropped] < 3).all())

    def _x_is_unchanged(self, fit: LeastSquares) -> bool:
        """A slope's standard error over s depends on the X alone."""
        report, slopes = self.report, range(1, len(fit.x) + 1)
        pairs = zip((report.number("standard_error", term) for term in slopes), fit.standard_errors[fit.constant :])
        scale = (report.number("standard_error") or 0) / (fit.standard_error or 1)
        checks = [agrees(given, scale * error, 5) for given, error in pairs if given and not np.isnan(error)]
        return bool(checks) and all(checks)

    def _one_changed_row(self, y: Strip, x: Sequence[Strip]) -> int | None:
        """The old residuals summed to 0, so one changed row explains their new sum, and must then give the old SS."""
        report = self.report
        coefficients = [report.number("coefficient", term) for term in range(len(x) + 1)]
        old = report.number("ss_residual")
        if not old or None in coefficients or not report.has_constant:
            return None
        residuals = y.values - np.array(coefficients) @ [np.ones(self.rows), *(each.values for each in x)]
        change = residuals.sum()
        errors = np.abs(residuals @ residuals - 2 * change * residuals + change**2 - old)
        rounding = 1e-9 * old + 1e-13 * (residuals @ residuals)
        return int(errors.argmin()) if errors.min() <= rounding < 1e-4 * min(old, change**2) else None

    def _shares_old_y(self, values: Floats) -> bool:
        """Whether most of the Y values that the report's tables give away are in this column."""
        old = self.report.old_y
        if old is None:
            return False
        # Many rows may have been deleted or added since.
        fewer, more = (values, np.sort(old)) if len(values) < len(old) else (old, np.sort(values))
        nearest = more[np.searchsorted(more, fewer - 1e-9 * np.abs(fewer) - 1e-12).clip(max=len(more) - 1)]
        return 2 * np.isclose(nearest, fewer, rtol=1e-9, atol=1e-12).sum() > len(fewer)

    def _resized(self) -> Recovered | None:
        """Rows have been deleted or inserted under the labels since."""
        for run in self.runs:
            is_resized = len(run.values) != self.report.observations
            if is_resized and self._is_labelled_y(run) and self._shares_old_y(run.values):
                self.rows = len(run.values)
                for x in self._labelled_x(list(self._beside(run.area))):
                    if (found := self._try(run, x)).evidence:
                        return found
        return None

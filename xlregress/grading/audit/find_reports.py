"""Regression reports in a workbook, found by their labels wherever they are and whatever is left of them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xlregress.data.block import Block
from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.cells.numerals import read_numeral
from xlregress.data.sources.book import Book
from xlregress.report.toolpak import tables as toolpak
from xlregress.sheet.address import Area, cell
from xlregress.sheet.toolpak_labels import LABELS
from xlregress.sheet.values import BAD_NUMBER, CellError
from xlregress.support.arrays import Floats
from xlregress.support.limits import LARGEST_NUMBER

LARGEST_GAP = 14  # rows between two parts of one report, of which the user may have cleared one in between
LARGEST_WORKING = 60  # rows of the user's own between the coefficients and the residuals
FEWEST_NUMBERS = 5
_ANNOTATION = re.compile(r" ?(?:[(\[=:*,<←→]| [-–—] ).*")
_PARTS = ("title", "statistics", "anova", "coefficients", "residuals")
_STATISTICS = {label: key for key, label in toolpak.STATISTICS.items()}
_TERM_KEYS = {label: (key, level) for label, key, level in toolpak.COEFFICIENTS}
_ROW_KEYS = {"Predicted {y}": "predicted", "Residuals": "residual", "Standard Residuals": "standard_residual"}


class ReportedNumber(NamedTuple):
    """One number of the summary."""

    key: str
    term: int | None  # its row in the coefficient table; the intercept's is 0
    level: float | None  # of a confidence limit
    value: float | CellError
    cell: Area


class RowValues(NamedTuple):
    observations: Floats  # from 1
    values: Floats
    area: Area


@dataclass
class FoundReport:
    anchor: Area
    area: Area
    entries: list[ReportedNumber] = field(default_factory=list)
    x_labels: list[float | str | None] = field(default_factory=list)
    y_label: str | None = None
    rows: dict[str, RowValues] = field(default_factory=dict)  # "sorted_y" is the probability table's
    labels_seen: list[str] = field(default_factory=list)
    lines_seen: set[str] = field(default_factory=set)
    last_part: str = ""
    tables: list[Area] = field(default_factory=list)  # the cells of the residual and probability tables

    @property
    def language(self) -> str:
        return max(LABELS, key=lambda language: sum(language in _languages(text) for text in self.labels_seen))

    def number(self, key: str, term: int | None = None) -> float | None:
        values = (entry.value for entry in self.entries if (entry.key, entry.term) == (key, term))
        return next((value for value in values if isinstance(value, float)), None)

    @property
    def is_complete(self) -> bool:
        """Whether it has both the model's statistics and the coefficients with their errors, as a tool prints them."""
        of_terms = {entry.key for entry in self.entries if entry.term}
        of_model = [entry for entry in self.entries if entry.term is None]
        return "coefficient" in of_terms and len(of_terms) > 1 and len(of_model) >= 4

    def holds(self, area: Area) -> bool:
        """Whether any of these cells are its own. The user's may lie between its tables."""
        return self.area.overlaps(area) and any(map(area.overlaps, [*self.tables, *(e.cell for e in self.entries)]))

    @property
    def has_constant(self) -> bool:
        return self.number("coefficient", 0) != 0 or self.number("standard_error", 0) is not None

    @property
    def observations(self) -> int | None:
        counts = [self.number("observations"), *(float(len(each.values)) for each in self.rows.values())]
        if (df := self.number("df_total")) is not None:
            counts.insert(1, df + self.has_constant)
        return next((int(count) for count in counts if count and 2 <= count < 1e8), None)

    @property
    def old_y(self) -> Floats | None:
        """The Y values that its tables give away."""
        if "predicted" in self.rows and "residual" in self.rows:
            return self.rows["predicted"].values + self.rows["residual"].values
        return self.rows["sorted_y"].values if "sorted_y" in self.rows else None

    @property
    def levels(self) -> list[float]:
        return [entry.level for entry in self.entries if entry.level]

    @property
    def dropped(self) -> list[int]:
        """The X columns, from 0, that it shows as redundant."""
        terms = range(1, len(self.x_labels) + 1)
        return [t - 1 for t in terms if self.number("coefficient", t) == 0 and not self.number("standard_error", t)]


def find_reports(book: Book) -> list[FoundReport]:
    return [report for name in book.sheet_names for report in _Finder(book.sheet(name)).reports()]


def _template(label: str) -> str:
    parts = re.split(r"\{\w+\}", name_key(label))
    return "(.+)".join(map(re.escape, parts)).replace("(.+)", "([0-9][0-9.,]*)" if "{y}" not in label else "(.+)")


def _english_labels() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """By the plain text of a label in any language, and by the pattern of one that has a blank."""
    plain: dict[str, list[str]] = {}
    templates: dict[str, list[str]] = {}
    for english, label in (pair for labels in LABELS.values() for pair in labels.items()):
        if "{" not in english and english != "Y":
            plain.setdefault(name_key(label), []).append(english)
        elif "{" in english and "{x}" not in english:
            templates.setdefault(_template(label), []).append(english)
    return plain, templates


_PLAIN, _TEMPLATES = _english_labels()


@lru_cache(maxsize=4096)
def meanings(text: object) -> dict[str, str]:
    """The English labels that a cell can stand for, each with what fills its blank."""
    if not isinstance(text, str):
        return {}
    key = name_key(text)
    if key in _PLAIN:
        return dict.fromkeys(_PLAIN[key], "")
    matches = ((re.fullmatch(pattern, key), labels) for pattern, labels in _TEMPLATES.items())
    found = {english: match[1] for match, labels in matches if match for english in labels}
    # A label may have been annotated, as in "Intercept (b0)".
    return found or dict.fromkeys(_plain_meanings(text), "")


def _plain_meanings(text: str) -> list[str]:
    key = name_key(text)
    return _PLAIN.get(key) or _PLAIN.get(_ANNOTATION.sub("", key), [])


@lru_cache(maxsize=1024)
def _languages(text: str) -> set[str]:
    return {language for language, labels in LABELS.items() if name_key(text) in map(name_key, labels.values())}


class _Finder:
    """Rows and columns count within the sheet's block."""

    def __init__(self, sheet: Block) -> None:
        assert sheet.others is not None
        self.sheet, self.others = sheet, sheet.others
        self.width, self.height = sheet.numbers.shape
        self.found: list[FoundReport] = []

    def reports(self) -> list[FoundReport]:
        readers = {
            "SUMMARY OUTPUT": self._title,
            **dict.fromkeys(_STATISTICS, self._statistic),
            **dict.fromkeys(toolpak.ANOVA_LINES, self._anova_line),
            "Intercept": self._coefficients,
            "Observation": self._residuals,
            "Percentile": self._probabilities,
        }
        columns, rows = np.isnan(self.sheet.numbers).nonzero()
        texts = self.others[columns, rows].to_list()
        starts = {text for text in set(texts) if isinstance(text, str) and readers.keys() & _plain_meanings(text)}
        cells = zip(rows.tolist(), columns.tolist(), texts)
        for row, column, text in sorted((row, column, text) for row, column, text in cells if text in starts):
            for label in readers.keys() & meanings(text):
                readers[label](row, column, label)
        # A few loose labels, as in a table that sums up several models, are not a report.
        return [report for report in self.found if _is_whole_enough(report)]

    def value(self, row: int, column: int) -> object:
        if not (0 <= row < self.height and 0 <= column < self.width):
            return None
        number = float(self.sheet.numbers[column, row])
        return self.others.value((column, row)) if math.isnan(number) else number

    def result(self, row: int, column: int) -> float | CellError | None:
        value = self.value(row, column)
        if isinstance(value, str) and (numeral := read_numeral(value)):
            value = next(iter(numeral.readings.values()))
        if isinstance(value, float):
            return value if abs(value) <= LARGEST_NUMBER else BAD_NUMBER
        return CellError(str(value)) if str(value).startswith("#") else None

    def _report(self, part: str, row: int, column: int, offset: int, key: str = "") -> FoundReport:
        """The report just above that this part continues, or else a new one."""
        place = self.sheet.address(column, row)
        # Labels in the user's working start scraps of reports, which must not take the residuals from the real one.
        earlier = list(filter(_is_whole_enough, self.found)) if part == "residuals" else self.found
        gap = LARGEST_WORKING if part == "residuals" else LARGEST_GAP
        for report in reversed(earlier):
            is_next = _PARTS.index(report.last_part) < _PARTS.index(part) or (key and report.last_part == part)
            is_near = report.anchor.left == place.left and place.top - report.area.bottom <= gap
            if is_near and is_next and key not in report.lines_seen:
                break
        else:
            anchor = cell(place.sheet, max(place.top - offset, 0), place.left)
            self.found.append(report := FoundReport(anchor, place))
        report.last_part, report.area = part, report.area.enclosing(place)
        if key:
            report.lines_seen.add(key)
        report.labels_seen.append(shown(self.value(row, column)))
        return report

    def _add(
        self, report: FoundReport, key: str, row: int, column: int, term: int | None = None, level: float | None = None
    ) -> None:
        if (value := self.result(row, column)) is not None:
            place = self.sheet.address(column, row)
            report.entries.append(ReportedNumber(key, term, level, value, place))
            report.area = report.area.enclosing(place)

    def _header(self, row: int, column: int, wanted: list[str]) -> Iterator[tuple[int, str, str]]:
        """The columns right of this one with those labels, and what fills each label's blank."""
        blanks = 0
        for at in range(column + 1, self.width):
            found = meanings(self.value(row, at))
            blanks = blanks + 1 if self.value(row, at) is None else 0
            if label := next((label for label in wanted if label in found), None):
                if label == wanted[0] and at > column + 2:
                    return  # a second report, side by side
                yield at, label, found[label]
            elif blanks > 1 or at > column + len(wanted) + 3:
                return

    def _title(self, row: int, column: int, _label: str) -> None:
        self._report("title", row, column, 0)

    def _statistic(self, row: int, column: int, label: str) -> None:
        at = column + 2 if self.value(row, column + 1) is None else column + 1
        if self.result(row, at) is not None:
            key = _STATISTICS[label]
            offset = toolpak.STATISTICS_ROW + 1 + list(_STATISTICS).index(label)
            self._add(self._report("statistics", row, column, offset, key), key, row, at)

    def _anova_line(self, row: int, column: int, label: str) -> None:
        line = toolpak.ANOVA_LINES.index(label)
        # The Regression line tells this table from the ToolPak's other analyses of variance.
        tops = (top for top in range(row - line, row + 1) if "Regression" in meanings(self.value(top, column)))
        top = next(tops, None)
        if top is not None and (header := list(self._header(top - 1, column, list(toolpak.ANOVA)))):
            report = self._report("anova", row, column, toolpak.ANOVA_ROW + 1 + line, label)
            for at, heading, _ in header:
                if key := toolpak.ANOVA[heading][line]:
                    self._add(report, key, row, at)

    def _coefficients(self, row: int, column: int, _label: str) -> None:
        header = list(self._header(row - 1, column, list(_TERM_KEYS)))
        if not header or header[0][1] not in ("Coefficients", "Standard Error"):
            return
        report = self._report("coefficients", row, column, toolpak.COEFFICIENTS_ROW + 1)
        report.labels_seen += [shown(self.value(row - 1, at)) for at, _, _ in header]
        for term in range(self.height - row):
            if not self._is_term(report, row + term, term, {heading: at for at, heading, _ in header}):
                break
            if term:
                label = self.value(row + term, column)
                report.x_labels.append(label if isinstance(label, float | str) else None)
            for at, heading, blank in header:
                key, level = _TERM_KEYS[heading]
                self._add(report, key, row + term, at, term, _level(blank) or level)

    def _is_term(self, report: FoundReport, row: int, term: int, columns: dict[str, int]) -> bool:
        """False for a blank row, and for the user's own working right under the table, such as a forecast."""
        cells = {heading: self.result(row, at) for heading, at in list(columns.items())[:4]}
        if all(value is None for value in list(cells.values())[:3]):
            return False
        stated = report.number("df_regression")
        if term <= (stated or 1):
            return True
        if any(
            value is None and self.result(row - 1, columns[heading]) is not None for heading, value in cells.items()
        ):
            return False
        coefficient, error, t_stat = (cells.get(each) for each in ("Coefficients", "Standard Error", "t Stat"))
        # Our own reports leave redundant terms out of the df.
        if stated is None or coefficient == 0 or term <= stated + len(report.dropped):
            return True
        if isinstance(coefficient, float) and isinstance(error, float) and isinstance(t_stat, float):
            return math.isclose(coefficient, error * t_stat, rel_tol=0.01)
        return False

    def _residuals(self, row: int, column: int, _label: str) -> None:
        header = list(self._header(row, column, list(_ROW_KEYS)))
        observations = self._run(row + 1, column)
        if header and len(observations):
            report = self._report("residuals", row, column, 0)
            report.tables.append(self._column(row, column, len(observations)))
            for at, label, blank in header:
                self._add_rows(report, _ROW_KEYS[label], row, at, observations)
                report.y_label = blank or report.y_label

    def _probabilities(self, row: int, column: int, _label: str) -> None:
        place, count = self.sheet.address(column, row), len(self._run(row + 1, column))
        for report in reversed(list(filter(_is_whole_enough, self.found)) if count else []):
            if (
                0 <= place.left - report.anchor.left <= 6
                and report.area.top < place.top <= report.area.bottom + LARGEST_GAP
            ):
                report.tables.append(self._column(row, column, count))
                self._add_rows(report, "sorted_y", row, column + 1, np.arange(1.0, count + 1))
                report.y_label = report.y_label or shown(self.value(row, column + 1))
                return

    def _run(self, row: int, column: int) -> Floats:
        numbers = self.sheet.numbers[column, row:]
        return numbers[: np.append(np.isnan(numbers), True).argmax()]

    def _column(self, header: int, column: int, count: int) -> Area:
        return self.sheet.address(column, header + 1).enclosing(self.sheet.address(column, header + count))

    def _add_rows(self, report: FoundReport, key: str, row: int, column: int, observations: Floats) -> None:
        if column < self.width:
            report.tables.append(area := self._column(row, column, len(observations)))
            values = self.sheet.numbers[column, row + 1 : row + 1 + len(observations)]
            report.rows[key], report.area = RowValues(observations, values, area), report.area.enclosing(area)


def _level(text: str) -> float | None:
    level = float(match[0].replace(",", ".")) if (match := re.match(r"\d+(?:[.,]\d+)?", text)) else 0
    return level if 0 < level < 100 else None


def _is_whole_enough(report: FoundReport) -> bool:
    return len(report.entries) >= FEWEST_NUMBERS

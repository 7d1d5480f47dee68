"""Sets the summary's parts on the sheet, from the top."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from xlregress.analyses.run import Analysis
from xlregress.report.chart_data import MOST_POINTS
from xlregress.report.dressing import running_on
from xlregress.report.model_tables import CHECKS
from xlregress.report.page import Page
from xlregress.report.summary import coefficients, tables, wording
from xlregress.report.summary.charts import Charts
from xlregress.report.summary.room import (
    AXIS_LINE,
    ENDLESS_PAGE,
    FIRST_PAGE,
    GAP,
    LINE,
    NARROW_NAMES,
    ONLY_PAGE,
    TITLE_LINE,
    WIDE_NAMES,
    height_of,
    share_out,
    wider_gap,
    with_headings_apart,
)
from xlregress.report.summary.sections import Excerpt, further_tables, tables_asked_for
from xlregress.sheet.layout import CHART_MARGIN, TITLE, Table, text
from xlregress.sheet.lettering import shortened, text_width, wrapped
from xlregress.sheet.printing import ROW_POINTS, lines_in_rows, wrapped_heights

MOST_UNUSUAL_ROWS, MOST_NUMBER_COLUMNS = 5, 5
CHECKS_COLUMN = 3
TALLER_CHARTS, FOR_GAPS = 2, 2  # lines, if the page can spare them
FIT_ROOM = 9  # characters; tens of millions then show in M, as the coefficients do


@dataclass(frozen=True)
class Shown:
    """What the page had room for, and the sentences that it had none for."""

    more_findings: Sequence[str] = ()
    more_notes: Sequence[str] = ()
    equation: bool = False
    terms: bool = False
    model: Sequence[str] = ()
    sections: Sequence[str] = ()

    @property
    def may_lack_a_caution(self) -> bool:
        return bool(self.more_notes) or not all(map(wording.is_on_a_slope, self.more_findings))


class SummaryPage:
    """A page that `prints_more` has others after it. One that is alone may be fitted to the paper's height too."""

    def __init__(self, page: Page, analysis: Analysis, prints_more: bool) -> None:
        self._page, self._analysis, self._prints_more = page, analysis, prints_more
        in_formula = bool(page.placement and page.placement.in_formula)
        self._is_paged = page.is_paged and not in_formula
        self._height = ENDLESS_PAGE if not self._is_paged else FIRST_PAGE if prints_more else ONLY_PAGE
        self._keys = coefficients.keys_shown(analysis, MOST_NUMBER_COLUMNS + 1 if in_formula else MOST_NUMBER_COLUMNS)
        self._names = [wording.with_short_knots(analysis, name) for name in analysis.fitted.term_names]
        self._statistics = tables.fit_statistics(analysis)
        self._unusual = analysis.estimator.unusual_rows(analysis.design, analysis.fit)
        if not page.is_on_users_sheet:
            labels = [tables.SHORT_LABELS.get(key, page.label(key)) for key in self._statistics]
            labels += [*self._names, *self._unusual.get("label", ())[:MOST_UNUSUAL_ROWS]]
            page.grid = WIDE_NAMES if max(map(text_width, labels)) > NARROW_NAMES.first - 1 else NARROW_NAMES
        self._columns = min(page.grid.columns, NARROW_NAMES.columns)
        self._widths = page.report.widths = {at: page.grid.width(at) for at in range(self._columns)}
        self._heights, self._gaps = page.report.heights, list[int]()
        self._last_row = 0  # of the page, once it is full
        self.charts = Charts(page, analysis, list(self._widths.values()))

    def add(self) -> Shown:
        page, analysis = self._page, self._analysis
        findings = page.worded(wording.findings(analysis))
        notes = page.worded(wording.in_plain_numbers(each for each in page.report.notes if each not in findings))
        equation = page.equation_lines(*wording.equations(analysis))
        fit_table = page.values_table(self._statistics, tables.SHORT_LABELS, FIT_ROOM)
        asked_for = tables_asked_for(page, analysis) if page.is_printed or not page.is_paged else {}
        further = further_tables(page, analysis, self._columns, self._is_paged)
        checks, shown_sections = self._checks(), [CHECKS]
        name_room = page.grid.first - 1 if self._is_paged else ENDLESS_PAGE
        unusual = tables.unusual_row_table(page, analysis, self._unusual, MOST_UNUSUAL_ROWS, name_room)
        excerpts = asked_for | further
        wanted = {
            **{key: self._lines_in(each.table) for key, each in excerpts.items()},
            "findings": len(page.lines(findings)),
            "equation": len(equation),
            "terms": math.ceil(sum(map(self._height_for, self._names)) / LINE),
            "unusual": len(unusual.columns[0]) if unusual else 0,
            "notes": len(page.lines(notes)),
            "taller charts": TALLER_CHARTS,
        }
        fixed = max(self._lines_in(each) for each in (fit_table, checks) if each) + self.charts.least_rows
        if self._names:
            fixed += self._lines_in(coefficients.table(page, analysis, self._keys, [])) - 1
        slopes = [len(page.lines([each])) for each in filter(wording.is_on_a_slope, findings)]
        needed = wanted["findings"] - sum(slopes) + max(slopes, default=0)  # the clearest slope stays too
        lines, spare = share_out(wanted, fixed, self._height, needed, list(asked_for), list(further))

        self._add_title()
        more_findings = self._add_paragraphs("FINDINGS", findings, lines["findings"])
        if has_equation := bool(lines["equation"]):
            page.add_lines("FITTED EQUATION", equation)
            self._close_up()
        for key, excerpt in asked_for.items():
            self._add_excerpt(excerpt, lines[key])
        has_terms = self._add_coefficients(lines["terms"])
        self._add_side_by_side(fit_table, checks)
        for key, excerpt in further.items():
            if lines[key] and self._add_excerpt(excerpt, lines[key]):
                shown_sections.append(key)
        if unusual and lines["unusual"]:
            unusual = unusual.part(slice(lines["unusual"]))
            title = "UNUSUAL ROWS" if lines["unusual"] == len(self._unusual["row"]) else "MOST UNUSUAL ROWS"
            self._place(running_on(unusual, page.grid, self._columns - len(unusual.columns)), corner=title)
            self._close_up()
        if self.charts.least_rows:
            self.charts.add_to_the_page(self.charts.least_rows + lines["taller charts"] + max(spare - FOR_GAPS, 0))
            page.row += 1
            self._close_up()
        more_notes = self._add_paragraphs("NOTES", notes, lines["notes"])
        self._end_the_page()
        return Shown(more_findings, more_notes, has_equation, has_terms, list(self._statistics), shown_sections)

    def close(self, shown: Shown) -> None:
        """Decide what is printed, and say so in the page's last line."""
        report, covered = self._page.report, self._page.covered()
        report.tables = list(map(self._apart, report.tables))
        line = f"{self._analysis.estimator.title}, by xlregress."
        if len(self._analysis.design.rows) > MOST_POINTS:
            line += " The charts show a sample."
        heights = wrapped_heights(report) | report.heights
        last = covered.bottom + (2 if covered.bottom > self._last_row else 1)
        is_short = covered.right < self._columns and all(
            each <= ONLY_PAGE for each in accumulate(heights.get(row, ROW_POINTS) for row in range(last + 1))
        )
        if last <= self._last_row or (self._prints_more and is_short):  # the little that follows joins the page
            self._last_row = last = max(last, self._last_row)
            line += " The cells keep all their digits."
        elif self._prints_more:
            more = "findings" if shown.more_findings else "notes" if shown.more_notes else "details"
            line, last = f"{line} More {more} follow on the next page.", covered.bottom
        else:
            line, last = f"{line} No caution is left out; the workbook has more details.", self._last_row
        report.tables.append(text(self._last_row, 0, line))
        report.page_rows = self._last_row + 1
        report.printed = covered._replace(bottom=last, right=covered.right if self._prints_more else self._columns - 1)

    def _checks(self) -> Table | None:
        page = self._page
        room = page.line_room(self._columns) - page.line_room(CHECKS_COLUMN + 1) - 2
        checks = tables.check_table(page, self._analysis, room if self._is_paged else ENDLESS_PAGE)
        return replace(checks, run_on=self._columns - CHECKS_COLUMN - 2) if checks else None

    def _apart(self, table: Table) -> Table:
        return with_headings_apart(table, self._widths) if self._page.is_printed else table

    def _lines_in(self, table: Table) -> int:
        """With its header."""
        more = sum(height_of(lines) / LINE - 1 for lines in lines_in_rows(table, self._widths).values())
        return 1 + len(table.columns[0]) + math.ceil(more)

    def _height_for(self, name: str) -> float:
        room = self._page.grid.first - 1
        return height_of(len(wrapped(name, room, ""))) if self._page.is_printed and text_width(name) > room else LINE

    def _add_title(self) -> None:
        page, analysis = self._page, self._analysis
        room = page.line_room(self._columns) if self._is_paged else ENDLESS_PAGE
        lines = wording.title(analysis, room), wording.subtitle(analysis, room)
        page.report.tables.append(text(0, 0, *lines, heading=TITLE))
        page.row, self._heights[0] = 3, TITLE_LINE
        self._close_up()

    def _close_up(self) -> None:
        self._gaps.append(self._page.row - 1)

    def _end_the_page(self) -> None:
        page = self._page
        heights = {row: self._heights.get(row, GAP if row in self._gaps else LINE) for row in range(page.row + 1)}
        gaps = [row for row in self._gaps if row not in self._heights]
        page.report.heights = heights | dict.fromkeys(gaps, wider_gap(len(gaps), self._height - sum(heights.values())))
        self._last_row = page.row
        page.row += 2

    def _add_paragraphs(self, title: str, paragraphs: Sequence[str], most_lines: int) -> list[str]:
        """Returns those that do not fit."""
        kept, page = list(paragraphs), self._page
        lengths = [len(page.lines([each])) for each in kept]
        while sum(lengths) > most_lines:
            at = wording.least_needed(kept, coefficients.clarities(self._analysis))
            del kept[at], lengths[at]
        if kept:
            page.add_text(title, kept)
            self._close_up()
        return [each for each in paragraphs if each not in kept]

    def _place(self, table: Table, title: str = "", corner: str = "") -> Table:
        """A title in the `corner` of the header saves a line."""
        table = self._page.place(title, replace(table, header=[table.header[0] or corner or None, *table.header[1:]]))
        for row, lines in lines_in_rows(table, self._widths).items():
            self._heights[row] = max(self._heights.get(row, 0), height_of(lines))
        return table

    def _add_excerpt(self, excerpt: Excerpt, lines: int) -> bool:
        """As many rows as fit. Returns whether that is the whole table."""
        table = excerpt.table
        while self._lines_in(table) > lines and len(table.columns[0]) > 1:
            table = table.part(slice(-1))
        rows = len(table.columns[0])
        self._place(running_on(table, self._page.grid, self._columns - len(table.columns)), excerpt.title_for(rows))
        self._close_up()
        return excerpt.has_every_column and rows == excerpt.rows

    def _add_coefficients(self, lines: int) -> bool:
        """Of too many, the clearest. Returns whether the table holds all that there is to say of them."""
        page, analysis, count = self._page, self._analysis, len(self._names)
        if not count:
            return True
        for most in range(min(count, lines), 0, -1):
            terms = coefficients.clearest(analysis, most)
            heights = [self._height_for(self._names[at]) for at in terms]
            if sum(heights) <= lines * LINE:
                break
        table = coefficients.table(page, analysis, self._keys, terms)
        free = self._columns - len(table.columns)
        if chart := coefficients.chart(page, analysis, terms, [each / LINE for each in heights], 10 * free):
            look = table.looks[0]._replace(wraps=False, width=1, indent=1)  # an empty column gives it a heading
            header = [*table.header, shortened(chart.x_axis.title, page.grid.other * free - 1)]
            table = replace(table, columns=[*table.columns, [None] * len(terms)], header=header)
            table = replace(table, looks=[*table.looks, look], run_on=free - 1)
        title = "COEFFICIENTS" if len(terms) == count else f"COEFFICIENTS: {len(terms)} OF {count:,}"
        table = self._place(table, corner=title)
        self._heights |= dict(enumerate(heights, table.row + 1))
        self._close_up()
        if chart:
            self._heights[table.end_row] = AXIS_LINE
            line, below = (ROW_POINTS, ROW_POINTS) if page.is_on_users_sheet else (LINE, AXIS_LINE)
            beside = sum(heights) / LINE * line - CHART_MARGIN
            y_axis = replace(chart.y_axis, maximum=chart.y_axis.maximum - CHART_MARGIN / line)
            chart = replace(chart, row=table.row + 1, column=self._columns - free, rows=len(terms) + 1, columns=free)
            page.report.charts.append(replace(chart, y_axis=y_axis, plot_share=beside / (beside + below), text_size=11))
        return len(terms) == count and set(analysis.fit.table("terms")) <= {*self._keys, "t_stat", "standard_error"}

    def _add_side_by_side(self, fit_table: Table, checks: Table | None) -> None:
        page, top = self._page, self._page.row
        self._place(fit_table, corner="FIT")
        if checks:
            bottom, page.row, page.column = page.row, top, CHECKS_COLUMN
            self._place(checks)
            page.row, page.column = max(page.row, bottom), 0
        self._close_up()

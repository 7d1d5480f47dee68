"""The live report's own sheet: the ToolPak's tables, in which each number is a formula over the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from xlregress.analyses.run import Analysis
from xlregress.estimators import remarks
from xlregress.report.axes import free_axis
from xlregress.report.chart_data import ORANGE
from xlregress.report.live.data_cells import ReadAreas, copied_cells, own_cells
from xlregress.report.live.rows import Rows
from xlregress.report.live.support import check_fit
from xlregress.report.live.working import Working
from xlregress.report.page import Page
from xlregress.report.toolpak import tables as toolpak
from xlregress.sheet.address import Area, cell
from xlregress.sheet.layout import HEADING, PLAIN, Axis, Chart, Home, Look, Placement, Series, Source, Table, text
from xlregress.sheet.lettering import wrapped
from xlregress.sheet.live import WORKING, LiveReport
from xlregress.sheet.number_formats import NumberFormat
from xlregress.sheet.toolpak_labels import LABELS
from xlregress.sheet.values import Setting, Value
from xlregress.stats.least_squares import LeastSquares

SIDE_COLUMN, LEVEL_ROW, NOTES_ROW, NOTES_LINES = 3, 2, 5, 4
FIRST_NOTES = "NOTES ON THE DATA AS THEY WERE AT FIRST"


def _checked(formula: str) -> str:
    """All other numbers follow from these, so none is shown while the working sheet has a message."""
    return f'IF({{message}}="",{formula},NA())'


# By the keys of the ToolPak's tables. In a formula, a key with a capital is that cell of the report.
_MODEL = {
    "multiple_r": "SQRT({R_square})",
    "r_square": "{Ss_regression}/{Ss_total}",
    "adjusted_r_square": "1-{Ms_residual}/({Ss_total}/{Df_total})",
    "standard_error": "SQRT({Ms_residual})",
    "observations": _checked("{count}"),
    "df_residual": "{Df_total}-{Df_regression}",
    "ss_regression": _checked("{ss_regression}"),
    "ss_residual": _checked("{ss_residual}"),
    "ss_total": "{Ss_regression}+{Ss_residual}",
    "ms_regression": "{Ss_regression}/{Df_regression}",
    "ms_residual": "{Ss_residual}/{Df_residual}",
    "f": "IF({Ms_residual}>0,{Ms_regression}/{Ms_residual},NA())",
    "significance_f": "FDIST({F},{Df_regression},{Df_residual})",
}
# In the order of the ToolPak's columns; # is the number of the term.
_TERMS = (
    _checked("{coefficients#}"),
    "{Standard_error}*{units#}",
    "IF({se#}>0,{b#}/{se#},NA())",
    "TDIST(ABS({t#}),{Df_residual},2)",
    "{b#}-TINV(0.05,{Df_residual})*{se#}",
    "{b#}+TINV(0.05,{Df_residual})*{se#}",
    "{b#}-{critical}*{se#}",
    "{b#}+{critical}*{se#}",
)
_PERCENT = "IF({level}<1,100*{level},{level})"  # typing 90% stores 0.9
_IS_LEVEL = f"IF(ISNUMBER({{level}}),AND({_PERCENT}>=50,{_PERCENT}<100),FALSE)"


def live_report(analysis: Analysis, placement: Placement, read: ReadAreas | None) -> LiveReport:
    """`read` gives cells of the workbook that holds the input, if the report goes there."""
    design, fit = analysis.design, analysis.fit
    assert isinstance(fit, LeastSquares)
    check_fit(design, fit)
    data = own_cells(design, read) if read and placement.beside_input else copied_cells(design)
    working = Working(Rows(design, fit, data))
    page = Page("Regression", placement, analysis.sample, analysis.notes)
    sheet = _LiveSheet(analysis, working)
    growing = [toolpak.with_long_headings_wrapped(each) if page.is_printed else each for each in sheet.row_tables()]
    page.report.tables = [*sheet.summary_tables(), *sheet.side_tables(page), *growing]
    for chart in sheet.charts():
        page.add_chart(chart)
    page.column = toolpak.SUMMARY_COLUMNS + 1
    page.add_prose(FIRST_NOTES, [note for note in analysis.notes if note not in sheet.notes_shown])
    report = page.finish(charts_below=True)
    if growing:  # the spare rows would print as blank pages
        last = growing[-1].row + fit.observations
        others = [table.end_row - 1 for table in report.tables if table.column > toolpak.SUMMARY_COLUMNS]
        charts = [chart.row + chart.rows - 1 for chart in report.charts]
        report.printed = page.covered()._replace(bottom=max([last, *others, *charts]))
    spare = working.rows.size - 1 - len(data.y.cells)
    where = "The report follows " + ("the copy of the data that comes with it" if data.copy.tables else "the data")
    report.notes.append(f"{where}, and has room for {spare:,} more {design.sample.noun}s.")
    if data.end:
        report.notes.append(f"The data end before {data.end}. To add {design.sample.noun}s, insert them before that.")
    report.copy = working.sheet()
    return LiveReport(**vars(report), data=data.copy, followed=data.followed, end=data.end)


class _LiveSheet:
    def __init__(self, analysis: Analysis, working: Working) -> None:
        self.analysis, self.rows, self.names = analysis, working.rows, working.names.seen_from_outside(WORKING)
        self.design, self.fit, self.words = analysis.design, working.rows.fit, LABELS[analysis.options.language]
        self.notes_shown: list[str] = []
        self._points = {each.name: each.values for each in self.rows.gathered_columns()}
        for row, key in enumerate(toolpak.STATISTICS, toolpak.STATISTICS_ROW + 1):
            self.names.fix(key.capitalize(), cell("", row, 1))
        for column, keys in enumerate(toolpak.ANOVA.values(), 1):
            for row, name in enumerate(keys, toolpak.ANOVA_ROW + 1):
                self.names.fix(str(name).capitalize(), cell("", row, column))
        first = toolpak.COEFFICIENTS_ROW + (1 if self.design.constant else 2)
        for term in range(len(self.fit.coefficients)):
            for column, name in enumerate(("b", "se", "t"), 1):
                self.names.fix(f"{name}{term}", cell("", first + term, column))
        self.names.fix("level", cell("", LEVEL_ROW + 1, SIDE_COLUMN))
        self.names.fix("critical", cell("", LEVEL_ROW + 1, SIDE_COLUMN + 1))

    def summary_tables(self) -> Iterator[Table]:
        changes = {
            toolpak.STATISTICS_ROW: lambda table: self._of_model(table, [list(toolpak.STATISTICS)]),
            toolpak.ANOVA_ROW: lambda table: self._of_model(table, list(toolpak.ANOVA.values())),
            toolpak.COEFFICIENTS_ROW: self._coefficients,
        }
        for table in toolpak.summary_tables(self.analysis):
            yield changes[table.row](table) if table.header else table

    def side_tables(self, page: Page) -> Iterator[Table]:
        """Beside the numbers stand the notes that stay true when the data change, and the others if they all fit."""
        rows, fit, noun = self.rows, self.fit, self.design.sample.noun
        counts = f'"Live: "&{{count}}&" {noun}s of data are used, and "&{{lost}}&" left out."'
        state = (
            f'IF({{message}}<>"","STOPPED. "&{{message}},'
            f'IF({_IS_LEVEL},{counts},"The confidence level must be from 50 to below 100."))'
        )
        now = f"Live: {fit.observations} {noun}s of data are used, and {rows.lost} left out."
        yield Table(0, SIDE_COLUMN, [[self.names.formula(state, now)]])
        critical = f"IF({_IS_LEVEL},TINV(1-{_PERCENT}/100,{{Df_residual}}),NA())"
        cells: list[list[Value]] = [[Setting(fit.confidence)], [self.names.formula(critical, fit.critical_value)]]
        looks = [Look(align="center", is_input=True), Look(NumberFormat(decimals=4), "center")]
        yield Table(LEVEL_ROW, SIDE_COLUMN, cells, ["Confidence %", "Critical t"], looks=looks)
        notes = [note for note in remarks.design_notes(self.design) if not note.startswith("Only one row")]
        lines: list[str] = []
        room = page.line_room(toolpak.SUMMARY_COLUMNS - SIDE_COLUMN)
        for note, worded in zip(notes, page.worded(notes)):
            more = wrapped(worded, room)
            if len(lines) + len(more) <= NOTES_LINES:
                lines += more
                self.notes_shown.append(note)
        if lines:
            yield text(NOTES_ROW, SIDE_COLUMN, *lines)
        others = [note for note in self.analysis.notes if note not in self.notes_shown]
        more = [line for note in page.worded(others) for line in wrapped(note, room)]
        if 0 < len(more) < NOTES_LINES - len(lines):
            self.notes_shown += others
            yield text(NOTES_ROW + len(lines), SIDE_COLUMN, FIRST_NOTES, *more, heading=HEADING)

    def row_tables(self) -> Iterator[Table]:
        if residuals := toolpak.residual_table(self.analysis, self.fit):
            formulas = ["{number}", "{predicted}", "{error}"]
            if self.design.options.standardized_residuals:
                scale = "SQRT({Ss_residual}/{Df_total})"
                formulas.append(f"IF({{Ss_residual}}>0,INDEX({{residual_all}},{{at}})/{scale},NA())")
            # The last column, if there is one more, numbers the rows of the sheet that the formulas read.
            values = [*residuals.columns[: len(formulas)], self.rows.numbers[self.rows.used]]
            formulas.append("INDEX({row_all},{at})")
            yield from self._growing("RESIDUAL OUTPUT", residuals, formulas[: len(residuals.columns)], values)
        if probabilities := toolpak.probability_table(self.analysis):
            formulas = ["{percentile}", "{ranked}"]
            yield from self._growing("PROBABILITY OUTPUT", probabilities, formulas, probabilities.columns)

    def charts(self) -> Iterator[Chart]:
        design, options, words = self.design, self.design.options, self.words
        plotted = [
            (each.column.heading, each.column.name, free_axis(each.axis_title, each.column.values, each.has_dates))
            for each in self.rows.plotted()
        ]
        is_line = len(design.columns) == 1 and not design.levels
        y_axis = free_axis(design.y_name, design.y_values, design.response.has_dates)
        for name, x, x_axis in plotted if options.residual_plots else ():
            series = [Series(self._source(x), self._source("error"))]
            residual_axis = free_axis(words["Residuals"], self.fit.residuals)
            yield Chart(words["{x}  Residual Plot"].format(x=name), x_axis, residual_axis, series)
        for name, x, x_axis in plotted if options.line_fit_plots else ():
            label, line = words["Predicted {y}"].format(y=design.y_name), "Fitted line" if is_line else None
            series = [
                Series(self._source(x), self._source("actual"), design.y_name),
                Series(self._source(x), self._source("predicted"), label, "markers", ORANGE, line),
            ]
            yield Chart(words["{x} Line Fit  Plot"].format(x=name), x_axis, y_axis, series)
        if options.normal_probability_plots:
            series = [Series(self._source("percentile"), self._source("ranked"))]
            yield Chart(words["Normal Probability Plot"], Axis(words["Sample Percentile"], 0, 100, 20), y_axis, series)

    def _of_model(self, table: Table, keys: Sequence[Sequence[str | None]]) -> Table:
        formulas = _MODEL | {
            "df_regression": _checked(str(self.fit.df_regression)),
            "df_total": "{Observations}-1" if self.fit.constant else "{Observations}",
        }
        columns = [
            [self.names.formula(formulas[key], value) if key else None for key, value in zip(column, values)]
            for column, values in zip(keys, table.columns[1:])
        ]
        return replace(table, columns=[table.columns[0], *columns])

    def _coefficients(self, table: Table) -> Table:
        fixed = 0 if self.design.constant else 1  # the ToolPak's row for an intercept of 0
        columns = [table.columns[0]]
        for formula, values in zip(_TERMS, table.columns[1:]):
            live = (self.names.formula(formula.replace("#", str(at)), each) for at, each in enumerate(values[fixed:]))
            columns.append([*values[:fixed], *live])
        level = f'"&IFERROR(IF(ROUND({_PERCENT},1)={_PERCENT},FIXED({_PERCENT},1),{_PERCENT}),"?")&"'
        limits = [
            self.names.formula('"' + self.words[label].format(level=level) + '"', now)
            for label, now in zip(("Lower {level}%", "Upper {level}%"), table.header[-2:])
        ]
        return replace(table, columns=columns, header=[*table.header[:-2], *limits])

    def _growing(self, title: str, table: Table, formulas: Sequence[str], values: Sequence[Any]) -> Iterator[Table]:
        """It has rows to spare, which look blank, and so no line at its foot."""
        blanks = [""] * (self.rows.size - 1 - self.fit.observations)
        columns = [
            self.names.filled_down(f'IF({{number}}>{{shown}},"",{formula})', np.asarray(now).tolist() + blanks)
            for formula, now in zip(formulas, values)
        ]
        yield text(table.row - 2, table.column, self.words[title])
        yield replace(table, columns=columns, last_style=PLAIN)

    def _source(self, name: str) -> Source:
        area: Area = self.names.places[f"{name}_all"].area
        return Source(Home.COPY, area, self._points[name])

"""The tables that `--diagnostics` adds to the ToolPak's report."""

from xlregress.analyses.run import Analysis
from xlregress.design.equation import short_equation
from xlregress.estimators.base import EQUATION_DIGITS
from xlregress.estimators.ols.fit import OlsFit
from xlregress.estimators.section import Columns, Section
from xlregress.report.additions import LONGEST_LABEL, row_labels
from xlregress.report.model_tables import add_checks, add_covariances, add_model_diagnostics, add_term_diagnostics
from xlregress.report.page import Page
from xlregress.sheet.layout import Table
from xlregress.sheet.lettering import text_width

WIDEST_NAMES = 50  # beside a wider first column, the rows' statistics would not fit on a page


def rows_stand_apart(page: Page, analysis: Analysis) -> bool:
    """Whether their diagnostics need columns of their own: to share the title row, or to fit on a page."""
    if not page.is_printed or page.title_row:
        return page.is_printed
    labels = row_labels(analysis.sample, analysis.design.used.nonzero()[0]).get("label", ())
    return max([page.report.column_widths().get(page.column, 0), *map(text_width, labels)]) > WIDEST_NAMES


def add_row_diagnostics(page: Page, analysis: Analysis, apart_at: int | None = None) -> tuple[Table, list[str]]:
    """Returns the table and its columns' keys. `apart_at` is the row for its header, if it stands apart."""
    statistics = {key: values for key, values in analysis.table("rows").items() if key != "standard_residual"}
    columns: Columns = {**row_labels(analysis.sample, analysis.design.used.nonzero()[0]), **statistics}
    section = Section("rows", "ROW DIAGNOSTICS", columns, {"row": analysis.sample.noun.title()})
    if page.is_printed:
        page.grid = page.grid._replace(first=LONGEST_LABEL + 3, has_wide_first=False)
    table = page.section_table(section)
    placed = page.place_beyond_charts(section.title, table, apart_at) if apart_at else page.place(section.title, table)
    return placed, list(columns)


def add_reading(page: Page, analysis: Analysis, fit: OlsFit) -> None:
    page.add_prose("READING THE RESULT", analysis.reading)
    add_checks(page, analysis)
    page.add_lines("FITTED EQUATION", page.equation_lines(short_equation(analysis.design, fit, EQUATION_DIGITS)))


def add_diagnostics(page: Page, analysis: Analysis, fit: OlsFit) -> None:
    add_model_diagnostics(page, analysis, fit.keys("model", False))
    add_term_diagnostics(page, analysis)
    add_covariances(page, analysis)

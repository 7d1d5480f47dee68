"""A result as a page, as Markdown or LaTeX, and as charts."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from xlregress.analyses.comparison import ModelComparison
from xlregress.analyses.run import Analysis
from xlregress.api.data_arguments import Inputs
from xlregress.api.saving import check_is_no_input
from xlregress.options import flag
from xlregress.options.spelling import as_fields
from xlregress.report.export import web_page
from xlregress.report.export.document import Block, Document, Heading, Paragraph, blocks_of, long_tables_apart, one_line
from xlregress.report.export.latex import as_latex
from xlregress.report.export.markdown import as_markdown
from xlregress.report.export.paper import paper_blocks
from xlregress.report.export.picture import Picture
from xlregress.sheet.layout import Chart, Placement, Report
from xlregress.support.errors import InputError
from xlregress.support.safe_files import check_target, write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from xlregress.api.result import Result

WRITERS = {"html": web_page.as_page, "markdown": as_markdown, "latex": as_latex}
MOST_ROWS, MOST_NOTEBOOK_ROWS = 10_000, 60
LONG_TABLE = 12  # rows; a longer one with a line for each row of the data comes after the charts
INSTALL = 'pip install "xlregress[plot]"'


def export(result: "Result", inputs: Inputs, kind: str, path: Path | None, force: bool) -> tuple[str, list[str]]:
    """The text, which is also saved if there is a path, and the notes."""
    for name in ("live", "what_if"):
        if getattr(result.options, name):
            raise InputError(f"{flag(name)} makes formulas, which need a workbook. Write an .xlsx file instead.")
    if path:
        check_is_no_input(path, inputs)
        check_target(path, force)
    document = _document(result, MOST_ROWS, with_charts=kind == "html")
    text = WRITERS[kind](document)
    if path:
        write_bytes(path, text.encode())
    if document.charts and not web_page.can_draw_for_word():
        document.notes.append(f"Browsers show the page's charts. For Word to show them too, first {INSTALL}.")
    return text, document.notes


def for_notebook(result: "Result") -> str:
    return web_page.as_fragment(_document(result, MOST_NOTEBOOK_ROWS, with_charts=True))


def plot(result: "Result") -> "Figure":
    try:
        from xlregress.report.export.figures import figure_of
    except ModuleNotFoundError as error:
        raise InputError(f"plot() needs matplotlib. Add it with: {INSTALL}") from error
    if not (charts := _standing_alone(report := _with_charts(result))):
        raise InputError("This result has no charts. Those of regress, describe and curves have.")
    return figure_of([Picture.of(chart, report.date_1904) for chart in charts])


def _with_charts(result: "Result") -> Report:
    """A fit that asks for no chart gets those of its summary."""
    report = result.report(Placement(is_paged=False))
    if not report.charts and isinstance(result.analysis, Analysis) and not result.options.summary:
        try:
            report.charts = result.with_options(summary=True, live=False).report(Placement(is_paged=False)).charts
        except InputError:  # one of its options does not go with a summary
            return report
    return report


def _standing_alone(report: Report) -> list[Chart]:
    """Away from its table, the chart of the terms is worth its room only if it has several to compare."""

    def terms(chart: Chart) -> int:
        return sum(len(each.x.values) for each in chart.series if each.look == "markers")

    return [chart for chart in report.charts if not chart.row_names or terms(chart) > 1]


def _document(result: "Result", most_rows: int, with_charts: bool) -> Document:
    analysis, read = result.analysis, result.read
    is_summary = isinstance(analysis, Analysis) and (result.options.summary or not analysis.has_toolpak_layout)
    drawn = _with_charts(result) if with_charts or is_summary else result.report()
    report = result.report() if with_charts and not is_summary else drawn
    notes = list(drawn.notes if with_charts else analysis.notes)
    title = f"{report.name} of {read.y}" if read.y else report.name
    if is_summary:
        # The charts follow its first page. That has its own title and notes, and a last line about the sheet.
        first = [table for table in report.tables if table.row < report.page_rows - 1]
        rest = [table for table in report.tables if table.row >= report.page_rows]
        heading, *blocks = blocks_of(first, most_rows)
        title = heading.text if isinstance(heading, Heading) else title
        blocks = blocks if with_charts else [heading, *blocks]
    else:
        first, rest = long_tables_apart(report.tables, max(read.rows_used, LONG_TABLE))
        blocks = blocks_of(first, most_rows)
        if isinstance(analysis, ModelComparison):
            # A page goes to a reader, but a paper draws its own conclusions.
            findings = [Paragraph(one_line(as_fields(each))) for each in analysis.reading] if with_charts else []
            title, blocks, rest = f"Models of {read.y}", [*findings, *paper_blocks(analysis)], []
        blocks += _section("NOTES", list(map(as_fields, notes)))
    appendix = [*blocks_of(rest, most_rows), *_section("DATA", str(read).splitlines() if with_charts else [])]
    if any(len(table.columns[0]) > most_rows for table in report.tables):
        notes.append(f"A table shows only its first {most_rows:,} rows. A workbook holds them all.")
    charts = _standing_alone(drawn) if with_charts else []
    return Document(one_line(title), blocks, charts, appendix, report.date_1904, notes)


def _section(title: str, sentences: Sequence[str]) -> list[Block]:
    return [Heading(title), *(Paragraph(one_line(each), is_small=True) for each in sentences)] if sentences else []

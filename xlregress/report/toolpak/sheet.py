"""The whole report of a regression: the ToolPak's blocks, the notes beside them, and our additions."""

from xlregress.analyses.effects import fitted_plots
from xlregress.analyses.run import Analysis
from xlregress.estimators.ols.fit import OlsFit
from xlregress.report.additions import add_forecasts, add_sections, plots_asked_for
from xlregress.report.chart_data import Plotter, data_columns
from xlregress.report.dressing import BELOW_TOOLPAK, BESIDE_TOOLPAK, for_names
from xlregress.report.model_tables import CHECKS, add_hand_calculations
from xlregress.report.page import Page
from xlregress.report.shapes import plot_chart
from xlregress.report.toolpak import tables as toolpak
from xlregress.report.toolpak.charts import add_probability_plot, add_residual_and_fit_plots
from xlregress.report.toolpak.diagnostic_charts import add_diagnostic_charts
from xlregress.report.toolpak.diagnostics import add_diagnostics, add_reading, add_row_diagnostics, rows_stand_apart
from xlregress.report.what_if_block import add_what_if
from xlregress.sheet.address import SHEET_ROWS
from xlregress.sheet.layout import Placement, Report, Table, text
from xlregress.sheet.lettering import wrapped
from xlregress.sheet.printing import LONG_TABLE, PAGE_DIGITS
from xlregress.sheet.toolpak_labels import LABELS

# The empty area right of Regression Statistics.
NOTES_COLUMN, NOTES_LINES, NARROWEST_NOTES = 3, 9, 60
ROWS_IN_SIGHT = 30


def toolpak_report(analysis: Analysis, placement: Placement | None) -> Report:
    fit = analysis.fit
    assert isinstance(fit, OlsFit)
    options, page = analysis.options, Page("Regression", placement, analysis.sample, analysis.notes)
    report, words = page.report, LABELS[analysis.options.language]
    report.tables = toolpak.summary_tables(analysis)
    page.row, names_width = report.tables[-1].end_row + 3, report.tables[-1].widths[0]
    residuals, probabilities = toolpak.residual_table(analysis, fit), toolpak.probability_table(analysis)
    for title, table in (("RESIDUAL OUTPUT", residuals), ("PROBABILITY OUTPUT", probabilities)):
        if table:
            shown = toolpak.with_long_headings_wrapped(table) if page.is_printed else table
            report.tables += [text(table.row - 2, table.column, words[title]), shown]
            page.row, page.column = 0, toolpak.SUMMARY_COLUMNS + 1  # below these, additions would be out of sight
    if placement and not page.is_on_users_sheet:
        grid = BESIDE_TOOLPAK if page.column else BELOW_TOOLPAK
        # The long headings of the diagnostics widen the columns.
        page.grid = for_names(grid if options.diagnostics else grid._replace(columns=12), names_width)
    if page.is_printed and page.column and fit.observations >= LONG_TABLE:
        page.title_row = toolpak.rows_header(analysis)
    free_row = toolpak.rows_header(analysis) if page.column else page.row - 1
    if analysis.what_if and placement:
        add_what_if(page, analysis, analysis.what_if, toolpak.slope_cells(analysis), toolpak.SCATTER_CELL)
    if options.diagnostics:
        add_reading(page, analysis, fit)
    add_forecasts(page, analysis)
    if options.diagnostics:
        add_diagnostics(page, analysis, fit)
    add_sections(page, analysis, left_out=[CHECKS])
    if options.diagnostics:
        add_hand_calculations(page, analysis)
    if not placement:
        if options.diagnostics:
            add_row_diagnostics(page, analysis)
        return page.finish()
    has_x_plots = options.residual_plots or options.line_fit_plots
    plotter = _plotter(page, analysis, fit) if has_x_plots or probabilities or options.diagnostics else None
    if plotter and residuals and has_x_plots:
        add_residual_and_fit_plots(plotter, analysis.design, fit, residuals)
    if plotter and probabilities:
        add_probability_plot(plotter, analysis, probabilities)
    plots = plots_asked_for(analysis)
    if options.diagnostics:
        plots += [*fitted_plots(analysis.design, fit), *analysis.estimator.plots(analysis.design, fit)]
    for plot in plots:
        page.add_chart(plot_chart(page, plot))
    apart_at = free_row if options.diagnostics and rows_stand_apart(page, analysis) else None
    if apart_at:
        report.notes.append(f"The diagnostics of each {analysis.sample.noun} lie to the right of the charts.")
    _add_notes(page, names_width)
    if plotter and options.diagnostics:
        add_diagnostic_charts(plotter, analysis.design, fit, *add_row_diagnostics(page, analysis, apart_at))
        return page.finish()
    # Right of a wide table of forecasts, charts would be further out of sight than below a short one.
    return page.finish(charts_below=page.column > 0 and page.row <= ROWS_IN_SIGHT)


def _plotter(page: Page, analysis: Analysis, fit: OlsFit) -> Plotter:
    design, options = analysis.design, analysis.options
    tails = [fit.residuals, *([fit.cooks_distance] if options.diagnostics else [])]
    plotter = Plotter(page, data_columns(design), tails)
    copies, count = plotter.copies, len(design.x)
    needs_other_rows = analysis.forecasts or analysis.holdout or analysis.groups
    if copies and design.is_plain and not needs_other_rows and copies[0].height <= SHEET_ROWS:
        page.report.copied = {"y": copies[:1], "x": copies[1 : count + 1], "weights": copies[count + 1 :]}
    return plotter


def _add_notes(page: Page, names_width: float) -> None:
    """Those that do not fit beside the summary follow the additions."""
    width = page.line_room(toolpak.SUMMARY_COLUMNS - NOTES_COLUMN)
    if page.is_printed:  # long names narrow the columns that the notes run across
        width = min(width, max(PAGE_DIGITS - names_width - 32, NARROWEST_NOTES))
    notes = [wrapped(note, width) for note in page.worded(page.report.notes)]
    fitting = len(notes)
    while sum(map(len, notes[:fitting])) + (fitting < len(notes)) > NOTES_LINES:
        fitting -= 1
    lines = [line for note in notes[:fitting] for line in note]
    if fitting < len(notes):
        lines.append(f"See MORE NOTES, {'to the right' if page.column else 'below'}.")
        page.add_prose("MORE NOTES", page.report.notes[fitting:])
    if lines:
        page.report.tables.append(Table(0, NOTES_COLUMN, [lines]))

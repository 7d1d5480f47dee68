"""The report of any estimator: a page for a reader, and below it the fit's tables, sections and plots in full."""

from dataclasses import replace

from xlregress.analyses.run import Analysis
from xlregress.estimators.section import Section
from xlregress.options import OPTIONS, TOOLPAK_OUTPUTS, Options
from xlregress.report.additions import add_further_results, labelled_rows
from xlregress.report.model_tables import (
    add_covariances,
    add_hand_calculations,
    add_model_diagnostics,
    add_term_diagnostics,
)
from xlregress.report.page import Page
from xlregress.report.summary import wording
from xlregress.report.summary.sheet import Shown, SummaryPage
from xlregress.report.what_if_block import add_what_if
from xlregress.sheet.layout import Placement, Report

# With any of these, more than the first page is printed.
_GROUPS_WITH_TABLES = ("Selection",)
_OPTIONS_WITH_TABLES = (*TOOLPAK_OUTPUTS, "diagnostics", "tests", "break_at", "what_if", "suggest_powers")
_COLUMNS_OFF_THE_PAGE = 40


def standard_report(analysis: Analysis, placement: Placement | None, prints_more: bool = False) -> Report:
    page = Page("Regression", placement, analysis.sample, analysis.notes, analysis.fit)
    if not placement:
        _add_for_a_screen(page, analysis)
        return page.finish()
    prints_more = prints_more or _asks_for_tables(analysis.options)
    summary = SummaryPage(page, analysis, prints_more)
    shown = summary.add()
    if shown.may_lack_a_caution and not prints_more:  # further pages are better than a lost caution
        return standard_report(analysis, placement, prints_more=True)
    if not prints_more:  # no edge of the paper parts the tables below the page
        page.grid = page.grid._replace(columns=max(page.grid.columns, _COLUMNS_OFF_THE_PAGE))
    if analysis.what_if:
        add_what_if(page, analysis, analysis.what_if)
    page.add_text("MORE FINDINGS", shown.more_findings)
    page.add_text("MORE NOTES", shown.more_notes)
    _add_details(page, analysis, shown)
    summary.charts.add_the_rest()
    _add_rows(page, analysis)
    summary.close(shown)
    return page.finish()


def _add_for_a_screen(page: Page, analysis: Analysis) -> None:
    page.add_prose(f"{analysis.estimator.title.upper()} OF {analysis.design.y_name}", wording.findings(analysis))
    is_rounded = page.report.is_rounded = analysis.options.summary
    if is_rounded and analysis.equation:
        page.add_lines("FITTED EQUATION", page.equation_lines(*wording.equations(analysis)))
    _add_details(page, analysis, Shown(equation=is_rounded))
    _add_rows(page, analysis)


def _add_details(page: Page, analysis: Analysis, shown: Shown) -> None:
    options, terms = analysis.options, analysis.table("terms", diagnostics=False)
    if analysis.equation and not shown.equation:
        page.add_lines("FITTED EQUATION", page.equation_lines(analysis.equation))
    if len(terms["name"]) and not shown.terms:
        title = f"COEFFICIENTS, WITH {options.confidence:g}% LIMITS" if "lower" in terms else "COEFFICIENTS"
        page.add_columns(f"ALL {title}" if page.placement else title, terms)
    if not page.placement:
        page.add_values("FIT", model := analysis.table("model", diagnostics=False))
        shown = replace(shown, model=list(model))
    add_further_results(page, analysis, shown.sections)
    if options.diagnostics or not analysis.has_toolpak_layout:
        add_model_diagnostics(page, analysis, shown.model)
    if options.diagnostics:
        add_term_diagnostics(page, analysis)
        add_covariances(page, analysis)
        add_hand_calculations(page, analysis)


def _add_rows(page: Page, analysis: Analysis) -> None:
    if analysis.options.diagnostics or any(getattr(analysis.options, name) for name in TOOLPAK_OUTPUTS):
        rows = labelled_rows(page, analysis)
        page.add_section(Section("rows", "ROWS", rows, {"row": analysis.sample.noun.title()}))


def _asks_for_tables(options: Options) -> bool:
    given = options.settings().keys() & OPTIONS.keys()
    return any(name in _OPTIONS_WITH_TABLES or OPTIONS[name].group in _GROUPS_WITH_TABLES for name in given)

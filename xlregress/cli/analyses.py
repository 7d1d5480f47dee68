"""The commands that analyse data: each gathers its options, calls the Python API and delivers the result."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import xlregress
from xlregress.cli.console import as_json_text, progress, say
from xlregress.cli.flags import AnalysisCommand

if TYPE_CHECKING:
    from xlregress.api.result import Result

_TEXT_KINDS = {".html": "html", ".htm": "html", ".md": "markdown", ".tex": "latex"}


@click.command(cls=AnalysisCommand, tools=["fit", "each_x"])
def fit(each_x: bool, predict: tuple[str, ...], **given: Any) -> None:
    """Fit a regression and give the ToolPak's report.

    INPUT is a workbook, a CSV file, or - for standard input. A REF is a column heading, a range such as
    B1:B24, 'My data'!B:D, a defined name, or a table's column such as Sales[Price].
    """
    deliver(xlregress.each_x if each_x else xlregress.regress, predict="\n".join(predict) or None, **given)


@click.command(cls=AnalysisCommand, tools=["describe"])
def describe(**given: Any) -> None:
    """Summarise variables, with their correlations and charts.

    Without -x it takes every numeric column of the first table.
    """
    deliver(xlregress.describe, **given)


@click.command(cls=AnalysisCommand, tools=["curves"])
def curves(**given: Any) -> None:
    """Compare six curves through one X, and suggest powers."""
    deliver(xlregress.curves, **given)


@click.command(cls=AnalysisCommand, tools=["compare"])
def compare(**given: Any) -> None:
    """Set models side by side on the same rows."""
    deliver(xlregress.compare, **given)


def deliver(
    tool: Callable[..., "Result"],
    source: str,
    as_json: bool,
    output: Path | None,
    new_sheet: str | None,
    output_range: str | None,
    in_place: bool,
    force: bool,
    **given: Any,
) -> None:
    from xlregress.api.saving import IS_THE_INPUT, check_destination
    from xlregress.support.safe_files import Origin, check_target

    adds = new_sheet is not None or output_range is not None
    writes = bool(output or in_place) or adds
    kind = _TEXT_KINDS.get(output.suffix.lower()) if output else None
    if kind and adds:
        raise xlregress.InputError("--new-sheet and --output-range need a workbook. End the name of -o in .xlsx.")
    if given.get("live") and not writes:
        raise xlregress.InputError("--live makes formulas, which need a workbook. Add -o report.xlsx.")
    if writes:
        check_destination(output, new_sheet, output_range, bool(in_place))
    if output and output.suffix.lower() in (".doc", ".docx", ".pdf"):
        raise xlregress.InputError("End the name of -o in .html, which Word opens and a browser prints, or in .xlsx.")
    if output and not adds and source != "-" and Origin.of(source).is_at(output):
        raise xlregress.InputError(IS_THE_INPUT.format(output))
    if output:
        check_target(output, force)
    if source == "-" and sys.stdin is None:
        raise xlregress.InputError("Standard input is closed. Name a file instead of -.")
    data = sys.stdin.buffer if source == "-" else source
    with progress(f"Reading and fitting {Path(source).name}") as stage:
        result = tool(data=data, **{name: value for name, value in given.items() if value not in (None, ())})
        stage("Writing the report")
        notes = result.analysis.notes
        shown = as_json_text(result.to_dict()) if as_json else None if writes else result.as_text()
        if kind:
            notes = result.export(kind, output, bool(force))[1]
        elif writes:
            where = {"new_sheet": new_sheet, "output_range": output_range}
            notes = result.to_excel(output, in_place=bool(in_place), force=bool(force), **where).notes
    if shown is not None:
        click.echo(shown)
    elif writes:
        for line in str(result.read).splitlines():
            say(line)
    for note in notes:
        say(f"Note: {note}")
    if writes:
        say(f"Wrote {output or source}")
    if given.get("what_if") and not writes:
        say("The what-if block is made only in a workbook. Give -o report.xlsx to get it.")
    has_charts = writes and kind in (None, "html")
    if not has_charts and any(given[name] for name in given if name.endswith("_plots") or name == "all"):
        say("Charts are drawn only in a workbook or a page. Give -o report.xlsx or -o report.html to get them.")


COMMANDS = [fit, describe, curves, compare]

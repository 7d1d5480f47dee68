"""The tables that any fit's report may have after its coefficients, in the order in which they are read."""

from collections.abc import Collection

import numpy as np

from xlregress.analyses.effects import group_plots
from xlregress.analyses.run import Analysis
from xlregress.data.sample import Sample
from xlregress.estimators.section import Columns, Plot, Section
from xlregress.report.page import Page, as_cells
from xlregress.report.precision import MOST_ROWS_APART, common_format, given_format, numbers_in
from xlregress.sheet.layout import Formats
from xlregress.sheet.lettering import shortened
from xlregress.sheet.printing import LONG_TABLE
from xlregress.support.arrays import Ints

LONGEST_LABEL, MOST_LABELLED = 64, 10_000


def add_further_results(page: Page, analysis: Analysis, left_out: Collection[str] = ()) -> None:
    add_forecasts(page, analysis)
    add_sections(page, analysis, left_out)


def add_sections(page: Page, analysis: Analysis, left_out: Collection[str] = ()) -> None:
    """`left_out` are the keys of those that the report has already."""
    if analysis.holdout:
        page.add_values("ERROR ON THE ROWS HELD OUT", analysis.holdout)
    sections = [*analysis.sections, *(analysis.groups.sections() if analysis.groups else ())]
    # The longest goes last, where it hides no other and printed pages can repeat its header.
    for section in sorted(sections, key=lambda each: max(_length(each), LONG_TABLE)):
        if section.key == "holdout_rows":
            section = section._replace(
                columns={**_new_labels(page, analysis.sample, section.columns), **section.columns}
            )
        if page.is_printed and page.grid.is_fixed:
            section = with_changes_in_names(section)
        if section.key not in left_out and _length(section):
            page.add_section(_without_empty_columns(section), _formats_of(section))


def with_changes_in_names(section: Section) -> Section:
    """A summary's page has only one column that is wide enough for words."""
    if section.key != "marginal_effects" or "change" not in section.columns:
        return section
    columns = dict(section.columns)
    columns["name"] = [f"{name}, {change}" for name, change in zip(columns["name"], columns.pop("change"))]
    return section._replace(columns=columns)


def labelled_rows(page: Page, analysis: Analysis) -> Columns:
    """The rows' statistics after their labels, unless those would make the table wider than a summary's page."""
    columns, grid = analysis.table("rows"), page.grid
    if page.is_printed and len(columns) >= grid.columns:
        return columns
    room = grid.first - 2 if page.is_printed else LONGEST_LABEL
    return {**row_labels(analysis.sample, analysis.design.used.nonzero()[0], room), **columns}


def row_labels(sample: Sample, places: Ints, room: float = LONGEST_LABEL) -> Columns:
    """A column of what these rows are called, if they have names or dates and are not too many to read."""
    if len(places) > MOST_LABELLED or not (labels := sample.labels(places)):
        return {}
    return {"label": [shortened(each, room) if 2 * len(each) > room else each for each in labels]}


def _new_labels(page: Page, sample: Sample, columns: Columns) -> Columns:
    """For a table of the sample's own rows, unless its dates name them already."""
    if not page.is_printed or page.grid.is_fixed:
        return {}
    named = row_labels(sample, np.searchsorted(sample.rows, columns["row"]))
    return {} if any(isinstance(each, list) and each == named.get("label") for each in columns.values()) else named


def _length(section: Section) -> int:
    return max(map(len, section.columns.values()), default=0)


def _without_empty_columns(section: Section) -> Section:
    filled = {key: values for key, values in section.columns.items() if any(each is not None for each in values)}
    return section._replace(columns=filled)


def _formats_of(section: Section) -> dict[str, Formats]:
    """A calibration's Y are as they were typed, and its X and their limits look alike."""
    if section.key != "calibration" or "y" not in section.columns:
        return {}
    numbers = {key: numbers_in(values) for key, values in section.columns.items()}
    alike = [key for key in ("x", "lower", "upper") if key in numbers]
    shared = common_format("", np.concatenate([numbers[key] for key in alike]))
    return {"y": given_format(numbers["y"]), **dict.fromkeys(alike, shared)}


def plots_asked_for(analysis: Analysis) -> list[Plot]:
    return [*analysis.forecast_plots, *(group_plots(analysis.groups) if analysis.groups else ())]


def add_forecasts(page: Page, analysis: Analysis) -> None:
    if not (forecasts := analysis.forecasts) or not forecasts.results:
        return
    labels = {f"x {index}": name for index, name in enumerate(forecasts.given)}
    given = dict(zip(labels, forecasts.given.values()))
    leading = {key: forecasts.shown[key] for key in ("row", "group", "time") if key in forecasts.results}
    if analysis.options.predict_rows or analysis.options.predict_blanks:
        leading = {**_new_labels(page, analysis.sample, {**leading, **given}), **leading}
    # A summary's page may part the table, and then keeps the forecast with its limits.
    first = ("predicted", "lower", "upper") if page.grid.is_fixed and page.grid.wraps else ()
    main = {key: forecasts.results[key] for key in first if key in forecasts.results}
    columns = {**leading, **given, **main, **forecasts.shown}
    if not any(columns["row"]):  # periods ahead have no rows
        del columns["row"]
    labels |= {"lower": "Lower, Single", "upper": "Upper, Single", "standard_error": "Error of Mean"}
    labels |= {f"repeats_{end}": f"{end.title()}, Mean of {analysis.options.repeats}" for end in ("lower", "upper")}
    has_limits = any(key.endswith("lower") for key in columns)
    title = f"FORECASTS, WITH {analysis.options.confidence:g}% LIMITS" if has_limits else "FORECASTS"
    formats = {key: given_format(numbers_in(as_cells(values))) for key, values in given.items()}
    is_short = "row" in columns and len(columns["row"]) <= MOST_ROWS_APART
    if page.is_printed and not page.grid.is_fixed and given and is_short and len(columns) > page.grid.columns:
        # Parted anywhere else, a lower limit would lose its upper one.
        results = {key: values for key, values in columns.items() if key not in given}
        page.add_section(Section("forecasts", title, results, labels))
        title, columns = "THE X OF THESE FORECASTS", {**leading, **given}
    page.add_section(Section("forecasts", title, columns, labels), formats)

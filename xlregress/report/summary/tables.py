"""The small tables of the summary page: the fit, the checks and the unusual rows."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from xlregress.analyses.effects import is_on_the_scale_of_y
from xlregress.analyses.run import Analysis
from xlregress.estimators.section import Columns, Section, plain, to_records
from xlregress.report.model_tables import CHECKS, tests_in
from xlregress.report.page import Page, as_cells
from xlregress.report.precision import given_format, table_formats
from xlregress.sheet.layout import Column, Look, Table
from xlregress.sheet.lettering import shortened
from xlregress.sheet.number_formats import NumberFormat
from xlregress.stats.fit import Fit

MOST_STATISTICS, MOST_CHECKS = 6, 6
_OF_THE_WHOLE = ("likelihood_ratio",)
FOR_EXPERTS = ("f", "likelihood_ratio", "deviance", "objective", "gcv", "cv_mse")  # they wait below the page
SHORT_LABELS = {"likelihood_ratio_p": "Overall P-value", "accuracy": "Classified Rightly"}
HEADINGS = {
    "coefficient": "Coefficient",
    "standard_error": "Std. Error",
    "extrapolated": "Outside the Data",
    "r_square_lost": "R Square Lost",
    "standardized_coefficient": "Per SD",
}


def with_blanks(table: Table) -> Table:
    """In place of #N/A, which would puzzle a reader. The notes say why a value is missing."""
    columns = [
        [None if isinstance(each, float) and math.isnan(each) else each for each in values] for values in table.columns
    ]
    return replace(table, columns=columns)


def fit_statistics(analysis: Analysis) -> dict[str, Any]:
    """The fit's own choice, and then those that only its estimator has."""
    model = analysis.table("model", diagnostics=False)
    keys = ["observations", *analysis.fit.headline]
    if not analysis.has_toolpak_layout:
        checks = [key for key in tests_in(model) if key not in _OF_THE_WHOLE]
        is_technical = ("df_", "ss_", "ms_", "null_", "log_likelihood", "aic", "bic", *checks)
        keys += [key for key in model if not key.startswith(is_technical) and np.isscalar(model[key])]
    keys = [key for key in dict.fromkeys(keys) if key in model and key not in FOR_EXPERTS]
    keys = [key for key in keys if plain(model[key]) is not None]
    if len(keys) > MOST_STATISTICS:
        keys = [key for key in keys if f"{key}_p" not in keys]
    return {key: model[key] for key in keys[:MOST_STATISTICS]}


def doubted_assumptions(analysis: Analysis) -> list[str]:
    checks = (to_records(each.columns) for each in analysis.sections if each.key == CHECKS)
    return [each["assumption"] for each in next(checks, []) if each["in_doubt"]]


def check_table(page: Page, analysis: Analysis, room: float) -> Table | None:
    """The estimator's verdicts, which its findings agree with, and otherwise the tests among its statistics."""
    if own := next((each for each in analysis.sections if each.key == CHECKS), None):
        header = ["Adjusted P", "CHECKS" + "".join(own.title.partition(",")[1:])]
        checks = _verdicts(own, analysis.fit.significance_level)
    else:
        header, checks = ["P-value", "CHECKS"], _tests(page, analysis.fit)[:MOST_CHECKS]
    if not checks:
        return None
    columns: list[Column] = [[p_value for p_value, _ in checks], [shortened(text, room) for _, text in checks]]
    looks = [Look(NumberFormat("p-value", 3), "right"), Look(align="left", indent=1)]
    return replace(page.table(header, columns), looks=looks)


def _verdicts(section: Section, level: float) -> list[tuple[float, str]]:
    def verdict(check: dict[str, Any]) -> str:
        return "IN DOUBT" if check["in_doubt"] else "borderline" if check["p_value"] < level else "no clear fault"

    checks = to_records(section.columns)
    return [(each["p_value"], f"{each['assumption']}: {verdict(each)} ({each['test']})") for each in checks]


def _tests(page: Page, fit: Fit) -> list[tuple[float, str]]:
    model = fit.table("model")
    return [
        (p_value, f"{page.label(key)}: {'' if p_value < fit.significance_level else 'not '}significant")
        for key in tests_in(model)
        if key not in _OF_THE_WHOLE and not math.isnan(p_value := model[f"{key}_p"])
    ]


def unusual_row_table(page: Page, analysis: Analysis, found: Columns, most: int, room: float) -> Table | None:
    design, fit = analysis.design, analysis.fit
    if not len(rows := found.get("row", ())[:most]):
        return None
    noun = analysis.sample.noun.title()
    places = np.searchsorted(design.rows, rows)
    labels = found.get("label", [""] * len(rows))
    names = [shortened(label, room) or f"{noun} {row}" for label, row in zip(labels, rows)]
    columns: dict[str, Any] = (
        {"name": names, "row": as_cells(np.asarray(rows))} if "label" in found else {"name": names}
    )
    outcomes, y = design.sample.y.outcomes, design.y_values[places]
    columns["actual"] = [shortened(outcomes[int(code)], page.grid.other - 1) for code in y] if outcomes else y
    if "probabilities" in fit.keys("rows"):  # of a Y with levels, of which the likeliest is predicted
        columns["predicted"] = [shortened(each, page.grid.other - 1) for each in fit.value("rows", "predicted")[places]]
    elif is_on_the_scale_of_y(design, fit) or ("predicted" in fit.keys("rows") and len(outcomes) == 2):
        columns["predicted"] = as_cells(np.asarray(fit.value("rows", "predicted"))[places])
    if "why" in found:
        columns["why"] = list(found["why"][: len(rows)])
    formats = table_formats(columns)
    typed = None if outcomes or abs(y).max() >= 1e7 else given_format(y)
    if typed and typed.kind != "scientific" and typed.decimals < 4:
        formats["actual"] = typed
    header = [noun if key == "row" else page.label(key) or None for key in columns]
    if not outcomes and design.y_name != design.explained_name:
        header = [f"{each}, Fitted Scale" if each in ("Actual", "Predicted") else each for each in header]
    return page.table(header, list(columns.values()), list(formats.values()))

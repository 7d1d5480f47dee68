"""The tables of `--diagnostics` that both layouts have."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from xlregress.analyses.hand_calculations import hand_calculations
from xlregress.analyses.run import Analysis
from xlregress.estimators.section import Section
from xlregress.report.page import Page
from xlregress.report.precision import common_format, given_format
from xlregress.sheet.layout import Column, Formats
from xlregress.sheet.number_formats import NumberFormat
from xlregress.stats.fit import Inference

CHECKS = "assumptions"  # the key of a section with an assumption, a test, its p_value and in_doubt


def add_checks(page: Page, analysis: Analysis) -> None:
    for section in analysis.sections:
        if section.key == CHECKS:
            page.add_section(section)


def tests_in(model: Mapping[str, Any]) -> list[str]:
    return [key for key in model if f"{key}_p" in model]


def add_model_diagnostics(page: Page, analysis: Analysis, shown: Collection[str]) -> None:
    """The model's statistics but those that are `shown` already, with each test and its p-value in one row."""
    model = {key: value for key, value in analysis.table("model").items() if key not in shown}
    tests = tests_in(model)
    if others := {key: each for key, each in model.items() if key.removesuffix("_p") not in tests}:
        page.add_values("MODEL DIAGNOSTICS" if analysis.options.diagnostics else "MORE ON THE FIT", others)
    # A test that these data do not allow gets a note, if it is worth one.
    if tests := [key for key in tests if np.isfinite(model[key])]:
        columns = {
            "name": list(map(page.label, tests)),
            "statistic": [model[key] for key in tests],
            "p_value": [model[f"{key}_p"] for key in tests],
        }
        formats = {"statistic": [common_format("r", np.array([model[key]], float)) for key in tests]}
        has_verdicts = any(each.key == CHECKS for each in analysis.sections)
        title = "EACH TEST ALONE, ON ALL THE ROWS AND NOT ADJUSTED" if has_verdicts else "TESTS OF THE FIT"
        page.add_section(Section("", title, columns), formats)


def add_term_diagnostics(page: Page, analysis: Analysis) -> None:
    """For the terms that are slopes."""
    fit = analysis.fit
    slopes = (analysis.estimator.term_columns(analysis.design, fit) >= 0).nonzero()[0].tolist()
    terms = {key: values for key, values in analysis.table("terms").items() if key not in fit.keys("terms", False)}
    if "elasticity" in terms:  # a level has none, so nothing is missing there
        columns = analysis.estimator.term_columns(analysis.design, fit).tolist()
        is_level = [at >= 0 and set(analysis.design.columns[at].levels) != {None} for at in columns]
        terms["elasticity"] = [None if level else each for level, each in zip(is_level, terms["elasticity"])]
    if slopes and terms.keys() & set(fit.keys("terms")):
        page.add_columns("TERM DIAGNOSTICS", {key: [values[at] for at in slopes] for key, values in terms.items()})


def add_covariances(page: Page, analysis: Analysis) -> None:
    if isinstance(fit := analysis.fit, Inference) and (names := analysis.fitted.term_names):
        page.add_matrix("COVARIANCE OF THE COEFFICIENTS", names, fit.covariance)


def add_hand_calculations(page: Page, analysis: Analysis) -> None:
    design = analysis.design
    if not (found := hand_calculations(design, analysis.fit)):
        return
    columns: list[Column] = [[*design.rows.astype(float).tolist(), "Total", "Mean"]]
    formats: list[Formats] = [NumberFormat("plain")]
    for heading, values in found.columns.items():
        total, mean = found.totals[heading], found.totals[heading] / len(values)
        columns.append([*values.tolist(), total, mean])
        # Products of typed numbers have decimals that only rounding has changed.
        own = given_format(np.array([float(f"{each:.13g}") for each in (*values, total)]))
        finer = own._replace(decimals=own.decimals + 2) if own else None
        formats.append([*[own] * (len(values) + 1), finer])
    title = f"HAND CALCULATIONS: x is {design.names[0]}, y is {design.y_name}, n is {len(design.rows)}"
    page.add_paged_table(title, [analysis.sample.noun.title(), *found.columns], columns, formats)
    names, numbers, formulas = map(list, zip(*found.steps))
    page.add_columns("FROM THE TOTALS", {"name": names, "value": numbers, "formula": formulas})

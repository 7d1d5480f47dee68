"""The notes and sentences that many estimators share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators import robust_errors
from xlregress.estimators.claims import claims, tangled_terms
from xlregress.estimators.claims import lone_columns as lone_columns
from xlregress.estimators.row_names import named_rows, row_labels
from xlregress.estimators.sizes import spoken, subject_of
from xlregress.estimators.slopes import Slopes
from xlregress.stats import distributions
from xlregress.stats.basis import Basis
from xlregress.stats.curve_fit import CurveFit
from xlregress.stats.fit import Fit, Inference
from xlregress.stats.hypothesis_tests import joint_test
from xlregress.support.arrays import Floats, Ints, any_of
from xlregress.support.phrases import amount, capitalised, listed, p_phrase, quote, within_error

MOST_UNUSUAL_ROWS, MOST_OUTLIERS = 10, 3
# A row stands out beyond this studentized residual, this multiple of the mean leverage, or this distance.
LARGE_RESIDUAL, HIGH_LEVERAGE, LARGE_COOKS_DISTANCE = 2.5, 3, 0.5
DOMINANT_COOKS_DISTANCE = 1  # from here on the reading names the row
NO_CAUSE = "These are associations in the data; they do not show a cause."
NO_X = "The model has no X, so it gives every row the same prediction."


def design_notes(design: Design) -> list[str]:
    notes = []
    if design.y_name != design.explained_name:
        notes.append(f"Y is {design.y_name}, not {design.explained_name}: the fit and its errors are on that scale.")
    notes += [
        f"{name} holds dates, which are Excel's serial numbers"
        f"{' in the 1904 system' if column.source.line.traits.date_1904 else ''}, so its slope is per day."
        for name, column in zip(design.names, design.columns)
        if column.source and column.source.dates
    ]
    for factor, codes in design.levels.items():
        name, (values, levels) = factor.name(design.frame.names), design.frame.values_and_levels(factor)
        has_base = any((factor, codes[0]) in zip(column.term, column.levels) for column in design.columns)
        if factor == design.absorbed:
            continue
        notes.append(
            f"{name} holds categories, and each level has its own coefficient."
            if has_base
            else f"{name} holds categories. Its coefficients are differences from the base level, {levels[codes[0]]}."
        )
        counts = np.bincount(values[design.used].astype(int))
        if len(lone := (counts == 1).nonzero()[0]) and not factor.function and counts.max() > 2:
            row = int((design.used & (values == lone[0])).argmax())
            notes.append(
                f"Only one row has {listed((quote(levels[code]) for code in lone), 'or')} as its {name}. "
                f"Check {design.frame.variables[int(factor.number)].where(row)} for a typo."
            )
    return notes


def dropped_notes(design: Design, basis: Basis) -> list[str]:
    names, notes = ["the constant", *design.names] if design.constant else design.names, []
    for term in basis.dropped.nonzero()[0].tolist():
        causes = [names[other] for other in basis.causes(term)]
        reason = f"is determined by {listed(causes)}"
        if causes in ([], ["the constant"]):
            reason = "does not vary" if causes else "is 0 in every row"
        notes.append(f"{names[term]} {reason}, so it was dropped and its coefficient is shown as 0.")
    return notes


def robust_notes(design: Design) -> list[str]:
    return robust_errors.robust_notes(design)


def pivotal_notes(design: Design, fit: Fit, names: Sequence[str]) -> list[str]:
    if not (pivotal := fit.pivotal_row()):
        return []
    row, name = named_rows(design, np.array([pivotal.row])), names[pivotal.term]
    what = "the intercept" if design.constant and name == "Intercept" else f"the coefficient of {name}"
    effect = f"reverses the sign of {what}" if pivotal.reverses else f"moves {what} by several standard errors"
    error = fit.standard_errors[pivotal.term] if isinstance(fit, Inference) else math.nan
    with_it, without = within_error([fit.value("terms", "coefficient")[pivotal.term], pivotal.without], error)
    return [
        f"{capitalised(row)} alone {effect}: it is {with_it} with that {design.sample.noun} and {without} without it. "
        "Check that it is data and is right."
    ]


def linear_slopes(design: Design, fit: Inference, columns: Sequence[int], template: str = "") -> list[str]:
    """On the significant slopes of a line in Y, or in its logarithm."""
    return Slopes(design, fit, columns, subject_of(design, template)).significant()


def significance(names: Sequence[str], p_values: Floats, level: float) -> list[str]:
    sentences = []
    if clear := [name for name, p in zip(names, p_values) if p < level]:
        sentences.append(f"Significant at the {100 * level:.6g}% level: {listed(clear)}.")
    if unclear := [name for name, p in zip(names, p_values) if p >= level]:
        sentences.append(
            f"Not significant at the {100 * level:.6g}% level: {listed(unclear)}. These data cannot tell such an "
            "effect from 0, though there may be one."
        )
    return sentences


def findings(
    design: Design, fit: Inference, columns: Sequence[int], overall: tuple[str, float], slopes: Sequence[str]
) -> list[str]:
    """The slopes' sentences and which terms are significant, unless the overall test finds nothing.

    `overall` is that test's name and its p-value, which is NaN if it cannot be made.
    """
    made, level, (test, p_value) = claims(design, fit, columns), fit.significance_level, overall
    if not p_value >= level:
        sentences = significance([each.name for each in made], np.array([each.p_value for each in made]), level)
        if tangled := list(map(design.term_name, tangled_terms(design, fit))):
            sentences.append(f"These data cannot tell {listed(tangled)} apart, as one follows from the rest.")
        return [*slopes, *sentences]
    subject = "the X tell"
    if len(terms := design.model.terms) == len(terms[0]) == 1:
        subject = f"{spoken(design, terms[0][0])} tells"
    sentences = [
        f"These data do not show that {subject} anything about {subject_of(design).name} ({test}, "
        f"{p_phrase(p_value)}). There may still be a relation that is too weak to see, or is of another shape."
    ]
    if len(made) > 1 and (lucky := [each.name for each in made if each.p_value < level]):
        sentences.append(
            f"The p-value is below {level:.6g} for {listed(lucky)}, but among {len(made)} tests that can well be "
            "chance, so it needs new data to confirm it."
        )
    return sentences


def wald_overall(fit: Inference, columns: Sequence[int]) -> tuple[str, float]:
    return "Wald test", joint_test(fit, [term for term, at in enumerate(columns) if at >= 0]).p_value


def linear_findings(design: Design, fit: Inference, template: str = "") -> list[str]:
    """`findings` for any fit with one coefficient for each X column, on the scale of Y."""
    columns = range(-design.constant, len(design.x))
    return findings(design, fit, columns, wald_overall(fit, columns), linear_slopes(design, fit, columns, template))


def likelihood_reading(design: Design, fit: Any, slopes: Sequence[str], columns: Sequence[int]) -> list[str]:
    """`findings` for a fit with a likelihood ratio."""
    if not fit.df_regression:
        return [NO_X]
    # The likelihood knows nothing of clusters or unequal variance.
    is_robust = design.options.robust_errors or "cluster" in design.sample.variables
    test, p_value = wald_overall(fit, columns) if is_robust else ("likelihood-ratio test", fit.likelihood_ratio_p)
    sentences = findings(design, fit, columns, (test, p_value), slopes)
    if p_value < fit.significance_level:
        share = "" if math.isnan(fit.pseudo_r_square) else f"; pseudo R Square {fit.pseudo_r_square:.2f}"
        evidence = f"{test}, {p_phrase(p_value)}{share}"
        sentences.insert(0, f"The model helps to predict {design.y_name} ({evidence}).")
    return sentences + row_sentences(design, fit)


def outliers(residuals: Floats, df: float, level: float) -> Ints:
    """The few rows, if any, whose studentized residuals are larger than the largest of so many should be."""
    if df < 3:
        return np.zeros(0, np.int64)
    t = distributions.t_critical(100 - 100 * level / (4 * len(residuals)), df - 1)
    # That bound is for the deleted residual, which is undefined where the other rows lie on a line.
    rows = (np.abs(residuals) > t * math.sqrt(df / (df - 1 + t**2))).nonzero()[0]
    return rows if len(rows) <= MOST_OUTLIERS else rows[:0]


def outlier_phrase(design: Design, rows: Ints) -> str:
    verb = "is an outlier" if len(rows) == 1 else "are outliers"
    return f"{capitalised(named_rows(design, rows))} {verb}, far from the pattern of the rest"


def influential_rows(fit: Fit, named: Sequence[int] = ()) -> Ints:
    """Those that sway the fit, but for the ones that are `named` already."""
    if "cooks_distance" not in fit.keys("rows") or fit.value("model", "df_residual") < 3:
        return np.zeros(0, np.int64)
    rows = (fit.value("rows", "cooks_distance") > DOMINANT_COOKS_DISTANCE).nonzero()[0]
    return np.setdiff1d(rows, np.array(named, np.int64))


def influence_phrase(design: Design, fit: Fit, rows: Ints) -> str:
    verb, bound = ("has", "") if len(rows) == 1 else ("have", "up to ")
    distance = amount(fit.value("rows", "cooks_distance")[rows].max(), 2)
    return (
        f"{capitalised(named_rows(design, rows))} {verb} much influence on the fit (Cook's distance {bound}{distance})"
    )


def row_sentences(design: Design, fit: Fit) -> list[str]:
    """On the outliers of a curve, and on the rows that sway any fit."""
    far = np.zeros(0, np.int64)
    if isinstance(fit, CurveFit) and fit.r_square < 1 - 1e-12:
        far = outliers(fit.studentized_residuals, fit.df_residual, fit.significance_level)
    phrases = [(outlier_phrase(design, far), far)] if len(far) else []
    if len(swaying := influential_rows(fit, far.tolist())):
        phrases.append((influence_phrase(design, fit, swaying), swaying))
    return [f"{phrase}. See whether the findings hold without {it_or_them(rows)}." for phrase, rows in phrases]


def it_or_them(rows: Ints) -> str:
    return "it" if len(rows) == 1 else "them"


def unusual_rows(design: Design, fit: Fit, residual: str = "", sizes: Floats | None = None) -> dict[str, Any]:
    """The most influential first. `residual` is the key of the one to show, and `sizes` stand in for its own."""
    keys = fit.keys("rows")
    residual = residual or next((key for key in ("studentized_residual", "deviance_residual") if key in keys), "")
    if not residual or "cooks_distance" not in keys:
        return {}
    residuals, leverage, distances = (fit.value("rows", key) for key in (residual, "leverage", "cooks_distance"))
    reasons = {
        "large residual": (abs(residuals) if sizes is None else sizes) > LARGE_RESIDUAL,
        "high leverage": (leverage > HIGH_LEVERAGE * leverage.sum().round(6) / len(leverage)) | (leverage == 1),
        "influential": distances > LARGE_COOKS_DISTANCE,
    }
    rows = (any_of(list(reasons.values())) & (leverage.min() < 1)).nonzero()[0]
    rows = rows[np.argsort(-np.nan_to_num(distances[rows], nan=np.inf), kind="stable")[:MOST_UNUSUAL_ROWS]]
    return {
        "row": design.rows[rows],
        **({"label": labels} if (labels := row_labels(design, rows)) else {}),
        residual: residuals[rows],
        "leverage": leverage[rows],
        "cooks_distance": distances[rows],
        "why": [", ".join(reason for reason, flags in reasons.items() if flags[row]) for row in rows],
    }

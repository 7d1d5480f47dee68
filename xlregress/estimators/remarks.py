"""The notes and sentences that many estimators share."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from xlregress.data.cells.name_keys import name_key
from xlregress.design.matrix import Design
from xlregress.estimators.claims import Claim, claims, tangled_terms
from xlregress.estimators.row_names import named_rows
from xlregress.estimators.sizes import spoken, subject_of
from xlregress.estimators.unusual_rows import row_sentences
from xlregress.stats.basis import Basis
from xlregress.stats.fit import Fit, Inference
from xlregress.stats.hypothesis_tests import joint_test
from xlregress.support.phrases import capitalised, listed, p_phrase, quote, within_error

_SEASONS = {"quarter": 4, "qtr": 4, "month": 12}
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
    if design.sample.timeline:
        notes += [
            f"{name} has one slope, as a number. For a seasonal pattern, put C({name}) in the model in its place."
            for name, column, x in zip(design.names, design.columns, design.x_values)
            if column.source and (seasons := _SEASONS.get(name_key(name))) and np.isin(x, range(1, seasons + 1)).all()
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


def event_notes(design: Design) -> list[str]:
    if len(outcomes := design.sample.y.outcomes) != 2:
        return []
    return [f"The event is {design.y_name} = {outcomes[1]}, against {outcomes[0]}."]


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


def significance(p_values: Mapping[str, float], level: float) -> list[str]:
    sentences = []
    if clear := [name for name, p in p_values.items() if p < level]:
        sentences.append(f"Significant at the {100 * level:.6g}% level: {listed(clear)}.")
    if unclear := [name for name, p in p_values.items() if p >= level]:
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
        sentences = significance({each.name: each.p_value for each in made}, level)
        sentences += _wholes(fit, made)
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


def _wholes(fit: Inference, made: Sequence[Claim]) -> list[str]:
    """Why a term is not called significant, though the table shows a low p-value for one of its coefficients."""
    level = fit.significance_level
    wholes = [
        f"{each.name} ({p_phrase(each.p_value)})"
        for each in made
        if not each.factor and each.p_value >= level and (fit.p_values[list(each.terms)] < level).any()
    ]
    reason = "since one p-value among several can be low by chance"
    return [f"The test of {listed(wholes)} takes all its coefficients together, {reason}."] if wholes else []


def wald_overall(fit: Inference, columns: Sequence[int]) -> tuple[str, float]:
    return "Wald test", joint_test(fit, [term for term, at in enumerate(columns) if at >= 0]).p_value


def likelihood_reading(design: Design, fit: Any, slopes: Sequence[str], columns: Sequence[int]) -> list[str]:
    """`findings` for a fit with a likelihood ratio, and the rows that sway it."""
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

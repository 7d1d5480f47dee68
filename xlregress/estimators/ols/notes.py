"""Sentences on what is unusual about a least-squares fit. A clean fit has none."""

import math

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators import remarks
from xlregress.estimators.ols.toolpak_errors import DIVIDED_BY_ZERO, toolpak_values
from xlregress.estimators.robust_errors import robust_notes
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.phrases import counted, listed


def fit_notes(design: Design, fit: LeastSquares) -> list[str]:
    notes = remarks.design_notes(design)
    if design.weights is not None:
        notes.append("This is weighted least squares: sums of squares and standardized residuals are weighted.")
    if errors := fit.robust_errors:
        notes += robust_notes(design, "Standard errors, limits, t, F and p-values")
        if fit.df_residual and errors.kind in ("hc2", "hc3") and np.isnan(fit.error_root).any():
            notes.append("A row has leverage 1, which leaves HC2 and HC3 undefined. Use hc0 or hc1.")
        elif errors.clusters and fit.df_regression and not fit.exact and math.isnan(fit.f):
            notes.append("F is undefined, as these clusters cannot test all the coefficients at once.")
        else:
            notes.append("F is therefore a Wald test, and not the ratio of the mean squares.")
    if design.y_values[0] in (0, 1) and np.isin(design.y_values, (0, 1)).all():
        notes.append(
            f"{design.y_name} is only 0 or 1. For its probability, logistic regression (--estimator logit) suits "
            "better than a line."
        )
    if not fit.constant:
        centred = "" if math.isnan(share := fit.centred_r_square) else f" The centred R Square is {share:.4f}."
        notes.append(
            f"With a zero constant R Square is uncentred, and cannot be compared with that of a fit with one.{centred}"
        )
    notes += remarks.dropped_notes(design, fit.basis)
    if not fit.df_residual:
        notes.append(
            f"With {counted(fit.observations, design.sample.noun)} for as many coefficients, the fit passes through "
            "every point and no error can be estimated."
        )
    elif fit.exact:
        notes.append(
            f"The fit on {listed(design.names)} is exact: every residual is 0 but for rounding, "
            "so t, p-values and F are undefined."
        )
    return notes + remarks.pivotal_notes(design, fit, design.coefficient_names)


def toolpak_notes(design: Design, fit: LeastSquares) -> list[str]:
    values = toolpak_values(fit)
    names = ["the intercept", *design.names] if fit.constant else design.names
    pairs = [
        (fit.labels("model")[key], value, fit.value("model", key))
        for (key, term), value in values.items()
        if term is None and key in ("adjusted_r_square", "significance_f", "df_regression")
    ]
    pairs += [
        (f"the P-value of {names[term]}", value, fit.p_values[term])
        for (key, term), value in values.items()
        if key == "p_value" and term is not None and np.isfinite(fit.p_values[term])
    ]
    if not pairs:
        return []
    if design.options.match_toolpak:
        right = listed(f"{label} is {_short(ours)}" for label, _, ours in pairs)
        return [f"The ToolPak's values are shown, errors included. Correctly, {right}."]
    # Its placeholder is named in words, so that no cell of a right report holds that number.
    wrong = listed(
        f"{'a placeholder' if theirs == DIVIDED_BY_ZERO else _short(theirs)} for {label}" for label, theirs, _ in pairs
    )
    return [f"The ToolPak would wrongly print {wrong}."]


def _short(value: object) -> str:
    if isinstance(value, float):
        return "undefined" if math.isnan(value) else f"{value:.6G}"
    return str(value)

"""A least-squares result in words: the findings, then the doubts; and why a value is undefined.

The sentences claim no cause, and do not take "not significant" for "no effect".
"""

import math

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators import remarks
from xlregress.estimators.ols.doubts import SMALL_SAMPLE, Doubts
from xlregress.estimators.ols.fit import OlsFit
from xlregress.estimators.ols.tuned_tests import break_name
from xlregress.estimators.sizes import spoken, subject_of
from xlregress.estimators.slopes import Slopes
from xlregress.stats.assumptions import MOST_SHAPIRO_ROWS
from xlregress.support.phrases import amount, listed, p_phrase, share

LEAST_MEDIAN_MISS = 0.45  # of the standard error; with normal errors it is 0.67
_NEED_ROWS = ("white", "goldfeld_quandt", "arch_lm", "breusch_godfrey", "ljung_box", "jarque_bera")


def reading(design: Design, fit: OlsFit) -> list[str]:
    if not fit.df_residual:
        return ["With as many coefficients as rows, any data would be fitted exactly, so the fit shows nothing."]
    if not fit.df_regression:
        return [remarks.NO_X, *_break(design, fit), *Doubts(design, fit).sentences()]
    doubts = Doubts(design, fit)
    opening, *findings = _findings(design, fit, doubts)
    return [opening, *doubts.foremost, *findings, *_break(design, fit), *doubts.sentences(), remarks.NO_CAUSE]


def _findings(design: Design, fit: OlsFit, doubts: Doubts) -> list[str]:
    columns = range(-fit.constant, len(design.x))
    slopes = Slopes(design, fit, columns, subject_of(design))
    if fit.exact:
        exact = f"The model fits {design.y_name} exactly, as a definition or a formula would."
        return [exact, *slopes.untested(range(len(columns)))]
    fraction = fit.r_square if fit.constant else fit.centred_r_square
    opening = f"Forced through 0, the model predicts {design.y_name} no better than its mean does."
    if fit.constant or fraction > 0:
        opening = _accounts_for(design, fit, fraction)
    elif doubts.checks.origin.is_doubted:  # the slopes then only stand in for the constant
        return [opening]
    sentences = remarks.findings(design, fit, columns, ("F test", fit.significance_f), slopes.significant())
    return sentences if fit.significance_f >= fit.significance_level else [opening, *sentences]


def _accounts_for(design: Design, fit: OlsFit, fraction: float) -> str:
    misses = _misses(design, fit) if fit.weights is None else ""
    y = spoken(design, design.model.response)
    return f"The model accounts for {share(fraction)} of the variation of {y}{misses}."


def _misses(design: Design, fit: OlsFit) -> str:
    """Where a few large residuals make up the standard error, that is no typical miss."""
    subject = subject_of(design)

    def size(error: float) -> str:
        if subject.log_unit and fit.standard_error * subject.log_unit < 0.5:
            return f"about {amount(100 * error * subject.log_unit, 2)}% of {subject.name}"
        return amount(error, 2)

    median = float(np.median(np.abs(fit.residuals)))
    if fit.df_residual < SMALL_SAMPLE or median > LEAST_MEDIAN_MISS * fit.standard_error:
        return f", and typically misses by {size(fit.standard_error)}"
    return f", and typically misses by {size(median)}, but in some {design.sample.noun}s by far more"


def _break(design: Design, fit: OlsFit) -> list[str]:
    if not (test := fit.break_test) or math.isnan(test.p_value):
        return []
    where = f"at {break_name(design)} (Chow's test, {p_phrase(test.p_value)})"
    if test.p_value < fit.significance_level:
        return [f"The relation changes {where}, so one fit does not suit both periods. Fit each on its own."]
    return [f"These data do not show that the relation changes {where}."]


def reasons_for_gaps(design: Design, fit: OlsFit) -> list[str]:
    alone = fit.leverage == 1
    if fit.exact:
        return ["With no residuals, the tests of assumptions, AIC, BIC and the studentized statistics are undefined."]
    undefined_rows = np.isnan(fit.deleted_studentized_residuals) & ~alone
    lone_rows, pivotal_rows = (
        design.sample.name_rows(design.used.nonzero()[0][each]) for each in (alone, undefined_rows)
    )
    reasons = [
        (
            alone.any(),
            f"Leverage is 1 in {lone_rows}, which the fit must pass through, so PRESS and such a row's deletion "
            "statistics are undefined.",
        ),
        (
            undefined_rows.any() and fit.df_residual > 1,
            f"Without {pivotal_rows} the fit would be exact, so the deleted studentized residual and DFFITS are "
            "undefined there.",
        ),
        (
            fit.df_residual == 1,
            "With 1 residual df, deleted studentized residuals, DFFITS and the Durbin-Watson p-value are undefined.",
        ),
        ((design.y_values == 0).any(), "The mean approximation error is undefined, because Y is 0 in some row."),
        (
            math.isnan(fit.shapiro_wilk),
            f"Shapiro-Wilk needs 3 to {MOST_SHAPIRO_ROWS:,} rows with residuals that differ; use the Q-Q plot.",
        ),
        (
            math.isnan(fit.breusch_pagan),
            "Breusch-Pagan needs an X that varies and residuals that differ in size.",
        ),
        (
            math.isnan(fit.lack_of_fit) and fit.lack_of_fit_test.df_denominator,
            "The lack-of-fit test needs Y to vary among repeated X, and more distinct X than coefficients.",
        ),
        (
            fit.has_lagged_y,
            "Durbin-Watson is withheld, as a lag of Y among the X draws it towards 2. Read Breusch-Godfrey instead.",
        ),
        (
            math.isnan(fit.reset),
            "RESET needs more distinct fitted values, and more rows, than the model has coefficients.",
        ),
        (
            bool(lacking := [fit.labels("model")[key] for key in _NEED_ROWS if math.isnan(fit.value("model", key))]),
            f"Undefined for too few rows or too many lags, or for X or residuals that do not vary: {listed(lacking)}.",
        ),
        (
            (np.isnan(fit.elasticity) & ~fit.dropped)[fit.constant :].any(),
            "An elasticity needs a term that is one variable or its logarithm, and such a Y with a mean other than 0.",
        ),
        (
            not fit.constant,
            "With a zero constant, beta, VIF and the correlations are taken about 0, not about the means.",
        ),
    ]
    return [reason for applies, reason in reasons if applies]

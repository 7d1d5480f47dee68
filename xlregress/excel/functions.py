"""The worksheet formulas. Each one's VBA wrapper and Function Wizard help are made from its signature and docstring.

An argument is the areas of a range, or an array or a value as one area; () where it is left out.
A result is a list of columns.
"""

import re
import textwrap
from collections.abc import Callable, Sequence

import numpy as np

from xlregress.analyses.forecast import Forecasts, forecast_new_rows
from xlregress.api.regression import Regression
from xlregress.excel.arguments import Argument, blocks, fitted, level, text_of
from xlregress.excel.result_tables import Grid, any_table, columns_of, per_row, term_column
from xlregress.options.spelling import as_keys
from xlregress.report.page import as_cells
from xlregress.report.toolpak.tables import anova_table
from xlregress.sheet.layout import Placement
from xlregress.sheet.values import CellError
from xlregress.support.errors import InputError

ARGUMENT_HELP = {
    "y": "The values to explain: one column or row, with or without a heading.",
    "x": "The X columns: a range, several ranges in brackets, or an array. Text columns become categories.",
    "constant_zero": "Optional. TRUE forces the line through the origin. The default is FALSE.",
    "confidence": "Optional. The level of the limits, such as 99 or 0.99. The default is 95.",
    "statistic": 'Its label or key, such as "R Square", "Significance F" or "aic".',
    "new_x": "The rows to forecast: a column for each X, matched by heading or else by position. Optional with ahead.",
    "hypothesis": 'Restrictions on the coefficients, such as "Area = 0, Rating = 0" or "x1 = 2*x2".',
    "key": 'A table of the JSON, such as "terms", or a column, such as "odds_ratio" or "rows.leverage".',
    "options": 'Optional. Options parted by semicolons, such as "estimator=logit; model=y ~ a + a^2".',
}
LONGEST_TEXT = 255  # a longer one in an array makes Excel show #VALUE!
_NOTE_WIDTH = 120
_FORECAST_KEYS = ("predicted", "mean_lower", "mean_upper", "lower", "upper")
_REPEATS_KEYS = ("repeats_lower", "repeats_upper")
# Sheets refer to these by position, so they stay as they are whatever statistics are added.
_INFLUENCE_KEYS = (
    *("leverage", "studentized_residual", "deleted_residual", "deleted_studentized_residual"),
    *("cooks_distance", "dffits", "mahalanobis"),
)


def regress_summary(
    y: Argument, x: Argument, constant_zero: Argument = (), confidence: Argument = (), options: Argument = ()
) -> Grid:
    """The whole report, live. For least squares it is the ToolPak's: regression statistics, ANOVA and coefficients."""
    return columns_of(fitted(y, x, constant_zero, confidence, options).report(Placement(in_formula=True)))


def regress(
    y: Argument, x: Argument, constant_zero: Argument = (), confidence: Argument = (), options: Argument = ()
) -> Grid:
    """The same as REGRESS_SUMMARY, under a name that the Analysis ToolPak may also claim."""
    return regress_summary(y, x, constant_zero, confidence, options)


def regress_table(y: Argument, x: Argument, key: Argument, options: Argument = ()) -> Grid:
    """Any table of the result with its headings, or any one column or value without."""
    return any_table(fitted(y, x, (), (), options), y, text_of(key, "key"))


def regress_terms(y: Argument, x: Argument, constant_zero: Argument = (), options: Argument = ()) -> Grid:
    """The names of the terms: the intercept, then the X columns in their order."""
    fit = fitted(y, x, constant_zero, (), options)
    term_column(fit, "coefficient")
    return [fit.names]


def regress_coef(y: Argument, x: Argument, constant_zero: Argument = (), options: Argument = ()) -> Grid:
    """The coefficients: the intercept, then the X columns in their order."""
    return [term_column(fitted(y, x, constant_zero, (), options), "coefficient")]


def regress_se(y: Argument, x: Argument, constant_zero: Argument = (), options: Argument = ()) -> Grid:
    """The standard error of each coefficient, the intercept's first."""
    return [term_column(fitted(y, x, constant_zero, (), options), "standard_error")]


def regress_t(y: Argument, x: Argument, constant_zero: Argument = (), options: Argument = ()) -> Grid:
    """The t or z statistic of each coefficient, the intercept's first."""
    return [term_column(fitted(y, x, constant_zero, (), options), "t_stat")]


def regress_p(y: Argument, x: Argument, constant_zero: Argument = (), options: Argument = ()) -> Grid:
    """The two-sided p-value of each coefficient, the intercept's first."""
    return [term_column(fitted(y, x, constant_zero, (), options), "p_value")]


def regress_ci(
    y: Argument, x: Argument, constant_zero: Argument = (), confidence: Argument = (), options: Argument = ()
) -> Grid:
    """The lower and the upper confidence limit of each coefficient, the intercept's first."""
    fit = fitted(y, x, constant_zero, (), options)
    return [term_column(fit, key, level(confidence)) for key in ("lower", "upper")]


def regress_stat(
    y: Argument,
    x: Argument,
    statistic: Argument,
    constant_zero: Argument = (),
    confidence: Argument = (),
    options: Argument = (),
) -> Grid:
    """One statistic of the model, such as "R Square", "Standard Error", "F" or "Durbin-Watson"."""
    return [as_cells([fitted(y, x, constant_zero, confidence, options).value(text_of(statistic, "statistic"))])]


def regress_anova(y: Argument, x: Argument, constant_zero: Argument = (), options: Argument = ()) -> Grid:
    """The ANOVA table, with its labels."""
    fit = fitted(y, x, constant_zero, (), options)
    fit.find_statistic("ss_regression", "model")
    table = anova_table(fit.analysis)
    return [[label, *values] for label, values in zip(table.header, table.columns)]


def regress_fitted(y: Argument, x: Argument, constant_zero: Argument = (), options: Argument = ()) -> Grid:
    """The predicted Y of each input row. A row that was left out gives #N/A."""
    return per_row(fitted(y, x, constant_zero, (), options), y, ["predicted"])


def regress_resid(y: Argument, x: Argument, constant_zero: Argument = (), options: Argument = ()) -> Grid:
    """The residual of each input row. A row that was left out gives #N/A."""
    return per_row(fitted(y, x, constant_zero, (), options), y, ["residual"])


def regress_predict(
    y: Argument,
    x: Argument,
    new_x: Argument = (),
    constant_zero: Argument = (),
    confidence: Argument = (),
    options: Argument = (),
) -> Grid:
    """For each new row or period ahead: the prediction, the limits for the mean, the limits for a single value,
    and whether it is an extrapolation. Where Y has levels: the likeliest, and each one's probability.
    """
    results = _forecasts(fitted(y, x, constant_zero, confidence, options, new_x), new_x).results
    if "probabilities" in results:
        return [as_cells(results["predicted"]), *np.transpose(results["probabilities"])]
    undefined = np.full(len(results["predicted"]), np.nan)
    keys = [*_FORECAST_KEYS, "extrapolated", *(key for key in _REPEATS_KEYS if key in results)]
    return [as_cells(results.get(key, undefined)) for key in keys]


def regress_vif(y: Argument, x: Argument, constant_zero: Argument = (), options: Argument = ()) -> Grid:
    """The variance inflation factor of each X term. The intercept has none."""
    fit = fitted(y, x, constant_zero, (), options)
    return [term_column(fit, "vif")[int(fit.analysis.design.constant) :]]


def regress_influence(y: Argument, x: Argument, constant_zero: Argument = (), options: Argument = ()) -> Grid:
    """For each input row: leverage, the studentized, deleted and deleted studentized residuals,
    Cook's distance, DFFITS and the squared Mahalanobis distance.
    """
    return per_row(fitted(y, x, constant_zero, (), options), y, _INFLUENCE_KEYS)


def regress_test(
    y: Argument, x: Argument, hypothesis: Argument, constant_zero: Argument = (), options: Argument = ()
) -> Grid:
    """The F test of linear restrictions, in one row: F, its two degrees of freedom, and the p-value."""
    test = fitted(y, x, constant_zero, (), options).test(text_of(hypothesis, "hypothesis"))
    return [[test.f], [test.df_numerator], [test.df_denominator], [test.p_value]]


def regress_notes(
    y: Argument,
    x: Argument,
    constant_zero: Argument = (),
    confidence: Argument = (),
    statistic: Argument = (),
    hypothesis: Argument = (),
    new_x: Argument = (),
    options: Argument = (),
) -> Grid:
    """What was done with the data, or why a REGRESS formula with the same arguments shows an error."""
    try:
        fit = fitted(y, x, constant_zero, confidence, options, new_x)
        notes = list(dict.fromkeys([*fit.analysis.notes, *(_forecasts(fit, new_x).notes if new_x else ())]))
        if statistic:
            any_table(fit, y, text_of(statistic, "statistic"))
        if hypothesis:
            fit.test(text_of(hypothesis, "hypothesis"))
    except InputError as error:
        notes = [re.sub(r"--predict\b(?!-)", "new_x", str(error))]
    lines = [line for note in notes for line in textwrap.wrap(as_keys(note), _NOTE_WIDTH, break_on_hyphens=False)]
    return [lines or ["No notes."]]


FORMULAS: dict[str, Callable[..., Grid]] = {
    name.upper(): function for name, function in globals().items() if name.partition("_")[0] == "regress"
}


def calculate(name: str, arguments: Sequence[Argument]) -> Grid:
    try:
        columns = FORMULAS[name](*arguments)
    except InputError:
        return [[CellError("#VALUE!")]]
    return [
        column
        if isinstance(column, np.ndarray)
        else [_clipped(value) if isinstance(value, str) else value for value in column]
        for column in columns
    ]


def _clipped(text: str) -> str:
    """Excel counts a character beyond Unicode's first plane as two."""
    return text.encode("utf-16-le", "replace")[: 2 * LONGEST_TEXT].decode("utf-16-le", "ignore")


def _forecasts(fit: Regression, new_x: Argument) -> Forecasts:
    """Those that the options ask for, or else those of `new_x`."""
    asked = fit.analysis.forecasts
    if asked and asked.results and (fit.options.ahead or fit.options.repeats or not new_x):
        return asked
    return forecast_new_rows(fit.analysis.fitted, blocks(new_x, "new_x"))

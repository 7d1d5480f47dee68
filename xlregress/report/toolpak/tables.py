"""The ToolPak's tables, each cell where the ToolPak puts it."""

from dataclasses import replace

import numpy as np

from xlregress.analyses.run import Analysis
from xlregress.data.cells.name_keys import shown
from xlregress.sheet.address import Area, cell
from xlregress.sheet.layout import SPANNING_HEADER, Column, Look, Table, text
from xlregress.sheet.lettering import text_width
from xlregress.sheet.toolpak_labels import LABELS
from xlregress.sheet.values import NOT_AVAILABLE, Value
from xlregress.stats.least_squares import LeastSquares

SUMMARY_COLUMNS = 9
LONGEST_HEADING, WRAPPED_HEADING = 40, 16  # in digits
STATISTICS_ROW, ANOVA_ROW, COEFFICIENTS_ROW = 2, 10, 15
SCATTER_CELL = cell("", STATISTICS_ROW + 4, 1)
STATISTICS = {
    "multiple_r": "Multiple R",
    "r_square": "R Square",
    "adjusted_r_square": "Adjusted R Square",
    "standard_error": "Standard Error",
    "observations": "Observations",
}
ANOVA_LINES = ("Regression", "Residual", "Total")
ANOVA = {
    "df": ("df_regression", "df_residual", "df_total"),
    "SS": ("ss_regression", "ss_residual", "ss_total"),
    "MS": ("ms_regression", "ms_residual", None),
    "F": ("f", None, None),
    "Significance F": ("significance_f", None, None),
}
# Each column's label, its statistic, and its confidence level where that is not the chosen one.
COEFFICIENTS = (
    ("Coefficients", "coefficient", None),
    ("Standard Error", "standard_error", None),
    ("t Stat", "t_stat", None),
    ("P-value", "p_value", None),
    ("Lower 95%", "lower", 95),
    ("Upper 95%", "upper", 95),
    ("Lower {level}%", "lower", None),
    ("Upper {level}%", "upper", None),
)


def summary_tables(analysis: Analysis) -> list[Table]:
    words = LABELS[analysis.options.language]
    statistics: list[Column] = [
        [words[label] for label in STATISTICS.values()],
        list(map(analysis.model_value, STATISTICS)),
    ]
    return [
        text(0, 0, words["SUMMARY OUTPUT"]),
        Table(STATISTICS_ROW, 0, statistics, [words["Regression Statistics"], None], SPANNING_HEADER),
        text(ANOVA_ROW - 1, 0, words["ANOVA"]),
        anova_table(analysis),
        _coefficient_table(analysis),
    ]


def anova_table(analysis: Analysis) -> Table:
    words = LABELS[analysis.options.language]
    columns: list[Column] = [[words[line] for line in ANOVA_LINES]]
    columns += [[key and analysis.model_value(key) for key in keys] for keys in ANOVA.values()]
    return Table(ANOVA_ROW, 0, columns, [None, *(words[label] for label in ANOVA)])


def rows_header(analysis: Analysis) -> int:
    """The row of the residual and probability tables' headers."""
    return 22 + len(analysis.design.columns)


def slope_cells(analysis: Analysis) -> Area:
    return Area("", COEFFICIENTS_ROW + 2, 1, COEFFICIENTS_ROW + 1 + len(analysis.design.columns), 1)


def residual_table(analysis: Analysis, fit: LeastSquares) -> Table | None:
    options, design = analysis.options, analysis.design
    if not options.has_residual_table:
        return None
    words = LABELS[options.language]
    header = [words["Observation"], words["Predicted {y}"].format(y=design.y_name), words["Residuals"]]
    columns = [np.arange(1.0, fit.observations + 1), fit.predicted, fit.residuals]
    if options.standardized_residuals:
        header.append(words["Standard Residuals"])
        columns.append(fit.standard_residuals)
    rows = design.rows
    if rows[-1] - design.sample.y.line.first != len(rows):
        # It takes the ToolPak's blank column, so nothing moves.
        header.append(f"Sheet {design.sample.noun.title()}" if design.sample.y.line.area else "Input Row")
        columns.append(rows.astype(float))
    return Table(rows_header(analysis), 0, columns, header)


def probability_table(analysis: Analysis) -> Table | None:
    options, count = analysis.options, analysis.fit.observations
    if not options.normal_probability_plots:
        return None
    left = 4 + options.standardized_residuals if options.has_residual_table else 0
    columns = [100 * (np.arange(count) + 0.5) / count, np.sort(analysis.design.y_values)]
    header = [LABELS[options.language]["Percentile"], analysis.design.response.label]
    return Table(rows_header(analysis), left, columns, header)


def with_long_headings_wrapped(table: Table) -> Table:
    """A long name of Y would widen a column of the summary above, and push half of that off the page."""
    is_long = [text_width(str(label)) > LONGEST_HEADING for label in table.header]
    looks = [Look(width=WRAPPED_HEADING, header_wraps=True) if each else Look() for each in is_long]
    return replace(table, looks=looks) if any(is_long) else table


def _coefficient_table(analysis: Analysis) -> Table:
    words = LABELS[analysis.options.language]
    level = shown(float(analysis.options.confidence))
    header = [words[label].format(level=level if "." in level else f"{level}.0") for label, _, _ in COEFFICIENTS]
    columns: list[list[Value]] = [[words["Intercept"], *(column.label for column in analysis.design.columns)]]
    for _, key, confidence in COEFFICIENTS:
        intercept: list[Value] = [] if analysis.design.constant else [0.0 if key == "coefficient" else NOT_AVAILABLE]
        columns.append([*intercept, *analysis.term_values(key, confidence)])
    return Table(COEFFICIENTS_ROW, 0, columns, [None, *header])

"""The summary's table of coefficients, and the chart that stands beside it."""

from collections.abc import Sequence

import numpy as np

from xlregress.analyses.run import Analysis
from xlregress.estimators.claims import lone_columns
from xlregress.report.axes import fitted_axis
from xlregress.report.chart_data import BLUE, GREY
from xlregress.report.labels import limit_headings
from xlregress.report.page import Page, as_cells
from xlregress.report.precision import table_formats
from xlregress.report.shapes import PALE, traced
from xlregress.report.summary.tables import HEADINGS, with_blanks
from xlregress.report.summary.wording import with_short_knots
from xlregress.sheet.layout import Axis, Chart, Table
from xlregress.stats.fit import Coefficients, Inference
from xlregress.support.arrays import Floats, Mask

_USUAL = ("coefficient", "standard_error", "lower", "upper", "p_value")
_TECHNICAL = ("t_stat", "df", "missing_information")
LEAST_LOG_RATIO, MOST_LOG_RATIO = 1e-5, 14  # beyond these, a ratio shows as 1.00000 or in powers of ten


def keys_shown(analysis: Analysis, most: int) -> list[str]:
    """Any statistic of the estimator's own, such as the odds ratio, comes before the standard error."""
    found = [key for key in analysis.fit.table("terms") if not key.endswith(("_lower", "_upper"))]
    own = [key for key in found if key not in (*_USUAL, *_TECHNICAL)][:1]
    own = [key for key in own if not key.endswith("_ratio") or has_plain_ratios(analysis)]
    wanted = [key for key in ("coefficient", "lower", "upper", "p_value", *own, "standard_error") if key in found]
    return [key for key in (*_USUAL, *own) if key in wanted[:most]]


def has_plain_ratios(analysis: Analysis) -> bool:
    """They are for one unit of X, which may be far too little or too much to tell anything."""
    fit = analysis.fit
    logs, errors = (abs(fit.value("terms", key))[_is_slope(analysis)] for key in ("coefficient", "standard_error"))
    return not ((logs > MOST_LOG_RATIO) | ((logs > 0) & (logs + errors < LEAST_LOG_RATIO))).any()


def _is_slope(analysis: Analysis) -> Mask:
    return analysis.estimator.term_columns(analysis.design, analysis.fit) >= 0


def table(page: Page, analysis: Analysis, keys: Sequence[str], terms: Sequence[int]) -> Table:
    names = [with_short_knots(analysis, analysis.fitted.term_names[at]) for at in terms]
    found = analysis.table("terms", diagnostics=False)
    columns = {key: as_cells([values[at] for at in terms]) for key, values in found.items()}
    formats = table_formats({**columns, "name": names})
    is_slope = _is_slope(analysis)
    for key in (key for key in keys if key.endswith("_ratio")):  # that of an intercept compares nothing
        columns[key] = [each if is_slope[at] else None for at, each in zip(terms, columns[key])]
    labels = HEADINGS | limit_headings(analysis.options.confidence)
    header = [None, *(labels.get(key, page.label(key)) for key in keys)]
    cells = [names, *(columns[key] for key in keys)]
    return with_blanks(page.table(header, cells, [None, *(formats[key] for key in keys)]))


def chart(page: Page, analysis: Analysis, terms: Sequence[int], lines: Sequence[float], room: int) -> Chart | None:
    """Each slope times a standard deviation of its X, so that they share a scale. A level's stands as it is.

    `lines` are the heights of the terms' rows. A point stands on its row's last line, as the numbers do.
    """
    fit = analysis.fit
    if not isinstance(fit, Coefficients):
        return None
    steps = _steps(analysis, terms)
    # A power or an interaction cannot change while the other terms stay.
    is_lone = np.array([*lone_columns(analysis.design), False])[analysis.estimator.term_columns(analysis.design, fit)]
    steps[(fit.dropped | ~is_lone)[list(terms)]] = np.nan
    if not np.isfinite(effects := fit.coefficients[list(terms)] * steps).any():
        return None
    top = sum(lines)
    places = top + 1 - np.cumsum(lines)
    lower, upper = (
        (each[list(terms)] * steps for each in (fit.lower, fit.upper))
        if isinstance(fit, Inference)
        else (effects, effects)
    )
    is_unclear = (lower <= 0) & (upper >= 0)
    series = [traced(page, "No effect", [0, 0], [0, top + 1], GREY, "dashes")]
    names = [analysis.fitted.term_names[at] for at in terms]
    for at in (upper > lower).nonzero()[0]:
        series.append(
            traced(page, names[at], [lower[at], upper[at]], [places[at]] * 2, GREY if is_unclear[at] else BLUE)
        )
    if not isinstance(fit, Inference):  # with no limits to draw, a stem leads the eye to each point
        stems = (np.nan_to_num(effects) != 0).nonzero()[0]
        series += [traced(page, names[at], [0, effects[at]], [places[at]] * 2, PALE) for at in stems]
    for name, rows, colour in (("Clear effects", ~is_unclear, BLUE), ("Unclear effects", is_unclear, GREY)):
        if (rows := rows & np.isfinite(effects)).any():
            series.append(traced(page, name, effects[rows], places[rows], colour, "markers"))
    x_axis = fitted_axis(
        "Effect of 1 SD or level" if (steps == 1).any() else "Effect of 1 SD more",
        lower,
        upper,
        effects,
        np.zeros(1),
        room=room,
        most_steps=6,
    )
    y_axis = Axis("Term", 0.5, top + 0.5, float(top), ";;;")
    return Chart("Effects of the Terms", x_axis, y_axis, series, row_names=names)


def clearest(analysis: Analysis, most: int) -> list[int]:
    """In their own order."""
    if len(every := range(len(analysis.fitted.term_names))) <= most:
        return list(every)
    return sorted(np.argsort(-_strengths(analysis), kind="stable")[:most].tolist())


def clarities(analysis: Analysis) -> dict[tuple[str, str], float]:
    """Each term's strength, under a sentence's words for any level of Y, and for the term or its level."""
    if not isinstance(fit := analysis.fit, Coefficients):
        return {}
    labels = analysis.estimator.term_labels(analysis.design, fit)
    names = [name.rpartition("[")[2].removesuffix("]") for name in labels["name"]]
    subjects = [f"= {level} against" for level in labels.get("level", ())] or [""] * len(names)
    return dict(zip(zip(subjects, names), _strengths(analysis).tolist()))


def _strengths(analysis: Analysis) -> Floats:
    """The size of each term's t or, with no errors to judge by, of its effect."""
    if isinstance(fit := analysis.fit, Inference):
        return np.nan_to_num(np.abs(fit.t_stats))
    coefficients = fit.value("terms", "coefficient")
    return np.nan_to_num(np.abs(coefficients * _steps(analysis, range(len(coefficients)))))


def _steps(analysis: Analysis, terms: Sequence[int]) -> Floats:
    """NaN for a term that is no slope."""
    columns, xs = analysis.estimator.term_columns(analysis.design, analysis.fit)[list(terms)], analysis.design.x_values
    return np.array([_step(xs[at]) if 0 <= at < len(xs) else np.nan for at in columns.tolist()])


def _step(x: Floats) -> float:
    return 1.0 if ((x == 0) | (x == 1)).all() else float(x.std(ddof=1))

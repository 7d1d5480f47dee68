"""The chart of a series with its fit, its forecasts and their limits."""

import numpy as np

from xlregress.analyses.fitted import Fitted
from xlregress.design.back_transform import explained
from xlregress.design.building import not_excluded
from xlregress.design.matrix import Design
from xlregress.estimators.section import Columns, Plot, Trace
from xlregress.estimators.time_axis import TimeAxis
from xlregress.support.arrays import Floats, ratios
from xlregress.support.limits import LARGEST_NUMBER

# So much of the past is shown, that the forecasts are no sliver at the edge.
PAST_PER_FORECAST, LEAST_PAST = 10, 120
MOST_MARKERS, MOST_BARS = 100, 30
ACTUAL = "Actual"


def forecast_plots(
    title: str, fitted: Fitted, axis: TimeAxis, groups: Floats, times: Floats, results: Columns
) -> list[Plot]:
    """`groups` and `times` are those of the forecasts, which are in order of time within a group."""
    design, sample = fitted.design, fitted.design.sample
    if "probabilities" in results:
        return []
    ends = [key for key in ("lower", "upper", "mean_lower", "mean_upper") if key in results][:2]
    actual, expected = known_values(design), np.full(len(design.used), np.nan)
    expected[design.used], name = fitted.expected(design), design.explained_name
    if trials := sample.optional("trials"):
        actual = ratios(actual, trials.values)
    plots = []
    for group, rows, _ in axis.series(
        ~np.isnan(actual + axis.timeline.periods) & np.isin(axis.timeline.groups, groups)
    ):
        own = groups == axis.timeline.groups[rows[0]]
        start = np.searchsorted(axis.at(rows), times[own][0]) - max(LEAST_PAST, PAST_PER_FORECAST * int(own.sum()))
        rows, x = rows[max(start, 0) :], times[own]
        fitted_at = axis.at(rows[design.used[rows]])
        is_unbroken = len(x) > 1 and not ((fitted_at > x[0]) & (fitted_at < x[-1])).any()
        traces = [
            Trace(ACTUAL, axis.at(rows), actual[rows], "line" if len(rows) > MOST_MARKERS else "markers"),
            Trace("Fitted", axis.at(rows), expected[rows], "line"),
            Trace("Forecast", x, _drawable(results, "predicted")[own], "line" if is_unbroken else "markers"),
        ]
        if ends:
            lower, upper = (_drawable(results, key)[own] for key in ends)
            limits = f"{design.options.confidence:g}% limits{'' if 'lower' in ends else ' of the mean'}"
            if is_unbroken or len(x) > MOST_BARS:
                traces += [Trace(limits, x, each, "dashes") for each in (lower, upper)]
            else:  # a band would claim limits for the periods between them
                traces += [Trace(limits, np.full(2, at), np.array(bar), "dashes") for at, *bar in zip(x, lower, upper)]
        plots.append(axis.plot(f"{title} {name}{group}", name, *traces))
    return plots


def known_values(design: Design) -> Floats:
    """What is forecast, in every row of the table that has it and is not excluded."""
    values, _ = design.frame.values_and_levels(explained(design.model.response))
    return np.where(not_excluded(design.sample, ~np.isnan(values)), values, np.nan)


def _drawable(results: Columns, key: str) -> Floats:
    values = np.asarray(results[key], float)
    return np.where(abs(values) <= LARGEST_NUMBER, values, np.nan)

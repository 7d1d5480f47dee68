"""The plots and sentences that the fits of curves share."""

from collections.abc import Iterator, Mapping

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators.plots import CURVE_POINTS
from xlregress.estimators.section import Plot, Trace
from xlregress.stats.curve_fit import CurveFit
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import Fit, Limits, NewRows
from xlregress.support.arrays import Floats
from xlregress.support.phrases import amount, share

MOST_CURVES = 12  # that are drawn, or put into words
SMALL_TURN = 0.02  # of a curve's whole rise


def grid_over(x: Floats, points: int = CURVE_POINTS) -> Floats:
    """Points that are close together both where the rows are many and where they are few."""
    ordered, ranks = np.sort(x), np.linspace(0, len(x) - 1, points)[1:-1:2]
    quantiles = np.interp(ranks, np.arange(len(x)), ordered)
    return np.unique(np.append(np.linspace(ordered[0], ordered[-1], points), quantiles))


def curve_traces(grid: Floats, values: Floats, limits: Limits, confidence: float, name: str = "Fitted") -> list[Trace]:
    band = (Trace(f"{confidence:g}% limits", grid, each, "dashes") for each in limits)
    return [Trace(name, grid, values, "line"), *band]


def along(design: Design, at: int, x: Floats) -> NewRows:
    """Rows with these values in one X column, and with the others at their medians."""
    columns = [x if other == at else np.full(len(x), np.median(each)) for other, each in enumerate(design.x_values)]
    return NewRows(list(map(DoubleDouble, columns)), len(x))


def slice_plot(design: Design, fit: Fit, at: int, grid: Floats, label: str = "Fitted", *others: Trace) -> Plot:
    """With other X, the points are the curve plus each row's residual."""
    x, name, curve = design.x_values[at], design.names[at], fit.predict(along(design, at, grid))
    limits = Limits(curve["mean_lower"], curve["mean_upper"])
    traces = [*curve_traces(grid, curve["predicted"], limits, fit.confidence, label), *others]
    title, rows = f"{design.y_name} by {name}", Trace("Observed", x, design.y_values)
    if len(design.x) > 1:
        title += ", the other X at their medians"
        rows = Trace("Rows, adjusted", x, np.interp(x, grid, curve["predicted"]) + fit.value("rows", "residual"))
    return Plot(title, name, design.y_name, [rows, *traces], design.columns[at].has_dates)


def curve_plot(design: Design, fit: Fit, label: str = "Fitted", *others: Trace) -> Plot:
    """For a design of one column, whose curve may have narrow peaks."""
    return slice_plot(design, fit, 0, grid_over(design.x_values[0], 2 * CURVE_POINTS), label, *others)


def slice_sentences(design: Design, fit: CurveFit, grids: Mapping[int, Floats]) -> Iterator[str]:
    """`grids` are by X column."""
    others = " and the other X stay at their medians" if len(design.x) > 1 else ""
    for at, grid in grids.items():
        curve = fit.predict(along(design, at, grid))
        shape = course(grid, curve["predicted"], curve["standard_error"], design.columns[at].has_dates)
        yield f"As {design.names[at]} grows{others}, {design.y_name} {shape}."


def accounts_for(design: Design, fit: CurveFit) -> str:
    return (
        f"The fit accounts for {share(fit.r_square)} of the variation of {design.y_name}, and is as flexible as a "
        f"model with {fit.edf:.1f} coefficients."
    )


def course(grid: Floats, values: Floats, errors: Floats, has_dates: bool = False) -> str:
    """Such as "rises until about 31, and then falls"."""
    moves = _moves(values, errors)
    if not moves:
        return "changes little beside the error of the curve"
    is_rising, turns = values[moves[-1]] > values[moves[-2]], grid[moves[1:-1]].tolist()
    last, other = ("rises", "falls") if is_rising else ("falls", "rises")
    if not turns:
        return last
    if len(turns) > 2:
        return f"rises and falls, with {len(turns)} turns"
    if has_dates:
        return f"{other} and then {last}" if len(turns) == 1 else f"{last}, {other}, and {last} again"
    digits = 1 - int(np.floor(np.log10(np.ptp(grid))))
    places = [f"about {_place(round(turn, digits), grid)}" for turn in turns]
    if len(turns) == 1:
        return f"{other} until {places[0]}, and then {last}"
    return f"{last} until {places[0]}, {other} until {places[1]}, and then {last} again"


def _place(value: float, grid: Floats) -> str:
    is_year = grid[0] >= 1500 and grid[-1] <= 2200
    return f"{value:g}" if is_year else amount(value, 12)


def _moves(values: Floats, errors: Floats) -> list[int]:
    """The places at which the curve starts, turns and ends, if it moves by more than its error and a small share."""
    # An end that is known only roughly must not hide the rest, so each point counts for what its error leaves sure.
    floors, ceilings = np.nan_to_num(values - errors, nan=-np.inf), np.nan_to_num(values + errors, nan=np.inf)
    small = max(SMALL_TURN * (floors.max() - ceilings.min()), 1e-14 * np.abs(np.nan_to_num(values)).max())
    turns: list[int] = []
    top = bottom = way = 0
    for at in range(len(values)):
        top, bottom = at if floors[at] > floors[top] else top, at if ceilings[at] < ceilings[bottom] else bottom
        if way <= 0 and floors[at] - ceilings[bottom] > small:
            turns, way, top = [*turns, bottom], 1, at
        elif way >= 0 and floors[top] - ceilings[at] > small:
            turns, way, bottom = [*turns, top], -1, at
    return [*turns, top if way > 0 else bottom] if way else []

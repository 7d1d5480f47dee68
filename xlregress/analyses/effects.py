"""Pictures of any fit: its line with bands, each X's effect with the others held fixed, contours, and groups.

Y is on the scale that was fitted. The others are held at their medians, or at their commonest levels.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from xlregress.analyses.contours import named_contours, round_levels
from xlregress.analyses.groups import Groups
from xlregress.design.factor import Factor
from xlregress.design.matrix import Design
from xlregress.estimators.claims import has_two_values, lone_columns
from xlregress.estimators.plots import agreement_plot, residuals_against_predicted
from xlregress.estimators.section import Plot, Trace
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import Fit, NewRows
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError

CURVE_POINTS, CONTOUR_POINTS = 61, 31
LONGEST_GROUPING = 24  # letters of its name, in a title
MOST_EFFECTS, MOST_LEVELS, MOST_GROUPS = 16, 30, 12


def fitted_plots(design: Design, fit: Fit) -> list[Plot]:
    """All that apply, the most telling first."""
    effects = list(effect_plots(design, fit))
    overall = [agreement_plot(design, fit) if _has_predictions(design, fit) else None, contour_plot(design, fit)]
    return list(filter(None, [*effects, *overall] if len(effects) == 1 else [*overall, *effects]))


def is_on_the_scale_of_y(design: Design, fit: Fit) -> bool:
    """Whether each row has one prediction that can be set beside its Y."""
    return "predicted" in fit.keys("rows") and not design.sample.y.outcomes and "trials" not in design.sample.variables


def residual_plot(design: Design, fit: Fit) -> Plot | None:
    key = next((key for key in ("deviance_residual", "residual") if key in fit.keys("rows")), None)
    is_exact = isinstance(fit, LeastSquares) and fit.exact
    return residuals_against_predicted(fit, key) if key and _has_predictions(design, fit) and not is_exact else None


def _has_predictions(design: Design, fit: Fit) -> bool:
    return bool(design.columns) and is_on_the_scale_of_y(design, fit)


def effect_plots(design: Design, fit: Fit) -> Iterator[Plot]:
    """One for each X, whatever terms it is in. Lags and the trend have one for each column."""
    categories = [factor for factor in design.levels if (factor,) in design.model.terms]
    numbers: Iterable[Plot | None] = ()
    if design.sample.timeline:
        columns = [at for at, is_lone in enumerate(lone_columns(design)) if is_lone]
        numbers = (_column_effect(design, fit, at) for at in columns if design.columns[at].levels == (None,))
    elif len(design.sample.y.outcomes) <= 2:
        numbers = (_variable_effect(design, fit, place) for place in _numeric(design))
    plots = (plot for each in (numbers, (level_effect(design, fit, f) for f in categories)) for plot in each if plot)
    yield from islice(plots, MOST_EFFECTS)


def level_effect(design: Design, fit: Fit, factor: Factor) -> Plot | None:
    """The prediction at each level, with its limits."""
    if len(codes := sorted(design.levels[factor])) > MOST_LEVELS:
        return None
    if factor.function or design.sample.timeline:
        own = {at: each.levels[0] for at, each in enumerate(design.columns) if each.term == (factor,)}
        found = _predict_columns(
            design, fit, {at: np.array([code == level for code in codes], float) for at, level in own.items()}
        )
    else:
        found = _predict(design, fit, {int(factor.number): np.array(codes, float)}, takes_levels=True)
    if not found:
        return None
    name, levels = factor.name(design.frame.names), design.frame.values_and_levels(factor)[1]
    places = np.arange(len(codes), 0.0, -1)
    title, categories = _title(design, name), [levels[code] for code in codes]
    if "probabilities" in found:
        chances = zip(design.sample.y.outcomes, found["probabilities"].T)
        return Plot(title, "Probability", name, [Trace(*each, places) for each in chances], categories=categories)
    traces = [Trace("Predicted", found["predicted"], places)]
    if "mean_lower" in found:
        for place, *ends in zip(places, found["mean_lower"], found["mean_upper"]):
            traces.append(Trace("Predicted", np.array(ends), np.full(2, place), "line"))
    return Plot(title, _y_title(design), name, traces, categories=categories)


def residuals_by_level(design: Design, fit: Fit, factor: Factor) -> Plot | None:
    if len(codes := sorted(design.levels[factor])) > MOST_LEVELS:
        return None
    values, levels = design.frame.values_and_levels(factor)
    places = len(codes) - np.searchsorted(codes, values[design.used]).astype(float)
    traces = [Trace("Rows", fit.value("rows", "residual"), places)]
    name = factor.name(design.frame.names)
    return Plot(f"Residuals by {name}", "Residuals", name, traces, categories=[levels[code] for code in codes])


def toolpak_like_plots(design: Design, fit: Fit) -> list[Plot]:
    """What the ToolPak's options for residual and probability plots give in any other layout."""
    options, plots = design.options, []
    if options.residual_plots and "residual" in fit.keys("rows"):
        residuals = fit.value("rows", "residual")
        for name, column, x in zip(design.names[:MOST_EFFECTS], design.columns, design.x_values):
            if len(column.term) > 1 or column.levels == (None,):
                plots.append(
                    Plot(f"Residuals against {name}", name, "Residual", [Trace("", x, residuals)], column.has_dates)
                )
        plots += filter(None, (residuals_by_level(design, fit, factor) for factor in design.levels))
    if options.normal_probability_plots:
        points = Trace("", 100 * (np.arange(fit.observations) + 0.5) / fit.observations, np.sort(design.y_values))
        plots.append(Plot("Normal Probability Plot", "Sample Percentile", design.y_name, [points]))
    return plots


def contour_plot(design: Design, fit: Fit) -> Plot | None:
    """For two X of numbers."""
    places = _numeric(design)
    if design.sample.timeline or len(places) != 2 or len(design.predictors) != 2:
        return None
    variables = [design.frame.variables[place] for place in places]
    xs = [each.values[design.used] for each in variables]
    if any(map(has_two_values, xs)):
        return None
    grids = [np.linspace(x.min(), x.max(), CONTOUR_POINTS) for x in xs]
    found = _predict(design, fit, {at: each.ravel() for at, each in zip(places, np.meshgrid(*grids, indexing="ij"))})
    if not found or not np.isfinite(heights := found["predicted"].reshape(CONTOUR_POINTS, -1)).any():
        return None
    levels = round_levels(float(np.nanmin(heights)), float(np.nanmax(heights)))
    traces = [Trace("", xs[0], xs[1]), *named_contours(grids[0], grids[1], heights, levels)]
    title = f"Contours of {'' if design.sample.y.outcomes else 'Predicted '}{_y_title(design)}"
    return Plot(title, variables[0].name, variables[1].name, traces, variables[0].dates)


def group_plots(groups: Groups) -> list[Plot]:
    """For each X, the rows and the line of each group. With several X, the others are at that group's own medians."""
    shown = sorted(groups.fits, key=lambda name: -groups.fits[name].fit.observations)[:MOST_GROUPS]
    fits = {name: each for name, each in groups.fits.items() if name in shown}
    design, plots = fits[shown[0]].design, []
    each_group = f"Each {groups.name}" if len(groups.name) <= LONGEST_GROUPING else "Each Group"
    which = each_group if len(fits) == len(groups.fits) else f"the {len(fits)} Largest Groups"
    for place in () if design.sample.timeline else _numeric(design)[:MOST_EFFECTS]:
        variable, points, lines = design.frame.variables[place], [], []
        for name, each in fits.items():
            x = variable.values[each.design.used]
            grid = np.linspace(x.min(), x.max(), CURVE_POINTS)
            if found := _predict(each.design, each.fit, {place: grid}):
                lines.append(Trace(name, grid, found["predicted"], "line"))
                if (y := _observed(each.design, each.fit, x, grid, found["predicted"])) is not None:
                    points.append(Trace(name, x, y))
        if lines:
            title = f"{_title(design, variable.name)}, for {which}"
            plots.append(Plot(title, variable.name, _y_title(design), [*points, *lines], variable.dates))
    if not plots and is_on_the_scale_of_y(design, fits[shown[0]].fit):
        traces = [Trace(name, each.fit.value("rows", "predicted"), each.design.y_values) for name, each in fits.items()]
        plots.append(
            Plot(f"Actual against Predicted, for {which}", f"Predicted {design.y_name}", design.y_name, traces)
        )
    return plots


def _numeric(design: Design) -> list[int]:
    """The frame's X that vary, and are not taken as categories."""
    categories = {factor.variable for factor in design.levels}
    places = (place for place in design.predictors if place not in categories)
    return [place for place in places if np.ptp(design.frame.variables[place].values[design.used]) > 0]


def _variable_effect(design: Design, fit: Fit, place: int) -> Plot | None:
    variable = design.frame.variables[place]
    x = variable.values[design.used]
    grid = np.linspace(x.min(), x.max(), CURVE_POINTS)
    found = _predict(design, fit, {place: grid})
    return _curve_plot(design, fit, variable.name, x, grid, found)._replace(has_dates=variable.dates) if found else None


def _column_effect(design: Design, fit: Fit, column: int) -> Plot | None:
    x = design.x_values[column]
    grid = np.linspace(x.min(), x.max(), CURVE_POINTS)
    if not np.ptp(x) or not (found := _predict_columns(design, fit, {column: grid})):
        return None
    plot = _curve_plot(design, fit, design.names[column], x, grid, found)
    return plot._replace(has_dates=design.columns[column].has_dates)


def _curve_plot(design: Design, fit: Fit, name: str, x: Floats, grid: Floats, found: Mapping[str, Floats]) -> Plot:
    is_alone, level = _has_one_x(design), f"{fit.confidence:g}%"
    traces = [Trace("Fit", grid, found["predicted"], "line")]
    if (y := _observed(design, fit, x, grid, found["predicted"])) is not None:
        traces.insert(0, Trace("", x, y))
    bands = {"mean_": f"{level} confidence", "": f"{level} prediction"} if is_alone else {"mean_": f"{level} limits"}
    for prefix, band in bands.items():
        if f"{prefix}lower" in found and (prefix or design.weights is None):
            traces += [Trace(band, grid, found[prefix + end], "dashes") for end in ("lower", "upper")]
    return Plot(_title(design, name), name, _y_title(design), traces)


def _observed(design: Design, fit: Fit, x: Floats, grid: Floats, curve: Floats) -> Floats | None:
    """With other X, each row's residual is set on the curve, where the fit's effects add up."""
    if _has_one_x(design):
        return None if design.sample.variables.keys() & {"trials", "exposure"} else design.y_values
    return np.interp(x, grid, curve) + fit.residuals if isinstance(fit, LeastSquares) else None


def _has_one_x(design: Design) -> bool:
    return len(design.columns) == 1 if design.sample.timeline else len(design.predictors) == 1


def _title(design: Design, name: str) -> str:
    return f"{_y_title(design)} by {name}" if _has_one_x(design) else f"Effect of {name}, Others Fixed"


def _y_title(design: Design) -> str:
    sample = design.sample
    if len(sample.y.outcomes) > 2:
        return design.y_name
    if sample.y.outcomes or "trials" in sample.variables:
        return f"Probability of {design.y_name}" + (f" = {sample.y.outcomes[-1]}" if sample.y.outcomes else "")
    return f"{design.y_name} per {exposure.name}" if (exposure := sample.optional("exposure")) else design.y_name


def _predict(design: Design, fit: Fit, given: Mapping[int, Floats], takes_levels: bool = False) -> dict[str, Any]:
    """Nothing where the model has no value at such X, or one for each level of Y unless the caller takes those."""
    try:
        with np.errstate(all="ignore"):
            found = fit.predict(design.new_rows_at(given))
    except InputError:
        return {}
    return found if takes_levels and "probabilities" in found else _if_one_value(found)


def _predict_columns(design: Design, fit: Fit, given: Mapping[int, Floats]) -> dict[str, Any]:
    """With these values for some columns, and their means for the others."""
    size = len(next(iter(given.values())))
    columns = [DoubleDouble(given.get(at, np.full(size, x.mean()))) for at, x in enumerate(design.x_values)]
    return _if_one_value(fit.predict(NewRows(columns, size, dict.fromkeys(design.as_new_rows().roles, np.ones(size)))))


def _if_one_value(found: dict[str, Any]) -> dict[str, Any]:
    predicted = np.asarray("" if "probabilities" in found else found["predicted"])
    return found if predicted.ndim == 1 and predicted.dtype.kind == "f" and np.isfinite(predicted).any() else {}

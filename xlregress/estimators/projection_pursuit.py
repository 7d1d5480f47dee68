"""The single-index model and projection pursuit: unknown curves of weighted sums of the X."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from xlregress.design.equation import linear_text
from xlregress.design.matrix import Design
from xlregress.estimators import curve_remarks, remarks
from xlregress.estimators.base import EQUATION_DIGITS, Estimator
from xlregress.estimators.claims import has_two_values
from xlregress.estimators.plots import residuals_against_predicted
from xlregress.estimators.section import Columns, Plot, Section, Trace
from xlregress.estimators.unusual_rows import row_sentences
from xlregress.options.declaring import option, whole
from xlregress.stats import distributions
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import Limits, NewRows
from xlregress.stats.projection_pursuit import MOST_TRIAL_ROWS, ProjectionPursuitFit
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed

MOST_X, MOST_X_READ = 50, 3
NOTABLE_WEIGHT = 0.25  # of the largest


@dataclass(frozen=True)
class ProjectionPursuit(Estimator[ProjectionPursuitFit]):
    title = "Projection pursuit"
    fit_type = ProjectionPursuitFit
    is_random = True
    declines = ("constant_zero",)

    indices: int | None = option(
        None, whole(1, 10), "Indices", "How many curves; 1 is the single-index model. By default, by BIC."
    )

    def estimate(self, design: Design) -> ProjectionPursuitFit:
        if len(design.x) > MOST_X:
            raise InputError(f"Projection pursuit takes at most {MOST_X} X columns. For more, say --estimator mars.")
        options = design.options
        return ProjectionPursuitFit(design.y, design.x, design.weights, options.confidence, self.indices, options.seed)

    def equation(self, design: Design, fit: ProjectionPursuitFit) -> str:
        names = _names(fit)
        sums = (
            linear_text(name, design.names, each.tolist(), EQUATION_DIGITS) for name, each in zip(names, fit.directions)
        )
        curves = " + ".join(f"s({name})" for name in names)
        return "; ".join([f"{design.y_name} = {fit.index.coefficients[0]:.{EQUATION_DIGITS}g} + {curves}", *sums])

    def further_results(self, design: Design, fit: ProjectionPursuitFit) -> dict[str, Any]:
        return {"directions": fit.directions}

    def notes(self, design: Design, fit: ProjectionPursuitFit) -> list[str]:
        return [*super().notes(design, fit), *remarks.dropped_notes(design, fit.basis)]

    def result_notes(self, design: Design, fit: ProjectionPursuitFit) -> list[str]:
        chosen = [] if self.indices else [f"The number of indices, {fit.indices}, was chosen by BIC."]
        return [
            *chosen,
            "The search has random starts. If another seed (--seed) gives other indices, the data do not fix them.",
        ]

    def reading(self, design: Design, fit: ProjectionPursuitFit) -> list[str]:
        sentences = [curve_remarks.accounts_for(design, fit)]
        if not fit.beats_the_mean:
            return [*sentences, f"By BIC it does no better than the mean of {design.y_name}, so it may all be chance."]
        sentences += curve_remarks.slice_sentences(design, fit, _grids(design, fit))
        for at, (name, weights) in enumerate(zip(_names(fit), fit.standardised_directions)):
            order = np.argsort(-np.abs(weights), kind="stable")
            if has_two_values(design.x_values[order[0]]):
                sentences.append(
                    f"{name} chiefly parts the rows by {design.names[order[0]]}, so each part has a curve of its own."
                )
                continue
            notable = order[np.abs(weights[order]) >= NOTABLE_WEIGHT * np.abs(weights).max()]
            high, low = (listed(design.names[c] for c in notable if sign * weights[c] > 0) for sign in (1, -1))
            _, grid, values, errors = _curve(design, fit, at)
            falls = f", and falls with {low}" if low else ""
            sentences.append(
                f"{name} is a weighted sum of the X, which chiefly rises with {high}{falls}. "
                f"As it grows, {design.y_name} {curve_remarks.course(grid, values, errors)}."
            )
        return [*sentences, *row_sentences(design, fit), remarks.NO_CAUSE]

    def sections(self, design: Design, fit: ProjectionPursuitFit) -> list[Section]:
        weights: Columns = {
            "index": np.repeat(_names(fit), len(design.x)),
            "name": design.names * fit.indices,
            "weight": fit.directions.ravel(),
            "standardized_weight": fit.standardised_directions.ravel(),
        }
        curves: Columns = {"name": _names(fit), "edf": list(map(fit.index.curve_edf, range(fit.indices)))}
        return [
            Section("index_weights", "WEIGHTS OF THE X IN EACH INDEX", weights),
            Section("smooths", "SMOOTH TERMS", curves),
        ]

    def plots(self, design: Design, fit: ProjectionPursuitFit) -> list[Plot]:
        plots, t = [], distributions.t_critical(fit.confidence, fit.df_residual)
        for at, name in enumerate(_names(fit)):
            index, grid, values, errors = _curve(design, fit, at)
            rows = Trace(
                "Rows, adjusted" if fit.indices > 1 else "Observed",
                index,
                np.interp(index, grid, values) + fit.residuals,
            )
            curve = curve_remarks.curve_traces(
                grid, values, Limits(values - t * errors, values + t * errors), fit.confidence
            )
            title = f"{design.y_name} by {name} ({fit.index.curve_edf(at):.1f} effective df)"
            plots.append(Plot(title, name, design.y_name, [rows, *curve]))
        slices = [curve_remarks.slice_plot(design, fit, at, grid) for at, grid in _grids(design, fit).items()]
        return [*plots, *slices[:1], residuals_against_predicted(fit), *slices[1:]]


def _names(fit: ProjectionPursuitFit) -> list[str]:
    return [f"Index {number + 1}" for number in range(fit.indices)]


def _grids(design: Design, fit: ProjectionPursuitFit) -> dict[int, Floats]:
    """For the few X of numbers that move the prediction most, in that order. With one X, the index is that X."""
    rows = slice(None, None, fit.observations // MOST_TRIAL_ROWS + 1)
    x, moves = [each.take(rows) for each in design.x], {}
    for at, values in enumerate(design.x_values):
        if len(x) > 1 and not has_two_values(values):
            level = np.full_like(values[rows], np.median(values))
            levelled = NewRows([*x[:at], DoubleDouble(level), *x[at + 1 :]], len(level))
            moves[at] = float(np.abs(fit.expected(levelled) - fit.predicted[rows]).mean())
    largest = sorted(moves, key=moves.__getitem__, reverse=True)[:MOST_X_READ]
    notable = [at for at in largest if moves[at] >= NOTABLE_WEIGHT * moves[largest[0]]]
    return {at: curve_remarks.grid_over(design.x_values[at]) for at in notable}


def _curve(design: Design, fit: ProjectionPursuitFit, at: int) -> tuple[Floats, Floats, Floats, Floats]:
    """The rows' index and a grid over it, both as the equation has them, and the curve's values and errors there."""
    index, scaled = fit.directions[at] @ np.array(design.x_values), fit.index.basis.x[at].high
    grid = curve_remarks.grid_over(scaled)
    unscaled = np.interp(grid, grid[[0, -1]], [index.min(), index.max()])
    return index, unscaled, fit.index.curve(at, grid)[0], fit.linearised.curve(at, grid)[1]

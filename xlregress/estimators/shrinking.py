"""What the estimators share that shrink the slopes by as much as cross-validation advises."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators import lines, remarks
from xlregress.estimators.base import Estimator
from xlregress.estimators.section import Plot, Section, Trace
from xlregress.estimators.slopes import MOST_SLOPES_READ
from xlregress.stats.tuned import TunedFit, random_folds
from xlregress.support.arrays import Floats, Ints
from xlregress.support.phrases import amount, listed, share

T = TypeVar("T", bound=TunedFit)
MOST_PATHS = 6
CURVE_LABELS = {"cv_error": "Its Standard Error"}


def folds_of(design: Design) -> Ints:
    return random_folds(len(design.y_values), design.options.folds, design.options.seed)


def largest_first(fit: TunedFit) -> Ints:
    """The X columns, by the size of their standardised slopes."""
    return np.lexsort((-np.abs(fit.path[-1]), -np.abs(fit.path[fit.chosen])))


@dataclass(frozen=True)
class Shrinking(Estimator[T]):
    declines = ("constant_zero", *lines.OTHER_ERRORS)
    needs_rows_for_each_term = False
    uses_folds = is_random = True

    def notes(self, design: Design, fit: T) -> list[str]:
        notes = super().notes(design, fit)
        if flat := [name for name, is_flat in zip(design.coefficient_names, fit.dropped) if is_flat]:
            notes.append(f"There is no variation in {listed(flat)}, so such a coefficient is shown as 0.")
        if design.levels:
            notes.append("Each level is shrunk as an X of its own, so the fit depends a little on the base level.")
        if design.sample.timeline:
            notes.append("The folds ignore the order of time. For an honest error, hold out the last rows (--holdout).")
        return notes

    def reading_with(self, design: Design, fit: T, setting: list[str]) -> list[str]:
        """`setting` says how far the slopes were shrunk, and why."""
        unseen = share(fit.cv_r_square) if fit.cv_r_square > 0 else "none of it"
        largest = [at for at in largest_first(fit)[:MOST_SLOPES_READ].tolist() if fit.slopes[at]]
        slopes = lines.predicted_slopes(design, fit, [at + 1 for at in largest])
        if len(largest) > 1:
            slopes.append(f"Over its usual range, {design.names[largest[0]]} moves the prediction most.")
        if largest and not fit.cv_r_square > 0:
            slopes = ["It predicts new rows no better than the mean does, so its coefficients may all be chance."]
        return [
            f"The model accounts for {share(fit.r_square)} of the variation of {design.y_name}, and for {unseen} in "
            f"rows that it has not seen, which it predicts with a typical error of {amount(fit.cv_mse**0.5)}.",
            *setting,
            *slopes,
            "There are no standard errors or p-values: the coefficients are biased on purpose, to predict better, so "
            "the usual tests and limits would be wrong.",
            remarks.NO_CAUSE,
        ]

    def by_folds(self, design: Design, fit: T) -> str:
        return f"{fit.folds.max() + 1}-fold cross-validation (seed {design.options.seed})"

    def sections(self, design: Design, fit: T) -> list[Section]:
        return [lines.beside_least_squares(design, fit)] if fit.observations > len(design.x) + 1 else []

    def tuning_plots(self, design: Design, fit: T, title: str, settings: Floats) -> list[Plot]:
        """The curve and the path, along these values of the setting."""
        (mse, errors), here = fit.curve, [fit.chosen]
        curve = [
            Trace("Cross-validation", settings, mse, "line"),
            Trace("This fit", settings[here], mse[here]),
            *(Trace("± one error", settings, mse + side * errors, "dashes") for side in (-1, 1)),
        ]
        shown = largest_first(fit)[:MOST_PATHS]
        extent = np.array([fit.path[:, shown].min(), fit.path[:, shown].max()])
        paths = [Trace(design.names[at], settings, fit.path[:, at], "line") for at in shown]
        paths.append(Trace("This fit", settings[here].repeat(2), extent, "dashes"))
        which = "Coefficients" if len(shown) == len(design.x) else f"{len(shown)} Largest Coefficients"
        return [
            Plot("Cross-Validation", title, "Mean Squared Error", curve),
            Plot(f"Path of the {which}", title, "Per Standard Deviation", paths),
            lines.line_plot(design, {"This fit": fit}),
        ]

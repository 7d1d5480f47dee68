"""Deming regression, for an X that is measured with error too, as when two methods measure the same thing."""

from dataclasses import dataclass

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators.base import Estimator
from xlregress.estimators.curve_remarks import curve_plot
from xlregress.estimators.lines import least_squares
from xlregress.estimators.plots import residuals_against_predicted
from xlregress.estimators.section import Columns, Plot, Section, Trace
from xlregress.estimators.sizes import Subject, subject_of
from xlregress.estimators.slopes import Slopes
from xlregress.options.declaring import number, option
from xlregress.stats.deming import DemingFit
from xlregress.support.errors import InputError
from xlregress.support.phrases import within_error


@dataclass(frozen=True)
class Deming(Estimator[DemingFit]):
    title = "Deming regression"
    fit_type = DemingFit
    declines = (
        *("constant_zero", "weights", "robust_errors", "cluster", "degree", "categorical", "reference"),
        *("max_vif", "max_correlation", "repeats"),
    )

    variance_ratio: float | None = option(
        None, number(1e-30, 1e30, "RATIO"), "Variance ratio", "The variance of Y's errors over that of X's. Default 1."
    )

    def estimate(self, design: Design) -> DemingFit:
        if len(design.x) != 1 or design.levels:
            raise InputError(
                "Deming regression takes one X, which must hold numbers. For a line in each group, say --by."
            )
        return DemingFit(design.y, design.x_values[0], self.variance_ratio or 1.0, design.options.confidence)

    def notes(self, design: Design, fit: DemingFit) -> list[str]:
        notes = super().notes(design, fit)
        if self.variance_ratio is None:
            notes.append(
                "Y and X are taken to have errors of the same size, which suits two measurements in the same units. "
                "The data cannot show whether they do; if not, give the ratio of their variances "
                "(--variance-ratio)."
            )
        if np.isnan(fit.standard_errors).any():
            notes.append("Without one of the rows the line has no direction, so it has no errors.")
        elif not least_squares(design).p_values[1] < fit.significance_level and fit.standard_error:
            notes.append("Y and X are not significantly correlated, so the slope and its limits cannot be trusted.")
        return notes

    def reading(self, design: Design, fit: DemingFit) -> list[str]:
        x, y, slope, line = design.names[0], design.y_name, fit.coefficients[1], least_squares(design)
        if not line.p_values[1] < fit.significance_level and not line.exact:
            return [f"These data do not show that {y} and {x} are related (correlation {fit.correlation:.2f})."]
        ours, plain = (within_error([each.coefficients[1]], each.standard_errors[1])[0] for each in (fit, line))
        sentences = [
            *Slopes(design, fit, [-1, 0], self.slope_subjects(design, fit)).untested([1]),
            f"The slope is {ours}. Least squares, which takes {x} as exact, gives {plain}.",
        ]
        if self.variance_ratio is None and abs(slope - line.coefficients[1]) > 2 * line.standard_errors[1] > 0:
            sentences.append(f"That gap rests on taking the errors of {y} and of {x} to be of the same size.")
        if 0.5 < slope < 2 and np.isfinite(fit.lower).all():
            unbiased = np.array([0, 1])  # the intercept and the slope
            offset, scale = np.where((fit.lower <= unbiased) & (unbiased <= fit.upper), "include", "exclude")
            verdict = "these data show no bias" if offset == scale == "include" else "one is biased against the other"
            sentences.append(
                f"The intercept's limits {offset} 0, and the slope's {scale} 1. "
                f"So if the two measure the same thing, {verdict}."
            )
        return sentences

    def slope_subjects(self, design: Design, fit: DemingFit) -> Subject:
        return subject_of(design, "Allowing for error in both, {} is")

    def sections(self, design: Design, fit: DemingFit) -> list[Section]:
        line = least_squares(design)
        columns: Columns = {
            "name": design.coefficient_names,
            "coefficient": fit.coefficients,
            "least_squares": line.coefficients,
        }
        return [Section("least_squares", "BESIDE LEAST SQUARES", columns, {"coefficient": "This Fit"})]

    def plots(self, design: Design, fit: DemingFit) -> list[Plot]:
        (x,), (intercept, slope) = design.x_values, least_squares(design).coefficients
        ends = np.array([x.min(), x.max()])
        line = Trace("Least squares", ends, intercept + slope * ends, "line")
        return [curve_plot(design, fit, "Deming", line), residuals_against_predicted(fit)]

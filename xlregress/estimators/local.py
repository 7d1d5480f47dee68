"""Kernel regression and loess, which let the data draw the curve and so have no coefficients."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators import curve_remarks, remarks
from xlregress.estimators.base import Estimator
from xlregress.estimators.plots import residuals_against_predicted
from xlregress.estimators.section import Plot
from xlregress.estimators.unusual_rows import row_sentences
from xlregress.options.declaring import number, option, whole
from xlregress.stats.basis import Basis
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.local_fits import KernelFit, LocalFit, LoessFit
from xlregress.support.errors import InputError
from xlregress.support.phrases import amount

MOST_X = 4
LONELY = 0.2  # a leverage
_DEGREE = whole(0, 2), "Local degree", "0 for local means, 1 for lines, 2 for parabolas."


@dataclass(frozen=True)
class Local(Estimator[LocalFit]):
    declines = ("constant_zero", "reference", "categorical")
    fit_type: ClassVar[type[LocalFit]]
    width_name: ClassVar[str]

    def local_fit(self, design: Design, degree: int, width: float | None) -> LocalFit:
        if categories := [factor.name(design.frame.names) for factor in design.levels]:
            raise InputError(
                f"{self.title} takes 1 to {MOST_X} X of numbers, and {categories[0]} holds categories. For a curve in "
                "each group, say --by."
            )
        if not 1 <= len(design.x) <= MOST_X:
            raise InputError(f"{self.title} takes 1 to {MOST_X} X. For more, use s() terms or --estimator mars.")
        if flat := next((name for name, x in zip(design.names, design.x_values) if not np.ptp(x)), None):
            raise InputError(f"{flat} does not vary. Leave it out of X.")
        if len(design.x) > 1 and len(redundant := Basis(design.y, design.x).dropped[1:].nonzero()[0]):
            raise InputError(f"{design.names[redundant[0]]} is determined by the other X. Leave it out of X.")
        return self.fit_type(design.y, design.x, design.weights, design.options.confidence, degree, width)

    def notes(self, design: Design, fit: LocalFit) -> list[str]:
        notes = super().notes(design, fit)
        if fit.is_chosen:
            notes.append(
                f"The {self.width_name}, {amount(fit.width, 6)}, has the least error when each row is left out in turn."
            )
            if fit.is_far.any():
                notes.append(
                    f"With an X far from the rest, {design.name_rows(fit.is_far.nonzero()[0])} had no say in that."
                )
        if len(alone := (fit.leverage >= 1 - 1e-8).nonzero()[0]):
            notes.append(
                f"For want of neighbours, the curve just passes through {design.name_rows(alone)}, so there is no "
                "cross-validation error. Wider smoothing, or the logarithm of a skewed X, may help."
            )
        if len(design.x) > 1:
            notes.append("Distances are measured in each X's own standard deviation.")
        if not fit.is_exact:
            gap = fit.pooling_error()
            notes.append(
                f"For speed, neighbouring rows were pooled, which moves a fitted value by about {amount(gap, 1)}."
                + (
                    " For so many rows and X, s() terms or MARS (--estimator mars) do better."
                    if gap > 0.05 * fit.standard_error
                    else ""
                )
            )
        return notes

    def reading(self, design: Design, fit: LocalFit) -> list[str]:
        if fit.cv_mse >= _left_out_error(LeastSquares(design.y, [], weights=design.weights)):
            return [
                f"The curve predicts a row that is left out no better than the mean of {design.y_name} does, so its "
                "shape may all be chance."
            ]
        # The turns that a curve takes to meet a few lonely rows are no finding.
        has_company = fit.leverage <= max(LONELY, np.quantile(fit.leverage, 0.9))
        grids = {at: curve_remarks.grid_over(x[has_company]) for at, x in enumerate(design.x_values)}
        return [
            curve_remarks.accounts_for(design, fit),
            *curve_remarks.slice_sentences(design, fit, grids),
            *_against_a_line(design, fit),
            *row_sentences(design, fit),
            "The limits allow for chance, but not for flattened bends. Beyond the data the curve says little.",
            remarks.NO_CAUSE,
        ]

    def plots(self, design: Design, fit: LocalFit) -> list[Plot]:
        grids = enumerate(map(curve_remarks.grid_over, design.x_values))
        curves = [curve_remarks.slice_plot(design, fit, at, grid) for at, grid in grids]
        return [*curves, residuals_against_predicted(fit)]


def _left_out_error(line: LeastSquares) -> float:
    return float(np.average((line.residuals / line.one_minus_leverage) ** 2, weights=line.weights))


def _against_a_line(design: Design, fit: LocalFit) -> list[str]:
    straight = _left_out_error(LeastSquares(design.y, design.x, weights=design.weights))
    if not np.isfinite(straight + fit.cv_mse):
        return []
    verdict = "the curve earns its place" if fit.cv_mse < 0.9 * straight else "the curve gains little or nothing"
    if fit.cv_mse > 1.1 * straight:
        verdict = "least squares does better"
    return [
        f"The fit predicts a row that is left out with a typical error of {amount(fit.cv_mse**0.5)}, against "
        f"{amount(straight**0.5)} for least squares, so {verdict}."
    ]


@dataclass(frozen=True)
class Kernel(Local):
    title = "Kernel regression"
    fit_type = KernelFit
    width_name = "bandwidth"

    bandwidth: float | None = option(
        None, number(1e-100, 1e100), "Bandwidth", "The kernel's standard deviation. By default, by cross-validation."
    )
    local_degree: int = option(1, *_DEGREE)

    def estimate(self, design: Design) -> LocalFit:
        return self.local_fit(design, self.local_degree, self.bandwidth)


@dataclass(frozen=True)
class Loess(Local):
    title = "Loess"
    fit_type = LoessFit
    width_name = "span"

    span: float | None = option(
        None, number(0.001, 10), "Span", "The share of the rows in each local fit. By default, by cross-validation."
    )
    local_degree: int = option(2, *_DEGREE)

    def estimate(self, design: Design) -> LocalFit:
        return self.local_fit(design, self.local_degree, self.span)

"""Quantile regression: a line for the median of Y, or for any other quantile."""

from dataclasses import dataclass

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators import lines, remarks
from xlregress.estimators.base import Estimator
from xlregress.estimators.missed_curve import missed_curve
from xlregress.estimators.section import Plot, Section, Trace
from xlregress.estimators.sizes import Subject, subject_of
from xlregress.options.declaring import Takes, as_number, option
from xlregress.stats.basis import Basis
from xlregress.stats.quantile import QuantileFit, check_losses
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote

QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)
FEWEST_BEYOND = 5
MOST_PLOTS = 6


def _share(flag: str, value: object) -> float:
    typed = str(value).strip()
    share = round(as_number(typed[:-1]) / 100, 14) if typed.endswith("%") else as_number(typed)
    if not 1e-6 <= share <= 1 - 1e-6:
        raise InputError(f"{flag} must be one number between 0 and 1, such as 0.9 or 90%, not {quote(value)}.")
    return share


@dataclass(frozen=True)
class Quantile(Estimator[QuantileFit]):
    title = "Quantile regression"
    fit_type = QuantileFit
    declines = lines.OTHER_ERRORS

    quantile: float = option(
        0.5, Takes(_share, "SHARE"), "Quantile", "The share of Y below the line. Default 0.5, the median."
    )

    def estimate(self, design: Design) -> QuantileFit:
        squares = None if design.weights is None else design.weights**2
        basis = Basis(design.y, design.x, design.constant, squares, is_rough=True)
        return QuantileFit(design.y, basis, design.options.confidence, self.quantile)

    def notes(self, design: Design, fit: QuantileFit) -> list[str]:
        notes = [*super().notes(design, fit), *remarks.dropped_notes(design, fit.basis)]
        if not fit.is_unique:
            notes.append("Other lines may fit just as well, as an even count of numbers has more than one median.")
        if np.isnan(fit.error_root).any():
            notes.append("So many rows lie exactly on the line that there are no standard errors.")
        elif fit.has_kernel_errors:
            notes.append(
                "The lines of the neighbouring quantiles meet, through ties or for want of rows, so the standard "
                "errors come from a kernel over the residuals, and are rough."
            )
        if fit.observations * min(self.quantile, 1 - self.quantile) < FEWEST_BEYOND:
            notes.append(
                f"Fewer than {FEWEST_BEYOND} {design.sample.noun}s are to be expected beyond this quantile, so the "
                "line and its errors are rough."
            )
        elif fit.observations * (min(self.quantile, 1 - self.quantile) - fit.bandwidth) < 2:
            notes.append("With so few rows the standard errors rest on the most extreme, so an outlier inflates them.")
        return notes

    def result_notes(self, design: Design, fit: QuantileFit) -> list[str]:
        return [f"A prediction is the {_name(self.quantile)} of {design.y_name}, and any limits are for that."]

    def reading(self, design: Design, fit: QuantileFit) -> list[str]:
        name = _name(self.quantile)
        sentences = [
            f"The line gives the {name} of {design.y_name}: at any X, about {100 * self.quantile:.6g}% of the values "
            "lie below it."
        ]
        if design.x:
            sentences.append(
                f"It misses by {fit.pseudo_r_square:.1%} less than "
                f"{f'one {name} for all rows' if design.constant else 'predicting 0'} would (pseudo R Square)."
            )
        return [*sentences, *self.findings(design, fit), *_missed_curve(design, fit), remarks.NO_CAUSE]

    def slope_subjects(self, design: Design, fit: QuantileFit) -> Subject:
        return subject_of(design, f"The {_name(self.quantile)} of {{}} is")

    def sections(self, design: Design, fit: QuantileFit) -> list[Section]:
        columns = {f"quantile_{each.quantile:g}": each.coefficients for each in _across(fit)}
        across = Section("quantiles", "COEFFICIENTS ACROSS QUANTILES", {"name": design.coefficient_names, **columns})
        return [across, lines.beside_least_squares(design, fit)]

    def plots(self, design: Design, fit: QuantileFit) -> list[Plot]:
        fits, name = _across(fit), _name(self.quantile).capitalize()
        shown = {_name(each.quantile).capitalize(): each for each in (fit, fits[0], fits[-1])}
        plots = [lines.line_plot(design, shown), *lines.partial_plots(design, fit, name)]
        quantiles, plain = np.array([each.quantile for each in fits]), lines.least_squares(design)
        for term in [term for term in range(fit.constant, len(fit.dropped)) if not fit.dropped[term]][:MOST_PLOTS]:
            values, lower, upper = np.array([(f.coefficients[term], f.lower[term], f.upper[term]) for f in fits]).T
            traces = [
                Trace("Coefficient", quantiles, values, "line"),
                Trace("Least squares", quantiles, np.full(len(fits), plain.coefficients[term]), "line"),
                *(Trace(f"{fit.confidence:g}% limits", quantiles, each, "dashes") for each in (lower, upper)),
            ]
            plots.append(Plot(f"{design.coefficient_names[term]} across Quantiles", "Quantile", "Coefficient", traces))
        return plots

    def score(self, design: Design, expected: Floats) -> dict[str, float]:
        """The squared error favours the mean, so the quantile's own loss is given too."""
        losses = check_losses(design.explained_values - expected, self.quantile)
        return super().score(design, expected) | {"quantile_loss": float(np.average(losses, weights=design.weights))}


def _name(quantile: float) -> str:
    return "median" if quantile == 0.5 else f"{quantile:g} quantile"


def _missed_curve(design: Design, fit: QuantileFit) -> list[str]:
    """A row's score is only on which side of the line it lies, which says nothing where many are tied on the line."""
    residuals, weights = fit.weighted_residuals, fit.basis.weights
    if np.count_nonzero(residuals == 0) > 2 * fit.basis.rank:
        return []
    scores = np.where(residuals == 0, 0.0, fit.quantile - (residuals < 0)) * np.abs(residuals).mean()
    return missed_curve(design, fit.predicted + (scores if weights is None else scores / np.sqrt(weights)), weights)


def _across(fit: QuantileFit) -> list[QuantileFit]:
    return [fit.at(quantile) for quantile in sorted({*QUANTILES, fit.quantile})]

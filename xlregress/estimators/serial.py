"""Lines through a time series whose errors remember the past: in their level, or in their size."""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from xlregress.data.sample import Sample
from xlregress.data.time.timeline import Timeline
from xlregress.design.equation import linear_text
from xlregress.design.matrix import Design
from xlregress.estimators import lines, remarks
from xlregress.estimators.base import EQUATION_DIGITS, Estimator
from xlregress.estimators.section import Columns, Plot, Section, Trace
from xlregress.estimators.time_axis import TimeAxis
from xlregress.options.declaring import option, whole
from xlregress.stats.basis import Basis
from xlregress.stats.garch import GarchFit
from xlregress.stats.hypothesis_tests import likelihood_ratio_test
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.prais_winsten import PraisWinstenFit
from xlregress.stats.serial import Ordering, SerialErrors
from xlregress.support.arrays import Ints
from xlregress.support.phrases import amount, counted, listed, within_error

S = TypeVar("S", bound=SerialErrors)
NEAR_RANDOM_WALK, SOUND_GARCH_ROWS = 0.95, 250


def _timeline(sample: Sample) -> Timeline:
    return sample.timeline or Timeline.of(len(sample.rows), None, None, None)


def _ordering(design: Design) -> Ordering:
    timeline = _timeline(design.sample)
    rows = timeline.in_order(design.used)
    return Ordering((design.used.cumsum() - 1)[rows], timeline.gaps(rows))


@dataclass(frozen=True)
class Serial(Estimator[S]):
    def notes(self, design: Design, fit: S) -> list[str]:
        notes = [*super().notes(design, fit), *remarks.dropped_notes(design, fit.basis)]
        if not _timeline(design.sample).time:
            notes.append(f"The {design.sample.noun}s are taken to be in order of time, oldest first.")
        return notes

    def line_reading(self, design: Design, fit: S) -> list[str]:
        return [*self.findings(design, fit), remarks.NO_CAUSE] if design.columns else []


@dataclass(frozen=True)
class PraisWinsten(Serial[PraisWinstenFit]):
    title = "Prais-Winsten regression"
    fit_type = PraisWinstenFit
    declines = ("weights", "robust_errors", "cluster")

    def estimate(self, design: Design) -> PraisWinstenFit:
        basis = Basis(design.y, design.x, design.constant)
        return PraisWinstenFit(design.y, basis, _ordering(design), design.options.confidence)

    def reading(self, design: Design, fit: PraisWinstenFit) -> list[str]:
        rho, error = within_error([fit.rho, fit.rho_standard_error], fit.rho_standard_error)
        if abs(fit.rho) < fit.critical_value * fit.rho_standard_error:
            sentences = [
                f"These data do not show that an error carries over to the next period (rho {rho}, standard error "
                f"{error}), so least squares would do about as well."
            ]
        else:
            sentences = [
                f"Each period's error is about {rho} times the one before, plus a new shock (rho; its standard error "
                f"is {error}). The coefficients, their errors and the forecasts allow for that.",
                f"Durbin-Watson goes from {fit.durbin_watson_before:.2f} under least squares to "
                f"{fit.durbin_watson_after:.2f}, where 2 would mean that no likeness between neighbours is left.",
            ]
        if fit.rho > NEAR_RANDOM_WALK:
            sentences.append(
                "Rho is near 1, so the errors may wander without ever returning, and the p-values may mislead. "
                "Try a model of the changes, with diff()."
            )
        return sentences + self.line_reading(design, fit)

    def sections(self, design: Design, fit: PraisWinstenFit) -> list[Section]:
        return [lines.for_comparison(design, lines.least_squares(design))]

    def plots(self, design: Design, fit: PraisWinstenFit) -> list[Plot]:
        axis = TimeAxis(design.sample, _timeline(design.sample))
        return [
            plot
            for group, rows, places in axis.series(design.used)
            for plot in (
                axis.plot(
                    f"{design.y_name}{group}",
                    design.y_name,
                    Trace("Actual", axis.at(rows), design.y_values[places]),
                    Trace("Fitted", axis.at(rows), fit.predicted[places], "line"),
                ),
                axis.plot(f"Shocks{group}", "Shock", Trace("Shock", axis.at(rows), fit.shocks[places])),
            )
        ]


@dataclass(frozen=True)
class Garch(Serial[GarchFit]):
    title = "GARCH regression"
    fit_type = GarchFit
    declines = ("weights", "robust_errors", "cluster", "what_if")

    arch: int = option(1, whole(1, 20), "ARCH order", "How many past squared errors move the variance. Default 1.")
    garch: int = option(1, whole(0, 20), "GARCH order", "How many past variances do; 0 gives ARCH. Default 1.")

    def estimate(self, design: Design) -> GarchFit:
        basis = Basis(design.y, design.x, design.constant)
        return GarchFit(design.y, basis, _ordering(design), design.options.confidence, self.arch, self.garch)

    def term_labels(self, design: Design, fit: GarchFit) -> Columns:
        return {"name": [*design.coefficient_names, *self._variance_names]}

    def term_columns(self, design: Design, fit: GarchFit) -> Ints:
        return np.append(np.arange(len(fit.line)) - design.constant, np.full(len(self._variance_names), -1))

    def equation(self, design: Design, fit: GarchFit) -> str:
        parts = [f"error[t-{lag + 1}]^2" for lag in range(self.arch)]
        parts += [f"variance[t-{lag + 1}]" for lag in range(self.garch)]
        variance = linear_text("variance[t]", ["", *parts], [fit.omega, *fit.alphas, *fit.betas], EQUATION_DIGITS)
        names = ["", *design.names] if design.constant else design.names
        line = linear_text(design.y_name, names, fit.line.tolist(), EQUATION_DIGITS)
        return f"{line}; {variance}"

    def notes(self, design: Design, fit: GarchFit) -> list[str]:
        notes, gaps = super().notes(design, fit), fit.ordering.gaps
        if fit.observations < SOUND_GARCH_ROWS:
            notes.append(f"With fewer than {SOUND_GARCH_ROWS} periods, the equation of the variance is rough.")
        if held := [name for name, is_held in zip(self._variance_names, fit.is_at_bound) if is_held]:
            notes.append(f"There is no standard error for {listed(held)}: the estimate is at its bound of 0.")
        if breaks := int(((gaps > 1) & np.isfinite(gaps)).sum()):
            notes.append(f"The variance runs on across {counted(breaks, 'gap')} in the series, as over a holiday.")
        return notes

    def reading(self, design: Design, fit: GarchFit) -> list[str]:
        if not fit.alphas.any() or not _beats_equal_variance(design, fit):
            variance = (
                "These data do not show that the size of one error tells anything of the next, so least squares would "
                "do about as well."
            )
        elif fit.persistence < 1:
            variance = (
                f"After a large error the variance rises, and half of the rise fades in about {amount(fit.half_life)} "
                f"periods (persistence {fit.persistence:.3g}). The errors' standard deviation is "
                f"{amount(fit.long_run_variance**0.5)} in the long run."
            )
        else:
            variance = (
                f"The persistence is {fit.persistence:.4g}, so the variance has no level to return to, and distant "
                "forecasts have ever wider limits. A break in the series, or levels in place of changes, can do that."
            )
        return [variance, *self.line_reading(design, fit)]

    def plots(self, design: Design, fit: GarchFit) -> list[Plot]:
        axis = TimeAxis(design.sample, _timeline(design.sample))
        return [
            axis.plot(
                f"Volatility of {design.y_name}{group}",
                "Standard Deviation",
                Trace("Volatility", axis.at(rows), np.sqrt(fit.variances[places]), "line"),
            )
            for group, rows, places in axis.series(design.used)
        ]

    @property
    def _variance_names(self) -> list[str]:
        orders = {"omega": 1, "alpha": self.arch, "beta": self.garch}
        return [f"{name}{lag + 1}" if order > 1 else name for name, order in orders.items() for lag in range(order)]


def _beats_equal_variance(design: Design, fit: GarchFit) -> bool:
    """By the likelihood ratio, since the test of a single alpha is weak near its bound."""
    variance = LeastSquares(design.y, design.x, design.constant).ss_residual / fit.observations
    gain = fit.log_likelihood + fit.observations * (math.log(2 * math.pi * variance) + 1) / 2
    return likelihood_ratio_test(gain, len(fit.alphas) + len(fit.betas)).p_value < fit.significance_level

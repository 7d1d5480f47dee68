"""What the estimators of generalized linear models share."""

from dataclasses import dataclass
from typing import ClassVar, TypeVar

import numpy as np

from xlregress.design.equation import equation
from xlregress.design.matrix import Design
from xlregress.estimators import remarks
from xlregress.estimators.base import EQUATION_DIGITS, Estimator
from xlregress.estimators.missed_curve import missed_curve
from xlregress.estimators.plots import CURVE_POINTS
from xlregress.estimators.robust_errors import robust_notes, sandwich_of
from xlregress.estimators.section import Plot, Trace
from xlregress.stats.glm import GlmData, GlmFit
from xlregress.support.arrays import Floats, Mask
from xlregress.support.errors import InputError

G = TypeVar("G", bound=GlmFit)
LEAST_INFORMATION = 1e-12  # a row that the fit is certain of has none


def glm_data(design: Design) -> GlmData:
    options = design.options
    settings = (design.constant, design.weights, options.confidence, sandwich_of(design))
    return GlmData(design.y, design.x, *settings, design.of_role("trials"), design.of_role("exposure"))


def refuse_values(design: Design, role: str, is_bad: Mask, need: str) -> None:
    """`is_bad` is for the used rows. `need` says what the role's cells must hold, and what else the user can do."""
    if len(rows := design.used.nonzero()[0][is_bad]):
        variable = design.sample.variables[role][0]
        raise InputError(f"{variable.holds({int(rows[0]): float(variable.values[rows[0]])}, len(rows))}, but {need}")


def is_no_count(values: Floats) -> Mask:
    return (values < 0) | (np.abs(values - values.round()) > 1e-9)


def offset_text(design: Design) -> str:
    return f" + ln({exposure.name})" if (exposure := design.sample.optional("exposure")) else ""


@dataclass(frozen=True)
class Generalized(Estimator[G]):
    index_name: ClassVar[str]  # the left side of the equation, with {} for Y

    def equation(self, design: Design, fit: G) -> str:
        return equation(self.index_name.format(self.outcome(design)), design, fit, EQUATION_DIGITS) + offset_text(
            design
        )

    def outcome(self, design: Design) -> str:
        return design.y_name

    def expected_name(self, design: Design) -> str:
        """What the fit gives for a row."""
        exposure = design.sample.optional("exposure")
        return f"{design.y_name} per unit of {exposure.name}" if exposure else design.y_name

    def notes(self, design: Design, fit: G) -> list[str]:
        return [*super().notes(design, fit), *robust_notes(design), *remarks.dropped_notes(design, fit.basis)]

    def findings(self, design: Design, fit: G) -> list[str]:
        slopes, columns = self.slope_sentences(design, fit), self.term_columns(design, fit).tolist()
        return [*remarks.likelihood_reading(design, fit, slopes, columns), *_missed_curve(design, fit)]

    def curve_plots(self, design: Design, fit: G, y_title: str) -> list[Plot]:
        """The data with the fitted curve, where there is one X of numbers."""
        if len(design.predictors) != 1 or design.levels or design.sample.timeline:
            return []
        variable = design.frame.variables[design.predictors[0]]
        x, exposure = variable.values[design.used], design.of_role("exposure")
        grid = np.linspace(x.min(), x.max(), CURVE_POINTS)
        curve = fit.predict(design.new_rows_at({design.predictors[0]: grid}))
        band = np.append(grid, grid[::-1]), np.append(curve["mean_lower"], curve["mean_upper"][::-1])
        traces = [
            Trace("Observed", x, fit.observed if exposure is None else fit.observed / exposure),
            Trace("Fitted", grid, curve["predicted"], "line"),
            Trace(f"{fit.confidence:g}% limits", *band, "dashes"),
        ]
        return [Plot(f"{y_title} by {variable.name}", variable.name, y_title, traces, variable.dates)]


def _missed_curve(design: Design, fit: GlmFit) -> list[str]:
    information = np.maximum(fit.weights * fit.family.information(fit.fitted_index), LEAST_INFORMATION)
    index = fit.effects @ fit.basis.vectors  # without any offset
    return missed_curve(design, index + fit.pearson_residuals / np.sqrt(information), information)

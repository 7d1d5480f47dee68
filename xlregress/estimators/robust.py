"""Huber's and the bisquare regression, which give less weight to rows that are far from the line."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators import lines, remarks
from xlregress.estimators.base import Estimator
from xlregress.estimators.missed_curve import missed_curve
from xlregress.estimators.row_names import named_rows, row_labels
from xlregress.estimators.section import Columns, Plot, Section, Trace
from xlregress.estimators.sizes import Subject, subject_of
from xlregress.options.declaring import number, option
from xlregress.stats.basis import Basis
from xlregress.stats.m_estimation import BISQUARE, BISQUARE_TUNING, HUBER, HUBER_TUNING, Loss, MFit
from xlregress.support.arrays import Ints, ratios
from xlregress.support.phrases import amount, listed

MOST_ROWS_LISTED, LISTED_WEIGHT = 20, 0.8
FAR_LEVERAGE = 0.5
_TUNING = number(0.1, 1000), "Tuning constant"


@dataclass(frozen=True)
class Robust(Estimator[MFit]):
    fit_type = MFit
    declines = lines.OTHER_ERRORS
    loss: ClassVar[Loss]
    line_name: ClassVar[str]

    tuning: float

    def estimate(self, design: Design) -> MFit:
        basis = Basis(design.y, design.x, design.constant, design.weights, is_rough=True)
        return MFit(design.y, basis, design.options.confidence, self.loss, self.tuning)

    def notes(self, design: Design, fit: MFit) -> list[str]:
        notes = [*super().notes(design, fit), *remarks.dropped_notes(design, fit.basis)]
        if not fit.scale:
            notes.append(
                f"More than half of the {design.sample.noun}s lie exactly on the line, so the scale is 0, any others "
                "have no weight, and there are no standard errors."
            )
        elif np.isnan(fit.error_root).any():
            notes.append(
                "So few rows are near the line that there are no standard errors. Try a larger tuning constant "
                "(--tuning)."
            )
        leverage = fit.basis.leverage
        is_far = (leverage > max(FAR_LEVERAGE, 2 * leverage.mean())) & (leverage < 1) & (fit.weights >= 0.5)
        if is_far.any():
            notes.append(
                f"The X are far from the rest in {named_rows(design, is_far.nonzero()[0])}. This fit "
                "resists wild Y, but a wild X can still pull the line to itself. Check such X."
            )
        return notes

    def reading(self, design: Design, fit: MFit) -> list[str]:
        noun = design.sample.noun
        sentences = [f"No {noun} is so far from the line as to get less than half weight."]
        if fit.weighted_down:
            rows = named_rows(design, (fit.weights < 0.5).nonzero()[0])
            sentences = [
                f"The line follows the bulk of the data. It gives less than half weight to {fit.weighted_down:,} of "
                f"the {fit.observations:,} {noun}s: {rows}. Check "
                f"{'it' if fit.weighted_down == 1 else 'the furthest of them'}."
            ]
        if fit.scale:
            sentences.append(
                f"Most {noun}s scatter about the line with a standard deviation of about {amount(fit.scale)}"
                f"{'' if design.weights is None else ', for a given weight of 1'}."
            )
        sentences += self.findings(design, fit)
        sentences += missed_curve(design, fit.predicted + fit.weights * fit.residuals, design.weights)
        return [*sentences, *self._contrast(design, fit), remarks.NO_CAUSE]

    def slope_subjects(self, design: Design, fit: MFit) -> Subject:
        return subject_of(design, "The typical {} is")

    def sections(self, design: Design, fit: MFit) -> list[Section]:
        rows = _lightest(fit)
        labels = row_labels(design, rows)
        columns: Columns = {
            "row": design.rows[rows],
            **({"label": labels} if labels else {}),
            "observed": design.y_values[rows],
            "predicted": fit.predicted[rows],
            "residual": fit.residuals[rows],
            "weight": fit.weights[rows],
        }
        title = f"THE {MOST_ROWS_LISTED} ROWS OF LEAST WEIGHT" if len(rows) == MOST_ROWS_LISTED else ""
        listing = Section("outliers", title or f"ROWS WITH A WEIGHT BELOW {LISTED_WEIGHT}", columns)
        return [listing, lines.beside_least_squares(design, fit)]

    def plots(self, design: Design, fit: MFit) -> list[Plot]:
        kinds = {"Rows": fit.weights >= 0.5, "Below half weight": fit.weights < 0.5}
        weights = [Trace("Rows", design.rows.astype(float), fit.weights)]
        return [
            lines.line_plot(design, {self.line_name: fit}, kinds),
            Plot("The Weight of Each Row", design.sample.noun.title(), "Weight", weights),
            *lines.partial_plots(design, fit, self.line_name),
        ]

    def _contrast(self, design: Design, fit: MFit) -> list[str]:
        names = ["the intercept", *design.names] if design.constant else design.names
        shifts = np.abs(ratios(lines.least_squares(design).coefficients - fit.coefficients, fit.standard_errors))
        if moved := [name for name, shift in zip(names, shifts) if shift > 1]:
            return [f"Least squares differs from this fit by more than a standard error for {listed(moved)}."]
        return [] if np.isnan(shifts).all() else ["Least squares gives much the same line, within a standard error."]


@dataclass(frozen=True)
class Huber(Robust):
    title = "Huber regression"
    line_name = "Huber"
    loss = HUBER

    tuning: float = option(HUBER_TUNING, *_TUNING, "Residuals beyond so many scales lose weight. Default 1.345.")


@dataclass(frozen=True)
class Bisquare(Robust):
    title = "Bisquare regression"
    line_name = "Bisquare"
    loss = BISQUARE

    tuning: float = option(BISQUARE_TUNING, *_TUNING, "Residuals beyond so many scales have no weight. Default 4.685.")


def _lightest(fit: MFit) -> Ints:
    """The furthest from the line first."""
    rows = (fit.weights < LISTED_WEIGHT).nonzero()[0]
    return rows[np.argsort(-np.abs(fit.weighted_residuals[rows]), kind="stable")[:MOST_ROWS_LISTED]]

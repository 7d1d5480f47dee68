"""Ridge, the lasso and the elastic net, for X that are many or much alike."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators.section import Columns, Plot, Section
from xlregress.estimators.shrinking import CURVE_LABELS, Shrinking, folds_of, largest_first
from xlregress.options.declaring import number, option
from xlregress.stats.penalized import PenalizedFit
from xlregress.support.arrays import Ints
from xlregress.support.phrases import amount, listed

L1_RATIOS = (0.1, 0.5, 0.9)
CURVE_ROWS, PATH_COLUMNS = 12, 5


@dataclass(frozen=True)
class Penalized(Shrinking[PenalizedFit]):
    fit_type = PenalizedFit

    penalty: float | None = option(
        None, number(0, 1e100), "Penalty", "How hard to shrink the slopes. By default, by cross-validation."
    )

    @property
    @abstractmethod
    def l1_ratios(self) -> tuple[float, ...]:
        """The shares of the lasso in the penalty, among which cross-validation chooses."""

    def estimate(self, design: Design) -> PenalizedFit:
        data = design.y, design.x, design.weights, design.options.confidence
        return PenalizedFit(*data, folds_of(design), self.l1_ratios, self.penalty)

    def reading(self, design: Design, fit: PenalizedFit) -> list[str]:
        folds, best = self.by_folds(design, fit), fit.penalties[fit.curve.best]
        penalty = amount(fit.penalty, 4)
        if self.penalty is not None:
            sentences = [f"The penalty is {penalty}, as given. The least error in {folds} is at {amount(best, 4)}."]
        else:
            ratio = f", with an L1 ratio of {fit.l1_ratio:g}," if len(self.l1_ratios) > 1 else ""
            sentences = [f"A penalty of {penalty}{ratio} has the least error in {folds}."]
            if fit.chosen == len(fit.penalties) - 1:
                sentences.append("It is the smallest that was tried, so these data gain little from shrinking.")
        sentences += self._selection(design, fit)
        if fit.curve.simplest < min(fit.chosen, fit.curve.best) and amount(fit.penalty_1se, 4) != penalty:
            sentences.append(
                f"A simpler fit, with a penalty of {amount(fit.penalty_1se, 4)} (--penalty {fit.penalty_1se:.4g}), "
                "predicts about as well."
            )
        return self.reading_with(design, fit, sentences)

    def sections(self, design: Design, fit: PenalizedFit) -> list[Section]:
        marks = {fit.curve.simplest: "within one error", fit.curve.best: "least error", fit.chosen: "this fit"}
        rows, steps = np.union1d(_evenly(fit, CURVE_ROWS), list(marks)), _evenly(fit, PATH_COLUMNS + 1)[1:]
        curve: Columns = {
            "penalty": fit.penalties[rows],
            "nonzero": np.count_nonzero(fit.path[rows], axis=1),
            "cv_mse": fit.curve.mse[rows],
            "cv_error": fit.curve.errors[rows],
            "remark": [marks.get(row, "") for row in rows],
        }
        slopes = {f"penalty_{fit.penalties[at]:.3g}": fit.path[at] / fit.spreads[:-1] + 0.0 for at in steps}
        labels = {key: key.replace("penalty_", "At ") for key in slopes}
        return [
            Section("cross_validation", "CROSS-VALIDATION", curve, CURVE_LABELS),
            Section("path", "COEFFICIENTS AS THE PENALTY FALLS", {"name": design.names, **slopes}, labels),
            *super().sections(design, fit),
        ]

    def plots(self, design: Design, fit: PenalizedFit) -> list[Plot]:
        logs = np.log10(np.where(fit.penalties > 0, fit.penalties, np.nan))
        return self.tuning_plots(design, fit, "Log10 of the Penalty", logs)

    def _selection(self, design: Design, fit: PenalizedFit) -> list[str]:
        if not fit.l1_ratio:
            return []
        if not (kept := [design.names[at] for at in largest_first(fit) if fit.slopes[at]]):
            return ["This fit keeps no X, and so predicts the mean for every row."]
        if len(kept) == len(design.x):
            return ["This fit keeps every X."]
        return [
            f"This fit keeps {len(kept):,} of the {len(design.x):,} X: {listed(kept)}. A coefficient of 0 does not "
            "show that an X is unrelated to Y: where X are alike, one may stand for the others."
        ]


@dataclass(frozen=True)
class Ridge(Penalized):
    title = "Ridge regression"
    l1_ratios = (0.0,)


@dataclass(frozen=True)
class Lasso(Penalized):
    title = "Lasso regression"
    l1_ratios = (1.0,)


@dataclass(frozen=True)
class ElasticNet(Penalized):
    title = "Elastic-net regression"

    l1_ratio: float | None = option(
        None, number(0, 1), "L1 ratio", "From 0 for ridge to 1 for the lasso. By cross-validation; with a penalty, 0.5."
    )

    @property
    def l1_ratios(self) -> tuple[float, ...]:
        if self.l1_ratio is not None:
            return (self.l1_ratio,)
        return L1_RATIOS if self.penalty is None else (0.5,)


def _evenly(fit: PenalizedFit, count: int) -> Ints:
    return np.linspace(0, len(fit.penalties) - 1, count).round().astype(int)

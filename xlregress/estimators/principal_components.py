"""Principal-components regression, which replaces X that are much alike with a few blends of them."""

from dataclasses import dataclass

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators.section import Columns, Plot, Section, Trace
from xlregress.estimators.shrinking import CURVE_LABELS, Shrinking, folds_of
from xlregress.options.declaring import option, whole
from xlregress.stats.principal_components import ComponentsFit
from xlregress.support.limits import MOST_X_COLUMNS
from xlregress.support.phrases import counted

MOST_LOADINGS = 6


@dataclass(frozen=True)
class PrincipalComponents(Shrinking[ComponentsFit]):
    title = "Principal-components regression"
    fit_type = ComponentsFit

    components: int | None = option(
        None, whole(1, MOST_X_COLUMNS), "Components", "How many to keep. By default, by cross-validation."
    )

    def estimate(self, design: Design) -> ComponentsFit:
        data = design.y, design.x, design.weights, design.options.confidence
        return ComponentsFit(*data, folds_of(design), self.components)

    def reading(self, design: Design, fit: ComponentsFit) -> list[str]:
        best, simplest = (counted(at + 1, "component") for at in (fit.curve.best, fit.curve.simplest))
        sentences = [
            f"It uses {counted(fit.components, 'component')} of {len(fit.variances):,}, with {fit.variance_share:.1%} "
            f"of the variance of the standardised X. The least error in {self.by_folds(design, fit)} is with {best}."
        ]
        if fit.curve.simplest < min(fit.chosen, fit.curve.best):
            sentences.append(f"A simpler fit, with {simplest}, predicts about as well.")
        if fit.components == len(design.x):
            sentences.append("With every component, the coefficients are those of least squares.")
        return self.reading_with(design, fit, sentences)

    def sections(self, design: Design, fit: ComponentsFit) -> list[Section]:
        components: Columns = {
            "components": np.arange(len(fit.variances)) + 1,
            "eigenvalue": fit.variances,
            "variance_share": fit.variances.cumsum() / fit.variances.sum(),
            "r_square": fit.r_squares,
            "cv_mse": fit.curve.mse,
            "cv_error": fit.curve.errors,
        }
        shown = range(min(fit.components, MOST_LOADINGS))
        loadings = {"name": design.names, **{f"component_{at + 1}": fit.loadings[:, at] for at in shown}}
        return [
            Section("cross_validation", "CROSS-VALIDATION", components, CURVE_LABELS),
            Section("loadings", "LOADINGS OF THE LEADING COMPONENTS", loadings),
            *super().sections(design, fit),
        ]

    def plots(self, design: Design, fit: ComponentsFit) -> list[Plot]:
        counts = np.arange(1, len(fit.variances) + 1, dtype=np.float64)
        scree = Plot("Scree Plot", "Component", "Eigenvalue", [Trace("Eigenvalue", counts, fit.variances)])
        return [*self.tuning_plots(design, fit, "Components", counts), scree]

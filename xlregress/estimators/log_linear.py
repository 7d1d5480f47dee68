"""Poisson and negative binomial regression of counts, and Gamma regression of positive amounts."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators import remarks
from xlregress.estimators.generalized import Generalized, glm_data, is_no_count, refuse_values
from xlregress.estimators.section import Plot, Trace
from xlregress.estimators.sizes import Subject
from xlregress.estimators.slopes import Slopes
from xlregress.options.roles import Role
from xlregress.stats import families
from xlregress.stats.log_linear import GammaFit, LogLinearFit, NegativeBinomialFit, PoissonFit
from xlregress.support.arrays import Floats
from xlregress.support.phrases import amount


def rate_subject(name: str) -> Subject:
    return Subject(f"{name} is on average", name, log_unit=1.0)


@dataclass(frozen=True)
class LogLinear(Generalized[LogLinearFit]):
    roles = (Role("exposure", "Exposure", "What Y is in proportion to, such as years or people at risk."),)
    index_name = "ln(expected {})"
    fit_type: ClassVar[type[LogLinearFit]]
    family: ClassVar[families.Family] = families.Poisson()

    def check_y(self, design: Design) -> None:
        need = "Y must be a count: a whole number from 0. For rates, give the counts with --exposure; for amounts, say "
        refuse_values(design, "y", is_no_count(design.y_values), f"{need}--estimator gamma.")

    def estimate(self, design: Design) -> LogLinearFit:
        self.check_y(design)
        if (exposure := design.of_role("exposure")) is not None:
            refuse_values(design, "exposure", exposure <= 0, "an exposure must be above 0. Leave such rows out.")
        return self.fit_type(glm_data(design), self.family)

    def reading(self, design: Design, fit: LogLinearFit) -> list[str]:
        columns = self.term_columns(design, fit).tolist()
        slopes = Slopes(design, fit, columns, rate_subject(self._rate(design))).significant()
        return [*self.reading_with(design, fit, slopes), *self.cautions(fit), remarks.NO_CAUSE]

    def cautions(self, fit: LogLinearFit) -> list[str]:
        return []

    def plots(self, design: Design, fit: LogLinearFit) -> list[Plot]:
        ends = np.array([fit.predicted.min(), fit.predicted.max()])
        agreement = [Trace("Rows", fit.predicted, fit.observed), Trace("Equal", ends, ends, "dashes")]
        residuals = [Trace("Rows", fit.predicted, fit.deviance_residuals), Trace("Zero", ends, 0 * ends, "dashes")]
        return [
            *self.curve_plots(design, fit, self._rate(design)),
            Plot("Actual against Predicted", f"Predicted {design.y_name}", design.y_name, agreement),
            Plot("Residuals against Predicted", f"Predicted {design.y_name}", "Deviance Residual", residuals),
        ]

    def _rate(self, design: Design) -> str:
        exposure = design.sample.optional("exposure")
        return f"{design.y_name} per unit of {exposure.name}" if exposure else design.y_name


@dataclass(frozen=True)
class Poisson(LogLinear):
    title = "Poisson regression"
    fit_type = PoissonFit

    def cautions(self, fit: LogLinearFit) -> list[str]:
        if fit.data.robust_errors or not fit.value("model", "overdispersion_p") < fit.significance_level:
            return []
        dispersion = amount(fit.value("model", "dispersion"), 2)
        return [
            f"The counts vary {dispersion} times as much as Poisson counts would, so the errors and "
            "p-values are too small. Try negative binomial regression (--estimator negative-binomial)."
        ]

    def simulate(self, index: Floats, random: np.random.RandomState) -> Floats:
        return random.poisson(np.exp(np.minimum(index, 30))).astype(float)


@dataclass(frozen=True)
class NegativeBinomial(LogLinear):
    title = "Negative binomial regression"
    fit_type = NegativeBinomialFit

    def cautions(self, fit: LogLinearFit) -> list[str]:
        if fit.value("model", "overdispersion_p") < fit.significance_level:
            return ["The counts vary more than Poisson counts would, and the errors allow for that."]
        return [
            "The counts vary little more than Poisson counts would, so Poisson regression (--estimator poisson) would "
            "do as well."
        ]


@dataclass(frozen=True)
class Gamma(LogLinear):
    title = "Gamma regression"
    fit_type = GammaFit
    family = families.Gamma()

    def check_y(self, design: Design) -> None:
        refuse_values(design, "y", design.y_values <= 0, "a Gamma regression needs a Y above 0. Leave such rows out.")

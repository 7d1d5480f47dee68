"""Poisson and negative binomial regression of counts, and Gamma regression of positive amounts."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators import remarks
from xlregress.estimators.claims import claims
from xlregress.estimators.generalized import Generalized, glm_data, is_no_count, refuse_values
from xlregress.estimators.plots import agreement_plot, residuals_against_predicted
from xlregress.estimators.section import Plot
from xlregress.estimators.sizes import Subject
from xlregress.options.roles import Role
from xlregress.stats import families
from xlregress.stats.distributions import f_p_value
from xlregress.stats.hypothesis_tests import joint_test
from xlregress.stats.log_linear import GammaFit, LogLinearFit, NegativeBinomialFit, PoissonFit
from xlregress.support.arrays import Floats
from xlregress.support.phrases import amount, listed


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

    def slope_subjects(self, design: Design, fit: LogLinearFit) -> Subject:
        name = self.expected_name(design)
        return Subject(f"{name} is on average", name, log_unit=1.0)

    def reading(self, design: Design, fit: LogLinearFit) -> list[str]:
        return [*self.findings(design, fit), *self.cautions(fit), remarks.NO_CAUSE]

    def cautions(self, fit: LogLinearFit) -> list[str]:
        return []

    def plots(self, design: Design, fit: LogLinearFit) -> list[Plot]:
        curves = self.curve_plots(design, fit, self.expected_name(design))
        return [*curves, agreement_plot(design, fit), residuals_against_predicted(fit, "deviance_residual")]


@dataclass(frozen=True)
class Poisson(LogLinear):
    title = "Poisson regression"
    fit_type = PoissonFit

    def reading(self, design: Design, fit: LogLinearFit) -> list[str]:
        """Overdispersion comes first, as it may undo all the rest."""
        return [*self._overdispersion(design, fit), *super().reading(design, fit)]

    def _overdispersion(self, design: Design, fit: LogLinearFit) -> list[str]:
        level, dispersion = fit.significance_level, fit.value("model", "dispersion")
        if fit.data.robust_errors or not fit.value("model", "overdispersion_p") < level:
            return []
        lost = []
        for claim in claims(design, fit, self.term_columns(design, fit).tolist()):
            test = joint_test(fit, claim.terms)
            if claim.p_value < level <= f_p_value(test.f / dispersion, test.df_numerator, fit.df_residual):
                lost.append(claim.name)
        effect = f" Allowing for that, {listed(lost)} would not be significant." if lost else ""
        return [
            f"The counts vary {amount(dispersion, 2)} times as much as Poisson counts would, so the errors and "
            f"p-values are too small.{effect} Try negative binomial regression (--estimator negative-binomial)."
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

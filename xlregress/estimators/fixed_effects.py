"""Fixed effects: a level for each firm, person or other group, however many they are."""

from dataclasses import dataclass

import numpy as np

from xlregress.design.equation import linear_text
from xlregress.design.matrix import Design
from xlregress.estimators import remarks
from xlregress.estimators.base import EQUATION_DIGITS, Estimator
from xlregress.estimators.plots import residuals_against_predicted
from xlregress.estimators.robust_errors import FEWEST_CLUSTERS, robust_notes, sandwich_of
from xlregress.estimators.section import Columns, Plot, Section
from xlregress.stats.fixed_effects import FixedEffectsFit
from xlregress.support.arrays import Ints
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote, share


@dataclass(frozen=True)
class FixedEffects(Estimator[FixedEffectsFit]):
    title = "Fixed effects"
    fit_type = FixedEffectsFit
    declines = ("constant_zero", "what_if", "live", "max_vif", "max_correlation", "impute", "calibrate")
    absorbs = True

    def estimate(self, design: Design) -> FixedEffectsFit:
        terms = [column.term for column in design.columns]
        if not design.absorbed or (design.absorbed,) not in terms:
            raise InputError(
                "Fixed effects need an X that names the groups, such as the firms. Add it to the X, and if it holds "
                "numbers, say --categorical NAME."
            )
        absorbed, confidence = terms.index((design.absorbed,)), design.options.confidence
        return FixedEffectsFit(design.y, design.x, absorbed, design.weights, confidence, sandwich_of(design))

    def term_labels(self, design: Design, fit: FixedEffectsFit) -> Columns:
        return {"name": [design.names[at] for at in fit.term_columns]}

    def term_columns(self, design: Design, fit: FixedEffectsFit) -> Ints:
        return fit.term_columns

    def equation(self, design: Design, fit: FixedEffectsFit) -> str:
        slopes = linear_text(design.y_name, self.term_names(design, fit), fit.coefficients.tolist(), EQUATION_DIGITS)
        return f"{slopes} + the level of its {design.names[fit.absorbed]}"

    def notes(self, design: Design, fit: FixedEffectsFit) -> list[str]:
        name = design.names[fit.absorbed]
        notes = [f"Each of the {fit.groups:,} groups of {name} has its own level. F tests the slopes alone."]
        if design.options.estimator == "ols":
            notes.append(
                "So many dummies would pass the limits of the input, so the fit is by fixed effects. The "
                "slopes and their errors are the same as with dummies."
            )
        if dropped := [term for term, is_dropped in zip(self.term_names(design, fit), fit.dropped) if is_dropped]:
            notes.append(f"Dropped and shown as 0, as {name} and the other X determine it: {listed(dropped)}.")
        return [*notes, *robust_notes(design), *super().notes(design, fit)]

    def reading(self, design: Design, fit: FixedEffectsFit) -> list[str]:
        columns, name, noun = fit.term_columns.tolist(), design.names[fit.absorbed], design.sample.noun
        slopes = self.slope_sentences(design, fit)
        sentences = [
            f"The slopes compare {noun}s of the same {name}. Among such {noun}s the X account for "
            f"{share(fit.within_r_square)} of the variation of {design.y_name}.",
            *remarks.findings(design, fit, columns, ("F test", fit.significance_f), slopes),
        ]
        if not fit.robust_errors and fit.groups >= FEWEST_CLUSTERS:
            sentences.append(
                f"The limits take the {noun}s of each {name} as independent. If they follow each other in time, "
                f"cluster the errors by {name} (--cluster {quote(name)})."
            )
        return [*sentences, remarks.NO_CAUSE]

    def sections(self, design: Design, fit: FixedEffectsFit) -> list[Section]:
        assert design.absorbed
        names = design.frame.values_and_levels(design.absorbed)[1]
        columns: Columns = {
            "group": [names[int(code)] for code in fit.grouping.codes],
            "observations": np.bincount(fit.grouping.of_rows),
            "level": fit.levels,
        }
        return [Section("fixed_effects", "LEVELS OF THE GROUPS", columns)]

    def plots(self, design: Design, fit: FixedEffectsFit) -> list[Plot]:
        return [residuals_against_predicted(fit)]

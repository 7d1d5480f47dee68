"""Two-stage least squares, for an X that goes with the errors."""

import math
from dataclasses import dataclass

from xlregress.data.cells.name_keys import name_key
from xlregress.data.sample import find_name
from xlregress.design.matrix import Design
from xlregress.estimators import lines, remarks
from xlregress.estimators.base import Estimator
from xlregress.estimators.plots import residuals_against_predicted
from xlregress.estimators.robust_errors import robust_notes, sandwich_of
from xlregress.estimators.section import Columns, Plot, Section, Trace
from xlregress.options.declaring import option, texts
from xlregress.options.roles import Role
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.two_stage import TwoStageFit
from xlregress.support.errors import InputError
from xlregress.support.phrases import amount, listed, p_phrase

WEAK_F = 10  # Staiger and Stock's rule of thumb


@dataclass(frozen=True)
class TwoStage(Estimator[TwoStageFit]):
    title = "Two-stage least squares"
    fit_type = TwoStageFit
    roles = (
        Role(
            "instruments",
            "Instruments",
            "Columns that move the endogenous X, and touch Y in no other way.",
            takes_several=True,
        ),
    )
    declines = ("max_vif", "max_correlation")

    endogenous: tuple[str, ...] = option(
        (), texts("NAME"), "Endogenous X", "An X that goes with the errors, as price does in a demand curve."
    )

    def estimate(self, design: Design) -> TwoStageFit:
        columns, options = self._columns(design), design.options
        if not (given := design.sample.variables.get("instruments")):
            raise InputError("Two-stage least squares needs instruments. Name their columns with --instruments.")
        instruments = [each.values[design.used] for each in given]
        for variable, values in zip(given, instruments):
            if any((values == own).all() for own in (design.y_values, *(design.x_values[at] for at in columns))):
                raise InputError(f"{variable.name} is Y or an endogenous X, so it is no instrument. Choose another.")
        plain = LeastSquares(
            design.y, design.x, design.constant, design.weights, options.confidence, sandwich_of(design), is_rough=True
        )
        return TwoStageFit(plain, columns, list(map(DoubleDouble, instruments)))

    def _columns(self, design: Design) -> list[int]:
        """A variable's name stands for every term that it is in."""
        if not design.columns:
            raise InputError("Two-stage least squares needs the endogenous X in the model. Add it.")
        if not self.endogenous:
            raise InputError("Two-stage least squares must know which X goes with the errors. Say --endogenous NAME.")
        terms = design.model.terms
        named = {design.term_name(term): [term] for term in terms}
        for place in design.predictors:
            named[design.frame.names[place]] = [term for term in terms if any(place in f.variables for f in term)]
        names, known = list(named), set(map(name_key, named))
        typed = [part for each in self.endogenous for part in ([each] if name_key(each) in known else each.split(","))]
        chosen = {term for each in typed for term in named[names[find_name(each, names, "X")]]}
        return [at for at, column in enumerate(design.columns) if column.term in chosen]

    def notes(self, design: Design, fit: TwoStageFit) -> list[str]:
        instruments = [each.name for each in design.sample.variables["instruments"]]
        notes = [f"The first stage predicts {_endogenous(design, fit)} from {listed(instruments)}, with any other X."]
        if (idle := len(instruments) - fit.instruments) > 0:
            notes.append(f"The other X and instruments determine {idle} of them, so the tests count {fit.instruments}.")
        if fit.strength < WEAK_F:
            notes.append(
                f"The instruments are weak (F = {amount(fit.strength)}, below {WEAK_F}), so the estimates lean towards "
                "those of least squares, and the limits and p-values cannot be trusted. Find stronger ones."
            )
        if fit.r_square < 0:
            notes.append("R Square can be negative here, as the fit does not seek the least residuals. It is no fault.")
        if not fit.spare_instruments:
            notes.append("Sargan's test is undefined, as it needs more instruments than endogenous X.")
        notes += [*robust_notes(design), *remarks.dropped_notes(design, fit.basis)]
        return [*notes, *super().notes(design, fit)]

    def reading(self, design: Design, fit: TwoStageFit) -> list[str]:
        name, level = _endogenous(design, fit), fit.significance_level
        sentences = []
        if (strength := fit.strength) < WEAK_F:
            sentences.append(
                f"The instruments are too weak to tell the effect of {name} (F = {amount(strength)}, where {WEAK_F} "
                "is needed), so no estimate here is a finding."
            )
        else:
            sentences += self.findings(design, fit)
            if not math.isnan(strength):
                sentences.append(f"The instruments predict {name} well enough (F = {amount(strength)}).")
            test = f"(Wu-Hausman, {p_phrase(fit.wu_hausman_p)})"
            if fit.wu_hausman_p < level:
                sentences.append(f"Least squares differs {test}, so if the instruments are sound it is biased.")
            elif fit.wu_hausman_p >= level:
                sentences.append(f"These data do not show that least squares, which is more precise, is biased {test}.")
        test, p_value = ("Sargan", fit.sargan_p) if fit.hansen_j_p is None else ("Hansen's J", fit.hansen_j_p)
        if p_value < level:
            sentences.append(
                f"The instruments disagree with each other ({test}, {p_phrase(p_value)}), so at least one may touch "
                f"{design.y_name} directly. Reconsider each."
            )
        return [
            *sentences,
            f"The estimates are effects only if the instruments touch {design.y_name} through {name} alone, which no "
            "test can prove.",
        ]

    def sections(self, design: Design, fit: TwoStageFit) -> list[Section]:
        first_stages: Columns = {
            "name": [design.names[at] for at in fit.endogenous],
            "partial_r_square": fit.partial_r_squares,
            **dict(zip(fit.first_stages[0]._fields, zip(*fit.first_stages))),
        }
        return [
            Section("first_stages", "STRENGTH OF THE INSTRUMENTS", first_stages),
            lines.for_comparison(design, fit.plain),
        ]

    def plots(self, design: Design, fit: TwoStageFit) -> list[Plot]:
        plots = []
        for at, fitted in zip(fit.endogenous[:2], fit.first_stage_fitted):
            name, rows = design.names[at], Trace("Rows", fitted, design.x_values[at])
            plots.append(Plot(f"First Stage of {name}", "Predicted by the Instruments", name, [rows]))
        return [*plots, residuals_against_predicted(fit)]


def _endogenous(design: Design, fit: TwoStageFit) -> str:
    return listed(dict.fromkeys(design.term_name(design.columns[at].term) for at in fit.endogenous))

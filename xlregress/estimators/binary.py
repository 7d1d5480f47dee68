"""Logit and probit: the probability of an event, from rows with two outcomes or from counts of events among trials."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from xlregress.data.sample import Sample, find_name
from xlregress.design.matrix import Design
from xlregress.estimators import remarks
from xlregress.estimators.generalized import Generalized, glm_data, is_no_count, refuse_values
from xlregress.estimators.marginal_effects import ProbabilitySlopes, marginal_effects
from xlregress.estimators.outcomes import outcomes_of, with_outcomes
from xlregress.estimators.section import Columns, Plot, Section, Trace
from xlregress.estimators.sizes import Subject, odds_of
from xlregress.options.declaring import option, text
from xlregress.options.roles import Role
from xlregress.stats import families
from xlregress.stats.binomial import BinomialFit, LogitFit
from xlregress.stats.scoring import probability_errors
from xlregress.support.arrays import Floats, ratios
from xlregress.support.errors import InputError
from xlregress.support.patterns import compiled
from xlregress.support.phrases import capitalised, listed, quote

FEWEST_EVENTS_PER_TERM = 5
ROC_POINTS = 2000
_YES = compiled(r"да|ja|evet|так|tak|ano|igen|kyllä|はい|是|예", re.IGNORECASE)  # where it sorts before its no
_NO = compiled(r"(?:no|non|not|never)\b.*|non?\w{4,}|un\w{4,}", re.IGNORECASE)
_DIAGONAL = np.array([0.0, 1.0])


@dataclass(frozen=True)
class Binary(Generalized[BinomialFit]):
    roles = (Role("trials", "Trials", "The number of trials in each row, where Y counts the events among them."),)
    y_holds = "either"
    fit_type: ClassVar[type[BinomialFit]]
    family: ClassVar[families.Family]

    event: str | None = option(None, text("LEVEL"), "Event", "The value of Y whose probability is fitted.")

    def coded(self, sample: Sample) -> Sample:
        if "trials" in sample.variables:
            if self.event is not None or sample.y.levels:
                raise InputError("With --trials, Y must count the events. Give a Y of numbers, and no --event.")
            return sample
        outcomes = outcomes_of(sample)
        if len(outcomes) != 2:
            raise _not_two(sample, outcomes)
        first, second = outcomes
        if self.event is not None:
            is_first = not find_name(self.event, list(outcomes), f"value of {sample.y.name}")
        else:
            is_first = sample.y.line.levels is None and bool(_YES.fullmatch(first) or _NO.fullmatch(second))
        return with_outcomes(sample, [second, first] if is_first else [first, second])

    def estimate(self, design: Design) -> BinomialFit:
        y, trials = design.y_values, design.of_role("trials")
        if trials is None:
            refuse_values(design, "y", (y != 0) & (y != 1), f"{design.y_name} must be 0 or 1.")
        else:
            refuse_values(design, "trials", is_no_count(trials) | (trials == 0), "trials must be whole and above 0.")
            refuse_values(design, "y", is_no_count(y) | (y > trials), "Y must count the events among the row's trials.")
        return self.fit_type(glm_data(design), self.family)

    def outcome(self, design: Design) -> str:
        outcomes = design.sample.y.outcomes
        return f"{design.y_name} = {outcomes[1]}" if outcomes else design.y_name

    def expected_name(self, design: Design) -> str:
        return f"P({self.outcome(design)})"

    def notes(self, design: Design, fit: BinomialFit) -> list[str]:
        notes = [*remarks.event_notes(design), *super().notes(design, fit)]
        if fit.df_regression and (rarer := fit.outcomes.sum(axis=1).min()) < FEWEST_EVENTS_PER_TERM * fit.df_regression:
            notes.append(f"The rarer outcome has only {rarer:g} cases, so the errors and p-values are rough.")
        return notes

    def reading(self, design: Design, fit: BinomialFit) -> list[str]:
        totals = fit.outcomes.sum(axis=1)
        sentences = [f"{self.outcome(design)} in {totals[1] / totals.sum():.1%} of {totals.sum():,.6g} cases."]
        sentences += self.findings(design, fit)
        if fit.df_regression:
            sentences.append(
                f"Guessing the likelier outcome by the model is right in {fit.accuracy:.1%} of these cases, against "
                f"{totals.max() / totals.sum():.1%} for always guessing the commoner one. The model ranks an event "
                f"above a non-event in {fit.auc:.0%} of pairs (AUC)."
            )
        if "trials" in design.sample.variables and fit.pearson_dispersion > 2 and not fit.robust_errors:
            sentences.append(
                "The rows vary more than independent trials would, so the limits are too narrow. Use robust standard "
                "errors (--robust-errors hc1)."
            )
        return [*sentences, remarks.NO_CAUSE]

    def sections(self, design: Design, fit: BinomialFit) -> list[Section]:
        no, yes = design.sample.y.outcomes or ("No event", "Event")
        counts = fit.classification
        classification: Columns = {
            "actual": [no, yes],
            "predicted_no": counts[:, 0],
            "predicted_yes": counts[:, 1],
            "share_right": ratios(counts.diagonal(), counts.sum(axis=1)),
        }
        labels = {"predicted_no": f"Predicted {no}", "predicted_yes": f"Predicted {yes}"}
        return [
            Section("marginal_effects", "AVERAGE EFFECTS ON THE PROBABILITY", marginal_effects(design, fit)),
            Section("classification", "CLASSIFICATION, AT A PROBABILITY OF 0.5", classification, labels),
            Section("calibration_groups", "CALIBRATION", fit.calibration()),
        ]

    def plots(self, design: Design, fit: BinomialFit) -> list[Plot]:
        points, groups = fit.roc.shape[1], fit.calibration()
        roc = fit.roc[:, np.linspace(0, points - 1, min(points, ROC_POINTS)).round().astype(int)]
        ranking = [Trace("Model", roc[0], roc[1], "line"), Trace("Chance", _DIAGONAL, _DIAGONAL, "dashes")]
        agreement = [
            Trace("Tenths of the rows", groups["predicted"], groups["observed"]),
            Trace("Perfect", _DIAGONAL, _DIAGONAL, "dashes"),
        ]
        return [
            *self.curve_plots(design, fit, f"Probability of {self.outcome(design)}"),
            Plot(
                f"ROC Curve (AUC {fit.auc:.2f})",
                "False Positive Rate",
                "True Positive Rate",
                ranking,
                is_of_shares=True,
            ),
            Plot("Calibration", "Predicted Probability", "Observed Share", agreement, is_of_shares=True),
        ]

    def score(self, design: Design, expected: Floats) -> dict[str, float]:
        trials = design.of_role("trials")
        sizes = np.ones(len(expected)) if trials is None else trials
        shares, weights = design.y_values / sizes, sizes if design.weights is None else sizes * design.weights
        observed, predicted = (np.column_stack([1 - each, each]) for each in (shares, expected))
        return probability_errors(observed, predicted, weights)

    def simulate(self, index: Floats, random: np.random.RandomState) -> Floats:
        return (random.uniform(size=len(index)) < self.family.link.mean(index)).astype(float)


@dataclass(frozen=True)
class Logit(Binary):
    title = "Logistic regression"
    fit_type = LogitFit
    family = families.Logistic()
    index_name = "log-odds({})"

    def slope_subjects(self, design: Design, fit: BinomialFit) -> Subject:
        return odds_of(self.outcome(design))


@dataclass(frozen=True)
class Probit(Binary):
    title = "Probit regression"
    fit_type = BinomialFit
    family = families.Normit()
    index_name = "probit({})"

    def slope_subjects(self, design: Design, fit: BinomialFit) -> None:
        return None

    def slope_sentences(self, design: Design, fit: Any) -> list[str]:
        name = odds_of(self.outcome(design)).name
        chance = Subject(f"{capitalised(name)} is on average", name, unit=" percentage points")
        return ProbabilitySlopes(design, fit, self.term_columns(design, fit).tolist(), chance).significant()


def _not_two(sample: Sample, outcomes: dict[str, int]) -> InputError:
    y = sample.y
    if len(outcomes) < 2:
        return InputError(f"{y.name} ({y.line.origin}) has only one value, so there is nothing to explain.")
    rarest = min(reversed(outcomes), key=outcomes.__getitem__)
    row = int(np.nanargmin(np.abs(y.values - (y.levels.index(rarest) if y.levels else float(rarest)))))
    where = f" {y.where(row)} holds {quote(rarest)}."
    return InputError(
        f"{y.name} must have two values, and has {len(outcomes):,}: {listed(map(quote, outcomes))}.{where} Correct any "
        "typos. For counts of events, say --trials; for several levels, --estimator multinomial-logit or ordered-logit."
    )

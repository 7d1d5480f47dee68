"""Bayesian model averaging, for doubt about which terms belong in the model."""

from dataclasses import dataclass

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators import lines, remarks
from xlregress.estimators.base import Estimator
from xlregress.estimators.section import Columns, Plot, Section, Trace
from xlregress.estimators.slopes import MOST_SLOPES_READ
from xlregress.stats.model_averaging import CHAIN_STEPS, MOST_SOLVED, AveragedFit
from xlregress.support.phrases import listed, share

BEST_MODELS = 10
LIKELY, UNLIKELY = 0.75, 0.25


@dataclass(frozen=True)
class ModelAveraging(Estimator[AveragedFit]):
    title = "Bayesian model averaging"
    fit_type = AveragedFit
    is_random = True
    declines = ("constant_zero", *lines.OTHER_ERRORS)

    def estimate(self, design: Design) -> AveragedFit:
        return AveragedFit(lines.least_squares(design), design.groups(), design.options.seed)

    def notes(self, design: Design, fit: AveragedFit) -> list[str]:
        notes = [*super().notes(design, fit), *remarks.dropped_notes(design, fit.basis)]
        if design.levels:
            notes.append("The levels of a category enter and leave a model together.")
        if fit.is_sampled:
            notes.append(
                f"There are too many models to try them all, so a random walk of {CHAIN_STEPS:,} steps sampled them. "
                "Another seed (--seed) shows how much the results owe to chance."
            )
        elif fit.models > MOST_SOLVED:
            notes.append(
                "The probabilities are exact. For the coefficients, a sample stood in for the least likely models."
            )
        return notes

    def reading(self, design: Design, fit: AveragedFit) -> list[str]:
        ((columns, probability, _),) = fit.best_models(1)
        sentences = [
            f"Each coefficient is an average over {fit.models:,} models, weighted by their probabilities, and counts "
            f"as 0 where its term is left out. Together they account for {share(fit.r_square)} of the variation of "
            f"{design.y_name}.",
            f"The most probable model, at {probability:.1%}, has {listed(_terms(design, columns)) or 'no X'}.",
        ]
        verdicts: dict[str, list[str]] = {}
        for name, chance in _ranking(design, fit):
            verdict = (
                "speak for" if chance >= LIKELY else "speak against" if chance <= UNLIKELY else "leave doubt about"
            )
            verdicts.setdefault(verdict, []).append(f"{name} ({_percent(chance)})")
        return [
            *sentences,
            *(f"The data {verdict} including {listed(names)}." for verdict, names in verdicts.items()),
            *lines.predicted_slopes(design, fit, (fit.inclusion_probabilities >= LIKELY).nonzero()[0]),
            "Each term began with a probability of 50%, and X that are alike share theirs. These probabilities take "
            "the place of p-values.",
            remarks.NO_CAUSE,
        ]

    def sections(self, design: Design, fit: AveragedFit) -> list[Section]:
        columns, probabilities, r_squares = zip(*fit.best_models(BEST_MODELS))
        best: Columns = {
            "rank": np.arange(len(columns)) + 1,
            "probability": np.array(probabilities),
            "r_square": np.array(r_squares),
            "x": [_terms(design, each) for each in columns],
        }
        models = Section("best_models", "THE MOST PROBABLE MODELS", best, {"x": "Terms"})
        return [models, lines.beside_least_squares(design, fit)]

    def plots(self, design: Design, fit: AveragedFit) -> list[Plot]:
        ranking, named = _ranking(design, fit), MOST_SLOPES_READ - 1
        ranks, chances = np.arange(1, len(ranking) + 1, dtype=np.float64), np.array([chance for _, chance in ranking])
        traces = [Trace(name, ranks[[at]], chances[[at]]) for at, (name, _) in enumerate(ranking[:named])]
        traces.append(Trace(ranking[-1][0] if len(ranking) == named + 1 else "Others", ranks[named:], chances[named:]))
        traces.append(Trace("Before the data", np.array([0.0, len(ranks) + 1]), np.full(2, 0.5), "dashes"))
        inclusion = Plot("Inclusion Probabilities", "Rank of the Term", "Probability", traces)
        return [inclusion, lines.line_plot(design, {"This fit": fit})]


def _terms(design: Design, columns: list[int]) -> list[str]:
    return list(dict.fromkeys(design.term_name(design.columns[at].term) for at in columns))


def _ranking(design: Design, fit: AveragedFit) -> list[tuple[str, float]]:
    """The terms with their probabilities, the highest first."""
    names = _terms(design, [group[0] for group in fit.groups])
    return sorted(zip(names, fit.term_probabilities.tolist()), key=lambda pair: pair[1], reverse=True)


def _percent(chance: float) -> str:
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"

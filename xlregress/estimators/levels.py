"""Multinomial and ordered logit: the probability of each of a Y's levels."""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from xlregress.data.cells.name_keys import name_key
from xlregress.data.cells.numerals import read_numeral
from xlregress.data.sample import Sample, find_name
from xlregress.design.matrix import Design
from xlregress.estimators import remarks
from xlregress.estimators.base import Estimator
from xlregress.estimators.claims import claims
from xlregress.estimators.generalized import glm_data
from xlregress.estimators.outcomes import outcomes_of, with_outcomes
from xlregress.estimators.plots import CURVE_POINTS
from xlregress.estimators.robust_errors import robust_notes
from xlregress.estimators.section import Columns, Plot, Section, Trace
from xlregress.estimators.sizes import Subject, odds_of
from xlregress.options.declaring import option, texts
from xlregress.stats.levels import LevelsFit, MultinomialFit, OrderedFit
from xlregress.stats.scoring import probability_errors
from xlregress.support.arrays import Floats, Ints, ratios
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote

MOST_LEVELS, MOST_PLOTS = 30, 3
_SCALES = [
    scale.split(",")
    for scale in (
        "none,very low,low,mid,middle,medium,moderate,high,very high",
        "none,mild,moderate,severe",
        "small,medium,large",
        "very poor,very bad,poor,bad,fair,average,good,very good,excellent",
        "strongly disagree,disagree,somewhat disagree,neutral,somewhat agree,agree,strongly agree",
        "very dissatisfied,dissatisfied,neutral,satisfied,very satisfied",
        "never,rarely,sometimes,often,usually,always",
    )
]


@dataclass(frozen=True)
class Levels(Estimator[LevelsFit]):
    y_holds = "categories"
    fit_type: ClassVar[type[LevelsFit]]

    levels: tuple[str, ...] = option(
        (), texts("LOW,MID,HIGH"), "Levels of Y", "Y's levels from the lowest. Without an order, the first is the base."
    )

    def own_order(self, sample: Sample, outcomes: list[str]) -> list[str]:
        return outcomes

    def coded(self, sample: Sample) -> Sample:
        outcomes, y = list(outcomes_of(sample)), sample.y
        if not 2 <= len(outcomes) <= MOST_LEVELS:
            raise InputError(
                f"{y.name} ({y.line.origin}) has {len(outcomes):,} different values, and levels must number 2 to "
                f"{MOST_LEVELS}. For measurements, leave out --estimator."
            )
        if not self.levels:
            return with_outcomes(sample, self.own_order(sample, outcomes))
        typed = self.levels[0].split(",") if len(self.levels) == 1 else self.levels
        order = list(dict.fromkeys(outcomes[find_name(each, outcomes, f"level of {y.name}")] for each in typed))
        if lacking := [each for each in outcomes if each not in order]:
            row = int((y.values == (y.levels or ()).index(lacking[0])).argmax())
            raise InputError(
                f"{y.where(row)} holds {quote(lacking[0])}, which --levels does not list. Add or correct it."
            )
        return with_outcomes(sample, order)

    def estimate(self, design: Design) -> LevelsFit:
        if not (outcomes := design.sample.y.outcomes):
            raise InputError(f"The levels of {design.sample.y.name} cannot be transformed. Put it alone before the ~.")
        if not np.ptp(design.y_values):
            raise InputError(f"{design.y_name} has one level in these rows, so there is nothing to explain.")
        return self.fit_type(glm_data(design), outcomes)

    def term_columns(self, design: Design, fit: LevelsFit) -> Ints:
        return fit.term_columns

    def equation(self, design: Design, fit: LevelsFit) -> None:
        return None

    def notes(self, design: Design, fit: LevelsFit) -> list[str]:
        return [*super().notes(design, fit), *robust_notes(design), *remarks.dropped_notes(design, fit.basis)]

    def reading(self, design: Design, fit: LevelsFit) -> list[str]:
        return [
            *remarks.likelihood_reading(design, fit, self.slope_sentences(design, fit), fit.term_columns.tolist()),
            f"The likeliest level is the right one in {fit.accuracy:.1%} of these cases, against "
            f"{fit.totals.max() / fit.totals.sum():.1%} for always guessing the commonest.",
            remarks.NO_CAUSE,
        ]

    def sections(self, design: Design, fit: LevelsFit) -> list[Section]:
        counts, names = fit.classification, _present(fit)
        labels = {f"predicted_{number}": f"Predicted {name}" for number, name in enumerate(names, 1)}
        share_right = ratios(counts.diagonal(), counts.sum(axis=1))
        columns: Columns = {"actual": names, **dict(zip(labels, counts.T)), "share_right": share_right}
        return [Section("classification", "CLASSIFICATION, BY THE LIKELIEST LEVEL", columns, labels)]

    def plots(self, design: Design, fit: LevelsFit) -> list[Plot]:
        """Each level's probability along a number, with the other X at typical values."""
        places = [] if design.sample.timeline else design.predictors
        numeric = [
            place for place in places if len(np.unique(design.frame.variables[place].values[design.used][:5000])) > 2
        ]
        p_values = {each.name: each.p_value for each in claims(design, fit, fit.term_columns.tolist())}
        numeric.sort(key=lambda place: p_values.get(design.frame.names[place], 0))  # the clearest first
        plots = []
        for place in [place for place in numeric if not design.frame.variables[place].levels][:MOST_PLOTS]:
            variable = design.frame.variables[place]
            grid = np.linspace(variable.values[design.used].min(), variable.values[design.used].max(), CURVE_POINTS)
            chances = fit.expected(design.new_rows_at({place: grid}))
            traces = [Trace(fit.levels[level], grid, chances[:, level], "line") for level in fit.present]
            plots.append(
                Plot(f"{design.y_name} by {variable.name}", variable.name, "Probability", traces, variable.dates)
            )
        return plots

    def score(self, design: Design, expected: Floats) -> dict[str, float]:
        return probability_errors(np.eye(expected.shape[1])[design.y_values.astype(int)], expected, design.weights)


@dataclass(frozen=True)
class MultinomialLogit(Levels):
    title = "Multinomial logistic regression"
    fit_type = MultinomialFit

    def term_labels(self, design: Design, fit: LevelsFit) -> Columns:
        names, others = design.coefficient_names, _present(fit)[1:]
        return {"level": [level for level in others for _ in names], "name": names * len(others)}

    def notes(self, design: Design, fit: LevelsFit) -> list[str]:
        base = f"The coefficients are for the log-odds of each level of {design.y_name} against {_present(fit)[0]}."
        return [base, *super().notes(design, fit)]

    def slope_subjects(self, design: Design, fit: LevelsFit) -> list[Subject]:
        base = _present(fit)[0]
        return [odds_of(f"{design.y_name} = {each} against {base}") for each in self.term_labels(design, fit)["level"]]


@dataclass(frozen=True)
class OrderedLogit(Levels):
    title = "Ordered logistic regression"
    fit_type = OrderedFit
    declines = ("constant_zero",)

    def own_order(self, sample: Sample, outcomes: list[str]) -> list[str]:
        if sample.y.line.levels is not None or all(read_numeral(each.split()[0]) for each in outcomes):
            return sorted(outcomes, key=_leading_number) if sample.y.line.levels is None else outcomes
        for scale in _SCALES:
            if set(map(name_key, outcomes)) <= set(scale):
                return sorted(outcomes, key=lambda each: scale.index(name_key(each)))
        raise InputError(
            f"The order of {sample.y.name}'s levels is not known. List them from the lowest, as in --levels "
            f"{quote(','.join(outcomes))}."
        )

    def term_labels(self, design: Design, fit: LevelsFit) -> Columns:
        return {"name": [*design.names, *map("|".join, pairwise(_present(fit)))]}

    def notes(self, design: Design, fit: LevelsFit) -> list[str]:
        order = f"From the lowest, the levels of {design.y_name} are {listed(_present(fit), most=MOST_LEVELS)}."
        return [f"{order} A term such as a|b is the cut between two of them.", *super().notes(design, fit)]

    def slope_subjects(self, design: Design, fit: LevelsFit) -> Subject:
        return Subject(f"The odds of a higher {design.y_name} are", design.y_name, log_unit=1.0)


def _present(fit: LevelsFit) -> list[str]:
    return [fit.levels[level] for level in fit.present]


def _leading_number(level: str) -> float:
    """Of "3", or of "3 - Neutral"."""
    numeral = read_numeral(level.split()[0])
    assert numeral
    return next(iter(numeral.readings.values()))

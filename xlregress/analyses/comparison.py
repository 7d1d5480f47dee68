"""Several models, or several estimators, on the same rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, product
from string import ascii_uppercase
from typing import Any

import numpy as np

from xlregress.analyses.fitted import Fitted, nested_test, prepared, spans
from xlregress.analyses.ranking import Ranking
from xlregress.analyses.support import check_supported
from xlregress.analyses.what_was_read import WhatWasRead, what_was_read
from xlregress.data.sample import Sample
from xlregress.design.back_transform import explained
from xlregress.design.building import model_of, usable_rows
from xlregress.design.matrix import Design
from xlregress.estimators import configured_each, name_of
from xlregress.estimators.base import AnyEstimator
from xlregress.estimators.section import plain, to_records
from xlregress.options import Options
from xlregress.stats.binomial import BinomialFit
from xlregress.stats.levels import LevelsFit
from xlregress.stats.log_linear import NegativeBinomialFit, PoissonFit
from xlregress.stats.tuned import random_folds
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed

MOST_MODELS = len(ascii_uppercase)
# Their likelihoods are probabilities of the same Y, so AIC and BIC compare across them.
_DISCRETE = (BinomialFit, LevelsFit, NegativeBinomialFit, PoissonFit)


def compare_models(sample: Sample, options: Options) -> "ModelComparison":
    """Each formula by each estimator."""
    estimators, texts, notes = configured_each(options), options.models or [None], list(sample.notes)
    _check_count(len(estimators) * len(texts))
    models = [model_of(sample, options, text) for text in texts]
    shared = np.all([usable_rows(sample, model, notes)[0] for model in models], axis=0)
    _check_kinds_of_y(estimators, sample)
    fits = []
    for (text, model), named in product(zip(texts, models), estimators):
        own = replace(options, estimator=name_of(named))
        check_supported(named, own, sample.variables)
        estimator, design = prepared(named, sample, model, own, shared)
        try:
            fits.append(Fitted(estimator, design))
        except InputError as error:
            raise InputError(f"Model {ascii_uppercase[len(fits)]}, {text or _formula(design)}: {error}") from error
    return ModelComparison(fits, [text for text, _ in product(texts, estimators)], options, notes)


def compare_fits(fits: Sequence[Fitted], options: Options) -> "ModelComparison":
    """Fits that were made apart are made again on the rows that they share."""
    _check_count(len(fits))
    shared, notes = reduce(np.intersect1d, (each.design.rows for each in fits)), []
    designs = [each.design.subset(np.isin(each.design.rows, shared)) for each in fits]
    first = designs[0]
    if not len(shared) or not all(np.array_equal(each.explained_values, first.explained_values) for each in designs):
        raise InputError(
            "The fits are not of the same Y in the same rows, so they cannot be compared. Fit them on one table in "
            "one order. To compare parts of a table, fit it once with --by."
        )
    if not all(np.array_equal(_weights_of(each), _weights_of(first)) for each in designs):
        raise InputError("The fits weigh their rows differently, so their errors cannot be compared.")
    if any(len(each.design.rows) > len(shared) for each in fits):
        notes.append(f"The fits were made again on the {len(shared):,} rows that all of them have.")
        fits = [each.on(design) for each, design in zip(fits, designs)]
    return ModelComparison(fits, [None] * len(fits), options, notes)


def _check_kinds_of_y(estimators: Sequence[AnyEstimator], sample: Sample) -> None:
    for each in estimators:
        if each.y_holds == ("numbers" if sample.y.levels else "categories"):
            raise InputError(
                f"--estimator {name_of(each)} needs a Y of {each.y_holds}, and {name_of(estimators[0])} takes "
                f"{sample.y.name} otherwise. Compare estimators that suit the same kind of Y."
            )


def _weights_of(design: Design) -> Floats:
    return np.ones(len(design.rows)) if design.weights is None else design.weights


def _check_count(count: int) -> None:
    if not 2 <= count <= MOST_MODELS:
        raise InputError(f"Give 2 to {MOST_MODELS} models to compare: repeat --model, or --estimator, or both.")


def _with_settings(estimator: AnyEstimator) -> str:
    given = (f"{name} {value}" for name, value in estimator.settings().items())
    return ", ".join([name_of(estimator), *given])


def _formula(design: Design) -> str:
    return f"{design.y_name} ~ {' + '.join(design.term_names) or 1}{'' if design.constant else ' - 1'}"


class ModelComparison:
    """The models are called A, B, C…"""

    def __init__(self, fits: Sequence[Fitted], texts: Sequence[str | None], options: Options, notes: list[str]) -> None:
        if len({explained(each.design.model.response) for each in fits}) > 1:
            raise InputError("The models explain different quantities, so they cannot be compared. Give them one Y.")
        self.options = options
        self.fits = dict(zip(ascii_uppercase, fits))
        self.formulas = [text or _formula(each.design) for text, each in zip(texts, fits)]
        self._has_one_estimator = len({type(each.estimator.as_named) for each in fits}) == 1
        self.notes = list(dict.fromkeys([*notes, *(note for each in fits for note in each.design.notes)]))
        self.notes += self._notes_of_fits()
        rows = self.fits["A"].fit.observations
        self.ranking = Ranking(self.fits, random_folds(rows, options.folds, options.seed))
        self.notes += self.ranking.notes
        self.statistics = {name: self._statistics(name) for name in self.fits}
        self.tests = [test for pair in combinations(self.fits, 2) if (test := self._nested_test(*pair))]
        if self.tests and any(
            each.design.options.robust_errors or each.design.sample.optional("cluster") for each in fits
        ):
            self.notes.append("The tests of nested models are the classical ones, and do not use the robust errors.")
        self.best = self._best()

    @property
    def read(self) -> WhatWasRead:
        designs = [each.design for each in self.fits.values()]
        terms = dict.fromkeys(name for design in designs for name in design.term_names)
        y = listed(dict.fromkeys(design.y_name for design in designs), "or")
        return what_was_read(designs[0].sample, y, list(terms), designs[0].used)

    @property
    def descriptions(self) -> list[str]:
        """Each model's formula, with its estimator where those differ."""
        if len({each.estimator.as_named for each in self.fits.values()}) == 1:
            return self.formulas
        return [
            f"{text}, by {_with_settings(each.estimator.as_named)}"
            for text, each in zip(self.formulas, self.fits.values())
        ]

    @property
    def reading(self) -> list[str]:
        return self.ranking.reading(dict(zip(self.fits, self.descriptions)))

    def to_dict(self) -> dict[str, Any]:
        models = [
            {
                "name": name,
                "formula": text,
                "estimator": name_of(each.estimator),
                "model": self.statistics[name],
                "terms": to_records(each.terms()),
            }
            for (name, each), text in zip(self.fits.items(), self.formulas)
        ]
        ranked = {"best": self.best, "ranking": self.ranking.order, "reading": self.reading}
        return plain({"models": models, "tests": self.tests, **ranked, "notes": self.notes})

    def _notes_of_fits(self) -> list[str]:
        owners: dict[str, list[str]] = {}
        for name, each in self.fits.items():
            for note in each.notes:
                owners.setdefault(note, []).append(name)
        return [f"Model{'s' if names[1:] else ''} {listed(names)}: {note}" for note, names in owners.items()]

    def _statistics(self, name: str) -> dict[str, float]:
        fitted, errors = self.fits[name], self.ranking.errors.get(name, {"rmse": math.nan})
        # A fit's own cross-validation is by other folds, and what only some of the estimators have compares nothing.
        shown = [key for key in fitted.fit.headline if self._has_one_estimator and not key.startswith("cv_")]
        found = fitted.statistics(
            ["observations", "df_residual", *(shown or ["r_square", "pseudo_r_square"]), "aic", "bic"]
        )
        return found | {
            f"cv_{key}": errors[key] for key in ("rmse", "quantile_loss", "log_loss", "accuracy") if key in errors
        }

    def _nested_test(self, one: str, other: str) -> dict[str, Any] | None:
        small, large = sorted((one, other), key=lambda name: -self.statistics[name].get("df_residual", 0))
        less, more = self.fits[small], self.fits[large]
        is_alike = less.estimator == more.estimator and less.design.model.response == more.design.model.response
        if not is_alike or not spans(more.design, less.design) or spans(less.design, more.design):
            return None
        test = nested_test(less.fit, [more.fit])
        return test and {"smaller": small, "larger": large, **test}

    def _best(self) -> dict[str, str]:
        signs, designs = {"cv_rmse": 1, "cv_log_loss": 1}, [each.design for each in self.fits.values()]
        if len({design.model.response for design in designs}) > 1:
            self.notes.append(
                "The models transform Y differently, so their R Square, Standard Error, AIC and BIC cannot be "
                "compared. Only the cross-validation error, which is on the scale of Y, ranks them."
            )
        elif not self._has_one_estimator and not all(isinstance(each.fit, _DISCRETE) for each in self.fits.values()):
            self.notes.append("Only the cross-validation error ranks different estimators.")
        else:
            signs |= {"cv_quantile_loss": 1, "aic": 1, "bic": 1}
            signs |= {"adjusted_r_square": -1} if len({design.constant for design in designs}) == 1 else {}
        scores = {
            key: {name: sign * found.get(key, math.nan) for name, found in self.statistics.items()}
            for key, sign in signs.items()
        }
        known = {
            key: {name: score for name, score in each.items() if math.isfinite(score)} for key, each in scores.items()
        }
        return {key: min(each, key=each.__getitem__) for key, each in known.items() if len(each) > 1}

"""`--impute`: any estimator that has errors, fitted to each of several completed tables and pooled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlregress.analyses.filling import Filling
from xlregress.analyses.fitted import Fitted, coded
from xlregress.data.sample import Sample
from xlregress.design.building import model_of, usable_rows
from xlregress.design.matrix import Design
from xlregress.design.transforms import Frame
from xlregress.estimators import remarks
from xlregress.estimators.base import AnyEstimator, Estimator
from xlregress.estimators.binary import Probit
from xlregress.estimators.robust_errors import robust_notes
from xlregress.estimators.section import Columns, Section
from xlregress.estimators.sizes import Subjects
from xlregress.options import Options, flag
from xlregress.stats.basis import Basis
from xlregress.stats.fit import Inference
from xlregress.stats.glm import GlmFit
from xlregress.stats.linear_index import LinearIndex
from xlregress.stats.nonlinear import NonlinearFit
from xlregress.stats.pooling import PooledFit
from xlregress.support.arrays import Floats, Ints, Mask, any_of
from xlregress.support.errors import InputError
from xlregress.support.phrases import counted, listed
from xlregress.support.progress import steps

# These need one table, or one fit.
_REFUSED = (
    *("ahead", "predict_blanks", "predict_rows", "what_if", "calibrate", "live", "match_toolpak", "suggest_powers"),
    *("select", "max_vif", "max_correlation", "order_by", "omit_middle", "break_at"),
)
_METHODS = {"normal": "normal regression", "matching": "a similar row's value", "levels": "multinomial logit"}
SPARE_ROWS = 3  # beyond the coefficients, for an exact relation to be no accident
_RATIOS = {"odds_ratio": "Odds Ratio", "rate_ratio": "Rate Ratio"}


def imputing(
    estimator: AnyEstimator, sample: Sample, options: Options, within: Mask | None
) -> tuple["Imputed", Sample]:
    """The estimator that pools, and the first completed sample, from which its design is to be built."""
    if not issubclass(estimator.fit_type, Inference):
        raise InputError(
            f"--impute cannot be used with --estimator {options.estimator}, which gives no coefficients with errors to "
            "pool. Leave it out."
        )
    if name := next((name for name in options.settings() if name in _REFUSED), None):
        raise InputError(f"{flag(name)} needs one fit, and --impute pools several. Leave one of them out.")
    if options.lags is not None and options.robust_errors != "newey-west":
        raise InputError("--lags has no effect with --impute, unless the errors are Newey-West's. Leave it out.")
    assert options.impute
    model = model_of(sample, options)
    sample = coded(estimator, sample, model)
    within = np.ones(len(sample.rows), bool) if within is None else within
    bounded = [role for role, kind in (("y", GlmFit), ("x", NonlinearFit)) if issubclass(estimator.fit_type, kind)]
    filling = Filling(sample, model, within, bounded, options.impute, options.seed)
    return Imputed(estimator, filling), filling.completed(0)


@dataclass(frozen=True)
class Imputed(Estimator[PooledFit]):
    fit_type = PooledFit

    inner: AnyEstimator
    filling: Filling

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"{self.inner.title}, pooled over imputations"

    def estimate(self, design: Design) -> PooledFit:
        self._check_relations(design)

        def fits() -> Iterator[Inference]:
            for number in steps(range(len(self.filling.draws)), "Fitting imputation"):
                sample = self.filling.completed(number)
                try:
                    yield self.inner.fit(replace(design, sample=sample, frame=Frame.of(sample)).over(design.used))
                except InputError as error:
                    raise InputError(f"Imputation {number + 1} cannot be fitted. {error}") from error

        return PooledFit(fits, self.filling.missing[0][design.used], design.sample.y.outcomes)

    def _complete(self, design: Design) -> Mask:
        return usable_rows(self.filling.sample, design.model, [])[0] & design.used

    def _check_relations(self, design: Design) -> None:
        """Draws keep an exact relation among the X only roughly, and their noise would then decide the slopes."""
        if (rows := self._complete(design)).sum() <= len(design.x) + SPARE_ROWS:
            return
        complete = design.subset(rows[design.used])
        basis = Basis(complete.y, complete.x, design.constant)
        if not basis.dropped.any():
            return
        for term in (basis.dropped & ~Basis(design.y, design.x, design.constant).dropped).nonzero()[0].tolist():
            places = [each - design.constant for each in (term, *basis.causes(term)) if each >= design.constant]
            terms = list(dict.fromkeys(design.columns[at].term for at in sorted(places)))
            if len(terms) > 1 and all(len(each) == 1 for each in terms):
                *causes, name = map(design.term_name, terms)
                raise InputError(
                    f"{name} is determined by {listed(causes)} in every complete {design.sample.noun}, and filled-in "
                    f"values would not keep to that. Leave {name} out of X, or work out the missing values from it."
                )

    def term_labels(self, design: Design, fit: PooledFit) -> Columns:
        return self.inner.term_labels(design, fit.example)

    def term_columns(self, design: Design, fit: PooledFit) -> Ints:
        return self.inner.term_columns(design, fit.example)

    def slope_subjects(self, design: Design, fit: PooledFit) -> Subjects | None:
        return self.inner.slope_subjects(design, fit.example)

    def slope_sentences(self, design: Design, fit: PooledFit) -> list[str]:
        if isinstance(self.inner, Probit):
            return self.inner.slope_sentences(design, fit)
        return super().slope_sentences(design, fit)

    def equation(self, design: Design, fit: PooledFit) -> str | None:
        if isinstance(fit.example, GlmFit):  # on the scale of its link
            return self.inner.equation(design, fit)
        return super().equation(design, fit) if _is_line(design, fit) else None

    def score(self, design: Design, expected: Floats) -> dict[str, float]:
        return self.inner.score(design, expected)

    def notes(self, design: Design, fit: PooledFit) -> list[str]:
        notes = [*remarks.event_notes(design), *remarks.design_notes(design), *robust_notes(design)]
        if dropped := [name for name, is_dropped in zip(self.term_names(design, fit), fit.dropped) if is_dropped]:
            notes.append(f"Dropped as determined by the other terms, and shown as 0: {listed(dropped)}.")
        notes.append(
            "Imputation assumes that whether a value is missing depends only on the values that are there. "
            f"The draws repeat with the same seed, {design.options.seed} (--seed {design.options.seed})."
        )
        if any(len(term) > 1 for term in design.model.terms):
            notes.append("The values are drawn without the model's interactions, which pulls those towards 0.")
        if (lost := float(np.fmax.reduce(fit.missing_information))) > fit.imputations / 100:
            enough = 10 * int(np.ceil(10 * lost))
            notes.append(
                f"Up to {lost:.0%} of the information on a coefficient is missing. For results that change little "
                f"with the seed, use about {enough} imputations (--impute {enough})."
            )
        return notes

    def reading(self, design: Design, fit: PooledFit) -> list[str]:
        missing, noun = [each[design.used] for each in self.filling.missing], design.sample.noun
        return [
            f"In {int(any_of(missing).sum()):,} of the {counted(fit.observations, noun)}, "
            f"{counted(int(np.sum(missing)), 'missing value')} had to be filled in. That was done {fit.imputations} "
            "times, and the fits were pooled, so the errors include the doubt about those values.",
            *self.findings(design, fit),
            remarks.NO_CAUSE,
        ]

    def sections(self, design: Design, fit: PooledFit) -> list[Section]:
        counts = np.array([each[design.used].sum() for each in self.filling.missing])
        places = counts.nonzero()[0].tolist()
        filled: Columns = {
            "name": [design.frame.names[place] for place in places],
            "filled": counts[places],
            "share": counts[places] / fit.observations,
            "method": [_METHODS[self.filling.methods[place]] for place in places],
        }
        sections = [Section("imputed", "WHAT WAS FILLED IN", filled), self._complete_rows(design, fit)]
        for key in (key for key in _RATIOS if key in fit.example.declared("terms")):
            ratios = {key: fit.coefficients, "lower": fit.lower, "upper": fit.upper}
            columns = {**self.term_labels(design, fit), **{name: fit.as_ratios(logs) for name, logs in ratios.items()}}
            sections.insert(0, Section("ratios", f"{_RATIOS[key].upper()}S", columns))
        return sections

    def _complete_rows(self, design: Design, fit: PooledFit) -> Section:
        rows = self._complete(design)
        keys: dict[str, Any] = dict.fromkeys(("coefficient", "standard_error", "p_value"), np.nan * fit.coefficients)
        title = f"BESIDE THE FIT TO THE {int(rows.sum()):,} COMPLETE {design.sample.noun.upper()}S"
        try:
            alone = Fitted(self.inner, design.over(rows)) if rows.sum() > len(fit.coefficients) else None
        except InputError:
            alone = None
        if alone and alone.term_names == self.term_names(design, fit):
            keys = {key: alone.fit.value("terms", key) for key in keys}
        else:
            title += ", WHICH HAS NO ESTIMATE"
        pooled = {"pooled_coefficient": fit.coefficients, "pooled_standard_error": fit.standard_errors}
        return Section("complete_rows", title, {**self.term_labels(design, fit), **keys, **pooled})


def _is_line(design: Design, fit: PooledFit) -> bool:
    has_scatter = isinstance(fit.example, LinearIndex) and fit.example.scatter is not None
    return has_scatter and len(fit.dropped) == len(design.coefficient_names)

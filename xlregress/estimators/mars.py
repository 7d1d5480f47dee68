"""MARS: broken lines and their products, with the bends and the X chosen from the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xlregress.design.equation import linear_text
from xlregress.design.matrix import Design
from xlregress.estimators import curve_remarks, remarks
from xlregress.estimators.base import EQUATION_DIGITS, Estimator
from xlregress.estimators.plots import residuals_against_predicted
from xlregress.estimators.section import Columns, Plot, Section
from xlregress.estimators.unusual_rows import row_sentences
from xlregress.options.declaring import option, whole
from xlregress.stats.fit import NewRows, Unfittable
from xlregress.stats.mars import MarsFit, Size, forward_pass, is_wild, searched_y
from xlregress.support.arrays import Floats, Ints
from xlregress.support.errors import InputError
from xlregress.support.limits import check_cells
from xlregress.support.phrases import listed
from xlregress.support.progress import steps

FEWEST_ROWS, MOST_TRIAL_ROWS = 6, 3000
MOST_NUMBERS = 100_000_000
LIMITS = (1, 3, 5, 7, 11, 15, 21, 31, 41)  # on the terms
MOST_SPARE = 10  # further terms that are tried, only for the errors
NEAR_TIE = 1.01
CLEAR_GAIN = 0.95  # products must cut the cross-validation error to this share


@dataclass(frozen=True)
class Mars(Estimator[MarsFit]):
    title = "MARS"
    fit_type = MarsFit
    declines = ("constant_zero",)
    needs_rows_for_each_term = False
    uses_folds = True

    max_terms: int | None = option(
        None, whole(2, 201), "Most terms", "Before pruning. By default up to 41, by cross-validation."
    )
    interactions: int | None = option(
        None, whole(1, 5), "Most X in a term", "1 for no products. By default 1 or 2, by cross-validation."
    )

    @property
    def is_random(self) -> bool:  # type: ignore[override]
        return not (self.max_terms and self.interactions)

    def estimate(self, design: Design) -> MarsFit:
        rows = len(design.y_values)
        if not design.x:
            raise InputError("MARS needs at least one X.")
        if rows < FEWEST_ROWS:
            raise Unfittable(f"MARS needs at least {FEWEST_ROWS} rows, and has {rows}. Add data, or fit a line.")
        most = self.max_terms or min(max(21, rows // 10 + 1), LIMITS[-1])
        check_cells(rows * (most + 3 * len(design.x)), "The search", "Lower --max-terms, or use fewer X.", MOST_NUMBERS)
        # A sample of the rows cannot say how many terms all of them would bear.
        limits = [most] if self.max_terms or rows > MOST_TRIAL_ROWS else [each for each in LIMITS if each <= most]
        degrees = [self.interactions] if self.interactions else [1, 2][: len(design.model.terms)]
        size = _best_size(design, degrees, limits)
        return _fits(design, size.degree, [size.terms], min(max(size.terms // 2, 4), MOST_SPARE))[0]

    def term_labels(self, design: Design, fit: MarsFit) -> Columns:
        return {"name": ["Intercept", *(" × ".join(h.text(design.names) for h in each) for each in fit.products)]}

    def term_columns(self, design: Design, fit: MarsFit) -> Ints:
        return np.full(fit.basis_functions, -1)

    def equation(self, design: Design, fit: MarsFit) -> str:
        names = ["", *self.term_names(design, fit)[1:]]
        return linear_text(design.y_name, names, fit.coefficients.tolist(), 17 if fit.taken_out else EQUATION_DIGITS)

    def further_results(self, design: Design, fit: MarsFit) -> dict[str, Any]:
        return {"selected": list(_used_terms(design, fit))}

    def notes(self, design: Design, fit: MarsFit) -> list[str]:
        notes = super().notes(design, fit)
        if len(wild := is_wild(design.x_values).nonzero()[0]):
            notes.append(
                f"An X is very far from its other values in {design.name_rows(wild)}, so the bends were sought among "
                "those others. Check that it is no typo, and no code for a missing value."
            )
        if fit.basis_functions + 1 >= fit.max_terms >= (self.max_terms or LIMITS[-1]):
            notes.append(
                f"Nearly all of the {fit.max_terms} terms were kept, so a higher limit (--max-terms) may fit better."
            )
        return notes

    def result_notes(self, design: Design, fit: MarsFit) -> list[str]:
        notes = ["The terms were picked for fitting these rows, so they have no p-values, and the limits are rough."]
        if fit.observations < 3 * FEWEST_ROWS:
            return notes
        if not self.max_terms and fit.observations <= MOST_TRIAL_ROWS:
            notes.append(f"The limit on the terms, {fit.max_terms}, was chosen by cross-validation.")
        if not self.interactions and len(design.model.terms) > 1:
            verdict = "clearly better, so they are allowed" if fit.interactions > 1 else "little or no better"
            notes.append(f"In cross-validation, products of two X predicted {verdict}.")
        return notes

    def reading(self, design: Design, fit: MarsFit) -> list[str]:
        if not fit.products:
            return [f"No X predicts {design.y_name} well enough to be kept, so every row gets the mean."]
        used, sentences = _used_terms(design, fit), [curve_remarks.accounts_for(design, fit)]
        if unused := [name for name in design.term_names if name not in used]:
            sentences.append(f"It uses {listed(used)}, and does without {listed(unused)}.")
        sentences += curve_remarks.slice_sentences(design, fit, _grids(design, fit))
        crossed = (sorted(hinge.column for hinge in each) for each in fit.products if len(each) > 1)
        if pairs := dict.fromkeys(" with ".join(design.names[at] for at in each) for each in crossed):
            sentences.append(f"Some slopes depend on other X: {listed(pairs)}.")
        if any(hinge.side for each in fit.products for hinge in each):
            sentences.append("Each MAX(0, …) in the equation is 0 on one side of a bend, and a line on the other.")
        return [*sentences, *row_sentences(design, fit), remarks.NO_CAUSE]

    def sections(self, design: Design, fit: MarsFit) -> list[Section]:
        used = _used_terms(design, fit)
        losses = fit.losses(list(used.values()))
        order = np.argsort(-losses, kind="stable")
        columns: Columns = {"name": [list(used)[at] for at in order], "r_square_lost": losses[order]}
        return [Section("importance", "IMPORTANCE OF EACH X", columns, {"r_square_lost": "R Square Lost Without It"})]

    def plots(self, design: Design, fit: MarsFit) -> list[Plot]:
        curves = [curve_remarks.slice_plot(design, fit, at, grid) for at, grid in _grids(design, fit).items()]
        return [*curves, residuals_against_predicted(fit)]


def _fits(design: Design, degree: int, limits: Sequence[int], spare: int = 0) -> list[MarsFit]:
    """One for each limit on the terms, from one forward pass."""
    y, x, confidence = design.y, design.x_values, design.options.confidence
    weights = np.ones(len(design.y_values)) if design.weights is None else design.weights
    tried = forward_pass(design.y_values, x, weights, degree, max(limits), spare)
    return [MarsFit(y, x, weights, confidence, Size(degree, most), tried) for most in limits]


def _best_size(design: Design, degrees: Sequence[int], limits: Sequence[int]) -> Size:
    """By cross-validation, since GCV does not count how many X were searched. A simpler model wins a near tie."""
    rows = len(design.y_values)
    if len(degrees) * len(limits) == 1 or rows < 3 * FEWEST_ROWS:
        return Size(degrees[0], limits[-1])
    order = np.random.default_rng(design.options.seed).permutation(rows)
    trial, count = design.subset(order < MOST_TRIAL_ROWS), min(design.options.folds, rows)
    folds, errors = order[order < MOST_TRIAL_ROWS] % count, np.zeros((len(degrees), len(limits)))
    counts = ~is_wild(trial.x_values) * (1.0 if trial.weights is None else trial.weights)
    for fold in steps(range(count), "Choosing the size on fold"):
        seen, unseen = trial.subset(folds != fold), trial.subset(folds == fold)
        new = NewRows(unseen.x, len(unseen.y_values))
        expected = [[fit.expected(new) for fit in _fits(seen, each, limits)] for each in degrees]
        # Within Y's range, so that the forecast for one wild X cannot outweigh all the other rows.
        misses = np.clip(expected, design.y_values.min(), design.y_values.max()) - unseen.y_values
        errors += misses**2 @ counts[folds == fold]
    variance = np.var(searched_y(design.y_values, design.x_values))
    errors += 1e-20 * variance * (rows if design.weights is None else design.weights.sum())
    best = -1 if errors[-1].min() < CLEAR_GAIN * errors[0].min() else 0
    return Size(degrees[best], limits[int((errors[best] <= NEAR_TIE * errors[best].min()).argmax())])


def _used_terms(design: Design, fit: MarsFit) -> dict[str, list[int]]:
    """The model's terms that the fit uses, each with its columns."""
    used = {hinge.column for each in fit.products for hinge in each}
    return {name: group for name, group in zip(design.term_names, design.groups()) if used.intersection(group)}


def _grids(design: Design, fit: MarsFit) -> dict[int, Floats]:
    """For each column of numbers that is used, the most important first, points that include its knots."""
    hinges = [hinge for each in fit.products for hinge in each]
    columns = sorted({hinge.column for hinge in hinges if design.columns[hinge.column].levels == (None,)})
    columns = [columns[at] for at in np.argsort(-fit.losses([[each] for each in columns]), kind="stable")]
    return {
        at: np.union1d(curve_remarks.grid_over(design.x_values[at]), [h.knot for h in hinges if h.column == at])
        for at in columns[: curve_remarks.MOST_CURVES]
    }

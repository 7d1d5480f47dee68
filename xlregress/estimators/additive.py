"""Models with s() terms: least squares or a generalized linear model, with curves in place of some slopes."""

import math
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from xlregress.data.sample import Sample
from xlregress.design.equation import linear_text
from xlregress.design.matrix import Design
from xlregress.design.smooth_terms import smooth_terms
from xlregress.estimators import curve_remarks, remarks
from xlregress.estimators.base import EQUATION_DIGITS, Estimator
from xlregress.estimators.claims import claims
from xlregress.estimators.generalized import Generalized, offset_text
from xlregress.estimators.ols.estimator import Ols
from xlregress.estimators.plots import residuals_against_predicted
from xlregress.estimators.section import Columns, Plot, Section, Trace, from_records
from xlregress.estimators.sizes import Subjects
from xlregress.estimators.unusual_rows import row_sentences
from xlregress.stats.additive import IndexFit, NormalAdditiveFit
from xlregress.stats.additive_glm import GeneralizedAdditiveFit
from xlregress.stats.additive_index import MOST_KNOTS
from xlregress.stats.binomial import BinomialFit
from xlregress.stats.fit import Limits
from xlregress.stats.linear_index import Link
from xlregress.stats.log_linear import PoissonFit
from xlregress.support.arrays import Floats, Ints
from xlregress.support.errors import InputError
from xlregress.support.phrases import amount, listed, p_phrase

A = TypeVar("A", bound=IndexFit)
NEARLY_STRAIGHT = 1.3  # effective df


class SmoothTerms:
    """An index's curves as a table, as plots and in words. The `link` gives them the scale of the `subject`."""

    def __init__(self, design: Design, fit: IndexFit, subject: str, link: Link | None = None) -> None:
        self.design, self.fit, self.subject, self.link = design, fit, subject, link or fit.link
        self.terms = fit.index.basis.smooths
        self.tests = [fit.index.test(number, fit.df_inference) for number in range(len(self.terms))]

    def section(self, key: str, title: str) -> Section:
        records = [
            {"name": self.design.names[term.column], **test._asdict()} for term, test in zip(self.terms, self.tests)
        ]
        return Section(key, title, from_records(records), {"edf": "Effective df", "test_df": "Test df", "f": "F"})

    def sentences(self) -> list[str]:
        return [self._sentence(number) for number in range(len(self.terms))[: curve_remarks.MOST_CURVES]]

    def plots(self, residuals: Floats | None = None) -> list[Plot]:
        """With `residuals`, the rows are drawn about each curve."""
        plots = []
        for number, term in enumerate(self.terms[: curve_remarks.MOST_CURVES]):
            x, (grid, values, limits) = self.design.x_values[term.x], self._curve(number)
            traces = curve_remarks.curve_traces(grid, values, limits, self.fit.confidence)
            if residuals is not None and term.by is None:
                name = "Observed" if len(self.design.x) == 1 else "Rows, adjusted"
                traces.insert(0, Trace(name, x, np.interp(x, grid, values) + residuals))
            subject = self.subject if term.by is None else f"Coefficient of {self.design.names[term.by]}"
            title = f"{subject} by {self._x_name(number)} ({self.tests[number].edf:.1f} effective df)"
            plots.append(Plot(title, self._x_name(number), subject, traces, self._has_dates(number)))
        return plots

    def _curve(self, number: int) -> tuple[Floats, Floats, Limits]:
        grid = curve_remarks.grid_over(self.fit.index.basis.ordered[number])
        values, errors = self.fit.index.curve(number, grid)
        curves = values, values - self.fit.critical_value * errors, values + self.fit.critical_value * errors
        values, lower, upper = map(self.link.mean, curves) if self.terms[number].by is None else curves
        return grid, values, Limits(lower, upper)

    def _sentence(self, number: int) -> str:
        term, test, x = self.terms[number], self.tests[number], self._x_name(number)
        subject = self.subject if term.by is None else f"the coefficient of {self.design.names[term.by]}"
        evidence = p_phrase(test.p_value)
        if test.p_value >= self.fit.significance_level:
            return f"These data do not show that {subject} changes with {x} ({evidence}), though it may."
        grid = curve_remarks.grid_over(self.fit.index.basis.ordered[number])
        values, errors = self.fit.index.curve(number, grid)
        course = curve_remarks.course(grid, values, errors, self._has_dates(number))
        straight = " A straight line would do about as well." if test.edf < NEARLY_STRAIGHT else ""
        return f"As {x} grows, {subject} {course} ({test.edf:.1f} effective df, {evidence}).{straight}"

    def _x_name(self, number: int) -> str:
        return self.design.names[self.terms[number].x].removeprefix("s(").removesuffix(")")

    def _has_dates(self, number: int) -> bool:
        inner = self.design.columns[self.terms[number].x].term[0].inner
        return bool(inner and not inner.function and self.design.frame.variables[int(inner.number)].dates)


@dataclass(frozen=True)
class WithCurves(Estimator[A]):
    declines = ("constant_zero", "live")
    fits_curves = True

    def term_labels(self, design: Design, fit: IndexFit) -> Columns:
        return {"name": [design.coefficient_names[column + 1] for column in fit.columns]}

    def term_columns(self, design: Design, fit: IndexFit) -> Ints:
        return fit.columns

    def subject(self, design: Design) -> str:
        return design.y_name

    def equation(self, design: Design, fit: A) -> str:
        return self.sum_of_terms(design.y_name, design, fit)

    def sum_of_terms(self, left: str, design: Design, fit: IndexFit) -> str:
        names = ["", *(design.names[column] for column in fit.columns[1:])]
        curves = (design.names[term.column] for term in fit.index.basis.smooths)
        return " + ".join([linear_text(left, names, fit.coefficients.tolist(), EQUATION_DIGITS), *curves])

    def notes(self, design: Design, fit: A) -> list[str]:
        basis = fit.index.basis
        notes = [*super().notes(design, fit), *remarks.dropped_notes(design, basis.linear)]
        full = (at for at, spline in enumerate(basis.splines) if len(spline.knots) == MOST_KNOTS)
        if stiff := [design.names[basis.smooths[at].column] for at in full if fit.index.is_too_stiff(at)]:
            notes.append(
                f"Even with {MOST_KNOTS} knots, {listed(stiff)} leaves a pattern in the residuals. Look for a jump, "
                "a season or a missing term, or try a logarithm inside s()."
            )
        return notes

    def result_notes(self, design: Design, fit: A) -> list[str]:
        if not fit.index.basis.smooths:
            return []
        others = " Each curve is drawn with the other terms at their average." if len(design.x) > 1 else ""
        notes = [f"The smoothness was chosen from the data by REML, so the curves' p-values are approximate.{others}"]
        if design.options.ahead:
            notes.append("Beyond the data a curve just goes straight on, and its limits allow for no new bend.")
        return notes

    def sections(self, design: Design, fit: A) -> list[Section]:
        return [SmoothTerms(design, fit, self.subject(design)).section("smooths", "SMOOTH TERMS")]

    def term_sentences(self, design: Design, fit: A) -> list[str]:
        made, smooths = claims(design, fit, fit.columns.tolist()), SmoothTerms(design, fit, self.subject(design))
        p_values = {each.name: each.p_value for each in made}
        if made:  # a list without the curves would seem to deny them
            p_values |= {design.names[term.column]: test.p_value for term, test in zip(smooths.terms, smooths.tests)}
        return [
            *smooths.sentences(),
            *self.slope_sentences(design, fit),
            *remarks.significance(p_values, fit.significance_level),
            *row_sentences(design, fit),
        ]


@dataclass(frozen=True)
class Additive(WithCurves[NormalAdditiveFit]):
    title = "Additive regression"
    fit_type = NormalAdditiveFit

    @property
    def as_named(self) -> Ols:
        return Ols()

    def estimate(self, design: Design) -> NormalAdditiveFit:
        return NormalAdditiveFit(design.y, design.x, smooth_terms(design), design.weights, design.options.confidence)

    def reading(self, design: Design, fit: NormalAdditiveFit) -> list[str]:
        return [curve_remarks.accounts_for(design, fit), *self.term_sentences(design, fit), remarks.NO_CAUSE]

    def plots(self, design: Design, fit: NormalAdditiveFit) -> list[Plot]:
        return [*SmoothTerms(design, fit, design.y_name).plots(fit.residuals), residuals_against_predicted(fit)]


@dataclass(frozen=True)
class GeneralizedAdditive(WithCurves[GeneralizedAdditiveFit]):
    fit_type = GeneralizedAdditiveFit

    straight: Generalized[Any]

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"Additive {self.straight.title.lower()}".replace("poisson", "Poisson")

    @property
    def as_named(self) -> Generalized[Any]:
        return self.straight

    def coded(self, sample: Sample) -> Sample:
        return self.straight.coded(sample)

    def estimate(self, design: Design) -> GeneralizedAdditiveFit:
        smooths = smooth_terms(design)
        if design.options.what_if and design.sample.optional("exposure"):
            raise InputError("--what-if cannot hold both s() terms and an exposure. Use --predict.")
        return GeneralizedAdditiveFit(self.straight.estimate(design), smooths)

    def subject(self, design: Design) -> str:
        return self.straight.expected_name(design)

    def equation(self, design: Design, fit: GeneralizedAdditiveFit) -> str:
        left = self.straight.index_name.format(self.straight.outcome(design))
        return self.sum_of_terms(left, design, fit) + offset_text(design)

    def notes(self, design: Design, fit: GeneralizedAdditiveFit) -> list[str]:
        notes = [*remarks.event_notes(design), *super().notes(design, fit)]
        if fit.is_certain.mean() > 0.02:
            notes.append(
                f"The fit is all but certain of Y in {design.name_rows(fit.is_certain.nonzero()[0])}. The curves' "
                "limits are very wide there, and their p-values can be far too large."
            )
        return notes

    def reading(self, design: Design, fit: GeneralizedAdditiveFit) -> list[str]:
        sentences = [
            f"The fit accounts for {fit.deviance_explained:.1%} of the deviance of {design.y_name}, and is as flexible "
            f"as a model with {fit.edf:.1f} coefficients.",
            *self.term_sentences(design, fit),
        ]
        dispersion = fit.rows.pearson_dispersion
        if isinstance(fit.rows, PoissonFit) and dispersion > 1 + 3 * math.sqrt(2 / fit.df_residual):
            sentences.append(
                f"The counts vary {amount(dispersion, 2)} times as much as Poisson counts would, so the curves bend "
                f"too readily and the p-values are too small. Try negative binomial regression "
                "(--estimator negative-binomial)."
            )
        elif "trials" in design.sample.variables and dispersion > 2:
            sentences.append("The rows vary more than independent trials would, so the p-values are too small.")
        return [*sentences, remarks.NO_CAUSE]

    def slope_subjects(self, design: Design, fit: GeneralizedAdditiveFit) -> Subjects | None:
        return self.straight.slope_subjects(design, fit.rows)

    def plots(self, design: Design, fit: GeneralizedAdditiveFit) -> list[Plot]:
        exposure = design.of_role("exposure")
        residuals = fit.residuals / (1.0 if exposure is None else exposure) if len(design.x) == 1 else None
        curves = SmoothTerms(design, fit, self.subject(design)).plots(residuals)
        if isinstance(fit.rows, BinomialFit):
            return [*curves, *self.straight.plots(design.keeping([]), fit.rows)]  # with no X it draws no curve
        return [*curves, residuals_against_predicted(fit, "deviance_residual")]

    def score(self, design: Design, expected: Floats) -> dict[str, float]:
        return self.straight.score(design, expected)

"""One fit for each group of rows, and whether the groups share one line."""

from typing import Any

import numpy as np

from xlregress.analyses.fitted import Fitted, nested_test
from xlregress.data.variable import Variable
from xlregress.estimators.claims import lone_columns
from xlregress.estimators.section import Section, from_records, plain, to_records
from xlregress.stats.fit import Coefficients, Inference, Likelihood
from xlregress.stats.hypothesis_tests import equal_coefficients
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.within import Grouping
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote, within_error

MOST_GROUPS, MOST_TERMS_CONTRASTED = 200, 20


class Groups:
    def __init__(self, pooled: Fitted, by: Variable) -> None:
        codes = by.values[pooled.design.used]
        present = np.unique(codes)
        if not 2 <= len(present) <= MOST_GROUPS:
            raise InputError(
                f"--by needs 2 to {MOST_GROUPS} groups, and {by.name} has {len(present):,}. Choose another column."
            )
        self.name = by.name
        self.fits: dict[str, Fitted] = {}
        for code in present:
            name = (by.levels or ())[int(code)]
            try:
                self.fits[name] = pooled.on(pooled.design.subset(codes == code))
            except InputError as error:
                raise InputError(f"The group {quote(name)} of {by.name} cannot be fitted. {error}") from error
        self.tests = self._tests(pooled, codes)
        self.notes = [f"The summary is for all groups of {by.name} together."]
        if pooled.design.options.robust_errors or "cluster" in pooled.design.sample.variables:
            self.notes.append("The tests between groups are the classical ones, which assume equal variance.")
        if short := [quote(name) for name, each in self.fits.items() if _is_short(each)]:
            self.notes.append(
                f"In {listed(short)} the fit is exact or a term is redundant, so some values are #N/A and a dropped "
                "term's coefficient is shown as 0."
            )

    def contrast(self) -> list[str]:
        """On the slope in which the groups differ most clearly, with its least and its greatest value."""
        fits = {name: each.fit for name, each in self.fits.items() if isinstance(each.fit, Inference)}
        first = next(iter(self.fits.values()))
        if not fits or any(each.term_names != first.term_names for each in self.fits.values()):
            return []
        is_lone, columns = lone_columns(first.design), first.estimator.term_columns(first.design, first.fit)
        terms = [term for term, at in enumerate(columns) if at >= 0 and is_lone[at]][:MOST_TERMS_CONTRASTED]
        p_values = {term: equal_coefficients(list(fits.values()), np.array([term])).p_value for term in terms}
        if not (clear := [term for term in terms if p_values[term] * len(terms) < first.fit.significance_level]):
            return []
        term = min(clear, key=p_values.__getitem__)
        lowest, *_, highest = sorted(fits, key=lambda name: fits[name].coefficients[term])
        low, high = (
            f"{within_error([fits[name].coefficients[term]], fits[name].standard_errors[term])[0]} for {name}"
            for name in (lowest, highest)
        )
        values = f"is {low} and {high}" if len(fits) == 2 else f"runs from {low} to {high}"
        return [f"The coefficient of {first.term_names[term]} {values}."]

    def sections(self) -> list[Section]:
        summaries = [{"group": name} | each.statistics(each.fit.headline) for name, each in self.fits.items()]
        terms = [{"group": name} | term for name, each in self.fits.items() for term in _records(each)]
        return [
            Section("groups", "GROUPS", from_records(summaries)),
            Section("group_terms", "COEFFICIENTS BY GROUP", from_records(terms)),
            Section("group_tests", "TESTS BETWEEN GROUPS", from_records(self.tests)),
        ]

    def to_dict(self) -> dict[str, Any]:
        groups = [
            {"group": name, "model": each.fit.table("model"), "terms": to_records(each.terms())}
            for name, each in self.fits.items()
        ]
        return plain({"groups": groups, "group_tests": self.tests})

    def _tests(self, pooled: Fitted, codes: Floats) -> list[dict[str, Any]]:
        fit, design, separate = pooled.fit, pooled.design, [each.fit for each in self.fits.values()]
        tests = {"The groups share one line": nested_test(fit, separate)}
        if design.constant and isinstance(fit, LeastSquares):
            y, *x = map(Grouping(codes, design.weights).within, (design.y, *design.x))
            parallel = nested_test(LeastSquares(y, x, False, design.weights), separate, absorbed=len(separate))
            tests["The groups share their slopes"] = parallel
        elif design.constant and isinstance(fit, Likelihood) and pooled.estimator.term_columns(design, fit).max() >= 0:
            dummies = {str(code): 1.0 * (codes == code) for code in np.unique(codes)[1:]}
            parallel = nested_test(pooled.on(design.with_columns(dummies)).fit, separate)
            slopes = (pooled.estimator.term_columns(design, fit) >= 0).nonzero()[0]
            # Groups with their own cuts or spreads differ in more than slopes, which only Wald's test can set aside.
            if parallel and parallel["df"] > len(slopes) * len(dummies):
                parallel = equal_coefficients(
                    [each for each in separate if isinstance(each, Inference)], slopes
                )._asdict()
            tests["The groups share their slopes"] = parallel
        return [{"hypothesis": hypothesis, **test} for hypothesis, test in tests.items() if test]


def _records(fitted: Fitted) -> list[dict[str, Any]]:
    """With NaN kept, which a sheet shows as #N/A."""
    terms = fitted.terms()
    return [dict(zip(terms, row)) for row in zip(*terms.values())]


def _is_short(fitted: Fitted) -> bool:
    fit = fitted.fit
    return (isinstance(fit, LeastSquares) and fit.exact) or (isinstance(fit, Coefficients) and bool(fit.dropped.any()))

"""One regression run: the fit, and each further result that its options ask for."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from xlregress.analyses.calibration import calibration
from xlregress.analyses.fitted import Fitted, prepared_within_limits
from xlregress.analyses.groups import Groups
from xlregress.analyses.suggested_powers import POWERS_TITLE, suggested_powers
from xlregress.analyses.what_if_formulas import WhatIf
from xlregress.analyses.what_was_read import WhatWasRead, what_was_read
from xlregress.data.block import Block
from xlregress.data.sample import Sample
from xlregress.design.building import usable_rows
from xlregress.design.restrictions import wald_test
from xlregress.estimators.base import AnyEstimator, StatisticKey
from xlregress.estimators.section import Columns, Plot, Section, from_records, plain, to_records
from xlregress.options import Options
from xlregress.sheet.values import CellError
from xlregress.stats.fit import Coefficients, Inference, Of
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.arrays import Mask, ratios
from xlregress.support.errors import InputError

if TYPE_CHECKING:
    from xlregress.analyses.forecast import Forecasts


class Analysis:
    """What can be refused is worked out at once. The diagnostics wait until they are asked for."""

    def __init__(
        self, estimator: AnyEstimator, sample: Sample, options: Options, new_rows: Sequence[Block] = ()
    ) -> None:
        self._held_out = sample.select_rows("holdout", options.holdout) if options.holdout else None
        within = None if self._held_out is None else ~self._held_out
        if options.impute:
            from xlregress.analyses.imputation import imputing

            estimator, sample = imputing(estimator, sample, options, within)
        estimator, design = prepared_within_limits(estimator, sample, options, within)
        self.estimator, self.options = estimator, options
        self.selection = None
        if options.select or options.max_vif is not None or options.max_correlation is not None:
            from xlregress.analyses.selection import Selection

            self.selection = Selection(estimator, design)
            design = design.keeping(self.selection.terms)
        self.fitted = fitted = Fitted(estimator, design)
        self.design, self.sample, self.fit = design, design.sample, fitted.fit
        estimator.check(self.fit)
        self.tests = list(map(self.test, options.tests))
        self._forecast(new_rows)
        self.groups = Groups(fitted, by) if (by := sample.optional("by")) else None
        self.powers, self._power_notes = suggested_powers(design) if options.suggest_powers else ({}, [])
        self.calibration = calibration(fitted) if options.calibrate else None
        self.what_if = WhatIf(design, self.fit) if options.what_if else None

    def _forecast(self, new_rows: Sequence[Block]) -> None:
        """The modules load only here, as most runs forecast nothing."""
        self.forecasts: Forecasts | None = None
        self._ahead = None
        self._holdout = None
        if self.options.ahead:
            from xlregress.analyses.ahead import Ahead

            self._ahead = Ahead(self.fitted, self.options.ahead, new_rows)
            self.forecasts = self._ahead.forecasts
        elif new_rows or self.options.predict_rows or self.options.predict_blanks:
            from xlregress.analyses.forecast import forecasts_asked_for

            self.forecasts = forecasts_asked_for(self.fitted, new_rows)
        if self._held_out is not None:
            from xlregress.analyses.holdout import Holdout

            self._holdout = Holdout(self.fitted, self._held_out)
        self.holdout = self._holdout.errors if self._holdout else None
        self.holdout_verdict = self._holdout.verdict if self._holdout else []

    @property
    def has_toolpak_layout(self) -> bool:
        return isinstance(self.fit, LeastSquares)

    @cached_property
    def notes(self) -> list[str]:
        notes = [*self.sample.notes, *self.design.notes, *self.fitted.notes]
        notes += self.estimator.result_notes(self.design, self.fit)
        if self.options.select:
            notes.append(
                "The terms were chosen with these same data, so the p-values, limits and R Square are optimistic."
                + ("" if self.design.columns else " No term met the criterion.")
            )
        if self._held_out is not None:
            notes.append(f"Kept out of the fit to measure its error: {self.sample.name_rows(self._held_out)}.")
        if self.what_if and isinstance(self.fit, Coefficients) and self.fit.dropped.any():
            notes.append("The what-if block holds only for values that keep the relation of the dropped term.")
        if any(math.isnan(test["f"]) for test in self.tests):
            notes.append("A test is #N/A if it involves a dropped term, or if there is no error to test against.")
        notes += self._holdout.notes if self._holdout else []
        notes += self._power_notes
        return notes + [note for each in (self.forecasts, self.calibration, self.groups) if each for note in each.notes]

    @property
    def read(self) -> WhatWasRead:
        return what_was_read(self.sample, self.design.y_name, self.design.term_names, self.design.used)

    @property
    def equation(self) -> str | None:
        return self.estimator.equation(self.design, self.fit)

    @cached_property
    def reading(self) -> list[str]:
        return self.estimator.reading(self.design, self.fit)

    def test(self, hypothesis: str) -> dict[str, Any]:
        if not isinstance(self.fit, Inference):
            raise InputError(f"{self.estimator.title} gives no coefficients with errors, so there is nothing to test.")
        columns = self.estimator.term_columns(self.design, self.fit).tolist()
        return wald_test(self.design, self.fit, self.fitted.term_names, columns, hypothesis)

    def model_value(self, key: str) -> float | CellError:
        return self._replaced[key, None] if (key, None) in self._replaced else self.fit.value("model", key)

    def term_values(self, key: str, confidence: float | None = None) -> list[float | CellError]:
        """`confidence` is for limits at another level than the chosen one."""
        fit = self.fit
        values = (
            getattr(fit.limits(confidence), key)
            if confidence and isinstance(fit, Inference)
            else fit.value("terms", key)
        )
        return [self._replaced.get((key, term), value) for term, value in enumerate(values.tolist())]

    def table(self, of: Of, diagnostics: bool | None = None) -> dict[str, Any]:
        """With the terms' names or the rows' numbers, and any values that are shown in place of the fit's."""
        found = self.fit.table(of, self.options.diagnostics if diagnostics is None else diagnostics)
        if of == "model":
            return {key: self.model_value(key) for key in found}
        if of == "rows":
            return {"row": self.design.rows, **found}
        return {**self.estimator.term_labels(self.design, self.fit), **{key: self.term_values(key) for key in found}}

    @cached_property
    def sections(self) -> list[Section]:
        """The further results that are plain tables."""
        sections = self._holdout.sections() if self._holdout else []
        sections += self.selection.sections() if self.selection else []
        sections += [Section("tests", "TESTS", from_records(self.tests)), Section("powers", POWERS_TITLE, self.powers)]
        sections += [self.calibration.section] if self.calibration else []
        sections += self.estimator.sections(self.design, self.fit)
        if self.sample.excluded is not None:
            sections.append(Section("exclusion", "EFFECT OF THE EXCLUDED ROWS", self._exclusion(self.sample.excluded)))
        if self.options.diagnostics:
            unusual = self.estimator.unusual_rows(self.design, self.fit)
            sections.append(Section("unusual_rows", "ROWS THAT STAND OUT", unusual))
        return [each for each in sections if each.columns]

    @property
    def forecast_plots(self) -> list[Plot]:
        return [plot for each in (self._ahead, self._holdout) if each for plot in each.plots()]

    def to_dict(self) -> dict[str, Any]:
        more, fit = self.options.diagnostics, self.fit
        dropped = {"dropped": fit.dropped} if isinstance(fit, Coefficients) else {}
        result = {"model": plain(self.table("model")), "terms": to_records(self.table("terms") | dropped)}
        if self.sample.y.outcomes:
            result["outcomes"] = list(self.sample.y.outcomes)
        if more or self.options.has_residual_table:
            result["rows"] = to_records(self.table("rows"))
        if more or not self.has_toolpak_layout:
            result["equation"] = self.equation
            result |= {"covariance": plain(fit.covariance)} if more and isinstance(fit, Inference) else {}
            result["reading"] = self.reading
        if self.selection:
            result["selected"] = self.selection.names
        result |= plain(self.estimator.further_results(self.design, fit))
        if self.forecasts:
            result["forecasts"] = to_records(self.forecasts.results)
        if self.holdout:
            result["holdout"] = plain(self.holdout)
        result |= {each.key: to_records(each.columns) for each in self.sections}
        return result | (self.groups.to_dict() if self.groups else {}) | {"notes": self.notes}

    @cached_property
    def _replaced(self) -> Mapping[StatisticKey, float | CellError]:
        return self.estimator.replaced_values(self.design, self.fit)

    def _exclusion(self, excluded: Mask) -> Columns:
        """How the coefficients moved when the excluded rows went."""
        rows = self.design.used | (usable_rows(self.sample, self.design.model, [])[0] & excluded)
        if (rows == self.design.used).all() or not isinstance(self.fit, Coefficients):
            return {}
        try:
            before = self.fitted.on(self.design.over(rows))
        except InputError:  # an excluded row has a level of its own, or a Y that does not suit
            return {}
        if before.term_names != self.fitted.term_names:
            return {}
        with_all = before.fit.value("terms", "coefficient")
        change = self.fit.coefficients - with_all
        in_errors = (
            {"change_in_errors": ratios(change, self.fit.standard_errors)} if isinstance(self.fit, Inference) else {}
        )
        return {
            "name": self.fitted.term_names,
            "with_all_rows": with_all,
            "coefficient": self.fit.coefficients,
            "change": change,
            **in_errors,
        }

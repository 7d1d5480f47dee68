"""Ordinary least squares."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators.base import Estimator, StatisticKey
from xlregress.estimators.ols import interpretation, notes, tuned_tests
from xlregress.estimators.ols.doubts import Doubts
from xlregress.estimators.ols.fit import OlsFit
from xlregress.estimators.ols.toolpak_errors import toolpak_values
from xlregress.estimators.section import Columns, Plot, Section, from_records
from xlregress.estimators.unusual_rows import unusual_rows
from xlregress.sheet.values import CellError


@dataclass(frozen=True)
class Ols(Estimator[OlsFit]):
    title = "Least squares"
    fit_type = OlsFit

    def estimate(self, design: Design) -> OlsFit:
        return OlsFit(design)

    def check(self, fit: OlsFit) -> None:
        fit.check_settings()

    def notes(self, design: Design, fit: OlsFit) -> list[str]:
        return notes.fit_notes(design, fit)

    def result_notes(self, design: Design, fit: OlsFit) -> list[str]:
        found = [*notes.toolpak_notes(design, fit), *tuned_tests.notes(design, fit)]
        if design.options.diagnostics:
            found += [*interpretation.reasons_for_gaps(design, fit), *Doubts(design, fit).borderline_notes()]
        return found

    def reading(self, design: Design, fit: OlsFit) -> list[str]:
        return interpretation.reading(design, fit)

    def sections(self, design: Design, fit: OlsFit) -> list[Section]:
        options, sections = design.options, tuned_tests.sections(design, fit)
        if options.diagnostics or options.summary:
            sections.insert(0, Doubts(design, fit).section())
        if options.tests or options.diagnostics:
            records = [
                {"term": name, "df": test.df_numerator, "ss": ss, "f": test.f, "p_value": test.p_value}
                for name, (ss, test) in zip(design.term_names, fit.sequential(design.groups()))
            ]
            sections.append(Section("sequential", "SEQUENTIAL SUMS OF SQUARES", from_records(records)))
        return sections

    def plots(self, design: Design, fit: OlsFit) -> list[Plot]:
        return tuned_tests.autocorrelation_plots(fit) if design.options.diagnostics or fit.timeline else []

    def unusual_rows(self, design: Design, fit: OlsFit) -> Columns:
        sizes = np.fmax(abs(fit.deleted_studentized_residuals), abs(fit.studentized_residuals))
        return unusual_rows(design, fit, "deleted_studentized_residual", sizes)

    def replaced_values(self, design: Design, fit: OlsFit) -> Mapping[StatisticKey, float | CellError]:
        return toolpak_values(fit) if design.options.match_toolpak else {}

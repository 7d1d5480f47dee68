"""A model of Y's spread as well as of its mean."""

from dataclasses import dataclass

from xlregress.design.matrix import Design
from xlregress.design.smooth_terms import smooth_terms
from xlregress.estimators import curve_remarks, remarks
from xlregress.estimators.additive import SmoothTerms, WithCurves
from xlregress.estimators.plots import residuals_against_predicted
from xlregress.estimators.section import Plot, Section
from xlregress.estimators.sizes import Subject
from xlregress.estimators.slopes import Slopes
from xlregress.estimators.unusual_rows import it_or_them, outlier_phrase
from xlregress.stats.families import LOG
from xlregress.stats.location_scale import LocationScaleFit
from xlregress.support.phrases import amount


@dataclass(frozen=True)
class LocationScale(WithCurves[LocationScaleFit]):
    title = "Location and scale"
    fit_type = LocationScaleFit

    def estimate(self, design: Design) -> LocationScaleFit:
        return LocationScaleFit(design.y, design.x, smooth_terms(design), design.weights, design.options.confidence)

    def equation(self, design: Design, fit: LocationScaleFit) -> str:
        return f"{super().equation(design, fit)}; {self.sum_of_terms('ln(SD)', design, fit.spread)}"

    def reading(self, design: Design, fit: LocationScaleFit) -> list[str]:
        if len(wild := fit.is_wild.nonzero()[0]):
            return [
                f"{outlier_phrase(design, wild)}, and distorts both the mean and the spread. No estimate here "
                f"is a finding until you correct or exclude {it_or_them(wild)}."
            ]
        columns, sds = fit.columns.tolist(), fit.predicted_sd
        return [
            curve_remarks.accounts_for(design, fit),
            *self.term_sentences(design, fit),
            f"The fitted standard deviation (SD) of {design.y_name} runs from {amount(sds.min())} to "
            f"{amount(sds.max())}. Rows with a small one count for more, and get narrower forecast limits.",
            *self._spread(design, fit).sentences(),
            *Slopes(design, fit.spread, columns, Subject("The SD is", "the SD", log_unit=1.0)).significant(),
            remarks.NO_CAUSE,
        ]

    def sections(self, design: Design, fit: LocationScaleFit) -> list[Section]:
        terms = {**self.term_labels(design, fit), **fit.spread.table("terms")}
        return [
            *super().sections(design, fit),
            Section("spread_terms", "COEFFICIENTS OF ln(SD)", terms, fit.spread.labels("terms")),
            self._spread(design, fit).section("spread_smooths", "SMOOTH TERMS OF ln(SD)"),
        ]

    def plots(self, design: Design, fit: LocationScaleFit) -> list[Plot]:
        means, spreads = SmoothTerms(design, fit, design.y_name).plots(fit.residuals), self._spread(design, fit).plots()
        curves = [plot for pair in zip(means, spreads) for plot in pair]
        if not curves and len(design.x) == 1 and not design.levels:
            curves = [curve_remarks.slice_plot(design, fit, 0, curve_remarks.grid_over(design.x_values[0]))]
        return [
            *curves,
            *(residuals_against_predicted(fit, key) for key in ("residual", "studentized_residual")),
        ]

    def _spread(self, design: Design, fit: LocationScaleFit) -> SmoothTerms:
        return SmoothTerms(design, fit.spread, f"SD({design.y_name})", LOG)

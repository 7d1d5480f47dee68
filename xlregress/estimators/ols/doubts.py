"""What is wrong with a least-squares fit, in words, with the remedies that this model has not used already."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from xlregress.design.matrix import Design
from xlregress.estimators.claims import claims, lone_columns, tangled_terms
from xlregress.estimators.ols.checks import SEASONS, Check, Checks
from xlregress.estimators.ols.fit import OlsFit
from xlregress.estimators.robust_errors import FEWEST_CLUSTERS
from xlregress.estimators.row_names import named_rows
from xlregress.estimators.section import Section, from_records
from xlregress.estimators.unusual_rows import influence_phrase, influential_rows, it_or_them, outlier_phrase
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.hypothesis_tests import f_test
from xlregress.stats.sandwich import NEWEY_WEST
from xlregress.support.arrays import Ints
from xlregress.support.errors import InputError
from xlregress.support.phrases import capitalised, listed, p_phrase, quote, within_error

HIGH_VIF, SMALL_SAMPLE, LARGE_SAMPLE = 10, 30, 100
MOST_REFITTED_TERMS, LARGE_SHARE = 50, 0.2
# Above this, the other rows say next to nothing of where the fit lies at a row.
DECISIVE_LEVERAGE = 0.9
_ALSO_NOT_NORMAL = "The residuals do not look normal either, so the limits for single values are rough."


class Doubts:
    def __init__(self, design: Design, fit: OlsFit) -> None:
        self.design, self.fit = design, fit
        self._all_rows = Checks(design, fit)
        self.outliers = self._all_rows.outliers

    @cached_property
    def checks(self) -> Checks:
        """Without the outliers, since one wild row can fail every test."""
        return self._without(self.outliers)

    def _without(self, rows: Ints) -> Checks:
        """With them all the same, if the rest cannot be fitted, or not quickly."""
        if not len(rows) or self.fit.rank > MOST_REFITTED_TERMS:
            return self._all_rows
        rest = self.design.subset(~np.isin(np.arange(self.fit.observations), rows))
        try:
            return Checks(rest, OlsFit(rest))
        except InputError:  # the rest are too few for the lags or the clusters
            return self._all_rows

    def section(self) -> Section:
        records = [
            {"assumption": name, "test": capitalised(test), "p_value": p_value, "in_doubt": is_doubted}
            for name, (test, p_value, is_doubted) in self.checks.by_assumption().items()
        ]
        title = "ASSUMPTIONS AT A GLANCE" + ("" if self.checks is self._all_rows else ", WITHOUT THE OUTLIERS")
        labels = {"p_value": "Adjusted P-value", "in_doubt": f"In Doubt (P < {self.fit.significance_level / 2:.6g})"}
        return Section("assumptions", title, from_records(records), labels)

    def sentences(self) -> list[str]:
        checks, rows = self.checks, self._rows()
        if checks.origin.is_doubted:  # every other test then fails for the same reason
            return [
                *rows,
                f"The data do not pass through 0 ({checks.origin.test} of a constant, "
                f"{p_phrase(checks.origin.p_value)}), so forcing the fit through it distorts the slopes. Let the "
                f"model have a constant.",
            ]
        faults = [*self._binary(), *self._pattern(), *self._spread()]
        if checks.normality.is_doubted:
            faults.append(_ALSO_NOT_NORMAL if faults else self._normality())
        if (
            not faults
            and not rows
            and not self.foremost
            and (made := [name.lower() for name in checks.by_assumption()])
        ):
            faults.append(self._all_clear(made))
        return [*rows, *faults, *self._collinearity()]

    def borderline_notes(self) -> list[str]:
        level = self.fit.significance_level
        checks = self.checks.by_assumption().items()
        close = [name.lower() for name, check in checks if check.p_value < level and not check.is_doubted]
        if not close:
            return []
        return [
            f"The evidence against {listed(close)} is borderline. As several assumptions are tested at once, one is in "
            f"doubt only if its adjusted p-value is below {level / 2:.6g}, which is half the significance level."
        ]

    def _all_clear(self, made: list[str]) -> str:
        name, closest = min(self.checks.by_assumption().items(), key=lambda pair: pair[1].p_value)
        sentence = f"Allowing for their number, the tests for {listed(made)} show no clear fault"
        if closest.p_value < self.fit.significance_level:
            return f"{sentence}. That for {name.lower()} comes close {_evidence(closest)}, so look at the residuals."
        return sentence + (", though so few rows can hide one." if self.fit.observations < SMALL_SAMPLE else ".")

    @cached_property
    def foremost(self) -> list[str]:
        """What a reader must know before the findings: that outliers decide which terms are significant."""
        rest = self.checks
        if rest is self._all_rows or rest.fit.exact or not self.fit.df_regression:
            return []
        is_decisive = _significant(self.design, self.fit) != _significant(rest.design, rest.fit)
        return [self._outlier_sentence()] if is_decisive else []

    def _outlier_sentence(self) -> str:
        rows = self.outliers
        return (
            f"{outlier_phrase(self.design, rows)}.{self._effect(rows, self.checks)} Check {it_or_them(rows)}; if the "
            "data are right, compare with Huber's robust regression (--estimator huber)."
        )

    def _rows(self) -> list[str]:
        design, fit, sentences = self.design, self.fit, []
        decisive = ((fit.leverage > DECISIVE_LEVERAGE) & (fit.leverage > 3 * fit.rank / fit.observations)).nonzero()[0]
        if len(decisive) and fit.df_regression:
            pulls = np.abs(fit.basis.standardised_slopes @ fit.basis.vectors[:, decisive])
            names = listed(dict.fromkeys(design.names[at] for at in pulls.argmax(axis=0)), most=3)
            sentences.append(
                f"The estimate for {names} rests on {named_rows(design, decisive)} alone, whose X is "
                "unlike all the others, so the data cannot check it. Get more data like that before relying on it."
            )
        if len(self.outliers) and not self.foremost:
            sentences.append(self._outlier_sentence())
        if len(rows := influential_rows(fit, [*decisive, *self.outliers])):
            rest = self._without(np.union1d(rows, self.outliers))
            if self.checks.shape.is_doubted and rest is not self._all_rows:
                verdict = "the curve is still there" if rest.shape.is_doubted else "there is no clear curve"
                effect = f" Without {it_or_them(rows)} {verdict}."
            else:
                effect = self._effect(rows, self._without(rows))
            sentences.append(f"{influence_phrase(design, fit, rows)}.{effect} Check {it_or_them(rows)}.")
        return sentences

    def _effect(self, rows: Ints, rest: Checks) -> str:
        """What the rest say otherwise: of the slope that moves most, if by more than its error, and of significance."""
        design, fit, changes = self.design, self.fit, []
        moves = np.nan_to_num(np.abs(fit.coefficients - rest.fit.coefficients) / (rest.fit.standard_errors + 1e-200))
        is_lone = np.array([False, *lone_columns(design)] if fit.constant else lone_columns(design), bool)
        moves[~(fit.is_slope & rest.fit.is_slope & is_lone)] = 0
        if len(moves) and moves[term := int(moves.argmax())] > 1:
            now, then = within_error([fit.coefficients[term], rest.fit.coefficients[term]], fit.standard_errors[term])
            changes.append(f"the coefficient of {design.coefficient_names[term]} would be {then} in place of {now}")
        if not rest.fit.exact:
            ours, theirs = (_significant(each.design, each.fit) for each in (self._all_rows, rest))
            if lost := [name for name in ours if name not in theirs]:
                changes.append(f"{listed(lost, most=3)} would not be significant")
            if gained := [name for name in theirs if name not in ours]:
                changes.append(f"{listed(gained, most=3)} would be significant")
        return f" Without {it_or_them(rows)}, {', and '.join(changes)}." if changes else ""

    def _binary(self) -> list[str]:
        if not self._all_rows.is_binary:
            return []
        errors = "" if self.fit.robust_errors else ", and its errors cannot be normal or of equal spread"
        return [
            f"{self.design.y_name} has only two values. A line can predict beyond them{errors}. For the probability "
            "of either, use logistic regression (--estimator logit)."
        ]

    def _pattern(self) -> list[str]:
        """A break passes for a curve and for dependent errors, and has its own remedy."""
        faults, test = [*self._shape(), *self._independence()], self.fit.break_test
        if faults and test and test.p_value < self.fit.significance_level:
            return ["The residuals show a pattern, which that change may explain. Check each period's own fit."]
        return faults

    def _shape(self) -> list[str]:
        if not self.checks.shape.is_doubted:
            return []
        return [curve_sentence(self.checks, [each for each in self._logarithm() if self._is_straight_in_logs()])]

    def _is_straight_in_logs(self) -> bool:
        design = self.checks.design
        logged = replace(design, y=DoubleDouble(np.log(design.y_values)))
        return not Checks(logged, OlsFit(logged)).shape.is_doubted

    @property
    def _is_wide_and_positive(self) -> bool:
        """Whether a logarithm or a power of Y is possible, and would change anything."""
        y = self.design.y_values
        return not self.design.model.response.function and 0 < 2 * y.min() < y.max()

    def _logarithm(self) -> list[str]:
        """It helps a positive Y of wide range whose residuals grow with it, or curve upwards."""
        design, fit = self.design, self.checks.fit
        y, fitted = self.checks.design.y_values, fit.standard_fitted
        if not self._is_wide_and_positive or not np.ptp(fitted):
            return []
        sizes = np.abs(fit.weighted_residuals)
        grows = self.checks.spread.is_doubted and (sizes - sizes.mean()) @ fitted > 0
        curves_up = self.checks.shape.is_doubted and fit.residuals @ fitted**2 > 0 and y.mean() > np.median(y)
        return [f"ln({design.y_name}) as Y"] if grows or curves_up else []

    def _independence(self) -> list[str]:
        design, fit, check = self.design, self.checks.fit, self.checks.independence
        if not check.is_doubted or not (timeline := fit.timeline):
            return []
        first = fit.autocorrelations(1)[0]
        fault = f"The residuals {'resemble' if first > 0 else 'depend on'} earlier ones {_evidence(check)}"
        has_seasons = any(len(codes) in SEASONS.values() for codes in design.levels.values())
        if timeline.time and timeline.calendar and not has_seasons and self.checks.season_p < fit.significance_level:
            season = f"{'month' if timeline.calendar.step == 1 else 'quarter'}({timeline.time.name})"
            remedy = f"adding {season} to the model" if timeline.time.line.dates is not None else "a term for them"
            return [f"The residuals repeat with the seasons {_evidence(check)}. Try {remedy}."]
        if timeline.panel and _groups_differ(design, fit, timeline.panel.name):
            name = timeline.panel.name
            is_many = len(fit.order.runs) >= FEWEST_CLUSTERS
            cluster = f", or cluster the errors by it (--cluster {quote(name)})" if is_many else ""
            return [
                f"The residuals are alike within each {name} {_evidence(check)}, so the standard errors are too small. "
                f"Add {name} to the X, to give each its own level{cluster}."
            ]
        if fit.has_lagged_y:
            return [f"{fault}, which biases a model with a lag of {design.sample.y.name}. Try a further lag."]
        if _allows_for_order(fit):
            sentences = [f"{fault}, and the standard errors allow for that."]
        else:
            harm = "too small" if first > 0 else "off"
            sentences = [f"{fault}, so the standard errors are {harm}. {_remedy_for_order(design, fit)}."]
        if design.options.ahead:
            sentences[0] += " The limits of the forecasts do not allow for it."
        # Granger and Newbold's sign of a spurious regression.
        others = {design.frame.names[at] for at in design.predictors} - {timeline.time.name if timeline.time else ""}
        is_in_levels = not timeline.panel and not design.model.response.uses("diff")
        if others and is_in_levels and fit.durbin_watson < fit.r_square:
            sentences.append(
                f"Series that merely drift can look this related. See whether diff({design.y_name}) goes with the "
                "differences of the X."
            )
        return sentences

    def _spread(self) -> list[str]:
        check = self.checks.spread
        if not check.is_doubted:
            return []
        if check.test == "ARCH-LM":
            return [
                f"Calm and turbulent periods alternate {_evidence(check)}, so the limits of forecasts are at times too "
                "narrow. Try GARCH regression (--estimator garch)."
            ]
        fault = f"The residuals' spread changes with X {_evidence(check)}"
        if self.fit.robust_errors:
            return [f"{fault}. The standard errors allow for that, but the limits for single values do not."]
        others = ["other weights"] if self.design.weights is not None else []
        others += [] if self.checks.shape.is_doubted else self._logarithm()
        if (y := self.design.y_values).min() == 0 and not (y % 1).any() and not self.design.model.response.function:
            others.append("Poisson regression (--estimator poisson) if Y is a count")
        if self.checks.independence.is_doubted:  # HC3 would not mend both, and the remedy for that does
            return [f"{fault}, so the limits are off." + (f" Try {listed(others, 'or')}." if others else "")]
        also = f", or try {listed(others, 'or')}" if others else ""
        return [f"{fault}, so the p-values and limits are off. Use HC3 robust errors (--robust-errors hc3){also}."]

    def _normality(self) -> str:
        fault = f"The residuals do not look normal {_evidence(self.checks.normality)}"
        if self.fit.df_residual >= LARGE_SAMPLE:
            return f"{fault}. With so many rows, that matters only for the limits of single values."
        can_transform = self._is_wide_and_positive and not self.design.options.suggest_powers
        advice = " Ask for suggested powers of Y (--suggest-powers)." if can_transform else ""
        return f"{fault}, so the p-values and limits are rough.{advice}"

    def _collinearity(self) -> list[str]:
        """Powers, interactions and a category's dummies are alike by their making, and that does no harm."""
        design, fit = self.design, self.fit
        inflated = [
            at
            for at, is_lone in enumerate(lone_columns(design) if fit.constant else ())
            if is_lone and design.columns[at].levels == (None,) and fit.vif[at + 1] > HIGH_VIF
        ]
        if not inflated or fit.exact or tangled_terms(design, fit):
            return []
        is_unclear = len(inflated) > 1 and any(fit.p_values[at + 1] >= fit.significance_level for at in inflated)
        return [
            f"The other X largely determine {listed(design.names[at] for at in inflated)} (VIF above {HIGH_VIF}), "
            "which makes such a coefficient less precise but does not harm predictions."
            + (" If two of them measure the same thing, keep one." if is_unclear else "")
        ]


def curve_sentence(checks: Checks, other_remedies: Sequence[str] = ()) -> str:
    design, term = checks.design, checks.missing_term()
    remedies = [f"adding {design.term_name(term)} to the model"] if term else []
    if not term and len(design.model.terms) > 1 and all(len(each) == 1 for each in design.model.terms):
        remedies.append("an interaction of two X")
    return (
        f"The data follow a curve that the model misses {_evidence(checks.shape)}, so its coefficients can mislead. "
        f"Try {listed([*remedies, *other_remedies] or ['another form of the model'], 'or')}."
    )


def _significant(design: Design, fit: OlsFit) -> list[str]:
    if fit.significance_f >= fit.significance_level:
        return []
    made = claims(design, fit, range(-fit.constant, len(design.x)))
    return [claim.name for claim in made if claim.p_value < fit.significance_level]


def _groups_differ(design: Design, fit: OlsFit, name: str) -> bool:
    """Whether the means of a panel's groups, which the model lacks, hold much of what it leaves."""
    runs = fit.order.runs
    if fit.robust_errors or name in (design.frame.names[at] for at in design.predictors):
        return False
    sums = np.add.reduceat(fit.order.sorted(fit.weighted_residuals), runs.cumsum() - runs)
    between = float((sums**2 / runs).sum())
    test = f_test(between, len(runs) - 1, fit.ss_residual - between, fit.df_residual - len(runs) + 1)
    return between > LARGE_SHARE * fit.ss_residual and test.p_value < fit.significance_level


def _remedy_for_order(design: Design, fit: OlsFit) -> str:
    if (panel := fit.timeline.panel if fit.timeline else None) and len(fit.order.runs) >= FEWEST_CLUSTERS:
        return f"Cluster the errors by {panel.name} (--cluster {quote(panel.name)})"
    errors = "Use Newey-West errors (--robust-errors newey-west)"
    if design.model.response.uses("diff") and fit.autocorrelations(1)[0] < -0.3:  # as after needless differencing
        return f"{errors}, or fit the values in place of their changes"
    return (
        errors if design.weights is not None else f"{errors}, or Prais-Winsten regression (--estimator prais-winsten)"
    )


def _allows_for_order(fit: OlsFit) -> bool:
    """Clusters do so only if most neighbours in time share one."""
    if not (errors := fit.robust_errors) or errors.groups is None:
        return bool(errors and errors.kind == NEWEY_WEST)
    return bool((np.diff(fit.order.sorted(errors.groups.astype(float))) == 0).mean() >= 0.5)


def _evidence(check: Check) -> str:
    return f"({check.test}, adjusted {p_phrase(check.p_value)})"

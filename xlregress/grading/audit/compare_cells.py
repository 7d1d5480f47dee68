"""A found report set against a fit, cell by cell."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

import numpy as np

from xlregress.grading.audit.digits import agrees, decimals, disagreeing
from xlregress.grading.audit.find_reports import FoundReport, ReportedNumber
from xlregress.grading.fits import LeastSquares, Limits, coefficient_scale, dropping, label, toolpak_values, y_of
from xlregress.sheet.address import Area, cell
from xlregress.sheet.values import CellError

LEAST_DIGITS = 3
# These say nothing of which columns were fitted.
_UNTELLING = {"observations", "df_regression", "df_residual", "df_total", "ss_total"}
_NOISE_IF_EXACT = {"standard_error", "ss_residual", "ms_residual", "f", "significance_f", "t_stat", "p_value"}
_FROM_ERRORS = {"t_stat", "p_value", "lower", "upper", "f", "significance_f"}
_RATIO = ("coefficient", "standard_error", "t_stat")


class Miss(NamedTuple):
    cell: Area
    what: str
    given: float | CellError
    right: float


@dataclass
class CellComparison:
    fit: LeastSquares
    telling_matches: int = 0
    telling_misses: int = 0
    has_same_scale: bool | None = None  # any multiple of X gives the same ANOVA, but not the same slope or error
    is_rescaled: bool = False  # the same fit in other units, or from another origin
    has_other_errors: bool = False  # all else is right, and the standard errors are of another kind, such as robust
    toolpak_errors: list[Miss] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)

    @property
    def is_this_fit(self) -> bool:
        """Whether so much agrees that the report must have come from these data, whatever was edited since."""
        if self.has_other_errors:
            return True
        needed = 2 if self.toolpak_errors or not self.misses else 3
        is_other_scale = self.has_same_scale is False or self.is_rescaled
        return not is_other_scale and self.telling_matches >= max(needed, self.telling_misses)


def least_decimals(report: FoundReport) -> int:
    """In a report that was rounded throughout, 2 may stand for 2.2; in one with all its digits, it may not."""
    counts = [decimals(e.value) for e in report.entries if isinstance(e.value, float) and e.key not in _UNTELLING]
    return int(min(median(counts or [0]), 3))


def compare_cells(
    report: FoundReport,
    fit: LeastSquares,
    names: Sequence[str],
    places: Sequence[int] | None = None,
    any_order: bool = False,
) -> CellComparison:
    """`places` says which of the fit's X each of the report's rows is, if not the one in that position.

    With `any_order`, the data may have been sorted before they were fitted.
    """
    places = range(len(fit.x)) if places is None else places
    fit = dropping(fit, [places[row] for row in report.dropped if row < len(places)])
    result, wrong_values, least = CellComparison(fit), toolpak_values(fit), least_decimals(report)
    limits = {level: fit.limits(level) for level in set(report.levels)}
    # The ToolPak sometimes counts a column that it zeroed as fitted, which spoils all but the coefficients.
    has_phantom = fit.dropped.any() and (report.number("df_residual") or fit.df_residual) < fit.df_residual
    for entry in report.entries:
        term = None if entry.term is None else _term(entry.term, places, fit)
        right = _right_value(entry, term, fit, limits)
        is_noise = fit.exact and entry.key in _NOISE_IF_EXACT and fit.df_residual and isinstance(entry.value, float)
        if is_noise or (term is not None and term < 0 and entry.term == 0 and not report.has_constant):
            continue
        slack = 1e-10 * coefficient_scale(fit, term) if term is not None and _is_on_y_scale(entry, term) else 0
        miss = Miss(entry.cell, _described(entry, names, places), entry.value, right)
        is_right, is_nonzero = (
            _same(entry.value, right, least, slack),
            isinstance(entry.value, float) and entry.value != 0,
        )
        if is_nonzero and entry.term and entry.key in ("coefficient", "standard_error"):
            result.has_same_scale = result.has_same_scale or is_right
        if is_right:
            result.telling_matches += is_nonzero and entry.key not in _UNTELLING
        elif _same(entry.value, wrong_values.get((entry.key, term), -math.inf), least, slack) or (
            (has_phantom and entry.key != "coefficient") or (not fit.df_residual and isinstance(entry.value, CellError))
        ):
            result.toolpak_errors.append(miss)
        else:
            result.misses.append(miss)
            result.telling_misses += entry.key not in _UNTELLING
    result.is_rescaled = _is_rescaled(report, result.misses)
    result.has_other_errors = _has_other_errors(report, result.misses)
    if result.is_this_fit or len(report.entries) < 8:
        result.misses += _row_misses(report, fit, least, any_order)
    return result


def _described(entry: ReportedNumber, names: Sequence[str], places: Sequence[int]) -> str:
    if entry.term is None:
        return label(entry.key)
    rows = ["Intercept", *(names[place] for place in places)]
    return f"{label(entry.key)} of {rows[entry.term] if entry.term < len(rows) else '?'}"


def _is_rescaled(report: FoundReport, misses: Sequence[Miss]) -> bool:
    """R Square and F agree, while a coefficient has moved with its error or its limits, which no edit does."""
    cells = {miss.cell for miss in misses if isinstance(miss.given, float)}
    scale_free = [entry.cell for entry in report.entries if entry.key in ("r_square", "f")]
    if not cells or not scale_free or cells.intersection(scale_free):
        return False
    missed = {(entry.key, entry.term) for entry in report.entries if entry.cell in cells}
    return any(
        ("standard_error", term) in missed or {("lower", term), ("upper", term)} <= missed
        for key, term in missed
        if key == "coefficient"
    )


def _has_other_errors(report: FoundReport, misses: Sequence[Miss]) -> bool:
    """Every standard error is off, with a t that goes with it, and nothing is that does not follow from them."""
    cells = {miss.cell for miss in misses}
    errors = [each for each in report.entries if each.key == "standard_error" and each.term is not None]
    errors = [each for each in errors if isinstance(each.value, float) and each.value]
    missed = [each for each in report.entries if each.cell in cells]
    if not errors or not report.is_complete or not all(each.cell in cells for each in errors):
        return False
    if not all(each in errors or each.key in _FROM_ERRORS for each in missed):
        return False
    numbers = ([report.number(key, each.term) or 0 for key in _RATIO] for each in errors)
    return all(math.isclose(coefficient, error * t, rel_tol=0.01) for coefficient, error, t in numbers)


def _term(row: int, places: Sequence[int], fit: LeastSquares) -> int:
    """The fit's term in this row of the report, or -1 if it has none."""
    if row > len(places):
        return -1
    return fit.constant + places[row - 1] if row else fit.constant - 1


def _is_on_y_scale(entry: ReportedNumber, term: int | None) -> bool:
    return entry.key in ("coefficient", "lower", "upper") and term is not None and term >= 0


def _right_value(entry: ReportedNumber, term: int | None, fit: LeastSquares, limits: Mapping[float, Limits]) -> float:
    if term is None:
        return float(getattr(fit, entry.key))
    if term < 0:
        return math.inf
    if entry.level and entry.key in ("lower", "upper"):
        return float(getattr(limits[entry.level], entry.key)[term])
    return float(fit.value("terms", entry.key)[term])


def _same(given: float | CellError, right: float | CellError, least: int, slack: float) -> bool:
    if isinstance(given, CellError):
        return given == right or (isinstance(right, float) and math.isnan(right) and given.text == "#N/A")
    if isinstance(right, CellError) or not math.isfinite(right):
        return False
    return abs(given - right) <= slack or agrees(given, right, LEAST_DIGITS, least)


def _row_misses(report: FoundReport, fit: LeastSquares, least: int, any_order: bool) -> list[Miss]:
    misses = []
    for key, (observations, given, area) in report.rows.items():
        if key == "standard_residual" and (fit.exact or fit.dropped.any()):
            continue
        values = np.sort(y_of(fit)) if key == "sorted_y" else fit.value("rows", key)
        places = observations.clip(0, len(values) + 1).astype(int) - 1
        right = np.append(values, np.inf)[places]
        if any_order and len(given) == len(values):
            right[np.argsort(given)] = np.sort(values)
        slack = 1e-9 * (np.abs(y_of(fit)).max() if key != "standard_residual" else 1)
        heading = "Sorted Y" if key == "sorted_y" else label(key)
        for at in disagreeing(given, np.nan_to_num(right, posinf=1e300), slack, LEAST_DIGITS, least):
            place = cell(area.sheet, area.top + at, area.left)
            misses.append(Miss(place, heading, float(given[at]), float(right[at])))
    return misses

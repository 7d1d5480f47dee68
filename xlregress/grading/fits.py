"""All that grading needs of a fit beyond the public result of `regress`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from xlregress.analyses.curves_asked_for import fit_type_of
from xlregress.analyses.order import needs_order
from xlregress.api.data_arguments import Inputs
from xlregress.api.regression import Regression, find_key, regress
from xlregress.api.result import Result
from xlregress.api.saving import new_workbook
from xlregress.api.tools import TOOLS
from xlregress.data.ranges.references import References
from xlregress.data.sources.book import Book
from xlregress.estimators import configured
from xlregress.estimators.ols.toolpak_errors import toolpak_values
from xlregress.options import TOOLPAK_OUTPUTS, Options
from xlregress.report.labels import label
from xlregress.sheet.address import Area
from xlregress.sheet.layout import Placement, Sheet, Table
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import Coefficients, Limits, Of
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError
from xlregress.xlsx.writer import plain_workbook

__all__ = ["LeastSquares", "Limits", "find_key", "label", "toolpak_values"]


TOOLPAK_SETTINGS = {"confidence", "constant_zero", "language", *TOOLPAK_OUTPUTS}
# These add results below the ToolPak's report, and leave its cells as they are.
ADDITIONS = {"diagnostics", "order_by", "omit_middle", "break_at", "tests", "what_if", "calibrate", "ahead"}


class Refitted(NamedTuple):
    fit: LeastSquares
    areas: Mapping[str, Sequence[Area]]  # by role
    y_name: str
    names: Sequence[str]


def statistic(result: Regression, key: str, term: int | None) -> list[float]:
    """The right value, and then the ToolPak's if that differs. Undefined values are left out."""
    fit = result.analysis.fit
    if key not in fit.declared("model" if term is None else "terms"):
        return []
    values = [result.value(key) if term is None else result.value(key, result.names[term])]
    if isinstance(fit, LeastSquares):
        values.append(toolpak_values(fit).get((key, term)))
    return [float(value) for value in values if isinstance(value, int | float) and not np.isnan(value)]


def statistics(options: Options, of: Of, diagnostics: bool = True) -> dict[str, str]:
    """The labels of those that the estimator has, by key."""
    kind = fit_type_of(options)
    return {key: kind.declared(of)[key].label for key in kind.keys(of, diagnostics)}


def is_toolpaks(settings: Mapping[str, Any]) -> bool:
    """Whether the ToolPak's own dialog gives this fit."""
    return settings.keys() <= TOOLPAK_SETTINGS | ADDITIONS | {"lags"}


def fit_table(
    data: Mapping[str, Sequence[float]], y: str, x: Sequence[str] | None, settings: Mapping[str, Any]
) -> Regression:
    """A setting for a role, such as the weights, lists the names of its columns. Without `x`, the settings name it."""
    columns = {name: np.asarray(values, float) for name, values in data.items()}
    if x and settings.keys() <= {*TOOLPAK_SETTINGS, "estimator"} and not needs_order(Options.of(settings)):
        return regress({y: columns[y]}, {name: columns[name] for name in x}, **settings)
    # From a sheet like the student's, so that row numbers and dates mean what they do there.
    sheet = plain_workbook({"Data": Sheet([Table(0, 0, list(columns.values()), list(columns))])})
    return regress(y, x, data=sheet, **settings)


def report_files(results: Sequence[Result]) -> list[bytes]:
    """Each one's `to_bytes()`. Taking each step for all of them keeps its code in the processor's cache."""
    reports = [each.placed_report(Placement()) for each in results]
    workbooks = list(map(new_workbook, results, reports))
    return [workbook.package.to_bytes() for workbook, _ in workbooks]


def x_names(result: Regression) -> list[str]:
    """The columns, of which the terms are made."""
    return [each.name for each in result.sample.x]


def simulated_y(options: Options, index: Floats, random: np.random.RandomState) -> Floats | None:
    """None if the estimator has no way of its own to draw Y, which then is the index plus normal noise."""
    return configured(options).simulate(index, random)


def is_degenerate(result: Regression) -> bool:
    fit = result.analysis.fit
    return bool(result.dropped.any()) or (isinstance(fit, LeastSquares) and fit.exact)


def coefficients_of(result: Regression) -> Floats:
    return result.coefficients if isinstance(result.analysis.fit, Coefficients) else np.zeros(0)


def telling_numbers(result: Regression) -> Floats:
    """What any report of this fit shows: the coefficients and their errors, or else the measures of fit."""
    fit = result.analysis.fit
    terms = [values for key, values in fit.table("terms").items() if key in ("coefficient", "standard_error")]
    numbers = np.concatenate(terms) if terms else np.array([fit.value("model", key) for key in fit.headline], float)
    return numbers[np.isfinite(numbers) & (numbers != 0)]


def least_squares(result: Regression) -> LeastSquares:
    if not isinstance(fit := result.analysis.fit, LeastSquares):
        raise InputError(f"{result.estimator.title} has no report in the ToolPak's layout.")
    return fit


def plain_columns(result: Regression) -> dict[str, Floats] | None:
    """Y and the X by name; None if any is a category or a transformation."""
    design, fit = result.analysis.design, least_squares(result)
    return dict(zip([design.y_name, *design.names], [y_of(fit), *x_of(fit)])) if design.is_plain else None


def run_again(book: Book, tool: str, areas: Mapping[str, Sequence[Area]], settings: Mapping[str, Any]) -> Result:
    if tool not in TOOLS:
        raise InputError("It is from a newer xlregress.")
    roles = {role: [book.cut(area) for area in each] for role, each in areas.items()}
    return TOOLS[tool](Inputs(References(roles, book.loaded)), Options.of(settings))


def as_toolpak_fit(result: Result) -> Refitted | None:
    """None if its report has another layout."""
    if not isinstance(result, Regression) or result.options.summary or not result.analysis.has_toolpak_layout:
        return None
    design = result.analysis.design
    return Refitted(least_squares(result), design.sample.areas(), design.y_name, design.names)


def fit_columns(y: Floats, x: Sequence[Floats], constant: bool, robust_errors: str | None) -> LeastSquares:
    """Without the checks of `regress`, since a search tries thousands of columns, and any may be unfit."""
    return LeastSquares(DoubleDouble(y), [DoubleDouble(each) for each in x], constant, robust_errors=robust_errors)


def dropping(fit: LeastSquares, columns: Sequence[int]) -> LeastSquares:
    """The fit with these columns dropped in place of ours, if that is as valid a choice."""
    if not fit.dropped.any() or list(columns) == fit.dropped[int(fit.constant) :].nonzero()[0].tolist():
        return fit
    x = [DoubleDouble(np.zeros(fit.observations)) if index in columns else each for index, each in enumerate(fit.x)]
    other = LeastSquares(fit.y, x, fit.constant, fit.weights, fit.confidence, fit.robust_errors)
    return other if other.rank == fit.rank else fit


def y_of(fit: LeastSquares) -> Floats:
    return fit.y.high


def x_of(fit: LeastSquares) -> list[Floats]:
    return [each.high for each in fit.x]


def coefficient_scale(fit: LeastSquares, term: int) -> float:
    """How large the coefficient would be if its term alone made up Y."""
    return float(fit.solution.norms[-1] / (fit.solution.norms[term] or 1))

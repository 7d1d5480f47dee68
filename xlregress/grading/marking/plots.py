"""Charts and columns of residuals, known by their numbers and never by their titles."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xlregress.api.regression import Regression
from xlregress.data.sources.book import Book
from xlregress.grading.assignment.keys import Task
from xlregress.grading.audit.find_inputs import number_runs
from xlregress.sheet.address import Area
from xlregress.support.arrays import Floats
from xlregress.support.limits import LARGEST_NUMBER
from xlregress.xlsx.chart_reader import plots_on

# In residual standard deviations. Work by hand, from rounded coefficients, is off by this much.
ROW_BY_ROW, AS_A_SET = 0.15, 0.06


class PlottedNumbers(NamedTuple):
    x: Floats | None  # None if the points are in the order of their rows
    y: Floats  # empty if its cells are not in this workbook
    has_trendline: bool


def plotted_series(book: Book) -> list[PlottedNumbers]:
    assert book.workbook
    return [
        PlottedNumbers(_numbers(book, x) if x else None, _numbers(book, y), plot.has_trendline)
        for sheet in book.workbook.sheet_parts
        for plot in plots_on(book.workbook, sheet)
        for x, y in plot.series
    ]


def has_chart(
    series: Sequence[PlottedNumbers],
    kind: str,
    task: Task,
    fits: Sequence[Regression],
    other_fits: Sequence[Regression],
) -> bool | None:
    """Of one of these fits. None if a chart might be it, but plots numbers that are not known."""
    if kind == "any" and any(len(each.y) for each in series):
        return True
    if any(kind == _kind(each, task, fit) for each in series for fit in fits):
        return True
    unknown = [
        each
        for each in series
        if not any(_kind(each, task, fit) for fit in (*fits, *other_fits))
        and not (_is_data(each.y, task) and (each.x is None or _is_data(each.x, task)))
    ]
    return None if unknown else False


def has_residuals(book: Book, fit: Regression) -> bool:
    """Whether any column holds them, under whatever heading."""
    return any(_are_residuals(run, fit) for run in _runs(book, fit.observations))


def _kind(series: PlottedNumbers, task: Task, fit: Regression) -> str | None:
    x, y = series.x, series.y
    if x is not None and len(x) != len(y):
        x = None
    if _is_normal_plot(x, y, task, fit) or (x is not None and _is_normal_plot(y, x, task, fit)):
        return "normal probability"
    if _are_residuals(y, fit):
        return None if x is not None and _is_y(x, fit) else "residual"
    if _is_near(y, fit.predicted, _spread(fit)):
        return "line fit"
    if x is not None and _is_y(y, fit):
        is_on_x = any(_is_same_set(x, np.array(task.data[name])) for name in task.x)
        if (series.has_trendline and is_on_x) or _is_near(x, fit.predicted, _spread(fit)):
            return "line fit"
    return None


def _is_normal_plot(scores: Floats | None, values: Floats, task: Task, fit: Regression) -> bool:
    """Y or the residuals, rising with percentiles or normal scores."""
    if len(values) != fit.observations or (scores is not None and not np.ptp(scores)):
        return False
    ranked = values if scores is None else values[np.argsort(scores, kind="stable")]
    if (np.diff(ranked) < 0).any() or not (_is_y(values, fit) or _are_residuals(values, fit)):
        return False
    return scores is None or not (_is_data(scores, task) or _is_near(scores, fit.predicted, _spread(fit)))


def _are_residuals(values: Floats, fit: Regression) -> bool:
    """Also standardised, or with the subtraction the other way round."""
    if len(values) != fit.observations:
        return False
    spread = _spread(fit)
    size = float(np.sqrt(np.mean(values**2)))
    scale = spread / size if 0.8 < size < 1.3 else 1.0
    return any(_is_near(values * factor, fit.residuals, spread) for factor in {1.0, -1.0, scale})


def _spread(fit: Regression) -> float:
    return float(np.sqrt(fit.ss_residual / fit.observations))


def _is_near(values: Floats, right: Floats, spread: float) -> bool:
    if len(values) != len(right):
        return False
    in_any_order = np.abs(np.sort(values) - np.sort(right)).max() <= AS_A_SET * spread
    return bool(in_any_order or np.abs(values - right).max() <= ROW_BY_ROW * spread)


def _is_y(values: Floats, fit: Regression) -> bool:
    return _is_same_set(values, fit.predicted + fit.residuals)


def _is_data(values: Floats, task: Task) -> bool:
    return any(_is_same_set(values, np.array(column)) for column in task.data.values())


def _is_same_set(values: Floats, right: Floats) -> bool:
    return len(values) == len(right) and bool(np.abs(np.sort(values) - np.sort(right)).max() <= 1e-9 * np.ptp(right))


def _numbers(book: Book, area: Area | None) -> Floats:
    if not area or area.sheet not in book.loaded:
        return np.empty(0)
    sheet = book.sheet(area.sheet)
    left = sheet.area.left if sheet.area else 0
    numbers = sheet.numbers[max(area.left - left, 0) : max(area.right + 1 - left, 0), area.top : area.bottom + 1]
    return numbers[np.abs(numbers) <= LARGEST_NUMBER]


def _runs(book: Book, length: int) -> Iterator[Floats]:
    """Of numbers in a column. A sum or two may stand right under them."""
    for name in book.sheet_names:
        for numbers in book.sheet(name).numbers:
            for start, stop in number_runs(numbers):
                if length <= stop - start <= length + 3:
                    yield numbers[start : start + length]

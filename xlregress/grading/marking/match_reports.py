"""What each of a student's reports is: the right fit, a known slip, or another fit of their own data."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from xlregress.data.cells.name_keys import name_key
from xlregress.data.sources.book import Book
from xlregress.grading.assignment.keys import Task
from xlregress.grading.audit.compare_cells import CellComparison, compare_cells
from xlregress.grading.audit.find_inputs import Recovered, recover
from xlregress.grading.audit.find_reports import FoundReport
from xlregress.grading.fits import least_squares, y_of
from xlregress.grading.marking.outcome import USE_EVERY_ROW
from xlregress.grading.marking.slips import Attempt, Attempts
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, numbered

MOST_OF_THE_ROWS = 0.8
RIGHT, OTHER_LEVEL, SLIP, OWN_FIT, DOUBTFUL, UNEXPLAINED = range(6)


class Reading(NamedTuple):
    kind: int  # one of the above
    amiss: int  # how much, among those of its kind
    report: FoundReport
    attempt: Attempt | None  # None if it does not follow from the student's data
    comparison: CellComparison | None = None

    @property
    def rank(self) -> tuple[int, int]:
        """Lower is better."""
        return self.kind, self.amiss


def read_reports(book: Book, reports: Sequence[FoundReport], tasks: Sequence[Attempts]) -> list[list[Reading]]:
    """For each task, the reports that may be attempts at it, the best first.

    A report that is another task's best, or is right for another task, is no attempt at this one.
    """
    readings: dict[tuple[int, int], Reading] = {}  # by task and report
    for index, report in enumerate(reports):
        found = [_as_right(report, each) for each in tasks]
        if not any(found):
            found = [_as_slip(report, each) for each in tasks]
            if not all(found):  # one model's slip may be a worse mistake in another
                inputs = recover(book, report, reports)
                others = [_as_other(report, inputs, each.task) for each in tasks]
                found = [
                    slip or (each if each.attempt or not any(found) else None) for slip, each in zip(found, others)
                ]
        readings |= {(task, index): reading for task, reading in enumerate(found) if reading}
    ranked = sorted(readings, key=lambda pair: readings[pair].rank)
    owners: dict[int, int] = {}
    for task, index in ranked:
        if index not in owners and task not in owners.values():
            owners[index] = task
    return [
        [readings[task, index] for task, index in ranked if task == wanted and owners.get(index, task) == task]
        for wanted in range(len(tasks))
    ]


def _as_right(report: FoundReport, attempts: Attempts) -> Reading | None:
    if not (found := _matching(report, attempts.right)) or found.misses:
        return None
    lacks = (0 if report.is_complete else 2) + (0 if "residual" in report.rows else 1)
    # The first pair of limits is always at 95%, and the last at the chosen level.
    if report.levels and report.levels[-1] != attempts.right.fit.options.confidence:
        return Reading(OTHER_LEVEL, lacks, report, attempts.at_level(report.levels[-1]), found)
    return Reading(RIGHT, lacks, report, attempts.right, found)


def _as_slip(report: FoundReport, attempts: Attempts) -> Reading | None:
    """Or as the right report with edited cells, if that explains it better."""
    readings = []
    for attempt in (attempts.right, *attempts.slips):
        if found := _matching(report, attempt):
            # With several models, a slip in one is nearer than another model with other X.
            other_x = len(set(attempt.names) ^ set(attempts.task.x))
            readings.append(Reading(SLIP, 10 * len(found.misses) + other_x, report, attempt, found))
    return min(readings, key=lambda each: each.rank, default=None)


def _as_other(report: FoundReport, found: Recovered | None, task: Task) -> Reading:
    """A true fit of other rows or columns of the student's data is still their own, so answers can follow from it."""
    unexplained = Reading(UNEXPLAINED, 0, report, None)
    if not found or not found.comparison.is_this_fit:
        return unexplained
    y, sources = y_of(found.comparison.fit), [_source(each, task) for each in found.columns]
    y_source = _source(y, task)
    if not y_source and not all(sources):
        return unexplained
    names = [name if name and [*sources, task.y].count(name) == 1 else f"column {n}" for n, name in enumerate(sources)]
    data = {task.y: y.tolist()} | {name: each.tolist() for name, each in zip(names, found.columns)}
    try:
        fit = Task(data, task.y, names, {**task.options, "constant_zero": not found.comparison.fit.constant}).fit()
    except InputError:
        return unexplained
    other_x = len(set(names) ^ set(task.x))
    if doubt := _doubt(data, y_source, task):
        return Reading(DOUBTFUL, other_x, report, Attempt(*doubt, fit, names, data, is_doubtful=True))
    if all(data.get(name) == list(task.data[name]) for name in (task.y, *task.x)) and len(names) > len(task.x):
        mistake, explanation = "extra X", "The X range has more columns than the model."
    elif set(names) == set(task.x) and (lost := _lost_rows(data, task)):
        mistake = "wrong ranges"
        explanation = f"It lacks {numbered('row', lost)} of the data as they were given.{USE_EVERY_ROW}"
    else:
        mistake = "wrong ranges"
        explanation = (
            f"It has Y in {listed(found.y)} and X in {listed(found.x)}. It should have all the rows of {task.y} and "
            f"of {listed(task.x)}, as they were given."
        )
    return Reading(OWN_FIT, other_x, report, Attempt(mistake, explanation, fit, names, data))


def _lost_rows(data: Mapping[str, Sequence[float]], task: Task) -> list[int]:
    """As the sheet numbers them, below its headings."""
    used = set(zip(*data.values()))
    return [number for number, row in enumerate(zip(*(task.data[name] for name in data)), 2) if row not in used]


def _doubt(data: Mapping[str, Sequence[float]], y_source: str | None, task: Task) -> tuple[str, str] | None:
    """A mistake that is more than a slip, and its explanation."""
    if y_source != task.y:
        return "wrong Y", f"Its Y is {y_source or 'another column'}, and should be {task.y}."
    used, given = len(data[task.y]), len(task.data[task.y])
    if used < MOST_OF_THE_ROWS * given:
        return "too few rows", f"It uses only {used} of the {given} rows."
    known = [name for name in data if name in task.data]
    rows = set(zip(*(task.data[name] for name in known)))
    if sum(row in rows for row in zip(*(data[name] for name in known))) < MOST_OF_THE_ROWS * used:
        return "Y sorted apart from X", "Its Y and X are not from the same rows: a column was sorted or shifted alone."
    if len(known) < len(data) and not set(task.x) <= set(known):
        return "other X", f"An X is not one of the columns as they were given. The model has {listed(task.x)}."
    return None


def _source(values: Floats, task: Task) -> str | None:
    """The student's column that nearly all of these values come from."""

    def likeness(name: str) -> tuple[float, bool, float]:
        # Columns of small whole numbers share their values, so the order and the mean decide among them.
        column = np.array(task.data[name])
        is_start = np.array_equal(values, column[: len(values)])
        return np.isin(values, column).mean(), is_start, -abs(values.mean() - column.mean())

    name = max(task.data, key=likeness)
    return name if likeness(name)[0] >= MOST_OF_THE_ROWS else None


def _matching(report: FoundReport, attempt: Attempt) -> CellComparison | None:
    """The X may be in any order, which their labels or else their coefficients give away."""
    count = len(attempt.names)
    if report.x_labels and len(report.x_labels) != count:
        return None
    names, slopes = attempt.fit.names[-count:], attempt.fit.coefficients[-count:]
    keys, labels = list(map(name_key, names)), list(map(name_key, report.x_labels))
    if sorted(keys) == sorted(labels):
        places = list(map(keys.index, labels))
    else:
        given = (report.number("coefficient", term) or 0 for term in range(1, len(labels) + 1))
        places = [int(np.abs(slopes - value).argmin()) for value in given]
    is_order = len(set(places)) == count
    found = compare_cells(report, least_squares(attempt.fit), names, places if is_order else None, any_order=True)
    return found if found.is_this_fit else None

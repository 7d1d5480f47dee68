"""Corrections on the sheet Marks of a gradebook of format 1, which has no record of what its run wrote."""

import math
from collections.abc import Collection
from typing import NamedTuple

from xlregress.grading.gradebook.layout import SET_TOTAL, TOTAL
from xlregress.grading.gradebook.reading import Row
from xlregress.grading.marking.outcome import Outcome


class Differences(NamedTuple):
    """By question, or as SET_TOTAL."""

    typed: Row  # certainly by a person
    doubtful: Row  # or else the earlier program marked it otherwise


def differences(row: Row, outcome: Outcome, points: dict[str, float], by_hand: Collection[str]) -> Differences:
    """That program's total was the sum of its marks, and it named a mistake wherever it took any off.

    `by_hand` are the questions that have a mark on To mark, which comes first.
    """
    then = {heading: each.value for heading, each in row.items() if isinstance(each.value, float)}
    now = {mark.question: mark.points for mark in outcome.marks}
    differing = [each for each in now if each in then and each not in by_hand and then[each] != now[each]]
    # What the total holds beyond the marks that are there now.
    gap = then[TOTAL] - sum(then.get(each, 0) for each in points) if TOTAL in then and "Late" not in row else 0
    is_gap = not math.isclose(gap, 0, abs_tol=1e-3)
    explain_gap = is_gap and math.isclose(gap, sum((now[each] or 0) - then[each] for each in differing), abs_tol=1e-3)
    written = {mark.question for mark in outcome.marks if mark.points is None and not mark.needs_review}
    found = Differences({}, {})
    for each in differing:
        is_typed = explain_gap or each in written or (then[each] < points[each] and "Mistakes" not in row)
        (found.typed if is_typed and 0 <= then[each] <= points[each] else found.doubtful)[each] = row[each]
    if is_gap and not explain_gap:
        is_typed = not differing and not any(each in then for each in by_hand)
        kept = found.typed if is_typed and 0 <= then[TOTAL] <= sum(points.values()) else found.doubtful
        kept[SET_TOTAL] = row[TOTAL]
    return found

"""The rows that options give by number, such as the excluded ones, and how they are followed when the data move.

Excel moves a name along with inserted and deleted rows, but not with sorted ones. The rows' values do follow a sort,
but change when they are edited. So a record keeps both.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from xlregress.sheet.address import Area
from xlregress.sheet.records.fingerprints import Fingerprints, scrambled
from xlregress.support.phrases import runs_of

OPTIONS = ("exclude", "holdout", "skip", "predict_rows")
MOST_ROWS = 2000  # the numbers of more do not fit into a record


class DataRows(NamedTuple):
    """The rows of the input, or its columns if the variables lie `across`. They are numbered as the options do."""

    lead: Area  # the first input, which gives the numbers
    across: bool
    fingerprints: Fingerprints

    @classmethod
    def of(cls, lead: Area, across: bool, inputs: Sequence[Fingerprints]) -> "DataRows":
        """From the [column, row] fingerprints of each of `data_areas`."""
        lines = [line for each in inputs for line in (each.T if across else each)]
        totals = np.zeros(max(map(len, lines)), np.uint32)
        for index, line in enumerate(lines):
            totals[: len(line)] += np.where(line > 0, scrambled(line + np.uint64(index << 32)), np.uint32(0))
        return cls(lead, across, totals)

    @property
    def first(self) -> int:
        return (self.lead.left if self.across else self.lead.top) + 1

    def fingerprint(self, number: int) -> int:
        at = number - self.first
        return int(self.fingerprints[at]) if 0 <= at < len(self.fingerprints) else 0

    def holding(self, fingerprint: int) -> list[int]:
        return ((self.fingerprints == fingerprint).nonzero()[0] + self.first).tolist()

    def area(self, first: int, last: int) -> Area:
        lead = self.lead
        if self.across:
            return Area(lead.sheet, lead.top, first - 1, lead.top, last - 1)
        return Area(lead.sheet, first - 1, lead.left, last - 1, lead.left)

    def numbers(self, area: Area | None) -> range:
        if not area:
            return range(0)
        return range(area.left + 1, area.right + 2) if self.across else range(area.top + 1, area.bottom + 2)


class LeftOut(NamedTuple):
    """Neighbouring rows that one option names."""

    area: Area | None  # as Excel has moved it; None once deleted
    option: str
    across: bool
    fingerprints: Sequence[int]
    alike: Sequence[int]  # for each, how many rows of the data had those values


class Followed(NamedTuple):
    certain: list[int]
    guessed: list[int]
    is_doubtful: bool


def data_areas(inputs: Mapping[str, Sequence[Area]]) -> list[Area]:
    """The lead comes first. The rows to forecast are a table of their own."""
    roles = sorted(inputs.keys() - {"predict"}, key=lambda role: (role != "y", role != "x", role))
    return [area for role in roles for area in inputs[role]]


def lies_across(inputs: Mapping[str, Sequence[Area]]) -> bool:
    """`inputs` has an area for each variable."""
    lead = data_areas(inputs)[0]
    return lead.height == 1 and lead.width > 1


def numbers_left_out(options: Mapping[str, Any]) -> list[int]:
    return sorted({number for option in OPTIONS for number in options.get(option, ())})


def remember(options: Mapping[str, Any], rows: DataRows) -> Iterator[LeftOut]:
    if len(numbers_left_out(options)) > MOST_ROWS:
        return
    for option in OPTIONS:
        for numbers in runs_of(sorted(options.get(option, ()))):
            found = [rows.fingerprint(number) for number in numbers]
            alike = [int((rows.fingerprints == each).sum()) for each in found]
            yield LeftOut(rows.area(numbers[0], numbers[-1]), option, rows.across, found, alike)


def follow(runs: Sequence[LeftOut], rows: DataRows) -> Followed:
    """Where the rows of one option are now."""
    certain: set[int] = set()
    moved: list[tuple[int, int, int]] = []  # the run's index, the fingerprint, and how many rows had it
    for index, run in enumerate(runs):
        for fingerprint, alike in zip(run.fingerprints, run.alike):
            in_place = (each for each in rows.numbers(run.area) if rows.fingerprint(each) == fingerprint)
            if number := next((each for each in in_place if each not in certain), None):
                certain.add(number)
            else:
                moved.append((index, fingerprint, alike))

    deleted = [len(run.fingerprints) - len(rows.numbers(run.area)) for run in runs]
    wanted, in_place_rows = Counter(fingerprint for _, fingerprint, _ in moved), frozenset(certain)
    guessed: set[int] = set()
    changed: Counter[int] = Counter()
    for index, fingerprint, alike in moved:
        holding = rows.holding(fingerprint)
        elsewhere = [number for number in holding if number not in in_place_rows]
        if len(holding) < alike and deleted[index] > 0:
            deleted[index] -= 1
        elif len(holding) < alike or not elsewhere:
            changed[index] += 1
        elif len(elsewhere) == wanted[fingerprint]:
            certain.update(elsewhere)
        else:
            guessed.update(elsewhere[: wanted[fingerprint]])  # more rows look the same
    for index, count in changed.items():
        guessed.update([each for each in rows.numbers(runs[index].area) if each not in certain][:count])
    return Followed(sorted(certain), sorted(guessed), bool(guessed or changed))

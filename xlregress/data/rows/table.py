"""A table: the columns that were picked, and the others that lie beside them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlregress.data.block import Block, Line
from xlregress.data.cells.kinds import Kind, Kinds, kind_of, kinds_at, kinds_of, rough_numbers
from xlregress.data.cells.name_keys import shown
from xlregress.data.rows.keys import Key, find_key
from xlregress.sheet.toolpak_labels import LABELS
from xlregress.support.arrays import Floats, Ints, Mask, any_of
from xlregress.support.phrases import numbered, quote

REPORT_TITLES = {labels["SUMMARY OUTPUT"] for labels in LABELS.values()}
SAMPLE_ROWS = 100
MOST_NUMERIC = 8  # columns that are searched for totals
LONG_TABLE = 50_000  # rows, beyond which three columns are evidence enough


@dataclass(frozen=True, eq=False)
class DataTable:
    """All its lines start on the row under the headings, and have one length. A row is a place in them."""

    picked: Sequence[Line]
    left: Sequence[Line] = ()  # the other columns before the last picked one
    right: Sequence[Line] = ()
    has_gaps: bool = True  # whether a blank row parts one thing from another, as it does on a sheet

    def __len__(self) -> int:
        return len(self.picked[0])

    @property
    def noun(self) -> str:
        return self.picked[0].noun

    @cached_property
    def columns(self) -> list[Line]:
        """In the sheet's order."""
        lines = [*self.left, *self.picked, *self.right]
        return sorted(lines, key=position) if all(line.area for line in lines) else lines

    @cached_property
    def kinds(self) -> Kinds:
        """Of the picked cells, as [column, row]."""
        return np.array([kinds_of(line) for line in self.picked])

    @cached_property
    def has_data(self) -> Mask:
        return any_of((self.kinds == Kind.NUMBER) | (self.kinds == Kind.ERROR))

    @cached_property
    def first_rows(self) -> Ints:
        """Of those with data. They show what each column holds."""
        return self.has_data.nonzero()[0][:SAMPLE_ROWS]

    @cached_property
    def is_numeric(self) -> Mask:
        """Which of the picked columns hold numbers."""
        return np.array([self.holds_numbers(line) for line in self.picked])

    @cached_property
    def is_complete(self) -> Mask:
        """The rows that would be fitted if they were data."""
        needed = np.where(self.is_numeric[:, None], self.kinds == Kind.NUMBER, self.kinds > Kind.MISSING)
        return np.logical_and.reduce(needed)

    @cached_property
    def numeric(self) -> list[tuple[Line, Floats]]:
        """The first few columns of numbers, with their values. The picked ones come first."""
        most = MOST_NUMERIC if len(self) < LONG_TABLE else 3
        lines = [line for line in (*self.picked, *self.left, *self.right)[: 4 * most] if self._is_measured(line)]
        return [(line, rough_numbers(line)) for line in lines[:most]]

    @cached_property
    def key(self) -> Key | None:
        return find_key(self.columns, self.first_rows)

    @cached_property
    def names(self) -> Line | None:
        """The first column whose dates, or whose mostly different texts, say what each row is."""
        return next((line for line in self.columns if self._names_rows(line)), None)

    def lacks_name(self, row: int) -> bool:
        """Whether it is blank in a column that names every other row."""
        line = self.names or (self.key.line if self.key else None)
        if not line or kind_of(line.value(row)) is not Kind.BLANK:
            return False
        return bool((kinds_at(line, self.first_rows) == Kind.BLANK).sum() <= min(2, len(self.first_rows) // 5))

    def is_picked(self, line: Line) -> bool:
        return any(line is each for each in self.picked)

    def holds_numbers(self, line: Line) -> bool:
        kinds = kinds_at(line, self.first_rows)
        return bool((kinds == Kind.NUMBER).sum() >= max((kinds == Kind.TEXT).sum(), 1))

    def name_rows(self, rows: Sequence[int] | Ints) -> str:
        return numbered(self.noun, self.sheet_rows(rows))

    def sheet_rows(self, rows: Sequence[int] | Ints) -> list[int]:
        return (np.asarray(rows, np.int64) + self.picked[0].first + 1).tolist()

    def _names_rows(self, line: Line) -> bool:
        rows = self.first_rows
        if self.key and self.key.is_time and line is self.key.line:
            return True
        is_text = 2 * (kinds_at(line, rows) == Kind.TEXT).sum() > len(rows)
        return bool(is_text and 2 * len(set(map(line.value, rows.tolist()))) > len(rows))

    def _is_measured(self, line: Line) -> bool:
        """Dates have no sums, and are slow to read from text."""
        is_key = self.key is not None and line is self.key.line and self.key.holds_dates
        return not is_key and self.holds_numbers(line)


def position(line: Line) -> int:
    """Its column on the sheet, or its row if it lies across."""
    assert line.area
    return line.area.top if line.across else line.area.left


def table_around(picked: Sequence[Line], sheet: Block | None, within: range | None = None) -> DataTable:
    """With the columns that adjoin these lines on their sheet. `within` are the positions that it may take."""
    lead = picked[0]
    here = [line for line in picked if lead.area and line.area and line.area.sheet == lead.area.sheet]
    if not here or not sheet or not sheet.area:
        return DataTable(picked, has_gaps=bool(here))
    across = lead.across
    offset, first = (sheet.area.top, sheet.area.left) if across else (sheet.area.left, sheet.area.top)
    taken = {position(line) - offset for line in here}
    start, count = lead.first - first, sheet.line_count(across)
    if start < 0 or not 0 <= min(taken) <= max(taken) < count:
        return DataTable(picked)

    def is_in_table(index: int) -> bool:
        top = sheet.line(index, across).cut(max(start - 1, 0), start + 1)
        is_report = any(top.value(row) in REPORT_TITLES for row in range(len(top)))
        return bool((kinds_of(top) != Kind.BLANK).any()) and not is_report

    def line_at(index: int) -> Line:
        whole = sheet.line(index, across)
        line, above = whole.cut(start, start + len(lead)), whole.cut(max(start - 1, 0), start + 1)
        heading = above.value(0) if start else None
        if not isinstance(heading, float | str):
            return replace(line, origin=str(line.area))
        return replace(line, heading=heading, origin=f"{quote(shown(heading))} at {above.where(0)}")

    # One column more on the left, where a totals row's label may stand alone.
    left = next((index for index in range(min(taken) - 1, -1, -1) if not is_in_table(index)), 0)
    right = next((index for index in range(max(taken) + 1, count) if not is_in_table(index)), count)
    others = [at for at in range(left, right) if at not in taken and (within is None or at + offset in within)]
    before, after = [at for at in others if at < max(taken)], [at for at in others if at > max(taken)]
    return DataTable(picked, list(map(line_at, before)), list(map(line_at, after)))

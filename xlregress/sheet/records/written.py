"""What a record knows of a table that we wrote, and how its cells are found again among the user's."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from xlregress.sheet.address import Area
from xlregress.sheet.layout import Table
from xlregress.sheet.records.fingerprints import Fingerprints, fingerprints
from xlregress.sheet.records.sheet_cells import SheetCells
from xlregress.support.arrays import Mask

MOST_SUMS = 1000  # for a table; in a larger one, each stands for a run of cells down a column
_SUM_BYTES = 3


class WrittenColumn(NamedTuple):
    filled: int  # how many of its cells
    sums: Sequence[int]  # of the fingerprints in each run of those


class WrittenTable(NamedTuple):
    area: Area | None  # where Excel has moved it, with any rows and columns inserted; None once deleted
    row: int  # where it was written, from the report's corner
    column: int
    run_length: int
    columns: Sequence[WrittenColumn]

    @classmethod
    def of(cls, table: Table, corner: Area) -> "WrittenTable":
        area = table.area(corner)
        run_length = -(-area.height * area.width // MOST_SUMS)
        columns = []
        for found in _by_column(table, is_small=run_length == 1):
            found = found[found > 0]
            starts = np.arange(0, len(found), run_length)
            sums = _shortened(np.add.reduceat(found, starts, dtype=np.uint32))
            columns.append(WrittenColumn(len(found), sums.tolist()))
        return cls(area, table.row, table.column, run_length, columns)

    @classmethod
    def from_json(cls, area: Area | None, stored: Sequence[Any]) -> "WrittenTable":
        row, column, run_length, counts, text = stored
        data = urlsafe_b64decode(text)
        sums = [int.from_bytes(data[at : at + _SUM_BYTES]) for at in range(0, len(data), _SUM_BYTES)]
        columns, start = [], 0
        for count in counts:
            end = start + len(range(0, count, run_length))
            columns.append(WrittenColumn(count, sums[start:end]))
            start = end
        return cls(area, row, column, run_length, columns)

    def to_json(self) -> list[Any]:
        data = b"".join(each.to_bytes(_SUM_BYTES) for column in self.columns for each in column.sums)
        counts = [column.filled for column in self.columns]
        return [self.row, self.column, self.run_length, counts, urlsafe_b64encode(data).decode()]

    def find(self, cells: SheetCells, ours: Mask, altered: Mask) -> None:
        """Mark the cells that are still as written, and the columns in which some are not."""
        if not self.area:
            return
        at = cells.index(self.area)
        present, ours, altered = cells.fingerprints[at], ours[at], altered[at]
        inserted, following = len(present) - len(self.columns), 0
        is_claimed = np.zeros(len(present), bool)
        for index, written in enumerate(self.columns):
            places = range(max(index + min(inserted, 0), following), min(index + max(inserted, 0) + 1, len(present)))
            found = {place: self._find_runs(written, present[place]) for place in places}
            place = max(found, key=lambda each: found[each].sum(), default=None)
            if place is not None and found[place].any():
                ours[place] |= found[place]
                altered[place] |= found[place].sum() < written.filled
                is_claimed[place], following = True, place + 1
        if is_claimed.sum() < len(self.columns):
            altered[~is_claimed] = True

    def _find_runs(self, written: WrittenColumn, present: Fingerprints) -> Mask:
        """Blank cells are passed over, and a run may have moved by as many cells as the column has gained or lost."""
        rows = present.nonzero()[0]
        totals = np.concatenate([np.zeros(1, np.uint32), np.cumsum(present[rows], dtype=np.uint32)])
        gained, following = len(rows) - written.filled, 0
        found = np.zeros(len(present), bool)
        for start, wanted in zip(range(0, written.filled, self.run_length), written.sums):
            length = min(self.run_length, written.filled - start)
            last = min(start + max(gained, 0), len(rows) - length)
            starts = np.arange(max(start + min(gained, 0), following), last + 1)
            if len(hits := starts[_shortened(totals[starts + length] - totals[starts]) == wanted]):
                following = int(hits[0]) + length
                found[rows[hits[0] : following]] = True
        return found


def _by_column(table: Table, is_small: bool) -> list[Fingerprints]:
    """With the header. A small table takes one call, since numpy's overhead for each would be most of the time."""
    pairs = [(table.header[at : at + 1], values) for at, values in enumerate(table.columns)]
    if not is_small:
        return [np.concatenate([fingerprints(header), fingerprints(values)]) for header, values in pairs]
    lists = [(header, values.tolist() if isinstance(values, np.ndarray) else values) for header, values in pairs]
    found = fingerprints([each for header, values in lists for each in (*header, *values)])
    return np.split(found, np.cumsum([len(header) + len(values) for header, values in pairs])[:-1])


def _shortened(sums: Fingerprints) -> Fingerprints:
    return sums >> np.uint32(32 - 8 * _SUM_BYTES)

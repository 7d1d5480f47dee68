"""One column of the data as numbers, which still knows its cells."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from xlregress.data.block import Line
from xlregress.data.cells.dates import PARTS_IN_A_YEAR, iso_date
from xlregress.data.cells.name_keys import shown
from xlregress.sheet.address import Area
from xlregress.support.arrays import Floats, Ints, Mask
from xlregress.support.phrases import listed, quote


@dataclass(frozen=True, eq=False)
class Variable:
    label: float | str  # the heading's cell, as it is
    values: Floats  # NaN where missing; for categories, each row's place in `levels`
    line: Line
    positions: Ints | None = None  # each value's cell in the line, where some cells are not rows of data
    levels: tuple[str, ...] | None = None
    dates: bool = False
    stored_as_numbers: bool = True
    has_missing: bool = False
    outcomes: tuple[str, ...] = ()  # of a Y such as Yes and No, whose values are then places in these
    part_of_year: str = ""  # of a time in numbered years: with "quarter", 8.25 is the second of year 8

    @classmethod
    def of(cls, line: Line, label: float | str, positions: Ints | None = None) -> "Variable":
        """The cells that hold numbers already. `VariableReader` reads the others."""
        at = slice(None) if positions is None else positions
        dates = line.dates is not None and bool(line.dates[at].any())
        return cls(label, line.numbers[at], line, positions, dates=dates)

    @property
    def name(self) -> str:
        return shown(self.label)

    def where(self, row: int) -> str:
        return self.line.where(self.sheet_row(row) - 1 - self.line.first)

    def holds(self, cells: Mapping[int, object], count: int = 0) -> str:
        """Such as 'B4 holds "about 5" and B9 holds #DIV/0!'. `count` is that of all such cells, if there are more."""
        parts = [f"{self.where(row)} holds {quote(v) if isinstance(v, str) else shown(v)}" for row, v in cells.items()]
        if count > len(parts):
            parts.append(f"there {'is' if count == len(parts) + 1 else 'are'} {count - len(parts):,} more like that")
        sentence = listed(parts)
        return sentence if self.line.area else sentence[0].upper() + sentence[1:]

    def sheet_row(self, row: int) -> int:
        return self.line.first + 1 + int(row if self.positions is None else self.positions[row])

    def readable(self, value: float) -> float | str:
        if self.part_of_year and math.isfinite(value):
            count = PARTS_IN_A_YEAR[self.part_of_year]
            year, part = divmod(round(value * count), count)
            return f"Year {year}, {self.part_of_year} {part + 1}"
        return (self.dates and iso_date(value, self.line.traits.date_1904)) or value

    def texts(self, rows: Ints) -> list[str]:
        """These rows' cells as a reader would name them; "" for a blank."""
        cells = (self.line.value(row) for row in (rows if self.positions is None else self.positions[rows]).tolist())
        readable = (self.readable(cell) if isinstance(cell, float) else cell for cell in cells)
        return ["" if cell is None else " ".join(shown(cell).split()) for cell in readable]

    def shown(self, rows: Mask) -> Floats | list[float | str | None]:
        """These rows' values, with levels by name and dates as text."""
        values, levels = self.values[rows], self.levels
        if levels is not None:
            return [None if math.isnan(code) else levels[int(code)] for code in values.tolist()]
        return list(map(self.readable, values.tolist())) if self.dates or self.part_of_year else values

    def cells(self, used: Mask) -> Area | None:
        """The cells of the used rows, if they are one run and hold just these numbers."""
        positions = used.nonzero()[0] if self.positions is None else self.positions[used]
        if not self.stored_as_numbers or (np.diff(positions) != 1).any():
            return None
        return self.line.span(int(positions[0]), int(positions[-1]) + 1)

"""What a cell can hold besides a number or text."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from xlregress.sheet.address import Area, quoted


@dataclass(frozen=True)
class CellError:
    text: str

    def __str__(self) -> str:
        return self.text


NOT_AVAILABLE = CellError("#N/A")
BAD_NUMBER = CellError("#NUM!")
UNCALCULATED = CellError("a formula with no stored value")


class Moves(NamedTuple):
    """Which edges of an area move with a formula that is filled down."""

    top: bool = False
    bottom: bool = False


@dataclass(slots=True)
class Formula:
    """One of our own formulas, with its result. Each `{}` in the text stands for one of the areas.

    Areas with no sheet count from the report's corner, so that the report can go anywhere.
    The cells of a long column share their areas, and each knows how far `down` it was filled from there.
    """

    text: str
    areas: tuple[Area, ...]
    value: float | str | CellError
    moves: tuple[Moves, ...] = ()  # none, or one for each area
    down: int = 0

    def __str__(self) -> str:
        return str(self.value)

    def at(self, corner: Area) -> str:
        template, rows = _template(self.text, self.areas, self.moves, corner)
        return template % tuple([row + self.down for row in rows])


@lru_cache(maxsize=256)
def _template(text: str, areas: tuple[Area, ...], moves: tuple[Moves, ...], corner: Area) -> tuple[str, list[int]]:
    """The formula with %d for the number of each row that moves, and those numbers."""
    addresses = []
    for area, edges in zip(areas, moves or repeat(Moves())):
        placed = area if area.sheet else area.moved(corner.top, corner.left)
        ends = [f"{end}\0" if is_moving else end for end, is_moving in zip(placed.cells("$").split(":"), edges)]
        addresses.append((f"{quoted(area.sheet)}!" if area.sheet else "") + ":".join(ends))
    parts = re.split(r"(\d+)\0", text.format(*addresses).replace("%", "%%"))
    return "%d".join(parts[::2]), list(map(int, parts[1::2]))


class Setting(float):
    """A number that the user is meant to type over."""


Value = float | str | CellError | Formula | None


def as_stored(value: Value) -> float | str | CellError | None:
    """The value that the cell shows: a formula's result, and #N/A for a number that is not finite."""
    if isinstance(value, Formula):
        value = value.value
    if value is None or isinstance(value, (str, CellError)):
        return value
    return float(value) if math.isfinite(value) else NOT_AVAILABLE

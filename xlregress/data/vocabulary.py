"""What cells hold where they hold no number: None, text, a bool or a CellError.

Such cells have codes in their sheet's vocabulary, so that a rule on text runs once for each value, not each cell.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlregress.data.cells.name_keys import NameKeys

Codes = NDArray[np.int32]
MANY_VALUES, SAMPLE_CELLS = 20_000, 50


class Vocabulary:
    """`values` are by code, and a blank has the code 0. A value may have several codes."""

    def __init__(self) -> None:
        self.values: list[Any] = [None]
        self._codes = _Codes(self.values)

    def encode(self, cells: Sequence[Any]) -> Codes:
        if len(self.values) + len(cells) > MANY_VALUES and self._are_names(cells):
            self.values += cells
            return np.arange(len(self.values) - len(cells), len(self.values), dtype=np.int32)
        return np.fromiter(map(self._codes.__getitem__, cells), np.int32, len(cells))

    @cached_property
    def keys(self) -> NameKeys:
        """Ask only once the sheet has been read."""
        return NameKeys(self.values)

    def _are_names(self, cells: Sequence[Any]) -> bool:
        """Looking up values that never recur would cost more than it saves."""
        sample = cells[: max(SAMPLE_CELLS, len(cells) // 100)]
        return len({cell for cell in sample if cell not in self._codes}) > 0.95 * len(sample)


class _Codes(dict[Any, int]):
    def __init__(self, values: list[Any]) -> None:
        super().__init__({None: 0})
        self._values = values

    def __missing__(self, value: Any) -> int:
        self[value] = len(self._values)
        self._values.append(value)
        return self[value]


@dataclass(frozen=True, eq=False)
class Others:
    """It is indexed as its `codes` are. A cell that holds a number has the code 0."""

    codes: Codes
    vocabulary: Vocabulary

    @classmethod
    def of(cls, cells: Sequence[Any], shape: tuple[int, ...] = (-1,)) -> "Others":
        vocabulary = Vocabulary()
        return cls(vocabulary.encode(cells).reshape(shape), vocabulary)

    @classmethod
    def blank(cls, shape: tuple[int, ...], vocabulary: Vocabulary | None = None) -> "Others":
        return cls(np.zeros(shape, np.int32), vocabulary or Vocabulary())

    def __getitem__(self, at: Any) -> "Others":
        return Others(self.codes[at], self.vocabulary)

    def __setitem__(self, at: Any, cells: Sequence[Any]) -> None:
        self.codes[at] = self.vocabulary.encode(cells)

    def value(self, at: int | tuple[int, int]) -> Any:
        return self.vocabulary.values[self.codes[at]]

    def to_list(self) -> list[Any]:
        """Of one line of cells."""
        return list(map(self.vocabulary.values.__getitem__, self.codes.tolist()))

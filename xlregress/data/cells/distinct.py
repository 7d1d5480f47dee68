"""A column's cells that hold no number, with each distinct value once, so that rules run once for each."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from xlregress.data.vocabulary import Others
from xlregress.support.arrays import Ints, Mask


class Texts(NamedTuple):
    rows: Ints
    codes: Ints  # for each of the rows, its place in `values`
    values: list[Any]

    @classmethod
    def at(cls, others: Others | None, rows: Ints) -> "Texts":
        if others is None:
            return cls(rows, np.zeros(len(rows), np.int64), [None])
        codes, order = others.codes[rows], np.arange(len(rows), dtype=np.int32)
        by_code = np.empty(len(others.vocabulary.values), np.int32)  # only these codes' entries are ever touched
        by_code[codes] = order
        np.minimum.at(by_code, codes, order)  # each code's first cell
        firsts = (by_code[codes] == order).nonzero()[0]
        places: dict[Any, int] = {}
        by_code[codes[firsts]] = [places.setdefault(value, len(places)) for value in others[rows[firsts]].to_list()]
        return cls(rows, by_code[codes].astype(np.int64), list(places))

    def spread(self, per_value: Sequence[Any], dtype: Any) -> Any:
        """For each of the rows, its value's entry."""
        return np.array(per_value, dtype)[self.codes]

    def where(self, test: Callable[[Any], bool]) -> "Texts":
        return self.among(self.spread(list(map(test, self.values)), bool))

    def among(self, chosen: Mask) -> "Texts":
        if chosen.all():
            return self
        present, codes = np.unique(self.codes[chosen], return_inverse=True)
        return Texts(self.rows[chosen], codes, [self.values[code] for code in present.tolist()])

    def first_row(self, value: object) -> int:
        return int(self.rows[(self.codes == self.values.index(value)).argmax()])

    def first(self, count: int) -> dict[int, Any]:
        """By row."""
        return {row: self.values[code] for row, code in zip(self.rows[:count].tolist(), self.codes[:count].tolist())}

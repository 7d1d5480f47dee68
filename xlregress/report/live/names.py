"""Formulas that are written with names in braces, and stored with the cells that those stand for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from string import Formatter
from typing import Any, NamedTuple

import numpy as np

from xlregress.sheet.address import Area
from xlregress.sheet.values import Formula, Moves, Value


class Place(NamedTuple):
    area: Area
    moves: Moves = Moves()

    @property
    def in_second_row(self) -> Area:
        area, moves = self
        return area._replace(top=area.top + int(moves.top), bottom=area.bottom + int(moves.bottom))


@dataclass
class Names:
    places: dict[str, Place] = field(default_factory=dict)

    def fix(self, name: str, area: Area) -> None:
        self.places[name] = Place(area)

    def add_columns(self, name: str, area: Area) -> None:
        """`name` is then the formula's own row of them, `name_above` the rows before that, and `name_all` all."""
        first = area._replace(bottom=area.top)
        self.places[name] = Place(first, Moves(top=True, bottom=True))
        self.places[f"{name}_above"] = Place(first.moved(-1, 0), Moves(bottom=True))
        self.fix(f"{name}_all", area)

    def seen_from_outside(self, sheet: str) -> "Names":
        return Names(
            {
                name: place._replace(area=place.area._replace(sheet=place.area.sheet or sheet))
                for name, place in self.places.items()
            }
        )

    def formula(self, text: str, value: Any) -> Value:
        return self.filled_down(text, [value])[0]

    def filled_down(self, text: str, values: Sequence[Any] | np.ndarray) -> list[Value]:
        """One formula for each of the values, which are their results."""
        used = list(dict.fromkeys(name for _, name, _, _ in Formatter().parse(text) if name))
        numbered = text.format(**{name: f"{{{index}}}" for index, name in enumerate(used)})
        places = [self.places[name] for name in used]
        results = values.tolist() if isinstance(values, np.ndarray) else values
        # The first row stands apart, since a range that grows may be a single cell there.
        first = Formula(numbered, tuple(each.area for each in places), results[0])
        areas, moves = tuple(each.in_second_row for each in places), tuple(each.moves for each in places)
        return [first, *(Formula(numbered, areas, value, moves, down) for down, value in enumerate(results[1:]))]

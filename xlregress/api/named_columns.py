"""The columns that a model or a function names, where Y and X are not given beside it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from xlregress.api.data_arguments import Data, column_keys, is_file, references_of
from xlregress.data.block import Line
from xlregress.data.cells.kinds import Kind, kinds_of
from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.sample import find_name
from xlregress.data.sources.python_values import blocks_of, index_columns
from xlregress.design.formula import Names, models_of, parse_model
from xlregress.estimators import configured
from xlregress.options import Options
from xlregress.support.errors import InputError
from xlregress.support.patterns import compiled
from xlregress.support.phrases import listed

SAMPLE_ROWS = 200
_DATE = compiled(r"\d{1,4}[-/.]\w{1,9}[-/.]\d{1,4}\b(?<!\.\d{3})")  # but not 1.234.567


class Named(NamedTuple):
    roles: dict[str, list[str]]
    options: Options  # with any dot in a model written out, so that a record of the run needs no other column
    notes: list[str]


def named_columns(data: Data, sheet: str | None, roles: Mapping[str, Any], options: Options) -> Named:
    """`data` is a table or an open book."""
    columns = _Columns(data, sheet, roles)
    if texts := models_of(options):
        models = [columns.model(text) for text in texts]
        options = replace(options, model=models[0]) if options.model else replace(options, models=tuple(models))
        if columns.y:
            return Named({"x": [name for name in columns.used if not columns.is_y(name)]}, options, columns.notes)
        return Named({"y": columns.used[:1], "x": columns.used[1:]}, options, columns.notes)
    x = [name for name in configured(options).x_names() if columns.has(name) and not columns.is_y(name)]
    return Named({"x": x} if x else {}, options, [])


class _Columns:
    def __init__(self, data: Data, sheet: str | None, roles: Mapping[str, Any]) -> None:
        self._data, self._sheet = data, sheet
        self.y = references_of("y", roles["y"]) if "y" in roles else []
        self._taken = [
            text for role, given in roles.items() if role != "predict" for text in references_of(role, given)
        ]
        self._names: list[str] = []  # all that were met, in the order of their numbers
        self._has_dot = False
        self._labels: list[str] = []
        self.used: list[str] = []
        self.notes: list[str] = []

    def model(self, text: str) -> str:
        self._has_dot = False
        model = parse_model(text, Names(self._place, self.has, self._rest))
        needed = [self._names[place] for factor in model.factors for place in factor.variables]
        self.used = list(dict.fromkeys([*self.used, *(needed if self._has_dot else self._names)]))
        if not self._has_dot:
            return text
        for name in set(self._names) - set(needed):
            self._lines([name])  # a name that is taken away must exist too
        if unused := [name for name in self._labels if name not in self._names]:
            self.notes.append(f"The dot leaves out columns of names or dates: {listed(unused)}.")
        return model.text(self._names)

    def is_y(self, name: str) -> bool:
        """With Y given, a model may call it y."""
        return name_key(name) in ("y", *map(name_key, self.y))

    def has(self, name: str) -> bool:
        with suppress(InputError):
            return bool(self._lines([name]))
        return False

    def _place(self, name: str) -> int:
        if self._has_dot and name not in self._names:
            with suppress(InputError):
                return find_name(name, self._names)
        if name not in self._names:
            self._names.append(name)
        return self._names.index(name)

    def _rest(self) -> list[int]:
        """The table's columns that have no other part to play, but for those that only name or date the rows."""
        taken = set(map(name_key, self._taken))
        headings = [heading for heading in self._headings() if name_key(heading) not in taken]
        typed = {name_key(name): name for name in self._names if name not in headings}
        headings = [typed.get(name_key(heading), heading) for heading in headings]
        labels = [heading for heading, line in zip(headings, self._lines(headings)) if _labels_the_rows(line)]
        self._labels = labels
        self._has_dot = False  # two headings may differ only in case
        places = [self._place(heading) for heading in headings if heading not in labels]
        self._has_dot = True
        return places

    def _headings(self) -> list[str]:
        if not is_file(self._data):
            return list(map(str, column_keys(self._data)))
        from xlregress.data.rows.table import table_around

        (line,) = self._lines([(self.y or self._names)[0]])[:1]
        table = table_around([line], self._data.sheet(line.area.sheet) if line.area else None)
        headings = [shown(each.heading) for each in table.columns if each.heading is not None]
        if line.heading is None:
            raise InputError("A dot in the model needs Y by its heading. Name the X with -x.")
        return headings

    def _lines(self, names: list[str]) -> list[Line]:
        if not is_file(self._data):
            own = {str(key): self._data[key] for key in column_keys(self._data)}
            columns = index_columns(self._data) | own
            keys, values = list(columns), list(columns.values())
            return [blocks_of(values[find_name(name, keys, "column")], name)[0].line(0) for name in names]
        from xlregress.data.ranges.locate import locate

        picks = locate(self._data, {"y": (self.y or self._names)[:1], "x": names}, self._sheet).roles["x"]
        return [pick if isinstance(pick, Line) else pick.line(0) for pick in picks]


def _labels_the_rows(line: Line) -> bool:
    first = line.cut(0, min(len(line), SAMPLE_ROWS))
    kinds = kinds_of(first)
    if first.dates is not None and first.dates.any():
        return True
    words = [first.value(row) for row in np.flatnonzero(kinds == Kind.TEXT).tolist()]
    texts = [first.value(row) for row in np.flatnonzero((kinds == Kind.NUMBER) & np.isnan(first.numbers)).tolist()]
    if texts and all(_DATE.match(str(text)) for text in texts):
        return True
    return len(words) > (kinds == Kind.NUMBER).sum() and len(set(words)) == len(words)

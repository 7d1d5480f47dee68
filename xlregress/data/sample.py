"""The rows and variables that a run works on, with notes on all that was done to get them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress.data.cells.faults import refuse_outcomes
from xlregress.data.cells.kinds import Kind
from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.cells.variable_reader import VariableReader
from xlregress.data.ranges.references import InputLine, References, to_lines
from xlregress.data.rows.chooser import RowChooser, Rows
from xlregress.data.time.timeline import Timeline
from xlregress.data.variable import Variable
from xlregress.options import Options, flag
from xlregress.options.roles import ASIDES
from xlregress.sheet.address import Area
from xlregress.sheet.toolpak_labels import LABELS
from xlregress.support.arrays import Ints, Mask
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, numbered, quote, suggestion

_UNNAMED = {"y": "Y", "weights": "Weight", "by": "Group", "time": "Time", "panel": "Group", "label": "Label"}


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows with missing values are still here, because lags and forecasts need them in their places."""

    variables: Mapping[str, Sequence[Variable]]  # by role; those of the time and the labels are cells as they stand
    rows: Ints  # as the sheet numbers them
    noun: str  # "row", or "column" where the variables lie in rows
    excluded: Mask | None = None
    notes: Sequence[str] = ()
    timeline: Timeline | None = None  # where the run needs an order
    source: Rows | None = None
    index: Sequence[object] | None = None  # that of pandas, for every row of the table

    @property
    def y(self) -> Variable:
        return self.variables["y"][0]

    @property
    def x(self) -> Sequence[Variable]:
        return self.variables.get("x", ())

    @property
    def is_labelled(self) -> bool:
        main = (variable for role, each in self.variables.items() if role not in ASIDES for variable in each)
        return all(variable.line.heading is not None for variable in main)

    @property
    def gap_rows(self) -> list[int]:
        """The table's rows that are no data, as the sheet numbers them."""
        return self.source.table.sheet_rows(self._gaps) if self.source else []

    @property
    def skipped_rows(self) -> list[int]:
        """Those of them that are not blank, such as totals and units."""
        if not self.source or not len(gaps := self._gaps):
            return []
        table = self.source.table
        return table.sheet_rows(gaps[(table.kinds[:, gaps] != Kind.BLANK).any(axis=0)])

    @cached_property
    def _gaps(self) -> Ints:
        assert self.source
        is_gap = np.ones(self.source.length, bool)
        is_gap[self.rows - 1 - self.source.picked[0].line.first] = False
        return is_gap.nonzero()[0]

    def optional(self, role: str) -> Variable | None:
        return next(iter(self.variables.get(role, ())), None)

    def name_rows(self, which: Mask | Ints, with_labels: bool = False) -> str:
        """Such as "rows 4 and 7". A few get their labels too, if those are wanted or the user chose them."""
        rows = np.arange(len(self.rows))[which]
        named = numbered(self.noun, self.rows[rows].tolist())
        labels = self.labels(rows) if len(rows) <= 3 and (with_labels or "label" in self.variables) else None
        return f"{named} ({listed(labels)})" if labels and all(labels) else named

    def labels(self, rows: Ints) -> list[str] | None:
        """What these rows are called, if the table has names or dates."""
        return self._label.texts(rows) if self._label else None

    @cached_property
    def _label(self) -> Variable | None:
        if (stated := self.optional("label")) or not self.source:
            return stated
        line, positions = self.source.table.names, self.source.positions[0]
        return Variable.of(line.cut(0, len(self.source.picked[0].line)), "Label", positions) if line else None

    def select_rows(self, option: str, numbers: Sequence[int]) -> Mask:
        return _select_rows(self.rows, self.noun, option, numbers)

    def areas(self) -> dict[str, list[Area]]:
        """The input cells by role, labels included; empty for arrays."""
        areas: dict[str, list[Area]] = {}
        start = -1 if self.is_labelled else 0
        for role, variables in self.variables.items():
            for line in (variable.line for variable in variables):
                if area := line.span(max(start, -line.first), len(line)):
                    areas.setdefault(role, []).append(area)
        return areas


def find_name(name: str, names: Sequence[str], what: str = "variable") -> int:
    """The place of the one name that matches exactly, or else but for case and spaces."""
    matches = [index for index, each in enumerate(names) if each == name]
    matches = matches or [index for index, each in enumerate(names) if name_key(each) == name_key(name)]
    if len(matches) > 1:
        raise InputError(f"More than one {what} is called {quote(name)}. Give them different labels.")
    if not matches:
        hint = suggestion(name, names) or f" There are {listed(map(quote, names))}."
        raise InputError(f"There is no {what} called {quote(name)}.{hint}")
    return matches[0]


def read_sample(
    picks: References, options: Options, needs_order: bool = False, y_holds: str = "numbers", absorbs: bool = False
) -> Sample:
    """`y_holds` "numbers", "categories" or "either". An estimator that `absorbs` takes an X of any number of levels."""
    picked = to_lines(picks, options.labels, notes := list(picks.notes))
    notes += dict.fromkeys(note for each in picked for note in each.line.traits.notes)
    if options.visible_only and any(each.line.traits.hidden_rows is None for each in picked):
        raise InputError("Hidden rows can be seen only in .xlsx and .xlsm files. Leave out --visible-only.")
    source = RowChooser(picks, options, notes).choose(picked)
    lead, positions = source.picked[0].line, source.positions[0]
    rows = (np.arange(len(lead)) if positions is None else positions) + (lead.first + 1)
    if not len(rows):
        raise InputError(f"There are no {lead.noun}s of data in {lead.origin}. Check the range or the heading.")
    excluded = _excluded(rows, source, options)
    variables = _read_variables(source, excluded, options, y_holds, absorbs, notes)
    timeline = None
    if "y" in variables and (needs_order or "time" in variables or "panel" in variables):
        from xlregress.data.time.finder import TimeFinder

        timeline = TimeFinder(source.table, positions, variables, excluded, options).timeline()
        notes += timeline.notes() if needs_order else []
    return Sample(variables, rows, lead.noun, excluded, notes, timeline, source)


def _excluded(rows: Ints, source: Rows, options: Options) -> Mask | None:
    """It is no mistake to exclude a row of the table that is no data anyway."""
    if not options.exclude:
        return None
    lead = source.picked[0].line
    exclude = np.array(options.exclude, np.int64)
    is_no_data = (exclude > lead.first) & (exclude <= lead.first + source.length) & ~np.isin(exclude, rows)
    return _select_rows(rows, lead.noun, "exclude", exclude[~is_no_data]) if not is_no_data.all() else None


def _read_variables(
    source: Rows, excluded: Mask | None, options: Options, y_holds: str, absorbs: bool, notes: list[str]
) -> dict[str, list[Variable]]:
    picked, labels = source.picked, _labels(source.picked, options.language)
    names = [shown(label) for each, label in zip(picked, labels) if each.role not in ASIDES]
    of_x = {name for name, each in zip(names, picked) if each.role == "x"}  # an X may name the clusters too
    names = ["" if each.role != "x" and name in of_x else name for name, each in zip(names, picked)]
    categorical = {find_name(name, names) for name in options.categorical}
    used = [each.line for each in picked if each.role not in ASIDES]
    reader = VariableReader(used, excluded, options, source.is_exact)
    variables: dict[str, list[Variable]] = {}
    for index, (each, label, positions) in enumerate(zip(picked, labels, source.positions)):
        variable = Variable.of(each.line, label, positions)
        is_coded = each.role == "cluster" and not options.missing and not np.isnan(variable.values).any()
        is_limited = each.role != "x" or not absorbs
        if each.role in ("panel", "cluster") and not is_coded:
            variable = reader.categories(variable, is_declared=True, is_limited=False)
        elif each.role == "by" or (each.role == "x" and index in categorical):
            variable = reader.categories(variable, index in categorical or each.line.levels is not None, is_limited)
        elif each.role == "x" or (each.role == "y" and y_holds == "either"):
            variable = reader.numbers_or_categories(variable, is_limited)
        elif each.role == "y" and y_holds == "categories":
            variable = reader.categories(variable, is_declared=each.line.levels is not None)
        elif index in categorical:
            raise InputError(f"--categorical is for X columns, and {shown(label)} must hold numbers.")
        elif each.role not in ASIDES and not is_coded:
            if each.role == "y":
                refuse_outcomes(variable)
            variable = reader.numbers(variable)
        variables.setdefault(each.role, []).append(variable)
    notes += reader.notes
    return variables


def _labels(picked: Sequence[InputLine], language: str) -> list[float | str]:
    labels: list[float | str] = []
    count_y = sum(each.role == "y" for each in picked)
    for index, each in enumerate(picked):
        if each.line.heading is not None and each.line.heading != "":
            labels.append(each.line.heading)
        elif each.role == "x":
            labels.append(LABELS[language]["X Variable {i}"].format(i=index + 1 - count_y))
        elif each.role == "y" and count_y > 1:
            labels.append(f"Y {index + 1}")
        else:
            labels.append(_UNNAMED.get(each.role, each.role.title()))
    return labels


def _select_rows(rows: Ints, noun: str, option: str, numbers: Iterable[int]) -> Mask:
    wanted = np.array(list(numbers), np.int64)
    if len(outside := wanted[(wanted < rows[0]) | (wanted > rows[-1])]):
        raise InputError(
            f"{flag(option)} names {numbered(noun, outside.tolist())}, but the data lie in "
            f"{noun}s {rows[0]}-{rows[-1]}. Give the {noun} numbers that the sheet shows."
        )
    return np.isin(rows, wanted)

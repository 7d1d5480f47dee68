"""Choosing the time and the panel of a table, where the user has not."""

from dataclasses import dataclass, replace

import numpy as np

from xlregress.data.block import Line
from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.rows.table import DataTable
from xlregress.data.time import parts
from xlregress.data.time.columns import find_counts, find_parts, find_time_columns, read_counts, read_time, sample_of
from xlregress.data.time.panels import filled_down, find_panel
from xlregress.data.time.timeline import Timeline
from xlregress.data.variable import Variable
from xlregress.options import Options
from xlregress.support.arrays import Floats, Ints, Mask
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote


@dataclass(frozen=True)
class TimeFinder:
    """`positions` are the table's rows of data, and `variables` the run's by role, to which it adds what it finds."""

    table: DataTable
    positions: Ints | None
    variables: dict[str, list[Variable]]
    excluded: Mask | None
    options: Options

    def timeline(self) -> Timeline:
        if "panel" in self.variables:
            self.variables["panel"] = [filled_down(self.variables["panel"][0])]
        if self.options.row_order:
            return self._by_rows()
        stated = self.variables.get("time")
        if not (time := read_time(stated, self.excluded, self.options) if stated else self._dates()):
            return self._by_counts() or self._by_rows()
        self._check_every_row_has_one(time)
        timeline = self._with_panel(time)
        if repeat := timeline.repeat():
            within = f" within one group of {timeline.panel.name}" if timeline.panel else ""
            raise InputError(
                f"{time.where(repeat[0])} and {time.where(repeat[1])} hold the same time{within}, so lags, differences "
                "and the trend have no one order. Name the column of groups with --panel, leave a repeated row out "
                "with --exclude, or say --time rows to follow the order of the rows."
            )
        if not stated:
            self._check_are_no_attribute(timeline, time)
        return timeline

    @property
    def _rows(self) -> Ints:
        return np.arange(len(self.variables["y"][0].values)) if self.positions is None else self.positions

    @property
    def _stated_panel(self) -> Variable | None:
        return next(iter(self.variables.get("panel") or self.variables.get("by", [])), None)

    def _cells(self, line: Line, unnamed: str = "Time") -> Variable:
        line = line.with_merged_cells_filled().cut(0, int(self._rows[-1]) + 1)
        return Variable.of(line, unnamed if line.heading in (None, "") else shown(line.heading), self.positions)

    def _by_rows(self) -> Timeline:
        return Timeline.of(len(self._rows), None, self._stated_panel, self.excluded)

    def _with_panel(self, time: Variable) -> Timeline:
        timeline = Timeline.of(len(self._rows), time, self._stated_panel, self.excluded)
        if timeline.panel:
            return timeline
        taken = {each.line.origin for each in (self.variables["y"][0], time, *self.variables.get("time", ()))}
        lines = [line for line in self.table.columns if line.origin not in taken]
        columns = [(self._cells(line, "Group"), self.table.holds_numbers(line)) for line in lines]
        if not (panel := find_panel(columns, timeline, self.excluded, self.options)):
            return timeline
        self.variables["panel"] = [panel]
        return Timeline.of(len(self._rows), time, panel, self.excluded)

    def _dates(self) -> Variable | None:
        found = find_time_columns(self.table, self._rows)
        times = [read_time(list(map(self._cells, lines)), self.excluded, self.options) for lines in found]
        if not times:
            return None
        finest = max(range(len(times)), key=lambda index: len(np.unique(times[index].values)))
        lines, time = found[finest], times[finest]
        if not all(_agree(time.values, each.values) for each in times):
            choices = listed((f"--time {quote(each.name)}" for each in times), "or")
            raise InputError(
                f"{listed(each.line.origin for each in times)} put the rows in different orders. Say which one lags, "
                f"differences and the trend follow, with {choices}, or say --time rows."
            )
        clock = []
        if time.dates and len(np.unique(time.values)) < len(time.values) and not (time.values % 1 > 0).any():
            clock = find_parts(self.table, lines[0], sample_of(self._rows), parts.PARTS_OF_A_DAY)
        self.variables["time"] = cells = list(map(self._cells, [*lines, *clock] if len(lines) == 1 else lines))
        return read_time(cells, self.excluded, self.options) if clock else time

    def _by_counts(self) -> Timeline | None:
        """Numbers under a heading such as Week may be anything, so they are the time only if they look like it."""
        for cells in map(self._cells, find_counts(self.table)):
            counts = read_counts(cells)
            if np.isnan(counts.values).any():
                self._check_is_no_unknown_form(cells, counts)
                continue
            had_panel = "panel" in self.variables
            timeline, one_count = self._with_panel(counts), parts.unwrapped(counts.values)
            if not timeline.panel and one_count is not None and not _is_sorted(counts.values):
                return Timeline.of(len(self._rows), replace(counts, values=one_count), None, self.excluded)
            is_complete = timeline.calendar and timeline.calendar.step == 1 and timeline.calendar.is_regular
            if not timeline.repeat() and (is_complete or _is_sorted(counts.values)):
                self.variables["time"] = [cells]
                return timeline
            if not had_panel:
                self.variables.pop("panel", None)
        return None

    def _check_is_no_unknown_form(self, cells: Variable, counts: Variable) -> None:
        texts = cells.texts(np.arange(len(cells.values))[:100])
        are_dated = all(any(map(str.isdigit, text)) for text in texts) and len(set(texts)) == len(texts)
        if are_dated and not self.table.holds_numbers(cells.line):
            row = int(np.isnan(counts.values).argmax())
            raise InputError(
                f"{cells.holds({row: cells.texts(np.array([row]))[0]})}, which cannot be read as a date or a period. "
                "Write it like 2024-03 or 2024 Q1. If the rows run from the oldest to the newest, say --time rows."
            )

    def _check_are_no_attribute(self, timeline: Timeline, time: Variable) -> None:
        """Scattered dates beside running numbers may be of birth, and no order of the rows."""
        is_scattered = timeline.calendar and not timeline.calendar.is_regular and not _is_sorted(time.values)
        if not is_scattered or timeline.panel:
            return
        is_numbered = any((np.diff(line.numbers[self._rows]) == 1).all() for line in self.table.columns)
        if is_numbered or any(word in name_key(time.name) for word in ("birth", "dob", "born")):
            raise InputError(
                f"The dates under {time.line.origin} are in no order and have no regular step. If lags, differences "
                f"and the trend follow them, say --time {quote(time.name)}. If they follow the rows, say --time rows."
            )

    def _check_every_row_has_one(self, time: Variable) -> None:
        lacking = np.isnan(time.values) & ~np.isnan(self.variables["y"][0].values)
        rows = (lacking if self.excluded is None else lacking & ~self.excluded).nonzero()[0]
        if len(rows):
            more = f", and neither do {len(rows) - 1:,} more cells" if len(rows) > 1 else ""
            raise InputError(
                f"{time.where(rows[0])} gives its row no time{more}. Lags, differences and the trend follow "
                f"{time.name}: fill it in, leave such rows out with --exclude, or say --time rows."
            )


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return bool((steps > 0).all() or (steps < 0).all())


def _agree(finest: Floats, other: Floats) -> bool:
    """Whether the other never goes back while the finest goes forward."""
    ordered = other[np.lexsort((other, finest))]
    return not (np.diff(ordered[~np.isnan(ordered)]) < 0).any()

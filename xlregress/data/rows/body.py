"""Which rows under a table's headings are its data: not further headings, gaps, summaries or what lies below them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xlregress.data.block import Line
from xlregress.data.cells.kinds import Kind, kind_of, kinds_at
from xlregress.data.cells.name_keys import name_key
from xlregress.data.rows import summary_labels
from xlregress.data.rows.keys import YEARS, period_length
from xlregress.data.rows.summary_rows import Summary, find_summaries
from xlregress.data.rows.table import REPORT_TITLES, DataTable
from xlregress.support.arrays import Floats, Ints, Mask, any_of
from xlregress.support.phrases import listed, quote

MOST_END_ROWS = 12  # of further headings at the top, and of workings or footnotes at the foot
MOST_PERIODS = 3000  # two centuries of months, with their quarters
NO_ROWS: Ints = np.empty(0, np.int64)


class Doubt(NamedTuple):
    rows: Ints
    finding: str  # a sentence


@dataclass
class Body:
    """Doubtful rows are not among `rows`."""

    rows: Ints
    summaries: Ints = field(default_factory=NO_ROWS.copy)
    strays: Ints = field(default_factory=NO_ROWS.copy)  # all other rows that are sure to be no data
    doubts: list[Doubt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_body(table: DataTable, keeps_tail: bool = False) -> Body:
    """With `keeps_tail`, last rows that are filled only in other columns still count: they are the ones to forecast."""
    return _Finder(table, keeps_tail).body


class _Finder:
    """Each step takes rows out of the body, and says why."""

    def __init__(self, table: DataTable, keeps_tail: bool) -> None:
        self.table, self.key = table, table.key
        self._spacers, limit = _find_spacers(table)
        self.body = Body((~self._spacers[:limit]).nonzero()[0])
        self._summed = np.zeros(len(table), bool)
        if not len(self.body.rows):
            return
        self._take_further_headings()
        self._take_other_tables()
        self._take_code_row()
        self._take_summaries()
        self._take_unkeyed_foot()
        self._take_part_periods()
        self._take_longer_periods()
        self._check_gaps()
        is_stray = np.ones(len(table), bool)
        for rows in (self.body.rows, self.body.summaries, *(doubt.rows for doubt in self.body.doubts)):
            is_stray[rows] = False
        self.body.strays = is_stray.nonzero()[0]
        if not keeps_tail:
            filled = any_of(table.kinds != Kind.BLANK)[self.body.rows].nonzero()[0]
            self.body.rows = self.body.rows[: filled[-1] + 1 if len(filled) else 0]

    def _leave_out(self, rows: Ints, note: str = "") -> None:
        """`note` has {} for the rows."""
        self.body.rows = self.body.rows[~np.isin(self.body.rows, rows)] if len(rows) else self.body.rows
        if note and len(rows):
            self.body.notes.append(note.format(self.table.name_rows(rows)))

    def _doubt(self, rows: Ints, finding: str) -> None:
        """It matters only if they would be fitted."""
        self._leave_out(rows)
        if self.table.is_complete[rows].any():
            self.body.doubts.append(Doubt(rows, finding))

    def _take_further_headings(self) -> None:
        """Tickers, units and codes stand between the headings and the first row of data."""
        count, rows = 0, self.body.rows
        while count < min(MOST_END_ROWS, len(rows) - 2) and self._is_no_data(int(rows[count]), rows[count + 1 :]):
            count += 1
        said = rows[:count][any_of(self.table.kinds[:, rows[:count]] != Kind.BLANK)]
        self._leave_out(said, "Left out as further headings, units or codes: {}.")
        self._leave_out(rows[:count])

    def _is_no_data(self, row: int, data: Ints) -> bool:
        """Of a row at either end of the table."""
        table, key = self.table, self.key
        if key and key.fits(row):
            return False
        if key and (key.has_word(row) or (key.is_time and isinstance(key.line.value(row), float))):
            return not table.is_complete[row]
        kinds = table.kinds[table.is_numeric, row]
        if table.has_data[row] or not (kinds == Kind.TEXT).any():
            return False
        return not any(self._shows_data(line, row, data) for line in table.columns)

    def _shows_data(self, line: Line, row: int, data: Ints) -> bool:
        """A number, a mistyped one, or a level that other rows have too."""
        value = line.value(row)
        if kind_of(value) is not Kind.TEXT:
            return kind_of(value) is Kind.NUMBER and self.table.holds_numbers(line)
        if self.table.holds_numbers(line):
            return self.table.is_picked(line) and bool(re.match(r"[-+~<>]? ?(?!1?,?000|\d{4} ?=)\d", str(value)))
        return self.table.is_picked(line) and value in map(line.value, data[:200].tolist())

    def _is_unlike(self, row: int, data: Ints) -> bool:
        """Whether one of its numbers lies far from those of its column. A few rows show little of their range."""
        return any(_distance(values[row], values[data]) > 1 + 8 / len(data) for values in self._measures)

    @property
    def _measures(self) -> list[Floats]:
        return [values for line, values in self.table.numeric if self.table.is_picked(line)]

    def _runs(self) -> list[Ints]:
        """The stretches between gaps. A blank row after every row, as some programs write, parts nothing."""
        rows = self.body.rows
        if not self._spacers.any():
            return [rows]
        gaps_before = np.cumsum(self._spacers)[rows]
        breaks = np.diff(gaps_before).nonzero()[0] + 1
        return [rows] if len(breaks) >= max(0.8 * (len(rows) - 1), 3) else np.split(rows, breaks)

    def _take_other_tables(self) -> None:
        """After a gap, rows with headings of their own, or with text where the table has numbers."""
        table, runs = self.table, self._runs()
        if len(runs) == 1:
            return
        has_numbers = table.kinds[:, runs[0]] == Kind.NUMBER
        numeric = has_numbers.sum(axis=1) >= np.maximum((table.kinds[:, runs[0]] == Kind.TEXT).sum(axis=1), 1)
        for previous, run in pairwise(runs):
            if not self._is_vouched_for(previous, run) and not self._looks_like_data(numeric, run):
                rest = self.body.rows[self.body.rows >= run[0]]
                if len(numbers := rest[any_of(table.kinds[numeric][:, rest] == Kind.NUMBER)]):
                    self.body.notes.append(
                        f"The table was taken to end at {table.name_rows(previous[-1:])}. The numbers from "
                        f"{table.name_rows(numbers[:1])} on look like something else and were not used."
                    )
                self._leave_out(rest)
                return

    def _looks_like_data(self, numeric: Mask, run: Ints) -> bool:
        """Text that starts with a digit is a typo, not a heading."""
        kinds = self.table.kinds[numeric][:, run]
        firsts = [line.value(run[0]) for line, is_numeric in zip(self.table.picked, numeric) if is_numeric]
        if any(kind == Kind.TEXT and str(value)[:1].isdigit() for value, kind in zip(firsts, kinds[:, 0])):
            return bool((kinds == Kind.NUMBER).any())
        has_headings = bool(firsts) and (kinds[:, 0] == Kind.TEXT).all()
        return not has_headings and bool(((kinds == Kind.NUMBER).sum(axis=1) >= (kinds == Kind.TEXT).sum(axis=1)).all())

    def _is_vouched_for(self, previous: Ints, run: Ints) -> bool:
        """By a key that carries on, or by one that starts again for a group that the rows name."""
        key = self.key
        keyed = [row for row in previous[-MOST_END_ROWS:].tolist() if key and key.fits(row)]
        first = next((row for row in run[:2].tolist() if key and key.fits(row)), None)
        if not key or not keyed or first is None:
            return False
        if key.follows(keyed[-1], first):
            return True
        names = (line for line in self.table.columns if line is not key.line and not self.table.holds_numbers(line))
        groups = ({line.value(row) for row in run[:3].tolist()} - {line.value(keyed[-1])} for line in names)
        return key.is_time and len(run) > 1 and any(len(each) == 1 and None not in each for each in groups)

    def _take_code_row(self) -> None:
        """A first row that the key does not know, or that numbers the columns, or gives each a year."""
        rows, key = self.body.rows, self.key
        if len(rows) < 5 or not self.table.is_complete[rows[0]]:
            return
        row, where = int(rows[0]), self.table.name_rows(rows[:1]).capitalize()
        if key and key.has_word(row) and not summary_labels.names_sum_or_mean(str(key.line.value(row)).lower()):
            self._doubt(rows[:1], f"{where} has a word in {key.line.where(row)}, where the other rows have their key.")
        elif self._is_set_apart(row, rows[1:]):
            self._doubt(rows[:1], f"{where} looks like units, targets or the points possible, and not like data.")
        elif self._holds_codes(row, rows[1:]):
            self._doubt(rows[:1], f"{where} looks like further headings, such as column numbers or years.")

    def _is_set_apart(self, row: int, data: Ints) -> bool:
        """Unlike the others in its numbers, and in having no name, no date, or the name of a working."""
        table, key = self.table, self.key
        if table.lacks_name(row) or (key and key.is_time and not key.fits(row) and not table.is_picked(key.line)):
            return self._is_unlike(row, data) or not any(values[row] for values in self._measures)
        is_highest = all(values[row] >= np.fmax.reduce(values[data]) for values in self._measures)
        return self._names_working(row) and (is_highest or self._is_unlike(row, data))

    def _names_working(self, row: int) -> bool:
        line = self.table.key.line if self.table.key else self.table.names
        return bool(line and summary_labels.names_working(name_key(line.value(row))))

    def _take_part_periods(self) -> None:
        """A year that is not over has smaller totals than the whole ones."""
        rows, key = self.body.rows, self.key
        if not key or not key.is_time or key.line.others is None:
            return
        searched = rows if len(rows) <= MOST_PERIODS else np.concatenate([rows[:MOST_END_ROWS], rows[-MOST_END_ROWS:]])
        parts = list(filter(key.names_part_of_period, searched[np.isnan(key.line.numbers[searched])].tolist()))
        if 0 < 3 * len(parts) <= len(searched):
            cell, text = key.line.where(parts[0]), quote(key.line.value(parts[0]))
            self._doubt(np.array(parts), f"{cell} holds {text}, which is only a part of a period, among whole ones.")

    def _take_longer_periods(self) -> None:
        """Agencies put years above their quarters, and those above their months, in one column."""
        rows, key = self.body.rows, self.key
        if not key or not key.is_time or key.line.others is None or len(rows) > MOST_PERIODS:
            return
        lengths = np.array([period_length(key.line.value(row)) for row in rows.tolist()])
        if lengths.all() and len(longer := rows[lengths > lengths.min(initial=12)]):
            cells = (key.line.where(int(row)) for row in (longer[0], rows[lengths.argmin()]))
            self._doubt(
                longer, f"{listed(cells)} are periods of different lengths, so the longer may sum up the shorter."
            )

    def _holds_codes(self, row: int, data: Ints) -> bool:
        cells = [line.value(row) for line in self.table.columns[: 2 * MOST_END_ROWS]]
        texts = [str(cell).strip("() -") for cell in cells if cell is not None]
        numbers = [float(text) for text in texts if re.fullmatch(r"\d+(?:\.0)?", text)]
        if len(numbers) < 2 or not all(value.is_integer() for value in (values[row] for values in self._measures)):
            return False
        distances = [_distance(abs(values[row]), values[data]) for values in self._measures]
        if all(int(each) in YEARS for each in numbers):
            return min(distances) > 0 and max(distances) > 3
        are_small = any(10 * abs(values[row]) < np.nanmin(values[data], initial=np.inf) for values in self._measures)
        are_numbered = 1 <= numbers[0] <= 3 and {*np.diff(numbers)} == {1}
        return are_numbered and are_small and (min(distances) > 0 or len(numbers) > 2)

    def _take_summaries(self) -> None:
        summaries = find_summaries(self.table, self.body.rows)
        if not summaries:
            return
        found = np.array([each.row for each in summaries])
        self._leave_out(found)
        for each in summaries:
            if each.first not in found or each.first > each.row:  # a difference of two totals vouches for no row
                self._summed[max(each.first, 0) : each.last + 1] = True
        self.body.summaries = np.array([each.row for each in summaries if not each.doubt], np.int64)
        self._leave_out(self.body.summaries, "Left out as totals or averages: {}.")
        if doubtful := [each for each in summaries if each.doubt]:
            rows = np.array([each.row for each in doubtful])
            looks = f"{self.table.name_rows(rows).capitalize()} look{'s' if len(rows) == 1 else ''}"
            self._doubt(rows, f"{looks} like totals or averages: {doubtful[0].doubt}.")
        if foot := next((each for each in summaries if not self._summed[each.row :].any()), None):
            self._take_rows_under(foot)

    def _take_rows_under(self, foot: Summary) -> None:
        """Targets, last year's figures and workings. But a subtotal may be followed by a group that has none."""
        above, below = np.split(self.body.rows, [np.searchsorted(self.body.rows, foot.row)])
        if not len(below) or not len(above):
            return
        is_whole = foot.first <= above[0] and (not foot.label or summary_labels.is_plain(foot.label))
        is_short = len(below) <= max(4, min(len(above) // 2, 5 * MOST_END_ROWS))
        is_apart = bool(self._spacers[foot.row : below[0]].any())
        if not self.table.is_complete[below].any() and (self._is_vouched_for(above, below) or not is_whole):
            return  # rows to forecast
        if self._is_vouched_for(above, below):
            if not is_whole or len(below) > 3:
                return
        elif (is_whole and (is_short or is_apart) and not foot.doubt) or not self.table.is_complete[below].any():
            self._leave_out(below[self.table.has_data[below]], "Left out as lying under the total: {}.")
            self._leave_out(below)
            return
        elif foot.first > above[0] and len(below) > 2 and not is_apart:
            return
        where = self.table.name_rows([foot.row])
        self._doubt(below, f"Numbers go on under the total in {where}, in {self.table.name_rows(below)}.")

    def _take_unkeyed_foot(self) -> None:
        """Footnotes, and rows such as Change or Target under a column of dates."""
        count, rows = 0, self.body.rows
        while count < min(MOST_END_ROWS, len(rows) - 2) and self._is_in_foot(int(rows[-1 - count]), rows[: -1 - count]):
            count += 1
        foot, data = rows[len(rows) - count :], rows[: len(rows) - count]
        numbers = foot[self.table.is_complete[foot]]
        first = int(numbers[0]) if len(numbers) else None
        if first is None or self._spacers[data[-1] : first].any() or (self.key and self._names_working(int(foot[0]))):
            self._leave_out(foot[self.table.has_data[foot]], "Left out as workings under the data: {}.")
            self._leave_out(foot)
        elif self.key and self.key.has_word(first):
            cell = self.key.line.where(first)
            self._doubt(foot, f"The rows of data have their key in the column of {cell}, which holds a word instead.")
        else:
            self._doubt(foot, f"{self.table.name_rows([first]).capitalize()} looks like a working, and not like data.")

    def _is_in_foot(self, row: int, data: Ints) -> bool:
        if self.key and self.key.has_word(row):
            return True
        if not self.table.is_complete[row]:
            return self._is_no_data(row, data) or self._names_working(row)
        is_adjoining = not self._spacers[data[-1] : row].any()
        return is_adjoining and len(data) > 4 and self._is_set_apart(row, data)

    def _check_gaps(self) -> None:
        runs = self._runs()
        resumed = []
        for previous, run in pairwise(runs):
            if self._summed[run[0]] or self._is_vouched_for(previous, run):
                resumed.append(int(run[0]))
            elif self.table.is_complete[run].any():
                where = self.table.name_rows(run[:1])
                self._doubt(
                    self.body.rows[self.body.rows >= run[0]],
                    f"Numbers resume after a gap in {where}, and no dates or running numbers show whether they belong "
                    "to the table.",
                )
                break
        if resumed:
            self.body.notes.append(
                f"Numbers resume after a gap in {self.table.name_rows(resumed)}, and were taken as part of the table."
            )


def _distance(value: float, others: Floats) -> float:
    """How far the value lies outside the others' range, in widths of that range, or 10 if it is of another size."""
    others = others[np.isfinite(others)]
    if len(others) < 2 or not np.isfinite(value):
        return 0.0
    low, high = others.min(), others.max()
    if low > 0 and 10 * value < low:
        return 10.0
    return float(max(value - high, low - value, 0) / ((high - low) or abs(high) or 1))


def _find_spacers(table: DataTable) -> tuple[Mask, int]:
    """Blank rows and titles, and the row at which an earlier report starts."""
    spacers, rows = np.zeros(len(table), bool), (~table.has_data).nonzero()[0]
    if not len(rows) or not table.has_gaps:
        return spacers, len(table)
    lines: Sequence[Line] = [*table.picked, *table.left, *table.right]
    cells = np.vstack([table.kinds[:, rows], *(kinds_at(line, rows) for line in lines[len(table.picked) :])])
    filled = (cells != Kind.BLANK).sum(axis=0)
    is_lone_text = (filled == 1) & any_of(cells == Kind.TEXT) & (len(lines) > 1)
    spacers[rows[filled == 0]] = True
    # A lone word in a column of words is a row with its numbers missing, unless a gap sets it apart.
    has_words = [not table.holds_numbers(line) for line in lines] if is_lone_text.any() else []
    for row, column in zip(rows[is_lone_text].tolist(), (cells == Kind.TEXT).argmax(axis=0)[is_lone_text].tolist()):
        if lines[column].value(row) in REPORT_TITLES:
            return spacers, row
        spacers[row] = not has_words[column] or row == 0 or spacers[row - 1]
    return spacers, len(table)

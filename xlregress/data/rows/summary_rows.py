"""Rows of totals, averages and the like, and how sure we are of each.

A formula over its own column proves one. So does a known label that the numbers bear out: the label alone may be a
name or a level. With no known label, numbers that cannot be chance leave a doubt, which the user must settle.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlregress.data.block import Line, turned
from xlregress.data.rows import summary_labels as words
from xlregress.data.rows.evidence import Spans, adjoining_sums, last_place, weigh, with_neighbours
from xlregress.data.rows.table import DataTable, position
from xlregress.support.arrays import Floats, Ints
from xlregress.support.phrases import quote

FOOT_ROWS = 10  # how far above a table's end an unlabelled summary is looked for
FEWEST_ROWS = 4  # a statistic of fewer can be met by chance
LEVELS = 4  # of subtotals within subtotals
# The chances at which numbers count as evidence: beside a label, beside a word in the key, alone, and against the key.
WITH_LABEL, WITH_WORD, ALONE, AGAINST_KEY = 1e-2, 1e-3, 1e-4, 1e-9


class Summary(NamedTuple):
    row: int
    first: int  # of the rows that it sums up
    last: int
    label: str = ""
    doubt: str = ""  # what speaks for it, where that is not proof


def find_summaries(table: DataTable, rows: Ints) -> list[Summary]:
    """Among these rows of the table, from the top down."""
    return sorted(_Search(table, rows).found) if len(rows) > 2 and table.numeric else []


def may_have_summary(values: Floats) -> bool:
    """A quick look at the ends of one column, which clears nearly every array of plain numbers."""
    count, total = len(values), float(values.sum())
    if not abs(total) < np.inf:
        values = values[np.isfinite(values)]
        count, total = len(values), float(values.sum())
    tolerance = 1e-9 * abs(total)
    if count > FEWEST_ROWS and abs(total - 2 * values[0]) <= tolerance:
        return True
    for above, value in zip(range(count - 1, FEWEST_ROWS - 1, -1), values[: -FOOT_ROWS - 1 : -1].tolist()):
        total -= value
        if min(abs(total - value), abs(total - 2 * value), abs(total - above * value)) <= tolerance:
            return True
    return False


class _Search:
    """`rows` loses each row that is found to sum up others."""

    def __init__(self, table: DataTable, rows: Ints) -> None:
        self.table, self.rows = table, rows
        self.found: list[Summary] = []
        self.labels = self._labels()
        self.picked = [values for line, values in table.numeric if table.is_picked(line)]
        self._take(self._by_formula())
        for _ in range(LEVELS):
            if len(self.rows) < 3 or not self._take(self._sums_and_means()):
                break
        self._take(self._other_statistics())
        self._take(self._labelled_ends())
        self._settle_doubts_in_foot(int(rows[0]))

    def _take(self, summaries: list[Summary]) -> bool:
        if summaries:
            self.found += summaries
            self.rows = self.rows[~np.isin(self.rows, [each.row for each in summaries])]
        return bool(summaries)

    def _settle_doubts_in_foot(self, top: int) -> None:
        """A sure summary of the whole table shows where its data end."""
        ends = [each.last for each in self.found if not each.doubt and each.first == top and words.is_plain(each.label)]
        end = min(ends, default=len(self.table))
        self.found = [each._replace(last=end, doubt="") if each.row > end else each for each in self.found]

    def _labels(self) -> dict[int, str]:
        """On the right, a column that is mostly blank holds remarks and workings, not the rows' labels."""
        table = self.table
        named = [line for line in table.right if all(line.value(row) is not None for row in self.rows[:3].tolist())]
        lines = [*named[: words.END_ROWS], *table.picked, *reversed(table.left)]
        return {row: label for line in lines for row, label in words.labels_in(line).items()}

    def _is_keyed(self, row: int) -> bool:
        key, at = self.table.key, int(np.searchsorted(self.rows, row))
        if not key:
            return False
        before, after = self.rows[max(at - 1, 0) : at].tolist(), self.rows[at + 1 : at + 2].tolist()
        return any(key.follows(each, row) for each in before) or any(key.follows(row, each) for each in after)

    def _by_formula(self) -> list[Summary]:
        lead, found = self.table.picked[0], {}
        lines = {position(line): line for line in self.table.columns if line.area} if lead.traits.aggregates else {}
        for pair in lead.traits.aggregates:
            cell, read = map(turned, pair) if lead.across else pair
            line = lines.get(cell.left)
            row, first, last = cell.top - lead.first, read.top - lead.first, read.bottom - lead.first
            if not line or first == last or row not in self.rows or last < 0 or first >= len(self.table):
                continue
            is_proof = not self._is_keyed(row) or row in self.labels
            # Beside a complete row of data, such a formula belongs to some working.
            if self.table.is_picked(line) or (is_proof and row in self.labels):
                doubt = "" if is_proof else f"{line.where(row)} is a formula over its own {_other_noun(line)}"
                found[row] = Summary(row, first, last, self.labels.get(row, ""), doubt)
        return list(found.values())

    def _sums_and_means(self) -> list[Summary]:
        rows, table = self.rows, self.table
        is_labelled = np.isin(rows, [row for row, label in self.labels.items() if words.names_sum_or_mean(label)])
        is_marked = is_labelled | np.isin(rows, self._rows_with_words_in_key())
        columns = [values if len(rows) == len(values) else values[rows] for _, values in table.numeric]
        spans = _claims(columns, is_marked.nonzero()[0])
        evidence = weigh(columns, len(self.picked), spans)
        labelled, marked = is_labelled[spans.rows], is_marked[spans.rows]
        says_mean = np.isin(rows[spans.rows], [row for row, label in self.labels.items() if not words.names_sum(label)])
        is_mislabelled = labelled & says_mean & evidence.is_sum
        labelled, marked = labelled & ~is_mislabelled, marked & ~is_mislabelled
        chance = evidence.chance * np.where(marked, is_marked.sum(), spans.tries)
        is_sure = chance < np.where(labelled, WITH_LABEL, np.where(marked, WITH_WORD, 0))
        # Among 0s and 1s, nearly any row is the sum of a few beside it.
        is_telling = evidence.chance < np.where(is_labelled.sum() > len(rows) / 3 + 1, 0.02, 0.2)
        is_sure |= self._borne_out(
            rows[spans.rows], labelled & evidence.fits_picked & is_telling, int(is_labelled.sum())
        )
        unnamed = [row for row in (*rows[:1].tolist(), *rows[-2:].tolist()) if table.lacks_name(row)]
        chance = with_neighbours(spans, chance) * np.where(np.isin(rows[spans.rows], unnamed), 0.02, 1)
        found: dict[int, Summary] = {}
        claims = (is_sure | (chance < ALONE)).nonzero()[0]
        for claim in claims[np.lexsort((chance[claims], ~is_sure[claims]))].tolist():
            row, first, last = rows[[spans.rows[claim], spans.starts[claim], spans.stops[claim] - 1]].tolist()
            if row in found or (not is_sure[claim] and chance[claim] > AGAINST_KEY and self._is_keyed(row)):
                continue
            line = table.numeric[evidence.best_column[claim]][0]
            statistic, cells = "sum" if evidence.is_sum[claim] else "mean", line.span(first, last + 1)
            doubt = f"{line.where(row)} is the {statistic} of {cells or table.name_rows(range(first, last + 1))}"
            found[row] = Summary(row, first, last, self.labels.get(row, ""), "" if is_sure[claim] else doubt)
        # What has no label may only seem a summary while the labelled ones are still among the rows.
        return [each for each in found.values() if not each.doubt] or list(found.values())

    def _rows_with_words_in_key(self) -> list[int]:
        key = self.table.key
        if not key:
            return []
        rows = self.rows[np.isnan(key.line.numbers[self.rows])]
        rows = rows if len(rows) <= 2000 else np.concatenate([rows[:FOOT_ROWS], rows[-FOOT_ROWS:]])
        return [row for row in rows.tolist() if key.has_word(row)]

    def _borne_out(self, rows: Ints, fits: np.ndarray, labelled: int) -> np.ndarray:
        """Small numbers prove little. They are enough if most rows with such labels fit, as a level's would not."""
        fitting = set(rows[fits].tolist())
        all_labels = Counter(self.labels[row] for row in self.rows[np.isin(self.rows, list(self.labels))].tolist())
        fitting_labels = Counter(self.labels[row] for row in fitting)
        levels = {label for label, count in all_labels.items() if 2 * fitting_labels[label] <= count}
        if labelled > FOOT_ROWS and 2 * len(fitting) < labelled:
            return np.zeros(len(rows), bool)
        return fits & np.isin(rows, [row for row in fitting if self.labels[row] not in levels])

    def _other_statistics(self) -> list[Summary]:
        """A median, a deviation or the like of the rows above. Those between it and them are no data either."""
        for at in np.isin(self.rows, list(self.labels)).nonzero()[0][-words.END_ROWS :].tolist():
            label = self.labels[row := int(self.rows[at])]
            statistics = words.other_statistics(label)
            for end in range(at, max(at - FOOT_ROWS, FEWEST_ROWS - 1), -1) if statistics else ():
                if self._is_statistic(row, statistics, self.rows[:end]):
                    first, last = int(self.rows[0]), int(self.rows[end - 1])
                    return [Summary(each, first, last, label) for each in self.rows[end : at + 1].tolist()]
        return []

    def _is_statistic(self, row: int, statistics: Sequence[words.Statistic], group: Ints) -> bool:
        given = [values for values in self.picked if np.isfinite(values[row])]
        for values in given:
            others, value = values[group][np.isfinite(values[group])], values[row : row + 1]
            tolerance = min(0.51 * last_place(value)[0], 0.01 * abs(value[0])) + 1e-9 * abs(value[0])
            if len(others) < 2 or not any(abs(each(others) - value[0]) <= tolerance for each in statistics):
                return False
        return any(values[row] for values in given)

    def _labelled_ends(self) -> list[Summary]:
        """A total that was typed once, covers other rows too, or is a weighted mean. Or a firm called Total."""
        found = []
        counts = Counter(self.labels.values())
        for at in sorted({0, *range(max(len(self.rows) - FOOT_ROWS, 0), len(self.rows))}) if len(self.rows) > 3 else ():
            label = self.labels.get(row := int(self.rows[at]), "")
            others = self.rows[:at] if at else self.rows[1:]
            if counts[label] != 1 or not words.names_sum_or_mean(label) or len(others) < 3:
                continue
            sizes = [_size(values[row], values[others]) for values in self.picked if np.isfinite(values[row])]
            is_end = at in (0, len(self.rows) - 1)
            summary = Summary(row, int(others[0]), int(others[-1]), label)
            if "sum" in sizes and words.names_sum(label) and (is_end or words.is_bare(label)):
                found.append(summary)
            elif not words.names_sum(label) and not (self.table.names or self.table.key):
                continue  # "Average" may well be a level
            elif sizes and words.is_bare(label) and is_end and ("large" in sizes or set(sizes) == {"middling"}):
                found.append(summary._replace(doubt=f"it is labelled {quote(label)}, though its numbers are not that"))
        return found


def _claims(columns: list[Floats], marked: Ints) -> Spans:
    """That a row at either end sums up all the rest, a marked one the rows up to the next, or any a run beside it."""
    count = len(columns[0])
    foot, top = np.arange(max(count - FOOT_ROWS, FEWEST_ROWS - 1), count), np.arange(min(2, count - FEWEST_ROWS + 1))
    claims = [
        Spans.of(foot, 0, foot, 1.5 * (count - foot).astype(float)),
        Spans.of(top, top + 1, count, np.where(top, 20.0, 2.0)),
        Spans.of(marked, np.append(0, marked + 1)[:-1], marked),
        Spans.of(marked, marked + 1, np.append(marked, count)[1:]),
        Spans.of(marked, 0, marked),
        Spans.of(marked, marked + 1, count),
    ]
    return Spans.joined(claims + [spans for values in columns[:4] for spans in adjoining_sums(values, marked)])


def _size(value: float, others: Floats) -> str:
    """How a number stands to the others of its column."""
    others = others[np.isfinite(others)]
    if len(others) < 2:
        return ""
    total, largest = others.sum(), np.abs(others).max()
    if abs(value) > largest:
        return "sum" if abs(value - total) <= 0.25 * abs(total) else "large" if abs(value) > 2 * largest else ""
    return "middling" if abs(value - others.mean()) < others.std() else ""


def _other_noun(line: Line) -> str:
    return "row" if line.across else "column"

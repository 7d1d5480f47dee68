"""Finding, among a million formulas of an .xlsx sheet, the few that may sum up their own column."""

import re

from xlregress.data.sources.aggregates import Aggregates
from xlregress.sheet.address import column_letters, column_number
from xlregress.support.patterns import compiled
from xlregress.xlsx.markup import attribute
from xlregress.xlsx.shared_formulas import FORMULA, SharedFormulas
from xlregress.xlsx.worksheet import cells_of

MOST_NAMES = 50
_ANY_FORMULA = compiled(rb"<f[\s>/]")


class FormulaSearch:
    def __init__(self, aggregates: Aggregates) -> None:
        self._aggregates = aggregates
        self._shared = SharedFormulas()

    def search(self, xml: bytes, outline: bytes) -> None:
        """Take in the next whole rows, which must be in the usual form, and their outline."""
        aggregates, position = self._aggregates, 0
        while aggregates.wants_all and (found := _ANY_FORMULA.search(xml, position)):
            position = self._examine_row(xml, found.start())
        crowded = None
        while aggregates.wants_more and not aggregates.wants_all:
            if crowded != aggregates.crowded_columns:
                crowded, likely = set(aggregates.crowded_columns), self._likely()
                if not likely.search(outline):
                    return
            if not (found := likely.search(xml, position)):
                return
            aggregates.note_sought(int(found[2]) - 1, column_number(found[1].decode()))
            position = self._examine_row(xml, found.start())

    def _likely(self) -> re.Pattern[bytes]:
        """A cell whose formula has two addresses in the cell's own column, or a name, or a table's whole column.

        No digit is needed for a match, so that it finds such cells in an outline too.
        """
        crowded = "".join(f"(?!{column_letters(column)}(?![A-Z]))" for column in self._aggregates.crowded_columns)
        own_column = r"(?<![A-Z])\1(?![A-Za-z(])"
        signs = [f"{own_column}[^<]*?{own_column}"]
        if self._aggregates.tables:
            signs.append(r"\w\[(?!\[#This Row)")
        for name in list(self._aggregates.names)[:MOST_NAMES]:
            words = map(re.escape, re.split(r"[\d.]+", name))
            signs.append(r"(?<![A-Z])(?i:" + r"[\d.]*".join(words) + ")(?![A-Z(])")
        return re.compile(rf'<c r="{crowded}([A-Z]++)(\d*+)[^>]*+>\s*+<f[^>]*+>[^<]*?(?:{"|".join(signs)})'.encode())

    def _examine_row(self, xml: bytes, position: int) -> int:
        """All of it, since a row of totals often stores its formula once. Returns where it ends."""
        start, end = xml.rfind(b"<row", 0, position), xml.index(b"</row>", position)
        for column, content in cells_of(xml[start:end]):
            if column not in self._aggregates.crowded_columns and (found := FORMULA.search(content)):
                row = int((attribute(content, "r") or "").removeprefix(column_letters(column))) - 1
                self._aggregates.add(row, column, self._shared.read(found, row, column))
        return end

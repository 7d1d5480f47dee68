"""Shared formulas, which are stored once and must be spelled out if that one cell is replaced."""

import re

from xlregress.sheet.address import SHEET_COLUMNS, SHEET_ROWS, column_letters, column_number
from xlregress.support.patterns import compiled
from xlregress.xlsx.markup import attribute

FORMULA = compiled(rb"<((?:\w+:)?f)(?:\s[^>]*?)?(?:/>|>(.*?)</\1>)", re.DOTALL)
# Text, quoted sheet names and table columns come first, so that nothing inside them is taken for a reference.
_TOKEN = compiled(
    r"""("[^"]*"|&quot;.*?&quot;|'[^']*'|&apos;.*?&apos;|\[(?:[^\[\]]|\[[^\]]*\])*\])"""
    r"|(?<![\w.#$])(\$?[A-Z]{1,3}\$?\d+|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d+:\$?\d+)(?![\w.(!\[])",
    re.DOTALL,
)


class SharedFormulas:
    """Those whose defining cell has been replaced."""

    def __init__(self) -> None:
        self._orphaned: dict[str | None, tuple[str, int, int]] = {}

    def __bool__(self) -> bool:
        return bool(self._orphaned)

    def note_replaced(self, cell: bytes, row: int, column: int) -> None:
        if (found := FORMULA.search(cell)) and found[2] and attribute(found[0], "t") == "shared":
            self._orphaned[attribute(found[0], "si")] = found[2].decode(), row, column

    def spelled_out(self, cell: bytes, row: int, column: int) -> bytes:
        found = FORMULA.search(cell)
        if not found or attribute(found[0], "t") != "shared" or attribute(found[0], "si") not in self._orphaned:
            return cell
        formula, top, left = self._orphaned[attribute(found[0], "si")]
        own = b"<%b>%b</%b>" % (found[1], moved(formula, row - top, column - left).encode(), found[1])
        return cell[: found.start()] + own + cell[found.end() :]


def moved(formula: str, rows: int, columns: int) -> str:
    """The formula as it reads when copied this far."""

    def move_part(part: re.Match[str]) -> str:
        if part[0].startswith("$"):
            return part[0]
        if part[0].isdigit():
            return str((int(part[0]) - 1 + rows) % SHEET_ROWS + 1)
        return column_letters((column_number(part[0]) + columns) % SHEET_COLUMNS)

    return _TOKEN.sub(lambda token: token[1] or re.sub(r"\$?(?:[A-Z]+|\d+)", move_part, token[2]), formula)

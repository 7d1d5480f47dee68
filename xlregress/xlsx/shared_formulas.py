"""Shared formulas, which are stored once for all the cells that they were copied to."""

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
    """Those of one sheet whose defining cell has been noted."""

    def __init__(self) -> None:
        self._defined: dict[str | None, tuple[str, int, int]] = {}

    def __bool__(self) -> bool:
        return bool(self._defined)

    def note(self, formula: re.Match[bytes], row: int, column: int) -> None:
        if formula[2] and attribute(formula[0], "t") == "shared":
            self._defined[attribute(formula[0], "si")] = formula[2].decode(), row, column

    def read(self, formula: re.Match[bytes], row: int, column: int) -> str:
        """The text of a cell's formula, shared or not. Cells must come in the sheet's order."""
        self.note(formula, row, column)
        from html import unescape

        return unescape(formula[2].decode() if formula[2] else self._copied(formula, row, column))

    def spelled_out(self, cell: bytes, row: int, column: int) -> bytes:
        """The cell's XML, with a formula of its own in place of a share in one of these."""
        found = FORMULA.search(cell)
        if not found or not (text := self._copied(found, row, column)):
            return cell
        return cell[: found.start()] + b"<%b>%b</%b>" % (found[1], text.encode(), found[1]) + cell[found.end() :]

    def _copied(self, formula: re.Match[bytes], row: int, column: int) -> str:
        if attribute(formula[0], "t") != "shared" or not (defined := self._defined.get(attribute(formula[0], "si"))):
            return ""
        text, top, left = defined
        return moved(text, row - top, column - left)


def moved(formula: str, rows: int, columns: int) -> str:
    """The formula as it reads when copied this far."""

    def move_part(part: re.Match[str]) -> str:
        if part[0].startswith("$"):
            return part[0]
        if part[0].isdigit():
            return str((int(part[0]) - 1 + rows) % SHEET_ROWS + 1)
        return column_letters((column_number(part[0]) + columns) % SHEET_COLUMNS)

    return _TOKEN.sub(lambda token: token[1] or re.sub(r"\$?(?:[A-Z]+|\d+)", move_part, token[2]), formula)

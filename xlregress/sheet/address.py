"""A1 addresses. Rows and columns count from 0 everywhere but in text."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from xlregress.support.patterns import compiled

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384

_CORNER = compiled(r"(?:\$?([A-Za-z]{1,3}))?(?:\$?([1-9][0-9]{0,8}))?")
_SHEET_PREFIX = compiled(r"(?:'((?:[^']|'')+)'|([^'!]+))!(.+)", re.DOTALL)


class Area(NamedTuple):
    """A rectangle of cells, edges included. A CSV file's sheet has the name ""."""

    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def is_whole_columns(self) -> bool:
        return self.top == 0 and self.bottom == SHEET_ROWS - 1

    @property
    def is_whole_rows(self) -> bool:
        return self.left == 0 and self.right == SHEET_COLUMNS - 1

    def overlaps(self, other: "Area") -> bool:
        return (
            self.sheet == other.sheet
            and self.top <= other.bottom
            and other.top <= self.bottom
            and self.left <= other.right
            and other.left <= self.right
        )

    def enclosing(self, other: "Area") -> "Area":
        top, left = min(self.top, other.top), min(self.left, other.left)
        return Area(self.sheet, top, left, max(self.bottom, other.bottom), max(self.right, other.right))

    def moved(self, rows: int, columns: int) -> "Area":
        return Area(self.sheet, self.top + rows, self.left + columns, self.bottom + rows, self.right + columns)

    def cells(self, mark: str = "") -> str:
        """The address without its sheet; `mark` is "$" for an absolute one."""
        left, right = mark + column_letters(self.left), mark + column_letters(self.right)
        top, bottom = f"{mark}{self.top + 1}", f"{mark}{self.bottom + 1}"
        if self.is_whole_columns:
            return f"{left}:{right}"
        if self.is_whole_rows:
            return f"{top}:{bottom}"
        return left + top if self.height == self.width == 1 else f"{left}{top}:{right}{bottom}"

    def formula(self) -> str:
        """Absolute and always quoted, which is valid whatever the sheet is called."""
        return f"{quoted(self.sheet)}!{self.cells('$')}"

    def __str__(self) -> str:
        if not self.sheet:
            return self.cells()
        return f"{self.sheet if self.sheet.isidentifier() else quoted(self.sheet)}!{self.cells()}"


def cell(sheet: str, row: int, column: int) -> Area:
    return Area(sheet, row, column, row, column)


def quoted(sheet: str) -> str:
    return "'" + sheet.replace("'", "''") + "'"


@cache
def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


@cache
def column_number(letters: str) -> int:
    return (26 * (column_number(letters[:-1]) + 1) if letters[1:] else 0) + ord(letters[-1].upper()) - ord("A")


def split_sheet(text: str) -> tuple[str | None, str]:
    """The sheet named before "!", if one is, and the rest."""
    match = _SHEET_PREFIX.fullmatch(text)
    if not match:
        return None, text
    return match[2] or match[1].replace("''", "'"), match[3]


def parse_area(text: str, default_sheet: str = "") -> Area | None:
    """`B2`, `'My data'!$B$1:$D$24`, `B:D` or `1:3`; None for anything else."""
    sheet, cells = split_sheet(text.strip().removeprefix("="))
    corners = [_CORNER.fullmatch(part.strip()) for part in cells.split(":")]
    if len(corners) > 2 or not corners[0] or not corners[-1]:
        return None
    (first_letters, first_row), (last_letters, last_row) = corners[0].groups(), corners[-1].groups()
    if bool(first_letters) != bool(last_letters) or bool(first_row) != bool(last_row):
        return None
    is_cell, is_line = first_letters and first_row, first_letters or first_row
    if not (is_cell or (is_line and len(corners) == 2)):
        return None
    top, bottom = sorted((int(first_row or 1) - 1, int(last_row or SHEET_ROWS) - 1))
    left, right = sorted((column_number(first_letters or "A"), column_number(last_letters or "XFD")))
    return Area(sheet or default_sheet, top, left, bottom, right) if right < SHEET_COLUMNS else None


def split_references(text: str) -> list[str]:
    """The parts of `B1:B9,'a,b'!D1:D9`. A semicolon separates too, as in many editions of Excel."""
    return [part.strip() for part in re.findall(r"(?:'(?:[^']|'')*'|\[[^\]]*\]|[^,;])+", text)]


def joined_areas(areas: Iterable[Area]) -> list[Area]:
    """Neighbouring columns, or rows, as one range."""
    joined: list[Area] = []
    for area in areas:
        last = joined[-1] if joined else None
        if last and area.height > 1 and area == last._replace(left=last.right + 1, right=area.right):
            joined[-1] = last._replace(right=area.right)
        elif last and area.height == 1 and area == last._replace(top=last.bottom + 1, bottom=area.bottom):
            joined[-1] = last._replace(bottom=area.bottom)
        else:
            joined.append(area)
    return joined

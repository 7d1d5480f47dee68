"""Patches of cells as the XML of sheet rows, with every digit of every number."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import orjson

from xlregress.sheet.address import Area, column_letters
from xlregress.sheet.layout import Patch, Style
from xlregress.sheet.values import CellError, Formula, Value, as_stored
from xlregress.support.arrays import Floats, Ints
from xlregress.xlsx.markup import DECLARATION, MAIN, escape, escape_cell_text
from xlregress.xlsx.styles import add_styles
from xlregress.xlsx.workbook import SPREADSHEET_TYPE, Workbook

BAND_CELLS = 40_000
SHORTEST_TERSE_RUN = 500  # rows
LONGEST_TEXT = 32_767


class Indexes(NamedTuple):
    """Where the patches' styles and texts are in the workbook's lists. Other text is written into its cell."""

    styles: Mapping[Style, int]
    strings: Mapping[str, int]


def register(workbook: Workbook, patches: Sequence[Patch]) -> Indexes:
    """A workbook's own table of strings stays untouched; one that has none gets ours."""
    package, styles = workbook.package, add_styles(workbook, (patch.style for patch in patches))
    if package.related(workbook.part, "sharedStrings"):
        return Indexes(styles, {})
    columns = (values for patch in patches for values in patch.columns if isinstance(values, Sequence))
    texts = dict.fromkeys(value for values in columns for value in values if isinstance(value, str))
    items = "".join(f"<si>{_text(text)}</si>" for text in texts)
    table = f'{DECLARATION}<sst xmlns="{MAIN}" uniqueCount="{len(texts)}">{items}</sst>'
    package.put("xl/sharedStrings.xml", [table.encode()], SPREADSHEET_TYPE.format("sharedStrings"))
    package.relate(workbook.part, "sharedStrings", "xl/sharedStrings.xml")
    return Indexes(styles, {text: index for index, text in enumerate(texts)})


class Band(NamedTuple):
    """Rows that the same patches cross. A row's cells are its entry of each of the `pieces`, joined."""

    rows: range
    numbers: list[bytes]  # of the rows
    pieces: list[list[bytes]]
    has_thick_bottom: bool


def bands(patches: Sequence[Patch], corner: Area, indexes: Indexes) -> Iterator[Band]:
    patches = sorted(patches, key=lambda patch: patch.column)
    edges = sorted({edge for patch in patches for edge in (patch.row, patch.row + patch.height)})
    ruled = {patch.row + patch.height - 1 for patch in patches if patch.style.bottom == "medium"}
    ruled |= {patch.row - 1 for patch in patches if patch.style.top == "medium"}
    edges = sorted({*edges, *(edge for row in ruled if row + corner.top >= 0 for edge in (row, row + 1))})
    for top, bottom in pairwise(edges):
        crossing = [patch for patch in patches if patch.row <= top < patch.row + patch.height]
        step = BAND_CELLS // (sum(len(patch.columns) for patch in crossing) + 1) + 1
        for start in range(top, bottom, step) if crossing or top in ruled else ():
            rows = range(start, min(start + step, bottom))
            on_sheet = range(rows.start + corner.top, rows.stop + corner.top)
            numbers = _as_text(np.arange(on_sheet.start, on_sheet.stop) + 1).split(b",")
            pieces = [piece for patch in crossing for piece in _cells(patch, rows, numbers, corner, indexes)]
            yield Band(on_sheet, numbers, pieces, top in ruled)


def band_xml(band: Band) -> bytes:
    count, opened = len(band.rows), b'" thickBot="1">' if band.has_thick_bottom else b'">'
    pieces = [[b'<row r="'] * count, band.numbers, [opened] * count, *band.pieces, [b"</row>"] * count]
    row_by_row = [b""] * (count * len(pieces))
    for at, piece in enumerate(pieces):
        row_by_row[at :: len(pieces)] = piece
    return b"".join(row_by_row)


def _cells(patch: Patch, rows: range, numbers: list[bytes], corner: Area, indexes: Indexes) -> list[list[bytes]]:
    style = indexes.styles[patch.style]
    columns = [values[rows.start - patch.row : rows.stop - patch.row] for values in patch.columns]
    left, attribute = corner.left + patch.column, f' s="{style}"' if style else ""
    letters = list(map(column_letters, range(left, left + len(columns))))
    if all(isinstance(each, np.ndarray) for each in columns):
        matrix = np.array(columns, float).T
        if patch.height >= SHORTEST_TERSE_RUN and np.isfinite(matrix).all():
            return _terse_rows(matrix, letters[0], numbers, attribute)
        return [_number_rows(matrix, letters, numbers, attribute)]
    cells = []
    for letter, values in zip(letters, columns):
        plain = values.tolist() if isinstance(values, np.ndarray) else values
        openings = (f'<c r="{letter}{corner.top + row + 1}"{attribute}' for row in rows)
        cells.append([_cell(opening, value, corner, indexes.strings) for opening, value in zip(openings, plain)])
    return [["".join(row).encode() for row in zip(*cells)]]


def _number_rows(matrix: Floats, letters: list[str], numbers: list[bytes], attribute: str) -> list[bytes]:
    values = (_as_text(matrix.ravel()) + b",").replace(b".0,", b",").split(b",")  # as Excel writes 3
    template, width = "".join(f'<c r="{each}#"{attribute}><v>%b</v></c>' for each in letters).encode(), len(letters)
    rows = (
        template.replace(b"#", number) % tuple(values[at * width : (at + 1) * width])
        for at, number in enumerate(numbers)
    )
    return [row.replace(b"><v>null<", b' t="e"><v>#N/A<') for row in rows]  # orjson's word for what is not finite


def _terse_rows(matrix: Floats, first_letters: str, numbers: list[bytes], attribute: str) -> list[list[bytes]]:
    """Only each row's first cell has an address. The others follow it, as the format allows."""
    text, width = np.frombuffer(_as_text(matrix.ravel()), np.uint8).copy(), matrix.shape[1]
    text[(text == ord(",")).nonzero()[0][width - 1 :: width]] = ord("\n")
    rows = text.tobytes().replace(b",", f"</v></c><c{attribute}><v>".encode()).split(b"\n")
    opening, opened = f'<c r="{first_letters}'.encode(), f'"{attribute}><v>'.encode()
    return [[opening] * len(rows), numbers, [opened] * len(rows), rows, [b"</v></c>"] * len(rows)]


def _as_text(numbers: Floats | Ints) -> bytes:
    """With commas between them."""
    return orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]


def _text(text: str) -> str:
    return f'<t xml:space="preserve">{escape_cell_text(text[:LONGEST_TEXT])}</t>'


def _cell(opening: str, value: Value, corner: Area, strings: Mapping[str, int]) -> str:
    if type(value) is float and math.isfinite(value):
        return f"{opening}><v>{repr(value).removesuffix('.0')}</v></c>"
    if value is None:
        return f"{opening}/>" if " s=" in opening else ""
    return cell_xml(opening, as_stored(value), value.at(corner) if isinstance(value, Formula) else "", strings)


def cell_xml(opening: str, value: float | str | CellError | None, formula: str, strings: Mapping[str, int]) -> str:
    """`opening` is its tag without the closing bracket. With a formula, the value is its result."""
    formula = f"<f>{escape(formula)}</f>" if formula else ""
    if value is None:
        return f"{opening}>{formula}</c>"
    if isinstance(value, CellError):
        return f'{opening} t="e">{formula}<v>{value}</v></c>'
    if not isinstance(value, str):
        return f"{opening}>{formula}<v>{repr(value).removesuffix('.0')}</v></c>"
    if formula:
        return f'{opening} t="str">{formula}<v>{escape_cell_text(value[:LONGEST_TEXT])}</v></c>'
    if value in strings:
        return f'{opening} t="s"><v>{strings[value]}</v></c>'
    return f'{opening} t="inlineStr"><is>{_text(value)}</is></c>'

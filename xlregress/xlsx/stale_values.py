"""Stored results that no longer hold once cells have been replaced.

Excel recalculates when asked to on loading, but LibreOffice and file readers trust a stored value.
So the value is taken from each formula that depends on the replaced cells, and from no other.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from xlregress.sheet.address import Area, cell, parse_area
from xlregress.support.patterns import compiled
from xlregress.xlsx.markup import attribute
from xlregress.xlsx.workbook import Workbook
from xlregress.xlsx.worksheet import cells_of, formulas_of, rows_of

MOST_TRACED = 5000  # beyond this many dependents, every formula counts as one
_MENTION = compiled(r'"[^"]*"|(?:(\'(?:[^\']|\'\')+\'|[\w.]+(?::[\w.]+)?)!)?([\w.$\\]+(?::[\w$]+)?)(?![\w.$(])')
_STORED = compiled(rb"""<((?:\w+:)?v)(?:\s[^>]*)?>[^<]*</\1>|\st=["'](?:str|[ben])["']""")


def without_stale_values(
    workbook: Workbook, sheets: Mapping[str, bytes], replaced: Area, is_kept: Callable[[int, int], bool]
) -> dict[str, bytes]:
    """Of the sheets' XML, by name, those that change. `is_kept` tells the rows and columns of cells that stayed."""
    definitions = {each.name.casefold(): each.formula for each in workbook.defined_names}
    definitions |= {table.name.casefold(): table.area.formula() for table in workbook.tables}
    numbers = {name.casefold(): number for number, name in enumerate(workbook.sheet_names)}
    formulas = [each for name, xml in sheets.items() for each in _formulas(name, xml)]
    filled = [place for place, _ in formulas]
    reads = np.array(
        [
            (index, numbers.get(area.sheet.casefold(), -1), area.top, area.left, area.bottom, area.right)
            for index, (place, text) in enumerate(formulas)
            # The report's own formulas come with their values.
            if not place.overlaps(replaced) or is_kept(place.top, place.left)
            for area in _mentioned(text, place.sheet, definitions)
        ]
    ).reshape(-1, 6)
    index, sheet, top, left, bottom, right = reads.T
    stale: set[int] = set()
    changed = [replaced]
    while changed and len(stale) <= MOST_TRACED:
        area = changed.pop()
        hit = (top <= area.bottom) & (bottom >= area.top) & (left <= area.right) & (right >= area.left)
        found = set(index[hit & np.isin(sheet, (-1, numbers[area.sheet.casefold()]))].tolist()) - stale
        stale |= found
        changed += [filled[each] for each in found]
    areas = filled if changed else [filled[each] for each in stale]
    return {name: _stripped(sheets[name], name, areas) for name in {area.sheet for area in areas}}


def _formulas(sheet: str, xml: bytes) -> Iterator[tuple[Area, str]]:
    """The cells that each formula fills, and its text."""
    for row, column, tag, text in formulas_of(xml):
        array = None if attribute(tag, "t") == "shared" else parse_area(attribute(tag, "ref") or "", sheet)
        yield array or cell(sheet, row, column), text


def _mentioned(formula: str, sheet: str, definitions: Mapping[str, str], depth: int = 0) -> Iterator[Area]:
    for prefix, word in _MENTION.findall(formula):
        if word.casefold() in definitions and depth < 5:
            yield from _mentioned(definitions[word.casefold()], sheet, definitions, depth + 1)
        elif area := parse_area(f"{prefix}!{word}" if prefix else word, sheet):
            yield area


def _stripped(xml: bytes, sheet: str, areas: Sequence[Area]) -> bytes:
    """Without the stored value of the first cell of each area that lies on this sheet."""
    places = {(area.top, area.left) for area in areas if area.sheet == sheet}
    rows = {row for row, _ in places}
    pieces, position = [], 0
    for row in rows_of(xml):
        if row.index in rows:
            pieces.append(xml[position : row.start + len(row.tag)])
            pieces += [
                _STORED.sub(b"", each) if (row.index, at) in places else each for at, each in cells_of(row.cells)
            ]
            position = row.start + len(row.tag) + len(row.cells)
    return b"".join([*pieces, xml[position:]])

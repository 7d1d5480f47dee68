"""Stored results that no longer hold once cells have been replaced.

Excel recalculates when asked to on loading, but LibreOffice and file readers trust a stored value.
So the value is taken from each formula that depends on the replaced cells, and from no other.
"""

from collections.abc import Callable, Iterator, Mapping
from html import unescape

import numpy as np

from xlregress.sheet.address import Area, cell, parse_area
from xlregress.support.patterns import compiled
from xlregress.xlsx.markup import attribute
from xlregress.xlsx.shared_formulas import FORMULA, SharedFormulas
from xlregress.xlsx.workbook import Workbook
from xlregress.xlsx.worksheet import cells_of, rows_of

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
    reads = np.array(
        [
            (index, numbers.get(area.sheet.casefold(), -1), *area[1:])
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
        changed += [formulas[each][0] for each in found]
    places = {formulas[each][0][:3] for each in (range(len(formulas)) if changed else stale)}
    return {name: _stripped(name, sheets[name], places) for name in {place[0] for place in places}}


def _formulas(sheet: str, xml: bytes) -> Iterator[tuple[Area, str]]:
    """Each formula's text, and the cells that it fills."""
    shared = SharedFormulas()
    for row in rows_of(xml) if b"f>" in xml else ():
        for column, content in cells_of(row.cells) if FORMULA.search(row.cells) else ():
            shared.note_replaced(content, row.index, column)
            if (found := FORMULA.search(shared.spelled_out(content, row.index, column))) and found[2]:
                filled = parse_area(attribute(found[0], "ref") or "", sheet)
                yield filled or cell(sheet, row.index, column), unescape(found[2].decode())


def _mentioned(formula: str, sheet: str, definitions: Mapping[str, str], depth: int = 0) -> Iterator[Area]:
    for prefix, word in _MENTION.findall(formula):
        if word.casefold() in definitions and depth < 5:
            yield from _mentioned(definitions[word.casefold()], sheet, definitions, depth + 1)
        elif area := parse_area(f"{prefix}!{word}" if prefix else word, sheet):
            yield area


def _stripped(sheet: str, xml: bytes, places: set[tuple[str, int, int]]) -> bytes:
    rows = {row for name, row, _ in places if name == sheet}
    pieces, position = [], 0
    for row in rows_of(xml):
        if row.index in rows:
            pieces.append(xml[position : row.start + len(row.tag)])
            pieces += [
                _STORED.sub(b"", each) if (sheet, row.index, at) in places else each for at, each in cells_of(row.cells)
            ]
            position = row.start + len(row.tag) + len(row.cells)
    return b"".join([*pieces, xml[position:]])

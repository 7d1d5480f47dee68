"""Defined names and structured references, such as `Sales[Price]` or `Sales[[Area]:[Rating]]`."""

import re
from dataclasses import replace

from xlregress.data.block import Block
from xlregress.data.sample import find_name
from xlregress.data.sources.book import Book
from xlregress.sheet.address import parse_area, split_references, split_sheet
from xlregress.support.errors import InputError
from xlregress.support.patterns import compiled
from xlregress.support.phrases import listed, quote

_STRUCTURED = compiled(r"([^\[\]]+)(?:\[(.*)\])?", re.DOTALL)
_COLUMN = compiled(r"\[((?:'.|[^\[\]'])*)\]")


def named_blocks(book: Book, text: str, sheet: str | None) -> list[Block]:
    """The cells of the name or table, and nothing if the text is neither."""
    if book.workbook is None:
        return []
    scope, name = split_sheet(text.strip())
    scope = book.find_sheet(scope) if scope and book.has_sheet(scope) else sheet
    defined = [each for each in book.workbook.defined_names if each.name.casefold() == name.casefold()]
    # A sheet's own name comes before the workbook's, and another sheet's is a last resort.
    defined = [d for d in defined if d.sheet == scope] or [d for d in defined if d.sheet is None] or defined
    if len(defined) > 1:
        sheets = listed(quote(each.sheet) for each in defined)
        raise InputError(f"The sheets {sheets} each define {quote(name)}. Say which with --sheet.")
    if not defined:
        return _table_columns(book, name)
    formula = defined[0].formula
    areas = [parse_area(part) for part in split_references(formula)]
    if all(area and book.has_sheet(area.sheet) for area in areas):
        return [book.cut(area._replace(sheet=book.find_sheet(area.sheet))) for area in areas if area]
    if blocks := _table_columns(book, formula):
        return blocks
    raise InputError(f"The name {quote(name)} stands for ={formula}, which is not a plain range. Give the range.")


def _table_columns(book: Book, text: str) -> list[Block]:
    match = _STRUCTURED.fullmatch(text)
    table = match and next((each for each in book.tables() if each.name.casefold() == match[1].casefold()), None)
    if not match or not table:
        return []
    inner = match[2] or ""
    parts = [part for part in _COLUMN.findall(inner) or [inner] if part and not part.startswith("#")]
    places = [find_name(re.sub(r"'([\[\]#'])", r"\1", part), table.columns) for part in parts]
    first, last = min(places, default=0), max(places, default=len(table.columns) - 1)
    area = table.data._replace(left=table.data.left + first, right=table.data.left + last)
    return [replace(book.sheet(area.sheet).cut(area), headings=table.columns[first : last + 1])]

"""Cells that look empty but hold spaces or empty text. One far from the data would make a sheet enormous."""

import re

from xlregress.support.patterns import compiled
from xlregress.xlsx.workbook import Workbook

_SPACES = " \t\r\n\xa0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"


def _spellings(letter: str) -> str:
    code = ord(letter)
    return f"{re.escape(letter)}|&#0*{code};|(?i:&#x0*{code:x};|_x{code:04x}_)"


_BLANK = f"(?:{'|'.join(map(_spellings, _SPACES))})*+".encode()
_FORMULA = rb"\s*(?:<(?:\w+:)?f(?:\s[^>]*)?(?:/>|>[^<]*</(?:\w+:)?f>)\s*)?"
# The tags of plain or rich text, with nothing but spaces between them.
_RUNS = rb"(?:%b</?(?:\w+:)?(?!(?:si|is)[\s>/])\w++[^>]*>)*+\s*" % _BLANK
_BLANK_ITEM = compiled(rb"<(?:\w+:)?si(?:\s*/>|>%b</)" % _RUNS)
_ITEM = compiled(rb"<(?:\w+:)?si[\s>/]")
_VALUE = rb"<(?:\w+:)?v(?:\s[^>]*)?(?:/>|>%b</(?:\w+:)?v>)"
_INLINE = rb"<(?:\w+:)?is(?:\s*/>|>%b</(?:\w+:)?is>)" % _RUNS


def is_blank_text(value: object) -> bool:
    return isinstance(value, str) and not value.strip(_SPACES)


class BlankCells:
    """Those of an .xlsx workbook."""

    def __init__(self, workbook: Workbook) -> None:
        contents = {b"str": _VALUE % _BLANK, b"inlineStr": _INLINE}
        for part in workbook.package.related(workbook.part, "sharedStrings")[:1]:
            if indexes := _blank_items(workbook.package.read(part)):
                contents[b"s"] = _VALUE % b"(?:%b)" % b"|".join(b"%d" % index for index in indexes)
        self._patterns = {
            kind: compiled(rb"""t=["']%b["']([^>]*)(?<!/)>%b%b""" % (kind, _FORMULA, content))
            for kind, content in contents.items()
        }

    def emptied(self, xml: bytes) -> bytes:
        """Rows of a sheet, in which such cells keep their place but have no content."""
        for kind, pattern in self._patterns.items():
            # In a sheet of plain numbers this letter is rare, and one byte is found fastest.
            if b"t" in xml and (b'"%b"' % kind in xml or (b"'" in xml and b"'%b'" % kind in xml)):
                xml = pattern.sub(rb"\1>", xml)
        return xml


def _blank_items(table: bytes) -> list[int]:
    indexes, index, position = [], 0, 0
    for found in _BLANK_ITEM.finditer(table):
        index += len(_ITEM.findall(table, position, found.start()))
        position = found.start()
        indexes.append(index)
    return indexes

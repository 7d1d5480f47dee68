"""Which number formats show a date. Those that show only a time of day or a duration do not."""

import re

from xlregress.support.patterns import compiled
from xlregress.xlsx.markup import Markup, attribute
from xlregress.xlsx.workbook import Workbook

# Built in, and so not spelled out in a file. Those from 27 on belong to East Asian and Thai editions.
_BUILT_IN_DATES = {*range(14, 18), 22, *range(27, 32), 36, *range(50, 59), *range(71, 75), 77, 81}
# Text, escapes, padding, colours and locales; and the words that hold a date's letters.
_LITERALS = compiled(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|standard|am/pm')


def is_date_format(number: int, code: str | None) -> bool:
    if not code:
        return number in _BUILT_IN_DATES
    letters = set(_LITERALS.sub("", code.lower()).partition(";")[0])
    return bool(letters & set("yd")) or ("m" in letters and not letters & set("hs[0#"))


def date_styles(workbook: Workbook) -> list[int]:
    """The indexes of an .xlsx workbook's cell styles that show a date."""
    styles = []
    for part in workbook.package.related(workbook.part, "styles")[:1]:
        # Searched, not parsed: this part may hold tens of thousands of styles that no cell uses.
        xml = workbook.package.read(part)
        tags = re.findall(rb"""<(?:\w+:)?numFmt\s(?:"[^"]*"|'[^']*'|[^>"'])*>""", _section(xml, b"numFmts"))
        formats = [Markup(tag.removesuffix(b">").removesuffix(b"/") + b"/>").root.attributes for tag in tags]
        codes = {int(each["numFmtId"]): each.get("formatCode") for each in formats}
        for index, tag in enumerate(re.findall(rb"<(?:\w+:)?xf(?:\s[^>]*|/)?>", _section(xml, b"cellXfs"))):
            number = int(attribute(tag, "numFmtId") or 0)
            if is_date_format(number, codes.get(number)):
                styles.append(index)
    return styles


def _section(xml: bytes, tag: bytes) -> bytes:
    return xml[xml.find(tag) : xml.rfind(tag)]

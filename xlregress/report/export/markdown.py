"""A document in Markdown, with tables as GitHub and Pandoc read them."""

import re

from xlregress.report.export.document import Block, Cell, Document, Heading, TextTable
from xlregress.support.patterns import compiled

# What would start emphasis, a link, code, mathematics, a citation, a list or the next cell.
_SPECIAL = compiled(r"[\\`*_\[\]{}|~$^@#]|:(?=//)|(?<=www)\.|^[-+=:](?=\s|[-=]|$)|(?<=\d)[.)](?= )", re.IGNORECASE)
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_MARKUP = compiled(r"&|<(?![\d\s])|(?<! )>|>(?! )")  # "p < 0.001" starts no tag
_RULES = {"left": ":{}-", "center": ":{}:", "right": "-{}:"}


def as_markdown(document: Document) -> str:
    return "\n\n".join(map(_block, (*document.blocks, *document.appendix))) + "\n"


def _escaped(text: str) -> str:
    def replaced(found: re.Match[str]) -> str:
        ends_sentence = found[0] in ".)" and not re.fullmatch(r"\d+|.*www", text[: found.start()], re.IGNORECASE)
        return found[0] if ends_sentence else "\\" + found[0]

    return _MARKUP.sub(lambda found: _ENTITIES[found[0]], _SPECIAL.sub(replaced, text))


def _block(block: Block) -> str:
    if isinstance(block, TextTable):
        return _table(block)
    return f"## {_escaped(block.text)}" if isinstance(block, Heading) else _escaped(block.text)


def _table(table: TextTable) -> str:
    rows = [list(map(_cell, row)) for row in (table.header, *table.rows)]
    widths = [max(3, *map(len, column)) for column in zip(*rows)]
    rows.insert(1, [_RULES[align].format("-" * (width - 2)) for align, width in zip(table.aligns, widths)])
    pads = [{"left": str.ljust, "center": str.center, "right": str.rjust}[align] for align in table.aligns]
    lines = (" | ".join(pad(text, width) for pad, text, width in zip(pads, row, widths)) for row in rows)
    return "\n".join(f"| {line} |" for line in lines)


def _cell(cell: Cell) -> str:
    return _escaped("".join(cell))

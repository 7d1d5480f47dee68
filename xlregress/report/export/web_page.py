"""A document as a page that needs no other file, and as a piece of one for notebooks.

Word reads little CSS and no SVG. So a table's look is written on its cells, and a chart also has a PNG if it can.
"""

from base64 import b64encode
from collections.abc import Iterator
from html import escape
from importlib.util import find_spec

from xlregress.report.export.document import Block, Cell, Document, Heading, TextTable, one_line
from xlregress.report.export.picture import WIDTH, Picture
from xlregress.report.export.svg import as_svg
from xlregress.sheet.layout import HEADING_COLOUR

_STYLE = f"""
body {{ font-family: Calibri, Carlito, Arial, sans-serif; font-size: 11pt; color: #222; background: #fff }}
h1, h2 {{ font-family: Calibri, Carlito, Arial, sans-serif; color: #{HEADING_COLOUR}; page-break-after: avoid }}
h1 {{ font-size: 18pt; margin: 0 0 8pt 0 }}
h2 {{ font-size: 11.5pt; margin-top: 10pt; margin-bottom: 4pt }}
p {{ margin: 0 0 4pt 0 }}
table {{ border-collapse: collapse; margin-top: 4pt }}
p.gap {{ font-size: 5pt; margin: 0 }}
td, th {{ font-size: 10pt }}
p.small {{ font-size: 9pt; color: #555 }}
@media screen {{
  main {{ display: block; max-width: 900px; margin: 32px auto; padding: 0 16px; line-height: 1.35 }}
  div.table {{ overflow-x: auto }}
  td, th {{ font-variant-numeric: tabular-nums }}
  td[align=right], td[align=center] {{ white-space: nowrap }}
  img {{ width: {WIDTH}px; max-width: 100%; height: auto; margin-top: 12px; vertical-align: top }}
  img.wide {{ width: {2 * WIDTH}px }}
}}
@media print {{ tr, img {{ break-inside: avoid }} }}
"""
_PRINTED_SHARE = 0.68  # so that two charts lie side by side on paper
_GAP = '<p class="gap">&nbsp;</p>'  # a word processor would join two tables that touch
_THIN, _THICK = "1px solid #888", "2px solid #444"


def can_draw_for_word() -> bool:
    return find_spec("matplotlib") is not None


def as_page(document: Document) -> str:
    title, body = escape(document.title), "\n".join(_body(document, can_draw_for_word()))
    return (
        '<!DOCTYPE html>\n<html>\n<head>\n<meta http-equiv="Content-Type" content="text/html; charset=utf-8">\n'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>{title}</title>\n'
        f"<style>{_STYLE}</style>\n</head>\n<body>\n<main>\n<h1>{title}</h1>\n{body}\n</main>\n</body>\n</html>\n"
    )


def as_fragment(document: Document) -> str:
    """The classes keep MathJax, in Jupyter, from reading text between two $ as mathematics."""
    body = "".join(_body(document, for_word=False)).replace("<h2>", "<h4>").replace("</h2>", "</h4>")
    return f'<div class="tex2jax_ignore mathjax_ignore"><h3>{escape(document.title)}</h3>{body}</div>'


def _body(document: Document, for_word: bool) -> Iterator[str]:
    yield from map(_block, document.blocks)
    if document.charts:
        yield _block(Heading("CHARTS"))
        images = (_image(Picture.of(chart, document.date_1904), for_word) for chart in document.charts)
        yield f"<p>{' '.join(images)}</p>"
    yield from map(_block, document.appendix)


def _block(block: Block) -> str:
    if isinstance(block, TextTable):
        return _table(block)
    if isinstance(block, Heading):
        return f"<h2>{escape(block.text)}</h2>"
    return f'<p class="small">{escape(block.text)}</p>' if block.is_small else f"<p>{escape(block.text)}</p>"


def _table(table: TextTable) -> str:
    def row(tag: str, cells: list[Cell], lines: list[str]) -> str:
        style = f' style="{"; ".join(["padding: 2px 8px", *lines])}"'
        spaces = [0, *(3 if align == "left" else int(tag == "th") for align in table.aligns[1:])]
        return "".join(
            f'<{tag} align="{align}"{style}>{_cell(cell, count)}</{tag}>'
            for cell, align, count in zip(cells, table.aligns, spaces)
        )

    rows = []
    for index, cells in enumerate(table.rows):
        lines = [f"border-top: {_THIN}"] if index == table.rule_before else []
        lines += [f"border-bottom: {_THICK}"] if index == len(table.rows) - 1 else []
        rows.append(f"<tr>{row('td', list(cells), lines)}</tr>\n")
    header = row("th", list(table.header), [f"border-top: {_THICK}", f"border-bottom: {_THIN}"])
    return (
        f'<div class="table"><table cellspacing="0" cellpadding="5">\n<thead><tr>{header}</tr></thead>\n'
        f"<tbody>\n{''.join(rows)}</tbody></table></div>{_GAP}"
    )


def _cell(cell: Cell, spaces: int) -> str:
    """Writer ignores a cell's padding, so text needs spaces before it. Numbers stay bare, to be copied."""
    return "&nbsp;" * spaces + escape("".join(cell))


def _image(picture: Picture, for_word: bool) -> str:
    svg, description = _embedded("svg+xml", as_svg(picture).encode()), escape(one_line(picture.title))
    width, height = picture.size
    if not for_word:
        return f'<img alt="{description}" width="{width}" height="{height}" src="{svg}">'
    from xlregress.report.export.figures import as_png

    size = f'width="{width * _PRINTED_SHARE:.0f}" height="{height * _PRINTED_SHARE:.0f}"'
    size += ' class="wide"' if picture.is_wide else ""
    png = f'<img alt="{description}" {size} src="{_embedded("png", as_png(picture))}">'
    return f'<picture><source type="image/svg+xml" srcset="{svg}">{png}</picture>'


def _embedded(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(data).decode()}"

"""Our few cell styles, added to a workbook's own without moving any of those."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from xlregress.sheet.layout import HEADING_COLOUR, INPUT_FILL, PLAIN, Style
from xlregress.xlsx.markup import DECLARATION, MAIN, Markup, escape
from xlregress.xlsx.workbook import SPREADSHEET_TYPE, Workbook

_RESERVED_FILLS = [
    '<fill><patternFill patternType="none"/></fill>',
    '<fill><patternFill patternType="gray125"/></fill>',
]
_BLANK = (
    f'{DECLARATION}<styleSheet xmlns="{MAIN}">'
    '<fonts count="1"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font></fonts>'
    f'<fills count="2">{"".join(_RESERVED_FILLS)}</fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
_LINK_FONT = '<font><u/><sz val="11"/><color rgb="FF0563C1"/><name val="Calibri"/><family val="2"/></font>'
_INPUT_FILL = (
    f'<fill><patternFill patternType="solid"><fgColor rgb="FF{INPUT_FILL}"/><bgColor indexed="64"/>'
    "</patternFill></fill>"
)
_WRAPS_FROM_TOP = ' vertical="top" wrapText="1"'
_TEXT_FORMAT, _FIRST_CUSTOM_FORMAT = 49, 164
_ORDER = (
    *("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs"),
    *("cellStyles", "dxfs", "tableStyles", "colors", "extLst"),
)


def add_styles(workbook: Workbook, styles: Iterable[Style]) -> Mapping[Style, int]:
    """Each style's index. Entries that an earlier report added are used again."""
    package = workbook.package
    if not package.related(workbook.part, "styles"):
        package.put("xl/styles.xml", Markup(_BLANK.encode()), SPREADSHEET_TYPE.format("styles"))
        package.relate(workbook.part, "styles", "xl/styles.xml")
    markup = package.edit(package.related(workbook.part, "styles")[0])
    xml, indexes = _with_styles(markup.xml, tuple(style for style in dict.fromkeys(styles) if style != PLAIN))
    markup.replace(0, len(markup.xml), xml)
    return indexes


@lru_cache(maxsize=8)
def _with_styles(xml: bytes, wanted: tuple[Style, ...]) -> tuple[bytes, Mapping[Style, int]]:
    markup = Markup(xml)
    formats = markup.root.items("cellXfs")
    normal = int(formats[0].attributes.get("fontId", 0)) if formats else 0
    faces = {face: _font(markup, normal, face) for face in dict.fromkeys(map(_face, wanted)) if face != PLAIN}
    fonts = {PLAIN: normal, **dict(zip(faces, _indexes(markup, "fonts", list(faces.values()))))}
    borders = list(dict.fromkeys(map(_border, wanted)))
    border_ids = dict(zip(borders, _indexes(markup, "borders", borders)))
    fill = _input_fill(markup) if any(style.is_input for style in wanted) else 0
    numbers = _number_format_ids(markup, [style.number_format for style in wanted])
    entries = [
        _format(each, numbers[each.number_format], fonts[_face(each)], fill, border_ids[_border(each)])
        for each in wanted
    ]
    indexes = {PLAIN: 0, **dict(zip(wanted, _indexes(markup, "cellXfs", entries)))}
    return markup.xml, indexes


def _indexes(markup: Markup, tag: str, entries: list[str]) -> list[int]:
    later = _ORDER[_ORDER.index(tag) + 1 :]
    parent = markup.ensure(tag, later)
    present = [markup.source(child) for child in parent.children]
    wanted = [markup.prefixed(entry.encode()) for entry in entries]
    # The first entry of a list is its default, which must not become one of ours.
    defaults = [] if present else [markup.prefixed(f"<{'xf' if tag == 'cellXfs' else tag[:-1]}/>".encode())]
    if new := defaults + [entry for entry in dict.fromkeys(wanted) if entry not in present]:
        markup.append(parent, b"".join(new))
        markup.set(parent if parent.opened < parent.end else markup.ensure(tag, later), "count", len(present + new))
    return [(present + new).index(entry) for entry in wanted]


def _face(style: Style) -> Style:
    return Style(italic=style.italic, heading=style.heading, is_link=style.is_link)


def _font(markup: Markup, normal: int, face: Style) -> str:
    """The workbook's own, as far as the style leaves it."""
    if face.is_link:
        return _LINK_FONT
    fonts = markup.root.items("fonts")
    parts = fonts[normal].children if fonts else []
    if face.heading:
        own = f'<b/><sz val="{face.heading}"/><color rgb="FF{HEADING_COLOUR}"/>'
        kept = [each for each in parts if each.tag in ("name", "family", "charset", "scheme")]
    else:
        own, kept = "<i/>", [each for each in parts if each.tag not in ("b", "i")]
    return f"<font>{own}{b''.join(map(markup.source, kept)).decode()}</font>"


def _input_fill(markup: Markup) -> int:
    """Excel takes the first two fills for its own, whatever they say."""
    return _indexes(markup, "fills", [*_RESERVED_FILLS[len(markup.root.items("fills")) :], _INPUT_FILL])[-1]


def _number_format_ids(markup: Markup, codes: list[str]) -> dict[str, int]:
    present = [each.attributes for each in markup.root.items("numFmts")]
    ids = {each.get("formatCode", ""): int(each["numFmtId"]) for each in present} | {"": 0}
    if new := [code for code in dict.fromkeys(codes) if code not in ids]:
        # Conditional formats have number formats of their own, with ids from the same series.
        taken = (int(each.attributes["numFmtId"]) for each in markup.root.descendants("numFmt"))
        ids |= {code: at for at, code in enumerate(new, max([_FIRST_CUSTOM_FORMAT - 1, *taken]) + 1)}
        entries = "".join(f'<numFmt numFmtId="{ids[code]}" formatCode="{escape(code)}"/>' for code in new)
        markup.append(markup.ensure("numFmts", _ORDER[1:]), entries)
        markup.set(markup.ensure("numFmts", _ORDER[1:]), "count", len(present) + len(new))
    return ids


def _border(style: Style) -> str:
    weights = {"left": style.sides, "right": style.sides, "top": style.top, "bottom": style.bottom}
    sides = (
        f'<{side} style="{weight}"><color indexed="64"/></{side}>' if weight else f"<{side}/>"
        for side, weight in weights.items()
    )
    return f"<border>{''.join(sides)}<diagonal/></border>"


def _format(style: Style, number: int, font: int, input_fill: int, border: int) -> str:
    number = _TEXT_FORMAT if style.is_text else number
    tag = f'<xf numFmtId="{number}"' + (' applyNumberFormat="1"' if number else "")
    fill = f'fillId="{input_fill}" applyFill="1"' if style.is_input else 'fillId="0"'
    tag += f' fontId="{font}" {fill} borderId="{border}" xfId="0" applyFont="1" applyBorder="1"'
    alignment = f' horizontal="{style.align}"' if style.align else ""
    if style.indent:
        alignment += f' indent="{style.indent}"'
    if style.wraps:
        # In a report's tables, wrapped text ends on the line of the numbers beside it.
        alignment += ' wrapText="1"' if style.align in ("left", "right") and not style.sides else _WRAPS_FROM_TOP
    return f'{tag} applyAlignment="1"><alignment{alignment}/></xf>' if alignment else f"{tag}/>"

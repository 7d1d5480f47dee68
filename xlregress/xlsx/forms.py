"""Sheets that people type into: with prompts, drop-downs, frozen headings, filters and links."""

import math
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from xlregress.sheet.address import Area, column_letters
from xlregress.sheet.layout import PLAIN, Patch, Style
from xlregress.sheet.records.record import DefinedName
from xlregress.sheet.values import as_stored
from xlregress.support.patterns import compiled
from xlregress.xlsx.cell_xml import Indexes, cell_xml, register
from xlregress.xlsx.markup import DECLARATION, MAIN, RELATIONSHIP, SCHEMAS, Markup, escape
from xlregress.xlsx.workbook import Workbook

LINE_POINTS, TALLEST_ROW, LONGEST_PROMPT = 15, 409, 255
_FILTER = "_xlnm._FilterDatabase"
_TEXT = Style(is_text=True)
_CONDITIONAL = compiled(r"<conditionalFormatting\b.*?</conditionalFormatting>", re.DOTALL)


class Cell(NamedTuple):
    value: float | str | None = None  # with a formula, its result
    style: Style = PLAIN
    formula: str = ""
    link: str = ""  # a URI
    own_style: int | None = None  # one that the workbook has already, in place of `style`


class Rule(NamedTuple):
    """What may be typed into some cells: one of the choices, a number within the limits, or else anything."""

    cells: Area
    prompt: str
    choices: Sequence[str] = ()
    limits: tuple[float, float] | None = None
    only_warns: bool = False


@dataclass
class Form:
    rows: list[list[Cell]]
    widths: Sequence[float] = ()
    least_lines: Mapping[int, int] = field(default_factory=dict)  # by row
    rules: Sequence[Rule] = ()
    frozen_columns: int | None = None  # with any number, the first row is frozen too
    filtered_rows: int = 0
    text_columns: Collection[int] = ()  # where what is typed in further rows keeps its leading zeros


def put_form(workbook: Workbook, name: str, form: Form) -> None:
    """Add the sheet, or replace the cells of the one of that name. Its drawings and conditional formats stay."""
    package = workbook.package
    earlier = package.read(workbook.worksheets[name]).decode() if name in workbook.worksheets else ""
    part = workbook.worksheets.get(name) or workbook.add_sheet(name)
    drawing = next(iter(package.related(part, "drawing")), None)
    by_style: dict[Style, list[float | str | None]] = {_TEXT: [None]} if form.text_columns else {}
    for cell in chain.from_iterable(form.rows):
        by_style.setdefault(cell.style, []).append(cell.value)
    indexes = register(workbook, [Patch(0, 0, [values], style) for style, values in by_style.items()])
    links = {
        f"{column_letters(column)}{row + 1}": cell.link
        for row, cells in enumerate(form.rows)
        for column, cell in enumerate(cells)
        if cell.link
    }
    if links or package.relationships(part):
        folder, file = posixpath.split(part)
        package.put(f"{folder}/_rels/{file}.rels", Markup(_relationships(links, drawing).encode()))
    filtered = Area(name, 0, 0, form.filtered_rows - 1, len(form.widths) - 1) if form.filtered_rows else None
    pieces = [
        f'{DECLARATION}<worksheet xmlns="{MAIN}" xmlns:r="{RELATIONSHIP}">',
        '<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>',
        f'<sheetViews><sheetView workbookViewId="0">{_pane(form.frozen_columns)}</sheetView></sheetViews>',
        f'<sheetFormatPr defaultRowHeight="{LINE_POINTS}"/>',
        _group("cols", [_column(at, form, indexes) for at in range(len(form.widths))]),
        f"<sheetData>{''.join(_rows(form, indexes))}</sheetData>",
        f'<autoFilter ref="{filtered.cells()}"/>' if filtered else "",
        *_CONDITIONAL.findall(earlier),
        _group("dataValidations", [_validation(rule) for rule in form.rules]),
        _group("hyperlinks", [f'<hyperlink ref="{place}" r:id="link{place}"/>' for place in links]),
        '<pageMargins left="0.5" right="0.5" top="0.5" bottom="0.5" header="0.3" footer="0.3"/>',
        '<pageSetup orientation="landscape" fitToHeight="0"/>',
        '<drawing r:id="drawing"/>' if drawing else "",
        "</worksheet>",
    ]
    package.put(part, ["".join(pieces).encode()])
    if filtered:
        workbook.remove_names(_FILTER, name)
        workbook.add_names([DefinedName(_FILTER, name, filtered.formula())])


def hide_sheet(workbook: Workbook, name: str) -> None:
    """So that Excel's Unhide does not list it either."""
    markup = workbook.package.edit(workbook.part)
    markup.set(markup.root.items("sheets")[workbook.sheet_names.index(name)], "state", "veryHidden")


def _group(tag: str, items: Sequence[str]) -> str:
    return f"<{tag}>{''.join(items)}</{tag}>" if items else ""


def _column(at: int, form: Form, indexes: Indexes) -> str:
    style = f' style="{indexes.styles[_TEXT]}"' if at in form.text_columns else ""
    return f'<col min="{at + 1}" max="{at + 1}" width="{form.widths[at]:g}"{style} customWidth="1"/>'


def _pane(columns: int | None) -> str:
    if columns is None:
        return ""
    split = f'xSplit="{columns}" activePane="bottomRight"' if columns else 'activePane="bottomLeft"'
    return f'<pane {split} ySplit="1" topLeftCell="{column_letters(columns)}2" state="frozen"/>'


def _rows(form: Form, indexes: Indexes) -> Iterator[str]:
    for row, cells in enumerate(form.rows):
        needed = [_lines(cell, width) for cell, width in zip(cells, form.widths)]
        lines = max([form.least_lines.get(row, 1), *needed])
        height = f' ht="{min(lines * LINE_POINTS + 3, TALLEST_ROW)}" customHeight="1"' if lines > 1 else ""
        yield f'<row r="{row + 1}"{height}>'
        for column, cell in enumerate(cells):
            style = cell.own_style or indexes.styles[cell.style]
            opening = f'<c r="{column_letters(column)}{row + 1}" s="{style}"'
            yield cell_xml(opening, as_stored(cell.value), cell.formula, indexes.strings)
        yield "</row>"


def _lines(cell: Cell, width: float) -> int:
    if not cell.style.wraps or not isinstance(cell.value, str):
        return 1
    # Beyond Latin letters, a character may take the room of two.
    lengths = (len(line) + sum(letter >= "\u1100" for letter in line) for line in cell.value.splitlines())
    return sum(math.ceil(length / width) or 1 for length in lengths)


def _validation(rule: Rule) -> str:
    kind, formulas = "none", ""
    if rule.choices:
        choices = ",".join(rule.choices).replace('"', '""')
        kind, formulas = "list", f'<formula1>"{escape(choices)}"</formula1>'
    elif rule.limits:
        kind, formulas = "decimal", "<formula1>{:G}</formula1><formula2>{:G}</formula2>".format(*rule.limits)
    prompt = escape(rule.prompt[:LONGEST_PROMPT])
    return (
        f'<dataValidation type="{kind}" errorStyle="{"warning" if rule.only_warns else "stop"}" allowBlank="1" '
        f'showInputMessage="1" showErrorMessage="1" error="{prompt}" prompt="{prompt}" sqref="{rule.cells.cells()}">'
        f"{formulas}</dataValidation>"
    )


def _relationships(links: Mapping[str, str], drawing: str | None) -> str:
    items = [
        f'<Relationship Id="link{place}" Type="{RELATIONSHIP}/hyperlink" Target="{escape(to)}" TargetMode="External"/>'
        for place, to in links.items()
    ]
    if drawing:
        items.append(f'<Relationship Id="drawing" Type="{RELATIONSHIP}/drawing" Target="/{escape(drawing)}"/>')
    return f'{DECLARATION}<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{"".join(items)}</Relationships>'

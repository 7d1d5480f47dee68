"""Narrowing the columns of tables that stand one below another, until they fit across a page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xlregress.sheet.address import cell
from xlregress.sheet.layout import LEAST_WIDTH, SPANNING_HEADER, Look, Sheet, Table, texts_in
from xlregress.sheet.lettering import BOLD, text_width
from xlregress.sheet.printing import PAGE_DIGITS, stacks

GAP = 1.5
GENERAL_NUMBER = 11.5  # such as -1.2346E-100
LONGEST_WORD, FEW_LINES, MOST_ROWS_WRAPPED = 22, 1.5, 200


class Need(NamedTuple):
    """A column's width with each text on one line, and with every text wrapped that may be."""

    unwrapped: float
    wrapped: float


def narrow_to_pages(sheet: Sheet) -> None:
    """Spare room goes first. Then text wraps, and last of all the names in the first column."""
    sheet.widths, corner = {}, cell("", 0, 0)
    wanted, printed = sheet.column_widths(), sheet.printed or sheet.area(corner)
    tables = [table for table in sheet.tables if table.header and table.area(corner).overlaps(printed)]
    areas = [table.area(corner) for table in tables]
    for stack in stacks(areas):
        widths = [wanted.get(at, LEAST_WIDTH) for at in range(stack.left, stack.right + 1)]
        if sum(widths) <= PAGE_DIGITS or len(widths) > PAGE_DIGITS / 6:
            continue
        own = [table for table, area in zip(tables, areas) if area.overlaps(stack)]
        unwrapped, wrapped = np.minimum(_needs(own, range(stack.left, stack.right + 1)), widths)
        in_few_lines = np.maximum(wrapped, unwrapped / FEW_LINES)
        for least in (unwrapped, [unwrapped[0], *in_few_lines[1:]], wrapped):
            if sum(least) <= PAGE_DIGITS:
                sheet.widths |= dict(enumerate(_levelled(widths, least), stack.left))
                break
    sheet.tables = [_rewrapped(table, sheet.widths) if _is_ours(table) else table for table in sheet.tables]


def _levelled(widths: Sequence[float], least: Sequence[float]) -> list[float]:
    """The widest columns give way first."""
    most = max(widths)
    while sum(found := [max(low, min(width, most)) for width, low in zip(widths, least)]) > PAGE_DIGITS:
        most -= 0.1
    return [float(np.floor(10 * each) / 10) for each in found]


def _needs(tables: Sequence[Table], columns: range) -> np.ndarray:
    """Two rows: the columns' widths unwrapped, and wrapped."""
    needs = np.zeros((len(columns), 2))
    for table in tables:
        own = [_need(table, index) for index in range(len(table.columns))]
        if table.run_on:
            own[-1:] = [Need(LEAST_WIDTH, LEAST_WIDTH)] * (table.run_on + 1)
        part = needs[table.column - columns.start :][: len(own)]
        np.maximum(part, own, out=part)
    return needs.T


def _need(table: Table, index: int) -> Need:
    heading = "" if table.header_style is SPANNING_HEADER else str(table.header[index] or "")
    texts = texts_in(table.columns[index])
    longest = max(map(text_width, texts), default=0) + GAP
    if not _is_ours(table):
        wraps = table.looks and table.looks[index].header_wraps
        width = max(LEAST_WIDTH if wraps else text_width(heading) + 1, longest, GENERAL_NUMBER)
        return Need(width, width)
    numbers, longest = table.number_width(index) + 0.5, longest + table.looks[index].indent
    words = [word for text in (heading, *texts[:MOST_ROWS_WRAPPED]) for word in text.split()]
    word = min(max(map(text_width, words), default=0) * BOLD + GAP, LONGEST_WORD)
    unbroken = longest if len(texts) > MOST_ROWS_WRAPPED else 0
    return Need(max(numbers, longest, text_width(heading) * BOLD + GAP), max(numbers, word, unbroken))


def _rewrapped(table: Table, widths: Mapping[int, float]) -> Table:
    def look_of(index: int, look: Look) -> Look:
        if not (width := widths.get(table.column + index)):
            return look
        texts, runs_on = texts_in(table.columns[index]), table.run_on and index == len(table.columns) - 1
        is_long = not runs_on and max(map(text_width, texts), default=0) + look.indent + 1 > width
        header_wraps = text_width(str(table.header[index] or "")) * BOLD + 1 > width
        return look._replace(wraps=is_long and len(texts) <= MOST_ROWS_WRAPPED, header_wraps=header_wraps)

    return replace(table, looks=[look_of(index, look) for index, look in enumerate(table.looks)])


def _is_ours(table: Table) -> bool:
    """The ToolPak's tables are not wrapped to fit."""
    return bool(table.looks and table.header_style.heading)

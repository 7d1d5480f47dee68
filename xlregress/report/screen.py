"""A report's tables for the terminal."""

import math

import numpy as np

from xlregress.sheet.layout import Column, Report, Table
from xlregress.sheet.values import Value, as_stored
from xlregress.support.phrases import printable


def as_text(report: Report) -> str:
    lines: list[str] = []
    for table in report.tables:
        lines += _aligned(table, report.is_rounded) if table.header else _texts(table.columns[0])
        if table.header or len(table.columns[0]) > 1 or not table.row + table.column:
            lines.append("")
    return "\n".join(lines).rstrip()


def _aligned(table: Table, is_rounded: bool) -> list[str]:
    columns = []
    for at, (label, values) in enumerate(zip(table.header, table.columns)):
        cells = [printable(table.shown(row, at)) for row in range(len(values))] if is_rounded else _texts(values)
        texts = [_text(label), *cells]
        widths = list(map(len if "".join(texts).isascii() else _cell_width, texts))
        width, is_text = max(widths), isinstance(values[0] if len(values) else "", str)
        pad = str.ljust if is_text else str.rjust
        columns.append([pad(text, width + len(text) - shown) for text, shown in zip(texts, widths)])
        columns[-1].insert(1, "-" * width)
    return ["  ".join(row).rstrip() for row in zip(*columns)]


def _cell_width(text: str) -> int:
    from rich.cells import cell_len

    return cell_len(text)


def _texts(values: Column) -> list[str]:
    if isinstance(values, np.ndarray):
        return ["#N/A" if math.isnan(value) else f"{value:.9g}" for value in values.tolist()]
    return list(map(_text, values))


def _text(value: Value) -> str:
    stored = as_stored(value)
    return f"{stored:.9g}" if isinstance(stored, float) else printable("" if stored is None else str(stored))

"""A fit's results in the shapes that worksheet formulas give."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from xlregress.api.regression import Regression, find_key
from xlregress.estimators.section import from_records
from xlregress.excel.arguments import Argument, blocks
from xlregress.excel.conversation import as_list
from xlregress.options.spelling import as_keys
from xlregress.report.labels import label
from xlregress.report.page import as_cells, level_by_level
from xlregress.sheet.address import cell
from xlregress.sheet.layout import Column, Sheet
from xlregress.sheet.values import Value
from xlregress.stats.fit import Of
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote, suggestion

Grid = Sequence[Column]
_TABLES: tuple[Of, ...] = ("model", "terms", "rows")


def columns_of(sheet: Sheet) -> Grid:
    area = sheet.area(cell("", 0, 0))
    columns: list[list[Value]] = [[None] * area.height for _ in range(area.width)]
    for patch in sheet.patches():
        for column, values in enumerate(patch.columns, patch.column):
            columns[column][patch.row : patch.row + patch.height] = as_list(values)
    return columns


def term_column(fit: Regression, statistic: str, confidence: float | None = None) -> Column:
    return fit.analysis.term_values(fit.find_statistic(statistic, "terms"), confidence)


def per_row(fit: Regression, y: Argument, keys: Sequence[str]) -> Grid:
    """Cell for cell beside Y: a heading beside its heading, nothing above that, and #N/A for rows not in the fit.

    So is all of a column that the estimator does not have.
    """
    line, (block, *_), known = fit.sample.y.line, blocks(y, "y"), fit.analysis.fit
    width, height = block.shape
    start, length = block.line(0, line.across).first, width if line.across else height
    if block.area and (block.area.is_whole_columns or block.area.is_whole_rows):
        length = line.first + len(line)
    found = {
        key: known.value("rows", key) if key in known.keys("rows") else np.full(len(fit.rows), np.nan) for key in keys
    }
    columns: list[list[Value]] = []
    for heading, values in level_by_level([label(key, known) for key in keys], found.values(), fit.outcomes):
        placed = np.full(length, np.nan, object)
        placed[fit.rows - 1 - start] = values
        column: list[Value] = [*[None] * (line.first - start), *placed[line.first - start :].tolist()]
        if line.heading is not None:
            column[line.first - start - 1] = heading
        columns.append(column)
    return list(zip(*columns)) if line.across else columns


def any_table(fit: Regression, y: Argument, text: str) -> Grid:
    """`text` names a table of the JSON, a statistic, or a table's column as in "terms.p_value"."""
    table, _, column = text.strip().partition(".")
    table, known = table.lower().replace(" ", "_"), fit.analysis.fit
    if table in _TABLES and not column:
        return _whole(fit, y, table)
    for of in _TABLES:
        if (table == of or not column) and (key := find_key(column or text, known.labels(of))):
            return _statistic(fit, y, of, key)
    if table in ("equation", "reading"):  # without the cost of all the diagnostics
        return _of_json(fit, getattr(fit.analysis, table), column)
    result = fit.to_dict()
    result = result if table in result else fit.with_options(diagnostics=True).to_dict()
    if table not in result:
        labels = [each for of in _TABLES for each in known.labels(of).values()]
        hint = suggestion(text, [*result, *labels]) or f" There are {listed(result, most=20)}."
        raise InputError(f"There is no table or statistic {quote(text)}.{hint}")
    return _of_json(fit, result[table], column)


def _statistic(fit: Regression, y: Argument, of: Of, key: str) -> Grid:
    if of == "rows":
        return per_row(fit, y, [key])
    return [as_cells([fit.value(key)]) if of == "model" else term_column(fit, key)]


def _whole(fit: Regression, y: Argument, table: str) -> Grid:
    analysis = fit.analysis
    if table == "rows":
        return per_row(fit, y, analysis.fit.keys("rows", fit.options.diagnostics))
    if table == "model":
        return _pairs(fit, analysis.table("model"))
    if not analysis.fit.keys("terms"):
        raise InputError(f'{fit.estimator.title} has no terms. Its predictions are in the table "rows".')
    return [[label(key, analysis.fit), *values] for key, values in analysis.table("terms").items()]


def _pairs(fit: Regression, values: Mapping[str, Any]) -> Grid:
    return [[label(key, fit.analysis.fit) for key in values], _cells(list(values.values()))]


def _of_json(fit: Regression, content: Any, column: str) -> Grid:
    is_table = isinstance(content, list) and bool(content) and isinstance(content[0], dict)
    named = from_records(content) if is_table else content
    if column:
        labels = {key: label(key, fit.analysis.fit) for key in named} if isinstance(named, dict) else {}
        if not (key := find_key(column, labels)):
            raise InputError(f"That table has no column {quote(column)}. It has {listed(labels, most=20) or 'none'}.")
        if is_table and (inner := _inner_records(content, key)):
            return _of_json(fit, inner, "")
        return [_cells(named[key] if is_table else [named[key]])]
    if is_table:
        return [[label(key, fit.analysis.fit), *_cells(values)] for key, values in named.items()]
    if isinstance(content, dict):
        return _pairs(fit, content)
    rows = content if isinstance(content, list) and content else [content or None]
    return list(map(_cells, zip(*rows))) if isinstance(rows[0], list) else [_cells(rows)]


def _inner_records(records: Sequence[dict[str, Any]], key: str) -> list[dict[str, Any]]:
    """The tables in a column, such as each group's terms, one under another. Each line says whose it is."""
    owner = next(iter(records[0]))
    return [
        {owner: record[owner], **line}
        for record in records
        for line in (record[key] if isinstance(record.get(key), list) else [record.get(key)])
        if isinstance(line, dict)
    ]


def _cells(values: Iterable[Any]) -> Column:
    """JSON's null is #N/A, and a table inside a table is left blank."""

    def flat(value: Any) -> Any:
        if isinstance(value, list):
            return "" if value and isinstance(value[0], dict) else ", ".join(map(str, value))
        if isinstance(value, str):
            return as_keys(value)
        return "" if isinstance(value, dict) else math.nan if value is None else value

    return as_cells(list(map(flat, values)))

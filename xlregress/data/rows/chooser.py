"""Which cells of the picked lines are rows of data, and the notes that say so.

Columns picked by heading, and whole columns, follow the rules of `body`. Exact cells all count, as in the ToolPak.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlregress.data.block import Block, Line
from xlregress.data.cells.kinds import Kind
from xlregress.data.ranges.pairing import aligned_with, matched_rows, tables_of
from xlregress.data.ranges.references import InputLine, References, lengths_differ
from xlregress.data.rows.body import Body, Doubt, find_body
from xlregress.data.rows.field_counts import check_field_counts
from xlregress.data.rows.summary_rows import may_have_summary
from xlregress.data.rows.table import DataTable, position, table_around
from xlregress.options import Options
from xlregress.options.roles import ASIDES
from xlregress.support.arrays import Ints, Mask, any_of
from xlregress.support.errors import InputError
from xlregress.support.phrases import row_list


@dataclass(frozen=True, eq=False)
class Rows:
    picked: list[InputLine]  # cut to the table's end
    positions: list[Ints | None]  # of each one's rows of data; None for all its cells
    table: DataTable  # that of the first
    length: int  # of the table with all that lies under it
    is_exact: bool
    is_matched: bool = False  # by key, between tables


class RowChooser:
    def __init__(self, picks: References, options: Options, notes: list[str]) -> None:
        self._picks, self._options, self._notes = picks, options, notes

    def choose(self, picked: list[InputLine]) -> Rows:
        if self._picks.beside is not None or any(each.is_open and each.role not in ASIDES for each in picked):
            return self._by_table(picked)
        lead = picked[0].line
        picked = [replace(each, line=aligned_with(each.line, lead)) if each.is_open else each for each in picked]
        _check_lengths(picked)
        table = table_around([each.line for each in picked if each.role not in ASIDES], self._sheet_of(lead))
        rows = self._exact_rows(table)
        if rows is not None:
            picked = [_cut_after(each, rows) for each in picked]
        return Rows(picked, [_positions(rows)] * len(picked), table, len(lead), is_exact=True)

    def _sheet_of(self, line: Line) -> Block | None:
        return self._picks.sheets.get(line.area.sheet) if line.area else None

    def _exact_rows(self, table: DataTable) -> Ints | None:
        lead = table.picked[0]
        has_text = any(line.others is not None for line in table.picked)
        if len(lead) and (has_text or len(table.columns) > len(table.picked) or may_have_summary(lead.numbers)):
            self._note_doubts(table, find_body(table))
        if not lead.area or not len(lead):
            return None
        self._note_different_starts(table.picked)
        filled = any_of(table.kinds != Kind.BLANK)
        # Blank rows at the end are just room, unless they are the ones to forecast.
        is_data = np.logical_or.accumulate(filled[::-1])[::-1] | self._options.predict_blanks
        rows = is_data.nonzero()[0]
        rows = rows[~self._is_among(table, rows, self._options.skip)]
        self._check_field_counts(table, rows)
        return self._visible(table, rows)

    def _by_table(self, picked: list[InputLine]) -> Rows:
        beside = self._picks.beside
        opened = [at for at, each in enumerate(picked) if each.role not in ASIDES and (each.is_open or beside)]
        lines, chosen = [picked[at].line for at in opened], [picked[at] for at in opened]
        if beside:
            _check_lengths(picked)
            tables = [(list(range(len(lines))), DataTable(lines, *beside, has_gaps=False))]
        else:
            tables = tables_of(lines, self._picks.sheets)
        lead = tables[0][1]
        lead_rows, is_matched = self._body_rows(lead, chosen), False
        placed: dict[int, tuple[InputLine, Ints]] = {}
        for indexes, table in tables:
            rows = lead_rows if table is lead else self._body_rows(table, chosen)
            if table is not lead and (matched := matched_rows(lead, lead_rows, table, rows, self._notes)) is not None:
                rows, is_matched = matched, True
            _check_counts(chosen[0], len(lead_rows), chosen[indexes[0]], len(rows))
            for index, line in zip(indexes, table.picked):
                placed[opened[index]] = _cut_after(replace(chosen[index], line=line), rows), rows
        first = placed[opened[0]][0]
        for at in set(range(len(picked))) - placed.keys():
            each = picked[at]
            each = replace(each, line=aligned_with(each.line, first.line)) if each.is_open or beside else each
            _check_counts(first, len(first.line), each, len(each.line))
            placed[at] = each, lead_rows
        picked = [placed[at][0] for at in sorted(placed)]
        if not is_matched:
            self._note_different_starts([each.line for each in picked if each.role not in ASIDES])
        return Rows(picked, [_positions(placed[at][1]) for at in sorted(placed)], lead, len(lead), False, is_matched)

    def _body_rows(self, table: DataTable, picked: Sequence[InputLine]) -> Ints:
        keeps_tail = self._options.predict_blanks or "predict" in self._picks.roles or not table.has_gaps
        body = find_body(table, keeps_tail or bool(self._options.predict_rows or self._options.ahead))
        self._notes += body.notes
        rows = body.rows
        for doubt in body.doubts:
            complete = doubt.rows[table.is_complete[doubt.rows]]
            if not self._is_among(table, complete, self._options.exclude).all():
                raise InputError(self._question(table, doubt, body, picked))
            self._notes.append(f"Left out as no data: {table.name_rows(complete)}.")
        self._check_field_counts(table, rows)
        return self._visible(table, rows)

    def _question(self, table: DataTable, doubt: Doubt, body: Body, picked: Sequence[InputLine]) -> str:
        """With the option for each reading."""
        doubtful = np.sort(np.concatenate([each.rows[table.is_complete[each.rows]] for each in body.doubts]))
        end = int(max(doubtful[-1], body.rows.max(initial=0))) + 1
        start = -1 if table.picked[0].heading is not None else 0
        ranges = [(each.role, each.line.span(start, end)) for each in picked]
        as_data = "pass the columns as values, without data="
        if all(area for _, area in ranges):
            flags = (f"{'-' if role in 'xy' else '--'}{role} {area}" for role, area in ranges[:6])
            as_data = f"give the ranges: {' '.join(flags)}{' and so on' if len(ranges) > 6 else ''}"
            if len(inside := body.summaries[body.summaries < end]):
                as_data += f" --exclude {row_list(table.sheet_rows(inside))}"
        return (
            f"{doubt.finding} To leave such {table.noun}s out, say --exclude {row_list(table.sheet_rows(doubtful))}. "
            f"To fit them too, {as_data}."
        )

    def _note_doubts(self, table: DataTable, body: Body) -> None:
        def counted(rows: Ints) -> Ints:
            return rows[~self._is_among(table, rows, (*self._options.exclude, *self._options.skip))]

        remedy = "count as data, as in the ToolPak; leave them out if they are not."
        if len(rows := counted(body.summaries)):
            self._notes.append(
                f"The range includes what looks like totals or averages in {table.name_rows(rows)}. They {remedy}"
            )
        for doubt in body.doubts:
            if len(counted(doubt.rows)):
                self._notes.append(f"{doubt.finding} Such {table.noun}s {remedy}")
        if len(rows := counted(body.strays[table.is_complete[body.strays]])):
            self._notes.append(f"The range includes what looks like no data in {table.name_rows(rows)}. They {remedy}")

    def _check_field_counts(self, table: DataTable, rows: Ints) -> None:
        lead = table.picked[0]
        if not (sheet := self._sheet_of(lead)) or not sheet.traits.is_text_file:
            return
        if lead.across:
            lines = np.array([position(line) for line in table.columns if line.heading is not None], np.int64)
            check_field_counts(sheet, None, lines, np.zeros(len(lines), bool))
            return
        rows = rows[~self._is_among(table, rows, self._options.exclude)]
        heading_row = lead.first - 1 if lead.heading is not None and lead.first else None
        check_field_counts(sheet, heading_row, rows + lead.first, table.is_complete[rows])

    def _note_different_starts(self, lines: Sequence[Line]) -> None:
        lead = lines[0]
        for line in lines:
            if line.area and line.across == lead.across and line.first != lead.first:
                self._notes.append(
                    f"The ranges start on different {lead.noun}s, so {lead.where(0)} is paired with "
                    f"{line.where(0)}. Check that this is meant."
                )
                return

    def _visible(self, table: DataTable, rows: Ints) -> Ints:
        hidden = np.zeros(len(rows), bool)
        for line in {(line.area and line.area.sheet, line.across, line.first): line for line in table.picked}.values():
            if indexes := line.traits.hidden_columns if line.across else line.traits.hidden_rows:
                hidden |= np.isin(rows + line.first, list(indexes))
        if not hidden.any():
            return rows
        named = table.name_rows(rows[hidden])
        if self._options.visible_only:
            self._notes.append(f"Left out as hidden: {named}.")
            return rows[~hidden]
        self._notes.append(
            f"Hidden or filtered {table.noun}s count, as in the ToolPak: {named}. --visible-only leaves them out."
        )
        return rows

    @staticmethod
    def _is_among(table: DataTable, rows: Ints, sheet_rows: Sequence[int]) -> Mask:
        return np.isin(rows + table.picked[0].first + 1, sheet_rows) if sheet_rows else np.zeros(len(rows), bool)


def _cut_after(picked: InputLine, rows: Ints) -> InputLine:
    return replace(picked, line=picked.line.cut(0, int(rows.max(initial=-1)) + 1))


def _positions(rows: Ints | None) -> Ints | None:
    """None if they are all the cells of a line that ends with them."""
    return None if rows is None or (len(rows) and rows[0] == 0 and (np.diff(rows) == 1).all()) else rows


def _check_lengths(picked: Sequence[InputLine]) -> None:
    for each in picked:
        _check_counts(picked[0], len(picked[0].line), each, len(each.line))


def _check_counts(one: InputLine, count: int, other: InputLine, other_count: int) -> None:
    if count != other_count:
        first, second = (one.role, one.line.origin, count), (other.role, other.line.origin, other_count)
        raise lengths_differ(first, second, one.line.noun == "column")

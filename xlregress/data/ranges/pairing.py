"""Which picked columns share a table, and how the rows of different tables belong together."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from xlregress.data.block import Block, Line
from xlregress.data.cells.kinds import Kind, kinds_at, kinds_of
from xlregress.data.cells.name_keys import name_key
from xlregress.data.rows.keys import date_place, places, year_place
from xlregress.data.rows.table import DataTable, position, table_around
from xlregress.support.arrays import Ints
from xlregress.support.errors import InputError

MOST_TIERS = 12  # rows between the headings of one table


def tables_of(lines: Sequence[Line], sheets: Mapping[str, Block]) -> list[tuple[list[int], DataTable]]:
    """Each table with the places of its lines among these. The first line's table comes first."""
    groups: list[list[int]] = []
    for index, line in enumerate(lines):
        group = next((each for each in groups if _share_rows(lines[each[0]], line, sheets)), None)
        if group is None:
            groups.append([index])
        else:
            group.append(index)
    tables = []
    for group in groups:
        first = max(lines[index].first for index in group)
        end = max(lines[index].first + len(lines[index]) for index in group)
        aligned = {index: lines[index].cut(first - lines[index].first, end - lines[index].first) for index in group}
        area = lines[group[0]].area
        tables += _side_by_side(aligned, sheets.get(area.sheet) if area else None)
    return tables


def _share_rows(one: Line, other: Line, sheets: Mapping[str, Block]) -> bool:
    """Headings in one row do, and so do those in different tiers of one block of columns."""
    if not one.area or not other.area or (one.area.sheet, one.across) != (other.area.sheet, other.across):
        return False
    upper, lower = sorted((one, other), key=lambda line: line.first)
    depth = lower.first - upper.first
    if not depth or depth > MOST_TIERS:
        return not depth
    table = table_around([upper.cut(depth, depth + 1)], sheets.get(one.area.sheet))
    if position(lower) not in map(position, table.columns) or not (sheet := sheets[one.area.sheet]).area:
        return False
    whole = sheet.line(position(lower) - (sheet.area.top if lower.across else sheet.area.left), lower.across)
    above = whole.cut(upper.first - whole.first, lower.first - 1 - whole.first)
    return not (kinds_of(above) == Kind.NUMBER).any()


def _side_by_side(lines: Mapping[int, Line], sheet: Block | None) -> list[tuple[list[int], DataTable]]:
    """Under one row of headings may lie several tables, each with a key of its own in its first column."""
    whole = table_around(list(lines.values()), sheet)
    if not sheet or len(lines) == 1 or not whole.first_rows.size:
        return [(list(lines), whole)]
    columns = [line for line in whole.columns if (kinds_at(line, whole.first_rows) != Kind.BLANK).any()]
    starts = [line for line in columns[1:] if _is_another_key(columns[0], line, whole)]
    edges = [0, *map(position, starts), position(whole.columns[-1]) + 1]
    parts = [
        (indexes, range(start, stop))
        for start, stop in pairwise(edges)
        if (indexes := [index for index, line in lines.items() if start <= position(line) < stop])
    ]
    if len(parts) == 1:
        return [(list(lines), whole)]
    parts.sort(key=lambda part: part[0])
    return [(indexes, table_around([lines[at] for at in indexes], sheet, within)) for indexes, within in parts]


def _is_another_key(key: Line, line: Line, table: DataTable) -> bool:
    """Whether the line is a second column of the key's kind, with other values in some rows."""
    is_alike = key.heading is not None and _stem(key.heading) == _stem(line.heading) != ""
    middle = int(table.first_rows[len(table.first_rows) // 2])
    place = year_place if np.isnan(date_place(key, middle)) else date_place
    are_dates = not np.isnan([place(key, middle), place(line, middle)]).any() and not table.is_picked(line)
    is_name = is_alike and name_key(key.heading) == name_key(line.heading) and not table.is_picked(line)
    if not (are_dates or is_name) or _are_same(key, line):
        return False
    is_apart = position(line) - 1 not in (position(each) for each in table.columns if each.heading is not None)
    if is_alike or (is_apart and place is date_place):
        return True
    one, other = (places(place, each, table.first_rows) for each in (key, line))
    are_series = all(len(set(np.sign(np.diff(each[~np.isnan(each)])))) == 1 for each in (one, other))
    picked = [position(each) for each in table.picked if each is not key and each is not line]
    has_picks_on_both_sides = bool(picked) and min(picked) < position(line) < max(picked)
    if has_picks_on_both_sides and are_series and np.isin(one, other).mean() > 0.5:
        raise InputError(
            f"The dates under {key.origin} and {line.origin} differ, so the columns may be series of their own. "
            "To match the rows by date, give both date columns the same heading. To pair them as they stand, give "
            "the ranges."
        )
    return False


def _stem(heading: object) -> str:
    """Without the number that pandas and Excel's tables add to a repeated heading."""
    return name_key(heading).rstrip("0123456789._ ") if isinstance(heading, str) else ""


def _are_same(one: Line, other: Line) -> bool:
    if not np.array_equal(one.numbers, other.numbers, equal_nan=True):
        return False
    rows = one.gaps()
    return _texts(one, rows) == _texts(other, rows)


def _texts(line: Line, rows: Ints) -> list[object]:
    return [None] * len(rows) if line.others is None else line.others[rows].to_list()


def matched_rows(lead: DataTable, rows: Ints, other: DataTable, other_rows: Ints, notes: list[str]) -> Ints | None:
    """For each of the lead's rows, the other table's with the same key, or a blank one past its end.

    None if the tables have no key in common, or have the same keys in the same order.
    """
    keys = _common_keys(lead, other)
    if not keys:
        return None
    ours, theirs = _identities(lead, keys[0], rows), _identities(other, keys[1], other_rows)
    if ours == theirs:
        return None
    known = {identity: row for identity, row in zip(theirs, other_rows.tolist()) if identity}
    found = np.array([known.get(identity, len(other)) for identity in ours], np.int64)
    is_unique = len(known) == sum(map(bool, theirs))
    if not is_unique or 2 * (found < len(other)).sum() <= min(len(ours), len(theirs)):
        raise InputError(
            f"The columns lie in different tables, whose rows cannot be matched by {keys[0].origin} and "
            f"{keys[1].origin}: {'few of those agree' if is_unique else 'those differ, and some repeat'}. "
            "Put the columns in one table, or give the ranges to pair the rows in order."
        )
    by = f"{keys[0].origin} and {keys[1].origin}"
    notes.append(f"The columns lie in different tables, whose rows were matched by {by}.")
    return found


def _common_keys(one: DataTable, other: DataTable) -> tuple[Line, Line] | None:
    """Their dates, or else their first columns if those have one heading or hold mostly the same names."""
    if one.key and other.key and one.key.is_time and other.key.is_time:
        return one.key.line, other.key.line
    ours, theirs = (next((line for line in each.columns if line.heading is not None), None) for each in (one, other))
    if ours is None or theirs is None:
        return None
    if name_key(ours.heading) == name_key(theirs.heading):
        return ours, theirs
    our_names, their_names = _names(one, ours), _names(other, theirs)
    return (ours, theirs) if 2 * len(our_names & their_names) > min(len(our_names), len(their_names)) else None


def _names(table: DataTable, line: Line) -> set[str]:
    if table.holds_numbers(line) or table.is_picked(line):
        return set()
    return set(_identities(table, line, table.has_data.nonzero()[0]))


def _identities(table: DataTable, line: Line, rows: Ints) -> list[str]:
    """Equal for the same date or name however it is written, and "" for a blank."""
    if table.key and table.key.is_time and line is table.key.line:
        return ["" if np.isnan(place) else repr(place) for place in places(table.key.place, line, rows).tolist()]
    return ["" if (value := line.value(row)) is None else name_key(value) for row in rows.tolist()]


def aligned_with(line: Line, lead: Line) -> Line:
    """A whole column's cells in the lead's rows, if it is on that sheet."""
    is_beside = line.area and lead.area and (line.area.sheet, line.across) == (lead.area.sheet, lead.across)
    start = lead.first - line.first if is_beside else 0
    if start < 0:
        raise InputError(f"{line.origin} starts below the first row of data, {lead.where(0)}. Choose another column.")
    return line.cut(start, start + len(lead))

"""From the ranges and headings that were picked to lines of equal length, each with its label."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from xlregress.data.block import Block, Line
from xlregress.data.cells.kinds import Kind, kind_of, kinds_of
from xlregress.data.cells.name_keys import shown
from xlregress.data.ranges.first_row import find_first_row, numbers_first
from xlregress.options.roles import ASIDES, is_single, subject
from xlregress.support.errors import InputError
from xlregress.support.limits import check_cells, check_x_columns
from xlregress.support.phrases import counted, listed, quote

RECENT_YEARS = range(1900, 2101)

# A range or an array is a Block. What a heading picks is a Line that runs on to the end of its sheet.
Reference = Block | Line


@dataclass(frozen=True, eq=False)
class References:
    roles: Mapping[str, Sequence[Reference]]  # "predict" has the rows to forecast
    sheets: Mapping[str, Block] = field(default_factory=dict)  # where the cells around the picks are known
    notes: Sequence[str] = ()
    # Of a table in memory whose columns were picked by heading, the others: those before the last pick, and after it.
    beside: tuple[Sequence[Line], Sequence[Line]] | None = None
    takes_several_y: bool = False


@dataclass(frozen=True, eq=False)
class InputLine:
    role: str
    line: Line
    is_open: bool  # its end is not stated, but has to be found


def to_lines(picks: References, labels: bool | None, notes: list[str]) -> list[InputLine]:
    """The picks as lines that start at their first row of data."""
    roles = sorted(picks.roles.keys() - {"predict"}, key=lambda role: (role != "y", role != "x", role in ASIDES, role))
    flat = [(role, pick) for role in roles for pick in picks.roles[role]]
    if not flat:
        raise InputError("Choose the data: Y and at least one X.")
    singles = {role for role in picks.roles if is_single(role) and not (role == "y" and picks.takes_several_y)}
    for role, chosen in picks.roles.items():
        if len(chosen) > 1 and role in singles:
            raise not_one_column(role, (pick.origin if isinstance(pick, Line) else pick for pick in chosen))
    _check_overlap(flat)
    lead = flat[-1 if picks.takes_several_y else 0][1]  # a block of several Y does not show which way it lies
    across = lead.across if isinstance(lead, Line) else lead.shape[1] == 1 < lead.shape[0]
    length = None if isinstance(lead, Line) else lead.length(across)
    picked = [line for role, pick in flat for line in _split(role, pick, across, length, role in singles)]
    check_x_columns(sum(each.role == "x" for each in picked))
    longest = max(len(each.line) for each in picked)
    check_cells(longest * len(picked), "The input", "Use fewer rows or columns.")
    if ranges := [index for index, each in enumerate(picked) if each.line.heading is None]:
        _check_lengths([(role, pick) for role, pick in flat if isinstance(pick, Block)], across)
        named = [each for each in picked if each.line.heading is not None and each.role not in ASIDES]
        started = _skip_blank_rows([picked[index] for index in ranges], labels)
        for index, each in zip(ranges, _take_labels(started, labels, named, notes)):
            picked[index] = each
    return picked


def not_one_column(role: str, names: Iterable[object]) -> InputError:
    return InputError(f"{subject(role)} must be a single column, but {listed(names)} were given. Choose one of them.")


def _check_overlap(flat: Sequence[tuple[str, Reference]]) -> None:
    placed = [(role, pick, pick.area) for role, pick in flat if pick.area and role in ("y", "x")]
    for (role, first, one), (_, second, other) in combinations(placed, 2):
        if one.overlaps(other):
            names = [pick.origin if isinstance(pick, Line) else str(pick) for pick in (first, second)]
            raise InputError(
                f"{subject(role)} ({names[0]}) and X ({names[1]}) overlap. Give each column only once"
                + (", and leave Y out of X." if role == "y" else ".")
            )


def _runs_across(block: Block, across: bool, length: int | None) -> bool:
    """A block lies as Y does, unless only the other way gives it Y's length."""
    if block.area and (block.area.is_whole_columns or block.area.is_whole_rows):
        return block.area.is_whole_rows
    is_turned = block.length(across) != length == block.breadth(across) and not block.headings
    return not across if is_turned else across


def _split(role: str, pick: Reference, across: bool, length: int | None, is_one: bool) -> list[InputLine]:
    if isinstance(pick, Line):
        return [InputLine(role, pick, is_open=True)]
    across = _runs_across(pick, across, length)
    if is_one and pick.breadth(across) > 1:
        raise InputError(
            f"{subject(role)} must be a single column or row, but {pick} has "
            f"{counted(pick.shape[0], 'column')} and {counted(pick.shape[1], 'row')}."
        )
    check_x_columns(pick.breadth(across))
    is_open = bool(pick.area and (pick.area.is_whole_columns or pick.area.is_whole_rows))
    lines = pick.lines(across)
    if not lines:
        raise InputError(f"{pick} is empty. Choose the cells that hold the data.")
    return [InputLine(role, line, is_open) for line in lines]


def _check_lengths(blocks: Sequence[tuple[str, Block]], across: bool) -> None:
    ranges = [(role, block) for role, block in blocks if not block.headings]
    lead_role, lead = ranges[0]
    length = lead.length(across)
    for role, block in ranges[1:]:
        if (other := block.length(_runs_across(block, across, length))) != length:
            raise lengths_differ((lead_role, str(lead), length), (role, str(block), other), across)


def lengths_differ(one: tuple[str, str, int], other: tuple[str, str, int], across: bool) -> InputError:
    noun = "column" if across else "row"
    first, second = (f"{subject(role)} ({name}) has {counted(count, noun)}" for role, name, count in (one, other))
    return InputError(f"{first}, but {second.replace('The ', 'the ', 1)}. Make them the same length.")


def _skip_blank_rows(ranges: list[InputLine], labels: bool | None) -> list[InputLine]:
    """Whole columns start where their table does, on each sheet. So do ranges that begin with a blank row."""
    if ranges[0].line.area is None:
        return ranges
    longest = max(len(each.line) for each in ranges)
    if not longest:
        raise InputError(f"{ranges[0].line.origin} is empty. Choose the cells that hold the data.")
    lines = [each.line.cut(0, longest) for each in ranges]
    starts = [0] * len(lines)
    if ranges[0].is_open:
        sheets = [line.area and line.area.sheet for line in lines]
        main = [(line, sheet) for each, line, sheet in zip(ranges, lines, sheets) if each.role not in ASIDES]
        main = main or list(zip(lines, sheets))
        found = {sheet for _, sheet in main}
        firsts = {sheet: find_first_row([line for line, at in main if at == sheet]) for sheet in found}
        starts = [firsts.get(sheet, 0) for sheet in sheets]
    elif not labels and all(kind_of(line.value(0)) is Kind.BLANK for line in lines):
        starts = [int(np.any([kinds_of(line) != Kind.BLANK for line in lines], axis=0).argmax())] * len(lines)
    return [replace(each, line=line.cut(start, longest)) for each, line, start in zip(ranges, lines, starts)]


def _take_labels(
    ranges: list[InputLine], labels: bool | None, named: Sequence[InputLine], notes: list[str]
) -> list[InputLine]:
    lead = ranges[0].line
    if labels is None and named and lead.area and named[0].line.area and not ranges[0].is_open:
        # Beside a column picked by heading, a range has a label if it starts on the heading's row.
        labels = {0: False, 1: True}.get(named[0].line.first - lead.first)
    if labels is None and named and not lead.area and len(lead) == len(named[0].line):
        labels = False
    if labels is None:
        _check_not_years([each.line for each in ranges])
        labels = _starts_with_labels([each.line for each in ranges])
    elif labels and all(kind_of(each.line.value(0)) is Kind.NUMBER for each in ranges):
        notes.append(
            f"Labels is on, so the numbers in the first row ({lead.where(0)}) became labels, as in the ToolPak, "
            "and that row of data is not in the fit."
        )
    if not labels:
        return ranges
    return [
        replace(each, line=replace(each.line.cut(1, len(each.line)), heading=_label(each.line.value(0))))
        for each in ranges
    ]


def _label(value: object) -> float | str:
    if kind_of(value) is Kind.BLANK:
        return ""
    return value if isinstance(value, float) else shown(value)


def _check_not_years(lines: Sequence[Line]) -> None:
    """Headings such as 2022 and 2023 over numbers that are nothing like them."""
    if lines[0].area and len(lines[0]) > 3 and all(line.numbers[0] in RECENT_YEARS for line in lines):
        rests = (line.numbers[1:] for line in lines)
        low, high = RECENT_YEARS[0] / 2, 2 * RECENT_YEARS[-1]
        if all(np.fmax.reduce(rest) < low or np.fmin.reduce(rest) > high for rest in rests):
            raise InputError(
                f"It is unclear whether the first row holds labels: {lines[0].where(0)} looks like a year. "
                "Say --labels or --no-labels."
            )


def _starts_with_labels(lines: Sequence[Line]) -> bool:
    if all(line.others is None for line in lines):
        return False
    lines = numbers_first(lines)
    lead = lines[0]
    labelled = kind_of(lead.value(0)) is Kind.TEXT
    for line in lines[1:]:
        if kind_of(line.value(0)) is (Kind.NUMBER if labelled else Kind.TEXT):
            kinds = kinds_of(line.cut(1, min(len(line), 200)))
            if (kinds == Kind.NUMBER).sum() > (kinds == Kind.TEXT).sum():
                text, other = (lead, line) if labelled else (line, lead)
                raise InputError(
                    f"It is unclear whether the first row holds labels: {text.where(0)} holds the text "
                    f"{quote(text.value(0))}, but {other.where(0)} holds no text. Say --labels or --no-labels, "
                    "or correct the cell."
                )
    return labelled

"""Finding the column that names the groups of a panel."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlregress.data.cells.variable_reader import VariableReader
from xlregress.data.time.parts import names_parts
from xlregress.data.time.timeline import Timeline
from xlregress.data.variable import Variable
from xlregress.options import Options
from xlregress.support.arrays import Floats, Mask
from xlregress.support.errors import InputError
from xlregress.support.patterns import compiled
from xlregress.support.phrases import listed, quote

_UNIT_HEADING = compiled(r"id\b|code|firm|company|unit|group|country|state|store|ticker|subject", re.IGNORECASE)


def find_panel(
    columns: Sequence[tuple[Variable, bool]], timeline: Timeline, excluded: Mask | None, options: Options
) -> Variable | None:
    """The one column within whose groups time does not repeat. Names are preferred to columns that hold numbers."""
    assert timeline.time
    repeats = timeline.repeat() is not None
    for are_numbers in (False, True) if repeats else (False,):
        chosen = (cells for cells, is_numeric in columns if is_numeric == are_numbers)
        groupings = (_groups(cells, excluded, options) for cells in chosen if repeats or _starts_with_a_block(cells))
        fitting = [each for each in groupings if each and _parts_the_time(each, timeline, are_numbers, repeats)]
        if any(not _are_one_grouping(fitting[0].values, each.values) for each in fitting):
            choices = listed((f"--panel {quote(each.name)}" for each in fitting), "or")
            raise InputError(
                f"More than one column could name the groups within which lags, differences and the trend follow "
                f"{timeline.time.name}. Say {choices}."
            )
        if fitting:
            return fitting[0]
    return None


def filled_down(groups: Variable) -> Variable:
    """A pivot table names each group only in its first row."""
    is_named = ~np.isnan(groups.values)
    if not is_named[0] or is_named.sum() != len(groups.levels or ()) or 2 * is_named.sum() > len(is_named):
        return groups
    return replace(groups, values=groups.values[is_named][is_named.cumsum() - 1], has_missing=False)


def _starts_with_a_block(cells: Variable) -> bool:
    """It spares reading a million names as groups."""
    first, *rest = cells.texts(np.arange(len(cells.values))[:3])
    return set(rest) <= {first, ""}


def _groups(cells: Variable, excluded: Mask | None, options: Options) -> Variable | None:
    if (cells.values[~np.isnan(cells.values)] % 1).any():
        return None
    if cells.line.others is not None and len(set(cells.line.others.to_list()) - {None}) > 0.9 * len(cells.line):
        return None  # these name the rows, and reading them as groups would be slow
    try:
        return filled_down(VariableReader([cells.line], excluded, options).categories(cells, True, is_limited=False))
    except InputError:
        return None


def _parts_the_time(groups: Variable, timeline: Timeline, are_numbers: bool, repeats: bool) -> bool:
    has_time, levels = ~np.isnan(timeline.periods), groups.levels or ()
    if np.isnan(groups.values[has_time]).any() or not 4 <= 2 * len(levels) <= has_time.sum():
        return False
    changes, steps = np.diff(groups.values[has_time]) != 0, np.diff(timeline.periods[has_time])
    is_in_blocks, is_named = changes.sum() < len(levels), bool(_UNIT_HEADING.search(groups.name))
    if not repeats:  # then each group must be a series of its own, and not a stretch of one long series
        is_sorted = abs(np.sign(steps[~changes]).sum()) == (~changes).sum()
        starts_again = bool((steps[changes] * np.sign(steps[~changes].sum()) < 0).any())
        return bool(is_in_blocks and is_sorted and (starts_again or is_named))
    # Numbers that change from row to row may count the parts of a year.
    if (are_numbers and not (is_in_blocks or is_named)) or names_parts(groups.name, levels):
        return False
    return Timeline(timeline.periods, panel=groups).repeat() is None


def _are_one_grouping(one: Floats, other: Floats) -> bool:
    return len(np.unique(one)) == len(np.unique(other)) == len(np.unique(one + 1j * other))

"""The rows to forecast, matched to the fit's X by heading where they have headings, and else by position."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from xlregress.data.block import Block, Line
from xlregress.data.cells.categories import level_key
from xlregress.data.cells.dates import EARLIEST_DATE, epoch
from xlregress.data.cells.kinds import Kind, kinds_of
from xlregress.data.cells.name_keys import name_key, shown
from xlregress.data.cells.variable_reader import VariableReader
from xlregress.data.ranges.headings import find_columns, find_text
from xlregress.data.rows.body import find_body
from xlregress.data.rows.field_counts import check_field_counts
from xlregress.data.rows.table import DataTable
from xlregress.data.sample import Sample, find_name
from xlregress.data.time.columns import read_time
from xlregress.data.time.timeline import Timeline
from xlregress.data.variable import Variable
from xlregress.options import Options
from xlregress.sheet.address import SHEET_ROWS
from xlregress.support.arrays import Ints, Mask, any_of
from xlregress.support.errors import InputError
from xlregress.support.phrases import counted, listed, quote, suggestion


def read_new_rows(
    blocks: Sequence[Block], sample: Sample, needed: Sequence[Variable], options: Options, also: Sequence[Variable] = ()
) -> Sample:
    """A sample with the same variables as the fit's, blank where they are not given. `also` are X that may be."""
    panel = sample.timeline.panel if sample.timeline else None
    optional = [
        each for role, more in sample.variables.items() if role not in ("x", "by", "panel", "cluster") for each in more
    ]
    optional += [panel, *also] if panel else also
    notes: list[str] = []
    lines = _by_heading(blocks, needed, optional, notes)
    if not lines and not needed and "time" in sample.variables and any(block.headings for block in blocks):
        raise _unmatched("they have other names", sample.variables["time"])
    lines = lines or _by_position(blocks, sample, needed, notes)
    lead = next(iter(lines.values()))
    filled = any_of([kinds_of(line) != Kind.BLANK for line in lines.values()])
    if not filled.any():
        raise InputError(f"There are no rows to forecast in {lead.origin}. Fill in the X values.")
    count = len(filled) - int(filled[::-1].argmax()) if lead.area else len(filled)
    lines = {key: line.cut(0, count) for key, line in lines.items()}
    # A column may have several roles, as the dates have that are also an X.
    by_name = {each.name: lines[id(each)] for each in (*optional, *needed) if id(each) in lines}
    # What was typed has no file of its own to show its decimal mark.
    models = [] if lead.area else [each.line for each in needed]
    reader = VariableReader([*lines.values(), *models], None, options)

    def read(role: str, old: Variable) -> Variable:
        if (line := lines.get(id(old), by_name.get(old.name) if role in ("time", "panel", "by") else None)) is None:
            return Variable(old.label, np.full(count, np.nan), lead, levels=old.levels)
        cells = Variable.of(line, old.label)
        if old.outcomes:
            return replace(_recoded(reader.categories(cells, False, False), old.outcomes), levels=None)
        if old.levels is not None:
            return _recoded(reader.categories(cells, "na" in map(level_key, old.levels), False), old.levels)
        return cells if role in ("time", "label") else _in_date_system(reader.numbers(cells), old)

    variables = {role: [read(role, old) for old in each] for role, each in sample.variables.items()}
    if "label" in variables and id(sample.variables["label"][0]) not in lines:
        del variables["label"]
    has_time = "time" in variables and all(each.name in by_name for each in variables["time"])
    if not has_time and sample.timeline and sample.timeline.time:
        _check_time_is_not_meant(blocks, sample, by_name, needed)
        notes.append(f"The rows to forecast have no {sample.timeline.time.name}, so they continue the table.")
    timeline = _continued(sample, variables, has_time, count, options) if sample.timeline else None
    return Sample(variables, np.arange(count) + lead.first + 1, lead.noun, None, notes + reader.notes, timeline)


def _check_time_is_not_meant(
    blocks: Sequence[Block], sample: Sample, given: Collection[str], needed: Sequence[Variable]
) -> None:
    """A date that is misspelt, or a year without its month, must not pass for no date at all."""
    names = [each.name for each in sample.variables.get("time", ())]
    headings = [shown(heading) for block in blocks for heading in block.headings or ()]
    is_misspelt = any(suggestion(heading, names) for heading in headings if heading not in given)
    if names and (is_misspelt or set(names) & set(given) - {each.name for each in needed}):
        raise _unmatched("they give only a part of it, or misspell it", sample.variables["time"])


def _in_date_system(new: Variable, old: Variable) -> Variable:
    if new.dates and (shift := epoch(new.line.traits.date_1904) - epoch(old.line.traits.date_1904)):
        return replace(new, values=new.values + shift.days, line=replace(new.line, traits=old.line.traits))
    return new


def _continued(
    sample: Sample, variables: Mapping[str, Sequence[Variable]], has_time: bool, count: int, options: Options
) -> Timeline:
    past, time = sample.timeline, None
    assert past
    if has_time and past.time:
        time = _in_date_system(read_time(variables["time"], None, options, sample.variables["time"]), past.time)
        if time.dates != past.time.dates and not (past.time.dates and (time.values >= EARLIEST_DATE).all()):
            example = past.time.texts(np.isfinite(past.time.values).nonzero()[0][-1:])[0]
            raise InputError(f"Write the {past.time.name} to forecast as the table does, such as {quote(example)}.")
    panel = next(iter(variables.get("panel") or variables.get("by", ())), None) if past.panel else None
    if past.panel and panel and np.isnan(panel.values).all():
        raise InputError(f"The rows to forecast need a column {quote(past.panel.name)}, to say which group each is in.")
    return past.continued(count, time, panel)


def _by_heading(
    blocks: Sequence[Block], needed: Sequence[Variable], optional: Sequence[Variable], notes: list[str]
) -> dict[int, Line]:
    if any(each.line.heading in (None, "") for each in needed):
        return {}
    if all(block.headings for block in blocks):
        lines = [line for block in blocks for line in block.lines()]
        if len({len(line) for line in lines}) > 1:
            raise InputError("The columns to forecast differ in length. Make them the same length.")
        names = [shown(line.heading) for line in lines]
        given = set(map(name_key, names))
        wanted = [*needed, *(each for each in optional if name_key(each.name) in given)]
        lacking = [each.name for each in needed if name_key(each.name) not in given]
        if lacking and given <= {name_key(each.name) for each in wanted}:
            raise InputError(f"A forecast needs every X. Give a value for {listed(map(quote, lacking))} too.")
        return {id(each): lines[find_name(each.name, names, "column to forecast")] for each in wanted}
    for block in blocks:
        wanted = [*needed, *(each for each in optional if each.line.heading and find_text(block, [each.name])[0])]
        if wanted and all(find_text(block, [each.name for each in needed])):
            names = list(dict.fromkeys(each.name for each in wanted))
            found = find_columns({"": block}, names)
            table = DataTable([line.cut(0, max(map(len, found))) for line in found])
            rows = _rows_to_forecast(table, notes)
            check_field_counts(block, found[0].first - 1, rows + found[0].first, table.is_complete[rows])
            return {id(each): table.picked[names.index(each.name)].cut(0, rows[-1] + 1) for each in wanted}
    return {}


def _rows_to_forecast(table: DataTable, notes: list[str]) -> Ints:
    """A forecast for a row too many does no harm, so doubtful rows count."""
    body = find_body(table)
    rows = np.sort(np.concatenate([body.rows, body.summaries, *(doubt.rows for doubt in body.doubts)]))
    if not len(rows):
        raise InputError(f"There are no rows to forecast under {table.picked[0].origin}. Fill in the X values.")
    if len(later := body.strays[(body.strays > rows[-1]) & table.has_data[body.strays]]):
        notes.append(f"What follows the gap, from {table.picked[0].where(int(later[0]))} on, was not forecast.")
    return rows


def _by_position(
    blocks: Sequence[Block], sample: Sample, needed: Sequence[Variable], notes: list[str]
) -> dict[int, Line]:
    ways = (True, False) if sample.y.line.across and sample.y.line.area else (False, True)
    times = () if needed or not sample.timeline or not sample.timeline.time else sample.variables["time"]
    for variables in (sample.x, needed, times):
        for across in ways:
            lines = [line for block in blocks for line in block.lines(across)]
            if len(lines) == len(variables) and lines:
                longest, own = max(map(len, lines)), [_own_variable(line, variables) for line in lines]
                if not all(own) and len(lines) > 1 and lines[0].area:
                    order = listed(each.name for each in variables)
                    notes.append(f"The columns to forecast have no headings, and were taken as {order}, in that order.")
                matched = {id(each): line.cut(0, longest) for each, line in zip(own if all(own) else variables, lines)}
                return _unless_other_headings(matched, variables)
    if not needed:
        raise InputError("The model has no X to give. Add rows with no Y to the table, and use --predict-blanks.")
    raise _unmatched(f"{listed(blocks)} has {counted(sum(block.shape[0] for block in blocks), 'column')}", needed)


def _own_variable(line: Line, variables: Sequence[Variable]) -> Variable | None:
    """The variable in whose column these cells lie."""
    whole = line.span(-line.first, SHEET_ROWS - line.first)
    return next(
        (each for each in variables if whole and each.line.area and whole.sheet and whole.overlaps(each.line.area)),
        None,
    )


def own_rows(new: Sample, sample: Sample) -> Mask | None:
    """Which of the sample's rows the new ones are, if they are its own cells."""
    given = [(one, old) for one, old in zip(new.x, sample.x) if not np.isnan(one.values).all()]
    is_own = bool(given) and all(_own_variable(one.line, [old]) for one, old in given)
    return np.isin(sample.rows, new.rows) if is_own and np.isin(new.rows, sample.rows).all() else None


def _unless_other_headings(lines: dict[int, Line], variables: Sequence[Variable]) -> dict[int, Line]:
    numeric = [lines[id(each)] for each in variables if each.levels is None]
    if not numeric or not all(len(line) and kinds_of(line.cut(0, 1))[0] == Kind.TEXT for line in numeric):
        return lines
    if any(each.line.heading for each in variables):
        raise _unmatched(f"the headings at {numeric[0].where(0)} are different", variables)
    return {key: line.cut(1, len(line)) for key, line in lines.items()}


def _unmatched(problem: str, needed: Sequence[Variable]) -> InputError:
    names = listed(quote(each.name) for each in needed)
    return InputError(f"The rows to forecast need a column for each of {names}, but {problem}. Use those headings.")


def _recoded(new: Variable, known: tuple[str, ...]) -> Variable:
    """With the fit's numbers for its levels, and further numbers for any others."""
    levels = {level_key(level): level for level in (*known, *(new.levels or ()))}
    codes = np.array([*(list(levels).index(level_key(level)) for level in new.levels or ()), np.nan])
    values = codes[np.nan_to_num(new.values, nan=-1).astype(int)]
    return replace(new, values=values, levels=(*known, *list(levels.values())[len(known) :]))

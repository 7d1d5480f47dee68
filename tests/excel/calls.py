"""Requests as the VBA makes them, for data too large for the interpreter. test_formulas.py checks that they agree."""

import inspect

from xlregress.excel.dialog_fields import TOOL_NAMES
from xlregress.excel.functions import FORMULAS
from xlregress.excel.setup.vba_modules import build_id
from xlregress.sheet.address import Area

WORKBOOK = (("Data",), "Data", False, None, "", "", 1)


def range_fact(rows, left, dates=()):
    """The rows stand at the top of the sheet Data, from this column on. `dates` are places among their columns."""
    area = Area("Data", 0, left, len(rows) - 1, left + len(rows[0]) - 1)
    flags = "".join(str(int(column in dates)) * min(area.height, 100) for column in range(area.width))
    return (("Data", area.cells("$"), (tuple(map(tuple, rows)), flags, False), None),)


def formula_request(name, y, x, *others, dates=()):
    others += (None,) * (len(inspect.signature(FORMULAS[name]).parameters) - 2 - len(others))
    values = (None if each is None else (("", "", (((each,),), "", False), None),) for each in others)
    return build_id(), ("formula", (name, (range_fact(y, 0), range_fact(x, 1, dates), *values), ""), None)


def with_key(request, key):
    """A formula's request when its Y and X have just been sent."""
    built_by, (action, (name, arguments, _), facts) = request
    return built_by, (action, (name, (None, None, *arguments[2:]), key), facts)


def dialog_request(y, x, **fields):
    """The last call of a run to a new sheet, which has the cells."""
    facts = range_fact(y, 0), range_fact(x, 1)
    fields |= {"y": facts[0][0][1], "x": facts[1][0][1], "tool": next(iter(TOOL_NAMES))}
    return build_id(), ("run dialog", tuple(fields.items()), (WORKBOOK, *facts))


def steps_of(reply):
    position = 0
    while position < len(reply):
        end = position + 2 + reply[position + 1]
        yield reply[position], reply[position + 2 : end]
        position = end

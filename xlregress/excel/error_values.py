"""Excel's error values, as VBA numbers them."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from xlregress.sheet.values import CellError

COM_ERROR = -2146828288  # CVErr(n) comes through COM as this plus n. A cell's number is never an int.
ERROR_NUMBERS = {
    "#NULL!": 2000,
    "#DIV/0!": 2007,
    "#VALUE!": 2015,
    "#REF!": 2023,
    "#NAME?": 2029,
    "#NUM!": 2036,
    "#N/A": 2042,
    "#GETTING_DATA": 2043,
    "#SPILL!": 2045,
    "#CONNECT!": 2046,
    "#BLOCKED!": 2047,
    "#UNKNOWN!": 2048,
    "#FIELD!": 2049,
    "#CALC!": 2050,
}
_ERROR_CODES = range(-(2**31), COM_ERROR + 2**16)  # with that of a missing argument
_ERRORS = {COM_ERROR + number: CellError(text) for text, number in ERROR_NUMBERS.items()}


def with_errors(rows: Sequence[Sequence[Any]]) -> Sequence[Sequence[Any]]:
    def plain(value: Any) -> Any:
        return _ERRORS.get(value, CellError("#ERROR!")) if type(value) is int and value in _ERROR_CODES else value

    if int not in set(map(type, chain.from_iterable(rows))):
        return rows
    return [list(map(plain, row)) if int in map(type, row) else row for row in rows]

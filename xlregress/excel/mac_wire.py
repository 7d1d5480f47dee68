"""What addin/xlregress.applescript runs: one request on stdin, its reply on stdout. addin/MacWire.bas is its twin.

Both are ASCII words parted by spaces, with only whole numbers in them, which no locale changes or rounds:

    [ ... ]          a list (in requests only)       _    empty
    nHIGH:LOW:POWER  (HIGH + LOW / 2^28) * 2^POWER   b0   false, and b1 true
    tCODE:CODE:...   text, as UTF-16 code units      eN   the error CVErr(N)
"""

import math
import struct
import sys
from collections.abc import Iterable
from typing import Any

from xlregress.excel.error_values import COM_ERROR
from xlregress.support.startup import claim_process

_LOW_PART = 2**28


def from_wire(wire: str) -> list[Any]:
    """The values as they would have come through COM."""
    lists: list[list[Any]] = [[]]
    for word in wire.split():
        if word == "[":
            lists.append([])
        else:
            value = tuple(lists.pop()) if word == "]" else _value(word[0], word[1:])
            lists[-1].append(value)
    return lists[0]


def to_wire(values: Iterable[Any]) -> str:
    return " ".join(map(_word, values))


def _value(kind: str, digits: str) -> Any:
    parts = [int(part) for part in digits.split(":") if part]
    if kind == "n":
        return math.ldexp(parts[0] + parts[1] / _LOW_PART, parts[2])
    if kind == "t":
        return struct.pack(f"<{len(parts)}H", *parts).decode("utf-16-le", "surrogatepass")
    if kind == "e":
        return COM_ERROR + parts[0]
    return bool(parts[0]) if kind == "b" else None


def _word(value: Any) -> str:
    if value is None:
        return "_"
    if isinstance(value, tuple):
        return f"[ {to_wire(value)} ]"
    if isinstance(value, bool):
        return f"b{value:d}"
    if isinstance(value, str):
        units = struct.iter_unpack("<H", value.encode("utf-16-le", "surrogatepass"))
        return "t" + ":".join(str(unit) for (unit,) in units)
    mantissa, exponent = math.frexp(value)
    high, low = divmod(int(mantissa * 2**53), _LOW_PART)
    return f"n{high}:{low}:{exponent - 25}"


if __name__ == "__main__":
    claim_process()  # before numpy loads
    from xlregress.excel.service import answer

    sys.stdout.write(to_wire(answer(*from_wire(sys.stdin.read()))))

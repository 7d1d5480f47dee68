"""What kind of thing each cell holds."""

from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from xlregress.data.block import Line
from xlregress.data.cells.distinct import Texts
from xlregress.data.cells.name_keys import name_key
from xlregress.data.cells.numerals import read_numeral
from xlregress.sheet.values import CellError
from xlregress.support.arrays import Floats, Ints

# Marks that are also answers or ratings, and so are missing only among numbers.
MISSING_AMONG_NUMBERS = {"none", "*", "**", "***", "****", "*****"}
MISSING_MARKS = {
    *MISSING_AMONG_NUMBERS,
    *("na", "n/a", "n.a.", "n.a", "n.d.", "nan", "nat", "<na>", "null", "\\n", "#null!"),
    *("#n/a", "#н/д", "#nv", "#n/d", "#n/b", "#yok"),  # as Excel writes it to a CSV file in each language
    *(".", "..", "...", ":", ": c", ": u", ": z", "?", "(na)", "(d)", "(s)", "(x)"),  # statistical agencies'
}
DASHES = {"-", "--", "---", "–", "—", "−"}  # some mean missing by these, and others zero
TRUTH_WORDS = {
    **dict.fromkeys(["true", "истина", "wahr", "vrai", "verdadero", "verdadeiro"], True),
    **dict.fromkeys(["false", "ложь", "falsch", "faux", "falso"], False),
}


class Kind(IntEnum):
    BLANK = 0
    MISSING = 1
    NUMBER = 2  # also a date, a truth value, or a number kept as text
    TEXT = 3
    ERROR = 4


Kinds = NDArray[np.int8]


@lru_cache(maxsize=4096, typed=True)
def kind_of(value: object) -> Kind:
    if value is None:
        return Kind.BLANK
    if isinstance(value, CellError):
        return Kind.MISSING if value.text.lower() in MISSING_MARKS else Kind.ERROR
    if not isinstance(value, str):
        return Kind.NUMBER
    key = name_key(value)
    if key in ("", '""'):
        return Kind.BLANK
    if key in MISSING_MARKS:
        return Kind.MISSING
    if key.startswith("#") and (key.endswith(("!", "?")) or not key.strip("#")) and len(key) > 2:
        return Kind.ERROR
    return Kind.NUMBER if key in TRUTH_WORDS or read_numeral(value) else Kind.TEXT


def kinds_of(line: Line) -> Kinds:
    kinds = np.full(len(line), Kind.NUMBER, np.int8)
    texts = Texts.at(line.others, line.gaps())
    kinds[texts.rows] = texts.spread(list(map(kind_of, texts.values)), np.int8)
    return kinds


def kinds_at(line: Line, rows: Ints) -> Kinds:
    """Of these cells alone, which spares a look at each of a million names."""
    others = None if line.others is None else line.others[rows]
    return kinds_of(Line(line.numbers[rows], others))


def rough_numbers(line: Line) -> Floats:
    """With numbers kept as text read in any way that they allow. It is enough to find a table's shape by."""
    if line.others is None:
        return line.numbers
    values, texts = line.numbers.copy(), Texts.at(line.others, line.gaps())
    numerals = (read_numeral(text) if isinstance(text, str) else None for text in texts.values)
    readings = [next(iter(each.readings.values())) if each else np.nan for each in numerals]
    values[texts.rows] = texts.spread(readings, float)
    return values

"""Short numbers that stand for what cells hold, and stay the same when Excel or LibreOffice saves them again."""

import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from xlregress.sheet.address import Area
from xlregress.sheet.layout import Column
from xlregress.sheet.values import NOT_AVAILABLE, CellError, Formula
from xlregress.support.arrays import Floats
from xlregress.support.patterns import compiled

Fingerprints = NDArray[np.uint32]  # 0 for a blank cell

# Saving with 15 digits changes the last few of a double's bits, so only 7 digits count.
_DROPPED_BITS = np.uint64(28)
# Where the dropped bits round up. Halves, quarters and whole numbers all lie far from it.
_ROUNDING = np.uint64(0x9E3779B)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_REFERENCE = compiled(r"(?:'(?:[^']|'')+'!|[\w.]+!)?(?:\$[A-Z]+\$\d+|#REF!)")
_TRUTH = compiled(r"\b(TRUE|FALSE)\(\)")
_NUMBER = compiled(r"\d+\.?\d*(?:E[-+]?\d+)?")


def fingerprints(values: Column) -> Fingerprints:
    if isinstance(values, np.ndarray):
        return _of_numbers(values.astype(float, copy=False))
    words = {at: each for at, each in enumerate(values) if each is None or isinstance(each, str | CellError | Formula)}
    found = _of_numbers(np.array([0 if at in words else each for at, each in enumerate(values)], float))
    found[list(words)] = [_of_word(each) for each in words.values()]
    return found


def scrambled(numbers: NDArray[np.uint64]) -> Fingerprints:
    """Never 0, and with no pattern left that could make two different sums of them equal."""
    half = np.uint64(32)
    mixed = numbers * _MULTIPLIER
    mixed ^= mixed >> half
    mixed *= _MULTIPLIER
    mixed >>= half
    return mixed.astype(np.uint32) | np.uint32(1)


def _of_numbers(numbers: Floats) -> Fingerprints:
    bits = (numbers + 0.0).view(np.uint64)  # adding 0 turns -0 into 0
    found = scrambled(((bits + _ROUNDING) >> _DROPPED_BITS) + np.uint64(1))
    found[~np.isfinite(numbers)] = _of_word(NOT_AVAILABLE)
    return found


def _of_word(value: str | CellError | Formula | None) -> int:
    if value is None or value == "":
        return 0
    if isinstance(value, Formula):
        return _of_formula(value.text, value.areas)
    return _of_text(f"'{value[:1000]}" if isinstance(value, str) else value.text)


@lru_cache(maxsize=256)
def _of_formula(text: str, areas: tuple[Area, ...]) -> int:
    """Excel changes the references when rows are inserted or sheets renamed, and spells numbers in its own way."""
    text = text.format(*("@:@" if area.height * area.width > 1 else "@" for area in areas)).upper()
    text = _TRUTH.sub(r"\1", _REFERENCE.sub("@", text))
    return _of_text("=" + _NUMBER.sub(lambda number: f"{float(number[0]):.6g}", text))


def _of_text(text: str) -> int:
    # Line breaks and other control characters do not come back from every program as they were written.
    return zlib.crc32("".join(filter(str.isprintable, text)).replace(" ", "").encode()) | 1

"""How much room text takes, in the widths of a digit, which is how a sheet measures its columns."""

import re
import textwrap
from functools import lru_cache
from itertools import accumulate, pairwise

BOLD = 1.06  # times as wide
_TIMES_TEN, _UNBROKEN = " × 10^", "\xa0×\xa010^"  # no line breaks within a number
_WIDTHS = (
    dict.fromkeys(" \xa0.,:;'|!ijlI", 0.5) | dict.fromkeys("ftr()[]-/", 0.68) | dict.fromkeys("mwMW%&@жмфшщыю", 1.6)
)


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    return sum(_WIDTHS.get(each) or (2 if each >= "\u2e80" else 1.2 if each.isupper() else 1.01) for each in text)


def wrapped(paragraph: str, room: float, indent: str = "  ") -> list[str]:
    """Lines that fit the room. Those after the first are indented."""
    letters, paragraph = int(room * 1.2), paragraph.replace(_TIMES_TEN, _UNBROKEN)
    while True:
        has_long_word = any(len(word) > letters for word in paragraph.split())
        lines = textwrap.wrap(paragraph, letters, subsequent_indent=indent, break_on_hyphens=has_long_word)
        widest = max(map(text_width, lines), default=0)
        if widest <= room or letters <= len(indent) + 2:
            return [line.replace(_UNBROKEN, _TIMES_TEN) for line in lines]
        letters = max(min(letters - 1, int(letters * room / widest) + 1), len(indent) + 2)


def equation_lines(equation: str, room: float) -> list[str]:
    """A line breaks before a sign, and inside brackets only if they are too long for any line."""
    lines: list[str] = []
    for part in _unbroken_parts(re.split(r" (?=[-+] )", equation), room - text_width("  ")):
        if lines and text_width(longer := f"{lines[-1]} {part}") <= room:
            lines[-1] = longer
        else:
            lines += wrapped(f"  {part}" if lines else part, room)
    return lines


def _unbroken_parts(pieces: list[str], room: float) -> list[str]:
    """The pieces, parted at their outermost signs, and so on inwards until each part fits."""
    if len(pieces) == 1 or text_width(" ".join(pieces)) <= room:
        return [" ".join(pieces)]
    depths = list(accumulate(sum(map(each.count, "([")) - sum(map(each.count, ")]")) for each in pieces[:-1]))
    outermost = min(depths)
    edges = [0, *(at for at, depth in enumerate(depths, 1) if depth == outermost), len(pieces)]
    return [part for start, end in pairwise(edges) for part in _unbroken_parts(pieces[start:end], room)]


def shortened(text: str, room: float) -> str:
    """It keeps both ends, since names that are alike often differ at the last."""
    if text_width(text) > room and (by_words := _without_middle_words(text.split(), room)):
        return by_words
    kept = min(len(text), int(2 * room))
    short = text
    while text_width(short) > room and kept > 4:
        kept -= 1
        short = f"{text[: kept - kept // 3].rstrip()}…{text[-(kept // 3) :].lstrip()}"
    return short


def _without_middle_words(words: list[str], room: float) -> str | None:
    """The start has two thirds of the room. None if whole words would leave much of it unused."""
    first = _fitting(words, 2 * room / 3)
    start = f"{' '.join(words[:first])} … "
    last = _fitting(words[first:][::-1], room - text_width(start))
    short = start + " ".join(words[len(words) - last :])
    return short if first and last and text_width(short) > room / 2 else None


def _fitting(words: list[str], room: float) -> int:
    """How many of the first."""
    return sum(width - text_width(" ") <= room for width in accumulate(text_width(f"{each} ") for each in words))

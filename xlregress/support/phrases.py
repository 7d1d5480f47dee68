"""Pieces of the sentences in notes and messages."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

MOST_LISTED = 8
LEAST_PLAIN, MOST_PLAIN = 1e-4, 1e15  # numbers beyond these are written with an exponent
_SCALES = {6: "million", 9: "billion", 12: "trillion"}


def listed(items: Iterable[object], joiner: str = "and", most: int = MOST_LISTED) -> str:
    """ "a, b and c", cut short after a few."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def amount(value: float, digits: int = 3) -> str:
    """As prose has it: "0.0042", "12,300" or "2.4 million". The tiny and the vast are as a sheet has them."""
    if not value or not math.isfinite(value):
        return f"{value + 0.0:g}"
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    power, rounded = int(exponent), float(f"{mantissa}e{exponent}")
    if not LEAST_PLAIN <= abs(rounded) < MOST_PLAIN:
        return f"{float(mantissa):.{digits}g}E{power:+03d}"
    if scale := _SCALES.get(power // 3 * 3):
        return f"{rounded / 10 ** (power // 3 * 3):.{max(digits, 3)}g} {scale}"
    text = f"{rounded:,.{max(digits - 1 - power, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def within_error(values: Sequence[float], error: float) -> list[str]:
    """An estimate and its limits in one notation, rounded as in a table: to the second digit of its standard error."""
    size = max(abs(values[0]), error)
    if not 1e-9 * size < error < math.inf or not all(map(math.isfinite, values)):
        return [amount(each, 4) for each in values]
    place, power = _power(error) - 1, _power(size)
    if not LEAST_PLAIN <= size < MOST_PLAIN:
        return [f"{each:.{max(_power(each or size) - place, 1)}E}" for each in values]
    if (scale := power // 3 * 3) in _SCALES and place >= scale - 4:
        decimals = max(scale - place, 0)
        return [f"{round(each, -place) / 10**scale:,.{decimals}f} {_SCALES[scale]}" for each in values]
    return [f"{round(each, -place) if place >= 4 else each:,.{max(-place, 0)}f}" for each in values]


def _power(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def justified_digits(value: float, margin: float) -> int:
    """Two to four, down to about a tenth of the margin of error."""
    if not value or not 0 < margin < math.inf:
        return 4
    return min(max(_power(value) - _power(margin) + 2, 2), 4)


def share(fraction: float) -> str:
    """A percentage that rounding cannot make all or nothing."""
    if 0.999 < fraction < 1:
        return "over 99.9%"
    return "under 0.1%" if 0 < fraction < 0.001 else f"{fraction:.1%}"


def p_phrase(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{2 if p_value >= 0.1 else 3}f}"


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def runs_of(numbers: Iterable[int]) -> Iterator[range]:
    """Ascending numbers, as stretches of neighbours."""
    start = stop = 0
    for number in numbers:
        if number != stop:
            if stop > start:
                yield range(start, stop)
            start = number
        stop = number + 1
    if stop > start:
        yield range(start, stop)


def numbered(noun: str, numbers: Sequence[int]) -> str:
    """ "row 4" or "rows 4, 7 and 9-12", from ascending numbers."""
    runs = list(islice(runs_of(numbers), MOST_LISTED))
    if more := len(numbers) - sum(map(len, runs)):
        return f"{noun}s {', '.join(map(_run, runs))} and {more:,} more"
    return f"{noun}{'s' if len(numbers) > 1 else ''} {listed(map(_run, runs))}"


def row_list(numbers: Sequence[int]) -> str:
    """ "4,7,9-12", as `--exclude` takes them, from ascending numbers."""
    return ",".join(map(_run, runs_of(numbers)))


def quote(text: object) -> str:
    shown = " ".join(str(text).split())
    return f'"{shown if len(shown) <= 60 else shown[:57] + "..."}"'


def printable(text: str) -> str:
    """A label cannot move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """ " Did you mean …?" if one of the choices is close, and "" otherwise."""
    from difflib import get_close_matches

    by_lower_case = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), by_lower_case, n=1)
    return f" Did you mean {quote(by_lower_case[nearest[0]])}?" if nearest else ""


def _run(run: range) -> str:
    return str(run.start) if len(run) == 1 else f"{run.start}-{run[-1]}"

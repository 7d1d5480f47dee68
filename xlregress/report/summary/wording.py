"""The summary's title, and its sentences and equation in the few digits that a reader needs."""

import re
from collections.abc import Iterable, Mapping, Sequence

from xlregress.analyses.run import Analysis
from xlregress.estimators.base import EQUATION_DIGITS as FULL_DIGITS
from xlregress.report.precision import written_out
from xlregress.report.summary.answers import with_answers
from xlregress.sheet.lettering import shortened, text_width
from xlregress.support.patterns import compiled
from xlregress.support.phrases import counted, listed

EQUATION_DIGITS, KNOT_DIGITS, MOST_X_NAMED = 4, 7, 20
MOST_TYPED_DIGITS = 6  # a number with no more may be the user's own, and stays as it is
TITLE_LETTERS = 0.69  # how many fit, for each letter of plain text
_ON_A_SLOPE = compiled(r"\b(higher|lower|as high) (where|for)\b|^As (?=.* grows)|^The table has further")
_NUMBER = compiled(r"(?<![\w.])\d+(?:\.\d+)?(?:e[-+]\d+)?\b")


def title(analysis: Analysis, room: float) -> str:
    """Such as "Ridge regression of Y" or "Regression of Y: MARS". Only the name of Y is ever cut short."""
    kind, comma, how = analysis.estimator.title.partition(",")
    start, end = f"{kind} of ", comma + how
    if not kind.endswith("regression"):
        start, end = "Regression of ", end if kind == "Least squares" else f": {kind}{end}"
    return start + shortened(analysis.design.y_name, TITLE_LETTERS * room - text_width(start + end)) + end


def subtitle(analysis: Analysis, room: float) -> str:
    names, used = analysis.design.term_names, counted(analysis.fit.observations, analysis.sample.noun)
    lines = [f"On {listed(names, most=most) or 'a constant'}, from {used}." for most in range(MOST_X_NAMED, 0, -1)]
    return next((each for each in lines if text_width(each) <= room), shortened(lines[-1], room))


def findings(analysis: Analysis) -> list[str]:
    return with_answers(analysis, in_plain_numbers(analysis.reading))


def in_plain_numbers(sentences: Iterable[str]) -> list[str]:
    """A number after a flag stays as it must be typed, and one in quotes as it was."""
    return [each if re.search(r'--|["“]\d', each) else written_out(each) for each in sentences]


def equations(analysis: Analysis) -> list[str]:
    """In few digits. An equation has more than its usual ones where terms cancel, and then keeps as many more."""
    equation, names = analysis.equation or "", [*analysis.fitted.term_names, analysis.design.y_name]
    long_numbers = (each for each in _NUMBER.findall(equation) if _digits_in(each) > FULL_DIGITS)
    longest = max((_digits_in(each) for each in long_numbers if not _is_in(each, names)), default=0)
    digits = EQUATION_DIGITS + max(longest - FULL_DIGITS, 0)

    def shown(found: re.Match[str]) -> str:
        if _digits_in(found[0]) <= MOST_TYPED_DIGITS or _is_in(found[0], names):
            return found[0]
        value = float(f"{float(found[0]):.{digits}g}")
        return f"{value:,.0f}" if 10 ** (digits - 1) <= value < 1e13 else f"{value:,.{digits}G}"

    rounded = with_short_knots(analysis, _NUMBER.sub(shown, equation))
    return [rounded] if any("; " in name for name in (*names, *analysis.design.names)) else rounded.split("; ")


def with_short_knots(analysis: Analysis, text: str) -> str:
    """A term may be named for a value of X, which has all of a double's digits if it was computed."""

    def shown(found: re.Match[str]) -> str:
        is_knot = "." in found[0] and _digits_in(found[0]) > FULL_DIGITS + 1 and _is_in(found[0], terms)
        return f"{float(found[0]):.{KNOT_DIGITS}G}" if is_knot and not _is_in(found[0], columns) else found[0]

    terms, columns = analysis.fitted.term_names, analysis.design.names
    return _NUMBER.sub(shown, text)


def is_on_a_slope(sentence: str) -> bool:
    """The coefficients or charts show it too. Any other sentence may be a caution."""
    return bool(_ON_A_SLOPE.search(sentence))


def least_needed(paragraphs: Sequence[str], clarities: Mapping[tuple[str, str], float]) -> int:
    """The place of the least clear on a slope, which the table shows too, or else of the middle one.

    Cautions stand last, and the table cannot be read without its base levels.
    """
    slopes = {at: found for at, each in enumerate(paragraphs) if (found := _ON_A_SLOPE.search(each))}

    def clarity(at: int) -> float:
        change = paragraphs[at][slopes[at].end() :].partition(" than ")[0]
        meant = [(subject, name) for subject, name in clarities if subject in paragraphs[at] and name in change]
        return clarities[max(meant, key=lambda words: len(words[1]))] if meant else 0

    if len(slopes) > 1:
        return min(reversed(slopes), key=clarity)
    others = [at for at, each in enumerate(paragraphs) if "base level" not in each] or range(len(paragraphs))
    return others[len(others) // 2]


def _is_in(number: str, names: Iterable[str]) -> bool:
    return any(number in name for name in names)


def _digits_in(number: str) -> int:
    return len(number.partition("e")[0].replace(".", "").lstrip("0"))

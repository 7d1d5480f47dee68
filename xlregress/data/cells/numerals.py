"""Numbers and dates that were typed as text, such as `1 234,5`, `$1,200`, `12%`, `(300)`, `1.2M` or `31/01/2024`."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

from xlregress.data.cells.moments import read_moment
from xlregress.support.patterns import compiled

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₽₹₩₺₴₪฿]|USD|EUR|GBP|CHF|RUB|руб\.?|zł|Kč|kr\.?|円|元)"
_DRESSED = compiled(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY}|%)? ?(?P<inner_sign>-?)(?P<open>\()? ?(?P<inner>{_CURRENCY})? ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d{1,3})?"
    r"(?P<scale> ?(?i:k|[mbt]n?))?"
    rf" ?(?P<after>{_CURRENCY}|%)?(?(open) ?\))(?P<last_sign>-?)"
)
# Groups of three digits, or India's of two, before the decimal mark.
_DIGITS = {
    mark: compiled(rf"(\d*|[1-9]\d{{0,2}}([{group}' ])(?:\d{{3}}\2)*\d{{3}}|[1-9]\d?{india})(?:\{mark}(\d*))?")
    for mark, group, india in ((".", ",", r"(?:,\d\d)+,\d{3}"), (",", ".", "(?!)"))
}
# Digits give no clue to a code page, and in that of Central Europe the byte of £ is Ł.
_PLAIN_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'", "Ł": "£"})
_ACCOUNTING_ZERO = compiled(rf"(?P<before>{_CURRENCY}) *[-—]|[-—] *(?P<after>{_CURRENCY})")
_SCALES = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "t": 12, "tn": 12}
_SCALES_WITHOUT_CURRENCY = ("k", "K", "M", "B", "T", "mn", "bn", " mn", " bn")  # 5m and 300 K are measurements
_DOTTED_MONTH = compiled(r" *(?:0[1-9]|1[0-2])\.(?:19|20)\d\d *")


class Numeral(NamedTuple):
    """`readings` has the value under each convention that the text allows.

    A number's conventions are the decimal marks, and a date's are the orders "dmy" and "mdy".
    """

    readings: dict[str, float]
    unit: str = ""  # "%", a currency, "date" or "time"
    offset: float | None = None  # of a timestamp's zone, in days


def read_numeral(text: str, date_1904: bool = False) -> Numeral | None:
    if len(text) > 64:
        return None
    if not re.search(r"\d", text):
        zero = _ACCOUNTING_ZERO.fullmatch(text.strip().translate(_PLAIN_SIGNS))
        return Numeral({".": 0.0, ",": 0.0}, zero["before"] or zero["after"]) if zero else None
    # NFKC would turn 10² into 102.
    if not text.isascii() and any(unicodedata.category(letter) == "No" for letter in text):
        return None
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS).strip(" \t\r\n\u200b\ufeff").removeprefix("'")
    if number := _number(text):
        return number
    moment = read_moment(text.lower(), date_1904)
    return Numeral(moment.readings, "date" if moment.has_day else "time", moment.offset) if moment else None


def are_dotted_months(texts: Collection[str]) -> bool:
    """Such as 03.2024. One of them alone could be a number, but a number has no 0 in front."""
    return all(map(_DOTTED_MONTH.fullmatch, texts)) and any(text.strip().startswith("0") for text in texts)


def proven_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some of these numbers leave no doubt of."""
    numerals = filter(None, map(read_numeral, texts))
    return {mark for each in numerals if len(each.readings) == 1 for mark in each.readings} & {".", ","}


def _number(text: str) -> Numeral | None:
    match = _DRESSED.fullmatch(text)
    if not match or match["digits"] == "000":  # a row of units, as in $000
        return None
    units = [unit for unit in match.group("before", "inner", "after") if unit]
    signs = [sign for sign in match.group("sign", "inner_sign", "open", "last_sign") if sign]
    if len(units) > 1 or len(signs) > 1:
        return None
    unit = "".join(units)
    exponent = int((match["exponent"] or "e0")[1:]) - (2 if unit == "%" else 0)
    if scale := match["scale"]:
        if unit == "%" or not (unit or scale in _SCALES_WITHOUT_CURRENCY):
            return None
        exponent += _SCALES[scale.strip().lower()]
    readings = {}
    for mark, pattern in _DIGITS.items():
        if digits := pattern.fullmatch(match["digits"]):
            whole = re.sub(r"\D", "", digits[1])
            readings[mark] = float(f"{'-' if signs and signs != ['+'] else ''}{whole}.{digits[3] or 0}e{exponent}")
    if unit in ("$", "£", "¥") and not match["after"] and "," in match["digits"] and len(readings) == 2:
        del readings[","]  # where these signs come first, $1,200 is never 1.2
    return Numeral(readings, unit) if readings else None

"""How many digits to show: those that an estimate's error justifies, and otherwise about four."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from xlregress.estimators.section import Columns
from xlregress.sheet.layout import Formats
from xlregress.sheet.number_formats import NumberFormat
from xlregress.sheet.values import Formula
from xlregress.support.arrays import Floats
from xlregress.support.patterns import compiled

DIGITS, ERROR_DIGITS, MOST_DECIMALS = 4, 2, 6
MOST_ROWS_APART, MOST_ROWS_SEEN = 200, 2000  # for a format in each row; and to judge a column by
_ESTIMATES = ("coefficient", "effect", "estimate")
_LIKE_AN_ESTIMATE = (*_ESTIMATES, "standard_error", "lower", "upper", "with_all_rows", "change")
_LIKE_A_PREDICTION = compiled(r"predicted|actual|observed|x|(\w+_)?(lower|upper)")
_RATIO = compiled(r"(odds|rate)_ratio(_lower|_upper)?")
_BY_KEY = (
    (compiled(r"(.*_)?(p_value|p)|significance_f"), NumberFormat("p-value", 3)),
    (compiled(r"row|step|size|lag|observation"), NumberFormat("plain")),
    (compiled(r"(cv_)?accuracy|share(_.*)?"), NumberFormat("percent", 1)),
    (
        compiled(r"t_stat|f|chi_square|[ab]ic|vif|cp|skewness|kurtosis|(.*studentized|standard)_residual"),
        NumberFormat("fixed", 2),
    ),
    (
        compiled(r".*r_square.*|(.*_)?r|.*correlation.*|auc|leverage|beta|dffits|.*probabilit.*"),
        NumberFormat("fixed", 3),
    ),
)


def table_formats(columns: Columns) -> dict[str, Formats]:
    """None for a column that has no numbers."""
    numbers = {key: numbers_in(values) for key, values in columns.items()}
    # Rows that have names, such as terms, may each be in units of their own.
    first = next(iter(columns.values()))
    rows_differ = 0 < len(first) <= MOST_ROWS_APART and isinstance(first[0], str) and "row" not in columns
    formats = {key: column_format(key, values, rows_differ) for key, values in numbers.items()}
    estimate = next((numbers[key] for key in _ESTIMATES if key in numbers), None)
    if estimate is not None and "standard_error" in numbers and len(first) <= MOST_ROWS_APART:
        for key in formats.keys() & set(_LIKE_AN_ESTIMATE):
            if formats[key]:
                formats[key] = list(map(estimate_format, estimate, numbers["standard_error"], numbers[key]))
    elif "r" in numbers:
        formats |= dict.fromkeys(formats.keys() & {"lower", "upper"}, formats["r"])
    elif formats.get("predicted") or (formats.get("x") and "lower" in formats):
        alike = [key for key in formats if formats[key] and _LIKE_A_PREDICTION.fullmatch(key)]
        formats |= dict.fromkeys(alike, _four_digits(np.concatenate([numbers[key] for key in alike])))
    if len(first) <= MOST_ROWS_APART:
        ratios = list(filter(_RATIO.fullmatch, numbers))
        for key in ratios + [end for end in ("lower", "upper") if end in numbers and ratios and estimate is None]:
            formats[key] = formats[key] and list(map(_ratio_format, numbers[key]))
    return formats


def numbers_in(values: Sequence[Any] | np.ndarray) -> Floats:
    """NaN for all else. Of a long column, only some rows and its extremes."""
    if not (isinstance(values, np.ndarray) and values.dtype.kind == "f"):
        cells = (each.value if isinstance(each, Formula) else each for each in values[:MOST_ROWS_SEEN])
        return np.array([each if isinstance(each, float | int | np.number) else np.nan for each in cells], float)
    if len(values) <= MOST_ROWS_SEEN:
        return values
    return np.append(values[:: len(values) // MOST_ROWS_SEEN + 1], [np.fmin.reduce(values), np.fmax.reduce(values)])


def column_format(key: str, values: Floats, rows_differ: bool = False) -> Formats:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    common = common_format(key, values)
    has_odd_zero = common and common.kind == "scientific" and (values == 0).any()
    if rows_differ and len(sizes) and (sizes.max() > 100 * sizes.min() or has_odd_zero):
        return [value_format(key, value) for value in values.tolist()]
    return common


def common_format(key: str, values: Floats) -> NumberFormat | None:
    if not len(finite := values[np.isfinite(values)]):
        return None
    if key == "time":  # often years
        return given_format(finite)
    known = next((number_format for pattern, number_format in _BY_KEY if pattern.fullmatch(key)), None)
    return known if known and np.abs(finite).max() < 1e7 else _four_digits(finite)


def value_format(key: str, value: Any) -> NumberFormat | None:
    return common_format(key, numbers_in([value]))


def given_format(values: Floats) -> NumberFormat | None:
    """For the user's own numbers, which keep the decimals that they were typed with, and years their look."""
    if not len(finite := values[np.isfinite(values)]):
        return None
    largest = float(np.abs(finite).max())
    decimals = next((each for each in range(MOST_DECIMALS + 1) if (finite.round(each) == finite).all()), None)
    if decimals is None or largest >= 10 ** (12 - decimals):
        return _four_digits(finite)
    are_years = not decimals and finite.min() >= 1500 and largest <= 2200
    return NumberFormat("plain" if are_years else "fixed", decimals)


def date_format(values: Floats) -> NumberFormat | None:
    finite = values[np.isfinite(values)]
    if not len(finite) or finite.min() < 61 or finite.max() > 2_900_000:
        return given_format(values)
    return NumberFormat("date", int((finite % 1).any()))


def estimate_format(estimate: float, error: float, value: float) -> NumberFormat | None:
    """For a value in the row of an estimate: to the place of the second digit of its error."""
    if not math.isfinite(value):
        return None
    if not 0 < error < math.inf:
        return value_format("", value)
    place = _exponent(error) - ERROR_DIGITS + 1
    size = max(abs(estimate), error)
    return _in_large_units(size, place) or _to_place(size, place, abs(value) or size)


def _ratio_format(ratio: float) -> NumberFormat | None:
    """Near 1, what counts is the distance from it."""
    if 0 < abs(ratio - 1) < 0.1:
        return NumberFormat("fixed", min(max(1 - _exponent(abs(ratio - 1)), 3), 8))
    return NumberFormat("fixed", 3) if 0.1 <= ratio < 10 else value_format("", ratio)


def within(number_format: NumberFormat | None, values: Floats, room: int) -> NumberFormat | None:
    """The same, or a shorter one, since a number that is too long for its column shows as ####."""
    if not number_format or not len(finite := values[np.isfinite(values)]):
        return number_format
    ends = float(finite.min()), float(finite.max())
    size = max(map(abs, ends))
    fewer = range(number_format.decimals, -1, -1)
    shorter = [number_format._replace(decimals=each) for each in fewer if size >= 10 ** (2 - each)]
    if 1e6 <= size < 1e15:
        unit = NumberFormat("millions" if size < 1e9 else "billions")
        shorter += [unit._replace(decimals=each) for each in (2, 1, 0)]
    shorter += [NumberFormat("scientific", each) for each in (3, 2, 1)]
    return next((each for each in (number_format, *shorter) if all(len(each.text(v)) <= room for v in ends)), None)


def written_out(text: str) -> str:
    """With 279,146,600 for 2.791466e+08."""
    return re.sub(r"(?<![\w.])\d(\.\d+)?e\+(0\d|1[0-2])\b", lambda found: f"{float(found[0]):,.0f}", text)


def _four_digits(values: Floats) -> NumberFormat:
    """Four digits of a typical value, and enough to tell the values apart."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(sizes) or (sizes.max() < 1e13 and not (sizes % 1).any()):
        return NumberFormat()
    # What is far smaller than the largest is often only rounding.
    typical = float(max(np.median(sizes), sizes.max() / 1000))
    place = _exponent(typical) - DIGITS + (2 if typical < 0.1 else 1)
    if (spread := float(np.ptp(values[np.isfinite(values)]))) > 1e-9 * typical:
        place = min(place, _exponent(spread) - 1)
    return _in_large_units(float(sizes.max()), place) or _to_place(float(sizes.max()), place, typical)


def _in_large_units(size: float, place: int) -> NumberFormat | None:
    """Where the last four digits or more do not count."""
    if place < 4 or size >= 1e15:
        return None
    return NumberFormat("millions", max(6 - place, 0)) if place < 7 else NumberFormat("billions", max(9 - place, 0))


def _to_place(size: float, place: int, value: float) -> NumberFormat:
    """`place` is the power of ten of the last digit that counts."""
    if size >= 1e13 or (place < -MOST_DECIMALS and size < 1e-3):
        return NumberFormat("scientific", min(max(_exponent(value) - place, 1), 8))
    return NumberFormat("fixed", min(max(-place, 0), 10))


def _exponent(size: float) -> int:
    return math.floor(math.log10(size))

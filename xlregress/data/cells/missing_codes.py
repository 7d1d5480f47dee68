"""Numbers such as 999, -99.99 or -1 that may stand for a missing value."""

import numpy as np

from xlregress.support.arrays import Floats
from xlregress.support.patterns import compiled

_NINES = {float("9" * whole + "." + "9" * decimals) for whole in range(1, 11) for decimals in range(4)}
_LIKE_NINES = {float(text) for n in range(2, 8) for text in ("9" * n + "8", "9" * n + "7", "8" * n, "7" * n)}
_CODES = {-value for value in _NINES | _LIKE_NINES} | {value for value in _NINES | _LIKE_NINES if value > 90}
_KINDRED = compiled(r"-?(?:9+[6-8]|8+|7+)")  # surveys use 98 and 97 beside 99
CHANCE = 2e-6  # that a real value both lies so far out and is all nines
CHANCE_OF_MINUS_ONE = 0.01  # that a column's only value below 0 is exactly that
LOWEST = 5  # so many values show how closely they lie at a column's low end


def likely_codes(values: Floats) -> list[float]:
    """The column's highest or lowest values, if they are spelled as codes are and lie apart from the rest."""
    ends = (float(np.fmax.reduce(values)), float(np.fmin.reduce(values)))
    nines = [end for end in dict.fromkeys(ends) if end in _CODES]
    if nines and (far := _far_off(nines, values)):
        return far
    return [-1.0] if ends[-1] == -1 and _minus_one_is_a_code(values) else []


def _minus_one_is_a_code(values: Floats) -> bool:
    """Not where it is one step of a scale or a design, such as -1, 0, 1, or the tail of numbers that cross 0."""
    rest = np.sort(values[values > -1])
    levels = np.unique(rest)
    if len(rest) < LOWEST or rest[0] < 0 or (levels > 0).sum() < 3:
        return False
    gap, step, spacing = rest[0] + 1, np.diff(levels).min(), np.diff(rest[:LOWEST]).mean()
    count = min((values == -1).sum(), 2)
    steps = 1.5 if count > 1 or not spacing else 3  # a scale from 1 lacks only 0, but so may a few counts by chance
    is_apart = rest[0] > 0 and gap > max(steps * step, 3 * spacing, rest.std())
    chance = (step / max(gap, spacing)) ** count
    return bool(is_apart or chance < CHANCE_OF_MINUS_ONE)


def _far_off(codes: list[float], values: Floats) -> list[float]:
    rest = values[~np.isnan(values) & ~np.isin(values, codes)]
    for extreme, code in ((np.max, max(codes)), (np.min, min(codes))):
        while len(rest) and _is_kindred(value := float(extreme(rest)), code):
            codes.append(value)
            rest = rest[rest != value]
    if len(rest) < 3:
        return []
    gaps = {code: max(code - rest.max(), rest.min() - code) for code in codes}
    far = [code for code, gap in gaps.items() if gap > max(1.5 * np.ptp(rest), abs(code) / 4)]
    return far if any(_chance(code, int((values == code).sum()), rest) < CHANCE for code in far) else []


def _is_kindred(value: float, code: float) -> bool:
    return 0.7 < value / code < 1 and bool(_KINDRED.fullmatch(f"{value:.15g}"))


def _chance(code: float, count: int, rest: Floats) -> float:
    """The tail of Student's t on a logarithmic scale, so that skewed data raise no alarm."""
    logs, df = np.arcsinh(rest), len(rest) - 1
    t = (np.arcsinh(code) - logs.mean()) / max(logs.std(ddof=1), 0.05)
    digits = sum(map(str.isdigit, f"{code:.15g}"))
    return float((1 + t * t / df) ** (-df / 2) * 0.1 ** min(digits * count, 100)) / 10

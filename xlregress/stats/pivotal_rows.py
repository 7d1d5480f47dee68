"""The row on which a coefficient most depends, if the fit would say something else without it."""

from typing import NamedTuple

import numpy as np

from xlregress.support.arrays import Floats, Ints, Mask

SEVERAL = 3  # standard errors
MOST_CANDIDATES = 200


class PivotalRow(NamedTuple):
    row: int
    term: int
    without: float  # the coefficient if the row were left out
    reverses: bool  # the sign of a slope


def most_influential(influence: Floats) -> Ints:
    if len(influence) <= MOST_CANDIDATES:
        return np.arange(len(influence))
    # So many rows have at least this much, so the others need no sorting.
    floor = np.sort(np.nan_to_num(influence[: 100 * MOST_CANDIDATES]))[-MOST_CANDIDATES]
    rows = (~(influence < floor)).nonzero()[0]
    return rows[np.argpartition(np.nan_to_num(influence[rows]), -MOST_CANDIDATES)[-MOST_CANDIDATES:]]


def find_pivotal(
    rows: Ints, coefficients: Floats, is_slope: Mask, changes: Floats, errors: Floats, least: float = SEVERAL
) -> PivotalRow | None:
    """`changes` [term, row] are what each of these rows adds to the coefficients, and `errors` their yardsticks.

    Any row can tip a slope that is next to 0, so a reversal counts only if the change is above one error.
    """
    sizes = np.abs(changes) / np.where(errors > 0, errors, np.inf)
    without = coefficients[:, None] - changes
    reverses = (coefficients[:, None] * without < 0) & (np.abs(without) > 1e-9 * np.abs(changes)) & (sizes > 1)
    reverses &= is_slope[:, None]
    is_pivotal = reverses | (sizes > max(SEVERAL, least))
    if not is_pivotal.any():
        return None
    at = int(np.where(is_pivotal, sizes, 0).max(axis=0).argmax())
    # Of that row's effects, one on a slope says more than one on the intercept.
    terms = is_pivotal[:, at].nonzero()[0].tolist()
    term = max(terms, key=lambda each: (reverses[each, at], is_slope[each], sizes[each, at]))
    return PivotalRow(int(rows[at]), term, float(without[term, at]), bool(reverses[term, at]))

"""The quickest way to a `Solution` that keeps its digits."""

from collections.abc import Sequence

import numpy as np

from xlregress.stats.exact.cholesky_twice import cholesky_twice
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.exact.gram import exact_gram, near_gram, plain_gram, quick_gram
from xlregress.stats.exact.solution import PLAIN_CANCELLATION, Solution
from xlregress.stats.exact.stages import HARMLESS_CANCELLATION, in_stages
from xlregress.stats.exact.sweep import sweep
from xlregress.stats.exact.triangles import unit_inverse_factor
from xlregress.support.arrays import Floats

# In columns, with Y and the constant.
QUICK_SWEEP, WIDEST_SWEEP = 12, 40
LONG_TABLE, VERY_LONG_TABLE, PILOT_ROWS = 4000, 50_000, 500


def solve(columns: Sequence[DoubleDouble], constant: bool) -> Solution:
    """With `constant`, the first column is the constant's, and is always kept."""
    rows = len(columns[0].high)
    if len(columns) > WIDEST_SWEEP:
        gram = plain_gram(columns)
        solution = cholesky_twice(near_gram(columns), rows) if _most_cancel(gram) else None
        return solution or in_stages(columns, constant, gram)
    if rows >= LONG_TABLE and _looks_easy(columns) and (solution := cholesky_twice(quick_gram(columns), rows)):
        return solution
    if len(columns) > QUICK_SWEEP and (solution := cholesky_twice(near_gram(columns), rows)):
        return solution
    return sweep(exact_gram(columns), constant)


def _most_cancel(gram: Floats) -> bool:
    """Whether no column is redundant, but most would need the slow sums of a stage."""
    try:
        residuals = np.linalg.cholesky(gram).diagonal()
    except np.linalg.LinAlgError:
        return False
    return bool((np.sqrt(gram.diagonal()) > HARMLESS_CANCELLATION * residuals).mean() > 0.5)


def _looks_easy(columns: Sequence[DoubleDouble]) -> bool:
    """From a few scattered rows. It only spares a pass that would be declined."""
    if len(columns[0].high) < VERY_LONG_TABLE:
        return True
    rows = np.arange(PILOT_ROWS) ** 3 % len(columns[0].high)
    return solve_roughly([column.take(rows) for column in columns]) is not None


def solve_roughly(columns: Sequence[DoubleDouble]) -> Solution | None:
    """In plain doubles, to about ten digits, unless the columns cancel too much for that."""
    gram = plain_gram(columns)
    norms = np.sqrt(gram.diagonal())
    if not norms.all() or (directions := unit_inverse_factor(gram)) is None:
        return None
    remaining = np.einsum("ij,ij->j", directions, gram @ directions)
    if not (norms @ np.abs(directions) < PLAIN_CANCELLATION * np.sqrt(remaining.clip(min=0))).all():
        return None
    loadings = np.triu(directions.T @ gram) / np.sqrt(remaining)[:, None]
    return Solution(list(range(len(norms) - 1)), DoubleDouble(directions), remaining, loadings[:-1], norms)

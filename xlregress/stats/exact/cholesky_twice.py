"""One pass over the rows, for designs that are far from redundant. It declines unless it kept every digit."""

import math

import numpy as np

from xlregress.stats.exact.double_double import DoubleDouble, matmul, power_of_two_above, two_sum
from xlregress.stats.exact.gram import NearGram
from xlregress.stats.exact.solution import Solution
from xlregress.stats.exact.triangles import unit_inverse_factor


def cholesky_twice(gram: NearGram, rows: int) -> Solution | None:
    """A rough factor W makes WᵀGW nearly the identity; formed accurately, that is safe to factor again."""
    scales = power_of_two_above(np.sqrt(gram.products.high.diagonal()))
    products = gram.products.scaled(1 / scales / scales[:, None])
    norms = np.sqrt(products.high.diagonal())
    rough = unit_inverse_factor(products.high)
    if rough is None:
        return None
    # Rounding moves the equilibrated matrix by 1e-16, so beyond this the first factor means nothing.
    if not np.abs(rough * norms[:, None] / norms).max() < 1e8:
        return None
    projected = matmul(DoubleDouble(rough.T), products)
    inner = matmul(projected, DoubleDouble(rough)).high
    polish = unit_inverse_factor(inner)
    if polish is None:
        return None
    remaining = np.einsum("ij,ij->j", polish, inner @ polish)
    if not (remaining > 0).all():
        return None
    correction = polish - np.eye(len(polish))
    directions = DoubleDouble(*two_sum(rough, rough @ correction))

    basis = directions.high * norms[:, None] / np.sqrt(remaining)
    condition = np.linalg.norm(basis, axis=0).max()
    coefficients = np.abs(basis[:, -1])
    rounding = gram.error(rows)
    errors = rounding * condition * np.linalg.norm(basis, axis=1) * np.linalg.norm(coefficients)
    errors += 2e-16 * (np.abs(rough) @ np.abs(correction[:, -1])) * norms / math.sqrt(remaining[-1])
    if not (rounding * condition**2 < 8e-15 and (errors < 8e-15 * coefficients).all()):
        return None
    loadings = np.triu(polish.T @ projected.high) / np.sqrt(remaining)[:, None]
    return Solution(list(range(len(norms) - 1)), directions, remaining, loadings[:-1], norms).unscaled(scales)

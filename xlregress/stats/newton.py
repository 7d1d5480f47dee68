"""The maximum of a concave log-likelihood, by Newton's method."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xlregress.support.arrays import Floats

MOST_STEPS, MOST_HALVINGS = 100, 40
# In an orthonormal basis a step's length is the change of the index. While the estimates run away, it stays near 1.
SETTLED_STEP = 0.01


class Point(NamedTuple):
    height: float  # the log-likelihood, but for a constant
    gradient: Floats
    information: Floats


class NotConverged(Exception):
    pass


def maximise(evaluate: Callable[[Floats], Point], start: Floats, rows: int) -> tuple[Floats, Point]:
    """The parameters, and the last point evaluated, which is so near that its information holds for them."""
    parameters, point = start, evaluate(start)
    step = _step(point)
    for _ in range(MOST_STEPS):
        decrement = float(point.gradient @ step)  # the step's squared length in standard errors
        is_settled = step @ step < SETTLED_STEP**2
        if is_settled and decrement < 1e-22 * rows:
            return parameters + step, point
        if decrement < 1e-17 and not is_settled:
            break
        for _ in range(MOST_HALVINGS):
            if (trial := evaluate(parameters + step)).height >= point.height - 1e-11 * (abs(point.height) + rows):
                break
            step /= 2
        else:
            break
        parameters, point, step = parameters + step, trial, _step(trial)
        if is_settled and decrement < 1e-9 and float(point.gradient @ step) > decrement / 4:
            return parameters, point  # only rounding is left
    raise NotConverged


def inverse_root(information: Floats) -> Floats:
    """R such that RRᵀ is the inverse."""
    try:
        return np.asarray(np.linalg.inv(np.linalg.cholesky(information)).T, float)
    except np.linalg.LinAlgError as error:
        raise NotConverged from error


def _step(point: Point) -> Floats:
    if not np.isfinite(point.information).all() or not np.isfinite(point.gradient).all():
        raise NotConverged
    root = inverse_root(point.information)
    return root @ (root.T @ point.gradient)

"""Equations and least squares in a few unknowns. scipy.optimize takes as long to load as a whole report to make."""

import math
from collections.abc import Callable

import numpy as np

from xlregress.support.arrays import Floats

MOST_STEPS = 300


def root_between(function: Callable[[float], float], one: float, other: float, tolerance: float = 1e-12) -> float:
    """The function must change sign between them. By false position, with the Illinois rule against stalling."""
    at_one, at_other = function(one), function(other)
    for step in range(MOST_STEPS):
        if not at_one or not at_other or abs(other - one) <= tolerance:
            break
        # Halving now and then bounds the work on a function that is far from straight.
        share = 0.5 if step % 5 == 4 else at_other / (at_other - at_one)
        trial = other + math.copysign(max(share * abs(one - other), tolerance / 2), one - other)
        if ((at_trial := function(trial)) < 0) == (at_other < 0):
            at_one /= 2
        else:
            one, at_one = other, at_other
        other, at_other = trial, at_trial
    return other if at_one else one


def least_misses(
    linearise: Callable[[Floats], tuple[Floats, Floats]], start: Floats, limit: float = math.inf
) -> tuple[Floats, bool]:
    """The parameters within ±`limit` with the least sum of squared misses, and whether they settled.

    `linearise` gives the misses, and their slopes as [parameter, row]. Each parameter should be of a size near 1.
    This is Levenberg and Marquardt's method, with Nielsen's rule for the damping.
    """
    at, (misses, slopes), damping = start, linearise(start), 1e-6
    for _ in range(MOST_STEPS):
        squares, descent = misses @ misses, -slopes @ misses
        is_free = (np.abs(at) < limit) | (at * descent < 0)
        curvature = slopes @ slopes.T * np.outer(is_free, is_free)
        damped = curvature + damping * (curvature.trace() or 1) * np.eye(len(at))
        step = np.linalg.solve(damped, descent * is_free)
        if np.abs(step).max() > limit / 5:  # a leap could land beyond the nearest minimum
            damping *= 2
            continue
        step = (at + step).clip(-limit, limit) - at
        if np.abs(step).max() < 1e-10:
            return at, True
        trial_misses, trial_slopes = linearise(at + step)
        gain, promised = (misses - trial_misses) @ (misses + trial_misses), step @ (2 * descent - curvature @ step)
        if not gain > 0 or promised <= 0:
            damping = max(4 * damping, 1e-8)
            continue
        at, misses, slopes = at + step, trial_misses, trial_slopes
        if promised < 1e-15 * squares:
            return at, True
        damping = max(damping * max(1 - (2 * gain / promised - 1) ** 3, 0.1), 1e-14)
    return at, False

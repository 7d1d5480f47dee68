"""Starting values for a curve: many guesses of the sizes that the data suggest, all improved at once.

Parameters that enter linearly are never guessed, but solved for at every step (variable projection).
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from xlregress.support import progress
from xlregress.support.arrays import Floats

MOST_ROWS, GUESSES, MOST_GENERATIONS = 120, 1500, 4
# How many guesses go into each round, and how many steps each takes in it.
ROUNDS = ((300, 8), (40, 25), (6, 60))


class Curve(Protocol):
    parameters: list[str]
    linear: list[int]  # those that it is linear in, taken together
    has_corners: bool

    def evaluate(self, parameters: Floats, x: Sequence[Floats]) -> tuple[Floats, Floats]: ...

    def formula(self, parameters: Floats, columns: Sequence[str]) -> str: ...


class Problem(NamedTuple):
    curve: Curve
    y: Floats
    x: Sequence[Floats]
    root_weights: Floats

    def linearised(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The weighted residuals and slopes."""
        values, slopes = self.curve.evaluate(parameters, self.x)
        return (self.y - values) * self.root_weights, slopes * self.root_weights

    def squares(self, parameters: Floats) -> Floats:
        """Infinite where the curve is undefined."""
        return np.nan_to_num((self.linearised(parameters)[0] ** 2).sum(axis=-1), nan=np.inf, posinf=np.inf)

    def thinned(self) -> "Problem":
        if len(self.y) <= MOST_ROWS:
            return self
        rows = np.argsort(self.x[0], kind="stable")[np.linspace(0, len(self.y) - 1, MOST_ROWS).astype(int)]
        return Problem(self.curve, self.y[rows], [x[rows] for x in self.x], self.root_weights[rows])


def searched_starts(problem: Problem, given: Floats, seed: int) -> Floats:
    """A few, as [start, parameter]. `given` is NaN for the parameters that are to be guessed."""
    progress.announce("Seeking starting values")
    problem, random = problem.thinned(), np.random.default_rng(seed)
    best = _winnowed(problem, np.where(np.isnan(given), _guesses(problem, random), given))
    generations = min(len(given) - len(problem.curve.linear) - 2, MOST_GENERATIONS)
    # With many parameters no guess has them all right, so the best are tried again with some guessed anew.
    for _ in progress.steps(range(generations), "Seeking starting values, further round"):
        guesses = _guesses(problem, random)
        mixed = np.where(random.random(guesses.shape) < 0.5, guesses, random.choice(best, len(guesses)))
        best = _least(problem, np.concatenate([best, _winnowed(problem, mixed)]), len(best))
    return best


def _winnowed(problem: Problem, starts: Floats) -> Floats:
    starts = np.unique(_with_linear_solved(problem, starts), axis=0)
    for count, steps in ROUNDS:
        starts = descended(problem, _least(problem, starts, count), steps)
    return starts


def _least(problem: Problem, starts: Floats, count: int) -> Floats:
    return starts[np.argsort(problem.squares(starts), kind="stable")[:count]]


def descended(problem: Problem, starts: Floats, steps: int) -> Floats:
    """Levenberg-Marquardt steps from every start."""
    current = _with_linear_solved(problem, starts)
    squares, damping = problem.squares(current), np.full(len(starts), 1e-2)
    is_damped = ~np.isin(np.arange(starts.shape[1]), problem.curve.linear)
    for _ in range(steps):
        trial = _with_linear_solved(
            problem, current + _step(*problem.linearised(current), np.outer(damping, is_damped))
        )
        is_better = (found := problem.squares(trial)) < squares
        current[is_better], squares[is_better] = trial[is_better], found[is_better]
        damping = np.where(is_better, damping / 5, damping * 5).clip(1e-14)
        if (damping > 1e3).all():
            break
    return current


def _with_linear_solved(problem: Problem, starts: Floats) -> Floats:
    solved, linear = starts.copy(), problem.curve.linear
    if linear:
        solved[:, linear] = 0.0
        residuals, slopes = problem.linearised(solved)
        solved[:, linear] = _step(residuals, slopes[:, linear], np.zeros((len(starts), len(linear))))
    return solved


def _step(residuals: Floats, slopes: Floats, damping: Floats) -> Floats:
    """For each start, with its slopes scaled to length 1. It is 0 where the curve is undefined."""
    lengths = np.linalg.norm(slopes, axis=2)
    lengths[~(lengths > 0)] = np.inf
    scaled = np.nan_to_num(slopes / lengths[:, :, None], posinf=0, neginf=0)
    gram = scaled @ scaled.transpose(0, 2, 1) + (damping + 1e-14)[:, :, None] * np.eye(slopes.shape[1])
    return np.linalg.solve(gram, scaled @ np.nan_to_num(residuals, posinf=0, neginf=0)[:, :, None])[:, :, 0] / lengths


def _guesses(problem: Problem, random: "np.random.Generator") -> Floats:
    """A parameter may be a place or a width along an X, a rate, a level of Y, or a plain number such as a power."""
    shape = (GUESSES, len(problem.curve.parameters))
    x = np.array(problem.x)[random.integers(len(problem.x), size=shape)]
    place = x.min(axis=-1) + random.random(shape) * np.ptp(x, axis=-1)
    value = np.take_along_axis(x, random.integers(len(problem.y), size=(*shape, 1)), axis=-1)[..., 0]
    width = np.ptp(x, axis=-1) * 10 ** random.uniform(-2, 0.7, shape)
    level = random.choice(problem.y, shape) * 10 ** random.uniform(-0.3, 0.5, shape)
    plain, wide = 10 ** random.uniform(-1, 1, shape), 10 ** random.uniform(-8, 5, shape)
    kinds = np.array([place, value, width, 1 / width, plain / value, level, plain, plain, wide])
    chosen = np.take_along_axis(kinds, random.integers(len(kinds), size=(1, *shape)), axis=0)[0]
    return np.nan_to_num(chosen * random.choice([1, 1, 1, -1], shape), nan=1, posinf=1, neginf=-1)

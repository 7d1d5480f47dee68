"""The normal likelihood of a line with GARCH errors, its exact derivatives, and its maximum.

The parameters are the line's, then omega, the alphas and the betas. Before a series starts, the squared error and
the variance are both the mean squared error.
"""

import math

import numpy as np

from xlregress.stats.newton import NotConverged, Point
from xlregress.support.arrays import Floats, Ints, Mask

LEAST_OMEGA = 1e-9  # of the errors' variance
LEAST_ALPHA = 2e-4  # from above this, no step goes straight to a variance without memory
MOST_STEPS, MOST_HALVINGS = 200, 40


class Recursion:
    """Lags and filters along the last axis, which begin again at each of the `starts`."""

    def __init__(self, starts: Ints, count: int) -> None:
        self._starts, self._ends = starts, np.append(starts[1:], count)

    def early(self, lag: int) -> Ints:
        """The rows that have no row so far before them."""
        rows = self._starts[:, None] + np.arange(lag)
        return rows[rows < self._ends[:, None]]

    def lagged(self, values: Floats, lag: int, fill: Floats | float) -> Floats:
        lagged = np.roll(values, lag, axis=-1)
        lagged[..., self.early(lag)] = fill
        return lagged

    def led(self, values: Floats, lag: int) -> tuple[Floats, float]:
        """What `lagged` is multiplied by, for each of its values and for its fill."""
        led, early = np.roll(values, -lag), self.early(lag)
        led[(early - lag) % len(values)] = 0
        return led, float(values[early].sum())

    def filtered(self, values: Floats, betas: Floats, direction: int = 1) -> Floats:
        if not len(betas):
            return values
        from scipy.linalg.lapack import dtbtrs

        # It solves a triangular band of equations. scipy.signal's filter takes five times as long to load.
        band = np.ones((len(betas) + 1, values.shape[-1]), order="F")
        for lag, beta in enumerate(betas, 1):
            band[lag] = -beta
            band[lag, self.early(lag) - lag] = 0
        solved, _ = dtbtrs(band, np.atleast_2d(values).T, "L", "N" if direction > 0 else "T", "U")
        return solved.T.reshape(values.shape)

    def variances(self, squares: Floats, before: float, omega: float, alphas: Floats, betas: Floats) -> Floats:
        return self.filtered(omega + self.driven(squares, before, alphas, betas), betas)

    def driven(self, squares: Floats, before: Floats | float, alphas: Floats, betas: Floats) -> Floats:
        """What the squared errors, and the time before the start, add to each variance."""
        total = alphas[0] * self.lagged(squares, 1, before)
        for lag, alpha in enumerate(alphas[1:], 2):
            total += alpha * self.lagged(squares, lag, before)
        for lag, beta in enumerate(betas, 1):
            total[..., self.early(lag)] += beta * before
        return total


class GarchLikelihood:
    """`errors` are those of least squares, and `x` is [column, row]. Both have a mean square of 1."""

    def __init__(self, errors: Floats, x: Floats, starts: Ints, arch: int) -> None:
        self.errors, self.x, self.arch = errors, x, arch
        self.recursion = Recursion(starts, len(errors))

    def split(self, parameters: Floats) -> tuple[Floats, float, Floats, Floats]:
        line, (omega,), alphas, betas = np.split(parameters, np.cumsum([len(self.x), 1, self.arch]))
        return line, float(omega), alphas, betas

    def height(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood but for a constant, with the errors and their variances."""
        line, omega, alphas, betas = self.split(parameters)
        errors = self.errors - line @ self.x
        if betas.sum() >= 1:
            return -math.inf, errors, errors
        squares = errors**2
        variances = self.recursion.variances(squares, squares.mean(), omega, alphas, betas)
        return -float(np.log(variances).sum() + (squares / variances).sum()) / 2, errors, variances

    def point(self, parameters: Floats, height: float, errors: Floats, variances: Floats) -> Point:
        """The second derivatives of the variances are never formed: one backward filter gives their weighted sums."""
        (*_, alphas, betas), recursion, size = self.split(parameters), self.recursion, len(self.x)
        squares, precisions = errors**2, 1 / variances
        before, surprises = squares.mean(), squares * precisions
        of_squares = self.x * (-2 * errors)
        of_before = np.append(of_squares.mean(axis=1), np.zeros(len(parameters) - size))
        sources = [
            recursion.driven(of_squares, of_before[:size, None], alphas, betas),
            np.ones(len(errors)),
            *(recursion.lagged(squares, lag + 1, before) for lag in range(len(alphas))),
            *(recursion.lagged(variances, lag + 1, before) for lag in range(len(betas))),
        ]
        of_variances = recursion.filtered(np.vstack(sources), betas)
        by_variance = (surprises - 1) * precisions / 2
        gradient = of_variances @ by_variance
        gradient[:size] -= of_squares @ precisions / 2

        by_source, by_square = recursion.filtered(by_variance, betas, -1), -precisions / 2
        crossed = np.zeros((len(parameters), len(parameters)))
        crossed[:size] = (of_squares * (precisions**2 / 2)) @ of_variances.T
        for lag, alpha in enumerate(alphas, 1):
            led, early = recursion.led(by_source, lag)
            crossed[size + lag, :size] = of_squares @ led + early * of_before[:size]
            by_square += alpha * (led + early / len(errors))
        for lag, beta in enumerate(betas, 1):
            led, early = recursion.led(by_source, lag)
            crossed[size + len(alphas) + lag] = of_variances @ led + early * of_before
            by_square += beta * early / len(errors)
        hessian = (of_variances * ((0.5 - surprises) * precisions**2)) @ of_variances.T + crossed + crossed.T
        hessian[:size, :size] += 2 * (self.x * by_square) @ self.x.T
        return Point(height, gradient, -hessian)

    def maximum(self, start: Floats) -> tuple[Floats, Point, Mask]:
        """By Newton's steps in the parameters that no bound holds, which the mask marks."""
        size, parameters, state = len(self.x), start, self.height(start)
        alphas = slice(size + 1, size + 1 + self.arch)
        lowest = np.concatenate([np.full(size, -np.inf), [LEAST_OMEGA], np.zeros(len(start) - size - 1)])
        for _ in range(MOST_STEPS):
            point = self.point(parameters, *state)
            is_free = (parameters > lowest) | (point.gradient > 0)
            step = _uphill(point, is_free)
            while (is_held := (parameters <= lowest) & (step < 0)).any():
                is_free &= ~is_held
                step = _uphill(point, is_free)
            if point.gradient @ step < 1e-8:
                return np.maximum(parameters + step, lowest), point, is_free
            for _ in range(MOST_HALVINGS):
                trial = np.maximum(parameters + step, lowest)
                is_hasty = not trial[alphas].any() and parameters[alphas].sum() > LEAST_ALPHA
                if not is_hasty and (state := self.height(trial))[0] > point.height - 1e-14 * len(self.errors):
                    break
                step /= 2
            else:
                break
            parameters = trial
            if not parameters[alphas].any():  # then the betas would only restate omega
                return self._level(parameters)
        raise NotConverged

    def _level(self, like: Floats) -> tuple[Floats, Point, Mask]:
        """Least squares, with one variance."""
        places = np.arange(len(like))
        parameters = (places == len(self.x)).astype(float)
        return parameters, self.point(parameters, *self.height(parameters)), places <= len(self.x)


def _uphill(point: Point, is_free: Mask) -> Floats:
    """Newton's step, turned round in any direction in which the likelihood curves upwards."""
    information = point.information[np.ix_(is_free, is_free)]
    if not np.isfinite(information).all():
        raise NotConverged
    scales = np.sqrt(np.abs(information.diagonal())) + 1e-100
    curvatures, axes = np.linalg.eigh(information / np.outer(scales, scales))
    step = np.zeros(len(is_free))
    step[is_free] = axes @ (axes.T @ (point.gradient[is_free] / scales) / np.abs(curvatures).clip(1e-10)) / scales
    return step

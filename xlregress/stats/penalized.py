"""Ridge, the lasso and the elastic net: the least SSE/(2n) + λ·(α·Σ|b| + (1 - α)·Σb²/2), for standardised X."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import Unfittable, statistic
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.tuned import ErrorCurve, Moments, TunedFit
from xlregress.support.arrays import Floats, Ints

PENALTIES = 100
DAMPING = 1e-11  # of a step, which keeps it defined where the X in use determine each other


class PenalizedFit(TunedFit):
    headline = ("observations", "r_square", "cv_r_square", "penalty", "nonzero")

    def __init__(
        self,
        y: DoubleDouble,
        x: Sequence[DoubleDouble],
        weights: Floats | None,
        confidence: float,
        folds: Ints,
        l1_ratios: Sequence[float],
        penalty: float | None,
    ) -> None:
        """With no penalty, cross-validation chooses it, and one of the ratios."""
        super().__init__(y, x, weights, confidence, folds)
        grids = [self._grid(ratio) for ratio in l1_ratios]
        if penalty is None:
            curves = self.cross_validate([partial(penalized_path, *each) for each in zip(grids, l1_ratios)])
            best = int(np.argmin([curve.mse.min() for curve in curves]))
            self.l1_ratio, self.penalties, self.curve = l1_ratios[best], grids[best], curves[best]
            self.chosen = self.curve.best
        else:
            self.l1_ratio, self.penalties = l1_ratios[0], np.union1d(grids[0], [penalty])[::-1]
            self.chosen = int((self.penalties == penalty).argmax())
        self.slopes = self._least_squares() if penalty == 0 else self.path[self.chosen] / self.spreads[:-1]

    @statistic("model", "Penalty")
    def penalty(self) -> float:
        return float(self.penalties[self.chosen])

    @statistic("model", "Largest Penalty Within One Error")
    def penalty_1se(self) -> float:
        return float(self.penalties[self.curve.simplest])

    @statistic("model", "L1 Ratio")
    def l1_ratio(self) -> float:
        raise NotImplementedError

    @statistic("model", "Slopes Other Than 0")
    def nonzero(self) -> int:
        return int(np.count_nonzero(self.slopes))

    @cached_property
    def curve(self) -> ErrorCurve:
        return self.cross_validate([partial(penalized_path, self.penalties, self.l1_ratio)])[0]

    @cached_property
    def path(self) -> Floats:
        return np.where(self.dropped[1:], 0.0, penalized_path(self.penalties, self.l1_ratio, self.moments))

    def _grid(self, l1_ratio: float) -> Floats:
        """From a penalty that leaves no slope to one that hardly acts.

        The lasso's part acts in the units of Y and ridge's part in none, so each has its own range.
        """
        is_wide = self.observations <= len(self.x) + 1
        if not l1_ratio:
            return np.geomspace(100 * len(self.x), 1e-3 if is_wide else 1e-6, PENALTIES)
        largest = max(np.abs(self.moments.covariances).max(), 1e-6 * self.spreads[-1])
        weak = largest if l1_ratio == 1 else min(largest, 1 / (1 - l1_ratio))
        return np.geomspace(largest / max(l1_ratio, 1e-6), weak * (1e-3 if is_wide else 1e-4), PENALTIES)

    def _least_squares(self) -> Floats:
        fit = LeastSquares(self.y, self.x, weights=self.weights)
        if len(redundant := (fit.dropped & ~self.dropped)[1:].nonzero()[0]):
            raise Unfittable(
                "With a --penalty of 0 there is no single estimate, because the other X determine {x}. Give a "
                "penalty above 0, or none.",
                redundant.tolist(),
            )
        return fit.coefficients[1:]


def penalized_path(penalties: Floats, l1_ratio: float, moments: Moments) -> Floats:
    """The slopes as [penalty, X], for falling penalties."""
    if not l1_ratio:
        variances, loadings = moments.components()
        return (moments.covariances @ loadings / (variances + penalties[:, None])) @ loadings.T
    path = np.zeros((len(penalties), len(moments.covariances)))
    slopes, signs = np.zeros((2, len(moments.covariances)))
    noise = 1e-10 * np.abs(moments.covariances).max()
    for at, penalty in enumerate(penalties.tolist()):
        _descend(moments, penalty * l1_ratio, penalty * (1 - l1_ratio), noise, slopes, signs)
        path[at] = slopes
    return path


def _descend(moments: Moments, l1: float, l2: float, noise: float, slopes: Floats, signs: Floats) -> None:
    """Move the slopes and their signs to the minimum, by an active-set method.

    While the signs hold the objective is quadratic, so each step is exact. Coordinate descent would crawl on the
    collinear X for which a penalty is wanted.
    """
    from scipy.linalg.lapack import dposv

    (correlations, covariances), damping = moments, DAMPING
    for _ in range(100 + 20 * len(slopes)):
        if len(active := signs.nonzero()[0]):
            hessian, now, sides = correlations.take(active, 0).take(active, 1), slopes[active], signs[active]
            hessian.flat[:: len(active) + 1] += l2 + damping
            _, target, failed = dposv(hessian.T, covariances[active] - l1 * sides + damping * now, overwrite_a=True)
            if failed:  # a wild X in another fold has left its rounding here
                damping *= 100
                continue
            if len(crossing := (target * sides < 0).nonzero()[0]):
                shares = now[crossing] / (now - target)[crossing]
                slopes[active] += shares.min() * (target - now)
                leaving = active[crossing[shares == shares.min()]]
                slopes[leaving] = signs[leaving] = 0
                continue
            slopes[active] = target
        pulls = covariances - correlations @ slopes
        pulls[active] = 0
        if not len(entering := (np.abs(pulls) > l1 + noise).nonzero()[0]):
            return
        signs[entering] = np.sign(pulls[entering])
    raise Unfittable(
        "The fit did not converge, because some X are all but determined by others. Look for wild values in X, or "
        "try --estimator ridge."
    )

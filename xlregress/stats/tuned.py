"""Fits that work on the correlations of the X, and whose one setting is chosen by cross-validation."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlregress.stats.centred import CentredFit
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import Unfittable, statistic
from xlregress.support.arrays import Floats, Ints
from xlregress.support.progress import steps

NEGLIGIBLE = 1e-12  # of a variance or an eigenvalue: what rounding can leave of one that is 0
FEWEST_ROWS = 3


class Moments(NamedTuple):
    """Of X with a variance of 1, and of Y as it is."""

    correlations: Floats
    covariances: Floats  # of each X with Y

    def components(self) -> tuple[Floats, Floats]:
        """The principal components' variances, the largest first, and their loadings as [X, component]."""
        variances, loadings = np.linalg.eigh(self.correlations)
        kept = (variances > NEGLIGIBLE * variances[-1]).nonzero()[0][::-1]
        return variances[kept], loadings[:, kept]


Path = Callable[[Moments], Floats]  # gives the slopes of such X, as [setting, X]


class ErrorCurve(NamedTuple):
    """For each setting, from the simplest fit on."""

    mse: Floats
    errors: Floats

    @property
    def best(self) -> int:
        return int(self.mse.argmin())

    @property
    def simplest(self) -> int:
        """The first that is within one standard error of the best."""
        return int((self.mse <= (self.mse + self.errors)[self.best]).argmax())


def random_folds(rows: int, count: int, seed: int) -> Ints:
    return np.random.default_rng(seed).permutation(rows) % min(count, rows)


class TunedFit(CentredFit):
    chosen: int  # the fit's own place on its path and its curve

    def __init__(
        self, y: DoubleDouble, x: Sequence[DoubleDouble], weights: Floats | None, confidence: float, folds: Ints
    ) -> None:
        super().__init__(y, x, weights, confidence)
        if self.observations < FEWEST_ROWS:
            raise Unfittable(f"Cross-validation needs at least {FEWEST_ROWS} rows. Add data.")
        self.folds = folds
        self._products = self._products_of(self.centred, self.shares)
        self.moments = self._moments(self._products)[0]

    @cached_property
    def curve(self) -> ErrorCurve:
        raise NotImplementedError

    @cached_property
    def path(self) -> Floats:
        """The slopes of X with a standard deviation of 1, as [setting, X]."""
        raise NotImplementedError

    @statistic("terms", "Per Standard Deviation", key="standardized_coefficient")
    def standardized_coefficients(self) -> Floats:
        """The change in Y for one standard deviation of X."""
        return np.append(np.nan, self.slopes * self.spreads[:-1]) + 0.0

    @statistic("model", "Cross-Validation MSE")
    def cv_mse(self) -> float:
        return float(self.curve.mse[self.chosen])

    @statistic("model", "Cross-Validation R Square")
    def cv_r_square(self) -> float:
        return 1 - self.cv_mse / float(self.spreads[-1]) ** 2

    def cross_validate(self, paths: Sequence[Path]) -> list[ErrorCurve]:
        """The X are standardised anew without each fold."""
        shares, errors = np.bincount(self.folds, self.shares), np.array(list(self._fold_errors(paths)))
        mse = np.tensordot(shares, errors, 1)
        relative = np.tensordot(shares, ((errors - mse) / self.spreads[-1] ** 2) ** 2, 1) / (len(shares) - 1)
        return list(map(ErrorCurve, mse, np.sqrt(relative) * self.spreads[-1] ** 2))

    def _fold_errors(self, paths: Sequence[Path]) -> Iterator[Floats]:
        """Each as [path, setting]. Sums of products stand in for the rows, which are then read only once."""
        for fold in steps(range(self.folds.max() + 1), "Fitting the path without fold"):
            rows = (self.folds == fold).nonzero()[0]
            held = self._products_of(self.centred.take(rows, axis=1), self.shares[rows])
            moments, means, spreads = self._moments(self._products - held)
            slopes = np.array([path(moments) for path in paths]) / spreads
            intercepts = means[-1] - slopes @ means[:-1]
            to_residual = np.dstack([-slopes, np.ones_like(intercepts), -intercepts])
            yield ((to_residual @ held) * to_residual).sum(axis=2).clip(min=0) / held[-1, -1]

    def _products_of(self, columns: Floats, shares: Floats) -> Floats:
        """Of the standardised X, Y and a constant."""
        products = columns @ columns.T * shares[0] if self.weights is None else (columns * shares) @ columns.T
        sums, scales = columns @ shares, np.append(self.spreads[:-1], [1.0, 1.0])
        return np.block([[products, sums[:, None]], [sums, shares.sum()]]) / scales / scales[:, None]

    @staticmethod
    def _moments(products: Floats) -> tuple[Moments, Floats, Floats]:
        """With the means of the X and Y, and the spreads of the X, which are infinite for one that does not vary."""
        means = products[-1, :-1] / products[-1, -1]
        covariances = products[:-1, :-1] / products[-1, -1] - np.outer(means, means)
        variances = covariances.diagonal()[:-1]
        spreads = np.sqrt(np.where(variances > NEGLIGIBLE, variances, np.inf))
        moments = Moments(covariances[:-1, :-1] / spreads / spreads[:, None], covariances[-1, :-1] / spreads)
        return moments, means, spreads

"""Least squares on the leading principal components of the X's correlation matrix."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import Unfittable, statistic
from xlregress.stats.tuned import ErrorCurve, Moments, TunedFit
from xlregress.support.arrays import Floats, Ints


class ComponentsFit(TunedFit):
    headline = ("observations", "r_square", "cv_r_square", "components")

    def __init__(
        self,
        y: DoubleDouble,
        x: Sequence[DoubleDouble],
        weights: Floats | None,
        confidence: float,
        folds: Ints,
        components: int | None,
    ) -> None:
        super().__init__(y, x, weights, confidence, folds)
        self.variances, loadings = self.moments.components()
        # A component's sign is arbitrary. This one is the same on every computer.
        leading = (np.abs(loadings) > 0.999 * np.abs(loadings).max(axis=0)).argmax(axis=0)
        self.loadings = loadings * np.sign(loadings[leading, np.arange(len(leading))])
        if components and components > len(self.variances):
            raise Unfittable(
                f"--components is {components:,}, but these rows and X have only {len(self.variances):,}. Ask for "
                "fewer, or leave it out."
            )
        self.chosen = components - 1 if components else self.curve.best
        self.slopes = self.path[self.chosen] / self.spreads[:-1]

    @statistic("model", "Components")
    def components(self) -> int:
        return self.chosen + 1

    @statistic("model", "Share of the X's Variance")
    def variance_share(self) -> float:
        return float(self.variances[: self.components].sum() / self.variances.sum())

    @cached_property
    def r_squares(self) -> Floats:
        """With 1, 2… components."""
        return self.path @ self.moments.covariances / self.spreads[-1] ** 2

    @cached_property
    def curve(self) -> ErrorCurve:
        return self.cross_validate([partial(_path, len(self.variances))])[0]

    @cached_property
    def path(self) -> Floats:
        return np.where(self.dropped[1:], 0.0, _path(len(self.variances), self.moments))


def _path(most: int, moments: Moments) -> Floats:
    """The slopes with 1 to `most` components. Where a fold leaves fewer, the last fit stands for the rest."""
    variances, loadings = moments.components()
    gains = (loadings * (moments.covariances @ loadings / variances)).T[:most]
    return np.pad(gains, ((0, most - len(gains)), (0, 0))).cumsum(axis=0)

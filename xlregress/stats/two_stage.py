"""Two-stage least squares, in orthonormal bases of the X and of the instruments."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from xlregress.stats import distributions
from xlregress.stats.auxiliary import added_test, beyond, squared_distance
from xlregress.stats.basis import Basis, complement_of_leverage
from xlregress.stats.corrected_line import CorrectedLine
from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.fit import Unfittable, statistic
from xlregress.stats.hypothesis_tests import FTest
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.arrays import Floats, ratio
from xlregress.support.phrases import counted

UNRELATED, SAME = 1e-7, 1e-10  # a canonical correlation this near to 0, or to 1, differs only by rounding


class TwoStageFit(CorrectedLine):
    """It corrects `plain`, the least-squares fit, whose `endogenous` X columns go with the errors.

    That fit may be rough, since the correction is worked out from its residuals and so mends its rounding too.
    """

    headline = ("observations", "r_square", "standard_error", "f", "significance_f")

    def __init__(self, plain: LeastSquares, endogenous: Sequence[int], instruments: Sequence[DoubleDouble]) -> None:
        self.plain, self.endogenous, self.basis = plain, endogenous, plain.basis
        self.y, self.constant, self.confidence = plain.y, plain.constant, plain.confidence
        self.dropped, self.rank, self.robust_errors = plain.dropped, plain.rank, plain.robust_errors
        self._terms = [column + self.constant for column in endogenous]
        self._check_not_redundant()
        exogenous = [x for column, x in enumerate(plain.x) if column not in endogenous]
        self._first = Basis(plain.y, [*exogenous, *instruments], plain.constant, plain.weights, is_rough=True)
        self.instruments = self._first.rank - self.rank + len(endogenous)  # those that add to the exogenous X
        self._check_enough()
        self._overlap = self._first.vectors @ self.basis.vectors.T
        self._axes, self._correlations, turn = np.linalg.svd(self._overlap)
        if self._correlations.min() < UNRELATED:
            raise Unfittable(
                "Given the other X, the instruments are unrelated to {x}, or cannot tell them apart. Choose others.",
                endogenous,
            )
        if self._correlations.min() > 1 - SAME:
            raise Unfittable(
                "The instruments and the other X determine {x} exactly, so this is least squares. Choose others.",
                endogenous,
            )
        self._bread = turn.T / self._correlations
        self._shift = self._bread @ self._axes[:, : self.rank].T @ (self._first.vectors @ plain.weighted_residuals)
        self.coefficients = plain.coefficients + self.basis.to_terms @ self._shift

    def _check_not_redundant(self) -> None:
        for term in self.dropped.nonzero()[0].tolist():
            if involved := [each for each in (term, *self.basis.causes(term)) if each in self._terms]:
                message = "{x} does not vary, or the other X determine it, so its effect cannot be told. Leave one out."
                raise Unfittable(message, [involved[0] - self.constant])

    def _check_enough(self) -> None:
        if self.instruments < len(self.endogenous):
            raise Unfittable(
                f"There are too few instruments for {{x}}: {max(self.instruments, 0)}, where it takes at least "
                f"{len(self.endogenous)}. One that is constant, is an X, or follows from the others does not count. "
                "Add to --instruments.",
                self.endogenous,
            )
        if self._first.rank >= self.observations:
            raise Unfittable(
                f"With only {counted(self.observations, 'row')}, the instruments and the other X fit anything exactly. "
                "Add data, or use fewer of them."
            )

    @property
    def effects(self) -> Floats:
        return self.plain.effects + self._shift

    @cached_property
    def weighted_residuals(self) -> Floats:
        return self.plain.weighted_residuals - self._shift @ self.basis.vectors

    @cached_property
    def error_root(self) -> Floats:
        if not self.robust_errors or self.plain.exact:
            return self.standard_error * self._bread
        second_stage = self._axes[:, : self.rank].T @ self._first.vectors

        def one_minus_leverage() -> Floats:
            return complement_of_leverage((second_stage**2).sum(axis=0))

        return self._bread @ self.robust_errors.root(second_stage, self.weighted_residuals, one_minus_leverage)

    @statistic("model", "Model df")
    def df_regression(self) -> int:
        return self.plain.df_regression

    @cached_property
    def df_residual(self) -> int:
        return self.plain.df_residual

    @cached_property
    def ss_residual(self) -> float:
        return self.plain.ss_residual + float(self._shift @ self._shift)

    @cached_property
    def ss_total(self) -> float:
        return self.plain.ss_total

    @cached_property
    def _exogenous(self) -> Floats:
        """Orthonormal columns that span the exogenous X, in the basis of all the X."""
        solution = self.plain.solution
        return np.linalg.qr(solution.loadings[:, [term for term in solution.kept if term not in self._terms]])[0]

    @cached_property
    def _own_parts(self) -> Floats:
        """What the exogenous X leave of each endogenous one, as [endogenous, row]."""
        loadings = self.plain.solution.loadings[:, self._terms]
        return (loadings - self._exogenous @ (self._exogenous.T @ loadings)).T @ self.basis.vectors

    @cached_property
    def _excluded(self) -> Floats:
        """Orthonormal directions for what the instruments add to the exogenous X."""
        axes = np.linalg.qr(self._overlap @ self._exogenous, mode="complete")[0]
        return axes[:, -self.instruments :].T @ self._first.vectors

    @cached_property
    def first_stages(self) -> list[FTest]:
        """For each endogenous X, the test of the instruments."""

        def leverage() -> Floats:
            return self._first.leverage - (self._excluded**2).sum(axis=0)

        rank = self._first.rank - self.instruments
        return [added_test(self._excluded, part, rank, leverage, self.robust_errors) for part in self._own_parts]

    @property
    def first_stage_fitted(self) -> Floats:
        """As [endogenous, row]."""
        fitted = (self._overlap @ self.plain.solution.loadings[:, self._terms]).T @ self._first.vectors
        return fitted if self.plain.weights is None else fitted / np.sqrt(self.plain.weights)

    @property
    def partial_r_squares(self) -> Floats:
        """The share of each endogenous X, beyond the exogenous ones, that the instruments account for."""
        return ((self._own_parts @ self._excluded.T) ** 2).sum(axis=1) / (self._own_parts**2).sum(axis=1)

    @statistic("model", "First-Stage F")
    def first_stage(self) -> float:
        """Of several, the weakest."""
        return min(self.first_stages).f

    @statistic("model", "First-Stage P-value")
    def first_stage_p(self) -> float:
        return min(self.first_stages).p_value

    @property
    def strength(self) -> float:
        """The F by which the instruments are judged weak."""
        return min(self.first_stage, math.inf if self.cragg_donald is None else self.cragg_donald)

    @statistic("model", "Cragg-Donald F")
    def cragg_donald(self) -> float | None:
        """The first-stage F of the combination of several endogenous X that the instruments predict worst."""
        if len(self.endogenous) == 1:
            return None
        share = float(self._correlations.min()) ** 2
        return ratio(share / self.instruments, max(1 - share, 0) / (self.observations - self._first.rank))

    @cached_property
    def _wu_hausman(self) -> FTest:
        parts, plain = self._own_parts, self.plain
        # Beside the X, the first stage's fitted values add just what its residuals would.
        directions = beyond(self.basis.vectors, parts @ self._excluded.T @ self._excluded)
        return added_test(directions, plain.weighted_residuals, self.rank, lambda: plain.leverage, self.robust_errors)

    @statistic("model", "Wu-Hausman F")
    def wu_hausman(self) -> float:
        return self._wu_hausman.f

    @statistic("model", "Wu-Hausman P-value")
    def wu_hausman_p(self) -> float:
        return self._wu_hausman.p_value

    @property
    def spare_instruments(self) -> int:
        return self.instruments - len(self.endogenous)

    @statistic("model", "Sargan")
    def sargan(self) -> float:
        effects = self._first.vectors @ self.weighted_residuals
        share = ratio(float(effects @ effects), self.ss_residual)
        return self.observations * share if self.spare_instruments else math.nan

    @statistic("model", "Sargan P-value")
    def sargan_p(self) -> float:
        return distributions.chi_square_p_value(self.sargan, self.spare_instruments)

    @statistic("model", "Hansen's J")
    def hansen_j(self) -> float | None:
        """Sargan's test for robust errors."""
        if not self.robust_errors or not self.spare_instruments:
            return None
        spare, residuals = self._axes[:, self.rank :].T @ self._first.vectors, self.weighted_residuals
        root = self.robust_errors.root(spare, residuals, lambda: np.ones(self.observations), self.rank)
        return squared_distance(spare @ residuals, root)

    @statistic("model", "Hansen's J P-value")
    def hansen_j_p(self) -> float | None:
        if self.hansen_j is None:
            return None
        return distributions.chi_square_p_value(self.hansen_j, self.spare_instruments)

    @cached_property
    def residuals(self) -> Floats:
        weights = self.plain.weights
        return self.weighted_residuals if weights is None else self.weighted_residuals / np.sqrt(weights)

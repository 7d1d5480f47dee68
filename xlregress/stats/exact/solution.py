"""The columns, made orthogonal one after another. The last column is Y."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from xlregress.stats.exact.double_double import DoubleDouble, matmul, power_of_two_above
from xlregress.stats.exact.row_blocks import BLOCK_ROWS, Blocks, over_blocks
from xlregress.support.arrays import Floats

# A column is redundant, and Y is fitted exactly, if no more is left of it than this share of its parts.
CELL_ROUNDING = 5e-15  # of a number that Excel shows with 15 digits
PLAIN_CANCELLATION = 1e3  # up to this, plain doubles keep 13 digits of a residual


class Solution(NamedTuple):
    """Column j of `directions` combines the columns into the residual of j on those kept before it."""

    kept: list[int]  # in the order taken, the constant first
    directions: DoubleDouble
    remaining: Floats  # each residual's sum of squares; 0 for a redundant column or an exact Y
    loadings: Floats  # [kept, column]: the columns in the orthonormal basis, as R of a QR factorisation
    norms: Floats

    def residuals(self, columns: Sequence[DoubleDouble], which: list[int], normalised: bool = False) -> Floats:
        """The chosen directions applied to these rows, as [which, row]; if `normalised`, over their own norms."""
        result, combine = np.empty((len(which), len(columns[0].high))), self._combiner(columns, which, normalised)

        def fill(blocks: Blocks) -> None:
            for rows, block in blocks:
                combine(block, result[:, rows])

        over_blocks(fill, columns)
        return result

    def leverage(self, columns: Sequence[DoubleDouble]) -> Floats:
        """Each row's sum of squares of the kept columns' normalised residuals, without keeping those."""
        result, combine = np.empty(len(columns[0].high)), self._combiner(columns, self.kept, normalised=True)

        def fill(blocks: Blocks) -> None:
            for rows, block in blocks:
                combine(block, vectors := np.empty((len(self.kept), block.high.shape[1])))
                np.einsum("ij,ij->j", vectors, vectors, out=result[rows])

        over_blocks(fill, columns)
        return result

    def _combiner(
        self, columns: Sequence[DoubleDouble], which: list[int], normalised: bool
    ) -> Callable[[DoubleDouble, Floats], object]:
        """It writes a block's residuals into the array that it is given."""
        combinations = self.directions.transposed().take(np.array(which, dtype=np.int64))
        sizes = np.abs(combinations.high) @ self.norms
        cancels = (sizes > PLAIN_CANCELLATION * np.sqrt(self.remaining[which])).any()
        # For a short table the care costs nothing, and shows -2.15 where doubles would give -2.14999999999998.
        is_short = len(which) == 1 and len(columns[0].high) <= BLOCK_ROWS
        shrink = 1 / np.sqrt(self.remaining[which])[:, None] if normalised else 1.0
        if not cancels and not is_short:
            plain = combinations.high * shrink
            return lambda block, out: np.matmul(plain, block.high, out=out)
        scales = power_of_two_above(self.norms)
        scaled = combinations.scaled(scales)
        return lambda block, out: np.multiply(matmul(scaled, block.scaled(1 / scales[:, None])).high, shrink, out=out)

    def unscaled(self, scales: Floats) -> "Solution":
        """From that of the columns divided by these powers of two."""
        directions, remaining = self.directions.scaled(scales / scales[:, None]), self.remaining * scales**2
        return Solution(self.kept, directions, remaining, self.loadings * scales, self.norms * scales)

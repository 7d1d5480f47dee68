"""The order of a fit's rows in time, which autocorrelations follow."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress.stats.exact.row_blocks import BLOCK_ROWS
from xlregress.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class RowOrder:
    """The rows make runs, one for each group of a panel. Rows are neighbours only within a run."""

    runs: Ints  # their lengths
    places: Ints | None = None  # of the rows, run by run, unless they lie so already

    @classmethod
    def as_they_lie(cls, rows: int) -> "RowOrder":
        return cls(np.array([rows]))

    @property
    def longest(self) -> int:
        return int(self.runs.max())

    @property
    def usual_lags(self) -> int:
        """Newey and West's rule of thumb."""
        return min(int(4 * (self.runs.mean() / 100) ** (2 / 9)), self.longest - 1)

    @cached_property
    def rows_before(self) -> Ints:
        """For each sorted row, how many of its run come earlier."""
        return np.arange(self.runs.sum()) - np.repeat(self.runs.cumsum() - self.runs, self.runs)

    def sorted(self, values: Floats) -> Floats:
        """Along the last axis."""
        return values if self.places is None else values[..., self.places]

    def lagged(self, in_order: Floats, lag: int) -> Floats:
        """Of sorted values, with 0 where there is no such earlier row."""
        return np.where(self.rows_before < lag, 0.0, np.roll(in_order, lag))

    def window_sums(self, directions: Floats, sizes: Floats, width: int) -> Iterator[Floats]:
        """The sums of `directions` [any, row] times `sizes` over every stretch of so many periods that meets a run.

        They come a block at a time, which stays in the processor's cache.
        """
        if len(self.runs) > 1 or self.places is not None:
            # Rows of size 0 lie between the runs, so that no stretch meets two.
            places = np.arange(len(sizes)) + width * np.repeat(np.arange(len(self.runs)), self.runs)
            rows, spaced = np.zeros(places[-1] + 1, np.int64), np.zeros(places[-1] + 1)
            rows[places] = np.arange(len(sizes)) if self.places is None else self.places
            spaced[places] = self.sorted(sizes)
        else:
            rows, spaced = None, sizes
        for start in range(1 - width, len(spaced), step := max(BLOCK_ROWS, 4 * width)):
            end = min(start + step, len(spaced)) + width - 1
            block = slice(max(start, 0), end)
            scores = (directions[:, block] if rows is None else directions.take(rows[block], axis=1)) * spaced[block]
            margins = (max(-start, 0), max(end - len(spaced), 0))
            yield _moving_sums(np.pad(scores, [(0, 0), margins]) if any(margins) else scores, width)


def _moving_sums(values: Floats, width: int) -> Floats:
    """By doubling, which is faster than a running total and loses no digits."""
    if width == 1:
        return values
    halves = _moving_sums(values, half := width // 2)
    sums = halves[:, :-half] + halves[:, half:]
    return sums[:, :-1] + values[:, width - 1 :] if width % 2 else sums

"""Any design, without rounding: a sweep of the exact inner products in long integers. It is cubic in Python."""

import math

import numpy as np

from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.stats.exact.gram import Gram
from xlregress.stats.exact.solution import CELL_ROUNDING, Solution

PRECISION = 288  # bits: twice the 48 that the rule lets a column cancel, and ample to spare
NOISE = 1 << (PRECISION - 160)  # what the sweep's own rounding can leave of a coefficient that is 0


def sweep(gram: Gram, constant: bool) -> Solution:
    """In `table[j]`, entry i is j's coefficient on i once i is kept, and their inner product until then."""
    table = gram.fixed_point(PRECISION)
    size, unit, scales = len(table), 2.0**-PRECISION, gram.scales.tolist()
    first, y = int(constant), size - 1
    norms = [math.sqrt(table[j][j] * unit) for j in range(size)]
    matrices = np.zeros((3, size, size))
    high, low, loadings = matrices[0], matrices[1], matrices[2]
    remaining = [0.0] * size
    kept: list[int] = []

    def measure(j: int) -> tuple[float, float, int]:
        """The norm of j's residual, the norm up to which it is only the rounding of the cells, and j."""
        column, parts = table[j], norms[j]
        for i in kept[first:]:
            parts += abs(column[i]) * unit * norms[i]
        return math.sqrt(column[j] * unit) * scales[j] if column[j] > 0 else 0.0, CELL_ROUNDING * parts * scales[j], j

    def settle(j: int, redundant: bool) -> None:
        high[j, j], remaining[j] = 1.0, 0.0 if redundant else table[j][j] * unit * scales[j] ** 2
        for i in kept:
            if abs(weight := -table[j][i]) > NOISE:
                rounded, scale = float(weight), scales[j] / scales[i]
                high[i, j], low[i, j] = rounded * unit * scale, (weight - int(rounded)) * unit * scale

    def keep(pivot: int, others: list[int]) -> None:
        settle(pivot, redundant=False)
        source = table[pivot]
        length = math.sqrt(source[pivot] * unit)
        loadings[len(kept), pivot] = length * scales[pivot]
        for place, j in enumerate(others):
            column = table[j]
            column[pivot] = weight = (column[pivot] << PRECISION) // source[pivot]
            for i in kept:
                column[i] -= weight * source[i] >> PRECISION
            for i in others[place:]:
                table[i][j] = column[i] = column[i] - (weight * source[i] >> PRECISION)
            if abs(weight) > NOISE:
                loadings[len(kept), j] = weight * unit * length * scales[j]
        kept.append(pivot)

    candidates = list(range(first, y))
    if constant:
        keep(0, [*candidates, y])
    while candidates:
        measures = list(map(measure, candidates))
        largest = margin = 0.0
        for norm, rounding, j in measures:
            if norm <= rounding:
                settle(j, redundant=True)
                candidates.remove(j)
            elif norm > largest:
                largest, margin = norm, rounding
        for norm, rounding, j in measures:
            if norm > rounding and norm >= largest - max(margin, rounding):
                candidates.remove(j)
                keep(j, [*candidates, y])
                break
    norm, rounding, _ = measure(y)
    settle(y, redundant=norm <= rounding)
    return Solution(kept, DoubleDouble(high, low), np.array(remaining), loadings[: len(kept)], norms * gram.scales)

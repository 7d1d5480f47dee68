"""The exact matrix of inner products of the columns, at the speed of BLAS.

Each column is scaled to below 1 and cut into slices of about 21 bits. Sums of products of such slices
over a block of rows stay below 2**53, so floating-point matrix products of them make no rounding error.
"""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import chain
from operator import lshift
from typing import NamedTuple

import numpy as np

from xlregress.stats.exact.double_double import (
    DoubleDouble,
    add,
    matmul,
    power_of_two_above,
    self_product,
    split_self_product,
    two_sum,
)
from xlregress.stats.exact.row_blocks import BLOCK_ROWS, Blocks, block_at, over_blocks
from xlregress.support.arrays import Floats, Ints

# What lies beyond eight slices is under 1e-48 of the column's largest value.
MOST_SLICES = 8
NEAR_ROUNDING = 5e-30  # an estimate: against the exact matrix, very heavy tails reach about twice this
QUICK_ROUNDING = 4e-22  # likewise: columns of a few repeated values, whose roundings add up, reach thrice this


class Gram(NamedTuple):
    """The inner products of `column / scale`: the sum of `digits[d] * 2**(2 - bits * (d + 2))`."""

    digits: Ints
    bits: int
    scales: Floats

    def fixed_point(self, precision: int) -> list[list[int]]:
        """The matrix times 2**precision, in Python's integers."""
        size, places = len(self.scales), len(self.digits)
        shifts, point = range(self.bits * (places - 1), -1, -self.bits), self.bits * (places + 1) - 2
        table = self.digits.transpose(1, 2, 0).tolist()
        for i in range(size):
            for j in range(i + 1):
                table[i][j] = table[j][i] = sum(map(lshift, table[i][j], shifts)) << precision >> point
        return table


class NearGram(NamedTuple):
    products: DoubleDouble
    magnitudes: Floats  # of each column's largest value
    rounding: float = NEAR_ROUNDING

    def error(self, rows: int) -> float:
        """Relative to the columns' norms. Slices are cut by the largest value, so an outlier costs digits."""
        peak = float((self.magnitudes * math.sqrt(rows) / np.sqrt(self.products.high.diagonal())).max())
        return self.rounding * max(peak, 4)


def plain_gram(columns: Sequence[DoubleDouble]) -> Floats:
    def products(blocks: Blocks) -> Floats:
        return reduce(np.add, (block.high @ block.high.T for _, block in blocks))

    return reduce(np.add, over_blocks(products, columns))


def quick_gram(columns: Sequence[DoubleDouble]) -> NearGram:
    """To about 22 digits, for under half the work of `near_gram`."""

    def of_blocks(blocks: Blocks) -> list[tuple[Floats, Floats, Floats]]:
        return [(sizes := _largest(block), *split_self_product(block, sizes)) for _, block in blocks]

    sizes, exact, small = map(np.array, zip(*chain.from_iterable(over_blocks(of_blocks, columns))))
    parts = np.reshape(two_sum(exact, (small + small.swapaxes(1, 2)) / 2), (2, len(exact), -1))
    sums = matmul(DoubleDouble(np.ones((1, len(exact)))), DoubleDouble(*parts))
    high, low = np.reshape(np.array(sums), (2, len(columns), -1))
    return NearGram(DoubleDouble(high, low), sizes.max(axis=0), QUICK_ROUNDING)


def near_gram(columns: Sequence[DoubleDouble]) -> NearGram:
    """To about 29 digits, for a third of the work of `exact_gram`."""

    def both(one: NearGram, other: NearGram) -> NearGram:
        return NearGram(add(one.products, other.products), np.maximum(one.magnitudes, other.magnitudes))

    def of_block(block: DoubleDouble, room: Floats) -> NearGram:
        sizes = _largest(block)
        return NearGram(self_product(block, sizes, room[..., : block.high.shape[1]]), sizes)

    def of_blocks(blocks: Blocks) -> NearGram:
        room = np.empty((3, len(columns), min(len(columns[0].high), BLOCK_ROWS)))
        return reduce(both, (of_block(block, room) for _, block in blocks))

    return reduce(both, over_blocks(of_blocks, columns))


def exact_gram(columns: Sequence[DoubleDouble]) -> Gram:
    size, rows = len(columns), len(columns[0].high)
    # A block's sums must fit a double's 53 bits, and the whole column's an int64.
    bits = min(53 - (min(rows, BLOCK_ROWS) - 1).bit_length(), 59 - (rows - 1).bit_length()) // 2 + 1
    if rows <= BLOCK_ROWS:
        block = block_at(columns, slice(None))
        scales = power_of_two_above(np.abs(block.high).max(axis=1))
        sums = _products_of_slices(block, scales, bits, np.empty((MOST_SLICES, size, rows)))
    else:
        scales = power_of_two_above(np.array([max(column.high.max(), -column.high.min()) for column in columns]))

        def of_blocks(blocks: Blocks) -> Ints:
            room = np.empty((MOST_SLICES, size, BLOCK_ROWS))
            each = (_products_of_slices(block, scales, bits, room[..., : block.high.shape[1]]) for _, block in blocks)
            return reduce(_add_corner, each)

        sums = reduce(_add_corner, over_blocks(of_blocks, columns))
    count = len(sums) // size
    digits = np.zeros((2 * count - 1, size, size), np.int64)
    for place, band in enumerate(sums.reshape(count, size, count, size)):
        digits[place : place + count] += band.swapaxes(0, 1)
    return Gram(digits, bits, scales)


def _add_corner(one: Ints, other: Ints) -> Ints:
    """Blocks need different numbers of slices, so the smaller matrix is added to the larger's corner."""
    larger, smaller = (one, other) if len(one) >= len(other) else (other, one)
    larger[: len(smaller), : len(smaller)] += smaller
    return larger


def _largest(block: DoubleDouble) -> Floats:
    return np.maximum(block.high.max(axis=1), -block.high.min(axis=1))


def _products_of_slices(block: DoubleDouble, scales: Floats, bits: int, room: Floats) -> Ints:
    stack = room[: _cut(block, (2.0 ** (bits - 1) / scales)[:, None], bits, room)].reshape(-1, room.shape[2])
    return (stack @ stack.T).astype(np.int64)


def _cut(block: DoubleDouble, to_first_slice: Floats, bits: int, slices: Floats) -> int:
    """Use up the block to fill `slices` with whole numbers, and return how many slices that took."""
    rest, low = block
    step: Floats | float = to_first_slice
    for count, piece in enumerate(slices, 1):
        rest *= step
        np.rint(rest, out=piece)
        rest -= piece
        if low is None and not np.count_nonzero(rest):
            return count
        if low is not None:
            rest, low = two_sum(rest, low * step)
            low = low if low.any() else None
        step = 2.0**bits
    return len(slices)

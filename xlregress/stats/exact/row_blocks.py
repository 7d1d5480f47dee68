"""Work on long columns a cache-sized block of rows at a time, shared among the cores."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np

from xlregress.stats.exact.double_double import DoubleDouble
from xlregress.support.parallel import shared_out
from xlregress.support.startup import has_one_blas_thread

BLOCK_ROWS = 2048
SLICE_CELLS = 100_000
_LIMITING = threading.Lock()

Blocks = Iterator[tuple[slice, DoubleDouble]]  # fresh copies, as [column, row]
Part = TypeVar("Part")


def over_blocks(work: Callable[[Blocks], Part], columns: Sequence[DoubleDouble]) -> list[Part]:
    """The results of the work on each thread's share of the blocks."""
    starts = range(0, len(columns[0].high), BLOCK_ROWS)
    if len(starts) == 1:
        return [work(_blocks(columns, starts))]
    with _one_blas_thread():
        return shared_out(lambda run: work(_blocks(columns, run)), starts, len(columns) * len(columns[0].high))


def over_slices(work: Callable[[slice], Part], columns: int, rows: int) -> list[Part]:
    """The results of the work on each block of the rows, where they lie in one array already."""
    step = max(SLICE_CELLS // max(columns, 8), 256)
    if rows <= step:
        return [work(slice(None))]
    with _one_blas_thread():
        runs = shared_out(lambda run: [work(slice(at, at + step)) for at in run], range(0, rows, step), columns * rows)
    return [part for run in runs for part in run]


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """BLAS's own threads meet after every block, which on a busy machine takes a hundred times as long as the block."""
    # The limit is the whole process's. A fit that set it during another's would restore it to 1 for good.
    if has_one_blas_thread() or not _LIMITING.acquire(blocking=False):
        yield
        return
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield
    finally:
        _LIMITING.release()


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def block_at(columns: Sequence[DoubleDouble], rows: slice) -> DoubleDouble:
    high = np.array([column.high[rows] for column in columns])
    if all(column.low is None for column in columns):
        return DoubleDouble(high)
    zeros = np.zeros(high.shape[1])
    return DoubleDouble(high, np.array([zeros if column.low is None else column.low[rows] for column in columns]))


def _blocks(columns: Sequence[DoubleDouble], starts: range) -> Blocks:
    for start in starts:
        yield (rows := slice(start, start + BLOCK_ROWS)), block_at(columns, rows)

"""Sharing numpy's work among the processor's cores."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

CELLS_FOR_A_THREAD = 400_000
MOST_THREADS = 4  # beyond this they wait for the interpreter's lock

Part = TypeVar("Part")


def shared_out(work: Callable[[range], Part], starts: range, cells: int) -> list[Part]:
    """The results of the work on each thread's run of the starts. With few cells there is just one."""
    threads = min(cells // CELLS_FOR_A_THREAD, len(starts), MOST_THREADS)
    if threads < 2 or (threads := min(threads, os.cpu_count() or 1)) < 2:
        return [work(starts)]
    length = -(-len(starts) // threads)
    with Workers(threads) as workers:
        parts = [workers.submit(work, starts[at : at + length]) for at in range(0, len(starts), length)]
        return [each.result() for each in parts]


class Workers(ExitStack):
    """A pool of threads that is loaded and started only when it is given work, which in a small job it is not."""

    def __init__(self, threads: int) -> None:
        super().__init__()
        self._threads = threads

    def submit(self, work: Callable[..., Part], *arguments: Any) -> "Future[Part]":
        return self._pool.submit(work, *arguments)

    @cached_property
    def _pool(self) -> "ThreadPoolExecutor":
        from concurrent.futures import ThreadPoolExecutor

        return self.enter_context(ThreadPoolExecutor(self._threads))

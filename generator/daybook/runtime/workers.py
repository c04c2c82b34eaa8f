"""Runs jobs, in a process pool when there is enough work. The pool never outlives the command."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, Self, TypeVar

if TYPE_CHECKING:
    from daybook.runtime.pool import Pool

Result = TypeVar("Result")
Item = TypeVar("Item")
_MOST_BY_DEFAULT = 8
_MOST = 64
_WAKE_EVERY_S = 0.5  # On Windows, Ctrl-C does not end a wait.


class Progress:
    """Receives reports of progress and shows nothing. The command line has a subclass that draws them."""

    def show(self, label: str, done: int, total: int) -> None:
        pass

    def waiting(self) -> None:
        """Tell the user that daybook is waiting for another process to release a lock."""


def batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


class Workers:
    """Runs jobs in this process or in a pool, which is started when first needed and stopped on leaving `with`."""

    def __init__(self, jobs: int | None, progress: Progress) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._size = min(jobs or min(cores, _MOST_BY_DEFAULT), _MOST)
        self._is_asked_for = jobs is not None
        self._progress = progress
        self._pool: Pool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.stop()

    def uses_pool(self, *, is_heavy: bool) -> bool:
        """Return whether jobs would go to the pool.

        Given more than one worker, they do if the work is heavy, `--jobs` was given, or the pool is running already.
        """
        return self._size > 1 and (is_heavy or self._is_asked_for or self._pool is not None)

    def run(
        self, label: str, function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], *, is_heavy: bool
    ) -> Iterator[Result]:
        """Call a function with each job's arguments, and yield the results in the order in which they finish."""
        in_pool = jobs and self.uses_pool(is_heavy=is_heavy)
        results = self._pooled(function, jobs) if in_pool else (function(*job) for job in jobs)
        for done, result in enumerate(results, 1):
            self._progress.show(label, done, len(jobs))
            yield result

    def _pooled(self, function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Result]:
        from concurrent.futures import FIRST_COMPLETED, wait  # A small build need not import these.

        from daybook.runtime.pool import Pool

        if self._pool is None:
            self._pool = Pool(self._size)
            self._pool.start()
        waiting = iter(jobs)
        # Only a few jobs are out at once, so results cannot pile up in memory.
        running = {self._pool.submit(function, job) for job in islice(waiting, self._size * 3)}
        while running:
            finished, running = wait(running, _WAKE_EVERY_S, FIRST_COMPLETED)
            running |= {self._pool.submit(function, job) for job in islice(waiting, len(finished))}
            yield from (future.result() for future in finished)

"""The process pool. It starts only when there is enough work, and never outlives the command."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any, Self, TypeVar

from daybook.model.errors import DaybookError
from daybook.model.running import Progress

if TYPE_CHECKING:
    from concurrent.futures import Future, ProcessPoolExecutor

Result = TypeVar("Result")
Item = TypeVar("Item")
_MOST_BY_DEFAULT = 8
_WATCH_EVERY_S = 0.5


def batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


class Workers:
    def __init__(self, jobs: int | None, progress: Progress) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._size = min(jobs or min(cores, _MOST_BY_DEFAULT), 61)  # the most that Windows can wait for
        self._is_asked_for = jobs is not None
        self._progress = progress
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._pool:
            if failure:
                _kill(self._pool)
            self._pool.shutdown(wait=True, cancel_futures=True)

    def run(
        self, label: str, function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], *, is_heavy: bool
    ) -> Iterator[Result]:
        in_pool = self._size > 1 and (is_heavy or self._is_asked_for or self._pool is not None)
        results = self._pooled(function, jobs) if in_pool and jobs else (function(*job) for job in jobs)
        for done, result in enumerate(results, 1):
            self._progress.show(label, done, len(jobs))
            yield result

    def _pooled(self, function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Result]:
        from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ProcessPoolExecutor, wait

        self._pool = pool = self._pool or ProcessPoolExecutor(self._size, initializer=_start_worker)
        waiting = iter(jobs)

        def submit(count: int) -> "set[Future[Result]]":
            with _interrupts_held():
                return {pool.submit(function, *job) for job in islice(waiting, count)}

        try:
            # Only a few jobs are out at once, so results cannot pile up in memory.
            running = submit(self._size * 3)
            while running:
                finished, running = wait(running, _WATCH_EVERY_S, FIRST_COMPLETED)
                # The executor itself waits for ever on a worker that died halfway through sending a result.
                if not finished and not all(process.is_alive() for process in list(pool._processes.values())):
                    raise BrokenExecutor
                running |= submit(len(finished))
                yield from (future.result() for future in finished)
        except BrokenExecutor:
            raise DaybookError(
                "a worker process died, perhaps for lack of memory; try again, or with --jobs 1"
            ) from None


def _kill(pool: Any) -> None:
    """The executor has no public way to stop a running job before Python 3.14."""
    for process in list(pool._processes.values()):
        process.kill()
    pool._result_queue._writer.close()  # ends the wait for the rest of a half-sent result


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers inherit this, so Ctrl-C cannot draw a traceback from one that is still starting."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    import multiprocessing
    import threading

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and stops its workers
    threading.Thread(target=follow_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(50_000)  # parsed records hold no cycles, and looking for them costs a fifth of the time

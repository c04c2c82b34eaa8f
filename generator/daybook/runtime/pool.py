"""Provides a process pool that can be stopped at once, and that notices when a worker dies.

The standard library's pools share one pipe among their workers, and wait for ever on a worker that dies halfway
through sending a result. Here each worker has a pipe of its own, which ends when the worker does.
"""

import gc
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, TypeVar

from daybook.model.errors import DaybookError
from daybook.runtime.memory import collect_rarely

Result = TypeVar("Result")
_DIED = "a worker process died, perhaps for lack of memory; try again, or with --jobs 1"


class Pool:
    """Runs functions in a fixed number of worker processes, each with a pipe of its own."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._processes: list[multiprocessing.Process] = []
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        # A thread waits on each busy worker, so that workers go on while the caller is busy with a result.
        self._threads = ThreadPoolExecutor(size)

    def start(self) -> None:
        """Start every worker process before the first thread, since forking beside threads is unsafe."""
        if os.name == "posix" and multiprocessing.get_start_method() != "fork":
            resource_tracker.ensure_running()  # Otherwise the first worker starts it, which unblocks Ctrl-C.
        pipes = []
        for _ in range(self._size):
            ours, theirs = multiprocessing.Pipe()
            pipes.append(ours)
            self._idle.put(ours)
            with theirs, _interrupts_held():
                process = multiprocessing.Process(target=_serve, args=(theirs,), daemon=True)
                process.start()
                self._processes.append(process)
        for connection, process in zip(pipes, self._processes, strict=True):
            _await_greeting(connection, process)

    def submit(self, function: Callable[..., Result], job: tuple[Any, ...]) -> Future[Result]:
        with _interrupts_held():
            return self._threads.submit(self._call, function, job)

    def stop(self) -> None:
        """Kill the workers, without waiting for the jobs that are still running."""
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.join()
        while not self._idle.empty():
            self._idle.get().close()

    def _call(self, function: Callable[..., Result], job: tuple[Any, ...]) -> Result:
        """Send a job to an idle worker, wait for it, and return its result or raise its error."""
        result: Result
        connection = self._idle.get()
        try:
            connection.send((function, job))
            result, error = connection.recv()
        except (EOFError, OSError):
            raise DaybookError(_DIED) from None
        except MemoryError:
            connection.close()  # The rest of this result must not be read as the next job's.
            raise
        finally:
            self._idle.put(connection)
        if error:
            raise error
        return result


def _await_greeting(connection: Connection, process: multiprocessing.Process) -> None:
    """Wait until a new worker has taken over its end of the pipe. Raise DaybookError if it dies first.

    On Windows that end stays open in this process until then, so the pipe would not end with the worker.
    """
    with suppress(EOFError, OSError):
        if connection in wait([connection, process.sentinel]):
            connection.recv()
            return
    raise DaybookError(_DIED)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Block Ctrl-C for the length of a `with` block.

    Threads and workers started in it inherit that, so only the main thread hears Ctrl-C, and never a worker that is
    starting.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(connection: Connection) -> None:
    """Run jobs from a pipe and send back their results, until the pipe closes. This is a worker's main loop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C, and stops its workers.
    threading.Thread(target=_follow_parent, daemon=True).start()
    gc.freeze()
    collect_rarely()
    with suppress(EOFError, OSError, MemoryError):  # The parent has gone, or will report this worker's end.
        connection.send(None)
        while True:
            function, job = connection.recv()
            try:
                connection.send((function(*job), None))
            except Exception as error:
                error.add_note(traceback.format_exc())  # Pickling drops the traceback.
                connection.send((None, error))
            gc.collect(0)  # Cycles that a template left would keep a finished job's pages in memory.


def _follow_parent() -> None:
    """Wait for the parent process to end, and then end this worker."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

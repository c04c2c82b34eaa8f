"""Runs the `git` program so that it starts no other program, writes nothing, reaches no network and cannot hang."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from daybook.model.errors import GIT_FAILED, GIT_MISSING, GIT_NO_REPOSITORY, GIT_REFUSED, GIT_TIMEOUT, GitError
from daybook.runtime.programs import find_program

TIME_LIMIT_SECONDS = 30.0
_LONGEST_LINE = 1 << 20

_OPTIONS = ("--no-pager", "--no-optional-locks", "--no-replace-objects", "--literal-pathspecs")
_CONFIG = (
    "core.fsmonitor=",  # To an older git, `false` is the name of a program.
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "core.bigFileThreshold=2m",  # A larger file is treated as binary, and so is not compared.
    "diff.suppressBlankEmpty=false",
    "log.mailmap=false",
)
_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_TRACE2": "0",
    "GIT_TRACE2_EVENT": "0",
    "GIT_TRACE2_PERF": "0",
    "LC_ALL": "C",  # The cause of a failure is told by its wording.
}
_CAUSES = (
    (b"dubious ownership", GIT_REFUSED),
    (b"unsafe repository", GIT_REFUSED),
    (b"cannot use bare repository", GIT_REFUSED),
    (b"Permission denied", GIT_REFUSED),
    (b"not a git repository", GIT_NO_REPOSITORY),
)


def find_git() -> str:
    """Return the full path of git, or "" if it is not installed."""
    return find_program("git")


def run_git(
    folder: str, arguments: Sequence[str], stdin: Iterable[str] = (), *, allow_bare: bool = False
) -> Iterator[bytes]:
    """Yield the lines that a git command prints, each cut to a bounded length. Raise GitError if it fails."""
    if not (program := find_git()):
        raise GitError(GIT_MISSING, folder)
    # Naming a bare repository with `--git-dir` instead would skip git's check of who owns it.
    config = (*_CONFIG, f"safe.bareRepository={'all' if allow_bare else 'explicit'}")
    command = [program, *_OPTIONS, *(word for one in config for word in ("-c", one)), "-C", folder, *arguments]
    inherited = {name: value for name, value in os.environ.items() if not name.upper().startswith("GIT_")}
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write("".join(f"{line}\n" for line in stdin).encode())
        given.seek(0)
        try:
            process = subprocess.Popen(
                command,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=inherited | _ENVIRONMENT,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise GitError(GIT_FAILED, folder) from error
        yield from _output(process, folder)
        if process.returncode:
            errors.seek(0)
            said = errors.read(1 << 16)
            raise GitError(next((code for words, code in _CAUSES if words in said), GIT_FAILED), folder)


def _output(process: "subprocess.Popen[bytes]", folder: str) -> Iterator[bytes]:
    """Yield a process's lines until it ends or its time is up. It never outlives this generator."""
    assert process.stdout
    late = threading.Event()

    def give_up() -> None:
        late.set()
        _stop(process)

    timer = threading.Timer(TIME_LIMIT_SECONDS, give_up)
    timer.daemon = True
    timer.start()
    with process:
        try:
            while line := (rest := process.stdout.readline(_LONGEST_LINE)):
                while rest and not rest.endswith(b"\n"):
                    rest = process.stdout.readline(_LONGEST_LINE)
                yield line.removesuffix(b"\n")
            process.wait()
        finally:
            timer.cancel()
            _stop(process)
    if late.is_set():
        raise GitError(GIT_TIMEOUT, folder)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """End a process that is still running, with its children: `git` is often a wrapper of the real program."""
    if process.returncode is None:
        with suppress(OSError):
            if sys.platform == "win32":
                taskkill = os.path.join(os.environ.get("SYSTEMROOT", "C:\\Windows"), "System32", "taskkill.exe")
                subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
            else:
                os.killpg(process.pid, signal.SIGKILL)

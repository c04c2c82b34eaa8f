"""Defines what daybook asks of a scheduler, and runs a scheduler's own programs."""

import os
import subprocess
from pathlib import Path
from typing import Protocol

from daybook.model.errors import DaybookError
from daybook.runtime.programs import find_program
from daybook.scheduling.job import Job

_TIMEOUT_S = 20


class Scheduler(Protocol):
    """Lists what daybook asks of a platform's scheduler."""

    name: str
    catches_up: str
    """A sentence that tells the user what becomes of a run that was missed."""

    def paths(self) -> list[Path]: ...

    def contents(self, job: Job) -> list[bytes]:
        """Return the content of each of `paths`, with daybook's mark. Raise DaybookError if the job does not fit."""
        ...

    def start(self, job: Job) -> None:
        """Switch the job on. Its files have already been written."""
        ...

    def stop(self) -> None:
        """Switch the job off. Its files have not yet been removed."""
        ...

    def is_active(self) -> bool: ...


def attempt(*command: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Run a scheduler's program, such as `crontab`, and leave its exit code for the caller to judge."""
    if not (program := find_program(command[0])):
        raise DaybookError(f"cannot run {command[0]}: it is not on the PATH")
    environment = {**os.environ, "LC_ALL": "C"}
    try:
        return subprocess.run(
            command, executable=program, input=given, capture_output=True, timeout=_TIMEOUT_S, env=environment
        )
    except OSError as error:
        raise DaybookError(f"cannot run {command[0]}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise DaybookError(f"{command[0]} did not answer in {_TIMEOUT_S} seconds") from None


def run(*command: str, given: bytes = b"") -> None:
    """Run a scheduler's program, and raise DaybookError if it fails."""
    if (done := attempt(*command, given=given)).returncode:
        raise failure(done)


def failure(done: subprocess.CompletedProcess[bytes]) -> DaybookError:
    """Return the error that reports a failed program, in the program's own words."""
    said = (done.stderr or done.stdout).decode(errors="replace").strip()
    return DaybookError(f"{done.args[0]} failed: {said or f'exit code {done.returncode}'}")

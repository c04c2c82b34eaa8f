"""What daybook asks of a scheduler, and how it runs a scheduler's program."""

import os
import subprocess
from pathlib import Path
from typing import Protocol

from daybook.model.errors import DaybookError
from daybook.scheduling.job import Job

_PATIENCE_S = 20


class Scheduler(Protocol):
    name: str
    catches_up: str
    """What becomes of a run that was missed, as a sentence."""

    def paths(self) -> list[Path]: ...

    def contents(self, job: Job) -> list[bytes]:
        """One for each of `paths`, each with the mark. Raises DaybookError if the format cannot hold the job."""
        ...

    def entry(self, job: Job) -> str:
        """What it adds to a table that it shares with the user's other jobs, if anything."""
        ...

    def start(self, job: Job) -> None:
        """Once the files are written."""
        ...

    def stop(self) -> None:
        """Before the files are removed."""
        ...

    def is_active(self) -> bool: ...


def attempt(*command: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Its exit code is the caller's to judge."""
    try:
        return subprocess.run(
            command, input=given, capture_output=True, timeout=_PATIENCE_S, env={**os.environ, "LC_ALL": "C"}
        )
    except OSError as error:
        raise DaybookError(f"cannot run {command[0]}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise DaybookError(f"{command[0]} did not answer in {_PATIENCE_S} seconds") from None


def run(*command: str, given: bytes = b"") -> None:
    if (done := attempt(*command, given=given)).returncode:
        raise failure(done)


def failure(done: subprocess.CompletedProcess[bytes]) -> DaybookError:
    said = (done.stderr or done.stdout).decode(errors="replace").strip()
    return DaybookError(f"{done.args[0]} failed: {said or f'exit code {done.returncode}'}")

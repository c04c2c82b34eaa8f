"""Runs a scheduler's own program, such as `crontab`."""

import os
import subprocess

from daybook.model.errors import DaybookError

_TIMEOUT_S = 20


def attempt(*command: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Its exit code is the caller's to judge."""
    try:
        return subprocess.run(
            command, input=given, capture_output=True, timeout=_TIMEOUT_S, env={**os.environ, "LC_ALL": "C"}
        )
    except OSError as error:
        raise DaybookError(f"cannot run {command[0]}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise DaybookError(f"{command[0]} did not answer in {_TIMEOUT_S} seconds") from None


def run(*command: str, given: bytes = b"") -> None:
    if (done := attempt(*command, given=given)).returncode:
        raise failure(done)


def failure(done: subprocess.CompletedProcess[bytes]) -> DaybookError:
    said = (done.stderr or done.stdout).decode(errors="replace").strip()
    return DaybookError(f"{done.args[0]} failed: {said or f'exit code {done.returncode}'}")

"""Schedules the build in the user's crontab where there is no systemd.

A line's length is limited, so it runs a script.
"""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from daybook.options.paths import data_folder
from daybook.scheduling.job import MARK, Job, log_file
from daybook.scheduling.scheduler import attempt, failure, run

NOT_RUNNING = "cron is not running, so the daily build will not start; `sudo service cron start` usually starts it."

_END = f" # {MARK}"
_PROCESSES = Path("/proc")


class Cron:
    name = "cron"
    catches_up = "cron skips a run while the machine is off or asleep; the next build adds the days in between."

    def paths(self) -> list[Path]:
        return [data_folder() / "daily-build.sh"]

    def contents(self, job: Job) -> list[bytes]:
        lines = [
            f"# {MARK}",
            *(f"export {name}={shlex.quote(value)}" for name, value in job.environment.items()),
            f"exec {shlex.join(job.command)} >/dev/null 2>{shlex.quote(str(log_file()))}",
        ]
        return [os.fsencode("\n".join([*lines, ""]))]

    def line(self, job: Job) -> str:
        return f"{job.minute} {job.hour} * * * /bin/sh {_quoted(str(self.paths()[0]))}{_END}"

    def start(self, job: Job) -> None:
        _replace_own([self.line(job).encode()])

    def stop(self) -> None:
        _replace_own([])

    def is_active(self) -> bool:
        return any(_is_own(line) and not line.lstrip().startswith(b"#") for line in _table())


def is_daemon_missing() -> bool:
    """Return whether it is certain that no cron is running, as is usual under WSL and in containers."""
    names = {}
    for path in _PROCESSES.glob("[0-9]*/comm"):
        with suppress(OSError):  # The process has ended, or is hidden.
            names[path.parent.name] = path.read_bytes().strip()
    # Where the first process is hidden, so are all of root's. systemd-cron runs crontabs with no daemon of its own.
    if "1" not in names or (names["1"] == b"systemd" and os.path.exists("/lib/systemd/system/cron.target")):
        return False
    return not any(name.endswith((b"cron", b"crond")) and name != b"anacron" for name in names.values())


def _quoted(path: str) -> str:
    """Quote a path for a crontab.

    printf spells a newline, which it cannot hold, and % and \\, on which crons differ.
    """
    if path.isascii() and path.isprintable() and not re.search(r"[%\\]", path):
        return shlex.quote(path)
    octal = re.sub(rb"[^\w/. -]", lambda match: b"\\%03o" % match[0][0], os.fsencode(path))
    return f"\"$(printf '{octal.decode()}')\""


def _is_own(line: bytes) -> bool:
    return line.rstrip().endswith(_END.encode())


def _table() -> list[bytes]:
    done = attempt("crontab", "-l")
    # Any other failure must stop the command, or the user's jobs would be replaced by ours alone.
    if done.returncode and not re.search(rb"no crontab|No such file", done.stderr):
        raise failure(done)
    return done.stdout.removesuffix(b"\n").split(b"\n") if done.stdout else []


def _replace_own(own: list[bytes]) -> None:
    table = _table()
    if list(filter(_is_own, table)) != own:
        lines = [*(line for line in table if not _is_own(line)), *own]
        run("crontab", "-", given=b"".join(line + b"\n" for line in lines))

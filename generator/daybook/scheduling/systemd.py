"""Schedules the build on Linux, as a systemd user timer."""

import os
import re
from pathlib import Path

import platformdirs

from daybook.runtime.programs import find_program
from daybook.scheduling.job import MARK, Job
from daybook.scheduling.scheduler import attempt, run

_SERVICE, _TIMER = "daybook-build.service", "daybook-build.timer"
_SYSTEMCTL = ("systemctl", "--user")


def has_user_manager() -> bool:
    return bool(find_program("systemctl")) and not attempt(*_SYSTEMCTL, "show-environment").returncode


class Systemd:
    name = "systemd"
    catches_up = "A run that is missed starts on waking or at the next login."

    def paths(self) -> list[Path]:
        return [platformdirs.user_config_path() / "systemd" / "user" / name for name in (_SERVICE, _TIMER)]

    def contents(self, job: Job) -> list[bytes]:
        # systemd refuses a program whose path has a quote or the like, though an argument may have anything.
        shell = [] if re.fullmatch(r"[\w/.+@-]+", job.python, re.ASCII) else ["/bin/sh", "-c", 'exec "$0" "$@"']
        service = [
            "[Service]",
            "Type=oneshot",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in job.environment.items()),
            "ExecStart=" + " ".join(_quoted(word.replace("$", "$$")) for word in (*shell, *job.command)),
        ]
        timer = [
            "[Timer]",
            f"OnCalendar=*-*-* {job.at}:00",
            "Persistent=true",
            "",
            "[Install]",
            "WantedBy=timers.target",
        ]
        head = [f"# {MARK}", "[Unit]", "Description=The daily build of daybook", ""]
        return ["\n".join([*head, *lines, ""]).encode() for lines in (service, timer)]

    def start(self, job: Job) -> None:
        run(*_SYSTEMCTL, "daemon-reload")
        run(*_SYSTEMCTL, "enable", _TIMER)
        run(*_SYSTEMCTL, "restart", _TIMER)

    def stop(self) -> None:
        if self.paths()[1].exists():
            run(*_SYSTEMCTL, "disable", "--now", _TIMER)

    def is_active(self) -> bool:
        return not any(attempt(*_SYSTEMCTL, state, _TIMER).returncode for state in ("is-enabled", "is-active"))


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.=+-]+", word, re.ASCII):
        return word
    escaped = "".join(map(_escaped, word.replace("%", "%%")))
    return f'"{escaped}"'


def _escaped(letter: str) -> str:
    if letter.isprintable() and letter not in '"\\':
        return letter
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(letter))

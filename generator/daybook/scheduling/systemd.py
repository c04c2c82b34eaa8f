"""Schedules the build on Linux, as a systemd user timer."""

import codecs
import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import platformdirs

from daybook.model.errors import DaybookError
from daybook.runtime.programs import find_program
from daybook.scheduling.job import MARK, Job
from daybook.scheduling.scheduler import attempt, run

_SERVICE, _TIMER = "daybook-build.service", "daybook-build.timer"
_UNITS = Path("systemd", "user")
_SYSTEMCTL = ("systemctl", "--user")


def has_user_manager() -> bool:
    return bool(find_program("systemctl")) and not attempt(*_SYSTEMCTL, "show-environment").returncode


class Systemd:
    name = "systemd"
    catches_up = "A run that is missed starts on waking or at the next login."

    def paths(self) -> list[Path]:
        return [self._config_folder / _UNITS / name for name in (_SERVICE, _TIMER)]

    @cached_property
    def _config_folder(self) -> Path:
        """Return the user manager's config folder. It does not see an XDG_CONFIG_HOME that only the shell sets."""
        usual, of_shell = Path.home() / ".config", platformdirs.user_config_path()
        with suppress(DaybookError):
            if not (shown := attempt(*_SYSTEMCTL, "show-environment")).returncode:
                # A value with a space or the like is printed as $'...', with C's escapes.
                if found := re.search(rb"^XDG_CONFIG_HOME=(?:\$'(/.*)'|(/.*))$", shown.stdout, re.MULTILINE):
                    return Path(os.fsdecode(found[2] or codecs.decode(found[1], "unicode_escape").encode("latin-1")))
                return usual
        return of_shell if os.path.exists(of_shell / _UNITS / _TIMER) else usual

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

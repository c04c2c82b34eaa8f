"""Schedules the build on macOS, as a launch agent."""

import os
import plistlib
import time
from pathlib import Path

from daybook.model.errors import DaybookError
from daybook.scheduling.job import MARK, Job, log_file
from daybook.scheduling.scheduler import attempt, failure, run

_LABEL = "daybook.build"
_GONE, _IO_ERROR, _IN_PROGRESS, _ALREADY_IN_PROGRESS = 3, 5, 36, 37  # These are exit codes of launchctl.
_PAUSES_S = (0.5, 1, 2, 4, 8, 8)  # launchd gives a running job 20 seconds to end.


class Launchd:
    name = "launchd"
    catches_up = "A run that is missed in sleep starts on waking."

    def paths(self) -> list[Path]:
        return [Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"]

    def contents(self, job: Job) -> list[bytes]:
        agent = {
            "Label": _LABEL,
            "ProgramArguments": job.command,
            "EnvironmentVariables": job.environment,
            "StartCalendarInterval": {"Hour": job.hour, "Minute": job.minute},
            "StandardErrorPath": str(log_file()),
        }
        try:
            plist = plistlib.dumps(agent)
            if plistlib.loads(plist) != agent:  # a carriage return comes back as a line feed
                raise ValueError
        except ValueError:
            raise DaybookError("launchd cannot take a path that has a control character or is not UTF-8") from None
        return [plist.replace(b"<plist", f"<!-- {MARK} -->\n<plist".encode(), 1)]

    def start(self, job: Job) -> None:
        self.stop()  # launchd reads the file only as it loads it
        run("launchctl", "enable", f"{_domain()}/{_LABEL}")
        # `bootout` returns before the old job is gone, and until then `bootstrap` fails.
        for pause in (0, *_PAUSES_S):
            time.sleep(pause)
            done = attempt("launchctl", "bootstrap", _domain(), str(self.paths()[0]))
            if done.returncode not in (_IO_ERROR, _ALREADY_IN_PROGRESS):
                break
        if done.returncode:
            raise failure(done)

    def stop(self) -> None:
        if self.is_active():
            done = attempt("launchctl", "bootout", f"{_domain()}/{_LABEL}")
            if done.returncode not in (0, _GONE, _IN_PROGRESS):
                raise failure(done)

    def is_active(self) -> bool:
        return not attempt("launchctl", "print", f"{_domain()}/{_LABEL}").returncode


def _domain() -> str:
    return f"gui/{os.getuid()}"

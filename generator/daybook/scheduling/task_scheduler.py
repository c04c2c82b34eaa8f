"""Schedules the build on Windows, as a task.

A task cannot set variables, so it runs a small Python script that does.
"""

import getpass
import os
import re
from pathlib import Path
from xml.etree import ElementTree

from daybook.model.errors import DaybookError
from daybook.options.paths import data_folder
from daybook.scheduling.job import MARK, Job, log_file
from daybook.scheduling.scheduler import attempt, run

_NAMESPACE = "http://schemas.microsoft.com/windows/2004/02/mit/task"
_SCRIPT = """\
# {mark}
import os, subprocess, sys

command = {command!a}
environment = {{**os.environ, **{environment!a}}}
no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
with open({log!a}, "wb") as log:
    sys.exit(subprocess.call(command, env=environment, stdout=log, stderr=log, creationflags=no_window))
"""


class TaskScheduler:
    name = "Task Scheduler"
    catches_up = "A run that is missed starts once you are logged in again."

    def paths(self) -> list[Path]:
        # The Microsoft Store's Python has its files redirected, and other programs see them only at their real paths.
        return [Path(os.path.realpath(data_folder() / name)) for name in ("daily-build.xml", "daily-build.py")]

    def contents(self, job: Job) -> list[bytes]:
        windowless = Path(job.python).with_name("pythonw.exe")
        python, script = str(windowless) if windowless.exists() else job.python, str(self.paths()[1])
        if any(re.search(r'%[^%\\/]+%|["\x00-\x1f]', path) for path in (python, script)):
            raise DaybookError("Task Scheduler cannot run Python or a script from a path with %NAME% in it")
        task = _xml(
            {
                "RegistrationInfo/Description": f"The daily build of daybook. {MARK}",
                "Triggers/CalendarTrigger/StartBoundary": f"2020-01-01T{job.at}:00",
                "Triggers/CalendarTrigger/ScheduleByDay/DaysInterval": "1",
                "Principals/Principal/LogonType": "InteractiveToken",
                "Settings/DisallowStartIfOnBatteries": "false",
                "Settings/StopIfGoingOnBatteries": "false",
                "Settings/StartWhenAvailable": "true",
                "Actions/Exec/Command": f'"{python}"',
                "Actions/Exec/Arguments": f'-P "{script}"',
            }
        )
        code = _SCRIPT.format(mark=MARK, command=job.command, environment=job.environment, log=str(log_file()))
        return [task, code.encode()]

    def start(self, job: Job) -> None:
        if (task := _registered()) and MARK not in task:
            raise DaybookError(f"the task {_task_name()} is not daybook's: rename or delete it")
        run("schtasks", "/Create", "/TN", _task_name(), "/XML", str(self.paths()[0]), "/F")

    def stop(self) -> None:
        if MARK in _registered():
            run("schtasks", "/Delete", "/TN", _task_name(), "/F")

    def is_active(self) -> bool:
        task = _registered()
        return MARK in task and "<Enabled>false" not in task


def _task_name() -> str:
    """Return a task name that includes the user's, because all of a machine's users share one list of tasks."""
    return "daybook-build-" + re.sub(r"[^\w.-]", "_", getpass.getuser())


def _registered() -> str:
    """Return the XML of the task that has daybook's task name, or an empty string if there is none."""
    done = attempt("schtasks", "/Query", "/TN", _task_name(), "/XML")
    return "" if done.returncode else done.stdout.replace(b"\0", b"").decode("ascii", "replace")  # it may be UTF-16


def _xml(values: dict[str, str]) -> bytes:
    task = ElementTree.Element("Task", version="1.2", xmlns=_NAMESPACE)
    for path, value in values.items():
        element = task
        for tag in path.split("/"):
            found = element.find(tag)
            element = ElementTree.SubElement(element, tag) if found is None else found
        element.text = value
    ElementTree.indent(task)
    data: bytes = ElementTree.tostring(task, "UTF-16")
    return data

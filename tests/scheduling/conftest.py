"""A user whose PATH has only stand-ins for the schedulers' programs, so that no test can reach a real one."""

import shutil
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from click.testing import CliRunner

from daybook.cli import main
from daybook.scheduling import cron, installing
from daybook.scheduling.launchd import Launchd
from daybook.scheduling.task_scheduler import TaskScheduler
from tests.logs import Home
from tests.support import IS_WINDOWS, set_home

_RUN = subprocess.run
_PREAMBLE = """#!/bin/sh
state=${0%/*}
cat() { CAT "$@"; }
echo "${0##*/} $*" >> "$state/calls"
case "$*" in $(cat "$state/refuse")) echo "not allowed" >&2; exit 1;; esac
"""
_STAND_INS = {
    "systemd": (
        "systemctl",
        'case $2 in enable) echo on > "$state/job";; disable) : > "$state/job";; is-*) test -s "$state/job";;'
        ' show-environment) cat "$state/environment";; esac',
    ),
    "launchd": (
        "launchctl",
        'case $1 in bootstrap) test ! -s "$state/job" && cat "$3" > "$state/job";;'
        ' bootout) : > "$state/job";; print) test -s "$state/job";; esac',
    ),
    "cron": (
        "crontab",
        'case $1 in -) cat > "$state/job";;'
        ' -l) test -s "$state/job" || { echo "no crontab for sam" >&2; exit 1; }; cat "$state/job";; esac',
    ),
    "windows": (
        "schtasks",
        'case $1 in /Create) cat "$5" > "$state/job";; /Delete) : > "$state/job";;'
        ' /Query) test -s "$state/job" && cat "$state/job";; esac',
    ),
}


class User:
    def __init__(self, folder, patch):
        self.folder, self.patch, self.bin = folder, patch, folder / "bin"
        self._cat, self.analyzer = shutil.which("cat"), shutil.which("systemd-analyze")
        self.bin.mkdir()
        self.job = self.bin / "job"  # what the scheduler holds
        self.job.touch()
        self.refuse("nothing")
        (self.bin / "environment").touch()  # what systemd's user manager has
        patch.setattr(cron, "_PROCESSES", folder / "proc")
        self.runs("init", "cron")
        (folder / "tmp").mkdir()
        patch.setattr(tempfile, "tempdir", str(folder / "tmp"))  # the checkout itself may be in the real one
        patch.setenv("PATH", str(self.bin))
        patch.delenv("XDG_DATA_HOME")
        patch.delenv("XDG_CONFIG_HOME")
        self.move_to("sam")

    def move_to(self, name):
        self.home = self.folder / name
        self.home.mkdir()
        self.out, self.logs = self.home / "daybook-site", Home(self.home / "logs")
        self.data = self.home / ("AppData/Local" if IS_WINDOWS else ".local/share") / "daybook"
        self.config = (self.data if IS_WINDOWS else self.home / ".config" / "daybook") / "config.toml"
        set_home(self.patch, self.home)
        self.patch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(self.data.parent))
        self.patch.setenv("CLAUDE_CONFIG_DIR", str(self.logs.root))
        self.patch.chdir(self.home)
        self.logs.session(cwd="/home/dev/shop").prompt().reply()
        self.logs.session(cwd="/home/dev/diary", at="2026-05-18T09:00:00Z").prompt().reply()
        self.logs.write()

    def has_a_scheduler(self):
        self.has("windows" if IS_WINDOWS else "cron")

    def has(self, scheduler):
        if IS_WINDOWS:
            if scheduler != "windows":
                pytest.skip("Windows has no systemd, cron or launchd")
            (self.bin / "schtasks.exe").touch()
            self.patch.setattr(subprocess, "run", self._run_on_windows)
            return
        program, script = _STAND_INS[scheduler]
        (self.bin / program).write_text(_PREAMBLE.replace("CAT", self._cat) + script + "\n")
        (self.bin / program).chmod(0o755)
        if other := {"launchd": Launchd, "windows": TaskScheduler}.get(scheduler):
            self.patch.setattr(installing, "platform_schedulers", lambda: [other()])

    def _run_on_windows(self, command, **options):
        """Answer for schtasks as its stand-in does elsewhere, since Windows runs no shell script."""
        if command[0] != "schtasks":
            return _RUN(command, **options)
        if fnmatchcase(" ".join(command[1:]), (self.bin / "refuse").read_text()):
            return subprocess.CompletedProcess(command, 1, b"", b"not allowed")
        if command[1] == "/Query":
            task = self.job.read_bytes()
            return subprocess.CompletedProcess(command, 0 if task else 1, task, b"")
        self.job.write_bytes(Path(command[5]).read_bytes() if command[1] == "/Create" else b"")
        return subprocess.CompletedProcess(command, 0, b"", b"")

    def runs(self, *programs):
        """Make these the machine's processes, numbered from 1. None is one that the user may not see."""
        shutil.rmtree(self.folder / "proc", ignore_errors=True)
        for number, name in enumerate(programs, 1):
            if name:
                (self.folder / f"proc/{number}").mkdir(parents=True)
                (self.folder / f"proc/{number}/comm").write_text(f"{name}\n")

    def refuse(self, pattern):
        (self.bin / "refuse").write_text(pattern)

    def configure(self, text):
        self.config.parent.mkdir(parents=True, exist_ok=True)
        self.config.write_text(text, "utf-8")

    def run(self, *args, code=0):
        result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
        assert result.exit_code == code, result.stderr
        return result

    def files(self):
        paths = [self.job, *filter(Path.is_file, self.home.rglob("*"))]
        return {path: path.read_bytes() for path in paths}


@pytest.fixture
def user(tmp_path, monkeypatch):
    if sys.platform not in ("linux", "win32"):
        pytest.skip("the stand-ins and the folders are those of Linux and Windows")
    return User(tmp_path, monkeypatch)

"""Describes the job that a scheduler runs, builds it from the flags, and keeps a record of the one set up."""

import json
import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from daybook.git.program import find_git
from daybook.model.errors import UsageError
from daybook.options.config import default_config, paths_as_written
from daybook.options.paths import data_folder, expanded, split_source, variables_in
from daybook.readers import READERS

MARK = "Written by daybook schedule"

_PATH_FLAGS = ("out", "ledger", "config", "theme")
_GLOB_FLAGS = ("project", "exclude_project")
_FOLDERS = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "PYTHONUSERBASE")


class Job(NamedTuple):
    """Describes the daily build: when it runs, and with which Python, options and environment."""

    hour: int
    minute: int
    python: str
    options: list[list[str]]  # each is a flag of `build`, and its value if it takes one
    environment: dict[str, str]
    scheduler: str = ""

    @property
    def at(self) -> str:
        return f"{self.hour:02}:{self.minute:02}"

    @property
    def command(self) -> list[str]:
        # Without -P, a folder named daybook where the job starts would be imported instead.
        return [self.python, "-P", "-m", "daybook", "build", *(word for option in self.options for word in option)]

    @property
    def out(self) -> str:
        return self.values_of("--out")[0]

    def values_of(self, flag: str) -> list[str]:
        return [option[1] for option in self.options if option[0] == flag]

    def settings_beyond(self, other: "Job") -> list[str]:
        """Return the options and variables that this job has and the other lacks, apart from the site's folder."""
        options = [
            shlex.join(option) for option in self.options if option not in other.options and option[0] != "--out"
        ]
        variables = [
            f"{name}={value}" for name, value in self.environment.items() if other.environment.get(name) != value
        ]
        return options + variables

    def to_bytes(self) -> bytes:
        return json.dumps({"note": MARK, "job": self._asdict()}, indent=2).encode() + b"\n"


def job_file() -> Path:
    return data_folder() / "schedule.json"


def log_file() -> Path:
    return data_folder() / "schedule.log"


def saved_job() -> Job | None:
    """Return the job that `daybook schedule` last set up, or None if there is no readable record of one."""
    try:
        return Job(**json.loads(job_file().read_bytes())["job"])
    except (OSError, ValueError, TypeError, KeyError):
        return None


def pinned_job(flags: Mapping[str, Any], out: Path, hour: int, minute: int) -> Job:
    """Return a job that builds the same from any folder and in a scheduler's bare environment.

    The config is named rather than copied: edits to it apply, and a job whose config has gone fails.
    """
    config = expanded(flags["config"]) if flags.get("config") else default_config()
    if flags.get("config") and not config.is_file():
        raise UsageError("--config: a scheduled build needs a file that stays")
    pinned = {**flags, "out": out, "config": config if config.is_file() else None}
    options = [option for name in sorted(pinned) for option in _options(name, pinned[name])]
    globs = [glob for name in _GLOB_FLAGS for glob in flags.get(name, ())]
    return Job(hour, minute, sys.executable, options, _environment([*globs, *paths_as_written(config)]))


def _options(name: str, value: Any) -> list[list[str]]:
    flag = "--" + name.replace("_", "-")
    if value is None or (name == "all" and not value):
        return []
    if isinstance(value, bool):
        opposite = "--redact" if name == "no_redact" else f"--no-{flag[2:]}"
        return [[flag if value else opposite]]
    if name == "source":
        sources = ((label, expanded(folder).absolute()) for label, folder in map(split_source, value))
        return [[flag, f"{label}={folder}" if label else str(folder)] for label, folder in sources]
    if name == "repo":
        return [[flag, str(expanded(path).absolute())] for path in value]
    if name in (*_GLOB_FLAGS, "client"):
        return [[flag, text] for text in value]
    return [[flag, str(expanded(value).absolute() if name in _PATH_FLAGS else value)]]


def _environment(texts: list[str]) -> dict[str, str]:
    """Return the variables that the job needs: those in the texts, and those that locate homes, packages and git."""
    names = ["TZ", *(name for text in texts for name in variables_in(text))]
    pinned = {name: os.environ[name] for name in (*names, *_FOLDERS) if os.environ.get(name)}
    if search_path := os.environ.get("PYTHONPATH"):
        pinned["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, search_path.split(os.pathsep)))
    # Only Windows gives a job the user's PATH. Elsewhere it would miss a git from Homebrew or Nix, for example.
    if sys.platform != "win32" and (git := find_git()) and os.path.dirname(git) not in os.defpath.split(os.pathsep):
        pinned["PATH"] = os.pathsep.join([os.path.dirname(git), os.defpath])
    for reader in READERS:
        if os.environ.get(reader.home_variable):
            pinned[reader.home_variable] = ",".join(str(home.absolute()) for home in reader.default_homes())
    return dict(sorted(pinned.items()))


def homes_missed_by(job: Job) -> list[Path]:
    """Return the agents' default homes that exist here but that the job, if it names no source, would not read."""
    missed = []
    for reader in READERS:
        if reader.is_read_by_default:
            # On Windows, expanduser leaves the slash of ~/.claude, and Path turns it into a backslash.
            usual = (str(Path(os.path.expanduser(name))) for name in reader.usual_homes)
            pinned = job.environment.get(reader.home_variable) or ",".join(usual)
            missed += [home for home in reader.default_homes() if f",{home.absolute()}," not in f",{pinned},"]
    return [home for home in missed if home.is_dir()]

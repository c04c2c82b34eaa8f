"""Makes a build mean the same from any folder and in a scheduler's bare environment."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from daybook.model.errors import UsageError
from daybook.options.config import default_config, paths_as_written
from daybook.options.paths import expanded, split_source, variables_in
from daybook.readers import READERS
from daybook.scheduling.job import Job

_PATH_FLAGS = ("out", "ledger", "config", "theme")
_GLOB_FLAGS = ("project", "exclude_project")
_FOLDERS = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "PYTHONUSERBASE")


def pinned_job(flags: Mapping[str, Any], out: Path, hour: int, minute: int) -> Job:
    """The config is named rather than copied: edits to it apply, and a job whose config has gone fails."""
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
    if name in _GLOB_FLAGS:
        return [[flag, glob] for glob in value]
    return [[flag, str(expanded(value).absolute() if name in _PATH_FLAGS else value)]]


def _environment(texts: list[str]) -> dict[str, str]:
    names = ["TZ", *(name for text in texts for name in variables_in(text))]
    pinned = {name: os.environ[name] for name in (*names, *_FOLDERS) if os.environ.get(name)}
    if search_path := os.environ.get("PYTHONPATH"):
        pinned["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, search_path.split(os.pathsep)))
    for reader in READERS:
        if os.environ.get(reader.home_variable):
            pinned[reader.home_variable] = ",".join(str(home.absolute()) for home in reader.default_homes())
    return dict(sorted(pinned.items()))


def homes_missed_by(job: Job) -> list[Path]:
    """The homes that this environment leads to and the job's does not. It matters when no source is named."""
    missed = []
    for reader in READERS:
        if reader.is_read_by_default:
            pinned = job.environment.get(reader.home_variable) or ",".join(map(os.path.expanduser, reader.usual_homes))
            missed += [home for home in reader.default_homes() if f",{home.absolute()}," not in f",{pinned},"]
    return [home for home in missed if home.is_dir()]

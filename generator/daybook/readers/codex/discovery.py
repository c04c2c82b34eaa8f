"""Finds the rollouts and titles of a Codex home. No other file in it is opened, since it also holds credentials."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from daybook.model.errors import DIR_MISSING, FILE_SKIPPED, BuildWarning
from daybook.model.files import SESSION_LOG, SourceFile, readable
from daybook.model.headlines import CODEX
from daybook.readers.fields import UUID

FOLDERS = ("sessions", "archived_sessions")
_ROLLOUT = re.compile(rf"(rollout-.*?({UUID.pattern})(?:_[\w-]+)?\.jsonl)(\.zst)?", re.IGNORECASE)
_DEEPEST = 3  # year, month, day


def homes_of(source: Path) -> list[Path]:
    """Return the Codex home that a folder stands for: itself, or its parent if it is a folder of rollouts."""
    home = source.parent if source.name in FOLDERS else source
    has_rollouts = any(name.startswith("rollout-") for _, name in _paths(str(home), []))
    return [home] if has_rollouts or (home.name == ".codex" and home.is_dir()) else []


def rollouts(home: str, warnings: list[BuildWarning]) -> list[SourceFile]:
    """List a home's rollouts, named without folder or `.zst` so that each stays one log when archived or compressed."""
    if not any(os.path.isdir(f"{home}/{folder}") for folder in FOLDERS):
        warnings.append(BuildWarning(DIR_MISSING, readable(os.path.basename(home))))
    found: dict[str, SourceFile] = {}
    for path, name in sorted(_paths(home, warnings)):  # a plain file comes before its compressed twin, and wins
        match = _ROLLOUT.fullmatch(name)
        try:
            status = os.lstat(f"{home}/{path}")
        except OSError:
            continue  # Codex has just moved it
        if match and stat.S_ISREG(status.st_mode):
            sizes = status.st_size, status.st_mtime_ns
            file = SourceFile(
                path, SESSION_LOG, readable(match[1]), match[2], "", "", *sizes, CODEX, status.st_ctime_ns
            )
            found.setdefault(path.removesuffix(".zst"), file)
        elif name.startswith("rollout-") or ".jsonl" in name:
            warnings.append(BuildWarning(FILE_SKIPPED, readable(name)))
    return list(found.values())


def _paths(home: str, warnings: list[BuildWarning]) -> Iterator[tuple[str, str]]:
    """Yield the path in the home, and the name, of each file in the folders of rollouts."""
    waiting = [(folder, 0) for folder in FOLDERS if os.path.isdir(f"{home}/{folder}")]
    while waiting:
        folder, depth = waiting.pop()
        try:
            with os.scandir(f"{home}/{folder}") as listing:
                entries = list(listing)
        except OSError:
            warnings.append(BuildWarning(FILE_SKIPPED, readable(os.path.basename(folder))))
            continue
        for entry in entries:
            if not entry.is_dir():
                yield f"{folder}/{entry.name}", entry.name
            elif entry.is_symlink() or depth == _DEEPEST:
                warnings.append(BuildWarning(FILE_SKIPPED, readable(entry.name)))
            else:
                waiting.append((f"{folder}/{entry.name}", depth + 1))

"""Finds the rollouts and titles of a Codex home. No other file in it is opened, since it also holds credentials."""

import os
import re
import stat
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from daybook.model.errors import DIR_MISSING, FILE_SKIPPED, BuildWarning
from daybook.model.facts import CUSTOM, Facts, Title
from daybook.model.files import SESSION_LOG, TITLE, SourceFile, readable
from daybook.model.headlines import CODEX
from daybook.readers.fields import UUID, Json, text
from daybook.readers.lines import Lines

FOLDERS = ("sessions", "archived_sessions")
_ROLLOUT = re.compile(rf"(rollout-.*?({UUID.pattern})(?:_[\w-]+)?\.jsonl)(\.zst)?", re.IGNORECASE)
_DEEPEST = 3  # year, month, day

INDEX = "session_index.jsonl"
EDITOR_PREAMBLES = ("# Context from my IDE setup:", "# Files mentioned by the user:")
"""Codex's editor extension opens a prompt with one of these headings, and so may a name that is made from it."""


def homes_of(source: Path) -> list[Path]:
    """Return the Codex home that a folder stands for: itself, or its parent if it is a folder of rollouts."""
    home = source.parent if source.name in FOLDERS else source
    has_rollouts = any(name.startswith("rollout-") for _, name in _paths(str(home), []))
    return [home] if has_rollouts or (home.name == ".codex" and home.is_dir()) else []


def list_rollouts(home: str, warnings: list[BuildWarning]) -> list[SourceFile]:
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


def title_files(home: str) -> list[SourceFile]:
    """List each thread's line of the title index as a file of its own.

    A checksum stands for the size, so that one new title does not have all the others read again.
    """
    files = []
    for thread, title in _titles(home).items():
        name = f"{INDEX}/{thread}"
        files.append(
            SourceFile(name, TITLE, name, thread, "", "", zlib.crc32(title.encode(errors="replace")), 0, CODEX)
        )
    return files


def thread_name(record: Json) -> str:
    """Return the name that a record gives a thread, or an empty string if that is only the editor's preamble."""
    name = text(record, "thread_name").strip()
    return "" if name.startswith(EDITOR_PREAMBLES) else name


def scan_title(home: str, file: SourceFile) -> Facts:
    """Return the facts of one thread's line in the title index."""
    title = _titles(home).get(file.owner, "")
    return Facts(session=file.owner, titles=[Title(CUSTOM, title)] if title else [])


def _titles(home: str) -> dict[str, str]:
    try:
        status = os.lstat(f"{home}/{INDEX}")
        return (
            _read_index(f"{home}/{INDEX}", status.st_size, status.st_ctime_ns) if stat.S_ISREG(status.st_mode) else {}
        )
    except OSError:
        return {}


@lru_cache(4)
def _read_index(path: str, *_version: int) -> dict[str, str]:
    named = ((text(record, "id"), thread_name(record)) for record in Lines(path))
    return {thread: title for thread, title in named if title and UUID.fullmatch(thread)}

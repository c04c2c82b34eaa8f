"""Holds a reader for each coding agent. The rest of daybook meets them only here, as `protocol.Reader`."""

import os
from pathlib import Path

from daybook.model.errors import DaybookError
from daybook.model.files import Source
from daybook.readers.claude.reader import ClaudeReader
from daybook.readers.codex.reader import CodexReader
from daybook.readers.copilot.reader import CopilotReader
from daybook.readers.opencode.reader import OpenCodeReader
from daybook.readers.protocol import Reader

READERS: list[Reader] = [ClaudeReader(), CodexReader(), OpenCodeReader(), CopilotReader()]


def reader_named(name: str) -> Reader:
    for reader in READERS:
        if reader.name == name:
            return reader
    raise DaybookError(f"this daybook cannot read the logs of '{name}': upgrade daybook")


def identify(source: Path, label: str = "") -> list[Source]:
    """Return a source for each agent's home that a folder stands for: one, many, or none if it holds no logs."""
    source = Path(os.path.abspath(source))
    for reader in READERS:
        if homes := reader.homes_of(source):
            return [Source(os.path.realpath(home), reader.name, label) for home in homes]
    return []


def unidentified(source: Path, label: str = "") -> Source:
    """Return a source for a folder with no logs. It goes to the first reader, which warns of that."""
    return Source(os.path.realpath(source), READERS[0].name, label)


def usual_name(home: str) -> str:
    """Return the name, such as `~/.claude`, that leads to a home given with its links resolved, or ""."""
    names = (name for reader in READERS for name in reader.usual_homes)
    return next((name for name in names if os.path.realpath(os.path.expanduser(name)) == home), "")


def default_homes() -> list[Path]:
    """Return the homes that are read when the user names no source."""
    return [home for reader in READERS if reader.is_read_by_default for home in reader.default_homes()]

"""A reader for each coding agent. The rest of daybook meets them only here, as `protocol.Reader`."""

import os
from pathlib import Path

from daybook.model.errors import DaybookError
from daybook.readers.claude.reader import ClaudeReader
from daybook.readers.protocol import Reader

READERS: list[Reader] = [ClaudeReader()]


def reader_named(name: str) -> Reader:
    for reader in READERS:
        if reader.name == name:
            return reader
    raise DaybookError(f"this daybook cannot read the logs of '{name}': upgrade daybook")


def identify(source: Path) -> tuple[str, Reader]:
    """A source's home, without links, and its reader. One with no logs goes to the first, which warns of that."""
    source = Path(os.path.abspath(source))
    for reader in READERS:
        if home := reader.home_of(source):
            return os.path.realpath(home), reader
    return os.path.realpath(source), READERS[0]


def usual_name(home: str) -> str:
    """Such as `~/.claude`, if that leads to this home, which is given without links. Else empty."""
    names = (name for reader in READERS for name in reader.usual_homes)
    return next((name for name in names if os.path.realpath(os.path.expanduser(name)) == home), "")


def default_homes() -> list[Path]:
    return [home for reader in READERS for home in reader.default_homes()]

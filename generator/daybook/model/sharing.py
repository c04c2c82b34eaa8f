"""The format of a shared file: a header line, then a card on each line. `docs/teams.md` describes it."""

import os
from pathlib import Path
from typing import NamedTuple

from daybook.model.keys import digest_of
from daybook.model.text import Date

FORMAT = "daybook-share"
FORMAT_VERSION = 1
SUFFIX = ".daybook"
SIZE_LIMIT_MB = 200
SIZE_LIMIT = SIZE_LIMIT_MB * 1_000_000
LINE_LIMIT_MB = 4  # A line is parsed whole, which can take fifty times its size in memory.
LINE_LIMIT = LINE_LIMIT_MB * 1_000_000


class SharedFile(NamedTuple):
    path: str  # absolute, and without links
    label: str
    is_labelled: bool = False  # If not, its label is only the file's name.


class ShareHeader(NamedTuple):
    format: str
    version: int
    since: Date  # empty if it reaches back to the beginning
    until: Date
    timezone: str
    made: int  # UTC milliseconds
    level: int
    cards: int  # how many lines follow

    def holds(self, day: str) -> bool:
        return self.since <= day <= self.until


def label_key(label: str) -> str:
    """Hash a sharer's label for their cards, since a redaction rule may keep the label itself out of a site."""
    return digest_of("label", label)


def is_shared_file(path: Path) -> bool:
    """Tell a shared file by its first line, or by its name if it is missing or damaged."""
    if path.suffix.lower() == SUFFIX:
        return not os.path.isdir(path)
    if not os.path.isfile(path):
        return False
    try:
        with path.open("rb") as stream:
            return f'"{FORMAT}"'.encode() in stream.readline(1024)
    except OSError:
        return False

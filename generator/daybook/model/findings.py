"""What git says of a session's work, and the hashes of lines by which a commit is matched to an edit.

The ledger stores findings by name, so a new field needs a default. Times are UTC milliseconds.
"""

import struct
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

from daybook.model.keys import Key
from daybook.model.work import FileChange

SHORTEST_LINE = 12
"""A line with fewer characters than this, white space aside, could be anyone's."""
MOST_LINES = 1000
"""An edit keeps the hashes of no more lines than this."""


class FoundCommit(NamedTuple):
    """A commit that a session made, or to which it gave lines."""

    sha: str  # This is the whole hash that the commit has now.
    subject: str
    evidence: str  # It is BY_LOG or BY_LINES.
    state: str
    checkout: str  # This is the session's folder whose repository has the commit.
    author_time: int
    counts_here: bool = True  # Of the sessions that made or wrote a commit, it is listed under only one.
    made: Sequence[Key] = ()  # These are the records at which the log shows it being made or amended.
    made_as: Sequence[str] = ()  # These are the hashes, or their starts, that the log gave it there.
    edits: Sequence[Key] = ()  # These are the records of the session's edits whose lines it holds.
    lines: int = 0  # This many of its added lines are the session's.
    branch: str = ""  # It is on this branch, or was merged from it, if git tells.
    folders: Sequence[str] = ()  # Its changed files lie in these folders, relative to the checkout.
    pull: int = 0  # This is the number of the pull request that a merge or a squash names for it.
    commit_time: int = 0  # It is 0 if only a log and a squash tell of the commit. `sha` is then as the log has it.
    merged_as: str = ""  # This is the whole hash of the squash that holds it.


class FoundPull(NamedTuple):
    """What came of a pull request that a session opened or worked on."""

    url: str
    number: int
    state: str
    checkout: str
    title: str = ""  # A merge or a squash commit gives it.


class Findings(NamedTuple):
    """All that git has said of one session."""

    repositories: Sequence[tuple[str, int]] = ()  # Each checkout that was read whole, and its newest commit's time.
    commits: Sequence[FoundCommit] = ()
    pulls: Sequence[FoundPull] = ()
    overtaken: Sequence[Key] = ()  # No commit holds the edits at these records, but a later one changed their files.


def line_hashes(lines: Iterable[str]) -> list[int]:
    """Hash each distinct line that is long enough to tell who wrote it. White space is ignored."""
    bare = ("".join(line.split()) for line in lines)
    return list(dict.fromkeys(crc32(line.encode(errors="replace")) for line in bare if len(line) >= SHORTEST_LINE))


def packed_lines(lines: Iterable[str]) -> str:
    """Pack the hashes of the lines that an edit added, as `FileChange.lines` stores them."""
    hashes = line_hashes(lines)[:MOST_LINES]
    return b64encode(struct.pack(f"<{len(hashes)}I", *hashes)).decode()


def unpacked_lines(packed: str) -> Sequence[int]:
    data = b64decode(packed)
    return struct.unpack(f"<{len(data) // 4}I", data)


def change_of(at: int, path: str, diff: Sequence[str]) -> FileChange:
    """Make the fact of an edit from the lines of its diff, each of which opens with "+", "-" or a space."""
    added = [line[1:] for line in diff if line.startswith("+")]
    return FileChange(at, path, len(added), sum(line.startswith("-") for line in diff), packed_lines(added))

"""Reduces each commit's patch to hashes of its lines, which are all that matching needs and all that is cached."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import orjson

from daybook.git.repository import unquoted
from daybook.model.findings import SHORTEST_LINE

MOST_LINES = 50_000
"""No more of one commit's changed lines than this are read."""

# A mark stands for one changed line. It hashes the line with its file's name, and ends in these two bits.
REMOVED, SHORT = 1, 2


class Patch(NamedTuple):
    added: Mapping[str, Sequence[int]]  # Each changed file has the hashes of its added lines, as `line_hashes` gives.
    marks: Sequence[int] = ()  # They tell the same change wherever it is applied.
    unread: Sequence[str] = ()  # These files are binary, too large, or beyond `MOST_LINES`.

    def to_bytes(self) -> bytes:
        return orjson.dumps(self, default=list)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Patch":
        return cls(*orjson.loads(data))


NO_PATCH = Patch({})


def marks_of(path: str, hashes: Iterable[int], flags: int = 0) -> set[int]:
    """Return the marks of these lines in this file. Only its name counts, since a log has no relative paths."""
    name = crc32(path.rpartition("/")[2].encode(errors="replace")) & 0xFFFFF
    return {name << 34 | line << 2 | flags for line in hashes}


def read_patches(lines: Iterable[bytes]) -> Iterator[tuple[str, Patch]]:
    """Yield each commit's hash and patch from the output of `Repository.patch_lines`."""
    sha, files, left, in_hunk = "", list[_File](), 0, False
    for line in lines:
        if in_hunk and line.startswith((b"+", b"-")):
            if (left := left - 1) >= 0:
                files[-1].add(line)
            else:
                files[-1].is_unread = True
        elif line.startswith(b"\0"):
            if sha:
                yield sha, _patch(files)
            sha, files, left, in_hunk = line[1:].decode(), [], MOST_LINES, False
        elif line.startswith(b"diff --git "):
            files.append(_File(line.decode(errors="replace").removeprefix("diff --git ")))
            in_hunk = False
        elif line.startswith(b"@@"):
            in_hunk = bool(files)
        elif files and not in_hunk:
            files[-1].note(line.decode(errors="replace"))
    if sha:
        yield sha, _patch(files)


class _File:
    """Collects what a patch says of one file."""

    def __init__(self, both_paths: str) -> None:
        # The two paths are the same unless the file was renamed, which a later line then says.
        self.path = unquoted(both_paths[len(both_paths) // 2 + 1 :])[2:]
        self.lines: dict[int, set[int]] = {flags: set() for flags in (0, REMOVED, SHORT, SHORT | REMOVED)}
        self.blobs, self.is_unread = "", False

    def add(self, line: bytes) -> None:
        if bare := "".join(line[1:].decode(errors="replace").split()):
            flags = line.startswith(b"-") * REMOVED | (len(bare) < SHORTEST_LINE) * SHORT
            self.lines[flags].add(crc32(bare.encode()))

    def note(self, header: str) -> None:
        if header.startswith("rename to "):
            self.path = unquoted(header.removeprefix("rename to "))
            self.lines[SHORT].add(crc32(header.encode()))
        elif header.startswith("index "):
            self.blobs = header.split()[1]
        elif header.startswith("Binary files "):
            self.is_unread = True
            before, _, after = self.blobs.partition("..")
            self.lines[SHORT | REMOVED].add(crc32(before.encode()))
            self.lines[SHORT].add(crc32(after.encode()))


def _patch(files: Sequence[_File]) -> Patch:
    marks = {
        mark for file in files for flags, lines in file.lines.items() for mark in marks_of(file.path, lines, flags)
    }
    added = {file.path: sorted(file.lines[0]) for file in files}
    return Patch(added, sorted(marks), [file.path for file in files if file.is_unread])

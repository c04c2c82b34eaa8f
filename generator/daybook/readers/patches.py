"""Reads the changes to files that a patch holds. Several agents offer the same `apply_patch` tool."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from daybook.model.diff import diff_lines
from daybook.model.events import FilePatch

_FILE = re.compile(r"\*\*\* (?:Add File|Update File|Delete File|(Move to)): (.+)")


class Change(NamedTuple):
    path: str
    lines: Sequence[str]  # of a unified diff, without the file's header

    @property
    def added(self) -> int:
        return sum(line.startswith("+") for line in self.lines)

    @property
    def removed(self) -> int:
        return sum(line.startswith("-") for line in self.lines)

    def as_patch(self) -> FilePatch:
        runs = groupby(self.lines, key=lambda line: line.startswith("@@"))
        hunks = [[line or " " for line in run if line[:1] in "+- "] for is_header, run in runs if not is_header]
        return FilePatch(path=self.path, added=self.added, removed=self.removed, hunks=list(filter(None, hunks)))


def proposed_changes(patch: str) -> list[Change]:
    """Return the changes that the text of a patch asks for."""
    files: list[tuple[str, list[str]]] = []
    for line in lines_in(patch.partition("*** Begin Patch")[2].partition("\n*** End Patch")[0]):
        if (named := _FILE.match(line)) and named[1] and files:
            files[-1] = named[2].strip(), files[-1][1]
        elif named:
            files.append((named[2].strip(), []))
        elif files and not line.startswith("***"):
            files[-1][1].append(line)
    return [Change(path, lines) for path, lines in files]


def compared(old: str, new: str) -> list[str]:
    """Return the lines of a diff between two texts, each opening with its sign."""
    return [sign + line for sign, line in diff_lines(old, new)]


def lines_in(content: str) -> list[str]:
    return content.removesuffix("\n").split("\n") if content else []

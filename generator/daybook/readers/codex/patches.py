"""What a patch changed: as Codex recorded it, or else as it was proposed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from daybook.readers.fields import Json, mapping, text

_FILE = re.compile(r"\*\*\* (?:Add File|Update File|Delete File|(Move to)): (.+)")


class Change(NamedTuple):
    path: str
    lines: Sequence[str]  # of a unified diff, without the file's header

    def having(self, sign: str) -> int:
        return sum(line.startswith(sign) for line in self.lines)


def recorded(event: Json) -> list[Change]:
    """Nothing, if it failed."""
    if event.get("success") is False or text(event, "status") in ("failed", "declined"):
        return []
    changes = []
    for path in mapping(event, "changes"):
        change = mapping(mapping(event, "changes"), path)
        sign = "-" if change.get("type") == "delete" else "+"
        lines = _lines(text(change, "unified_diff")) or [sign + line for line in _lines(text(change, "content"))]
        first = next((at for at, line in enumerate(lines) if line.startswith("@@")), 0)
        changes.append(Change(text(change, "move_path") or path, lines[first:]))
    return changes


def proposed(patch: str) -> list[Change]:
    files: list[tuple[str, list[str]]] = []
    for line in _lines(patch.partition("*** Begin Patch")[2].partition("\n*** End Patch")[0]):
        if (named := _FILE.match(line)) and named[1] and files:
            files[-1] = named[2].strip(), files[-1][1]
        elif named:
            files.append((named[2].strip(), []))
        elif files and not line.startswith("***"):
            files[-1][1].append(line)
    return [Change(path, lines) for path, lines in files]


def _lines(content: str) -> list[str]:
    return content.removesuffix("\n").split("\n") if content else []

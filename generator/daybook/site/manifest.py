"""What a site remembers between builds, in `.daybook/site.jsonl`.

The first line is a JSON object: `format`, and the fields of `Manifest` but for `sessions`, with named tuples as arrays.
Each further line is an array: a session's page name, then the fields of its `SessionEntry`. The file depends only on
the logs and the options, and all text in it has passed the gate. A new field goes last and has a default.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntFlag
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from daybook.model.clock import Clock
from daybook.model.errors import DaybookError
from daybook.model.reports import DayTotals, Figures, Spend, Tokens
from daybook.site.folder import PRIVATE, Sizes

FORMAT = 1
MANIFEST_FILE = f"{PRIVATE}/site.jsonl"


class Grant(IntFlag):
    """What the options of a build allowed into its pages."""

    HTML = 1
    MD = 2
    JSON = 4
    PROMPTS = 8
    TRANSCRIPTS = 16
    IMAGES = 32
    UNREDACTED = 64


class TranscriptPage(NamedTuple):
    thread: str
    day: str
    part: int
    path: str  # without an extension
    start: int
    prompts: int
    anchors: Sequence[str]
    redactions: int
    grants: int
    logs: Sequence[int]  # the file keys of the logs that it was drawn from
    files: Sizes


class SessionEntry(NamedTuple):
    digest: str
    days: Sequence[str]
    logs: Sequence[int]
    grants: int
    filter: str
    files: Sizes
    pages: Sequence[TranscriptPage]

    def all_files(self) -> Sizes:
        return {**self.files, **{path: size for page in self.pages for path, size in page.files.items()}}


class DayEntry(NamedTuple):
    digest: str
    totals: DayTotals
    redactions: int
    transcript_redactions: int
    files: Sizes


@dataclass
class Entries:
    """Sessions by page name, each kept as its line of the file: as objects, 100,000 would take 100 MB."""

    lines: dict[str, bytes] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.lines

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, name: str) -> SessionEntry:
        _, digest, days, logs, grants, projects, files, pages, *more = orjson.loads(self.lines[name])
        return SessionEntry(digest, days, logs, grants, projects, files, [TranscriptPage(*p) for p in pages], *more)

    def __setitem__(self, name: str, entry: SessionEntry) -> None:
        # Adding the line end makes a copy of just the right size; orjson's own result has room to spare.
        self.lines[name] = orjson.dumps([name, *entry], default=list) + b"\n"

    def has_digest(self, name: str, digest: str) -> bool:
        return self.lines.get(name, b"").startswith(f'["{name}","{digest}",'.encode())


@dataclass
class Manifest:
    timezone: str = ""
    settings: str = ""
    rules: str = ""
    index: str = ""
    remembered: list[str] = field(default_factory=list)  # its days, and those that this run's options hide
    files: Sizes = field(default_factory=dict)
    days: dict[str, DayEntry] = field(default_factory=dict)
    sessions: Entries = field(default_factory=Entries)

    def files_not_kept_by(self, other: "Manifest") -> set[str]:
        """The files of the index, and of every day and session that the other does not have just as it is here."""
        paths = set(self.files)
        for date, day in self.days.items():
            if other.days.get(date) != day:
                paths.update(day.files)
        for name, line in self.sessions.lines.items():
            if other.sessions.lines.get(name) != line:
                paths.update(self.sessions[name].all_files())
        return paths

    def to_bytes(self) -> bytes:
        head: dict[str, Any] = {"format": FORMAT, **vars(self), "days": dict(sorted(self.days.items()))}
        lines = head.pop("sessions").lines
        return b"".join([orjson.dumps(head, default=list), b"\n", *map(lines.get, sorted(lines))])


def recall(root: Path, *, even_if_damaged: bool = False) -> Manifest:
    try:
        with (root / MANIFEST_FILE).open("rb") as stream:
            stored, lines = orjson.loads(stream.readline()), stream.readlines()
        if stored.pop("format") > FORMAT:
            raise DaybookError(
                f"the site {root.name} is from a newer daybook: upgrade daybook, or choose another --out"
            )
        for date, (digest, totals, *rest) in stored["days"].items():
            stored["days"][date] = DayEntry(digest, _totals(*totals), *rest)
        Clock(stored["timezone"])
        memory = Manifest(**stored)
        for line in filter(bytes.strip, lines):
            name, *values = orjson.loads(line)
            SessionEntry(*values)  # damage is found now, before anything is written
            memory.sessions.lines[name] = line if line.endswith(b"]\n") else line.rstrip() + b"\n"
        return memory
    except (FileNotFoundError, NotADirectoryError):
        return Manifest()
    except (ValueError, TypeError, LookupError, AttributeError):
        if even_if_damaged:
            return Manifest()
        raise DaybookError(
            f"{MANIFEST_FILE} in {root.name} is damaged: restore it, or start the site afresh with --clean"
        ) from None


def _totals(date: str, sessions: int, figures: list[Any], commits: int, concerns: int, *spends: list[Any]) -> DayTotals:
    projects, models, agent_types = ([_spend(*spend) for spend in group] for group in spends)
    whole = Figures._make([*figures[:-1], _spend(*figures[-1])])
    return DayTotals(date, sessions, whole, commits, concerns, projects, models, agent_types)


def _spend(name: str, tokens: list[int], usd: float, unpriced: int) -> Spend:
    return Spend(name, Tokens(*tokens), usd, unpriced)

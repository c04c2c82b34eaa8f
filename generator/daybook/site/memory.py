"""What a site remembers between builds, in `.daybook/site.json`.

The file is one JSON object: `format`, then the fields of `Memory`, with named tuples as arrays. It depends only on
the logs and the options, and all text in it has passed the gate. A new field goes last and has a default.
"""

from collections.abc import Iterator, Sequence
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
MEMORY_FILE = f"{PRIVATE}/site.json"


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
    files: Sizes


@dataclass
class Memory:
    timezone: str = ""
    settings: str = ""
    rules: str = ""
    index: str = ""
    remembered: list[str] = field(default_factory=list)  # its days, and those that this run's options hide
    files: Sizes = field(default_factory=dict)
    days: dict[str, DayEntry] = field(default_factory=dict)
    sessions: dict[str, SessionEntry] = field(default_factory=dict)  # by page name

    def all_files(self) -> Iterator[str]:
        yield from self.files
        for day in self.days.values():
            yield from day.files
        for session in self.sessions.values():
            yield from session.all_files()

    def to_bytes(self) -> bytes:
        values = {
            **vars(self),
            "days": dict(sorted(self.days.items())),
            "sessions": dict(sorted(self.sessions.items())),
        }
        return orjson.dumps({"format": FORMAT, **values}, default=list, option=orjson.OPT_APPEND_NEWLINE)


def recall(root: Path, *, even_if_damaged: bool = False) -> Memory:
    try:
        stored = orjson.loads((root / MEMORY_FILE).read_bytes())
        if stored.pop("format") > FORMAT:
            raise DaybookError(
                f"the site {root.name} is from a newer daybook: upgrade daybook, or choose another --out"
            )
        for date, (digest, totals, *rest) in stored["days"].items():
            stored["days"][date] = DayEntry(digest, _totals(*totals), *rest)
        for name, values in stored["sessions"].items():
            entry = SessionEntry(*values)
            pages: Any = entry.pages
            stored["sessions"][name] = (
                entry._replace(pages=[TranscriptPage(*page) for page in pages]) if pages else entry
            )
        Clock(stored["timezone"])
        return Memory(**stored)
    except (FileNotFoundError, NotADirectoryError):
        return Memory()
    except (ValueError, TypeError, LookupError, AttributeError):
        if even_if_damaged:
            return Memory()
        raise DaybookError(
            f"{MEMORY_FILE} in {root.name} is damaged: restore it, or start the site afresh with --clean"
        ) from None


def _totals(date: str, sessions: int, figures: list[Any], commits: int, concerns: int, *spends: list[Any]) -> DayTotals:
    projects, models, agent_types = ([_spend(*spend) for spend in group] for group in spends)
    whole = Figures._make([*figures[:-1], _spend(*figures[-1])])
    return DayTotals(date, sessions, whole, commits, concerns, projects, models, agent_types)


def _spend(name: str, tokens: list[int], usd: float, unpriced: int) -> Spend:
    return Spend(name, Tokens(*tokens), usd, unpriced)

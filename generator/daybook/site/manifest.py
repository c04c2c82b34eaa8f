"""Defines the manifest, `.daybook/site.jsonl`, which is what a site remembers between builds.

The first line is a `Header`, and each further line a `SessionEntry`, as `model/named_json.py` writes them. The file
depends only on the logs, the options and daybook itself, and all text in it has passed the privacy gate.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntFlag
from functools import reduce
from typing import NamedTuple

import orjson

from daybook.model.keys import Key
from daybook.model.named_json import from_json, to_json
from daybook.model.text import Date
from daybook.site.folder import PRIVATE, Files
from daybook.summary.days import DayTotals

FORMAT = 2
MANIFEST_FILE = f"{PRIVATE}/site.jsonl"


class Content(IntFlag):
    """These flags say what the options of a build allowed into its pages."""

    HTML = 1
    MD = 2
    JSON = 4
    PROMPTS = 8
    TRANSCRIPTS = 16
    IMAGES = 32
    UNREDACTED = 64
    RECAPS = 128


class TranscriptPage(NamedTuple):
    """This records one page of a transcript, which is one part of a thread's conversation on one day."""

    thread: str
    day: Date
    part: int
    start: int = 0
    prompts: int = 0
    anchors: Sequence[str] = ()
    redactions: int = 0
    grants: int = 0  # This stored key holds the `Content` flags that its build allowed.
    logs: Sequence[Key] = ()  # These are the file keys of the logs that it was drawn from.
    files: Files = ()

    @property
    def place(self) -> tuple[str, str]:
        return self.thread, self.day

    @property
    def order(self) -> tuple[str, str, int]:
        return self.thread, self.day, self.part


class SessionEntry(NamedTuple):
    """This records a session's pages and what they were drawn from."""

    name: str  # This is the name of the session's page.
    digest: str = ""  # This covers all that its cards and pages are drawn from.
    facts: str = ""  # This is the digest of its facts alone, or empty if it has no cards.
    days: Sequence[Date] = ()
    logs: Sequence[Key] = ()
    grants: int = 0  # This stored key holds the `Content` flags that its build allowed.
    filter: str = ""
    files: Files = ()
    pages: Sequence[TranscriptPage] = ()

    @property
    def all_files(self) -> Files:
        return [*self.files, *(file for page in self.pages for file in page.files)]


class SessionStamp(NamedTuple):
    """A stamp holds just enough of a `SessionEntry` to tell whether it is up to date."""

    name: str
    digest: str
    facts: str
    days: Sequence[str]
    all_files: Files


class DayEntry(NamedTuple):
    """This records a day's pages, its totals, and what they were drawn from."""

    totals: DayTotals
    digest: str = ""  # This covers its sessions' digests and the days before and after it.
    drawn_from: str = ""  # This hashes its cards and links, which a changed session often leaves as they were.
    redactions: int = 0
    transcript_redactions: int = 0
    files: Files = ()
    cards_checksum: int = 0
    projects: Sequence[tuple[str, str]] = ()  # Each project's name comes with a digest of its slices of the day.


class SummaryEntry(NamedTuple):
    """This records the pages of a week, a month or a project."""

    subject: str
    name: str
    digest: str  # This covers all that the pages are drawn from.
    files: Files = ()


class Header(NamedTuple):
    """The manifest's first line holds the site's settings and lists every page that is not a session's."""

    format: int = 0
    timezone: str = ""
    settings: str = ""  # This is a digest of the options and the theme.
    rules: str = ""  # This is a digest of the user's redaction rules.
    built_in_rules: str = ""
    index_digest: str = ""
    remembered: Sequence[Date] = ()  # These are the site's days, and those that the last run's options hid.
    files: Files = ()
    days: Sequence[DayEntry] = ()
    summaries: Sequence[SummaryEntry] = ()
    checksum: int = 0  # While this CRC-32 of the further lines matches, they need no other check.

    @property
    def all_files(self) -> Files:
        return [*self.files, *(file for summary in self.summaries for file in summary.files)]


@dataclass
class Entries:
    """Holds sessions' entries by page name, each as its line of the file: as objects, 100,000 would take 100 MB."""

    lines: dict[str, bytes] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.lines

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, name: str) -> SessionEntry:
        return from_json(SessionEntry, orjson.loads(self.lines[name]))

    def __iter__(self) -> Iterator[SessionEntry]:
        return map(self.__getitem__, self.lines)

    def stamps(self) -> Iterator[SessionStamp]:
        """Yield each session's stamp, several times quicker than whole entries, of which a daily build needs few."""
        for name, line in self.lines.items():
            entry = orjson.loads(line)
            in_pages = (file for page in entry.get("pages", ()) for file in page.get("files", ()))
            files = [*entry.get("files", ()), *in_pages]
            yield SessionStamp(name, entry.get("digest", ""), entry.get("facts", ""), entry.get("days", ()), files)

    def only(self, names: Iterable[str]) -> "Entries":
        """Return a copy that holds just the named sessions."""
        return Entries({name: self.lines[name] for name in names})

    def add(self, entry: SessionEntry) -> None:
        self.lines[entry.name] = to_json(entry)


@dataclass
class Manifest:
    """A manifest lists every page of a site with what it was drawn from."""

    header: Header = field(default_factory=Header)  # Its days are left out, and kept in `days`.
    days: dict[str, DayEntry] = field(default_factory=dict)
    sessions: Entries = field(default_factory=Entries)

    def paths_not_kept_by(self, other: "Manifest") -> Iterator[str]:
        """Yield the paths of the header's files, and of each day and session that differs in the other manifest."""
        yield from (path for path, _ in self.header.all_files)
        for date, day in self.days.items():
            if other.days.get(date) != day:
                yield from (path for path, _ in day.files)
        for name, line in self.sessions.lines.items():
            if other.sessions.lines.get(name) != line:
                yield from (path for path, _ in self.sessions[name].all_files)

    def paths(self) -> Iterator[str]:
        """Yield the path of every file that the manifest lists."""
        return self.paths_not_kept_by(Manifest())

    @property
    def redactions(self) -> int:
        return sum(day.redactions + day.transcript_redactions for day in self.days.values())

    def to_bytes(self) -> bytes:
        lines = [self.sessions.lines[name] for name in sorted(self.sessions.lines)]
        days = [self.days[date] for date in sorted(self.days)]
        header = self.header._replace(format=FORMAT, days=days, checksum=checksum_of(lines))
        return b"".join([to_json(header), *lines])


def checksum_of(lines: Iterable[bytes]) -> int:
    """Return the CRC-32 of the lines, without joining them."""
    return reduce(lambda checksum, line: zlib.crc32(line, checksum), lines, 0)

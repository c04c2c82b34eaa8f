"""Reads other people's shared files into the ledger, checking that each card is one that daybook could have made."""

import codecs
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, repeat
from math import isclose
from pathlib import Path
from typing import BinaryIO
from zoneinfo import available_timezones

import orjson

from daybook.ledger.queries import Ledger
from daybook.model.active_time import union_ms
from daybook.model.cards import CARD_VERSION, Card, packed_keys
from daybook.model.clock import Clock, now_ms
from daybook.model.combining import grouped
from daybook.model.errors import (
    SHARE_DAMAGED,
    SHARE_MISSING,
    SHARE_NEWER,
    SHARE_PARTLY_READ,
    SHARE_TOO_LARGE,
    BuildWarning,
    UsageError,
)
from daybook.model.facts import MAIN
from daybook.model.files import readable
from daybook.model.keys import session_key
from daybook.model.money import ROUNDING_USD
from daybook.model.named_json import NewerDataError, from_json, known_part
from daybook.model.reports import Session, total_figures
from daybook.model.sharing import FORMAT, FORMAT_VERSION, LINE_LIMIT, SIZE_LIMIT, SharedFile, ShareHeader
from daybook.model.spend import Spend, total_spend
from daybook.pipeline.archive import with_clones
from daybook.privacy.fields import map_texts
from daybook.privacy.gate import FACT_LIMIT
from daybook.report.agents.trees import arranged
from daybook.runtime.fingerprint import code_digest

_DAY_LIMIT = 10**12  # This is far above any day's tokens, and low enough that a site can store a team's sum.


class LongLineError(ValueError):
    """A line of a shared file is over the limit."""


def refuse_namesakes(files: Sequence[SharedFile]) -> None:
    """Raise UsageError if two people's files would get one label from their name, so that one replaced the other."""
    for label, alike in grouped([file for file in files if not file.is_labelled], lambda file: file.label).items():
        if len(alike) < 2:
            continue
        sound = [(file.path, *found) for file in alike if (found := _contents(file))]
        for (path, header, sessions), (other_path, other, others) in combinations(sound, 2):
            if max(header.since, other.since) <= min(header.until, other.until) and sessions.isdisjoint(others):
                one, two = readable(path), readable(other_path)
                raise UsageError(
                    f"{one} and {two} would both be labelled '{label}', but their days overlap and they share no "
                    f"session; say whose each is: --source NAME={one} --source NAME={two}"
                )


def _contents(file: SharedFile) -> tuple[ShareHeader, set[str]] | None:
    """Return a file's header and the ids of its sessions, or None if it is going to be skipped."""
    if not (header := header_of(file)) or os.path.getsize(file.path) > SIZE_LIMIT:
        return None
    try:
        with Path(file.path).open("rb") as stream:
            return header, {card.session.id for card in Reading().cards(islice(_lines(stream), 1, None), header)}
    except (OSError, ValueError, NewerDataError):
        return None


def header_of(file: SharedFile) -> ShareHeader | None:
    """Return a file's header, or None if even that cannot be read."""
    if not os.path.isfile(file.path):
        return None
    try:
        with Path(file.path).open("rb") as stream:
            return Reading().header(next(_lines(stream), b""))
    except (OSError, ValueError, NewerDataError):
        return None


def import_file(ledger: Ledger, file: SharedFile, *, reread: bool = False) -> BuildWarning | None:
    """Read a shared file unless it has been read before. A damaged one leaves the ledger as it was."""
    name = readable(os.path.basename(file.path))
    if not os.path.isfile(file.path):
        return BuildWarning(SHARE_MISSING, name)
    ledger.db.commit()
    try:
        if os.path.getsize(file.path) > SIZE_LIMIT:
            return BuildWarning(SHARE_TOO_LARGE, name)
        with Path(file.path).open("rb") as stream, ledger.db:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
            # A file that was read in part is read again once daybook's own types have changed.
            in_part = f"{digest} {code_digest('model')}"
            if reread or not any(ledger.shared.has_read(file, one) for one in (digest, in_part)):
                lines, reading = _lines(stream), Reading()
                header = reading.header(next(lines, b""))
                cards = reading.cards(lines, header)
                cards = (card for card in cards if not ledger.has_forgotten(session_key(card.session.id)))
                ledger.shared.replace(file, digest, header, with_clones(cards))
                if reading.has_left_out:
                    ledger.shared.rename_digest(file, digest, in_part)
            if not ledger.shared.has_read(file, digest):
                return BuildWarning(SHARE_PARTLY_READ, name)
    except OSError:
        return BuildWarning(SHARE_MISSING, name)
    except NewerDataError:
        return BuildWarning(SHARE_NEWER, name)
    except LongLineError:
        return BuildWarning(SHARE_TOO_LARGE, name)
    except ValueError:
        return BuildWarning(SHARE_DAMAGED, name)
    return None


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Yield the lines, without the byte-order mark, carriage returns or empty lines that a mail program may add."""
    stream.seek(0)
    while line := stream.readline(LINE_LIMIT + len(b"\r\n") + 1):
        if len(line) > LINE_LIMIT + len(b"\r\n"):
            raise LongLineError
        if line := line.removeprefix(codecs.BOM_UTF8).strip():
            yield line


class Reading:
    """Reads one shared file's lines, leaving out the fields and words that only a newer daybook knows.

    Its methods raise ValueError at damage, and NewerDataError at a version of the format that is not known.
    """

    def __init__(self) -> None:
        self.has_left_out = False
        self._seen = set[tuple[str, str]]()
        self._by_day = defaultdict[str, float](float)

    def header(self, line: bytes) -> ShareHeader:
        """Read the file's first line."""
        value = orjson.loads(line)
        if type(value) is not dict or value.get("format") != FORMAT:
            raise ValueError("not a shared file")
        if type(value.get("version")) is int and value["version"] > FORMAT_VERSION:
            raise NewerDataError
        header = from_json(ShareHeader, self._known(ShareHeader, value))
        if not header.until or header.since > header.until or header.timezone not in available_timezones():
            raise ValueError("no range or no zone")
        # A clock that runs ahead must not keep out the files that are made after it has been set right.
        return header._replace(made=min(header.made, now_ms()))

    def cards(self, lines: Iterator[bytes], header: ShareHeader) -> Iterator[Card]:
        """Yield the cards on the file's other lines, checking each, and at the end that none is missing."""
        clock = Clock(header.timezone)
        for line in lines:
            yield self.card(line, header, clock)
        if len(self._seen) != header.cards:
            raise ValueError("the file was cut short")

    def card(self, line: bytes, header: ShareHeader, clock: Clock) -> Card:
        """Read one card, checking it against itself, the header and the cards before it. `clock` is the sharer's."""
        card = Card.from_parsed(self._known(Card, orjson.loads(line)))
        session = card.session
        map_texts([session, card.relatives], _within_limit)
        is_placed = header.holds(card.date) and card.folder in {portion.folder for portion in session.portions}
        is_new = (session.id, card.date) not in self._seen
        if not (card.version == CARD_VERSION and is_placed and is_new and is_consistent(session, clock)):
            raise ValueError("a card contradicts itself or its file")
        if (amount := self._by_day[card.date] + bulk(session)) > _DAY_LIMIT:
            raise ValueError("no day has such figures")
        self._by_day[card.date] = amount
        self._seen.add((session.id, card.date))
        return card.without_chain()._replace(records=packed_keys(card.keys), filter="")

    def _known(self, kind: type, value: object) -> object:
        known = known_part(kind, value)
        self.has_left_out |= known != value
        return known


def _within_limit(text: str, _role: object) -> str:
    if len(text) > FACT_LIMIT:
        raise ValueError("the gate lets no text be so long")
    return text


_SLACK_MS = 2 * 3600 * 1000  # Two machines may disagree on when a zone's clocks change.
_NO_AMOUNTS = frozenset({"start", "end", "time", "forked_at", "active", "context", "moments", "outside", "limits"})


def bulk(value: object) -> float:
    """Add up every count and amount in a report. No sum that a page makes of the report can be larger."""
    if isinstance(value, tuple):
        names = getattr(value, "_fields", repeat(""))
        return sum(bulk(item) for name, item in zip(names, value, strict=False) if item and name not in _NO_AMOUNTS)
    return value if isinstance(value, int | float) else 0


def is_consistent(card: Session, clock: Clock) -> bool:
    """Return whether a card's times, sums and tree agree with each other, in its sharer's time zone."""
    return (
        all(_required_words(card))
        and all(_time_checks(card, clock))
        and all(_sum_checks(card))
        and all(_tree_checks(card))
        and _has_known_tasks(card)
    )


def _required_words(card: Session) -> Iterator[str]:
    """Yield the card's texts that must not be empty."""
    yield from (card.id, card.agent)
    for rows in (card.moments, card.open, card.approvals):
        yield from (row.kind for row in rows)
    for shares in (card.shares, *(portion.shares for portion in card.portions)):
        yield from (share.outcome for share in shares)


def _has_known_tasks(card: Session) -> bool:
    statuses = {task.status for tasks in card.task_lists for task in tasks.tasks}
    return statuses <= {"pending", "in_progress", "completed"}


def _time_checks(card: Session, clock: Clock) -> Iterator[bool]:
    first, last = clock.start_of(card.days[0]) - _SLACK_MS, clock.end_of(card.days[0]) + _SLACK_MS
    yield first <= card.start <= card.end <= last
    for active, figures in [(card.active, card.figures), *((one.active, one.figures) for one in card.portions)]:
        yield all(card.start <= start <= end <= card.end for start, end in active)
        yield figures.active_ms == union_ms(active)
    yield all(first <= time <= last for time, _ in (*card.context, *card.moments))


def _sum_checks(card: Session) -> Iterator[bool]:
    whole = card.figures
    parts = total_figures([portion.figures for portion in card.portions], whole.active_ms)
    yield (parts.messages, parts.prompts) == (whole.messages, whole.prompts)
    yield _adds_up([parts.spend], whole.spend) and _adds_up(card.models, whole.spend)
    yield all(_adds_up(portion.models, portion.figures.spend) for portion in card.portions)
    for shares, figures in [(card.shares, whole), *((one.shares, one.figures) for one in card.portions)]:
        yield not shares or _adds_up([share.spend for share in shares], figures.spend)
    for money, figures in [(card.money, whole), *((one.money, one.figures) for one in card.portions)]:
        yield max(money.usd, sum(money.savings.values())) <= figures.spend.usd + ROUNDING_USD * max(1, money.usd)
    for shares in (card.shares, [share for one in card.portions for share in one.shares]):
        yield sum(share.active_ms for share in shares) <= whole.active_ms


def _adds_up(parts: Sequence[Spend], whole: Spend) -> bool:
    total = total_spend(parts)
    return total.tokens == whole.tokens and isclose(total.usd, whole.usd, abs_tol=1e-6)


def _tree_checks(card: Session) -> Iterator[bool]:
    ids = {agent.id for agent in card.agents} - {MAIN}
    yield len(ids) == len(card.agents)  # This comes first, since a tree with an agent in it twice has no end.
    yield [(one.id, one.depth) for one in arranged(card.agents)] == [(one.id, one.depth) for one in card.agents]

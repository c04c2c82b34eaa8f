"""Reads other people's shared files into the ledger, checking that each card is one that daybook could have made."""

import codecs
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat
from math import isclose
from pathlib import Path
from typing import BinaryIO
from zoneinfo import available_timezones

import orjson

from daybook.ledger.queries import Ledger
from daybook.model.active_time import union_ms
from daybook.model.cards import CARD_VERSION, Card, packed_keys
from daybook.model.clock import Clock, now_ms
from daybook.model.errors import (
    SHARE_DAMAGED,
    SHARE_MISSING,
    SHARE_NEWER,
    SHARE_PARTLY_READ,
    SHARE_TOO_LARGE,
    BuildWarning,
)
from daybook.model.facts import MAIN
from daybook.model.files import readable
from daybook.model.keys import session_key
from daybook.model.named_json import NewerDataError, from_json, known_part
from daybook.model.reports import Session, total_figures
from daybook.model.sharing import FORMAT, FORMAT_VERSION, SIZE_LIMIT, SharedFile, ShareHeader
from daybook.model.spend import Spend, total_spend
from daybook.privacy.fields import map_texts
from daybook.privacy.gate import FACT_LIMIT
from daybook.report.agents.trees import arranged
from daybook.runtime.fingerprint import code_digest

_LINE_LIMIT = 32_000_000
_DAY_LIMIT = 10**12  # far above any day's tokens, and low enough that a site can store a team's sum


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
                ledger.shared.replace(file, digest, header, cards)
                if reading.has_left_out:
                    ledger.shared.rename_digest(file, digest, in_part)
            if not ledger.shared.has_read(file, digest):
                return BuildWarning(SHARE_PARTLY_READ, name)
    except OSError:
        return BuildWarning(SHARE_MISSING, name)
    except NewerDataError:
        return BuildWarning(SHARE_NEWER, name)
    except ValueError:
        return BuildWarning(SHARE_DAMAGED, name)
    return None


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Yield the lines, without the byte-order mark, carriage returns or empty lines that a mail program may add."""
    stream.seek(0)
    while line := stream.readline(_LINE_LIMIT):
        if line := line.removeprefix(codecs.BOM_UTF8).strip():
            yield line


class Reading:
    """Reads one shared file's lines, leaving out the fields and words that only a newer daybook knows.

    Its methods raise ValueError at damage, and NewerDataError at a version of the format that is not known.
    """

    def __init__(self) -> None:
        self.has_left_out = False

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
        clock, seen = Clock(header.timezone), set[tuple[str, str]]()
        by_day = defaultdict[str, float](float)
        for line in lines:
            card = Card.from_parsed(self._known(Card, orjson.loads(line)))
            session = card.session
            map_texts([session, card.relatives], _within_limit)
            is_placed = header.holds(card.date) and card.folder in {portion.folder for portion in session.portions}
            is_new = (session.id, card.date) not in seen
            if not (card.version == CARD_VERSION and is_placed and is_new and is_consistent(session, clock)):
                raise ValueError("a card contradicts itself or its file")
            by_day[card.date] += bulk(session)
            if by_day[card.date] > _DAY_LIMIT:
                raise ValueError("no day has such figures")
            seen.add((session.id, card.date))
            yield card.without_chain()._replace(records=packed_keys(card.keys), filter="")
        if len(seen) != header.cards:
            raise ValueError("the file was cut short")

    def _known(self, kind: type, value: object) -> object:
        known = known_part(kind, value)
        self.has_left_out |= known != value
        return known


def _within_limit(text: str, _role: object) -> str:
    if len(text) > FACT_LIMIT:
        raise ValueError("the gate lets no text be so long")
    return text


_SLACK_MS = 2 * 3600 * 1000  # two machines may disagree on when a zone's clocks change
_NO_AMOUNTS = frozenset({"start", "end", "time", "forked_at", "active", "context", "moments", "outside"})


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
    yield from (card.id, card.agent)
    for rows in (card.moments, card.open, card.approvals):
        yield from (row.kind for row in rows)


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


def _adds_up(parts: Sequence[Spend], whole: Spend) -> bool:
    total = total_spend(parts)
    return total.tokens == whole.tokens and isclose(total.usd, whole.usd, abs_tol=1e-6)


def _tree_checks(card: Session) -> Iterator[bool]:
    ids = {agent.id for agent in card.agents} - {MAIN}
    yield len(ids) == len(card.agents)  # first: a tree with an agent in it twice has no end
    yield [(one.id, one.depth) for one in arranged(card.agents)] == [(one.id, one.depth) for one in card.agents]

"""A few figures for each session: enough to list, filter, name and chain sessions without loading their facts."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import orjson

from daybook.model.cards import Card
from daybook.model.facts import MESSAGE, PROMPT, Fork
from daybook.model.files import LOGS, TASK, TODOS
from daybook.model.headlines import Clues, best_clues
from daybook.model.keys import digest_of
from daybook.report.clues import ClueFinder
from daybook.report.history import History
from daybook.report.tasks import TaskHistory
from daybook.report.work import WorkHistory


class OutlineDay(NamedTuple):
    date: str
    project: str
    start: int
    end: int
    messages: int
    prompts: int
    prompt: str
    filter: str = ""  # the digest of the project filter that its card passed, when its facts are lost
    clues: Clues = Clues()  # only where there is no title


_CLUES, _NO_CLUES = OutlineDay._fields.index("clues"), Clues()


class Outline(NamedTuple):
    id: str
    digest: str  # of all that the session's facts pages are drawn from
    logs_digest: str  # of the logs that still exist
    title: str
    fork: Fork | None
    days: Sequence[OutlineDay]
    sources: Sequence[int]

    def to_bytes(self) -> bytes:
        return orjson.dumps(self, default=list)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Outline":
        session, digest, logs_digest, title, fork, days, sources = orjson.loads(data)
        for day in days:  # dates and projects recur, and are held once
            day[:2] = sys.intern(day[0]), sys.intern(day[1])
            day[_CLUES] = Clues(*day[_CLUES]) if any(day[_CLUES]) else _NO_CLUES
        shared = tuple(map(OutlineDay._make, days))
        return cls(session, digest, logs_digest, title, Fork(*fork) if fork else None, shared, tuple(sources))


def outline(history: History, cards: Sequence[Card] = ()) -> Outline:
    """`cards` stand for lost facts, and `history` is then of the records that they do not hold."""
    days = {}
    for day in history.tallies:
        tallies = history.over([day])
        messages, prompts = (sum(tally.having(flag) for tally in tallies) for flag in (MESSAGE, PROMPT))
        start, end = history.span([day])
        days[day] = OutlineDay(day, history.project([day]), start, end, messages, prompts, history.first_prompt([day]))
    title, fork = history.title, history.fork
    if days and not title:
        finder = ClueFinder(history, WorkHistory(history), TaskHistory(history))
        days = {date: day._replace(clues=finder.on(date)) for date, day in days.items()}
    for card in cards:
        session, kin = card.session, card.session.kin
        days[card.date] = _with_card(card, days.get(card.date))
        title = title or session.stored_title
        fork = fork or (Fork(kin.parent, kin.parent_message, kin.forked_at) if kin.parent else None)
    parts = {digest_of(card.to_bytes()) for card in cards} | {
        digest_of(stored.file.name, stored.digest, stored.claim, stored.is_gone and stored.file.kind in (TASK, TODOS))
        for stored in (*history.files, *history.shared_tasks)
    }
    # Checksums too: a reply or a command can change without changing any fact.
    present = {
        (s.file.name, s.file.size, s.facts.checksum) for s in history.files if s.file.kind in LOGS and not s.is_gone
    }
    digests = digest_of(sorted(parts)), digest_of(sorted(present))
    sources = sorted({stored.source for stored in history.files})
    return Outline(history.id, *digests, title, fork, [days[date] for date in sorted(days)], sources)


def _with_card(card: Card, later: OutlineDay | None) -> OutlineDay:
    session, figures = card.session, card.session.figures
    later = later or OutlineDay(card.date, card.folder, session.start, session.end, 0, 0, "", card.filter)
    return later._replace(
        start=min(session.start, later.start),
        end=max(session.end, later.end),
        messages=figures.messages + later.messages,
        prompts=figures.prompts + later.prompts,
        prompt=session.prompt or later.prompt,
        clues=best_clues([session.clues, later.clues]),
    )

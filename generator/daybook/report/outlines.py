"""A few figures for each session: enough to list, filter, name and chain sessions without loading their facts."""

import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from daybook.model.cards import Card, Relative
from daybook.model.facts import MESSAGE, PROMPT, Fork
from daybook.model.files import LOGS, TASK, TODOS
from daybook.model.headlines import CLAUDE_CODE, Clues, best_clues
from daybook.model.keys import digest_of
from daybook.model.places import Spot
from daybook.report.clues import ClueFinder
from daybook.report.history import History
from daybook.report.narrowing import spots_of
from daybook.report.spots import Spots
from daybook.report.tasks import TaskHistory
from daybook.report.work import WorkHistory


class OutlineDay(NamedTuple):
    date: str
    project: str  # its main checkout
    start: int
    end: int
    messages: int
    prompts: int
    prompt: str
    filter: str = ""  # the digest of the project filter that its card passed, when its facts are lost
    clues: Clues = Clues()  # only where there is no title
    spots: tuple[Spot, ...] = ()  # everywhere that it worked


_CLUES, _SPOTS = map(OutlineDay._fields.index, ("clues", "spots"))
_NO_CLUES = Clues()


class Outline(NamedTuple):
    id: str
    digest: str  # of every fact and card that its pages are drawn from
    logs_digest: str  # of the logs that still exist
    title: str
    fork: Fork | None
    days: Sequence[OutlineDay]
    sources: Sequence[int]
    agent: str = CLAUDE_CODE
    repository: str = ""  # the checkout that it started in, if git knew that
    worktrees: Sequence[tuple[str, str]] = ()  # checkouts, each with its origin
    remotes: Sequence[tuple[str, str, int]] = ()  # a checkout, a remote, and how often the one went to the other
    relatives: Sequence[tuple[str, Relative]] = ()  # as its shared cards name them, each with the card's day
    is_withheld: bool = False  # by whoever shared it

    def to_bytes(self) -> bytes:
        return orjson.dumps(self, default=list)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Outline":
        found = cls(*orjson.loads(data))
        days: Any = found.days
        for day in days:  # dates and folders recur, and are held once
            day[:2] = sys.intern(day[0]), sys.intern(day[1])
            day[_CLUES] = Clues(*day[_CLUES]) if any(day[_CLUES]) else _NO_CLUES
            day[_SPOTS] = _spots(day[_SPOTS])
        return found._replace(
            fork=found.fork and Fork(*found.fork),
            days=tuple(map(OutlineDay._make, days)),
            sources=tuple(found.sources),
            agent=sys.intern(found.agent),
            repository=sys.intern(found.repository),
            worktrees=tuple(map(tuple, found.worktrees)),  # type: ignore[arg-type]
            remotes=tuple(found.remotes),
            relatives=tuple((date, Relative(*row)) for date, row in found.relatives),
        )


_spot = lru_cache(1 << 16)(Spot)


def _spots(rows: Iterable[Sequence[Any]]) -> tuple[Spot, ...]:
    return tuple([_spot(*row) for row in rows])


def outline(history: History, cards: Sequence[Card] = ()) -> Outline:
    """`cards` stand for lost facts, and `history` is then of the records that they do not hold."""
    spots = Spots(history)
    days = {day: _day(history, spots, day) for day in history.tallies}
    title, fork = history.title, history.fork
    if days and not title:
        finder = ClueFinder(history, WorkHistory(history, spots), TaskHistory(history))
        days = {date: day._replace(clues=finder.on(date)) for date, day in days.items()}
    for card in cards:
        session, kin = card.session, card.session.kin
        days[card.date] = _with_card(card, days.get(card.date))
        title = title or session.stored_title
        fork = fork or (Fork(kin.parent, kin.parent_message, kin.forked_at) if kin.parent else None)
    portions = [portion for card in cards for portion in card.session.portions]
    return Outline(
        history.id,
        *_digests(history, cards),
        title,
        fork,
        [days[date] for date in sorted(days)],
        sorted({stored.source for stored in history.files}),
        cards[0].session.agent if cards else history.reader,
        spots.start if spots.started_in_git else "",
        [*spots.worktrees(), *sorted({(one.folder, one.repository) for one in portions if one.repository})],
        [*spots.remotes(), *sorted({(one.folder, one.remote, 1) for one in portions if one.remote})],
        [(card.date, relative) for card in cards for relative in card.relatives],
        any(card.shared_by and card.session.is_withheld for card in cards),
    )


def _day(history: History, spots: Spots, day: str) -> OutlineDay:
    tallies = history.over([day])
    messages, prompts = (sum(tally.having(flag) for tally in tallies) for flag in (MESSAGE, PROMPT))
    figures = *history.span([day]), messages, prompts, history.first_prompt([day])
    return OutlineDay(day, spots.main(day).checkout, *figures, spots=tuple(sorted(spots.by_day[day])))


def _digests(history: History, cards: Sequence[Card]) -> tuple[str, str]:
    parts = {digest_of(card.to_bytes()) for card in cards} | {
        digest_of(stored.file.name, stored.digest, stored.claim, stored.is_gone and stored.file.kind in (TASK, TODOS))
        for stored in (*history.files, *history.shared_tasks)
    }
    # Checksums too: a reply or a command can change without changing any fact.
    present = {
        (s.file.name, s.file.size, s.facts.checksum) for s in history.files if s.file.kind in LOGS and not s.is_gone
    }
    return digest_of(sorted(parts)), digest_of(sorted(present))


def _with_card(card: Card, later: OutlineDay | None) -> OutlineDay:
    session, figures = card.session, card.session.figures
    later = later or OutlineDay(card.date, card.folder, session.start, session.end, 0, 0, "")
    return later._replace(
        start=min(session.start, later.start),
        end=max(session.end, later.end),
        messages=figures.messages + later.messages,
        prompts=figures.prompts + later.prompts,
        prompt=session.prompt or later.prompt,
        clues=best_clues([session.clues, later.clues]),
        filter=card.filter,
        spots=tuple(sorted({*later.spots, *(spot for portion in session.portions for spot in spots_of(portion))})),
    )

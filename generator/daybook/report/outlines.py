"""Sums each session up in an outline: enough to list, filter, name and chain it without loading its facts."""

import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from daybook.model.cards import Card, Relative
from daybook.model.facts import MESSAGE, PROMPT, Fork, Launch
from daybook.model.files import LOGS, TASK, TODOS
from daybook.model.headlines import CLAUDE_CODE, Clues, best_clues
from daybook.model.keys import digest_of
from daybook.model.places import Location
from daybook.report.cost.purposes import Purposes
from daybook.report.history import Dated, History
from daybook.report.projects.locations import Locations
from daybook.report.projects.narrowing import locations_of
from daybook.report.projects.origins import remote_counts
from daybook.report.work.changes import WorkHistory
from daybook.report.work.headlines import ClueFinder, is_review
from daybook.report.work.open_items import last_test_runs
from daybook.report.work.pulls import USUAL_BRANCHES, KnownPull, Purpose
from daybook.report.work.tasks import TaskHistory


class OutlineDay(NamedTuple):
    """The few figures that an outline keeps for one day of a session."""

    date: str
    project: str  # its main checkout
    start: int
    end: int
    messages: int
    prompts: int
    prompt: str
    filter: str = ""  # the digest of the project filter that its card passed, when its facts are lost
    clues: Clues = Clues()  # only where there is no title
    locations: tuple[Location, ...] = ()  # everywhere that it worked


_CLUES, _LOCATIONS = map(OutlineDay._fields.index, ("clues", "locations"))
_NO_CLUES = Clues()


class Outline(NamedTuple):
    """What is known of a session without loading its facts."""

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
    started_by: str = ""  # its caller, as a stored card names it
    is_headless: bool = False
    launches: Sequence[tuple[str, str, int, int, bool]] = ()  # an agent, a checkout, the call's start and end, detached
    test_runs: Sequence[tuple[int, str, str, bool]] = ()  # a time, a folder, a branch, and whether the run failed
    origins: Sequence[tuple[str, str]] = ()  # checkouts, each with the remote that a log names as its origin
    clones: Sequence[tuple[str, str]] = ()  # pairs of checkouts that were one project to whoever shared it
    errands: Sequence[Purpose] = ()  # what it was working on at each of its launches
    pulls: Sequence[KnownPull] = ()  # those that it opened
    missing_pulls: Sequence[str] = ()  # the branches and `#number`s of its commits that name no pull request of its own
    reviewed: str = ""  # the branch, if it did nothing but review that
    models: Sequence[str] = ()  # These are the models that it called.

    def to_bytes(self) -> bytes:
        return orjson.dumps(self, default=list)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Outline":
        found = cls(*orjson.loads(data))
        days: Any = found.days
        for day in days:  # Dates and folders recur, so each is held in memory once.
            day[:2] = sys.intern(day[0]), sys.intern(day[1])
            day[_CLUES] = Clues(*day[_CLUES]) if any(day[_CLUES]) else _NO_CLUES
            day[_LOCATIONS] = _locations(day[_LOCATIONS])
        return found._replace(
            fork=found.fork and Fork(*found.fork),
            days=tuple(map(OutlineDay._make, days)),
            sources=_shared(tuple(found.sources)),
            agent=sys.intern(found.agent),
            repository=sys.intern(found.repository),
            worktrees=tuple(map(tuple, found.worktrees)),  # type: ignore[arg-type]
            remotes=tuple(found.remotes),
            origins=tuple(found.origins),
            clones=tuple(map(tuple, found.clones)),  # type: ignore[arg-type]
            launches=tuple(found.launches),
            errands=tuple(map(Purpose.from_parsed, found.errands)),
            pulls=tuple(map(KnownPull.from_parsed, found.pulls)),
            missing_pulls=tuple(found.missing_pulls),
            test_runs=tuple(found.test_runs),
            models=_shared(tuple(found.models)),
            relatives=tuple((date, Relative(*row)) for date, row in found.relatives),
        )


_location = lru_cache(1 << 16)(Location)


def _locations(rows: Iterable[Sequence[Any]]) -> tuple[Location, ...]:
    return _shared(tuple([_location(*row) for row in rows]))


@lru_cache(1 << 12)
def _shared(values: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return an equal tuple that was seen before, if there is one, so that many outlines hold it only once."""
    return values


def outline(history: History, cards: Sequence[Card] = ()) -> Outline:
    """Build a session's outline.

    `cards` stand in for facts that are lost, and `history` then has only the records that the cards do not hold.
    """
    locations = Locations(history)
    days = {day: _day(history, locations, day) for day in history.tallies}
    title, fork = history.title, history.fork
    work, launches = WorkHistory(history, locations), history.dated(lambda facts: facts.launches)
    if days and not title:
        finder = ClueFinder(history, work, TaskHistory(history))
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
        locations.start if locations.started_in_git else "",
        [*locations.worktrees(), *sorted({(one.folder, one.repository) for one in portions if one.repository})],
        [*remote_counts(history, locations), *sorted({(one.folder, one.remote, 1) for one in portions if one.remote})],
        [(card.date, relative) for card in cards for relative in card.relatives],
        any(card.shared_by and card.session.is_withheld for card in cards),
        cards[0].session.started_by if cards else "",
        bool(history.logs and history.logs[0].facts.is_headless),
        [
            (one.agent, locations.of_folder(one.folder or place.cwd).checkout, one.start, time, one.is_detached)
            for one, _, time, _, _, place in launches
        ],
        last_test_runs(history),
        [(locations.start, log.facts.origin) for log in history.logs[:1] if log.facts.origin and locations.start],
        sorted({pair for card in cards for pair in card.clones}),
        _errands(launches, Purposes(history, locations, work)) if launches else (),
        [pull for pull in work.pulls if pull.is_opened],
        sorted(work.missing_pulls()),
        _reviewed(history),
        sorted({log.facts.names[model] for log in history.logs for model in set(log.facts.usage.column("model"))}),
    )


def _errands(launches: Iterable[Dated[Launch]], purposes: Purposes) -> list[Purpose]:
    """Return what the session was working on at each launch. Of commits made together, that is the largest."""
    targets = (purposes.at(one.fact.start, one.thread) for one in launches)
    return [max(target, key=lambda pair: pair[1])[0] for target in targets]


def _reviewed(history: History) -> str:
    days = list(history.tallies)
    branch = history.place(days).branch if days and all(is_review(history, day) for day in days) else ""
    return "" if branch in USUAL_BRANCHES else branch


def _day(history: History, locations: Locations, day: str) -> OutlineDay:
    tallies = history.over([day])
    messages, prompts = (sum(tally.having(flag) for tally in tallies) for flag in (MESSAGE, PROMPT))
    figures = *history.span([day]), messages, prompts, history.first_prompt([day])
    return OutlineDay(day, locations.main(day).checkout, *figures, locations=tuple(sorted(locations.by_day[day])))


def _digests(history: History, cards: Sequence[Card]) -> tuple[str, str]:
    """Return one hash of everything that the session's pages are drawn from, and one of its logs that still exist."""
    parts = {digest_of(card.to_bytes()) for card in cards} | {
        digest_of(stored.file.name, stored.digest, stored.claim, stored.is_gone and stored.file.kind in (TASK, TODOS))
        for stored in (*history.files, *history.shared_tasks)
    }
    if history.findings:
        parts.add(digest_of(history.findings))
    # Checksums are included, because a reply or a command can change without changing any fact.
    present = {
        (s.file.name, s.file.size, s.facts.checksum) for s in history.files if s.file.kind in LOGS and not s.is_gone
    }
    return digest_of(sorted(parts)), digest_of(sorted(present))


def _with_card(card: Card, later: OutlineDay | None) -> OutlineDay:
    """Outline a day from its stored card, adding the figures of any records that came after the card."""
    session, figures = card.session, card.session.figures
    later = later or OutlineDay(card.date, card.folder, session.start, session.end, 0, 0, "")
    locations = {*later.locations, *(location for portion in session.portions for location in locations_of(portion))}
    return later._replace(
        start=min(session.start, later.start),
        end=max(session.end, later.end),
        messages=figures.messages + later.messages,
        prompts=figures.prompts + later.prompts,
        prompt=session.prompt or later.prompt,
        clues=best_clues([session.clues, later.clues]),
        filter=card.filter,
        locations=tuple(sorted(locations)),
    )

"""A few figures for each session: enough to list, filter, name and chain sessions without loading their facts."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import orjson

from daybook.model.facts import MESSAGE, PROMPT, Fork
from daybook.model.files import LOGS, TASK, TODOS
from daybook.model.keys import digest_of
from daybook.report.history import History


class OutlineDay(NamedTuple):
    date: str
    project: str
    start: int
    end: int
    messages: int
    prompts: int
    prompt: str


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
        shared = tuple(map(OutlineDay._make, days))
        return cls(session, digest, logs_digest, title, Fork(*fork) if fork else None, shared, tuple(sources))


def outline(history: History) -> Outline:
    days = []
    for day in history.tallies:
        tallies = history.over([day])
        messages, prompts = (sum(tally.having(flag) for tally in tallies) for flag in (MESSAGE, PROMPT))
        start, end = history.span([day])
        days.append(OutlineDay(day, history.project([day]), start, end, messages, prompts, history.first_prompt([day])))
    parts = {
        digest_of(stored.file.name, stored.digest, stored.claim, stored.is_gone and stored.file.kind in (TASK, TODOS))
        for stored in history.files
    }
    # Sizes too: a reply or a command can change without changing any fact.
    present = {(s.file.name, s.file.size) for s in history.files if s.file.kind in LOGS and not s.is_gone}
    digests = digest_of(sorted(parts)), digest_of(sorted(present))
    sources = sorted({stored.source for stored in history.files})
    return Outline(history.id, *digests, history.title, history.fork, days, sources)

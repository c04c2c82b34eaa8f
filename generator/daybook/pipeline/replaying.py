"""Replays a session or an agent straight from the logs, reading as little as it can."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from daybook.claude.discovery import Discovery
from daybook.claude.replay import Links, Replay
from daybook.claude.scan import scan, scan_opening
from daybook.claude.walk import Step, Walk
from daybook.model import files
from daybook.model.clock import Clock
from daybook.model.errors import DaybookError
from daybook.model.events import ReplayEvent
from daybook.model.facts import MAIN, Facts
from daybook.model.files import SourceFile, StoredFile
from daybook.pipeline.catalog import unique_match
from daybook.pipeline.conversations import links_of
from daybook.report.claims import settle
from daybook.report.delegation import delegation_of
from daybook.report.history import History


class _Found(NamedTuple):
    home: str
    file: SourceFile


def replay(homes: Sequence[str], prefix: str) -> Iterator[ReplayEvent]:
    """The id is looked up at once; no log is read until the first event is asked for."""
    listing = [_Found(home, file) for home in homes for file in Discovery(home).under("projects")]
    named: dict[str, list[_Found]] = {}
    for found in sorted(listing, key=lambda found: found.file.mtime_ns):
        if found.file.kind in files.LOGS:
            named.setdefault(found.file.agent or found.file.owner, []).append(found)
    prefix = prefix.strip().removeprefix("agent-") if prefix not in named else prefix
    if any(name.lower().startswith(prefix.lower()) for name in named):
        span = unique_match(prefix, list(named))
        return _Thread(listing, named[span], span, named[span][0].file.agent or MAIN).events()
    inside = dict(_named_inside(listing, prefix))
    span = unique_match(prefix, list(inside), "session or agent whose log still exists")
    return _Thread(listing, [inside[span][0]], span, inside[span][1]).events()


def _named_inside(listing: Sequence[_Found], prefix: str) -> Iterator[tuple[str, tuple[_Found, str]]]:
    """Inline agents, and sessions that their file is not named after."""
    for found in listing:
        if found.file.kind == files.SESSION_LOG and _mentions(found, prefix):
            facts = scan(*found)
            yield facts.session, (found, MAIN)
            yield from ((opening.agent, (found, opening.agent)) for opening in facts.openings)


def _mentions(found: _Found, prefix: str) -> bool:
    wanted, carried = f'"{prefix}'.encode("utf-8", "replace"), b""
    try:
        with open(f"{found.home}/{found.file.path}", "rb") as stream:
            while chunk := stream.read(1 << 20):
                if wanted in carried + chunk:
                    return True
                carried = chunk[-len(wanted) :]
    except OSError:
        pass
    return False


def _after_copy(steps: Iterator[Step], seen: Collection[int]) -> Iterator[Step]:
    """A moved or linked log repeats the other's mode records too, and those have no id to be known by."""
    held: list[Step] = []
    for step in steps:
        held.append(step)
        if step.key in seen:
            held.clear()
        elif step.key:
            yield from held
            break
    yield from steps


class _Thread:
    def __init__(self, listing: Sequence[_Found], logs: Sequence[_Found], span: str, thread: str) -> None:
        self.listing, self.logs, self.span, self.thread = listing, logs, span, thread
        self.owner = logs[0].file.owner

    def events(self) -> Iterator[ReplayEvent]:
        try:
            self.owner = self.owner or scan_opening(*self.logs[0]).session
            metas = [m for f in self._files(files.META) if f.file.agent == self.thread for m in scan(*f).metas]
            replay = Replay(self.span, self.thread, cache(self._links), next((m.call for m in metas), "") or None)
            if self.thread == MAIN:
                inherited = self._forks_history()
            elif self.logs[0].file.agent and all(meta.is_fork for meta in metas):
                inherited = self._keys([self.owner, *(meta.parent for meta in metas)])
            else:
                inherited = set()
            for log in self.logs:
                walk = Walk(*log)
                for step in walk if log is self.logs[0] else _after_copy(iter(walk), inherited):
                    if step.thread == self.thread and step.key not in inherited:
                        yield from replay.of_step(step)
                inherited |= walk.seen
        except OSError as error:
            raise DaybookError(f"cannot read the logs of {self.span}: {error.strerror}") from None

    def _files(self, *kinds: str) -> list[_Found]:
        return [found for found in self.listing if found.file.owner == self.owner and found.file.kind in kinds]

    def _forks_history(self) -> set[int]:
        """Some versions mark only the first copied record; the rest are known by their ids."""
        forks = scan_opening(*self.logs[0]).forks
        return self._keys([fork.parent for fork in forks if fork.parent != self.span])

    def _keys(self, names: Sequence[str]) -> set[int]:
        keys: set[int] = set()
        for found in self.listing:
            if found.file.kind in files.LOGS and (found.file.agent or found.file.owner) in filter(None, names):
                keys.update(step.key for step in Walk(*found) if step.key)
        return keys

    def _links(self) -> Links:
        """From this thread's own log, and no more of any other agent than its meta file and opening."""
        folders = {log.file.path.split("/")[1] for log in self.logs}
        beside = [
            found
            for found in self.listing
            if found.file.kind == files.AGENT_LOG and not found.file.owner and found.file.path.split("/")[1] in folders
        ]
        stored: list[StoredFile] = []
        for found in [*self._files(*files.LOGS, files.META, files.JOURNAL, files.RUN, files.SCRIPT), *beside]:
            facts = self._facts(found)
            if facts and (found.file.owner or facts.session == self.owner):
                stored.append(StoredFile(len(stored), 0, found.home, found.file, False, "", facts))
        claims = settle(stored)  # a fork agent's copies are not its own
        stored = [file._replace(claim=claims.get(file.id, file.claim)) for file in stored]
        return links_of(delegation_of(History(self.owner, stored, Clock("UTC"))))

    def _facts(self, found: _Found) -> Facts | None:
        is_other_agent = found.file.kind == files.AGENT_LOG and found not in self.logs
        try:
            return scan_opening(*found) if is_other_agent else scan(*found)
        except OSError:
            return None

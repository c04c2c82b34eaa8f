"""Implements `replay`, which streams the events of a session or an agent from the logs, reading as little as it can."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from daybook.model import files
from daybook.model.clock import Clock
from daybook.model.errors import DaybookError
from daybook.model.events import ReplayEvent
from daybook.model.facts import COPY, MAIN, Facts
from daybook.model.files import Source, SourceFile, StoredFile
from daybook.pipeline.catalog import unique_match
from daybook.pipeline.conversations import delegations_of
from daybook.readers import reader_named
from daybook.readers.protocol import Delegations, Entry
from daybook.report.agents.delegation import delegation_of
from daybook.report.claims import settle
from daybook.report.history import History


class _HomeFile(NamedTuple):
    home: str
    file: SourceFile

    def scan(self, *, only_opening: bool = False) -> Facts:
        return reader_named(self.file.reader).scan(self.home, self.file, only_opening=only_opening)

    def entries(self) -> Iterator[Entry]:
        return reader_named(self.file.reader).entries(self.home, self.file)


def replay(sources: Sequence[Source], prefix: str) -> Iterator[ReplayEvent]:
    """Return the events of a session or an agent.

    The id is looked up at once, and logs are read as events are taken.
    """
    listing = [found for source in sources for found in _listed(source)]
    named: dict[str, list[_HomeFile]] = {}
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


def _listed(source: Source) -> Iterator[_HomeFile]:
    reader = reader_named(source.reader)
    return (_HomeFile(source.home, reader.with_owner(source.home, file)) for file in reader.discover(source.home).files)


def _named_inside(listing: Sequence[_HomeFile], prefix: str) -> Iterator[tuple[str, tuple[_HomeFile, str]]]:
    """Yield the ids that no file is named after: those of inline agents, and of sessions in a file of another name."""
    for found in listing:
        if found.file.kind == files.SESSION_LOG and reader_named(found.file.reader).may_name(*found, prefix):
            facts = found.scan()
            yield facts.session, (found, MAIN)
            yield from ((opening.agent, (found, opening.agent)) for opening in facts.openings)


def _after_copy(entries: Iterator[Entry], seen: Collection[int]) -> Iterator[Entry]:
    """Skip the opening that a moved or linked log repeats from another, with its mode records, which have no id."""
    held: list[Entry] = []
    for entry in entries:
        held.append(entry)
        if entry.key in seen:
            held.clear()
        elif entry.key:
            yield from held
            break
    yield from entries


class _Thread:
    def __init__(self, listing: Sequence[_HomeFile], logs: Sequence[_HomeFile], span: str, thread: str) -> None:
        self.listing, self.logs, self.span, self.thread = listing, logs, span, thread
        self.owner = logs[0].file.owner

    def events(self) -> Iterator[ReplayEvent]:
        try:
            self.owner = self.owner or self.logs[0].scan(only_opening=True).session
            meta_files = [found for found in self._files(files.META) if found.file.agent == self.thread]
            metas = [meta for found in meta_files for meta in found.scan().metas]
            reader = reader_named(self.logs[0].file.reader)
            spawning_call = metas[0].call if metas else ""
            replay = reader.replayer(self.span, self.thread, cache(self._delegations), spawning_call or None)
            if self.thread == MAIN:
                inherited = self._copied_by_fork()
            elif self.logs[0].file.agent and all(meta.is_fork for meta in metas):
                inherited = self._keys_of([self.owner, *(meta.parent for meta in metas)])
            else:
                inherited = set()
            for log in self.logs:
                seen = set()
                for entry in log.entries() if log is self.logs[0] else _after_copy(log.entries(), inherited):
                    seen.add(entry.key)
                    if entry.thread == self.thread and entry.key not in inherited:
                        yield from replay.events(entry)
                inherited |= seen - {0}
        except OSError as error:
            raise DaybookError(f"cannot read the logs of {self.span}: {error.strerror}") from None

    def _files(self, *kinds: str) -> list[_HomeFile]:
        return [found for found in self.listing if found.file.owner == self.owner and found.file.kind in kinds]

    def _copied_by_fork(self) -> set[int]:
        """Return the keys of the records that a fork copied.

        Some versions mark only the first, so ids find the rest.
        """
        if not self.logs[0].scan(only_opening=True).forks:
            return set()
        facts = self.logs[0].scan()
        marked = {record.key for record in facts.records if record.flags & COPY}
        return marked | self._keys_of([fork.parent for fork in facts.forks if fork.parent != self.span])

    def _keys_of(self, names: Sequence[str]) -> set[int]:
        keys: set[int] = set()
        for found in self.listing:
            if found.file.kind in files.LOGS and (found.file.agent or found.file.owner) in filter(None, names):
                keys.update(entry.key for entry in found.entries() if entry.key)
        return keys

    def _delegations(self) -> Delegations:
        """Work out which agents this thread spawned, reading only the meta file and opening of any other agent."""
        beside = [
            found
            for found in self.listing
            if found.file.kind == files.AGENT_LOG and not found.file.owner and self._lies_near(found)
        ]
        stored: list[StoredFile] = []
        for found in [*self._files(*files.LOGS, files.META, files.JOURNAL, files.RUN, files.SCRIPT), *beside]:
            facts = self._facts(found)
            if facts and (found.file.owner or facts.session == self.owner):
                stored.append(StoredFile(len(stored), 0, found.home, found.file, False, "", facts))
        claims = settle(stored)  # a fork agent's copies are not its own
        stored = [file._replace(claim=claims.get(file.id, file.claim)) for file in stored]
        return delegations_of(delegation_of(History(self.owner, stored, Clock("UTC"))))

    def _lies_near(self, other: _HomeFile) -> bool:
        folder = other.file.path.rpartition("/")[0]
        return any(log.file.path.startswith(f"{folder}/") for log in self.logs)

    def _facts(self, found: _HomeFile) -> Facts | None:
        is_other_agent = found.file.kind == files.AGENT_LOG and found not in self.logs
        try:
            return found.scan(only_opening=is_other_agent)
        except OSError:
            return None

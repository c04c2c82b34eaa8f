"""Gathers all that the ledger has of one session.

That is its files' facts, cards for days whose facts were lost, and cards that others have shared.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress

from daybook.ledger.clusters import sessions_holding
from daybook.ledger.queries import Ledger
from daybook.model.cards import Card
from daybook.model.clock import Clock
from daybook.model.files import TASK, StoredFile
from daybook.model.findings import Findings
from daybook.model.keys import file_key, session_key
from daybook.model.places import HIDDEN_FOLDER
from daybook.model.tasks import short_folder
from daybook.model.work import BY_LINES
from daybook.report.claims import settle
from daybook.report.findings import without_findings
from daybook.report.history import History, Log
from daybook.report.projects.folders import from_home
from daybook.report.work.tasks import shared_list, uses_tasks


class ArchivedSession:
    """Holds one session's history, and the stored or shared cards that stand in for missing facts."""

    def __init__(self, ledger: Ledger, session: str, clock: Clock, *, is_helper: bool = False) -> None:
        self.cards = ledger.cards.of(session)
        files = [
            _inheriting(stored, ledger.cards.held_for_others(session, stored.facts.records.column("key")))
            for stored in ledger.files_of(session)
        ]
        self.history = History(session, files, clock)
        if ledger.findings.is_on:
            self.history.findings = _not_counted_twice(ledger.findings.of(session) or Findings(), self.cards.values())
        else:
            self.cards = {day: one._replace(session=without_findings(one.session)) for day, one in self.cards.items()}
        if is_helper:
            self.history.uncount_first_prompt()
        self.history.shared_tasks = shared_tasks(ledger, self.history)
        if shared := ledger.shared.of(session):
            self._add_shared(ledger, shared)

    def _add_shared(self, ledger: Ledger, shared: Sequence[Card]) -> None:
        """Add the cards that others have shared. Each day and record counts once, and the user's own come first."""
        every = {key for card in shared for key in card.keys}
        logs = (file for session in sessions_holding(ledger.db, every) for file in ledger.files_of(session))
        taken = {key for file in logs for key in _counted(Log(file, self.history.clock))}
        for card in shared:
            is_logged = card.date in self.history.tallies or not taken.isdisjoint(card.keys)
            if not is_logged and not any(_overlap(card, other) for other in self.cards.values()):
                known = [one for one in card.relatives if not ledger.has_forgotten(session_key(one.id))]
                self.cards[card.date] = _labelled(card._replace(relatives=known), ledger.shared.labels[card.shared_by])
        self.cards = dict(sorted(self.cards.items()))

    @cached_property
    def rest(self) -> History:
        """Return the history of the records that no card holds, such as those written since the card was made."""
        history = self.history
        if not self.cards:
            return history
        held = {key for card in self.cards.values() for key in card.keys}
        rest = History(history.id, [_inheriting(stored, held) for stored in history.files], history.clock)
        rest.findings = history.findings
        return rest


def _not_counted_twice(findings: Findings, cards: Iterable[Card]) -> Findings:
    """Mark the found commits that a stored card already lists by their lines, so that they do not count twice."""
    listed = {one.sha for card in cards for one in card.session.work.commits if one.evidence == BY_LINES}
    commits = [one._replace(counts_here=False) if one.sha in listed else one for one in findings.commits]
    return findings._replace(commits=commits)


def _overlap(one: Card, other: Card) -> bool:
    """Return whether two cards of one session have the same date or overlap in time.

    Cards that were made in two time zones may have the same hours under different dates. When one person has changed
    zone, `one` gives way only if it has no hours of its own: a card cannot be split, and the rest of it would be lost.
    """
    if one.shared_by == other.shared_by and one.date != other.date:
        return other.session.start <= one.session.start and one.session.end <= other.session.end
    return one.date == other.date or (one.session.start <= other.session.end and other.session.start <= one.session.end)


def _counted(log: Log) -> Iterable[int]:
    """Return the keys of the records that count for this log, and not for one that it copied them from."""
    return compress(log.keys, log.days)


def _labelled(card: Card, label: str) -> Card:
    """Label a shared card, and spell its home folder `~label` so that it can be told from everyone else's."""

    def spelled(folder: str) -> str:
        return f"~{label}{from_home(folder)[1:]}" if folder.startswith("~") else folder

    portions = [p._replace(folder=spelled(p.folder), repository=spelled(p.repository)) for p in card.session.portions]
    session = card.session._replace(sources=[label], portions=portions)
    clones = [(spelled(one), spelled(other)) for one, other in card.clones]
    return card._replace(session=session, folder=spelled(card.folder), clones=clones)


def with_clones(cards: Iterable[Card]) -> Iterator[Card]:
    """Pair each folder on a shared file's cards with the first that has its project's name.

    A name stands for one project only within one file, so this is done while the file is read.
    """
    firsts: dict[str, str] = {}
    for card in cards:
        named = (one for one in card.session.portions if one.folder and not one.folder.startswith(HIDDEN_FOLDER))
        pairs = {(one.folder, firsts.setdefault(one.project, one.folder)) for one in named}
        yield card._replace(clones=sorted(pair for pair in pairs if pair[0] != pair[1]))


def _inheriting(stored: StoredFile, keys: Collection[int]) -> StoredFile:
    """Return the file with these records marked as inherited, so that they are not counted for it."""
    if not keys:
        return stored
    inherited: Sequence[int] = sorted({*stored.claim.inherited, *keys})
    return stored._replace(claim=stored.claim._replace(inherited=inherited))


def shared_tasks(ledger: Ledger, history: History) -> Sequence[StoredFile]:
    """Return the task files that a session used, where none are stored under its full id."""
    if not history.logs or any(stored.file.kind == TASK for stored in history.files):
        return ()
    log = history.logs[0].stored
    if own := [stored for stored in ledger.files_of(short_folder(history.id)) if stored.source == log.source]:
        return own
    if uses_tasks(history) and (folders := ledger.shared_task_folders(log.source)):
        return shared_list(history, folders, lambda: ledger.logs_beside(log))
    return ()


def all_keys(files: Iterable[StoredFile]) -> set[int]:
    """Return the key of every record in these files."""
    return set[int]().union(*(stored.facts.records.column("key") for stored in files))


def card_keys(files: Sequence[StoredFile]) -> set[int]:
    """Return every key that a card made from these files could name: those of their records and of the files."""
    keys = all_keys(files)
    keys.update(file_key(stored.file.name) for stored in files)
    return keys


def own_keys(files: Iterable[StoredFile], clusters: Iterable[Sequence[StoredFile]]) -> set[int]:
    """Return the keys of the files' records, without those copied from an ancestor.

    `clusters` are the groups of logs that share ids with the files.
    """
    claims = {file: claim for cluster in clusters for file, claim in settle(cluster).items()}
    own: set[int] = set()
    for stored in files:
        inherited = claims[stored.id].inherited if stored.id in claims else ()
        own |= set(stored.facts.records.column("key")).difference(inherited)
    return own

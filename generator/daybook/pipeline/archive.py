"""All that the ledger has of one session: the facts of its files, and cards for days whose facts were lost."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from daybook.ledger.queries import Ledger
from daybook.model.clock import Clock
from daybook.model.files import StoredFile
from daybook.model.keys import file_key
from daybook.pipeline.task_folders import shared_tasks
from daybook.report.history import History


class ArchivedSession:
    def __init__(self, ledger: Ledger, session: str, clock: Clock) -> None:
        self.cards = ledger.cards.of(session)
        files = [
            _inheriting(stored, ledger.cards.held_for_others(session, stored.facts.records.column("key")))
            for stored in ledger.files_of(session)
        ]
        self.history = History(session, files, clock)
        self.history.shared_tasks = shared_tasks(ledger, self.history)

    @cached_property
    def rest(self) -> History:
        """The history of the records that no card holds, such as those written since the card was made."""
        history = self.history
        if not self.cards:
            return history
        held = {key for card in self.cards.values() for key in card.keys}
        return History(history.id, [_inheriting(stored, held) for stored in history.files], history.clock)


def keys_in(files: Iterable[StoredFile]) -> set[int]:
    """All that a card made from these files could name."""
    keys = set[int]()
    for stored in files:
        keys.update(stored.facts.records.column("key"), [file_key(stored.file.name)])
    return keys


def _inheriting(stored: StoredFile, keys: Collection[int]) -> StoredFile:
    if not keys:
        return stored
    inherited: Sequence[int] = sorted({*stored.claim.inherited, *keys})
    return stored._replace(claim=stored.claim._replace(inherited=inherited))

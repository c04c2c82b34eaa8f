"""Reads the titles that Claude Code stored in a log."""

from daybook.model.facts import CUSTOM, GENERATED, SUMMARY, Title
from daybook.model.keys import key_of
from daybook.readers.fields import UUID, text
from daybook.readers.protocol import Entry

TITLE_TYPES = {
    "custom-title": (CUSTOM, "customTitle"),
    "ai-title": (GENERATED, "aiTitle"),
    "summary": (SUMMARY, "summary"),
}


class Titles:
    def __init__(self) -> None:
        self._found: dict[tuple[int, int], str] = {}

    def read(self, entry: Entry, *, after_message: bool) -> None:
        rank, field = TITLE_TYPES[entry.type]
        if title := text(entry.record, field).strip():
            # Old versions open a log with summaries of other sessions.
            leaf = text(entry.record, "leafUuid")
            slot = rank, key_of(leaf) if rank == SUMMARY and not after_message and UUID.fullmatch(leaf) else 0
            self._found.pop(slot, None)
            self._found[slot] = title

    def settled(self, keys_in_log: set[int]) -> list[Title]:
        """The last title of each rank for this log, and the summaries that belong to others."""
        kept = {(rank, 0 if leaf in keys_in_log else leaf): title for (rank, leaf), title in self._found.items()}
        return [Title(rank, title, leaf) for (rank, leaf), title in kept.items()]

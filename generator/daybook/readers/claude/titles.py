"""Reads the titles that Claude Code stored in a log."""

import re

from daybook.model.facts import CUSTOM, GENERATED, NAME, SUMMARY, Title
from daybook.model.keys import key_of
from daybook.readers.claude.prompts import as_typed, typed_text
from daybook.readers.fields import UUID, blocks, mapping, text
from daybook.readers.protocol import Entry

TITLE_TYPES = {
    "custom-title": (CUSTOM, "customTitle"),
    "ai-title": (GENERATED, "aiTitle"),
    "agent-name": (NAME, "agentName"),
    "summary": (SUMMARY, "summary"),
}
_FORK_SUFFIX = re.compile(r"(?:…|\.\.\.)?(?: ?\((?:fork|branch)(?: [0-9]+)?\)){1,20}$", re.IGNORECASE)
_PROMPTS_COMPARED, _LONGEST = 8, 4000


class Titles:
    def __init__(self) -> None:
        self._found: dict[tuple[int, int], str] = {}
        self._prompts: list[str] = []

    def note_prompt(self, entry: Entry) -> None:
        """Remember one of the first prompts, copied or not, to compare titles with. Other records are ignored."""
        is_wanted = entry.record.get("type") == "user" and len(self._prompts) < _PROMPTS_COMPARED
        if is_wanted and (typed := typed_text(entry.record, blocks(mapping(entry.record, "message")))):
            self._prompts.append(" ".join(as_typed(typed[:_LONGEST]).split()))

    def read(self, entry: Entry, *, after_message: bool) -> None:
        rank, field = TITLE_TYPES[entry.type]
        if title := text(entry.record, field).strip():
            # Old versions open a log with summaries of other sessions.
            leaf = text(entry.record, "leafUuid")
            slot = rank, key_of(leaf) if rank == SUMMARY and not after_message and UUID.fullmatch(leaf) else 0
            self._found.pop(slot, None)
            self._found[slot] = title

    def settled(self, keys_in_log: set[int]) -> list[Title]:
        """Return the last title of each rank for this log, and the summaries that belong to other logs."""
        kept = {(rank, 0 if leaf in keys_in_log else leaf): title for (rank, leaf), title in self._found.items()}
        return [Title(rank, title, leaf) for (rank, leaf), title in kept.items() if not self._is_a_prompt(title)]

    def _is_a_prompt(self, title: str) -> bool:
        """Return whether a title only repeats a prompt, which the default detail level must not show.

        A fork of an untitled session is named after its first prompt.
        """
        title = " ".join(title.split())
        suffix = _FORK_SUFFIX.search(title, max(0, len(title) - 300))
        return suffix is not None and any(
            prompt.startswith(title[: suffix.start()][:500].rstrip()) for prompt in self._prompts
        )

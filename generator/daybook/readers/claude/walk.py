"""Works out which records are a log's own, when and by whom they were written, and what the log was forked from.

Facts and replay share this reading.
"""

from collections.abc import Iterator

from daybook.model.facts import MAIN
from daybook.model.files import SourceFile
from daybook.model.keys import key_of
from daybook.readers.claude.titles import TITLE_TYPES
from daybook.readers.fields import Json, mapping, text, timestamp
from daybook.readers.lines import Lines
from daybook.readers.protocol import Entry

CONVERSATION = frozenset({"user", "assistant", "system", "attachment"})
_METADATA = {
    *TITLE_TYPES,
    "permission-mode",
    "mode",
    "pr-link",
    "queue-operation",
    "progress",
    "continued-in",
    "cost-state",
    "worktree-state",
}
_BULKY = b'{"type":"api-request', b'{"type":"file-history-'  # most of a recent log's bytes, and of no use
COPIED = "copied"


class Walk:
    """Yields a log's records of known types. Only those in `CONVERSATION` have a key; `COPIED` is an inherited one."""

    def __init__(self, home: str, file: SourceFile) -> None:
        self.lines = Lines(f"{home}/{file.path}", ignored=_BULKY)
        self.file = file
        self.session = ""
        self.relocated_to = ""
        self.seen: set[int] = set()
        self._inline: dict[str, str] = {}

    def __iter__(self) -> Iterator[Entry]:
        time, owner, seen = 0, self.file.agent or MAIN, self.seen
        for record in self.lines:
            kind = text(record, "type")
            if "relocatedCwd" in record:
                self.relocated_to = text(record, "relocatedCwd") or self.relocated_to
            if kind not in CONVERSATION and text(record, "parentUuid") in self._inline:
                self._inline_thread(record, 0)  # a record of any type may be a link in an inline agent's chain
            if kind in _METADATA:
                self.session = text(record, "sessionId") or self.session
                if kind in TITLE_TYPES or not mapping(record, "forkedFrom"):
                    yield Entry(kind, record, 0, timestamp(record) or time, owner)
                continue
            if kind not in CONVERSATION:
                continue
            self.session = text(record, "sessionId") or self.session
            time = timestamp(record) or time
            # Without a uuid, a record is the same only as itself in a moved or linked copy of its file.
            key = key_of(text(record, "uuid") or f"{self.file.name} {self.lines.total} {time}")
            if "forkedFrom" in record and mapping(record, "forkedFrom"):
                seen.add(key)
                yield Entry(COPIED, record, key, time, owner)
            elif key not in seen:
                seen.add(key)
                is_inline = owner == MAIN and record.get("isSidechain") is True
                yield Entry(kind, record, key, time, self._inline_thread(record, key) if is_inline else owner)

    def _inline_thread(self, record: Json, key: int) -> str:
        """Return the id of the agent that wrote a record inside its session's log.

        Old versions wrote agents there, interleaved, with no id but their chain of parents.
        """
        uuid = text(record, "uuid")
        thread = text(record, "agentId") or self._inline.get(text(record, "parentUuid")) or uuid or f"{abs(key):x}"
        if uuid:
            self._inline[uuid] = thread
        return thread

"""Works out which records are a log's own, when and by whom they were written, and what the log was forked from.

Facts and replay share this reading.
"""

from collections.abc import Iterator

from daybook.model.facts import MAIN, Fork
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
            if self._inline and kind not in CONVERSATION and text(record, "parentUuid") in self._inline:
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


class ForkOrigin:
    """Finds the session that a log was forked from.

    A fork of a fork copies its parent's marks too, so the evidence that stands last names the direct parent.
    """

    def __init__(self) -> None:
        self.fork: Fork | None = None
        self.copies = 0  # how many of the log's first records are known to be copies
        self.branch_points = 0  # how many have been passed: what follows one may be the fork's own
        self._marked: Fork | None = None
        self._branch_point = 0

    def marked(self, entry: Entry, *, is_first: bool) -> None:
        """Take the evidence from a record that is marked with `forkedFrom`."""
        origin = mapping(entry.record, "forkedFrom")
        message = text(origin, "messageUuid")
        # The SDK gives copies new ids, and dates the last at the moment of forking. Any other copy keeps its time.
        time = 0 if message == text(entry.record, "uuid") else entry.time
        if self._marked:
            self.fork = self._marked = self._marked._replace(time=time)
        elif is_first and text(origin, "sessionId"):
            self.fork = self._marked = Fork(text(origin, "sessionId"), message, time)
            self._branch_point = key_of(message)

    def unmarked(self, entry: Entry, at: int) -> None:
        """Take the evidence from a record of the main thread that has no `forkedFrom`.

        `--fork-session` leaves on each copied reply the id of the session that got it.
        """
        record = entry.record
        if "requestSessionId" in record and text(record, "requestSessionId") not in ("", text(record, "sessionId")):
            self.fork, self.copies = Fork(text(record, "requestSessionId"), text(record, "uuid"), 0), at + 1
            self.branch_points += 1
        if entry.key == self._branch_point:
            self.fork = self._marked
            self.branch_points += 1

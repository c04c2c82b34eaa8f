"""Reads what a log says of the session that it was forked from."""

from daybook.model.facts import Fork
from daybook.model.keys import key_of
from daybook.readers.fields import mapping, text
from daybook.readers.protocol import Entry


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

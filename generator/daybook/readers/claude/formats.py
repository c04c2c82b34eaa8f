"""Tells a log that has no conversation yet from one whose conversation is in a form that daybook cannot read."""

from daybook.readers.claude.titles import TITLE_TYPES
from daybook.readers.claude.walk import CONVERSATION
from daybook.readers.fields import Json, text
from daybook.readers.lines import Lines

# These may lack a `sessionId`, or repeat a message. A log may hold nothing else.
_BOOKKEEPING = (
    *TITLE_TYPES,
    "last-prompt",
    "mode",
    "permission-mode",
    "file-history-",
    "fork-context-ref",
    "queue-operation",
    "progress",
    "api-request",
    "call-started",
)
_SPEECH = ("message", "messages", "role")


def is_unknown(path: str) -> bool:
    """Return whether a log that gave no record of its own is in an unknown format, rather than not yet begun."""
    lines, is_familiar = Lines(path), False
    for record in lines:
        kind = text(record, "type")
        if kind in CONVERSATION:  # a fork's copy
            return False
        if kind.startswith(_BOOKKEEPING):
            is_familiar = True
        elif any(field in record for field in _SPEECH):
            return True
        else:
            is_familiar |= _is_a_note(record)
    return not is_familiar and bool(lines.total or _is_no_record(lines.unfinished)) and not _is_zeroed(path)


def _is_zeroed(path: str) -> bool:
    """Return whether a file opens with only zero bytes, as a crash may leave it."""
    with open(path, "rb") as stream:
        return not any(stream.read(64))


def _is_a_note(record: Json) -> bool:
    """Return whether a record looks like a note about a session. Each release adds new kinds of these."""
    return bool(text(record, "type") and text(record, "sessionId"))


def _is_no_record(unfinished: bytes) -> bool:
    """Return whether an unfinished line cannot be a record, which opens with a brace and has no raw CR or NUL."""
    start = unfinished.removeprefix(b"\xef\xbb\xbf").strip()
    return bool(start) and (not start.startswith(b"{") or b"\r" in start or b"\0" in start)

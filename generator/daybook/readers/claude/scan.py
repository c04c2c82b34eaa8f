"""Turns one file of any kind into facts, and notices a log whose format daybook cannot read."""

import zlib

from daybook.model import files
from daybook.model.facts import Facts
from daybook.model.files import SourceFile
from daybook.readers.claude import agents, tasks, workflows
from daybook.readers.claude.log_facts import LogReader
from daybook.readers.claude.titles import TITLE_TYPES
from daybook.readers.claude.walk import CONVERSATION
from daybook.readers.fields import Json, text
from daybook.readers.lines import Lines, parse_or_none, read_side_file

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


def scan(home: str, file: SourceFile, *, only_opening: bool = False) -> Facts:
    """Return the facts of any file in a Claude home. Raises OSError when the file cannot be read."""
    path = f"{home}/{file.path}"
    if file.kind in files.LOGS:
        facts = LogReader(home, file).read(only_opening=only_opening)
        if not (only_opening or facts.records or facts.usage):
            facts.unknown_format = int(_has_unknown_format(path))
        return facts
    facts = Facts(session=file.owner)
    if file.kind == files.JOURNAL:
        lines = Lines(path)
        facts.run_agents += workflows.journal(lines)
        facts.checksum = lines.checksum
        return facts
    data = read_side_file(path)
    facts.checksum = zlib.crc32(data)
    if file.kind == files.SCRIPT:
        facts.runs.append(workflows.script_meta(data.decode("utf-8-sig", "replace")))
    elif file.kind == files.WATERMARK:
        facts.watermark = tasks.watermark(data)
    else:
        _add_json(facts, file.kind, parse_or_none(data))
    return facts


def _add_json(facts: Facts, kind: str, value: object) -> None:
    if kind == files.TASK and (task := tasks.task_file(value)):
        facts.tasks.append(task)
    elif kind == files.TODOS and (checklist := tasks.checklist(value, -1)):
        facts.checklists.append(checklist)
    elif kind == files.META and type(value) is dict:
        facts.metas.append(agents.meta(value))
    elif kind == files.RUN and type(value) is dict:
        run, facts.run_agents = workflows.run_file(value)
        facts.runs.append(run)
    else:
        facts.lines = facts.malformed = 1


def _has_unknown_format(path: str) -> bool:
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

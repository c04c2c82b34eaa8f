"""Finds the sessions of a Copilot CLI home, and reads what is kept beside their events: usage, names and to-do lists.

Nothing else in the home is opened, since it also holds credentials.
"""

import os
import re
import stat
from pathlib import Path

from daybook.model.errors import DIR_MISSING, FILE_SKIPPED, BuildWarning
from daybook.model.files import SESSION_LOG, SourceFile, readable
from daybook.model.headlines import COPILOT
from daybook.model.keys import digest_of
from daybook.readers.database import UnreadableDatabaseError, read_only, tables_in
from daybook.readers.fields import Json
from daybook.readers.lines import parse_or_none, read_side_file
from daybook.readers.protocol import Listing

SESSIONS, EVENTS, STORE = "session-state", "events.jsonl", "session-store.db"
_USAGE = "assistant_usage_events"
_USAGE_COLUMNS = {  # Each is given the name that it has in an event.
    "agentId": "agent_id",
    "model": "model",
    "inputTokens": "input_tokens",
    "outputTokens": "output_tokens",
    "cacheReadTokens": "cache_read_tokens",
    "cacheWriteTokens": "cache_write_tokens",
    "timestamp": "created_at",
}
_NAME = re.compile(r"^name: +(.*)", re.MULTILINE)
_USER_NAMED = re.compile(r"^user_named: +true\b", re.MULTILINE)


def homes_of(source: Path) -> list[Path]:
    """Return the Copilot home that a folder stands for: itself, or its parent if it is the folder of sessions."""
    home = source.parent if source.name == SESSIONS else source
    return [home] if os.path.isdir(home / SESSIONS) or (home.name == ".copilot" and os.path.isdir(home)) else []


def discover(home: str) -> Listing:
    """List each session's events as a log, with a revision that covers all that is kept beside them."""
    listing = Listing()
    try:
        with os.scandir(f"{home}/{SESSIONS}") as found:
            folders = sorted(found, key=lambda folder: folder.name)
    except OSError:
        listing.warnings.append(BuildWarning(DIR_MISSING, readable(os.path.basename(home))))
        return listing
    usage = _usage_revisions(home, listing.warnings)
    for folder in folders:
        session, path = readable(folder.name), f"{SESSIONS}/{folder.name}/{EVENTS}"
        try:
            status = os.lstat(f"{home}/{path}")
        except OSError as error:
            # A folder has no events until its first prompt. The earliest versions wrote `<id>.jsonl` in its place.
            if session.endswith(".jsonl") or isinstance(error, PermissionError):
                listing.warnings.append(BuildWarning(FILE_SKIPPED, session))
            continue
        name = f"{session}.jsonl"
        if folder.is_symlink() or not stat.S_ISREG(status.st_mode):
            listing.warnings.append(BuildWarning(FILE_SKIPPED, name))
            continue
        try:
            todos = todos_in(folder.path)
        except UnreadableDatabaseError as error:
            todos = []
            listing.warnings.append(error.warning)
        revision = f"{usage.get(session, '')}/{digest_of(name_in(folder.path))}/{digest_of(todos) if todos else ''}"
        sizes = status.st_size, status.st_mtime_ns
        file = SourceFile(path, SESSION_LOG, name, session, "", "", *sizes, COPILOT, status.st_ctime_ns, revision)
        listing.files.append(file)
    return listing


def _usage_revisions(home: str, warnings: list[BuildWarning]) -> dict[str, str]:
    """Return, for each session that has usage rows, a text that changes when they do."""
    if not _is_file(f"{home}/{STORE}"):
        return {}
    try:
        with read_only(f"{home}/{STORE}", [_USAGE]) as db:
            if _USAGE not in tables_in(db):  # It is newer than the database.
                return {}
            db.execute(f"SELECT {', '.join(_USAGE_COLUMNS.values())} FROM {_USAGE} LIMIT 0")  # Are they all there?
            rows = db.execute(f"SELECT session_id, count(*), max(id) FROM {_USAGE} GROUP BY session_id").fetchall()
    except UnreadableDatabaseError as error:
        warnings.append(error.warning)
        return {}
    return {session: f"{size}-{last}" for session, size, last in rows}


def usage_rows(home: str, file: SourceFile) -> list[Json]:
    """Return a session's requests, oldest first, if discovery found any. Raises OSError."""
    if not file.revision.partition("/")[0]:
        return []
    query = f"SELECT {', '.join(_USAGE_COLUMNS.values())} FROM {_USAGE} WHERE session_id = ? ORDER BY id"
    with read_only(f"{home}/{STORE}", [_USAGE]) as db:
        return [dict(zip(_USAGE_COLUMNS, row, strict=True)) for row in db.execute(query, [file.owner])]


def listed_todos(home: str, file: SourceFile) -> list[tuple[str, str, str]]:
    """Return a session's to-do items, if discovery found any. Raises OSError."""
    return todos_in(folder_of(home, file)) if file.revision.rpartition("/")[2] else []


def todos_in(folder: str) -> list[tuple[str, str, str]]:
    """Return the title, status and time of creation of each of a session's to-do items."""
    if not _is_file(f"{folder}/session.db"):
        return []
    with read_only(f"{folder}/session.db", ["todos"]) as db:
        if "todos" not in tables_in(db):
            return []
        # The model may have made the table anew, with other columns.
        rows = db.execute("SELECT * FROM todos")
        todos = [dict(zip((column[0] for column in rows.description), row, strict=True)) for row in rows]
    titled = (todo for todo in todos if type(todo.get("title")) is str and todo["title"])
    return [(todo["title"], str(todo.get("status")), str(todo.get("created_at"))) for todo in titled]


def name_in(folder: str) -> tuple[str, bool]:
    """Return a session's name, and whether a person gave it. A name of several lines is a prompt, and is left out."""
    path = f"{folder}/workspace.yaml"
    try:
        settings = read_side_file(path).decode(errors="replace") if _is_file(path) else ""
    except OSError:
        return "", False
    name = found[1].strip() if (found := _NAME.search(settings)) else ""
    if name.startswith('"'):
        name = parse_or_none(name.encode()) or ""
    elif name.startswith("'"):
        name = name[1:].removesuffix("'").replace("''", "'")
    elif name.startswith(("|", ">")) or name == "null":
        name = ""
    return name, bool(_USER_NAMED.search(settings))


def folder_of(home: str, file: SourceFile) -> str:
    return os.path.dirname(f"{home}/{file.path}")


def _is_file(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)

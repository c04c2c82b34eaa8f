"""Opens a rollout, plain or compressed, reads its header, and finds the session that it belongs to."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import BinaryIO, NamedTuple, cast

from daybook.model.files import AGENT_LOG, SESSION_LOG, SourceFile
from daybook.readers.codex.discovery import list_rollouts
from daybook.readers.fields import Json, count, mapping, text, timestamp
from daybook.readers.lines import Lines

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class Header(NamedTuple):
    """Holds a rollout's first record, which says whose log it is."""

    id: str = ""
    time: int = 0
    cwd: str = ""
    branch: str = ""
    version: str = ""
    remote: str = ""
    is_bare: bool = False  # the oldest layout: items have no wrapper, and no time
    forked_from: str = ""
    copies_history: bool = False
    own_from: int = 0  # the ordinal at which a copied history ends, where the log says
    is_agent: bool = False
    parent: str = ""
    root: str = ""  # where the log names it
    role: str = ""
    nickname: str = ""
    is_headless: bool = False
    is_spawned: bool = False  # A `spawn_agent` call started it, and may have given it the parent's history.

    @property
    def is_guardian(self) -> bool:
        """Return whether this is the log of the automatic reviewer, which judges requests for approval."""
        return self.role == "guardian"


def header_of(record: Json) -> Header:
    """Return the header in a rollout's first record, or an empty one for any other record."""
    is_bare = "type" not in record and "id" in record
    if not is_bare and record.get("type") != "session_meta":
        return Header()
    meta = record if is_bare else mapping(record, "payload")
    git, source = mapping(meta, "git"), mapping(meta, "source")
    spawn, forked_from = mapping(mapping(source, "subagent"), "thread_spawn"), text(meta, "forked_from_id")
    # `codex migrate-rollouts` makes a sub-agent its own root, and marks all its records as copied, whoever wrote them.
    is_migrated = "subagent" in source and text(meta, "session_id") == text(meta, "id")
    return Header(
        text(meta, "id"),
        timestamp(record) or timestamp(meta),
        text(meta, "cwd"),
        text(git, "branch"),
        text(meta, "cli_version"),
        text(git, "repository_url"),
        is_bare,
        forked_from,
        copies_history=bool(forked_from) and not mapping(meta, "history_base"),
        own_from=0 if is_migrated else count(meta, "subagent_history_start_ordinal"),
        is_agent="subagent" in source,
        parent=text(spawn, "parent_thread_id") or text(meta, "parent_thread_id"),
        root=text(meta, "session_id"),
        role=text(spawn, "agent_role") or text(source, "subagent") or text(mapping(source, "subagent"), "other"),
        nickname=text(spawn, "agent_nickname"),
        is_headless=meta.get("originator") == "codex_exec",
        is_spawned=bool(spawn),
    )


def lines_of(home: str, file: SourceFile) -> Lines:
    path = f"{home}/{file.path}"
    return Lines(path, _decompressing) if path.lower().endswith(".zst") else Lines(path)


@contextmanager
def _decompressing(path: str) -> Iterator[BinaryIO]:
    try:
        with zstd.open(path, "rb") as stream:
            yield cast(BinaryIO, stream)
    except (zstd.ZstdError, EOFError):
        raise OSError(0, "its compression is damaged") from None


def with_owner(home: str, file: SourceFile) -> SourceFile:
    """Assign a sub-agent's rollout, which is named like any other, to the session at the top of its parents."""
    header = _header(home, file) if file.kind == SESSION_LOG else Header()
    if not header.is_agent or not header.parent:
        return file
    root, visited = header.root, {file.owner}
    while root in ("", *visited) and header.parent not in visited:
        visited.add(parent := header.parent)
        found = _rollout_of(home, parent)
        header = _header(home, found) if found else Header()
        if not (header.is_agent and header.parent):
            return file._replace(kind=AGENT_LOG, owner=parent, agent=file.owner)
        root = header.root
    return file if root in ("", *visited) else file._replace(kind=AGENT_LOG, owner=root, agent=file.owner)


def _header(home: str, file: SourceFile) -> Header:
    with suppress(OSError):  # reading it in full will say so
        for record in lines_of(home, file):
            return header_of(record)
    return Header()


def _rollout_of(home: str, thread: str) -> SourceFile | None:
    found = _by_thread(home).get(thread)
    if found and not os.path.exists(f"{home}/{found.path}"):  # Codex has just moved it
        forget_listing()
    return _by_thread(home).get(thread)


def forget_listing() -> None:
    """Drop the cached list of rollouts, which serves for one run.

    Listing them again for each missing parent would take quadratic time.
    """
    _by_thread.cache_clear()


@lru_cache(1)
def _by_thread(home: str) -> dict[str, SourceFile]:
    return {file.owner: file for file in list_rollouts(home, [])}

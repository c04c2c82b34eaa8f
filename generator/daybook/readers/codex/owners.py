"""Which session a sub-agent's rollout belongs to."""

import os
from contextlib import suppress
from functools import lru_cache

from daybook.model.files import AGENT_LOG, SESSION_LOG, SourceFile
from daybook.readers.codex.discovery import rollouts
from daybook.readers.codex.headers import Header, header_of
from daybook.readers.codex.rollout_lines import lines_of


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
    return {file.owner: file for file in rollouts(home, [])}

"""Defines files as discovery finds them and as the ledger keeps them."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from daybook.model.facts import Facts

SESSION_LOG, AGENT_LOG = "session", "agent"
META, JOURNAL, RUN, SCRIPT, TASK, WATERMARK, TODOS = "meta", "journal", "run", "script", "task", "watermark", "todos"
TITLE = "title"
LOGS = (SESSION_LOG, AGENT_LOG)


class Source(NamedTuple):
    """An agent's home folder that daybook reads logs from."""

    home: str  # absolute, and without links
    reader: str
    label: str = ""
    is_archive: bool = False  # it has gone, as such homes do, and only the ledger has its logs


class SourceFile(NamedTuple):
    """A log or a side file that discovery found in a source.

    A log need not be a file of its own: it may be one session's rows in a database. Its reader then makes up `path` and
    `name`, gives any measure of its bulk as `size`, and the time of its last change as `mtime_ns`.
    """

    path: str  # within its home, with forward slashes
    kind: str
    name: str  # the path without its project folder: it survives a move
    owner: str  # the session that the path names, if it names one
    agent: str
    run: str
    size: int
    mtime_ns: int
    reader: str
    ctime_ns: int = 0
    revision: str = ""  # The log is read again when this changes. Only its reader knows what it means.

    @property
    def basename(self) -> str:
        return self.name.rpartition("/")[2]


class Claim(NamedTuple):
    """What a log may count as its own, once it has been compared with the logs that repeat its ids."""

    inherited: Sequence[int] = ()  # keys of records that count for another log
    usage_lost: Sequence[int] = ()  # keys of API calls that count for another log
    usage_larger: Sequence[Sequence[int]] = ()  # Usage rows that another log saw grow
    summaries: Sequence[str] = ()  # titles for this log that stand in others
    parent: str = ""  # the session whose log says that it goes on in this one


class StoredFile(NamedTuple):
    """A file as the ledger keeps it, with its facts. The file itself may be gone."""

    id: int
    source: int
    home: str
    file: SourceFile
    is_gone: bool
    digest: str
    facts: Facts
    claim: Claim = Claim()
    is_cut: bool = False  # a gone log as it was before it lost records


def readable(name: str) -> str:
    """Return a file name as text that is the same under any locale."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "replace")

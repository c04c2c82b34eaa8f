"""Defines all that the rest of daybook may ask about a coding agent's files. Only a reader knows their field names."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from daybook.model.agents import Agent, Workflow
from daybook.model.errors import BuildWarning
from daybook.model.events import ReplayEvent, ToolView
from daybook.model.facts import Facts
from daybook.model.files import SourceFile
from daybook.readers.fields import Json
from daybook.readers.lines import has_string_starting


@dataclass(eq=False, repr=False)
class Listing:
    """Holds the logs and side files of an agent's home, found without reading their records."""

    files: list[SourceFile] = field(default_factory=list)
    warnings: list[BuildWarning] = field(default_factory=list)
    set_aside: list[SourceFile] = field(default_factory=list)  # not to be read; each has its former path and name
    project_folders: set[str] = field(default_factory=set)  # the names in `warnings` that spell a project's path
    unreadable: tuple[str, ...] = ()  # Logs whose paths start so could not be listed now, and are not taken as gone.


@dataclass(slots=True, eq=False, repr=False)
class Entry:
    """Holds one record of a log. `type` and `record` mean something only to its reader."""

    type: str
    record: Json
    key: int  # 0 for one that is not part of the conversation, such as a title
    time: int  # its own, else the latest one before it, else 0
    thread: str


class Delegations(NamedTuple):
    """Holds what has been proved about a session's agents and workflows."""

    by_call: dict[str, Agent]
    by_id: dict[str, Agent]
    workflows: dict[str, Workflow]  # by call

    def child_of(self, call: str, thread: str) -> Agent | None:
        """Return the agent that a thread's call started, if one with an id of its own is known."""
        child = self.by_call.get(call)
        return child if child and child.id != call and child.parent == thread else None


class Replayer(Protocol):
    def events(self, entry: Entry) -> Iterator[ReplayEvent]:
        """Yield what an entry adds to its conversation. One thread's entries must be given in file order."""
        ...


class Reader(Protocol):
    """Reads one agent's logs. A reader that inherits from this class gets the defaults that most agents need."""

    name: str
    """This names the agent, as in `meta.agent`. The ledger stores it, so it never changes."""

    home_variable: str
    """The agent finds its home by this environment variable. It is empty if the agent has none of its own."""

    usual_homes: Sequence[str]
    """The agent keeps a user's logs here, as in `~/.claude`. Each stays one source when the user's home moves."""

    is_read_by_default: bool = False
    """If true, its homes are read when no source is named. A new reader says no: upgrades must publish nothing new."""

    deletes_records: bool = False
    """If true, the agent's undo deletes records. The ledger keeps them as always, but does not warn of the loss."""

    version: int
    """Raise it when the same file would give other facts: files that still exist are then read again.

    A later version must keep each record that an earlier one kept, under the same key, or the log would look cut.
    """

    def default_homes(self) -> list[Path]:
        """Return where the agent now keeps its logs, the agent's own choice first. A usual home may be absent."""
        return [Path(os.path.expanduser(os.environ.get(self.home_variable) or self.usual_homes[0]))]

    def homes_of(self, source: Path) -> list[Path]:
        """Return the homes with this agent's logs that an absolute path stands for."""
        ...

    def stands_for(self, source: Path, home: Path) -> bool:
        """Return whether a home, perhaps since deleted, is one of the many below a source. Neither path has links."""
        return False

    def discover(self, home: str) -> Listing: ...

    def with_owner(self, home: str, file: SourceFile) -> SourceFile:
        """Return the file with the kind, owner and agent that only its content tells. This is called before `scan`."""
        return file

    def exists(self, home: str, path: str) -> bool:
        """Return whether a log that was once listed with this path is still there."""
        return os.path.isfile(os.path.join(home, path))

    def may_name(self, home: str, file: SourceFile, prefix: str) -> bool:
        """Return whether a log may hold a session or an agent whose id starts so, and which no log is named after."""
        return has_string_starting(os.path.join(home, file.path), prefix)

    def scan(self, home: str, file: SourceFile, *, only_opening: bool = False) -> Facts:
        """Return a file's facts. With `only_opening`, read a log only as far as its first message. Raises OSError."""
        ...

    def entries(self, home: str, file: SourceFile) -> Iterator[Entry]:
        """Yield a log's records in file order, with the keys that `scan` gave them. Raises OSError."""
        ...

    def replayer(
        self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None = None
    ) -> Replayer:
        """Return a replayer for one thread. `delegations` costs a pass over the log, so call it only at a spawn."""
        ...

    def describe(self, tool: str, arguments: Json) -> ToolView: ...

    def resume_command(self, session: str) -> Sequence[str]: ...

    def task_files(self, home: str, session: str) -> list[SourceFile]:
        return []

    def orphan_task_dirs(self, home: str) -> list[Path]:
        """Return the task folders whose session has no log. Raises DaybookError if the logs cannot all be listed."""
        return []

"""Implements the reader protocol for OpenCode. Most runs read no session, so that code is imported on first use."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from daybook.model.events import ToolView
from daybook.model.facts import Facts
from daybook.model.files import SourceFile
from daybook.model.headlines import OPENCODE
from daybook.readers.database import UnreadableDatabaseError, read_only
from daybook.readers.fields import Json
from daybook.readers.opencode import discovery
from daybook.readers.protocol import Delegations, Entry, Listing, Reader, Replayer


class OpenCodeReader(Reader):
    name = OPENCODE
    home_variable = ""  # XDG_DATA_HOME moves its home, but is not its own.
    usual_homes: Sequence[str] = ("~/.local/share/opencode",)
    deletes_records = True
    version = 1

    def default_homes(self) -> list[Path]:
        data = os.environ.get("XDG_DATA_HOME")
        return [Path(data, "opencode")] if data else super().default_homes()

    def homes_of(self, source: Path) -> list[Path]:
        return discovery.homes_of(source)

    def discover(self, home: str) -> Listing:
        return discovery.list_sessions(home)

    def exists(self, home: str, path: str) -> bool:
        database, _, session = path.rpartition("/")
        try:
            with read_only(f"{home}/{database}", discovery.TABLES) as db:
                return bool(discovery.sessions_in(db, session))
        except UnreadableDatabaseError:
            return False

    def scan(self, home: str, file: SourceFile, *, only_opening: bool = False) -> Facts:
        from daybook.readers.opencode.log_facts import LogReader

        return LogReader(home, file).read(only_opening=only_opening)

    def entries(self, home: str, file: SourceFile) -> Iterator[Entry]:
        from daybook.readers.opencode.walk import Walk

        return iter(Walk(home, file))

    def replayer(
        self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None = None
    ) -> Replayer:
        from daybook.readers.opencode.replay import Replay

        return Replay(span, thread, delegations, parent_span)

    def describe(self, tool: str, arguments: Json) -> ToolView:
        from daybook.readers.opencode.calls import describe

        return describe(tool, arguments)

    def resume_command(self, session: str) -> Sequence[str]:
        return "opencode", "-s", session

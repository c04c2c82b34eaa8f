"""Implements the reader protocol for Claude Code. Many runs read no log, so that code is imported on first use."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from daybook.model.events import ToolView
from daybook.model.facts import Facts
from daybook.model.files import SourceFile
from daybook.model.headlines import CLAUDE_CODE
from daybook.readers.claude import discovery
from daybook.readers.fields import Json
from daybook.readers.protocol import Delegations, Entry, Listing, Reader, Replayer


class ClaudeReader(Reader):
    name = CLAUDE_CODE
    home_variable = "CLAUDE_CONFIG_DIR"
    usual_homes: Sequence[str] = discovery.USUAL_HOMES
    is_read_by_default = True
    version = 7

    def default_homes(self) -> list[Path]:
        listed = discovery.listed_in(os.environ.get(self.home_variable, ""))
        return listed or [Path(os.path.expanduser(name)) for name in self.usual_homes]

    def homes_of(self, source: Path) -> list[Path]:
        return discovery.homes_of(source)

    def stands_for(self, source: Path, home: Path) -> bool:
        return discovery.stands_for(source, home)

    def discover(self, home: str) -> Listing:
        found = discovery.Discovery(home)
        return Listing(list(found.all_files()), found.warnings, found.set_aside, found.project_folders)

    def scan(self, home: str, file: SourceFile, *, only_opening: bool = False) -> Facts:
        from daybook.readers.claude.scan import scan

        return scan(home, file, only_opening=only_opening)

    def entries(self, home: str, file: SourceFile) -> Iterator[Entry]:
        from daybook.readers.claude.walk import Walk

        return iter(Walk(home, file))

    def replayer(
        self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None = None
    ) -> Replayer:
        from daybook.readers.claude.replay import Replay

        return Replay(span, thread, delegations, parent_span)

    def describe(self, tool: str, arguments: Json) -> ToolView:
        from daybook.readers.claude.tools import describe

        return describe(tool, arguments)

    def resume_command(self, session: str) -> Sequence[str]:
        return "claude", "--resume", session

    def task_files(self, home: str, session: str) -> list[SourceFile]:
        return discovery.task_files(home, session)

    def orphan_task_dirs(self, home: str) -> list[Path]:
        from daybook.readers.claude.tasks import orphans_in

        return orphans_in(Path(home))

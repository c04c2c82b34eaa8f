"""Claude Code behind the reader protocol."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from daybook.model.events import ToolView
from daybook.model.facts import Facts
from daybook.model.files import SourceFile
from daybook.readers.claude import discovery, orphans, scan, tools
from daybook.readers.claude.replay import Replay
from daybook.readers.claude.walk import Walk
from daybook.readers.fields import Json
from daybook.readers.protocol import Delegations, Entry, Listing, Replayer


class ClaudeReader:
    name = discovery.READER
    product = "Claude Code"
    home_variable = "CLAUDE_CONFIG_DIR"
    usual_homes: Sequence[str] = ("~/.claude",)
    version = 2

    def default_homes(self) -> list[Path]:
        return [Path(os.path.expanduser(os.environ.get(self.home_variable) or "~/.claude"))]

    def home_of(self, source: Path) -> Path | None:
        if os.path.isdir(source / "projects"):
            return source
        return source.parent if source.name == "projects" else None

    def discover(self, home: str) -> Listing:
        found = discovery.Discovery(home)
        return Listing(list(found.all_files()), found.warnings, found.set_aside)

    def scan(self, home: str, file: SourceFile, *, only_opening: bool = False) -> Facts:
        return scan.scan(home, file, only_opening=only_opening)

    def entries(self, home: str, file: SourceFile) -> Iterator[Entry]:
        return iter(Walk(home, file))

    def replayer(
        self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None = None
    ) -> Replayer:
        return Replay(span, thread, delegations, parent_span)

    def describe(self, tool: str, arguments: Json) -> ToolView:
        return tools.describe(tool, arguments)

    def resume_command(self, session: str) -> Sequence[str]:
        return "claude", "--resume", session

    def task_files(self, home: str, session: str) -> list[SourceFile]:
        return discovery.task_files(home, session)

    def orphan_task_dirs(self, home: str) -> list[Path]:
        return orphans.orphans_in(Path(home))

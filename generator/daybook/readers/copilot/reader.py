"""Implements the reader protocol for Copilot CLI. Most runs read none of its logs, so that code is imported on use."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from daybook.model.events import ToolView
from daybook.model.facts import Facts
from daybook.model.files import SourceFile
from daybook.model.headlines import COPILOT
from daybook.readers.copilot import discovery
from daybook.readers.fields import Json
from daybook.readers.protocol import Delegations, Entry, Listing, Reader, Replayer


class CopilotReader(Reader):
    name = COPILOT
    home_variable = "COPILOT_HOME"
    usual_homes: Sequence[str] = ("~/.copilot",)
    deletes_records = True
    version = 1

    def homes_of(self, source: Path) -> list[Path]:
        return discovery.homes_of(source)

    def discover(self, home: str) -> Listing:
        return discovery.discover(home)

    def scan(self, home: str, file: SourceFile, *, only_opening: bool = False) -> Facts:
        from daybook.readers.copilot.log_facts import LogReader

        return LogReader(home, file).read(only_opening=only_opening)

    def entries(self, home: str, file: SourceFile) -> Iterator[Entry]:
        from daybook.readers.copilot.events import Events

        return iter(Events(home, file))

    def replayer(
        self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None = None
    ) -> Replayer:
        from daybook.readers.copilot.replay import Replay

        return Replay(span, thread, delegations, parent_span)

    def describe(self, tool: str, arguments: Json) -> ToolView:
        from daybook.readers.copilot.replay import describe

        return describe(tool, arguments)

    def resume_command(self, session: str) -> Sequence[str]:
        return "copilot", f"--resume={session}"

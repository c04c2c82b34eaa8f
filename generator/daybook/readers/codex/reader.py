"""Implements the reader protocol for Codex. Most runs read no rollout, so that code is imported on first use."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from daybook.model.events import ToolView
from daybook.model.facts import Facts
from daybook.model.files import LOGS, SourceFile
from daybook.model.headlines import CODEX
from daybook.readers.codex import discovery
from daybook.readers.fields import Json
from daybook.readers.protocol import Delegations, Entry, Listing, Reader, Replayer


class CodexReader(Reader):
    name = CODEX
    home_variable = "CODEX_HOME"
    usual_homes: Sequence[str] = ("~/.codex",)
    version = 2

    def homes_of(self, source: Path) -> list[Path]:
        return discovery.homes_of(source)

    def discover(self, home: str) -> Listing:
        from daybook.readers.codex.rollouts import forget_listing

        forget_listing()
        listing = Listing()
        listing.files = discovery.list_rollouts(home, listing.warnings)
        threads = {file.owner for file in listing.files}
        listing.files += (file for file in discovery.title_files(home) if file.owner in threads)
        return listing

    def with_owner(self, home: str, file: SourceFile) -> SourceFile:
        from daybook.readers.codex.rollouts import with_owner

        return with_owner(home, file)

    def scan(self, home: str, file: SourceFile, *, only_opening: bool = False) -> Facts:
        from daybook.readers.codex.log_facts import LogReader

        if file.kind in LOGS:
            return LogReader(home, file).read(only_opening=only_opening)
        return discovery.scan_title(home, file)

    def entries(self, home: str, file: SourceFile) -> Iterator[Entry]:
        from daybook.readers.codex.walk import Walk

        return iter(Walk(home, file))

    def replayer(
        self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None = None
    ) -> Replayer:
        from daybook.readers.codex.replay import Replay

        return Replay(span, thread, delegations, parent_span)

    def describe(self, tool: str, arguments: Json) -> ToolView:
        from daybook.readers.codex.replay import describe

        return describe(tool, arguments)

    def resume_command(self, session: str) -> Sequence[str]:
        return "codex", "resume", session

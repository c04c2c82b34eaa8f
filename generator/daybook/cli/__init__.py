"""Parses flags and prints results. Each command imports what it needs as it runs, so that `--help` is instant."""

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

from daybook.cli import reports, sessions, upkeep
from daybook.cli.flags import config_named
from daybook.cli.terminal import cautions_told, failures_explained, use_rules_of
from daybook.model import VERSION
from daybook.model.errors import DaybookError
from daybook.runtime.memory import collect_rarely

_WRITE_FILES = ("build", "export", "share", "gallery", "rebuild-index", "forget")  # these can do without a stdout
_GROUPS = {
    "Every day": ("build", "standup", "digest", "list", "resume"),
    "Find and inspect": ("search", "why", "show", "chain", "tasks", "replay"),
    "Add up and send": ("totals", "export", "share"),
    "Set up and maintain": ("schedule", "status", "rebuild-index", "forget", "gallery"),
}

atexit.register(gc.freeze)  # Python would otherwise search every object for cycles once more as it exits.


class _Daybook(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        room = formatter.width - width - 4
        for heading, names in _GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(width), self.commands[name].get_short_help_str(room)) for name in names]
                )

    def main(self, *args: Any, **options: Any) -> Any:
        if sys.stderr is None:  # closed, or there is no console
            sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
        # On Windows click would match a project's glob against the files of the current folder.
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        use_rules_of(config_named(args))
        with failures_explained(ctx):
            if sys.stdout is None and args and args[0] not in _WRITE_FILES:
                raise DaybookError("cannot write to stdout: it is closed")
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")
        collect_rarely()
        with failures_explained(ctx), cautions_told():
            return super().invoke(ctx)


@click.group(
    "daybook",
    cls=_Daybook,
    commands=[*reports.COMMANDS, *sessions.COMMANDS, *upkeep.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(VERSION, prog_name="daybook")
def main() -> None:
    """A logbook of what Claude Code, Codex, OpenCode and Copilot CLI did each day.

    Start with `daybook build --open --out ~/daybook-site`. An ID is any unique prefix of a session's id.
    """

"""Flags in, text out. Each command imports its own machinery, so that `--help` is instant."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from daybook.cli import reports, sessions, upkeep
from daybook.cli.flags import config_named
from daybook.cli.terminal import complain, redacted, use_rules_of
from daybook.model import VERSION
from daybook.model.errors import DaybookError, UsageError


@contextmanager
def _usage_errors_redacted() -> Iterator[None]:
    """Click quotes what was typed, and prints its errors itself."""
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:  # the help page
        raise
    except click.UsageError as error:
        raise click.UsageError(redacted(error.format_message()), error.ctx) from None


class _Daybook(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        use_rules_of(config_named(args))
        with _usage_errors_redacted():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")
        gc.set_threshold(50_000)  # facts and outlines hold no cycles, and there are very many of them
        try:
            with _usage_errors_redacted():
                return super().invoke(ctx)
        except DaybookError as error:
            complain(str(error))
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except KeyboardInterrupt:
            complain("interrupted; the next run carries on from here")
            ctx.exit(130)
        except BrokenPipeError:  # as in `daybook replay ID | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:  # its own text would hold a whole path
            name = f" ({os.path.basename(error.filename)})" if isinstance(error.filename, str) else ""
            complain(f"{error.strerror or type(error).__name__}{name}")
            ctx.exit(1)
        except MemoryError:
            complain("out of memory; try a shorter range, or --jobs 1")
            ctx.exit(1)


@click.group(
    "daybook",
    cls=_Daybook,
    commands=[*reports.COMMANDS, *sessions.COMMANDS, *upkeep.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(VERSION, prog_name="daybook")
def main() -> None:
    """A logbook of what Claude Code did each day.

    Start with `daybook build --open`. An ID is any unique prefix of a session's id.
    """

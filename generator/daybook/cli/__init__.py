"""Flags in, text out. Each command imports its own machinery, so that `--help` is instant."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from daybook.cli import daily, reports, search, sessions, share, totals, upkeep
from daybook.cli.flags import config_named
from daybook.cli.terminal import abandon, complain, redacted, tell, use_rules_of
from daybook.model import VERSION
from daybook.model.errors import DaybookError, SettingWarning, UsageError

_WRITE_FILES = ("build", "export", "gallery", "rebuild-index", "forget")  # so they can do without a stdout


@contextmanager
def _usage_errors_redacted() -> Iterator[None]:
    """Click quotes what was typed, and prints its errors itself."""
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:  # the help page
        raise
    except click.UsageError as error:
        raise click.UsageError(redacted(error.format_message()), error.ctx) from None


@contextmanager
def _failures_explained(ctx: click.Context) -> Iterator[None]:
    try:
        with _usage_errors_redacted():
            yield
    except DaybookError as error:
        complain(str(error))
        ctx.exit(2 if isinstance(error, UsageError) else 1)
    except KeyboardInterrupt:
        complain("interrupted; the next run carries on from here")
        ctx.exit(130)
    except BrokenPipeError:  # as in `daybook replay ID | head`
        abandon(sys.stdout)
        ctx.exit(0)
    except OSError as error:
        complain(_explained(error))
        ctx.exit(1)
    except MemoryError:
        complain("out of memory; try a shorter range, or --jobs 1")
        ctx.exit(1)


def _explained(error: OSError) -> str:
    """Its own text would hold a whole path."""
    reason = error.strerror or type(error).__name__
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        abandon(sys.stdout)
        return f"cannot write to stdout: {reason}"
    return f"{reason} ({os.path.basename(error.filename)})" if isinstance(error.filename, str) else reason


@contextmanager
def _cautions_told() -> Iterator[None]:
    """Python's own form of a warning names a file of ours, and passes no gate."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", SettingWarning)
        warnings.filterwarnings("ignore", "Possible (nested )?set", FutureWarning)  # the config's check has said it
        warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
        yield


class _Daybook(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def main(self, *args: Any, **options: Any) -> Any:
        if sys.stderr is None:  # closed, or there is no console
            sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
        # On Windows click would match a project's glob against the files of the current folder.
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        use_rules_of(config_named(args))
        with _failures_explained(ctx):
            if sys.stdout is None and args and args[0] not in _WRITE_FILES:
                raise DaybookError("cannot write to stdout: it is closed")
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")
        gc.set_threshold(50_000)  # facts and outlines hold no cycles, and there are very many of them
        with _failures_explained(ctx), _cautions_told():
            return super().invoke(ctx)


@click.group(
    "daybook",
    cls=_Daybook,
    commands=[
        *reports.COMMANDS,
        *totals.COMMANDS,
        *share.COMMANDS,
        *search.COMMANDS,
        *sessions.COMMANDS,
        *daily.COMMANDS,
        *upkeep.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(VERSION, prog_name="daybook")
def main() -> None:
    """A logbook of what Claude Code did each day.

    Start with `daybook build --open`. An ID is any unique prefix of a session's id.
    """

"""Turns exceptions and Python's warnings into one-line messages and exit codes."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import click

from daybook.cli.terminal import abandon, complain, redacted, tell
from daybook.model.errors import DaybookError, SettingWarning, UsageError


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
def failures_explained(ctx: click.Context) -> Iterator[None]:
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
def cautions_told() -> Iterator[None]:
    """Python's own form of a warning names a file of ours, and passes no gate."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", SettingWarning)
        warnings.filterwarnings("ignore", "Possible (nested )?set", FutureWarning)  # the config's check has said it
        warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
        yield

"""Prints results to stdout, and progress, warnings, summaries and errors to stderr."""

import os
import shutil
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO

import click

from daybook.model.errors import BuildWarning, DaybookError, SettingWarning, UsageError
from daybook.runtime.workers import Progress

_MOST_WARNINGS = 50
_BAR_WIDTH = 24
_CONFIG = "daybook.config"


def result(data: str | bytes) -> None:
    """Write a command's result to stdout, as UTF-8 under any locale."""
    click.echo(data.encode() if isinstance(data, str) else data, nl=False)


def use_rules_of(config: str | None) -> None:
    """Choose the config whose rules redact this command's messages. None means the default config."""
    click.get_current_context().meta[_CONFIG] = config


def redacted(message: str) -> str:
    """Redact a message, even under --no-redact, because messages end up in a scheduler's mail and in bug reports."""
    from daybook.options.message_rules import message_rules
    from daybook.options.paths import expanded
    from daybook.privacy.gate import Gate

    config = click.get_current_context().meta[_CONFIG]
    return Gate(message_rules(expanded(config) if config else None)).line(message)


def tell(message: str) -> None:
    """Print a redacted message to stderr."""
    _write(redacted(message))


def complain(message: str) -> None:
    """Print a redacted error message to stderr, after the program's name."""
    _write(f"daybook: {redacted(message)}")


def has_person() -> bool:
    """Return whether a question would be seen and could be answered. A scheduler has no terminal."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def confirm(question: str) -> bool:
    """Ask a yes-or-no question. No is the default, and the end of input means no."""
    _to_stderr(f"{_erase_line()}{redacted(question)} [y/N] ")
    return sys.stdin.buffer.readline().strip().lower() in (b"y", b"yes")


def _write(line: str) -> None:
    _to_stderr(f"{_erase_line()}{line}\n" if sys.stderr.isatty() else f"{line}\n")


def _erase_line() -> str:
    """Return the text that clears the cursor's line. Windows' classic console would print an escape code as text."""
    return f"\r{' ' * (shutil.get_terminal_size().columns - 1)}\r" if sys.platform == "win32" else "\r\x1b[K"


def _to_stderr(text: str) -> None:
    """Write to stderr and ignore a failure, since a lost message is no reason to stop the work."""
    try:
        click.echo(text, nl=False, err=True)
    except OSError:
        abandon(sys.stderr)


def abandon(stream: TextIO) -> None:
    """Point a broken stream at the null device, or Python would fail again as it flushes the buffer on exit."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def warn(gated: Iterable[BuildWarning], notes: Iterable[str] = ()) -> None:
    """Print warnings that have already passed the gate, up to a limit, and then the notes."""
    warnings = list(gated)
    for warning in warnings[:_MOST_WARNINGS]:
        _write(f"warning: {warning.code}: {' '.join(warning.file.split())} {warning.meaning}")
    if len(warnings) > _MOST_WARNINGS:
        _write(f"warning: and {len(warnings) - _MOST_WARNINGS:,} more")
    for note in notes:
        tell(note)


def redaction_summary(count: int, *, is_on: bool) -> str:
    """Return the clause that ends a summary line, or "" if redaction was on and found nothing."""
    from daybook.render.human import plural

    if not is_on:
        return "; redaction is off"
    return f"; {plural(count, 'value')} redacted" if count else ""


def exit_if_strict(warnings: Sequence[BuildWarning], *, strict: bool) -> None:
    if warnings and strict:
        raise click.exceptions.Exit(1)


class Bar(Progress):
    """Draws a progress bar, only on a terminal, and erases it when done."""

    def __init__(self) -> None:
        self._due = 0.0

    def show(self, label: str, done: int, total: int) -> None:
        if sys.stderr.isatty() and (done == total or time.monotonic() >= self._due):
            self._due = time.monotonic() + 0.1
            bar = f"{label} [{'#' * (_BAR_WIDTH * done // total):-<{_BAR_WIDTH}}] {100 * done // total}%"
            _to_stderr(f"{_erase_line()}{bar}" + (_erase_line() if done == total else ""))

    def waiting(self) -> None:
        _write("Waiting for another daybook to finish.")


@contextmanager
def _usage_errors_redacted() -> Iterator[None]:
    """Redact click's usage errors, which quote what was typed and which click prints itself."""
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:  # the help page
        raise
    except click.UsageError as error:
        raise click.UsageError(redacted(error.format_message()), error.ctx) from None


@contextmanager
def failures_explained(ctx: click.Context) -> Iterator[None]:
    """Turn an exception into a one-line message and an exit code."""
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
    """Describe an OSError in one line. Its own text would hold a whole path."""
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
    """Print Python's warnings as redacted messages. Their usual form names a source file and passes no gate."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", SettingWarning)
        warnings.filterwarnings("ignore", "Possible (nested )?set", FutureWarning)  # the config's check has said it
        warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
        yield

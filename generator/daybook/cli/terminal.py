"""Results go to stdout; progress, warnings and summaries to stderr."""

import os
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TextIO

import click

from daybook.model.errors import BuildWarning
from daybook.runtime.workers import Progress

_MOST_WARNINGS = 50
_BAR_WIDTH = 24
_CONFIG = "daybook.config"


def result(data: str | bytes) -> None:
    """Documents and JSON are UTF-8 under any locale."""
    click.echo(data.encode() if isinstance(data, str) else data, nl=False)


def use_rules_of(config: str | None) -> None:
    """Names the config whose rules this command's messages pass; None is the usual one."""
    click.get_current_context().meta[_CONFIG] = config


def redacted(message: str) -> str:
    """Even under --no-redact: messages end up in a scheduler's mail and in bug reports."""
    from daybook.options.message_rules import message_rules
    from daybook.options.paths import expanded
    from daybook.privacy.gate import Gate

    config = click.get_current_context().meta[_CONFIG]
    return Gate(message_rules(expanded(config) if config else None)).line(message)


def tell(message: str) -> None:
    _write(redacted(message))


def complain(message: str) -> None:
    _write(f"daybook: {redacted(message)}")


def has_person() -> bool:
    """Whether a question would be seen and could be answered. A scheduler has no terminal."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def confirm(question: str) -> bool:
    """No is the default, and the end of input means no."""
    _to_stderr(f"\r\x1b[K{redacted(question)} [y/N] ")
    return sys.stdin.buffer.readline().strip().lower() in (b"y", b"yes")


def _write(line: str) -> None:
    _to_stderr(f"\r\x1b[K{line}\n" if sys.stderr.isatty() else f"{line}\n")


def _to_stderr(text: str) -> None:
    """A message that cannot be delivered is no reason to stop the work."""
    try:
        click.echo(text, nl=False, err=True)
    except OSError:
        abandon(sys.stderr)


def abandon(stream: TextIO) -> None:
    """Python flushes once more as it exits, and would fail again on what is still in the buffer."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def warn(gated: Iterable[BuildWarning], notes: Iterable[str] = ()) -> None:
    warnings = list(gated)
    for warning in warnings[:_MOST_WARNINGS]:
        _write(f"warning: {warning.code}: {' '.join(warning.file.split())} {warning.meaning}")
    if len(warnings) > _MOST_WARNINGS:
        _write(f"warning: and {len(warnings) - _MOST_WARNINGS:,} more")
    for note in notes:
        tell(note)


def redaction_summary(count: int, *, is_on: bool) -> str:
    from daybook.render.human import plural

    return f"{plural(count, 'value')} redacted" if is_on else "redaction is off"


def exit_if_strict(warnings: Sequence[BuildWarning], *, strict: bool) -> None:
    if warnings and strict:
        raise click.exceptions.Exit(1)


class Bar(Progress):
    """Draws only on a terminal, and leaves nothing behind."""

    def __init__(self) -> None:
        self._due = 0.0

    def show(self, label: str, done: int, total: int) -> None:
        if sys.stderr.isatty() and (done == total or time.monotonic() >= self._due):
            self._due = time.monotonic() + 0.1
            bar = f"{label} [{'#' * (_BAR_WIDTH * done // total):-<{_BAR_WIDTH}}] {100 * done // total}%"
            _to_stderr(f"\r\x1b[K{bar}" + ("\r\x1b[K" if done == total else ""))

    def waiting(self) -> None:
        _write("Waiting for another daybook to finish.")

"""Results go to stdout; progress, warnings and summaries to stderr."""

import sys
import time
from collections.abc import Iterable

import click

from daybook.model.errors import BuildWarning
from daybook.model.running import Progress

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
    from daybook.options.config import expanded
    from daybook.options.rules import message_rules
    from daybook.privacy.gate import Gate

    config = click.get_current_context().meta[_CONFIG]
    return Gate(message_rules(expanded(config) if config else None)).line(message)


def tell(message: str) -> None:
    _write(redacted(message))


def complain(message: str) -> None:
    _write(f"daybook: {redacted(message)}")


def _write(line: str) -> None:
    click.echo(f"\r\x1b[K{line}" if sys.stderr.isatty() else line, err=True)


def warn(gated: Iterable[BuildWarning], notes: Iterable[str] = ()) -> None:
    warnings = list(gated)
    for warning in warnings[:_MOST_WARNINGS]:
        _write(f"warning: {warning.code}: {' '.join(warning.file.split())} {warning.meaning}")
    if len(warnings) > _MOST_WARNINGS:
        _write(f"warning: and {len(warnings) - _MOST_WARNINGS:,} more")
    for note in notes:
        tell(note)


class Bar(Progress):
    """Draws only on a terminal, and leaves nothing behind."""

    def __init__(self) -> None:
        self._due = 0.0

    def show(self, label: str, done: int, total: int) -> None:
        if sys.stderr.isatty() and (done == total or time.monotonic() >= self._due):
            self._due = time.monotonic() + 0.1
            bar = f"{label} [{'#' * (_BAR_WIDTH * done // total):-<{_BAR_WIDTH}}] {100 * done // total}%"
            click.echo(f"\r\x1b[K{bar}" + ("\r\x1b[K" if done == total else ""), nl=False, err=True)

    def waiting(self) -> None:
        _write("Waiting for another daybook to finish.")

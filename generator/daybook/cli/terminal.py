"""Results go to stdout; progress, warnings and summaries to stderr."""

import sys
import time
from collections.abc import Iterable
from pathlib import Path

import click

from daybook.model.errors import BuildWarning
from daybook.model.running import Progress

_MOST_WARNINGS = 50
_BAR_WIDTH = 24


def result(data: str | bytes) -> None:
    """Documents and JSON are UTF-8 under any locale."""
    click.echo(data.encode() if isinstance(data, str) else data, nl=False)


def tell(message: str) -> None:
    click.echo(f"\r\x1b[K{message}" if sys.stderr.isatty() else message, err=True)


def complain(message: str) -> None:
    from daybook.privacy.gate import Gate, Privacy

    tell(f"daybook: {Gate(Privacy(homes=(str(Path.home()),))).line(message)}")


def warn(gated: Iterable[BuildWarning], notes: Iterable[str] = ()) -> None:
    warnings = list(gated)
    for warning in warnings[:_MOST_WARNINGS]:
        tell(f"warning: {warning.code}: {' '.join(warning.file.split())} {warning.meaning}")
    if len(warnings) > _MOST_WARNINGS:
        tell(f"warning: and {len(warnings) - _MOST_WARNINGS:,} more")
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
        tell("Waiting for another daybook to finish.")

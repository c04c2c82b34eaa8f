"""Writes a page that stands alone, whole or not at all."""

import os
from pathlib import Path

from daybook.model.errors import DaybookError, UsageError
from daybook.options.paths import expanded
from daybook.options.settings import Options
from daybook.pipeline.atomic import write_atomically


def check_target(spelled: str, options: Options, only_over: bytes = b"") -> Path:
    """With `only_over`, a file is replaced only if it opens with that mark."""
    target = expanded(spelled).absolute()
    real = Path(os.path.realpath(target))
    if options.is_in_a_source(real):
        raise UsageError(f"{spelled} lies inside a source, and sources are never written to")
    if real == options.ledger or (target.exists() and not target.is_file()):
        raise UsageError(f"{spelled} is not a file that can be replaced")
    if only_over and target.exists() and only_over not in target.read_bytes()[:1024]:
        raise DaybookError(f"{spelled} exists and is not daybook's to replace")
    return target


def write_single(target: Path, text: str) -> None:
    try:
        write_atomically(target, text.encode())
    except OSError as error:
        raise DaybookError(f"cannot write {target}: {error.strerror}") from None

"""Writes a file whole or not at all, by writing a draft and renaming it."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

_PAUSES_S = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 4)


def write_atomically(target: Path, data: bytes, *, drafts: Path | None = None, is_durable: bool = False) -> None:
    """Write a file whole or not at all, making its folder if need be. Raise OSError on failure.

    A killed process leaves its draft behind. `drafts` is a folder on the same file system to keep that out of sight;
    without it the draft lies beside the target. `is_durable` puts the data on the disk before the rename.
    """
    draft = drafts / f"draft-{os.getpid()}" if drafts else target.with_name(f".daybook-draft-{os.getpid()}")
    if not target.parent.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as stream:
            stream.write(data)
            if is_durable:
                stream.flush()
                os.fsync(stream.fileno())
        _replace(draft, target)
    except BaseException:  # Remove the draft after Ctrl-C too.
        with suppress(OSError):
            draft.unlink()
        raise


def _replace(draft: Path, target: Path) -> Path:
    """Rename the draft. Windows refuses while Defender, the indexer or OneDrive has either file open, so wait there."""
    for pause in _PAUSES_S if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return draft.replace(target)
        time.sleep(pause)
    return draft.replace(target)

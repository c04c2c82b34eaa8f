"""Writes a file whole or not at all, by writing a draft and renaming it."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

_PAUSES_S = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 4)


def write_atomically(target: str | Path, data: bytes, *, drafts: str | Path = "", is_durable: bool = False) -> None:
    """Write a file whole or not at all, making its folder if need be. Raise OSError on failure.

    A killed process leaves its draft behind. `drafts` is a folder on the same file system to keep that out of sight;
    without it the draft lies beside the target. `is_durable` puts the data on the disk before the rename.
    """
    folder = os.path.dirname(target) or os.curdir
    stem = os.path.join(drafts, "draft") if drafts else os.path.join(folder, ".daybook-draft")
    draft = f"{stem}-{os.getpid()}"
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    try:
        with open(draft, "wb") as stream:
            stream.write(data)
            if is_durable:
                stream.flush()
                os.fsync(stream.fileno())
        _replace(draft, target)
    except BaseException:  # Remove the draft after Ctrl-C too.
        with suppress(OSError):
            os.unlink(draft)
        raise


def _replace(draft: str, target: str | Path) -> None:
    """Rename the draft. Windows refuses while Defender, the indexer or OneDrive has either file open, so wait there."""
    for pause in _PAUSES_S if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(pause)
    return os.replace(draft, target)

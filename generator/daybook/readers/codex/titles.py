"""The title index. One file names every thread, so each thread's line is listed as a file of its own."""

import os
import stat
import zlib
from functools import lru_cache

from daybook.model.facts import CUSTOM, Facts, Title
from daybook.model.files import TITLE, SourceFile
from daybook.model.headlines import CODEX
from daybook.readers.fields import UUID, text
from daybook.readers.lines import Lines

INDEX = "session_index.jsonl"


def title_files(home: str) -> list[SourceFile]:
    """List each thread's line of the title index as a file of its own.

    A checksum stands for the size, so that one new title does not have all the others read again.
    """
    files = []
    for thread, title in _titles(home).items():
        name = f"{INDEX}/{thread}"
        files.append(
            SourceFile(name, TITLE, name, thread, "", "", zlib.crc32(title.encode(errors="replace")), 0, CODEX)
        )
    return files


def scan_title(home: str, file: SourceFile) -> Facts:
    """Return the facts of one thread's line in the title index."""
    title = _titles(home).get(file.owner, "")
    return Facts(session=file.owner, titles=[Title(CUSTOM, title)] if title else [])


def _titles(home: str) -> dict[str, str]:
    try:
        status = os.lstat(f"{home}/{INDEX}")
        return _read(f"{home}/{INDEX}", status.st_size, status.st_ctime_ns) if stat.S_ISREG(status.st_mode) else {}
    except OSError:
        return {}


@lru_cache(4)
def _read(path: str, *_version: int) -> dict[str, str]:
    named = ((text(record, "id"), text(record, "thread_name").strip()) for record in Lines(path))
    return {thread: title for thread, title in named if title and UUID.fullmatch(thread)}

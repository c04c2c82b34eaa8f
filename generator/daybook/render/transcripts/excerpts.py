"""Keeps long text to a size that a page can hold, and says what was left out."""

from typing import NamedTuple

OUTPUT_LIMIT = 4000
INPUT_LIMIT = 12_000
PROSE_LIMIT = 60_000
_LONGEST_NAME = 256


class Excerpt(NamedTuple):
    """The start and end of a long text, and how much was cut between them. A short text is all in `head`."""

    head: str
    tail: str = ""
    lines_cut: int = 0
    characters_cut: int = 0

    @property
    def size(self) -> int:
        return len(self.head) + len(self.tail)


def excerpt(text: str, limit: int) -> Excerpt:
    """Cut the middle out of a text that is well over `limit` characters, at line ends where possible."""
    text = text.strip("\n").rstrip()
    if len(text) <= limit * 1.1:
        return Excerpt(text)
    head_end, tail_start = limit * 3 // 4, len(text) - limit // 4
    if (line_end := text.rfind("\n", head_end // 2, head_end)) > 0:
        head_end = line_end
    tail_start = text.find("\n", tail_start, tail_start + limit // 8) + 1 or tail_start
    lines = max(0, text.count("\n", head_end, tail_start) - 1)
    return Excerpt(text[:head_end], text[tail_start:], lines, tail_start - head_end)


def path_end(path: str, limit: int) -> str:
    """Shorten a long path by dropping its first folders, keeping the file's name."""
    path = " ".join(path.split())
    name = max(path.rfind("/"), path.rfind("\\"), 0)
    start = max(min(len(path) - limit + 1, name), len(path) - _LONGEST_NAME)
    return path if start <= 1 else f"…{path[start:]}"

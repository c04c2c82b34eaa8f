"""Keeps long text to a size that a page can hold, and says what was left out."""

from collections.abc import Sequence
from typing import NamedTuple

from daybook.model.diff import diff_lines

OUTPUT_LIMIT = 4000
INPUT_LIMIT = 12_000
PROSE_LIMIT = 60_000
_CONTEXT_LINES = 3
_DIFF_LINES = 300
_DIFF_LINE_LENGTH = 400
_GAP = ("…", "")


class Excerpt(NamedTuple):
    head: str
    tail: str = ""
    lines_cut: int = 0
    characters_cut: int = 0

    @property
    def size(self) -> int:
        return len(self.head) + len(self.tail)


def excerpt(text: str, limit: int) -> Excerpt:
    text = text.strip("\n").rstrip()
    if len(text) <= limit * 1.1:
        return Excerpt(text)
    head_end, tail_start = limit * 3 // 4, len(text) - limit // 4
    if (line_end := text.rfind("\n", head_end // 2, head_end)) > 0:
        head_end = line_end
    tail_start = text.find("\n", tail_start, tail_start + limit // 8) + 1 or tail_start
    lines = max(0, text.count("\n", head_end, tail_start) - 1)
    return Excerpt(text[:head_end], text[tail_start:], lines, tail_start - head_end)


class Diff(NamedTuple):
    rows: Sequence[tuple[str, str]]  # a sign and its run of lines; "…" is a gap, and says how long
    added: int
    removed: int

    @property
    def size(self) -> int:
        return sum(len(text) + 30 for _, text in self.rows)


def diff(edits: Sequence[tuple[str, str]]) -> Diff:
    lines: list[tuple[str, str]] = []
    added = removed = 0
    for old, new in edits:
        rows = diff_lines(old, new)
        signs = "".join(sign for sign, _ in rows)
        added, removed = added + signs.count("+"), removed + signs.count("-")
        if lines and lines[-1] != _GAP:
            lines.append(_GAP)
        for n, row in enumerate(rows):
            if signs[max(0, n - _CONTEXT_LINES) : n + _CONTEXT_LINES + 1].strip():
                lines.append(row)
            elif lines[-1:] != [_GAP]:
                lines.append(_GAP)
    if (extra := len(lines) - _DIFF_LINES) > 0:
        lines[_DIFF_LINES * 3 // 4 : -_DIFF_LINES // 4] = [("…", f"{extra:,} more of the diff’s lines cut")]
    runs: list[tuple[str, list[str]]] = []
    for sign, line in lines:
        if not runs or runs[-1][0] != sign:
            runs.append((sign, []))
        if len(line) > _DIFF_LINE_LENGTH:
            line = f"{line[:_DIFF_LINE_LENGTH]}… ({len(line) - _DIFF_LINE_LENGTH:,} more cut)"
        runs[-1][1].append(line)
    return Diff([(sign, _joined(sign, run)) for sign, run in runs], added, removed)


def _joined(sign: str, lines: list[str]) -> str:
    return f"… {''.join(lines)}".rstrip() if sign == "…" else "\n".join(f"{sign} {line}" for line in lines)

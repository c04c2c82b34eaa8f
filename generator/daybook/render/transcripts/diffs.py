"""Lays out an edit as the rows of a diff, at a size that a page can hold."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from daybook.model.diff import diff_lines
from daybook.model.events import FilePatch
from daybook.render.transcripts.excerpts import path_end

Row = tuple[str, str]

_CONTEXT_LINES = 3
_LINES = 300
_LINE_LENGTH = 400
_CHANGED_LINE_LENGTH = 4000
MOST_CHARACTERS = _LINES * _LINE_LENGTH
_MARGIN = 60  # So many characters are kept on each side of a change within a long line.
_FILES = 100
_GAP = ("…", "")
_WORD = re.compile(r"\w{1,40}\W?|\W")


class Diff(NamedTuple):
    rows: Sequence[Row]  # Each is a sign and its lines. The sign "…" marks a gap, and "@" names a file.
    added: int
    removed: int

    @property
    def size(self) -> int:
        return sum(len(text) + 30 for _, text in self.rows)


def diff(edits: Sequence[tuple[str, str]]) -> Diff:
    """Lay out the diff between pairs of old and new text, with a few lines of context."""
    lines: list[Row] = []
    for old, new in edits:
        rows = diff_lines(old, new)
        signs = "".join(sign for sign, _ in rows)
        if lines and lines[-1] != _GAP:
            lines.append(_GAP)
        for n, row in enumerate(rows):
            if signs[max(0, n - _CONTEXT_LINES) : n + _CONTEXT_LINES + 1].strip():
                lines.append(row)
            elif lines[-1:] != [_GAP]:
                lines.append(_GAP)
    added, removed = (sum(sign == wanted for sign, _ in lines) for wanted in "+-")
    return Diff(_drawn(lines, _LINES), added, removed)


def patch_diff(patch: Sequence[FilePatch]) -> Diff:
    """Lay out a patch that a log recorded. Several files share the room, and each is named."""
    rows: list[Row] = []
    for file in patch[:_FILES]:
        if len(patch) > 1:
            rows.append(("@", f"@@ {path_end(file['path'], 100)} +{file['added']:,} −{file['removed']:,}"))
        lines = [row for hunk in file["hunks"] for row in (_GAP, *((line[0], line[1:]) for line in hunk))]
        rows += _drawn(lines[1:], max(4, _LINES // len(patch)))
    if len(patch) > _FILES:
        rows.append(("…", f"… {len(patch) - _FILES:,} more of the files cut"))
    return Diff(rows, sum(file["added"] for file in patch), sum(file["removed"] for file in patch))


def _drawn(lines: list[Row], limit: int) -> list[Row]:
    """Cut a diff to `limit` lines, shorten its long lines, and join neighbouring lines with the same sign."""
    if (extra := len(lines) - limit) > 0:
        head = limit * 3 // 4
        lines[head : head + extra] = [("…", f"{extra:,} more of the diff’s lines cut")]
    runs = [(sign, [line for _, line in run]) for sign, run in groupby(lines, key=lambda row: row[0])]
    long_lines = sum(len(line) > _LINE_LENGTH for _, line in lines)
    room = min(_CHANGED_LINE_LENGTH, limit * _LINE_LENGTH // max(1, long_lines))
    rows = []
    for at, (sign, run) in enumerate(runs):
        if long_lines:
            beside = {"-": runs[at + 1 : at + 2], "+": runs[max(0, at - 1) : at]}.get(sign, [])
            others = [line for other, found in beside if other in "+-" for line in found]
            run = list(_shortened(run, others, room))
        text = f"… {''.join(run)}".rstrip() if sign == "…" else "\n".join(f"{sign} {line}" for line in run)
        rows.append((sign, text))
    return rows


def _shortened(run: list[str], others: list[str], room: int) -> Iterator[str]:
    """Shorten long lines to the parts that changed. `others` are the lines on the other side of the change."""
    vocabularies = [set(_WORD.findall(other)) for other in others] if len(others) != len(run) else []
    for at, line in enumerate(run):
        if len(line) <= _LINE_LENGTH or not others:
            yield _cut(line, _LINE_LENGTH)
            continue
        if vocabularies:
            words = set(_WORD.findall(line))
            at = max((len(words & theirs), n) for n, theirs in enumerate(vocabularies))[1]
        yield _cut("".join(_changes(line, others[at])), room)


def _changes(line: str, other: str) -> Iterator[str]:
    """Yield the pieces of a line, without the middle of each long stretch that the other line also has."""
    rows = diff_lines("\n".join(_WORD.findall(other)), "\n".join(_WORD.findall(line)))
    for sign, run in groupby(rows, key=lambda row: row[0]):
        text = "".join(word for _, word in run)
        if sign == " " and len(text) > 3 * _MARGIN:
            yield f"{text[:_MARGIN]}… ({len(text) - 2 * _MARGIN:,} unchanged) …{text[-_MARGIN:]}"
        elif sign != "-":
            yield text


def _cut(line: str, limit: int) -> str:
    return line if len(line) <= limit else f"{line[:limit]}… ({len(line) - limit:,} more cut)"

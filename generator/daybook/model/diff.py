"""Compares texts line by line, for counting an edit and for drawing it."""

from difflib import SequenceMatcher

_MATCH_LIMIT = 1_000_000  # Past this many pairs of lines, the changed middle is taken as replaced whole.


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def diff_lines(old: str, new: str) -> list[tuple[str, str]]:
    """List every line of both texts with its sign: "-" if removed, "+" if added, or " " if kept."""
    before, after = _lines(old), _lines(new)
    shortest = min(len(before), len(after))
    head = next((n for n in range(shortest) if before[n] != after[n]), shortest)
    tail = next((n for n in range(shortest - head) if before[-1 - n] != after[-1 - n]), shortest - head)
    removed, added = before[head : len(before) - tail], after[head : len(after) - tail]
    matches: list[tuple[int, int, int]] = [(len(removed), len(added), 0)]
    if 1 < len(removed) * len(added) <= _MATCH_LIMIT:
        matches = list(SequenceMatcher(None, removed, added).get_matching_blocks())
    rows = [(" ", line) for line in before[:head]]
    left = right = 0
    for i, j, size in matches:
        rows += [("-", line) for line in removed[left:i]]
        rows += [("+", line) for line in added[right:j]]
        rows += [(" ", line) for line in added[j : j + size]]
        left, right = i + size, j + size
    return rows + [(" ", line) for line in after[len(after) - tail :]]

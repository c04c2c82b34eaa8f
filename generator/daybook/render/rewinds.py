"""Marks the turns that a later prompt took back."""

from collections import deque
from collections.abc import Iterable, Iterator

from daybook.render.turns import Turn

HELD_SIZE = 5_000_000
"""Characters of turns that wait to be drawn. A rewind that reaches further is told only where it happened."""


def with_rewinds(turns: Iterable[tuple[str, Turn]]) -> Iterator[tuple[str, Turn]]:
    """The same turns with their threads, in the same order. A later day's rewind does not rewrite a day."""
    held: deque[tuple[str, Turn]] = deque()
    size = 0
    for thread, turn in turns:
        if turn.rewinds:
            _take_back(turn, (one for its_thread, one in reversed(held) if its_thread == thread))
        held.append((thread, turn))
        size += _weight(turn)
        while size > HELD_SIZE:
            size -= _weight(held[0][1])
            yield held.popleft()
    yield from held


def _take_back(turn: Turn, latest_first: Iterable[Turn]) -> None:
    for earlier in latest_first:
        if not turn.rewinds or earlier.day != turn.day:
            break
        earlier.is_rewound = True
        if earlier.prompt is not None:
            turn.rewinds -= 1


def _weight(turn: Turn) -> int:
    images = [*turn.images, *(image for step in turn.steps for image in step.images)]
    return turn.size + sum(len(image.get("data", "")) for image in images)

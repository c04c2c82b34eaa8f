"""A turn as templates see it: the prompt, the work, the answer."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from daybook.model.text import Presentable
from daybook.render import human
from daybook.render.transcripts.diffs import Diff
from daybook.render.transcripts.excerpts import Excerpt

Images = Sequence[Mapping[str, str]]

_NOUNS = {
    "search": ("search", "searches"),
    "read": ("file read", "files read"),
    "edit": ("edit", ""),
    "command": ("command", ""),
    "web": ("page fetched", "pages fetched"),
    "agent": ("agent", ""),
    "workflow": ("workflow", ""),
    "plan": ("plan", ""),
    "question": ("question", ""),
    "task": ("task update", ""),
    "other": ("other call", ""),
}


@dataclass(slots=True)
class Step:
    kind: str  # tool, thinking, text or mark
    name: str = ""  # of the tool, or the kind of mark
    text: Excerpt | None = None  # what was said or thought; a tool's output
    tool_kind: str = ""
    subject: str = ""
    language: str = ""
    source: Excerpt | None = None  # a command, a script, or the input as JSON
    prose: Excerpt | None = None
    diff: Diff | None = None
    questions: Sequence[tuple[str, Sequence[str]]] = ()
    checklist: Sequence[tuple[str, str]] = ()
    answers: Mapping[str, str] = field(default_factory=dict)
    images: Images = ()
    is_error: bool = False
    is_yolo: bool = False  # of a mode's mark
    decision: str = ""  # denied, approved (by a person) or edited
    reason: str = ""
    note: str = ""  # typed with a denial
    by: str = ""
    is_as_proposed: bool = False  # it was edited before it ran, and the log does not say how
    changes: Excerpt | None = None  # what a person edited before approving
    agent: str = ""
    status: str = ""
    anchor: str = ""

    @property
    def stands_out(self) -> bool:
        return self.kind == "mark" or self.decision == "denied"

    @property
    def has_run(self) -> bool:
        """Of a call: it has a result, and that is neither a failure nor a denial."""
        return self.text is not None and not self.is_error and self.decision != "denied"


class Part(NamedTuple):
    kind: str  # work (folded) or step (in the open)
    steps: list[Step]

    @property
    def tally(self) -> str:
        kinds = Counter(step.tool_kind for step in self.steps if step.kind == "tool")
        counts = [human.plural(kinds[kind], *nouns) for kind, nouns in _NOUNS.items() if kinds[kind]]
        return ", ".join(counts) or ("Thinking" if any(step.kind == "thinking" for step in self.steps) else "Notes")


@dataclass(slots=True)
class Turn(Presentable):
    day: str
    time: int
    anchor: str
    prompt: Excerpt | None = None  # None when this continues a turn
    images: Images = ()
    steps: list[Step] = field(default_factory=list)
    redactions: int = 0
    prompt_anchor: str = ""  # by its time, which is all that a chart knows of it
    is_rewound: bool = False  # a later prompt took its place
    rewinds: int = 0  # how many prompts this one takes back, less those that are marked as rewound
    size: int = 0  # roughly, in characters

    @property
    def parts(self) -> list[Part]:
        """Text between calls is part of the work; text that only task updates follow, or no call, is an answer."""
        parts: list[Part] = []
        is_working = False
        for step in reversed(self.steps):
            is_working = not step.stands_out and (is_working or (step.kind == "tool" and step.tool_kind != "task"))
            is_folded = is_working or not (step.stands_out or step.kind == "text")
            if is_folded and parts and parts[-1].kind == "work":
                parts[-1].steps.append(step)
            else:
                parts.append(Part("work" if is_folded else "step", [step]))
        return [Part(part.kind, part.steps[::-1]) for part in reversed(parts)]


@dataclass(frozen=True, slots=True)
class Heading(Presentable):
    """A prompt in a page's outline."""

    day: str
    time: int
    anchor: str
    text: str
    is_rewound: bool


def headings_of(turn: Turn) -> list[Heading]:
    if turn.prompt is None:
        return []
    return [Heading(turn.day, turn.time, turn.anchor, human.brief(turn.prompt.head, 90), turn.is_rewound)]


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

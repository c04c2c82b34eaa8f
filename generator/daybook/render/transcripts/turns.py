"""Defines a turn as templates see it, with its prompt, work and answer, and marks the turns that were rewound."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from daybook.model.text import Presentable
from daybook.render import human
from daybook.render.transcripts.diffs import Diff
from daybook.render.transcripts.excerpts import Excerpt

Images = Sequence[Mapping[str, str]]

HELD_SIZE = 5_000_000
"""So many characters of turns wait to be drawn. A rewind that reaches further is noted only where it happened."""

_ROUTINE_MARKS = ("mode", "compaction", "summary", "output")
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
    """One thing that happened in a turn: a tool call, a thought, a reply, or a mark such as a change of mode."""

    kind: str  # This is "tool", "thinking", "text" or "mark".
    name: str = ""  # This names the tool, or the kind of mark.
    text: Excerpt | None = None  # Holds what was said or thought, or a tool's output.
    tool_kind: str = ""
    subject: str = ""
    language: str = ""
    source: Excerpt | None = None  # Holds a command, a script, or the input as JSON.
    prose: Excerpt | None = None
    diff: Diff | None = None
    questions: Sequence[tuple[str, Sequence[str]]] = ()
    checklist: Sequence[tuple[str, str]] = ()
    answers: Mapping[str, str] = field(default_factory=dict)
    images: Images = ()
    is_error: bool = False
    is_yolo: bool = False  # This is set on the mark of a mode with no permission checks.
    decision: str = ""  # This is "denied", "approved" (by a person), "edited" or empty.
    reason: str = ""
    note: str = ""  # The user typed this with a denial.
    by: str = ""
    is_as_proposed: bool = False  # The call was edited before it ran, and the log does not say how.
    changes: Excerpt | None = None  # Holds what a person edited before approving.
    agent: str = ""
    status: str = ""
    anchor: str = ""
    label: str = ""  # This is a background notice's own wording, or the name with which a report is signed.
    is_report: bool = False  # This is set on the mark that holds what an agent told its parent.

    @property
    def stands_out(self) -> bool:
        """Return whether the step is a mark or a denial, and so is no part of the work around it."""
        return self.kind == "mark" or self.decision == "denied"

    @property
    def is_news(self) -> bool:
        """Return whether this is word from a background task, which can set a finished turn to work again."""
        return self.kind == "mark" and (bool(self.label) or self.name in ("agent_end", "workflow_end"))

    @property
    def is_routine(self) -> bool:
        """Return whether this mark may be folded with the work around it. Trouble and reports never are."""
        return self.kind == "mark" and self.name in _ROUTINE_MARKS and not self.is_yolo

    @property
    def has_run(self) -> bool:
        """Return whether this tool call has a result that is neither a failure nor a denial."""
        return self.text is not None and not self.is_error and self.decision != "denied"


class Part(NamedTuple):
    """Consecutive steps that are folded together as work, or one step that is shown in the open."""

    kind: str  # This is "work" (folded) or "step" (in the open).
    steps: list[Step]

    @property
    def tally(self) -> str:
        """Count the tool calls by kind, as in `2 searches, 1 edit`."""
        kinds = Counter(step.tool_kind for step in self.steps if step.kind == "tool")
        kinds["edit"] += sum(step.tool_kind == "command" and step.diff is not None for step in self.steps)
        counts = [human.plural(kinds[kind], *nouns) for kind, nouns in _NOUNS.items() if kinds[kind]]
        return ", ".join(counts) or ("Thinking" if any(step.kind == "thinking" for step in self.steps) else "Notes")


@dataclass(slots=True)
class Turn(Presentable):
    """A prompt and all that followed it until the next prompt. A very long turn is split into several."""

    day: str
    time: int
    anchor: str
    prompt: Excerpt | None = None  # This is None in the later pieces of a split turn.
    images: Images = ()
    steps: list[Step] = field(default_factory=list)
    redactions: int = 0
    prompt_anchor: str = ""  # This is made from the time, which is all that a chart knows of a prompt.
    is_rewound: bool = False  # A later prompt took this one's place.
    rewinds: int = 0  # Counts the prompts that this one takes back, less those already marked as rewound.
    size: int = 0  # This is an estimate, in characters.

    @property
    def parts(self) -> list[Part]:
        """Group the steps, in their order, into runs of work and steps shown in the open.

        Text between tool calls is part of the work. Text is an answer if no call but a task update follows it before
        the next mark, such as a background task's notice.
        """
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

    @property
    def folded_parts(self) -> list[Part]:
        """Return the parts with all the work that leads to an answer in one fold.

        Routine marks keep their place inside the fold. Any other mark, and a denial, follows it in the open.
        """
        parts: list[Part] = []
        fold: Part | None = None
        between: list[Step] = []  # These came after the fold's latest work.
        has_answered = False
        for part in self.parts:
            step = part.steps[0]
            has_calls = any(one.kind == "tool" and one.tool_kind != "task" for one in part.steps)
            if part.kind == "work" and fold and not (has_calls or has_answered):
                fold.steps.extend(part.steps)  # A thought or a task update leaves the text before it an answer.
            elif part.kind == "work" and fold and not has_answered:
                for passed in between:
                    if passed.is_routine or passed.kind == "text":
                        fold.steps.append(passed)
                    else:
                        parts.append(Part("step", [passed]))
                fold.steps.extend(part.steps)
                between = []
            elif part.kind == "work":
                parts += [*(Part("step", [passed]) for passed in between), part]
                fold, between, has_answered = part, [], False
            else:
                is_after_text = bool(between) and between[-1].kind == "text"
                has_answered |= is_after_text and step.is_news
                between.append(step)
        return [*parts, *(Part("step", [passed]) for passed in between)]


@dataclass(frozen=True, slots=True)
class Heading(Presentable):
    """A prompt as it is listed in the outline of a transcript page."""

    day: str
    time: int
    anchor: str
    text: str
    is_rewound: bool


def headings_of(turn: Turn) -> list[Heading]:
    """Return the turn's entry in the outline, or none if the turn has no prompt."""
    if turn.prompt is None:
        return []
    return [Heading(turn.day, turn.time, turn.anchor, human.brief(turn.prompt.head, 90), turn.is_rewound)]


def with_rewinds(turns: Iterable[tuple[str, Turn]]) -> Iterator[tuple[str, Turn]]:
    """Yield the same threads and turns in the same order, marking each turn that a later prompt took back.

    A rewind marks only turns of its own day, so that a past day's page does not change.
    """
    held: deque[tuple[str, Turn]] = deque()
    size = 0
    for thread, turn in turns:
        if turn.rewinds:
            _take_back(turn, (one for its_thread, one in reversed(held) if its_thread == thread))
        if not (turn.prompt or turn.steps or turn.rewinds):  # It was only a rollback, whose turns are now marked.
            continue
        held.append((thread, turn))
        size += _weight(turn)
        while size > HELD_SIZE:
            size -= _weight(held[0][1])
            yield held.popleft()
    yield from held


def _take_back(turn: Turn, latest_first: Iterable[Turn]) -> None:
    """Mark as rewound the earlier turns of the same day that this turn replaces."""
    for earlier in latest_first:
        if not turn.rewinds or earlier.day != turn.day:
            break
        earlier.is_rewound = True
        if earlier.prompt is not None:
            turn.rewinds -= 1


def _weight(turn: Turn) -> int:
    """Estimate the memory that a turn holds, in characters, with its images."""
    images = [*turn.images, *(image for step in turn.steps for image in step.images)]
    return turn.size + sum(len(image.get("data", "")) for image in images)

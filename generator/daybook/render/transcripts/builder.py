"""Gathers a thread's gated events into turns."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from daybook.model.events import FilePatch, GatedEvent, ToolView
from daybook.model.facts import MAIN
from daybook.model.reports import YOLO
from daybook.render import human
from daybook.render.paths import anchor
from daybook.render.transcripts.diffs import MOST_CHARACTERS, diff, patch_diff
from daybook.render.transcripts.excerpts import INPUT_LIMIT, OUTPUT_LIMIT, PROSE_LIMIT, Excerpt, excerpt, path_end
from daybook.render.transcripts.turns import Images, Step, Turn

Describe = Callable[[str, dict[str, Any]], ToolView]

_PIECE_BYTES = 900_000  # a longer turn is drawn in pieces, so that a page can end between them
_MOST_GROWTH = 6  # Escaping and markup make a text at most so many times longer.
_STEP_OVERHEAD = 400
_LIST_LIMIT = 100
_QUESTION_LIMIT = 8
_ANSWER_LIMIT = 2000
_USUAL_MODES = {"permission": "default", "mode": "normal"}


class _Proposal(NamedTuple):
    """An edit as its tool call proposed it. It is drawn only if the result brings no patch to draw instead."""

    view: ToolView
    redactions: int

    @property
    def size(self) -> int:
        texts = [text for edit in self.view.edits for text in edit]
        texts += [line for file in self.view.patch for hunk in file["hunks"] for line in hunk]
        return min(MOST_CHARACTERS, sum(map(len, texts)))


class Turns:
    """Builds turns from one thread's events, which must be fed to it in order."""

    def __init__(self, session: str, thread: str, describe: Describe, agent: str = "") -> None:
        self._session, self._thread, self._describe, self._agent = session, thread, describe, agent
        self._turn: Turn | None = None
        self._size = 0
        self._spare = 0  # Counts the bytes by which the open turn is known to fall short of its greatest growth.
        self._numbers: Counter[str] = Counter()
        self._calls: dict[str, Step] = {}  # Holds the open turn's steps by call id.
        self._anchored: set[str] = set()
        self._names: dict[str, str] = {}  # Holds the tool names of the calls that have had no result.
        self._inputs: dict[str, dict[str, Any]] = {}  # Holds the inputs of the open turn's unanswered calls.
        self._proposals: dict[str, _Proposal] = {}
        self._modes = dict(_USUAL_MODES)
        self._waiting: list[Step] = []

    def feed(self, event: GatedEvent, day: str, time: int, redactions: int) -> Iterator[Turn]:
        """Take the next event, and yield the turn, or the piece of a long turn, that it completes."""
        if event.kind == "mode.changed":
            self._note_mode(event.payload)
            return
        is_full = self._size * _MOST_GROWTH - self._spare > _PIECE_BYTES * (1.5 if self._inputs else 1)
        opens_turn = event.kind == "llm.call" or "rewound" in event.payload
        if self._turn and (opens_turn or day != self._turn.day or is_full):
            yield from self.close()
        if self._turn is None:
            self._numbers[day] += 1
            self._turn = Turn(day, time, f"{anchor('turn', self._session, self._thread, day)}-{self._numbers[day]}")
        turn = self._turn
        turn.steps += self._waiting
        self._waiting = []
        repeats_its_call = event.kind == "agent.spawn" or (
            event.kind == "agent.return" and event.span_id in self._calls
        )
        repeats_its_result = event.kind == "approval.decided" and "note" in event.payload
        if not (repeats_its_call or repeats_its_result):
            turn.redactions += redactions
        self._read(turn, event, redactions)

    def skip(self) -> None:
        """Pass over an event on a day that is not shown. Of that day's modes, only those still in force are marked."""
        self._waiting = [
            _mode_mark(mode, self._agent) for track, mode in self._modes.items() if mode != _USUAL_MODES[track]
        ]

    def close(self) -> Iterator[Turn]:
        """Finish the open turn, and yield it unless it is empty."""
        for call in list(self._proposals):
            self._draw_proposal(call)
        if self._turn and (self._turn.steps or self._turn.prompt or self._turn.rewinds):
            self._turn.size = self._size
            yield self._turn
        self._turn, self._size, self._spare, self._calls, self._inputs = None, 0, 0, {}, {}

    def _note_mode(self, payload: Mapping[str, Any]) -> None:
        """Hold the mark for a change of mode until the next event, since a mode record has no time of its own."""
        for track, value in payload.items():
            if self._modes[track] != value:
                self._modes[track] = value
                self._waiting = [*self._waiting[-9:], _mode_mark(value, self._agent)]

    def _read(self, turn: Turn, event: GatedEvent, redactions: int) -> None:
        payload, call = event.payload, event.span_id
        match event.kind:
            case "llm.call":
                turn.prompt, turn.images = self._excerpt(payload["text"], PROSE_LIMIT), payload.get("images", ())
                turn.rewinds = payload.get("rewound", 0)
                self._size += _images_size(turn.images)
                target = anchor("prompt", self._session, str(turn.time))
                if self._thread == MAIN and target not in self._anchored:
                    self._anchored.add(target)
                    turn.prompt_anchor = target
            case "llm.response" if payload["refusal"]:
                step = self._add(turn, Step("mark", "refusal", self._excerpt(payload["text"], OUTPUT_LIMIT)))
                step.subject = human.brief(payload["refusal"], 80)
                self._anchor(step, call)
            case "llm.response" | "thinking" if payload["text"].strip():
                kind = "thinking" if event.kind == "thinking" else "text"
                self._add(turn, Step(kind, text=self._excerpt(payload["text"], PROSE_LIMIT)))
            case "notice":
                self._notice(turn, payload)
            case "tool.call":
                self._draw_proposal(call)  # an id may be used again
                view = self._describe(payload["name"], payload["input"])
                if patch := payload.get("patch"):
                    view = view._replace(patch=patch)
                self._calls[call] = self._add(turn, self._tool(payload["name"], view))
                if view.edits or view.patch:
                    self._proposals[call] = _Proposal(view, redactions)
                    self._size += self._proposals[call].size
                self._names[call] = payload["name"]
                self._inputs[call] = payload["input"]
            case "approval.decided":
                self._decide(turn, call, payload)
            case "tool.result":
                step = self._step(turn, call)
                step.text, step.is_error = self._excerpt(payload["text"], OUTPUT_LIMIT), payload["is_error"]
                self._spare += step.text.size * _MOST_GROWTH - _escaped_bytes(step.text.head + step.text.tail)
                step.images = payload.get("images", ())
                answers = payload.get("answers", {}).items()
                step.answers = {asked: human.brief(str(said), _ANSWER_LIMIT) for asked, said in answers}
                self._size += _images_size(step.images)
                self._draw_edit(turn, call, payload.get("patch", ()))
                self._names.pop(call, None)
                self._inputs.pop(call, None)
            case "agent.spawn":
                if call not in self._calls:  # a workflow's agent has no call of its own
                    subject = human.brief(payload["description"], 100)
                    self._calls[call] = self._add(turn, Step("tool", "Agent", tool_kind="agent", subject=subject))
                self._calls[call].agent = payload["child_session_id"] or ""
                self._anchor(self._calls[call], call)
            case "agent.return" | "workflow.end":
                self._end(turn, event)

    def _notice(self, turn: Turn, payload: Mapping[str, Any]) -> None:
        """Add a notice's mark. Newer kinds borrow an older kind's name, since a copied template knows only those."""
        kind, said = payload["type"], payload.get("text", "")
        if kind == "rollback":
            turn.rewinds = payload["rewound"]
        elif kind == "report":
            step = Step("mark", "agent_end", self._excerpt(said, PROSE_LIMIT), is_report=True)
            step.agent, step.label = payload["child_session_id"] or "", human.brief(payload["name"], 80)
            self._add(turn, step)
        elif kind == "background":
            summary, _, rest = said.partition("\n")
            self._add(turn, Step("mark", "output", self._excerpt(rest, OUTPUT_LIMIT), label=human.brief(summary, 300)))
        else:
            self._add(turn, Step("mark", kind, self._excerpt(said, INPUT_LIMIT)))

    def _tool(self, name: str, view: ToolView) -> Step:
        shorten = path_end if view.kind in ("read", "edit") else human.brief
        subject = shorten(view.subject, 100)
        step = Step("tool", human.brief(name, 80), tool_kind=view.kind, subject=subject)
        if view.command or view.rest:
            step.source, step.language = self._excerpt(view.command or _json(view.rest), INPUT_LIMIT), view.language
        if view.prose:
            step.prose = self._excerpt(view.prose, INPUT_LIMIT * 2)
        step.checklist = [(human.brief(text, 300), status) for text, status in view.checklist[:_LIST_LIMIT]]
        if (more := len(view.checklist) - _LIST_LIMIT) > 0:
            step.checklist.append((f"… {more:,} more cut", "pending"))
        step.questions = [
            (asked[:_ANSWER_LIMIT], [human.brief(option, 200) for option in options[:20]])
            for asked, options in view.questions[:_QUESTION_LIMIT]
        ]
        self._size += sum(len(text) + 100 for text, _ in step.checklist)
        self._size += sum(len(asked) + sum(map(len, options)) + _ANSWER_LIMIT for asked, options in step.questions)
        return step

    def _draw_proposal(self, call: str) -> None:
        if proposal := self._proposals.pop(call, None):
            view = proposal.view
            drawn = self._calls[call].diff = patch_diff(view.patch) if view.patch else diff(view.edits)
            self._size += drawn.size - proposal.size

    def _draw_edit(self, turn: Turn, call: str, patch: Sequence[FilePatch]) -> None:
        """Give a call the diff from its result's patch, which says what really happened, or else from its proposal.

        The patch's line counts are used either way, because they were taken before redaction could join lines.
        """
        step = self._calls[call]
        if len(patch) == 1 and step.tool_kind != "command":
            step.subject = f"{'result for ' if step.tool_kind == 'late' else ''}{path_end(patch[0]['path'], 100)}"
        if any(file["hunks"] for file in patch):
            if proposal := self._proposals.pop(call, None):
                self._size -= proposal.size
                turn.redactions -= proposal.redactions
            step.diff, step.is_as_proposed = patch_diff(patch), False
            self._size += step.diff.size
            return
        self._draw_proposal(call)
        if patch:
            counted = patch_diff(patch)
            step.diff = counted._replace(rows=step.diff.rows) if step.diff else counted

    def _decide(self, turn: Turn, call: str, payload: Mapping[str, Any]) -> None:
        """Record on a call's step that it was denied, edited or approved."""
        step = self._step(turn, call)
        proposed, step.by = self._inputs.get(call), payload.get("decided_by", "")
        if payload["status"] == "denied":
            step.decision, step.reason = "denied", human.brief(payload["decision_reason"], 80)
            step.note = payload.get("note", "")
            self._inputs.pop(call, None)  # it may never get a result
        elif payload["edit_diff"]:
            step.decision, step.is_as_proposed = "edited", payload["edit_diff"]["after"] is None
            if not step.is_as_proposed:
                step.changes = self._excerpt(_json(payload["edit_diff"]), OUTPUT_LIMIT)
                if proposed and (proposal := self._proposals.get(call)):
                    view = self._describe(step.name, proposed | payload["edit_diff"]["after"])
                    self._proposals[call] = proposal._replace(view=view)
                    self._size += self._proposals[call].size - proposal.size
        elif payload["decision_reason"]:
            step.decision = "approved"
        if step.decision:
            self._anchor(step, call)

    def _end(self, turn: Turn, event: GatedEvent) -> None:
        """Record the status and last message of an agent or a workflow that has ended."""
        step, status = self._calls.get(event.span_id), human.brief(event.payload["status"], 40)
        said = event.payload.get("final_message_summary")
        name = "agent_end" if event.kind == "agent.return" else "workflow_end"
        mark = Step("mark", name, agent=event.payload.get("child_session_id") or "", status=status)
        last = turn.steps[-1] if turn.steps else None
        is_of_run = event.span_id == mark.agent  # A workflow's agents all end with it, and its mark speaks for them.
        if last and last.is_report and last.agent == mark.agent:
            last.status = status
            step = step or last
        elif step is None:  # A background task ends in a later turn than its call.
            step = self._add(turn, mark)
        elif last and (last.kind == "text" or last.is_news) and not is_of_run:  # It ends after the turn's answer.
            self._add(turn, mark)
        step.status = status
        if said:
            step.text = self._excerpt(said, OUTPUT_LIMIT)

    def _step(self, turn: Turn, call: str) -> Step:
        """Return a call's step, adding one if the call was made before this turn."""
        if call not in self._calls:  # its call is in an earlier turn, or on another day
            name = human.brief(self._names.get(call, "Result"), 80)
            self._calls[call] = self._add(
                turn, Step("tool", name, tool_kind="late", subject="result of an earlier call")
            )
        return self._calls[call]

    def _add(self, turn: Turn, step: Step) -> Step:
        turn.steps.append(step)
        self._size += _STEP_OVERHEAD
        self._spare += _STEP_OVERHEAD * (_MOST_GROWTH - 2)
        return step

    def _excerpt(self, text: str, limit: int) -> Excerpt:
        kept = excerpt(text, limit)
        self._size += kept.size
        return kept

    def _anchor(self, step: Step, call: str) -> None:
        if call not in self._anchored:
            self._anchored.add(call)
            step.anchor = anchor("call", self._session, call)


def _mode_mark(mode: str, agent: str) -> Step:
    return Step("mark", "mode", subject=human.brief(human.mode(mode, agent), 80), is_yolo=mode == YOLO)


def _json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()


def _escaped_bytes(output: str) -> int:
    """Return the size of plain text in a page at its largest: escaped as HTML, and then as JSON."""
    return len(orjson.dumps(str(output))) + 4 * sum(map(output.count, "<>&\"'"))


def _images_size(images: Images) -> int:
    return len(images) * _STEP_OVERHEAD

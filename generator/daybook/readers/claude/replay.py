"""Turns one thread of a log into replay events, lazily and in file order."""

from collections.abc import Callable
from typing import Any

from daybook.model.agents import Agent
from daybook.model.clock import utc
from daybook.model.events import EventKind, ReplayEvent
from daybook.model.facts import MAIN
from daybook.readers.claude import agents, tools, workflows
from daybook.readers.claude.calls import Calls, Outcome, ToolCall, note_in, refusal_of
from daybook.readers.claude.modes import MODE_FIELDS, after_planning, is_plan_approval, is_plan_exit
from daybook.readers.claude.prompts import (
    INTERRUPT,
    Prompts,
    Rewinds,
    as_typed,
    message_to_agent,
    queued_content,
    unwrapped,
)
from daybook.readers.claude.usage import SYNTHETIC
from daybook.readers.claude.walk import COPIED
from daybook.readers.fields import Json, blocks, count, mapping, tagged, text, texts
from daybook.readers.protocol import Delegations, Entry
from daybook.readers.replay import USAGE_FIELDS, Events, ThreadReplay, images_payload

_OUTPUT_TAGS = ("local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr")


class Replay(ThreadReplay):
    def __init__(self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None) -> None:
        super().__init__(span, thread, delegations, parent_span)
        self.calls, self.prompts = Calls(), Prompts()
        self._modes = {"permission": "default"}
        self._running: dict[str, ToolCall] = {}  # background calls
        self._tasks: dict[str, str] = {}  # the latest call that launched each background task
        self._told: set[str] = set()  # the background tasks whose ends were told since the model last spoke
        self._phase = ""
        self._rewinds = Rewinds()
        self._is_past_opening = thread == MAIN

    def events(self, entry: Entry) -> Events:
        if entry.type == COPIED:
            return
        self._ts = utc(entry.time) if entry.time else None
        record = entry.record
        self._rewinds.see(record)
        if entry.type in MODE_FIELDS:
            track, field = MODE_FIELDS[entry.type]
            if value := text(record, field):
                yield self._mode(track, value)
        elif entry.type == "assistant":
            self._told.clear()
            yield from self._assistant(entry)
        elif entry.type == "user":
            yield from self._user(entry)
        elif entry.type == "system":
            yield from self._system(record)
        elif is_plan_exit(entry):
            yield from self._leave_plan_mode()
        elif entry.type in ("attachment", "queue-operation"):
            content, typed = queued_content(record), self.prompts.from_attachment(record)
            if typed is None and content and self._thread != MAIN:
                typed = message_to_agent(mapping(record, "attachment"), content)
            if typed is not None:
                yield self._prompt(record, typed, content)
            yield from self._notices(entry)

    def _mode(self, track: str, value: str) -> ReplayEvent:
        self._modes[track] = value
        return self._event("mode.changed", **{track: value})

    def _leave_plan_mode(self) -> Events:
        return (self._mode(track, value) for track, value in after_planning(self._modes))

    def _prompt(self, record: Json, typed: str, content: list[Json]) -> ReplayEvent:
        extras, self._is_past_opening = _images(content), True
        if self._thread != MAIN:
            typed = unwrapped(typed)
        elif rewound := self._rewinds.prompt(record, typed):
            extras["rewound"] = rewound
        return self._event("llm.call", text=as_typed(typed), **extras)

    def _is_own_spawn(self, call: ToolCall) -> bool:
        """Return whether this is the call that started a fork agent, which its log repeats before its prompt."""
        if self._is_past_opening or call.name not in ("", *agents.SPAWNERS):
            return False
        return call.id == self._parent_span or text(call.input, "subagent_type") == "fork"

    def _user(self, entry: Entry) -> Events:
        record = entry.record
        content = blocks(mapping(record, "message"))
        if self._thread == MAIN and text(record, "permissionMode") not in ("", self._modes["permission"]):
            yield self._mode("permission", text(record, "permissionMode"))
        for outcome in self.calls.close(entry, content):
            if not self._is_own_spawn(outcome.call):
                yield from self._outcome(outcome, entry)
        typed = self.prompts.from_user(record, content)
        if typed is None and self._thread != MAIN:
            typed = message_to_agent(record, content)
        if typed is not None:
            yield self._prompt(record, typed, content)
            return
        yield from self._notices(entry)
        said = "\n".join(texts(content)).lstrip()
        if said.startswith(INTERRUPT):
            yield self._event("notice", type="interrupt")
        elif record.get("isCompactSummary") is True:
            yield self._event("notice", type="summary", text=said)
        else:
            yield from self._command_output(said)

    def _command_output(self, said: str) -> Events:
        if said.startswith("<") and (output := "\n".join(filter(None, (tagged(said, t) for t in _OUTPUT_TAGS)))):
            yield self._event("notice", type="output", text=output)

    def _system(self, record: Json) -> Events:
        subtype = record.get("subtype")
        if subtype == "compact_boundary":
            yield self._event("notice", type="compaction")
        elif subtype == "api_error":
            error = mapping(record, "error")
            said = f"{count(error, 'status') or ''} {text(error, 'type')}".strip()
            yield self._event("notice", type="api_error", text=said)
        elif self._thread == MAIN and (typed := self.prompts.from_system(record)):
            yield self._prompt(record, typed, [])
        elif subtype == "local_command":
            yield from self._command_output(text(record, "content"))

    def _assistant(self, entry: Entry) -> Events:
        record, message = entry.record, mapping(entry.record, "message")
        content, model, refusal = blocks(message), text(message, "model"), refusal_of(record, message)
        said = "\n\n".join(texts(content))
        if record.get("isApiErrorMessage") is True and not refusal:
            yield self._event("notice", type="api_error", text=said)
            return
        for block in content:
            if block.get("type") == "thinking":
                yield self._event("thinking", text=text(block, "thinking"))
        if said or refusal:
            usage = mapping(message, "usage")
            yield self._event(
                "llm.response",
                text(record, "uuid") if refusal else "",
                text=said or text(record, "apiRefusalExplanation"),
                model=None if model == SYNTHETIC else model,
                usage={field: count(usage, field) for field in USAGE_FIELDS},
                refusal=refusal or None,
            )
        for block in content:
            call = self.calls.open(entry, block) if block.get("type") == "tool_use" else None
            if call and not self._is_own_spawn(call):
                yield from self._call(call)

    def _call(self, call: ToolCall) -> Events:
        yield self._event("tool.call", call.id, name=call.name, input=call.input)
        yield self._event("approval.requested", call.id, tool=call.name)
        if call.name in agents.SPAWNERS:
            if child := self._delegations().child_of(call.id, self._thread):
                yield from self._stage(child)
            said = {name: text(call.input, name) for name in ("description", "subagent_type", "prompt")}
            yield self._event("agent.spawn", call.id, **said, child_session_id=child.id if child else None)
        elif call.name == workflows.WORKFLOW:
            run = self._delegations().workflows.get(call.id) or workflows.workflow_call(call, 0)
            self._phase = ""
            yield self._event("workflow.start", call.id, name=run.name, phases=list(run.phases))
            for agent in self._run_folder_agents(call):
                yield from self._stage(agent)
                said = {"description": agent.description, "subagent_type": agent.agent_type, "prompt": ""}
                yield self._of_run(call, "agent.spawn", agent, **said)

    def _run_folder_agents(self, call: ToolCall) -> list[Agent]:
        """Return a workflow's agents that have no call of their own. Their events stand at its start and end."""
        delegations = self._delegations()
        run = delegations.workflows.get(call.id)
        return [delegations.by_id[agent] for agent in run.agents if not delegations.by_id[agent].call] if run else []

    def _of_run(self, call: ToolCall, kind: EventKind, agent: Agent, **payload: Any) -> ReplayEvent:
        return ReplayEvent(kind, self._ts, self._span, agent.id, call.id, {**payload, "child_session_id": agent.id})

    def _stage(self, agent: Agent) -> Events:
        if agent.phase and agent.phase != self._phase:
            self._phase = agent.phase
            run = next((run for run in self._delegations().workflows.values() if run.run_id == agent.run_id), None)
            yield self._event("workflow.stage", run.call if run else "", phase=agent.phase)

    def _outcome(self, outcome: Outcome, entry: Entry) -> Events:
        call = outcome.call
        if not (outcome.is_decided or outcome.is_skipped):
            yield self._event(
                "approval.decided",
                call.id,
                tool=call.name,
                status="denied" if outcome.denial else "approved",
                decision_reason=outcome.denial or ("user" if outcome.decision and outcome.by == "person" else None),
                edit_diff=outcome.edit_diff(),
                **({"decided_by": outcome.by} if outcome.by else {}),
                **({"note": note} if outcome.denial and (note := note_in(outcome.text)) else {}),
            )
        if outcome.block is not None:
            extras = _images(blocks(outcome.block))
            if answers := mapping(outcome.details, "answers"):
                extras["answers"] = answers
            if patch := tools.patch_of(outcome, entry):
                extras["patch"] = patch
            yield self._event("tool.result", call.id, text=outcome.text, is_error=tools.has_failed(outcome), **extras)
        if is_plan_approval(outcome):
            yield from self._leave_plan_mode()
        if outcome.is_decided or call.name not in (*agents.SPAWNERS, workflows.WORKFLOW):
            return
        read_result = workflows.result if call.name == workflows.WORKFLOW else agents.result
        answer = read_result(outcome, 0, entry.time)
        if answer.status == "running":
            self._running[call.id] = call
            self._tasks.update(dict.fromkeys(filter(None, (answer.task, self._child_id(call.id))), call.id))
        else:
            said = "\n".join(texts(blocks(outcome.details))) or outcome.text
            yield from self._end(call, agents.Notice("", "", answer.status, said, *agents.result_figures(outcome)))

    def _notices(self, entry: Entry) -> Events:
        for notice in agents.notices(entry):
            call_id = notice.call if notice.call in self._running else self._tasks.get(notice.task, "")
            if call := self._running.pop(call_id, None):
                self._told.add(notice.task)
                yield from self._end(call, notice)
        if entry.type != "queue-operation":
            yield from self._delivered(entry)

    def _delivered(self, entry: Entry) -> Events:
        """Yield background notices where the model read them, which may be well after they were queued.

        An agent's end has its own event, so its notice is repeated only where it sets the model to work again.
        """
        for body in agents.notice_texts(entry):
            head = body.partition("<result>")[0]
            task, status = tagged(head, "task-id"), tagged(head, "status")
            if (status and task in self._told) or (entry.type == "attachment" and task in self._tasks):
                continue
            if status:
                self._told.add(task)
            summary = tagged(head, "summary") or f"Background task {status or 'update'}"
            yield self._event("notice", type="background", text=f"{summary}\n{tagged(head, 'event')}".strip())

    def _end(self, call: ToolCall, end: agents.Notice) -> Events:
        if call.name == workflows.WORKFLOW:
            for agent in self._run_folder_agents(call):
                figures = {"token_count": None, "duration_ms": agent.end - agent.start or None}
                yield self._of_run(
                    call, "agent.return", agent, status=agent.status, **figures, final_message_summary=None
                )
            yield self._event("workflow.end", call.id, status=end.status)
            return
        yield self._event(
            "agent.return",
            call.id,
            child_session_id=self._child_id(call.id),
            status=end.status,
            token_count=end.tokens or None,
            duration_ms=end.duration_ms or None,
            final_message_summary=end.result,
        )


def _images(content: list[Json]) -> Json:
    sources = [mapping(block, "source") for block in content if block.get("type") == "image"]
    return images_payload((text(source, "media_type"), text(source, "data")) for source in sources)

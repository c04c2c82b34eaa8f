"""Reads the evidence about agents: spawns, their results, notices, meta files and opening records."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from daybook.model.agents import AgentMeta, Answer, Opening, Spawn
from daybook.model.keys import key_of
from daybook.readers.claude.calls import Outcome, ToolCall
from daybook.readers.claude.prompts import INTERRUPT, first_line, queued_content, unwrapped
from daybook.readers.fields import Json, blocks, count, mapping, tagged, text, texts
from daybook.readers.protocol import Entry

SPAWNERS = ("Task", "Agent")
MESSENGER = "SendMessage"
_FROM_TEAMMATE = re.compile(r"\s*<teammate-message[^>]*>(.*)</teammate-message>\s*", re.DOTALL)
_RESUMED = re.compile(r'"resumedAgentId": ?"([\w.@-]+)"')
_NOTICE = "<task-notification>"
_NOTICE_PARTS = re.compile(r"<task-notification>|</?result>")
_LAUNCHES = ("Async agent launched", "Workflow launched in background")
_AGENT_ID = re.compile(r"^agentId: ([\w.@-]+)", re.MULTILINE)
_CLOSING = re.compile(r"(?:^|\n)agentId: ([\w.@-]+).*(?:\n(?!agentId)\w+: .*)*\s*(?:<usage>(?s:.*)</usage>\s*)?\Z")
_FIGURE = re.compile(r"(total_tokens|subagent_tokens|duration_ms|tool_uses)(?:>|: ?)([0-9]{1,12})")
_STATUSES = {
    "async_launched": "running",
    "teammate_spawned": "running",
    "started": "running",
    "start": "running",
    "progress": "running",
    "done": "completed",
    "result": "completed",
    "success": "completed",
    "error": "failed",
}


class Notice(NamedTuple):
    """Holds the news that a background task has ended."""

    task: str
    call: str
    status: str
    result: str
    tokens: int
    duration_ms: int
    tool_calls: int


def status_of(spelled: str) -> str:
    """Return daybook's word for a status. An unknown one stays whole, as a secret in it must reach the gate uncut."""
    return _STATUSES.get(spelled, spelled)


def prompt_key(prompt: str) -> int:
    """Return the hash by which a spawn's prompt is matched to its agent's first message, or 0 if it is empty."""
    return key_of(prompt.strip()) if prompt.strip() else 0


def spawn(call: ToolCall, at: int, workflow_call: str) -> Spawn:
    """Return the facts of a call that starts an agent."""
    prompt = text(call.input, "prompt")
    return Spawn(
        at,
        call.id,
        text(call.input, "description"),
        text(call.input, "subagent_type"),
        text(call.input, "model"),
        first_line(prompt),
        prompt_key(prompt),
        text(call.input, "phase"),
        workflow_call,
        text(call.input, "name"),
        text(call.input, "team_name"),
    )


def opening(entry: Entry, at: int) -> Opening:
    """Return the facts of an agent's first message. On later ones, the source fields point at its own calls."""
    record = entry.record
    prompt = "\n".join(texts(blocks(mapping(record, "message")))) if entry.type == "user" else ""
    if wrapped := _FROM_TEAMMATE.fullmatch(prompt):
        prompt = wrapped[1].strip()
    source = text(record, "sourceToolAssistantUUID")
    return Opening(
        at,
        entry.thread,
        prompt_key(prompt),
        text(record, "sourceToolUseID"),
        key_of(source) if source else 0,
        prompt.strip() == "Warmup" or entry.thread.startswith("acompact-"),
        first_line(unwrapped(prompt)),
    )


def outcome_status(outcome: Outcome) -> str:
    """Return the status in which a call's result leaves the agent or workflow that it started."""
    if outcome.call.is_denied:
        return "denied"
    if outcome.is_error:
        return "stopped" if outcome.text.startswith(INTERRUPT) else "failed"
    launched = outcome.text.startswith(_LAUNCHES)
    return status_of(text(outcome.details, "status")) or ("running" if launched else "completed")


def result(outcome: Outcome, at: int, time: int) -> Answer:
    """Return what the result of a spawn says about its agent."""
    if outcome.details.get("status") == "teammate_spawned":  # the id that it gives is an address, not its log's
        return Answer(at, time, "result", outcome.call.id, "", "running", name=text(outcome.details, "name"))
    agent = text(outcome.details, "agentId") or _named_agent(outcome.text)
    tokens, duration, calls = result_figures(outcome)
    status = outcome_status(outcome)
    return Answer(at, time, "result", outcome.call.id, agent, status, duration, tokens=tokens, tool_calls=calls)


def resume(outcome: Outcome, at: int, time: int) -> Answer | None:
    """Return the resumption of an ended agent by a message, or None. In an agent's log, only the text tells of it."""
    named = _RESUMED.search(outcome.text[:2000])
    agent = text(outcome.details, "resumedAgentId") or (named[1] if named else "")
    return Answer(at, time, "resume", outcome.call.id, agent, "running") if agent and outcome.succeeded else None


def _named_agent(said: str) -> str:
    """Return the agent id in a launch notice or a result's closing lines. Elsewhere, the agent may quote other ids."""
    named = _AGENT_ID.search(said) if said.startswith(_LAUNCHES) else _CLOSING.search(said, max(0, len(said) - 2000))
    return named[1] if named else ""


def result_figures(outcome: Outcome) -> tuple[int, int, int]:
    """Return an agent's final context size in tokens, its duration in milliseconds and its number of tool calls."""
    tokens, duration, calls = _figures(outcome.text)
    stated = partial(count, outcome.details)
    return stated("totalTokens") or tokens, stated("totalDurationMs") or duration, stated("totalToolUseCount") or calls


def progress(entry: Entry, at: int) -> Answer | None:
    """Return the link between a call and its running agent that a progress record gives, or None."""
    agent, call = text(mapping(entry.record, "data"), "agentId"), text(entry.record, "parentToolUseID")
    return Answer(at, entry.time, "progress", call, agent, "running") if agent and call else None


def notices(entry: Entry) -> Iterator[Notice]:
    """Yield the ends of background tasks. The same notice comes as a queue operation, an attachment and a message."""
    for body in notice_texts(entry):
        head, _, rest = body.partition("<result>")
        if status := status_of(tagged(head, "status")):
            ids = tagged(head, "task-id"), tagged(head, "tool-use-id")
            yield Notice(*ids, status, rest.rsplit("</result>", 1)[0].strip(), *_figures(body))


def notice_texts(entry: Entry) -> Iterator[str]:
    """Yield the text of each notice from a background task, whether or not the task has ended."""
    record = entry.record
    if entry.type == "queue-operation":
        content = blocks(record) if record.get("operation") == "enqueue" else []
    else:
        content = queued_content(record) if entry.type == "attachment" else blocks(mapping(record, "message"))
    for part in texts(content):
        if part.lstrip().startswith(_NOTICE):
            yield from _notice_bodies(part)


def _notice_bodies(said: str) -> list[str]:
    """Split a text into its notices. One inside a result is left there, since the agent only quotes it."""
    starts, depth = [], 0
    for tag in _NOTICE_PARTS.finditer(said):
        if tag[0] != _NOTICE:
            depth = depth + 1 if tag[0] == "<result>" else max(0, depth - 1)
        elif not depth:
            starts.append(tag.start())
    return [said[start:end] for start, end in pairwise([*starts, len(said)])]


def _figures(source: str) -> tuple[int, int, int]:
    _, found, usage = source.rpartition("<usage>")
    figures = {name: int(value) for name, value in _FIGURE.findall(usage if found else "")}
    return (
        figures.get("total_tokens") or figures.get("subagent_tokens", 0),
        figures.get("duration_ms", 0),
        figures.get("tool_uses", 0),
    )


def meta(value: Json) -> AgentMeta:
    """Return the facts in an agent's `.meta.json` file."""
    names = "toolUseId", "parentAgentId", "agentType", "description", "name", "model", "workflowPhase"
    call, parent, agent_type, description, name, model, phase = (text(value, name) for name in names)
    is_fork = value.get("isFork") is True or agent_type == "fork"
    return AgentMeta(call, parent, agent_type, description, name, model, phase, is_fork, text(value, "teamName"))

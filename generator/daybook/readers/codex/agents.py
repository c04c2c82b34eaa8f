"""Reads what a rollout says of sub-agents: their spawns, their ids and how they ended."""

from collections.abc import Iterator

from daybook.model.agents import Answer, Spawn
from daybook.readers.codex import calls
from daybook.readers.codex.calls import Call, Result
from daybook.readers.codex.walk import joined_text
from daybook.readers.excerpts import first_line
from daybook.readers.fields import Json, mapping, text

_ENDS = {"completed": "completed", "errored": "failed", "failed": "failed", "interrupted": "stopped"}
_WAITS = ("wait_agent", "wait")
_MESSENGERS = ("send_input", "resume_agent", "followup_task", "send_message")


def prompt_of(call: Call) -> str:
    return text(call.input, "message") or joined_text(call.input, "items")


def spawn_of(call: Call, at: int) -> Spawn:
    """Return the facts of a spawn. Its model is left to the child's own log, as it may not be the one asked for."""
    name, role = text(call.input, "task_name"), text(call.input, "agent_type")
    return Spawn(at, call.id, name, role, "", first_line(prompt_of(call)), 0, "", "")


def answers_in(call: Call, result: Result, at: int, time: int) -> Iterator[Answer]:
    """Yield the starts, ends and resumptions of agents that a call's result tells of."""
    if call.name == calls.SPAWN:
        answer = calls.json_object(result.text)
        status = "running" if answer else "denied"  # else no agent came of it, as when too many are open
        yield Answer(at, time, "result", call.id, text(answer, "agent_id"), status, name=text(answer, "nickname"))
    elif call.name in _WAITS:
        for child, state in mapping(calls.json_object(result.text), "status").items():
            yield from _ended(child, state, at, time)
    elif call.name == "close_agent":
        state = calls.json_object(result.text).get("previous_status")
        yield from _ended(_target(call), "interrupted" if state == "running" else state, at, time)
    elif call.name in _MESSENGERS and not result.is_error:
        yield Answer(at, time, "resume", call.id, _target(call), "running")


def reports_in(call: Call, result: Result) -> str:
    """Return as plain text what agents said, which their parent is given as JSON, or "" for any other result."""
    if call.name in _WAITS:
        states = mapping(calls.json_object(result.text), "status")
    elif call.name == "close_agent":
        states = {_target(call): calls.json_object(result.text).get("previous_status")}
    else:
        return ""
    reports: list[str] = []
    for child, state in states.items():
        if type(state) is dict:
            reports += (f"{child} {word}\n{text(state, word)}".strip() for word in state)
        elif type(state) is str:
            reports.append(f"{child} {state}")
    return "\n\n".join(reports)


def answers_in_update(event: Json, at: int, time: int) -> Iterator[Answer]:
    """Yield the start or end of an agent that an event or a notification tells of."""
    if "notification" in event:
        notice = calls.json_object(text(event, "notification"))
        yield from _ended(text(notice, "agent_id") or text(notice, "agent_path"), notice.get("status"), at, time)
        return
    child = text(event, "new_thread_id") or text(event, "agent_thread_id")
    if text(event, "kind") in ("", "started"):
        call = text(event, "call_id") or text(event, "event_id") or text(event, "id")
        yield Answer(at, time, "result", call, child, "running")
    else:
        yield from _ended(child, event.get("kind"), at, time)


def _target(call: Call) -> str:
    return text(call.input, "target") or text(call.input, "id")


def _ended(child: str, state: object, at: int, time: int) -> Iterator[Answer]:
    """Yield an agent's end, if its state is one. A state is a word, or an object whose one key is that word."""
    word = next(iter(state), "") if type(state) is dict else state
    if child and type(word) is str and word in _ENDS:
        yield Answer(at, time, "notice", "", child, _ENDS[word])

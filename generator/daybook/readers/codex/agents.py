"""What a rollout says of sub-agents: their spawns, their ids and how they ended."""

from collections.abc import Iterator

from daybook.model.agents import Answer, Spawn
from daybook.readers.codex import calls
from daybook.readers.codex.calls import Call, Result
from daybook.readers.codex.walk import said
from daybook.readers.fields import Json, mapping, text
from daybook.readers.plans import first_line

_ENDS = {"completed": "completed", "errored": "failed", "failed": "failed", "interrupted": "stopped"}
_MESSENGERS = ("send_input", "resume_agent", "followup_task", "send_message")


def brief_of(call: Call) -> str:
    return text(call.input, "message") or said(call.input, "items")


def spawn_of(call: Call, at: int) -> Spawn:
    """Its model is left to the child's own log, since it may not be the one asked for."""
    name, role = text(call.input, "task_name"), text(call.input, "agent_type")
    return Spawn(at, call.id, name, role, "", first_line(brief_of(call)), 0, "", "")


def answers_in(call: Call, result: Result, at: int, time: int) -> Iterator[Answer]:
    if call.name == calls.SPAWN:
        answer = calls.answer_in(result)
        status = "running" if answer else "denied"  # else no agent came of it, as when too many are open
        yield Answer(at, time, "result", call.id, text(answer, "agent_id"), status, name=text(answer, "nickname"))
    elif call.name in ("wait_agent", "wait"):
        for child, state in mapping(calls.answer_in(result), "status").items():
            yield from _ended(child, state, at, time)
    elif call.name == "close_agent":
        state = calls.answer_in(result).get("previous_status")
        yield from _ended(_target(call), "interrupted" if state == "running" else state, at, time)
    elif call.name in _MESSENGERS and not result.is_error:
        yield Answer(at, time, "resume", call.id, _target(call), "running")


def reports_in(call: Call, result: Result) -> str:
    """What agents said, which their parent is given as JSON, as plain text. Empty for any other result."""
    if call.name in ("wait_agent", "wait"):
        states = mapping(calls.answer_in(result), "status")
    elif call.name == "close_agent":
        states = {_target(call): calls.answer_in(result).get("previous_status")}
    else:
        return ""
    reports: list[str] = []
    for child, state in states.items():
        if type(state) is dict:
            reports += (f"{child} {word}\n{text(state, word)}".strip() for word in state)
        elif type(state) is str:
            reports.append(f"{child} {state}")
    return "\n\n".join(reports)


def news_in(event: Json, at: int, time: int) -> Iterator[Answer]:
    if "notification" in event:
        notice = calls.answer_in(Result(text(event, "notification")))
        yield from _ended(text(notice, "agent_id") or text(notice, "agent_path"), notice.get("status"), at, time)
        return
    child = text(event, "new_thread_id") or text(event, "agent_thread_id")
    if text(event, "kind") in ("", "started"):
        yield Answer(
            at, time, "result", text(event, "call_id") or text(event, "event_id") or text(event, "id"), child, "running"
        )
    else:
        yield from _ended(child, event.get("kind"), at, time)


def _target(call: Call) -> str:
    return text(call.input, "target") or text(call.input, "id")


def _ended(child: str, state: object, at: int, time: int) -> Iterator[Answer]:
    """A state is a word, or an object whose one key is that word."""
    word = next(iter(state), "") if type(state) is dict else state
    if child and type(word) is str and word in _ENDS:
        yield Answer(at, time, "notice", "", child, _ENDS[word])

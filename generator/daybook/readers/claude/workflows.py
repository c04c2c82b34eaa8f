"""Reads workflow scripts, run files and journals. A script is only ever text."""

import re
from collections.abc import Iterable, Iterator

from daybook.model.agents import Answer, Run, RunAgent, WorkflowCall
from daybook.readers.claude.agents import outcome_status, status_of
from daybook.readers.claude.calls import Outcome, ToolCall
from daybook.readers.fields import Json, count, ident, items, mappings, milliseconds, text

WORKFLOW = "Workflow"
_META = re.compile(r"export\s+const\s+meta\s*=\s*(?=\{)")
_META_LIMIT = 20_000
_TOKEN = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|(['"`])((?:\\.|(?!\1)[^\\])*+)\1?|\w+|[{}\[\]:,]""", re.DOTALL)
_TASK_ID = re.compile(r"Task ID: (\w+)")
_RUN_ID = re.compile(r"^Run ID: ([\w-]+)", re.MULTILINE)
_LONGEST_RUN = 10**10


def script_meta(script: str) -> Run:
    """Return the name and phase titles in a script's `export const meta = {...}`.

    They are found by the depth of brackets, so that look-alikes in strings do not match.
    """
    name, phases = "", []
    keys: list[str] = []  # the current key of each open bracket
    last, in_value = "", False
    if not (start := _META.search(script)):
        return Run("", "", [])
    for token in _TOKEN.finditer(script, start.end(), start.end() + _META_LIMIT):
        word = token[0]
        if word in ("{", "["):
            keys.append("")
            in_value = word == "["
        elif word in ("}", "]"):
            keys.pop()
            if not keys:
                break
        elif word == ":":
            keys[-1], in_value = last, True
        elif word == ",":
            in_value = keys == ["phases", ""]
        elif not word.startswith("/"):
            last = re.sub(r"\\(.)", r"\1", token[2]) if token[1] else word
            if token[1] and in_value and keys == ["name"]:
                name = last
            elif token[1] and in_value and keys in (["phases", "", "title"], ["phases", ""]):
                phases.append(last)
    return Run(name, "", phases)


def workflow_call(call: ToolCall, at: int) -> WorkflowCall:
    meta = script_meta(text(call.input, "script"))
    return WorkflowCall(at, call.id, meta.name or text(call.input, "name"), meta.phases)


def result(outcome: Outcome, at: int, time: int) -> Answer:
    """Return what the result of a Workflow call says about its run."""
    details = outcome.details
    named = _TASK_ID.search(outcome.text[:200])
    task = text(details, "taskId") or (named[1] if named else "")
    status = outcome_status(outcome)
    launched = _RUN_ID.search(outcome.text) if status == "running" else None
    run_id, name = text(details, "runId") or (launched[1] if launched else ""), text(details, "workflowName")
    return Answer(at, time, "result", outcome.call.id, task, status, 0, run_id, name)


def run_file(value: Json) -> tuple[Run, list[RunAgent]]:
    """Return the run and its agents from a workflow's run file."""
    titles = (text(phase, "title") if type(phase) is dict else phase for phase in items(value, "phases"))
    phases = [title for title in titles if title and type(title) is str]
    agents = [
        RunAgent(
            text(entry, "agentId"),
            "",
            text(entry, "label"),
            text(entry, "phaseTitle"),
            status_of(text(entry, "state")),
            milliseconds(entry, "startedAt"),
            min(count(entry, "durationMs"), _LONGEST_RUN),
        )
        for entry in mappings(value, "workflowProgress")
        if entry.get("type") == "workflow_agent" and text(entry, "agentId")
    ]
    return Run(text(value, "workflowName"), status_of(text(value, "status")), phases), agents


def journal(entries: Iterable[Json]) -> Iterator[RunAgent]:
    """Yield an agent's state for each start, result and failure in a workflow's journal."""
    latest: dict[str, str] = {}
    for entry in entries:
        kind, step = text(entry, "type"), ident(entry, "key")
        agent = text(entry, "agentId") or latest.get(step, "")
        if agent and kind in ("started", "result", "failed"):
            latest[step] = agent
            yield RunAgent(agent, step, text(entry, "label"), text(entry, "phase"), status_of(kind))

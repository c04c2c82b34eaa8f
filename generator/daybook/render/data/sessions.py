"""Builds the JSON of days, sessions, chains, tasks and events. Its keys are a contract: add, never rename."""

from collections.abc import Sequence

import orjson

from daybook.model.agents import Agent, RunSpan, Workflow
from daybook.model.clock import Clock
from daybook.model.events import GatedEvent
from daybook.model.facts import MAIN
from daybook.model.outcomes import Extensions, Friction
from daybook.model.reports import ChainNode, Listed, Session
from daybook.model.tasks import Task, TaskList
from daybook.model.text import gated_only
from daybook.model.work import Work
from daybook.render.data.limits import fallbacks_data, limits_data
from daybook.render.data.money import money_data
from daybook.render.data.parts import (
    HEAD,
    Json,
    commit_data,
    counts_data,
    figures_data,
    friction_data,
    messages_data,
    models_data,
    open_item_data,
    outcomes_data,
    pull_data,
    spend_data,
    timestamp,
    usd,
)
from daybook.render.wording import next_step
from daybook.report.agents.trees import beside_agents, workflow_spend
from daybook.summary.days import Day
from daybook.summary.money import daily_spends
from daybook.summary.open_work import OpenSession
from daybook.summary.results import known_outcomes

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS  # to orjson, gated text is not quite a str


def dumps(value: object, *, indent: bool = True) -> bytes:
    return orjson.dumps(value, option=_OPTIONS | (orjson.OPT_INDENT_2 if indent else 0))


@gated_only
def day_data(day: Day, clock: Clock) -> Json:
    return {
        **HEAD,
        "date": day.date,
        "timezone": clock.zone,
        "totals": {
            "sessions": len(day.sessions),
            **messages_data(day.figures),
            **figures_data(day.figures),
            **money_data(day.total.money, day.figures.spend),
            "models": models_data(day.models),
            **_outcomes(day.friction, day.extensions),
        },
        "limits": limits_data(day.limits, clock),
        "sessions": [_card(session, clock) for session in day.sessions],
        "warnings": [{"code": warning.code, "file": warning.file} for warning in day.warnings],
    }


def _card(session: Session, clock: Clock) -> Json:
    named = {"git_branch": session.branch, "cli_version": session.version}
    return {
        "kind": "agent-session",
        "ref": session.id,
        "title": session.title,
        "headline": session.headline,
        "project": session.project,
        "start": timestamp(session.start, clock),
        "end": timestamp(session.end, clock),
        "meta": {"agent": session.agent, **messages_data(session.figures), **{k: v for k, v in named.items() if v}},
        **_activity(session, clock),
    }


@gated_only
def session_data(session: Session, clock: Clock) -> Json:
    kin = session.kin
    main, housekeeping = beside_agents(session)
    approvals = [
        {
            "kind": approval.kind,
            "tool_use_id": None if approval.kind == "refused" else approval.call,
            "tool": approval.tool,
            "decision_reason": approval.reason or None,
            "decided_by": approval.by or None,
            "agent": None if approval.thread == MAIN else approval.thread,
            "ts": timestamp(approval.time, clock),
        }
        for approval in session.approvals
    ]
    return {
        **HEAD,
        "id": session.id,
        "title": session.title,
        "headline": session.headline,
        "project": session.project,
        "days": session.days,
        "start": timestamp(session.start, clock),
        "end": timestamp(session.end, clock),
        "is_fork": bool(kin.parent),
        "parent_session_id": kin.parent or None,
        "parent_message_uuid": kin.parent_message or None,
        "forks": kin.forks,
        **messages_data(session.figures),
        **_activity(session, clock),
        **outcomes_data(known_outcomes(session.shares)),
        "cost_by_day": [{"date": date, "cost_usd": usd(spend)} for date, spend in daily_spends(session)],
        "agents": [_agent(agent, clock) for agent in session.agents],
        "workflows": [_workflow(run, session.agents, clock) for run in session.workflows],
        "main_thread": spend_data(main),
        "housekeeping": spend_data(housekeeping),
        "modes": [{"ts": timestamp(change.time, clock), "mode": change.mode} for change in session.modes],
        "denials": [
            {key: approval[key] for key in ("tool_use_id", "tool", "decision_reason", "decided_by")}
            for approval in approvals
            if approval["kind"] == "denied"
        ],
        "approvals": approvals,
        "other_approvals": session.other_approvals,
        "pending_agents": session.pending_agents,
        "pending_workflows": session.pending_workflows,
        "skipped_lines": session.skipped_lines,
        "tasks": tasks_data(session.id, session.task_lists),
    }


@gated_only
def listed_data(row: Listed, clock: Clock) -> Json:
    return {
        "id": row.node.id,
        "title": row.node.title,
        "headline": row.node.headline,
        "project": row.project,
        "start": clock.iso(row.start),
        "end": clock.iso(row.end),
        "prompts": row.prompts,
        "messages": row.node.messages,
        "started_by": row.started_by or None,
        "is_fork": row.ancestor is not None,
        "parent_session_id": row.ancestor.id if row.ancestor else None,
        "parent_message_uuid": row.parent_message or None,
        "forks": [node.id for node in row.descendants],
    }


@gated_only
def open_data(row: Listed, left: OpenSession, clock: Clock) -> Json:
    """Return a row of `list`, with what its session still has open."""
    return {
        **listed_data(row, clock),
        "source": left.session.person or None,
        "open": [{**open_item_data(item, clock), "since": since} for item, since in left.items],
        "next_step": next_step(left.recap) or None,
    }


@gated_only
def tasks_data(session: str, lists: Sequence[TaskList]) -> Json:
    """Return a session's tasks as JSON, where `tasks` is its plan: its task list, or else its own checklist."""
    plan = next((found.tasks for found in lists if found.thread in ("", MAIN) and found.tasks), ())
    return {
        "sessionId": session,
        "highWatermark": max((found.watermark for found in lists), default=0),
        "hasTasks": any(found.tasks for found in lists),
        "tasks": [_task(task) for task in plan],
        "checklists": [
            {"agent": None if found.thread == MAIN else found.thread, "tasks": [_task(task) for task in found.tasks]}
            for found in lists
            if found.thread
        ],
    }


@gated_only
def chain_data(chain: Sequence[ChainNode], asked: str, clock: Clock) -> Json:
    line: list[str] = []
    nodes = []
    for node in chain:
        del line[node.depth :]
        nodes.append(
            {
                "id": node.id,
                "parent_session_id": line[-1] if line else None,
                "depth": node.depth,
                "title": node.title if node.state == "shown" else None,
                "headline": node.headline if node.state == "shown" else None,
                "is_current": node.id == asked,
                "is_latest": node.is_latest,
                "is_missing": node.state == "missing",
                "forked_at": timestamp(node.forked_at, clock),
                "first_day": node.first_day or None,
                "last_day": node.last_day or None,
                "messages": node.messages,
            }
        )
        line.append(node.id)
    return {**HEAD, "id": asked, "root": chain[0].id, "sessions": nodes}


@gated_only
def event_data(event: GatedEvent, clock: Clock) -> Json:
    return {
        "kind": event.kind,
        "ts": timestamp(round(event.ts.timestamp() * 1000), clock) if event.ts else None,
        "session_id": event.session_id,
        "span_id": event.span_id,
        "parent_span_id": event.parent_span_id,
        "payload": event.payload,
    }


def _activity(session: Session, clock: Clock) -> Json:
    check = session.last_check
    return {
        **figures_data(session.figures),
        **money_data(session.money, session.figures.spend),
        "models": models_data(session.models),
        "tools": counts_data(session.tools),
        "work": _work(session.work),
        "started_by": session.started_by or None,
        "helper_runs": [{"id": run.id, "date": run.date, **spend_data(run.spend)} for run in session.helpers],
        "yolo": session.is_yolo,
        "sources": session.sources,
        "open": [open_item_data(item, clock) for item in session.open],
        "last_check": check and {"passed": check.passed, "ts": timestamp(check.time, clock)},
        **_outcomes(session.friction, session.extensions),
        **({"recap": session.recap} if session.recap else {}),
        **({"withheld": True} if session.is_withheld else {}),
        "model_fallbacks": fallbacks_data(session.fallbacks, clock),
    }


def _outcomes(friction: Friction, extensions: Extensions) -> Json:
    """Return the friction and the extensions used.

    Skills and slash commands are collected with friction, so they are null when it is.
    """
    named = {"skills": counts_data(extensions.skills), "slash_commands": counts_data(extensions.commands)}
    return {
        "friction": friction_data(friction),
        **(dict.fromkeys(named) if friction.is_partial else named),
        "mcp_servers": counts_data(extensions.mcp_servers),
    }


def _work(work: Work) -> Json:
    return {
        "commits": [commit_data(commit) for commit in work.commits],
        "pull_requests": [pull_data(pull) for pull in work.pull_requests],
        "tasks_completed": work.tasks,
        "files": [{"path": file.path, "added": file.added, "removed": file.removed} for file in work.files],
        "linked_pull_requests": [pull_data(pull) for pull in work.linked_pull_requests],
    }


def _agent(agent: Agent, clock: Clock) -> Json:
    return {
        "id": agent.id,
        "parent": agent.parent,
        "tool_use_id": agent.call or None,
        "run_id": agent.run_id or None,
        "linked_by": agent.linked_by or None,
        "description": agent.description,
        "subagent_type": agent.agent_type,
        "status": agent.status,
        "name": agent.name or None,
        "model": agent.model or None,
        "phase": agent.phase or None,
        "attempt": agent.attempt,
        "start": timestamp(agent.start, clock),
        "end": timestamp(agent.end, clock),
        "duration_ms": agent.duration_ms if agent.start else None,
        "runs": [_run_span(span, clock) for span in agent.spans],
        "retry_of": agent.retry_of or None,
        "is_made_good": agent.is_made_good,
        "has_transcript": agent.has_log,
        "context_tokens": agent.context_tokens or None,
        "tool_calls": agent.tool_calls,
        "tokens": agent.spend.tokens._asdict(),
        "cost_usd": usd(agent.spend) if agent.has_log else None,
        "total_cost_usd": usd(agent.total) if agent.has_log or any(agent.total.tokens) else None,
        **({"prompt": str(agent.prompt)} if agent.prompt else {}),
    }


def _workflow(run: Workflow, agents: Sequence[Agent], clock: Clock) -> Json:
    return {
        "run_id": run.run_id,
        "name": run.name,
        "phases": run.phases,
        "agents": run.agents,
        "status": run.status,
        "runs": [_run_span(span, clock) for span in run.spans],
        "is_made_good": run.is_made_good,
        **spend_data(workflow_spend(run, agents)),
    }


def _run_span(span: RunSpan, clock: Clock) -> Json:
    times = {"start": timestamp(span.start, clock), "end": timestamp(span.end, clock)}
    return {"number": span.number, **times, "status": span.status}


def _task(task: Task) -> Json:
    return {
        "id": task.id,
        "subject": task.subject,
        "description": task.description,
        "status": task.status,
        "blocks": task.blocks,
        "blockedBy": task.blocked_by,
        **({"owner": task.owner} if task.owner else {}),
    }

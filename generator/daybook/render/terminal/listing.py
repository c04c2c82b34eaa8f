"""Formats sessions, fork chains and tasks as lines for a terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from daybook.model.clock import Clock
from daybook.model.headlines import short_id
from daybook.model.reports import ChainNode, Listed, Session
from daybook.model.tasks import TaskList
from daybook.model.text import gated_only
from daybook.model.work import CommitRow
from daybook.render import human, wording
from daybook.render.tool_words import tool_name
from daybook.render.views import list_name, task_groups
from daybook.summary.open_work import OpenSession

_BOXES = {"completed": "[x]", "in_progress": "[>]", "pending": "[ ]"}
_DEEPEST = 30
_FILES = 40


@gated_only
def list_lines(rows: Sequence[Listed], clock: Clock, *, with_chain: bool) -> Iterator[str]:
    """Yield a line for each listed session, followed by its parent and forks if `with_chain` is set."""
    width = min(24, max((len(row.project) for row in rows), default=0))
    id_width = max([8, *(len(id_label(row.node.id)) for row in rows)])
    listed = {row.node.id for row in rows}
    helpers = Counter(row.started_by for row in rows if row.started_by in listed)
    for row in (row for row in rows if row.started_by not in listed):
        fork = f" [fork:{id_label(row.ancestor.id)}]" if row.ancestor else ""
        started = f" [{human.plural(helpers[row.node.id], 'helper run')}]" if helpers[row.node.id] else ""
        when = f"{clock.day(row.start)} {human.time_of_day(row.start, clock)}"
        project = human.brief(row.project, 200)
        project = project if len(project) <= width else "…" + project[1 - width :]
        title = human.brief(row.node.headline, 120)
        prompts = f"{row.prompts:>3} {human.noun(row.prompts, 'prompt'):<7}"
        yield f"{id_label(row.node.id):<{id_width}}  {when}  {project:<{width}}  {prompts}  {title}{fork}{started}"
        if with_chain:
            yield from (f"{'':{id_width}}  {line}" for line in kin_lines(row.ancestor, row.descendants))


@gated_only
def open_lines(rows: Sequence[tuple[Listed, OpenSession]], clock: Clock, *, with_chain: bool) -> Iterator[str]:
    """Yield a heading for each session to pick up, and below it what is open and what comes next."""
    for row, left in rows:
        name, person = id_label(row.node.id), f" ({human.brief(left.session.person, 40)})" * bool(left.session.person)
        yield f"{name}  {human.brief(left.project, 60)}  {human.brief(row.node.headline, 120)}{person}"
        lines = [f"since {since}  {wording.open_words(item, clock=clock)}" for item, since in left.items]
        if step := wording.next_step(left.recap):
            lines.append(f"Next: {step}")
        if with_chain:
            lines += kin_lines(row.ancestor, row.descendants)
        yield from (f"{'':{len(name)}}  {line}" for line in lines)


def kin_lines(parent: ChainNode | None, forks: Sequence[ChainNode]) -> Iterator[str]:
    """Yield a line for a session's parent and for each of its forks."""
    if parent:
        yield f"parent:   {describe_node(parent)}"
    yield from _labelled("forks", map(describe_node, forks))


@gated_only
def show_lines(session: Session, parent: ChainNode | None, forks: Sequence[ChainNode], clock: Clock) -> Iterator[str]:
    """Yield the labelled lines that describe one session in full."""
    figures, work, cost = session.figures, session.work, human.cost(session.figures.spend)
    counts = {"prompt": figures.prompts, "message": figures.messages, "tool call": figures.tool_calls}
    done = {"commit": len(work.commits), "pull request": len(work.pull_requests), "task": len(work.tasks)}
    rows = {
        "session": session.id,
        "title": session.headline,
        "recap": session.recap,
        "project": session.project,
        "branch": session.branch,
        "when": _when(session, clock) if session.start else "",
        "active": human.duration(figures.active_ms),
        "size": _counted(counts),
        "cost": f"{cost} (estimate), {human.compact(figures.spend.tokens.total)} tokens" if cost else "",
        "mode": " > ".join(human.mode(change.mode, session.agent) for change in session.modes),
        "done": _counted({**done, "changed file": len(work.files)}),
        "agents": _counted({"agent": len(session.agents), "workflow": len(session.workflows)}),
        "unknown": wording.unlogged_words(session),
        "helpers": wording.helpers_words(session),
        "run by": session.started_by,
    }
    yield from (f"{name + ':':<10}{human.brief(value, 300)}" for name, value in rows.items() if value)
    for name, values in _details(session, clock).items():
        yield from _labelled(name, (human.brief(value, 300) for value in values))
    yield from kin_lines(parent, forks)


def _details(session: Session, clock: Clock) -> dict[str, list[str]]:
    work, check = session.work, session.last_check
    files = [f"{file.path} (+{file.added:,} -{file.removed:,})" for file in work.files]
    denials = Counter(
        ", ".join([tool_name(one.tool) or "a call", *wording.approval_facts(one, session)])
        for one in session.approvals
        if one.kind == "denied"
    )
    return {
        "open": [wording.open_words(item, clock=clock) for item in session.open],
        "tests": [f"passed {human.moment(check.time, clock)}"] if check and check.passed else [],
        "setbacks": wording.friction_words(session.friction),
        "denied": [line + (f" ×{count:,}" if count > 1 else "") for line, count in denials.items()],
        "pulls": [" ".join([pull.url or pull.label, *wording.pull_words(pull)]) for pull in work.pull_requests],
        "commits": [_commit_line(commit) for commit in work.commits],
        "files": files if len(files) <= _FILES else [*files[:_FILES], f"and {len(files) - _FILES:,} more; see --json"],
    }


def _commit_line(commit: CommitRow) -> str:
    notes = ", ".join(filter(None, (wording.state_words(commit.state), wording.evidence_words(commit))))
    return f"{commit.sha[:7]} {commit.subject or '(no subject logged)'}" + (f" ({notes})" if notes else "")


@gated_only
def chain_lines(chain: Sequence[ChainNode], asked: str, clock: Clock) -> Iterator[str]:
    """Draw a fork chain as a tree, pointing out the session that was asked for, the latest fork and the last active."""
    lines = []
    has_more: list[bool] = []  # whether each level has a later sibling, found by walking up from the last line
    for node in reversed(chain):
        has_more += [False] * (node.depth + 1 - len(has_more))
        del has_more[node.depth + 1 :]
        stem = "".join("│  " if more else "   " for more in has_more[max(1, node.depth - _DEEPEST) : -1])
        twig = ("├─ " if has_more[-1] else "└─ ") if node.depth else ""
        forked = (
            f", forked {clock.day(node.forked_at)} {human.time_of_day(node.forked_at, clock)}" if node.forked_at else ""
        )
        marks = (["this session"] if node.id == asked else []) + wording.chain_marks(node)
        pointer = f"  <- {', '.join(marks)}" if marks else ""
        lines.append(f"{stem}{twig}{describe_node(node, forked)}{pointer}")
        has_more[-1] = True
    return reversed(lines)


@gated_only
def task_lines(session: Session, lists: Sequence[TaskList]) -> Iterator[str]:
    """Yield each task list's heading, and then its tasks with check boxes."""
    for tasks in (found for found in lists if found.tasks):
        done = sum(task.status == "completed" for task in tasks.tasks)
        yield f"{human.brief(list_name(session, tasks), 120)}: {done} of {len(tasks.tasks)} done"
        unfinished = {task.id for task in tasks.tasks if task.status != "completed"}
        for status, group in task_groups(tasks):
            for task in group:
                blockers = [other for other in task.blocked_by if other in unfinished]
                after = f" (blocked by #{', #'.join(blockers)})" if blockers and status != "completed" else ""
                yield f"  {_BOXES[status]} {human.brief(f'#{task.id} {task.subject}{after}', 300)}"


def _labelled(name: str, values: Iterable[str]) -> Iterator[str]:
    """Yield a line for each value, with the name before the first."""
    for at, value in enumerate(values):
        label = "" if at else f"{name}:"
        yield f"{label:<10}{value}"


def _when(session: Session, clock: Clock) -> str:
    span = human.time_span(session.start, session.end, clock)
    return span if len(session.days) > 1 else f"{human.short_date(session.days[0])}, {span}"


def id_label(session: str) -> str:
    """Shorten a session's id to fit a column."""
    return human.brief(short_id(session), 13)


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(human.plural(count, noun) for noun, count in counts.items() if count)


def describe_node(node: ChainNode, more: str = "") -> str:
    """Describe a session of a fork chain in one line. `more` is added after its dates."""
    if node.state == "missing":
        return f"{id_label(node.id)}  (missing)"
    if node.state == "outside":
        return f"{id_label(node.id)}  ({node.first_day or 'no activity'}{more})"
    days = " to ".join(dict.fromkeys((node.first_day, node.last_day)))
    size = f"{human.plural(node.messages, 'message')}, " if node.messages else ""  # a withheld session has no count
    return f"{id_label(node.id)}  {human.brief(node.headline, 80)} ({size}{days}{more})"

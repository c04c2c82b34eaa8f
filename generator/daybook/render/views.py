"""Arranges sessions, agents and tasks for templates: nests them into trees, and picks, sorts and groups them."""

from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from daybook.model.agents import FAILED, Agent, Workflow
from daybook.model.facts import MAIN
from daybook.model.reports import Session
from daybook.model.spend import Spend
from daybook.model.tasks import Task, TaskList
from daybook.model.work import UNMERGED, CommitRow, PullRow, Work
from daybook.render.paths import anchor
from daybook.report.agents.trees import beside_agents, workflow_spend
from daybook.summary.days import Day, Project
from daybook.summary.limits import Limit, Reached, limits_of, times_reached
from daybook.summary.money import Spending, session_spending
from daybook.summary.results import Piece, Results, pull_of
from daybook.summary.slices import Breakdown, Total, whole_slice

DEEPEST = 8
"""Levels below this are listed flat and name their parent: a narrow page has no room to indent them."""


class _Deep(Protocol):
    @property
    def depth(self) -> int: ...


Row = TypeVar("Row", bound=_Deep)


class Branch(NamedTuple, Generic[Row]):
    """An agent or a fork, with the ones nested under it."""

    row: Row
    children: "list[Branch[Row]]"
    under: Row | None = None  # This is its parent, set only when the indentation does not show it.


class RunBranch(NamedTuple):
    """A workflow run, with the agents that it started."""

    run: Workflow
    children: list[Branch[Agent]]


class Tree(NamedTuple):
    """A session's agents, grouped into those of workflows, those started directly and those with no known parent."""

    runs: list[RunBranch]
    direct: list[Branch[Agent]]
    unlinked: list[Branch[Agent]]
    main: Spend  # This, housekeeping and the topmost rows add up to the session's cost.
    housekeeping: Spend
    totals: dict[str, Spend]  # The keys are the workflows' run ids.


def nest(rows: Iterable[Row]) -> list[Branch[Row]]:
    """Turn rows that are listed depth first, each with its depth, into a tree."""
    roots: list[Branch[Row]] = []
    line: list[Branch[Row]] = []
    for row in rows:
        del line[row.depth :]
        branch = Branch(row, [], line[-1].row if len(line) > DEEPEST else None)
        (line[min(len(line), DEEPEST) - 1].children if line else roots).append(branch)
        line.append(branch)
    return roots


def tree(session: Session) -> Tree:
    """Build a session's delegation tree, with the cost of the main thread, of housekeeping and of each workflow."""
    runs = {run.run_id: RunBranch(run, []) for run in session.workflows}
    direct: list[Branch[Agent]] = []
    unlinked: list[Branch[Agent]] = []
    for branch in nest(session.agents):
        run = runs.get(branch.row.run_id)
        (unlinked if branch.row.parent is None else run.children if run else direct).append(branch)
    totals = {run.run_id: workflow_spend(run, session.agents) for run in session.workflows}
    return Tree(list(runs.values()), direct, unlinked, *beside_agents(session), totals)


def is_past_peak(peak: int, delegates: Sequence[Agent | Workflow]) -> bool:
    """Return whether the logs show that fewer than `peak` of these agents or workflows are still running."""
    return bool(delegates) and sum(one.status in ("running", "continues") for one in delegates) < peak


def times_stopped(session: Session) -> list[tuple[Limit, Reached]]:
    """List each time that a plan's limit refused one of a session's calls."""
    reached = times_reached(limits_of([whole_slice(session)])) if session.limits.refusals else []
    return [(limit, one) for limit, one in reached if one.refused_at]


def own_spending(session: Session) -> Spending:
    """Say where a session's money went. One that had to wait for a limit gets no advice on breaks."""
    spending = session_spending(session)
    if not session.limits.refusals:
        return spending
    return spending._replace(savings=[one for one in spending.savings if one.kind != "cache_after_break"])


def leading_pieces(results: Results, count: int) -> list[Piece]:
    """Pick a project's first few pieces of work, and keep a place among them for one that is waiting to be merged."""
    pieces = [piece for group in results.groups for piece in group.pieces]
    waiting = [piece for piece in pieces if piece.state == UNMERGED][:1]
    return pieces[:count] if not waiting or waiting[0] in pieces[:count] else [*pieces[: count - 1], *waiting]


def failures(branches: Iterable[Branch[Agent]]) -> int:
    """Count the agents that failed in these branches, at any depth."""
    return sum((branch.row.status in FAILED) + failures(branch.children) for branch in branches)


def trouble_first(branches: Iterable[Branch[Agent]]) -> list[Branch[Agent]]:
    """Sort the branches that hold a failed agent first."""
    return sorted(branches, key=lambda branch: not failures([branch]))


def day_views(day: Day) -> dict[str, Day]:
    """Return the whole day and, if it has several projects, each project's part of it.

    The keys are the values of the project filter's buttons, and "" is the whole day.
    """
    narrowed = day.projects if len(day.projects) > 1 else ()
    return {"": day} | {anchor("project", one.name): _narrowed(day, one) for one in narrowed}


def _narrowed(day: Day, project: Project) -> Day:
    """Keep a project's figures, models, friction, sessions, concerns and warnings. Limits stay, being an account's."""
    return day._replace(
        total=Total(figures=project.figures),
        projects=[project],
        sessions=project.contributions,
        attention=[concern for concern in day.attention if concern.project == project.name],
        warnings=sorted({warning for session in project.sessions for warning in session.warnings}),
        breakdown=Breakdown(project.models, friction=project.friction),
    )


def shipped_first(sessions: Iterable[Session]) -> list[Session]:
    """Return the sessions that got something done: first those with pull requests, then commits, then tasks."""
    working = (session for session in sessions if not session.work.is_empty)
    return sorted(working, key=lambda one: (not one.work.pull_requests, not one.work.commits, not one.work.tasks))


def commits_by_pull(work: Work) -> dict[PullRow | None, list[CommitRow]]:
    """Put each commit under its pull request, or under None if that is not among those that were opened."""
    found: dict[PullRow | None, list[CommitRow]] = {pull: [] for pull in (*work.pull_requests, None)}
    for commit in work.commits:
        found[pull_of(commit, work.pull_requests)].append(commit)
    return found


def namesake(pull: PullRow | None, commits: Sequence[CommitRow]) -> CommitRow | None:
    """Return a pull request's only commit if that has its title, and so needs no line of its own."""
    return commits[0] if pull and pull.title and [commit.subject for commit in commits] == [pull.title] else None


def chains_once(projects: Iterable[Project]) -> dict[str, Session]:
    """Return a day's cards by session id, without the fork chain of any that an earlier card's chain shows."""
    cards, drawn = {}, set[str]()
    for card in (card for project in projects for card in project.sessions if not card.is_housekeeping):
        cards[card.id] = card._replace(kin=card.kin._replace(chain=())) if card.id in drawn else card
        drawn.update(node.id for node in cards[card.id].kin.chain)
    return cards


def gist(session: Session) -> str:
    """Return a summary of the work of a session that has no title or prompt, or else "".

    Templates copied from 0.1.0 call this, because they head a card with its title and not its headline.
    """
    return "" if session.stored_title or session.prompt else session.clues.gist


def task_groups(tasks: TaskList) -> list[tuple[str, list[Task]]]:
    """Group tasks by status: in progress, then pending, then completed."""
    groups = (
        (status, [t for t in tasks.tasks if t.status == status]) for status in ("in_progress", "pending", "completed")
    )
    return [group for group in groups if group[1]]


def list_name(session: Session, tasks: TaskList) -> str:
    """Return the heading of a task list, which names the agent if it is an agent's checklist."""
    if not tasks.thread:
        return "Tasks"
    if tasks.thread == MAIN:
        return "Checklist"
    owner = next((agent for agent in session.agents if agent.id == tasks.thread), Agent(tasks.thread))
    return f"Checklist of {owner.label}"


def task_statuses(tasks: TaskList) -> dict[str, str]:
    return {task.id: task.status for task in tasks.tasks}

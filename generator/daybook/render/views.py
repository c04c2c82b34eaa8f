"""Nests depth-first rows into branches: the delegation tree and the fork chain."""

from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from daybook.model.agents import FAILED, Agent, Workflow
from daybook.model.facts import MAIN
from daybook.model.reports import Session
from daybook.model.spend import Spend
from daybook.model.tasks import Task, TaskList
from daybook.render.paths import anchor
from daybook.report.agents.trees import beside_agents, workflow_spend
from daybook.summary.days import Day, Project, day_of

DEEPEST = 8
"""Levels below this are listed flat and name their parent: a narrow page has no room to indent them."""


class _Deep(Protocol):
    @property
    def depth(self) -> int: ...


Row = TypeVar("Row", bound=_Deep)


class Branch(NamedTuple, Generic[Row]):
    row: Row
    children: "list[Branch[Row]]"
    under: Row | None = None  # its parent, when the indentation does not show it


class RunBranch(NamedTuple):
    run: Workflow
    children: list[Branch[Agent]]


class Tree(NamedTuple):
    runs: list[RunBranch]
    direct: list[Branch[Agent]]
    unlinked: list[Branch[Agent]]
    main: Spend  # with housekeeping and the topmost rows, it adds up to the session
    housekeeping: Spend
    totals: dict[str, Spend]  # by workflow


def nest(rows: Iterable[Row]) -> list[Branch[Row]]:
    roots: list[Branch[Row]] = []
    line: list[Branch[Row]] = []
    for row in rows:
        del line[row.depth :]
        branch = Branch(row, [], line[-1].row if len(line) > DEEPEST else None)
        (line[min(len(line), DEEPEST) - 1].children if line else roots).append(branch)
        line.append(branch)
    return roots


def tree(session: Session) -> Tree:
    runs = {run.run_id: RunBranch(run, []) for run in session.workflows}
    direct: list[Branch[Agent]] = []
    unlinked: list[Branch[Agent]] = []
    for branch in nest(session.agents):
        run = runs.get(branch.row.run_id)
        (unlinked if branch.row.parent is None else run.children if run else direct).append(branch)
    totals = {run.run_id: workflow_spend(run, session.agents) for run in session.workflows}
    return Tree(list(runs.values()), direct, unlinked, *beside_agents(session), totals)


def is_past_peak(peak: int, delegates: Sequence[Agent | Workflow]) -> bool:
    """Whether the logs show that so many are no longer pending."""
    return bool(delegates) and sum(one.status in ("running", "continues") for one in delegates) < peak


def failures(branches: Iterable[Branch[Agent]]) -> int:
    """At any depth."""
    return sum((branch.row.status in FAILED) + failures(branch.children) for branch in branches)


def trouble_first(branches: Iterable[Branch[Agent]]) -> list[Branch[Agent]]:
    return sorted(branches, key=lambda branch: not failures([branch]))


def day_views(day: Day) -> dict[str, Day]:
    """By the value of the filter's button, which is empty for the whole day."""
    narrowed = day.projects if len(day.projects) > 1 else ()
    return {"": day} | {anchor("project", one.name): _narrowed(day, one) for one in narrowed}


def _narrowed(day: Day, project: Project) -> Day:
    own = day_of(day.date, project.sessions)
    return own._replace(
        total=own.total._replace(figures=project.figures, models=project.models), sessions=project.contributions
    )


def shipped_first(sessions: Iterable[Session]) -> list[Session]:
    """Those that got something done: with pull requests, then with commits, then with tasks, then the rest."""
    working = (session for session in sessions if not session.work.is_empty)
    return sorted(working, key=lambda one: (not one.work.pull_requests, not one.work.commits, not one.work.tasks))


def chains_once(projects: Iterable[Project]) -> dict[str, Session]:
    """A day's cards by id. A card has no chain if an earlier card's chain shows its session."""
    cards, drawn = {}, set[str]()
    for card in (card for project in projects for card in project.sessions if not card.is_housekeeping):
        cards[card.id] = card._replace(kin=card.kin._replace(chain=())) if card.id in drawn else card
        drawn.update(node.id for node in cards[card.id].kin.chain)
    return cards


def gist(session: Session) -> str:
    """For templates copied from 0.1.0, which head a card by its title and not its headline."""
    return "" if session.stored_title or session.prompt else session.clues.gist


def task_groups(tasks: TaskList) -> list[tuple[str, list[Task]]]:
    """By status, with what is in progress first."""
    groups = (
        (status, [t for t in tasks.tasks if t.status == status]) for status in ("in_progress", "pending", "completed")
    )
    return [group for group in groups if group[1]]


def list_name(session: Session, tasks: TaskList) -> str:
    if not tasks.thread:
        return "Tasks"
    if tasks.thread == MAIN:
        return "Checklist"
    owner = next((agent for agent in session.agents if agent.id == tasks.thread), Agent(tasks.thread))
    return f"Checklist of {owner.label}"


def task_statuses(tasks: TaskList) -> dict[str, str]:
    return {task.id: task.status for task in tasks.tasks}

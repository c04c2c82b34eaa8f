"""Nests depth-first rows into branches: the delegation tree and the fork chain."""

from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from daybook.model.agents import FAILED, Agent, Workflow
from daybook.model.reports import Session
from daybook.model.spend import Spend
from daybook.report.trees import beside_agents, workflow_spend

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

"""Builds the delegation tree as it stood on a day, with each agent's figures for that day."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TypeVar

from daybook.model.agents import Agent, Workflow
from daybook.model.facts import MAIN
from daybook.model.reports import Session
from daybook.model.spend import Spend, by_name, total_spend
from daybook.report.agents.delegation import Delegation
from daybook.report.agents.runs import on_day, recovered, with_retries_counted
from daybook.report.cost.usage import ThreadUsage, UsageByDay
from daybook.report.history import History

_MAIN_TYPE, _HOUSEKEEPING_TYPE = "main session", "housekeeping"
Delegate = TypeVar("Delegate", Agent, Workflow)


def arranged(agents: Sequence[Agent]) -> list[Agent]:
    """Order agents depth first, and give each its depth and its total spend with its descendants.

    Agents with no known parent, and their descendants, come last.
    """
    children = defaultdict(list)
    for agent in with_retries_counted(agents):
        children[agent.parent].append(agent)
    rows = []
    stack = [(agent, 0) for agent in reversed(children.pop(MAIN, []) + children.pop(None, []))]
    while stack:
        agent, depth = stack.pop()
        rows.append(agent._replace(depth=depth))
        stack += [(child, depth + 1) for child in reversed(children[agent.id])]
    totals: dict[str, Spend] = {}
    for row in reversed(rows):
        totals[row.id] = total_spend([row.spend, *(totals[child.id] for child in children[row.id])])
    return [row._replace(total=totals[row.id]) for row in rows]


def beside_agents(session: Session) -> tuple[Spend, Spend]:
    """Return what the main thread and housekeeping spent. Older cards have these only among their agent types."""
    if session.main_spend is not None and session.housekeeping_spend is not None:
        return session.main_spend, session.housekeeping_spend
    types = {spend.name: spend._replace(name="") for spend in session.agent_types}
    return types.get(_MAIN_TYPE, Spend()), types.get(_HOUSEKEEPING_TYPE, Spend())


def workflow_spend(run: Workflow, agents: Iterable[Agent]) -> Spend:
    """Add up what a workflow's agents and their descendants spent."""
    members = {agent.id: agent for agent in agents if agent.run_id == run.run_id}
    return total_spend(agent.total for agent in members.values() if agent.parent not in members)


class Trees:
    """Gives a session's agents, its workflows and their spend for any one of its days."""

    def __init__(
        self, history: History, delegation: Delegation, usages: UsageByDay, shown_days: Collection[str]
    ) -> None:
        self.delegation, self.usages, self.clock = delegation, usages, history.clock
        self._order = {agent: place for place, agent in enumerate(delegation.agents)}
        self._active: dict[str, set[str]] = {day: set(threads) for day, threads in history.tallies.items()}
        self._run_days = {run.run_id: self._day_of(run.start, history) for run in delegation.workflows}
        for agent in delegation.agents.values():
            if agent.call or not agent.has_log:
                day = self.clock.day(agent.start) if agent.start else self._run_days.get(agent.run_id, "")
                self._active.get(day, set()).add(agent.id)
            for span in agent.spans:  # A resume, or the notice of an end, may come on a day on which it wrote nothing.
                for time in filter(None, (span.end, span.start if span.number > 1 else 0)):
                    self._active.get(self.clock.day(time), set()).add(agent.id)
        self._shown = {agent for day in shown_days for agent in self._active.get(day, ())}

    def _day_of(self, time: int, history: History) -> str:
        return self.clock.day(time) if time else next(reversed(history.tallies), "")

    def agents(self, day: str) -> list[Agent]:
        """List the agents that were active on the day, with their ancestors, depth first."""
        known = self.delegation.agents
        wanted: set[str] = set()
        for name in self._active[day]:
            while name in known and name not in wanted:
                wanted.add(name)
                name = known[name].parent or ""
        return arranged([self._on(known[name], day) for name in sorted(wanted, key=self._order.__getitem__)])

    def _on(self, agent: Agent, day: str) -> Agent:
        if agent.id not in self._shown:  # It is only an ancestor, which ran outside the report's days.
            return Agent(agent.id, agent.parent, linked_by=agent.linked_by, call=agent.call)
        if not agent.has_log:  # What its parent was told of it belongs to the day on which it ended.
            told = agent if self.clock.day(agent.end) == day else agent._replace(tool_calls=0, context_tokens=0)
            return self._as_of(told, day)
        used = self.usages[day].get(agent.id) or ThreadUsage()
        return self._as_of(agent, day)._replace(
            model=used.models[0].name if used.models else agent.model,
            tool_calls=used.tools.total(),
            spend=total_spend(used.models),
        )

    def workflows(self, day: str, agents: Iterable[Agent]) -> list[Workflow]:
        """List the workflows that began, ended or had one of these agents on the day."""
        members = defaultdict(list)
        for agent in agents:
            members[agent.run_id].append(agent.id)
        runs = []
        for run in self.delegation.workflows:
            days = {self.clock.day(time) for span in run.spans for time in (span.start, span.end) if time}
            if members[run.run_id] or self._run_days[run.run_id] == day or day in days:
                runs.append(self._as_of(run, day)._replace(agents=members[run.run_id]))
        return runs

    def _as_of(self, whole: Delegate, day: str) -> Delegate:
        """Return an agent or a workflow with the times and the status that it had at the end of the day."""
        spans = on_day(whole.spans, day, self.clock)
        last = spans[-1]
        return whole._replace(
            status=last.status,
            start=spans[0].start,
            end=last.end,
            runs=spans if last.number > 1 else (),
            is_made_good=recovered(whole.spans, last),
        )

    def main_spend(self, day: str) -> Spend:
        return total_spend((self.usages[day].get(MAIN) or ThreadUsage()).models)

    def housekeeping_spend(self, day: str) -> Spend:
        """Return the day's spend in threads that are neither the main one nor an agent in the tree."""
        housekeepers = self.usages[day].keys() - self.delegation.agents.keys() - {MAIN}
        return total_spend(spend for thread in housekeepers for spend in self.usages[day][thread].models)

    def agent_types(self, day: str) -> list[Spend]:
        """Add up the day's spend by type of agent."""
        return by_name(
            spend._replace(name=self._type_of(thread))
            for thread, used in self.usages[day].items()
            for spend in used.models
        )

    def _type_of(self, thread: str) -> str:
        if agent := self.delegation.agents.get(thread):
            return agent.agent_type or "unknown agent"
        return _MAIN_TYPE if thread == MAIN else _HOUSEKEEPING_TYPE

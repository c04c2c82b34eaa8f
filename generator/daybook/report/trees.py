"""The delegation tree as it stood on a day, with each agent's figures for that day."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from daybook.model.agents import Agent, Workflow
from daybook.model.facts import MAIN
from daybook.model.spend import Spend
from daybook.report.delegation import Delegation
from daybook.report.history import History
from daybook.report.sums import by_name, total_spend
from daybook.report.usage import ThreadUsage, UsageByDay


def arranged(agents: Sequence[Agent]) -> list[Agent]:
    """Depth first, with depths and totals. The unlinked ones and their descendants come last."""
    children = defaultdict(list)
    for agent in agents:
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


class Trees:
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
            if agent.end:  # the notice of its end may come on a day on which it wrote nothing
                self._active.get(self.clock.day(agent.end), set()).add(agent.id)
        self._shown = {agent for day in shown_days for agent in self._active.get(day, ())}

    def _day_of(self, time: int, history: History) -> str:
        return self.clock.day(time) if time else next(reversed(history.tallies), "")

    def agents(self, day: str) -> list[Agent]:
        known = self.delegation.agents
        wanted: set[str] = set()
        for name in self._active[day]:
            while name in known and name not in wanted:
                wanted.add(name)
                name = known[name].parent or ""
        return arranged([self._on(known[name], day) for name in sorted(wanted, key=self._order.__getitem__)])

    def _on(self, agent: Agent, day: str) -> Agent:
        if agent.id not in self._shown:  # only an ancestor, which ran outside the report's days
            return Agent(agent.id, agent.parent, linked_by=agent.linked_by, call=agent.call)
        used = self.usages[day].get(agent.id) or ThreadUsage()
        status, end = self._as_of(agent.status, agent.end, day)
        return agent._replace(
            status=status,
            end=end,
            model=used.models[0].name if used.models else agent.model,
            tool_calls=used.tools.total(),
            spend=total_spend(used.models),
        )

    def workflows(self, day: str, agents: Iterable[Agent]) -> list[Workflow]:
        members = defaultdict(list)
        for agent in agents:
            members[agent.run_id].append(agent.id)
        runs = []
        for run in self.delegation.workflows:
            if members[run.run_id] or self._run_days[run.run_id] == day or (run.end and self.clock.day(run.end) == day):
                status, end = self._as_of(run.status, run.end, day)
                runs.append(run._replace(status=status, end=end, agents=members[run.run_id]))
        return runs

    def _as_of(self, status: str, end: int, day: str) -> tuple[str, int]:
        """What ended after `day` was still going at its close."""
        close = self.clock.end_of(day)
        return (status, end) if end < close else ("continues", close - 1)

    def agent_types(self, day: str) -> list[Spend]:
        return by_name(
            spend._replace(name=self._type_of(thread))
            for thread, used in self.usages[day].items()
            for spend in used.models
        )

    def _type_of(self, thread: str) -> str:
        if agent := self.delegation.agents.get(thread):
            return agent.agent_type or "unknown agent"
        return "main session" if thread == MAIN else "housekeeping"

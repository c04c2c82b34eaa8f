"""The delegation tree as it stood over some days, with each agent's figures for those days."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from daybook.model.facts import MAIN
from daybook.model.reports import Agent, Spend, Workflow
from daybook.report.delegation import Delegation
from daybook.report.history import History
from daybook.report.sums import by_name, total_spend
from daybook.report.usage import UsageByDay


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
        self._shown = {agent for day in shown_days for agent in self._active[day]}

    def _day_of(self, time: int, history: History) -> str:
        return self.clock.day(time) if time else next(reversed(history.tallies), "")

    def agents(self, days: Sequence[str]) -> list[Agent]:
        """Depth first, with the unlinked ones and their descendants last."""
        known = self.delegation.agents
        wanted: set[str] = set()
        for name in (name for day in days for name in self._active[day]):
            while name in known and name not in wanted:
                wanted.add(name)
                name = known[name].parent or ""
        children = defaultdict(list)
        for name in sorted(wanted, key=self._order.__getitem__):
            children[known[name].parent].append(name)
        rows = []
        stack = [(name, 0) for name in reversed(children[MAIN] + children[None])]
        while stack:
            name, depth = stack.pop()
            rows.append(self._over(known[name], days)._replace(depth=depth))
            stack += [(child, depth + 1) for child in reversed(children[name])]
        totals: dict[str, Spend] = {}
        for row in reversed(rows):
            totals[row.id] = total_spend([row.spend, *(totals[child] for child in children[row.id])])
        return [row._replace(total=totals[row.id]) for row in rows]

    def _over(self, agent: Agent, days: Sequence[str]) -> Agent:
        if agent.id not in self._shown:  # only an ancestor, which ran outside the report's days
            return Agent(agent.id, agent.parent, linked_by=agent.linked_by, call=agent.call)
        usages = [self.usages[day][agent.id] for day in days if agent.id in self.usages[day]]
        models = by_name(spend for used in usages for spend in used.models)
        status, end = self._as_of(agent.status, agent.end, days[-1])
        return agent._replace(
            status=status,
            end=end,
            model=models[0].name if models else agent.model,
            tool_calls=sum(used.tools.total() for used in usages),
            spend=total_spend(models),
        )

    def workflows(self, days: Sequence[str], agents: Iterable[Agent]) -> list[Workflow]:
        members = defaultdict(list)
        for agent in agents:
            members[agent.run_id].append(agent.id)
        runs = []
        for run in self.delegation.workflows:
            if (
                members[run.run_id]
                or self._run_days[run.run_id] in days
                or (run.end and self.clock.day(run.end) in days)
            ):
                status, end = self._as_of(run.status, run.end, days[-1])
                runs.append(run._replace(status=status, end=end, agents=members[run.run_id]))
        return runs

    def _as_of(self, status: str, end: int, day: str) -> tuple[str, int]:
        """What ended after `day` was still going at its close."""
        close = self.clock.end_of(day)
        return (status, end) if end < close else ("continues", close - 1)

    def agent_types(self, days: Sequence[str]) -> list[Spend]:
        return by_name(
            spend._replace(name=self._type_of(thread))
            for day in days
            for thread, used in self.usages[day].items()
            for spend in used.models
        )

    def _type_of(self, thread: str) -> str:
        if agent := self.delegation.agents.get(thread):
            return agent.agent_type or "unknown agent"
        return "main session" if thread == MAIN else "housekeeping"

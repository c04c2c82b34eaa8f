"""Reports on one session, day by day, from its facts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress

from daybook.model import facts as f
from daybook.model.files import TASK, TODOS
from daybook.model.keys import file_key
from daybook.model.reports import Approval, Figures, Session
from daybook.report.delegation import delegation_of
from daybook.report.history import History
from daybook.report.modes import Modes
from daybook.report.prices import Prices
from daybook.report.sums import active_spans, by_name, total_spend, union_ms
from daybook.report.tasks import TaskHistory
from daybook.report.trees import Trees
from daybook.report.usage import usage_by_day
from daybook.report.work import WorkHistory


class SessionReport:
    def __init__(self, history: History, days: Sequence[str], prices: Prices, labels: Mapping[str, str]) -> None:
        """`days` are those that the report may speak of."""
        self.history, self.days = history, days
        self.delegation = delegation_of(history)
        self._usage = usage_by_day(history, prices)
        self._trees = Trees(history, self.delegation, self._usage, self.days)
        self._tasks, self._modes = TaskHistory(history), Modes(history)
        self._sources = sorted({labels[stored.home] for stored in history.files} - {""})
        self._decisions = history.by_day(lambda facts: facts.decisions)
        self._marks = history.by_day(lambda facts: facts.marks)
        self._work = WorkHistory(history)

    def without_days(self) -> Session:
        """A fork that has not been used yet, say."""
        return Session(self.history.id, (), 0, 0, self.history.title, task_lists=self._tasks.present)

    def on(self, day: str) -> Session:
        """Without the project's name and the chain, which depend on the other sessions of a report."""
        history, days = self.history, [day]
        tallies, usages = history.over(days), self._usage[day].values()
        active = active_spans(time for tally in tallies for time in tally.times)
        models = by_name(spend for used in usages for spend in used.models)
        tools: Counter[str] = Counter()
        for used in usages:
            tools.update(used.tools)
        approvals = self._approvals(day)
        kinds = Counter(approval.kind for approval in approvals)
        figures = Figures(
            *history.messages(days),
            sum(tally.having(f.PROMPT) for tally in tallies),
            tools.total(),
            kinds["denied"],
            union_ms(active),
            total_spend(models),
        )
        agents, place = self._trees.agents(day), history.place(days)
        return Session(
            history.id,
            days,
            *history.span(days),
            stored_title=history.title,
            prompt=history.first_prompt(days),
            sources=self._sources,
            branch=place.branch,
            version=place.version,
            figures=figures,
            active=active,
            models=models,
            agent_types=self._trees.agent_types(day),
            tools=sorted(tools.items(), key=lambda tool: (-tool[1], tool[0])),
            work=self._work.on(day)._replace(tasks=self._tasks.completed[day]),
            agents=agents,
            workflows=self._trees.workflows(day, agents),
            main_spend=self._trees.main_spend(day),
            housekeeping_spend=self._trees.housekeeping_spend(day),
            modes=self._modes.changes(days),
            is_yolo=self._modes.is_yolo(days),
            pending_agents=self._most("pending_agents", day),
            pending_workflows=self._most("pending_workflows", day),
            approvals=approvals,
            other_approvals=max(0, sum(used.ran for used in usages) - kinds["approved"] - kinds["edited"]),
            task_lists=self._tasks.at_end_of(day),
            is_housekeeping=not (figures.assistant_messages or agents or history.typed_prose(days)),
            skipped_lines=history.skipped_lines,
            warnings=history.warnings,
        )

    def keys(self, day: str) -> set[int]:
        """Of the day's own records and, on the last day, of the task files that speak for it."""
        history = self.history
        keys = set[int]()
        for log in history.logs:
            keys.update(compress(log.facts.records.column("key"), map(day.__eq__, log.days)))
        if day == next(reversed(history.tallies)):
            keys.update(file_key(stored.file.name) for stored in history.files if stored.file.kind in (TASK, TODOS))
        return keys

    def _approvals(self, day: str) -> list[Approval]:
        approvals = {}
        for found in self._decisions[day]:
            decision = found.fact
            approvals[decision.call or found.record] = Approval(
                decision.kind, found.time, decision.call, decision.tool, decision.reason, found.thread, decision.by
            )
        return list(approvals.values())

    def _most(self, kind: str, day: str) -> int:
        return max((mark.fact.size for mark in self._marks[day] if mark.fact.kind == kind), default=0)

"""Reports on one session: a card for each day, and the whole for its own page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from daybook.model import facts as f
from daybook.model.reports import (
    Approval,
    CommitRow,
    Figures,
    FileRow,
    Kin,
    PromptLine,
    PullRow,
    Session,
    Work,
)
from daybook.report.delegation import delegation_of
from daybook.report.history import History
from daybook.report.modes import Modes
from daybook.report.prices import Prices
from daybook.report.projects import relative_path
from daybook.report.sums import active_spans, by_name, total_spend, total_work, union_ms
from daybook.report.tasks import TaskHistory
from daybook.report.trees import Trees
from daybook.report.usage import usage_by_day


class SessionScope(NamedTuple):
    """What a session's report takes from the report around it."""

    session: str
    projects: Mapping[str, str]  # its name on each of the days that may be shown, in order
    kin: Kin


class SessionReport:
    def __init__(self, history: History, scope: SessionScope, prices: Prices, labels: Mapping[str, str]) -> None:
        self.history, self.scope = history, scope
        self.days = list(scope.projects)
        self.delegation = delegation_of(history)
        self._usage = usage_by_day(history, prices)
        self._trees = Trees(history, self.delegation, self._usage, self.days)
        self._tasks, self._modes = TaskHistory(history), Modes(history)
        self._sources = sorted({labels[stored.home] for stored in history.files} - {""})
        self._decisions = history.by_day(lambda facts: facts.decisions)
        self._marks = history.by_day(lambda facts: facts.marks)
        self._commits = history.by_day(lambda facts: facts.commits)
        self._pulls = history.by_day(lambda facts: facts.pull_requests)
        self._changes = history.by_day(lambda facts: facts.file_changes)

    def cards(self) -> list[Session]:
        return [self.over([day]) for day in self.days]

    def whole(self) -> Session:
        if self.days:
            return self.over(self.days)
        history = self.history  # a fork that has not been used yet, say
        return Session(history.id, (), 0, 0, history.title, kin=self.scope.kin, task_lists=self._tasks.present)

    def over(self, days: Sequence[str]) -> Session:
        history = self.history
        tallies = history.over(days)
        usages = [used for day in days for used in self._usage[day].values()]
        active = [s for day in days for s in active_spans(t for tally in history.over([day]) for t in tally.times)]
        models = by_name(spend for used in usages for spend in used.models)
        tools: Counter[str] = Counter()
        for used in usages:
            tools.update(used.tools)
        approvals = self._approvals(days)
        kinds = Counter(approval.kind for approval in approvals)
        figures = Figures(
            *history.messages(days),
            sum(tally.having(f.PROMPT) for tally in tallies),
            tools.total(),
            kinds["denied"],
            union_ms(active),
            total_spend(models),
        )
        agents, place = self._trees.agents(days), history.place(days)
        is_idle = not (figures.assistant_messages or agents or history.typed_prose(days))
        return Session(
            history.id,
            days,
            *history.span(days),
            stored_title=history.title,
            prompt=PromptLine(history.first_prompt(days)),
            project=Counter(self.scope.projects[day] for day in days).most_common(1)[0][0],
            sources=self._sources,
            branch=place.branch,
            version=place.version,
            figures=figures,
            active=active,
            models=models,
            agent_types=self._trees.agent_types(days),
            tools=sorted(tools.items(), key=lambda tool: (-tool[1], tool[0])),
            work=total_work([self._work(day) for day in days]),
            agents=agents,
            workflows=self._trees.workflows(days, agents),
            modes=self._modes.changes(days),
            is_yolo=self._modes.is_yolo(days),
            pending_agents=self._most("pending_agents", days),
            pending_workflows=self._most("pending_workflows", days),
            approvals=approvals,
            other_approvals=max(0, sum(used.ran for used in usages) - kinds["approved"] - kinds["edited"]),
            task_lists=self._tasks.at_end_of(days[-1]),
            kin=self.scope.kin,
            is_housekeeping=is_idle,
            skipped_lines=history.skipped_lines,
            warnings=history.warnings,
        )

    def _approvals(self, days: Sequence[str]) -> list[Approval]:
        approvals = {}
        for found in (found for day in days for found in self._decisions[day]):
            _, kind, call, tool, reason = found.fact
            approvals[call or found.record] = Approval(kind, found.time, call, tool, reason, found.thread)
        return list(approvals.values())

    def _most(self, kind: str, days: Sequence[str]) -> int:
        return max((m.fact.size for day in days for m in self._marks[day] if m.fact.kind == kind), default=0)

    def _work(self, day: str) -> Work:
        project = self.history.project([day])
        changes = (found.fact for found in self._changes[day])
        return Work(
            [CommitRow(*found.fact[1:]) for found in self._commits[day]],
            [PullRow(*found.fact[1:]) for found in self._pulls[day]],
            self._tasks.completed[day],
            [FileRow(relative_path(change.path, project), change.added, change.removed) for change in changes],
        )

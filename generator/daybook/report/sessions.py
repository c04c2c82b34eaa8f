"""Reports on one session, day by day, from its facts."""

from collections.abc import Mapping, Sequence

from daybook.model import facts as f
from daybook.model.active_time import active_spans, union_ms
from daybook.model.combining import total_counts
from daybook.model.files import TASK, TODOS
from daybook.model.keys import file_key
from daybook.model.money import total_money
from daybook.model.outcomes import COMPACTION, Moment
from daybook.model.places import Location, Placement
from daybook.model.reports import Approval, Figures, Session
from daybook.model.spend import by_name, total_spend
from daybook.report.agents.delegation import delegation_of
from daybook.report.agents.trees import Trees
from daybook.report.cost.context import thinned
from daybook.report.cost.prices import Prices
from daybook.report.cost.purposes import Purposes
from daybook.report.cost.usage import usage_by_day
from daybook.report.history import Dated, History
from daybook.report.limits import LimitHistory
from daybook.report.modes import Modes
from daybook.report.projects.locations import Locations
from daybook.report.projects.portions import Division
from daybook.report.relations import UNRELATED, Related
from daybook.report.work.changes import WorkHistory
from daybook.report.work.friction import extensions_of, friction_of
from daybook.report.work.headlines import ClueFinder, is_review
from daybook.report.work.open_items import OpenItems, unlanded
from daybook.report.work.tasks import TaskHistory


class SessionReport:
    """Builds the card of each of a session's days."""

    def __init__(
        self,
        history: History,
        days: Sequence[str],
        prices: Prices,
        labels: Mapping[str, str],
        related: Related = UNRELATED,
    ) -> None:
        """Prepare to report on a session. `days` are the days that the report may mention."""
        self.history, self.days = history, days
        self.delegation = delegation_of(history)
        self.locations, self._related = Locations(history), related
        self.work = WorkHistory(history, self.locations, related.pulls)
        self.purposes = Purposes(history, self.locations, self.work)
        self._usage, self._contexts = usage_by_day(history, prices, self.purposes)
        self._trees = Trees(history, self.delegation, self._usage, self.days)
        self._tasks, self._modes = TaskHistory(history), Modes(history)
        self._sources = sorted({labels[stored.home] for stored in history.files} - {""})
        self._decisions = history.by_day(lambda facts: facts.decisions)
        self._marks = history.by_day(lambda facts: facts.marks)
        self._incidents = history.by_day(lambda facts: facts.incidents)
        self._recaps = history.by_day(lambda facts: [recap for recap in facts.recaps if recap.kind == "recap"])
        self._commits = history.by_day(lambda facts: facts.commits)
        self._limits = LimitHistory(history, self._contexts.costs)
        self._open = OpenItems(history, related.cleared)
        self._clues = None if history.title else ClueFinder(history, self.work, self._tasks)

    def without_days(self) -> Session:
        """Return the card of a session that has no active day, such as a fork that has not been used yet."""
        return Session(
            self.history.id, (), 0, 0, self.history.title, task_lists=self._tasks.present, agent=self.history.reader
        )

    def on(self, day: str) -> Session:
        """Return one day's card, without its projects and chain, which depend on the report's other sessions."""
        history, days = self.history, [day]
        tallies, usages = history.over(days), self._usage[day].values()
        active = active_spans(time for tally in tallies for time in tally.times)
        models = by_name(spend for used in usages for spend in used.models)
        tools = total_counts(pair for used in usages for pair in used.tools.items())
        approvals = self._approvals(day)
        kinds = [approval.kind for approval in approvals]
        figures = Figures(
            *history.messages(days),
            sum(tally.having(f.PROMPT) for tally in tallies),
            sum(count for _, count in tools),
            kinds.count("denied"),
            union_ms(active),
            total_spend(models),
        )
        agents, place = self._trees.agents(day), history.place(days)
        card = Session(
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
            money=total_money(money for used in usages for _, money in used.money_by_place),
            agent_types=self._trees.agent_types(day),
            tools=tools,
            work=self.work.on(day)._replace(tasks=self._tasks.completed[day]),
            agents=agents,
            workflows=self._trees.workflows(day, agents),
            main_spend=self._trees.main_spend(day),
            housekeeping_spend=self._trees.housekeeping_spend(day),
            modes=self._modes.changes(days),
            is_yolo=self._modes.is_yolo(days),
            pending_agents=self._peak("pending_agents", day),
            pending_workflows=self._peak("pending_workflows", day),
            approvals=approvals,
            other_approvals=max(0, sum(used.ran for used in usages) - kinds.count("approved") - kinds.count("edited")),
            task_lists=self._tasks.at_end_of(day),
            is_housekeeping=not (figures.assistant_messages or agents or history.typed_prose(days)),
            is_review=is_review(history, day),
            skipped_lines=history.skipped_lines,
            warnings=history.warnings,
            agent=history.reader,
        )
        return self._with_outcomes(card, day)

    def _with_outcomes(self, card: Session, day: str) -> Session:
        """Add to a card how the day went and what it left open."""
        incidents, rebuilds = [found.fact for found in self._incidents[day]], self._contexts.rebuilds[day]
        card = card._replace(
            clues=self._clues.on(day) if self._clues else card.clues,
            recap=self._recaps[day][-1].fact.text if self._recaps[day] else "",
            last_check=self._open.last_check(day),
            friction=friction_of(incidents, rebuilds, is_partial=self.history.lacks("incidents", day)),
            extensions=extensions_of(incidents, card.tools),
            context=thinned(self._contexts.sizes[day]),
            moments=self._moments(day),
            limits=self._limits.on(day),
            fallbacks=self._limits.fallbacks(day),
        )
        return card._replace(open=[*self._open.of(card), *unlanded(self.work, self.purposes.uncommitted, day)])

    def _moments(self, day: str) -> list[Moment]:
        """List the prompts, commits, compactions and cache rebuilds to mark on the day's context chart."""
        main = self.history.tallies[day].get(f.MAIN)
        compactions = (i for i in self._incidents[day] if i.fact.kind == COMPACTION and i.thread == f.MAIN)
        times = {
            "prompt": main.prompt_times if main else (),
            "commit": [found.time for found in self._commits[day] if not found.fact.amends],
            "compaction": [found.time for found in compactions],
            "rebuild": [rebuild.time for rebuild in self._contexts.rebuilds[day] if rebuild.is_main],
        }
        return sorted(Moment(time, kind) for kind, found in times.items() for time in found)

    def divided(self, day: str, places: Mapping[Location, Placement]) -> Division:
        """Divide the day's messages, spend and work among the checkouts and branches that they belong to."""
        denied_at = [found.place for found in self._last_decisions(day) if found.fact.kind == "denied"]
        # Git speaks of the present, but a report from the logs alone says nothing of days after its range.
        pulls = () if self.locations.findings.is_asked else self.work.pulls
        later = {pull.row.identity for pull in pulls if self.history.clock.day(pull.time) > max([day, *self.days])}
        division = Division(self.locations, places, self.purposes, self._related, later)
        division.add_records(self.history, day)
        division.add_usage(self._usage[day].values(), denied_at)
        division.add_work(self.work, day)
        return division

    def task_file_keys(self, day: str) -> set[int]:
        """Return the task files' keys on the last day only, since they hold the final state."""
        files = self.history.files if day == next(reversed(self.history.tallies)) else ()
        return {file_key(stored.file.name) for stored in files if stored.file.kind in (TASK, TODOS)}

    def _last_decisions(self, day: str) -> list[Dated[f.Decision]]:
        """Return the day's last decision on each tool call, since two records may report the same denial."""
        return list({found.fact.call or found.record: found for found in self._decisions[day]}.values())

    def _approvals(self, day: str) -> list[Approval]:
        return [
            Approval(decision.kind, time, decision.call, decision.tool, decision.reason, thread, decision.by)
            for decision, _, time, thread, *_ in self._last_decisions(day)
        ]

    def _peak(self, kind: str, day: str) -> int:
        """Return the most agents or workflows, as `kind` says, that were pending at once on the day."""
        return max((mark.fact.size for mark in self._marks[day] if mark.fact.kind == kind), default=0)

"""Finds what a session left open at the end of each day, on evidence alone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from daybook.model import outcomes as o
from daybook.model.active_time import IDLE_MS
from daybook.model.agents import Agent, Workflow
from daybook.model.facts import ASSISTANT, MAIN, MESSAGE, PROMPT, SIDECHAIN
from daybook.model.places import Location
from daybook.model.reports import Session
from daybook.model.work import UNCOMMITTED, UNMERGED, FileChange
from daybook.report.history import Dated, History
from daybook.report.projects.folders import identity, normal, relative_path
from daybook.report.work.changes import WorkHistory
from daybook.report.work.tasks import own_tasks


class OpenItems:
    """Finds the errors, failing tests, failed agents, questions and tasks that each day left open."""

    def __init__(self, history: History, cleared: Iterable[tuple[int, int]] = ()) -> None:
        """`cleared` pairs the times of failed test runs with those of the runs, in any session, that cleared them."""
        self._history, self._checks = history, _in_order(history)
        self._cleared_on = {failure: history.clock.day(time) for failure, time in cleared}
        self._endings, self._worked_through = _endings(history), _worked_through(history)

    def last_check(self, day: str) -> o.Check | None:
        """Return the last test run to show on a day.

        A failure stays until a run clears it, however many days later. A pass is shown only on its own day.
        """
        last = next((found for found in reversed(self._checks) if found.day <= day), None)
        if not last or last.fact.is_unjudged:
            return None
        cleared_on = self._cleared_on.get(last.time)
        is_news = last.day == day if last.fact.passed else not cleared_on or cleared_on > day
        return o.Check(last.time, last.fact.passed) if is_news else None

    def of(self, card: Session) -> list[o.OpenItem]:
        """List what a day's card leaves open, worst first. It must already have its agents, tasks and last check."""
        items = [*_failed_agents(card), *_unfinished_tasks(card, self._history)]
        if card.last_check and not card.last_check.passed:
            items.append(o.OpenItem("checks", card.last_check.time))
        if card.days[0] in self._worked_through:
            items = [item._replace(is_under_way=item.kind != "agents") for item in items]
        if ending := self._endings.get(card.days[0]):
            kind = "error" if ending.fact.kind == o.GAVE_UP else "question"
            items.append(o.OpenItem(kind, ending.time, ending.fact.name))
        return sorted(items, key=lambda item: o.OPEN_KINDS.index(item.kind))


def unlanded(
    work: WorkHistory, uncommitted: Iterable[tuple[Dated[FileChange], str, Location]], day: str
) -> Iterator[o.OpenItem]:
    """Yield the edits that git has in no commit, and the branches that it has not merged, of the work up to a day.

    An edit is left out once a later commit has changed its file.
    """
    edits = [
        (found.time, relative_path(path, at.checkout))
        for found, path, at in uncommitted
        if found.day <= day and found.record not in work.overtaken
    ]
    if edits:
        paths = sorted({path for _, path in edits})
        yield o.OpenItem(UNCOMMITTED, max(edits)[0], "", paths, len(paths))
    listed = (done for on, commits in work.commits.items() if on <= day for done in commits)
    if waiting := [done for done in listed if done.row.state == UNMERGED]:
        branches = {(done.found and done.found.branch) or done.row.branch or done.branch for done in waiting}
        yield o.OpenItem(UNMERGED, max(done.time for done in waiting), "", sorted(branches - {""}), len(waiting))


def last_test_runs(history: History) -> list[tuple[int, str, str, bool]]:
    """List the test runs that matter to other sessions, each as its time, folder, branch and whether it failed.

    These are the last failure and the last other run of each day, folder and branch.
    """
    last = {}
    for run, day, time, _, _, place in _in_order(history):
        folder, has_failed = identity(normal(run.folder or place.cwd)), not (run.passed or run.is_unjudged)
        last[day, folder, place.branch, has_failed] = time
    return [(time, folder, branch, has_failed) for (_, folder, branch, has_failed), time in last.items()]


def _in_order(history: History) -> list[Dated[o.CheckRun]]:
    return sorted(history.dated(lambda facts: facts.checks), key=lambda found: found.time)


def _worked_through(history: History) -> set[str]:
    """Return the days at whose end the session went on without a pause."""
    spans = [(day, *history.span([day])) for day in history.tallies]
    return {day for (day, _, end), (_, start, _) in pairwise(spans) if start - end <= IDLE_MS}


def _endings(history: History) -> dict[str, Dated[o.Incident]]:
    """Return, by day, the error that no reply followed that day, or the question that no person responded to."""
    endings = {}
    for log in history.logs:
        facts = log.facts
        turns = log.dated(one for one in facts.incidents if one.kind in (o.GAVE_UP, o.ASKED, o.ANSWERED))
        for day, last in {found.day: found for found in turns if found.thread == MAIN}.items():
            later = [at for at in range(last.fact.at + 1, len(log.days)) if log.days[at] == day]
            own = {at for at in later if facts.names[log.threads[at]] == MAIN}
            if last.fact.kind == o.GAVE_UP:
                is_settled = not own.isdisjoint(facts.usage.column("at"))
            else:
                is_settled = (
                    last.fact.kind == o.ANSWERED
                    or any(facts.records[at].flags & PROMPT for at in own)
                    or any(one.kind == o.INTERRUPTION and one.at in own for one in facts.incidents)
                )
            if not is_settled:
                endings[day] = last
    return endings


def _failed_agents(card: Session) -> Iterator[o.OpenItem]:
    """Yield one item for all the failed agents and workflows of a card, if it has any.

    An agent that a person stopped has not failed. A failed workflow is named in place of its agents.
    """
    runs = [run for run in card.workflows if run.status == "failed" and not _is_made_good(run, card.workflows)]
    spoken_for = {run.run_id for run in card.workflows if run.status == "failed"}
    agents = [
        agent
        for agent in card.agents
        if agent.status == "failed" and agent.run_id not in spoken_for and not _is_made_good(agent, card.agents)
    ]
    names = [*(f"workflow {run.name or run.run_id}" for run in runs), *map(_name, agents)]
    if names:
        end = max([run.end for run in runs] + [agent.end for agent in agents])
        yield o.OpenItem("agents", end, "", names, len(names))


def _is_made_good(failed: Agent | Workflow, others: Sequence[Agent | Workflow]) -> bool:
    """Return whether a failure was mended by a retry, a resume, or a later agent or workflow with the same job."""
    again = (other for other in others if other.status == "completed" and other.start >= failed.end)
    return failed.is_made_good or (bool(_job(failed)) and any(_job(other) == _job(failed) for other in again))


def _job(one: Agent | Workflow) -> str:
    return one.description if isinstance(one, Agent) else one.name


def _name(agent: Agent) -> str:
    """Name an agent without using its prompt, which only a higher privacy level may show."""
    return agent.description or agent.name or f"agent {agent.id}"


def _is_list_stale(history: History, day: str) -> bool:
    """Return whether a session committed after it last changed its tasks, and then ended the day with an answer.

    An agent often forgets to tick a task off, so the list then no longer says what is in progress.
    """
    changes: list[Dated[Any]] = [
        *history.dated(lambda facts: facts.task_changes),
        *history.dated(lambda facts: facts.checklists),
    ]
    changed = max((found.time for found in changes if found.day <= day and found.thread == MAIN), default=0)
    if not changed or not any(
        changed < one.time and one.day <= day for one in history.dated(lambda facts: facts.commits)
    ):
        return False
    for log in (log for log in reversed(history.logs) if not log.stored.file.agent):
        for at in reversed(range(len(log.days))):
            if log.days[at] == day and log.flags[at] & MESSAGE and not log.flags[at] & SIDECHAIN:
                return bool(log.flags[at] & ASSISTANT) and at not in log.facts.calls.column("at")
    return False


def _unfinished_tasks(card: Session, history: History) -> Iterator[o.OpenItem]:
    unfinished = [task for task in own_tasks(card.task_lists) if task.status != "completed"]
    started = [task for task in unfinished if task.status == "in_progress"]
    if started and _is_list_stale(history, card.days[0]):
        started = []
    if unfinished:
        subjects = [task.subject for task in started or unfinished]
        yield o.OpenItem("tasks", 0, "in_progress" if started else "", subjects, len(unfinished))

"""Finds what a session's headline for a day can be made from: its plan, and a gist of what it did.

No text is shortened here, because the privacy gate must see it whole first.
"""

import re
from collections.abc import Iterator, Sequence

from daybook.model.agents import Answer
from daybook.model.facts import MAIN, PROMPT
from daybook.model.headlines import Clues
from daybook.model.work import total_commits, total_files
from daybook.report.history import History
from daybook.report.work.changes import WorkHistory
from daybook.report.work.pulls import NO_BRANCH, USUAL_BRANCHES
from daybook.report.work.tasks import TaskHistory, own_tasks

# These steps surround the work, and say little of what it was.
_ROUTINE = re.compile(
    r"(?:read|examine|explore|look at|inspect|understand|analy[sz]e|check|run|verify|wip|merge|fixup|chore)\b",
    re.IGNORECASE,
)


class ClueFinder:
    """Finds the makings of a headline for each day of a session that has no stored title."""

    def __init__(self, history: History, work: WorkHistory, tasks: TaskHistory) -> None:
        self._history, self._work, self._tasks = history, work, tasks
        self._recaps = history.by_day(lambda facts: facts.recaps)
        refused = {one.call for log in history.logs for one in log.facts.answers if _started_nothing(one)}
        self._spawns = history.by_day(lambda facts: [one for one in facts.spawns if one.call not in refused])
        self._workflows = history.by_day(lambda facts: [one for one in facts.workflow_calls if one.call not in refused])

    def on(self, day: str) -> Clues:
        """Return the day's plan and the best gist of what the session did."""
        plans = [found.fact for found in self._recaps[day] if found.fact.kind != "recap"]
        handoff = next((plan.text for plan in plans if plan.kind == "handoff"), "")
        gist, weight = next((found for found in self._gists(day) if found[0]), ("", 0))
        return Clues(handoff or (plans[-1].text if plans else ""), handoff, gist, weight)

    def _gists(self, day: str) -> Iterator[tuple[str, int]]:
        """Yield the possible gists of a day with their weights, best first. One that does not apply is empty.

        The last has no weight, so that even a slash command says more.
        """
        history, work = self._history, self._work
        commits = [one.subject for one in total_commits(done.row for done in work.logged_commits[day]) if one.subject]
        branch = history.place([day]).branch
        where = f" on {branch}" if branch not in NO_BRANCH else ""
        if work.logged_pulls[day] and (pull := work.logged_pulls[day][0].row).number:
            subject, more = pull.title or _most_telling(commits), len(work.logged_pulls[day]) - 1
            first = f"PR #{pull.number}: {subject}" if subject else f"Opened PR #{pull.number}{where}"
            yield _with_more(first, more, "pull request"), 7
        yield _first_of(commits, "commit"), 6
        if is_review(history, day):
            yield f"Review of {branch}" if where else "Review", 5
        tasks = self._tasks.completed[day] or [task.subject for task in own_tasks(self._tasks.at_end_of(day))]
        yield _first_of(tasks, "task"), 5
        agents = [f"Workflow {found.fact.name}" for found in self._workflows[day] if found.fact.name]
        spawns = (found.fact for found in self._spawns[day] if found.thread == MAIN)
        agents += [_agent_gist(spawn.description) for spawn in spawns if spawn.description]
        yield _first_of(list(dict.fromkeys(agents)), "agent"), 4
        if files := list(dict.fromkeys(file.path.rpartition("/")[2] for file in total_files(work.files_on(day)))):
            yield f"Changed {_listed(files, 'files')}", 3
        if branch not in USUAL_BRANCHES and any(tally.having(PROMPT) for tally in history.over([day])):
            yield f"Work on {branch}", 2
        if history.typed_prose([day]) and (where or self._has_run_tools(day)):
            yield f"Conversation{where}", 0

    def _has_run_tools(self, day: str) -> bool:
        return any(call.ran and log.days[call.at] == day for log in self._history.logs for call in log.facts.calls)


def is_review(history: History, day: str) -> bool:
    """Return whether all that was asked of a session on a day was the agent's own review of the branch."""
    if history.typed_prose([day]):
        return False
    reviewers = {one.file.agent for one in history.files for meta in one.facts.metas if meta.agent_type == "review"}
    return not reviewers.isdisjoint(history.tallies[day])


def _started_nothing(answer: Answer) -> bool:
    """Return whether a spawn was denied, or failed at once without an agent to show for it."""
    return answer.status == "denied" or (answer.source, answer.status, answer.task) == ("result", "failed", "")


def _agent_gist(description: str) -> str:
    """Put "Agent" before a description of one word, which is a name and alone would not read as a headline."""
    return f"Agent {description}" if re.fullmatch(r"[\w/-]+", description, re.ASCII) else description


def _first_of(texts: Sequence[str], noun: str) -> str:
    """Return the most telling text, followed by how many more there are, as in "(+2 commits)"."""
    return _with_more(_most_telling(texts), len(texts) - 1, noun)


def _with_more(first: str, more: int, noun: str) -> str:
    return first if more < 1 else f"{first} (+{more} {noun}{'s' if more > 1 else ''})"


def _most_telling(texts: Sequence[str]) -> str:
    """Return the first text that is not a routine step, or else the first of all."""
    return min(texts, key=lambda text: bool(_ROUTINE.match(text)), default="")


def _listed(names: Sequence[str], nouns: str) -> str:
    """Join names as in "a, b and c", or as in "a, b and 2 more files" when there are over three."""
    shown = [*names[:2], f"{len(names) - 2} more {nouns}"] if len(names) > 3 else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))

"""Adds a session's cards up: its days into the whole, or two parts of one day into that day."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from daybook.model.active_time import joined_spans, union_ms
from daybook.model.agents import Agent, RunSpan, Workflow
from daybook.model.combining import combined, grouped, most_used, overlaid
from daybook.model.reports import Session, total_figures
from daybook.model.spend import total_spend
from daybook.model.work import CommitRow, total_work
from daybook.report.agents.runs import recovered
from daybook.report.agents.trees import Delegate, arranged, beside_agents
from daybook.summary.days import Project


def merged(cards: Sequence[Session]) -> Session:
    """Add up one session's cards, which come in order of time."""
    if len(cards) == 1:
        return cards[0]
    agents = _agents(cards)
    days = grouped(cards, lambda card: card.days[0]).values()
    active = [span for parts in days for span in joined_spans(span for part in parts for span in part.active)]
    daily = [(parts[0].days[0], total_spend(part.figures.spend for part in parts)) for parts in days]
    return combined(
        Session,
        cards,
        project=Counter(card.project for card in cards).most_common(1)[0][0],
        branch=_most_used(cards, lambda card: card.branch),
        version=_most_used(cards, lambda card: card.version),
        figures=total_figures([card.figures for card in cards], union_ms(active)),
        active=active,
        daily=daily if len(daily) > 1 else (),
        agents=agents,
        workflows=_workflows(cards, agents),
        main_spend=total_spend(beside_agents(card)[0] for card in cards),
        housekeeping_spend=total_spend(beside_agents(card)[1] for card in cards),
    )


def _most_used(cards: Sequence[Session], pick: Callable[[Session], str]) -> str:
    return most_used((pick(card), card.figures.user_messages + card.figures.assistant_messages) for card in cards)


def _carried_on(before: Delegate, later: Delegate) -> Delegate:
    """Join what two cards say of an agent or a workflow. The later has the last word on a run that both have."""
    start = before.start or later.start
    if not later.runs:
        return later._replace(start=start)
    by_number: dict[int, RunSpan] = {span.number: span for span in (*before.spans, *later.runs) if span.start}
    runs = sorted(by_number.values())
    is_made_good = later.status == "completed" and (later.is_made_good or recovered(runs, runs[-1]))
    return later._replace(start=start, runs=runs, is_made_good=is_made_good)


def _agents(cards: Sequence[Session]) -> list[Agent]:
    known: dict[str, Agent] = {}
    for agent in (agent for card in cards for agent in card.agents):
        if before := known.get(agent.id):
            filled = overlaid(agent, before)
            agent = _carried_on(before, filled)._replace(
                model=max((before, filled), key=lambda one: one.spend.usd).model,
                tool_calls=before.tool_calls + agent.tool_calls,
                spend=total_spend([before.spend, agent.spend]),
            )
        known[agent.id] = agent
    return arranged(sorted(known.values(), key=lambda agent: agent.start))


def _workflows(cards: Sequence[Session], agents: Sequence[Agent]) -> list[Workflow]:
    runs: dict[str, Workflow] = {}
    for run in (run for card in cards for run in card.workflows):
        runs[run.run_id] = _carried_on(runs[run.run_id], run) if run.run_id in runs else run
    whole = (run._replace(agents=[a.id for a in agents if a.run_id == run.run_id]) for run in runs.values())
    return sorted(whole, key=lambda run: (run.start, run.run_id))


def helper_ids(cards: Iterable[Session]) -> set[str]:
    """Return the ids of the helper runs that these cards list, which therefore need no place of their own."""
    return {helper.id for card in cards for helper in card.helpers}


def _with_helpers_work(sessions: Sequence[Session]) -> list[Session]:
    """Fold each helper run into its caller, which takes over what the run got done."""
    work, folded = {session.id: session.work for session in sessions}, helper_ids(sessions)
    return [
        one._replace(work=total_work([one.work, *(work[id] for id in sorted(helper_ids([one])) if id in work)]))
        if one.helpers
        else one
        for one in sessions
        if one.id not in folded
    ]


def whole_sessions(project: Project) -> list[Session]:
    """List each session of a project once, with only its share of the work.

    A commit that another session amended belongs to that other one, and a helper run's work to its caller.
    """
    cards = defaultdict(list)
    for card in project.contributions:
        cards[card.id].append(card)
    commits_left, pulls_left = (
        Counter(map(_sha_and_subject, project.work.commits)),
        {pull.identity: pull for pull in project.work.pull_requests},
    )
    sessions = []
    for session in map(merged, cards.values()):
        commits = []
        for commit in session.work.commits:
            if commits_left[_sha_and_subject(commit)]:
                commits_left[_sha_and_subject(commit)] -= 1
                commits.append(commit)
        pulls = [pulls_left.pop(one.identity) for one in session.work.pull_requests if one.identity in pulls_left]
        sessions.append(session._replace(work=session.work._replace(commits=commits, pull_requests=pulls)))
    return _with_helpers_work(sessions)


def _sha_and_subject(commit: CommitRow) -> tuple[str, str]:
    return commit.sha, commit.subject

"""Adds a session's cards up: its days into the whole, or two parts of one day into that day."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from daybook.model.agents import Agent, RunSpan, Workflow
from daybook.model.combining import (
    by_name,
    joined_spans,
    most_used,
    overlaid,
    total_counts,
    total_figures,
    total_spend,
    union_ms,
)
from daybook.model.headlines import best_clues, best_prompt
from daybook.model.places import HIDDEN_FOLDER
from daybook.model.reports import Portion, Project, Session
from daybook.model.work import CommitRow, total_work
from daybook.report.agents.runs import recovered
from daybook.report.agents.trees import Delegate, arranged, beside_agents
from daybook.report.work.friction import total_extensions, total_friction


def merged(cards: Sequence[Session]) -> Session:
    """`cards` are in order of time. What is a state and not a sum is as the last one has it."""
    if len(cards) == 1:
        return cards[0]
    last, agents = cards[-1], _agents(cards)
    by_day = groupby(cards, key=lambda card: card.days[0])
    active = [span for _, parts in by_day for span in joined_spans(s for part in parts for s in part.active)]
    modes = (change for card in cards for change in card.modes)
    approvals = {one.call or one: one for card in cards for one in card.approvals}
    return last._replace(
        days=list(dict.fromkeys(card.days[0] for card in cards)),
        start=min(card.start for card in cards),
        end=max(card.end for card in cards),
        stored_title=_first(card.stored_title for card in reversed(cards)),
        prompt=best_prompt(card.prompt for card in cards),
        project=Counter(card.project for card in cards).most_common(1)[0][0],
        sources=sorted({source for card in cards for source in card.sources}),
        branch=_most_used(cards, lambda card: card.branch),
        version=_most_used(cards, lambda card: card.version),
        figures=total_figures([card.figures for card in cards], union_ms(active)),
        active=active,
        models=by_name(spend for card in cards for spend in card.models),
        agent_types=by_name(spend for card in cards for spend in card.agent_types),
        tools=total_counts(tool for card in cards for tool in card.tools),
        work=total_work([card.work for card in cards]),
        agents=agents,
        workflows=_workflows(cards, agents),
        main_spend=total_spend(beside_agents(card)[0] for card in cards),
        housekeeping_spend=total_spend(beside_agents(card)[1] for card in cards),
        modes=[next(same) for _, same in groupby(modes, key=lambda change: change.mode)],
        is_yolo=any(card.is_yolo for card in cards),
        pending_agents=max(card.pending_agents for card in cards),
        pending_workflows=max(card.pending_workflows for card in cards),
        approvals=list(approvals.values()),
        other_approvals=sum(card.other_approvals for card in cards),
        is_housekeeping=all(card.is_housekeeping for card in cards),
        skipped_lines=max(card.skipped_lines for card in cards),
        warnings=sorted({warning for card in cards for warning in card.warnings}),
        clues=best_clues(card.clues for card in cards),
        recap=_first(card.recap for card in reversed(cards)),
        last_check=next((card.last_check for card in reversed(cards) if card.last_check), None),
        friction=total_friction([card.friction for card in cards]),
        extensions=total_extensions([card.extensions for card in cards]),
        context=[point for card in cards for point in card.context],
        moments=[moment for card in cards for moment in card.moments],
        portions=_portions(cards),
        is_withheld=any(card.is_withheld for card in cards),
    )


def _portions(cards: Sequence[Session]) -> list[Portion]:
    """The busiest first."""
    alike = defaultdict(list)
    for portion in (portion for card in cards for portion in card.portions):
        alike[portion.project, portion.folder, portion.branch, HIDDEN_FOLDER in portion.visited].append(portion)
    return sorted(map(_total_portion, alike.values()), key=lambda portion: -portion.figures.messages)


def _total_portion(parts: Sequence[Portion]) -> Portion:
    active = joined_spans(span for part in parts for span in part.active)
    return parts[-1]._replace(
        figures=total_figures([part.figures for part in parts], union_ms(active)),
        active=active,
        models=by_name(spend for part in parts for spend in part.models),
        work=total_work([part.work for part in parts]),
        visited=sorted({name for part in parts for name in part.visited}),
    )


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def _most_used(cards: Sequence[Session], pick: Callable[[Session], str]) -> str:
    return most_used((pick(card), card.figures.user_messages + card.figures.assistant_messages) for card in cards)


def _carried_on(before: Delegate, later: Delegate) -> Delegate:
    """The later card has the last word on a run that both have."""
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


def whole_sessions(project: Project) -> list[Session]:
    """Each session once, with only its share of the project's work: a commit that another amended is the other's."""
    cards = defaultdict(list)
    for card in project.contributions:
        cards[card.id].append(card)
    commits_left, pulls_left = Counter(map(_sha_and_subject, project.work.commits)), set(project.work.pull_requests)
    sessions = []
    for session in map(merged, cards.values()):
        commits = []
        for commit in session.work.commits:
            if commits_left[_sha_and_subject(commit)]:
                commits_left[_sha_and_subject(commit)] -= 1
                commits.append(commit)
        pulls = [pull for pull in session.work.pull_requests if pull in pulls_left]
        pulls_left.difference_update(pulls)
        sessions.append(session._replace(work=session.work._replace(commits=commits, pull_requests=pulls)))
    return sessions


def _sha_and_subject(commit: CommitRow) -> tuple[str, str]:
    return commit.sha, commit.subject

"""Words open items, outcomes, friction and reviews, so that pages, digests and the terminal all say them alike."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from daybook.model.clock import Clock
from daybook.model.facts import MAIN
from daybook.model.outcomes import RATE_LIMIT, Friction, OpenItem
from daybook.model.reports import Approval, ChainNode, Session, Share
from daybook.model.spend import Spend
from daybook.model.work import BY_LINES, CommitRow, PullRow
from daybook.render.human import (
    brief,
    cost,
    date_range,
    decider,
    dollars,
    duration,
    moment,
    noun,
    number,
    period_title,
    plural,
    short_date,
    times,
)
from daybook.render.tool_words import failed_actions
from daybook.summary.results import Group, Piece
from daybook.summary.reviews import ProjectReview, Review, Shipped
from daybook.summary.slices import Total

_SHOWN = 3
_NAMES_PULL = re.compile(r"(?:Opened )?PR #([0-9]+):? ?")
_NEXT = re.compile(r"(?is)\bnext(?: steps?| action| up)?(?:[:,]|(?<!next) (?:is|are)(?: to)?:?) (.+)")
_STATES = {"unmerged": "not merged", "unknown": "outcome unknown"}
_SPENDERS = {
    "main session": "Main session",
    "housekeeping": "Warm-ups and summaries",
    "unknown agent": "Other sub-agents",
    "workflow-subagent": "Sub-agents of workflows",
    "withheld": "Sessions partly outside this report",
}
_OUTCOMES = {
    "merged": "Merged",
    "unmerged": "Waiting to be merged",
    "reverted": "Reverted",
    "uncommitted": "Edits in no commit",
    "no-edits": "No files edited",
    "unknown": "Outcome unknown",
}


class Figure(NamedTuple):
    """One headline figure of a review, with how it compares with the period before."""

    label: str
    value: str
    was: str = ""  # This is the value in the period before, or empty if there is nothing to compare.
    change: str = ""  # This is empty unless both periods are known equally well.


def open_label(item: OpenItem) -> str:
    """Name what a session left open in a word or two, for a line that has no room for `open_words`."""
    labels = {"error": "API error", "checks": "failing tests", "question": item.reason or "question"}
    labels |= {"uncommitted": "edits in no commit", "unmerged": plural(item.size, "unmerged commit")}
    return labels.get(item.kind) or plural(item.size, "failed agent" if item.kind == "agents" else "task")


def open_kind(kind: str) -> str:
    """Name a kind of open item, for a fold that hides several."""
    names = {"error": "API errors", "checks": "failing tests", "agents": "failed agents", "question": "questions"}
    return (names | {"uncommitted": "edits in no commit", "unmerged": "unmerged commits"}).get(kind, kind)


def open_words(item: OpenItem, shown: int = _SHOWN, *, clock: Clock) -> str:
    """Describe what a session left open, naming at most `shown` of its tasks or agents."""
    match item.kind:
        case "error":
            return "Ended on a rate or usage limit" if item.reason == RATE_LIMIT else "Ended on an API error"
        case "checks":
            return f"The last test run failed ({moment(item.time, clock)})" if item.time else "The last test run failed"
        case "question":
            return "A plan awaits approval" if item.reason == "plan" else "A question awaits an answer"
        case "agents":
            return f"Failed: {some(item.names, shown=shown)}"
        case "uncommitted":
            return f"Edits in no commit: {some(item.names, ', ', shown, item.size)}"
        case "unmerged":
            branches = f" on {some(item.names, ', ', shown)}" if item.names else ""
            return f"{plural(item.size, 'commit')} not merged{branches}"
    if item.reason == "in_progress":
        return f"Still marked in progress: {some(item.names, shown=shown)}"
    return f"{plural(item.size, 'task')} pending" + (f": {some(item.names, shown=shown)}" if item.names else "")


def next_step(recap: str) -> str:
    """Return what a recap says comes next, or an empty string if it does not say."""
    found = _NEXT.search(recap)
    return brief(found[1], 240) if found else ""


def pull_words(pull: PullRow) -> list[str]:
    """List what is known of a pull request besides its number: its title, and what came of it."""
    return [words for words in (pull.title, pull.state and f"({state_words(pull.state)})") if words]


def state_words(state: str) -> str:
    return _STATES.get(state, state)


def evidence_words(commit: CommitRow) -> str:
    """Say that a commit was matched to its session by its lines, if the log does not show it being made."""
    return "credited to the session because it holds its edits" if commit.evidence == BY_LINES else ""


def as_of_words(date: str) -> str:
    return f"Merge status as of {short_date(date)}"


def outcome_spends(outcomes: Sequence[Share]) -> list[Spend]:
    """Name the spend of each outcome that has any."""
    spent = (share for share in outcomes if any(share.spend.tokens))
    return [share.spend._replace(name=_OUTCOMES.get(share.outcome, share.outcome)) for share in spent]


def outcome_costs(outcomes: Sequence[Share]) -> list[str]:
    """Return a phrase, such as `Merged $4.10`, for each outcome that cost something."""
    return [f"{spend.name} {cost(spend)}" for spend in outcome_spends(outcomes)]


def piece_counts(pieces: Sequence[Piece]) -> list[str]:
    """Count the pull requests, and the commits that are in none of them."""
    pulls = sum(bool(piece.pull) for piece in pieces)
    counts = {"pull request": pulls, "other commit" if pulls else "commit": len(pieces) - pulls}
    return [plural(count, name) for name, count in counts.items() if count]


def group_words(group: Group) -> str:
    """Head a group of work, as in `Merged: 2 pull requests`."""
    return f"{_OUTCOMES.get(group.state, 'Done')}: {', '.join(piece_counts(group.pieces))}"


def piece_facts(piece: Piece, *, with_commits: bool = True) -> list[str]:
    """List what went into a pull request. Without its cost, it is not known which sessions did."""
    if not piece.pull:
        return []
    price = cost(piece.spend)
    counts = {"commit": len(piece.commits) if with_commits else 0}
    counts |= {"session": len(piece.sessions), "review": len(piece.reviews)} if price else {}
    counted = (plural(count, name) for name, count in counts.items() if count)
    return [words for words in (*counted, duration(piece.active_ms), price) if words]


def pull_subject(pull: PullRow, session: Session) -> str:
    """Say what a pull request is about: its title, or else its session's headline if that says more than the number."""
    if pull.title:
        return pull.title
    named = _NAMES_PULL.match(session.headline)
    return session.headline[named.end() :] if named and named[1] == str(pull.number) else f"from “{session.headline}”"


def piece_title(piece: Piece, sessions: Mapping[str, Session]) -> str:
    """Say what a piece of work is about. A pull request with no known title takes its first commit's subject."""
    pull, session = piece.pull, sessions.get([*piece.sessions, *piece.reviews][0])
    if not pull:
        return piece.commits[0].label
    subject = next((commit.subject for commit in piece.commits if commit.subject), "")
    return pull.title or subject or (pull_subject(pull, session) if session else pull.label)


def helpers_words(session: Session) -> str:
    """Say how many helper runs a session started, and what they cost on top of its own cost."""
    if not session.helpers:
        return ""
    runs, price = len({helper.id for helper in session.helpers}), cost(session.helpers_spend)
    kind = "review" if all(helper.is_review for helper in session.helpers) else "agent run"
    return f"{plural(runs, kind)} that it started" + (f", {price} on top of its own cost" if price else "")


def unlogged_words(session: Session) -> str:
    """Say that a session's cost lacks that of the agents which left no log, if it has any."""
    count = sum(bool(agent.start) and not agent.has_log for agent in session.agents)
    return f"The cost leaves out {plural(count, 'sub-agent')} for which no log was found." if count else ""


def friction_words(friction: Friction) -> list[str]:
    """Return a phrase, such as `2 rate limits`, for each kind of friction that occurred."""
    other_errors = friction.api_errors - friction.rate_limits
    extra = f" ({dollars(friction.rebuild_usd)} extra)" if friction.rebuild_usd else ""
    failed = f" ({failed_actions(friction)})" if friction.failing_tools else ""
    phrases = [
        (friction.rate_limits, plural(friction.rate_limits, "rate limit")),
        (other_errors, plural(other_errors, "other API error" if friction.rate_limits else "API error")),
        (friction.tool_errors, plural(friction.tool_errors, "failed tool call") + failed),
        (friction.interruptions, plural(friction.interruptions, "interruption")),
        (friction.compactions, f"conversation summarised to make room {times(friction.compactions)}"),
        (friction.cache_rebuilds, f"cache lost and paid for again {times(friction.cache_rebuilds)}{extra}"),
    ]
    return [phrase for count, phrase in phrases if count]


def approval_facts(approval: Approval, session: Session) -> list[str]:
    """Say who decided on a call, and which sub-agent made it.

    A denial's code is left out, because the logs often give one that contradicts who denied the call.
    """
    if approval.kind == "refused":
        why = approval.reason and f"flagged as “{brief(approval.reason, 80)}”"
    else:
        why = decider(approval.by) or ("the log does not say by whom" if approval.kind == "denied" else "by a person")
    names = (f"in the sub-agent “{brief(agent.label, 60)}”" for agent in session.agents if agent.id == approval.thread)
    where = "" if approval.thread == MAIN else next(names, "in a sub-agent")
    return [words for words in (why, where) if words]


def chain_marks(node: ChainNode) -> list[str]:
    """List what sets a session apart in its fork chain."""
    return [
        mark for mark, applies in (("latest fork", node.is_latest), ("last active", node.is_last_active)) if applies
    ]


def spenders(agent_types: Sequence[Spend]) -> list[Spend]:
    """Name the spend of each type of agent for people. Return nothing if the main sessions spent it all."""
    if [spend.name for spend in agent_types] == ["main session"]:
        return []
    return [spend._replace(name=_SPENDERS.get(spend.name) or f"Sub-agent: {spend.name}") for spend in agent_types]


def some(names: Sequence[str], separator: str = "; ", shown: int = _SHOWN, size: int = 0) -> str:
    """Join the first few distinct names, and say how many more there are. `size` also counts any that are unnamed."""
    distinct = list(dict.fromkeys(names))
    rest = max(size, len(distinct)) - len(distinct[:shown])
    more = f" and {rest:,} more" if rest else ""
    return separator.join(brief(name, 80) for name in distinct[:shown]) + more


def review_title(review: Review) -> str:
    dates = date_range([review.since, review.until])
    if review.is_week:
        return f"{period_title(review.name)}: {dates}"
    return period_title(review.name) if review.name else dates


def review_figures(review: Review) -> list[Figure]:
    """Return a review's headline figures that are not zero, each compared with the period before."""
    now, earlier = review.total, review.earlier
    before = earlier.total if earlier and earlier.total.first_day else None

    def figure(
        label: str, amount: Callable[[Total], float], words: Callable[[Total], str], *, is_exact: bool = True
    ) -> Figure:
        if not (earlier and before):
            return Figure(label, words(now))
        change = _change(amount(now), amount(before)) if is_exact and not earlier.is_partial else ""
        return Figure(label, words(now), words(before) or "none", change)

    def count(name: str, amount: Callable[[Total], int], *, needs_cards: bool = False) -> Figure:
        found = figure(noun(amount(now), name), amount, lambda total: number(amount(total)) if amount(total) else "")
        if needs_cards and review.bare_days:
            return Figure(found.label, found.value and f"{found.value}+")
        return Figure(found.label, found.value) if needs_cards and earlier and earlier.has_bare_days else found

    is_priced = not any(total.figures.spend.unpriced for total in (now, before) if total)
    figures = [
        figure("Active time", lambda total: total.figures.active_ms, lambda total: duration(total.figures.active_ms)),
        count("Session", lambda total: total.sessions, needs_cards=True),
        count("Prompt", lambda total: total.figures.prompts),
        count("Commit", lambda total: total.commits, needs_cards=True),
        figure("Estimated cost", lambda t: t.figures.spend.usd, lambda t: cost(t.figures.spend), is_exact=is_priced),
    ]
    return [one for one in figures if one.value]


def _change(now: float, before: float) -> str:
    """Format a change as a percentage, or as a multiple from three times upward."""
    if not before:
        return ""
    if now >= 3 * before:
        return f"×{now / before:,.1f}".removesuffix(".0")
    percent = max(round((now / before - 1) * 100), -99)
    return f"{percent:+}%".replace("-", "−") if percent else "±0%"


def review_notes(review: Review) -> list[str]:
    """Return sentences that say which dates a review is compared with, and what its figures lack."""
    earlier, (first, last, warnings) = review.earlier, review.coverage
    notes = [f"The shared file {warning.file} {warning.meaning}." for warning in warnings]
    if earlier:
        kind = "week" if review.is_week else "month"
        dates = date_range([earlier.since, earlier.until])
        if last:
            notes.append(f"The records end on {_day(last)}, so this {kind} may be incomplete.")
        if first > earlier.until:
            notes.append(f"Nothing is on record before {_day(first)}, so there is nothing to compare.")
        elif not earlier.total.first_day:
            notes.append(f"Nothing is on record for {dates}, so there is nothing to compare.")
        else:
            notes.append(f"Compared with {'the same days of ' if last else ''}the {kind} before, {dates}.")
            if first:
                notes.append(f"That is on record only from {_day(first)}, so no percentage is given.")
    if review.bare_days:
        days = plural(len(review.bare_days), "day")
        notes.append(f"Only totals are kept of {days}, whose sessions, work and errors are not counted here.")
    return notes


def _day(day: str) -> str:
    return short_date(day, year=False, weekday=True)


def done_counts(project: ProjectReview) -> list[str]:
    """Sum a project's work up in a few phrases: by state where git told it, and otherwise by kind."""
    results = project.results
    if not results.as_of:
        return shipped_counts(project.shipped)
    return [*map(group_words, results.groups), as_of_words(results.as_of)]


def shipped_counts(rows: Sequence[Shipped]) -> list[str]:
    """Count the pull requests, commits and tasks among the rows, as phrases such as `3 commits`."""
    counts = {
        "pull request": sum(bool(row.pull) for row in rows),
        "commit": sum(bool(row.commit) for row in rows),
        "task": sum(bool(row.task) for row in rows),
    }
    return [plural(count, name) for name, count in counts.items() if count]

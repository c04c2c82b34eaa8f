"""Words the answer of `why`. It is Markdown that reads as plain text too, so that it can be pasted into a review."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from daybook.model import authors as a
from daybook.model.authors import Author
from daybook.model.clock import Clock
from daybook.model.combining import grouped
from daybook.model.spend import total_spend
from daybook.model.text import gated_only
from daybook.model.work import BY_LINES, CommitRow, PullRow, total_pulls
from daybook.render import human
from daybook.render.markdown_text import inline

_MOST_COMMITS = 10


@gated_only
def why_text(authors: Sequence[Author], clock: Clock, *, is_pull: bool) -> str:
    """Describe each session. Those of a pull request stand under its title and cost, with their text escaped."""
    if not is_pull:
        return "".join(f"{line}\n" for author in authors for line in _entry(author, clock, str))
    # Without a repository to go by, one number may be that of several projects' pull requests.
    groups = grouped(authors, lambda author: author.pull.repository.casefold() if author.pull else "")
    return "\n".join("".join(f"{line}\n" for line in _pull_lines(own, clock)) for own in groups.values())


@gated_only
def why_data(authors: Sequence[Author], clock: Clock) -> list[dict[str, Any]]:
    """Return the rows that `--json` prints."""
    return [
        {
            "id": one.session.id,
            "headline": one.session.headline,
            "evidence": one.evidence,
            "reason": _reason(one),
            "date": _days(one, clock)[-1],
            "project": one.session.project,
            "cost_usd": round(one.session.figures.spend.usd, 6),
            "pull_cost_usd": round(one.spend.usd, 6) if one.spend else None,
            "commits": [{"sha": row.sha, "subject": row.subject, "state": row.state or None} for row in one.commits],
            "recap": one.session.recap or None,
            "turn": one.edit
            and {"time": clock.iso(one.edit.time), "prompt": one.edit.prompt or None, "page": one.edit.page or None},
        }
        for one in authors
    ]


def _pull_lines(authors: Sequence[Author], clock: Clock) -> Iterator[str]:
    pull = total_pulls(author.pull for author in authors if author.pull)[0]
    title = f": {inline(human.brief(pull.title, 200))}" if pull.title else ""
    yield f"**{inline(pull.repository)}#{pull.number}{title}**{_state(pull)}"
    yield ""
    figures = [human.plural(len(authors), "session")]
    if spends := [author.spend for author in authors if author.spend]:
        figures.append(f"{human.duration(sum(author.active_ms for author in authors))} active")
        figures += [f"{cost} (estimate)"] if (cost := human.cost(total_spend(spends))) else []
    yield " · ".join(figures)
    yield ""
    for author in authors:
        yield from _entry(author, clock, inline)


def _entry(author: Author, clock: Clock, escape: Callable[[str], str]) -> Iterator[str]:
    def shown(text: str, limit: int = 200) -> str:
        return escape(human.brief(text, limit))

    session, edit = author.session, author.edit
    about = [session.person, session.product, human.date_range(_days(author, clock)), _cost(author)]
    yield f"- {shown(session.headline)} ({' · '.join(map(shown, filter(None, about)))})"
    details = [_reason(author), *(_commit(row, shown) for row in author.commits[:_MOST_COMMITS])]
    if len(author.commits) > _MOST_COMMITS:
        details.append(f"and {len(author.commits) - _MOST_COMMITS:,} more")
    if edit:
        details.append(f"Written: {human.moment(edit.time, clock)}")
    prompt = edit.prompt if edit and edit.prompt else session.prompt
    if prompt and (prompt != session.headline or (edit and edit.prompt)):
        details.append(f"Prompt: {shown(prompt, 300)}")
    if edit and edit.page:
        details.append(f"Transcript: {edit.page}")
    if session.recap:
        details.append(f"Recap: {shown(session.recap, 400)}")
    if author.can_resume:
        details.append(f"Resume: `daybook resume {session.id}`")
    yield from (f"  - {detail}" for detail in details)


def _days(author: Author, clock: Clock) -> Sequence[str]:
    return [clock.day(author.edit.time)] if author.edit else author.session.days


def _cost(author: Author) -> str:
    whole, part = human.cost(author.session.figures.spend), human.cost(author.spend) if author.spend else ""
    return part if part == whole else f"{part} of the session's {whole}" if part else f"{whole} in all"


def _reason(author: Author) -> str:
    """Say in a sentence what the session did, and how that is known where its log does not show it."""
    made = sum(row.evidence != BY_LINES for row in author.commits)
    pull, file = f"#{author.pull.number}" if author.pull else "", author.file
    phrases = {
        a.WROTE_LINE: "wrote this line",
        a.OPENED: f"opened {pull}",
        a.COMMITTED: f"made {human.plural(made, 'commit')}" if pull else "made the commit",
        a.WROTE: "wrote lines that were committed outside its log",
        a.GAVE_LINES: "wrote lines of another session's commit",
        a.EDITED: f"edited the file (+{file.added:,} -{file.removed:,})" if file else "",
        a.REVIEWED: f"reviewed {pull}",
        a.WORKED_ON: f"worked on {pull}",
    }
    return f"{'; '.join(phrases[role] for role in author.roles).capitalize()}."


def _commit(row: CommitRow, shown: Callable[[str], str]) -> str:
    return f"{shown(row.sha[:7])} {shown(row.label)}{_state(row)}".strip()


def _state(row: CommitRow | PullRow) -> str:
    as_of = f" as of {human.short_date(row.as_of)}" if row.as_of else ""
    return f" ({row.state}{as_of})" if row.state else ""

"""Slices: what is left of cards for adding up weeks, months and projects."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from daybook.model.combining import by_name, joined_spans, most_used, person_ms, total_figures
from daybook.model.headlines import CLAUDE_CODE, AgentName, Clues, best_clues, best_prompt
from daybook.model.outcomes import Friction, OpenItem
from daybook.model.places import HIDDEN_FOLDER
from daybook.model.reports import DayTotals, Figures, Session
from daybook.model.spend import Spend
from daybook.model.text import Date, Id, PromptLine
from daybook.model.work import Work, total_commits, total_work
from daybook.report.work.friction import total_friction


class Slice(NamedTuple):
    """One session on one day, in one checkout and on one branch. A day's slices add up to it."""

    project: str
    date: Date
    session: Id = ""  # empty for a day of which a site has only the totals
    branch: str = ""
    folder: str = ""  # empty where an alias or a redaction hides it
    person: str = ""  # the label of its source
    agent: AgentName = CLAUDE_CODE
    start: int = 0
    stored_title: str = ""
    prompt: PromptLine = ""
    clues: Clues = Clues()
    figures: Figures = Figures()
    active: Sequence[tuple[int, int]] = ()
    models: Sequence[Spend] = ()
    work: Work = Work()
    is_housekeeping: bool = False
    is_main: bool = False  # the one slice of its card that has the completed tasks and the fields below
    open: Sequence[OpenItem] = ()
    friction: Friction = Friction()
    agent_types: Sequence[Spend] = ()


class Total(NamedTuple):
    """A sum of slices."""

    name: str = ""
    sessions: int = 0
    figures: Figures = Figures()
    commits: int = 0
    first_day: Date = ""
    last_day: Date = ""


Key = TypeVar("Key", bound=Hashable)


def slices_of(card: Session) -> list[Slice]:
    common = Slice(
        card.project,
        card.days[0],
        card.id,
        person=card.person,
        agent=card.agent,
        start=card.start,
        stored_title=card.stored_title,
        prompt=card.prompt,
        clues=card.clues,
        is_housekeeping=card.is_housekeeping,
    )
    in_order = sorted(card.portions, key=lambda one: (one.project != card.project, one.branch != card.branch))
    main, *others = (
        common._replace(
            project=portion.project,
            branch=portion.branch,
            folder="" if portion.folder.startswith(HIDDEN_FOLDER) else portion.folder,
            figures=portion.figures,
            active=portion.active,
            models=portion.models,
            work=portion.work,
        )
        for portion in in_order
    )
    work = main.work._replace(tasks=card.work.tasks)
    return [
        main._replace(work=work, is_main=True, open=card.open, friction=card.friction, agent_types=card.agent_types),
        *others,
    ]


def slices_of_totals(day: DayTotals) -> list[Slice]:
    """For a day that has no cards. Only its cost is known by project, so the rest goes with the first."""
    slices = [Slice(one.name, day.date, figures=Figures(spend=one._replace(name=""))) for one in day.projects]
    if slices:
        first = slices[0]
        figures = day.figures._replace(spend=first.figures.spend)
        active = [(0, figures.active_ms)]
        slices[0] = first._replace(figures=figures, active=active, models=day.models, agent_types=day.agent_types)
    return slices


def oldest_first(slices: Iterable[Slice]) -> list[Slice]:
    return sorted(slices, key=lambda one: (one.date, one.start, one.session))


def grouped(slices: Iterable[Slice], key: Callable[[Slice], Key]) -> dict[Key, list[Slice]]:
    groups = defaultdict(list)
    for one in slices:
        groups[key(one)].append(one)
    return dict(groups)


def figures_of(slices: Sequence[Slice]) -> Figures:
    """Active time is each day's, added up. Within a day, a session's time between two of its slices counts too."""
    parts = grouped(slices, lambda one: (one.date, one.session)).values()
    spans = ((f"{own[0].date} {own[0].person}", joined_spans(s for one in own for s in one.active)) for own in parts)
    return total_figures([one.figures for one in slices], person_ms(spans))


def total_of(slices: Sequence[Slice], name: str = "") -> Total:
    by_day = grouped(slices, lambda one: (one.date, one.project)).values()  # as a day's page counts them
    return Total(
        name,
        len({one.session for one in slices} - {""}),
        figures_of(slices),
        sum(len(total_commits(commit for one in own for commit in one.work.commits)) for own in by_day),
        min((one.date for one in slices), default=""),
        max((one.date for one in slices), default=""),
    )


def totals_by(slices: Iterable[Slice], key: Callable[[Slice], str]) -> list[Total]:
    return dearest_first(total_of(group, name) for name, group in grouped(slices, key).items())


def dearest_first(totals: Iterable[Total]) -> list[Total]:
    return sorted(totals, key=lambda total: (-total.figures.spend.usd, total.name))


def sessions_of(slices: Iterable[Slice]) -> list[Session]:
    """Each with its headline and the figures and work of these slices, oldest first. `open` is of its last day."""
    sessions = grouped(oldest_first(slices), lambda one: one.session)
    return [_session(own) for name, own in sessions.items() if name]


def _session(slices: Sequence[Slice]) -> Session:
    first, last = slices[0], slices[-1]
    return Session(
        first.session,
        list(dict.fromkeys(one.date for one in slices)),
        first.start,
        max((end for one in slices for _, end in one.active), default=last.start),
        stored_title=last.stored_title,
        prompt=best_prompt(one.prompt for one in slices),
        clues=best_clues(one.clues for one in slices),
        project=most_used((one.project, one.figures.messages) for one in slices),
        branch=most_used((one.branch, one.figures.messages) for one in slices),
        sources=[first.person] if first.person else [],
        agent=first.agent,
        figures=figures_of(slices),
        models=by_name(spend for one in slices for spend in one.models),
        work=total_work([one.work for one in slices]),
        open=[item for one in slices if one.date == last.date for item in one.open],
        friction=total_friction([one.friction for one in slices]),
        is_housekeeping=all(one.is_housekeeping for one in slices),
    )

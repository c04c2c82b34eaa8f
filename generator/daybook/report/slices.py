"""Cuts cards into slices, and adds slices up."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from daybook.model.headlines import best_clues, best_prompt
from daybook.model.places import HIDDEN_FOLDER
from daybook.model.reports import DayTotals, Figures, Session
from daybook.model.slices import Slice, Total
from daybook.report.friction import total_friction
from daybook.report.sums import by_name, joined_spans, most_used, person_ms, total_figures
from daybook.report.work_totals import total_commits, total_work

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

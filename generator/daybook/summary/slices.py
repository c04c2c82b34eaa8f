"""Cuts cards into slices, and adds any slices up to a `Total`. Days, periods and projects all use this one sum."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

from daybook.model.active_time import Interval, joined_spans, union_ms
from daybook.model.combining import LATEST, SUM, UNION, combinable, combined, grouped, most_used
from daybook.model.headlines import CLAUDE_CODE, AgentName, Clues, best_clues, best_prompt
from daybook.model.keys import Key, key_of
from daybook.model.limits import Limits
from daybook.model.money import Money, total_money
from daybook.model.outcomes import Friction, OpenItem
from daybook.model.places import HIDDEN_FOLDER
from daybook.model.reports import DaysFigures, Figures, Portion, Session, Share, total_figures
from daybook.model.spend import Spend, Spends, by_name
from daybook.model.text import Date, Id, PromptLine, RecapText, composed
from daybook.model.work import Work, total_commits, total_work


class Slice(NamedTuple):
    """What one session did on one day, in one checkout and on one branch. A day's slices add up to the day.

    What has no folder, such as tasks and open items, is in the slice of the card's main project and branch.
    """

    project: str
    date: Date
    session: Id = ""  # It is empty for a day of which a site has only the totals.
    branch: str = ""
    folder: str = ""  # It is empty where an alias or a redaction hides it.
    person: str = ""  # This is the label of the session's source.
    agent: AgentName = CLAUDE_CODE
    start: int = 0
    stored_title: str = ""
    prompt: PromptLine = ""
    clues: Clues = Clues()
    is_housekeeping: bool = False
    started_by: Id = ""
    is_review: bool = False
    parent: Id = ""  # The session is a fork of this one.
    forked_at: int = 0
    recap: RecapText = ""  # It is kept only beside open items.
    tested_at: int = 0  # This is the time of the card's last test run.
    jobs_done: Sequence[Key] = ()  # These are the keys of the descriptions of the agents and workflows that finished.
    figures: Figures = Figures()
    active: Sequence[Interval] = ()
    models: Sequence[Spend] = ()
    work: Work = Work()
    open: Sequence[OpenItem] = ()
    agent_types: Sequence[Spend] = ()
    friction: Friction = Friction()
    shares: Sequence[Share] = ()
    money: Money = Money()
    limits: Limits = Limits()


@combinable
class Total(NamedTuple):
    """A sum of slices: of a day, a week, a project, a branch, a person or anything else.

    Totals of different days can be added up in turn.
    """

    name: Annotated[str, LATEST] = ""
    session_keys: Annotated[Sequence[Key], UNION] = ()
    days: Annotated[Sequence[Date], UNION] = ()
    figures: DaysFigures = Figures()
    commits: Annotated[int, SUM] = 0
    money: Money = Money()

    @property
    def sessions(self) -> int:
        return len(self.session_keys)

    @property
    def first_day(self) -> str:
        return self.days[0] if self.days else ""

    @property
    def last_day(self) -> str:
        return self.days[-1] if self.days else ""


@combinable
class Breakdown(NamedTuple):
    """Some slices' cost by model and by agent type, and their friction. The rows of a table have only a `Total`."""

    models: Spends = ()
    agent_types: Spends = ()
    friction: Friction = Friction()


# A slice takes each of its amounts, by name, from a card or from one of the card's portions.
_AMOUNTS = Slice._fields[Slice._fields.index("figures") :]
_OF_PORTIONS = [name for name in _AMOUNTS if name in Portion._fields]
_NO_WORK = Work()
_key_of = lru_cache(4096)(key_of)  # A session is in many sums.


def whole_slice(card: Session) -> Slice:
    """Make one slice of a whole card, under the card's main project."""
    return _slice(card, card.project, card.branch, "", {name: getattr(card, name) for name in _AMOUNTS})


def slices_of(card: Session) -> list[Slice]:
    """Cut a card into a slice for each of its portions."""
    slices: list[Slice] = []
    for portion in sorted(card.portions, key=lambda one: (one.project != card.project, one.branch != card.branch)):
        amounts = {name: getattr(portion, name) for name in _OF_PORTIONS}
        if not slices:
            amounts = {name: getattr(card, name) for name in _AMOUNTS} | _ending(card) | amounts
            amounts["work"] = portion.work._replace(tasks=card.work.tasks)
        folder = "" if portion.folder.startswith(HIDDEN_FOLDER) else portion.folder
        slices.append(_slice(card, portion.project, portion.branch, folder, amounts))
    return slices


def _ending(card: Session) -> dict[str, Any]:
    """Return the fields of a slice that tell how to pick a card's work up, and what earlier work it settled."""
    jobs = {agent.description for agent in card.agents if agent.status == "completed" and agent.description}
    jobs |= {f"workflow {run.name}" for run in card.workflows if run.status == "completed" and run.name}
    return {
        "recap": card.recap if card.open else composed(""),
        "tested_at": card.last_check.time if card.last_check else 0,
        "jobs_done": sorted(map(key_of, jobs)),
    }


def _slice(card: Session, project: str, branch: str, folder: str, amounts: Mapping[str, Any]) -> Slice:
    if "HEAD" in branch.split():  # Git says "detached HEAD" in the user's language.
        branch = composed("")
    place = project, card.days[0], card.id, branch, folder, card.person, card.agent, card.start
    kind = card.is_housekeeping, card.started_by, card.is_review, card.kin.parent, card.kin.forked_at
    return Slice(*place, card.stored_title, card.prompt, card.clues, *kind, **amounts)


def oldest_first(slices: Iterable[Slice]) -> list[Slice]:
    return sorted(slices, key=attrgetter("date", "start", "session"))


def total_of(slices: Sequence[Slice], name: str = "") -> Total:
    """Add slices up. A commit counts once in each day and project, as it does on a day's page."""
    total = _total(_Same(slices))
    return Total(name, *total[1:]) if name else total


class _Same(tuple[Slice, ...]):
    """Slices as the key of a cache. They are hashed by identity, since a slice is large and may hold lists.

    The key keeps its slices alive, so no other slice can take one's identity.
    """

    __slots__ = ()

    def __hash__(self) -> int:
        return hash(tuple(map(id, self)))


@lru_cache(1024)  # A session or a day is added up for its week, its month, its project and its branch.
def _total(slices: _Same) -> Total:
    if len(slices) == 1:  # Most sessions have one slice, whose amounts are a sum already.
        (one,) = slices
        keys = [_key_of(one.session)] if one.session else []
        return Total("", keys, [one.date], one.figures, len(one.work.commits), one.money)
    with_commits = grouped((one for one in slices if one.work.commits), attrgetter("date", "project")).values()
    return Total(
        "",
        sorted(map(_key_of, {one.session for one in slices if one.session})),
        sorted({one.date for one in slices}),
        _figures(slices),
        sum(len(total_commits(commit for one in own for commit in one.work.commits)) for own in with_commits),
        total_money([one.money for one in slices]),
    )


def _figures(slices: Sequence[Slice]) -> Figures:
    """Add figures up. One person's parallel sessions count once in active time, but two people's count twice."""
    spans: dict[tuple[str, str], list[Interval]] = defaultdict(list)
    for (date, _), own in grouped(slices, attrgetter("date", "session")).items():
        active = own[0].active if len(own) == 1 else joined_spans(span for one in own for span in one.active)
        spans[date, own[0].person] += active
    return total_figures([one.figures for one in slices], sum(map(union_ms, spans.values())))


def breakdown_of(slices: Sequence[Slice]) -> Breakdown:
    return combined(Breakdown, slices)


def totals_by(slices: Iterable[Slice], key: Callable[[Slice], str]) -> list[Total]:
    """Add up the slices under each name that `key` gives them, in order of first appearance."""
    return [total_of(own, name) for name, own in grouped(slices, key).items()]


def without_idle_projects(slices: Sequence[Slice]) -> list[Slice]:
    """Leave out the slices of each project that has neither cost nor work."""
    busy = {one.project for one in slices if not is_idle(one.figures, one.work)}
    return [one for one in slices if one.project in busy]


def is_idle(figures: Figures, work: Work) -> bool:
    """Return whether nothing was spent or done, as in a folder that a session only passed through."""
    return work.is_empty and not (any(figures.spend.tokens) or figures.spend.usd)


def dearest_first(totals: Iterable[Total]) -> list[Total]:
    return sorted(totals, key=lambda total: (-total.figures.spend.usd, total.name))


def in_name_order(totals: Iterable[Total]) -> list[Total]:
    """Sort people by name, since their table is no ranking. Work that has no label comes last."""
    return sorted(totals, key=lambda total: (not total.name, total.name.casefold(), total.name))


def totals_if_several(slices: Sequence[Slice], key: Callable[[Slice], str]) -> list[Total]:
    """Add slices up by person or by agent, the dearest first. Return nothing if there is only one."""
    return dearest_first(totals_by(slices, key)) if len({key(one) for one in slices if one.session}) > 1 else []


def sessions_of(slices: Iterable[Slice], *, with_work: bool = True) -> list[Session]:
    """Rebuild the sessions that slices belong to, oldest first.

    Each has its headline, and the figures, models, friction, money, open items and work of these slices alone.
    """
    by_session = grouped(oldest_first(slices), attrgetter("session"))
    return [_session(own, _work_of(own) if with_work else _NO_WORK) for name, own in by_session.items() if name]


def _work_of(slices: Sequence[Slice]) -> Work:
    return slices[0].work if len(slices) == 1 else total_work([one.work for one in slices])


def _session(slices: Sequence[Slice], work: Work) -> Session:
    first, last = slices[0], slices[-1]
    if len(slices) > 1:
        total = total_of(slices)
        last = last._replace(
            prompt=best_prompt(one.prompt for one in slices),
            clues=best_clues(one.clues for one in slices),
            project=most_used((one.project, one.figures.messages) for one in slices),
            branch=most_used((one.branch, one.figures.messages) for one in slices),
            is_housekeeping=all(one.is_housekeeping for one in slices),
            open=[item for one in slices if one.date == last.date for item in one.open],
            figures=total.figures,
            models=by_name(spend for one in slices for spend in one.models),
            friction=combined(Friction, [one.friction for one in slices]),
            money=total.money,
        )
    return Session(
        first.session,
        list(dict.fromkeys(one.date for one in slices)),
        first.start,
        max((one.active[-1][1] for one in slices if one.active), default=last.start),
        last.stored_title,
        last.prompt,
        last.project,
        [first.person] if first.person else [],
        last.branch,
        clues=last.clues,
        is_housekeeping=last.is_housekeeping,
        agent=first.agent,
        started_by=first.started_by,
        figures=last.figures,
        models=last.models,
        work=work,
        open=last.open,
        friction=last.friction,
        money=last.money,
    )

"""Whether a card from someone else is one that daybook could have made, as far as pages rely on that."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from math import isclose

from daybook.model.clock import Clock
from daybook.model.facts import MAIN
from daybook.model.reports import Session
from daybook.model.spend import Spend
from daybook.report.sums import total_figures, total_spend, union_ms
from daybook.report.trees import arranged

_SLACK_MS = 2 * 3600 * 1000  # two machines may disagree on when a zone's clocks change
_NO_AMOUNTS = frozenset({"start", "end", "time", "forked_at", "active", "context", "moments", "outside"})


def bulk(value: object) -> float:
    """Every count and amount in a report, added up. No sum that a page makes of it can be larger."""
    if isinstance(value, tuple):
        names = getattr(value, "_fields", repeat(""))
        return sum(bulk(item) for name, item in zip(names, value, strict=False) if item and name not in _NO_AMOUNTS)
    return value if isinstance(value, int | float) else 0


def is_consistent(card: Session, clock: Clock) -> bool:
    """`clock` is the sharer's."""
    return (
        all(_required_words(card))
        and all(_time_checks(card, clock))
        and all(_sum_checks(card))
        and all(_tree_checks(card))
        and _has_known_tasks(card)
    )


def _required_words(card: Session) -> Iterator[str]:
    yield from (card.id, card.agent)
    for rows in (card.moments, card.open, card.approvals):
        yield from (row.kind for row in rows)


def _has_known_tasks(card: Session) -> bool:
    statuses = {task.status for tasks in card.task_lists for task in tasks.tasks}
    return statuses <= {"pending", "in_progress", "completed"}


def _time_checks(card: Session, clock: Clock) -> Iterator[bool]:
    first, last = clock.start_of(card.days[0]) - _SLACK_MS, clock.end_of(card.days[0]) + _SLACK_MS
    yield first <= card.start <= card.end <= last
    for active, figures in [(card.active, card.figures), *((one.active, one.figures) for one in card.portions)]:
        yield all(card.start <= start <= end <= card.end for start, end in active)
        yield figures.active_ms == union_ms(active)
    yield all(first <= time <= last for time, _ in (*card.context, *card.moments))


def _sum_checks(card: Session) -> Iterator[bool]:
    whole = card.figures
    parts = total_figures([portion.figures for portion in card.portions], whole.active_ms)
    yield (parts.messages, parts.prompts) == (whole.messages, whole.prompts)
    yield _adds_up([parts.spend], whole.spend) and _adds_up(card.models, whole.spend)
    yield all(_adds_up(portion.models, portion.figures.spend) for portion in card.portions)


def _adds_up(parts: Sequence[Spend], whole: Spend) -> bool:
    total = total_spend(parts)
    return total.tokens == whole.tokens and isclose(total.usd, whole.usd, abs_tol=1e-6)


def _tree_checks(card: Session) -> Iterator[bool]:
    ids = {agent.id for agent in card.agents} - {MAIN}
    yield len(ids) == len(card.agents)  # first: a tree with an agent in it twice has no end
    yield [(one.id, one.depth) for one in arranged(card.agents)] == [(one.id, one.depth) for one in card.agents]

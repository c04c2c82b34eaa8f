"""Slices: what is left of cards for adding up weeks, months and projects."""

from collections.abc import Sequence
from typing import NamedTuple

from daybook.model.headlines import CLAUDE_CODE, AgentName, Clues
from daybook.model.outcomes import Friction, OpenItem
from daybook.model.reports import Figures
from daybook.model.spend import Spend
from daybook.model.text import Date, Id, PromptLine
from daybook.model.work import Work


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

"""What a project's page shows. Every figure is of the work done in that project alone."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from daybook.model.headlines import short_id
from daybook.model.keys import Key
from daybook.model.outcomes import Friction, OpenItem
from daybook.model.reports import Session
from daybook.model.slices import Total
from daybook.model.spend import Spend
from daybook.model.text import Date, Id
from daybook.model.work import FileRow, PullRow


class Branch(NamedTuple):
    total: Total  # without a name, for work on no known branch
    opened: Sequence[PullRow]
    linked: Sequence[PullRow]  # worked on here, and opened on no branch of the project
    sessions: Sequence[Total]  # named by id, the latest first
    months: Sequence[str] = ()  # the archived ones that have its earlier sessions, the latest first


class FileHistory(NamedTuple):
    file: FileRow
    sessions: Sequence[tuple[Id, Date]]  # each with the last day on which it changed the file, the latest first
    months: Sequence[str] = ()  # as for a branch
    earlier: int = 0  # the sessions that only those months name

    @property
    def size(self) -> int:
        return len(self.sessions) + self.earlier


class OpenTasks(NamedTuple):
    session: Id
    date: Date
    item: OpenItem


class ProjectMonth(NamedTuple):
    total: Total
    sessions: Sequence[Total]  # named by id, the latest first, each with its figures in this month
    is_archived: bool = False  # its sessions are on a page of its own


class Subtotal(NamedTuple):
    """A row of a month, with the keys of its sessions, since one may also be in the next month's."""

    total: Total
    sessions: Sequence[Key]
    opened: Sequence[PullRow] = ()
    linked: Sequence[PullRow] = ()


class Rollup(NamedTuple):
    """All that a project's page needs of a month whose sessions it does not list."""

    whole: Subtotal
    days: Sequence[Date]
    models: Sequence[Spend]
    friction: Friction
    weeks: Sequence[Subtotal]
    branches: Sequence[Subtotal]
    folders: Sequence[Subtotal]
    people: Sequence[Subtotal]
    files: Sequence[tuple[FileRow, Sequence[Key]]]


class ProjectHistory(NamedTuple):
    total: Total
    days: Sequence[Date]
    models: Sequence[Spend]
    friction: Friction  # of the cards that stand under it
    weeks: Sequence[Total]  # oldest first
    branches: Sequence[Branch]  # the latest first
    files: Sequence[FileHistory]  # the most changed first
    open_tasks: Sequence[OpenTasks]  # the latest first
    folders: Sequence[Total]
    people: Sequence[Total]  # empty unless there are several
    months: Sequence[ProjectMonth]  # the latest first
    sessions: Mapping[Id, Session]  # without their work, which is under branches and files
    month: str = ""  # on an archived month's page

    @property
    def name(self) -> str:
        return self.total.name

    @property
    def short_ids(self) -> dict[str, str]:
        """Their starts, if those tell its sessions apart."""
        short = {session: short_id(session) for session in self.sessions}
        return short if len(set(short.values())) == len(short) else {session: session for session in short}

"""Answers the terminal's questions about sessions. Lists and chains come from outlines alone."""

from collections.abc import Sequence

from daybook.model.errors import DaybookError
from daybook.model.reports import ChainNode, Listed, Session
from daybook.pipeline.cards import SessionCards, cards_in
from daybook.pipeline.catalog import Catalog, unique_match
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.report.outlines import OutlineDay
from daybook.report.work.tasks import TaskHistory
from daybook.summary.open_work import OpenSession, open_sessions
from daybook.summary.slices import slices_of


class Lookup:
    """Looks up sessions in a catalog, and passes each report through the privacy gate."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.selection, self.tools = catalog, Selection(catalog), Toolkit(catalog.options)

    def find_shown(self, prefix: str) -> str:
        """Return the full id for a prefix. Raise DaybookError if the session's activity is all outside the report."""
        return self._within_bounds(self.catalog.find(prefix))

    def _within_bounds(self, session: str) -> str:
        if self.catalog.outlines[session].days and session not in self.selection.shown:
            raise DaybookError(f"session {session} has no activity in this range and these projects")
        return session

    def listed(self) -> list[Listed]:
        """Return a row for each session in the report, as `daybook list` prints them."""
        return [self.row(session) for session in self.selection.shown]

    def row(self, session: str) -> Listed:
        """Return one session's row in `daybook list`."""
        fork = self.catalog.outlines[session].fork
        row = Listed(
            self.selection.chains.node(session),
            *self._summary(session, self.selection.shown[session]),
            fork.message if fork else "",
            *self._relatives(session),
            self.selection.caller_of(session),
        )
        return self.tools.gate.report(row)[0]

    def still_open(self) -> list[OpenSession]:
        """Return the sessions of the report that still have something open, the most pressing first."""
        cards = cards_in(self.catalog, self.selection)
        return open_sessions([one for card in cards for one in slices_of(card.session)])

    def _summary(self, session: str, days: Sequence[OutlineDay]) -> tuple[str, int, int, int]:
        """Return a session's project, start, end and number of prompts.

        An outline would count work outside the filter, and a helper run's first prompt, so those are reported in full.
        """
        if session in self.selection.withheld or self.selection.related(session).caller:
            whole = self.session(session)
            return whole.project, whole.start, whole.end, whole.figures.prompts
        return self.selection.project_of(days[-1]), days[0].start, days[-1].end, sum(day.prompts for day in days)

    def session(self, session: str) -> Session:
        """Return a session's report, merged over the days that are shown."""
        return SessionCards(self.tools, self.catalog.ledger, self.selection.selected(session)).whole()[0]

    def relatives(self, session: str) -> tuple[ChainNode | None, Sequence[ChainNode]]:
        """Return a session's parent, if it has one, and its forks."""
        return self.tools.gate.report(self._relatives(session))[0]

    def chain(self, session: str, steps: int | None) -> Sequence[ChainNode]:
        """Return the chain of forks around a session, within `steps` of it if that is given."""
        chains = self.selection.chains
        return self.tools.gate.report(chains.kin(session, steps=steps, limit=None).chain or [chains.node(session)])[0]

    def tasks(self, prefix: str) -> Session:
        """Return the session with this id prefix, or one that holds only task lists if there is just a task folder.

        Task folders may outlive their session, or belong to a team.
        """
        session = unique_match(prefix, [*self.catalog.outlines, *self.catalog.ledger.task_owners()])
        if session in self.catalog.outlines:
            return self.session(self._within_bounds(session))
        return self.tools.gate.report(
            Session(session, (), 0, 0, task_lists=TaskHistory(self.catalog.history(session)).present)
        )[0]

    def _relatives(self, session: str) -> tuple[ChainNode | None, Sequence[ChainNode]]:
        chains, fork = self.selection.chains, self.catalog.outlines[session].fork
        return chains.node(fork.parent) if fork else None, [chains.node(name) for name in chains.forks_of(session)]

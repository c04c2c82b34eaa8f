"""Gated answers about sessions, for the terminal. Lists and chains come from outlines alone."""

from collections.abc import Sequence

from daybook.model.errors import DaybookError
from daybook.model.reports import ChainNode, Listed, Session
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.catalog import Catalog, unique_match
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.report.outlines import OutlineDay
from daybook.report.work.tasks import TaskHistory


class Lookup:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.selection, self.tools = catalog, Selection(catalog), Toolkit(catalog.options)

    def find_shown(self, prefix: str) -> str:
        return self._within_bounds(self.catalog.find(prefix))

    def _within_bounds(self, session: str) -> str:
        if self.catalog.outlines[session].days and session not in self.selection.shown:
            raise DaybookError(f"session {session} has no activity in this range and these projects")
        return session

    def listed(self) -> list[Listed]:
        rows = []
        for session, days in self.selection.shown.items():
            fork = self.catalog.outlines[session].fork
            row = Listed(
                self.selection.chains.node(session),
                *self._summary(session, days),
                fork.message if fork else "",
                *self._relatives(session),
            )
            rows.append(self.tools.gate.report(row)[0])
        return rows

    def _summary(self, session: str, days: Sequence[OutlineDay]) -> tuple[str, int, int, int]:
        """Its project, start, end and prompts. An outline's figures would count a detour in."""
        if session in self.selection.withheld:
            whole = self.session(session)
            return whole.project, whole.start, whole.end, whole.figures.prompts
        return self.selection.project_of(days[-1]), days[0].start, days[-1].end, sum(day.prompts for day in days)

    def session(self, session: str) -> Session:
        return SessionCards(self.tools, self.catalog.ledger, self.selection.selected(session)).whole()[0]

    def relatives(self, session: str) -> tuple[ChainNode | None, Sequence[ChainNode]]:
        """Its parent and its forks."""
        return self.tools.gate.report(self._relatives(session))[0]

    def chain(self, session: str, steps: int | None) -> Sequence[ChainNode]:
        chains = self.selection.chains
        return self.tools.gate.report(chains.kin(session, steps=steps, limit=None).chain or [chains.node(session)])[0]

    def tasks(self, prefix: str) -> Session:
        """Task folders may outlive their session, or belong to a team."""
        session = unique_match(prefix, [*self.catalog.outlines, *self.catalog.ledger.task_owners()])
        if session in self.catalog.outlines:
            return self.session(self._within_bounds(session))
        return self.tools.gate.report(
            Session(session, (), 0, 0, task_lists=TaskHistory(self.catalog.history(session)).present)
        )[0]

    def _relatives(self, session: str) -> tuple[ChainNode | None, Sequence[ChainNode]]:
        chains, fork = self.selection.chains, self.catalog.outlines[session].fork
        return chains.node(fork.parent) if fork else None, [chains.node(name) for name in chains.forks_of(session)]

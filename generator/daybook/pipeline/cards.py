"""Makes a session's cards: its report for each day, through the gate. Every output but a transcript starts here."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from daybook.ledger.queries import Ledger
from daybook.model.cards import CARD_VERSION, HIDDEN_FOLDER, Card, packed_keys
from daybook.model.headlines import Clues
from daybook.model.reports import Session
from daybook.options.settings import Options
from daybook.pipeline.archive import ArchivedSession
from daybook.pipeline.catalog import Catalog, reading
from daybook.pipeline.selection import Selection, SessionScope
from daybook.pipeline.toolkit import Toolkit
from daybook.pipeline.workers import batches
from daybook.report.merging import merged
from daybook.report.projects import from_home, matches


class SessionCards:
    def __init__(self, tools: Toolkit, ledger: Ledger, scope: SessionScope) -> None:
        self._tools, self._scope = tools, scope
        self._archived = ArchivedSession(ledger, scope.session, tools.clock)
        self.report = tools.report(self._archived.history, list(scope.projects))

    @cached_property
    def cards(self) -> list[Card]:
        return [self._card(day) for day in self._scope.projects]

    def whole(self) -> tuple[Session, int]:
        """The session over all its days in the report, and the number of values redacted in that."""
        days = [card.session for card in self.cards]
        whole = merged(days) if days else self.report.without_days()
        return self._tools.gate.report(whole._replace(kin=self._scope.kin))

    def _card(self, day: str) -> Card:
        options, (folder, name) = self._tools.options, self._scope.projects[day]
        level = int(options.privacy.level)
        if stored := self._archived.cards.get(day):
            session, keys = self._continued(stored)
            level &= stored.level
        else:
            session, keys = self.report.on(day), self.report.keys(day)
        if session.stored_title:  # the rest is kept only to serve as a title
            session = session._replace(prompt="", clues=Clues())
        kin = self._scope.kin_by_day[day]
        session, _ = self._tools.gate.report(session._replace(project=name, kin=kin))
        shown_folder = self._shown_folder(folder) or HIDDEN_FOLDER + session.project
        return Card(
            CARD_VERSION, session, shown_folder if folder else "", packed_keys(keys), level, options.filter_digest
        )

    def _continued(self, stored: Card) -> tuple[Session, set[int]]:
        """A stored card, with what the logs have added to its day since."""
        day, rest, gate = stored.date, self._archived.rest, self._tools.gate
        session = stored.session._replace(id=rest.id, stored_title=rest.title or stored.session.stored_title)
        if day not in rest.tallies:
            return session, stored.keys
        later = self._tools.report(rest, [day])
        (session, added, logged), _ = gate.report([session, later.on(day), self.report.on(day)])
        session = merged([session, added])
        # States need the whole log: its later part alone does not name the tasks, or the calls that its agents answer.
        ended = {agent.id: agent for agent in logged.agents if agent.status != "unknown"}
        agents = [
            a._replace(status=ended[a.id].status, end=max(a.end, ended[a.id].end)) if a.id in ended else a
            for a in session.agents
        ]
        task_lists = logged.task_lists or stored.session.task_lists
        return session._replace(agents=agents, task_lists=task_lists, open=logged.open), stored.keys | later.keys(day)

    def _shown_folder(self, folder: str) -> str:
        """Empty when more than a user's name would have to be hidden."""
        gate = self._tools.gate
        is_aliased = matches(folder, [glob for glob, _ in gate.privacy.aliases])
        shown = gate.text(folder)
        return (
            shown
            if shown in (folder, from_home(folder)) and not (is_aliased or folder.startswith(HIDDEN_FOLDER))
            else ""
        )


def cards_in(catalog: Catalog, selection: Selection) -> Iterator[Card]:
    """Those of every session in a report, in any order."""
    jobs = [(catalog.options, batch) for batch in batches([selection.scope(s) for s in selection.shown], 100)]
    for batch in catalog.workers.run("Reporting", _cards, jobs, is_heavy=len(jobs) > 3):
        yield from batch


def _cards(options: Options, scopes: Sequence[SessionScope]) -> list[Card]:
    tools = Toolkit(options)
    with reading(options) as ledger:
        return [card for scope in scopes for card in SessionCards(tools, ledger, scope).cards]

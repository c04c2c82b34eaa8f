"""Makes a session's cards, which are its reports for each day after they have passed the privacy gate.

Every output but a transcript starts here.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from daybook.ledger.queries import Ledger
from daybook.model.cards import CARD_VERSION, Card, packed_keys
from daybook.model.combining import grouped
from daybook.model.headlines import Clues
from daybook.model.limits import NO_LIMITS
from daybook.model.places import HIDDEN_FOLDER, Location
from daybook.model.reports import HelperRun, Kin, Portion, Session
from daybook.options.settings import Options
from daybook.pipeline.archive import ArchivedSession
from daybook.pipeline.catalog import Catalog
from daybook.pipeline.selection import SelectedSession, Selection
from daybook.pipeline.toolkit import Toolkit, worker_ledger
from daybook.report.projects.folders import from_home
from daybook.report.projects.narrowing import placed, with_all_shares, with_all_time, withheld, without_links
from daybook.report.sessions import SessionReport
from daybook.runtime.workers import batches
from daybook.summary.sessions import merged


class SessionCards:
    """Makes one session's cards from its facts, or from stored cards where the ledger has those instead."""

    def __init__(self, tools: Toolkit, ledger: Ledger, selected: SelectedSession) -> None:
        self._tools, self._selected, self._places = tools, selected, dict(selected.places)
        self._archived = ArchivedSession(ledger, selected.session, tools.clock, is_helper=bool(selected.related.caller))
        self._ledger = ledger
        self._redactions = 0
        self.report = tools.report(self._archived.history, selected.days, selected.related)

    @cached_property
    def cards(self) -> list[Card]:
        return list(map(self._card, self._selected.days, self._selected.kin_by_day))

    def whole(self) -> tuple[Session, int]:
        """Return the session merged over all its days in the report, and the number of values redacted in it."""
        days, gate = [card.session for card in self.cards], self._tools.gate
        kin, redactions = gate.report(self._selected.kin)
        whole = (merged(days) if days else self.report.without_days())._replace(kin=kin)
        # The cards have passed the gate already. Another pass serves only to count each redacted value once.
        return (whole, 0) if days and not (redactions or self._redactions) else gate.report(whole)

    def _card(self, day: str, kin: Kin) -> Card:
        options = self._tools.options
        level = int(options.privacy.level)
        if stored := self._archived.cards.get(day):
            session, keys = self._continued(stored)
            level &= stored.level
        else:
            session, keys = self._from_facts(self.report, day)
        if self._selected.is_withheld:
            session = withheld(session._replace(portions=session.portions or [self._idle_portion()]))
        else:
            session = with_all_time(session)._replace(helpers=self._helpers.get(day, session.helpers))
        if options.privacy.is_filtered:
            session = session._replace(limits=NO_LIMITS)
        if session.stored_title:  # The prompt and clues are kept only to serve as a title.
            session = session._replace(prompt="", clues=Clues())
        portions = [self._testable(portion) for portion in session.portions]
        session = session._replace(
            kin=kin,
            portions=portions,
            names_agent=self._selected.names_agent,
            started_by=self._selected.related.caller or session.started_by,
        )
        session, redactions = self._tools.gate.report(with_all_shares(session))
        self._redactions += redactions
        folder = min(session.portions, key=lambda portion: portion.project != session.project).folder
        card = Card(CARD_VERSION, session, folder, packed_keys(keys), level, options.filter_digest)
        if stored and stored.shared_by:
            return card._replace(shared_by=stored.shared_by, relatives=self._tools.gate.report(stored.relatives)[0])
        return card

    @cached_property
    def _helpers(self) -> dict[str, list[HelperRun]]:
        """Sort the session's helper runs into its days. One that went on past them stays with the last."""
        days, runs = self._selected.days, []
        for selected in self._selected.helpers:
            for card in SessionCards(self._tools, self._ledger, selected).cards:
                one = card.session
                runs.append(
                    HelperRun(one.id, one.agent, card.date, one.start, one.branch, one.is_review, one.figures.spend)
                )
        return grouped(runs, lambda run: max((day for day in days if day <= run.date), default=""))

    def _from_facts(self, report: SessionReport, day: str) -> tuple[Session, Iterable[int]]:
        """Return a session's report for one day, and the keys of the records and task files behind it."""
        session, division = report.on(day), report.divided(day, self._places)
        portions, main = division.portions(), self._places.get(report.locations.main(day))
        links = {commit.sha: commit.url for portion in portions for commit in portion.work.commits}
        commits = [commit._replace(url=links.get(commit.sha, "")) for commit in session.work.commits]
        session = session._replace(
            project=main.project if main else "", work=session.work._replace(commits=commits), portions=portions
        )
        return session, chain(division.keys(), () if self._selected.is_withheld else report.task_file_keys(day))

    def _continued(self, stored: Card) -> tuple[Session, Iterable[int]]:
        """Return a stored card's session and keys, with what the logs have added to its day since."""
        day, rest, gate = stored.date, self._archived.rest, self._tools.gate
        main = self._places.get(Location(stored.folder, stored.folder))
        session = with_all_shares(stored.session)
        session = session._replace(
            id=rest.id,
            stored_title=rest.title or stored.session.stored_title,
            project=main.project if main else "",
            portions=placed(session.portions, self._places),
        )
        if main and main.is_aliased:
            session = session._replace(work=without_links(session.work))
        if day not in rest.tallies:
            return session, stored.keys
        later, keys = self._from_facts(self._tools.report(rest, [day], self._selected.related), day)
        later = later._replace(portions=[self._testable(portion) for portion in later.portions])
        (session, added, logged), _ = gate.report([session, later, self.report.on(day)])
        session = merged([session, added])
        # States need the whole log: its later part alone does not name the tasks, or the calls that its agents answer.
        ended = {agent.id: agent for agent in logged.agents if agent.status != "unknown"}
        agents = [
            a._replace(status=ended[a.id].status, end=max(a.end, ended[a.id].end)) if a.id in ended else a
            for a in session.agents
        ]
        task_lists = logged.task_lists or stored.session.task_lists
        return session._replace(agents=agents, task_lists=task_lists, open=logged.open), chain(stored.keys, keys)

    def _idle_portion(self) -> Portion:
        """Return an empty portion for a day on which the session only passed through the folders inside the filter."""
        place = self._selected.places[0][1]
        return Portion(place.project, HIDDEN_FOLDER + place.project if place.is_aliased else place.folder)

    def _testable(self, portion: Portion) -> Portion:
        """Return the portion without the names of folders of which the privacy gate hides more than a user's name.

        A project filter could not test such a folder later.
        """
        folder, repository = self._shown_folder(portion.folder), self._shown_folder(portion.repository)
        if portion.folder.startswith(HIDDEN_FOLDER) or (portion.folder and not folder):
            return portion._replace(folder=HIDDEN_FOLDER + portion.project, repository="", visited=())
        visited = {name if self._tools.gate.text(name) == name else HIDDEN_FOLDER for name in portion.visited}
        return portion._replace(folder=folder, repository=repository, visited=sorted(visited))

    def _shown_folder(self, folder: str) -> str:
        plain = from_home(folder)
        shown = self._tools.gate.text(plain if folder.startswith("~") else folder)
        return shown if shown in (folder, plain) else ""


def cards_in(catalog: Catalog, selection: Selection) -> Iterator[Card]:
    """Yield the cards of every session in a report, in any order."""
    jobs = [(catalog.options, batch) for batch in batches([selection.selected(s) for s in selection.shown], 100)]
    for batch in catalog.workers.run("Reporting", _cards, jobs, is_heavy=len(jobs) > 3):
        yield from batch


def _cards(options: Options, sessions: Sequence[SelectedSession]) -> list[Card]:
    tools = Toolkit(options)
    with worker_ledger(options) as ledger:
        return [card for selected in sessions for card in SessionCards(tools, ledger, selected).cards]

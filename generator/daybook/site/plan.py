"""Decides what a build redraws, and what it keeps as it is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from daybook.model.clock import now_ms
from daybook.model.errors import LOG_CUT, PAGE_KEPT, BuildWarning
from daybook.model.keys import digest_of
from daybook.pipeline.catalog import Catalog
from daybook.pipeline.extracts import settings_digest
from daybook.pipeline.notices import loose_warnings, notes_of, warnings_of, within_filter
from daybook.pipeline.selection import SelectedSession, Selection
from daybook.render.human import date_range, plural
from daybook.report.projects.names import former_names
from daybook.site.cards import cards_checksum
from daybook.site.folder import Folder
from daybook.site.manifest import Content, DayEntry, Manifest, TranscriptPage
from daybook.site.retention import Keeper, Kept
from daybook.site.settings import content_words
from daybook.site.state import Site
from daybook.summary.reviews import Extent


class SessionJob(NamedTuple):
    """This job tells a worker to make one session's cards and draw its pages."""

    name: str
    selected: SelectedSession
    digest: str  # This covers all that its cards and pages are drawn from.
    facts: str  # This is the digest of its facts alone.
    extract_digest: str  # The ledger keeps the session's extract under this digest.
    kept_pages: Sequence[TranscriptPage]
    is_frozen: bool  # If so, its pages stay, and only its cards are made, for days that are not frozen.
    is_readable: bool = True  # If its logs cannot be read now, only its kept transcripts are listed.


class DayJob(NamedTuple):
    """This job describes a day whose pages may need to be drawn again."""

    date: str
    digest: str
    sessions: Sequence[str]  # These are page names.
    before: str  # This and `after` are the nearest days that have pages, or empty.
    after: str
    warnings: Sequence[BuildWarning]
    old: DayEntry | None  # This is the day's earlier entry, if its files are intact.


@dataclass(eq=False, repr=False)
class Plan:
    """A plan lists what a build will draw, what it keeps, and what it has to tell the user."""

    manifest: Manifest  # So far, this lists only what stays as it is.
    extent: Extent
    sessions: list[SessionJob] = field(default_factory=list)
    days: list[DayJob] = field(default_factory=list)
    projects: set[str] = field(default_factory=set)
    models: set[str] = field(default_factory=set)  # The sessions to be drawn called these.
    former_names: Mapping[str, str] = field(default_factory=dict)  # Each maps to the project's present name.
    loose_warnings: list[BuildWarning] = field(default_factory=list)
    warnings: list[BuildWarning] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plan_site(catalog: Catalog, site: Site) -> Plan:
    """Compare a site with the ledger, and return what to redraw and what to keep."""
    return _Planner(catalog, site).plan()


class _Planner:
    """Compares the digests in a site's manifest with those that the ledger gives now."""

    def __init__(self, catalog: Catalog, site: Site) -> None:
        self.catalog, self.site, self.settings, self.old = catalog, site, site.settings, site.known
        self.folder = Folder(site.settings.out)
        active = {day.date for outline in catalog.outlines.values() for day in outline.days}
        wanted = {*self.old.header.remembered, *site.recovery.days, *filter(catalog.options.range.holds, active)}
        self.dates = active & wanted
        self.selection = Selection(catalog, self.dates.__contains__)
        self.ids = {name: session for name, session in site.ids.items() if session in self.selection.shown}
        self._without_cards: set[str] = set()
        self.digests = {name: self._digest(session) for name, session in self.ids.items()}

    def plan(self) -> Plan:
        selection, old = self.selection, self.old
        on_day: dict[str, list[str]] = defaultdict(list)
        for name in sorted(self.ids):
            for date in self._dates_of(name):
                on_day[date].append(name)
        self._without_cards = {date for date in on_day if not self._has_cards(date)}
        current, kept = self._compare_sessions()
        # A log that was cut short is reported in this run only, and the next run must leave the same pages.
        loose = [warning for warning in loose_warnings(selection) if warning.code != LOG_CUT]
        plan = Plan(Manifest(self.settings.header()), self._extent({*on_day, *kept.days}), loose_warnings=loose)
        cuts = within_filter(selection, self.catalog.ledger.unreported_cuts())
        plan.warnings = sorted({*warnings_of(selection), *cuts}) + kept.warnings
        plan.projects = {place.project for place in selection.places.values()}
        plan.former_names = former_names(selection.places.values())
        plan.notes = notes_of(selection) + kept.notes + self._days_left_out(kept) + self._widened()
        self._plan_days(plan, on_day, current, kept)
        self._plan_sessions(plan, current, kept)
        # Days that only other sources have are remembered, to come back with them, as after a mistyped --source.
        elsewhere = old.header.remembered if self.catalog.ledger.has_other_sources() else ()
        remembered = tuple(sorted({*self.dates, *kept.days, *elsewhere}))
        plan.manifest.header = plan.manifest.header._replace(remembered=remembered)
        return plan

    def _extent(self, dates: set[str]) -> Extent:
        """Return the first of a site's days, today, and the days for which the site lacks someone's work."""
        gaps = [*sorted(self.selection.active_days() - dates), *self.catalog.ledger.shared.days_after_ends()]
        return Extent(min(dates, default=""), self.catalog.clock.day(now_ms()), gaps, self.catalog.lapses)

    def _dates_of(self, name: str) -> list[str]:
        return [day.date for day in self.selection.shown[self.ids[name]]] if name in self.ids else []

    def _digest(self, session: str) -> str:
        """Hash all that a session's pages are drawn from: its own facts, the settings, and its related sessions."""
        selection, outline = self.selection, self.catalog.outlines[session]
        selected = selection.selected(session) if selection.chains.has_relatives(session) else None
        logs = self.settings.options.privacy.transcripts and outline.logs_digest
        if logs and session in self.catalog.refreshed.unreadable:
            logs = "unreadable"  # Its transcripts stay as they are, and are drawn again once they can be.
        return digest_of(
            self.settings.digest, selection.digest(session), logs, selected and (selected.kin, selected.kin_by_day)
        )

    def _compare_sessions(self) -> tuple[set[str], Kept]:
        """Return the sessions whose cards and pages are up to date, and what must be kept of the others."""
        site = self.site
        keeper = Keeper(self.catalog, self.settings, site.ids, site.recovery, site.unfinished)
        current = set()
        for entry in self.old.sessions.stamps():
            is_same = entry.digest == self.digests.get(entry.name) and not site.unfinished
            if is_same and self._without_cards.isdisjoint(entry.days) and self.folder.holds(entry.all_files):
                current.add(entry.name)
            else:
                is_withheld = self.ids.get(entry.name) in self.selection.withheld
                keeper.consider(self.old.sessions[entry.name], () if is_withheld else self._dates_of(entry.name))
        kept = keeper.verdict(self.old)
        kept.sessions |= kept.withheld - self.ids.keys()  # No job draws these, so their pages stay whole.
        return current, kept

    def _has_cards(self, date: str) -> bool:
        """Return whether a day's cards in the site are intact.

        They are the ledger's backup, so damage must be found while the ledger can still mend it.
        """
        entry = self.old.days.get(date)
        return entry is not None and entry.cards_checksum == cards_checksum(self.settings.out, date)

    def _plan_days(self, plan: Plan, on_day: Mapping[str, Sequence[str]], current: set[str], kept: Kept) -> None:
        """Give each day a job, unless its pages are up to date or frozen. `current` names the unchanged sessions."""
        dates = ["", *sorted({*on_day, *kept.days}), ""]
        # A file that could not be read has no day, so the latest one carries the warning.
        loose = [warning for warning in plan.loose_warnings if warning not in self.catalog.refreshed.archived]
        for before, date, after in zip(dates, dates[1:], dates[2:], strict=False):
            if date in kept.days:
                plan.manifest.days[date] = self.old.days[date]
                if any(name not in self.old.sessions for name in on_day.get(date, ())):
                    plan.warnings.append(BuildWarning(PAGE_KEPT, f"days/{date}"))
                continue
            names, warnings = on_day[date], [] if after else loose
            digest = digest_of([self.digests[name] for name in names], before, after, warnings)
            entry = self.old.days.get(date)
            is_sound = not self.site.unfinished and date not in self._without_cards
            whole = entry if entry and is_sound and self.folder.holds(entry.files) else None
            if whole and whole.digest == digest and all(name in current or name in kept.sessions for name in names):
                plan.manifest.days[date] = whole
            else:
                plan.days.append(DayJob(date, digest, names, before, after, warnings, whole))

    def _plan_sessions(self, plan: Plan, current: set[str], kept: Kept) -> None:
        """Give each session a job, unless it is unchanged, or frozen along with all its days."""
        plan.manifest.sessions = self.old.sessions.only(current | kept.sessions)
        for_extracts = settings_digest(self.catalog.options)
        for name, session in self.ids.items():
            is_frozen = name in kept.sessions
            if name in current or (is_frozen and kept.days.issuperset(self._dates_of(name))):
                continue
            job = SessionJob(
                name,
                self.selection.selected(session),
                self.digests[name],
                facts=self.catalog.outlines[session].digest,
                extract_digest=digest_of(for_extracts, self.selection.digest(session)),
                kept_pages=kept.transcripts.get(name, ()),
                is_frozen=is_frozen,
                is_readable=session not in self.catalog.refreshed.unreadable,
            )
            plan.sessions.append(job)
            plan.models.update(self.catalog.outlines[session].models)

    def _widened(self) -> list[str]:
        """Return a note on sessions of the site's earlier days that `--project` now adds with their repository."""
        last_day = max(self.old.days, default="")
        new = (session for name, session in self.ids.items() if name not in self.old.sessions)
        added = sum(self.selection.shown[s][0].date < last_day and self.selection.is_only_in_worktrees(s) for s in new)
        if not added:
            return []
        return [f"A repository's worktrees go with it, which added {plural(added, 'session')} to the site."]

    def _days_left_out(self, kept: Kept) -> list[str]:
        """Return a note on any earlier days that the ledger has and the site lacks, as when an old log is copied in."""
        since = self.catalog.options.range.since
        dates = sorted(date for date in self.selection.active_days() - self.dates - kept.days if date < since)
        if not (dates and self.dates):
            return []
        days = f"{plural(len(dates), 'earlier day')} with activity ({date_range(dates)})"
        return [f"This site lacks {days}; --all adds every day."]


_FORMATS = Content.HTML | Content.MD | Content.JSON


def removals(site: Site, plan: Plan) -> list[str]:
    """List, in words, what changed settings would remove from the site.

    The list is empty with --clean, which is itself the user's consent.
    """
    old, settings = site.known, site.settings
    if old.header.settings == settings.chosen:
        return []
    staying = {*plan.manifest.sessions.lines, *(job.name for job in plan.sessions)}
    withheld = {job.name for job in plan.sessions if job.selected.is_withheld and not job.kept_pages}
    days = len(old.days.keys() - plan.manifest.days.keys() - {job.date for job in plan.days})
    sessions = transcripts = content = 0
    for entry in old.sessions:
        content |= entry.grants
        if entry.name not in staying:
            sessions += 1
        elif entry.pages and (entry.name in withheld or not settings.allows(Content.TRANSCRIPTS)):
            transcripts += 1
    counts = {"day": days, "session": sessions, "transcript": transcripts}
    formats = content_words(content & _FORMATS & ~settings.grants)
    return [*(plural(count, noun) for noun, count in counts.items() if count), *(f"all {words}" for words in formats)]

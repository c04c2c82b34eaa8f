"""Decides what a build redraws, what it keeps as it is, and when it must refuse."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from daybook.model.errors import OLD_RULES, PAGE_KEPT, PAGE_PARTIAL, BuildWarning, DaybookError
from daybook.model.keys import digest_of, file_key
from daybook.pipeline.catalog import Catalog
from daybook.pipeline.selection import Selection
from daybook.render.paths import page_name
from daybook.report.sessions import SessionScope
from daybook.site.folder import Folder
from daybook.site.manifest import MANIFEST_FILE, Manifest, TranscriptPage
from daybook.site.settings import SiteSettings


class SessionJob(NamedTuple):
    name: str
    scope: SessionScope
    digest: str
    is_stale: bool  # when not, only its cards are wanted
    card_days: Sequence[str]
    old_pages: Sequence[TranscriptPage]


class DayJob(NamedTuple):
    date: str
    digest: str
    before: str
    after: str
    warnings: Sequence[BuildWarning]


@dataclass
class Plan:
    memory: Manifest  # so far, only what stays as it is
    sessions: list[SessionJob] = field(default_factory=list)
    days: list[DayJob] = field(default_factory=list)
    loose_warnings: list[BuildWarning] = field(default_factory=list)
    warnings: list[BuildWarning] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plan_site(catalog: Catalog, look: SiteSettings, old: Manifest, *, redraw_all: bool) -> Plan:
    return _Planner(catalog, look, old, redraw_all).plan()


class _Planner:
    def __init__(self, catalog: Catalog, look: SiteSettings, old: Manifest, redraw_all: bool) -> None:
        self.catalog, self.look, self.old, self.redraw_all = catalog, look, old, redraw_all
        self.folder, self.in_range = Folder(look.out), catalog.options.range.holds
        active = {day.date for outline in catalog.outlines.values() for day in outline.days}
        self.dates = active & {*old.remembered, *filter(self.in_range, active)}
        self.selection = Selection(catalog, self.dates.__contains__)
        ident = look.tools.gate.ident
        self.ids = {page_name(ident(session)): session for session in self.selection.shown}  # by page name
        self._surroundings: dict[object, str] = {}
        self.digests = {name: self._digest(session) for name, session in self.ids.items()}

    def _digest(self, session: str) -> str:
        """Of all that a session's pages are drawn from: its own facts, and what they take from around it."""
        outline, days = self.catalog.outlines[session], self.selection.shown[session]
        # Most sessions are shown whole and have no relatives, so years of them share a few surroundings.
        is_usual = days is outline.days and not (outline.fork or self.selection.chains.forks_of(session))
        key = (outline.sources, *[day.project for day in days]) if is_usual else session
        around = self._surroundings.get(key)
        if around is None:
            labels, scope = self.look.options.labels, self.selection.scope(session)
            sources = sorted(labels[self.catalog.ledger.homes[source]] for source in outline.sources)
            taken = list(scope.projects.values()) if is_usual else scope
            around = self._surroundings[key] = digest_of(self.look.digest, sources, taken)
        return outline.digest + around + (outline.logs_digest if self.look.options.privacy.transcripts else "")

    def plan(self) -> Plan:
        look, selection = self.look, self.selection
        plan = Plan(Manifest(look.options.zone, look.digest, look.rules))
        plan.loose_warnings, plan.warnings, plan.notes = (
            selection.loose_warnings(),
            selection.warnings(),
            selection.notes(),
        )
        frozen, frozen_days = self._keep_what_is_lost(plan)
        on_day: dict[str, list[str]] = defaultdict(list)
        for name, session in self.ids.items():
            for day in selection.shown[session]:
                on_day[day.date].append(name)
        self._plan_days(plan, on_day, frozen_days)
        redrawn = {job.date for job in plan.days}
        written = self._written_since_last_build()
        for name, session in self.ids.items():
            dates = [day.date for day in selection.shown[session]]
            is_current = name in frozen or (session not in written and self._is_current(name, dates))
            if is_current:
                plan.memory.sessions.lines[name] = self.old.sessions.lines[name]
            if (card_days := tuple(date for date in dates if date in redrawn)) or not is_current:
                pages = tuple(self.old.sessions[name].pages) if name in self.old.sessions else ()
                job = SessionJob(name, selection.scope(session), self.digests[name], not is_current, card_days, pages)
                plan.sessions.append(job)
        # A day that only other sources have comes back with them, as after a mistyped --source.
        elsewhere = self.old.remembered if self.catalog.ledger.has_other_sources() else ()
        plan.memory.remembered = sorted({*self.dates, *frozen_days, *elsewhere})
        return plan

    def _written_since_last_build(self) -> set[str]:
        """Text that is overwritten in place, a secret with Xs say, changes neither a log's size nor its facts."""
        if not (self.old.sessions and self.look.options.privacy.transcripts):
            return set()
        return self.catalog.ledger.sessions_written((self.look.out / MANIFEST_FILE).stat().st_mtime_ns, time.time_ns())

    def _is_current(self, name: str, dates: Sequence[str]) -> bool:
        if self.redraw_all or not self.old.sessions.has_digest(name, self.digests[name]):
            return False
        return not any(map(self.in_range, dates)) or self.folder.holds(self.old.sessions[name].all_files())

    def _plan_days(self, plan: Plan, on_day: dict[str, list[str]], frozen_days: set[str]) -> None:
        dates = ["", *sorted({*on_day, *frozen_days}), ""]
        # A file that could not be read has no day, so the latest one carries the warning.
        loose = [warning for warning in plan.loose_warnings if warning not in self.catalog.refreshed.archived]
        for before, date, after in zip(dates, dates[1:], dates[2:], strict=False):
            entry = self.old.days.get(date)
            if date in frozen_days:
                plan.memory.days[date] = self.old.days[date]
                if any(name not in self.old.sessions for name in on_day.get(date, ())):
                    plan.warnings.append(BuildWarning(PAGE_KEPT, f"days/{date}"))
                continue
            warnings = [] if after else loose
            digest = digest_of([self.digests[name] for name in on_day[date]], before, after, warnings)
            is_current = (
                entry and entry.digest == digest and (not self.in_range(date) or self.folder.holds(entry.files))
            )
            if entry and is_current and not self.redraw_all:
                plan.memory.days[date] = entry
            else:
                plan.days.append(DayJob(date, digest, before, after, warnings))

    def _was_a_copy(self, name: str, page: TranscriptPage) -> bool:
        """Whether the page's whole day has turned out to be another session's, whose log was read later."""
        session = self._any_ids.get(name)
        if not session or any(day.date == page.day for day in self.catalog.outlines[session].days):
            return False
        files = self.catalog.ledger.files_of(session)
        return {file_key(stored.file.name) for stored in files if stored.claim.inherited}.issuperset(page.logs)

    @cached_property
    def _any_ids(self) -> dict[str, str]:
        """By page name, shown or not."""
        return {page_name(self.look.tools.gate.ident(session)): session for session in self.catalog.outlines}

    def _keep_what_is_lost(self, plan: Plan) -> tuple[set[str], set[str]]:
        """Pages that cannot be made again stay. Returns the sessions and the days that stay whole."""
        ledger, look = self.catalog.ledger, self.look
        frozen, forgotten_days, blocked, kept = set[str](), set[str](), list[str](), list[str]()
        elsewhere = 0
        for name in self.old.sessions.lines:
            if self.old.sessions.has_digest(name, self.digests.get(name, "")):
                continue
            entry = self.old.sessions[name]
            if any(map(ledger.has_forgotten, entry.logs)) and name not in self.ids:
                forgotten_days.update(entry.days)
            elif not all(map(ledger.knows, entry.logs)):
                frozen.add(name)
                plan.memory.sessions[name] = entry
                is_allowed = look.allows(entry.grants) and look.filter in ("", entry.filter)
                (kept if is_allowed else blocked).append(f"sessions/{name}")
            else:
                elsewhere += name not in self.ids and name not in self._any_ids
                dates = {day.date for day in self.selection.shown.get(self.ids.get(name, ""), ())}
                for page in entry.pages:
                    if not all(map(ledger.is_present, page.logs)) and any(map(self.folder.size, page.files)):
                        if page.day in dates and look.allows(page.grants):
                            kept.append(page.path)
                        elif not self._was_a_copy(name, page):
                            blocked.append(page.path)
        if blocked:
            more = f" and {len(blocked) - 5} more" if len(blocked) > 5 else ""
            raise DaybookError(
                f"these options would remove pages that cannot be made again: {', '.join(blocked[:5])}{more}; "
                "build with the earlier options, choose another --out, or give the pages up with --clean"
            )
        if elsewhere:
            sessions = "1 session" if elsewhere == 1 else f"{elsewhere:,} sessions"
            plan.notes.append(f"Removed {sessions} that this run's sources do not have.")
        frozen_days = {day for name in frozen for day in self.old.sessions[name].days} & self.old.days.keys()
        # Erasing a forgotten session comes first, even where its day cannot be drawn in full again.
        plan.warnings += (BuildWarning(PAGE_PARTIAL, f"days/{day}") for day in sorted(frozen_days & forgotten_days))
        frozen_days -= forgotten_days
        if frozen_days:
            days = "1 day stays as it is" if len(frozen_days) == 1 else f"{len(frozen_days):,} days stay as they are"
            plan.notes.append(f"{days}: the ledger lacks some of the facts behind the site.")
        if self.old.rules != look.rules and look.options.privacy.redact:
            plan.warnings += (
                BuildWarning(OLD_RULES, path) for path in [*kept, *(f"days/{d}" for d in sorted(frozen_days))]
            )
        return frozen, frozen_days

"""Protects pages that cannot be made again: they stay, and a build that would have to remove one refuses.

Those are transcripts whose log is gone, and pages with neither facts nor a card behind them. The latter are called
frozen.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

from daybook.ledger.queries import Ledger
from daybook.model.errors import OLD_RULES, PAGE_PARTIAL, PAGE_UNFILTERED, BuildWarning, DaybookError
from daybook.model.files import Claim
from daybook.model.keys import file_key, session_key
from daybook.pipeline.catalog import Catalog
from daybook.render.human import plural
from daybook.report.history import History
from daybook.site.folder import Files, Folder
from daybook.site.manifest import Manifest, SessionEntry, TranscriptPage
from daybook.site.recovery import Recovery
from daybook.site.salvage import messages_on_page
from daybook.site.settings import SiteSettings
from daybook.site.unfinished import Unfinished


@dataclass(eq=False, repr=False)
class Kept:
    """This lists the pages that stay because they cannot be made again. Sessions go by their page names."""

    sessions: set[str] = field(default_factory=set)  # These are frozen.
    days: set[str] = field(default_factory=set)  # These are frozen.
    transcripts: dict[str, list[TranscriptPage]] = field(default_factory=dict)
    withheld: set[str] = field(default_factory=set)  # These keep a transcript that the filter would now withhold.
    warnings: list[BuildWarning] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Keeper:
    """Examines out-of-date sessions one at a time, and decides which of their pages must stay."""

    def __init__(
        self,
        catalog: Catalog,
        settings: SiteSettings,
        ids: Mapping[str, str],
        recovery: Recovery,
        unfinished: Unfinished | None,
    ) -> None:
        self._catalog, self._settings, self._ids, self._recovery = catalog, settings, ids, recovery
        self._unfinished, self._folder = unfinished, Folder(settings.out)
        self._messages_on = cache(partial(messages_on_page, self._folder))
        self._kept = Kept()
        self._kept_paths: list[str] = []
        self._blocked: list[str] = []
        self._frozen_days: set[str] = set()
        self._forgotten_days: set[str] = set()
        self._elsewhere = 0

    def consider(self, entry: SessionEntry, shown_days: Collection[str]) -> None:
        """Decide whether an out-of-date session's pages can be redrawn or removed, must stay, or block the build.

        `shown_days` are the session's days on which this build may show a transcript.
        """
        ledger, name, settings = self._catalog.ledger, entry.name, self._settings
        if name not in self._ids and any(map(ledger.has_forgotten, [session_key(name), *entry.logs])):
            self._forgotten_days.update(entry.days)
        elif self._can_draw(entry):
            self._elsewhere += name not in self._ids
            for page in entry.pages:
                self._consider_transcript(entry, page, shown_days)
        else:
            self._kept.sessions.add(name)
            self._frozen_days.update(entry.days)
            content = self._possible_content(entry.grants, entry.all_files)
            is_allowed = settings.allows(content) and settings.options.filter_digest in ("", entry.filter)
            is_allowed = is_allowed and all(settings.allows(page.grants) for page in entry.pages)
            (self._kept_paths if is_allowed else self._blocked).append(f"sessions/{name}")

    def verdict(self, old: Manifest) -> Kept:
        """Return what must be kept, or raise DaybookError if the build would remove an irreplaceable page."""
        kept, blocked = self._kept, self._blocked
        if blocked:
            more = f" and {len(blocked) - 5} more" if len(blocked) > 5 else ""
            raise DaybookError(
                f"these options would remove pages that cannot be made again: {', '.join(blocked[:5])}{more}; "
                "build with the earlier options, choose another --out, or give the pages up with --clean"
            )
        if self._elsewhere:
            kept.notes.append(f"Removed {plural(self._elsewhere, 'session')} that this run's sources do not have.")
        frozen = self._frozen_days & old.days.keys()
        # Erasing a forgotten session comes first, even where its day cannot be drawn in full again.
        kept.warnings += (BuildWarning(PAGE_PARTIAL, f"days/{day}") for day in sorted(frozen & self._forgotten_days))
        kept.days = frozen - self._forgotten_days
        if kept.days:
            days = "1 day stays as it is" if len(kept.days) == 1 else f"{len(kept.days):,} days stay as they are"
            kept.notes.append(f"{days}: neither the ledger nor the site's cards have all the facts behind them.")
        paths = [*self._kept_paths, *(f"days/{day}" for day in sorted(kept.days))]
        if paths and old.header.rules and self._settings.options.privacy.redact:
            if not self._settings.has_rules_of(old.header):
                kept.warnings += (BuildWarning(OLD_RULES, path) for path in paths)
            elif old.header.built_in_rules != self._settings.header().built_in_rules:
                kept.notes.append(
                    f"Kept {plural(len(paths), 'page')} as an earlier daybook redacted them: their logs are gone."
                )
        return kept

    @cached_property
    def _everywhere(self) -> Ledger:
        return self._catalog.everywhere()

    def _can_draw(self, entry: SessionEntry) -> bool:
        """Return whether cards or facts have all that the session's pages show, or the user has accepted less."""
        ledger, name, session = self._catalog.ledger, entry.name, self._ids.get(entry.name)
        stored = {*ledger.cards.of(session), *(card.date for card in ledger.shared.of(session))} if session else ()
        bare_days = [day for day in entry.days if (name, day) not in self._recovery.covered and day not in stored]
        if not bare_days or (session and ledger.has_dropped([session_key(session)])):
            return True
        if not all(map(ledger.knows, entry.logs)):
            return False
        if not session or entry.facts == self._catalog.outlines[session].digest:
            return True
        # With no card to compare, only the counts show a missing agent's log or an older ledger. Copies are counted
        # in, since a page may have been drawn before their original was read.
        files = [file._replace(claim=Claim()) for file in self._everywhere.files_of(session)]
        history = History(session, files, self._catalog.clock)
        held = {day: sum(history.messages([day])) for day in history.tallies}
        return all(self._messages_on(day).get(name, 1) <= held.get(day, 0) for day in bare_days)

    def _consider_transcript(self, entry: SessionEntry, page: TranscriptPage, shown_days: Collection[str]) -> None:
        name = entry.name
        is_there = any(self._folder.size(path) for path, _ in page.files)
        if not is_there or (name, page.day) in self._recovery.purged or self._has_logs(name, page):
            return
        path = min(path for path, _ in page.files if f"{page.day}." in path).rpartition(".")[0]
        is_allowed = self._settings.allows(self._possible_content(page.grants, page.files))
        if page.day in shown_days and is_allowed:
            self._kept.transcripts.setdefault(name, []).append(page)
            self._kept_paths.append(path)
        elif self._was_a_copy(name, page):
            return
        elif is_allowed and name in self._ids and entry.filter and entry.filter == self._settings.options.filter_digest:
            # The same filter once let the page through, and a scheduled build must not begin to refuse.
            self._kept.transcripts.setdefault(name, []).append(page)
            self._kept.withheld.add(name)
            self._kept.warnings.append(BuildWarning(PAGE_UNFILTERED, path))
            self._kept_paths.append(path)
        else:
            self._blocked.append(path)

    def _has_logs(self, name: str, page: TranscriptPage) -> bool:
        """Return whether the logs behind a transcript page are still there and complete enough to redraw it.

        A new ledger cannot tell that a log was cut short earlier. In that case a card stands in for the day, so the
        page's thread is looked for in that day's records.
        """
        ledger, session = self._catalog.ledger, self._ids.get(name)
        if session in self._catalog.refreshed.unreadable or not all(map(ledger.is_present, page.logs)):
            return False
        if not session or page.day not in ledger.cards.of(session):
            return True
        threads = self._catalog.history(session).tallies.get(page.day, ())
        return any(self._settings.tools.gate.ident(thread) == page.thread for thread in threads)

    def _possible_content(self, recorded: int, files: Files) -> int:
        """Return the `Content` flags of all that these files may hold.

        A build that did not finish may have written over them, under options of its own.
        """
        unfinished = self._unfinished
        is_touched = unfinished and any(self._folder.mtime_ns(path) >= unfinished.since_ns for path, _ in files)
        return recorded | (unfinished.grants if unfinished and is_touched else 0)

    def _was_a_copy(self, name: str, page: TranscriptPage) -> bool:
        """Return whether the page's whole day has turned out to be another session's, whose log was read later."""
        session = self._ids.get(name)
        if not session or any(day.date == page.day for day in self._catalog.outlines[session].days):
            return False
        files = self._catalog.ledger.files_of(session)
        return {file_key(stored.file.name) for stored in files if stored.claim.inherited}.issuperset(page.logs)

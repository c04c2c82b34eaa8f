"""Opens the ledger, brings it up to date, and outlines every session of the sources."""

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from daybook.ledger.database import open_ledger
from daybook.ledger.queries import Ledger, all_homes
from daybook.ledger.refresh import GRACE_MS, Refreshed, refresh
from daybook.ledger.shared import shared_paths
from daybook.ledger.sources import archives
from daybook.model.clock import Clock
from daybook.model.errors import SHARE_MISSING, BuildWarning, DaybookError, Lapse
from daybook.model.files import readable
from daybook.model.sharing import SharedFile
from daybook.options.dates import Range
from daybook.options.settings import Options
from daybook.pipeline.archive import ArchivedSession, card_keys
from daybook.pipeline.lapses import days_at_stake, zone_changes
from daybook.pipeline.shared_files import import_file, refuse_namesakes
from daybook.pipeline.toolkit import worker_ledger
from daybook.report.claims import settle
from daybook.report.history import History
from daybook.report.outlines import Outline, outline
from daybook.report.work.traces import trace_of
from daybook.runtime.workers import Progress, Workers, batches

_MANY_OUTLINES = 10_000


@dataclass(eq=False, repr=False)
class Catalog:
    """A catalog is an open, up-to-date ledger with an outline of each session of this run's sources."""

    options: Options
    clock: Clock
    ledger: Ledger
    workers: Workers
    refreshed: Refreshed
    outlines: dict[str, Outline] = field(default_factory=dict)
    lapses: Sequence[Lapse] = ()
    git_problems: Sequence[tuple[str, str]] = ()  # Each is a folder and the code of a warning.

    def update(self) -> None:
        """Outline the sessions that have changed, and load every outline again."""
        outline_changed(self.ledger, self.options, self.workers)
        self.outlines = {found.id: found for found in map(Outline.from_bytes, self.ledger.derived.outlines())}

    def ask_git(self, *, mentions_absent: bool) -> None:
        """Bring the findings up to date with the repositories, and the outlines with the findings."""
        from daybook.pipeline.findings import Look  # A run without git loads none of it.

        look = Look(self.ledger, self.options, self.outlines)
        self.git_problems = look.update(mentions_absent=mentions_absent)
        if look.has_changes:
            self.update()

    def release_outlines(self) -> None:
        """Free the memory of the outlines, once nothing more is to be selected from them."""
        are_many = len(self.outlines) > _MANY_OUTLINES
        self.outlines.clear()
        if are_many:  # A used `Selection` still holds outlines, and its cached methods keep it in a reference cycle.
            gc.collect()

    def within(self, days: Range) -> "Catalog":
        """Return the same catalog with another date range."""
        return replace(self, options=self.options._replace(range=days))

    def everywhere(self) -> Ledger:
        """Return a view of the ledger with every source that it has, and not only this run's."""
        return Ledger(self.ledger.db, all_homes(self.ledger.db), self.options.zone)

    def find(self, prefix: str) -> str:
        """Return the id of the one session that starts with this prefix, or raise DaybookError."""
        return unique_match(prefix, list(self.outlines))

    def history(self, session: str) -> History:
        return History(session, self.ledger.files_of(session), self.clock)

    def flawed_files(self) -> list[tuple[str, BuildWarning]]:
        """Return the warnings about files recent enough for the date range, each with its session."""
        since = self.options.range.start_ms(self.clock)
        return self.ledger.flawed_files(since and since - GRACE_MS)


@contextmanager
def open_catalog(
    options: Options,
    progress: Progress,
    *,
    any_age: bool = False,
    reread: bool = False,
    with_shared: bool = True,
    writes: bool = False,
    mentions_absent: bool = True,
) -> Iterator[Catalog]:
    """Open the ledger, read what is new in the sources and shared files, and yield the catalog.

    Use the catalog's options from here on: they also have the homes that only the ledger remembers. Only a command that
    `writes`, and so must have the ledger itself, waits for another. A folder whose repository is absent is warned of
    only once, so a command that would not print that warning turns `mentions_absent` off.
    """
    clock = Clock(options.zone)
    since_ms = None if any_age else options.range.start_ms(clock)
    opened = open_ledger(options.ledger, progress.waiting if writes else None)
    with opened as (db, path), Workers(options.jobs, progress) as workers:
        options = _with_former_files(options._replace(ledger=path), shared_paths(db))
        options = options if with_shared else options._replace(shared=())
        refuse_namesakes(options.shared)
        options = options._replace(sources=(*options.sources, *archives(db, options.named, options.sources)))
        refreshed = refresh(
            db,
            options.sources,
            workers,
            since_ms=since_ms,
            reread=reread,
            by_ctime=options.privacy.transcripts,
            hide_projects=bool(options.filter_digest or options.privacy.aliases),
        )
        ledger = Ledger(db, options.homes, options.zone, options.shared_labels, with_git=options.git)
        lapses = _import_shared(ledger, options, refreshed, reread=reread)
        catalog = Catalog(options, clock, ledger, workers, refreshed, lapses=lapses)
        catalog.update()
        if options.git:
            catalog.ask_git(mentions_absent=mentions_absent)
        yield catalog


def _import_shared(ledger: Ledger, options: Options, refreshed: Refreshed, *, reread: bool) -> list[Lapse]:
    """Read the shared files, add their warnings to `refreshed`, and return the days that they leave in doubt."""
    flawed = [(file, warning) for file in options.shared if (warning := import_file(ledger, file, reread=reread))]
    read = {label: ledger.shared.files_read(label) for label in options.shared_labels}
    lapses = [lapse for files in read.values() for lapse in zone_changes(files)]
    for file, warning in flawed:
        refreshed.warnings.append(warning)
        if warning.code == SHARE_MISSING and file.path in shared_paths(ledger.db):
            refreshed.archived.append(warning)
        lapses += days_at_stake(file, warning, read[file.label])
    return lapses


def _with_former_files(options: Options, paths: set[str]) -> Options:
    """Return the options with each source that the ledger knows as a shared file treated as one.

    Once a shared file is gone or damaged, only the ledger may know that it was not a folder.
    """
    files = [one for one in options.sources if one.home in paths and not os.path.isdir(one.home)]
    shared = (SharedFile(one.home, one.label or readable(Path(one.home).stem), bool(one.label)) for one in files)
    return options._replace(
        sources=tuple(one for one in options.sources if one not in files),
        named=tuple(one for one in options.named if one not in files),
        shared=(*options.shared, *shared),
    )


def outline_changed(ledger: Ledger, options: Options, workers: Workers) -> None:
    """Settle which session owns each copied record, then store a new outline for every session that has changed."""
    _release_cards(ledger)
    changed = ledger.sessions_without_outline()
    if changed and ledger.shared.labels:
        ledger.shared.outdate_overlaps()
        changed = ledger.sessions_without_outline()
    for cluster in ledger.clusters_of(changed):
        ledger.derived.keep_claims(settle(ledger.cluster(cluster)))
    ledger.db.commit()
    jobs = [(options, batch) for batch in batches(changed, 200)]
    # Nothing is written until the workers have finished reading.
    rows = list(chain(*workers.run("Sorting days", _outlines, jobs, is_heavy=len(jobs) > 3)))
    ledger.derived.keep_outlines((session, outlined) for session, outlined, _ in rows)
    ledger.derived.keep_traces((session, traced) for session, _, traced in rows if traced)
    ledger.db.commit()


def _release_cards(ledger: Ledger) -> None:
    """Drop the ledger's cards whose logs have been restored, since facts are better than a card."""
    with_cards = ledger.cards.sessions()
    for session in with_cards and with_cards.intersection(ledger.sessions_without_outline()):
        held = card_keys(ledger.files_of(session))
        for card in ledger.cards.of(session).values():
            if card.keys <= held:
                ledger.cards.release(card)


def _outlines(options: Options, sessions: Sequence[str]) -> list[tuple[str, bytes, bytes]]:
    """Return each session with its outline, and with its trace if the run asks for git."""
    clock, rows = Clock(options.zone), []
    with worker_ledger(options) as ledger:
        for session in sessions:
            one = ArchivedSession(ledger, session, clock)
            outlined = outline(one.rest, list(one.cards.values())).to_bytes()
            one.history.findings = None  # Findings are made from the trace, so it must not depend on them.
            rows.append((session, outlined, trace_of(one.history).to_bytes() if options.git else b""))
    return rows


def unique_match(prefix: str, ids: Sequence[str], what: str = "session") -> str:
    """Return the id that equals the prefix, or the only one that starts with it. Otherwise raise DaybookError."""
    wanted = prefix.strip()
    found = [wanted] if wanted in ids else sorted({i for i in ids if wanted and i.lower().startswith(wanted.lower())})
    if len(found) > 1:
        shown = ", ".join(found[:5]) + (", …" if len(found) > 5 else "")
        raise DaybookError(f"'{prefix}' is ambiguous: it starts {len(found)} ids ({shown})")
    if not found:
        raise DaybookError(f"no {what} has an id that starts with '{prefix}'")
    return found[0]

"""Opens the ledger, brings it up to date, and outlines every session of the sources."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from daybook.ledger.database import open_ledger
from daybook.ledger.queries import Ledger, all_homes
from daybook.ledger.refresh import GRACE_MS, Refreshed, refresh
from daybook.ledger.shared import shared_paths
from daybook.ledger.sources import archives
from daybook.model.clock import Clock
from daybook.model.errors import SHARE_MISSING, BuildWarning
from daybook.model.files import readable
from daybook.model.running import Progress
from daybook.model.sharing import SharedFile
from daybook.options.dates import Range
from daybook.options.settings import Options
from daybook.pipeline.outlining import outline_changed
from daybook.pipeline.prefixes import unique_match
from daybook.pipeline.shared_files import import_file
from daybook.pipeline.workers import Workers
from daybook.report.history import History
from daybook.report.outlines import Outline


@dataclass
class Catalog:
    options: Options
    clock: Clock
    ledger: Ledger
    workers: Workers
    refreshed: Refreshed
    outlines: dict[str, Outline] = field(default_factory=dict)

    def update(self) -> None:
        """Outlines the sessions that have changed."""
        outline_changed(self.ledger, self.options, self.workers)
        self.outlines = {found.id: found for found in map(Outline.from_bytes, self.ledger.derived.outlines())}

    def within(self, days: Range) -> "Catalog":
        return replace(self, options=self.options._replace(range=days))

    def everywhere(self) -> Ledger:
        """The ledger with every source that it has, and not only this run's."""
        return Ledger(self.ledger.db, all_homes(self.ledger.db), self.options.zone)

    def find(self, prefix: str) -> str:
        return unique_match(prefix, list(self.outlines))

    def history(self, session: str) -> History:
        return History(session, self.ledger.files_of(session), self.clock)

    def flawed_files(self) -> list[tuple[str, BuildWarning]]:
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
) -> Iterator[Catalog]:
    """Use the catalog's options from here on: they also have the homes that only the ledger remembers.

    Only a command that `writes`, and so must have the ledger itself, waits for another.
    """
    clock = Clock(options.zone)
    since_ms = None if any_age else options.range.start_ms(clock)
    opened = open_ledger(options.ledger, progress.waiting if writes else None)
    with opened as (db, path), Workers(options.jobs, progress) as workers:
        options = _with_former_files(options._replace(ledger=path), shared_paths(db))
        options = options if with_shared else options._replace(shared=())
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
        ledger = Ledger(db, options.homes, options.zone, options.shared_labels)
        for file in options.shared:
            if warning := import_file(ledger, file, reread=reread):
                refreshed.warnings.append(warning)
                if warning.code == SHARE_MISSING and file.path in shared_paths(db):
                    refreshed.archived.append(warning)
        catalog = Catalog(options, clock, ledger, workers, refreshed)
        catalog.update()
        yield catalog


def _with_former_files(options: Options, paths: set[str]) -> Options:
    """Once a shared file is gone or damaged, only the ledger may know that it was no folder."""
    files = [one for one in options.sources if one.home in paths and not os.path.isdir(one.home)]
    shared = (SharedFile(one.home, one.label or readable(Path(one.home).stem)) for one in files)
    return options._replace(
        sources=tuple(one for one in options.sources if one not in files),
        named=tuple(one for one in options.named if one not in files),
        shared=(*options.shared, *shared),
    )

"""Opens a site for a build: checks its folder, locks it, and finds out what it holds."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from daybook.model.errors import DaybookError, UsageError
from daybook.model.facts import MAIN
from daybook.model.files import LOGS
from daybook.model.headlines import short_id
from daybook.model.keys import file_key, session_key
from daybook.options.settings import Options
from daybook.pipeline.catalog import Catalog
from daybook.render.paths import page_name
from daybook.runtime.locks import exclusive
from daybook.runtime.workers import Progress
from daybook.site.folder import LOCK, PRIVATE, Folder
from daybook.site.manifest import Manifest
from daybook.site.pages.kinds import pages_of
from daybook.site.recovery import Recovery, recover_cards
from daybook.site.salvage import salvage
from daybook.site.settings import SiteSettings
from daybook.site.unfinished import Unfinished, find_unfinished


class Site(NamedTuple):
    """This is the state of a site at the start of a build."""

    settings: SiteSettings
    old: Manifest  # This lists what is on disk.
    known: Manifest  # The build goes on from this, which is empty with --clean.
    ids: dict[str, str]  # This maps page names to the ledger's sessions.
    recovery: Recovery
    unfinished: Unfinished | None


def check_out_folder(out: Path, options: Options) -> None:
    """Raise UsageError if the output folder is inside a source, would hold the ledger, or is not a folder."""
    real = Path(os.path.realpath(out))
    if options.is_in_a_source(real):
        raise UsageError(f"--out: {out} lies inside a source, and sources are never written to")
    if options.ledger.is_relative_to(real):
        raise UsageError(f"--out: {out} would hold the ledger, which is private; choose another folder or --ledger")
    if os.path.lexists(out) and not out.is_dir():
        raise UsageError(f"--out: {out} is not a folder")


@contextmanager
def locked_site(out: Path, options: Options, progress: Progress) -> Iterator[None]:
    """Create the site's private folder and hold its lock, waiting for any other build to finish."""
    if not (out / PRIVATE).is_dir():  # This catches a wrong --out before any log is read.
        Folder(out).refuse_foreign((path for path, _ in pages_of("index", "", options.formats)), ())
    try:
        (out / PRIVATE).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DaybookError(f"--out: cannot create {out}: {error.strerror}") from None
    lock = out / LOCK
    try:
        with exclusive(lock, progress.waiting):
            yield
    except DaybookError:
        with suppress(OSError):  # A folder that is refused is left as it was.
            if os.listdir(lock.parent) == [lock.name]:
                shutil.rmtree(lock.parent)
        raise
    except OSError as error:
        if isinstance(error.filename, str) and Path(error.filename).is_relative_to(out):
            path = Path(error.filename).relative_to(out).as_posix()
            raise DaybookError(f"--out: cannot use {path} in {out}: {error.strerror}") from None
        raise


def open_site(catalog: Catalog, settings: SiteSettings, manifest: Manifest | None, *, clean: bool) -> Site:
    """Find out what a site holds, and give the ledger back whatever only the site's cards still have.

    With `clean` the site starts afresh, so nothing is given back.
    """
    out, unfinished = settings.out, find_unfinished(settings.out)
    ids = _by_page_name(catalog, settings)
    if clean:
        return Site(settings, manifest or Manifest(), Manifest(), ids, Recovery(set(), set(), set()), unfinished)
    recovery = recover_cards(catalog, out, manifest or Manifest(), ids, is_trusted=bool(manifest and not unfinished))
    if recovery.days:
        ids = _by_page_name(catalog, settings)
    folder, finder = Folder(out), _LogFinder(catalog, ids)
    old = manifest or salvage(folder, finder)
    if manifest and unfinished:
        old = _with_transcripts(manifest, salvage(folder, finder, unfinished.since_ns))
    return Site(settings, old, old, ids, recovery, unfinished)


def _with_transcripts(manifest: Manifest, written: Manifest) -> Manifest:
    """Add the transcripts that an unfinished build wrote to the manifest, as they may be all that is left of a log."""
    for found in (entry for entry in written.sessions if entry.pages):
        entry = manifest.sessions[found.name] if found.name in manifest.sessions else found._replace(pages=())
        listed = {page.order for page in entry.pages}
        manifest.sessions.add(entry._replace(pages=[*entry.pages, *(p for p in found.pages if p.order not in listed)]))
    return manifest


def _by_page_name(catalog: Catalog, settings: SiteSettings) -> dict[str, str]:
    """Map each page name to its session's id. Nearly always the two are equal, and then one string serves as both."""
    names = ((page_name(settings.tools.gate.ident(session)), session) for session in catalog.outlines)
    return {session if name == session else name: session for name, session in names}


class _LogFinder:
    """Matches the sessions that a site's pages mention to their logs in the ledger, to salvage a manifest."""

    def __init__(self, catalog: Catalog, ids: dict[str, str]) -> None:
        self._ledger, self._ids = catalog.ledger, ids

    @cached_property
    def _by_short_id(self) -> dict[str, str]:
        return {short_id(name): name for name in self._ids}

    def name(self, mention: str) -> str:
        return mention if mention in self._ids else self._by_short_id.get(mention, mention)

    def logs(self, name: str, thread: str = "") -> Sequence[int]:
        """Return the keys of a session's logs, or only of those that hold the given thread.

        Where the ledger has none, the session's own key stands in, so that it is recognised once it is forgotten.
        """
        files = self._ledger.files_of(self._ids[name]) if name in self._ids else []
        logs = [stored for stored in files if stored.file.kind in LOGS]
        if thread:
            logs = [log for log in logs if thread in (log.facts.names if thread != MAIN else [log.file.agent or MAIN])]
        return sorted({file_key(log.file.name) for log in logs}) or [session_key(name)]

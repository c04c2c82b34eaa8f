"""Carries a plan out, so that a build stopped at any point is completed by the next."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from daybook.ledger.lock import exclusive
from daybook.model.errors import DaybookError, UsageError
from daybook.model.keys import digest_of
from daybook.model.running import Progress
from daybook.options.settings import Options
from daybook.pipeline.workers import Workers, batches
from daybook.site import pages
from daybook.site.folder import PRIVATE, Folder
from daybook.site.manifest import MANIFEST_FILE, Manifest
from daybook.site.plan import Plan
from daybook.site.settings import SiteSettings

_UNFINISHED = f"{PRIVATE}/unfinished"
"""Exists while pages and memory may disagree. A build that finds it redraws everything."""
_SPOOL = f"{PRIVATE}/cards"


class Drawn(NamedTuple):
    written: int
    removed: int


def check_out(out: Path, options: Options) -> None:
    real = Path(os.path.realpath(out))
    if options.is_in_a_source(real):
        raise UsageError(f"--out: {out} lies inside a source, and sources are never written to")
    if options.ledger.is_relative_to(real):
        raise UsageError(f"--out: {out} would hold the ledger, which is private; choose another folder or --ledger")
    if os.path.lexists(out) and not out.is_dir():
        raise UsageError(f"--out: {out} is not a folder")


@contextmanager
def holding(out: Path, options: Options, progress: Progress) -> Iterator[None]:
    if not (out / PRIVATE).is_dir():  # the usual mistake is caught before any log is read
        Folder(out).refuse_foreign(pages.index_paths(options.formats), ())
    try:
        (out / PRIVATE).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DaybookError(f"--out: cannot create {out}: {error.strerror}") from None
    lock = out / PRIVATE / "lock"
    try:
        with exclusive(lock, progress.waiting):
            yield
    except DaybookError:
        with suppress(OSError):  # a folder that is refused is left as it was
            if os.listdir(lock.parent) == [lock.name]:
                shutil.rmtree(lock.parent)
        raise


def is_unfinished(out: Path) -> bool:
    return (out / _UNFINISHED).exists()


def draw_site(look: SiteSettings, plan: Plan, old: Manifest, workers: Workers, *, clean: bool) -> Drawn:
    """`old` is what the site remembered, even when `clean` planned without it."""
    folder, memory, marker = Folder(look.out), plan.memory, look.out / _UNFINISHED
    was_unfinished = marker.exists()
    dates = sorted([*((job.date, job.digest) for job in plan.days), *((d, e.digest) for d, e in memory.days.items())])
    sessions = len({*memory.sessions.lines, *(job.name for job in plan.sessions)})
    memory.index, memory.files = digest_of(look.digest, dates, sessions, plan.loose_warnings), old.files
    if memory == old and folder.holds(old.files) and not (plan.days or plan.sessions or was_unfinished or clean):
        return Drawn(0, 0)
    folder.refuse_foreign(_planned_paths(look, plan, folder), old.files_not_kept_by(memory))
    if not was_unfinished:
        marker.touch()
    for draft in marker.parent.glob("draft-*"):
        draft.unlink()
    written = _draw_pages(look, plan, workers)
    memory.files = pages.draw_index(look, folder, memory, plan.loose_warnings)
    if clean or was_unfinished:
        unused = old.files_not_kept_by(Manifest()).union(folder.signed_files(0 if clean else marker.stat().st_mtime_ns))
        unused -= memory.files_not_kept_by(Manifest())
    else:
        unused = old.files_not_kept_by(memory)
        unused -= memory.files_not_kept_by(old) if unused else set()
    removed = folder.remove(sorted(unused))
    written += folder.written
    folder.write(MANIFEST_FILE, memory.to_bytes(), is_durable=True)
    marker.unlink()
    return Drawn(written, removed)


def _planned_paths(look: SiteSettings, plan: Plan, folder: Folder) -> Iterator[str]:
    formats = look.options.formats
    yield from pages.index_paths(formats)
    for day in plan.days:
        yield from pages.day_paths(day.date, formats)
    for session in (job for job in plan.sessions if job.is_stale):
        yield from pages.session_paths(session.name, formats)
        if look.options.privacy.transcripts:
            yield from (
                path for path in folder.files_in(f"sessions/{session.name}") if path.endswith(("html", "md", "js"))
            )


def _draw_pages(look: SiteSettings, plan: Plan, workers: Workers) -> int:
    written, is_slow = 0, look.options.privacy.transcripts
    jobs = [(look, batch) for batch in batches(plan.sessions, 4 if is_slow else 40)]
    with _spool(look.out) as spool:
        for drawn in workers.run("Drawing sessions", pages.draw_sessions, jobs, is_heavy=len(jobs) > 8):
            plan.memory.sessions.lines.update(drawn.entries.lines)
            written += drawn.written
            for date, card in drawn.cards:
                with Path(spool, date).open("ab") as stream:
                    stream.write(card)
        days = [(look, job, Path(spool, job.date)) for job in plan.days]
        for entry, count in workers.run("Drawing days", pages.draw_day, days, is_heavy=False):
            plan.memory.days[entry.totals.date] = entry
            written += count
    return written


@contextmanager
def _spool(out: Path) -> Iterator[Path]:
    """Cards wait for their day on disk: a build of years would not fit them in memory."""
    folder = out / _SPOOL
    shutil.rmtree(folder, ignore_errors=True)  # left by a build that was killed
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)

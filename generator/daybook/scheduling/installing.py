"""Chooses the scheduler, and writes and removes only files that carry daybook's mark."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from daybook.model.errors import DaybookError, caution
from daybook.options.paths import data_folder
from daybook.runtime.files import write_atomically
from daybook.runtime.programs import find_program
from daybook.scheduling.cron import Cron
from daybook.scheduling.job import MARK, Job, job_file, saved_job
from daybook.scheduling.launchd import Launchd
from daybook.scheduling.scheduler import Scheduler
from daybook.scheduling.systemd import Systemd, has_user_manager
from daybook.scheduling.task_scheduler import TaskScheduler


def platform_schedulers() -> list[Scheduler]:
    """Return the schedulers that this platform may have, the preferred one first."""
    by_platform: dict[str, list[Scheduler]] = {"darwin": [Launchd()], "win32": [TaskScheduler()]}
    return by_platform.get(sys.platform, [Systemd(), Cron()])


def scheduler_of(job: Job | None) -> Scheduler | None:
    return next((one for one in platform_schedulers() if job and one.name == job.scheduler), None)


def choose_scheduler() -> Scheduler:
    """Return the scheduler to use. One in use stays, so that a login without systemd does not add a second job."""
    if in_use := scheduler_of(saved_job()):
        return in_use
    first, *others = platform_schedulers()
    return others[0] if others and not has_user_manager() else first


def crontab_line(scheduler: Scheduler, job: Job) -> str:
    """Return the job's line for the crontab, or an empty string if the scheduler is not cron."""
    return scheduler.line(job) if isinstance(scheduler, Cron) else ""


def printout(scheduler: Scheduler, job: Job) -> bytes:
    """Return all that `install` would write. Its paths are not redacted, or it could not be used."""
    parts = [f"# {path}\n{_decoded(path, data).rstrip()}\n" for path, data in _files_of(scheduler, job).items()]
    if line := crontab_line(scheduler, job):
        parts.append(f"# crontab\n{line}\n")
    return os.fsencode("\n".join(parts))


def install(scheduler: Scheduler, job: Job) -> bool:
    """Set up the job and return whether anything changed. If the scheduler refuses, put the files back as they were."""
    if isinstance(scheduler, Cron) and not find_program("crontab"):
        raise DaybookError(
            "found neither a systemd user session nor crontab; --print shows the job for another scheduler"
        )
    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)  # Its real path is known only once it exists.
    files = {**_files_of(scheduler, job), job_file(): job.to_bytes()}
    before = {path: path.read_bytes() for path in files if path.exists()}
    for path in scheduler.paths():
        if path in before and not _is_own(path):
            raise DaybookError(f"{path} was not written by daybook: move it aside")
    if before == files and scheduler.is_active():
        return False
    try:
        _write(files)
        scheduler.start(job)
    except BaseException:  # Ctrl-C too
        if not before:
            with suppress(DaybookError):
                scheduler.stop()
        for path in files.keys() - before.keys():
            with suppress(OSError):
                path.unlink()
        try:
            _write(before)
            if earlier := saved_job():
                scheduler.start(earlier)
        except (OSError, DaybookError):
            caution("the earlier job could not be put back, so there may be no daily build; see `daybook status`")
        raise
    return True


def uninstall() -> list[str]:
    """Remove the daily job, and return the names of the schedulers that had it."""
    in_use, names = scheduler_of(saved_job()), []
    for scheduler in platform_schedulers():
        present = [path for path in scheduler.paths() if path.exists()]
        own = list(filter(_is_own, present))
        # A crontab's line or a task outlives a data folder that was deleted.
        if own or (in_use and in_use.name == scheduler.name) or (not present and _has_leftover_job(scheduler)):
            if own == present:
                scheduler.stop()
            for path in own:
                path.unlink()
            names.append(scheduler.name)
    job_file().unlink(missing_ok=True)
    return names


def _has_leftover_job(scheduler: Scheduler) -> bool:
    """Return whether cron or Task Scheduler still has the job, which can outlive daybook's files."""
    with suppress(DaybookError):
        return isinstance(scheduler, Cron | TaskScheduler) and scheduler.is_active()
    return False


def _is_own(path: Path) -> bool:
    return MARK in _decoded(path, path.read_bytes())


def _decoded(path: Path, data: bytes) -> str:
    """Decode a scheduler's file. Task Scheduler's XML is UTF-16; the others spell paths as the file system does."""
    return data.decode("utf-16", "replace") if path.suffix == ".xml" else os.fsdecode(data)


def _write(files: dict[Path, bytes]) -> None:
    for path, data in files.items():
        write_atomically(path, data)
        path.chmod(0o644)  # launchd refuses a file that others may write


def _files_of(scheduler: Scheduler, job: Job) -> dict[Path, bytes]:
    return dict(zip(scheduler.paths(), scheduler.contents(job), strict=True))

"""Implements `schedule`, which sets up the daily build with options that show no more than the site already does."""

import os
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from daybook.commands.build import options_for_site
from daybook.git.program import find_git
from daybook.model.errors import DaybookError, caution
from daybook.options.settings import Options, ledger_file, options_from, settings_from, site_folder
from daybook.scheduling import cron
from daybook.scheduling.installing import choose_scheduler
from daybook.scheduling.job import Job, pinned_job, saved_job
from daybook.scheduling.scheduler import Scheduler
from daybook.site.last_build import all_builds, last_build
from daybook.site.manifest import MANIFEST_FILE
from daybook.site.manifest_formats import load_manifest
from daybook.site.settings import site_settings, visibility_of
from daybook.site.state import check_out_folder


class Proposal(NamedTuple):
    scheduler: Scheduler
    job: Job
    out: Path
    is_new: bool  # there is no site yet
    drops: list[str]  # what the site shows now, and would not after the job's first run
    earlier: Job | None  # the job that this one replaces


def propose(flags: Mapping[str, Any], hour: int, minute: int) -> Proposal:
    """Plan the daily job and change nothing.

    Raise DaybookError if it would show more than the site's last build did.
    """
    given = settings_from(flags)
    out = _site(given)
    check_out_folder(out, options_from(given, site_zone="UTC"))
    _check_writable(out)
    manifest = load_manifest(out)
    record = last_build(ledger_file(given), out)
    # Unless the user has chosen, a new site gets git where that is installed, and another goes on as it was.
    has_git = record and record.showing and record.showing.git if manifest else find_git()
    if has_git and not given.keys() & {"git", "repo"}:
        flags, given = {**flags, "git": True}, {**given, "git": True}
    options, drops = options_for_site(given, out, manifest), []
    if manifest:
        wanted = visibility_of(site_settings(options, out))
        if not (record and record.showing and record.showing.settings == manifest.header.settings):
            raise DaybookError(
                f"this ledger has no record of the options that {out} was last built with: "
                "run `daybook build` once with the options that you want, then schedule it with the same"
            )
        if more := wanted.beyond(record.showing):
            raise DaybookError(
                f"these options would show more than the last build of {out} did ({', '.join(more)}): "
                "give that build's options, or run `daybook build` with these first and look at the result"
            )
        drops = record.showing._replace(since=wanted.since).beyond(wanted)
    _warn_of_gaps(given, options)
    _warn_if_temporary(Path(sys.prefix))
    scheduler = choose_scheduler()
    if isinstance(scheduler, cron.Cron) and cron.is_daemon_missing():
        caution(cron.NOT_RUNNING)
    job = pinned_job(flags, out, hour, minute)._replace(scheduler=scheduler.name)
    return Proposal(scheduler, job, out, manifest is None, drops, saved_job())


def _check_writable(out: Path) -> None:
    """Raise DaybookError now if the site's folder cannot be written, because nobody watches the job's first run."""
    nearest = next(folder for folder in (out, *out.parents) if os.path.exists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise DaybookError(f"--out: cannot write to {out}")


def _warn_of_gaps(given: Mapping[str, Any], options: Options) -> None:
    for name in ("day", "week", "month", "until"):
        if re.match(r"\d{4}-", given.get(name, "")):
            caution(f"--{name} {given[name]} has a fixed end, after which the daily build adds no day")
        elif name in given and name != "until":
            caution(f"with --{name}, a missed run can leave days out of the site; without it, a build catches up")
    for source in options.sources:
        if not os.path.exists(source.home):
            caution(f"the source {source.home} is missing, so the daily build has nothing to read there")


def _warn_if_temporary(environment: Path) -> None:
    """Warn if daybook is installed in the temporary folder, or in a cache such as those of `uvx` and `pipx run`."""
    # Only folders above it are asked for the tag, because uv also tags the environments that it keeps.
    is_cached = any(os.path.exists(folder / "CACHEDIR.TAG") for folder in environment.parents)
    if is_cached or environment.resolve().is_relative_to(Path(tempfile.gettempdir()).resolve()):
        caution(
            f"daybook runs from a temporary install in {environment}, and the daily build stops when that is cleared; "
            "install it with `uv tool install` or `pipx install`, and schedule it again"
        )


def _site(given: Mapping[str, Any]) -> Path:
    """Choose the site as `build` does, but take the scheduled or the latest one rather than start a second."""
    if "out" in given:
        return site_folder(given)
    job = saved_job()
    if job and not (site_folder(given) / MANIFEST_FILE).is_file():
        return Path(job.out)
    sites = [site_folder(given), *(Path(record.out) for record in all_builds(ledger_file(given)))]
    return next((site for site in sites if (site / MANIFEST_FILE).is_file()), sites[0])

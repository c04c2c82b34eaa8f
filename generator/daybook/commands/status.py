"""Implements `status`, which says whether the history is safely archived.

It lists and stats files, but reads no log, writes nothing and waits for no lock.
"""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from daybook.ledger.survey import DAMAGED, NEWER, Survey, survey, unread_homes
from daybook.model.clock import now_ms
from daybook.model.errors import DaybookError, UsageError
from daybook.model.files import Source
from daybook.options.config import default_config
from daybook.options.paths import expanded
from daybook.options.settings import Options, options_from, settings_from, site_folder
from daybook.report.cost.prices import model_name
from daybook.scheduling.cron import Cron, is_daemon_missing
from daybook.scheduling.installing import scheduler_of
from daybook.scheduling.job import Job, homes_missed_by, saved_job
from daybook.site.last_build import OK, RUNNING, LastBuild, Span, all_builds, last_build
from daybook.site.manifest import MANIFEST_FILE

_PLACES = ("source", "ledger", "config", "out")
_OVERDUE_MS = 48 * 3600 * 1000  # a daily build has had its turn, and a missed one has had time to catch up


class SourceStatus(NamedTuple):
    path: str
    label: str
    agent: str  # empty for a shared file
    exists: bool
    first_day: str
    last_day: str
    logs: int = 0
    unarchived: int | None = 0
    oldest_unarchived: int = 0


class Status(NamedTuple):
    options: Options
    now: int
    sources: list[SourceStatus]
    other_homes: list[Source]
    build: LastBuild | None
    job: Job | None
    job_state: str  # active, inactive, broken or unknown
    ledger_state: str
    ledger_bytes: int
    unpriced: list[str]
    config: Path
    is_site_gone: bool
    homes_not_scheduled: list[Path]
    is_cron_missing: bool

    @property
    def problems(self) -> list[str]:
        """Return a code for each thing that needs the user's attention."""
        build = self.build
        found = {
            "ledger_unreadable": self.ledger_state in (DAMAGED, NEWER),
            "source_missing": not all(source.exists for source in self.sources),
            "logs_unarchived": any(self._is_overdue(source.oldest_unarchived) for source in self.sources),
            "never_built": not build,
            "build_unfinished": build and build.outcome not in (OK, RUNNING),
            "build_overdue": build and self._is_overdue(build.started),
            "site_missing": self.is_site_gone,
            "not_scheduled": not self.job,
            "schedule_stopped": self.job and self.job_state != "active",
            "cron_not_running": self.is_cron_missing,
            "source_not_scheduled": self.homes_not_scheduled,
        }
        return [code for code, applies in found.items() if applies]

    def _is_overdue(self, ms: int) -> bool:
        return bool(ms) and self.now - ms > _OVERDUE_MS


def status(flags: Mapping[str, Any]) -> Status:
    job = saved_job()
    followed = None if any(flags.get(name) for name in _PLACES) else job
    given = _settings_of(followed, flags) if followed else settings_from(flags)
    options = options_from(given, days=None)
    builds = all_builds(options.ledger)
    build = last_build(options.ledger, site_folder(given) if "out" in given or not builds else Path(builds[0].out))
    found = survey(options.ledger, options.sources)
    spans = {span.home: span for one in sorted(builds, key=lambda one: one.succeeded) for span in one.spans}
    priced = {model_name(model).lower() for model, _ in options.prices}
    return Status(
        options,
        now_ms(),
        _sources(options, found, list(spans.values()) if options.ledger.is_file() else []),
        unread_homes(options.homes),
        build,
        job,
        _state_of(job) if job else "",
        found.state,
        options.ledger.stat().st_size if options.ledger.is_file() else 0,
        [model for model in (build.unpriced if build else ()) if model.lower() not in priced],
        expanded(given["config"]) if "config" in given else default_config(),
        is_site_gone=bool(build and build.outcome == OK and not Path(build.out, MANIFEST_FILE).is_file()),
        homes_not_scheduled=homes_missed_by(followed) if followed and "source" not in given else [],
        is_cron_missing=bool(job and job.scheduler == Cron.name and is_daemon_missing()),
    )


def _settings_of(job: Job, flags: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings of the flags, with the daily job's sources, ledger, config and site."""
    pinned = {name: values for name in _PLACES if (values := job.values_of(f"--{name}"))}
    places = {name: values if name == "source" else values[0] for name, values in pinned.items()}
    try:
        return settings_from({**flags, **places})
    except UsageError as error:  # the config may name the ledger and the sources, so nothing else can be told
        raise DaybookError(
            f"the daily build cannot run: {error}. Mend the config, or run `daybook schedule` again without it"
        ) from None


def _sources(options: Options, found: Survey, spans: Sequence[Span]) -> list[SourceStatus]:
    """Return one status for each folder as it was named, however many homes it holds, and for each shared file."""
    named = [folder.home for folder in options.named]

    def folder_of(home: str) -> str:
        return max((folder for folder in named if Path(home).is_relative_to(folder)), key=len, default=home)

    rows = []
    for folder in dict.fromkeys(map(folder_of, options.homes)):
        homes = [source for source in options.sources if folder_of(source.home) == folder]
        days = [day for span in spans if folder_of(span.home) == folder for day in (span.first, span.last)]
        waiting = [log.mtime_ns // 1_000_000 for one in homes for log in (found.unarchived or {}).get(one.home, ())]
        rows.append(
            SourceStatus(
                folder,
                homes[0].label,
                homes[0].reader,
                os.path.exists(folder),
                min(days, default=""),
                max(days, default=""),
                sum(len(found.logs[one.home]) for one in homes),
                None if found.unarchived is None else len(waiting),
                min(waiting, default=0),
            )
        )
    for file in options.shared:
        rows.append(SourceStatus(file.path, file.label, "", True, *found.shared.get(file.path, ("", ""))))
    return rows


def _state_of(job: Job) -> str:
    scheduler = scheduler_of(job)
    if not (scheduler and all(path.exists() for path in (Path(job.python), *scheduler.paths()))):
        return "broken"
    try:
        return "active" if scheduler.is_active() else "inactive"
    except DaybookError:
        return "unknown"


def price_lines(model: str) -> str:
    """Return the lines to add to the config for a model, with its prices still to be filled in."""
    return f"[prices.{json.dumps(model, ensure_ascii=False)}]\ninput = 0.0\noutput = 0.0\n"

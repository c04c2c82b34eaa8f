"""Formats what `daybook status` found, as text or as JSON."""

import json
import shlex
from collections.abc import Iterator

from daybook.commands.status import SourceStatus, Status, price_lines
from daybook.model.clock import Clock
from daybook.model.headlines import product
from daybook.privacy.gate import Gate
from daybook.render.human import date_range, moment, plural
from daybook.scheduling import cron
from daybook.scheduling.job import Job

_PROBLEMS = {
    "ledger_unreadable": "The ledger cannot be read; `daybook build` says what to do.",
    "source_missing": "A source is missing.",
    "logs_unarchived": "Some logs have waited over two days to be archived; `daybook build --all` reads them.",
    "never_built": "No build is on record; start with `daybook build --all`.",
    "build_unfinished": "The last build did not finish.",
    "build_overdue": "No build has run for over two days.",
    "site_missing": "The site is gone from its folder; `daybook build --all` with that --out draws it again.",
    "not_scheduled": "No daily build is set up; `daybook schedule` does that.",
    "schedule_stopped": "The daily build may not run; run `daybook schedule` again, with its options.",
    "cron_not_running": cron.NOT_RUNNING,
    "source_not_scheduled": "The daily build reads another folder than the agent now uses; schedule it again.",
}
_OUTCOMES = {
    "ok": "finished",
    "running": "still running",
    "failed": "failed",
    "interrupted": "interrupted",
    "killed": "killed before it finished",
}
_JOB_STATES = {
    "active": "",
    "inactive": ", but it is switched off",
    "broken": ", but its Python or one of its files is gone",
    "unknown": ", but the scheduler cannot be asked",
}
_LEDGER_STATES = {"busy": ", being written", "newer": ", from a newer daybook", "damaged": ", damaged or not a ledger"}


class StatusText:
    """Lays out the status as one screen of text, with every name and message redacted."""

    def __init__(self, status: Status) -> None:
        self._status, self._clock = status, Clock(status.options.zone)
        self._safe = Gate(status.options.privacy).line

    def lines(self) -> Iterator[str]:
        status, safe = self._status, self._safe
        if status.problems:
            yield "Needs a look:"
            yield from (f"  - {_PROBLEMS[code]}" for code in status.problems)
        else:
            is_known = all(source.unarchived is not None for source in status.sources)
            yield "Your history is safe." if is_known else "The ledger is being written; ask again when that is done."
        yield ""
        for source in status.sources:
            yield from _row("Source", *self._source(source))
        for home in status.other_homes:
            advice = "To archive them, name it beside your other sources, with --source or in the config."
            yield from _row("Not read", f"{safe(home.home)} has {product(home.reader)} logs", advice)
        yield from _row("Last build", *self._build())
        if job := status.job:
            yield from _row("Schedule", *self._schedule(job))
        else:
            yield from _row("Schedule", "none")
        size = "not made yet" if status.ledger_state == "absent" else _size(status.ledger_bytes)
        state = _LEDGER_STATES.get(status.ledger_state, "")
        yield from _row("Ledger", f"{safe(str(status.options.ledger))}, {size}{state}")
        if status.unpriced:
            lack = f"Costs leave out {plural(len(status.unpriced), 'model')} with no known price."
            advice = f"Add these lines to the end of {safe(str(status.config))}, with dollars per million tokens:"
            yield from _row("Prices", lack, advice)
            for model in status.unpriced:
                yield from _row("", *price_lines(safe(model)).splitlines())

    def _source(self, source: SourceStatus) -> Iterator[str]:
        name = self._safe(f"{source.label}={source.path}" if source.label else source.path)
        yield f"{name} ({product(source.agent) or 'shared file'})" if source.exists else f"{name} is missing"
        if source.first_day and source.last_day:
            yield f"archived: {date_range([source.first_day, source.last_day])}"
        if source.agent and source.exists:
            logs = f"{plural(source.logs, 'log')} on disk"
            if source.unarchived:
                age = self._ago(source.oldest_unarchived)
                yield f"{logs}, {source.unarchived:,} not yet archived; the oldest was last written {age}"
            else:
                yield f"{logs}, all archived" if source.logs and source.unarchived == 0 else logs

    def _build(self) -> Iterator[str]:
        if not (build := self._status.build):
            yield "none"
            return
        warnings = f" with {plural(build.warnings, 'warning')}" if build.warnings else ""
        outcome = _OUTCOMES.get(build.outcome, "unknown")
        yield f"{moment(build.started, self._clock)} ({self._ago(build.started)}): {outcome}{warnings}"
        yield f"into {self._safe(build.out)}"
        if build.error:
            yield self._safe(build.error)
        if build.outcome != "ok" and build.succeeded:
            yield f"the last that finished was {self._ago(build.succeeded)}"

    def _schedule(self, job: Job) -> Iterator[str]:
        yield f"daily at {job.at} by {job.scheduler}{_JOB_STATES[self._status.job_state]}"
        yield f"into {self._safe(job.out)}"
        if words := [word for option in job.options if option[0] != "--out" for word in option]:
            yield f"with {self._safe(shlex.join(words))}"
        for home in self._status.homes_not_scheduled:
            yield f"it does not read {self._safe(str(home))}"

    def _ago(self, ms: int) -> str:
        minutes = (self._status.now - ms) // 60_000
        for unit, length in (("day", 1440), ("hour", 60), ("minute", 1)):
            if minutes >= length:
                return f"{plural(minutes // length, unit)} ago"
        return "just now"


def _row(label: str, *lines: str) -> Iterator[str]:
    return (f"{'' if number else label:<12}{line}" for number, line in enumerate(lines))


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def status_json(status: Status) -> str:
    """Return the status as JSON, with every name and message redacted."""
    safe, clock = Gate(status.options.privacy).line, Clock(status.options.zone)
    build, job = status.build, status.job

    def iso(ms: int) -> str | None:
        return clock.iso(ms) if ms else None

    data = {
        "schema": 1,
        "problems": status.problems,
        "sources": [
            {
                **source._asdict(),
                "path": safe(source.path),
                "label": safe(source.label),
                "agent": source.agent or None,
                "first_day": source.first_day or None,
                "last_day": source.last_day or None,
                "oldest_unarchived": iso(source.oldest_unarchived),
            }
            for source in status.sources
        ],
        "other_homes": [{"agent": home.reader, "path": safe(home.home)} for home in status.other_homes],
        "last_build": build
        and {
            "out": safe(build.out),
            "outcome": build.outcome,
            "started": iso(build.started),
            "ended": iso(build.ended),
            "error": safe(build.error) or None,
            "warnings": build.warnings,
            "last_success": iso(build.succeeded),
        },
        "schedule": job
        and {
            "scheduler": job.scheduler,
            "at": job.at,
            "state": status.job_state,
            "out": safe(job.out),
            "command": list(map(safe, job.command)),
        },
        "ledger": {
            "path": safe(str(status.options.ledger)),
            "bytes": status.ledger_bytes,
            "state": status.ledger_state,
        },
        "unpriced_models": [{"model": model, "config": price_lines(model)} for model in map(safe, status.unpriced)],
    }
    return json.dumps(data, indent=2, ensure_ascii=False)

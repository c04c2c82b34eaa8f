"""Records each site's last build and how it ended.

The records are in `<ledger>.builds/` and not in the site, whose own bytes may not depend on the time.
"""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from daybook.model.clock import now_ms
from daybook.model.errors import DaybookError, UsageError
from daybook.model.keys import digest_of
from daybook.model.named_json import NewerDataError, as_object, from_json
from daybook.pipeline.catalog import Catalog
from daybook.runtime.files import write_atomically
from daybook.runtime.locks import is_held
from daybook.site.folder import LOCK
from daybook.site.settings import Visibility

OK, RUNNING, FAILED, INTERRUPTED, KILLED = "ok", "running", "failed", "interrupted", "killed"


class Declined(DaybookError):
    """The user answered no when asked to confirm, so nothing was built."""


class Span(NamedTuple):
    """A span gives the first and last day that the ledger has of one agent's home folder."""

    home: str
    first: str
    last: str


class LastBuild(NamedTuple):
    """This record says when a site's last build ran, how it ended, and what the site may show."""

    out: str
    started: int = 0
    ended: int = 0
    outcome: str = RUNNING
    error: str = ""
    warnings: int = 0
    # The remaining fields come from the last build that succeeded.
    succeeded: int = 0
    showing: Visibility | None = None  # This stored key holds what the site's pages may reveal.
    spans: Sequence[Span] = ()
    unpriced: Sequence[str] = ()
    knows_of_git: bool = False  # A build of this site has used `--git`, or has mentioned it.


class Recorder:
    """Writes the record of one build as it starts and ends. A record that cannot be written never stops a build."""

    def __init__(self, ledger: Path, out: Path) -> None:
        self._out = os.path.realpath(out)
        self._path = _file(ledger, out)
        self._started = now_ms()
        self.knows_of_git = self.has_succeeded = self._has_begun = False

    @contextmanager
    def failures(self, is_mistyped: Callable[[], bool]) -> Iterator[None]:
        """Record any error or interruption, and raise it again. Wrap the whole build in this.

        A site that was never begun gets no record. Nor does wrong usage, if `is_mistyped` blames the flags for it.
        """
        try:
            yield
        except Declined:
            raise
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, UsageError) and not self._has_begun and is_mistyped():
                raise
            if record := _read(self._path):
                outcome = INTERRUPTED if isinstance(error, KeyboardInterrupt) else FAILED
                self._write(self._begun(record)._replace(ended=now_ms(), outcome=outcome, error=_reason(error)))
            raise

    @contextmanager
    def running(self) -> Iterator[None]:
        """Record the build as running, and put the earlier record back if the user declines.

        Enter this while holding the site's lock: "running" with the lock free means that the build was killed.
        """
        self._has_begun = True
        before = _read(self._path)
        self.knows_of_git = bool(before and before.knows_of_git)
        self.has_succeeded = bool(before and before.succeeded)
        self._write(self._begun(before or LastBuild(self._out)))
        try:
            yield
        except Declined:
            self._write(before)
            raise

    def finish(
        self, visibility: Visibility, spans: list[Span], unpriced: list[str], warnings: int, *, clean: bool
    ) -> None:
        """Record that the build succeeded, with what the site now shows."""
        before = None if clean else _read(self._path)
        if before and before.showing:  # A site keeps its earlier days.
            visibility = visibility._replace(since=min(visibility.since, before.showing.since))
        now = now_ms()
        record = LastBuild(self._out, self._started, now, OK, "", warnings, now, visibility, spans, unpriced)
        self._write(record._replace(knows_of_git=self.knows_of_git or visibility.git))

    def _begun(self, record: LastBuild) -> LastBuild:
        return record._replace(started=self._started, ended=0, outcome=RUNNING, error="", warnings=0)

    def _write(self, record: LastBuild | None) -> None:
        with suppress(OSError):
            if record is None:
                self._path.unlink()
                return
            self._path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            nested = {"showing": record.showing and as_object(record.showing), "spans": [*map(as_object, record.spans)]}
            # The standard library encodes this, because orjson refuses a path that is not UTF-8.
            write_atomically(self._path, json.dumps({**as_object(record), **nested}).encode())


def spans_of(catalog: Catalog) -> list[Span]:
    """Return the first and last day of activity for each home folder that has any."""
    days: dict[int, set[str]] = {source: set() for source in catalog.ledger.homes}
    for outline in catalog.outlines.values():
        for source in outline.sources:
            days[source].update(day.date for day in outline.days)
    return [Span(catalog.ledger.homes[source], min(dates), max(dates)) for source, dates in days.items() if dates]


def last_build(ledger: Path, out: Path) -> LastBuild | None:
    """Return the record of a site's last build, if any. One that is running without its lock is reported as killed."""
    record = _read(path := _file(ledger, out))
    if record and record.outcome == RUNNING and not is_held(Path(record.out, LOCK)):
        again = _read(path)  # The build may just have finished.
        return record._replace(outcome=KILLED) if again == record else again
    return record


def all_builds(ledger: Path) -> list[LastBuild]:
    """Return the last build of each site, the latest first."""
    records = filter(None, map(_read, _folder(ledger).glob("*.json")))
    return sorted(records, key=lambda record: -record.started)


def _folder(ledger: Path) -> Path:
    return ledger.parent / f"{ledger.name}.builds"


def _file(ledger: Path, out: Path) -> Path:
    return _folder(ledger) / f"{digest_of(os.fsencode(os.path.realpath(out)).hex())}.json"


def _read(path: Path) -> LastBuild | None:
    try:
        return from_json(LastBuild, json.loads(path.read_bytes()))
    except (OSError, ValueError, NewerDataError):
        return None


def _reason(error: BaseException) -> str:
    if isinstance(error, DaybookError | KeyboardInterrupt):
        return str(error)
    return (error.strerror if isinstance(error, OSError) else "") or type(error).__name__

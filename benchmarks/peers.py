"""Sets daybook beside other programs that do the same job, on the same logs."""

import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import orjson

from benchmarks import homes
from benchmarks.bench import Bench, Rows
from benchmarks.timing import Measure, measure, megabytes


class Program(NamedTuple):
    """One program's way to do a job."""

    name: str
    # In these arguments, {work} is a scratch folder that has a copy of the logs in `logs`.
    arguments: str
    # This says what a run made of the logs, given that folder and what it printed. It returns None if it made nothing.
    check: Callable[[Path, str], str | None]

    def start(self) -> list[str]:
        return [sys.executable, "-m", "daybook"] if self.name == "daybook" else [self.name]

    def version(self, scratch: Path) -> str:
        return measure([*self.start(), "--version"], scratch).said.split()[-1]

    def run(self, work: Path) -> tuple[Measure, str]:
        """Do the job once, and return its measure and what was made. A run that makes nothing ends the benchmark."""
        arguments = [word.format(work=work) for word in self.arguments.split()]
        result = measure([*self.start(), *arguments], work, work / "logs")
        if not (made := self.check(work, result.said)):
            sys.exit(f"{self.name} made nothing of the logs:\n{result.said[-2000:]}")
        return result, made


def _site(conversations: str, work: Path, _said: str) -> str | None:
    """Describe a site, and count the sessions that are named in the path of a page matching `conversations`."""
    site = work / "site"
    paths = "\n".join(str(page.relative_to(site)) for page in site.glob(conversations))
    sessions = {log.stem for log in work.glob("logs/projects/*/*.jsonl") if not log.name.startswith("agent-")}
    if not (shown := sum(session in paths for session in sessions)):
        return None
    pages = len(list(site.rglob("*.html")))
    return f"{megabytes(site):,.1f} MB with {pages:,} HTML pages, for {shown:,} of {len(sessions):,} session logs"


def _daybook_totals(_work: Path, said: str) -> str | None:
    days, kinds = orjson.loads(said), ("input", "output", "cache_write", "cache_read")
    tokens = sum(day[f"{kind}_tokens"] for day in days for kind in kinds)
    return _totals(said, tokens, sum(day["cost_usd"] or 0 for day in days))


def _ccusage_totals(_work: Path, said: str) -> str | None:
    totals = orjson.loads(said).get("totals") or {}
    return _totals(said, totals.get("totalTokens", 0), totals.get("totalCost", 0))


def _totals(said: str, tokens: int, dollars: float) -> str | None:
    return f"{len(said) / 1e3:,.1f} KB of JSON, for {tokens:,} tokens and ${dollars:,.2f}" if tokens else None


_PLACES = "--source {work}/logs --ledger {work}/ledger.sqlite --tz UTC"
# In each job daybook comes first, since the others are compared with it.
JOBS = {
    "Site with transcripts": [
        Program(
            "daybook",
            "build --all --transcripts --out {work}/site " + _PLACES,
            partial(_site, "sessions/*/*.html"),
        ),
        # By default it would draw each conversation a second time, on a page for the whole project.
        Program(
            "claude-code-log",
            "{work}/logs/projects --all-projects --combined no --output {work}/site",
            partial(_site, "*/session-*.html"),
        ),
        Program(
            "claude-code-transcripts",
            "all --include-agents --source {work}/logs/projects --output {work}/site",
            partial(_site, "*/*/page-*.html"),
        ),
    ],
    "Totals by day": [
        Program("daybook", "totals --all --json " + _PLACES, _daybook_totals),
        # It finds the logs through CLAUDE_CONFIG_DIR. Without `claude`, it would look for other agents' logs too.
        Program("ccusage", "claude daily --offline --json --timezone UTC", _ccusage_totals),
    ],
}


def peers(bench: Bench) -> Rows:
    """Measure each job from no cache, and then again with whatever the first run kept."""
    home = bench.home or bench.scaled(150)
    yield f"The logs, {sum(log.stat().st_size for log in _logs(home)) / 1e6:,.0f} MB", None, ""
    for job, programs in JOBS.items():
        found = [program for program in programs if shutil.which(program.start()[0])]
        yield from _compare(bench, home, job, found)
        for program in programs:
            if program not in found:
                yield f"{job}: {program.name}", None, "not measured: it is not on the PATH"


def _compare(bench: Bench, home: Path, job: str, programs: list[Program]) -> Rows:
    versions = {program.name: program.version(bench.scratch) for program in programs}
    runs = {when: {program.name: [] for program in programs} for when in ("first", "repeated")}
    # The programs take turns, so that a slow spell of the machine does not fall on one alone.
    for _ in range(bench.runs):
        for program in programs:
            work = _with_logs(bench, home)
            runs["first"][program.name].append(program.run(work))
            runs["repeated"][program.name].append(program.run(work))
    for when, by_program in runs.items():
        ours, _ = median_low(by_program["daybook"])
        for name, results in by_program.items():
            result, made = median_low(results)
            ratios = "" if name == "daybook" else f"{_ratios(ours, result)}; "
            yield f"{job}, {when}: {name} {versions[name]}", result, ratios + made


def _logs(home: Path) -> list[Path]:
    """List a home's logs and their side files, without a cache or pages that claude-code-log has left there."""
    return [path for path in homes.files_of(home) if path.parent != home / "projects" and path.suffix != ".html"]


def _with_logs(bench: Bench, home: Path) -> Path:
    """Return a folder that has only a copy of the logs, because claude-code-log keeps its cache among them."""
    work = bench.fresh()
    homes.copy_files(_logs(home), home, work / "logs")
    os.sync()
    return work


def _ratios(ours: Measure, theirs: Measure) -> str:
    return (
        f"daybook takes {ours.seconds / theirs.seconds:.2f} × its time, "
        f"{ours.cpu_seconds / theirs.cpu_seconds:.2f} × its CPU and {ours.peak_mb / theirs.peak_mb:.2f} × its memory"
    )

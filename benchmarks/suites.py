"""The measurements. Each yields rows: what was measured, its measure, and how it compares."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from benchmarks import homes, repositories
from benchmarks.timing import Measure, build, daybook, floor, measure, megabytes

Rows = Iterator[tuple[str, Measure | None, str]]


class Bench(NamedTuple):
    scratch: Path
    tools: Path
    home: Path | None
    runs: int

    def scaled(self, mb: int) -> Path:
        home = self.scratch / f"scaled-{mb}"
        if not (self.tools / "scale_corpus.py").exists():
            sys.exit(f"{self.tools} has no scale_corpus.py: name a Claude home with --home, or the folder with --tools")
        if not home.exists():
            measure([sys.executable, self.tools / "scale_corpus.py", home, "--mb", mb], self.scratch)
        return home

    def fresh(self, name: str = "work") -> Path:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        os.sync()  # so that no run pays for the writes of the one before
        return self.scratch / name

    def median(self, run: Callable[[], Measure]) -> Measure:
        return median_low(run() for _ in range(self.runs))

    def cold(self, home: Path, *flags: str) -> Measure:
        return self.median(lambda: build(home, self.fresh(), "--all", *flags))

    def daily(self, home: Path, base: Path, since: str, *flags: str) -> Measure:
        """A build from `since` on, each time on a copy of the site, ledger and cache in `base`."""
        return self.median(lambda: build(home, self._restored(base), "--since", since, *flags))

    def _restored(self, base: Path) -> Path:
        work = shutil.copytree(base, self.fresh())
        os.sync()
        return work


def _verdict(ratio: float, target: float, yardstick: str) -> str:
    return f"{ratio:.2f} × {yardstick}; target {target}, {'met' if ratio <= target else 'missed'}"


def speed(bench: Bench) -> Rows:
    home = bench.home or bench.scaled(1000)
    size = megabytes(home / "projects")
    least = floor(home)

    def against(result: Measure, target: float) -> str:
        return _verdict(result.seconds / least, target, "the floor")

    yield f"The floor, {size:,.0f} MB", None, f"{least:.2f} s"
    cold = bench.cold(home)
    yield "Cold, default level", cold, against(cold, 5)
    work = bench.scratch / "work"
    before = {path: path.stat().st_mtime_ns for path in (work / "site").rglob("*")}
    same = bench.median(lambda: build(home, work, "--all"))
    rewritten = sum(path.is_file() and path.stat().st_mtime_ns != mtime for path, mtime in before.items())
    yield "Nothing changed", same, f"{against(same, 0.25)}; {rewritten} files rewritten"
    last = max(map(homes.day_written, homes.files_of(home)))
    session = max((work / "site" / "sessions").glob("*.html"), key=lambda page: page.stat().st_size).stem
    days = "--since", (last - timedelta(1)).isoformat()
    commands = ["list", "--all"], ["show", session], ["standup", *days], ["totals", "--all"], ["search", "test", "fix"]
    for words in (*commands, ["status"]):
        answer = bench.median(partial(daybook, home, work, *words))
        yield f"`{words[0]}`", answer, against(answer, 0.25)

    files, copy = homes.files_of(home), bench.fresh("copy")
    newest = {path for path in files if homes.day_written(path) == last}
    homes.copy_files((path for path in files if path not in newest), home, copy)
    since = (last - timedelta(29)).isoformat()
    build(copy, bench.fresh("base"), "--all")
    homes.copy_files(newest, home, copy)
    daily = bench.daily(copy, bench.scratch / "base", since)
    yield "One new day", daily, against(daily, 0.6)

    full = bench.cold(home, "--transcripts")
    yield "Cold, --transcripts", full, f"{against(full, 15)}; output {megabytes(work / 'site') / size:.2f} × the input"
    if shutil.which("ccusage"):
        peer = bench.median(lambda: measure(["ccusage", "claude", "daily", "--offline"], bench.scratch, home))
        yield "ccusage claude daily --offline", peer, f"{peer.seconds / least:.2f} × the floor"
    if shutil.which("claude-code-log") and not bench.home:
        yield _claude_code_log(bench)


def _claude_code_log(bench: Bench) -> tuple[str, Measure, str]:
    copy = shutil.copytree(bench.scaled(100), bench.fresh("copy"))  # it writes into its source
    size, least = megabytes(copy), floor(copy)
    peer = measure(["claude-code-log", copy / "projects", "--all-projects"], bench.scratch, copy)
    ratios = f"{peer.seconds / least:.0f} × its floor; output {megabytes(copy) / size - 1:.2f} × the input"
    return f"claude-code-log, {size:.0f} MB, one run", peer, ratios


def shapes(bench: Bench) -> Rows:
    """Logs of other makes."""
    copy = bench.fresh("copy")
    homes.with_requests(bench.home or bench.scaled(1000), copy, 1000)
    yield from _cold(bench, copy, "85% requests and attachments", 1.5)
    rollouts = bench.tools.parent / "corpus-codex"
    homes.grown_codex_home(rollouts if rollouts.is_dir() else Path("fixtures/codex"), bench.fresh("copy"), 1000)
    yield from _cold(bench, copy, "Codex", 5)


def _cold(bench: Bench, home: Path, name: str, target: float) -> Rows:
    least, cold = floor(home), bench.cold(home)
    ratio = _verdict(cold.seconds / least, target, f"its floor of {least:.2f} s")
    yield f"Cold, {name}, {megabytes(home):,.0f} MB", cold, ratio


def growth(bench: Bench) -> Rows:
    if not bench.home:
        small, large = (bench.cold(bench.scaled(mb)) for mb in (100, 1000))
        yield "Cold, 100 MB", small, ""
        yield "Cold, 1,000 MB", large, f"{large.seconds / small.seconds:.1f} × for 10 × the input"
    home, results = bench.fresh("copy"), []
    for start, end in ((0, 10_000), (10_000, 100_000)):
        for number in range(start, end):
            homes.write_session(home, number, homes.LAST_DAY - timedelta(number % 365), calls=2)
        results.append(build(home, bench.fresh(), "--all"))
    yield "Cold, 10,000 sessions, one run", results[0], ""
    yield (
        "Cold, 100,000 sessions, one run",
        results[1],
        f"{results[1].seconds / results[0].seconds:.1f} × for 10 × the files",
    )


def giant(bench: Bench) -> Rows:
    home = bench.fresh("copy")
    homes.write_session(home, 1, homes.LAST_DAY, calls=270_000, output_bytes=6300)
    name = f"One log of {megabytes(home):,.0f} MB"
    yield f"{name}, one run", build(home, bench.fresh(), "--all"), ""
    yield f"{name}, --transcripts, one run", build(home, bench.fresh(), "--all", "--transcripts"), ""


def years(bench: Bench) -> Rows:
    month = _daily_after(bench, 30, kept=30)
    yield "Daily build, a month of 15 sessions a day", month, ""
    for kept, logs in ((30, "logs deleted after 30 days"), (1095, "every log kept")):
        result = _daily_after(bench, 1095, kept)
        yield f"Daily build, three years, {logs}", result, _verdict(result.seconds / month.seconds, 2, "the month's")


def _daily_after(bench: Bench, days: int, kept: int) -> Measure:
    home = bench.fresh("copy")

    def write_day(ago: int) -> None:
        for number in range(ago * 15, ago * 15 + 15):
            homes.write_session(home, number, homes.LAST_DAY - timedelta(ago), calls=20)

    for ago in range(1, days + 1):
        write_day(ago)
    since = (homes.LAST_DAY - timedelta(29)).isoformat()
    base = bench.fresh("base")
    build(home, base, "--all")
    for path in homes.files_of(home):
        if (homes.LAST_DAY - homes.day_written(path)).days > kept:
            path.unlink()
    build(home, base, "--since", since)
    write_day(0)
    return bench.daily(home, base, since)


def git(bench: Bench) -> Rows:
    """Measure what git adds, when all of a home's projects are one repository of 100,000 commits with 300 in range."""
    source, home, repository = bench.home or bench.scaled(150), bench.fresh("copy"), bench.fresh("repository")
    homes.copy_files(homes.files_of(source), source, home)
    last, folders = max(map(homes.day_written, homes.files_of(home))), repositories.folders_of(home)
    repositories.make_repository(repository, 99_700)
    for ago in reversed(range(30)):
        repositories.work_on(last - timedelta(ago), home, folders, repository, 10)
    flags = {"plain": (), "git": ("--repo", str(repository))}

    def added(what: str, plain: Measure, with_git: Measure, target: float) -> tuple[str, Measure, str]:
        extra = with_git.cpu_seconds - plain.cpu_seconds
        verdict = _verdict(extra / plain.cpu_seconds, target, f"the {plain.cpu_seconds:.2f} s without")
        return f"{what}, {megabytes(home):,.0f} MB, --git", with_git, f"adds {extra:.2f} s of CPU: {verdict}"

    first = [bench.median(lambda name=name: build(home, bench.fresh(name), "--all", *flags[name])) for name in flags]
    yield added("First build", *first, 0.25)
    repositories.work_on(last + timedelta(1), home, folders, repository, 10)
    daily = [bench.daily(home, bench.scratch / name, last.isoformat(), *flags[name]) for name in flags]
    yield added("Daily build", *daily, 0.2)


SUITES = {suite.__name__: suite for suite in (speed, shapes, growth, giant, years, git)}

"""The measurements. Each yields rows: what was measured, its measure, and how it compares."""

from datetime import timedelta
from functools import partial
from pathlib import Path

from benchmarks import homes, repositories
from benchmarks.bench import Bench, Rows
from benchmarks.peers import peers
from benchmarks.timing import Measure, build, daybook, floor, megabytes


def speed(bench: Bench) -> Rows:
    home = bench.home or bench.scaled(1000)
    size = megabytes(home / "projects")
    least = floor(home)

    def against(result: Measure) -> str:
        return f"{result.seconds / least:.2f} × the floor"

    yield f"The floor, {size:,.0f} MB", None, f"{least:.2f} s"
    cold = bench.cold(home)
    yield "Cold, default level", cold, against(cold)
    work = bench.scratch / "work"
    before = {path: path.stat().st_mtime_ns for path in (work / "site").rglob("*")}
    same = bench.median(lambda: build(home, work, "--all"))
    rewritten = sum(path.is_file() and path.stat().st_mtime_ns != mtime for path, mtime in before.items())
    yield "Nothing changed", same, f"{against(same)}; {rewritten} files rewritten"
    last = max(map(homes.day_written, homes.files_of(home)))
    session = max((work / "site" / "sessions").glob("*.html"), key=lambda page: page.stat().st_size).stem
    days = "--since", (last - timedelta(1)).isoformat()
    commands = ["list", "--all"], ["show", session], ["standup", *days], ["totals", "--all"], ["search", "test", "fix"]
    for words in (*commands, ["status"]):
        answer = bench.median(partial(daybook, home, work, *words))
        yield f"`{words[0]}`", answer, against(answer)

    files, copy = homes.files_of(home), bench.fresh("copy")
    newest = {path for path in files if homes.day_written(path) == last}
    homes.copy_files((path for path in files if path not in newest), home, copy)
    since = (last - timedelta(29)).isoformat()
    build(copy, bench.fresh("base"), "--all")
    homes.copy_files(newest, home, copy)
    daily = bench.daily(copy, bench.scratch / "base", since)
    yield "One new day", daily, against(daily)

    full = bench.cold(home, "--transcripts")
    yield "Cold, --transcripts", full, f"{against(full)}; output {megabytes(work / 'site') / size:.2f} × the input"


def shapes(bench: Bench) -> Rows:
    """Logs of other makes."""
    copy = bench.fresh("copy")
    homes.with_requests(bench.home or bench.scaled(1000), copy, 1000)
    yield from _cold(bench, copy, "85% requests and attachments")
    rollouts = bench.tools.parent / "corpus-codex"
    homes.grown_codex_home(rollouts if rollouts.is_dir() else Path("fixtures/codex"), bench.fresh("copy"), 1000)
    yield from _cold(bench, copy, "Codex")


def _cold(bench: Bench, home: Path, name: str) -> Rows:
    least, cold = floor(home), bench.cold(home)
    ratio = f"{cold.seconds / least:.2f} × its floor of {least:.2f} s"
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
        yield f"Daily build, three years, {logs}", result, f"{result.seconds / month.seconds:.2f} × the month's"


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
        ratio = extra / plain.cpu_seconds
        outcome = "met" if ratio <= target else "missed"
        verdict = f"{ratio:.2f} × the {plain.cpu_seconds:.2f} s without; target {target}, {outcome}"
        return f"{what}, {megabytes(home):,.0f} MB, --git", with_git, f"adds {extra:.2f} s of CPU: {verdict}"

    first = [bench.median(lambda name=name: build(home, bench.fresh(name), "--all", *flags[name])) for name in flags]
    yield added("First build", *first, 0.25)
    repositories.work_on(last + timedelta(1), home, folders, repository, 10)
    daily = [bench.daily(home, bench.scratch / name, last.isoformat(), *flags[name]) for name in flags]
    yield added("Daily build", *daily, 0.2)


SUITES = {suite.__name__: suite for suite in (speed, peers, shapes, growth, giant, years, git)}

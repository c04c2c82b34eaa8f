"""A site keeps its history through a lost ledger and missed builds, and gives up what it is told to."""

import os
import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from tests.planted import noise
from tests.support import IS_WINDOWS, Site

MAY_15, MAY_16, MAY_17, MAY_18 = (f"2026-05-{day}" for day in range(15, 19))


def figures(site, date):
    """Sessions, prompts, messages, tool calls and output tokens."""
    totals = site.day(date)["totals"]
    messages = sum(count for key, count in totals.items() if key.endswith("_messages"))
    return totals["sessions"], totals["prompts"], messages, totals["tool_calls"], totals["tokens"]["output"]


def pages(site):
    return {path: data for path, data in site.files().items() if not path.startswith(".daybook/")}


def traces(site, *words):
    """The files, `.daybook/` included, whose name or content has one of the words."""
    files = {path: path.encode() + data.lower() for path, data in site.files().items()}
    return [path for path, data in files.items() if any(word.encode() in data for word in words)]


def config(daybook, text):
    path = daybook.folder / "config.toml"
    path.write_text(text, "utf-8")
    return "--config", path


def plain_build(daybook, home):
    """With no range."""
    return Site(daybook.out, daybook.run("build", home, "--out", daybook.out))


def finished_days_ago(home, id, days):
    when = datetime.now(UTC).replace(hour=9, minute=0) - timedelta(days)
    home.session(id, at=when).prompt().reply(output=days).touch(when + timedelta(minutes=1))
    return when.date().isoformat()


def quince_session(home, at=f"{MAY_16}T09:00:00Z"):
    """Each piece of its text holds `quince`. Its `figures` are `QUINCE`."""
    session = home.session("doomed", cwd="/srv/quince", branch="quince-branch", at=at)
    session.title("quince title").prompt("quince prompt").commit("quince commit").edit("quince.py")
    session.task_create("quince task").spawn("quince agent").finish("quince answer")
    return session.reply("quince reply")


QUINCE = (1, 1, 12, 4, 600)


@pytest.fixture
def two_days(home):
    """`doomed` on the 16th and `live` on the 17th."""
    return quince_session(home), home.session("live").prompt().reply(output=7)


def lose(daybook, *logs):
    """The ledger, and these logs with their agents'."""
    daybook.ledger.unlink()
    for log in logs[0].home.logs:
        if log in logs or log.session in logs:
            log.delete()


# An older backup of the ledger


@pytest.mark.parametrize("flags", [(), ("--transcripts",)])
def test_a_restored_ledger_leaves_the_days_that_only_the_site_had(daybook, home, flags):
    session = home.session("long", at=f"{MAY_15}T09:00:00Z").prompt().reply(output=1)
    daybook.build(home, *flags)
    backup = daybook.ledger.read_bytes()
    session.wait(days=1).prompt().commit().reply(output=2)
    later = home.session("later").title("Later").prompt().reply(output=4)
    before = pages(daybook.build(home, *flags))
    session.delete(), later.delete()
    daybook.ledger.write_bytes(backup)
    for _ in range(2):
        site = daybook.build(home, "--strict", *flags)
        assert site.days() == [MAY_15, MAY_16, MAY_17]
        assert figures(site, MAY_16) == (1, 1, 4, 1, 102)
        assert pages(site) == before


def test_a_restored_ledger_that_has_half_of_a_day_does_not_halve_it(daybook, home):
    session = home.session("long").prompt().reply(output=1)
    daybook.build(home)
    backup = daybook.ledger.read_bytes()
    session.prompt().reply(output=2)
    before = pages(daybook.build(home))
    session.delete()
    daybook.ledger.write_bytes(backup)
    site = daybook.build(home)
    assert figures(site, MAY_17) == (1, 2, 4, 0, 3)
    assert pages(site) == before


# A lost ledger


def test_a_live_session_grows_on_a_day_that_it_shares_with_a_lost_one(daybook, home):
    gone, live = home.session("gone").prompt().reply(output=1), home.session("live").prompt().reply(output=2)
    daybook.build(home)
    lose(daybook, gone)
    live.prompt().reply(output=4)
    assert figures(daybook.build(home), MAY_17) == (2, 3, 6, 0, 7)
    home.session("new").prompt().reply(output=8)
    assert figures(daybook.build(home), MAY_17) == (3, 4, 8, 0, 15)


@pytest.mark.parametrize("builds_between", [False, True])
def test_a_session_whose_agents_log_is_lost_goes_on_the_same_day_and_the_next(daybook, home, builds_between):
    session = home.session("live").title("Stock").prompt()
    agent = session.spawn("Count the stock", id="a1").commit("Count it")
    agent.finish(output=1)
    assert figures(daybook.build(home), MAY_17) == (1, 1, 7, 2, 201)
    lose(daybook, agent)
    if builds_between:
        assert figures(daybook.build(home), MAY_17) == (1, 1, 7, 2, 201)
    session.prompt().commit("Shelve it").reply(output=2).wait(days=1).prompt().reply(output=4)
    for _ in range(2):
        site = daybook.build(home)
        assert figures(site, MAY_17) == (1, 2, 11, 3, 303)
        assert figures(site, MAY_18) == (1, 1, 2, 0, 4)
        assert [(a["id"], a["parent"], a["status"]) for a in site.session("live")["agents"]] == [
            ("a1", "main", "completed")
        ]
        assert [site.text(f"days/{MAY_17}.md").count(subject) for subject in ("Count it", "Shelve it")] == [1, 1]


def test_previous_and_next_lead_from_a_lost_day_to_new_ones(daybook, home):
    gone = quince_session(home)
    daybook.build(home)
    lose(daybook, gone)
    home.session("before", at=f"{MAY_15}T09:00:00Z").prompt()
    home.session("after").prompt()
    site = daybook.build(home)
    assert figures(site, MAY_16) == QUINCE
    links = re.findall(r'rel="(prev|next)" href="[^"]*?([\d-]+)\.html"', site.text(f"days/{MAY_16}.html"))
    assert links == [("prev", MAY_15), ("next", MAY_17)]


def test_a_build_gives_a_new_ledger_the_days_that_the_site_has(daybook, home, two_days):
    before = pages(daybook.build(home))
    digest = daybook.run("digest", home, "--day", MAY_16).stdout
    lose(daybook, two_days[0])
    assert pages(daybook.build(home)) == before
    assert "quince commit" in digest
    assert daybook.run("digest", home, "--day", MAY_16).stdout == digest
    shutil.rmtree(daybook.out)
    assert figures(daybook.build(home), MAY_16) == QUINCE


@pytest.mark.parametrize("copies_later", [False, True])
def test_an_unmarked_copy_of_a_lost_log_does_not_count_twice(daybook, home, copies_later):
    original = home.session("original", at=f"{MAY_16}T09:00:00Z").prompt().commit().reply(output=1)
    if copies_later:
        daybook.build(home)
    original.wait(days=1).fork("copy", style="copy").prompt().reply(output=2)
    if not copies_later:
        daybook.build(home)
    lose(daybook, original)
    for _ in range(2):
        site = daybook.build(home)
        assert (figures(site, MAY_16), figures(site, MAY_17)) == ((1, 1, 4, 1, 101), (1, 1, 2, 0, 2))
        assert [session["ref"] for session in site.day(MAY_16)["sessions"]] == ["original"]
        assert MAY_16 not in site.page("copy").read_text("utf-8")


@pytest.mark.parametrize("builds_between", [False, True])
def test_a_narrower_level_takes_the_prompts_out_of_a_lost_day(daybook, home, builds_between):
    gone = home.session("gone").prompt("About plums")
    gone.spawn("Look", "About pears").finish()
    assert daybook.build(home, "--include-prompts").containing("About plums")
    lose(daybook, gone)
    if builds_between:
        assert daybook.build(home, "--include-prompts").containing("About plums")
    site = daybook.build(home)
    assert figures(site, MAY_17) == (1, 1, 5, 1, 200)
    assert traces(site, "plums", "pears") == []


@pytest.mark.parametrize("builds_between", [False, True])
def test_a_new_redaction_word_reaches_a_lost_day(daybook, home, two_days, builds_between):
    daybook.build(home)
    lose(daybook, two_days[0])
    if builds_between:
        daybook.build(home)
    site = daybook.build(home, *config(daybook, 'redact.words = ["quince"]'))
    assert traces(site, "quince") == []
    assert figures(site, MAY_16) == QUINCE


@pytest.mark.parametrize("builds_between", [False, True])
@pytest.mark.parametrize("flags", [("--exclude-project", "quince"), ("--project", "shop")])
def test_a_filter_removes_a_lost_day_and_lifting_it_brings_the_day_back(daybook, home, two_days, flags, builds_between):
    before = pages(daybook.build(home))
    lose(daybook, two_days[0])
    if builds_between:
        daybook.build(home)
    site = daybook.build(home, *flags)
    assert site.days() == [MAY_17]
    assert traces(site, "quince", "doomed") == []
    site = daybook.build(home)
    assert figures(site, MAY_16) == QUINCE
    assert pages(site) == before


# Missed builds and missing pages


def test_a_plain_build_fills_the_gap_since_the_sites_last_day(daybook, home):
    finished_days_ago(home, "older", 90)
    last = finished_days_ago(home, "last", 60)
    daybook.build(home, "--day", last)
    gap = {finished_days_ago(home, f"s{days}", days): days for days in (59, 45, 33, 2)}
    site = plain_build(daybook, home)
    assert site.days() == [last, *gap]
    assert [site.day(date)["totals"]["tokens"]["output"] for date in gap] == [59, 45, 33, 2]


@pytest.mark.parametrize("keeps_mtime", [False, True])
def test_a_log_copied_in_late_with_old_dates_gets_a_note(daybook, home, keeps_mtime):
    recent = finished_days_ago(home, "recent", 2)
    assert "--all" not in plain_build(daybook, home).result.stderr
    old = finished_days_ago(home, "late", 90)
    if not keeps_mtime:
        home.logs[-1].mtime = None
    site = plain_build(daybook, home)
    assert site.days() == [recent]
    assert "--all" in site.result.stderr
    assert daybook.build(home).days() == [old, recent]
    assert "--all" not in plain_build(daybook, home).result.stderr


@pytest.mark.parametrize(
    "path",
    [
        f"days/{MAY_16}.html",
        f"days/{MAY_16}.md",
        f"data/days/{MAY_16}.json",
        "sessions/doomed.html",
        "data/sessions/doomed.json",
        f"sessions/doomed/{MAY_16}.html",
    ],
)
def test_a_deleted_page_outside_the_range_is_made_again(daybook, home, two_days, path):
    before = pages(daybook.build(home, "--transcripts"))
    (daybook.out / path).unlink()
    site = daybook.build(home, "--transcripts", "--day", MAY_17)
    assert (site.root / path).exists()
    assert pages(site) == before


# Forgetting


@pytest.mark.parametrize("builds_first", [False, True])
@pytest.mark.parametrize("flags", [(), ("--transcripts",)])
def test_a_session_that_only_the_site_holds_can_be_forgotten(daybook, home, two_days, flags, builds_first):
    also_gone = home.session("also-gone", at=f"{MAY_16}T12:00:00Z").prompt().reply(output=3)
    daybook.build(home, *flags)
    lose(daybook, two_days[0], also_gone)
    if builds_first:
        daybook.build(home, *flags)
    daybook.run("forget", home, "doo", "--out", daybook.out)
    for _ in range(2):
        site = daybook.build(home, *flags)
        assert traces(site, "quince", "doomed") == []
        assert (figures(site, MAY_16), figures(site, MAY_17)) == ((1, 1, 2, 0, 3), (1, 1, 2, 0, 7))
    assert "quince" not in daybook.run("digest", home, "--all").stdout


@pytest.mark.parametrize("named_by", ["config", "default"])
def test_forget_finds_the_site_where_a_build_would(daybook, home, two_days, monkeypatch, named_by):
    monkeypatch.chdir(daybook.folder)
    daybook.out = daybook.folder / ("elsewhere" if named_by == "config" else "daybook-site")
    daybook.build(home)
    lose(daybook, two_days[0])
    daybook.run("forget", home, "doomed", *(config(daybook, 'out = "elsewhere"') if named_by == "config" else ()))
    site = daybook.build(home)
    assert site.days() == [MAY_17]
    assert traces(site, "quince", "doomed") == []


@pytest.mark.parametrize("keeps_log", [False, True])
@pytest.mark.parametrize("bounds", [(), ("--day", MAY_17)])
def test_forget_works_on_a_site_that_lost_its_private_folder(daybook, home, two_days, bounds, keeps_log):
    home.session("same-day", at=f"{MAY_16}T12:00:00Z").prompt().reply(output=3)
    home.session("earlier", at=f"{MAY_15}T09:00:00Z").prompt().reply(output=5)
    daybook.build(home, "--transcripts")
    shutil.rmtree(daybook.out / ".daybook")
    for log in [] if keeps_log else home.logs[:2]:
        log.delete()
    daybook.run("forget", home, "doomed")
    site = daybook.build(home, "--transcripts", *bounds)
    assert traces(site, "quince", "doomed") == []
    assert {day: figures(site, day)[-1] for day in site.days()} == {MAY_15: 5, MAY_16: 3, MAY_17: 7}
    assert [day for day in site.days() if f"days/{day}.html" not in site.text("index.html")] == []


def test_forgetting_without_the_private_folder_leaves_days_that_only_the_pages_hold(daybook, home, two_days):
    only_pages = home.session("only-pages", at=f"{MAY_15}T09:00:00Z").prompt("About plums").reply(output=5)
    before = pages(daybook.build(home, "--transcripts"))
    lose(daybook, only_pages)
    shutil.rmtree(daybook.out / ".daybook")
    daybook.run("forget", home, "doomed")
    for _ in range(2):
        site = daybook.build(home, "--transcripts")
        assert traces(site, "quince", "doomed") == []
        assert {day: figures(site, day)[-1] for day in site.days()} == {MAY_15: 5, MAY_17: 7}
        for path in ("sessions/only-pages.html", f"sessions/only-pages/{MAY_15}.html"):
            assert site.files()[path] == before[path]
        assert f"days/{MAY_15}.html" in site.text("index.html")


# Secrets


@pytest.mark.parametrize("was_built", [False, True])
def test_a_page_left_by_a_failed_unredacted_build_is_not_silently_kept(daybook, home, was_built):
    secret = "ghp_" + noise("token", 36)
    session = home.session("leaky").prompt(f"Use {secret}").reply()
    if was_built:
        assert daybook.build(home, "--transcripts").containing(secret) == []
    theme = daybook.folder / "theme"
    theme.mkdir()
    (theme / "day.html").write_text("{{ no_such_value }}", "utf-8")
    failed = daybook.build(home, "--transcripts", "--no-redact", "--theme", theme, code=1)
    assert f"sessions/leaky/{MAY_17}.html" in failed.containing(secret)
    session.delete()
    for _ in range(2):
        assert f"sessions/leaky/{MAY_17}" in daybook.build(home, "--transcripts", code=1).result.stderr
    site = daybook.build(home, "--transcripts", "--clean")
    assert site.containing(secret) == []
    assert figures(site, MAY_17) == (1, 1, 2, 0, 100)


@pytest.mark.parametrize("seconds_later", [0, 60])
def test_a_secret_overwritten_in_place_leaves_the_transcript_whatever_the_mtime(daybook, home, seconds_later):
    if IS_WINDOWS and not seconds_later:
        pytest.skip("ctime is the time of creation there")
    session = home.session("leaky").prompt().bash("cat notes", "the word is marmalade").touch(f"{MAY_17}T10:00:00Z")
    assert daybook.build(home, "--transcripts").containing("marmalade")
    before = session.path.stat()
    with session.path.open("r+b") as stream:
        content = stream.read().replace(b"marmalade", b"XXXXXXXXX")
        stream.seek(0)
        stream.write(content)
    os.utime(session.path, ns=(before.st_atime_ns, before.st_mtime_ns + seconds_later * 10**9))
    site = daybook.build(home.root, "--transcripts")
    assert site.containing("marmalade") == []
    assert "the word is XXXXXXXXX" in site.text(f"sessions/leaky/{MAY_17}.html")

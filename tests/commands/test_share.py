"""`share`, and a shared file as a source."""

import json
import shutil

import pytest

import daybook as api
from tests.logs import Home
from tests.privacy.test_detours import FILTERS, by_agent, by_commit, by_cwd, by_edit, detouring, on_another_day
from tests.support import CASES, DAY, WEEK, Daybook

NEXT_DAY = "2026-05-18"


@pytest.fixture
def ada(tmp_path):
    return Daybook(tmp_path / "ada")


def shared(person, source, *args, name="ada.daybook"):
    days = [] if {"--day", "--since", "--until"} & set(args) else ["--all"]
    person.run("share", source, "-o", person.folder / name, *days, *args)
    return person.folder / name


def refs(site):
    return {day: sorted(one["ref"] for one in site.day(day)["sessions"]) for day in site.days()}


def assert_same_site(ada, daybook, source, *args):
    from_file = daybook.build(shared(ada, source, *args))
    assert from_file.days()
    assert from_file.pages() == ada.build(f"ada={source}", *args).pages()


@pytest.mark.parametrize("source", [WEEK, *sorted(CASES.iterdir())], ids=lambda path: path.name)
def test_a_site_from_a_shared_file_is_the_site_from_the_logs(ada, daybook, source):
    assert_same_site(ada, daybook, source)


def test_an_agent_may_have_any_status(home, ada, daybook):
    home.session("s1").prompt().spawn().reply().finish()
    file = shared(ada, home)
    file.write_bytes(file.read_bytes().replace(b'"completed"', b'"paused"'))
    assert daybook.build(file, "--strict").session("s1")["agents"][0]["status"] == "paused"


def test_the_same_on_real_logs(ada, daybook, corpus):
    assert_same_site(ada, daybook, corpus)


@pytest.mark.parametrize("day", [NEXT_DAY, "2026-05-19", "2026-05-20"])
def test_chains_keep_their_relatives_outside_the_range(home, ada, daybook, day):
    root = home.session("root").title("Root").prompt().reply()
    early = root.fork("early", title="Early").prompt().reply()
    middle = early.wait(days=1).fork("middle", title="Middle").prompt().reply()
    middle.fork("unused")
    root.wait(days=2).prompt().reply()
    middle.wait(days=2).prompt().reply().wait(days=1).fork("late", title="Late").prompt().reply()
    early.wait(days=1).prompt().reply().wait(days=4).prompt().reply()
    assert_same_site(ada, daybook, home.write(), "--day", day)
    assert "Late" not in (ada.folder / "ada.daybook").read_text("utf-8")


@pytest.mark.parametrize("flags", FILTERS)
@pytest.mark.parametrize("detour", [by_cwd, by_commit, by_edit, by_agent, on_another_day])
def test_nothing_of_a_detour_is_shared(home, ada, daybook, flags, detour):
    detouring(home, detour).fork("s2", title="The merger, again").prompt()
    file = shared(ada, home, "--include-prompts", "--recaps", *flags)
    assert not any(word in file.read_text("utf-8") for word in ("globex", "merger", "7654321", '"filter"'))
    site, from_logs = daybook.build(file), ada.build(f"ada={home.root}", *flags)
    assert (site.day(), site.session("s1")) == (from_logs.day(), from_logs.session("s1"))
    assert "Fix the cart" in site.text("sessions/s1.html")


def test_the_config_gives_filters_and_rules_but_no_level(home, ada, tmp_path):
    home.session("a").prompt("Count the pears").reply()
    home.session("b").title("Call Initech").prompt().reply()
    home.session("c", cwd="/srv/globex").prompt().reply()
    config = tmp_path / "config.toml"
    config.write_text(
        'transcripts = true\nno_redact = true\nexclude_project = ["globex"]\n[redact]\nwords = ["Initech"]\n'
    )
    file = tmp_path / "ada.daybook"
    assert "Level: default, with no prompts" in ada.run("share", home, "--all", "-o", file, "--config", config).stderr
    assert not any(word in file.read_text("utf-8") for word in ("pears", "Initech", "globex", "/home/dev"))
    assert "with first lines of prompts" in ada.run("share", home, "--all", "-o", file, "--include-prompts").stderr
    assert "pears" in file.read_text("utf-8")
    assert "never holds transcripts" in ada.run("share", home, "-o", file, "--transcripts", code=2).stderr


def test_the_recipients_level_rules_and_filter_apply(home, ada, daybook, tmp_path):
    home.session("a").prompt("Count the pears").reply()
    home.session("b").title("Call Initech").prompt().reply()
    home.session("c", cwd="/home/dev/globex").prompt().reply()
    config = tmp_path / "config.toml"
    config.write_text('[redact]\nwords = ["Initech"]\n')
    file = shared(ada, home, "--include-prompts", "--no-redact")
    site = daybook.build(file, "--config", config, "--exclude-project", "~/globex")
    assert refs(site) == {DAY: ["a", "b"]}
    assert [site.containing(word) for word in ("pears", "Initech", "globex", "/home/dev")] == [[]] * 4
    assert daybook.build(file, "--transcripts").containing("pears")


def test_two_peoples_hours_add_up_in_one_project(home, ada, daybook, tmp_path):
    hers = Home(tmp_path / "hers", seed="ada")
    for name, own in (("mine", home), ("hers", hers)):
        own.session(name).prompt().wait(minutes=4).reply()
    alone = daybook.build(home).day()["totals"]
    both = daybook.build(home, "--source", shared(ada, hers))
    assert both.day()["totals"]["active_seconds"] == 2 * alone["active_seconds"]
    assert {one["project"] for one in both.day()["sessions"]} == {"shop"}
    assert both.session("hers")["sources"] == ["ada"]


def test_a_newer_file_replaces_its_range_and_an_older_one_does_not(home, ada, daybook):
    home.session("first").prompt()
    home.session("second", at=f"{NEXT_DAY}T09:00:00Z", cwd="/srv/globex").prompt()
    home.session("third", at="2026-05-19T09:00:00Z").prompt()
    older = shared(ada, home, name="older.daybook")
    newer = shared(ada, home, "--since", NEXT_DAY, "--exclude-project", "globex", name="newer.daybook")
    expected = {DAY: ["first"], "2026-05-19": ["third"]}
    assert NEXT_DAY in daybook.build(f"ada={older}").days()
    assert refs(daybook.build(f"ada={newer}")) == expected
    daybook.run("rebuild-index", f"ada={older}")
    assert refs(daybook.build(f"ada={older}")) == expected
    daybook.ledger.unlink()
    assert refs(daybook.build(f"ada={newer}")) == expected
    other_order = Daybook(daybook.folder / "other")
    other_order.build(f"ada={newer}")
    assert refs(other_order.build(f"ada={older}")) == expected


def test_a_session_goes_on_from_one_file_into_the_next(home, ada, daybook):
    session = home.session("long").prompt().reply()
    home.task_file("long", "1")
    daybook.build(shared(ada, home, "--day", DAY))
    session.wait(days=1).prompt().reply()
    assert refs(daybook.build(shared(ada, home, "--day", NEXT_DAY))) == {DAY: ["long"], NEXT_DAY: ["long"]}


@pytest.mark.parametrize("name", ["ada.daybook", "ada.txt"])
def test_what_was_read_outlives_the_file_and_the_ledger(home, ada, daybook, name):
    home.session("s1").title("Hers").prompt().reply()
    file = shared(ada, home, name=name)
    before = daybook.build(file).day()
    assert "0 files written" in daybook.build(file).result.stderr
    file.unlink()
    site = daybook.build(file)
    assert f"shared_file_missing: {name}" in site.result.stderr
    assert site.day() == before
    daybook.ledger.unlink()
    assert daybook.build(file.with_suffix(".daybook")).session("s1")["sources"] == ["ada"]


def test_imported_cards_are_never_shared(home, ada, daybook, tmp_path):
    hers = Home(tmp_path / "hers", seed="ada")
    hers.session("hers").prompt()
    home.session("mine").prompt()
    file = shared(ada, hers)
    daybook.build(home, "--source", file)
    daybook.ledger.unlink()
    assert refs(daybook.build(home)) == {DAY: ["mine"]}
    mine = shared(daybook, home, "--source", file, name="mine.daybook")
    assert [json.loads(line)["session"]["id"] for line in mine.read_bytes().splitlines()[1:]] == ["mine"]
    assert "only your own" in daybook.run("share", file, "-o", mine, code=2).stderr
    assert "never written to" in daybook.run("share", home, "--source", file, "-o", file, code=2).stderr


@pytest.mark.parametrize("zone", ["UTC", "Pacific/Honolulu"])
def test_records_count_once_and_ones_own_come_first(home, ada, daybook, zone):
    home.session("s1").prompt().reply(output=7)
    file = shared(ada, home, "--tz", zone)
    copy = shutil.copy(shared(ada, home, name="utc.daybook"), ada.folder / "bob.daybook")
    site = daybook.build(file, "--source", copy)
    assert sum(site.day(day)["totals"]["tokens"]["output"] for day in site.days()) == 7
    site = daybook.build(home, "--source", file)
    assert (site.days(), site.day()["totals"]["tokens"]["output"]) == ([DAY], 7)
    assert not site.session("s1").get("sources")


def test_a_log_that_comes_later_takes_its_records_from_another_sessions_card(home, ada, daybook, tmp_path):
    original = home.session("original").prompt().reply(output=7)
    original.fork("copy", style="copy")
    hers, mine = tmp_path / "hers", tmp_path / "mine"
    next(shutil.copytree(home.write(), hers).rglob("original.jsonl")).unlink()
    file = shared(ada, hers)
    (mine / "projects").mkdir(parents=True)
    assert refs(daybook.build(mine, "--source", file)) == {DAY: ["copy"]}
    next(shutil.copytree(home.root, mine, dirs_exist_ok=True).rglob("copy.jsonl")).unlink()
    assert refs(daybook.build(mine, "--source", file)) == {DAY: ["original"]}


def test_days_are_the_sharers_own(home, ada, daybook):
    home.session("s1", at=f"{DAY}T22:00:00Z").prompt().reply()
    site = daybook.build(shared(ada, home, "--tz", "Asia/Tokyo"), "--tz", "America/Los_Angeles")
    assert refs(site) == {NEXT_DAY: ["s1"]}
    assert "17 May 15:00" in site.text(f"days/{NEXT_DAY}.html")


def test_a_forgotten_session_stays_forgotten(home, ada, daybook):
    home.session("s1").title("Pears").prompt().reply().fork("s2", title="Plums").prompt()
    file = shared(ada, home)
    daybook.build(file)
    daybook.run("forget", file, "s1", "--out", daybook.out)
    site = daybook.build(shared(ada, home))
    assert (refs(site), site.containing("Pears")) == ({DAY: ["s2"]}, [])


def test_commands_on_a_shared_session(home, ada, daybook, monkeypatch):
    home.session("s1").title("Pears").prompt().task_create("Count them")
    file = shared(ada, home)
    mine = Home(daybook.folder / "usual", seed="mine")
    mine.session("mine").prompt()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(mine.write()))
    assert [row["id"] for row in daybook.json("list", file, "--all")] == ["s1"]
    assert "Count them" in daybook.run("tasks", file, "s1").stdout
    assert daybook.json("tasks", file, "--orphans") == []
    assert "shared file" in daybook.run("resume", file, "s1", "--print", code=1).stderr
    assert "whose log still exists" in daybook.run("replay", file, "s1", code=1).stderr
    assert "nothing was cut" in daybook.run("rebuild-index", file, "s1").stderr
    daybook.run("export", file, "--session", "s1", "--transcripts", "-o", daybook.folder / "one.html")
    assert "Pears" in (daybook.folder / "one.html").read_text("utf-8")
    (event,) = api.collect(file, all=True, ledger=daybook.ledger).events
    assert (event.ref, event.title) == ("s1", "Pears")
    assert not api.session_has_tasks("s1", file)

"""Weeks and months add up to their days, and say what they are compared with."""

import json

import pytest

from daybook.site import cards
from tests.logs import Home
from tests.support import Daybook

DAYS = ["2025-12-22", "2025-12-26", "2025-12-29", "2025-12-31", "2026-01-02", "2026-01-05"]


def data(site, name):
    return json.loads(site.text(f"data/{'weeks' if 'W' in name else 'months'}/{name}.json"))


def assert_adds_up(site, name, dates):
    period, days = data(site, name), [site.day(date)["totals"] for date in dates]
    assert [day["date"] for day in period["days"]] == dates
    assert period["totals"]["tokens"] == {kind: sum(day["tokens"][kind] for day in days) for kind in days[0]["tokens"]}
    assert period["totals"]["prompts"] == sum(day["prompts"] for day in days)
    cost = sum(day["cost_usd"] for day in days)
    assert cost > 0
    assert period["totals"]["cost_usd"] == pytest.approx(cost, abs=1e-5)
    assert sum(one["cost_usd"] or 0 for one in period["projects"]) == pytest.approx(cost, abs=1e-5)


@pytest.fixture
def new_year(home):
    for day in DAYS:
        home.session(f"shop-{day}", cwd="/srv/shop", at=f"{day}T09:00:00Z").prompt().commit(f"Ship on {day}").reply()
        home.session(f"blog-{day}", cwd="/srv/blog", at=f"{day}T11:00:00Z").prompt().reply()
    return home


@pytest.mark.parametrize(("flags", "sessions"), [([], 6), (["--exclude-project", "blog"], 3)])
def test_periods_add_up_to_their_days_across_a_years_end(daybook, new_year, flags, sessions):
    site = daybook.build(new_year, *flags)
    for name, dates in {"2025-W52": DAYS[:2], "2026-W01": DAYS[2:5], "2025-12": DAYS[:4], "2026-01": DAYS[4:]}.items():
        assert_adds_up(site, name, dates)
    assert data(site, "2026-W01")["totals"]["sessions"] == sessions
    assert bool(site.containing("blog")) == (not flags)


def test_building_day_by_day_gives_the_same_periods(daybook, new_year, tmp_path):
    for day in [*DAYS[1:], DAYS[0]]:
        grown = daybook.build(new_year, "--day", day).files()
    (tmp_path / "once").mkdir()
    whole = Daybook(tmp_path / "once").build(new_year).files()
    paths = [path for path in whole if "weeks/" in path or "months/" in path]
    assert len(paths) == 15
    assert [path for path in paths if grown[path] != whole[path]] == []


def test_a_week_is_compared_with_the_one_before_like_for_like(daybook, new_year):
    site = daybook.build(new_year)
    assert "nothing to compare" in site.text("weeks/2025-W52.md")
    assert "| Change |" in site.text("weeks/2026-W01.md")
    assert "<b>+50%</b> from 4<" in site.text("weeks/2026-W01.html")


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored.replace(b'"shop"', b'"chop"'),
        lambda stored: stored.replace(b"[", b"{"),
        lambda stored: b'["%s"' % (b"0" * 20) + stored[23:].replace(b'"shop"', b'"chop"'),
    ],
    ids=["edited", "no JSON", "of another version"],
)
def test_a_week_is_drawn_from_cards_where_a_days_slices_cannot_be_trusted(daybook, new_year, tmp_path, damage):
    slices = daybook.build(new_year, "--until", "2025-12-31").root / ".daybook/slices/2025-12-29.jsonl"
    slices.write_bytes(damage(slices.read_bytes()))
    cards._of_day.cache_clear()
    week = data(daybook.build(new_year), "2026-W01")
    assert {one["project"]: one["sessions"] for one in week["projects"]} == {"shop": 3, "blog": 3}


def test_a_finished_week_is_whole_although_its_last_days_were_idle(daybook, new_year):
    site = daybook.build(new_year)
    week = data(site, "2026-W02")
    assert (week["records_end"], week["previous"]["until"], week["previous"]["totals"]["sessions"]) == (
        None,
        "2026-01-04",
        6,
    )
    assert "incomplete" not in site.text("weeks/2026-W02.html")


def test_a_running_week_is_compared_with_the_same_days_until_a_build_after_its_end(daybook, new_year, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("daybook.site.plan.now_ms", lambda: 1_767_700_000_000)  # Tuesday 6 January
        site = daybook.build(new_year)
    unfinished = data(site, "2026-W02")["previous"]
    assert (unfinished["until"], unfinished["totals"]["sessions"]) == ("2025-12-29", 2)
    assert "the same days of the week before" in site.text("weeks/2026-W02.html")
    assert data(daybook.build(new_year), "2026-W02")["records_end"] is None


def test_a_week_that_a_range_cuts_is_partial(daybook, new_year):
    assert data(daybook.build(new_year, "--until", "2025-12-31"), "2026-W01")["records_end"] == "2025-12-31"


def test_a_week_that_a_shared_file_cuts_is_partial(daybook, new_year, tmp_path):
    file = tmp_path / "ada.daybook"
    daybook.run("share", new_year, "--since", "2025-12-01", "--until", "2025-12-31", "-o", file)
    (tmp_path / "lead").mkdir()
    site = Daybook(tmp_path / "lead").build(file)
    assert [data(site, name)["records_end"] for name in ("2025-W52", "2026-W01", "2025-12")] == [
        None,
        "2025-12-31",
        None,
    ]


def test_a_week_that_the_site_has_in_part_gives_no_percentage(daybook, new_year):
    page = daybook.build(new_year, "--since", "2025-12-26").text("weeks/2026-W01.md")
    assert "on record only from Fri 26 Dec" in page
    assert "| Before |" in page
    assert "%" not in page.partition("## Where the cost went")[0]  # What follows has shares of the cost.


def test_what_is_open_goes_by_each_sessions_last_card(daybook, home):
    for name in ("done", "left"):
        session = home.session(name, at="2026-05-11T09:00:00Z").prompt().task_create(f"Task {name}").reply()
        session.at("2026-05-13T09:00:00Z").prompt().task_update("1", "completed" if name == "done" else "in_progress")
        session.reply()
    (project,) = data(daybook.build(home), "2026-W20")["projects"]
    assert [(one["session"], one["date"], one["names"]) for one in project["open"]] == [
        ("left", "2026-05-13", ["Task left"])
    ]
    assert [one["subject"] for one in project["work"]["tasks_completed"]] == ["Task done"]


def test_days_sessions_and_periods_link_to_each_other(daybook, new_year):
    site = daybook.build(new_year)
    for kind in ("html", "md"):
        day, week = site.text(f"days/2026-01-02.{kind}"), site.text(f"weeks/2026-W01.{kind}")
        assert all(f"../{to}.{kind}" in day for to in ("weeks/2026-W01", "months/2026-01", "projects/shop"))
        targets = ("days/2025-12-31", "weeks/2025-W52", "weeks/2026-W02", "months/2025-12", "projects/shop")
        assert all(f"../{to}.{kind}" in week for to in targets)
    assert "../projects/shop.html" in site.text("sessions/shop-2026-01-02.html")


def test_two_people_get_a_table_and_their_hours_add_up(daybook, tmp_path):
    homes = {name: Home(tmp_path / name, seed=name) for name in ("ada", "sam")}
    for name, home in homes.items():
        home.session(name, at="2026-05-17T09:00:00Z").prompt().at("2026-05-17T09:04:00Z").reply()
    site = daybook.build(f"ada={homes['ada'].write()}", "--source", f"sam={homes['sam'].write()}")
    week = data(site, "2026-W20")
    assert [one["source"] for one in week["people"]] == ["ada", "sam"]
    assert week["totals"]["active_seconds"] == 480
    for page in ("days/2026-05-17", "weeks/2026-W20"):
        assert "| Person |" in site.text(f"{page}.md")
        assert ">Person</th>" in site.text(f"{page}.html")


def test_a_weeks_digest_opens_with_the_review_and_a_summary_stops_there(daybook, new_year):
    whole = daybook.run("digest", new_year, "--week", "2026-W01").stdout
    summary = daybook.run("digest", new_year, "--week", "2026-W01", "--summary").stdout
    assert whole.startswith(summary.rpartition("\n---\n")[0])
    assert "+50%" in summary
    assert "` Ship on 2025-12-31 (31 Dec)\n" in summary
    assert "Ship on 2025-12-26" not in whole
    assert "## Friday 2 January 2026" in whole
    assert "Friday 2 January" not in summary


def test_an_exported_summary_has_no_days_and_no_conversation(daybook, new_year, tmp_path):
    file = tmp_path / "out.html"
    daybook.run("export", new_year, "-o", file, "--month", "2026-01", "--summary", "--transcripts")
    page = file.read_text("utf-8")
    assert "Ship on 2026-01-05" in page
    assert 'id="day-' not in page
    assert 'class="conversation"' not in page
    assert "--session" in daybook.run("export", new_year, "-o", file, "--session", "shop", "--summary", code=2).stderr


@pytest.mark.parametrize("days", [["--week", "2024-W10"], ["--since", "2030-01-01"], ["--until", "2020-01-01"]])
def test_a_summary_of_nothing_says_so(daybook, new_year, days):
    assert "No activity in this range." in daybook.run("digest", new_year, *days, "--summary").stdout


def test_a_record_that_is_no_message_on_another_branch_keeps_a_week_as_long_as_its_day(daybook, home):
    session = home.session("s", at="2026-05-17T09:00:00Z").prompt()
    session.at("2026-05-17T09:04:00Z").system("away_summary", gitBranch="other")
    session.at("2026-05-17T09:08:00Z").reply()
    site = daybook.build(home)
    project = json.loads(site.text("data/projects/shop.json"))
    assert site.day()["totals"]["active_seconds"] == 480
    assert data(site, "2026-W20")["totals"]["active_seconds"] == project["totals"]["active_seconds"] == 480
    assert [branch["branch"] for branch in project["branches"]] == ["main"]

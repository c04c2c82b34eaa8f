"""A long project's earlier months have pages of their own, and its figures stay whole."""

import json

import pytest

from daybook.site.pages import summary_jobs


@pytest.fixture
def months(home):
    first = (
        home.session("first", at="2026-01-30T09:00:00Z", branch="cart").prompt().edit("cart.py").commit("Add a cart")
    )
    first.pr_link(7).wait(days=2).prompt().edit("cart.py")
    for number, day in enumerate(["02-10", "03-31", "04-01", "05-17"]):
        home.session(f"s{number}", at=f"2026-{day}T09:00:00Z").prompt().edit("cart.py").reply(output=number)
    return home


def project(site, name="shop"):
    return json.loads(site.text(f"data/projects/{name}.json"))


def test_archiving_months_changes_no_figure(daybook, months, monkeypatch):
    whole = project(daybook.build(months))
    monkeypatch.setattr(summary_jobs, "LONG_HISTORY_DAYS", 3)
    site = daybook.build(months, "--clean")
    split = project(site)
    assert split["earlier_months"] == ["2026-03", "2026-02", "2026-01"]
    for key in ("totals", "days", "weeks", "folders"):
        assert split[key] == whole[key]
    for key, listed in (("branches", "refs"), ("files", "sessions")):
        rows = [[{**row, listed: 0, "earlier_months": 0} for row in one[key]] for one in (split, whole)]
        assert rows[0] == rows[1]
    pages = [split, *(project(site, f"shop.{month}") for month in split["earlier_months"])]
    assert {one["ref"] for page in pages for one in page["sessions"]} == {one["ref"] for one in whole["sessions"]}
    assert "cart.py</code> <small>5 sessions" in site.text("projects/shop.html")
    assert "projects/shop.2026-01.html" in site.text("projects/shop.html")
    assert "projects/shop.2026-01.md" in site.text("projects/shop.md")


def test_a_site_that_grows_long_equals_one_built_at_once(daybook, months, monkeypatch):
    monkeypatch.setattr(summary_jobs, "LONG_HISTORY_DAYS", 3)
    at_once = daybook.build(months).files()
    daybook.build(months, "--clean", "--until", "2026-02-28")
    daybook.build(months, "--until", "2026-04-30")
    rollup = daybook.out / ".daybook/rollups/shop.2026-01.jsonl"
    damaged = b"x" * rollup.stat().st_size
    rollup.write_bytes(damaged)
    assert daybook.build(months).files() == {**at_once, ".daybook/rollups/shop.2026-01.jsonl": damaged}

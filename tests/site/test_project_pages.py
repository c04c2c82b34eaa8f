"""A project's page: its figures, branches, files and tasks, and the names that it had before."""

import json

import pytest

from daybook.site.pages import summaries
from tests.support import Daybook

PULL = "https://github.com/example/shop/pull/7"


def project(site, slug="shop"):
    return json.loads(site.text(f"data/projects/{slug}.json"))


@pytest.fixture
def logs(home):
    """Two sessions around a year's end. The first makes a detour."""
    first = home.session("first", cwd="/srv/shop", at="2025-12-31T09:00:00Z").title("Mend the cart").prompt()
    first.edit("cart.py").set(gitBranch="coupons").prompt().reply(output=4000).commit("Add coupons")
    first.bash("gh pr create --title Coupons", PULL)
    first.set(cwd="/srv/globex", gitBranch="merger").prompt().reply(output=70000).edit("merger.py")
    second = home.session("second", cwd="/srv/shop-worktrees/1", branch="coupons", at="2026-01-05T09:00:00Z")
    second.title("Test coupons").prompt().edit("cart.py", "a", "b\nc").edit("tax.py")
    return home


@pytest.mark.parametrize("flags", [(), ("--exclude-project", "globex"), ("--project", "globex")])
def test_projects_add_up_to_the_days(daybook, logs, flags):
    site = daybook.build(logs, *flags)
    days = [site.day(date)["totals"] for date in site.days()]
    projects = [json.loads(path.read_bytes()) for path in site.root.glob("data/projects/*.json")]
    assert len(projects) == (1 if flags else 2)
    for key in ("totals", "weeks", "branches", "folders", "sessions"):
        rows = [row for one in projects for row in ([one[key]] if key == "totals" else one[key])]
        assert sum(row["cost_usd"] for row in rows) == pytest.approx(sum(day["cost_usd"] for day in days), abs=1e-5)
        for kind in ("input", "output", "cache_write", "cache_read"):
            assert sum(row["tokens"][kind] for row in rows) == sum(day["tokens"][kind] for day in days) > 0


def test_a_branch_has_its_pull_request_and_its_own_figures(daybook, logs):
    site = daybook.build(logs)
    coupons, main = project(site)["branches"]
    assert (coupons["branch"], coupons["refs"], coupons["commits"]) == ("coupons", ["second", "first"], 1)
    assert [pull["url"] for pull in coupons["pull_requests"]] == [PULL]
    assert (coupons["tokens"]["output"], main["tokens"]["output"], main["pull_requests"]) == (4400, 100, [])
    assert {"projects/shop.html", "projects/shop.md"} <= set(site.containing(PULL))
    assert [week["week"] for week in project(site)["weeks"]] == ["2026-W01", "2026-W02"]


def test_a_file_has_its_sessions_from_every_worktree(daybook, logs):
    site = daybook.build(logs)
    assert project(site)["files"] == [
        {"path": "cart.py", "added": 3, "removed": 2, "sessions": ["second", "first"]},
        {"path": "tax.py", "added": 1, "removed": 1, "sessions": ["second"]},
    ]
    assert "- `cart.py` (+3 −2): `second`, `first`\n" in site.text("projects/shop.md")
    assert [row["folder"] for row in project(site)["folders"]] == ["/srv/shop", "/srv/shop-worktrees/1"]


def test_any_file_can_be_found_with_all_its_sessions(daybook, home, visit):
    for number in range(12):
        session = home.session(f"s{number}").prompt().edit("rare.py")
        for name in range(15):
            session.edit(f"busy{name}.py", "a", "b\nc")
    tab = visit(daybook.build(home).root / "projects/shop.html")
    rare = tab.page.get_by_text("rare.py")
    assert not rare.is_visible()
    tab.page.get_by_label("Find a file").fill("RARE")
    rare.click()
    assert tab.page.locator(".touched > li:visible").count() == 1
    links = tab.page.locator(".touched a:visible").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    assert sorted(links) == sorted(f"../sessions/s{number}.html?project=shop" for number in range(12))
    assert tab.errors == []


@pytest.mark.parametrize("later_folder", ["/srv/shop", "/srv/notes"])
def test_open_tasks_go_by_a_sessions_last_card(daybook, home, later_folder):
    session = home.session("s1", cwd="/srv/shop").prompt().task_create("Weigh parcels")
    assert project(daybook.build(home))["open_tasks"] == [
        {"ref": "s1", "date": "2026-05-17", "count": 1, "in_progress": False, "names": ["Weigh parcels"]}
    ]
    assert "- [ ] Weigh parcels\n" in daybook.build(home).text("projects/shop.md")
    session.wait(days=1).set(cwd=later_folder).prompt().task_update(1, "completed")
    assert project(daybook.build(home))["open_tasks"] == []


def test_several_people_get_a_table(daybook, home, tmp_path):
    other = type(home)(tmp_path / "other", seed="bo")
    for own in (home, other):
        own.session(cwd="/srv/shop").prompt().wait(59).reply()
    assert project(daybook.build(home))["people"] == []
    site = daybook.build(f"ada={home.write()}", "--source", f"bo={other.write()}")
    assert [(row["source"], row["active_seconds"]) for row in project(site)["people"]] == [("ada", 60), ("bo", 60)]
    assert project(site)["totals"]["active_seconds"] == 120
    assert "By person" in site.text("projects/shop.html")


def test_a_merge_that_names_no_address_is_listed_only_where_its_pull_request_was_opened(daybook, home):
    home.session("opens", cwd="/srv/shop", branch="coupons").prompt().bash("gh pr create --title Coupons", PULL)
    merges = home.session("merges", cwd="/srv/shop", branch="main").wait(days=1).prompt()
    merges.bash("gh pr merge 7 -R example/shop", "")
    listed = {
        one["branch"]: ([(pull["number"], pull["state"]) for pull in one["pull_requests"]], one["linked_pull_requests"])
        for one in project(daybook.build(home))["branches"]
    }
    assert listed == {"coupons": ([(7, "merged")], []), "main": ([], [])}


def test_a_former_slug_leads_to_the_new_one(daybook, home, visit):
    home.session(cwd="/srv/a/api").prompt()
    assert project(daybook.build(home), "api")["project"] == "api"
    home.session(cwd="/srv/b/api").wait(days=1).prompt()
    site = daybook.build(home)
    assert "[a/api](../projects/a-api.md)" in site.text("projects/api.md")
    assert sorted(path.stem for path in site.root.glob("data/projects/*")) == ["a-api", "b-api"]
    tab = visit(site.root / "projects/api.html", java_script_enabled=False)
    tab.page.wait_for_url("**/projects/a-api.html")
    assert tab.errors == []


def test_an_alias_leaves_no_trace_of_the_old_name(daybook, logs, tmp_path):
    assert "projects/globex.html" in daybook.build(logs).files()
    (config := tmp_path / "config.toml").write_text('[aliases]\nglobex = "Client"\n')
    site = daybook.build(logs, "--config", config)
    assert project(site, "client")["totals"]["tokens"]["output"] == 70100
    assert [path for path in site.files() if "globex" in path] == site.containing("globex") == []


def test_day_by_day_equals_at_once(daybook, logs, tmp_path):
    for date in ("2025-12-31", "2026-01-05"):
        grown = daybook.build(logs, "--day", date)
    (tmp_path / "once").mkdir()
    assert grown.files() == Daybook(tmp_path / "once").build(logs).files()


def test_of_a_days_projects_only_the_one_with_new_work_is_drawn_again(daybook, home, monkeypatch, tmp_path):
    shop = home.session("shop", cwd="/srv/shop").prompt().reply()
    home.session("blog", cwd="/srv/blog").prompt().reply()
    daybook.build(home)
    drawn, draw = [], summaries.draw_project

    def noting(settings, folder, job):
        drawn.append(job.name)
        return draw(settings, folder, job)

    monkeypatch.setattr(summaries, "draw_project", noting)
    shop.title("Mend the cart")  # This changes none of the project's figures.
    site = daybook.build(home)
    assert drawn == ["shop"]
    assert "Mend the cart" in site.text("projects/shop.md")
    assert site.pages() == Daybook(tmp_path / "afresh").build(home).pages()

"""A day page says what happened, says it once, and leads to the sessions."""

import pytest
from playwright.sync_api import expect

from tests.support import DAY

SHOWN = "parts => parts.filter(part => part.checkVisibility()).length"


def day_page(daybook, home, visit, *flags, **options):
    return visit(daybook.build(home, *flags).root / f"days/{DAY}.html", **options).page


def test_a_session_with_no_title_is_named_by_its_work_on_every_page(daybook, home, visit, tmp_path):
    home.session("s1").prompt().commit("Round the total").fork("s2").prompt().commit("Add tax")
    site = daybook.build(home, "--recaps")
    daybook.run("export", home, "--session", "s1", "-o", tmp_path / "one.html")
    for path in (site.root / f"days/{DAY}.html", site.page("s1"), tmp_path / "one.html"):
        assert "claude-code session" not in path.read_text("utf-8")
    assert visit(site.page("s1")).page.title().startswith("Round the total")


def test_commits_tasks_files_and_bars_lead_to_their_own_session(daybook, home, visit):
    for name in ("s1", "s2"):
        session = home.session(name).title(f"Title {name}").prompt().edit(f"{name}.py").commit(f"Commit {name}")
        session.todo_write({f"Task {name}": "completed"})
    page = day_page(daybook, home, visit)
    for name in ("s1", "s2"):
        for text in (f"Commit {name}", f"Task {name}", f"{name}.py"):
            assert page.locator(".work a", has_text=text).get_attribute("href") == f"../sessions/{name}.html"
    page.locator(".lane a", has_text="Title s2").click()
    expect(page.locator("h1")).to_have_text("Title s2")


def test_every_link_within_an_export_has_its_target(daybook, home, visit, tmp_path):
    home.session().prompt().edit().commit().prompt().api_error()
    home.session().wait(days=1).prompt().commit("Later")
    daybook.run("export", home, "--all", "-o", tmp_path / "all.html")
    page = visit(tmp_path / "all.html").page
    assert page.locator(".work a[href^='#card-']").count() == 3
    assert page.locator(".what a[href^='#day-']").all_inner_texts() == ["Later", "Fix the bug"]
    lost = "links => links.map(a => a.getAttribute('href')).filter(href => !document.getElementById(href.slice(1)))"
    assert page.locator("a[href^='#']").evaluate_all(lost) == []


def test_a_chain_and_a_completed_task_are_there_once(daybook, home, visit):
    first = home.session("s1").title("Cart").prompt().todo_write({"Read it": "completed", "Mend it": "pending"})
    first.fork("s2").prompt().reply()
    first.fork("s3").wait(days=1).prompt().reply()
    site = daybook.build(home)
    page = visit(site.root / f"days/{DAY}.html").page
    assert (page.locator(".chain").count(), page.locator(".chain .link").count()) == (1, 2)
    assert page.locator("main").text_content().count("Read it") == 1
    assert "1 of 2 done" in page.locator(".tasks").inner_text()
    assert visit(site.page("s1")).page.locator("main").text_content().count("Read it") == 1


def test_needs_a_look_is_worst_first_and_leaves_a_chosen_mode_out(daybook, home, visit):
    for _ in range(3):
        home.session().permission_mode("bypassPermissions").prompt().reply()
    home.session().prompt().deny(kind="user-rejected").reply()
    home.session().prompt().bash("pytest", "1 failed in 0.1s", error=True).reply()
    home.session(branch="other").prompt().bash("pytest", "3 passed in 0.1s").reply()
    home.session().prompt().reply().prompt().api_error()
    page = day_page(daybook, home, visit)
    assert page.locator(".concerns .chip").all_inner_texts() == ["Error", "Tests"]
    assert page.locator(".card .chip.yolo").count() == 3
    assert page.locator(".card .left-open li").count() == 2
    assert page.locator(".card .passed").count() == 1
    assert page.locator(".friction").count() == 0  # One failed call is nothing unusual.


def test_a_recap_is_shown_and_announced_only_when_asked_for(daybook, home, visit):
    home.session().prompt().reply().system("away_summary", content="The cart rounds by line.")
    assert "recap" not in day_page(daybook, home, visit).locator("body").inner_html().lower()
    page = day_page(daybook, home, visit, "--recaps")
    assert page.locator(".card .recap").inner_text() == "The cart rounds by line."
    assert "No prompt or reply is included. Recaps and plan headings" in page.locator("footer").inner_text()


def test_figures_follow_the_chosen_project_through_next_back_and_reload(daybook, home, visit):
    for days in (0, 1):
        home.session(cwd="/srv/shop", model="claude-haiku-4-5").wait(days=days).prompt().reply()
    for days in (0, 1, 2):
        home.session(cwd="/srv/till").wait(days=days).prompt().reply().prompt().api_error()
    page = day_page(daybook, home, visit)
    assert page.locator(".spend:visible tbody tr").count() == 2
    page.get_by_role("button", name="shop").click()
    for step in (page.reload, page.locator("[rel=next]").click, page.go_back, page.go_forward):
        step()
        expect(page.locator("[aria-pressed=true]")).to_have_text("shop")
        assert page.locator(".headline:visible dd").all_inner_texts()[1:3] == ["1", "1"]
        assert page.locator(".spend:visible .facts > :first-child").all_inner_texts() == ["Model: claude-haiku-4-5"]
        assert page.locator(".friction:visible, .concerns:visible").count() == 0
    page.locator("[rel=next]").click()
    expect(page.locator(".absent")).to_be_visible()
    assert page.locator(".card:visible").count() == 1
    page.locator("[rel=prev]").click()
    expect(page.locator("[aria-pressed=true]")).to_have_text("shop")


def test_trouble_comes_before_a_fold_or_is_named_on_it(daybook, home, visit):
    session = home.session("s1").prompt()
    *agents, last = [session.spawn(f"Part {n}", f"Do {n}") for n in range(20)]
    for agent in agents:
        agent.reply().finish()
    last.reply().fail()
    for _ in range(25):
        session.deny()
    page = visit(daybook.build(home).page("s1")).page
    assert page.locator(".node").first.inner_text().startswith("Part 19 failed")
    assert page.locator(".swimlane summary").inner_text() == "8 more lanes, with 1 that did not finish"
    assert page.locator(".rail summary").inner_text() == "5 more decisions, 5 of them denied or refused"


@pytest.mark.parametrize("script", [True, False])
def test_print_opens_every_fold(daybook, home, visit, script):
    home.session().prompt().edit("a.py").edit("b.py")
    page = day_page(daybook, home, visit, java_script_enabled=script)
    assert page.locator(".files li").evaluate_all(SHOWN) == 0
    if script:
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
    else:
        page.emulate_media(media="print")
    assert page.locator(".files li").evaluate_all(SHOWN) == 2


def test_controls_fit_a_thumb_and_the_first_tab_skips_the_masthead(week, visit):
    page = visit(week.root / "days/2026-05-14.html", viewport={"width": 320, "height": 700}).page
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    for selector, least in {"button, input, summary, .pager a": 43.5, ".work a, .concerns a, .card-head a": 24}.items():
        heights = [box["height"] for one in page.locator(selector).all() if (box := one.bounding_box())]
        assert min(heights) >= least, selector
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    assert page.locator(":focus").get_attribute("rel") == "prev"


def test_an_axis_over_several_days_has_dates(daybook, home, visit):
    session = home.session("s1", at="2026-05-14T20:00:00Z").prompt()
    for agent in [session.spawn(f"Part {n}", f"Do {n}") for n in range(2)]:
        agent.reply().wait(hours=9).reply().finish()
    labels = visit(daybook.build(home).page("s1")).page.locator(".swimlane .ticks text").all_text_contents()
    assert (labels[0], labels[2], labels[-1]) == ("14 May 20:00", "15 May", "15 May 06:00")


def test_the_session_page_draws_its_context_and_names_what_it_used(daybook, home, visit):
    session = home.session("s1").command("review").prompt().tool("Skill", {"skill": "changelog"})
    session.tool("mcp__issues__get").wait(minutes=3).commit().compact().wait(minutes=3).prompt().reply().reply()
    page = visit(daybook.build(home).page("s1")).page
    assert page.locator(".context .marks > span").all_inner_texts() == ["Active", "Prompts", "Commits", "Compactions"]
    first, *_, last = (dot.bounding_box()["x"] for dot in page.locator(".context .prompts circle").all())
    assert first < page.locator(".context .commits circle").bounding_box()["x"] < last
    used = dict(zip(*(page.locator(f".usage {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True))
    assert [used[name] for name in ("Skills", "Slash commands", "MCP servers")] == [
        "changelog 1",
        "/review 1",
        "issues 1",
    ]


def test_a_mark_on_the_context_chart_leads_to_its_turn_if_there_is_a_transcript(daybook, home, visit):
    session = home.session("s1").prompt("Read the cart").reply().reply().wait(minutes=3)
    session.prompt("Round the total").reply().wait(minutes=3).commit().wait(minutes=3).prompt("Thanks").reply()
    assert visit(daybook.build(home).page("s1")).page.locator(".context a").count() == 0
    page = visit(daybook.build(home, "--transcripts").page("s1")).page
    for row, prompt in (("prompts", "Read the cart"), ("commits", "Round the total")):
        page.locator(f".context .{row} a").first.click()
        expect(page.locator(".prompt:target")).to_contain_text(prompt)
        page.go_back()


def test_a_chain_across_projects_stays_in_view_whichever_is_chosen(daybook, home, visit):
    first = home.session("s1", cwd="/srv/shop").title("Cart").prompt().reply()
    first.fork("s2", cwd="/srv/till").title("Receipt").prompt().reply()
    page = day_page(daybook, home, visit)
    names = {"shop": ("Cart", "s2"), "till": ("Receipt", "s1")}
    for project in ("till", "shop", "till"):
        page.get_by_role("button", name=project).click()
        own, other = names[project]
        expect(page.locator(".chain:visible [aria-current] .name")).to_have_text(own)
        assert page.locator(".chain [aria-current] .note").inner_text() == "this session"
        assert page.locator(".chain a").get_attribute("href") == f"../sessions/{other}.html?project={project}"
    page.get_by_role("button", name="All projects").click()
    assert page.locator(".chain:visible").count() == 1


def test_print_gives_the_opened_lists_the_whole_width(daybook, home, visit):
    home.session().prompt().edit("a.py").prompt().api_error()
    page = day_page(daybook, home, visit, viewport={"width": 900, "height": 700})
    page.emulate_media(media="print")
    assert (
        page.locator(".columns > section").first.bounding_box()["width"] == page.locator(".day").bounding_box()["width"]
    )


def test_needs_a_look_is_beside_done_or_on_a_phone_above_it(daybook, home, visit):
    home.session().prompt().edit().commit().prompt().api_error()
    page = day_page(daybook, home, visit)

    def corners(width):
        page.set_viewport_size({"width": width, "height": 800})
        return [page.get_by_role("heading", name=name, exact=True).bounding_box() for name in ("Done", "Needs a look")]

    done, look = corners(1200)
    assert done["y"] == look["y"]
    assert done["x"] < look["x"]
    done, look = corners(360)
    assert look["y"] < done["y"]


def test_untitled_sessions_of_the_same_minute_are_told_apart(daybook, home, visit):
    for name, minutes in (("s1", 0), ("s2", 0), ("s3", 30)):
        home.session(name).wait(minutes=minutes).prompt().commit(f"Commit {name}")
    names = day_page(daybook, home, visit).locator(".done .by").all_inner_texts()
    assert sorted(name.partition(" at ")[0] for name in names) == ["Session", "Session s1", "Session s2"]

"""What a reader sees in a browser: trees, swimlanes, badges, chains and tasks."""

from tests.support import CASES, DAY


def only_session(site):
    (page,) = site.root.glob("sessions/*.html")
    return page


def test_one_spawn_shows_its_agent_on_the_session_page_and_the_card(daybook, home, visit):
    home.session().prompt("Look").spawn("Find the callers", "Find them", type="Explore").reply("Two").finish("Two")
    site = daybook.build(home)
    for path in (only_session(site), site.root / f"days/{DAY}.html"):
        node = visit(path).page.locator(".node")
        assert node.is_visible()
        assert node.inner_text().split("\n")[0] == "Find the callers completed"
        assert all(part in node.inner_text() for part in ("Explore", "claude-sonnet-4-6", "$0.02"))


def test_a_grandchild_is_indented_under_its_parent(daybook, visit):
    page = visit(only_session(daybook.build(CASES / "grandchild"))).page
    child, grandchild = page.locator(".node").all()
    assert page.locator(".tree .tree .node").inner_text() == grandchild.inner_text()
    assert grandchild.bounding_box()["x"] > child.bounding_box()["x"]


def test_a_workflow_has_a_lane_for_each_agent_on_a_real_time_axis(daybook, home, visit):
    session = home.session().prompt("Review")
    run = session.workflow("review", ["Map", "Merge"])
    for label in ("orders", "stock", "tax", "mail"):
        run.agent(label, "Map").wait(minutes=2).reply("Fine").finish("Fine")
    session.wait(minutes=20)
    run.agent("merge", "Merge").wait(minutes=4).reply("Done").finish("Done")
    run.finish()
    page = visit(only_session(daybook.build(home))).page
    assert page.locator(".swimlane .phase").all_inner_texts() == ["Map", "Merge"]
    bars = [bar.bounding_box() for bar in page.locator(".swimlane rect").all()]
    assert len(bars) == 5
    assert bars[4]["x"] > max(bar["x"] + bar["width"] for bar in bars[:4])
    assert 1.8 < bars[4]["width"] / bars[0]["width"] < 2.2
    assert page.locator(".swimlane").bounding_box()["y"] < page.locator(".node").first.bounding_box()["y"]


def test_a_failure_and_its_retry_are_named_and_not_only_coloured(week, visit):
    lanes = visit(week.page("a72cb1dc")).page.locator(".swimlane li.lane", has_text="Audit the map")
    assert [lane.locator(".chip").inner_text() for lane in lanes.all()] == ["failed", "retry"]


def test_yolo_is_red(daybook, visit):
    chip = visit(only_session(daybook.build(CASES / "yolo"))).page.locator(".chip.yolo").first
    assert chip.inner_text() == "no permission checks"
    assert chip.evaluate("chip => getComputedStyle(chip).backgroundColor") == "rgb(192, 39, 28)"


def test_a_denial_is_on_the_rail_and_links_to_its_place_in_the_transcript(daybook, home, visit):
    home.session().prompt("Push").deny("Bash", {"command": "git push"}, kind="permission-rule").reply("Stopped")
    page = visit(only_session(daybook.build(home, "--transcripts"))).page
    assert page.locator(".rail li .facts").inner_text().strip() == "by a rule"
    page.locator(".rail a").click()
    assert "git push" in page.locator(".step:target .source").inner_text()


def test_pending_agents_have_a_badge(daybook, home, visit):
    home.session().prompt("Go").reply("Started").end_turn(pending_agents=3, pending_workflows=1)
    chips = visit(only_session(daybook.build(home))).page.locator(".chip.note")
    assert chips.all_inner_texts() == ["3 background agents pending", "1 workflow pending"]


def test_corpus_badges_workflow_and_denial_are_visible(corpus_site, visit):
    for prefix, texts in {
        "79322395": ["ran 3 agents in the background", "killed"],
        "be498d73": ["trivial-fanout", "Fan-out"],
        "db57d2ab": ["Denied", "by a person"],
    }.items():
        shown = visit(corpus_site.page(prefix)).page.locator("main").inner_text()
        assert [text for text in texts if text not in shown] == []


def test_four_hundred_agents_fold_into_a_short_page_that_still_has_them_all(daybook, home, visit):
    session = home.session().prompt("Fan out")
    for agent in [session.spawn(f"Check part {n}", f"Part {n}") for n in range(400)]:
        agent.reply("Fine").finish("Fine")
    path = only_session(daybook.build(home))
    page = visit(path).page
    assert page.locator(".node").count() == 400
    assert page.evaluate("document.documentElement.scrollHeight") < 2500
    assert path.stat().st_size < 600_000
    page.get_by_text("392 more agents").click()
    assert page.locator(".node", has_text="Check part 399").is_visible()


def test_the_chain_marks_this_session_and_links_to_the_others(week, visit):
    page = visit(week.page("13f2460a")).page
    assert "Tide tables with a live fallback" in page.locator(".link[aria-current]").inner_text()
    assert page.locator(".edge").last.inner_text() == "forked 14 May 2026, 10:50"
    page.locator(".chain a").first.click()
    assert page.locator("h1").inner_text() == "Why is the forecast endpoint slow?"


def test_tasks_are_grouped_in_order_and_a_chip_leads_to_its_row(daybook, home, visit):
    for _ in range(2):  # two lists with the same ids on one page
        session = home.session().prompt("Plan").reply("Planned")
        home.task_file(session.id, "1", "Done already", "completed")
        home.task_file(session.id, "2", "Waiting", "pending", blocked_by=["3", "99"])
        home.task_file(session.id, "3", "Under way", "in_progress", blocked_by=["2"])
    site = daybook.build(home)
    own = visit(site.page(session.id)).page
    assert own.locator(".tasks .phase").all_inner_texts() == ["In progress", "Pending", "Completed"]
    page = visit(site.root / f"days/{DAY}.html").page
    second = page.locator(".tasks").nth(1)
    assert second.locator(".phase").all_inner_texts() == ["In progress", "Pending"]  # Done names the third
    assert second.get_by_text("blocked by #99 (missing)").evaluate("chip => chip.tagName") == "SPAN"
    second.get_by_role("link", name="blocked by #3").click()
    assert second.locator(".task:target").inner_text().startswith("Under way")


def test_a_session_with_no_tasks_has_no_panel(daybook, home, visit):
    home.session().prompt("Hello").reply("Hello")
    page = visit(only_session(daybook.build(home))).page
    assert page.locator("h1").is_visible()
    assert page.locator(".tasks").count() == 0


def test_the_gallery_draws_each_task_state_without_a_console_error(daybook, home, visit):
    daybook.run("gallery", home, "--out", daybook.out)
    tab = visit(daybook.out / "index.html")
    rows = [tab.page.locator(f"#task-list-{name} .task").count() for name in ("Default", "Empty", "BlockedByChain")]
    assert rows == [3, 0, 3]
    assert tab.errors == []

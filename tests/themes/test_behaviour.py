"""What the script does, and what no text from a log can make a page do."""

import pytest
from playwright.sync_api import expect

from tests.support import DAY, WEEK

HOSTILE = (
    '</script></pre></title><script>window.ran = 1</script><img src="https://example.com/a" onerror="window.ran = 1">'
    " [go](javascript:window.ran=1) ![far](https://example.com/b.png) <svg onload=window.ran=1>"
)
OPEN_ALL = "document.querySelectorAll('details').forEach(part => part.open = true)"


@pytest.fixture
def family(home):
    child = home.session("5e550000-0000-4000-8000-000000000001").prompt("Delegate").spawn("The child", "Child prompt")
    child.spawn("The grandchild", "Grandchild prompt").reply("Grandchild speaking").finish("Done")
    child.reply("Child speaking").finish("Done").reply("All done")
    return home


def open_agent(page, name):
    page.locator(".fold:not([open]) > summary").first.click()
    page.locator(".step > summary", has_text=name).click()


def test_a_child_and_a_grandchild_open_inline_and_are_loaded_only_then(daybook, family, visit):
    (path,) = daybook.build(family, "--transcripts").root.glob(f"sessions/*/{DAY}.html")
    tab = visit(path)
    for name, said, loaded in (("The child", "Child speaking", 0), ("The grandchild", "Grandchild speaking", 1)):
        assert said not in tab.page.content()
        assert sum("agent-" in url for url in tab.requests) == loaded
        open_agent(tab.page, name)
        expect(tab.page.get_by_text(said, exact=True)).to_be_visible()
    assert tab.page.locator(".agent .agent .prose").first.inner_text() == "Grandchild speaking"
    assert (tab.page.url, tab.errors) == (path.as_uri(), [])


def test_without_script_an_agent_is_a_link(daybook, family, visit):
    (path,) = daybook.build(family, "--transcripts").root.glob(f"sessions/*/{DAY}.html")
    page = visit(path, java_script_enabled=False).page
    open_agent(page, "The child")
    page.get_by_role("link", name="Open this agent").click()
    assert page.locator("h1").inner_text() == "The child"
    assert not page.locator(".search").is_visible()


def test_an_export_works_alone_in_another_folder(daybook, family, visit, tmp_path):
    daybook.run("export", family, "--session", "5e55", "--transcripts", "-o", tmp_path / "one.html")
    (tmp_path / "elsewhere").mkdir()
    path = (tmp_path / "one.html").rename(tmp_path / "elsewhere" / "sent.html")
    tab = visit(path)
    open_agent(tab.page, "The child")
    expect(tab.page.locator(".agent").get_by_text("Child speaking", exact=True)).to_be_visible()
    open_agent(tab.page, "The grandchild")
    expect(tab.page.locator(".agent .agent .prose").first).to_have_text("Grandchild speaking")
    assert tab.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(251, 250, 247)"
    assert (tab.requests, tab.errors) == ([path.as_uri()], [])


def test_an_exported_day_reads_the_same_without_script(daybook, visit, tmp_path):
    daybook.run("export", WEEK, "--day", "2026-05-14", "-o", tmp_path / "day.html")
    texts = [
        visit(tmp_path / "day.html", java_script_enabled=enabled).page.locator("section").all_inner_texts()
        for enabled in (True, False)
    ]
    assert texts[0] == texts[1]
    assert "Show the week as a grid" in texts[1][0]


def test_planted_markup_stays_text_and_no_request_leaves(daybook, home, visit, tmp_path):
    session = home.session(cwd=f"/srv/{HOSTILE.replace('/', '')}", branch=HOSTILE).title(HOSTILE).prompt(HOSTILE)
    session.think(HOSTILE).tool("Bash", {"command": HOSTILE}, HOSTILE).tool(HOSTILE, {HOSTILE: HOSTILE}, HOSTILE)
    session.edit(HOSTILE, "a", HOSTILE).commit(HOSTILE).task_create(HOSTILE).deny(HOSTILE, {}, kind=HOSTILE)
    session.raw({"type": "pr-link", "prNumber": 1, "prUrl": "javascript:window.ran=1", "prRepository": HOSTILE})
    session.spawn(HOSTILE, HOSTILE, type=HOSTILE).reply(HOSTILE).finish(HOSTILE).reply(HOSTILE)
    site = daybook.build(home, "--transcripts")
    daybook.run("export", home, "--all", "--transcripts", "-o", site.root / "export.html")
    pages = list(site.root.rglob("*.html"))
    assert len(pages) == 9
    for path in pages:
        # With the policy off, so that escaping is what is tested.
        tab = visit(path, bypass_csp=True)
        tab.page.evaluate(OPEN_ALL)
        if path.name != "export.html":
            tab.page.get_by_role("searchbox").fill("onerror")
            expect(tab.page.locator(".results li").first).to_contain_text("<")
        assert "<script>window.ran = 1" in tab.page.locator("main").inner_text()
        assert tab.page.evaluate("window.ran") is None
        assert tab.page.locator("img, [onload], [onerror], a[href^='javascript']").count() == 0
        assert [url for url in tab.requests if not url.startswith("file:")] == []


def test_the_policy_stops_a_script_that_got_into_a_page(week, visit, tmp_path):
    page = tmp_path / "tampered.html"
    page.write_text(week.text("index.html").replace("<main>", "<main><script>window.ran = 1</script>"), "utf-8")
    tab = visit(page)
    assert tab.page.evaluate("window.ran") is None
    assert any("Content Security Policy" in error for error in tab.errors)


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("structured LOGGING", "session"),
        ("tidewatch", "project"),
        ("chore/slog", "branch"),
        ("calendar feed", "task"),
        ("deprecation collect", "agent"),
        ("38a69ec", "commit"),
        ("gauge/poller.go", "file"),
    ],
)
def test_search_finds_each_kind_of_fact_and_loads_nothing_before(week, visit, words, kind):
    tab = visit(week.root / "days/2026-05-11.html")
    assert [url for url in tab.requests if "search" in url.removeprefix(week.root.as_uri())] == []
    tab.page.get_by_role("searchbox").fill(words)
    tab.page.locator(".results a", has=tab.page.locator(f".kind:text-is('{kind}')")).first.click()
    assert "/sessions/" in tab.page.url
    assert tab.errors == []


def test_search_leads_to_the_turn_of_an_answer_only_when_the_site_has_it(daybook, home, visit):
    home.session().title("Birds").prompt("First").reply("Nothing").prompt("Second").reply("A kittiwake")
    page = visit(daybook.build(home).root / "index.html").page
    page.get_by_role("searchbox").fill("kittiwake")
    expect(page.get_by_role("status")).to_have_text("No results")
    page = visit(daybook.build(home, "--transcripts").root / "index.html").page
    page.get_by_role("searchbox").fill("kittiwake")
    page.locator(".results a").click()
    expect(page.locator(".turn:has(mark) .typed")).to_have_text("Second")


def test_a_day_can_be_filtered_by_project(week, visit):
    page = visit(week.root / "days/2026-05-14.html").page
    page.get_by_role("button", name="fieldnotes").click()
    assert page.locator(".card:visible h3").all_inner_texts() == ["Accessibility audit of every screen"]
    assert not page.get_by_role("heading", name="Needs a look").is_visible()  # a retry made its failure good
    page.get_by_role("button", name="All projects").click()
    assert page.locator(".card:visible").count() == 5
    assert page.get_by_role("heading", name="Needs a look").is_visible()

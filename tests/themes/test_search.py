"""The search box, and the page that a result leads to."""

import random
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.logs import Home
from tests.searching import CASES, IN_VIEW, fill, talk
from tests.support import ROOT, Daybook

RELEASE = ROOT / "fixtures" / "releases" / "0.1.0"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    return Daybook(folder).build(fill(Home(folder / "claude")), "--transcripts")


def search(page, typed):
    """The sessions found."""
    page.get_by_role("searchbox").fill(typed)
    expect(page.locator(".results [role=status]")).to_contain_text("result")
    links = page.locator(".results li > a:first-child").evaluate_all("links => links.map(link => link.href)")
    return [re.search(r"/sessions/([^/.]+)", link)[1] for link in links]


def landed(page):
    """What is highlighted, once it is in view."""
    page.locator("main mark").first.wait_for()
    assert page.evaluate(IN_VIEW)
    return " ".join("".join(page.locator("main mark").all_text_contents()).split())


def test_cases(site, visit):
    tab = visit(site.root / "index.html")
    assert [(typed, search(tab.page, typed)) for typed, _ in CASES] == CASES
    assert tab.errors == []


def test_every_case_lands_on_a_highlight(site, visit):
    tab = visit(site.root / "index.html")
    for typed in (typed for typed, sessions in CASES if sessions):
        tab.page.goto((site.root / "index.html").as_uri())
        search(tab.page, typed)
        tab.page.locator(".results a").first.click()
        assert landed(tab.page), typed
    assert tab.errors == []


def test_a_sample_of_phrases_is_in_view_and_highlighted_after_one_click(daybook, home, visit):
    phrases = random.Random(13).sample(talk(home), 8)
    index = daybook.build(home, "--transcripts").root / "index.html"
    tab = visit(index)
    for phrase in phrases:
        tab.page.goto(index.as_uri())
        search(tab.page, phrase)
        tab.page.locator(".results a").first.click()
        assert re.sub("['\"]", "", landed(tab.page)) == phrase
    assert tab.errors == []


def test_a_result_on_the_same_page_replaces_the_highlight(site, visit):
    page = visit(site.root / "sessions/tools/2026-05-17.html").page
    for word in ("rsync", "ladder", "ladder"):
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = false)")
        page.get_by_role("searchbox").click()
        search(page, word)
        page.locator(".results a").click()
        expect(page.locator("main mark")).to_have_text(word)
        assert landed(page) == word


def test_a_headline_that_only_one_day_has_lands_on_that_days_card(site, visit):
    page = visit(site.root / "index.html").page
    search(page, "tuesday")
    page.locator(".results a", has=page.locator(".kind:text-is('session')")).click()
    assert landed(page) == "Tuesday"
    assert "/days/2026-05-19.html" in page.url


def test_arrows_enter_and_back(site, visit):
    page = visit(site.root / "index.html").page
    box, links = page.get_by_role("searchbox"), page.locator(".results li > a:first-child")
    page.keyboard.press("/")
    expect(box).to_be_focused()
    search(page, "red kite")
    for key, focused in [("ArrowDown", links.first), ("ArrowUp", box), ("ArrowDown", links.first)]:
        page.keyboard.press(key)
        expect(focused).to_be_focused()
    page.keyboard.press("Enter")
    assert landed(page) == "red kite"
    page.go_back()
    expect(box).to_have_value("red kite")
    expect(links).to_have_count(3)
    expect(links.first).to_be_visible()
    box.fill("creme")
    page.keyboard.press("Enter")
    assert landed(page) == "crème"


@pytest.mark.parametrize("key", ["Escape", "Shift+Tab"])
def test_the_panel_closes(site, visit, key):
    page = visit(site.root / "index.html").page
    search(page, "kite")
    page.keyboard.press(key)
    expect(page.locator(".results")).to_be_hidden()
    expect(page.get_by_role("searchbox")).to_have_value("kite")


def test_more_keeps_focus_and_early_days_load_only_when_needed(daybook, home, visit):
    for day in range(50):
        home.session(at=f"2026-0{3 + day // 25}-{1 + day % 25:02}T09:00:00Z").title("Tides").prompt()
    tab = visit(daybook.build(home).root / "index.html")
    page, more = tab.page, tab.page.get_by_role("button", name="More")
    assert len(search(page, "tides")) == 20
    assert not any("search/2026-03-01" in url for url in tab.requests)
    more.click()
    expect(page.locator(".results li")).to_have_count(40)
    expect(more).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".results [role=status]")).to_have_text("50 results")
    expect(page.locator(".results a").nth(40)).to_be_focused()


def test_the_pages_and_search_files_of_0_1_0_are_searched(site, visit, tmp_path):
    old = shutil.copytree(RELEASE / "site", tmp_path / "old")
    shutil.copytree(site.root / "assets", old / "assets", dirs_exist_ok=True)
    path = old / "sessions/gone/2026-05-11.html"
    tab = visit(path)
    phrase = " ".join(tab.page.locator(".typed").first.inner_text().split()[:3])
    assert "gone" in search(tab.page, f'"{phrase}"')
    tab.page.locator(".results a[href*='gone/2026-05-11']").first.click()
    assert (landed(tab.page), tab.errors) == (phrase, [])


@pytest.mark.parametrize("name", ["daybook.js", "base.html"])
def test_a_file_copied_from_0_1_0_still_searches(daybook, home, visit, tmp_path, name):
    (tmp_path / "theme").mkdir()
    shutil.copy(RELEASE / "themes" / name, tmp_path / "theme")
    home.session("birds").title("Birds").prompt().reply("A kittiwake")
    tab = visit(daybook.build(home, "--transcripts", "--theme", tmp_path / "theme").root / "index.html")
    assert search(tab.page, "kittiwake") == ["birds"]
    tab.page.locator(".results a").click()
    expect(tab.page.locator(".prose")).to_have_text("A kittiwake")
    assert tab.errors == []


def days_read(tab):
    return sorted(found[1] for url in tab.requests if (found := re.search(r"search/2026-(\d\d-\d\d)\.js", url)))


def three_months(home):
    for month in "345":
        home.session(f"filler{month}", at=f"2026-0{month}-09T09:00:00Z").prompt("Common talk").reply()
    birds = home.session("birds", at="2026-03-02T09:00:00Z").prompt("Common kittiwake").reply()
    birds.prompt("A guillemot", timestamp="2026-04-02T09:00:00Z")
    return home


@pytest.mark.parametrize(
    ("typed", "found", "days"),
    [
        ("ittiwak", ["birds"], ["03-02"]),
        ("common guillemot", ["birds"], ["03-02", "04-02"]),
        ("common albatross", [], []),
    ],
)
def test_only_the_days_that_may_match_are_read(daybook, home, visit, typed, found, days):
    tab = visit(daybook.build(three_months(home), "--transcripts").root / "index.html")
    assert (search(tab.page, typed), days_read(tab), tab.errors) == (found, days, [])


def test_a_month_without_filters_is_read_whole(daybook, home, visit):
    root = daybook.build(three_months(home), "--transcripts").root
    (root / "search/2026-04.js").unlink()
    tab = visit(root / "index.html")
    assert (search(tab.page, "kittiwake guillemot"), days_read(tab)) == (["birds"], ["03-02", "04-02", "04-09"])


def test_enter_does_not_wait_for_earlier_days(daybook, home, visit):
    page = visit(daybook.build(three_months(home), "--transcripts").root / "index.html").page
    page.evaluate("""() => {
      const append = document.head.append.bind(document.head);
      document.head.append = (script) => script.src.includes("2026-03-02") || append(script);
    }""")
    page.get_by_role("searchbox").fill("common")
    page.keyboard.press("Enter")
    assert landed(page) == "Common"
    assert "/filler5" in page.url


def test_a_snippet_opens_with_a_whole_word_here_and_in_the_terminal(daybook, home, visit):
    home.session().prompt().reply("seabirds " * 20 + "kittiwake")
    snippet = "…" + "seabirds " * 5 + "kittiwake"
    page = visit(daybook.build(home, "--transcripts").root / "index.html").page
    search(page, "kittiwake")
    expect(page.locator(".results .hit")).to_have_text(snippet)
    assert f"answer: {snippet}\n" in daybook.run("search", home, "kittiwake", "--transcripts").stdout


def test_a_result_counts_its_matches_on_days_that_the_search_stopped_before(daybook, home, visit):
    for day in range(1, 26):
        home.session(at=f"2026-04-{day:02}T09:00:00Z").title("Tern").prompt()
    long = home.session("long", at="2026-03-01T09:00:00Z").title("Birds").prompt()
    for number in range(4):
        long.commit(f"Ring tern {number}")
    long.wait(61 * 24 * 3600).prompt().commit("Free the tern")
    page = visit(daybook.build(home).root / "index.html").page
    assert search(page, "tern")[0] == "long"
    page.get_by_role("button", name="Show all 5 matches").click()
    links = page.locator(".results li").first.locator("a")
    expect(links).to_have_count(5)
    expect(links.nth(3)).to_be_focused()


def test_the_chosen_project_stays_chosen(daybook, home, visit):
    for name in ("shop", "yard"):
        home.session(name, cwd=f"/srv/{name}").title("Tides").prompt().reply()
    tab = visit(daybook.build(home).root / "days/2026-05-17.html")
    page = tab.page
    page.get_by_role("button", name="yard").click()
    page.locator(".brand").click()
    assert search(page, "tides") == ["yard"]
    page.locator(".results a").click()
    assert landed(page) == "Tides"
    assert search(page, "tides") == ["yard"]
    page.get_by_role("button", name="Search all projects").click()
    expect(page.locator(".results [role=status]")).to_have_text("2 results")
    assert (page.locator("a[href*='project=']").count(), tab.errors) == (0, [])


def test_a_finder_takes_what_is_pasted_and_puts_the_exact_hit_first(daybook, home, visit):
    for number in range(60, 74):
        session = home.session(f"s{number}", branch=f"b{number}").prompt().edit(f"v{number}/hull/keel.go")
        session.bash("gh pr create", f"https://github.com/example/shop/pull/{number}")
    home.session("last").prompt().edit("hull/keel.go").commit(sha="7e57ab1")
    tab = visit(next((daybook.build(home).root / "projects").glob("shop*.html")))
    page = tab.page
    files, before = page.locator("li[data-find]:visible .key"), page.locator("[data-find] .key").all_text_contents()
    page.get_by_label("Find a file").fill("./v73/hull/keel.go:120")
    expect(files).to_have_text(["v73/hull/keel.go"])
    page.get_by_label("Find a file").fill("./hull/keel.go")
    assert (files.first.inner_text(), files.count()) == ("hull/keel.go", 15)
    page.get_by_label("Find a file").fill("")
    assert page.locator("[data-find] .key").all_text_contents() == before
    for typed in ("PR 65", "https://github.com/example/shop/pull/65"):
        page.get_by_label("Find a branch").fill(typed)
        expect(page.locator("tr[data-find]:visible .key code")).to_have_text(["b65"])
    page.get_by_label("Find a branch").fill("7e57ab1" + "0" * 33)
    page.get_by_role("button", name="Search the sessions").click()
    expect(page.locator(".results [role=status]")).to_have_text("1 result in shop")
    assert tab.errors == []

"""Every kind of page passes axe-core, light and dark, and fits 320 px."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support import WEEK, Daybook

OPEN_ALL = "document.querySelectorAll('details').forEach(part => part.open = true)"
TOO_WIDE = """[...document.querySelectorAll('body, body *')]
    .filter(part => part.getBoundingClientRect().right > 320.5 && part.checkVisibility() && !part.closest('svg *'))
    .map(part => part.outerHTML.slice(0, 80))"""
AXE = "async (options) => (await axe.run(options)).violations"
KINDS = {
    "index": "index.html",
    "project": "projects/larder.html",
    "day": "days/2026-05-14.html",
    "week": "weeks/2026-W20.html",
    "month": "months/2026-05.html",
    "session": "sessions/cd929c2f*.html",
    "workflow": "sessions/a72cb1dc*.html",
    "transcript": "sessions/cd929c2f*/2026-05-14.html",
    "agent": "sessions/cd929c2f*/agent-af0f7b6c*.html",
}


@pytest.fixture(scope="module")
def pages(week, tmp_path_factory):
    daybook = Daybook(tmp_path_factory.mktemp("alone"))
    found = {kind: next(week.root.glob(pattern)) for kind, pattern in KINDS.items()}
    for kind, args in {
        "exported day": ["--day", "2026-05-14", "--no-redact"],
        "exported range": ["--since", "2026-05-15", "--transcripts"],
        "exported session": ["--session", "cd929c2f", "--transcripts"],
    }.items():
        found[kind] = daybook.folder / f"{kind}.html"
        daybook.run("export", WEEK, "-o", found[kind], *args)
    daybook.run("gallery", WEEK, "--out", daybook.out)
    return {**found, "gallery": daybook.out / "index.html"}


def opened(tab):
    for _ in range(3):  # an agent that opens may hold another
        tab.page.evaluate(OPEN_ALL)
        tab.page.locator("[open] > [data-agent], head > script").first.wait_for(state="detached")
    return tab.page


def violations(page, **options):
    found = page.evaluate(AXE, {"resultTypes": ["violations"], **options})
    return [(one["id"], one["nodes"][0]["html"]) for one in found]


@pytest.mark.parametrize("kind", [*KINDS, "exported day", "exported range", "exported session", "gallery"])
def test_axe_finds_no_violation_and_nothing_overflows(pages, visit, kind):
    tab = visit(pages[kind], color_scheme="light")
    page = opened(tab)
    assert tab.errors == []
    if kind == "index":
        page.get_by_role("searchbox").fill("the")
        page.locator(".results a").first.wait_for()
    page.evaluate(Axe().axe_script)
    assert violations(page) == []
    page.emulate_media(color_scheme="dark")  # which changes only colours
    assert violations(page, runOnly=["color-contrast", "link-in-text-block"]) == []
    page.set_viewport_size({"width": 320, "height": 800})
    assert page.evaluate(TOO_WIDE) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_long_words_wide_tables_and_deep_trees_fit_320_px(daybook, home, visit):
    word = "x" * 300
    agent = session = home.session(cwd=f"/srv/{word}", branch=word, slug="long").title(word).prompt(word)
    session.reply(
        "|" + "a|" * 25 + "\n|" + "-|" * 25 + f"\n|{word}|\n\n```\n{word}\n```\n" + "> " * 15 + word, model=word
    )
    session.edit(f"/srv/{word}/{word}", "a", word).commit(word).task_create(word).deny(word, {}, kind=word)
    for level in range(12):
        agent = agent.spawn(word, f"Level {level}", type=word).reply(word)
    site = daybook.build(home, "--transcripts")
    for pattern in (
        "index.html",
        "projects/*.html",
        "days/*.html",
        "weeks/*.html",
        "sessions/*.html",
        "sessions/*/2*.html",
    ):
        page = opened(visit(next(site.root.glob(pattern)), viewport={"width": 320, "height": 800}))
        assert (pattern, page.evaluate("document.documentElement.scrollWidth")) == (pattern, 320)


def test_real_pages_fit_320_px(corpus_site, visit):
    page = visit(corpus_site.root / "index.html", viewport={"width": 320, "height": 800}).page
    too_wide = []
    for path in sorted(corpus_site.root.rglob("*.html"))[::10]:
        page.goto(path.as_uri())
        page.evaluate(OPEN_ALL)
        if page.evaluate("document.documentElement.scrollWidth") > 320:
            too_wide.append(path.name)
    assert too_wide == []

"""Every link leads somewhere, and no id is used twice on a page."""

import html
import posixpath
import re
from collections import Counter

from tests.support import IS_WINDOWS, WEEK


def ids_in(page):
    return re.findall(r'<[^<>]* id="([^"]*)"', page)


def heading_ids(markdown):
    """As GitHub names them: a repeat gets a number."""
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?ms)^(```+)\w*\n.*?^\1$", "", markdown))
    slugs = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{slug}-{at}" if at else slug for slug, count in slugs.items() for at in range(count)}


def repeated_ids(page):
    return [name for name, count in Counter(ids_in(page)).items() if count > 1]


def links_in(name, page):
    if name.endswith(".html"):
        found = map(html.unescape, re.findall(r'<[^<>]* (?:href|src)="([^"]*)"', page))
    else:  # the page's own links, not those in what it quotes
        own = re.sub(r"(?ms)^(```+)\w*\n.*?^\1$|^>[^\n]*|`[^`\n]*`|\\.", "", page)
        found = re.findall(r"\]\(([^)]*)\)", own)
    return [link for link in found if not link.startswith(("http://", "https://", "mailto:", "data:"))]


def check(site):
    """Returns how many links there are."""
    files = site.files()
    pages = {name: data.decode() for name, data in files.items() if name.endswith((".html", ".md"))}
    links = [(name, link) for name, page in pages.items() for link in links_in(name, page)]
    for name in (name for name in files if name.endswith(".js") and "search" in name):
        links += [
            ("", link) for link in re.findall(r'[\[,]"((?:sessions|search)/[^" ]*\.(?:html|js)[^"]*)"', site.text(name))
        ]
    ids = {name: set(ids_in(page)) for name, page in pages.items() if name.endswith(".html")}
    headings = {name: heading_ids(page) for name, page in pages.items() if name.endswith(".md")}
    for name, link in links:
        path, _, fragment = link.partition("#")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), path)) if path else name
        assert link and target in files, (name, link)
        assert not fragment or fragment in (ids if target in ids else headings)[target], (name, link)
    assert [name for name in ids if repeated_ids(pages[name])] == []
    return len(links)


def test_in_the_corpus_site(corpus_site):
    assert check(corpus_site) > 1000


def test_in_the_weeks_site_as_it_grows_from_one_day(daybook):
    assert check(daybook.build(WEEK, "--day", "2026-05-14", "--transcripts")) > 100
    assert check(daybook.build(WEEK, "--transcripts")) > 500


def test_in_a_site_of_facts_about_one_project(daybook):
    assert check(daybook.build(WEEK, "--project", "tidewatch", "--since", "2026-05-13", "--until", "2026-05-17")) > 50


def test_when_ids_are_no_file_names(daybook, home):
    session = home.session("s1").set(sessionId="../a b#c").prompt().deny().task_create("One")
    session.spawn(id="a %41#" if IS_WINDOWS else "a %41?").deny().finish()  # No file on Windows has ? in its name.
    home.task_file("s1", 2, blocked_by=["absent"])

    assert check(daybook.build(home, "--transcripts")) > 20

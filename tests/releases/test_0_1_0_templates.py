"""A theme folder that holds one file copied from 0.1.0 still works."""

import pytest

from tests.releases.support import MARK, RELEASES, marked
from tests.support import Daybook, files_under

RELEASE = RELEASES / "0.1.0"
THEME = files_under(RELEASE / "themes")

NOT_IN_A_SITE = {"digest.md": ["digest"], "export.html": ["export"], "gallery.html": ["gallery"]}
ALSO = {
    "base.html": ["export", "gallery"],
    "parts/basics.html": ["export", "gallery"],
    "parts/basics.md": ["digest"],
    "parts/overview.html": ["gallery"],
    "parts/day.html": ["export"],
    "parts/day.md": ["digest"],
    "parts/session.html": ["export"],
    "parts/work.md": ["digest"],
}


def draw(daybook, command, theme):
    """All that the command wrote."""
    source, flags = RELEASE / "claude", ["--theme", theme, "--jobs", "1"]
    if command == "build":
        return b"".join(daybook.build(source, "--transcripts", *flags).files().values()).decode(errors="replace")
    if command == "digest":
        return daybook.run("digest", source, "--all", "--transcripts", *flags).stdout
    page = daybook.folder / command / "index.html"
    if command == "gallery":
        daybook.run("gallery", source, "--out", page.parent, *flags)
        return page.read_text("utf-8")
    page.parent.mkdir(exist_ok=True)
    daybook.run("export", source, "-o", page, "--all", *flags)
    whole = page.read_text("utf-8")
    daybook.run("export", source, "-o", page, "--session", "live", "--transcripts", *flags)
    return whole + page.read_text("utf-8")


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    return Daybook(tmp_path_factory.mktemp("templates")).ledger


@pytest.mark.parametrize("name", THEME)
def test_one_old_file_in_a_theme_folder_is_drawn(daybook, ledger, name):
    daybook.ledger, theme = ledger, daybook.folder / "theme"
    (theme / name).parent.mkdir(parents=True)
    (theme / name).write_text(marked(RELEASE / "themes" / name), "utf-8")
    for command in NOT_IN_A_SITE.get(name) or ["build", *ALSO.get(name, [])]:
        assert MARK in draw(daybook, command, theme), command


@pytest.mark.parametrize(("command", "page"), [("export", "export.html"), ("digest", "digest.md")])
def test_an_old_overview_is_drawn_by_the_old_page_and_does_not_stop_the_review(daybook, ledger, command, page):
    daybook.ledger, theme = ledger, daybook.folder / "theme"
    part = f"parts/overview.{page.partition('.')[2]}"
    (theme / "parts").mkdir(parents=True)
    (theme / part).write_text(marked(RELEASE / "themes" / part), "utf-8")
    assert "Where the cost went" in draw(daybook, command, theme)
    (theme / page).write_bytes(THEME[page])
    assert MARK in draw(daybook, command, theme)

"""What 0.2.0 wrote is upgraded whole. fixtures/README.md says what the frozen folder holds."""

import json
import shutil
from unittest.mock import ANY

import pytest

from tests.releases.support import RELEASES, User, changed_json, marked, missing_pages, transcript_links
from tests.support import Site, files_under

RELEASE = RELEASES / "0.2.0"
OLD = files_under(RELEASE / "site")
DAYS = [f"2026-05-{day}" for day in (14, 15, 18, 19, 20)]
LOG_MTIME, SITE_MTIME = 1_779_400_000, 1_779_400_060

STATEMENTS = {"headline", "open", "last_check", "previous"}
"""Keys that must stay, but whose values are daybook's own wording or judgement, which a later release may improve."""

CORRECTED = {
    # A finished period is whole, although its last days were idle.
    "data/weeks/2026-W21.json/records_end": None,
}
"""Values that 0.2.0 had wrong, and what they now are: `{"data/days/D.json/totals/prompts": 3}`. Say why beside each."""


def old_data(path):
    return json.loads(OLD[path], object_hook=lambda found: found | dict.fromkeys(STATEMENTS & found.keys(), ANY))


DATA = {path: old_data(path) for path in OLD if path.startswith("data/")}


@pytest.fixture
def user(tmp_path, monkeypatch):
    return User(RELEASE, tmp_path, monkeypatch, {".claude": LOG_MTIME, ".codex": LOG_MTIME, "site": SITE_MTIME})


def lose(user, lost):
    if "logs" in lost:
        user.delete_logs(".claude", ".codex")
        (user.home / "ada.daybook").unlink()
    if "ledger" in lost:
        user.ledger.unlink()


def assert_same_figures(site, lost):
    assert len(DATA) == 16
    assert site.days() == DAYS
    warnings = [{"code": "shared_file_missing", "file": "ada.daybook"}] if "logs" in lost else []
    corrected = CORRECTED | {f"data/days/{DAYS[-1]}.json/warnings": warnings}
    if lost == "logs and ledger":  # Only the shared file told that it cuts the month short.
        corrected["data/months/2026-05.json/records_end"] = None
    assert changed_json(DATA, site, corrected) == []


@pytest.mark.parametrize("lost", ["nothing", "logs", "ledger", "logs and ledger"])
def test_an_upgrade_keeps_every_figure_commit_page_and_transcript(user, lost):
    lose(user, lost)
    user.run("build", "--no-strict" if "logs" in lost else "--strict")
    assert_same_figures(user.site, lost)
    assert missing_pages(OLD, user.site) == []
    old_links = transcript_links(Site(RELEASE / "site"))
    assert {("cart.html", "cart/2026-05-14.html"), ("cart.html", "cart/agent-acart.2026-05-14.html")} <= old_links
    assert old_links - transcript_links(user.site) == set()
    assert "It rounded twice." in user.site.text("sessions/cart/2026-05-14.html")
    user.assert_next_build_writes_nothing(SITE_MTIME)


@pytest.mark.parametrize("lost", ["nothing", "logs"])
def test_the_ledger_gives_the_same_figures_in_an_empty_folder(user, lost):
    lose(user, lost)
    shutil.rmtree(user.site.root)
    user.run("build", "--no-strict")
    assert_same_figures(user.site, lost)


def test_the_cards_alone_draw_the_pages_again(user):
    lose(user, "logs and ledger")
    for folder in ("data", "days", "weeks", "months", "projects"):
        shutil.rmtree(user.site.root / folder)
    user.run("build", "--no-strict")
    assert_same_figures(user.site, "logs and ledger")
    assert missing_pages(OLD, user.site) == []


def test_the_shared_file_opens_whole(user):
    user.ledger.unlink()
    shutil.rmtree(user.site.root)
    user.run("build", "--strict", "--source", user.home / "ada.daybook")
    assert user.site.days() == DAYS[:3]
    hers = {path: DATA[path] for path in ("data/sessions/ada.json", "data/sessions/ada-fork.json")}
    assert changed_json(hers, user.site, CORRECTED) == []
    work = json.loads(user.site.text("data/sessions/ada.json"))["work"]
    assert [commit["subject"] for commit in work["commits"]] == ["Round once"]
    assert [request["number"] for request in work["pull_requests"]] == [7]


def test_the_config_means_what_it_did(user):
    shutil.rmtree(user.site.root)
    user.run("build")
    assert "font-family: serif" in user.site.text("assets/style.css")
    assert "support@example.com" in user.site.text("sessions/cart/2026-05-14.html")
    assert "shipping is left" in user.site.text("days/2026-05-15.md")
    assert "acme-billing" not in user.site.text("days/2026-05-19.md")
    hidden = "TICKET-42", "Bluebird", "Quince", "sam@example.org"
    assert [word for word in hidden if user.site.containing(word)] == []
    assert len(list(user.site.root.glob("sessions/cart/*.png"))) == 1


def test_a_copy_of_the_whole_theme_draws_every_page_and_command(user, home):
    theme, page = user.home / "themes", user.home / "page.html"
    marks = {name: f"drawn-by-{name}-of-old" for name in files_under(theme)}
    for name, mark in marks.items():
        (theme / name).write_text(marked(theme / name, mark), "utf-8")

    def run(*words):
        return user.run(*words, "--theme", theme).stdout

    run("build")
    assert missing_pages(OLD, user.site) == []
    # A second project called shop lengthens the name of the first, whose old pages then say where it has moved.
    home.root = user.home / ".claude"
    home.session("other", cwd="/srv/other/shop").prompt().reply()
    home.write()
    run("build")
    drawn = [data.decode(errors="replace") for data in user.site.pages().values()]
    for words in (["digest"], ["digest", "--summary"], ["standup"]):
        drawn.append(run(*words, "--all"))
    for words in (["--all"], ["--all", "--summary"], ["--session", "cart-fork"]):
        run("export", "-o", page, *words)
        drawn.append(page.read_text("utf-8"))
    run("gallery", "--out", user.home / "gallery")
    drawn.append((user.home / "gallery/index.html").read_text("utf-8"))
    assert [name for name, mark in marks.items() if not any(mark in text for text in drawn)] == []

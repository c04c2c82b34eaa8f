"""What 0.1.0 wrote is upgraded whole. fixtures/README.md says what the frozen folder holds."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from daybook.ledger.schema import VERSION
from tests.releases.support import RELEASES, User, changed_json, missing_pages, transcript_links
from tests.support import Site, files_under

RELEASE = RELEASES / "0.1.0"
OLD = files_under(RELEASE / "site")
DAYS = [f"2026-05-{day}" for day in range(11, 17)]
LOG_MTIME, SITE_MTIME = 1_779_000_000, 1_779_000_060
MTIMES = {".claude": LOG_MTIME, "laptop": LOG_MTIME, "site": SITE_MTIME}

CORRECTED = {
    # The session only has a link to this pull request, and did not open it.
    "data/days/2026-05-14.json/sessions/0/work/pull_requests": [],
    "data/sessions/live.json/work/pull_requests": [],
}
"""Values that 0.1.0 had wrong, and what they now are: `{"data/days/D.json/totals/prompts": 3}`. Say why beside each."""

ORPHANED = [path for path in OLD if re.match(r"sessions/(gone[^/]*/|part/agent-alost\.)", path)]
"""The transcript files whose logs are gone."""


@pytest.fixture
def user(tmp_path, monkeypatch):
    user = User(RELEASE, tmp_path, monkeypatch, MTIMES)
    user.point_ledger_at(".claude", "laptop")
    return user


def changed_data(site, corrected=CORRECTED):
    paths = [path for path in OLD if path.startswith("data/")]
    assert len(paths) == 16
    return changed_json({path: json.loads(OLD[path]) for path in paths}, site, corrected)


def changed_files(site, paths):
    assert paths
    files = site.files()
    return [path for path in paths if files.get(path) != OLD[path]]


def assert_whole(site):
    assert site.days() == DAYS
    assert changed_data(site) == []
    assert missing_pages(OLD, site) == []
    assert changed_files(site, ORPHANED) == []
    old_links = transcript_links(Site(RELEASE / "site"))
    assert {("gone.html", "gone/2026-05-11.html"), ("part.html", "part/agent-alost.2026-05-13.html")} <= old_links
    assert old_links - transcript_links(site) == set()


@pytest.mark.parametrize("first", ["nothing", "touch", "rebuild-index", "list"])
def test_an_upgrade_keeps_every_figure_page_and_transcript(user, first):
    if first == "touch":  # as a restore that keeps no times does
        user.touch(".claude", SITE_MTIME + 60)
    elif first != "nothing":
        user.run(first, *(["--all"] if first == "list" else []))
    user.run("build", "--strict")
    assert_whole(user.site)


def test_an_upgrade_with_no_day_in_range_keeps_everything(user):
    user.run("build", "--strict", "--day", "2026-08-01")
    assert_whole(user.site)


def test_an_upgrade_under_another_user_name_keeps_everything(tmp_path, monkeypatch):
    user = User(RELEASE, tmp_path, monkeypatch, MTIMES)
    user.point_ledger_at("laptop")  # only ~/.claude follows the user
    user.run("build", "--strict")
    assert_whole(user.site)


def test_the_build_after_an_upgrade_writes_nothing(user):
    user.run("build", "--no-strict")
    user.assert_next_build_writes_nothing(SITE_MTIME)


@pytest.mark.parametrize("has_logs", [True, False])
def test_the_ledger_gives_the_same_figures_in_an_empty_folder(user, has_logs):
    shutil.rmtree(user.site.root)
    if not has_logs:
        user.delete_logs(".claude", "laptop")
    user.run("build", "--strict")
    assert user.site.days() == DAYS
    # Archived facts cannot tell a link from a pull request that was opened.
    corrected = {where: new for where, new in CORRECTED.items() if has_logs or not where.endswith("/pull_requests")}
    assert changed_data(user.site, corrected) == []


def test_what_was_forgotten_stays_forgotten(user, home):
    home.root = user.home / ".claude"
    home.session("gone-forgotten", cwd="/home/sam/shop", at="2026-05-12T12:00:00Z").prompt("Quince.").reply()
    home.write()
    user.run("build", "--no-strict")
    assert user.site.containing("Quince") == []
    assert changed_data(user.site) == []


def test_the_ledger_is_backed_up_when_its_schema_moves_on(user):
    def content(path):
        with closing(sqlite3.connect(path)) as db:
            return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())

    before = content(user.ledger)
    user.run("build", "--no-strict")
    assert (before[0], content(user.ledger)[0]) == (2, VERSION)
    backups = {path.name: content(path) for path in user.home.glob("*.bak")}
    assert backups == ({"ledger.sqlite.v2.bak": before} if VERSION > 2 else {})


def test_the_config_means_what_it_did(user):
    digest = user.run("digest", "--all").stdout
    assert "Client work" in digest
    assert [word for word in ("acme-billing", "TICKET-42", "diary", "Bluebird") if word in digest] == []
    shutil.rmtree(user.site.root)
    user.run("build", "--no-strict")
    assert "font-family: serif" in user.site.text("assets/style.css")
    assert "support@example.com" in user.site.text("sessions/live/2026-05-14.html")
    assert user.site.containing("Bluebird") == user.site.containing("sam@example.org") == []
    assert len(list(user.site.root.glob("sessions/live/*.png"))) == 1


def test_without_the_ledger_the_pages_of_deleted_logs_stay_as_they_are(user):
    user.ledger.unlink()
    pages = [path for path in OLD if re.search(r"sessions/gone|(days|search)/2026-05-1[12]", path)]
    for _ in range(2):
        user.run("build", "--no-strict")
        assert changed_files(user.site, [*pages, *ORPHANED]) == []
        assert user.site.days() == DAYS
        assert changed_data(user.site) == []
        for extension in ("html", "md"):
            index = user.site.text(f"index.{extension}")
            assert [day for day in DAYS if f"days/{day}.{extension}" not in index] == []


def test_frozen_days_count_in_their_week_and_month(user):
    user.ledger.unlink()
    user.run("build", "--no-strict")
    days = [user.site.day(day)["totals"] for day in DAYS]
    for path in ("weeks/2026-W20", "months/2026-05"):
        period = json.loads(user.site.text(f"data/{path}.json"))
        assert DAYS[0] in period["days_with_totals_only"]
        assert period["totals"]["tokens"] == {k: sum(day["tokens"][k] for day in days) for k in days[0]["tokens"]}
        assert period["totals"]["cost_usd"] == pytest.approx(sum(day["cost_usd"] or 0 for day in days), abs=1e-5)
        assert "Only totals are kept of" in user.site.text(f"{path}.html")

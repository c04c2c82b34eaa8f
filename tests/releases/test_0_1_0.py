"""What 0.1.0 wrote is upgraded whole. fixtures/README.md says what the frozen folder holds."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from daybook.cli import main
from daybook.ledger.schema import VERSION
from tests.support import ROOT, Site, files_under

RELEASE = ROOT / "fixtures" / "releases" / "0.1.0"
OLD = files_under(RELEASE / "site")
DAYS = [f"2026-05-{day}" for day in range(11, 17)]
LOG_MTIME, SITE_MTIME = 1_779_000_000, 1_779_000_060

CORRECTED = {
    # The session only has a link to this pull request, and did not open it.
    "data/days/2026-05-14.json/sessions/0/work/pull_requests": [],
    "data/sessions/live.json/work/pull_requests": [],
}
"""Values that 0.1.0 had wrong, and what they now are: `{"data/days/D.json/totals/prompts": 3}`. Say why beside each."""

ORPHANED = [path for path in OLD if re.match(r"sessions/(gone[^/]*/|part/agent-alost\.)", path)]
"""The transcript files whose logs are gone."""


class User:
    """A copy of the frozen folder, laid out as the home that it was written in."""

    def __init__(self, folder, patch):
        self.home = shutil.copytree(RELEASE, folder.resolve() / "kim")
        self.ledger, self.site = self.home / "ledger.sqlite", Site(self.home / "site")
        (self.home / "claude").rename(self.home / ".claude")
        for name, mtime in {".claude": LOG_MTIME, "laptop": LOG_MTIME, "site": SITE_MTIME}.items():
            self.touch(name, mtime)
        for name in ("HOME", "USERPROFILE"):
            patch.setenv(name, str(self.home))
        patch.setenv("CLAUDE_CONFIG_DIR", str(self.home / ".claude"))

    def touch(self, folder, mtime):
        for path in (self.home / folder).rglob("*"):
            os.utime(path, (mtime, mtime))

    def point_ledger_at(self, *folders):
        with closing(sqlite3.connect(self.ledger)) as db, db:
            for name in folders:
                homes = [os.fsencode(self.home / name), f"/home/sam/{name}".encode()]
                assert db.execute("UPDATE sources SET home = ? WHERE home = ?", homes).rowcount == 1

    def run(self, *words, code=0):
        words = [*words, "--config", self.home / "config.toml"]
        result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        assert result.exit_code == code, result.stderr
        return result


@pytest.fixture
def user(tmp_path, monkeypatch):
    user = User(tmp_path, monkeypatch)
    user.point_ledger_at(".claude", "laptop")
    return user


def differences(old, new, where, corrected):
    """Where `new` lacks or has changed something of `old`. An object may gain keys; a list keeps its length."""
    old = corrected.get(where, old)
    if isinstance(old, dict) and isinstance(new, dict):
        return [d for key in old for d in differences(old[key], new.get(key, "(missing)"), f"{where}/{key}", corrected)]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [d for n in range(len(old)) for d in differences(old[n], new[n], f"{where}/{n}", corrected)]
    return [] if old == new else [f"{where}: {old!r} became {new!r}"]


def changed_data(site, corrected=CORRECTED):
    paths = [path for path in OLD if path.startswith("data/")]
    assert len(paths) == 16
    pairs = ((json.loads(OLD[path]), json.loads(site.text(path)), path) for path in paths)
    return [d for pair in pairs for d in differences(*pair, corrected)]


def changed_files(site, paths):
    assert paths
    files = site.files()
    return [path for path in paths if files.get(path) != OLD[path]]


def transcript_links(site):
    """Each page of a day or a session, with each transcript page that it links to."""
    return {
        (page.name, target)
        for page in [*site.root.glob("days/*"), *site.root.glob("sessions/*.html")]
        for target in re.findall(r"[\w-]+/(?:agent-\w+\.)?2026-05-\d\d\.(?:html|md)", page.read_text("utf-8"))
        if not target.startswith("days/")
    }


def assert_whole(site):
    assert site.days() == DAYS
    assert changed_data(site) == []
    assert [path for path in OLD if not path.startswith(".daybook/") and not (site.root / path).is_file()] == []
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
    user = User(tmp_path, monkeypatch)
    user.point_ledger_at("laptop")  # only ~/.claude follows the user
    user.run("build", "--strict")
    assert_whole(user.site)


def test_the_build_after_an_upgrade_writes_nothing(user):
    user.run("build", "--no-strict")
    before = user.site.files()
    user.touch("site", SITE_MTIME)
    assert "0 files written" in re.split(r"; |, ", user.run("build", "--no-strict").stderr)
    assert user.site.files() == before
    assert [path for path in before if (user.site.root / path).stat().st_mtime != SITE_MTIME] == []


@pytest.mark.parametrize("has_logs", [True, False])
def test_the_ledger_gives_the_same_figures_in_an_empty_folder(user, has_logs):
    shutil.rmtree(user.site.root)
    for path in [] if has_logs else [*user.home.glob(".claude/*/*"), *user.home.glob("laptop/*/*")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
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

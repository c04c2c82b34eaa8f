"""Runs today's daybook on a copy of what a release wrote, and compares the results with that release's."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing

from click.testing import CliRunner

from daybook.cli import main
from tests.support import ROOT, Site

RELEASES = ROOT / "fixtures" / "releases"
MARK = "drawn-by-the-old-file"


class User:
    """A copy of a frozen folder, laid out as the home that it was written in."""

    def __init__(self, release, folder, patch, mtimes):
        """Give the files of each folder in `mtimes` the time that they had, which git does not keep."""
        self.home = shutil.copytree(release, folder.resolve() / "kim")
        self.ledger, self.site = self.home / "ledger.sqlite", Site(self.home / "site")
        for name, mtime in mtimes.items():
            if name.startswith("."):
                (self.home / name[1:]).rename(self.home / name)
            self.touch(name, mtime)
        for name in ("HOME", "USERPROFILE"):
            patch.setenv(name, str(self.home))
        patch.setenv("CLAUDE_CONFIG_DIR", str(self.home / ".claude"))
        patch.setenv("CODEX_HOME", str(self.home / ".codex"))

    def touch(self, folder, mtime):
        for path in (self.home / folder).rglob("*"):
            os.utime(path, (mtime, mtime))

    def delete_logs(self, *folders):
        for path in [path for folder in folders for path in self.home.glob(f"{folder}/*/*")]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()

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

    def assert_next_build_writes_nothing(self, mtime):
        before = self.site.files()
        self.touch("site", mtime)
        assert "0 files written" in re.split(r"; |, ", self.run("build", "--no-strict").stderr)
        assert self.site.files() == before
        assert [path for path in before if (self.site.root / path).stat().st_mtime != mtime] == []


def differences(old, new, where, corrected):
    """List where `new` lacks or has changed something of `old`. An object may gain keys; a list keeps its length."""
    old = corrected.get(where, old)
    if isinstance(old, dict) and isinstance(new, dict):
        found = [f"{where}/{key} is missing" for key in old if key not in new]
        return found + [
            d for key in old if key in new for d in differences(old[key], new[key], f"{where}/{key}", corrected)
        ]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [d for n in range(len(old)) for d in differences(old[n], new[n], f"{where}/{n}", corrected)]
    return [] if old == new else [f"{where}: {old!r} became {new!r}"]


def changed_json(old_data, site, corrected):
    """List the differences between `old_data`, which is parsed JSON by path, and those files of the site."""
    return [d for path, old in old_data.items() for d in differences(old, json.loads(site.text(path)), path, corrected)]


def missing_pages(old_paths, site):
    return [path for path in old_paths if not path.startswith(".daybook/") and not (site.root / path).is_file()]


def transcript_links(site):
    """Pair each page of a day or a session with each transcript page that it links to."""
    return {
        (page.name, target)
        for page in [*site.root.glob("days/*"), *site.root.glob("sessions/*.html")]
        for target in re.findall(r"[\w-]+/(?:agent-[\w-]+\.)?2026-05-\d\d\.(?:html|md)", page.read_text("utf-8"))
        if not target.startswith("days/")
    }


def marked(path, mark=MARK):
    """Return a theme's file with a mark wherever it writes, to show that it was the one used."""
    text = path.read_text("utf-8")
    if path.suffix in (".css", ".js"):
        return f"{text}/* {mark} */"
    for end in ("{% endmacro %}", "{%- endmacro %}", "{% endblock %}"):
        text = text.replace(end, mark + end)
    return text + mark

"""Runs daybook as a user does, and reads what it wrote."""

import json
import os
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from daybook.cli import main

ROOT = Path(__file__).parent.parent
WEEK = ROOT / "fixtures" / "week"
CODEX = ROOT / "fixtures" / "codex"
CASES = ROOT / "fixtures" / "cases"
CORPUS = Path(os.environ.get("DAYBOOK_CORPUS") or ROOT.parent / "shared" / "corpus")
COMMAND = [sys.executable, "-m", "daybook"]
DAY = "2026-05-17"  # on which the builder's sessions start
IS_WINDOWS = sys.platform == "win32"


def native(path):
    """Spell a path that is written with slashes as this platform does."""
    return path.replace("/", os.sep)


def symlink(link, target):
    """Make a symbolic link, or skip the test where that cannot be done."""
    try:
        link.symlink_to(target, target_is_directory=(link.parent / target).is_dir())
    except OSError:
        if not IS_WINDOWS:
            raise
    if not link.is_symlink():
        pytest.skip("symbolic links need a privilege on Windows, and Wine only pretends to make them")


def set_home(patch, folder):
    """Make a folder the user's home. Windows goes by USERPROFILE, and other platforms by HOME."""
    for name in ("HOME", "USERPROFILE"):
        patch.setenv(name, str(folder))


class Site:
    def __init__(self, root, result=None):
        self.root, self.result = root, result

    def text(self, path):
        return (self.root / path).read_text("utf-8")

    def day(self, date=DAY):
        return json.loads(self.text(f"data/days/{date}.json"))

    def days(self):
        return sorted(path.stem for path in self.root.glob("data/days/*.json"))

    def session(self, prefix):
        (path,) = self.root.glob(f"data/sessions/{prefix}*.json")
        return json.loads(path.read_bytes())

    def page(self, prefix):
        (path,) = self.root.glob(f"sessions/{prefix}*.html")
        return path

    def files(self):
        return files_under(self.root)

    def pages(self):
        """Its files, without those that daybook keeps for itself."""
        return {path: data for path, data in self.files().items() if not path.startswith(".daybook/")}

    def containing(self, text):
        return [path for path, data in self.files().items() if text.encode() in data]


def files_under(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(root.rglob("*")) if path.is_file()}


class Daybook:
    """The command line, in this process, with a ledger and a site of its own. A traceback fails the test."""

    def __init__(self, folder):
        self.folder, self.ledger, self.out = folder, folder / "ledger.sqlite", folder / "site"

    def run(self, command, source, *args, code=0):
        """`source` is a built home, which is written first, or a folder. The zone is UTC unless `args` name one."""
        root = source.write() if hasattr(source, "write") else source
        zone = [] if "--tz" in args else ["--tz", "UTC"]
        words = [command, "--source", root, "--ledger", self.ledger, *zone, *args]
        result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        assert code is None or result.exit_code == code, result.stderr
        return result

    def build(self, source, *args, code=0):
        """Every day, unless `args` name a range."""
        days = [] if {"--day", "--since", "--until", "--week", "--month"} & set(args) else ["--all"]
        return Site(self.out, self.run("build", source, "--out", self.out, *days, *args, code=code))

    def json(self, command, source, *args):
        return json.loads(self.run(command, source, *args, "--json").stdout)


class Tab:
    """A browser page, with its console errors and the addresses that it asked for."""

    def __init__(self, page, path):
        self.page, self.errors, self.requests = page, [], []
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.route("http*://**", lambda route: route.abort())
        page.set_default_timeout(15_000)
        page.goto(path.as_uri())

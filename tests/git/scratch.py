"""Real scratch repositories, and sessions that work in them by one clock."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from daybook.ledger.findings import StoredFindings

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def code(name, count=4):
    return [f"{name}_step_{n} = compute('{name}', {n})" for n in range(count)]


class Repo:
    """Every command and every record of a session moves the clock on."""

    def __init__(self, folder, home, *, clone_of=None, options=()):
        self.folder, self.home, self.now = folder, home, datetime(2026, 5, 17, 8, tzinfo=UTC)
        folder.mkdir(parents=True)
        if clone_of:
            self.now = clone_of.now
            self.git("clone", *options, clone_of.folder.as_uri(), ".")
        else:
            self.git("init", "-b", "main")
            self.write("README.md", [f"This is the {folder.name} project."])
            self.commit("Start")

    def git(self, *words, by="ann"):
        self.now += timedelta(minutes=5)
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": by, f"GIT_{role}_EMAIL": f"{by}@example.com"}
            env[f"GIT_{role}_DATE"] = self.now.isoformat()
        env |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"}
        done = subprocess.run(["git", *map(str, words)], cwd=self.folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr + done.stdout
        return done.stdout.strip()

    def write(self, path, lines):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        with open(self.folder / path, "a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)

    def commit(self, subject, *options, by="ann"):
        self.git("add", "-A")
        self.git("commit", "-q", "-m", subject, *options, by=by)
        return self.head()

    def head(self):
        return self.git("rev-parse", "HEAD")

    def session(self):
        self.now += timedelta(minutes=1)
        return self.home.session(cwd=self.folder.as_posix(), at=self.now.isoformat()).prompt("Please build it.")

    def edit(self, session, path, lines):
        self.write(path, lines)
        self.now += timedelta(minutes=1)
        session.at(self.now.isoformat()).edit(path, "", "\n".join(lines))

    def commit_in(self, session, subject, *options, quiet=False):
        """Commit as the session, whose log shows it."""
        self.git("add", "-A")
        said = self.git("commit", "-m", subject, *options)
        command = " ".join(["git commit", *options, *["-q"] * quiet, f'-m "{subject}"'])
        session.at(self.now.isoformat()).bash(command, "" if quiet else said)
        return self.head()

    def collect_garbage(self):
        self.git("reflog", "expire", "--expire=now", "--expire-unreachable=all", "--all")
        self.git("prune")


def stored(daybook):
    """Return the ledger's findings, by session."""
    with closing(sqlite3.connect(daybook.ledger)) as db:
        store = StoredFindings(db, is_on=True)
        return {session: store.of(session) for (session,) in db.execute("SELECT session FROM findings").fetchall()}


def ask(daybook, home, *args):
    """Run with git, and return each session's commits as (hash, evidence, state)."""
    daybook.run("list", home, "--all", "--git", *args)
    rows = {id: [(one.sha, one.evidence, one.state) for one in found.commits] for id, found in stored(daybook).items()}
    return {id: commits for id, commits in rows.items() if commits}

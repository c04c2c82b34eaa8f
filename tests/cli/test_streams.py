"""Closed and full streams, and what Windows does to arguments and paths."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import click
import pytest

from daybook.cli import main
from daybook.ledger.database import read_only
from tests.support import COMMAND, IS_WINDOWS

posix = pytest.mark.skipif(IS_WINDOWS or not os.path.exists("/dev/full"), reason="needs a shell and /dev/full")


@pytest.fixture
def run(home, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.session("s1").prompt().home.write()))
    return lambda line: subprocess.run(
        ["sh", "-c", f'"$@" {line}', "sh", *COMMAND], capture_output=True, text=True, cwd=tmp_path
    )


@posix
@pytest.mark.parametrize("line", ["list --all >/dev/full", "list --all --json >&-", "--help >/dev/full"])
def test_a_result_that_cannot_be_written_is_a_failure_in_one_line(run, line):
    ended = run(line)
    (message,) = ended.stderr.splitlines()
    assert (ended.returncode, message.rpartition(": ")[0]) == (1, "daybook: cannot write to stdout")


@posix
@pytest.mark.parametrize("redirection", [">&- 2>&-", "2>/dev/full"])
def test_a_build_needs_no_one_to_listen(run, tmp_path, redirection):
    assert run(f"build --all --format json {redirection}").returncode == 0
    assert (tmp_path / "daybook-site/data/sessions/s1.json").exists()


@posix
def test_sharing_needs_no_stdout(run, tmp_path):
    assert run("share --all -o ada.daybook >&-").returncode == 0
    assert b'"s1"' in (tmp_path / "ada.daybook").read_bytes()


def test_click_is_told_to_leave_globs_alone_on_windows(monkeypatch):
    monkeypatch.setattr(click.Group, "main", lambda self, **options: options)
    assert main() == {"windows_expand_args": False}


def test_a_ledger_is_read_without_a_uri_that_names_a_server(daybook, home, monkeypatch):
    daybook.run("list", home)
    monkeypatch.setattr(Path, "as_uri", lambda path: f"file://server{path}")
    with closing(read_only(daybook.ledger)) as db:
        assert db.execute("SELECT count(*) FROM sources").fetchone() == (1,)
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            db.execute("DELETE FROM sources")

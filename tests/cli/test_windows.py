"""What Windows does differently, acted out on any platform."""

import os
import sys
from types import SimpleNamespace

import pytest

from daybook.cli import terminal
from daybook.runtime import files, programs

WINDOWS = SimpleNamespace(platform="win32")


def hold_files(monkeypatch, refusals):
    """Refuse so many renames, as while a virus scanner has the file open. Return the list of pauses."""
    pauses, replace = [], os.replace

    def refusing(draft, target):
        if len(pauses) < refusals:
            raise PermissionError(13, "Access is denied")
        replace(draft, target)

    monkeypatch.setattr(files, "sys", WINDOWS)
    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=pauses.append))
    monkeypatch.setattr(os, "replace", refusing)
    return pauses


def test_a_file_that_is_held_briefly_is_still_written(tmp_path, monkeypatch):
    pauses = hold_files(monkeypatch, 3)
    files.write_atomically(tmp_path / "page", b"new")
    assert ((tmp_path / "page").read_bytes(), len(pauses)) == (b"new", 3)


def test_a_file_that_stays_held_fails_in_seconds_and_is_left_whole(tmp_path, monkeypatch):
    (tmp_path / "page").write_bytes(b"old")
    pauses = hold_files(monkeypatch, 1000)
    with pytest.raises(PermissionError):
        files.write_atomically(tmp_path / "page", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
    assert 5 < sum(pauses) < 10


def test_a_program_is_neither_the_repositorys_nor_npms_shell_script(tmp_path, monkeypatch):
    for name in ("repo/claude.cmd", "repo/git.exe", "npm/claude", "npm/claude.cmd", "npm/git.cmd", "git/git.exe"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch(0o755)
    monkeypatch.chdir(tmp_path / "repo")
    monkeypatch.setenv("PATH", os.pathsep.join(["", ".", str(tmp_path / "npm"), str(tmp_path / "git")]))
    monkeypatch.setattr(programs, "sys", WINDOWS)
    assert programs.find_program("claude", allow_batch=True) == str(tmp_path / "npm" / "claude.cmd")
    assert programs.find_program("git") == str(tmp_path / "git" / "git.exe")


def test_the_console_gets_no_escape_codes(monkeypatch):
    shown = []
    console = SimpleNamespace(isatty=lambda: True)
    monkeypatch.setattr(terminal, "sys", SimpleNamespace(platform="win32", stderr=console))
    monkeypatch.setattr(terminal, "_to_stderr", shown.append)
    monkeypatch.setenv("COLUMNS", "60")
    terminal.Bar().show("Reading", 1, 1)
    terminal.Bar().waiting()
    blank = f"\r{' ' * 59}\r"
    assert shown == [f"{blank}Reading [{'#' * 24}] 100%{blank}", f"{blank}Waiting for another daybook to finish.\n"]


@pytest.mark.skipif(sys.platform == "win32", reason="a link stands in for the redirection, and needs a privilege there")
def test_a_ledger_that_would_go_with_the_stores_python_is_warned_of(daybook, home, tmp_path):
    home.session().prompt().reply()
    assert "Microsoft Store" not in daybook.build(home).result.stderr
    private = tmp_path / "Packages" / "PythonSoftwareFoundation.Python.3.12_abc" / "LocalCache" / "Local"
    private.mkdir(parents=True)
    daybook.ledger.symlink_to(daybook.ledger.rename(private / "ledger.sqlite"))
    assert "when the Microsoft Store's Python is reset or removed" in daybook.build(home).result.stderr

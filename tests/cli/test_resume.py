"""`resume`, with a stand-in for `claude` as the only program on the PATH."""

import os
import subprocess

import pytest

from tests.support import IS_WINDOWS

PROGRAM = "claude.cmd" if IS_WINDOWS else "claude"
SHELL_SCRIPT = '#!/bin/sh\nprintf "%s\\n" "$(pwd -P)" "$@" > "$NOTE"\nexit "${STATUS:-0}"\n'
BATCH_FILE = """@echo off
cd > "%NOTE%"
echo %1>> "%NOTE%"
echo %2>> "%NOTE%"
if not "%3"=="" echo %3>> "%NOTE%"
exit /b %STATUS%
"""


def going_to(folder):
    """Return how the printed command changes to a folder whose name has no special characters."""
    return f"Set-Location -LiteralPath '{folder}';" if IS_WINDOWS else f"cd {folder} &&"


@pytest.fixture(autouse=True)
def launched(tmp_path, monkeypatch, home):
    """The folder and the arguments that the stand-in was run with."""
    program, note = tmp_path / "bin" / PROGRAM, tmp_path / "launched"
    program.parent.mkdir()
    program.write_text(BATCH_FILE if IS_WINDOWS else SHELL_SCRIPT)
    program.chmod(0o755)
    for name, value in {"PATH": program.parent, "NOTE": note, "STATUS": 0, "CLAUDE_CONFIG_DIR": home.root}.items():
        monkeypatch.setenv(name, str(value))
    return lambda: note.read_text().splitlines() if note.exists() else None


@pytest.fixture
def folder(tmp_path):
    path = tmp_path.resolve() / "it's a $(shop); `really`"
    path.mkdir()
    return str(path)


@pytest.fixture
def root(home, folder):
    return home.session("root", cwd=folder, slug="shop").prompt().reply()


def test_claude_runs_in_the_folder_that_the_session_started_in(daybook, home, root, folder, launched):
    root.set(cwd=f"{folder}/sub").prompt().reply().prompt()
    assert daybook.run("resume", home, "ro").stderr == ""
    assert launched() == [folder, "--resume", "root"]


def test_the_exit_status_is_claudes(daybook, home, root, monkeypatch):
    monkeypatch.setenv("STATUS", "7")
    assert daybook.run("resume", home, "root", code=None).exit_code == 7


def test_print_runs_nothing_and_gives_a_command_that_a_shell_reads_as_meant(daybook, home, root, folder, launched):
    command = daybook.run("resume", home, "root", "--print").stdout
    assert launched() is None
    if IS_WINDOWS:  # Wine has no PowerShell to read it.
        assert command == going_to(folder.replace("'", "''")) + " claude --resume root\n"
    else:
        subprocess.run(["/bin/sh", "-c", command], check=True)
        assert launched() == [folder, "--resume", "root"]


def test_print_keeps_the_real_path_of_a_home_folder(daybook, home):
    home.session("s1").prompt()
    assert daybook.run("resume", home, "s1", "--print").stdout == f"{going_to('/home/dev/shop')} claude --resume s1\n"


@pytest.mark.parametrize(("flags", "taken"), [([], "root"), (["--latest"], "leaf")])
def test_the_most_recently_active_descendant_is_named_and_taken_on_request(daybook, home, root, launched, flags, taken):
    leaf = root.fork("early", slug="shop").prompt().fork("leaf", slug="shop").prompt()
    root.wait(hours=1).fork("late", slug="shop").prompt()
    leaf.wait(hours=2).prompt()
    told = daybook.run("resume", home, "root", *flags).stderr
    assert ("leaf" in told, told.startswith("warning"), launched()[-1]) == (True, not flags, taken)


def test_latest_without_forks_is_the_session_itself(daybook, home, root, launched):
    daybook.run("resume", home, "root", "--latest")
    assert launched()[-1] == "root"


def test_an_unused_fork_resumes_in_its_parents_folder(daybook, home, root, folder, launched):
    root.fork("unused", slug="shop")
    daybook.run("resume", home, "unused")
    assert launched() == [folder, "--resume", "unused"]


def test_a_session_of_another_home_gets_a_note(daybook, home, root, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "other"))
    assert "CLAUDE_CONFIG_DIR" in daybook.run("resume", home, "root", "--print").stderr


@pytest.mark.parametrize(("lost", "message"), [("program", "not on the PATH"), ("log", "is gone")])
def test_what_is_missing_is_named(daybook, home, root, tmp_path, launched, lost, message):
    daybook.run("list", home, "--all")
    {"program": (tmp_path / "bin" / PROGRAM).unlink, "log": root.delete}[lost]()
    assert message in daybook.run("resume", home, "root", code=1).stderr
    assert launched() is None


def test_a_session_whose_folder_is_gone_is_resumed_in_the_current_one(daybook, home, root, folder, launched):
    os.rmdir(folder)
    assert daybook.run("resume", home, "root", "--print").stdout == "claude --resume root\n"
    assert "folder is gone" in daybook.run("resume", home, "root", code=None).stderr
    assert launched()[0] == os.getcwd()


def test_a_removed_worktree_gives_way_to_its_repository_and_a_relocated_session_to_its_new_folder(
    daybook, home, tmp_path
):
    home.session("tree", cwd=f"{tmp_path}/.claude/worktrees/fix").prompt()
    home.session("moved", cwd="/srv/old").prompt().note("relocated", relocatedCwd="/srv/new")
    assert (
        daybook.run("resume", home, "tree", "--print").stdout
        == f"{going_to(tmp_path.as_posix())} claude --resume tree\n"
    )
    assert daybook.run("resume", home, "moved", "--print").stdout == f"{going_to('/srv/new')} claude --resume moved\n"


@pytest.mark.parametrize("id", ["--help", "s1; echo"])
def test_an_id_that_a_command_would_misread_is_refused(daybook, home, root, launched, id):
    root.set(sessionId=id).prompt()
    assert "not put in a command" in daybook.run("resume", home, "--", id, code=1).stderr
    assert launched() is None


def test_a_folder_with_control_characters_is_not_printed(daybook, home):
    home.session("s1", cwd="/srv/\x1b[2Jshop").prompt()
    assert daybook.run("resume", home, "s1", "--print", code=1).stdout == ""


def test_an_agent_in_the_current_folder_is_not_run(daybook, home, root, launched, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path / "bin")
    monkeypatch.setenv("PATH", ".")
    assert "not on the PATH" in daybook.run("resume", home, "root", code=1).stderr
    assert launched() is None

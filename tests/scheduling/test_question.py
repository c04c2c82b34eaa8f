"""Only a person at a terminal is asked before changed options remove pages."""

import json
import os
import subprocess

import pytest

from tests.support import COMMAND, IS_WINDOWS, Site, files_under


def at_terminal(*args, answer):
    if IS_WINDOWS:
        pytest.skip("Windows has no pseudo-terminal that Python can open")
    keyboard, terminal = os.openpty()
    with subprocess.Popen([*COMMAND, *args], stdin=terminal, stdout=terminal, stderr=terminal) as process:
        os.write(keyboard, answer)
    os.write(terminal, b"<end>")
    screen = b""
    while b"<end>" not in screen:
        screen += os.read(keyboard, 65536)
    os.close(keyboard)
    os.close(terminal)
    return process.returncode, screen.decode()


@pytest.mark.parametrize(
    ("args", "removed"),
    [
        ("--transcripts --project shop", "1 day, 1 session"),
        ("", "2 transcripts"),
        ("--transcripts --format html,json", "all Markdown files"),
    ],
)
def test_no_leaves_the_site_and_its_record_as_they_were(user, args, removed):
    user.run("build", "--all", "--transcripts")
    before = files_under(user.out), json.loads(user.run("status", "--json").stdout)["last_build"]
    code, screen = at_terminal("build", *args.split(), answer=b"\n")
    assert (code, f"remove from the site: {removed}. Go on? [y/N]" in screen) == (1, True), screen
    assert (files_under(user.out), json.loads(user.run("status", "--json").stdout)["last_build"]) == before


@pytest.mark.parametrize(("flag", "answer"), [([], b"y\n"), (["--yes"], b"n\n"), (["--clean", "--all"], b"n\n")])
def test_yes_goes_ahead(user, flag, answer):
    user.run("build", "--all")
    code, screen = at_terminal("build", "--project", "shop", *flag, answer=answer)
    assert (code, "Go on?" in screen, Site(user.out).days()) == (0, not flag, ["2026-05-17"])


def test_nobody_is_asked_when_nothing_is_removed_or_there_is_no_terminal(user):
    user.run("build", "--all")
    assert at_terminal("build", "--transcripts", answer=b"n\n")[0] == 0
    assert "Go on?" not in user.run("build", "--project", "shop").stderr
    assert Site(user.out).days() == ["2026-05-17"]


def test_a_schedule_that_would_show_less_asks_too(user):
    user.has_a_scheduler()
    user.run("build", "--all", "--transcripts")
    code, screen = at_terminal("schedule", answer=b"n\n")
    assert (code, "Schedule it? [y/N]" in screen, user.job.read_bytes()) == (1, True, b"")

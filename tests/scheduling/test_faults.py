"""Ways in which a daily build that was set up would not run, or would run otherwise than the user thinks."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from daybook.scheduling import launchd
from daybook.scheduling.job import saved_job


def status(user):
    return json.loads(user.run("status", "--json").stdout)


@pytest.mark.parametrize(
    ("processes", "is_missing"), [(["init", "anacron"], True), (["init", "crond"], False), ([None, "bash"], False)]
)
def test_a_cron_that_is_not_running_is_noticed(user, processes, is_missing):
    user.has("cron")
    user.runs(*processes)
    assert ("cron is not running" in user.run("schedule").stderr) == is_missing
    assert ("cron is not running" in user.run("status").stdout) == is_missing
    assert ("cron_not_running" in status(user)["problems"]) == is_missing


@pytest.mark.parametrize(("refusals", "code", "hour"), [(3, 0, 8), (9, 1, 7), (99, 1, None)])
def test_launchd_is_given_time_to_let_go_of_the_old_job(user, monkeypatch, refusals, code, hour):
    user.has("launchd")
    user.run("schedule")
    answers, attempt = [5] * refusals, launchd.attempt

    def busy(*command):
        if command[1] == "bootstrap" and answers:
            return subprocess.CompletedProcess(command, answers.pop(), b"", b"Bootstrap failed: 5")
        return attempt(*command)

    monkeypatch.setattr(launchd, "attempt", busy)
    monkeypatch.setattr(launchd, "time", SimpleNamespace(sleep=lambda _: None))
    told = user.run("schedule", "--at", "8:00", code=code).stderr
    assert ("could not be put back" in told) == (hour is None)
    assert f"<integer>{hour}</integer>" in user.job.read_text() if hour else not user.job.read_text()


@pytest.mark.parametrize(
    ("shown", "folder"),
    [("LANG=C", ".config"), ("XDG_CONFIG_HOME={}/etc", "etc"), ("XDG_CONFIG_HOME=$'{}/ż o\\'s'", "ż o's")],
)
def test_units_go_where_systemd_looks_and_not_where_the_shell_says(user, monkeypatch, shown, folder):
    user.has("systemd")
    (user.bin / "environment").write_text(shown.format(user.home) + "\n")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(user.home / "shell"))
    user.run("schedule")
    assert list(user.home.rglob("*.timer")) == [user.home / folder / "systemd/user/daybook-build.timer"]
    assert saved_job().environment["XDG_CONFIG_HOME"] == str(user.home / "shell")
    user.run("schedule", "--remove")
    assert list(user.home.rglob("*.timer")) == []


def test_scheduling_again_says_what_changes(user, monkeypatch):
    user.has_a_scheduler()
    assert "the job:" not in user.run("schedule", "--recaps", "--project", "s*", "--strict").stderr
    monkeypatch.delenv("TZ")
    told = user.run("schedule", "--strict", "--all").stderr
    assert "Dropped from the job: --project 's*', --recaps, TZ=UTC\nAdded to the job: --all\n" in told


@pytest.mark.parametrize(
    ("prefix", "tagged", "is_temporary"),
    [("uv/archive-v0/abc", "uv", True), ("tmp/venv", "other", True), ("tools/daybook", "tools/daybook", False)],
)
def test_a_temporary_install_is_warned_of(user, monkeypatch, prefix, tagged, is_temporary):
    user.has_a_scheduler()
    (user.folder / tagged).mkdir(parents=True)
    (user.folder / tagged / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(user.folder / prefix))
    assert ("temporary install" in user.run("schedule").stderr) == is_temporary


def test_a_mistyped_flag_is_not_a_failed_build(user):
    user.run("build", "--all")
    before = status(user)["last_build"]
    for args in ("--since never", "--format htm", "--config none.toml", "--theme none", "--tz Mars", "--images"):
        user.run("build", *args.split(), code=2)
        assert status(user)["last_build"] == before, args


def test_a_flag_of_the_daily_job_that_no_longer_works_is_a_failed_build(user):
    user.has_a_scheduler()
    (user.home / "theme").mkdir()
    user.run("build", "--all", "--theme", "theme")
    user.run("schedule", "--theme", "theme")
    (user.home / "theme").rmdir()
    assert subprocess.run(saved_job().command, capture_output=True).returncode == 2
    assert "is not a folder" in status(user)["last_build"]["error"]

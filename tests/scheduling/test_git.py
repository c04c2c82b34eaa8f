import os

import pytest

import daybook
from daybook.model.errors import UsageError
from daybook.options.settings import options_from, settings_from
from daybook.scheduling.job import saved_job
from tests.support import IS_WINDOWS

GIT = "git.exe" if IS_WINDOWS else "git"
MENTION = "with --git"


@pytest.fixture
def user(user):
    user.has_a_scheduler()
    (user.bin / GIT).write_text("#!/bin/sh\nexit 1\n")
    (user.bin / GIT).chmod(0o755)
    return user


def scheduled(user, *args):
    user.run("schedule", "--out", user.out, *args)
    return [option for option in saved_job().options if option[0] in ("--git", "--no-git", "--repo")]


def test_a_new_site_gets_git_unless_that_is_refused_or_missing(user):
    assert scheduled(user) == [["--git"]]
    assert scheduled(user, "--no-git") == [["--no-git"]]
    assert scheduled(user, "--repo", "a", "--repo", "~/b") == [["--repo", str(user.home / name)] for name in "ab"]
    user.configure("git = false")
    assert scheduled(user) == []
    user.configure("")
    (user.bin / GIT).unlink()
    assert scheduled(user) == []


@pytest.mark.skipif(IS_WINDOWS, reason="a task on Windows gets the user's PATH")
def test_the_job_finds_a_git_that_is_outside_the_systems_folders(user):
    scheduled(user)
    assert saved_job().environment["PATH"] == f"{user.bin}:{os.defpath}"
    user.patch.setattr(os, "defpath", f"/bin:{user.bin}")
    scheduled(user)
    assert "PATH" not in saved_job().environment


def test_an_existing_site_goes_on_as_it_was_and_shows_no_more(user):
    user.run("build", "--all", "--out", user.out)
    assert scheduled(user) == []
    assert "(what git says)" in user.run("schedule", "--out", user.out, "--git", code=1).stderr
    user.run("build", "--all", "--out", user.out, "--git")
    assert scheduled(user) == [["--git"]]
    assert "(other repositories)" in user.run("schedule", "--out", user.out, "--repo", "a", code=1).stderr
    assert "leave out: what git says" in user.run("schedule", "--out", user.out, "--no-git").stderr


def test_a_build_mentions_git_once_and_only_where_there_is_a_repository(user):
    def build(*args):
        return user.run("build", "--all", "--out", user.out, *args).stderr

    assert MENTION not in build()
    (user.home / "till" / ".git").mkdir(parents=True)
    user.logs.session(cwd=str(user.home / "till")).prompt().reply()
    user.logs.write()
    assert [MENTION in build(*args) for args in (["--no-git"], [], [], ["--clean"])] == [False, True, False, False]


def test_the_flags_and_the_config_settle_git(user):
    def settled(**flags):
        options = options_from(settings_from({"tz": "UTC", **flags}))
        return options.git, options.repos

    user.configure('repo = "shop.git"')
    assert settled(git=None) == (True, (user.config.parent / "shop.git",))
    assert settled(git=False) == settled() == (False, ())  # The second is a command that has no --git.
    user.configure("git = false")
    assert settled(git=None, repo=["a"]) == (True, (user.home / "a",))
    with pytest.raises(UsageError, match="cannot go with --no-git"):
        daybook.build(user.out, git=False, repo="a")

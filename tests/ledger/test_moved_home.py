"""`~/.claude` is one source wherever the user's home moves. Any other folder is known by its path."""

import os
import shutil
from pathlib import Path

import pytest

from daybook.readers.claude.reader import ClaudeReader
from tests.ledger.support import counts, sql
from tests.logs import Home
from tests.support import ROOT

links = pytest.mark.skipif(os.name == "nt", reason="symbolic links")


@pytest.fixture
def become(tmp_path, monkeypatch):
    """Switches to a user, and gives that user's home folder."""

    def switch(name):
        folder = tmp_path.resolve() / name
        folder.mkdir(exist_ok=True)
        for variable in ("HOME", "USERPROFILE"):
            monkeypatch.setenv(variable, str(folder))
        return folder

    return switch


def logs(root, *sessions):
    home = Home(root)
    for session in sessions:
        home.session(session).prompt().reply()
    return home.write()


def listed(daybook, source, *more):
    flags = [word for other in more for word in ("--source", other)]
    return sorted(row["id"] for row in daybook.json("list", source, "--all", *flags))


def archive(daybook, root):
    """Leaves `archived` only in the ledger, and `live` in its log too."""
    daybook.build(logs(root, "archived", "live"))
    next(root.glob("projects/*/archived.jsonl")).unlink()


@pytest.mark.parametrize("old_folder_stays", [False, True])
@pytest.mark.parametrize("logs_come_along", [False, True])
def test_every_day_is_kept_under_another_user_name(daybook, become, old_folder_stays, logs_come_along):
    old = become("sam") / ".claude"
    archive(daybook, old)
    new = become("kim") / ".claude"
    if logs_come_along:
        shutil.copytree(old, new, copy_function=shutil.copy)  # with new mtimes
    if not old_folder_stays:
        shutil.rmtree(old.parent)
    assert counts(daybook.build(new)) == (2, 2, 200)
    assert listed(daybook, logs(new, "later")) == ["archived", "later", "live"]
    assert sql(daybook.ledger, "SELECT count(*) FROM sources") == [(1,)]


def test_the_old_folder_may_be_named_beside_the_new(daybook, become):
    old = become("sam") / ".claude"
    archive(daybook, old)
    new = shutil.copytree(old, become("kim") / ".claude")
    assert counts(daybook.build(old, "--source", new)) == (2, 2, 200)
    assert listed(daybook, new) == ["archived", "live"]


def test_a_new_home_that_was_first_read_by_its_path_gains_the_archive(daybook, become, tmp_path):
    old = become("sam") / ".claude"
    archive(daybook, old)
    new = logs(shutil.copytree(old, tmp_path / "kim" / ".claude"), "later")
    assert listed(daybook, new) == ["later", "live"]
    become("kim")
    assert counts(daybook.build(new)) == (3, 3, 300)
    assert sql(daybook.ledger, "SELECT name, gone FROM files ORDER BY name") == [
        ("archived.jsonl", 1),
        ("later.jsonl", 0),
        ("live.jsonl", 0),
    ]


def test_two_people_whom_a_ledger_already_tells_apart_stay_apart(daybook, become, tmp_path):
    sam, kim = logs(become("sam") / ".claude", "sams"), logs(tmp_path / "kim" / ".claude", "kims")
    assert listed(daybook, sam, kim) == ["kims", "sams"]
    become("kim")
    assert listed(daybook, kim) == ["kims"]
    become("sam")
    assert listed(daybook, sam) == ["sams"]


def test_a_second_account_is_known_by_its_path(daybook, become):
    user = become("sam")
    assert listed(daybook, logs(user / ".claude-work", "work")) == ["work"]
    assert listed(daybook, logs(user / ".claude", "own")) == ["own"]
    assert listed(daybook, logs(become("kim") / ".claude-work", "other")) == ["other"]


def test_any_usual_home_of_a_reader_follows_the_user_and_keeps_to_itself(daybook, become, monkeypatch):
    monkeypatch.setattr(ClaudeReader, "usual_homes", ("~/.claude", "~/.config/claude"))
    user = become("sam")
    listed(daybook, logs(user / ".claude", "one"), logs(user / ".config" / "claude", "two"))
    user = become("kim")
    assert (listed(daybook, user / ".config" / "claude"), listed(daybook, user / ".claude")) == (["two"], ["one"])


@links
def test_a_linked_home_follows_the_user(daybook, become):
    user = become("sam")
    (user / ".claude").symlink_to(logs(user / "dotfiles" / "claude"))
    archive(daybook, user / ".claude")
    assert listed(daybook, logs(become("kim") / ".claude", "later")) == ["archived", "later", "live"]


@links
def test_a_link_that_is_switched_between_two_accounts_keeps_them_apart(daybook, become):
    user = become("sam")
    link = user / ".claude"
    for account in ("work", "own", "work", "own"):
        link.unlink(missing_ok=True)
        link.symlink_to(logs(user / account, account))
        assert listed(daybook, link) == [account]


@links
@pytest.mark.parametrize("name", [".claude", "elsewhere"])
def test_a_home_that_moved_and_left_a_link_is_the_same_source(daybook, become, tmp_path, name):
    old = become("sam") / name
    archive(daybook, old)
    old.symlink_to(old.rename(tmp_path / "disk"))
    assert listed(daybook, old) == ["archived", "live"]


class Released:
    """The ledger of 0.1.0, whose first source was a `.claude` and whose second was not."""

    folder = ROOT / "fixtures" / "releases" / "0.1.0"

    def __init__(self, daybook, tmp_path):
        self.daybook, self.old = daybook, tmp_path.resolve() / "sam" / ".claude"
        shutil.copy(self.folder / "ledger.sqlite", daybook.ledger)
        self.place("/home/sam/.claude", self.old)

    def place(self, before, now):
        homes = [os.fsencode(home).hex() for home in (now, before)]
        statement = "UPDATE sources SET home = x'{}' WHERE home = x'{}'".format(*homes)
        assert sql(self.daybook.ledger, statement, "SELECT changes()") == [(1,)]

    def copy_logs(self, root):
        return shutil.copytree(self.folder / "claude", root, copy_function=shutil.copy)

    def is_adopted(self):
        return "gone-shared-day" in listed(self.daybook, Path.home() / ".claude")


@pytest.fixture
def released(daybook, tmp_path, become):
    become("kim")
    return Released(daybook, tmp_path)


@pytest.mark.parametrize(("old", "new"), [("gone", "none"), ("gone", "copy"), ("stays", "copy"), ("empty", "none")])
def test_the_one_claude_folder_of_a_released_ledger_is_adopted(released, old, new):
    if old != "gone":
        released.copy_logs(released.old) if old == "stays" else logs(released.old)
    if new == "copy":
        released.copy_logs(Path.home() / ".claude")
    assert released.is_adopted()
    assert "laptop" not in listed(released.daybook, Path.home() / ".claude")


def test_a_released_ledgers_folder_that_holds_other_sessions_is_someone_elses(released):
    released.copy_logs(released.old)
    logs(Path.home() / ".claude", "mine")
    assert not released.is_adopted()
    shutil.rmtree(released.old)
    assert not released.is_adopted()


def test_neither_of_two_claude_folders_in_a_released_ledger_is_adopted(released, tmp_path):
    released.place("/home/sam/laptop", tmp_path / "bo" / ".claude")
    assert listed(released.daybook, Path.home() / ".claude") == []
    assert "gone-shared-day" in listed(released.daybook, released.old)


@links
def test_a_released_ledger_follows_a_link_that_leads_to_the_same_place_in_the_new_home(released, tmp_path):
    released.place(released.old, tmp_path / "sam" / "dotfiles" / "claude")
    (Path.home() / ".claude").symlink_to(logs(Path.home() / "dotfiles" / "claude"))
    assert released.is_adopted()

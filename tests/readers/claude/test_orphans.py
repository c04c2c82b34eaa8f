"""Task folders whose session is gone."""

import os
import shutil

import pytest

from daybook import find_orphan_task_dirs, move_orphan_task_dirs
from daybook.model.errors import DaybookError
from tests.support import CASES, files_under, symlink

ORPHAN = "15000003-0000-4000-8000-000000000000"


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(CASES / "tasks", tmp_path / "copy")


def test_an_orphan_is_listed_and_nothing_is_touched(root, daybook):
    before = files_under(root)
    assert daybook.run("tasks", root, "--orphans").stdout == f"{ORPHAN}\n"
    assert daybook.json("tasks", root, "--orphans") == [ORPHAN]
    assert files_under(root) == before


def test_moving_takes_the_orphan_and_leaves_a_teams_folder_alone(root, daybook):
    expected = {path.replace(ORPHAN, f".bak/{ORPHAN}"): data for path, data in files_under(root).items()}
    assert "tasks/checkout-team/1.json" in expected
    assert daybook.json("tasks", root, "--orphans", "--move") == {"success": True, "deletedCount": 1, "moved": [ORPHAN]}
    assert files_under(root) == expected
    assert daybook.json("tasks", root, "--orphans", "--move")["deletedCount"] == 0


def test_an_earlier_backup_is_never_overwritten(root):
    for name in (ORPHAN, f"{ORPHAN}.1"):
        (root / "tasks/.bak" / name).mkdir(parents=True)
    assert [path.name for path in move_orphan_task_dirs(root)] == [f"{ORPHAN}.2"]


@pytest.mark.parametrize("kind", ["old", "empty", "renamed", "agent", "upper case"])
def test_any_transcript_keeps_its_task_folder(home, kind):
    id = "abcdef03-0000-4000-8000-000000000000"
    session = home.task_file(id.upper() if kind == "upper case" else id, 1).session(id)
    if kind == "old":
        session.prompt().touch("2020-01-01")
    elif kind == "renamed":
        session.prompt().path = session.path.with_name("other.jsonl")
    elif kind == "agent":
        session.delete().stray_agent(layout="beside").prompt()
    assert find_orphan_task_dirs(home.write()) == []


def test_a_home_without_tasks_has_no_orphans(home):
    assert move_orphan_task_dirs(home.write()) == []
    assert not (home.root / "tasks").exists()


@pytest.mark.parametrize("flaw", ["missing", "unreadable", "linked"])
def test_projects_that_cannot_be_read_in_full_refuse_the_move(root, daybook, monkeypatch, tmp_path, flaw):
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("-shop"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    if flaw == "missing":
        shutil.rmtree(root / "projects")
    elif flaw == "linked":
        symlink(root / "projects/elsewhere", tmp_path)
    else:
        monkeypatch.setattr(os, "scandir", refusing)
    assert "would look orphaned" in daybook.run("tasks", root, "--orphans", "--move", code=1).stderr
    assert (root / "tasks" / ORPHAN).is_dir()


def test_a_refusal_in_one_source_moves_nothing_in_another(root, daybook, tmp_path):
    daybook.run("tasks", root, "--source", tmp_path / "zero", "--orphans", "--move", code=1)
    assert (root / "tasks" / ORPHAN).is_dir()


def test_a_linked_backup_folder_is_refused(root, tmp_path):
    symlink(root / "tasks/.bak", tmp_path)
    with pytest.raises(DaybookError, match="symbolic link"):
        move_orphan_task_dirs(root)
    assert (root / "tasks" / ORPHAN).is_dir()

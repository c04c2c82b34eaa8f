"""Sources that stand for several homes: the usual two, a list in the environment, and Cowork's folder."""

import shutil
from pathlib import Path

import pytest

from daybook import collect, find_orphan_task_dirs
from tests.logs import Home


def make(root, session):
    return Home(root, seed=session).session(session).prompt().reply().home.write()


def found(*source):
    collection = collect(*source, all=True)
    return sorted(event.ref for event in collection.events), [(w.code, w.file) for w in collection.warnings]


@pytest.fixture
def cowork(tmp_path):
    root = tmp_path / "Claude" / "local-agent-mode-sessions"
    for way, session in (("org/ann/t1", "s1"), ("org/ann/t2", "s2"), ("org/bo/t3", "s3"), ("club/ann/t4", "s4")):
        make(root / way / ".claude", session)
    return root


def test_either_usual_home_may_be_absent_and_keeps_its_archive(monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    assert found() == ([], [("claudecode_dir_missing", ".claude")])
    second = make(Path.home() / ".config/claude", "second")
    assert (found(), find_orphan_task_dirs()) == ((["second"], []), [])
    make(Path.home() / ".claude", "first")
    assert found() == (["first", "second"], [])
    shutil.rmtree(second)
    assert found() == (["first", "second"], [])


@pytest.mark.parametrize(
    ("value", "sessions", "missing"),
    [
        ("~/a,~/b", ["a", "b"], []),
        ("~/a, ~/b,", ["a", "b"], []),
        ("~/c,d", ["cd"], []),
        ("~/c,d,~/a", ["a", "cd"], []),
        ("~/a,~/gone", ["a"], ["gone"]),
        ("~/x,y", [], ["x,y"]),
    ],
)
def test_the_variable_may_hold_a_list(monkeypatch, value, sessions, missing):
    for name in ("a", "b", "c,d"):
        make(Path.home() / name, name.replace(",", ""))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", value)
    assert found() == (sessions, [("claudecode_dir_missing", name) for name in missing])


@pytest.mark.parametrize(
    ("level", "count"), [("..", 4), (".", 4), ("org", 3), ("org/ann", 2), ("org/ann/t1", 1), ("org/ann/t1/.claude", 1)]
)
def test_cowork_is_a_source_at_any_level(cowork, level, count):
    assert found(cowork) == (["s1", "s2", "s3", "s4"], [])
    assert found(cowork / level) == (["s1", "s2", "s3", "s4"][:count], [])


def test_a_copy_of_coworks_folder_may_have_any_name(cowork, tmp_path):
    assert found(cowork.rename(tmp_path / "backup")) == (["s1", "s2", "s3", "s4"], [])


def test_a_folder_of_users_is_no_source(tmp_path):
    make(tmp_path / "users/ann/.claude", "s1")
    assert found(tmp_path / "users") == ([], [("claudecode_dir_missing", "users")])


def test_cowork_tasks_come_and_go_and_the_report_keeps_them(cowork, daybook):
    source = f"Desk={cowork}"
    daybook.build(source)
    shutil.rmtree(cowork / "org/ann")
    make(cowork / "org/bo/t5/.claude", "s5")
    site = daybook.build(source, "--strict")
    assert [(card["ref"], card["sources"]) for card in site.day()["sessions"]] == [
        (f"s{number}", ["Desk"]) for number in range(1, 6)
    ]
    assert "settings changed" not in site.result.stderr
    assert "5 sessions" in daybook.run("digest", source, "--all", "--strict").stderr
    assert "5 sessions" in daybook.run("export", source, "--all", "-o", daybook.folder / "all.html").stderr


def test_a_site_inside_coworks_folder_is_refused(cowork, daybook):
    assert "source" in daybook.run("build", cowork, "--out", cowork / "site", code=None).stderr
    assert not (cowork / "site").exists()

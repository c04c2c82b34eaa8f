"""Which files are opened, and which are left alone."""

import builtins
import errno
import os
from pathlib import Path

import pytest

from tests.support import DAY, files_under, symlink

JSON = ("--format", "json")


@pytest.fixture
def opened(home, monkeypatch):
    """The basenames of the home's files that were opened. Homes this small are read in the test's own process."""
    names, real = set(), builtins.open

    def spy(path, *args, **options):
        if str(path).startswith(str(home.root)):
            names.add(Path(path).name)
        return real(path, *args, **options)

    monkeypatch.setattr(builtins, "open", spy)
    return names


def refs(site):
    return sorted(card["ref"] for card in site.day()["sessions"])


def refuse(monkeypatch, module, function, name):
    """Tests may run as root, whom permissions do not stop."""
    real = getattr(module, function)

    def refusing(path, *args, **options):
        if str(path).endswith(name):
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return real(path, *args, **options)

    monkeypatch.setattr(module, function, refusing)


def test_a_log_last_written_over_48_hours_before_the_range_is_not_opened(home, daybook, opened):
    home.session("old").prompt().touch("2026-05-14T23:59:59Z")
    home.session("edge").prompt().touch("2026-05-15T00:00:00Z")
    site = daybook.build(home, *JSON, "--day", DAY)
    assert (opened, refs(site)) == ({"edge.jsonl"}, ["edge"])
    assert "1 older log is not yet in the ledger; --all archives it." in site.result.stderr
    assert refs(daybook.build(home, *JSON)) == ["edge", "old"]
    assert "older log" not in daybook.build(home, *JSON, "--day", DAY).result.stderr


def test_old_ancestors_of_a_fork_in_range_are_opened(home, daybook, opened):
    root = home.session("root", at="2026-05-01T09:00:00Z").prompt().reply().touch("2026-05-01T10:00:00Z")
    middle = root.fork("middle").prompt().touch("2026-05-01T11:00:00Z")
    root.fork("aunt").prompt().touch("2026-05-01T11:00:00Z")
    middle.fork("leaf", at=f"{DAY}T09:00:00Z").prompt().touch(f"{DAY}T10:00:00Z")
    assert refs(daybook.build(home, *JSON, "--day", DAY)) == ["leaf"]
    assert opened == {"root.jsonl", "middle.jsonl", "leaf.jsonl"}


def test_an_unchanged_log_is_not_opened_again(home, daybook, opened):
    home.session("still").prompt()
    growing = home.session("growing").prompt()
    daybook.build(home, *JSON)
    opened.clear()
    assert daybook.build(growing.prompt().home, *JSON).day()["totals"]["prompts"] == 3
    assert opened == {"growing.jsonl"}


def test_nothing_but_logs_and_their_side_files_is_opened(home, daybook, opened):
    s = home.session("s1").prompt()
    s.spawn(id="a1").finish().bash("make", f"Saved to {s.folder}/tool-results/big.jsonl")
    for path in (".credentials.json", "settings.json", "history.jsonl", f"{s.folder}/tool-results/big.jsonl"):
        home.file(path, "{}\n")
    daybook.build(home, "--format", "md", "--transcripts")
    assert opened == {"s1.jsonl", "agent-a1.jsonl", "agent-a1.meta.json"}


def test_a_symlinked_project_folder_is_not_followed(home, daybook, tmp_path):
    home.session("here").prompt()
    away = home.session("away", slug="linked").prompt()
    home.write()
    away.path.parent.rename(tmp_path / "elsewhere")
    symlink(away.path.parent, tmp_path / "elsewhere")
    assert refs(daybook.build(home.root, *JSON)) == ["here"]


def test_a_log_linked_under_two_projects_is_one_session(home, daybook):
    s = home.session("s1").prompt().reply()
    (home.write() / "projects/worktree").mkdir()
    os.link(s.path, home.root / "projects/worktree/s1.jsonl")
    totals = daybook.build(home, *JSON).day()["totals"]
    assert (totals["sessions"], totals["prompts"], totals["tokens"]["output"]) == (1, 1, 100)


@pytest.mark.parametrize(("module", "function", "name"), [(builtins, "open", "bad.jsonl"), (os, "scandir", "locked")])
def test_what_cannot_be_read_warns_by_basename_and_is_tried_again(home, daybook, monkeypatch, module, function, name):
    home.session("good").prompt()
    home.session("bad", slug="locked").prompt()
    home.write()
    with monkeypatch.context() as patch:
        refuse(patch, module, function, name)
        site = daybook.build(home.root)
    assert refs(site) == ["good"]
    assert site.day()["warnings"] == [{"code": "claudecode_file_skipped", "file": name}]
    assert name in site.result.stderr
    assert str(home.root) not in site.result.stderr
    assert site.containing(str(home.root)) == []
    assert (refs(daybook.build(home, *JSON)), site.day()["warnings"]) == (["bad", "good"], [])


def test_a_missing_source_warns_and_the_build_goes_on(home, daybook, tmp_path):
    home.session("s1").prompt()
    site = daybook.build(home, *JSON, "--source", tmp_path / "laptop")
    assert refs(site) == ["s1"]
    assert site.day()["warnings"] == [{"code": "claudecode_dir_missing", "file": "laptop"}]
    assert not (tmp_path / "laptop").exists()


def test_an_empty_log_is_no_session_and_no_warning(home, daybook):
    home.session("empty")
    assert daybook.build(home, *JSON, "--strict").days() == []


def test_the_source_is_the_same_after_every_kind_of_report(home, daybook, tmp_path):
    home.session("s1").prompt().task_create("Ship").task_files().spawn().finish()

    def state():
        return files_under(home.root), {path: path.stat().st_mtime_ns for path in [home.root, *home.root.rglob("*")]}

    root, before = home.write(), state()
    assert refs(daybook.build(root, "--transcripts")) == ["s1"]
    for words in (["digest"], ["list"], ["export", "-o", tmp_path / "day.html"]):
        daybook.run(words[0], root, *words[1:], "--all")
    assert state() == before

"""Which files of a home are read, and that a log stays one log wherever Codex moves it."""

import json
import os
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from tests.ledger.support import counts
from tests.support import ROOT

JSON = ("--format", "json")
MOVES = {
    "archived": lambda thread: thread.archive(),
    "compressed": lambda thread: thread.compress(),
    "both": lambda thread: thread.archive().compress(),
}


@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
def test_a_log_that_is_moved_later_changes_no_page(daybook, codex, move):
    codex.thread().title("Fix the cart").prompt().commit().spawn().finish().reply()
    before = daybook.build(codex, "--transcripts").pages()
    for thread in codex.threads:
        move(thread)
    assert daybook.build(codex, "--transcripts", "--strict").pages() == before
    daybook.ledger.unlink()
    shutil.rmtree(daybook.out)
    assert daybook.build(codex, "--transcripts", "--strict").pages() == before


def test_a_compressed_log_that_is_resumed_counts_once(daybook, codex):
    t = codex.thread().prompt().reply().compress()
    daybook.build(codex, *JSON)
    t.compressed = False
    t.prompt().reply(output=7)
    assert counts(daybook.build(codex, *JSON)) == (2, 2, 107)


def test_a_plain_twin_wins(daybook, codex):
    t = codex.thread().prompt().reply()
    codex.write()
    Path(f"{t.path}.zst").write_bytes(b"half written")
    assert counts(daybook.build(codex, *JSON, "--strict")) == (1, 1, 100)


@pytest.mark.parametrize("layout", ["legacy", "paginated"])
def test_a_log_in_both_folders_counts_once(daybook, codex, layout):
    t = codex.thread(layout=layout).prompt().reply()
    (codex.write() / "archived_sessions").mkdir()
    shutil.copy(t.path, codex.root / "archived_sessions")
    t.prompt().reply(output=7)
    assert counts(daybook.build(codex, *JSON)) == (2, 2, 107)


@pytest.mark.parametrize("was_read", [False, True])
@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: b"junk" + data], ids=["cut", "junk"])
def test_damaged_compression_is_a_warning_and_loses_nothing_that_was_read(daybook, codex, damage, was_read):
    codex.thread().prompt().reply()
    t = codex.thread().prompt().reply(output=7)
    if was_read:
        daybook.build(codex, "--transcripts")
    t.compress().home.write()
    t.path.write_bytes(damage(t.path.read_bytes()))
    site = daybook.build(codex.root, "--transcripts")
    assert counts(site) == ((2, 2, 107) if was_read else (1, 1, 100))
    assert t.id in site.result.stderr


def test_memory_does_not_grow_with_a_compressed_logs_text(daybook, codex):
    t = codex.thread().prompt().compress()
    daybook.run("list", codex, "--all")  # so that imports are not measured
    for _ in range(200):
        t.run("cat data.txt", "x" * 100_000)
    codex.write()
    tracemalloc.start()
    try:
        (listed,) = daybook.json("list", codex.root, "--all", "--jobs", "1")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert listed["messages"] == 401
    assert peak < 5_000_000


def test_the_last_title_in_the_index_wins_and_outlives_it(daybook, codex):
    def titles():
        return [card["title"] for card in daybook.build(codex, *JSON).day()["sessions"]]

    t = codex.thread().prompt().event("thread_name_updated", thread_name="In the log").reply()
    assert titles() == ["In the log"]
    t.title("First").title("Second")
    codex.index += [b"not json\n", {"id": t.id, "thread_name": 7}, {"id": codex.new_id(t.now), "thread_name": "No log"}]
    assert titles() == ["Second"]
    t.title("Third")
    assert titles() == ["Third"]
    codex.index.clear()
    assert titles() == ["Third"]


def test_a_forgotten_session_leaves_the_site_with_its_agents_and_title(daybook, codex):
    kept = codex.thread().prompt().reply()
    t = codex.thread().title("Private matter").prompt().spawn("Private errand").finish().reply()
    assert daybook.build(codex, "--transcripts").containing("Private")
    daybook.run("forget", codex, t.id)
    for thread in codex.threads:
        thread.archive().compress()
    site = daybook.build(codex, "--transcripts")
    assert [card["ref"] for card in site.day()["sessions"]] == [kept.id]
    assert site.containing("Private") + site.containing(t.id) == []


AUDITED = """
import json, sys
from daybook.cli import main
opened = []
sys.addaudithook(lambda event, args: event in ("open", "sqlite3.connect") and opened.append(str(args[0])))
for words in json.loads(sys.argv[1]):
    assert not main(words, standalone_mode=False)
print(json.dumps(opened))
"""


def opened_under(root, *commands):
    words = json.dumps([[*map(str, command), "--jobs", "1"] for command in commands])
    done = subprocess.run([sys.executable, "-c", AUDITED, words], cwd=ROOT, capture_output=True, check=True)
    paths = map(Path, json.loads(done.stdout.splitlines()[-1]))
    return {path for path in paths if path.is_relative_to(root)}


def test_nothing_is_opened_but_rollouts_and_the_title_index(codex, tmp_path):
    t = codex.thread().title("Fix the cart").prompt()
    child = t.spawn().reply().archive().compress()
    root = codex.write().resolve()
    for name in ("auth.json", "config.toml", "history.jsonl", "state_5.sqlite", "sessions/notes.jsonl"):
        (root / name).write_text("{}\n")
    if os.name != "nt":
        (root / "sessions" / f"rollout-2026-05-17T09-00-00-{codex.new_id(t.now)}.jsonl").symlink_to(root / "auth.json")
    build = ["build", "--source", root, "--all", "--transcripts", "--out", tmp_path / "site"]
    opened = opened_under(root, build, ["replay", "--source", root, t.id])
    assert opened == {t.path.resolve(), child.path.resolve(), root / "session_index.jsonl"}


def test_a_codex_home_is_read_only_when_it_is_named(codex, home, monkeypatch):
    t = codex.thread().prompt().reply()
    home.session().prompt().reply()
    root = codex.write().resolve()
    shutil.copytree(root, usual := Path.home() / ".codex")
    monkeypatch.setenv("CODEX_HOME", str(root))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.write()))
    assert opened_under(root, ["list", "--all", "--source", root], ["list", "--all"]) == {t.path.resolve()}
    assert not [path for path in opened_under(root.anchor, ["list", "--all"]) if {root, usual} & {*path.parents}]

"""Logs that the real agents wrote against a scripted server, against the tables of what that server served."""

import re
import shutil

import pytest

_ROW = re.compile(r"^\| `([0-9a-f-]{36})` \|.*\| (\d+) / (\d+) / (\d+) / (\d+) \| (\d+) \|", re.MULTILINE)
_KINDS = ("input", "output", "cache_write", "cache_read")


@pytest.fixture
def scripted(corpus):
    if not (folder := corpus.with_name("corpus-scripted-work")).is_dir():
        pytest.skip("corpus-scripted-work is absent")
    return folder


def served(scripted, section):
    """Return the tokens and tool calls of each thread in one of the corpus's tables."""
    table = (scripted / "SOURCES.md").read_text("utf-8").partition(f"## {section}/\n")[2].partition("\n## ")[0]
    return {thread: tuple(map(int, counts)) for thread, *counts in _ROW.findall(table)}


def counted(site):
    """Return the tokens and tool calls of each session's main thread, of its housekeeping and of each agent."""
    found = {}
    for path in site.root.glob("data/sessions/*.json"):
        session = site.session(path.stem)
        main_calls = session["tool_calls"] - sum(agent["tool_calls"] for agent in session["agents"])
        rows = [(agent["id"], agent, agent["tool_calls"]) for agent in session["agents"]]
        rows += [(session["id"], session["main_thread"], main_calls)]
        rows += [(f"{session['id']} housekeeping", session["housekeeping"], 0)]
        found |= {name: (*(row["tokens"][kind] for kind in _KINDS), calls) for name, row, calls in rows}
    return {name: counts for name, counts in found.items() if any(counts) or "housekeeping" not in name}


@pytest.mark.parametrize(("agent", "threads"), [("claude", 16), ("codex", 23)])
def test_every_thread_has_what_it_was_served(daybook, scripted, agent, threads):
    expected = served(scripted, agent)
    assert len(expected) == threads
    if agent == "codex":
        reviewer = expected.pop("01a2c018-5328-7870-a8af-0317bf7e4786")
        expected["01a2c018-518e-74f2-9648-b079a93b61b8 housekeeping"] = reviewer
    assert counted(daybook.build(scripted / agent, "--format", "json", "--strict")) == expected


def test_real_sub_agents_are_the_same_after_their_migration(daybook, scripted, tmp_path):
    if not (originals := scripted.with_name("corpus-codex")).is_dir():
        pytest.skip("corpus-codex is absent")
    migrated, home = scripted / "codex-migrated", tmp_path / "rollouts"
    for source in (originals, migrated):
        for path in (log.relative_to(migrated) for log in migrated.rglob("*.jsonl")):
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / path, home / path)
        site = daybook.build(home, "--format", "json", "--strict")
        agents = {name: counts for name, counts in counted(site).items() if any(counts)}
        assert (agents, len(agents)) == (served(scripted, "codex-migrated"), 2)
        assert "warning" not in site.result.stderr.lower()

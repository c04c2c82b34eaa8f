"""Databases that the real OpenCode wrote, against what its scripted server sent. They lie beside DAYBOOK_CORPUS."""

import json
import shutil

import pytest

from tests.support import CORPUS, files_under

OLD, NEW = CORPUS.with_name("corpus-opencode"), CORPUS.with_name("corpus-opencode-v2")
pytestmark = pytest.mark.skipif(not (OLD.is_dir() and NEW.is_dir()), reason="the corpora of OpenCode are absent")


def expected(corpus):
    """A session's prompts, calls and commits include those of its sub-agents, which also have rows of their own."""
    rows = {row["id"]: row for row in json.loads((corpus / "expected.json").read_bytes())["sessions"]}

    def family(name):
        return [rows[name], *(one for child, row in rows.items() if row["parent"] == name for one in family(child))]

    return {
        name: {
            "tokens": row["tokens"],
            "prompts": row["prompts"],
            "tool_calls": sum(one["tool_calls"] for one in family(name)),
            "commits": [(commit["sha"][:7], commit["subject"]) for one in family(name) for commit in one["commits"]],
            "forked_from": row["forked_from"],
            "agents": {one["id"]: (one["parent"], one["tokens"], one["tool_calls"]) for one in family(name)[1:]},
        }
        for name, row in rows.items()
        if not row["parent"]
    }


def found(site):
    sessions = [json.loads(path.read_bytes()) for path in site.root.glob("data/sessions/*.json")]
    return {
        one["id"]: {
            "tokens": one["main_thread"]["tokens"],
            "prompts": one["prompts"],
            "tool_calls": one["tool_calls"],
            "commits": [(commit["sha"], commit["subject"]) for commit in one["work"]["commits"]],
            "forked_from": one["parent_session_id"],
            "agents": {
                agent["id"]: (agent["parent"].replace("main", one["id"]), agent["tokens"], agent["tool_calls"])
                for agent in one["agents"]
            },
        }
        for one in sessions
    }


@pytest.mark.parametrize("corpus", [OLD, NEW], ids=["1.x", "2.x"])
def test_every_session_has_the_expected_figures(daybook, corpus):
    before = files_under(corpus)
    assert found(daybook.build(corpus, "--format", "json", "--strict")) == expected(corpus)
    assert files_under(corpus) == before


def test_the_upgrade_counts_nothing_twice(daybook, tmp_path):
    (home := tmp_path / "opencode").mkdir()
    for corpus in (OLD, NEW):
        shutil.copyfile(corpus / "opencode.db", home / "opencode.db")
        assert found(daybook.build(home, "--format", "json", "--strict")) == expected(corpus)

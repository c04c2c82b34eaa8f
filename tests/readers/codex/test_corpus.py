"""Real rollouts, against totals that were worked out independently. DAYBOOK_CODEX_CORPUS names their folder."""

import json
import os
from pathlib import Path

import pytest

from tests.support import CORPUS, Daybook

ROLLOUTS = Path(os.environ.get("DAYBOOK_CODEX_CORPUS") or CORPUS.with_name("corpus-codex"))
pytestmark = pytest.mark.skipif(
    not ROLLOUTS.is_dir(), reason="real rollouts are absent; DAYBOOK_CODEX_CORPUS names them"
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Daybook(tmp_path_factory.mktemp("rollouts")).build(ROLLOUTS, "--format", "json", "--strict")


def test_every_day_has_the_expected_figures(site):
    expected = json.loads((ROLLOUTS / "expected-utc.json").read_bytes())
    assert site.days() == sorted(expected)
    for name in ("prompts", "tool_calls", "tokens"):
        found = {day: site.day(day)["totals"][name] for day in expected}
        assert found == {day: figures[name] for day, figures in expected.items()}


def test_a_sub_agent_that_replays_its_parent_hangs_on_its_spawn(site):
    (agent,) = (one for one in site.session("019d7d08")["agents"] if one["id"].startswith("019d7e2f"))
    (log,) = ROLLOUTS.rglob("*-019d7d08-*.jsonl")
    payloads = [json.loads(line)["payload"] for line in log.read_bytes().splitlines()]
    (call,) = (one["call_id"] for one in payloads if one.get("new_thread_id") == agent["id"])
    assert (agent["parent"], agent["tool_use_id"], agent["has_transcript"]) == ("main", call, True)


def test_the_three_forks_hang_on_their_parents(site):
    sessions = [json.loads(path.read_bytes()) for path in site.root.glob("data/sessions/*.json")]
    assert {one["id"][:13]: one["parent_session_id"][:13] for one in sessions if one["is_fork"]} == {
        "019e5615-9632": "019e5615-1ef8",
        "019e7584-5201": "019e7583-0b33",
        "01a2ada5-9805": "01a2ada5-503d",
    }

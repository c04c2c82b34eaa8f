"""The sample's inputs are what their scripts write, and the sample site shows what the README says that it does."""

import json
import re

from fixtures.history.load import git, load
from fixtures.make.__main__ import write_sample
from tests.git.scratch import needs_git
from tests.support import ROOT, files_under

FIXTURES = ROOT / "fixtures"
HOMES = "week", "earlier", "codex", "limits"


def period(name):
    return json.loads((ROOT / "site" / "data" / f"{name}.json").read_bytes())


@needs_git
def test_the_scripts_write_the_committed_logs_and_histories(tmp_path):
    write_sample(tmp_path)
    for home in HOMES:
        assert files_under(tmp_path / home) == files_under(FIXTURES / home)
    histories = {path.name: path.read_bytes() for path in (FIXTURES / "history").glob("*.txt")}
    assert files_under(tmp_path / "history") == histories


@needs_git
def test_every_logged_commit_is_in_a_repository_under_its_hash(tmp_path):
    known = set()
    for history in (FIXTURES / "history").glob("*.txt"):
        load(history, tmp_path)
        hashes = git("--git-dir", tmp_path / f"{history.stem}.git", "rev-list", "--all").split()
        known |= {sha[:7] for sha in hashes}
    logs = (path.read_bytes() for home in HOMES for path in (FIXTURES / home).rglob("*.jsonl"))
    logged = {sha for log in logs for sha in re.findall(rb" ([0-9a-f]{7})\] ", log)}
    assert logged and logged - known == set()


def test_the_last_week_has_every_outcome_two_savings_and_both_agents_limits():
    week = period("weeks/2026-W20")
    outcomes = {one["outcome"] for one in week["cost_by_outcome"] if one["cost_usd"]}
    assert outcomes == {"merged", "unmerged", "reverted", "uncommitted", "no-edits"}
    assert week["saving_sessions"].keys() == {"cache_after_break", "long_context"}
    stopped = [one for one in week["limits"] if any(reached["lost_seconds"] for reached in one["reached"])]
    assert [(one["agent"], one["peak_percent"]) for one in stopped] == [("claude-code", None), ("codex", 100)]


def test_the_last_month_has_both_plans():
    assert [(one["agent"], one["price_usd"]) for one in period("months/2026-05")["plans"]] == [
        ("claude-code", 20),
        ("codex", 20),
    ]

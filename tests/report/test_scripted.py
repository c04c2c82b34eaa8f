"""Logs that the real Claude Code wrote against a scripted server, and recent real work."""

import json

import pytest

from tests.support import Daybook

DECIDERS = {"callback": "person", "nobody asked": "nobody"}


@pytest.fixture(scope="module")
def built(corpus, tmp_path_factory):
    def build(name, reference):
        if not (source := corpus.with_name(name)).is_dir():
            pytest.skip(f"{name} is absent")
        site = Daybook(tmp_path_factory.mktemp(name)).build(source, "--format", "json", "--strict")
        return site, json.loads((source / reference).read_bytes())

    return build


def test_every_scripted_session_equals_its_truth(built):
    site, truth = built("corpus-scripted", "truth.json")
    for name, true in truth.items():
        session = site.session(true["id"])
        assert session["parent_session_id"] == true["fork_of"], name
        assert session["tokens"] == true["tokens"], name
        assert (session["prompts"], session["tool_calls"]) == (true["prompts"], true["tool_calls"]), name
        denials = [(tool, DECIDERS.get(by, by)) for tool, by in true["denials"]]
        assert [(denial["tool"], denial["decided_by"]) for denial in session["denials"]] == denials, name
        assert sum(one["kind"] == "edited" for one in session["approvals"]) == true["edited_approvals"], name
        assert (session["unpriced_tokens"], session["approximate_tokens"]) == (0, 0), name


def test_every_recent_day_equals_its_reference(built):
    site, expected = built("corpus-recent", "expected-utc.json")
    found = {day: site.day(day)["totals"] for day in site.days()}
    assert {day: {key: totals[key] for key in expected[day]} for day, totals in found.items()} == expected

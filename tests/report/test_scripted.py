"""Logs that the real Claude Code wrote against a scripted server, and recent real work."""

import json

DECIDERS = {"callback": "person", "nobody asked": "nobody"}


def test_every_scripted_session_equals_its_truth(other_corpus):
    source, site = other_corpus("corpus-scripted")
    truth = json.loads((source / "truth.json").read_bytes())
    for name, true in truth.items():
        session = site.session(true["id"])
        assert session["parent_session_id"] == true["fork_of"], name
        assert session["tokens"] == true["tokens"], name
        assert (session["prompts"], session["tool_calls"]) == (true["prompts"], true["tool_calls"]), name
        denials = [(tool, DECIDERS.get(by, by)) for tool, by in true["denials"]]
        assert [(denial["tool"], denial["decided_by"]) for denial in session["denials"]] == denials, name
        assert sum(one["kind"] == "edited" for one in session["approvals"]) == true["edited_approvals"], name
        assert (session["unpriced_tokens"], session["approximate_tokens"]) == (0, 0), name


def test_every_recent_day_equals_its_reference(other_corpus):
    source, site = other_corpus("corpus-recent")
    expected = json.loads((source / "expected-utc.json").read_bytes())
    found = {day: site.day(day)["totals"] for day in site.days()}
    assert {day: {key: totals[key] for key in expected[day]} for day, totals in found.items()} == expected

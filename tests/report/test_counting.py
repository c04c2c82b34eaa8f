"""Every record and every API call counts once."""

import pytest

from tests.logs import OMIT
from tests.support import DAY


def figures(daybook, home, day=DAY):
    """User messages, assistant messages and output tokens, by session."""
    cards = daybook.build(home, "--format", "json").day(day)["sessions"]
    return {
        c["ref"]: (c["meta"]["user_messages"], c["meta"]["assistant_messages"], c["tokens"]["output"]) for c in cards
    }


def test_a_call_written_as_several_records_counts_once_at_its_largest(home, daybook):
    s = home.session("a").think("Hm", output=5).reply(same_message=True, output=300)
    s.call("Read", same_message=True, output=40)
    (card,) = daybook.build(home, "--format", "json").day()["sessions"]
    assert card["meta"]["assistant_messages"] == 3
    assert card["tokens"] == {"input": 10, "output": 300, "cache_write": 1000, "cache_read": 10000}


@pytest.mark.parametrize("step", [1, -1], ids=["in order", "reversed"])
def test_a_call_across_midnight_counts_on_the_day_of_its_first_record(home, daybook, step):
    s = home.session("a", at=f"{DAY}T23:59:59Z").think("Hm", output=5).reply(same_message=True, output=300)
    s.records = s.records[::step]
    assert (figures(daybook, home), figures(daybook, home, "2026-05-18")) == ({"a": (0, 1, 300)}, {"a": (0, 1, 0)})


@pytest.mark.parametrize("style", ["sdk", "first", "boundary", "copy"])
def test_copied_history_counts_for_the_original(home, daybook, style):
    original = home.session("z").prompt().reply()
    original.fork("a", style=style).prompt().reply(output=7)
    assert figures(daybook, home) == {"z": (1, 1, 100), "a": (1, 1, 7)}


def test_a_marked_copy_counts_nowhere_even_when_its_original_is_gone(home, daybook):
    home.session("z").prompt().reply().delete().fork("a").prompt()
    assert figures(daybook, home) == {"a": (1, 0, 0)}


def test_when_both_went_on_the_original_is_the_one_that_went_on_first(home, daybook):
    original = home.session("z").prompt().reply()
    original.fork("a", style="copy").wait(minutes=5).prompt()
    original.prompt()
    assert figures(daybook, home) == {"z": (2, 1, 100), "a": (1, 0, 0)}


def test_of_two_equal_logs_the_original_has_the_lowest_id(home, daybook):
    home.session("z").prompt().reply().fork("a", style="copy")
    assert figures(daybook, home) == {"a": (1, 1, 100)}


def test_a_call_repeated_under_new_record_ids_counts_once_at_its_largest(home, daybook):
    call = {"message": {"id": "msg_1"}, "requestId": "req_1"}
    home.session("z").reply(output=5, **call)
    home.session("a", at=f"{DAY}T10:00:00Z").reply(output=300, **call)
    assert figures(daybook, home) == {"z": (0, 1, 300), "a": (0, 1, 0)}


def test_a_gateways_message_ids_count_once_per_session(home, daybook):
    call = {"message": {"id": "msg_1"}, "requestId": OMIT}
    home.session("a").reply(output=5, **call).reply(output=30, **call).fork("c", style="copy").prompt()
    home.session("b").reply(output=400, **call)
    assert figures(daybook, home) == {"a": (0, 2, 30), "b": (0, 1, 400), "c": (1, 0, 0)}


def test_calls_with_no_message_id_each_count(home, daybook):
    home.session("a").reply(message={"id": OMIT}).reply(message={"id": OMIT})
    assert figures(daybook, home) == {"a": (0, 2, 200)}


def test_an_advisors_tokens_are_added_once_under_its_own_model(home, daybook):
    iterations = [
        {"type": "message", "model": None, "input_tokens": 10, "output_tokens": 100},
        {"type": "advisor_message", "model": "claude-opus-4-6", "input_tokens": 20_000, "output_tokens": 2000},
    ]
    message = {"usage": {"iterations": iterations}}
    home.session().think("Hm", output=1, message=message).reply(same_message=True, output=100, message=message)
    models = daybook.build(home, "--format", "json").day()["totals"]["models"]
    assert [(m["model"], m["tokens"]["output"], m["cost_usd"]) for m in models] == [
        ("claude-opus-4-6", 2000, 0.15),  # 20,000 at $5 and 2,000 at $25
        ("claude-sonnet-4-6", 100, 0.00828),
    ]


def test_a_synthetic_notice_is_a_message_but_no_call(home, daybook):
    home.session("a").api_error(output=50)
    assert figures(daybook, home) == {"a": (0, 1, 0)}


@pytest.mark.parametrize("layout", ["subagents", "beside", "inline"])
def test_agents_count_as_sidechain_in_every_layout(home, daybook, layout):
    home.session().prompt().spawn(layout=layout).read("a.py").finish().reply()
    (card,) = daybook.build(home, "--format", "json").day()["sessions"]
    assert [card["meta"][f"{kind}_messages"] for kind in ("user", "assistant", "sidechain")] == [2, 2, 4]
    assert (card["tool_calls"], card["tools"], card["tokens"]["output"]) == (2, {"Agent": 1, "Read": 1}, 400)


def test_what_a_fork_agent_copied_counts_for_its_parent(home, daybook):
    home.session().prompt().read("a.py").spawn(inherit="copy").finish()
    totals = daybook.build(home, "--format", "json").day()["totals"]
    assert (totals["sidechain_messages"], totals["tool_calls"], totals["tokens"]["output"]) == (2, 2, 300)


def test_tool_calls_are_distinct_ids(home, daybook):
    home.session().tool("Read", id="t1").tool("Read", id="t1").call("Grep").call("Glob", same_record=True)
    assert daybook.build(home, "--format", "json").day()["totals"]["tool_calls"] == 3


def test_ref_is_the_last_session_id_else_the_files_stem(home, daybook):
    home.session("file-1").prompt(sessionId="earlier").reply(sessionId="latest")
    home.session("file-2").set(sessionId=OMIT).prompt()
    assert figures(daybook, home) == {"latest": (1, 1, 100), "file-2": (1, 0, 0)}

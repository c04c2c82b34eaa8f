"""Prompts, calls, tokens and their cost are counted once, in every layout."""

import copy

import pytest

from tests.logs.codex import LAYOUTS
from tests.support import DAY

JSON = ("--format", "json")
TIMED = ("legacy", "paginated")
CALL_USD = 0.0065  # 1,000 input at $2.50 a million, 10,000 cached at $0.25, 100 output at $15


@pytest.fixture
def totals(daybook, codex):
    return lambda date=DAY: daybook.build(codex, *JSON, "--strict").day(date)["totals"]


def figures(totals):
    return totals["prompts"], totals["tool_calls"], totals["tokens"]["output"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_event_and_the_item_that_it_mirrors_count_once(codex, totals, layout):
    codex.thread(layout=layout).prompt("Again").run().patch().reply().prompt("Again").reply()
    day = totals()
    assert figures(day) == (2, 2, 0 if layout == "bare" else 400)
    assert (day["user_messages"], day["assistant_messages"]) == (4, 4)


@pytest.mark.parametrize("layout", TIMED)
def test_cached_written_and_reasoning_tokens_are_not_billed_twice(codex, totals, layout):
    codex.thread(layout=layout).prompt().reply()
    assert totals()["cost_usd"] == pytest.approx(CALL_USD)
    codex.threads[0].prompt().reply(written=300)
    assert totals()["tokens"] == {"input": 2000, "output": 200, "cache_write": 300, "cache_read": 20000}


@pytest.mark.parametrize("layout", TIMED)
def test_repeated_and_empty_token_events_add_nothing(codex, totals, layout):
    t = codex.thread(layout=layout).prompt().event("token_count", info=None).reply()
    repeat = t.records[-2]["payload"]
    t.record("event_msg", repeat).prompt().record("event_msg", repeat).reply()
    assert figures(totals()) == (2, 0, 200)


def test_a_response_recorded_twice_counts_once(codex, totals):
    t = codex.thread(layout="paginated").prompt().reply()
    t.record("token_usage_record", next(one["payload"] for one in t.records if one["type"] == "token_usage_record"))
    assert figures(totals()) == (1, 0, 100)


def test_a_compaction_repeats_no_message_and_its_estimate_is_no_usage(codex, totals):
    codex.thread().prompt().reply().compact().prompt().reply()
    day = totals()
    assert (figures(day), day["tokens"]["input"], day["friction"]["compactions"]) == ((2, 0, 200), 2000, 1)


def test_a_remote_compactions_call_counts_though_the_totals_leave_it_out(codex, totals):
    codex.thread(layout="paginated").prompt().reply().usage(counted=False, output=7).compact().prompt().reply()
    assert figures(totals()) == (2, 0, 207)


def test_usage_that_arrives_after_midnight_counts_with_its_reply(daybook, codex):
    codex.thread(at="2026-05-17T23:59:58Z").prompt().say("Done.").wait(5).usage()
    site = daybook.build(codex, *JSON)
    assert (site.days(), figures(site.day()["totals"])) == ([DAY], (1, 0, 100))


def test_usage_written_before_its_reply_counts(codex, totals):
    codex.thread().prompt().usage(output=7).say("Done.").prompt().reply()
    assert figures(totals()) == (2, 0, 107)


def test_a_thread_resumed_in_its_old_file_counts_on_the_new_day(daybook, codex):
    t = codex.thread().prompt().reply().wait(days=30)
    t.record("session_meta", t.records[0]["payload"]).prompt().reply(output=7)
    assert figures(daybook.build(codex, *JSON, "--day", "2026-06-16").day("2026-06-16")["totals"]) == (1, 0, 7)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_context_in_the_users_role_is_no_prompt(codex, totals, layout):
    t = codex.thread(layout=layout).context("# AGENTS.md instructions for /home/dev/shop\n\nBe brief.")
    for tag in (
        *("environment_context", "user_instructions", "skill", "recommended_plugins", "turn_aborted"),
        *("subagent_notification", "user_shell_command", "goal_context"),
    ):
        t.context(f"<{tag}>\nwords\n</{tag}>")
    t.prompt().reply()
    day = totals()
    assert (day["prompts"], day["user_messages"]) == (1, 1)


def test_a_reviews_generated_prompt_is_not_the_persons(codex, totals):
    t = codex.thread().event("entered_review_mode", user_facing_hint="current changes")
    t.event("user_message", message="Review it.").event("user_message", message="Review it.")
    t.event("exited_review_mode").prompt("Fix what it found").reply()
    day = totals()
    assert (day["prompts"], day["slash_commands"]) == (1, {"review": 1})


@pytest.mark.parametrize("layout", TIMED)
def test_a_call_has_the_model_of_its_turn(codex, totals, layout):
    t = codex.thread(layout=layout).prompt().reply()
    t.model = "gpt-5.5"
    t.prompt().reply(output=7)
    assert {one["model"]: one["tokens"]["output"] for one in totals()["models"]} == {"gpt-5.4": 100, "gpt-5.5": 7}


def test_the_priority_tier_costs_double_while_it_is_on(codex, totals):
    codex.thread().prompt().reply().tier("priority").prompt().reply().tier(None).prompt().reply()
    assert totals()["cost_usd"] == pytest.approx(4 * CALL_USD)


@pytest.mark.parametrize(
    ("fresh", "rates"), [(2000, (2.5, 0.25, 15)), (2001, (5, 0.5, 22.5))], ids=["at it", "above it"]
)
def test_above_272_000_input_tokens_the_whole_call_costs_more(codex, totals, fresh, rates):
    codex.thread().prompt().reply(input=fresh, cached=270_000, output=1000)
    expected = (fresh * rates[0] + 270_000 * rates[1] + 1000 * rates[2]) / 1e6
    assert totals()["cost_usd"] == pytest.approx(expected, abs=1e-6)


def test_small_calls_do_not_add_up_to_a_long_one(codex, totals):
    codex.thread().prompt().reply(input=200_000, cached=0, output=0).prompt().reply(input=200_000, cached=0, output=0)
    assert totals()["cost_usd"] == pytest.approx(1.0)


FORKS = [("legacy", "copy"), ("legacy", "headless"), ("legacy", "dated"), ("paginated", "copy"), ("paginated", "base")]


@pytest.mark.parametrize(("layout", "style"), FORKS)
def test_a_fork_hangs_on_its_parent_without_its_history(daybook, codex, layout, style):
    parent = codex.thread(layout=layout).prompt("First question").commit().patch().reply().wait(60)
    fork = parent.fork(style).prompt("Second question").reply(output=7)
    site = daybook.build(codex, "--transcripts", "--strict")
    own = site.session(fork.id)
    assert (figures(own), own["work"]["commits"], own["work"]["files"]) == ((1, 0, 7), [], [])
    assert (own["is_fork"], own["parent_session_id"]) == (True, parent.id)
    assert figures(site.day()["totals"]) == (2, 2, 307)
    transcript = site.text(f"sessions/{fork.id}/{DAY}.md")
    assert ("First question" in transcript, "Second question" in transcript) == (False, True)


def test_a_fork_of_a_fork_whose_parents_are_gone_counts_only_itself(codex, totals):
    first = codex.thread().prompt().reply().delete()
    first.fork().prompt().run().reply().delete().fork().prompt().reply(output=7)
    assert figures(totals()) == (1, 0, 7)


@pytest.mark.parametrize("layout", TIMED)
@pytest.mark.parametrize("go_on", [lambda t: t.fork("base"), lambda t: t.revert()], ids=["fork", "revert"])
def test_an_inherited_total_repeated_before_any_reply_is_no_call(codex, totals, layout, go_on):
    first = codex.thread(layout=layout).prompt().reply()
    go_on(first).prompt().record("event_msg", copy.deepcopy(first.records[-2]["payload"])).reply(output=7)
    assert figures(totals()) == (2, 0, 107)


@pytest.mark.parametrize("layout", TIMED)
def test_a_reverted_thread_is_one_session(daybook, codex, layout):
    t = codex.thread(layout=layout).prompt("First try").run().reply()
    t.wait(60).revert().prompt("Second try").reply(output=7)
    site = daybook.build(codex, "--transcripts", "--strict")
    (card,) = site.day()["sessions"]
    assert (card["ref"], figures(card)) == (t.id, (2, 1, 207))
    transcript = site.text(f"sessions/{t.id}/{DAY}.md")
    assert transcript.rindex("First try") < transcript.rindex("Second try")

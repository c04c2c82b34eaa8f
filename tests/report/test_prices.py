"""Costs, worked out from list prices. Sonnet is $3 a million in and $15 out; Opus is $5 and $25."""

import pytest

from daybook.report.cost.prices import model_name

NONE = {"input": 0, "output": 0, "cache_write": 0, "cache_read": 0}
FAST = {"message": {"usage": {"speed": "fast"}}}


def totals(daybook, home, *flags):
    return daybook.build(home, "--format", "json", *flags).day()["totals"]


@pytest.mark.parametrize(
    ("call", "usd"),
    [
        ({"input": 100_000}, 0.3),
        ({"output": 100_000}, 1.5),
        ({"cache_write": 100_000}, 0.375),
        ({"cache_write_1h": 100_000}, 0.6),
        ({"cache_write": 50_000, "cache_write_1h": 50_000}, 0.4875),
        ({"cache_write_1h": 100_000, "message": {"usage": {"cache_creation": None}}}, 0.375),
        ({"cache_read": 100_000}, 0.03),
        ({"input": 1000, "message": {"usage": {"server_tool_use": {"web_search_requests": 2}}}}, 0.023),
        ({"model": "claude-opus-4-6", "output": 100_000}, 2.5),
        ({"model": "claude-opus-4-6", "output": 100_000, **FAST}, 15.0),
        ({"model": "claude-opus-4-8", "output": 100_000, **FAST}, 5.0),
        ({"model": "claude-sonnet-4-5", "input": 100_000, "cache_read": 100_000, "output": 1000}, 0.345),
        ({"model": "claude-sonnet-4-5", "input": 100_000, "cache_read": 101_000, "output": 1000}, 0.6831),
    ],
)
def test_a_call_is_priced_by_its_kinds_of_token_its_speed_and_its_size(home, daybook, call, usd):
    home.session().reply(**NONE | call)
    assert totals(daybook, home)["cost_usd"] == usd


def test_the_long_context_tier_never_goes_by_a_sum(home, daybook):
    call = NONE | {"input": 150_000}
    home.session(model="claude-sonnet-4-5").reply(**call).reply(**call)
    assert totals(daybook, home)["cost_usd"] == 0.9


@pytest.mark.parametrize(
    "spelled",
    [
        "claude-sonnet-4-5-20250929",
        "claude-sonnet-4-5-20250929[1m]",
        "anthropic.claude-sonnet-4-5-20250929-v1:0",
        "global.anthropic.claude-sonnet-4-5-20250929-v1:0[1m]",
        "arn:aws:bedrock:eu-west-1:0:inference-profile/eu.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "claude-sonnet-4-5@20250929",
        "publishers/anthropic/models/claude-sonnet-4-5@20250929",
        "anthropic/claude-sonnet-4.5",
    ],
)
def test_a_model_has_one_name_in_every_spelling(spelled):
    assert model_name(spelled) == "claude-sonnet-4-5"


def test_spellings_of_a_model_share_a_row_and_a_price(home, daybook):
    home.session().reply(model="global.anthropic.claude-sonnet-4-6-v1").reply(model="claude-sonnet-4-6@default")
    assert [(m["model"], m["cost_usd"]) for m in totals(daybook, home)["models"]] == [("claude-sonnet-4-6", 0.01656)]


@pytest.mark.parametrize("call", [{"model": "house-llm"}, {"model": "claude-haiku-4-5", **FAST}])
def test_an_unknown_price_is_never_zero(home, daybook, call):
    home.session().prompt().reply(**call)
    site = daybook.build(home)
    assert (site.day()["totals"]["cost_usd"], site.day()["totals"]["unpriced_tokens"]) == (None, 11_110)
    assert {"index.html", "days/2026-05-17.html", "days/2026-05-17.md"} <= set(site.containing("price unknown"))
    assert site.containing("$0.00") == []


def test_a_partly_priced_day_says_so(home, daybook):
    home.session().prompt().reply(**NONE | {"output": 100_000}).reply(model="house-llm")
    assert "at least $1.50" in daybook.run("digest", home, "--all").stdout


def test_the_config_sets_prices_also_for_days_already_built(home, daybook, tmp_path):
    home.session().reply(model="House-LLM").reply(model="claude-sonnet-4-6[1m]")
    assert totals(daybook, home)["cost_usd"] == 0.00828
    config = tmp_path / "config.toml"
    config.write_text(
        "[prices.house-llm]\ninput = 100\noutput = 1000\n"
        "[prices.claude-sonnet-4-6]\ninput = 0\noutput = 0\ncache_read = 1\n"
    )
    found = totals(daybook, home, "--config", config)
    # 10 at $100, 100 at $1,000, then 1,000 written at 1.25 times the input price and 10,000 read at a tenth of it.
    assert {m["model"]: m["cost_usd"] for m in found["models"]} == {"House-LLM": 0.326, "claude-sonnet-4-6": 0.01}


MILLION = 1_000_000


@pytest.mark.parametrize(
    ("call", "usd"),
    [
        ({"model": "claude-opus-5-6", "input": MILLION, "output": MILLION, "cache_read": MILLION}, 24.2),
        ({"model": "claude-opus-5-6", "cache_write": MILLION, "cache_write_1h": MILLION}, 13),
        ({"model": "claude-sonnet-4-6", "output": MILLION, "message": {"usage": {"inference_geo": "us"}}}, 16.5),
        ({"model": "claude-sonnet-4-6", "output": MILLION, "message": {"usage": {"inference_geo": "global"}}}, 15),
        ({"model": "eu.anthropic.claude-sonnet-4-5-20250929-v1:0", "output": MILLION}, 16.5),
        ({"model": "global.anthropic.claude-sonnet-4-5-20250929-v1:0", "output": MILLION}, 15),
        ({"model": "us.anthropic.claude-sonnet-4-20250514-v1:0", "output": MILLION}, 15),
        ({"model": "openai/gpt-4o-mini", "output": MILLION}, 0.6),
    ],
)
def test_new_models_regions_and_other_makers_are_priced(home, daybook, call, usd):
    home.session().reply(**NONE | call)
    assert totals(daybook, home)["cost_usd"] == usd


def test_a_model_that_no_list_knows_takes_its_rate_from_the_sessions_own_total(home, daybook):
    parent = home.session("parent", model="claude-next-9").reply(**NONE | {"output": 3000})
    parent.cost_state("claude-next-9", 3.0, output=3000)
    fork = parent.fork("fork", style="flag").reply(**NONE | {"output": 1000})
    fork.cost_state("claude-next-9[1m]", 4.0, output=4000)  # a fork's total includes its parent's

    site = daybook.build(home)

    found = [(s["cost_usd"], s["approximate_tokens"], s["unpriced_tokens"]) for s in site.day()["sessions"]]
    assert found == [(3.0, 3000, 0), (1.0, 1000, 0)]
    assert {"index.html", "days/2026-05-17.html", "days/2026-05-17.md"} <= set(site.containing("≈$4.00"))


def test_a_total_that_claude_code_only_guessed_prices_nothing_and_a_list_price_beats_any_total(home, daybook):
    home.session(model="house-llm").reply().cost_state("house-llm", 9.0, is_guessed=True, output=100)
    home.session().reply().cost_state("claude-sonnet-4-6", 9.0, output=100)
    found = totals(daybook, home)
    assert (found["cost_usd"], found["unpriced_tokens"], found["approximate_tokens"]) == (0.00828, 11_110, 0)


def test_a_compaction_call_costs_but_is_no_message_or_agent(home, daybook):
    home.session("s1").prompt().compact().compaction_call(output=100_000).reply(**NONE)
    site = daybook.build(home, "--transcripts")
    found = site.day()["totals"]
    assert (found["cost_usd"], found["sidechain_messages"], site.session("s1")["agents"]) == (1.5, 0, [])


def test_web_searches_are_counted_from_their_results(home, daybook):
    session = home.session().reply(**NONE | {"output": 100_000})
    session.call("WebSearch", {"query": "tides"}, **NONE).result(data={"searchCount": 3})
    assert totals(daybook, home)["cost_usd"] == 1.53

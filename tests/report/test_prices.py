"""Costs, worked out from list prices. Sonnet is $3 a million in and $15 out; Opus is $5 and $25."""

import pytest

from daybook.report.prices import model_name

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
    home.session().reply(model="us.anthropic.claude-sonnet-4-6-v1").reply(model="claude-sonnet-4-6@default")
    assert [(m["model"], m["cost_usd"]) for m in totals(daybook, home)["models"]] == [("claude-sonnet-4-6", 0.01656)]


@pytest.mark.parametrize("call", [{"model": "house-llm"}, {"model": "claude-haiku-4-5", **FAST}])
def test_an_unknown_price_is_never_zero(home, daybook, call):
    home.session().prompt().reply(**call)
    site = daybook.build(home)
    assert (site.day()["totals"]["cost_usd"], site.day()["totals"]["unpriced_tokens"]) == (None, 11_110)
    assert {"index.html", "days/2026-05-17.html", "days/2026-05-17.md"} <= set(site.containing("unpriced"))
    assert site.containing("$0.00") == []


def test_a_partly_priced_day_says_so(home, daybook):
    home.session().prompt().reply(**NONE | {"output": 100_000}).reply(model="house-llm")
    assert "$1.50 + unpriced" in daybook.run("digest", home, "--all").stdout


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

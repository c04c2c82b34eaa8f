"""Cost by kind, and what a change of habit would have saved."""

import json
import os
import random

import pytest

from daybook.model.money import Money
from daybook.model.spend import Spend
from daybook.render.data.money import money_data
from tests.logs import Home
from tests.support import DAY, Daybook

SONNET = "claude-sonnet-4-6"  # A million tokens cost $3 in, $15 out, $3.75 to write ($6 for an hour) and $0.30 to read.
SEEDS = range(int(os.environ.get("DAYBOOK_SEEDS", "2")))
JSON = ("--format", "json")


def call(session, read=0, write=0, output=0, hourly=False, **more):
    tokens = {"cache_write": 0, "cache_write_1h" if hourly else "cache_write": write}
    return session.prompt().reply(input=0, output=output, cache_read=read, **tokens, **more)


def example(session):
    """Make the calls of the manual's worked example."""
    call(session, write=30_000, output=1000)
    call(session, 30_000, 470_000, 1000)
    for _ in range(20):
        call(session, 500_000, output=1000)
    return call(session.wait(minutes=30), 0, 500_000, 1000)


def savings(holder):
    return {one["kind"]: one["usd"] for one in holder["savings"]}


def stored(site):
    """Return the amounts on the day's only card, which keeps even the small ones."""
    return json.loads(site.text(f".daybook/cards/{DAY}.jsonl"))["session"]["money"]


def test_the_manuals_example(home, daybook):
    example(home.session("a", model=SONNET).title("Port the parser"))
    site = daybook.build(home)
    week = json.loads(site.text("data/weeks/2026-W20.json"))
    for holder in (site.session("a"), site.day()["sessions"][0], site.day()["totals"], week["totals"]):
        kinds = {"input": 0, "output": 0.345, "cache_write": 3.75, "cache_read": 3.009, "other": 0}
        assert (holder["cost_usd"], holder["cost_by_kind"]) == (7.104, kinds)
        assert list(savings(holder).items()) == [("long_context", 2.46), ("cache_after_break", 1.725)]
    assert week["saving_sessions"]["long_context"] == [{"id": "a", "usd": 2.46}]
    assert "Of $7.10, 53% went on storing the conversation in the cache: 23 calls" in site.page("a").read_text("utf-8")
    digest = daybook.run("digest", home, "--week", "2026-W20", "--summary").stdout
    (project,) = site.root.glob("projects/*.md")
    for text in (digest, site.text("weeks/2026-W20.md"), project.read_text("utf-8")):
        assert "1. **Compact at 200,000 tokens of context: about $2.46** (35%)" in text.replace("\\$", "$")
        assert "In Claude Code, run `/compact` before a break" in text


def by_hand(calls):
    """Work the savings out another way: price the thread as it was, with its cache kept, and compacted as well."""
    lost = {"cache_after_break": 0, "cache_after_change": 0}
    size, kept_reads, short_reads, compactions, last = 0, 0, 0, 0, 0
    for minutes, context, is_cold in calls:
        if is_cold:
            lost["cache_after_break" if minutes > 5 else "cache_after_change"] += last * (3.75 - 0.3) / 1e6
        kept_reads, short_reads = kept_reads + last, short_reads + size
        size, last = size + context - last, context
        if size > 200_000:
            size, compactions = calls[0][1] + 20_000, compactions + 1
    return lost | {"long_context": max(0, (kept_reads - short_reads) * 0.3 - compactions * 20_000 * 18.75) / 1e6}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_second_calculation_agrees(home, daybook, seed):
    rng, session, calls, last = random.Random(seed), home.session(model=SONNET), [], 0
    for _ in range(70):
        context = last + rng.randrange(1000, 18_000) + (0 if last else 25_000)
        is_cold = bool(last) and rng.random() < 0.2
        minutes = rng.choice([1, 9]) if is_cold else 1
        read = 0 if is_cold else last
        call(session.wait(minutes=minutes), read, context - read, 300)
        calls.append((minutes, context, is_cold))
        last = context
    expected, money = by_hand(calls), stored(daybook.build(home, *JSON))
    assert expected["long_context"] > 0
    assert {kind: money.get(kind, 0) for kind in expected} == pytest.approx(expected)


def test_a_tidy_session_gets_no_advice(home, daybook):
    session = call(home.session("a", model=SONNET), write=100_000)
    for step in range(60):
        call(session, 100_000 + step * 1000, 1000, 2000)
    site = daybook.build(home)
    assert (site.session("a")["cost_usd"] > 4, site.session("a")["savings"]) == (True, [])
    assert site.containing("Re-reading the conversation")
    assert not site.containing("What would save most")


@pytest.mark.parametrize(("minutes", "kind"), [(30, "cache_after_change"), (61, "cache_after_break")])
def test_an_hours_cache_outlasts_a_shorter_pause(home, daybook, minutes, kind):
    session = call(home.session("a", model=SONNET), write=190_000, hourly=True)
    call(session.wait(minutes=minutes), write=190_000, hourly=True)
    assert savings(daybook.build(home, *JSON).session("a")) == {kind: 1.083}


def test_a_real_compaction_ends_the_imagined_one(home, daybook):
    session = call(call(home.session(model=SONNET), write=30_000), 30_000, 470_000)
    for _ in range(10):
        call(session, 500_000)
    call(call(session.compact(), 30_000, 20_000), 50_000)
    assert stored(daybook.build(home, *JSON))["long_context"] == pytest.approx(10 * 0.135 - 0.375)


@pytest.mark.parametrize(("minutes", "saved"), [(20, 0.16875), (0, 0)])
def test_codex_shows_a_lost_cache_as_input_and_a_chance_miss_is_no_habit(codex, daybook, minutes, saved):
    session = codex.thread(model="gpt-5").prompt().reply(input=10_000, cached=140_000)
    session.wait(minutes=minutes).prompt().reply(input=151_000, cached=0)
    money = stored(daybook.build(codex, *JSON))
    assert (money.get("cache_after_break", 0), money.get("cache_after_change", 0)) == (saved, 0)


def test_the_premium_is_taken_first_and_a_lost_cache_then_counts_at_standard_rates(home, daybook):
    session = home.session(model="claude-opus-4-6")  # Fast mode costs six times $6.25 to write, and $0.50 to read.
    call(call(session, write=100_000).wait(minutes=10), write=100_000)
    for record in session.records:
        record.get("message", {}).get("usage", {})["speed"] = "fast"
    money = stored(daybook.build(home, *JSON))
    assert (money["cache_write"], money["premium_tier"], money["cache_after_break"]) == (7.5, 6.25, 0.575)


def test_each_person_has_their_own_savings_from_a_shared_file(home, daybook, tmp_path):
    example(home.session("a", model=SONNET))
    daybook.run("share", home, "--all", "-o", tmp_path / "ada.daybook")
    own = Home(tmp_path / "lead" / "claude")
    call(own.session("b", model=SONNET), write=1000)
    site = Daybook(tmp_path / "lead").build(own, "--source", tmp_path / "ada.daybook")
    people = json.loads(site.text("data/weeks/2026-W20.json"))["people"]
    assert [savings(person) for person in people] == [{"long_context": 2.46, "cache_after_break": 1.725}, {}]
    assert "ada: $7.10 by kind, and $4.1" in site.text("weeks/2026-W20.html")


def test_a_log_that_never_shows_a_cache_cannot_tell(home, daybook):
    session = home.session("a", model=SONNET)
    for _ in range(4):
        session.wait(minutes=20).prompt().reply(input=150_000, cache_read=0, cache_write=0)
    assert savings(daybook.build(home, *JSON).session("a")) == {"cache_after_break": None, "cache_after_change": None}


def test_a_week_is_compared_with_the_one_before_and_a_session_has_its_days(home, daybook):
    session = example(home.session("a", model=SONNET))
    call(session.wait(days=7), 0, 500_000)
    site = daybook.build(home)
    page = site.text("weeks/2026-W21.html")
    assert "Week 20, 2026: $1.73 (24%)" in page
    assert [day["cost_usd"] for day in site.session("a")["cost_by_day"]] == [7.104, 1.875]


def test_a_sum_with_cards_from_before_is_unknown_and_not_zero():
    assert money_data(Money(output=1), Spend(usd=3)) == {"cost_by_kind": None, "savings": None}


@pytest.mark.parametrize(("failures", "is_shown"), [(2, False), (6, True)])
def test_failed_calls_are_shown_only_where_unusual(home, daybook, failures, is_shown):
    session = home.session().prompt()
    for number in range(20):
        session.bash("make", error=number < failures)
    session.reply()
    site = daybook.build(home)
    assert bool(site.containing("tool calls failed")) == is_shown
    assert ("6 of 20 tool calls failed: 6 shell commands" in site.text("weeks/2026-W20.html")) == is_shown


@pytest.mark.parametrize("name", ["corpus", "corpus-recent", "corpus-codex", "corpus-work/claude", "corpus-work/codex"])
def test_kinds_add_up_and_savings_stay_below_the_cost_on_real_logs(corpus, daybook, name):
    if not (corpus.parent / name).is_dir():
        pytest.skip(f"{name} is absent")
    site = daybook.build(corpus.parent / name, *JSON)
    cards = [json.loads(line) for path in site.root.glob(".daybook/cards/*") for line in path.read_bytes().splitlines()]
    parts = [part for card in cards for part in (card["session"], *card["session"]["portions"])]
    assert parts
    for part in parts:
        money, usd = Money(**part.get("money", {})), part.get("figures", {}).get("spend", {}).get("usd", 0)
        assert money.usd == pytest.approx(usd, abs=1e-6)
        assert sum(money.savings.values()) <= usd + 1e-6
    if name == "corpus-work/claude":
        session = site.session("c6533991")
        kinds = [round(session["cost_by_kind"][kind], 2) for kind in ("cache_read", "cache_write", "output")]
        assert (kinds, list(savings(session))) == ([62.68, 29.67, 8.93], ["long_context", "cache_after_break"])

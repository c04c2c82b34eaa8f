"""Service tiers, and models that decline a call, are billed at their own prices."""

import pytest

from tests.logs.codex import CodexHome


@pytest.mark.parametrize(
    ("tier", "usd", "unpriced"),
    [("default", 0.53, 0), ("flex", 0.265, 0), ("priority", 1.325, 0), ("fast", 1.325, 0), ("warp", 0, 101_000)],
)
@pytest.mark.parametrize("at", ["2026-05-17T09:00:00Z", "2026-11-17T09:00:00Z"], ids=["unlisted", "listed"])
def test_a_call_has_the_price_of_its_tier(daybook, tmp_path, at, tier, usd, unpriced):
    codex = CodexHome(tmp_path / "codex")
    thread = codex.thread(model="gpt-5.5", at=at).tier(tier).prompt().reply(input=100_000, cached=0, output=1000)
    shown = daybook.json("show", codex, thread.id)
    assert (shown["cost_usd"] or 0, shown["unpriced_tokens"]) == (pytest.approx(usd), unpriced)


def test_ultrafast_is_priced_only_for_a_model_that_offers_it(daybook, tmp_path):
    codex = CodexHome(tmp_path / "codex")
    threads = [
        codex.thread(model=model, at="2026-12-20T09:00:00Z").tier(tier).prompt().reply()
        for model, tier in [("gpt-6.2-sol", "priority"), ("gpt-6.2-sol", "ultrafast"), ("gpt-5.5", "ultrafast")]
    ]
    priority, ultrafast, unoffered = (daybook.json("show", codex, thread.id) for thread in threads)
    assert ultrafast["cost_usd"] > priority["cost_usd"] > 0
    assert unoffered["unpriced_tokens"] == 11_100


def reply(session, model, **more):
    usage = {"input_tokens": 100_000, "output_tokens": 1000, **more}
    message = {"id": "msg_1", "role": "assistant", "model": model, "content": [], "usage": usage}
    session.record("assistant", message=message, requestId="req_1")


@pytest.mark.parametrize(("output", "usd"), [(400, 1.545), (0, 0.525)])
@pytest.mark.parametrize("first", ["claude-fable-5", "claude-opus-4-8"])
def test_a_model_that_declined_is_billed_if_it_had_written_something(daybook, home, first, output, usd):
    declined = {"type": "message", "model": "claude-fable-5", "input_tokens": 100_000, "output_tokens": output}
    served = {"type": "fallback_message", "model": "claude-opus-4-8", "input_tokens": 100_000, "output_tokens": 1000}
    session = home.session("s1").prompt()
    reply(session, first, output_tokens=1)
    reply(session, "claude-opus-4-8", iterations=[declined, served])
    assert daybook.json("show", home, "s1")["cost_usd"] == pytest.approx(usd)


@pytest.mark.parametrize("model", ["claude-mythos-5", "claude-mythos-5-1"])
def test_mythos_has_a_price(daybook, home, model):
    reply(home.session("s1").prompt(), model)
    assert daybook.json("show", home, "s1")["cost_usd"] == pytest.approx(1.05)

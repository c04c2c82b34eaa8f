"""Real logs, against totals that were worked out independently."""

import json

import pytest

from tests.support import Daybook


@pytest.fixture(scope="module")
def totals(corpus, tmp_path_factory):
    site = Daybook(tmp_path_factory.mktemp("totals")).build(corpus, "--format", "json")
    return {day: site.day(day)["totals"] for day in site.days()}


def test_every_day_has_the_expected_figures(corpus, totals):
    expected = json.loads((corpus / "expected-utc.json").read_bytes())
    assert totals.keys() == expected.keys()
    assert {day: {name: totals[day][name] for name in figures} for day, figures in expected.items()} == expected


def test_the_whole_cost_is_within_two_percent(totals):
    assert sum(day["cost_usd"] for day in totals.values()) == pytest.approx(38.60, rel=0.02)
    assert sum(day["unpriced_tokens"] for day in totals.values()) == 0

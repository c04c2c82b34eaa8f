"""Numbers, dates and words for people."""

import pytest

from daybook.model.clock import Clock
from daybook.model.spend import Spend, Tokens
from daybook.render import human


@pytest.mark.parametrize(
    ("value", "text"),
    [(999, "999"), (1000, "1k"), (999_949, "999.9k"), (999_999, "1M"), (36_480_000, "36.5M"), (2 * 10**9, "2B")],
)
def test_large_counts_are_short(value, text):
    assert human.compact(value) == text


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (0, ""),
        (0.2, "<1 s"),
        (59, "59 s"),
        (59.9, "1 min"),
        (125, "2 min 5 s"),
        (629, "10 min"),
        (3599, "1 h"),
        (7800, "2 h 10 min"),
        (3_600_000, "1,000 h"),
    ],
)
def test_a_duration_has_at_most_two_units(seconds, text):
    assert human.duration(int(seconds * 1000)) == text


@pytest.mark.parametrize(
    ("tokens", "usd", "unpriced", "text"),
    [
        (0, 0, 0, ""),
        (9, 0.004, 0, "<$0.01"),
        (9, 1234.5, 0, "$1,234.50"),
        (9, 0, 9, "price unknown"),
        (9, 2, 4, "at least $2.00"),
    ],
)
def test_a_cost_never_rounds_or_defaults_to_nothing(tokens, usd, unpriced, text):
    assert human.cost(Spend("", Tokens(tokens), usd, unpriced)) == text


def test_only_one_is_singular():
    assert [human.plural(n, "reply", "replies") for n in (0, 1, 1200)] == ["0 replies", "1 reply", "1,200 replies"]


def test_dates_are_spelled_out_with_their_year():
    assert human.long_date("2026-05-17") == "Sunday 17 May 2026"
    assert human.date_range(["2026-05-17"]) == "17 May 2026"
    assert human.date_range(["2026-04-30", "2026-05-17"]) == "30 Apr – 17 May 2026"
    assert human.date_range(["2025-12-31", "2026-01-01"]) == "31 Dec 2025 – 1 Jan 2026"


def test_a_span_names_days_only_when_it_crosses_one():
    clock = Clock("Asia/Tokyo")
    nine = clock.start_of("2026-05-17") + 9 * 3_600_000
    assert human.time_span(nine, nine + 30_000, clock) == "09:00"
    assert human.time_span(nine, nine + 90_000, clock) == "09:00–09:01"
    assert human.time_span(nine, nine + 86_400_000, clock) == "17 May 2026, 09:00 – 18 May 2026, 09:00"


@pytest.mark.parametrize(
    ("text", "short"),
    [("one\n  two", "one two"), ("a b c d e f g h i j k l", "a b c d e…"), ("one" + " " * 99 + "two", "one two")],
)
def test_brief_text_is_one_line_and_shows_where_it_was_cut(text, short):
    assert human.brief(text, 10) == short

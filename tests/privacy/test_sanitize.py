import random

import pytest

from daybook.privacy.sanitize import sanitize


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("\x1b[1;31mred\x1b[0m", "red"),
        ("\x1b[?25la\x1b[2 qb", "ab"),
        ("\x9b31mred\x9b0m", "red"),
        ("\x1b]0;title\x07a", "a"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("\x9d0;title\x9ca", "a"),
        ("\x1bPdata\x1b\\a\x1b_more\x1b\\b\x90data\x9cc", "abc"),
        ("\x1b(Ba\x1b7b\x1bc", "ab"),
        ("a\x00b\x07c\x08d\x7fe\x80f", "abcdef"),
        ("a\r\nb\rc\u2028d\u2029e\x85f", "a\nb\nc\nd\ne\nf"),
        ("a\u202eb\u202cc\u2066d\u2069e\u200f", "abcde"),
        ("s\u200be\u2060c\ufeffr\xade\u200dt\u200c\u200d!", "secret!"),
        ("a\u200d\u200b\u200db", "ab"),
        ("a\ufe0fb\U000e0041c", "abc"),
        ("a\ud83db", "a\ufffdb"),
    ],
)
def test_strips(text, clean):
    assert sanitize(text) == clean
    assert sanitize("x" * 300 + text) == "x" * 300 + clean


@pytest.mark.parametrize("opening", ["\x1b]", "\x1bP", "\x9d", "\x1b[1;\n", "\x1b\n"])
def test_unterminated_sequence_does_not_swallow_text(opening):
    assert sanitize(f"{opening}first\nsecond\x07 third").endswith("first\nsecond third")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a\tb\nc",
        "naïve → 日本語",
        "👩\u200d💻",
        "\u0645\u06cc\u200c\u0631\u0648\u0645",
        "1\ufe0f\u20e3",
        r"\x1b[0m",
    ],
)
def test_keeps(text):
    assert sanitize(text) == text


def test_any_mixture_comes_out_clean_and_stable():
    hostile = "\x1b\x9b\x9d\x9c\x07\r\x00\u202e\u200b\ud800\u2028"
    rng = random.Random(1)
    for _ in range(3000):
        clean = sanitize("".join(rng.choices(hostile + "[]0;m\\ a\né\u200d", k=12)))
        assert set(clean).isdisjoint(hostile)
        assert sanitize(clean) == clean

import random
import re

import pytest

from daybook.render.markdown_text import quoted
from daybook.render.transcripts.prose import _PLAIN, BUDGET, SNIPPET_LIMIT, Prose
from tests.render.test_markdown import hostile

TAGS = {"p", "a", "br", "hr", "em", "strong", "s", "code", "pre", "span", "ul", "ol", "li", "blockquote"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}


def test_hostile_markdown_gives_only_harmless_tags_and_links():
    for text in hostile("prose", 1500):
        html = Prose().markdown(text)
        assert set(re.findall(r"</?([^\s>]*)", html)) <= TAGS, text
        assert all(re.match("https://|mailto:", link) for link in re.findall(r'<a href="([^"]*)', html)), text


def test_an_answer_is_rendered():
    html = Prose().markdown("# Plan\n\n- **one**\n\n| a |\n|--:|\n| 1 |")

    assert '<p class="heading">Plan</p>' in html
    assert "<li><strong>one</strong></li>" in html
    assert "<td>1</td>" in html


def test_a_remote_image_becomes_a_link():
    html = Prose().markdown("![chart](https://example.com/a.png)")

    assert html == '<p><a href="https://example.com/a.png">image: chart</a></p>\n'


@pytest.mark.parametrize("text", ["&#x202e;", "<https://example.com/%E2%80%AE>"])
def test_what_the_gate_strips_is_not_decoded_back(text):
    assert "\u202e" not in Prose().markdown(text)


def test_a_link_definition_stays_visible():
    assert "[a]: https://example.com" in Prose().markdown("[a]: https://example.com\n\n[a]")


@pytest.mark.parametrize(
    "text",
    ["|a" * 200 + "\n" + "|-" * 200 + "\n" + "b\n" * 300, (">" * 18 + "a\n\n") * 100],
    ids=["short rows", "deep quotes"],
)
def test_text_that_would_swell_stays_plain(text):
    html = Prose().markdown(text)

    assert html.startswith("<pre><code>")
    assert len(html) < 6 * len(text)


def test_only_a_named_language_is_highlighted():
    fences = [f"```{language}\nimport os\n```" for language in ("python", "", "nonesuch")]

    assert ["<span" in Prose().markdown(fence) for fence in fences] == [True, False, False]


def test_highlighting_stops_when_its_budget_is_spent():
    prose, comment = Prose(), "#" * SNIPPET_LIMIT

    assert prose.code(comment + "<", "python") == comment + "&lt;"
    assert sum("<span" in prose.code(comment, "python") for _ in range(20)) == BUDGET // SNIPPET_LIMIT


def test_text_that_skips_the_parser_comes_out_as_the_parser_would_draw_it():
    rng, prose = random.Random(7), Prose()
    pieces = [
        "Now",
        "a",
        " ",
        " ",
        "`",
        "`x y`",
        "_",
        "b_c",
        "&amp;",
        '"',
        ">",
        "#",
        "-",
        "!",
        "]",
        "|",
        "é",
        ".",
        "\t",
    ]
    texts = ["A" + "".join(rng.choices(pieces, k=rng.randint(0, 8))) for _ in range(3000)]
    plain = [text for text in texts if _PLAIN.fullmatch(text)]
    assert len(plain) > 500
    assert [text for text in plain if prose.markdown(text) != prose._rendered(text)] == []


@pytest.mark.parametrize("path", ["src/a.py#L3", "~/shop/a.py:12", "a.py:12", "file:///tmp/a.py", "C:/shop/a.py"])
def test_a_link_to_a_local_file_is_its_text(path):
    text = f"See [`a.py`]({path})."

    assert re.sub("<[^>]*>", "", Prose().markdown(text)) == "See a.py.\n"
    assert "<a" not in Prose().markdown(text)
    assert quoted(text) == "> See `a.py`."


def test_what_only_looks_like_a_link_keeps_its_brackets():
    assert "calls[0](x)" in Prose().markdown("calls[0](x)")
    assert "](a.py)" in quoted("`see [a](a.py) `")
    assert "halfsecret" not in quoted("[half](a.py)secret")

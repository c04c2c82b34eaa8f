"""Markdown is judged by what a viewer that allows HTML makes of it."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from daybook.render.markdown_text import code, fenced, inline, quoted
from tests.support import DAY, WEEK

VIEWER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
VIEWER.validateLink = lambda url: True
PIECES = [
    *"`\\[]()<>!|*_~#-+=:&\"' \t$",
    *("\n", "\n", "\n\n", "    ", "```", "````", "~~~", "``", "> ", "- ", "1. ", "# ", "---", "===", "a", "b c", "`a`"),
    *("<b>", "<img src=x>", "<script>", "<!--", "<?", "</div>", "<1@b.c>", "<javascript:x>", "&lt;", "&#x202e;"),
    *("[a](javascript:x)", "](javascript:x)", "![a](https://example.com/a)", "[a](https://example.com/a)", "[a]"),
    *("[a]: javascript:x", "[redacted:key]", "- [x] ", "a|b\n-|-\n", "\n|-|\n", "`<b>`", "`a|b`", "`<b>|`", "(x)"),
]


def hostile(seed, count):
    rng = random.Random(seed)
    return ["".join(rng.choices(PIECES, k=rng.randint(1, 12))) for _ in range(count)]


def escapes(markdown):
    """The HTML, images and links to anything but the web or the site's own pages."""
    tokens = [child for token in VIEWER.parse(markdown) for child in (token, *(token.children or ()))]
    links = [token.attrs["href"] for token in tokens if token.type == "link_open"]
    found = [token.content for token in tokens if token.type in ("html_block", "html_inline", "image")]
    return found + [link for link in links if not re.fullmatch(r"https://.*|[\w./-]+\.md", link)]


def outline(markdown):
    tokens = VIEWER.parse(markdown)
    return [tokens[n + 1].content for n, token in enumerate(tokens) if token.type == "heading_open" and not token.level]


def test_the_viewer_sees_hostile_text_break_out_when_nothing_is_done():
    texts = hostile(0, 200)

    assert sum(bool(escapes(text)) for text in texts) > 50
    assert sum(outline(f"{text}\n\n## After") != ["After"] for text in texts) > 5


def test_quoted_prose_stays_in_its_quote():
    for text in hostile(1, 1200):
        page = f"{quoted(text)}\n\n## After\n\n[a] [redacted:key]"
        assert (escapes(page), outline(page)) == ([], ["After"]), text


def test_fenced_text_comes_back_unchanged():
    for text in hostile(2, 500):
        tokens = VIEWER.parse(f"{fenced(text)}\n\n## After")
        assert (tokens[0].content, tokens[2].content) == (f"{text}\n", "After")


@pytest.mark.parametrize(
    ("frame", "blocks"),
    [
        ("{}", ["paragraph"]),
        ("- {}\n- last", ["bullet_list", "list_item", "paragraph", "list_item", "paragraph"]),
        ("## {}", ["heading"]),
        ("| {} | last |\n|---|---|", ["table", "thead", "tr", "th", "th"]),
    ],
)
def test_inline_text_stays_text_in_its_block(frame, blocks):
    for text in filter(str.strip, hostile(frame, 400)):
        tokens = VIEWER.parse(frame.format(inline(text)))
        children = next(token.children for token in tokens if token.type == "inline")
        assert [token.type.removesuffix("_open") for token in tokens if token.nesting > 0] == blocks, text
        assert {child.type for child in children} <= {"text", "code_inline"}, text
        assert re.sub(r"[`\s]", "", "".join(child.content for child in children)) == re.sub(r"[`\s]", "", text)


def test_link_text_and_code_stay_inside_their_marks():
    for text in hostile(3, 500):
        page = f"[x {inline(text)}](page.md)\n\n{code(text)}"
        assert (escapes(page), VIEWER.render(page).count('<a href="page.md">')) == ([], 1), text


@pytest.mark.parametrize(
    "text",
    [
        *("~/shop/cart_total.py", "--force, for #12", "Add _helper()", "Install with `uv`", r"C:\src\shop", "<1 min"),
        *("R&D costs $5 (50%)", "a < b > c", "[redacted:email] wrote", "1.8.0 is out", "+3 tests", "mcp__a__b"),
    ],
)
def test_ordinary_text_needs_no_escape(text):
    assert inline(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "**Bold**, `List<int>` and `a | b`",
        "See [the docs](https://example.com/a).",
        r"If a <= b in C:\src",
        "- [x] Done",
    ],
)
def test_ordinary_prose_is_quoted_as_written(text):
    assert quoted(text) == f"> {text}"


def test_an_entity_in_prose_stays_as_typed():
    assert "&amp;#x202e;" in VIEWER.render(quoted("&#x202e;"))


def test_a_fence_keeps_its_language_unless_a_viewer_would_run_it():
    assert quoted("```python\nif a < b: ...\n```") == "> ```python\n> if a < b: ...\n> ```"
    assert quoted("```dataviewjs\nrun()") == "> ```\n> run()\n> ```"


def test_no_field_of_a_log_breaks_out_of_any_markdown_page(daybook, home):
    texts = [f"x{text}" if n % 2 else f"{text}x" for n, text in enumerate(hostile(4, 20))]
    for n, text in enumerate(texts):
        s = home.session(f"s{n}", cwd=f"/srv/{text}", branch=text, model=text).title(text).permission_mode(text)
        s.prompt(text).think(text).bash(text, text).commit(text).edit(text, "", text).pr_link(n, text, prUrl=text)
        s.task_create(text, text).task_update(1, "completed", owner=text).todo_write({text: "pending"})
        s.tool("AskUserQuestion", {"questions": [{"question": text, "options": [{"label": text}]}]})
        s.deny(text, {text: text}, kind=text).spawn(text, text, type=text).fail(text).refusal(text).api_error(text)
        s.reply(text).prompt("Last").reply()

    site = daybook.build(home, "--transcripts", "--format", "md")

    pages = {name: site.text(name) for name in site.files() if name.endswith(".md")}
    pages["digest"] = daybook.run("digest", home, "--all", "--include-prompts").stdout
    for name, page in pages.items():
        _, front_matter, body = page.split("---\n", 2)
        assert all(re.fullmatch(r"\w+: [^<]+", line) for line in front_matter.splitlines()), name
        assert escapes(body) == [], name
        assert VIEWER.render(body).split("<hr />\n")[-1].startswith("<p>Times are in"), name
        assert outline(body) == re.findall(r"^#+ (.*)", re.sub(r"(?ms)^(```+)\w*\n.*?^\1$", "", body), re.M), name
    assert len(pages) == 3 + 2 * len(texts)


def test_the_weeks_markdown_reads_well_raw(daybook):
    site = daybook.build(WEEK, "--transcripts", "--format", "md")

    pages = [site.text(name) for name in site.files() if name.endswith(".md")]
    for page in [*pages, daybook.run("digest", WEEK, "--all").stdout]:
        outside_fences = re.sub(r"(?ms)^(```+)\w*\n.*?^\1$", "fence", page)
        assert not re.findall(r"\n\n\n| \n|[^\n]\n#|&(?:amp|lt|gt|#\d+);|\\[~_`]", outside_fences), page
        assert page.endswith(".\n")


def test_text_is_escaped_once(daybook, home):
    home.session(branch="a&b").title('Q&A: it\'s "a < b"').prompt().deny(kind="it's").commit("Fix *all* of it")

    page = daybook.build(home, "--format", "md").text(f"days/{DAY}.md")

    assert '### Q&A: it\'s "a < b"\n' in page
    assert "on a&b" in page
    assert "Bash (it's)" in page
    assert "Fix \\*all\\* of it" in page

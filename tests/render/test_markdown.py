"""Markdown is judged by what a viewer that allows HTML makes of it."""

import json
import random
import re
import shlex

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from jinja2 import Environment, nodes
from markdown_it import MarkdownIt

from daybook.render.markdown_text import code, fenced, inline, quoted
from tests.support import DAY, ROOT, WEEK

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
    assert len(pages) == 5 + 3 * len(texts)


def test_the_weeks_markdown_reads_well_raw(daybook):
    site = daybook.build(WEEK, "--transcripts", "--format", "md")

    pages = [site.text(name) for name in site.files() if name.endswith(".md")]
    for page in [*pages, daybook.run("digest", WEEK, "--all").stdout]:
        outside_fences = re.sub(r"(?ms)^(```+)\w*\n.*?^\1$", "fence", page)
        assert not re.findall(r"\n\n\n| \n|[^\n]\n#|&(?:amp|lt|gt|#\d+);|\\[~_`]", outside_fences), page
        assert page.endswith(".\n")


def on_github(markdown):
    return cmarkgfm.markdown_to_html_with_extensions(
        markdown, Options.CMARK_OPT_UNSAFE, ["autolink", "table", "strikethrough"]
    )


def seen_by_liquid(markdown):
    return re.findall(r"\{[{%]", re.sub(r"(?s)\{% raw %\}.*?\{%-?\s*endraw\s*-?%\}", "", markdown))


def test_an_escape_after_an_address_is_swallowed_on_github():
    assert "<b>" in on_github(r"https://a.example/\<b>")


@pytest.mark.parametrize("write", [inline, quoted, code, fenced])
def test_nothing_after_an_address_is_live_on_github_or_in_jekyll(write):
    rng = random.Random(5)
    pieces = [*PIECES, *["https://a.example/", "HTTP://a.example", " www.a.example/", "ftp://a.example/"] * 4]
    pieces += ["{", "{{", "{%", "%", "{% endraw %}", "\xa0", "`a <b>`", "`{{`"]
    for _ in range(3000):
        markdown = str(write("".join(rng.choices(pieces, k=rng.randint(2, 8)))))
        page = on_github(markdown)
        assert not re.search(r'<(?:b>|img|script|!--|\?|/div)|href="(?:javascript|[^"]*%5C)|\[//\]', page), markdown
        assert not seen_by_liquid(markdown), markdown


@pytest.mark.parametrize("write", [inline, quoted])
@pytest.mark.parametrize("url", ["http://x.example/~u/a_b", "https://x.example/a_/b_-c?d==$e#f"])
def test_an_address_stays_a_whole_link(write, url):
    assert f'<a href="{url}">{url}</a>.' in on_github(write(f"See {url}."))


def test_code_that_looks_like_liquid_is_shown_unchanged():
    assert on_github(fenced("{% if a %}{{ b")) == "<pre><code>{% if a %}{{ b\n</code></pre>\n"
    assert on_github(quoted("`{{ a }}`")) == "<blockquote>\n<p><code>{{ a }}</code></p>\n</blockquote>\n"


def test_no_page_has_a_live_tag_or_liquid(daybook, home):
    text = "See https://a.example/<img src=x> {% if x %} `{{ y`"
    home.session().title(text).prompt(text).think(text).bash(text, text).edit("{{a}}.py", "", text).reply(text)

    site = daybook.build(home, "--transcripts", "--format", "md")

    pages = [site.text(name) for name in site.files() if name.endswith(".md")]
    assert len(pages) == 6
    for page in [*pages, daybook.run("digest", home, "--all").stdout]:
        assert not re.search(r"<img|\[//\]", on_github(page))
        assert not seen_by_liquid(page)


def test_text_is_escaped_once(daybook, home):
    home.session(branch="a&b").title('Q&A: it\'s "a < b"').prompt().deny("it's", kind="permission-rule").commit(
        "Fix *all* of it"
    )

    page = daybook.build(home, "--format", "md").text(f"days/{DAY}.md")

    assert '### Q&A: it\'s "a < b"\n' in page
    assert "on a&b" in page
    assert "it's by a rule" in page
    assert "Fix \\*all\\* of it" in page


def test_no_text_is_escaped_as_html_or_left_live(daybook, home):
    text = 'it\'s <b> & "so" *live*'
    for at in ("2026-05-16T09:00", "2026-05-17T09:00"):
        s = home.session(cwd=f"/srv/{text}", at=at, branch=text, model=text).title(text).permission_mode(text)
        s.prompt(text).edit(text, "", text).commit(text.replace('"', ""))
        s.bash(f"gh pr create --title {shlex.quote(text)}", f"https://github.com/acme/shop/pull/{at[8:10]}")
        s.task_create(text, text).task_update(1, "completed", owner=text).todo_write({text: "in_progress"})
        s.tool("Skill", {"skill": text}).deny(text, kind="permission-rule").spawn(text, text, type=text).fail(text)
        s.workflow(text, [text]).agent(text, text).finish().finish()
        s.reply(text).system("away_summary", content=f"Next: {text}")
    config = daybook.folder / "config.toml"
    config.write_text(f"[clients.{json.dumps(text)}]\nprojects = ['*']\n", "utf-8")

    site = daybook.build(home, "--transcripts", "--format", "md")
    pages = {name: site.text(name) for name in site.files() if name.endswith(".md")}
    pages["digest"] = daybook.run("digest", home, "--all", "--recaps").stdout
    pages["standup"] = daybook.run("standup", home, "--all", "--recaps").stdout
    pages["statement"] = daybook.run("digest", home, "--all", "--config", config, "--client", text).stdout
    pages["why"] = daybook.run("why", home, "https://github.com/acme/shop/pull/17").stdout

    assert 'acme/shop/pull/17): it\'s \\<b> & "so" \\*live\\*' in pages[f"days/{DAY}.md"]
    for name, page in pages.items():
        body = re.sub(r"(?s)\A---\n.*?\n---\n|\n> [^\n]*", "", page)  # A quoted reply keeps its emphasis.
        assert "live" in page, name
        assert not re.findall(r"&(?:amp|lt|gt|#\d+);", page), name
        assert not re.findall("<b>|<em>live", VIEWER.render(body)), name


def test_no_template_joins_text_to_markup_with_a_tilde():
    """Jinja would escape that text as HTML, and the Markdown escaping would then pass it over."""
    makes_markup = ("safe", "code", "joined", "fenced", "quoted", "yaml")
    joins = [
        (path.name, part)
        for path in (ROOT / "themes").rglob("*.md")
        for join in Environment().parse(path.read_text("utf-8")).find_all(nodes.Concat)
        for part in join.find_all((nodes.Filter, nodes.Call))
    ]
    assert len(joins) > 20
    assert [name for name, part in joins if type(part) is nodes.Call or part.name in makes_markup] == []

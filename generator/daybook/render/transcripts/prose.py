"""Renders the Markdown and code in a conversation as HTML."""

import io
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import token as tokens
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from daybook.model.text import Presentable
from daybook.render.markdown_text import LOCAL_FILE, STRUCK_HOME

SNIPPET_LIMIT = 4000
BUDGET = 40_000
"""So many characters are highlighted for one thread on one day. Pygments is slow, and the rest reads well plain."""

_MOST_CELLS = 20_000
_MOST_GROWTH = 6  # escaping alone can make text this many times longer
_LINKABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_REDACTED_ADDRESS = re.compile(r"mailto:[^?]*(?:\[|%5B)redacted:", re.IGNORECASE)
_STRUCK_HOME = re.compile(STRUCK_HOME)
_LOCAL = re.compile(LOCAL_FILE)
# Most paragraphs, list items and table cells are one line with no markup but code spans, which needs no parser.
_PLAIN = re.compile(r"(?:[^\\`*_\[<~\n\0]++|(?<=[^\W_])_(?=[^\W_])|`[^`\s][^`\n\0]*+`(?!`))*+(?<!\s)")
_COLOURED = (
    tokens.Comment,
    tokens.String,
    tokens.Keyword,
    tokens.Number,
    tokens.Generic.Inserted,
    tokens.Generic.Deleted,
)
_FORMATTER: Any = HtmlFormatter(nowrap=True)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_LINKABLE.match(url) or _LOCAL.fullmatch(url))

    def normalizeLinkText(self, link: str) -> str:
        return link  # Percent-decoding could bring back what the gate took out.


def _parse_inline(state: StateCore) -> None:
    """Parse the text of each block, as markdown-it's own rule does, but split plain text without the parser."""
    for token in state.tokens:
        if token.type == "inline":
            is_plain = _PLAIN.fullmatch(token.content)
            token.children = (
                _spans(token.content) if is_plain else state.md.inline.parse(token.content, state.md, state.env, [])
            )


def _parse_fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Parse a fenced code block, unless its tildes are a home folder that is struck through."""
    is_home = _STRUCK_HOME.match(state.src, state.bMarks[line] + state.tShift[line])
    return not is_home and fence(state, line, end, silent)


def _spans(line: str) -> list[Token]:
    return [Token("code_inline" if at % 2 else "text", "", 0, content=part) for at, part in enumerate(line.split("`"))]


# Entities stay as typed: decoding them could bring back what the gate took out.
# So do link definitions, which would vanish from the text, and can repeat one long address thousands of times.
_PARSER = _Parser("commonmark", {"html": False, "breaks": True})
_PARSER.enable(["table", "strikethrough"]).disable(["entity", "reference", "html_block", "html_inline"])
_PARSER.block.ruler.at("fence", _parse_fence, {"alt": ["paragraph", "reference", "blockquote", "list"]})
_PARSER.core.ruler.at("inline", _parse_inline)


class Prose(Presentable):
    """Renders Markdown and highlights code, until its budget of highlighted characters is spent."""

    def __init__(self, budget: int | None = None) -> None:
        self._budget = BUDGET if budget is None else budget

    def code(self, source: str, language: str) -> Markup:
        """Highlight code, or just escape it if it is too long or its language is unknown. No language is guessed."""
        lexer = _lexer(language.lower()) if language and len(source) <= min(self._budget, SNIPPET_LIMIT) else None
        if lexer is None:
            return escape(source)
        self._budget -= len(source)
        out = io.StringIO()
        _FORMATTER.format(((_colour(kind), text) for kind, text in lexer.get_tokens(source)), out)
        return Markup(out.getvalue().removesuffix("\n"))

    def markdown(self, source: str) -> Markup:
        """Render Markdown as HTML.

        Text that would swell out of proportion, as a table does when its short rows are filled up, is shown as a code
        block.
        """
        if source[:1].isalpha() and _PLAIN.fullmatch(source):  # A letter cannot start a list or any other block.
            return _plain(source)
        lines = source.split("\n")
        if len(lines) * max(line.count("|") for line in lines) <= _MOST_CELLS:
            html = self._rendered(source)
            if len(html.encode()) <= _MOST_GROWTH * len(source) + 1000:
                return html
        return Markup(_PARSER.renderer.render([Token("code_block", "code", 0, content=source)], _PARSER.options, {}))

    def _rendered(self, source: str) -> Markup:
        parsed = _PARSER.parse(source)
        for at, token in enumerate(parsed):
            if token.type.startswith("heading"):  # an answer's headings are not the page's
                token.tag, token.attrs = "p", {"class": "heading"} if token.nesting > 0 else {}
            elif token.type in ("th_open", "td_open"):
                token.attrs = {}  # alignment is an inline style, which the page's policy forbids
                if not parsed[at + 1].content:
                    token.tag = parsed[at + 2].tag = "td"
            elif token.type == "table_open":
                token.attrs = {"tabindex": "0"}  # so that a keyboard can scroll it
            elif token.children:
                token.children = list(_without_images(token.children))
                _unlink_dead_ends(token.children)
        _PARSER.options.highlight = self._fence
        return Markup(_PARSER.renderer.render(parsed, _PARSER.options, {}))

    def _fence(self, source: str, language: str, _attributes: str) -> str:
        return str(self.code(source.removesuffix("\n"), language))


class RecordingProse(Prose):
    """A `Prose` that keeps the HTML it has rendered, so that the search index need not render it again."""

    def __init__(self) -> None:
        super().__init__()
        self._drawn: dict[str, str] = {}

    def markdown(self, source: str) -> Markup:
        html = self._drawn[source] = super().markdown(source)
        return html

    def take(self) -> dict[str, str]:
        """Return the HTML of each Markdown text rendered since the last call, and forget it."""
        drawn, self._drawn = self._drawn, {}
        return drawn


def _plain(source: str) -> Markup:
    """Render one line whose only markup is code spans, without the parser."""
    paragraph = [Token("paragraph_open", "p", 1), *_spans(source), Token("paragraph_close", "p", -1)]
    return Markup(_PARSER.renderer.render(paragraph, _PARSER.options, {}) + "\n")


def _without_images(children: list[Token]) -> Iterator[Token]:
    """Turn images into links, so that a page makes no request, and give a link with no text its address."""
    link = None
    for at, child in enumerate(children):
        if child.type == "image":
            source = str(child.attrs["src"])
            label = Token("text", "", 0, content=f"image: {child.content or source}")
            opening, closing = Token("link_open", "a", 1, {"href": source}), Token("link_close", "a", -1)
            yield from [label] if link else [opening, label, closing]
            continue
        if child.type == "link_open":
            link = child
        elif child.type == "link_close" and link:
            if children[at - 1] is link:
                yield Token("text", "", 0, content=str(link.attrs["href"]))
            link = None
        yield child


def _unlink_dead_ends(children: list[Token]) -> None:
    """Turn links that a reader cannot follow into plain text: the author's own files, and redacted addresses."""
    tag = "a"
    for child in children:
        if child.type == "link_open":
            address = str(child.attrs["href"])
            if _REDACTED_ADDRESS.match(address):
                child.tag, child.attrs = "span", {}
            elif not _LINKABLE.match(address):
                child.tag, child.attrs = "span", {"class": "local", "title": address}
            tag = child.tag
        elif child.type == "link_close":
            child.tag = tag


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


@cache
def _colour(kind: Any) -> Any:
    """Map a Pygments token type to one of the few that the theme colours."""
    return next((coloured for coloured in _COLOURED if kind in coloured), tokens.Text)

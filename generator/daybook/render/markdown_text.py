"""Puts text from logs into Markdown so that it stays text, and still reads well raw."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import orjson
from markupsafe import Markup

# GitHub links an address up to the next space, backslashes and all, so an escape after one would escape nothing. An
# address is therefore kept whole if nothing in that stretch is markup, and else is broken so that it is no link.
_ADDRESS = (
    r"(?:(?i:https?|ftp)://|www\.)(?:[^ \t`<\[\\{&%MARKS]|\[redacted:[\w-]+\](?![(\[:])|&(?!#?\w+;)|%(?!%)|\{(?![{%])"
    r"|[_~](?![?!.,:;_~'\")]{0,20}+(?![^ \t]))){0,2000}+(?![^ \t])"
)
_INLINE_ADDRESS, _PROSE_ADDRESS = _ADDRESS.replace("MARKS", r"*|_~\]"), _ADDRESS.replace("MARKS", "")
_ADDRESS_BREAK = r"(?i:(?<=http)|(?<=https)|(?<=ftp)):(?=//)|(?<=www)\."
# Jekyll runs Liquid before Markdown, so the backslash must come between the two characters.
_LIQUID_BREAK = r"(?<=\{)[{%]"
_LIQUID = re.compile(r"\{[{%]")
_BREAKS_CODE = re.compile(r"[`|]|\{[{%]")
_END_OF_RAW = re.compile(r"(?<=\{)(?=%-?\s*endraw)")
# This pattern and `_PROSE` open with the characters that a match can start with, to pass quickly over all others.
_SPECIAL = re.compile(
    r"(?=[hHfFw\[\]`_*|\\<&~#%=$:.{])(?:"
    rf"(?P<keep>{_INLINE_ADDRESS}|"
    r"\[redacted:[\w-]+\](?![(\[:])|`[^`|<\[\]{\\]{1,200}`(?!`)|(?<=[^\W_])_++(?=[^\W_]))"
    # Before a letter, a backslash escapes nothing and an underscore closes no emphasis.
    r"|[`*\[\]|]|[\\_](?![^\W_])|<(?!\s|\$?[0-9.]+(?:\s|$))|&(?=#?\w+;)|~(?![/\\\s]|$)|(?<=\S)~"
    r"|(?<!\S)#(?![0-9]+\b)|%(?=%)|=(?==)|\$(?![0-9])"  # Obsidian's tags, comments and marks; maths
    rf"|{_ADDRESS_BREAK}|{_LIQUID_BREAK})"
)
_BLOCK_START = re.compile(r"^(?:(?=>|[-+=](?:\s|$)|-[-\s]*$)|[0-9]{1,9}(?=[.)](?:\s|$)))")
_WEB_ADDRESS = re.compile(r"https?://[\w.~:/?#@!$&+,;=%-]+", re.ASCII)
# A home folder that is struck through, ~~~/shop~~, opens no code block.
STRUCK_HOME = r"~~~[^\n]*~~(?<!~~~~~)"
_FENCE = re.compile(rf"\s*(`{{3,}}(?=[^`]*$)|(?!{STRUCK_HOME})~{{3,}})\s*([\w+#.-]*)")
# In prose, code spans and web links are kept, and whatever else could open markup, a fence or a link is disarmed.
_PROSE = (
    r"(?=[hHfFw\[`<\\&!~%:.{])(?:"
    rf"(?P<keep>{_PROSE_ADDRESS}|"
    r"(?<![^\s(*_\"])`[^`BAR\n]{1,500}`(?!`)|`[^`|<\[\\\n]{1,500}`(?!`)|\[redacted:[\w-]+\](?![(\[:])"
    r"|\[[^\[\]<`\\|\n]{1,300}\]\(https?://[\w.~:/?#@!$&+,;=%-]{1,2000}\)|(?<=[-*] )\[[ x]\] )"
    r"|[`\[]|<(?!=? )|\\(?![^\W_])|&(?=#?\w+;)|!(?=\[)|~(?=~~)|%(?=%)"
    rf"|{_ADDRESS_BREAK}|{_LIQUID_BREAK})"
)
LOCAL_FILE = r"(?:file:|[A-Za-z]:(?=[/\\%])|(?!//)(?=[^\s():]*[/.#]))[^\s():]++(?::[0-9-]+){0,2}"
# Only a link that stands apart loses its brackets, or it could join the halves of a secret.
_LOCAL_LINK = re.compile(
    rf"(`[^`]{{1,500}}`)|(?<![^\s(*|])\[(?=[^\[\]]{{0,300}}?[^\W_])([^\[\]]{{1,300}})\]\({LOCAL_FILE}\)(?=[.,:;!?)*|]*+(?!\S))"
)
_MAY_BE_SPECIAL = re.compile(r"[`\[<\\&!~%{]")
_BACKTICKS = re.compile("```+")
# In a table, a bar ends a cell even inside a code span.
_WITH_TABLES, _WITHOUT_TABLES = (_PROSE.replace("BAR", bar) for bar in ("|", ""))
_TABLE_RULE = re.compile(r"^(?:[>|:]|[^\S\n])*+-(?:[|:-]|[^\S\n])*+$", re.MULTILINE)
# Viewers draw or run these blocks, where they should show them.
_LIVE_LANGUAGE = re.compile(r"mermaid|dataview\w*|query|base|tasks|math|(?:geo|topo)json|stl", re.IGNORECASE)


def _escaped(match: re.Match[str]) -> str:
    return match["keep"] or f"\\{match[0]}"


def inline(value: object) -> Markup:
    """Escape a value as one line of Markdown text. Every expression in a Markdown template passes through here."""
    return value if isinstance(value, Markup) else _inline(str(value))


@lru_cache(4096)  # the same names, counts and statuses recur on every page
def _inline(raw: str) -> Markup:
    text = _SPECIAL.sub(_escaped, " ".join(raw.split()))
    start = _BLOCK_START.match(text)
    return Markup(f"{start[0]}\\{text[start.end() :]}" if start else text)


def joined(items: Iterable[object], separator: str) -> Markup:
    """Escape the items that are not empty, and join them with `separator`, which is not escaped."""
    return Markup(separator.join([inline(item) for item in items if item]))


def code(text: str) -> Markup:
    """Return text as a code span, or as escaped text if a code span cannot hold it safely."""
    text = " ".join(text.split())
    return Markup(f"`{text}`") if text and not _BREAKS_CODE.search(text) else inline(text)


def fenced(text: str, language: str = "") -> Markup:
    """Return text as a code block, with a fence longer than any run of backticks in it."""
    return _hidden_from_liquid(_fenced(text, language))


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(text))]) if "```" in text else "```"
    return f"{fence}{language}\n{text}\n{fence}"


def _hidden_from_liquid(block: str) -> Markup:
    """Turn Jekyll's Liquid off around a block that holds Liquid tags, since code cannot be escaped.

    The switches are written as link definitions, which no viewer shows.
    """
    if not _LIQUID.search(block):
        return Markup(block)
    block = _END_OF_RAW.sub("\u2060", block)  # a character of no width keeps the block from turning it on again
    return Markup(f'[//]: # "code {{% raw %}}"\n\n{block}\n\n[//]: # "end {{% endraw %}}"')


def quoted(text: str) -> Markup:
    """Put Markdown that a person or a model wrote in a block quote, with its HTML, images and odd links escaped."""
    return _hidden_from_liquid("\n".join(f"> {line}".rstrip() for line in "\n".join(_disarmed(text)).split("\n")))


def _disarmed(text: str) -> Iterator[str]:
    """Yield the lines of Markdown with unsafe markup escaped, and each code block whole and properly closed."""
    lines = iter(text.strip().split("\n"))
    special = re.compile(_WITH_TABLES if "|" in text and _TABLE_RULE.search(text) else _WITHOUT_TABLES)
    for line in lines:
        if not _MAY_BE_SPECIAL.search(line):
            yield line
            continue
        if not (opening := _FENCE.match(line)):
            plain = _LOCAL_LINK.sub(lambda match: match[1] or match[2], line) if "](" in line else line
            yield special.sub(_escaped, plain)
            continue
        body = []
        for inner in lines:
            if inner.strip().startswith(opening[1]) and not inner.strip().strip(opening[1][0]):
                break
            body.append(inner)
        yield _fenced("\n".join(body), "" if _LIVE_LANGUAGE.fullmatch(opening[2]) else opening[2])


def yaml(value: object) -> Markup:
    """Format a value for YAML front matter."""
    text = re.sub(r"\{(?=[{%])", r"\\u007b", orjson.dumps(value).decode())  # a digest may be pasted into a page
    return Markup(text.replace("<", "\\u003c").replace("\ufffe", "").replace("\uffff", ""))


def web_address(url: str) -> str:
    """Return the address if it is safe to link to in both HTML and Markdown, or else ""."""
    return url if _WEB_ADDRESS.fullmatch(url) else ""

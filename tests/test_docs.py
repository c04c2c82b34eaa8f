"""The manual's links lead somewhere, and the commands and flags that it shows exist."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
import pytest
from markdown_it import MarkdownIt
from markdown_it.token import Token

from daybook.cli import main
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# The manual names these flags of other programs without their command.
FOREIGN_FLAGS = {"--auto", "--fill", "--fork-session", "--git-dir", "--no-sandbox", "--password-stdin", "--title"}
FLAG = re.compile(r"(?<![^\s\[|])--?[a-zA-Z][\w-]*")
INVOCATION = re.compile(r"(?:^|\$ |&& |\| |\$\(|uvx |/bin/)daybook +([^|;&>)]*)")


def flags_of(command: click.Command) -> set[str]:
    context = click.Context(command, help_option_names=["-h", "--help"])
    return {flag for param in command.get_params(context) for flag in (*param.opts, *param.secondary_opts)}


FLAGS = {name: flags_of(command) for name, command in main.commands.items()}


@cache
def tokens(page: Path) -> list[Token]:
    blocks = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors(page: Path) -> set[str]:
    """Return the anchors that GitHub gives a page's headings. It numbers those that repeat."""
    found: set[str] = set()
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            words = "".join(child.content for child in heading.children or ())
            slug = anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            repeats = 0
            while anchor in found:
                repeats += 1
                anchor = f"{slug}-{repeats}"
            found.add(anchor)
    return found


def links(page: Path) -> Iterator[tuple[str, Path, str]]:
    """Yield each relative link or picture as it is written, with its file and its anchor."""
    for token in tokens(page):
        link = str(token.attrs.get("href") or token.attrs.get("src") or "")
        url = urlsplit(link)
        if link and not url.scheme:
            yield link, (page.parent / unquote(url.path)).resolve() if url.path else page, unquote(url.fragment)


def broken_links(page: Path) -> list[str]:
    return [
        link
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target))
    ]


def shown_commands(page: Path) -> Iterator[str]:
    """Yield what follows `daybook` in each command, and each code span that opens with a command's name or a flag."""
    for token in tokens(page):
        if token.type not in ("fence", "code_inline"):
            continue
        for line in token.content.replace("\\\n", " ").splitlines():
            if token.info != "console" or line.startswith("$ "):
                yield from INVOCATION.findall(line.partition(" #")[0])
        if token.type == "code_inline" and (token.content.split(" ")[0] in FLAGS or re.match(r"--\w", token.content)):
            yield token.content


def unknown_usage(page: Path) -> list[str]:
    any_flag = flags_of(main).union(FOREIGN_FLAGS, *FLAGS.values())
    unknown = []
    for shown in filter(str.strip, shown_commands(page)):
        name = shown.split()[0]
        if name in FLAGS or name == "COMMAND" or name.startswith("-"):
            known = FLAGS.get(name, any_flag)
            unknown += [f"{flag} in: {shown.strip()}" for flag in FLAG.findall(shown) if flag not in known]
        else:
            unknown.append(f"daybook {name}")
    return unknown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    assert broken_links(page) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_flags_exist(page):
    assert unknown_usage(page) == []


def test_the_readme_links_every_page():
    linked = {target for _, target, _ in links(PAGES[0])}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == []


def test_the_reference_shows_every_command():
    shown = {line.split()[0] for line in shown_commands(ROOT / "docs" / "commands.md") if line.strip()}
    assert FLAGS.keys() - shown == set()


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `why`, again\n# Twice\n# Twice\n[a](#the-why-again) [b](page.md#twice-1) [c](https://example.com/x)\n"
        "[d](#gone) [e](gone.md) [![f](gone.png)](page.md)\n```sh\n# Gone\n```\n"
    )
    assert broken_links(page) == ["#gone", "gone.md", "gone.png"]


def test_an_unknown_command_or_flag_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "`daybook biuld`, `list [--csv]`, `--colour`, `--git` and `git log --oneline`\n"
        "```sh\ndaybook build --all \\\n--fast | sort -r  # --slow\n```\n"
    )
    assert unknown_usage(page) == [
        "daybook biuld",
        "--csv in: list [--csv]",
        "--colour in: --colour",
        "--fast in: build --all  --fast",
    ]

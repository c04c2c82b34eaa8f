"""Secrets, home folders and addresses beside escapes and markup."""

import os
import random

import pytest
from markdown_it import MarkdownIt

from daybook.privacy.redact import Redactor
from daybook.render.markdown_text import inline, quoted
from daybook.render.transcripts.prose import Prose
from tests.logs.codex import CodexHome
from tests.planted import BY_RULE, LOWER, noise
from tests.privacy.test_planted import LEVELS, plant, plant_codex

SEEDS = range(int(os.environ.get("DAYBOOK_SEEDS", "2")))
TOKENS = [planted for planted in BY_RULE if planted.text.startswith("then try ")]
ENTITIES = {'"': "&quot;", "'": "&apos;", "=": "&equals;", "<": "&lt;", ":": "&colon;", " ": "&nbsp;"}
LEFTOVERS = [
    *(rf"\{letter}" for letter in "abefnrtv0"),
    *(esc + code for esc in (r"\e", r"\033", r"\x1b", r"\u001B", "^[", "␛") for code in ("[m", "[38;5;208m", "(B")),
    *("[0m", "[2K", "[?25h", "^M", "`n", "_x000D_", "%5Cn", "%1B%5B0m"),
]
redact = Redactor().redact


def escaped(rng, char):
    """One of the ways to spell a character, with its own first character escaped again now and then."""
    code, slashes = ord(char), "\\" * rng.choice([1, 1, 2, 4])
    forms = [f"{slashes}{rest}" for rest in (f"u{code:04x}", f"u{code:04X}", f"U{code:08x}", f"u{{{code:x}}}")]
    forms += [f"&#{code};", f"&#x{code:X};", f"%u{code:04X}", ENTITIES.get(char, f"&#{code:05};")]
    for byte in ("%{:02X}", "%{:02x}", "={:02X}", slashes + "x{:02x}", slashes + "{:03o}"):
        forms.append("".join(map(byte.format, char.encode())))
    form = rng.choice(forms)
    again = {"%": "%25", "&": rng.choice(["&amp;", r"\u0026"])}
    return again.get(form[0], form[0]) + form[1:] if rng.random() < 0.2 else form


def generated(rng):
    """A text, and the part of it that must not come out."""
    token, name = rng.choice(TOKENS), "q" + noise(rng.random(), 11, LOWER)
    if rng.random() < 0.3:
        quote = rng.choice(["", escaped(rng, rng.choice("\"'"))])
        sign = rng.choice(["=", escaped(rng, "=")])
        return f"set {rng.choice(['DB_PASSWORD', 'api_key', 'token'])}{sign}{quote}{name}7{quote} now", name
    homes = [f"/home/{name}/a", f"/Users/{name}/a", rf"C:\Users\{name}\a", f"-Users-{name}-shop"]
    homes.append(homes[0].replace("/", escaped(rng, "/")))
    value, secret = rng.choice(
        [
            (token.text.split()[2], token.secret),
            (rng.choice(homes), name),
            (f"{name}{rng.choice(['@', escaped(rng, '@')])}example.com", name),
        ]
    )
    if rng.random() < 0.2:
        mark = rng.choice(["~~", "_", "__", "*", "**", "***"])
        return f"see ({mark}{value}{mark}) now", secret
    before = rng.choice(LEFTOVERS) if rng.random() < 0.3 else escaped(rng, rng.choice("\"'=<:, \n\t“→"))
    return f"see{before}{value} now", secret


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_left_after_a_generated_escape(seed):
    rng = random.Random(seed)
    for text, secret in (generated(rng) for _ in range(2000)):
        safe, _ = redact(text)
        assert secret[:8] not in safe, text
        assert secret[-8:] not in safe, text
        assert safe.endswith(" now"), text
        assert redact(safe) == (safe, 0), text


@pytest.mark.parametrize("seed", SEEDS)
def test_no_output_holds_a_secret_planted_after_a_generated_escape(daybook, home, tmp_path, seed):
    rng = random.Random(seed)
    cases = [generated(rng) for _ in range(30)]
    session, codex = home.session("s1"), CodexHome(tmp_path / "codex")
    thread, everything = codex.thread(), "\n\n".join(text for text, _ in cases)
    plant(session, everything)
    plant_codex(thread, everything)
    for text, _ in cases:
        session.commit(text)
    codex.write()
    flags = [flag for level in LEVELS.values() for flag in level]

    for logs, ref in ((home, "s1"), (codex.root, thread.id)):
        found = [data.decode() for data in daybook.build(logs, *flags).files().values()]
        for command in ("digest", "standup", "list"):
            found.append(daybook.run(command, logs, "--all", *flags).output)
        found += [daybook.run(command, logs, ref, *flags).output for command in ("replay", "show", "tasks", "chain")]
        for command, file in (("export", tmp_path / f"{ref}.html"), ("share", tmp_path / f"{ref}.daybook")):
            daybook.run(command, logs, "--all", "-o", file, *(flags if command == "export" else []))
            found.append(file.read_text("utf-8"))
        shown, bare = "\n".join(found), daybook.run("replay", logs, ref, "--transcripts", "--no-redact").stdout

        assert [text for text, secret in cases if secret[:8] in shown] == []
        assert [text for text, secret in cases if secret[:8] not in bare] == []


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        (r"a\u003d\u0022/home/mira/a\u0022", r"a\u003d\u0022~/a\u0022"),
        (r"\u003cmira@example.com\u003e", r"\u003c[redacted:email]\u003e"),
        (r"password\u003d\u0022two words\u0022 x", r"password\u003d\u0022[redacted:password]\u0022 x"),
        ("?next=token%3Dabc123%26page%3D2", "?next=token%3D[redacted:token]%26page%3D2"),
        ("/home/j%C3%B3zef/a", "~/a"),
        ("~~/home/mira/home/page~~", "~~~/home/page~~"),
    ],
)
def test_only_the_value_goes_and_the_escapes_stay(text, safe):
    assert redact(text)[0] == safe


@pytest.mark.parametrize(
    "text",
    [
        r"password\u003d\u0022${PASSWORD}\u0022 max_tokens%3D4096 git&#64;github.com:org/repo",
        '"**/home/parts/*.ts" src/**/home/page my_/home/page',
        r"&nothing; &#9999999; \U00ffffff \ud83d %ff \377\377 width=40",
    ],
)
def test_ordinary_text_with_escapes_stays(text):
    assert redact(text) == (text, 0)


def test_a_users_own_word_is_found_through_escapes():
    assert Redactor(words=["Blue Heron"]).redact("q=Blue%20Heron&a") == ("q=[redacted:word]&a", 1)


@pytest.mark.parametrize("homes", [[], ["/root"]])
def test_an_agents_path_stays_and_roots_folders_do_not(homes):
    redactor = Redactor(homes=homes)
    for text in ("Task name: /root\nSender: /root/review", r"{\"agent_name\":\"/root/review/tests_2\"}"):
        assert redactor.redact(text) == (text, 0)
    assert redactor.redact_named("target", "/root/review") == ("/root/review", 0)
    assert redactor.redact_named("cwd", "/root/review") == ("~/review", 0)
    assert redactor.redact_named("target", "/root/.ssh") == ("~/.ssh", 0)
    assert redactor.redact("cd /root/review; Sender: /root/a/b.txt") == ("cd ~/review; Sender: ~/a/b.txt", 0)


@pytest.mark.parametrize("template", ["[Mira](mailto:§)", "[§](mailto:§?subject=a)", "<mailto:§>", "![a](MAILTO:§)"])
def test_a_redacted_address_is_no_link(template):
    text = template.replace("§", "mira@example.com")
    safe, _ = redact(text)

    assert "<a " in Prose().markdown(text)
    for html in (Prose().markdown(safe), MarkdownIt().render(quoted(safe)), MarkdownIt().render(inline(safe))):
        assert "<a " not in html
        assert "</a>" not in html


def test_a_home_folder_that_is_struck_through_opens_no_code_block():
    safe, _ = redact("~~/home/mira/a~~\n\n**Done**")

    for html in (Prose().markdown(safe), MarkdownIt().render(quoted(safe))):
        assert "<strong>Done</strong>" in html

"""What a transcript shows of agents, rewinds and failures, and how one gets around in it."""

import json
import re

import pytest
from playwright.sync_api import expect

from daybook.render.transcripts import turns as rewinds
from daybook.site.pages import transcripts
from tests.logs.conversation import text_block
from tests.site.test_transcripts import in_order, words
from tests.support import DAY

NEXT_DAY = "2026-05-18"


def prompts(site, page):
    return [words(text) for text in re.findall(r'<pre class="typed">(.*?)</pre>', site.text(page), re.DOTALL)]


def exported(daybook, home):
    daybook.run("export", home, "--all", "--transcripts", "-o", daybook.folder / "all.html")
    return daybook.folder / "all.html"


def test_every_kind_of_agent_opens_with_its_own_prompt(daybook, home):
    s = home.session("s1").prompt()
    silent = s.spawn("Silent", "Only in the spawn", id="a1")
    silent.records.clear()
    silent.finish()
    resumed = s.spawn("Resumed", "First job", id="a2")
    resumed.finish()
    resumed.resume().finish()
    s.teammate("painter", id="a3").reply()
    run = s.workflow("review", ["Map"])
    run.agent("One", id="a4", prompt="[Workflow harness] A preamble:\n  Line one\n  Line two").finish()
    run.finish()
    fork = s.spawn("Fork", "Go left", id="a5", inherit="ref")
    del fork.records[1:]
    fork.call("Agent", {"subagent_type": "fork", "prompt": "Go left"}, id=fork.spawn_call.id).result("Started")
    fork.last["message"]["content"].append(text_block("<fork-boilerplate>\nRules\n</fork-boilerplate>\n\nGo left"))
    fork.finish()

    site = daybook.build(home, "--transcripts")

    found = [prompts(site, f"sessions/s1/agent-a{n}.{DAY}.html") for n in range(1, 6)]
    assert found == [["Only in the spawn"], ["First job", "Go on."], ["Paint it."], ["Line one Line two"], ["Go left"]]
    assert site.containing("A preamble") == []
    assert "<b>Agent</b>" not in site.text(f"sessions/s1/agent-a5.{DAY}.html")
    assert "Only in the spawn" in site.text(f"sessions/s1/agent-a1.{DAY}.md")
    assert "Only in the spawn" in exported(daybook, home).read_text("utf-8")


def test_a_call_that_says_it_failed_is_marked(daybook, home):
    home.session("s1").prompt().tool("SendMessage", {"to": "a1"}, "Nobody there", data={"success": False})

    site = daybook.build(home, "--transcripts")

    assert in_order(words(site.text(f"sessions/s1/{DAY}.html")), "1 failed", "SendMessage", "error")
    assert "a1 · error" in site.text(f"sessions/s1/{DAY}.md")


def test_an_answer_stays_open_when_only_a_task_update_follows(daybook, home):
    home.session("s1").prompt().reply("Looking").bash("ls").reply("The answer").task_update(1, "completed").reply("Bye")

    page = daybook.build(home, "--transcripts").text(f"sessions/s1/{DAY}.html")

    unfolded = re.sub(r'<details class="fold">.*?</details>\s*</details>', "", page, flags=re.DOTALL)
    assert in_order(unfolded, "The answer", "Bye") and "Looking" not in unfolded


def repainted(home, **wait):
    s = home.session("s1").prompt("Pick").reply()
    fork = s.leaf
    s.prompt("Red").reply("Reddened").queued("Darker").reply().prompt("Gloss").reply().wait(**wait)
    return s.prompt("Green", parentUuid=fork).reply()


def test_rewound_turns_are_marked_and_folded(daybook, home):
    repainted(home).prompt("Thanks")

    site = daybook.build(home, "--transcripts")

    for page in (site.text(f"sessions/s1/{DAY}.html"), exported(daybook, home).read_text("utf-8")):
        assert re.findall(r'<details class="rewound">.*</span> (\w+)</summary>', page) == ["Red", "Darker", "Gloss"]
    marked = re.findall(r"## Prompt at \S+ \(rewound\)\n\n> (\w+)", site.text(f"sessions/s1/{DAY}.md"))
    assert marked == ["Red", "Darker", "Gloss"]


@pytest.mark.parametrize(("days", "held", "day"), [(1, rewinds.HELD_SIZE, NEXT_DAY), (0, 0, DAY)])
def test_a_rewind_that_reaches_too_far_is_told_where_it_happened(daybook, home, monkeypatch, days, held, day):
    monkeypatch.setattr(rewinds, "HELD_SIZE", held)
    repainted(home, days=days)

    site = daybook.build(home, "--transcripts", "--jobs", "1")

    assert 'class="rewound"' not in site.text(f"sessions/s1/{DAY}.html")
    for extension in ("html", "md"):
        assert "Rewound to before 3 earlier prompts" in site.text(f"sessions/s1/{day}.{extension}")


def test_only_a_prompt_that_takes_anothers_place_is_a_rewind(daybook, home):
    home.session("first").prompt("A").reply().prompt("B", parentUuid=None)
    home.session("unchained").prompt("A").reply(parentUuid=None).prompt("B", parentUuid=None)
    home.session("compacted").prompt("A").reply().compact().prompt("B")
    commands = home.session("commands").prompt("A").reply()
    fork = commands.leaf
    commands.command("status").prompt("B", parentUuid=fork)

    def rewound(session):
        lines = daybook.run("replay", home, session).stdout.splitlines()
        return sum(json.loads(line)["payload"].get("rewound", 0) for line in lines)

    assert [rewound(session) for session in ("first", "unchained", "compacted", "commands")] == [1, 0, 0, 0]


def test_paging_backwards_visits_the_pages_that_paging_forwards_does(daybook, home, visit, monkeypatch):
    monkeypatch.setattr(transcripts, "PAGE_BYTES", 1)
    s = home.session("s1")
    for day in (17, 17, 18, 18, 18, 19, 17):  # the last steps back
        s.at(f"2026-05-{day}T09:00:00Z").prompt().reply()
    site = daybook.build(home, "--transcripts", "--jobs", "1")
    page = visit(site.root / f"sessions/s1/{DAY}.html").page

    def walk(relation):
        names = [page.url]
        while (link := page.locator(f".pager [rel={relation}]")).count():
            with page.expect_navigation():
                link.first.click()
            names.append(page.url)
        return [name.rpartition("/")[2].removesuffix(".html") for name in names]

    forwards = walk("next")
    assert forwards == [f"2026-05-{part}" for part in ("17", "17.2", "17.3", "18", "18.2", "18.3", "19")]
    assert walk("prev") == forwards[::-1]
    assert f"{DAY}.3.md" in site.text(f"sessions/s1/{NEXT_DAY}.md")


def test_an_export_and_a_digest_have_the_conversation_under_its_dates(daybook, home):
    s = home.session("s1").prompt("On Sunday").spawn("Helper", "Child prompt").finish("Child answer")
    s.wait(days=1).prompt("On Monday").reply()

    page = exported(daybook, home).read_text("utf-8").partition("<h2>Conversations")[2]
    digest = daybook.run("digest", home, "--all", "--transcripts").stdout.partition("## Conversation")[2]

    for text in (page, digest):
        assert in_order(text, "17 May", "On Sunday", "18 May", "On Monday", "Child prompt", "Child answer")
    assert digest.count("Child prompt") == 1
    assert "\n#### Prompt at" in digest
    for flags in (["--transcripts", "--summary"], []):
        assert "Child answer" not in daybook.run("digest", home, "--all", *flags).stdout


@pytest.mark.parametrize("kind", ["site", "export"])
def test_the_outline_the_folds_and_a_wide_table(daybook, home, visit, kind):
    s = home.session("s1")
    for n in range(5):
        s.prompt(f"Question {n}").bash("ls", f"Output {n}").reply("Filler\n\n" * 10)
    s.spawn().bash("ls", "Deep output").finish().reply("|" + " Commitment |" * 12 + "\n|" + "-|" * 12)
    site = daybook.build(home, "--transcripts")
    path = site.root / f"sessions/s1/{DAY}.html" if kind == "site" else exported(daybook, home)
    tab = visit(path, viewport={"width": 360, "height": 700})
    page = tab.page
    if kind == "export":
        page.locator("details.card > summary").last.click()

    page.locator(".outline a", has_text="Question 3").click()
    expect(page.locator(".typed", has_text="Question 3")).to_be_in_viewport()
    page.get_by_role("button", name="Open all folds").click()
    for text in ("Output 0", "Deep output"):
        expect(page.get_by_text(text, exact=True)).to_be_visible()
    assert page.locator(".prose table").evaluate("table => table.scrollWidth > 2 * table.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("button", name="Close all folds").click()
    expect(page.locator(".conversation details[open]")).to_have_count(0)
    assert tab.errors == []
    assert "- [09:00](#prompt-at-0900-1) Question 1\n" in site.text(f"sessions/s1/{DAY}.md")

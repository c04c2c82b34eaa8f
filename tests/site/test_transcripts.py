import gc
import html
import re

import pytest

from daybook.report.history import History
from tests.logs import Home
from tests.support import DAY, Daybook


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^<>]*>", " ", markup)).split())


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text, re.DOTALL) is not None


def tools(s):
    s.prompt().think("Weighing it").bash("make check", "3 failed", error=True).edit("a.py", "before", "after")
    s.tool("ExitPlanMode", {"plan": "# The plan\n\n1. **Step** one"}).todo_write({"Old": "completed", "New": "pending"})
    question = {"question": "Which one?", "options": [{"label": "Red"}, {"label": "Blue"}]}
    s.tool("AskUserQuestion", {"questions": [question]}, data={"answers": {"Which one?": "Blue"}})
    s.tool("mcp__maps__find", {"place": "Oslo", "zoom": 3}, [{"type": "text", "text": "59.9 N"}])
    s.task_create("Ship it", "By Friday").tool("Edit", {"file_path": 7, "odd": None})
    s.bash("seq 9999", "\n".join(f"row {n:04}" for n in range(10_000))).reply()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transcripts")
    home = Home(folder / "claude")
    turns = home.session("turns").prompt("Why is it wrong?").reply("Let me look.")
    turns.tool("Grep", {"pattern": "a"}).tool("Glob", {"pattern": "b"}).edit().bash("ls").reply("It was **rounding**.")
    turns.prompt("Thanks").reply("Welcome.")
    tools(home.session("tools"))
    marks = home.session("marks").permission_mode("default").prompt().permission_mode("plan").permission_mode("plan")
    marks.reply("One").deny().interrupt().compact("In short").api_error("529 Overloaded").refusal("cyber")
    marks.edited_approval("Bash", {"command": "rm a"}, {"command": "rm b"}).bash("ls").approved()
    parent = home.session("parent").prompt("Inherited prompt").reply("Inherited reply")
    parent.spawn("Forked agent", id="a1", inherit="copy").spawn("Below", id="a2").finish("Deep").finish("Own words")
    for style in ("sdk", "first", "boundary"):
        parent.fork(style, style=style).prompt("Own prompt").reply()
    night = home.session("night", at=f"{DAY}T23:59:00Z").prompt("Before midnight").call("Bash", {"command": "sleep"})
    night.wait(minutes=2).result("After midnight").reply()
    return Daybook(folder).build(home, "--transcripts")


def test_a_turn_is_the_prompt_a_folded_tally_and_the_answer(site):
    _, first, second = re.split(r'<div class="turn" id="[\w-]+">', site.text(f"sessions/turns/{DAY}.html"))

    before, _, after = first.rpartition("</details>")
    assert in_order(before, "Why is it wrong?", "<summary>2 searches, 1 edit, 1 command</summary>", "Let me look.")
    assert "It was <strong>rounding</strong>." in after
    assert in_order(second, "Thanks", "Welcome.")
    assert "<details" not in second


def test_markdown_has_the_same_turns(site):
    headings = re.findall(r"^##+ (.*)", site.text(f"sessions/turns/{DAY}.md"), re.MULTILINE)

    assert headings == ["Prompt at 09:00", "2 searches, 1 edit, 1 command", "Answer", "Prompt at 09:00", "Answer"]


@pytest.mark.parametrize(
    "parts",
    [
        ("Thinking", "Weighing it"),
        ("Bash", "make check", "3 failed"),
        ("Edit", "~/shop/a.py", "- before", "+ after"),
        ("ExitPlanMode", "The plan", "Step"),
        ("TodoWrite", "1 of 2 done", "Old", "New"),
        ("Which one?", "Red", "Blue", "Answer", "Blue"),
        ("maps", '"zoom": 3', "59.9 N"),
        ("TaskCreate", "Ship it", "By Friday"),
        ('"file_path": 7',),
        ("row 0000", "row 0332", "9,556 lines, 86,005 characters cut", "row 9889", "row 9999"),
    ],
    ids=lambda parts: parts[0],
)
def test_each_tool_is_drawn_in_both_formats(site, parts):
    assert in_order(words(site.text(f"sessions/tools/{DAY}.html")), *parts)
    assert in_order(site.text(f"sessions/tools/{DAY}.md"), *parts)


def test_marks_stand_in_place(site):
    marks = ["plan", "One", "Denied by a person", "Interrupted", "compacted", "In short", "API error", "529"]
    marks += ["refused", "cyber", "edited, then approved", "rm a", "rm b"]

    for text in (words(site.text(f"sessions/marks/{DAY}.html")), site.text(f"sessions/marks/{DAY}.md")):
        assert in_order(text, *marks)
        assert text.count("Mode") == 1


def test_the_rail_links_to_each_decision(site):
    transcript = site.text(f"sessions/marks/{DAY}.html")

    targets = re.findall(rf'marks/{DAY}\.html#(call-\w+)"', site.text("sessions/marks.html"))

    labels = [words(transcript.partition(f'id="{target}"')[2].partition("</summary>")[0]) for target in targets]
    for label, wanted in zip(labels, ["Denied", "refused", "edited, then approved", "approved"], strict=True):
        assert wanted in label


@pytest.mark.parametrize("fork", ["sdk", "first", "boundary"])
def test_a_fork_starts_at_its_own_first_message_and_links_to_its_origin(site, fork):
    page, markdown = (site.text(f"sessions/{fork}/{DAY}.{extension}") for extension in ("html", "md"))

    assert "Own prompt" in page and "Own prompt" in markdown
    assert "Inherited reply" not in page + markdown
    assert 'sessions/parent.html"' in page
    assert f"[forked from session parent](../../days/{DAY}.md)" in markdown


def test_an_agent_is_on_a_page_of_its_own_that_its_parent_links_to(site):
    parent, child, grandchild = (site.text(f"sessions/parent/{n}{DAY}.html") for n in ("", "agent-a1.", "agent-a2."))

    assert f"agent-a1.{DAY}.html" in parent and "Own words" not in parent
    assert "Own words" in child and "Inherited reply" not in child
    assert f"agent-a2.{DAY}.html" in child and "Deep" in grandchild
    assert "Own words" in site.text(f"sessions/parent/agent-a1.{DAY}.js")


def test_a_session_is_split_at_midnight(site):
    first, second = site.text(f"sessions/night/{DAY}.html"), site.text("sessions/night/2026-05-18.html")

    assert "night/2026-05-18.html" in first and "After midnight" not in first
    assert f"night/{DAY}.html" in second
    assert in_order(words(second), "Bash result of an earlier call", "After midnight")


def test_search_data_has_prompts_and_answers_and_no_tool_output(site):
    assert in_order(site.text(f"sessions/turns/{DAY}.search.js"), "Why is it wrong?", "#turn-", "rounding")
    assert "3 failed" not in site.text(f"sessions/tools/{DAY}.search.js")


def test_hostile_text_makes_no_page_over_2_mb_and_loses_no_turn(daybook, home):
    quotes = '"' * 60_000
    session = home.session("s1")
    for n in range(6):
        session.prompt(f"Turn {n}. {quotes}").create("a.py", f"{quotes[:400]}\n" * 300)
    session.reply("[a]: https://example.com/" + "x" * 2000 + "\n\n" + "[a] " * 2000)
    session.reply(("|a" * 200 + "\n" + "|-" * 200 + "\n" + "b\n" * 300 + "\n") * 5)
    for _ in range(8):  # calls with no result yet hold a turn open
        question = {"question": quotes[:2000], "options": [{"label": quotes[:300]}] * 20}
        session.call("AskUserQuestion", {"questions": [question] * 20})
    agent = session.spawn()
    for _ in range(20):
        agent.think("\\" * 60_000)

    site = daybook.build(home, "--transcripts")

    assert {name: len(data) for name, data in site.files().items() if len(data) > 2_000_000} == {}
    parts = len(list(site.root.glob(f"sessions/s1/{DAY}*.html")))
    pages = [site.text(f"sessions/s1/{DAY}{f'.{n}' if n > 1 else ''}.html") for n in range(1, parts + 1)]
    assert parts > 2
    assert re.findall(r"Turn (\d)\. (?:&#34;){500}", "".join(pages)) == list("012345")
    assert all(f"{DAY}.{n}.html" in page for n, page in enumerate(pages[:-1], 2))


@pytest.mark.parametrize("template", [None, "{% import 'parts/basics.html' as ui with context %}{{ body }}"])
def test_no_page_or_history_waits_for_the_rare_garbage_collection(daybook, home, tmp_path, template):
    marker = f"Words of {tmp_path.name}"
    home.session().prompt().reply(marker)
    (tmp_path / "theme").mkdir()
    (tmp_path / "theme" / "transcript.html").write_text(template or "", "utf-8")
    gc.collect()
    before = sum(isinstance(one, History) for one in gc.get_objects())
    gc.disable()
    try:
        site = daybook.build(home, "--transcripts", *(["--theme", tmp_path / "theme"] if template else []))
        held = gc.get_objects()
    finally:
        gc.enable()
    assert any(path.endswith(".html") for path in site.containing(marker))
    assert not [one for one in held if type(one) is dict and marker in str(one.get("body"))]
    assert sum(isinstance(one, History) for one in held) == before

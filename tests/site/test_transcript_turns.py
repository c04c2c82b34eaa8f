"""What a turn shows in the open and what it folds, and how Codex's reports, scripts and directives read."""

import json
import re

import pytest

from daybook.readers.codex.directives import as_markdown
from tests.site.test_transcripts import in_order, words
from tests.support import DAY

DONE = "Script completed\nWall time 0.1 seconds\nOutput:\n"
PATCH = "*** Begin Patch\n*** Update File: app.py\n@@\n-old total\n+new total\n*** End Patch"
NOTICE = (
    "<task-notification>\n<task-id>b1</task-id>\n<status>completed</status>\n"
    "<summary>Background command finished</summary>\n</task-notification>"
)


def page_of(daybook, home, session="s1"):
    return daybook.build(home, "--transcripts").text(f"sessions/{session}/{DAY}.html").partition('"conversation"')[2]


def in_the_open(page):
    """Return the words that show while every fold is closed."""
    depth, shown = 0, []
    for piece in re.split(r"(<details.*?</summary>|</details>)", page, flags=re.DOTALL):
        depth -= piece == "</details>"
        if not depth:
            shown.append(piece)
        depth += piece.startswith("<details")
    return words(" ".join(shown))


@pytest.mark.parametrize("is_queued_early", [False, True])
def test_a_notice_after_the_answer_hides_neither(daybook, home, is_queued_early):
    s = home.session("s1").prompt().tool("Bash", {"command": "make"}, "Started")
    if is_queued_early:
        s.enqueue(NOTICE).reply("It is building.").user(NOTICE, origin={"kind": "task-notification"})
    else:
        s.reply("It is building.").notify(NOTICE)
    s.tool("Read", {"file_path": "/tmp/out"}, "ok").reply("It built.")

    shown = in_the_open(page_of(daybook, home))

    assert in_order(shown, "1 command", "It is building.", "Background command finished", "1 file read", "It built.")
    assert shown.count("Background command finished") == 1


def test_an_agent_that_ends_after_the_answer_hides_neither(daybook, home):
    s = home.session("s1").prompt()
    agent = s.spawn("Survey", background=True)
    s.reply("It is surveying.")
    agent.finish()
    s.tool("Bash", {"command": "ls"}, "ok").reply("All seen.")

    assert in_order(in_the_open(page_of(daybook, home)), "It is surveying.", "Survey", "1 command", "All seen.")


def test_a_turn_is_one_fold_with_its_trouble_below(daybook, codex):
    thread = codex.thread().prompt().run().compact().run().deny("rm -rf build").say("Another way.").run().reply("Over.")

    page = page_of(daybook, codex, thread.id)

    assert page.count('class="fold"') == 1
    assert in_order(in_the_open(page), "3 commands", "rm -rf build", "Over.")
    assert "compacted" in page
    assert "compacted" not in in_the_open(page)


def test_a_long_turn_is_still_one_fold(daybook, codex):
    thread = codex.thread().prompt()
    for _ in range(100):
        thread.run("cat notes", "a line of notes\n" * 250)

    assert re.findall(r'"fold"><summary>([^<]*)', page_of(daybook, codex, thread.id)) == ["100 commands"]


def test_agents_reports_are_in_the_parent(daybook, codex):
    thread = codex.thread(layout="paginated").prompt()
    first, second = thread.spawn(role="scout").reply(), thread.spawn(role="judge").reply()
    said = "Message Type: FINAL_ANSWER\nSender: /root/scout\nPayload:\nThe **map** is right."
    thread.item("agent_message", author="/root/scout", content=[{"type": "input_text", "text": said}])
    notice = json.dumps({"agent_path": second.id, "status": {"completed": "No objection."}})
    thread.context(f"<subagent_notification>\n{notice}\n</subagent_notification>").reply()

    reports = re.findall(r'class="mark report">(.*?)</details>', page_of(daybook, codex, thread.id), re.DOTALL)

    assert len(reports) == 2
    assert in_order(reports[0], "<strong>map</strong>", first.id)
    assert in_order(reports[1], "No objection.", second.id)


@pytest.mark.parametrize(
    ("literal", "more", "tally"),
    [
        (json.dumps(PATCH), "", "1 edit"),
        (f"`{PATCH}`", "", "1 edit"),
        (json.dumps(PATCH), 'await tools.exec_command({cmd: "make"});', "1 edit, 1 command"),
    ],
)
def test_a_patch_in_a_script_is_an_edit(daybook, codex, literal, more, tally):
    script = f"const patch = {literal};\ntext(await tools.apply_patch(patch));\n{more}"
    thread = codex.thread().prompt().tool("exec", script, DONE + "{}").reply()

    page = page_of(daybook, codex, thread.id)

    assert f"<summary>{tally}</summary>" in page
    assert "<ins>+ new total</ins>" in page
    assert "Begin Patch" not in page


def test_rolled_back_turns_are_marked(daybook, codex):
    thread = codex.thread().prompt("One").reply().prompt("Two").reply().prompt("Three").reply()
    thread.event("thread_rolled_back", num_turns=1).prompt("Four").reply().event("thread_rolled_back", num_turns=2)
    thread.prompt("Five").reply().prompt("Six").reply().event("thread_rolled_back", num_turns=1)

    page = page_of(daybook, codex, thread.id)

    assert re.findall(r"Rewound</span> (.*?)</summary>", page) == ["Two", "Three", "Four", "Six"]


def test_an_image_that_is_left_out_is_mentioned(daybook, codex):
    thread = codex.thread().prompt().event("user_message", message="See this", local_images=["/tmp/shot.png"])
    thread.tool("view_image", {"path": "a.png"}, [{"type": "input_image", "image_url": "data:image/png;base64,AA=="}])

    assert page_of(daybook, codex, thread.id).count("An image is left out.") == 2


def test_a_reply_shows_no_raw_directive(daybook, codex):
    thread = codex.thread().prompt().reply('Sent.\n\n::git-push{cwd="/home/dev/shop" branch="fix"}')

    assert "<em>Pushed</em> <code>fix</code>" in page_of(daybook, codex, thread.id)


@pytest.mark.parametrize(
    ("reply", "markdown"),
    [
        (
            r'::code-comment{title="Wrong sum" body="Use \"{}\" here." file="a.py" start=3 end=4 priority=2}',
            '**Wrong sum** at `a.py:3-4`\nUse "{}" here.',
        ),
        ("<proposed_plan>\nAdd it.\n</proposed_plan>", "**Proposed plan**\n\n\nAdd it."),
        ('::archive-thread{reason="done"}', "*Archive thread* reason: done"),
        ("```\n::git-stage{}\n```\n::git-stage{}", "```\n::git-stage{}\n```\n*Staged changes*"),
        ("Write `::git-stage{}` or std::vector{1}", "Write `::git-stage{}` or std::vector{1}"),
        ('::code-comment{title="Cut', '::code-comment{title="Cut'),
    ],
)
def test_directives_are_put_into_words(reply, markdown):
    assert as_markdown(reply).strip() == markdown

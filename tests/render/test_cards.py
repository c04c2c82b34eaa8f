"""What a card and a session's page say, beyond their figures."""

import pytest

from tests.support import DAY

CONNECTORS = """rows => rows.map(row => [
    row.querySelector(".name").textContent,
    getComputedStyle(row.closest(".tree > li") ?? row, "::before").content !== "none",
    getComputedStyle(row.closest(".tree > li") ?? row, "::after").content !== "none",
])"""


def test_one_unbroken_line_joins_the_main_thread_to_all_that_it_started(daybook, home, visit):
    session = home.session("s1").prompt().warmup(model="claude-sonnet-4-6")
    session.workflow("audit").agent("Count").finish().finish().spawn("Sweep").finish()
    page = visit(daybook.build(home).page("s1")).page
    # Each row: whether it has a twig, and whether the line goes on below it.
    assert page.locator(".own, .node").evaluate_all(CONNECTORS) == [
        ["Main session", False, False],
        ["Workflow audit", True, True],
        ["Count", True, False],
        ["Sweep", True, False],
        ["Warm-ups and summaries", False, False],
    ]


def test_a_codex_chip_names_the_sandbox_and_the_sessions_page_the_approvals_too(daybook, codex):
    thread = codex.thread().mode("workspace-write", "on-request").prompt().reply()
    site = daybook.build(codex)
    assert '<span class="chip">workspace-write mode</span>' in site.text(f"days/{site.days()[0]}.html")
    assert "workspace-write, on-request approvals" in site.page(thread.id).read_text("utf-8")


@pytest.mark.parametrize(("mode", "marks"), [("bypassPermissions", 1), ("acceptEdits", 0)])
def test_a_transcript_marks_only_the_change_to_yolo_as_bad(daybook, home, mode, marks):
    home.session("s1").permission_mode(mode).prompt().reply()
    page = daybook.build(home, "--transcripts").text(f"sessions/s1/{DAY}.html")
    assert (page.count("Mode: "), page.count('class="mark bad"')) == (1, marks)


def test_a_relative_whose_text_is_withheld_is_not_said_to_have_no_messages(daybook, home):
    parent = home.session("s1", cwd="/srv/shop").prompt().reply()
    parent.fork("s2").prompt().reply().edit("/srv/globex/a.py")
    flags = "--exclude-project", "globex"
    page = daybook.build(home, *flags).page("s1").read_text("utf-8")
    for text in (page, daybook.run("chain", home, "s2", *flags).stdout):
        assert "session s2" in text
        assert "2 messages" in text
        assert "0 messages" not in text

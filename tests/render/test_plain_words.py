"""Pages and the terminal use a stranger's words, and leave out what says nothing."""

import re

import pytest
from click.testing import CliRunner

from daybook.cli import main
from daybook.model.outcomes import Friction
from daybook.model.spend import Spend
from daybook.render.wording import friction_words, spenders
from tests.support import DAY


def test_help_lists_each_command_once_and_the_everyday_ones_first():
    groups = CliRunner().invoke(main, ["--help"]).output.partition("Every day:\n")[2]
    names = re.findall(r"^  ([a-z-]+) ", groups, re.MULTILINE)
    assert (names[:2], sorted(names)) == (["build", "standup"], sorted(main.commands))


def test_setbacks_are_said_in_words_and_their_counts_add_up():
    tools = [("Bash", 5), ("Edit", 3), ("Read", 2), ("Grep", 2)]
    assert friction_words(Friction(tool_errors=12, failing_tools=tools, compactions=1, cache_rebuilds=2)) == [
        "12 failed tool calls (5 shell commands, 3 file edits, 2 file reads, 2 file searches)",
        "conversation summarised to make room once",
        "cache lost and paid for again twice",
    ]


def test_types_of_agent_are_named_for_people():
    spends = [Spend(name) for name in ("main session", "Explore", "withheld")]
    names = ["Main session", "Sub-agent: Explore", "Sessions partly outside this report"]
    assert ([spend.name for spend in spenders(spends)], spenders(spends[:1])) == (names, [])


def test_a_denial_names_who_denied_it_and_the_agent_and_only_json_has_the_code(daybook, home):
    home.session("s1").prompt().spawn("Sweep").deny("Bash", {"command": "git push"}, kind="permission-rule").finish()
    site = daybook.build(home)
    for text in (site.text("sessions/s1.html"), daybook.run("show", home, "s1").stdout):
        assert [words in text for words in ("by a rule", "in the sub-agent “Sweep”")] == [True, True]
        assert "permission-rule" not in text
    assert site.session("s1")["denials"][0]["decision_reason"] == "permission-rule"


def test_a_sessions_page_opens_with_what_it_did(daybook, home):
    home.session("s1").prompt().workflow("audit").agent("Count").finish().finish().edit().commit()
    page = daybook.build(home).text("sessions/s1.html")
    assert page.index("<h2>Done") < min(page.index(later) for later in ("<svg", "Estimated cost", "$"))


def test_what_says_nothing_is_left_out(daybook, home):
    home.session("s1").prompt().edit().reply()
    site = daybook.build(home)
    for text in (site.result.stderr, site.text("sessions/s1.html"), site.text(f"days/{DAY}.html")):
        assert [words for words in ("redacted", "Approvals", '<table class="spend"') if words in text] == []
    assert "|--" not in site.text(f"days/{DAY}.md")
    assert site.text("sessions/s1.html").count("--transcripts") == 1
    assert "--transcripts" not in daybook.build(home, "--transcripts").text("sessions/s1.html")


def test_a_parent_that_was_worked_on_after_its_fork_is_the_last_active(daybook, home):
    root = home.session("root").prompt().reply()
    root.fork("twig").prompt().reply()
    root.wait(days=1).prompt().reply()
    marks = [line.partition("<- ")[2] for line in daybook.run("chain", home, "twig").stdout.splitlines()]
    assert marks == ["last active", "this session, latest fork"]
    site = daybook.build(home)
    assert re.findall(r">(last active|latest fork)<", site.text("sessions/twig.html")) == ["last active", "latest fork"]
    assert "latest fork, last active" in site.text(f"days/{DAY}.md")


@pytest.mark.parametrize("days", [0, 1])
def test_a_swimlane_has_a_date_if_its_session_has_several(daybook, home, days):
    home.session("s1").prompt().wait(days=days).prompt().workflow("audit").agent("Count").finish().finish()
    caption = daybook.build(home).text("sessions/s1.html").partition("<figcaption>")[2].partition("</figcaption>")[0]
    assert re.findall(r"from (\d+ May 2026)", caption) == ["18 May 2026"] * days


def test_in_print_a_month_has_one_column_and_no_line_that_counts_the_rest(daybook, home, visit):
    session = home.session("s1").prompt()
    for number in range(9):
        session.edit().commit(f"Change {number}", sha=str(number + 1) * 7)
    session.prompt().api_error()
    page = visit(daybook.build(home).root / "months/2026-05.html", viewport={"width": 900, "height": 700}).page
    assert page.locator(".rest > details > summary:visible").count() == 1
    page.emulate_media(media="print")
    assert page.locator(".rest > details > summary:visible").count() == 0
    widths = [side.bounding_box()["width"] for side in page.locator(".sides > div").all()]
    assert widths == [page.locator(".review").bounding_box()["width"]] * 2


def test_a_tool_is_named_by_what_it_does(daybook, home):
    s = home.session("s1").prompt().edit().create("new.py", "").tool("Juggle")
    s.deny("exec_command", kind="permission-rule").reply()
    site = daybook.build(home)
    page = site.text("sessions/s1.html")
    assert dict(re.findall(r"<li>([\w ]+) <strong>(\d+)", page)) == {
        "file edits": "2",
        "Juggle": "1",
        "shell commands": "1",
    }
    assert "1 tool call denied" in page
    texts = [page, site.text(f"days/{DAY}.html"), site.text(f"days/{DAY}.md"), daybook.run("show", home, "s1").stdout]
    for text in texts:
        assert text.count("exec_command") == text.count("shell command (exec_command)") == 1


def test_markdown_has_no_table_of_one_week_month_project_or_folder_and_one_heading_for_cost(daybook, home):
    home.session("s1", branch="").prompt().spawn().finish().reply()
    site = daybook.build(home)
    for name in ("index.md", "projects/shop.md", "months/2026-05.md"):
        text = site.text(name)
        assert re.findall(r"(?m)^\| (?:Week|Month|Project|Folder) ", text) == []
        assert re.findall(r"(?im)^#.*cost.*", text) == ["## Where the cost went"]
    assert ">Week</th>" not in site.text("projects/shop.html")

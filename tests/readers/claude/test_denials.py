"""Every known form of a denial and of an edited approval, and who is behind it."""

import pytest

from tests.support import DAY

REJECT = {"decision": "reject", "source": "config"}


def denials(daybook, home):
    return [(d["decision_reason"], d["decided_by"]) for d in daybook.json("show", home, "s1")["denials"]]


@pytest.mark.parametrize(
    ("said", "by"),
    [
        ("The user doesn't want to take this action right now.", "person"),
        ("Claude requested permissions to write to /srv/a.txt, but you haven't granted it yet.", "nobody"),
        ("This command requires approval", "nobody"),
        ("This Bash command contains multiple operations. The following part requires approval: make", "nobody"),
        ("cat in '/etc' was blocked. For security, Claude Code may only read files in the allowed folders", "nobody"),
        ("Permission to use Bash with command echo a\necho b has been denied.", "rule"),
        ("<tool_use_error>File is in a directory that is denied by your permission settings.</tool_use_error>", "rule"),
        ("Permission to use Write has been denied because Claude Code is running in don't ask mode.", "mode"),
        ("Permission for this action was denied by the Claude Code auto mode classifier. Reason: no", "classifier"),
        ("PreToolUse:Bash hook error: [guard.sh]: not today", "hook"),
    ],
)
def test_an_unmarked_denial_is_known_by_how_its_error_opens(daybook, home, said, by):
    session = home.session("s1").prompt().tool("Bash", result=said, error=True)
    session.tool("Bash", result=said).tool("Bash", result=f"Exit code 1\n{said}", error=True)

    assert [who for _, who in denials(daybook, home)] == [by]
    assert daybook.json("show", home, "s1")["other_approvals"] == 2


@pytest.mark.parametrize(
    ("kind", "verdict", "expected"),
    [
        ("permission-rule", {"source": "user_reject", "reasonCode": "mode:plan"}, ("permission-rule", "person")),
        ("permission-rule", {"source": "hook", "reasonType": "hook"}, ("permission-rule", "hook")),
        ("permission-rule", {"reasonType": "subcommandResults", "reasonCode": "rule:x"}, ("permission-rule", "rule")),
        ("permission-rule", {"reasonType": "mode"}, ("permission-rule", "mode")),
        ("permission-rule", {"reasonType": "asyncAgent"}, ("permission-rule", "nobody")),
        ("user-rejected", {"reasonCode": "unknown"}, ("user-rejected", "nobody")),
        ("automode-blocked", {}, ("automode-blocked", "classifier")),
        ("", {"reasonType": "rule"}, ("config", "rule")),
        ("something-new", {}, ("something-new", None)),
    ],
)
def test_the_decision_and_not_the_kind_says_who_denied(daybook, home, kind, verdict, expected):
    home.session("s1").call("Bash").result("No", error=True, toolDenialKind=kind, permissionDecision=REJECT | verdict)

    assert denials(daybook, home) == [expected]


def test_a_skipped_call_was_neither_denied_nor_run(daybook, home):
    home.session("s1").call("Bash").result("[Tool call skipped]", error=True, toolDenialKind="cancelled")

    session = daybook.json("show", home, "s1")

    assert (session["approvals"], session["other_approvals"]) == ([], 0)


def test_an_edited_write_shows_what_ran(daybook, home):
    session = home.session("s1").prompt().call("Write", {"file_path": "/home/dev/shop/a.md", "content": "proposed\n"})
    session.result(data={"type": "create", "content": "accepted\n", "structuredPatch": [], "userModified": True})

    site = daybook.build(home, "--transcripts")

    assert [(a["kind"], a["decided_by"]) for a in site.session("s1")["approvals"]] == [("edited", "person")]
    assert "<ins>+ accepted</ins>" in site.text(f"sessions/s1/{DAY}.html")
    assert "+ proposed" not in site.text(f"sessions/s1/{DAY}.md")


@pytest.mark.parametrize(("source", "by"), [("permission-answer", "a person"), ("settings-hook", "a hook")])
def test_an_edited_command_is_said_to_have_changed(daybook, home, source, by):
    home.session("s1").prompt().call("Bash", {"command": "rm a"}).result(executedInput={"sources": [source]})

    assert f"It was changed by {by} before it ran" in daybook.build(home, "--transcripts").text(
        f"sessions/s1/{DAY}.html"
    )

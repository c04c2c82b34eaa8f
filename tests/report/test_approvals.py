"""What was denied, what a person approved, and the count of the rest."""

import pytest

from tests.logs.tools import OLD_DENIALS
from tests.support import CASES, DAY


@pytest.fixture
def rail(daybook, home):
    """The listed approvals, and the count of the rest."""

    def read():
        session = daybook.json("show", home, "s1")
        return [(a["kind"], a["tool"], a["decision_reason"]) for a in session["approvals"]], session["other_approvals"]

    return read


def test_a_denied_call_is_listed_but_a_persons_own_rejection_needs_no_look(daybook):
    site = daybook.build(CASES / "denied")
    session = site.session("07")
    assert [(d["tool"], d["decision_reason"]) for d in session["denials"]] == [("Bash", "user-rejected")]
    assert (session["other_approvals"], site.day()["totals"]["denials"]) == (1, 1)
    assert "Needs a look" not in site.text(f"days/{DAY}.md")


def test_the_corpus_denial_is_found(corpus_site):
    denials = corpus_site.session("db57d2ab")["denials"]
    assert [(d["tool"], d["decision_reason"]) for d in denials] == [("Bash", "user-rejected")]


@pytest.mark.parametrize(
    ("form", "reason"),
    [
        *((form, "permission-rule") for form in ("result", "source-tool", "source-record", "bare")),
        *((form, "user-rejected") for form in ("legacy", "legacy-action", "decision")),
    ],
)
def test_every_form_of_denial_is_one_denial_and_no_prompt(s, home, daybook, form, reason):
    call = s.bash("ls").call("Write", {"file_path": "/home/dev/shop/a.py", "content": "x"}).last_call
    s.denial("permission-rule", form=form)
    session = daybook.json("show", home, "s1")
    by = "rule" if reason == "permission-rule" else "person"
    assert session["denials"] == [
        {"tool_use_id": call.id, "tool": "Write", "decision_reason": reason, "decided_by": by}
    ]
    assert (session["prompts"], session["other_approvals"], session["work"]["files"]) == (1, 1, [])


@pytest.mark.parametrize("form", ["source-tool", "source-record"])
def test_a_denial_that_names_its_call_spares_a_later_one(s, rail, form):
    first = s.call("Write").last_call
    s.call("Read").denial(form=form, to=first).result()
    assert rail() == ([("denied", "Write", "user-rejected")], 1)


def test_a_bare_denial_takes_the_latest_unanswered_call(s, rail):
    s.call("Grep").call("Write").tool("Read").denial(form="bare")
    assert rail() == ([("denied", "Write", "user-rejected")], 1)


@pytest.mark.parametrize("forms", [("bare", "legacy"), ("result", "bare"), ("legacy", "source-tool")])
def test_a_denial_told_in_two_records_counts_once(s, rail, forms):
    s.call("Bash").denial(form=forms[0]).denial(form=forms[1])
    assert rail() == ([("denied", "Bash", "user-rejected")], 0)


def test_a_denial_beside_several_results_falls_on_the_failed_one(s, rail):
    s.call("Read", id="t1").call("Bash", id="t2")
    results = [{"type": "tool_result", "tool_use_id": id, "is_error": id == "t2"} for id in ("t1", "t2")]
    s.user(results, toolDenialKind="automode-blocked")
    assert rail() == ([("denied", "Bash", "automode-blocked")], 1)


def test_a_failure_and_quoted_words_of_denial_are_approved_but_an_unanswered_call_is_not(s, rail):
    s.bash("cat log", OLD_DENIALS["legacy"]).bash("false", f"grep: {OLD_DENIALS['legacy']}", error=True).call("Read")
    assert rail() == ([], 2)


def test_only_a_persons_approval_is_listed(s, rail):
    s.tool("Bash").approved("user_permanent").tool("Read").approved("config")
    assert rail() == ([("approved", "Bash", None)], 1)


def test_an_approval_after_an_edit_is_listed(s, rail):
    s.edited_approval("Bash", {"command": "rm -r ."}, {"command": "rm -r build"})
    assert rail() == ([("edited", "Bash", None)], 0)


def test_calls_that_a_skill_makes_are_no_edits(s, rail):
    source = s.tool("Skill", {"skill": "ship"}).last_call.id
    s.tool("Skill", {"skill": "test"}, sourceToolUseID=source)
    s.bash("ls", sourceToolUseID=source).bash("pwd", sourceToolUseID=source)
    first = s.call("Read", {"file_path": "a"}, sourceToolUseID=source).last_call
    s.tool("Read", {"file_path": "b"}, sourceToolUseID=source, same_message=True).result(to=first)
    assert rail() == ([], 6)


def test_a_refusal_gives_its_category_and_not_its_explanation(s, home, daybook, rail):
    s.refusal("cyber", "Because of the marmalade.")
    assert rail() == ([("refused", "", "cyber")], 0)
    assert daybook.build(home).containing("marmalade") == []


def test_a_denial_in_an_agent_names_the_agent(s, home, daybook):
    s.spawn(id="a1").deny("WebFetch").finish()
    assert [(a["tool"], a["agent"]) for a in daybook.json("show", home, "s1")["approvals"]] == [("WebFetch", "a1")]


@pytest.mark.parametrize("style", ["sdk", "first", "copy"])
def test_a_fork_does_not_inherit_denials(s, home, daybook, style):
    s.deny().fork("s2", style=style).prompt().reply()
    assert [len(daybook.json("show", home, id)["denials"]) for id in ("s1", "s2")] == [1, 0]

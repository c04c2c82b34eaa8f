"""A Copilot session gets what any other gets: work, agents, denials, a transcript, the commands and privacy."""

import copy
import json

import pytest

from tests.planted import SECRETS
from tests.support import DAY

JSON = ("--format", "json")


@pytest.fixture
def card(daybook, copilot):
    return lambda: daybook.build(copilot, *JSON, "--strict").day()["sessions"][0]


def test_edits_patches_commits_and_tasks_are_work(copilot, card):
    patch = "*** Begin Patch\n*** Add File: b.py\n+x\n+y\n*** Update File: c.py\n@@\n-p\n+q\n*** End Patch"
    diff = "\ndiff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,3 @@\n kept\n+new\n \n"
    s = copilot.session().prompt().tool("apply_patch", patch).tool("view", {"path": "seen.py"}, diff=diff)
    s.tool("edit", {"path": "a.py", "old_str": "pt", "new_str": "pt\nnew"}, diff=diff)
    s.tool("create", {"path": "d.py", "file_text": "1\n2\n3\n"})
    s.tool("edit", {"path": "missed.py", "old_str": "a", "new_str": "b"}, "No match", error="failure")
    s.commit("Fix the total").bash("gh pr create --fill", "https://github.com/example/shop/pull/7")
    s.todos({"Mend the cart": "done", "Tell the shop": "in_progress"}).bash("pytest", "1 failed in 0.1s", 1).reply()
    found = card()
    work = found["work"]
    files = {one["path"]: (one["added"], one["removed"]) for one in work["files"]}
    assert files == {"a.py": (1, 0), "b.py": (2, 0), "c.py": (1, 1), "d.py": (3, 0)}
    assert work["commits"] == [{"sha": "abc1234", "branch": "main", "subject": "Fix the total"}]
    assert ([one["number"] for one in work["pull_requests"]], work["tasks_completed"]) == ([7], ["Mend the cart"])
    assert ([one["kind"] for one in found["open"]], found["friction"]["tool_errors"]) == (["checks", "tasks"], 2)


def test_a_command_that_runs_on_is_judged_by_its_end(copilot, card):
    s = copilot.session().prompt()
    s.tool("bash", {"command": "pytest", "mode": "async"}, "<command started in background with shellId: s1>")
    assert card()["open"] == []
    s.tool("read_bash", {"shellId": "s1"}, "1 failed in 9s\n<shellId: s1 completed with exit code 1>").reply()
    assert [one["kind"] for one in card()["open"]] == ["checks"]


def test_denials_say_who_decided_and_a_refusal_is_no_interruption(daybook, copilot, card):
    s, push = copilot.session().prompt(), {"command": "git push"}
    s.tool("bash", push, error="denied")
    s.tool("bash", push, error="denied", permission="denied-no-approval-rule-and-could-not-request-from-user")
    s.tool("bash", push, error="rejected", permission="denied-interactively-by-user").event("abort")
    s.prompt().event("abort").prompt().event("session.error", statusCode=429)
    friction = card()["friction"]
    assert (friction["interruptions"], friction["tool_errors"], friction["rate_limits"]) == (1, 0, 1)
    denials = daybook.json("show", copilot, s.id)["denials"]
    assert [one["decision_reason"] for one in denials] == ["permission-rule", "not-granted", "user-rejected"]


def test_only_typed_messages_are_prompts_and_allow_all_is_shown(copilot, card):
    s = copilot.session().event("session.permissions_changed", mode="allow-all")
    s.prompt().reply().prompt(source="skill-review").prompt(isAutopilotContinuation=True).reply()
    assert (card()["prompts"], card()["yolo"]) == (1, True)


@pytest.mark.parametrize("id_is_call", [False, True])
def test_nested_sub_agents_have_parents_and_transcripts(daybook, copilot, id_is_call):
    def review(agent):
        agent.spawn("Count lines", lambda inner: inner.reply("Five lines."), id_is_call=id_is_call)

    s = copilot.session().prompt().spawn("Review", review, id_is_call=id_is_call).reply()
    site = daybook.build(copilot, "--transcripts")
    outer, inner = site.session(s.id)["agents"]
    assert (outer["parent"], inner["parent"], inner["description"]) == ("main", outer["id"], "Count lines")
    (page,) = site.containing("Five lines.")[:1]
    assert inner["id"] in page
    events = [json.loads(line) for line in daybook.run("replay", copilot, outer["id"]).stdout.splitlines()]
    children = [(one["kind"], one["payload"]["child_session_id"]) for one in events if one["kind"].startswith("agent.")]
    assert children == [("agent.spawn", inner["id"]), ("agent.return", inner["id"])]


def test_a_name_that_is_a_prompt_is_no_title(daybook, copilot):
    copilot.session().prompt("Ask about zebras").reply().fork().prompt().reply()
    copilot.session().rename("Ask about zebras and...", by_user=False).prompt("Ask about\nzebras and more").reply()
    copilot.session().prompt("Ask about zebras").reply().rewind().prompt("Something else").reply()
    named = copilot.session().prompt().reply()
    assert daybook.build(copilot).containing("zebras") == []
    named.rename('The "cart": totals')
    assert daybook.build(copilot).session(named.id)["title"] == 'The "cart": totals'


def test_resume_search_and_share(daybook, copilot, tmp_path):
    s = copilot.session(cwd=str(tmp_path)).prompt().reply().rename("Cart totals")
    assert daybook.run("resume", copilot, s.id[:8], "--print").stdout.endswith(f"copilot --resume={s.id}\n")
    assert [one["id"] for one in daybook.json("search", copilot, "totals")] == [s.id]
    daybook.run("share", copilot, "--all", "-o", tmp_path / "mine.daybook")
    (row,) = daybook.json("totals", tmp_path / "mine.daybook", "--all", "--by", "agent")
    assert (row["agent"], row["output_tokens"]) == ("copilot", 20)


def test_advice_has_copilots_commands(daybook, copilot):
    s = copilot.session().prompt().reply()
    for _ in range(40):
        s.reply(cache_read=400_000)
    assert "In Copilot CLI, run `/compact` when `/context`" in daybook.build(copilot).text("weeks/2026-W20.md")


def test_planted_secrets_reach_no_output(daybook, copilot):
    for planted in SECRETS:
        text = planted.text
        s = copilot.session().rename(text).prompt(text).reply(text).bash(text, text).todos({text: "done"}).spawn(text)
        s.tool("create", {"path": "a.py", "file_text": text}).tool("other", {"notes": [text]}, text, error="failure")
        s.event("session.error", message=text)
    site = daybook.build(copilot, "--transcripts")
    output = b"".join(site.files().values()).decode(errors="replace")
    assert len(site.day()["sessions"]) == len(SECRETS)
    assert [planted.name for planted in SECRETS if planted.secret in output] == []


@pytest.mark.parametrize("junk", [None, 7, "x", [7], {"x": 7}])
def test_a_field_of_the_wrong_type_is_no_traceback(daybook, copilot, junk):
    s = copilot.session().prompt().spawn("Look").commit("Fix").tool("edit", {"path": "a"}).compact().shutdown()
    for event in s.events[1:]:
        for name in event["data"]:
            s.events.append(copy.deepcopy(event) | {"id": copilot.new_id()})
            s.events[-1]["data"][name] = junk
        s.events += (event | {"id": copilot.new_id(), name: junk} for name in ("data", "timestamp", "agentId"))
    assert daybook.build(copilot, "--transcripts").days() == [DAY]


def test_a_transcript_goes_on_after_a_rewind(daybook, copilot):
    s = copilot.session().prompt().reply("First answer.").prompt().reply("Undone answer.")
    daybook.build(copilot, "--transcripts")
    s.rewind().prompt().reply("Last answer.")
    page = daybook.build(copilot, "--transcripts", "--strict").text(f"sessions/{s.id}/{DAY}.md")
    assert (page.count("First answer."), page.count("Last answer.")) == (1, 1)

"""What a session of OpenCode counts, and what it shows of its work. Each request has 100 tokens in and 10 out."""

import json
import os
from contextlib import closing
from pathlib import Path

import pytest

from daybook.model.findings import packed_lines
from daybook.readers import reader_named
from tests.logs.opencode import OpenCodeHome

JSON = "--include-prompts", "--format", "json", "--strict"


def test_a_session_that_crosses_midnight_counts_on_both_days(daybook, opencode):
    session = opencode.session().at("2026-05-17T23:59:00").prompt("Start").reply("Started", output=7)
    session.at("2026-05-18T00:00:30").shell("ls").prompt("Go on").reply("Done", output=5)
    site = daybook.build(opencode.root, *JSON)
    totals = [site.day(day)["totals"] for day in ("2026-05-17", "2026-05-18")]
    assert [(one["prompts"], one["tool_calls"], one["tokens"]["output"]) for one in totals] == [(1, 0, 7), (1, 1, 15)]
    assert site.session(session.id)["title"] == "Start"


def test_a_fork_of_a_fork_counts_only_its_own_work(daybook, opencode):
    first = opencode.session().prompt("One").reply("a", output=1)
    second = first.fork().prompt("Two").reply("b", output=2)
    sibling, third = first.fork().prompt("Other").reply("c", output=4), second.fork().prompt("Three").reply("d")
    site = daybook.build(opencode.root, *JSON)
    found = [site.session(one.id) for one in (first, second, sibling, third)]
    assert [one["parent_session_id"] for one in found] == [None, first.id, first.id, second.id]
    assert [one["tokens"]["output"] for one in found] == [1, 2, 4, 10]


def test_the_upgrade_counts_nothing_twice_even_where_output_includes_reasoning(daybook, tmp_path):
    with closing(OpenCodeHome(tmp_path / "opencode", 1)) as home:
        session = home.session().prompt("Think").reply("Early", output=30, reasoning=20, total=130)
        assert daybook.build(home.root, *JSON).session(session.id)["tokens"]["output"] == 30
        home.upgrade()
        session.prompt("Again").reply("Late", output=3, reasoning=4)
        found = daybook.build(home.root, *JSON).session(session.id)
    assert (found["prompts"], found["tokens"]["input"], found["tokens"]["output"]) == (2, 200, 37)


def test_an_undone_turn_stays_paid_for_without_a_warning(daybook, opencode):
    session = opencode.session().prompt("Keep this").reply("Kept", output=1).prompt("Oops").reply("Gone", output=2)
    daybook.build(opencode.root, "--transcripts")
    session.undo(2).prompt("Instead").reply("A better answer", output=4)
    site = daybook.build(opencode.root, "--transcripts", "--strict")
    assert site.session(session.id)["tokens"]["output"] == 7
    assert "warning" not in site.result.stderr
    assert site.containing("A better answer")


def test_sub_agents_hang_on_their_spawns_and_have_transcripts(daybook, opencode):
    session = opencode.session().prompt("Review")
    child = session.spawn("Review the cart")
    grandchild = child.spawn("Count the lines").shell("wc -l", "1234567 total")
    site = daybook.build(opencode.root, "--transcripts", "--strict")
    agents = {one["id"]: (one["parent"], one["status"]) for one in site.session(session.id)["agents"]}
    assert agents == {child.id: ("main", "completed"), grandchild.id: (child.id, "completed")}
    assert site.containing("1234567 total")


def test_apply_patch_gives_each_file_its_counts_and_line_hashes(daybook, opencode):
    added, root = "    return sum(prices) * rate", "/home/ada/shop"
    diff = f"--- cart.py\n+++ cart.py\n@@ -1,2 +1,2 @@\n def total():\n-    return 0\n+{added}\n"
    files = [
        {"filePath": f"{root}/cart.py", "type": "update", "patch": diff, "additions": 1, "deletions": 1},
        {"filePath": f"{root}/old.py", "type": "delete", "additions": 0, "deletions": 9},
    ]
    patch = {"patchText": "*** Begin Patch\n*** Update File: cart.py\n*** Delete File: old.py\n*** End Patch"}
    session = opencode.session().prompt("Patch").tool("apply_patch", patch, "Success.", files=files)
    session.tool("apply_patch", patch, error="verification failed")
    site = daybook.build(opencode.root, "--transcripts", "--strict")
    assert site.session(session.id)["work"]["files"] == [
        {"path": "old.py", "added": 0, "removed": 9},
        {"path": "cart.py", "added": 1, "removed": 1},
    ]
    assert site.containing("sum(prices) * rate")
    reader, home = reader_named("opencode"), str(opencode.root)
    assert reader.scan(home, reader.discover(home).files[0]).file_changes[0].lines == packed_lines([added])


def test_commands_denials_and_checklists_are_read(daybook, opencode):
    session = opencode.session("Ship the cart").prompt("Ship")
    session.shell("git commit -m 'Fix the cart'", "[main 1a2b3c4] Fix the cart\n 1 file changed")
    session.shell("gh pr create --title Cart", "https://github.com/ada/shop/pull/7\n")
    session.shell("git push", error="The user has specified a rule which prevents this")
    session.shell("rm -r docs", error="The user rejected permission to use this specific tool call.")
    todos = [{"content": "Fix", "status": "completed"}, {"content": "Drop", "status": "cancelled"}]
    session.tool("todowrite", {"todos": todos}).shell("pytest", "1 failed in 0.1s", exit=1)
    found = daybook.build(opencode.root, *JSON).session(session.id)
    work = found["work"]
    assert (found["title"], work["commits"][0]["sha"]) == ("Ship the cart", "1a2b3c4")
    assert [pull["number"] for pull in work["pull_requests"]] == [7]
    assert [one["decided_by"] for one in found["approvals"] if one["kind"] == "denied"] == ["rule", "person"]
    assert (work["tasks_completed"], found["last_check"]["passed"]) == (["Fix"], False)
    assert found["friction"]["tool_errors"] == 1


@pytest.mark.parametrize(
    ("model", "estimate", "usd", "approximate", "unpriced"),
    [
        ("anthropic/claude-sonnet-4-5", 9.0, 0.00045, 0, 0),
        ("gateway/invented-model", 0.25, 0.25, 110, 0),
        ("gateway/invented-model", 0, None, 0, 110),
        ("ollama/invented-model", 0, 0, 0, 0),
        ("lmstudio/gpt-5", 0, 0, 0, 0),
    ],
)
def test_cost_is_the_list_price_or_else_the_agents_estimate(
    daybook, opencode, model, estimate, usd, approximate, unpriced
):
    session = opencode.session().prompt("Hello").reply("Hi", model=model, cost=estimate)
    site = daybook.build(opencode.root, "--transcripts", "--strict")
    found = site.session(session.id)
    assert (found["cost_usd"], found["approximate_tokens"], found["unpriced_tokens"]) == (usd, approximate, unpriced)
    assert ("≈" in site.page(session.id).read_text("utf-8")) == bool(approximate)


def test_savings_are_advised_in_the_agents_own_commands(daybook, opencode):
    session = opencode.session().prompt("Start").reply("Hi", cache={"write": 150_000, "read": 0})
    for hour in (11, 13, 15):
        session.at(f"2026-05-17T{hour}:00:00").prompt("Back").reply("Hi", cache={"write": 151_000, "read": 0})
    pages = daybook.build(opencode.root)
    assert pages.containing("In OpenCode, run `/compact` before a break, or `/new`")


def test_resume_prints_the_agents_command(daybook, opencode):
    session = opencode.session().prompt("Hello").reply("Hi")
    assert daybook.run("resume", opencode.root, session.id[:13], "--print").stdout.endswith(
        f"opencode -s {session.id}\n"
    )


def test_status_and_only_the_first_build_mention_a_home_that_is_not_read(daybook, home):
    with closing(OpenCodeHome(Path(os.environ["XDG_DATA_HOME"], "opencode"))) as unread:
        unread.session().prompt("A private matter").reply("Hi")
    home.session().prompt("Hello")
    first, second = daybook.build(home, "--transcripts"), daybook.build(home, "--transcripts")
    assert "has OpenCode logs, which are not read" in first.result.stderr
    assert "OpenCode" not in second.result.stderr
    assert not second.containing("A private matter")
    status = json.loads(daybook.run("status", home, "--json", code=None).stdout)
    assert [one["agent"] for one in status["other_homes"]] == ["opencode"]

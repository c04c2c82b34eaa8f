"""A rollout counts its own work and no other, whether it was migrated, imported or copied from a parent."""

import pytest

from daybook.readers.codex import walk
from daybook.readers.codex.reader import CodexReader
from tests.support import DAY

PREAMBLE = "# Context from my IDE setup:\n\n## Open tabs:\n- cart.py: cart.py\n\n## My request for Codex:\n"


@pytest.fixture
def figures(daybook, codex):
    """Build with no warning, and return the day's prompts, tool calls and output tokens."""

    def read():
        site = daybook.build(codex, "--format", "json", "--strict")
        assert "warning" not in site.result.stderr.lower()
        totals = site.day()["totals"]
        return totals["prompts"], totals["tool_calls"], totals["tokens"]["output"]

    return read


def migrate(child, root):
    """Rewrite a sub-agent's rollout as `codex migrate-rollouts` does."""
    header, *rest = child.records
    child.records = [header, *(record for record in rest if record["type"] != "session_meta")]
    for ordinal, record in enumerate(child.records):
        record["ordinal"] = ordinal
        if record["payload"].get("type") == "user_message":
            item = {"type": "UserMessage", "content": [{"type": "text", "text": record["payload"]["message"]}]}
            record["payload"] = {"type": "item_completed", "item": item}
    header["payload"] |= {"session_id": root, "subagent_history_start_ordinal": len(child.records)}
    child.layout = "paginated"


def imported(codex):
    thread = codex.thread().event("task_started", turn_id="external-import-turn-1")
    thread.event("user_message", message="Asked elsewhere").say("Answered elsewhere")
    return thread.event("task_complete", turn_id="external-import-turn-1").wait(60)


@pytest.mark.parametrize("history", [None, "copy"])
@pytest.mark.parametrize("is_own_root", [False, True])
def test_a_migrated_sub_agent_keeps_its_figures_even_when_it_is_resumed(codex, figures, history, is_own_root):
    parent = codex.thread().prompt().run()
    child = parent.spawn(history=history).commit().reply(output=7)
    assert figures() == (1, 3, 307)
    migrate(child, child.id if is_own_root else parent.id)
    assert figures() == (1, 3, 307)
    child.prompt().reply(output=20)
    assert figures() == (1, 3, 327)


def test_an_imported_session_counts_only_from_the_turn_after_it(daybook, codex, figures):
    thread = imported(codex)
    assert daybook.build(codex, "--strict").days() == []
    thread.prompt("Asked here").reply(output=7)
    assert figures() == (1, 0, 7)
    site = daybook.build(codex, "--transcripts")
    assert "Asked here" in site.text(f"sessions/{thread.id}/{DAY}.md")
    assert site.containing("Asked elsewhere") == []


def test_a_ledger_that_counted_an_import_comes_right_with_no_cut(codex, figures, monkeypatch):
    imported(codex).prompt().reply(output=7)
    with monkeypatch.context() as earlier:
        earlier.setattr(walk, "_IMPORTED_TURN", "no such turn")
        earlier.setattr(CodexReader, "version", 1)
        assert figures() == (2, 0, 7)
    assert figures() == (1, 0, 7)


@pytest.mark.parametrize("history", ["copy", "headless", "dated"])
def test_a_sub_agents_replay_is_no_work_though_its_header_names_no_fork(codex, figures, history):
    child = codex.thread().prompt().run().spawn(history=history).reply(output=7)
    del child.records[0]["payload"]["forked_from_id"]
    assert figures() == (1, 2, 207)


def test_a_fork_is_known_by_its_parents_header_alone(daybook, codex, figures):
    parent = codex.thread().prompt().run().reply()
    fork = parent.fork().prompt().reply(output=7)
    del fork.records[0]["payload"]["forked_from_id"]
    assert figures() == (2, 1, 207)
    assert daybook.json("show", codex, fork.id)["parent_session_id"] == parent.id


def test_the_automatic_reviewer_is_housekeeping_and_a_refused_spawn_is_no_agent(daybook, codex):
    parent = codex.thread(layout="paginated").prompt().tool("spawn_agent", {"task_name": "tax"}, "Unknown model")
    source = {"subagent": {"other": "guardian"}}
    reviewer = codex.thread(layout="paginated", source=source, parent_thread_id=parent.id, session_id=parent.id)
    reviewer.prompt("Judge this").reply(output=7)
    parent.event("raw_response_completed", guardian={"model": "gpt-5.4"}, token_usage={"output_tokens": 7})
    shown = daybook.json("show", codex, parent.id)
    assert (shown["agents"], shown["tokens"]["output"], shown["housekeeping"]["tokens"]["output"]) == ([], 107, 7)


@pytest.mark.parametrize("layout", ["legacy", "paginated", "bare"])
def test_the_editors_preamble_is_no_title(daybook, codex, layout):
    thread = codex.thread(layout=layout).title(PREAMBLE[:40]).prompt(f"{PREAMBLE}Round the total\n").reply()
    assert daybook.json("show", codex, thread.id, "--include-prompts")["title"] == "Round the total"

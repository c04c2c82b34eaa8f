"""`iter_replay_events`: every kind of event, in file order, reading no more than it must."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import pytest

from daybook import iter_replay_events
from daybook.model.errors import DaybookError
from daybook.readers.lines import Lines


@pytest.fixture
def s(home):
    return home.session("s1")


@pytest.fixture
def events(home):
    """The events of an id, or those whose kind opens with one of `kinds`."""
    return lambda id, *kinds: [e for e in iter_replay_events(id, home.write()) if e.kind.startswith(kinds or "")]


@pytest.fixture
def records_read(monkeypatch):
    counts, read = Counter(), Lines.__iter__

    def counting(lines):
        for record in read(lines):
            counts[Path(lines.path).name] += 1
            yield record

    monkeypatch.setattr(Lines, "__iter__", counting)
    return counts


def told(events):
    return [(event.kind, event.payload) for event in events]


def texts(events):
    return [event.payload["text"] for event in events]


def test_a_turn_is_told_in_file_order_whatever_its_clock(s, events):
    s.prompt("Why?").think("Hm.").wait(-60).tool("Bash", {"command": "false"}, "exit 1", error=True).reply("So.")
    usage = {
        "input_tokens": 10,
        "output_tokens": 100,
        "cache_creation_input_tokens": 1000,
        "cache_read_input_tokens": 10000,
    }
    assert told(events("s1")) == [
        ("llm.call", {"text": "Why?"}),
        ("thinking", {"text": "Hm."}),
        ("tool.call", {"name": "Bash", "input": {"command": "false"}}),
        ("approval.requested", {"tool": "Bash"}),
        ("approval.decided", {"tool": "Bash", "status": "approved", "decision_reason": None, "edit_diff": None}),
        ("tool.result", {"text": "exit 1", "is_error": True}),
        ("llm.response", {"text": "So.", "model": "claude-sonnet-4-6", "usage": usage, "refusal": None}),
    ]


def test_a_calls_events_share_a_span_under_the_session(s, events):
    s.prompt().tool("Read", id="t1")
    found = events("s1")
    assert [(e.session_id, e.span_id, e.parent_span_id) for e in found] == [
        ("s1", "s1", None),
        *[("s1", "t1", "s1")] * 4,
    ]
    assert found[-1].ts == datetime(2026, 5, 17, 9, 0, 2, tzinfo=UTC)


def test_each_mode_record_is_an_event(s, events):
    s.permission_mode("auto").mode("plan").permission_mode("auto").prompt(permissionMode="auto")
    s.prompt(permissionMode="default")
    assert [event.payload for event in events("s1", "mode")] == [
        {"permission": "auto"},
        {"mode": "plan"},
        {"permission": "auto"},
        {"permission": "default"},
    ]


@pytest.mark.parametrize("form", ["result", "source-tool", "source-record", "bare", "legacy", "decision"])
def test_a_denial_decides_its_call(s, events, form):
    s.call("Bash", id="t1").denial(form=form)
    (event,) = events("s1", "approval.decided", "llm")
    assert (event.span_id, event.payload["status"], event.payload["decision_reason"]) == (
        "t1",
        "denied",
        "user-rejected",
    )


def test_an_edited_approval_has_the_difference(s, events):
    s.edited_approval("Bash", {"command": "rm -r .", "timeout": 5}, {"command": "rm -r build", "timeout": 5})
    (event,) = events("s1", "approval.decided")
    assert event.payload["edit_diff"] == {"before": {"command": "rm -r ."}, "after": {"command": "rm -r build"}}


def test_a_refusal_is_a_response_with_its_category(s, events):
    s.refusal("cyber")
    assert [event.payload["refusal"] for event in events("s1")] == ["cyber"]


def test_commands_and_queued_prompts_are_prompts_and_the_rest_are_notices(s, events):
    s.command("model", "opus", output="Set").queued("Also this").interrupt().api_error().compact()
    assert texts(events("s1", "llm")) == ["/model opus", "Also this"]
    kinds = [event.payload["type"] for event in events("s1", "notice")]
    assert kinds == ["output", "interrupt", "api_error", "compaction", "summary"]


@pytest.mark.parametrize("background", [False, True])
def test_an_agent_spawns_and_returns_once(s, events, background):
    s.spawn("Look", "Find it", id="a1", type="Explore", background=background).finish("Found.")
    end = {"status": "completed", "token_count": 11110, "duration_ms": 2000, "final_message_summary": "Found."}
    assert told(events("s1", "agent")) == [
        (
            "agent.spawn",
            {"description": "Look", "subagent_type": "Explore", "prompt": "Find it", "child_session_id": "a1"},
        ),
        ("agent.return", {"child_session_id": "a1", **end}),
    ]


def test_a_background_agent_returns_at_a_notice_that_names_only_the_agent(s, events):
    agent = s.spawn(id="a1", background=True, evidence="meta")
    s.reply("Meanwhile.")
    agent.finish(status="killed")
    assert [event.kind for event in events("s1", "agent", "llm")] == ["agent.spawn", "llm.response", "agent.return"]


def test_a_child_is_not_guessed(s, events):
    for id in ("a1", "a2"):
        s.spawn("Look", "The same words", id=id, evidence="prompt").finish()
    assert [event.payload["child_session_id"] for event in events("s1", "agent")] == [None] * 4


@pytest.mark.parametrize("layout", ["subagents", "beside", "inline"])
def test_each_child_can_itself_be_replayed_to_any_depth(s, events, layout):
    child = s.prompt("Top").spawn("Outer", "Middle", layout=layout)
    child.spawn("Inner", "Bottom").finish("Bottom done").finish("Middle done").reply("Top done")
    said, id = [], "s1"
    while id:
        said.append(texts(events(id, "llm")))
        id = next((event.payload["child_session_id"] for event in events(id, "agent.spawn")), None)
    assert said == [["Top", "Top done"], ["Middle", "Middle done"], ["Bottom", "Bottom done"]]


def test_an_agents_events_stand_under_the_call_that_spawned_it(s, events):
    agent = s.spawn(id="a1")
    assert [(e.session_id, e.parent_span_id) for e in events("agent-a1")] == [("a1", agent.spawn_call.id)]


def test_a_run_folder_workflow_starts_goes_through_stages_and_ends(s, events):
    s.workflow().agent("One", "Map", id="a1").finish().agent("Two", "Merge", id="a2").reply().fail().finish()
    found = events("s1", "workflow", "agent")
    assert [(e.kind, e.payload.get("phase") or e.payload.get("status")) for e in found] == [
        ("workflow.start", None),
        ("workflow.stage", "Map"),
        ("agent.spawn", None),
        ("workflow.stage", "Merge"),
        ("agent.spawn", None),
        ("agent.return", "completed"),
        ("agent.return", "failed"),
        ("workflow.end", "completed"),
    ]
    assert found[0].payload == {"name": "review", "phases": ["Map", "Merge"]}
    assert [(e.payload["child_session_id"], e.payload["duration_ms"]) for e in found[5:7]] == [
        ("a1", 2000),
        ("a2", 2000),
    ]
    assert texts(events("a1", "llm")) == ["Your job: One", "Finished."]


@pytest.mark.parametrize("layout", ["inline", "source-record"])
def test_an_inline_workflow_holds_its_agents(s, events, layout):
    s.workflow(layout=layout).agent("One", id="a1").finish().finish()
    found = [
        (e.kind, e.payload.get("child_session_id")) for e in events("s1", "workflow.start", "workflow.end", "agent")
    ]
    assert found == [("workflow.start", None), ("agent.spawn", "a1"), ("agent.return", "a1"), ("workflow.end", None)]


@pytest.mark.parametrize("inherit", ["ref", "copy"])
def test_a_fork_agent_leaves_out_what_it_inherited(s, events, inherit):
    outer = s.prompt("Top").reply("Top reply").spawn("Outer", "Middle", id="a1", inherit=inherit).reply("Middle reply")
    outer.spawn("Inner", "Bottom", id="a2", inherit=inherit).finish("Bottom done")
    assert texts(events("a1", "llm")) == ["Middle", "Middle reply"]
    assert [event.payload["child_session_id"] for event in events("a1", "agent.spawn")] == ["a2"]
    assert [event.payload.get("text") for event in events("a2")] == ["Bottom", "Bottom done"]


def test_a_fork_agents_copy_of_a_prompt_does_not_unlink_the_original(s, events):
    s.spawn("Outer", id="a1", evidence="prompt").spawn("Inner", id="a2", inherit="copy", evidence="result").finish()
    assert [event.payload["child_session_id"] for event in events("s1", "agent.spawn")] == ["a1"]


@pytest.mark.parametrize("style", ["sdk", "first", "boundary"])
def test_a_forked_session_starts_at_its_own_first_message(s, events, style):
    s.prompt("Old").reply("Old reply").fork("s2", style=style).prompt("New")
    assert told(events("s2")) == [("llm.call", {"text": "New"})]


def test_a_log_that_moved_to_another_folder_is_told_once(s, home, events):
    s.permission_mode("auto").prompt("Old").mode("plan").reply("Old reply").touch("2026-05-17T10:00")
    moved = home.session("s1", slug="worktree").touch("2026-05-17T11:00")
    moved.records += s.records
    moved.mode("normal").prompt("New")
    said = [next(iter(event.payload.values())) for event in events("s1")]
    assert said == ["auto", "Old", "plan", "Old reply", "normal", "New"]


def test_records_are_read_as_events_are_asked_for(s, home, records_read):
    for _ in range(100):
        s.prompt().reply()
    stream = iter_replay_events("s1", home.write())
    assert records_read == {}
    assert next(stream).kind == "llm.call"
    assert 1 <= records_read["s1.jsonl"] <= 3  # the first reply says whether it is a fork


@pytest.mark.parametrize("layout", ["subagents", "beside"])
def test_a_parent_reads_only_the_opening_of_a_child(s, events, records_read, layout):
    agent = s.spawn(id="a1", layout=layout, evidence="prompt")
    for _ in range(50):
        agent.bash("ls")
    agent.finish()
    assert [event.payload["child_session_id"] for event in events("s1", "agent")] == ["a1", "a1"]
    assert records_read["agent-a1.jsonl"] == 1
    assert len(events("a1", "tool.call")) == 50


@pytest.mark.parametrize(
    ("id", "message"), [("s", "ambiguous"), ("nobody", "no session or agent"), ("../s1", "no session")]
)
def test_a_wrong_id_is_refused_at_once(s, home, id, message):
    home.session("s2")
    with pytest.raises(DaybookError, match=message):
        iter_replay_events(id, home.write())

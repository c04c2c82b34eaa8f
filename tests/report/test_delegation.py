"""Who delegated to whom: on evidence, and never on a guess."""

import json

import pytest

from tests.logs import OMIT
from tests.logs.agents import notice
from tests.support import CASES, DAY

CALL_USD = 0.00828  # 10 × $3 + 100 × $15 + 1,000 × $3.75 + 10,000 × $0.30, per million


@pytest.fixture
def agents(daybook, home):
    """The named fields of each agent of the session `s1`, by id."""

    def read(*fields, flags=()):
        found = daybook.json("show", home, "s1", *flags)["agents"]
        return {a["id"]: tuple(a[name] for name in fields) if fields[1:] else a[fields[0]] for a in found}

    return read


def test_one_spawn_has_its_description_type_model_status_and_figures(daybook):
    (agent,) = daybook.json("show", CASES / "one-spawn", "01")["agents"]
    expected = {
        "id": "a1",
        "parent": "main",
        "linked_by": "meta",
        "run_id": None,
        "description": "Search for tax code",
        "subagent_type": "Explore",
        "model": "claude-sonnet-4-6",
        "status": "completed",
        "duration_ms": 4000,
        "tool_calls": 1,
        "cost_usd": 0.01656,
    }
    assert {name: agent[name] for name in expected} == expected


def test_a_grandchild_hangs_under_the_child_and_adds_to_its_total(daybook):
    found = daybook.json("show", CASES / "grandchild", "05")["agents"]
    assert [(a["id"], a["parent"], a["cost_usd"], a["total_cost_usd"]) for a in found] == [
        ("a1", "main", 0.01656, 0.03312),
        ("a2", "a1", 0.01656, 0.01656),
    ]


def test_markdown_nests_a_grandchild_under_the_child(daybook):
    lines = daybook.build(CASES / "grandchild").text(f"days/{DAY}.md").splitlines()
    child, grandchild = (next(line for line in lines if name in line) for name in ("Audit payments", "List refund"))
    assert grandchild.index("- ") - child.index("- ") >= 2


def test_the_pending_badge_counts_background_agents_however_they_end(daybook):
    session = daybook.json("show", CASES / "pending-agents", "08")
    assert (session["pending_agents"], session["pending_workflows"]) == (3, 0)
    assert [(a["id"], a["status"]) for a in session["agents"]] == [
        ("a1", "completed"),
        ("a2", "killed"),
        ("a3", "running"),
    ]


@pytest.mark.parametrize(("prefix", "count"), [("8a525d27", 12), ("ef958aa1", 6)])
def test_each_corpus_agent_hangs_on_the_call_that_holds_its_prompt(corpus, corpus_site, prefix, count):
    (log,) = corpus.glob(f"projects/*/{prefix}*.jsonl")
    contents = [json.loads(line).get("message", {}).get("content") for line in log.read_bytes().splitlines()]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    prompts = {block["id"]: block["input"]["prompt"] for block in blocks if block.get("name") in ("Task", "Agent")}
    found = corpus_site.session(prefix)["agents"]
    assert len({agent["tool_use_id"] for agent in found}) == len(found) == count
    for agent in found:
        opening = (log.with_suffix("") / "subagents" / f"agent-{agent['id']}.jsonl").read_bytes().splitlines()[0]
        assert (agent["parent"], prompts[agent["tool_use_id"]]) == ("main", json.loads(opening)["message"]["content"])


def test_the_corpus_has_a_badge_of_three_and_killed_agents(corpus_site):
    session = corpus_site.session("79322395")
    assert (session["pending_agents"], [agent["status"] for agent in session["agents"]]) == (3, ["killed"] * 3)


@pytest.mark.parametrize("tool", ["Task", "Agent"])
@pytest.mark.parametrize(
    ("evidence", "linked_by"),
    [
        ("meta", "meta"),
        ("result", "result"),
        ("result-text", "result"),
        ("progress", "progress"),
        ("notice", "notice"),
        ("source-tool", "source-call"),
        ("source-record", "source-record"),
        ("prompt", "prompt"),
    ],
)
def test_each_kind_of_evidence_is_enough_alone(s, agents, tool, evidence, linked_by):
    a1, a2 = (s.spawn(id, id=id, tool=tool, evidence=evidence, background=evidence == "notice") for id in ("a1", "a2"))
    a2.finish()
    a1.finish()
    assert agents("parent", "tool_use_id", "linked_by") == {
        "a1": ("main", a1.spawn_call.id, linked_by),
        "a2": ("main", a2.spawn_call.id, linked_by),
    }


def test_the_meta_file_outranks_a_prompt_that_fits_another_call(s, agents):
    a1 = s.spawn("First", id="a1", evidence="meta")
    s.call("Agent", {"prompt": "Instructions for a1."}, id="decoy")
    assert agents("tool_use_id", "has_transcript") == {"a1": (a1.spawn_call.id, True), "decoy": ("decoy", False)}


@pytest.mark.parametrize("layout", ["subagents", "beside"])
def test_parallel_spawns_with_one_prompt_are_not_guessed(s, agents, layout):
    for id in ("a1", "a2"):
        s.spawn("Look", "The same words", id=id, layout=layout, evidence="prompt").reply()
    found = agents("parent", "tool_use_id", "linked_by")
    assert found["a1"] == found["a2"] == (None, None, None)


def test_two_agents_with_the_prompt_of_one_spawn_are_not_guessed(s, agents):
    s.spawn("Look", "The same words", id="a1", evidence="prompt").finish()
    s.stray_agent(id="a2").prompt("The same words").reply()
    found = agents("parent")
    assert (found["a1"], found["a2"]) == (None, None)


def test_a_shared_prompt_links_once_the_other_spawn_is_claimed(s, agents):
    s.spawn("Look", "The same words", id="a1").finish()
    a2 = s.spawn("Look", "The same words", id="a2", evidence="prompt")
    assert agents("tool_use_id", "linked_by")["a2"] == (a2.spawn_call.id, "prompt")


def test_a_denied_spawn_is_no_agent_and_no_rival_for_its_prompt(s, agents):
    s.deny("Agent", {"prompt": "The same words"})
    a1 = s.spawn("Look", "The same words", id="a1", evidence="prompt")
    assert agents("tool_use_id") == {"a1": a1.spawn_call.id}


def test_a_record_with_several_spawns_does_not_say_which(s, agents):
    s.spawn("One", id="a1", evidence="source-record").reply()
    s.spawn("Two", id="a2", evidence="source-record", same_record=True).reply()
    found = agents("parent")
    assert (found["a1"], found["a2"]) == (None, None)


def test_two_agents_that_name_a_record_with_one_spawn_are_not_guessed(s, agents):
    a1 = s.spawn("One", id="a1", evidence="source-record").reply()
    s.stray_agent(id="a0").prompt("Other words", sourceToolAssistantUUID=a1.spawn_call.record_uuid).reply()
    found = agents("parent")
    assert (found["a0"], found["a1"]) == (None, None)


def test_source_fields_after_the_first_record_prove_nothing(s, agents):
    a1 = s.spawn(id="a1", evidence="none").reply()
    a1.user("More", sourceToolUseID=a1.spawn_call.id, sourceToolAssistantUUID=a1.spawn_call.record_uuid)
    assert agents("parent")["a1"] is None


def test_an_id_quoted_in_an_agents_message_is_no_link(s, agents):
    a1 = s.spawn("Outer", id="a1", layout="beside", evidence="prompt")
    a1.spawn("Inner", id="a2", evidence="result").finish()
    a1.finish("My helper said:\nagentId: a2\nand that was all.")
    assert agents("parent") == {"a1": "main", "a2": "a1"}


@pytest.mark.parametrize(
    "said",
    [
        "Done.\nagentId: a1 (to resume it)\n<usage>total_tokens: 5\nduration_ms: 7</usage>",
        "agentId: a9\nagentId: a1\nworktreeBranch: fix",
        "Async agent launched.\nagentId: a1 (internal)\nIt will report back when it ends.",
    ],
)
def test_the_id_in_a_results_closing_lines_is_a_link(s, agents, said):
    s.spawn(id="a1", evidence="none").reply()
    s.result(said)
    assert agents("linked_by") == {"a1": "result"}


def test_a_resumed_agent_stays_under_the_call_that_spawned_it(s, agents):
    a1 = s.spawn("Outer", id="a1", layout="beside")
    a1.spawn("Inner", id="a2").finish().finish()
    s.tool("Agent", {"resume": "a2", "prompt": "Go on"}, data={"agentId": "a2", "status": "completed"})
    assert agents("parent") == {"a1": "main", "a2": "a1"}


def test_resuming_an_agent_whose_parents_log_is_gone_does_not_move_it(s, agents):
    a1 = s.spawn("Outer", id="a1")
    a1.spawn("Inner", id="a2").finish().finish()
    a1.delete()
    s.tool("Agent", {"resume": "a2", "prompt": "Go on"}, data={"agentId": "a2", "status": "completed"})
    assert agents("parent", "has_transcript") == {"a1": ("main", False), "a2": ("a1", True)}


def test_a_spawn_whose_transcript_is_gone_still_shows(s, agents):
    gone = s.spawn("Read the docs", id="a1")
    gone.wait(seconds=28).finish()
    gone.delete()
    fields = "parent", "description", "status", "duration_ms", "cost_usd"
    assert agents(*fields) == {"a1": ("main", "Read the docs", "completed", 30_000, None)}


def test_an_agent_whose_parent_is_missing_is_unlinked_and_keeps_its_children(s, agents):
    a1 = s.stray_agent(id="a1").prompt()
    a1.meta = {"toolUseId": "toolu_gone", "parentAgentId": "gone"}
    a1.spawn(id="a2").finish()
    assert agents("parent") == {"a1": None, "a2": "a1"}


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_cycle_of_parents_drops_no_agent(s, agents, size):
    for n in range(size):
        member = s.stray_agent(id=f"c{n}").prompt().reply()
        member.meta = {"parentAgentId": f"c{(n + 1) % size}"}
    member.spawn(id="leaf").finish()
    assert agents("parent") == {**{f"c{n}": None for n in range(size)}, "leaf": f"c{size - 1}"}


def test_a_result_that_names_the_main_thread_makes_no_agent_of_it(s, agents):
    s.spawn(id="a1").tool("Agent", {"prompt": "Look"}, data={"agentId": "main"}, id="inner").finish()
    assert agents("parent") == {"a1": "main", "inner": "a1"}


@pytest.mark.parametrize("evidence", [{"meta"}, {"result", "notice"}])
def test_a_background_agent_ends_at_its_notice(s, agents, evidence):
    a1 = s.spawn(id="a1", background=True, evidence=evidence)  # at 09:00:01
    s.at("2026-05-17T09:10:01Z")
    a1.reply().fail()
    assert agents("status", "duration_ms") == {"a1": ("failed", 600_000)}


def test_a_notice_quoted_in_a_result_ends_no_agent(s, agents):
    a1, a2 = (s.spawn(id, id=id, background=True) for id in ("a1", "a2"))
    a1.finish(f"The log holds {notice('a2', a2.spawn_call.id, 'killed', 'Stopped', {})} and no more.")
    assert agents("status") == {"a1": "completed", "a2": "running"}


def test_notices_that_come_together_each_end_their_agent(s, agents):
    for id in ("a1", "a2"):
        s.spawn(id, id=id, background=True)
    s.notify(notice("a1", None, "failed", "No", {}) + "\n" + notice("a2", None, "stopped", "", {}))
    assert agents("status") == {"a1": "failed", "a2": "stopped"}


def test_an_agent_killed_after_midnight_is_reported_on_that_day(s, agents):
    a1 = s.at("2026-05-17T23:50:00Z").spawn(id="a1", background=True).reply()
    s.at("2026-05-18T00:10:00Z")
    a1.finish(status="killed")
    assert agents("status", flags=["--day", DAY]) == {"a1": "continues"}
    assert agents("status", flags=["--day", "2026-05-18"]) == {"a1": "killed"}


def test_housekeeping_counts_in_cost_and_stays_out_of_the_tree(s, daybook, home):
    s.warmup(model=None).warmup(lone=True, model=None).warmup(layout="inline", model=None).compaction_agent()
    session = daybook.json("show", home, "s1")
    assert (session["agents"], session["cost_usd"]) == ([], pytest.approx(4 * CALL_USD))


@pytest.mark.parametrize("inherit", ["ref", "copy"])
def test_a_fork_agent_counts_only_its_own_work(s, agents, inherit):
    s.spawn("Earlier", id="a0").finish().bash("ls")
    s.spawn("Fork", id="a1", inherit=inherit).bash("pwd").finish()
    assert agents("parent", "subagent_type", "tool_calls", "cost_usd") == {
        "a0": ("main", "general-purpose", 0, 0.00828),
        "a1": ("main", "fork", 1, 0.01656),
    }


def test_a_fork_agent_that_repeats_and_closes_its_parents_calls_adopts_no_sibling(s, agents):
    a1, a2 = (s.spawn(id, id=id, inherit="ref", background=True) for id in ("a1", "a2"))
    for sibling in (a1, a2):
        a2.call("Agent", {"prompt": "Copied"}, id=sibling.spawn_call.id).result("Started", sourceToolAssistantUUID=OMIT)
    assert agents("parent", "status") == {"a1": ("main", "running"), "a2": ("main", "running")}


def test_a_forked_session_does_not_inherit_agents(s, daybook, home):
    s.spawn(id="a1").finish().fork("s2", style="first").prompt().reply()
    assert [len(daybook.json("show", home, id)["agents"]) for id in ("s1", "s2")] == [1, 0]

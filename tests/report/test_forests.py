"""Random forests of agents, written in each layout, are read back exactly."""

import random

import pytest

from daybook.model.agents import Opening, Spawn
from daybook.report.agents.links import Evidence, link_spawns
from daybook.report.history import Dated
from tests.logs.agents import EVIDENCE

KINDS = {
    "subagents": sorted(EVIDENCE),
    "beside": sorted(EVIDENCE - {"meta"}),
    "inline": ["progress", "result", "result-text", "source-record", "source-tool", "prompt"],
}


def grow(rng, session, layouts):
    """Spawns and finishes at random, so that threads interleave. Ids, and so file names, are in no order."""
    expected, running = {}, []
    for number in rng.sample(range(1000), rng.randint(1, 25)):
        parent, layout = rng.choice([session, *running]), rng.choice(layouts)
        kind = rng.choice(KINDS[layout])
        agent = parent.wait(rng.randint(-30, 30)).spawn(
            f"Job {number}",
            id=f"a{number}",
            tool=rng.choice(["Task", "Agent"]),
            layout=layout,
            evidence=kind,
            background=kind == "notice",
        )
        agent.bash("true")
        # An inline agent that nothing names goes by its first record.
        id = agent.records[0].get("agentId") or agent.records[0]["uuid"]
        agent.known_as, agent.status = id, rng.choice(["completed", "failed"])
        expected[id] = (getattr(parent, "known_as", "main"), agent.spawn_call.id, f"Job {number}", agent.status)
        running.append(agent)
        if rng.random() < 0.4:
            ended = running.pop(rng.randrange(len(running)))
            ended.finish(status=ended.status)
    for agent in running:
        agent.finish(status=agent.status)
    return expected


def grow_run(rng, session):
    run, expected = session.workflow(), {}
    threads = []
    for number in rng.sample(range(1000), rng.randint(1, 15)):
        if threads and rng.random() < 0.5:
            parent = rng.choice(threads)
            agent = parent.spawn(f"Job {number}", id=f"a{number}", evidence=rng.choice(["meta", "result", "prompt"]))
            agent.path = rng.choice([agent.path, run.folder / agent.path.name])
            expected[agent.id] = (parent.id, agent.spawn_call.id, f"Job {number}", "completed")
        else:
            agent = run.agent(f"Job {number}", id=f"a{number}")
            expected[agent.id] = ("main", None, f"Job {number}", "completed")
        threads.append(agent)
    for agent in reversed(threads):
        agent.finish()
    run.finish()
    return expected


@pytest.mark.parametrize("layout", ["subagents", "beside", "inline", "subagents+beside", "run-folder"])
def test_random_forests_are_read_back_exactly(home, daybook, layout):
    expected = {}
    for seed in range(15):
        rng, session = random.Random(f"{layout} {seed}"), home.session(f"s{seed:02}", slug=f"p{seed}").prompt()
        grown = grow_run(rng, session) if layout == "run-folder" else grow(rng, session, layout.split("+"))
        expected[session.id] = grown
    random.Random(layout).shuffle(home.logs)
    site = daybook.build(home, "--format", "json")
    for id, forest in expected.items():
        found = site.session(id)["agents"]
        assert {a["id"]: (a["parent"], a["tool_use_id"], a["description"], a["status"]) for a in found} == forest
        assert len(found) == len(forest)


def test_a_line_of_agents_deeper_than_the_recursion_limit_is_read(home, daybook):
    thread = home.session("s1").prompt()
    for depth in range(1100):
        thread = thread.spawn(f"Level {depth}", id=f"a{depth}", layout="inline", evidence="progress")
    found = daybook.json("show", home, "s1")["agents"]
    assert [agent["parent"] for agent in found] == ["main", *(f"a{depth}" for depth in range(1099))]


def test_spawns_that_share_a_prompt_are_not_compared_pair_by_pair():
    looks = []

    class Watched(Dated):
        @property
        def thread(self):
            looks.append(self)
            return "main"

    spawns = {
        f"t{n}": Watched(Spawn(n, f"t{n}", "", "", "", "", 7, "", ""), "", 1, "", n + 1, None) for n in range(500)
    }
    openings = {f"a{n}": Opening(0, f"a{n}", 7, "", 0, False, "") for n in range(500)}
    assert link_spawns(Evidence(spawns, {}, [], openings, ()), ()) == {}
    assert len(looks) < 10 * 500

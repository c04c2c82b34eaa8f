"""Workflow scripts, run files and journals, as text."""

import pytest

from daybook.readers.claude.workflows import journal, run_file, script_meta


@pytest.mark.parametrize(
    ("meta", "name", "phases"),
    [
        ("{ name: 'a', phases: [{ title: 'One' }, { title: 'Two' }] }", "a", ["One", "Two"]),
        ('{"phases": [{"detail": "x", "title": "One"}], "name": "a"}', "a", ["One"]),
        ("{ name: `a`, phases: ['One', 'Two',] }", "a", ["One", "Two"]),
        (r"{ name: 'it\'s' }", "it's", []),
        ("""{ description: "name: 'b' }", name: 'a' }""", "a", []),
        ("{ // name: 'b'\n name: 'a' /* , name: 'c' */ }", "a", []),
        ("{ owner: { name: 'b' }, phases: [{ title: 'One', name: 'c' }] }", "", ["One"]),
        ("{ name: 'a' }\nconst later = { name: 'b', phases: [{ title: 'No' }] }", "a", []),
        ("{ name: 'a', phases: [{ title: 'Cut sh", "a", ["Cut sh"]),
        ("{ name: chosen, phases }", "", []),
        ("build({ name: 'b' })", "", []),
        pytest.param("{" * 50_000, "", [], id="brackets"),
    ],
)
def test_a_scripts_meta_gives_the_name_and_phases(meta, name, phases):
    run = script_meta(f"// A workflow\nexport const meta = {meta}")
    assert (run.name, run.phases) == (name, phases)


def test_a_run_file_keeps_what_has_the_right_type():
    entries = [
        {"type": "workflow_phase", "agentId": "no"},
        {"type": "workflow_agent"},
        {"type": "workflow_agent", "agentId": "a1", "state": "error", "startedAt": "soon", "durationMs": 5},
        None,
    ]
    run, agents = run_file({"workflowName": 3, "phases": ["One", {"title": "Two"}, 3], "workflowProgress": entries})
    assert (run.name, run.phases) == ("", ["One", "Two"])
    assert [(a.agent, a.status, a.start, a.duration_ms) for a in agents] == [("a1", "failed", 0, 5)]


def test_a_journal_entry_without_an_agent_belongs_to_the_latest_attempt():
    entries = [
        {"type": "started", "key": "k", "agentId": "a1"},
        {"type": "failed", "key": "k"},
        {"type": "started", "key": "k", "agentId": "a2"},
        {"type": "result", "key": "k"},
        {"type": "result", "key": "other"},
    ]
    assert [(a.agent, a.status) for a in journal(entries)] == [
        ("a1", "running"),
        ("a1", "failed"),
        ("a2", "running"),
        ("a2", "completed"),
    ]

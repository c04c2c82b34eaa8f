"""A Codex session gets what a Claude Code session gets: work, modes, denials, what is open, and the commands."""

import json
import re

import pytest

from tests.logs.codex import LAYOUTS
from tests.support import DAY

JSON = ("--format", "json")


@pytest.fixture
def card(daybook, codex):
    return lambda: daybook.build(codex, *JSON).day()["sessions"][0]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_work_is_counted_and_the_transcripts_diffs_agree(daybook, codex, layout):
    t = codex.thread(layout=layout).prompt().plan({"Mend the cart": "in_progress", "Tell the shop": "pending"})
    t.patch("cart.py", "a", "b\n++c").patch("new.py", "", "x\ny\nz").commit("Fix the total", sha="abc1234")
    t.plan({"Mend the cart": "completed", "Tell the shop": "in_progress"}).reply()
    site = daybook.build(codex, "--transcripts")
    (card,) = site.day()["sessions"]
    work = card["work"]
    assert work["commits"] == [{"sha": "abc1234", "branch": "main", "subject": "Fix the total"}]
    assert {one["path"]: (one["added"], one["removed"]) for one in work["files"]} == {
        "cart.py": (2, 1),
        "new.py": (3, 0),
    }
    assert (work["tasks_completed"], card["open"][0]["names"]) == (["Mend the cart"], ["Tell the shop"])
    steps = re.findall(r"<summary><b>apply_patch</b>.*?</summary>", site.text(f"sessions/{t.id}/{DAY}.html"), re.DOTALL)
    assert [re.findall(r">([+−][1-9])<", step) for step in steps] == [["+2", "−1"], ["+3"]]


def test_a_patch_that_failed_changed_nothing(codex, card):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch"
    t = codex.thread().prompt().tool("apply_patch", patch, "apply_patch verification failed: no such folder")
    t.tool("apply_patch", patch, "patch rejected by user")
    found = card()
    assert (found["work"]["files"], found["denials"], found["friction"]["tool_errors"]) == ([], 1, 1)


def test_a_command_that_runs_on_is_judged_by_its_end(codex, card):
    t = codex.thread().prompt()
    t.tool("exec_command", {"cmd": "pytest"}, "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n..F\n")
    ended = "Wall time: 1 seconds\nProcess exited with code 1\nOutput:\n1 failed, 2 passed in 3.10s"
    t.tool("write_stdin", {"session_id": 7, "chars": ""}, ended).reply()
    assert card()["last_check"]["passed"] is False


def test_a_script_gives_the_commit_that_it_spells_out(codex, card):
    script = 'const r = await tools.exec_command({cmd: "git commit -am \\"Fix\\""});\ntext(r.output);'
    codex.thread().prompt().tool("exec", script, "Script completed\nWall time 0.1 seconds\nOutput:\n[main abc1234] Fix")
    assert [one["sha"] for one in card()["work"]["commits"]] == ["abc1234"]


@pytest.mark.parametrize(
    ("sandbox", "approval", "is_yolo"),
    [("danger-full-access", "never", True), ("danger-full-access", "on-request", False), ("read-only", "never", False)],
)
def test_only_full_access_with_no_approvals_is_yolo(codex, card, sandbox, approval, is_yolo):
    codex.thread().mode(sandbox, approval).prompt().run().reply()
    assert card()["yolo"] is is_yolo


def test_each_change_of_mode_is_listed_once(daybook, codex):
    t = codex.thread().mode("read-only", "untrusted").prompt().reply().prompt().reply()
    t.mode("read-only", "untrusted", "plan").prompt().reply()
    modes = daybook.build(codex, *JSON).session(t.id)["modes"]
    assert [one["mode"] for one in modes] == ["read-only, untrusted approvals", "plan"]


@pytest.mark.parametrize(
    ("said", "by"),
    [
        ("exec command rejected by user", ["person"]),
        ("This action was rejected due to unacceptable risk.\nReason: it deletes files", ["reviewer"]),
        ("approval policy is Never; reject command", ["mode"]),
        ("aborted by user after 2.0s", []),
        ("Wall time: 0 seconds\nProcess exited with code 0\nOutput:\nexec command rejected by user", []),
    ],
)
def test_a_denial_says_who_decided(daybook, codex, said, by):
    t = codex.thread().prompt().deny(said=said).reply()
    session = daybook.build(codex, *JSON).session(t.id)
    assert ([one["decided_by"] for one in session["denials"]], session["friction"]["tool_errors"]) == (by, 0)


def test_friction_and_an_end_on_an_error(codex, card):
    t = codex.thread().prompt().run("make", "No rule", code=2).interrupt().prompt()
    t.event("error", message="You've hit your usage limit.", codex_error_info="usage_limit_exceeded")
    found = card()
    assert [found["friction"][name] for name in ("tool_errors", "interruptions", "rate_limits")] == [1, 1, 1]
    assert [(one["kind"], one["reason"]) for one in found["open"]] == [("error", "rate_limit")]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_replay_has_each_step_once_and_text_only_when_asked(daybook, codex, layout):
    t = codex.thread(layout=layout).prompt("Why kites?").think("Perhaps wind").run("ls", "kite.py").reply("Wind.")
    printed = daybook.run("replay", codex, t.id, "--transcripts").stdout
    events = [(one["kind"], one["payload"].get("text")) for one in map(json.loads, printed.splitlines())]
    assert [event for event in events if not event[0].startswith(("mode.", "approval."))] == [
        *[("llm.call", "Why kites?"), ("thinking", "Perhaps wind"), ("tool.call", None)],
        *[("tool.result", "kite.py"), ("llm.response", "Wind.")],
    ]
    assert not re.search("kite|[wW]ind", daybook.run("replay", codex, t.id).stdout)
    assert not daybook.build(codex).containing("kite")


def test_search_finds_titles_and_at_their_level_conversations(daybook, codex):
    titled = codex.thread().title("Heron census").prompt().reply()
    spoken = codex.thread().prompt().reply("An egret, not a stork").compress()

    def found(*words):
        return [row["id"] for row in daybook.json("search", codex, *words)]

    assert (found("heron"), found("egret"), found("egret", "--transcripts")) == ([titled.id], [], [spoken.id])


def test_resume_runs_codex_in_the_threads_folder(daybook, codex, tmp_path):
    t = codex.thread(cwd=str(tmp_path)).prompt().reply()
    result = daybook.run("resume", codex, t.id[:8], "--print")
    assert result.stdout.endswith(f" codex resume {t.id}\n")
    assert str(tmp_path) in result.stdout
    assert "not in Codex's usual folder; set CODEX_HOME" in result.stderr


def test_no_page_calls_a_codex_session_claudes(daybook, codex):
    t = codex.thread().mode("danger-full-access", "never").prompt().think("Hm").deny().patch().plan({"Ask": "pending"})
    t.spawn().finish().compact().reply().fork().prompt().interrupt()
    site = daybook.build(codex, "--transcripts")
    shown = {name: data.decode() for name, data in site.files().items() if name.endswith((".html", ".md"))}
    for command, *args in [("digest", "--all"), ("standup", "--all"), ("show", t.id), ("chain", t.id), ("tasks", t.id)]:
        shown[command] = daybook.run(command, codex, *args).output
    assert "Codex" in shown[f"sessions/{t.id}.html"]
    assert [name for name, text in shown.items() if "claude" in text.lower()] == []
    assert '<span class="chip note">Codex</span>' not in shown[f"days/{DAY}.html"]


def test_two_agents_share_a_project_and_are_told_apart(daybook, codex, home):
    codex.thread().prompt().reply(output=7)
    home.session("s1").prompt().reply()
    both = "--source", home.write()
    site = daybook.build(codex, *both)
    assert {(card["project"], card["meta"]["agent"]) for card in site.day()["sessions"]} == {
        ("shop", "codex"),
        ("shop", "claude-code"),
    }
    assert [path.name for path in site.root.glob("projects/*.html")] == ["shop.html"]
    for label in ("Codex", "Claude Code"):
        assert site.text(f"days/{DAY}.html").count(f'<span class="chip note">{label}</span>') == 1
    rows = daybook.json("totals", codex, *both, "--all", "--by", "agent")
    assert {row["agent"]: row["output_tokens"] for row in rows} == {"codex": 7, "claude-code": 100}
    assert len(re.findall(r"^\| (?:codex|claude.code) \| 1 \|", site.text("weeks/2026-W20.md"), re.I | re.M)) == 2

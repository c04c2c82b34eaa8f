"""The work done in Codex's calls, and the words in which a report tells of it."""

import json

import pytest

from daybook.readers.codex.reader import CodexReader

PASSED, FAILED = "ok  \tshop/cart\t0.2s\n", "FAIL\tshop/till\t0.1s\nFAIL\n"


def start(command):
    return f"tools.exec_command({{cmd:{json.dumps(command)},yield_time_ms:1000}})"


def poll(process):
    return f'tools.write_stdin({{session_id:{process},chars:"",yield_time_ms:1000}})'


def script(thread, steps, *printed, seconds=1.2):
    """A dict is a command's whole result."""
    texts = [one if isinstance(one, str) else json.dumps(one) for one in printed]
    blocks = [f"Script completed\nWall time {seconds} seconds\nOutput:\n", *texts]
    source = f"const all = await Promise.all([{', '.join(steps)}]); all.forEach(show);"
    return thread.tool("exec", source, [{"type": "input_text", "text": text} for text in blocks])


def facts(codex):
    reader, root = CodexReader(), str(codex.write())
    (file,) = reader.discover(root).files
    return reader.scan(root, file)


def verdicts(codex):
    return [check.passed for check in facts(codex).checks if not check.is_unjudged]


def text_of_pages(folder):
    return "\n".join(path.read_text("utf-8") for path in folder.rglob("*") if path.suffix in (".html", ".md"))


@pytest.mark.parametrize(("output", "code", "passed"), [(PASSED, 0, True), (FAILED, 1, False)])
def test_commands_of_one_script_are_followed_to_their_own_ends(codex, output, code, passed):
    thread = codex.thread().prompt()
    running = {"session_id": 7, "output": ""}, {"session_id": 8, "output": PASSED}
    script(thread, [start("go vet ./..."), start("mise exec -- go test ./...")], *running)
    assert verdicts(codex) == []
    script(thread, [poll(7), poll(8)], {"exit_code": 2, "output": "vet: no"}, {"exit_code": code, "output": output})
    assert verdicts(codex) == [passed]


@pytest.mark.parametrize("printed", ["[main 1a2b3c4] Fix it\n", {"exit_code": 0, "output": "[main 1a2b3c4] Fix it\n"}])
def test_a_commit_is_seen_when_a_later_script_reads_its_output(codex, printed):
    thread = script(codex.thread().prompt(), [start("git commit -am 'Fix it'")], {"session_id": 7, "output": ""})
    script(thread, [poll(7)], printed, seconds=0.3)
    assert [(commit.sha, commit.subject) for commit in facts(codex).commits] == [("1a2b3c4", "Fix it")]


@pytest.mark.parametrize(("seconds", "expected"), [(0.4, [True]), (1.2, [])])
def test_one_packages_pass_proves_nothing_while_the_tests_may_run_on(codex, seconds, expected):
    script(codex.thread().prompt(), [start("go test ./...")], PASSED, seconds=seconds)
    assert verdicts(codex) == expected


def test_a_lone_exit_code_is_not_given_to_another_command_of_the_script(codex):
    script(codex.thread().prompt(), [start("ls"), start("npm test")], {"exit_code": 0, "output": "a.js"}, seconds=0.2)
    assert verdicts(codex) == []


def test_a_summary_is_read_behind_the_name_of_a_mise_task(codex):
    codex.thread().prompt().run("mise run check", "[vet] done\n[test:ci] FAIL\n[test:ci] ERROR task failed\n", code=1)
    assert verdicts(codex) == [False]


@pytest.mark.parametrize(("noted", "expected"), [("main", "fix-cart"), ("release", "release")])
def test_a_repeated_header_changes_the_branch_only_if_it_names_another(codex, noted, expected):
    thread = codex.thread().prompt().run("git switch fix-cart", "Switched to branch 'fix-cart'\n").reply()
    thread.record("session_meta", thread.records[0]["payload"] | {"git": {"branch": noted}}).prompt().reply()
    found = facts(codex)
    assert found.places[found.records.column("place")[-1]].branch == expected


def test_modes_and_denials_are_told_in_codexs_words(codex, daybook):
    thread = codex.thread().mode("danger-full-access", "never").prompt()
    thread.deny(said="This action was rejected due to unacceptable risk.").reply()
    daybook.build(codex, "--transcripts")
    for text in (text_of_pages(daybook.out), daybook.run("show", codex, thread.id).stdout):
        assert "full access, no approvals" in text
        assert "by the automatic reviewer" in text
        assert "bypass permissions" not in text
        assert "classifier" not in text


def test_a_warning_on_a_page_does_not_name_claude_code(codex, daybook):
    codex.thread().prompt().reply().records += [b"{broken\n"] * 10
    result = daybook.build(codex).result
    assert "claudecode_malformed_lines" in result.stderr
    assert "<code>malformed_lines</code>" in text_of_pages(daybook.out)
    assert "claudecode" not in text_of_pages(daybook.out)


def test_an_encrypted_brief_is_said_to_be_so(codex, daybook):
    child = codex.thread(layout="paginated").prompt().spawn()
    sealed = {"type": "encrypted_content", "encrypted_content": "c2VhbGVk"}
    child.item("agent_message", content=[{"type": "input_text", "text": "Message Type: NEW_TASK\nPayload:\n"}, sealed])
    child.finish().reply()
    daybook.build(codex, "--transcripts")
    assert "Codex encrypted this message" in text_of_pages(daybook.out)
    assert "c2VhbGVk" not in text_of_pages(daybook.out)


def test_headlines_and_columns_of_a_list_with_both_agents(codex, home, daybook):
    home.session().prompt().reply()
    codex.thread().prompt().tool("spawn_agent", {"task_name": "scout"}, '{"task_name": "/root/scout"}').reply()
    plain = codex.thread().prompt().reply()
    plain.records[0]["payload"]["git"] = {}
    lines = daybook.run("list", home, "--all", "--source", codex.write()).stdout.splitlines()
    assert [line.index("  2026-") for line in lines] == [13] * 3
    assert sum(line.endswith("  Agent scout") for line in lines) == 1
    assert sum(line.endswith(f"  codex session {plain.id[:13]}") for line in lines) == 1


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("const r = await " + start('ls || echo "none?"') + "; text(r.output || '');", 'ls || echo "none?"'),
        (f"const all = await Promise.all([{start('pwd')}, {start('ls')}]); all.forEach(r => text(r));", "pwd\nls"),
    ],
)
def test_a_script_that_only_wraps_commands_is_shown_as_those(source, shown):
    view = CodexReader().describe("exec", {"input": source})
    assert (view.command, view.language) == (shown, "bash")


@pytest.mark.parametrize(
    ("source", "subject"),
    [
        (f"if (isStale) await {start('make')};", "make"),
        (f"for (const _ of runs) await {start('make')};", "make"),
        (f"await {start('make')}; await tools.apply_patch(patch);", "make"),
        ('await tools.exec_command({cmd: "cat " + name});', "exec_command"),
        ('await tools.exec_command({cmd: "echo \\u202e"});', "exec_command"),
        (f"await {poll(7)};", "write_stdin"),
    ],
)
def test_any_other_script_is_shown_whole(source, subject):
    view = CodexReader().describe("exec", {"input": source})
    assert (view.subject, view.command, view.language) == (subject, source, "javascript")

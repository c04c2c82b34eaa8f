"""Commits, pull requests and changed files."""

import re

import pytest

PULL = "https://github.com/example/shop/pull/7"


def work(daybook, home):
    return daybook.build(home, "--format", "json").day()["sessions"][-1]["work"]


@pytest.mark.parametrize(
    ("tool", "command", "output", "branch"),
    [
        ("Bash", "git commit -m x", "[main 9a7c0e4] Fix [it]\n 1 file changed", "main"),
        ("Bash", "git add . && git -C shop commit -m x", "hook ok\n[fix/cart 9a7c0e4] Fix [it]", "fix/cart"),
        ("Bash", "git commit -m x", "[main (root-commit) 9a7c0e4] Fix [it]", "main"),
        ("Bash", "git commit -m x", "[detached HEAD 9a7c0e4] Fix [it]", "detached HEAD"),
        ("PowerShell", "git.exe commit -m x", "[main 9a7c0e4] Fix [it]\r\n 1 file changed\r\n", "main"),
    ],
)
def test_a_commit_is_read_from_gits_answer(home, daybook, tool, command, output, branch):
    home.session().tool(tool, {"command": command}, output)
    assert work(daybook, home)["commits"] == [{"sha": "9a7c0e4", "branch": branch, "subject": "Fix [it]"}]


def test_a_stated_commit_counts_once_and_also_when_git_was_quiet(home, daybook):
    s = home.session().commit("Loud", sha="1111111", operation=True)
    s.bash("git commit -qm x", data={"gitOperation": {"commit": {"sha": "2222222", "branch": "main"}}})
    assert [(c["sha"], c["subject"]) for c in work(daybook, home)["commits"]] == [("1111111", "Loud"), ("2222222", "x")]


def test_output_that_only_looks_like_work_is_not_work(home, daybook):
    s = home.session().bash("cat notes.txt", f"[main 9a7c0e4] Old\n{PULL}")
    s.bash("git log | grep commit", "[main 9a7c0e4] Old").read("app.py", "text")
    assert not any(work(daybook, home).values())


def test_a_failed_denied_or_unanswered_call_is_not_work(home, daybook):
    s = (
        home.session()
        .bash("git commit -qm x", "Exit code 1", error=True)
        .edit(error=True)
        .bash("gh pr create", PULL, error=True)
    )
    write = {"file_path": s.absolute("app.py"), "content": "x"}
    s.deny("Write", write).deny("Write", write, form="legacy").deny("Write", write, form="bare").result("ok")
    s.call("Write", write)
    assert not any(work(daybook, home).values())


def test_a_pull_request_is_done_on_the_day_it_was_opened_and_a_link_only_ties_a_session_to_it(home, daybook):
    s = home.session().prompt().pr_link(7).bash("gh pr create --fill", f"Creating\n{PULL}\n").pr_link(8).pr_link(7)
    s.wait(days=1).prompt().pr_link(7)
    site = daybook.build(home)
    days = [site.day(day)["sessions"][0]["work"] for day in site.days()]
    assert [day["pull_requests"] for day in days] == [
        [{"number": 7, "url": PULL, "repository": "example/shop", "title": None}],
        [],
    ]
    assert [[pull["number"] for pull in day["linked_pull_requests"]] for day in days] == [[8], [7]]
    assert ["# Done" in site.text(f"days/{day}.md") for day in site.days()] == [True, False]


@pytest.mark.parametrize(("action", "key"), [("created", "pull_requests"), ("edited", "linked_pull_requests")])
def test_a_stated_pull_request_is_work_only_if_it_was_created(home, daybook, action, key):
    home.session().bash("./ship", data={"gitOperation": {"pr": {"number": 7, "url": PULL, "action": action}}})
    found = {name: rows for name, rows in work(daybook, home).items() if rows}
    assert found == {key: [{"number": 7, "url": PULL, "repository": "example/shop", "title": None}]}


def commits(daybook, home):
    site = daybook.build(home)
    days = [[c for s in site.day(day)["sessions"] for c in s["work"]["commits"]] for day in site.days()]
    return [[(commit["sha"], commit["subject"]) for commit in day] for day in days]


def test_quiet_commits_with_one_subject_are_two_and_need_no_hash(home, daybook):
    home.session().bash("git commit -qm Tidy").bash("git commit -qm Tidy")
    assert commits(daybook, home) == [[("", "Tidy"), ("", "Tidy")]]
    site = daybook.build(home)
    assert site.text(f"days/{site.days()[0]}.md").count("- Commit: Tidy\n") == 2


@pytest.mark.parametrize("data", [{"interrupted": True}, {"backgroundTaskId": "b1"}])
def test_a_quiet_commit_that_did_not_finish_does_not_count(home, daybook, data):
    home.session().bash("git commit -qm Tidy", data=data)
    assert commits(daybook, home) == [[]]


def test_a_commit_counts_though_the_push_after_it_failed(home, daybook):
    home.session().bash("git commit -am Tidy && git push", "Exit code 1\n[main 1111111] Tidy\nerror: no", error=True)
    assert commits(daybook, home) == [[("1111111", "Tidy")]]


def test_an_amend_rewrites_the_commit_on_its_own_day(home, daybook):
    s = home.session().commit("First", sha="1111111").commit("Second", sha="2222222")
    assert commits(daybook, home) == [[("1111111", "First"), ("2222222", "Second")]]
    s.wait(days=1).bash("git commit -q --amend --no-edit").bash("git commit --amend -m New", "[main 3333333] New")
    assert commits(daybook, home) == [[("1111111", "First"), ("3333333", "New")], []]


@pytest.mark.parametrize(
    ("command", "branch"), [("git -C ../mill commit --amend", "main"), ("git commit --amend", "b")]
)
def test_an_amend_elsewhere_replaces_nothing(home, daybook, command, branch):
    home.session().commit("Here", sha="1111111").bash(command, f"[{branch} 2222222] There")
    assert commits(daybook, home) == [[("1111111", "Here"), ("2222222", "There")]]


def test_a_day_counts_a_commit_once_though_another_session_amended_it(home, daybook):
    home.session().commit("Tidy", sha="1111111")
    home.session().wait(60).bash("git commit --amend --no-edit", "[main 2222222] Tidy")
    site = daybook.build(home)
    assert re.findall(r"- `(\w+)` Tidy", site.text(f"days/{site.days()[0]}.md")) == ["2222222"]


def test_after_an_edited_approval_the_result_counts_and_not_the_proposal(home, daybook):
    s, edited = home.session(), {"sources": ["permission-answer"]}
    ran = {"type": "create", "filePath": s.absolute("b.md"), "content": "1\n2\n", "userModified": True}
    s.create("a.md", "1\n2\n3\n4\n", data=ran)
    s.edit("c.py", "a", "b\nc", data={"oldString": "a", "newString": "z"}).amend(executedInput=edited)
    s.bash("git commit -qm Proposed").amend(executedInput=edited)
    done = work(daybook, home)
    assert [tuple(file.values()) for file in done["files"]] == [("b.md", 2, 0), ("c.py", 1, 1)]
    assert done["commits"] == []


def test_claudes_plans_and_memory_are_not_the_users_work(home, daybook):
    s = home.session(cwd="/home/dev/shop").create("/home/dev/.claude/plans/wise-owl.md", "x")
    s.create("/data/claude/projects/-home-dev-shop/memory/MEMORY.md", "x")
    s.create("/Users/dev/.config/claude/plans/calm-fox.md", "x")
    s.create(".claude/plans/ours.md", "x").create("/home/dev/.claude/CLAUDE.md", "x")
    assert [file["path"] for file in work(daybook, home)["files"]] == [".claude/plans/ours.md", "…/CLAUDE.md"]


def test_two_outside_files_with_one_name_are_two_files(home, daybook):
    home.session().create("/srv/a/run.sh", "1\n").create("/srv/b/run.sh", "1\n2\n3\n").edit("/srv/a/run.sh")
    files = sorted(tuple(file.values()) for file in work(daybook, home)["files"])
    assert files == [("…/run.sh", 2, 1), ("…/run.sh", 3, 0)]


@pytest.mark.parametrize("structured", [True, False])
def test_lines_changed_leave_out_context_and_add_up_per_file(home, daybook, structured):
    s = home.session().edit("src/cart.py", "a\nb\nc", "a\nB\nB2\nc", structured=structured)
    s.edit("src/cart.py", "-x\ny", "y", structured=structured).create("new.py", "1\n2\n3\n")
    assert work(daybook, home)["files"] == [
        {"path": "src/cart.py", "added": 2, "removed": 2},
        {"path": "new.py", "added": 3, "removed": 0},
    ]


def test_multiple_edits_notebooks_and_agents_change_files_too(home, daybook):
    s = home.session()
    edits = [{"old_string": "a", "new_string": "b"}, {"old_string": "c\nd", "new_string": ""}]
    s.tool("MultiEdit", {"file_path": s.absolute("a.py"), "edits": edits})
    s.spawn().tool("NotebookEdit", {"notebook_path": s.absolute("b.ipynb"), "new_source": "x\ny"}).finish()
    assert [tuple(file.values()) for file in work(daybook, home)["files"]] == [("a.py", 1, 3), ("b.ipynb", 2, 0)]


@pytest.mark.parametrize(
    ("cwd", "path", "shown"),
    [
        ("/home/dev/shop", ".claude/worktrees/fix/src/a.py", "src/a.py"),
        ("/home/dev/shop", "/home/dev/shop-secrets/plans/a.py", "…/a.py"),
        ("/home/dev/shop", "/home/dev/shop/../merger/a.py", "…/a.py"),
        ("/home/dev/shop", "/home/dev/shop/src/../a.py", "a.py"),
        ("c:\\Users\\dev\\shop", "C:\\Users\\dev\\shop\\src\\a.py", "src/a.py"),
    ],
)
def test_a_file_is_named_from_its_project_and_outside_it_by_name_alone(home, daybook, cwd, path, shown):
    home.session(cwd=cwd).edit(path)
    assert [file["path"] for file in work(daybook, home)["files"]] == [shown]


@pytest.mark.parametrize("style", ["sdk", "first", "boundary", "copy"])
def test_a_fork_does_not_repeat_its_parents_work(home, daybook, style):
    parent = home.session().prompt().edit().commit("Parent's").bash("gh pr create", PULL)
    parent.fork(style=style).pr_link(7).prompt().commit("Fork's").pr_link(7)
    done = work(daybook, home)
    assert ([c["subject"] for c in done["commits"]], done["files"], done["pull_requests"]) == (["Fork's"], [], [])

"""Commits, pull requests and changed files."""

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
    assert [(c["sha"], c["subject"]) for c in work(daybook, home)["commits"]] == [("1111111", "Loud"), ("2222222", "")]


def test_output_that_only_looks_like_work_is_not_work(home, daybook):
    s = home.session().bash("cat notes.txt", f"[main 9a7c0e4] Old\n{PULL}")
    s.bash("git log | grep commit", "[main 9a7c0e4] Old").read("app.py", "text")
    assert not any(work(daybook, home).values())


def test_a_failed_denied_or_unanswered_call_is_not_work(home, daybook):
    s = home.session().commit(error=True).edit(error=True).bash("gh pr create", PULL, error=True)
    write = {"file_path": s.absolute("app.py"), "content": "x"}
    s.deny("Write", write).deny("Write", write, form="legacy").deny("Write", write, form="bare").result("ok")
    s.call("Write", write)
    assert not any(work(daybook, home).values())


def test_a_pull_request_counts_once_on_the_day_it_first_appears(home, daybook):
    s = home.session().bash("gh pr create --fill", f"Creating\n{PULL}\n").pr_link(7).pr_link(8).pr_link(7)
    s.wait(days=1).prompt().pr_link(7)
    site = daybook.build(home, "--format", "json")
    pulls = [site.day(day)["sessions"][0]["work"]["pull_requests"] for day in site.days()]
    assert [[pull["number"] for pull in day] for day in pulls] == [[7, 8], []]
    assert pulls[0][0] == {"number": 7, "url": PULL, "repository": "example/shop"}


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

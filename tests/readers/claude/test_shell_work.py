"""What Claude Code itself records of a shell command."""

from tests.readers.claude.test_work import PULL, work


def test_files_that_the_shell_changed_count_but_not_those_of_a_stash(home, daybook):
    tax, cart = "/home/dev/shop/tax.py", "/home/dev/shop/cart.py"
    diff = {"files": [{"filePath": tax, "hunks": [{"lines": ["-a", "+b", "+c", " d"]}]}], "changedFiles": [tax, cart]}
    session = home.session(cwd="/home/dev/shop").bash("./format.sh", data={"bashEditDiff": diff})
    session.bash("git stash", data={"bashEditDiff": diff})
    found = [(file["path"], file["added"], file["removed"]) for file in work(daybook, home)["files"]]
    assert found == [("tax.py", 2, 1), ("cart.py", 0, 0)]


def test_a_merge_by_number_is_the_same_pull_request(home, daybook):
    session = home.session().bash("gh pr create --title Tidy", PULL)
    session.bash("gh pr merge", data={"gitOperation": {"pr": {"number": 7, "action": "merged"}}})
    found = work(daybook, home)
    assert [(pull["title"], pull["state"]) for pull in found["pull_requests"]] == [("Tidy", "merged")]
    assert found["linked_pull_requests"] == []


def test_a_hidden_failure_does_not_take_back_a_commit(home, daybook):
    home.session().bash("pytest | tail -1 && git commit -qm Tidy", data={"hiddenRunFailure": "other"})
    assert [commit["subject"] for commit in work(daybook, home)["commits"]] == ["Tidy"]

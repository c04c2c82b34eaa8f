"""Quiet commits, scratch repositories, and the titles and merges of pull requests."""

import pytest

from daybook.model.work import MERGED, PullRow, Work, total_work
from daybook.readers.shell.git_commands import restores_files
from tests.readers.shell.test_git import PULL, commits, read

QUIET = "git commit -qm Tidy; make", ""
RANGE = "git push", "To example.com:team/shop.git\n   1111111..2222222  fix -> fix"
NEW = "git push -u origin fix | tail -2", " * [new branch]      fix -> fix"
FIRST = "git commit -m First", "[fix 1111111] First"


@pytest.mark.parametrize(
    ("runs", "found"),
    [
        ([QUIET, RANGE], ["2222222 Tidy"]),
        ([("git commit -qm Tidy", ""), RANGE], ["2222222 Tidy"]),
        ([QUIET, NEW, RANGE], ["Tidy"]),
        ([QUIET, ("gh pr create -t A", PULL)], ["Tidy"]),
        ([FIRST, QUIET, RANGE], ["1111111 First", "2222222 Tidy"]),
        ([FIRST, QUIET, NEW], ["1111111 First"]),
        ([QUIET, ("git push", "Everything up-to-date")], []),
        ([QUIET, ("git checkout other", ""), RANGE], []),
        ([("git switch -c other", ""), QUIET, RANGE], []),
        ([QUIET, ("git -C ../mill push", RANGE[1])], []),
        ([("git push; git commit -qm Tidy; make", RANGE[1])], []),
        ([("git log --oneline", "2222222 Old"), QUIET, RANGE], []),
        ([("rtk git commit -m Tidy; make", "ok 2222222")], ["2222222 Tidy"]),
        ([("git commit -m Tidy", "ok 2222222")], ["2222222 Tidy"]),
        ([("rtk git commit -m Tidy", "ok (nothing to commit)")], []),
    ],
)
def test_what_proves_a_commit_that_git_did_not_confirm(runs, found):
    assert commits(*runs) == found


@pytest.mark.parametrize(
    ("start", "is_work"),
    [
        ('d=$(mktemp -d); cd "$d" && git init', False),
        ('cd "$(mktemp -d)" && cp -r ~/shop/. .', False),
        ("d=$(mktemp -d); cd $d && git init --bare a.git && git clone a.git b && cd b", False),
        ("git init -b main /tmp/try && cd /private/tmp/try/src", False),
        ("d=$(mktemp -d); git clone --depth 1 https://example.com/team/shop $d && cd $d", True),
        ("d=$(mktemp -d); git worktree add -b fix $d && cd $d", True),
        ("cd /tmp && git clone git@example.com:team/shop.git && cd shop", True),
        ('notes=$(mktemp); cd "$REPO"', True),
        ("git init", True),
    ],
)
def test_a_commit_in_a_scratch_repository_is_not_work(start, is_work):
    assert bool(commits((f"{start} && git commit -m A", "[main 1111111] A"))) == is_work


def test_a_scratch_repository_is_remembered():
    runs = ("cd /tmp/try && git init", ""), ("git -C /tmp/try commit -qm A", ""), ("git commit -qm B", "")
    assert commits(*runs) == ["B"]


@pytest.mark.parametrize(
    ("command", "title"),
    [
        ("gh pr create -t 'Round tax' -b Why", "Round tax"),
        ("gh pr create --title='Save $5'", "Save $5"),
        ('gh pr create --title "$TITLE"', ""),
        ("gh api repos/example/shop/pulls -f title='Round tax'", "Round tax"),
        ("git switch -c fix main && git commit -qm Tidy && gh pr create --fill", "Tidy"),
        ("git switch -c fix main && git commit -qm A && git commit -qm B && gh pr create --fill", ""),
        ("git commit -qm Tidy && gh pr create --fill", ""),
    ],
)
def test_a_pull_request_has_its_title_where_the_log_settles_it(command, title):
    assert [pull.title for pull in read((command, PULL)).pull_requests] == [title]


@pytest.mark.parametrize(
    ("run", "numbers"),
    [
        (("gh pr merge 7 --squash", ""), [7]),
        ((f"gh pr merge -t 9 {PULL}", ""), [7]),
        (("gh pr merge | cat", "\u2713 Squashed and merged pull request example/shop#7 (Tidy)"), [7]),
        (("gh pr merge 7 --auto", ""), []),
        (("gh pr merge 7", "not mergeable", True), []),
        (("gh pr merge 7 2>&1 | tail", "not mergeable"), []),
    ],
)
def test_a_merge_is_a_link(run, numbers):
    found = [(pull.number, pull.is_link, pull.is_merged) for pull in read(run).pull_requests]
    assert found == [(number, True, True) for number in numbers]


def test_a_total_gives_a_merge_to_the_pull_request_of_the_same_repository():
    opened = PullRow(7, PULL, "example/shop", "Tidy")
    own, other = PullRow(7, "", "example/shop", "", MERGED), PullRow(7, "", "example/mill", "", MERGED)
    work = total_work([Work(pull_requests=[opened]), Work(linked_pull_requests=[other, own])])
    assert (work.pull_requests, work.linked_pull_requests) == ([opened._replace(state=MERGED)], [other])


@pytest.mark.parametrize(
    ("line", "restores"),
    [("git stash -u", True), ("gh pr checkout 7", True), ("git checkout -b a && rm b", False), ("git rm a", False)],
)
def test_a_checkout_is_told_from_an_edit(line, restores):
    assert restores_files(line) == restores

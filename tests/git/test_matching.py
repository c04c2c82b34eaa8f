"""Which session a commit is given to, and what came of it."""

import json
import subprocess
from datetime import timedelta

import pytest

from tests.git.scratch import ask, code, needs_git, stored
from tests.support import CORPUS

pytestmark = needs_git


@pytest.fixture
def session(repo):
    """It has written four lines on the branch `cart`."""
    repo.git("switch", "-c", "cart")
    session = repo.session().set(gitBranch="cart")
    repo.edit(session, "src/cart.py", code("cart"))
    return session


def move_main_on(repo):
    repo.git("switch", "main")
    repo.write("other.py", code("other"))
    repo.commit("Add another thing", by="bob")


@pytest.mark.parametrize("how", ["loud", "quiet", "by hand"])
@pytest.mark.parametrize("rewrite", ["amend", "rebase", "cherry-pick"])
def test_a_commit_is_followed_to_the_hash_that_it_has_now(daybook, home, repo, session, how, rewrite):
    if how == "by hand":
        repo.commit("Add the cart")
    else:
        repo.commit_in(session, "Add the cart", quiet=how == "quiet")
    if rewrite == "amend":
        repo.commit("Add a shopping cart", "--amend")
    else:
        move_main_on(repo)
        repo.git(*(["rebase", "main", "cart"] if rewrite == "rebase" else ["cherry-pick", "cart"]))
    repo.collect_garbage()
    state = "merged" if rewrite == "cherry-pick" else "unmerged"
    assert ask(daybook, home) == {session.id: [(repo.head(), "lines" if how == "by hand" else "log", state)]}


@pytest.mark.parametrize("branch", ["kept", "deleted", "deleted after a run"])
def test_a_squash_only_sets_the_state_of_its_commits(daybook, home, repo, session, branch):
    first = repo.commit_in(session, "Add the cart")
    repo.edit(session, "src/tax.py", code("tax"))
    second = repo.commit_in(session, "Add tax")
    session.bash("gh pr create --title Cart", "https://github.com/example/shop/pull/7")
    if branch == "deleted after a run":
        assert ask(daybook, home) == {session.id: [(first, "log", "unmerged"), (second, "log", "unmerged")]}
    move_main_on(repo)
    repo.git("merge", "--squash", "cart")
    squash = repo.commit("Sell things (#7)", by="bob")
    if branch != "kept":
        repo.git("branch", "-D", "cart")
        repo.collect_garbage()
    length = 7 if branch == "deleted" else None
    assert ask(daybook, home) == {session.id: [(first[:length], "log", "merged"), (second[:length], "log", "merged")]}
    found = stored(daybook)[session.id]
    assert {(one.merged_as, one.pull, one.lines) for one in found.commits} == {(squash, 7, 4)}
    assert [(one.number, one.state, one.title) for one in found.pulls] == [(7, "merged", "Sell things")]


def test_a_teammate_who_merges_moves_or_shares_a_line_keeps_his_commits(daybook, home, repo, session):
    own = repo.commit_in(session, "Add the cart")
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "cart", by="bob")
    (repo.folder / "src/cart.py").write_text("")
    repo.write("lib/cart.py", code("cart"))
    repo.commit("Move the cart", by="bob")
    repo.write("src/cart.py", code("cart"))
    repo.commit("Copy it back", by="bob")
    repo.edit(session, "pay.py", ["from decimal import Decimal", *code("pay", 9)])
    (repo.folder / "pay.py").write_text("from decimal import Decimal\n")
    repo.commit("Prepare for payments", by="bob")
    assert ask(daybook, home) == {session.id: [(own, "log", "merged")]}


def test_a_commit_counts_for_the_session_that_wrote_most(daybook, home, repo, session):
    other = repo.session()
    repo.edit(other, "src/tax.py", code("tax", 6))
    repo.now += timedelta(days=30)
    repo.commit("Add the cart and tax")
    assert set(ask(daybook, home)) == {session.id, other.id}
    found = {
        id: (one.counts_here, one.lines, list(one.folders)) for id, f in stored(daybook).items() for one in f.commits
    }
    assert found == {session.id: (False, 4, ["src"]), other.id: (True, 6, ["src"])}


def test_a_merge_is_reverted_and_restored_long_after_the_range(daybook, home, repo, session):
    own = repo.commit_in(session, "Add the cart")
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "cart", "-m", "Merge pull request #7 from example/cart")
    for options, state in ((["-m", "1"], "reverted"), ([], "merged")):
        repo.now += timedelta(days=40)
        repo.git("revert", *options, "HEAD", by="bob")
        daybook.run("list", home, "--git", "--day", "2026-09-01")
        daybook.run("list", home, "--all")
        daybook.run("list", home, "--git", "--day", "2026-09-01")
        assert [(one.sha, one.state) for one in stored(daybook)[session.id].commits] == [(own, state)]


def test_findings_outlast_the_branch_the_repository_and_the_log(daybook, home, repo, session):
    expected = {session.id: [(repo.commit("Add the cart"), "lines", "unmerged")]}
    assert ask(daybook, home) == expected
    move_main_on(repo)
    repo.git("branch", "-D", "cart")
    repo.collect_garbage()
    assert ask(daybook, home) == expected
    repo.folder.rename(repo.folder.with_name("gone"))
    session.delete()
    assert ask(daybook, home) == expected


def test_git_settles_a_commit_whose_folder_the_log_leaves_open(daybook, home, repo, session):
    sha = repo.commit("Add the cart")
    session.at(repo.now.isoformat()).bash(
        'cd "$(pick)" && git commit -m "Add the cart"', f"[cart {sha[:7]}] Add the cart"
    )
    assert ask(daybook, home) == {session.id: [(sha, "log", "unmerged")]}
    assert stored(daybook)[session.id].commits[0].checkout == repo.folder.as_posix()


def test_forget_erases_what_git_said(daybook, home, repo, session):
    sha = repo.commit("Add the cart")
    ask(daybook, home)
    assert sha.encode() in daybook.ledger.read_bytes()
    daybook.run("forget", home, session.id, "--out", daybook.out)
    assert not stored(daybook)
    assert not any(text.encode() in daybook.ledger.read_bytes() for text in (sha, repo.folder.as_posix()))


def test_real_sessions_against_their_repository(daybook, tmp_path):
    work = CORPUS.parent / "corpus-work"
    if not work.is_dir():
        pytest.skip("corpus-work is absent")
    subprocess.run(["git", "clone", "-q", "--bare", work / "git-sync.bundle", tmp_path / "bare"], check=True)
    found = ask(daybook, work / "claude", "--repo", tmp_path / "bare")
    owners = {sha: (session, state == "merged") for session, rows in found.items() for sha, _, state in rows}
    listed = json.loads((work / "commits.json").read_text())
    reached = [one for one in listed if one["sha"][:7] not in ("ff52330", "5470ed4", "3bdb4ac")]
    assert len(reached) == 22
    for one in reached:
        session, is_merged = owners.pop(one["sha"])
        assert session in one["sessions"] and is_merged == one["on_main"]
    # The publishers' hook missed these, but the logs show each being made.
    missed = {"a249f93", "a9d23ce", "c430ddc", "8224fca", "8ad4f17", "c21b871", "5d7b6c1", "bb280a7"}
    assert {sha[:7] for sha in owners} == missed
    (pulls,) = (one.pulls for session, one in stored(daybook).items() if session.startswith("f82fa48e"))
    assert {one.number for one in pulls if one.state == "unmerged"} == {79, 90}
    assert sum(one.state == "merged" for one in pulls) == 11


@pytest.mark.parametrize(("state", "is_dated_anew"), [("merged", False), ("unmerged", True)])
def test_old_work_keeps_its_date_unless_it_waits_or_changes(daybook, home, repo, session, state, is_dated_anew):
    own = repo.commit_in(session, "Add the cart")
    repo.git("switch", "main")
    if state == "merged":
        repo.git("merge", "cart")
    dates = []
    for days in (1, 40, 1):
        repo.now += timedelta(days=days)
        move_main_on(repo)
        assert ask(daybook, home) == {session.id: [(own, "log", state)]}
        dates.append(stored(daybook)[session.id].repositories[0][1])
    assert dates[0] < dates[1]
    assert (dates[1] < dates[2]) == is_dated_anew
    repo.git(*(["revert", own] if state == "merged" else ["merge", "cart"]))
    assert ask(daybook, home) == {session.id: [(own, "log", "reverted" if state == "merged" else "merged")]}
    assert stored(daybook)[session.id].repositories[0][1] > dates[2]


def test_why_follows_a_squash_that_names_no_pull_request(daybook, home, repo, session):
    repo.commit_in(session, "Add the cart")
    repo.edit(session, "src/tax.py", code("tax"))
    repo.commit_in(session, "Add tax")
    move_main_on(repo)
    repo.git("merge", "--squash", "cart")
    squash = repo.commit("Sell things", by="bob")
    rows = json.loads(daybook.run("why", home, squash, "--json", "--repo", repo.folder).stdout)
    assert [row["id"] for row in rows] == [session.id]


def test_an_edit_is_open_only_until_a_later_commit_changes_its_file(daybook, home, repo, session):
    def left_open():
        shown = daybook.json("show", home, session.id, "--git")
        assert [row["outcome"] for row in shown["cost_by_outcome"]] == ["uncommitted"]
        return [name for item in shown["open"] for name in item["names"]]

    repo.edit(session, "README.md", code("notes"))
    repo.git("stash", "--include-untracked")
    assert left_open() == ["README.md", "src/cart.py"]
    repo.write("src/cart.py", code("basket"))
    repo.commit("Add a basket", by="bob")
    assert left_open() == ["README.md"]
    repo.folder.rename(repo.folder.with_name("moved"))
    assert left_open() == ["README.md"]

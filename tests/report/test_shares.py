"""What a session's cost went into, and what git's findings change on its cards."""

import json
import shutil

import pytest

from daybook.ledger.findings import StoredFindings
from daybook.model.findings import Findings, FoundCommit, FoundPull
from daybook.model.keys import key_of
from daybook.site.cards import every_card
from tests.support import DAY, Daybook

SHOP, URL = "/home/dev/shop", "https://github.com/acme/shop/pull/"
NOON = 1_779_019_200_000  # on DAY
LINE, SHA = "total = round(total, 2)", "a1" * 20


@pytest.fixture
def s(home):
    return home.session("s1", cwd=SHOP).prompt()


@pytest.fixture
def git_says(monkeypatch):
    """Has the ledger give these commits as the findings of `s1`, whose folder does not exist."""

    def say(*commits, pulls=()):
        found = Findings([(SHOP, NOON)], commits, pulls)
        monkeypatch.setattr(StoredFindings, "of", lambda self, name: found if self.is_on and name == "s1" else None)

    return say


def found(evidence, state="merged", sha=SHA, subject="Round it", **fields):
    return FoundCommit(sha, subject, evidence, state, SHOP, NOON, **fields)


def key(session):
    return key_of(session.last["uuid"])


def open_pull(session, number):
    return session.bash("gh pr create --title Totals", f"{URL}{number}")


def card_of(site, name="s1"):
    (card,) = (card.session for card in every_card(site.root) if card.session.id == name)
    assert sum(share.active_ms for share in card.shares) == card.figures.active_ms
    assert sum(share.spend.usd for share in card.shares) == pytest.approx(card.figures.spend.usd)
    return card


def calls(card):
    """The API calls of each outcome and pull request. Each call has 100 output tokens."""
    return {(one.outcome, one.pull and one.pull.number): one.spend.tokens.output / 100 for one in card.shares}


def test_a_pull_request_has_the_work_before_its_branch_and_what_follows_until_the_next_edit(daybook, home, s):
    s.reply().edit().commit(branch="one", gitBranch="one")
    s.envelope["gitBranch"] = "one"
    open_pull(s, 1).reply().edit()
    s.envelope["gitBranch"] = "two"
    open_pull(s.commit(), 2)
    s.envelope["gitBranch"] = "main"
    s.reply()
    card = card_of(daybook.build(home))
    assert calls(card) == {("unknown", 1): 5, ("unknown", 2): 3, ("no-edits", None): 1}
    assert [commit.pull for commit in card.work.commits] == [1, 2]


def test_a_helper_run_goes_with_its_call_and_a_later_commit_with_its_branch(daybook, home, s):
    s.envelope["gitBranch"] = "one"
    s.edit().commit().tool("Bash", {"command": "claude -p 'Look again'"}, seconds=120)
    open_pull(s, 1).edit().commit(branch="two")
    home.session("aide", cwd=SHOP, at=f"{DAY}T09:01:00Z").prompt("Look again", entrypoint="sdk-cli").reply()
    home.session("next", cwd=SHOP, at=f"{DAY}T11:00:00Z").prompt().edit().commit(branch="one")
    site = daybook.build(home)
    assert (calls(card_of(site, "aide")), calls(card_of(site, "next"))) == ({("unknown", 1): 1}, {("unknown", 1): 2})


def test_commits_by_the_log_and_by_lines_have_their_cost_and_the_rest_is_open(daybook, home, s, git_says):
    logged = found("log", "unmerged", "b2" * 20, made=[key(s.edit().commit(sha="1234567"))], branch="fix")
    s.commit("Lost", sha="7654321")
    by_lines = found("lines", edits=[key(s.edit("cart.py", new=LINE))], pull=7)
    s.reply().edit("tax.py", new=LINE)
    git_says(logged, by_lines)
    card = card_of(daybook.build(home, "--git"))
    assert [(one.sha, one.evidence, one.state, one.as_of, one.pull) for one in card.work.commits] == [
        ("b2" * 20, "log", "unmerged", DAY, 0),
        ("7654321", "log", "unknown", DAY, 0),
        (SHA, "lines", "merged", DAY, 7),
    ]
    assert calls(card) == {("unmerged", None): 2, ("unknown", None): 1, ("merged", 7): 2, ("uncommitted", None): 1}
    assert [(one.kind, *one.names) for one in card.open] == [("uncommitted", "tax.py"), ("unmerged", "fix")]


def test_commits_of_one_call_share_its_cost_by_their_lines(daybook, home, s, git_says):
    s.bash(
        "git commit -m A a && git commit -m B b", "[main 1111111] A\n 1 file changed\n[main 2222222] B\n 1 file changed"
    )
    git_says(
        found("log", made=[key(s)], made_as=["1111111"], lines=3),
        found("log", "reverted", "b2" * 20, made=[key(s)], made_as=["2222222"], lines=1),
    )
    assert calls(card_of(daybook.build(home, "--git"))) == {("merged", None): 0.75, ("reverted", None): 0.25}


@pytest.mark.parametrize(("counts_here", "listed"), [(True, [SHA]), (False, [])])
def test_commits_that_became_one_are_listed_once(daybook, home, s, git_says, counts_here, listed):
    git_says(found("log", made=[key(s.commit("A")), key(s.commit("B"))], counts_here=counts_here))
    card = card_of(daybook.build(home, "--git"))
    assert ([one.sha for one in card.work.commits], calls(card)) == (listed, {("merged", None): 2})


def test_git_places_a_commit_whose_folder_the_log_left_open(daybook, home, s, git_says):
    s.bash('cd "$WHERE" && git commit -m "Round it"', "[main 1234567] Round it\n 1 file changed")
    git_says(found("log", made=[key(s)]))
    assert not card_of(daybook.build(home, "--project", "shop")).work.commits
    assert [one.sha for one in card_of(daybook.build(home, "--project", "shop", "--git")).work.commits] == [SHA]


@pytest.mark.parametrize("is_from_cards", [False, True])
def test_a_commit_by_lines_lies_in_the_folders_of_all_its_files(daybook, home, s, git_says, is_from_cards):
    edit = key(s.edit(new=LINE))
    s.reply(gitBranch="other")
    git_says(found("lines", subject="Vault plans", edits=[edit], folders=["", "vault"]))
    assert daybook.build(home, "--git").containing("Vault plans")
    source = without_logs(daybook, home) if is_from_cards else home
    assert not daybook.build(source, "--git", "--exclude-project", f"{SHOP}/vault").containing("Vault plans")


def without_logs(daybook, home):
    root = home.write()
    for log in root.rglob("*.jsonl"):
        log.unlink()
    for path in daybook.folder.glob("ledger.sqlite*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return root


@pytest.fixture
def merged_pull(s, git_says):
    edit = key(s.edit(new=LINE))
    s.bash("gh pr create --fill", f"{URL}7")
    pull = FoundPull(f"{URL}7", 7, "merged", SHOP, "Squashed title")
    git_says(found("lines", subject="Only in git", edits=[edit], pull=7), pulls=[pull])


def test_stored_cards_show_findings_only_with_git(daybook, home, merged_pull):
    daybook.build(home, "--git")
    root = without_logs(daybook, home)
    site = daybook.build(root)
    assert calls(card_of(site)) == {("unknown", 7): 2}
    assert site.containing("Only in git") + site.containing("Squashed title") == []
    assert calls(card_of(daybook.build(root, "--git"))) == {("merged", 7): 2}


def test_a_shared_file_carries_findings_and_its_shares_must_add_up(daybook, home, merged_pull, tmp_path):
    path = tmp_path / "ana.daybook"
    daybook.run("share", home, "--all", "--git", "--out", path)
    card = card_of(Daybook(tmp_path / "lead").build(path))
    assert (calls(card), card.work.pull_requests[0].title) == ({("merged", 7): 2}, "Squashed title")
    header, line = path.read_text("utf-8").splitlines()
    forged = json.loads(line)
    forged["session"]["portions"][0]["shares"][0]["spend"]["usd"] += 1
    path.write_text(f"{header}\n{json.dumps(forged)}\n")
    assert "damaged" in Daybook(tmp_path / "other").build(path, code=None).result.stderr

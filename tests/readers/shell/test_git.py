"""What a command line and its output prove about commits, pushes and pull requests."""

import pytest

from daybook.model.facts import Facts
from daybook.readers.shell.commands import Execution
from daybook.readers.shell.git_facts import GitReader

PULL = "https://github.com/example/shop/pull/7"
REQUEST = "https://git.example.com/team/web/shop/-/merge_requests/7"
HEREDOC = "<<'END'\nIt's tidy\nnow\n\nThe body.\nEND\n"
FULL_LOG = "commit 1111111 (HEAD -> main)\nAuthor: A\nDate:   Today\n\n    Tidy\n"
REJECTED = "To example.com:team/shop.git\n ! [rejected] main -> main\nerror: failed to push some refs"


def read(*runs):
    facts = Facts()
    reader = GitReader(facts)
    for at, (command, output, *failed) in enumerate(runs):
        reader.read(Execution(command, output, any(failed), "/home/dev/shop"), at)
    return facts


def commits(*runs):
    return [f"{commit.sha} {commit.subject}".strip() for commit in read(*runs).commits]


@pytest.mark.parametrize(
    ("run", "found"),
    [
        (("git commit -qam Tidy -m Body", ""), ["Tidy"]),
        (("git commit --quiet --message=Tidy && make | tail", "ok"), ["Tidy"]),
        ((f'git commit -q -m "$(cat {HEREDOC})"', ""), ["It's tidy now"]),
        (
            (f"git commit -qF - {HEREDOC}git log --oneline", "1111111 It's tidy now\n2222222 Old"),
            ["1111111 It's tidy now"],
        ),
        (("git commit -qm Tidy; git log -1", FULL_LOG), ["1111111 Tidy"]),
        (("git commit -qF msg && git log --oneline -2", "1111111 (HEAD -> main) Tidy\n2222222 Old"), ["1111111 Tidy"]),
        (("git commit -qm Tidy && git rev-parse --short HEAD", "1111111"), ["1111111 Tidy"]),
        (("git commit -qm Tidy && git log --oneline origin/main", "2222222 Old"), ["Tidy"]),
        (('git commit -qm "$(cat secret.txt)"', ""), [""]),
        (("git commit -qm Tidy && git push", REJECTED, True), ["Tidy"]),
        (("git commit -qm Tidy && echo saved; false", "saved", True), ["Tidy"]),
        (("git commit -m Tidy >/dev/null", ""), ["Tidy"]),
        (
            ("git commit -m Tidy && git log --oneline", "[main 1111111] Tidy\n1111111 Tidy\n2222222 Old"),
            ["1111111 Tidy"],
        ),
        (("git commit -m Tidy; cat notes", "[main 1111111] Tidy\n[main 2222222] Old"), ["1111111 Tidy"]),
        (("git cherry-pick a b", "[main 1111111] A\n[main 2222222] B\nCONFLICT", True), ["1111111 A", "2222222 B"]),
        (("git revert HEAD", '[HEAD losgelöst 1111111] Revert "A"'), ['1111111 Revert "A"']),
        (("git merge --no-ff fix -m 'Take the fix'", "Merge made by the 'ort' strategy."), ["Take the fix"]),
        (("git merge fix", "Merge made by the 'ort' strategy."), ["Merge"]),
        (("docker exec app git commit -m A", "[main 1111111] A"), ["1111111 A"]),
    ],
)
def test_a_commit_counts_where_it_is_proved(run, found):
    assert commits(run) == found


@pytest.mark.parametrize(
    "run",
    [
        ("git commit -qm Tidy", "", True),
        ("git commit -qm Tidy; echo done", "done"),
        ("git commit -qm Tidy || true", ""),
        ("git diff --quiet || git commit -qm Tidy", ""),
        ("git commit -qm Tidy | tail", ""),
        ("(git commit -qm Tidy && make) | tail", ""),
        ("git commit -qm Tidy &", ""),
        ("if false; then git commit -qm Tidy; fi", ""),
        ("git commit -qm Tidy; git push", REJECTED, True),
        ("git commit -qm Tidy; git log --oneline", "2222222 Old"),
        ("git commit -qm Tidy; git log --oneline", "nothing to commit, working tree clean\n2222222 Tidy"),
        ("git log --oneline -1; git commit -qm Tidy; git log --oneline -1", "2222222 Tidy\n2222222 Tidy"),
        ("git commit -m Tidy; cat notes", "nothing to commit\n[main 2222222] Old"),
        ("git commit --dry-run -m Tidy", ""),
        ("echo git commit -qm Tidy", "git commit -qm Tidy"),
        ("cat >save.sh <<END\ngit commit -qm Tidy\nEND", ""),
        ("git merge fix -m Tidy", "Updating 1111111..2222222\nFast-forward"),
        ("git merge -q fix -m Tidy", ""),
    ],
)
def test_nothing_else_is_a_commit(run):
    assert commits(run) == []


def test_a_later_log_proves_a_quiet_commit_unless_the_hash_is_old_or_the_call_failed():
    log = "git log --oneline", "1111111 Tidy\n2222222 Old"
    unproved = "git commit -qm Tidy; make", ""
    assert [commit[:2] for commit in read(unproved, log, log).commits] == [(0, "1111111")]
    assert commits(("git commit -qm Tidy", ""), log) == ["1111111 Tidy"]
    assert commits(log, unproved, log) == []
    assert commits(("git commit -qm Tidy && make", "", True), log) == []


@pytest.mark.parametrize(
    ("start", "folder"), [("git", ""), ("cd ../mill && git", "/home/dev/mill"), ("cd /srv; git -C a", "/srv/a")]
)
def test_a_folder_is_recorded_only_where_the_command_names_one(start, folder):
    facts = read((f"{start} commit -qm Tidy", ""), (f"{start} push", REJECTED, True))
    assert (facts.commits[0].folder, facts.pushes) == (folder, [(1, folder, "example.com/team/shop")])


@pytest.mark.parametrize(
    ("address", "remotes"),
    [
        ("git@Example.com:team/shop.git", ["example.com/team/shop"]),
        ("ssh://git@example.com:2222/team/shop", ["example.com/team/shop"]),
        ("https://" + ":".join(["dev", "a/b@c"]) + "@example.com/team/shop.git/", ["example.com/team/shop"]),
        ("/srv/shop.git", []),
        ("C:/repos/shop.git", []),
    ],
)
def test_a_remote_has_no_credentials(address, remotes):
    assert [push.remote for push in read(("git push", f"To {address}\n")).pushes] == remotes


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("gh  pr new --fill", PULL),
        ("GH_HOST=x /usr/bin/gh -R example/shop pr create | tail -1", PULL),
        ("gh.exe pr --repo example/shop create", PULL),
        ('URL=$(gh pr create --fill) && echo "Opened $URL"', f"Opened {PULL}"),
        ("gh api repos/example/shop/pulls -f title=A", f'{{"html_url":"{PULL}"}}'),
        ("gh pr view 3 --json url -q .url; gh pr create", f"{PULL[:-1]}3\n{PULL}"),
    ],
)
def test_gh_opens_a_pull_request_in_any_spelling(command, output):
    assert read((command, output)).pull_requests == [
        (0, 7, PULL, "example/shop", "", False, "A" if "title" in command else "", False, "example/shop" in command)
    ]


def test_glab_opens_a_merge_request_though_what_follows_fails():
    facts = read(("cd /srv && glab mr create --fill && false", f"!7 Tidy (fix)\n {REQUEST}\n", True))
    assert facts.pull_requests == [(0, 7, REQUEST, "team/web/shop", "/srv", False, "", False, False)]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("gh pr view 7", PULL),
        ("gh pr create 2>&1 | tail", f'a pull request for branch "fix" into branch "main" already exists:\n{PULL}'),
        ("gh pr create 2>/dev/null || gh pr view --json url -q .url", PULL),
        ("gh api repos/example/shop/pulls -X GET -f state=open", f'[{{"html_url":"{PULL}"}}]'),
    ],
)
def test_a_pull_request_that_was_there_already_is_not_opened(command, output):
    assert [pull for pull in read((command, output)).pull_requests if not pull.is_link] == []

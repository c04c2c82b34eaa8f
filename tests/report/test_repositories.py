"""Folders fold into repositories, and figures follow each record's own project and branch."""

import pytest

from daybook.model.places import slug_of
from daybook.site.cards import read_cards
from tests.support import DAY


def push(session, remote):
    return session.bash("git push", f"To {remote}\n   1111111..2222222  main -> main")


def projects(daybook, home, *flags):
    return {found["id"]: found["project"] for found in daybook.json("list", home, "--all", *flags)}


def portions(site):
    return [portion for card in read_cards(site.root, DAY) for portion in card.session.portions]


@pytest.mark.parametrize(
    "worktree",
    ["shop/.claude/worktrees/1", "shop/.worktrees/1", "shop-worktrees/1", "shop.worktrees/1", "shop-worktrees/fix/1"],
)
def test_a_worktree_goes_with_its_repository(home, daybook, worktree):
    home.session("a", cwd="/srv/shop").prompt()
    home.session("b", cwd=f"/srv/{worktree}").prompt().edit("web/cart.py")
    assert projects(daybook, home) == projects(daybook, home, "--project", "shop") == {"a": "shop", "b": "shop"}
    assert projects(daybook, home, "--exclude-project", "shop") == {}
    assert [file.path for one in portions(daybook.build(home)) for file in one.work.files] == ["web/cart.py"]


def test_a_worktree_that_only_the_log_names_goes_with_its_repository(home, daybook):
    entered = {"originalCwd": "/srv/shop", "worktreePath": "/srv/trees/fix"}
    home.session("a", cwd="/srv/shop").prompt().note("worktree-state", worktreeSession=entered)
    home.session("b", cwd="/srv/trees/fix").prompt()
    assert projects(daybook, home, "--project", "shop") == {"a": "shop", "b": "shop"}
    assert projects(daybook, home, "--exclude-project", "shop") == {}


def test_clones_are_one_project_when_most_pushes_go_to_one_remote(home, daybook):
    push(home.session("a", cwd="/srv/second").prompt(), "github-work:Example/shop.git")
    push(home.session("b", cwd="/srv/shop").prompt(), "https://github.com/example/shop.git")
    split = push(home.session("c", cwd="/srv/notes").prompt(), "github.com:example/shop.git")
    push(split, "github.com:example/notes.git")
    assert projects(daybook, home) == {"a": "shop", "b": "shop", "c": "notes"}
    assert projects(daybook, home, "--exclude-project", "shop") == {"c": "notes"}


@pytest.mark.parametrize(
    ("folders", "remotes", "names"),
    [
        (["/home/ann/code/shop", "/Users/bo/src/shop"], ["", "example/shop"], ["shop", "shop"]),
        (["/home/ann/shop", "/home/bo/shop"], ["ann/shop", "bo/shop"], ["ann/shop", "bo/shop"]),
        (["/home/ann/a/api", "/home/ann/b/api", "/home/bo/c/api"], [""] * 3, ["a/api", "b/api", "c/api"]),
        (["C:\\Code\\Shop", "c:\\code\\shop"], ["", ""], ["Shop", "Shop"]),
        (["/srv/my_app", "/srv/My App"], ["", ""], ["my_app", "My App (2)"]),
    ],
)
def test_namesakes_are_one_project_only_without_evidence_against(home, daybook, folders, remotes, names):
    for number, (folder, remote) in enumerate(zip(folders, remotes, strict=True)):
        session = home.session(f"s{number}", cwd=folder).wait(minutes=number).prompt()
        if remote:
            push(session, f"github.com:{remote}.git")
    assert list(projects(daybook, home).values()) == names


def test_figures_follow_each_records_folder_and_branch(home, daybook):
    session = home.session("s1", cwd="/srv/shop", branch="main").prompt().reply(output=1).reply(output=2)
    session.set(gitBranch="fix").reply(output=10).set(cwd="/srv/shop/web").reply(output=20)
    session.set(cwd="/srv/till", gitBranch="main").reply(output=100).set(cwd="/tmp/try").reply(output=1000)
    site = daybook.build(home)
    found = {(one.project, one.branch): one.figures.spend.tokens.output for one in portions(site)}
    assert found == {("shop", "main"): 1003, ("shop", "fix"): 30, ("till", "main"): 100}
    assert [card["project"] for card in site.day()["sessions"]] == ["shop"]


def test_a_commit_and_a_file_count_where_they_were_made(home, daybook):
    session = home.session("s1", cwd="/srv/shop").prompt().edit("/srv/till/src/pay.py")
    session.bash("git -C /srv/till commit -m 'Take cards'", "[cards 1234567] Take cards\n 1 file changed")
    till = [one for one in portions(daybook.build(home)) if one.project == "till"]
    assert [(one.branch, commit.subject) for one in till for commit in one.work.commits] == [("cards", "Take cards")]
    assert [file.path for one in till for file in one.work.files] == ["src/pay.py"]


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("github.com:example/shop.git", "https://github.com/example/shop/commit/1234567"),
        ("https://gitlab.com/example/web/shop.git", "https://gitlab.com/example/web/shop/-/commit/1234567"),
        ("vault.example.com:example/shop.git", ""),
    ],
)
def test_a_commit_links_to_a_host_whose_addresses_are_known(home, daybook, remote, url):
    push(home.session("s1").prompt().commit("Fix the cart", sha="1234567"), remote)
    (card,) = read_cards(daybook.build(home).root, DAY)
    assert [commit.url for commit in card.session.work.commits] == [url]


def test_an_alias_hides_the_remote_too(home, daybook, tmp_path):
    push(home.session("s1", cwd="/srv/globex").prompt().commit("Fix the cart"), "github.com:globexinc/web.git")
    (config := tmp_path / "config.toml").write_text('[aliases]\nglobex = "Client"\n')
    assert daybook.build(home, "--config", config).containing("globex") == []


def test_slugs_are_flat_safe_and_distinct():
    names = ["shop", "a/api", "~", "..", "con", "日本", "中国", "C++", "C#", "x" * 300]
    slugs = [slug_of(name) for name in names]
    assert slugs[:3] == ["shop", "a-api", "home"]
    assert len(set(slugs)) == len(names)
    assert all(
        slug.replace("-", "").isalnum() and slug.isascii() and slug != "con" and len(slug) < 70 for slug in slugs
    )


def test_a_pull_request_opened_elsewhere_does_not_fold_the_sessions_folder(home, daybook):
    push(home.session("a", cwd="/srv/shop").prompt(), "github.com:example/shop.git")
    session = home.session("b", cwd="/srv/notes").prompt().pr_link(7)
    session.bash("cd /srv/shop && gh pr create --fill", "https://github.com/example/shop/pull/7").reply()
    assert projects(daybook, home) == {"a": "shop", "b": "notes"}


def test_a_commit_in_a_temporary_folder_is_not_linked_to_the_projects_host(home, daybook):
    session = push(home.session(cwd="/srv/shop").prompt().commit(sha="1234567"), "github.com:example/shop.git")
    session.bash("cd /tmp/try && git commit -m 'Try it'", "[main 7654321] Try it")
    urls = {commit.sha: commit.url for one in portions(daybook.build(home)) for commit in one.work.commits}
    assert urls == {"1234567": "https://github.com/example/shop/commit/1234567", "7654321": ""}

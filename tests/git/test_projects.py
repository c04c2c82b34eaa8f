"""Which folders git shows to be one project."""

from tests.git.scratch import Repo, ask, code, needs_git

pytestmark = needs_git


def work_in(repo):
    session = repo.session()
    repo.edit(session, f"{repo.folder.name}.py", code(repo.folder.name))
    return session, repo.commit_in(session, f"Work in {repo.folder.name}")


def projects(daybook, home, *args):
    return sorted(row["sessions"] for row in daybook.json("totals", home, "--all", "--by", "project", *args))


def test_clones_and_worktrees_are_one_project_even_when_gone(daybook, home, repo, tmp_path):
    work_in(repo)
    clone = Repo(tmp_path / "copy", home, clone_of=repo)
    work_in(clone)
    repo.git("worktree", "add", tmp_path / "side")
    home.session(cwd=(tmp_path / "side").as_posix()).prompt().reply()
    assert projects(daybook, home) == [1, 1, 1]
    assert projects(daybook, home, "--git") == [3]
    clone.folder.rename(tmp_path / "gone")
    assert projects(daybook, home, "--git") == [3]


def test_a_renamed_folder_is_known_by_its_commits(daybook, home, repo, tmp_path):
    session, sha = work_in(repo)
    repo.folder = repo.folder.rename(tmp_path / "store")
    work_in(repo)
    assert projects(daybook, home, "--git") == [2]
    assert ask(daybook, home)[session.id] == [(sha, "log", "merged")]


def test_forks_of_a_template_stay_apart_but_a_renamed_remote_does_not(daybook, home, repo, tmp_path):
    work_in(repo)
    for name in ("books", "toys"):
        fork = Repo(tmp_path / name, home, clone_of=repo)
        fork.git("remote", "set-url", "origin", f"https://git.example.com/example/{name}")
        work_in(fork)
    assert projects(daybook, home, "--git") == [1, 1, 1]
    renamed = Repo(tmp_path / "games", home, clone_of=fork)
    renamed.git("remote", "set-url", "origin", "https://git.example.com/example/games")
    work_in(renamed)
    fork.git("pull", renamed.folder, "main")
    assert projects(daybook, home, "--git") == [1, 1, 2]


def test_a_named_repository_is_never_matched_by_name(daybook, home, repo):
    session = home.session(cwd="/home/dev/shop").prompt().edit("cart.py", "", "\n".join(code("cart")))
    repo.now = session.now
    repo.write("cart.py", code("cart"))
    sha = repo.commit("Add the cart")
    assert "git_repo_unmatched" in daybook.run("list", home, "--all", "--repo", repo.folder).stderr
    session.bash("git push", "To github.com:example/shop.git\n   1111111..2222222  main -> main")
    repo.git("remote", "add", "origin", "https://github.com/example/shop")
    assert ask(daybook, home, "--repo", repo.folder) == {session.id: [(sha, "lines", "merged")]}


def test_a_project_gets_its_repositorys_remote_without_the_token(daybook, home, repo):
    _, sha = work_in(repo)
    token = "-".join(["not", "for", "anyone"])
    repo.git("remote", "add", "origin", f"https://ann:{token}@github.com/example/shop.git")
    site = daybook.build(home, "--git")
    assert site.containing(f"https://github.com/example/shop/commit/{sha[:7]}")
    assert not site.containing(token) and token.encode() not in daybook.ledger.read_bytes()

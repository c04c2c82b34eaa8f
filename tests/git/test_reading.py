"""Reading a repository runs nothing and writes nothing, and a bad one never stops a build."""

import os
import shutil
import subprocess
import sys

import pytest

from daybook.git import program, repository
from daybook.git.repository import Repository
from tests.git.scratch import Repo, ask, code, needs_git, stored
from tests.support import files_under

pytestmark = needs_git
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs a shell script")


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def worked(repo, path="cart.py"):
    session = repo.session()
    repo.edit(session, path, code("cart"))
    return session, repo.commit("Add the cart")


@posix_only
def test_no_program_in_the_config_runs_and_no_file_changes(daybook, home, repo, tmp_path, monkeypatch):
    repo.write(".gitattributes", ["* filter=x diff=x"])
    session, _ = worked(repo, 'a "café".py')
    header, _, message = repo.git("cat-file", "commit", "HEAD").partition("\n\n")
    signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----"
    (tmp_path / "signed").write_text(f"{header}\n{signature}\n\n{message}\n")
    repo.git("update-ref", "HEAD", sha := repo.git("hash-object", "-w", "-t", "commit", tmp_path / "signed"))
    ran = tmp_path / "ran"
    trap = script(tmp_path / "trap", f"touch {ran}")
    for hook in ("post-index-change", "reference-transaction", "pre-auto-gc", "fsmonitor-watchman"):
        script(repo.folder / ".git/hooks" / hook, f"touch {ran}")
    programs = "core.fsmonitor core.pager pager.log core.sshCommand core.askPass credential.helper gpg.program"
    programs += " diff.external diff.x.command diff.x.textconv filter.x.clean filter.x.smudge filter.x.process"
    for key in programs.split():
        repo.git("config", key, trap)
    for key in ("log.showSignature", "diff.noprefix", "diff.x.cachetextconv", "diff.relative"):
        repo.git("config", key, "true")
    for key, value in (("color.ui", "always"), ("diff.orderFile", "none"), ("blame.ignoreRevsFile", "none")):
        repo.git("config", key, value)
    repo.write('a "café".py', ["an uncommitted line"])
    monkeypatch.setenv("GIT_TRACE", str(ran))
    monkeypatch.setenv("GIT_DIR", str(tmp_path))
    before = files_under(repo.folder)

    assert ask(daybook, home) == {session.id: [(sha, "lines", "merged")]}
    assert Repository(repo.folder).blame('a "café".py', 1) == (sha, 'a "café".py', code("cart")[0])
    assert not ran.exists() and files_under(repo.folder) == before
    repo.git("log", "-1")
    assert ran.exists()


@posix_only
def test_git_is_never_taken_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(script(tmp_path / "git", "").parent)
    monkeypatch.setenv("PATH", os.pathsep.join(["", "."]))
    assert program.find_git() == ""


@posix_only
@pytest.mark.parametrize(
    ("body", "warning"),
    [
        (None, "git_not_installed"),
        ("/bin/sleep 60 & wait", "git_timed_out"),
        ("echo 'fatal: detected dubious ownership' >&2; exit 128", "git_refused"),
        ("exit 1", "git_failed"),
    ],
)
def test_a_git_that_fails_is_a_warning(daybook, home, repo, tmp_path, monkeypatch, body, warning):
    worked(repo)
    if body:
        script(tmp_path / "bin/git", body)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(program, "TIME_LIMIT_SECONDS", 0.5)
    assert f"{warning}: shop " in daybook.build(home, "--git").result.stderr
    assert not stored(daybook)


@pytest.mark.parametrize(("gone", "warning"), [("", "git_folder_gone"), (".git", "git_no_repository")])
def test_an_absent_repository_is_mentioned_once(daybook, home, repo, tmp_path, gone, warning):
    worked(repo)
    (repo.folder / gone).rename(tmp_path / "elsewhere")
    assert warning in daybook.build(home, "--git").result.stderr
    assert warning not in daybook.build(home, "--git").result.stderr


@pytest.mark.parametrize("command", ["show", "export"])
def test_a_command_that_does_not_mention_a_gone_folder_leaves_that_to_the_build(daybook, home, tmp_path, command):
    session = home.session(cwd="/home/dev/shop")
    session.prompt().commit()
    words = {"show": [session.id], "export": ["--session", session.id, "-o", tmp_path / "one.html"]}[command]
    result = daybook.run(command, home, *words, "--git")
    assert result.exit_code == 0 and "git_folder_gone" not in result.stderr
    assert "git_folder_gone: shop" in daybook.build(home, "--git").result.stderr


def test_no_warning_names_a_project_that_is_filtered_out(daybook, home):
    home.session(cwd="/home/dev/secret").prompt().commit()
    home.session(cwd="/home/dev/shop").prompt().commit()
    said = daybook.build(home, "--git", "--project", "shop").result.stderr
    assert "git_folder_gone: shop" in said and "secret" not in said


@pytest.mark.parametrize(
    ("option", "warning"), [("--depth=1", "git_shallow_clone"), ("--filter=blob:none", "git_partial_clone")]
)
def test_an_incomplete_clone_is_not_completed(daybook, home, repo, tmp_path, option, warning):
    session = repo.session()
    repo.edit(session, "cart.py", code("cart"))
    repo.commit("Add the cart")
    session.bash("git push", "To github.com:example/shop.git\n   1111111..2222222  main -> main")
    repo.git("rm", "cart.py")
    repo.commit("Drop it")
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = Repo(tmp_path / "clone", home, clone_of=repo, options=[option])
    shutil.move(repo.folder, tmp_path / "origin")
    clone.git("remote", "set-url", "origin", (tmp_path / "origin").as_uri())
    shutil.move(clone.folder, repo.folder)
    before = files_under(repo.folder)
    assert warning in daybook.build(home, "--git").result.stderr
    assert files_under(repo.folder) == before
    found = stored(daybook)[session.id]
    assert not found.commits and not found.repositories


def test_with_no_default_branch_nothing_is_known_to_be_merged(daybook, home, repo):
    session, sha = worked(repo)
    repo.git("branch", "-m", "work")
    assert "git_no_default_branch" in daybook.build(home, "--git").result.stderr
    assert ask(daybook, home) == {session.id: [(sha, "lines", "unknown")]}


@pytest.mark.parametrize("lines", [["\0binary"], [f"{n}" for n in range(60_000)]], ids=["binary", "huge"])
def test_a_huge_or_binary_commit_is_still_found_by_the_log(daybook, home, repo, lines):
    session = repo.session()
    repo.write("data", lines)
    sha = repo.commit_in(session, "Add data")
    assert "git_huge_or_binary_commit" in daybook.build(home, "--git").result.stderr
    assert ask(daybook, home) == {session.id: [(sha, "log", "merged")]}


def test_a_repo_option_that_names_no_repository_is_an_error(daybook, home, tmp_path):
    home.session().prompt()
    assert "is not a git repository" in daybook.build(home, "--repo", tmp_path, code=2).result.stderr


def test_history_is_read_only_where_something_has_changed(daybook, home, repo, tmp_path, monkeypatch):
    other = Repo(tmp_path / "blog", home)
    worked(repo)
    worked(other)
    ask(daybook, home)
    read = []

    def run_git(folder, arguments, *rest, **options):
        read.extend([os.path.basename(folder)] * (arguments[0] == "log"))
        return program.run_git(folder, arguments, *rest, **options)

    monkeypatch.setattr(repository, "run_git", run_git)
    ask(daybook, home)
    assert not read
    other.commit("Nothing", "--allow-empty")
    ask(daybook, home)
    assert set(read) == {"blog"}


def test_without_git_none_of_it_is_imported(home, repo, tmp_path):
    worked(repo)
    words = ["build", "--all", "--source", home.write(), "--out", tmp_path / "site", "--ledger", tmp_path / "ledger"]
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "daybook", *words], capture_output=True, text=True)
    assert done.returncode == 0 and "daybook.pipeline.catalog" in done.stderr and "daybook.git" not in done.stderr

import os
import shutil
import subprocess

import pytest

from tests.logs import Home
from tests.support import DAY, Daybook, native

TAX = "".join(f"tax_rate_of_region_{number} = lookup({number})\n" for number in range(4))
TIP = "tip = round(total * 0.15, 2)\n"
URL = "https://github.com/example/shop/pull/7"


@pytest.fixture(autouse=True)
def outside_any_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def git(folder, *args, at="10:00"):
    names = {"NAME": "Sam", "EMAIL": "sam@example.com", "DATE": f"{DAY}T{at}:00Z"}
    env = {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in names.items()}
    done = subprocess.run(["git", *args], cwd=folder, env=os.environ | env, capture_output=True, text=True, check=True)
    return done.stdout.strip()


def commit(folder, text, subject, at):
    (folder / "cart.py").write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-m", subject, at=at)
    return git(folder, "rev-parse", "HEAD")


def opens(session, url=URL, title="Add tax"):
    return session.bash(f'gh pr create --title "{title}" --body x', url)


@pytest.fixture
def logs(home):
    author = home.session("author").title("Tax *rates*").prompt("Look around").reply().prompt("Add the tax\nin full")
    opens(author.create("cart.py", TAX).commit("Add tax", sha="abc1234"))
    home.session("tipper", at=f"{DAY}T12:00:00Z").title("Tips").prompt().edit("cart.py", "x", TIP).pr_link(7)
    home.session("idler").title("Other work").prompt().commit("Tidy", sha="def5678").pr_link(70)
    return home


@pytest.fixture
def shop(tmp_path, home):
    """A repository in which a session's commit was squashed into the default branch."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    folder = tmp_path / "shop"
    folder.mkdir()
    git(folder, "init", "-b", "main")
    git(folder, "remote", "add", "origin", "https://github.com/example/shop.git")
    commit(folder, "written_by_a_person = True\n", "Start", "08:00")
    git(folder, "switch", "-c", "tax")
    sha = commit(folder, f"written_by_a_person = True\n{TAX}", "Add tax", "09:01")
    git(folder, "switch", "main")
    commit(folder, f"written_by_a_person = True\n{TAX}", "Add tax (#7)", "11:00")
    author = home.session("author", cwd=str(folder), at=f"{DAY}T09:00:00Z", branch="tax").title("Tax").prompt("Add tax")
    opens(author.edit("cart.py", "x", TAX).commit("Add tax", sha=sha[:7]))
    other = home.session("other", cwd="/home/dev/blog").prompt().create("cart.py", TAX)
    opens(other, "https://github.com/example/blog/pull/7")
    return folder


def ids(daybook, source, *args):
    return [row["id"] for row in daybook.json("why", source, *args)]


@pytest.mark.parametrize(
    ("target", "sessions"),
    [
        ("abc1", ["author"]),
        ("ABC1234" + "0" * 33, ["author"]),
        ("abc1235", []),
        ("#7", ["author", "tipper"]),
        (f"{URL}/files#top", ["author", "tipper"]),
        ("example/shop#7", ["author", "tipper"]),
        ("https://github.com/example/blog/pull/7", []),
        ("cart.py", ["tipper", "author"]),
        ("art.py", []),
    ],
)
def test_the_logs_alone(daybook, logs, target, sessions):
    assert ids(daybook, logs, target) == sessions


def test_a_pull_request_is_markdown_with_its_text_escaped(daybook, logs):
    lines = daybook.run("why", logs, "#7").stdout.splitlines()
    assert lines[0] == "**example/shop#7: Add tax**"
    assert lines[4].startswith(r"- Tax \*rates\* (Claude Code · 17 May 2026 · $")
    assert lines[5:8] == ["  - Opened #7; made 1 commit.", "  - abc1234 Add tax", "  - Resume: `daybook resume author`"]


def test_a_line_has_its_turn_only_with_transcripts(daybook, logs, tmp_path):
    (tmp_path / "cart.py").write_text(TAX + TIP)
    assert ids(daybook, logs, "cart.py:5") == ["tipper"]
    (plain,) = daybook.json("why", logs, "cart.py:2")
    assert (plain["id"], plain["evidence"], plain["turn"]["prompt"]) == ("author", "lines", None)
    daybook.build(logs, "--transcripts")
    (row,) = daybook.json("why", logs, "cart.py:2", "--transcripts")
    assert row["turn"]["prompt"] == "Add the tax"
    page, anchor = row["turn"]["page"].split("#")
    assert page.endswith(native(f"site/sessions/author/{DAY}.html")) and anchor.endswith("-2")
    assert f'id="{anchor}"' in (daybook.out / f"sessions/author/{DAY}.html").read_text("utf-8")


def test_the_gate_the_range_and_the_filter_apply(daybook, logs, tmp_path):
    (tmp_path / "rules.toml").write_text('[redact]\nwords = ["tax"]')
    printed = daybook.run("why", logs, "#7", "--transcripts", "--config", "rules.toml").stdout
    assert "abc1234" in printed and "tax" not in printed.lower()
    assert ids(daybook, logs, "#7", "--exclude-project", "shop") == []
    assert ids(daybook, logs, "abc1234", "--until", "2026-05-16") == []


def test_a_session_with_a_detour_shows_nothing_of_it(daybook, tmp_path):
    home = Home(tmp_path / "claude")
    session = home.session("both").title("Secret plan").prompt("Secret prompt").create("cart.py", TAX)
    session.envelope["cwd"] = "/home/dev/private"
    session.prompt().create("cart.py", TIP).commit("Secret commit", sha="abc1234")
    (tmp_path / "cart.py").write_text(TAX + TIP)
    shown = ["--exclude-project", "private", "--transcripts"]
    assert [ids(daybook, home, one, *shown) for one in ("abc1234", "cart.py:5", "cart.py:1")] == [[], [], ["both"]]
    assert "Secret" not in daybook.run("why", home, "cart.py:1", *shown).stdout


def test_shared_cards_answer_too(daybook, logs, tmp_path):
    daybook.run("share", logs, "--all", "-o", tmp_path / "ada.daybook")
    lead = Daybook(tmp_path / "lead")
    assert ids(lead, tmp_path / "ada.daybook", "#7") == ["author", "tipper"]
    printed = lead.run("why", tmp_path / "ada.daybook", "abc1234").stdout
    assert "(ada · Claude Code" in printed and "Resume" not in printed


def test_a_repository_leads_through_a_squash_and_keeps_other_projects_out(daybook, home, shop, monkeypatch):
    squash = git(shop, "rev-parse", "HEAD")
    assert sorted(ids(daybook, home, "#7")) == ["author", "other"]
    for target in (squash, "#7", "cart.py", "cart.py:3"):
        assert ids(daybook, home, target, "--repo", shop) == ["author"], target
    assert ids(daybook, home, f"{shop}/cart.py:3") == ["author"]
    monkeypatch.chdir(shop)
    assert ids(daybook, home, "#7") == ids(daybook, home, squash[:8]) == ["author"]
    assert ids(daybook, home, "cart.py:1") == []
    assert daybook.json("why", home, "cart.py:3")[0]["reason"].startswith("Wrote this line")


def test_a_folder_that_is_gone_is_left_for_the_build_to_mention(daybook, home, shop):
    assert "git_folder_gone" not in daybook.run("why", home, "#7", "--repo", shop).stderr
    assert "git_folder_gone: blog" in daybook.build(home, "--git").result.stderr


def test_only_the_repositories_behind_the_answer_are_warned_of(daybook, home, shop, tmp_path):
    for name in ("wiki", "notes"):
        (folder := tmp_path / name).mkdir()
        git(folder, "init", "-b", "main")
        commit(folder, name, "Start", "08:00")
        commit(folder, f"{name}!", "Go on", "08:01")
        git(tmp_path, "clone", "--depth=1", folder.as_uri(), f"{name}-copy")
        home.session(name, cwd=f"{folder}-copy").prompt().create(f"{name}.md", TIP)

    def shallow(*args):
        lines = daybook.run("why", home, *args).stderr.splitlines()
        return sorted(line.split()[2] for line in lines if "git_shallow_clone" in line)

    assert shallow("#7", "--repo", shop) == []
    assert shallow(f"{tmp_path}/wiki-copy/wiki.md") == ["wiki-copy"]
    assert shallow("fedcba9", "--git") == ["notes-copy", "wiki-copy"]


def test_a_line_that_has_moved_since_head_is_still_that_line(daybook, home, shop, monkeypatch):
    monkeypatch.chdir(shop)
    (shop / "cart.py").write_text(f"{TAX}written_by_a_person = True\n")
    assert (ids(daybook, home, "cart.py:1"), ids(daybook, home, "cart.py:5")) == (["author"], [])


@pytest.mark.parametrize(
    ("target", "code", "message"),
    [(" ", 2, "give a"), ("cart.py:0", 2, "from 1"), ("cart.py:9", 1, "no line 9"), ("gone.py:1", 1, "cannot read")],
)
def test_a_wrong_target_is_explained(daybook, logs, tmp_path, target, code, message):
    (tmp_path / "cart.py").write_text(TAX)
    assert message in daybook.run("why", logs, target, code=code).stderr

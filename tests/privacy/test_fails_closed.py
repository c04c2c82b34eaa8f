"""Work passes a project filter only where its log establishes whose it is."""

import json
import os
import random

import pytest

from daybook.model.places import Location
from daybook.model.work import UNKNOWN_FOLDER
from daybook.pipeline.selection import Selection
from daybook.readers.shell.commands import parse
from daybook.readers.shell.git_commands import git_calls

FILTERS = [("--exclude-project", "globex"), ("--project", "shop")]
WORDS = "globex", "merger", "7654321"
OTHER = "/srv/globex"
PLAIN = [
    "P=/srv/globex; cd $P && GIT",
    'export R=/srv; P="$R/globex"; cd "${P}" && GIT',
    "git --git-dir=/srv/globex/.git --work-tree /srv/globex VERB",
    "GIT_DIR=/srv/globex/.git GIT",
    "export GIT_DIR=../globex/.git; GIT",
    "env -C /srv/globex GIT",
    "env --chdir=../globex GIT",
    "for d in /srv/globex; do git -C $d VERB; done",
    "pushd /srv/globex; pushd /srv/shop; popd; GIT",
    "cd /srv/globex; cd /srv/shop; cd -; GIT",
    "cd /srv/globex; (cd /srv/shop); GIT",
    "{ cd /srv/globex; }; GIT",
    "builtin cd $PWD/../globex && GIT",
    "sh -c 'cd /srv/globex && GIT'",
    'cd /srv/globex && cd "$(git rev-parse --show-toplevel)" && GIT',
]
UNKNOWN = [
    "cd $THERE && GIT",
    "P=/srv/shop; read P; cd $P; GIT",
    "P=/srv/shop; if true; then P=/srv/globex; fi; cd $P; GIT",
    "for d in /srv/shop /srv/globex; do git -C $d VERB; done",
    "cd /srv/globex; if false; then cd /srv/shop; fi; GIT",
    "cd /srv/globex || cd /srv/shop; GIT",
    "go() { cd /srv/globex; }; go; GIT",
    "save() { GIT; }; cd /srv/globex; save",
    "eval 'cd /srv/globex'; GIT",
    "cd $(git rev-parse --show-toplevel)/../globex && GIT",
    "git --work-tree=/srv/globex VERB",
    "ssh build GIT",
    "docker exec box GIT",
    "echo /srv/globex | xargs -I{} git -C {} VERB",
]
CLONED = [
    "git clone git@github.com:example/globex.git /tmp/c && cd /tmp/c && GIT",
    "cd /tmp && gh repo clone example/globex c -- --depth 1 && cd c && GIT",
    "git clone /srv/globex /tmp/c && git clone /tmp/c /tmp/d && cd /tmp/d && GIT",
    "git -C /srv/globex worktree add /tmp/c && cd /tmp/c && GIT",
    "cd /tmp/found && GIT",
]


def spelled(line, subject="Draft the merger"):
    return (
        line.replace("GIT_", "\0")
        .replace("GIT", "git VERB")
        .replace("\0", "GIT_")
        .replace("VERB", f'commit -m "{subject}"')
    )


def shop(home, name="s1"):
    session = home.session(name, cwd="/srv/shop").prompt().commit("Fix the cart", sha="1234567")
    session.bash("git push", "To github.com:example/shop.git\n   1111111..1234567  main -> main")
    return session


@pytest.mark.parametrize("line", PLAIN + UNKNOWN)
def test_a_folder_is_resolved_only_where_it_is_plain(line):
    (call,) = (call for call in git_calls(parse(spelled(line), "/srv/shop")) if call.may_commit)
    assert call.folder == (OTHER if line in PLAIN else UNKNOWN_FOLDER)


@pytest.mark.parametrize("flags", FILTERS)
@pytest.mark.parametrize("seed", range(int(os.environ.get("DAYBOOK_SEEDS", "2"))))
def test_no_output_holds_a_word_of_the_other_project(home, daybook, tmp_path, seed, flags):
    chance, lines = random.Random(seed), PLAIN + UNKNOWN + CLONED
    for number, line in enumerate(lines):
        around = chance.choice(["{}", "({})", "git status; {}", "{} 2>&1", "A=1\n{}\necho done", "{{ {}; }}"])
        output = f"[merger {number:02}7654321] Draft the merger {number}"
        session = shop(home, f"s{number}").title("The merger")
        session.bash(around.format(spelled(line, f"Draft the merger {number}")), output)
    url = "https://github.com/example/globex/pull/7"
    for number, line in enumerate(["gh pr create -R example/globex", "GH_REPO=$R gh pr create", "cd $P; gh pr create"]):
        shop(home, f"p{number}").bash(f"{line} -t 'The merger'", url)
    shop(home, "linked").pr_link(7, "example/globex").reply()
    shop(home, "merged").bash("gh pr merge 7 -R example/globex", "")

    everything = json.dumps(type(daybook)(tmp_path / "own").build(home).day())
    assert all(f'Draft the merger {number}"' in everything for number in range(len(lines)))
    whole, filtered = tmp_path / "whole.daybook", tmp_path / "filtered.daybook"
    daybook.run("share", home, "--all", "-o", whole)
    daybook.run("share", home, "--all", "-o", filtered, *flags)
    daybook.run("export", home, "--all", "--transcripts", "-o", tmp_path / "all.html", *flags)
    printed = filtered.read_text("utf-8") + (tmp_path / "all.html").read_text("utf-8")
    for name, *rest in ["digest"], ["standup"], ["totals"], ["search", "the"]:
        printed += daybook.run(name, home, *rest, "--all", *flags).stdout
    sites = [daybook.build(home, "--transcripts", *flags)]
    sites.append(type(daybook)(tmp_path / "lead").build(whole, *flags))
    sites.append(type(daybook)(tmp_path / "client").build(filtered))
    for word in WORDS:
        assert word not in printed
        assert [site.containing(word) for site in sites] == [[], [], []]
    assert all(site.containing("Fix the cart") for site in sites)


@pytest.mark.parametrize("line", ["cd $THERE && GIT", CLONED[0], CLONED[-1]])
def test_a_commit_that_may_be_another_projects_is_counted_but_not_linked(home, daybook, line):
    shop(home).bash(spelled(line), "[merger 7654321] Draft the merger")
    site = daybook.build(home)
    assert site.containing("Draft the merger")
    assert site.containing("shop/commit/1234567")
    assert site.containing("commit/7654321") == []


@pytest.mark.parametrize(
    "line",
    [
        "git worktree add /tmp/w && cd /tmp/w && GIT",
        "git clone https://github.com/example/shop /tmp/w && cd /tmp/w && GIT",
        "cd $(git rev-parse --show-toplevel) && GIT",
    ],
)
def test_the_projects_own_work_passes(home, daybook, line):
    shop(home).title("Taxes").bash(spelled(line, "Round tax"), "[tax 7654321] Round tax")
    site = daybook.build(home, "--project", "shop")
    assert site.containing("Round tax")
    assert site.day()["sessions"][0]["title"] == "Taxes"


@pytest.mark.parametrize("is_shown", [True, False])
def test_a_stricter_filter_keeps_a_page_that_cannot_be_made_again(home, daybook, monkeypatch, is_shown):
    session = shop(home).prompt("Round the tax")
    session.bash(spelled("cd /srv/shop/api && GIT"), "[main 7654321] Draft")
    home.session("s2", cwd="/srv/shop").prompt()
    flags = "--transcripts", "--project", "shop"
    pages = [page for page in daybook.build(home, *flags).containing("Round the tax") if str(page).endswith(".html")]
    session.delete().home.write()

    def passes(self, location: Location, passed):
        return not location.folder.endswith("api")

    monkeypatch.setattr(Selection, "_passes_filter", passes)
    if not is_shown:
        monkeypatch.setattr(Selection, "_locations_inside", lambda _, found, passed: found if len(found) == 1 else ())
    assert "would now withhold it" in daybook.build(home, *flags).result.stderr
    assert pages
    assert set(pages) <= set(daybook.build(home, *flags).containing("Round the tax"))


@pytest.mark.parametrize("flags", FILTERS)
def test_a_pull_request_sent_elsewhere_does_not_name_the_projects_remote(home, daybook, flags):
    session = home.session("s1", cwd="/srv/shop").prompt()
    session.bash("gh pr create -R example/globex", "https://github.com/example/globex/pull/7")
    assert daybook.build(home, *flags).containing("globex") == []

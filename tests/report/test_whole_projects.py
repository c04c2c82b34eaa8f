"""A project is a whole repository, and a pattern does what it looks like."""

import pytest

from daybook.model.places import Location
from daybook.report.outlines import Outline, OutlineDay
from daybook.report.projects.filtering import ProjectFilter
from daybook.report.projects.folders import normal
from daybook.report.projects.folding import Checkouts
from tests.report.test_repositories import projects, push

TREE = "/home/dev/.codex/worktrees"
SHOP, OTHER = "https://github.com/example/shop.git", "https://github.com/other/shop.git"


def names(daybook, source, *flags):
    return sorted(projects(daybook, source, *flags).values())


@pytest.mark.parametrize(
    ("origins", "expected"),
    [
        ({"/home/dev/shop": "", f"{TREE}/1a/shop": "", f"{TREE}/2b/shop/web": ""}, ["shop"] * 3),
        ({f"{TREE}/1a/shop": "", f"{TREE}/2b/shop": ""}, ["shop"] * 2),
        ({f"{TREE}/1a/shop": SHOP, f"{TREE}/2b/shop": OTHER}, ["1a/shop", "2b/shop"]),
        (
            {"/home/dev/a/shop": SHOP, "/home/dev/b/shop": OTHER, f"{TREE}/1a/shop": OTHER},
            ["a/shop", "b/shop", "b/shop"],
        ),
        (
            {"/home/dev/conductor/workspaces/shop/oslo": "", "/home/dev/conductor/workspaces/shop/rome": ""},
            ["shop"] * 2,
        ),
        ({"/srv/shop": "/srv/shop.git", "/srv/store": "/srv/shop.git"}, ["shop"] * 2),
        ({f"/home/dev/Documents/Codex/2026-05-17/{name}": "" for name in "ab"}, ["no project"] * 2),
        ({"C:\\code\\shop": "", "\\\\?\\C:\\code\\shop": ""}, ["shop"] * 2),
    ],
)
def test_folders_of_one_repository_fold_and_others_do_not(codex, daybook, origins, expected):
    for minute, (cwd, origin) in enumerate(origins.items()):
        git = {"branch": "main", "repository_url": origin}
        codex.thread(cwd=cwd, git=git, at=f"2026-05-17T09:0{minute}:00Z").prompt().reply()
    assert names(daybook, codex) == expected


def test_a_long_path_to_a_server_loses_its_prefix():
    assert normal("\\\\?\\UNC\\files\\shop") == "//files/shop"


def test_a_worktree_that_may_be_an_excluded_repositorys_is_kept_out(codex, daybook):
    for cwd in ("/home/dev/a/shop", "/home/dev/b/shop", f"{TREE}/1a/shop"):
        codex.thread(cwd=cwd).prompt().reply()
    assert names(daybook, codex, "--exclude-project", "~/a/shop") == ["shop"]


def test_folders_that_link_one_pull_request_stay_apart(home, daybook):
    for name in ("notes", "tasks"):
        home.session(cwd=f"/srv/{name}").prompt().pr_link(7).reply()
    assert names(daybook, home) == ["notes", "tasks"]


@pytest.mark.parametrize(
    ("flags", "ids", "note"),
    [
        (["--exclude-project", "[old] till"], "abcd", ""),
        (["--project", "work/api"], "c", ""),
        (["--exclude-project", "work/api"], "abde", ""),
        (["--exclude-project", "shpo"], "abcde", "'shpo' matches no project. Nearest: shop."),
        (["--project", "api"], "cd", "'api' matches 2 projects: play/api, work/api."),
        (["--project", "shop"], "a", "leaves out these clones; name them to add them: /srv/store."),
        (["--exclude-project", "shop"], "cde", "other clones too: /srv/store."),
    ],
)
def test_a_pattern_does_what_it_looks_like_or_stderr_says_so(home, daybook, flags, ids, note):
    for name, folder in zip("abcde", ("shop", "store", "work/api", "play/api", "[old] till"), strict=True):
        session = home.session(name, cwd=f"/srv/{folder}").prompt().reply()
        if name in "ab":
            push(session, SHOP)
    assert "".join(sorted(projects(daybook, home, *flags))) == ids
    result = daybook.run("digest", home, "--all", "--strict", *flags)
    assert (note in result.stderr and note not in result.stdout) if note else "match" not in result.stderr


def test_folders_known_to_be_clones_can_be_asked_for_together():
    places = [Location(folder, folder) for folder in ("/srv/shop", "/srv/store", "/srv/till")]
    day = OutlineDay("2026-05-17", "/srv/shop", 0, 0, 1, 1, "", locations=tuple(places))
    checkouts = Checkouts([Outline("a", "", "", "", None, [day], [])], [("/srv/shop", "/srv/store")])
    assert list(map(ProjectFilter(checkouts, ["shop"], [], with_clones=True).passes, places)) == [True, True, False]


def test_a_shared_file_keeps_its_sharers_projects_whole(codex, home, daybook, tmp_path):
    for cwd in ("/home/dev/shop", "/home/dev/store"):
        codex.thread(cwd=cwd, git={"branch": "main", "repository_url": "/srv/shop.git"}).prompt().reply()
    daybook.run("share", codex, "--all", "-o", tmp_path / "ada.daybook")
    daybook.ledger = tmp_path / "lead.sqlite"
    assert len(set(found := names(daybook, tmp_path / "ada.daybook"))) == 1
    assert len(found) == 2


def test_a_fork_does_not_show_an_excluded_parents_title(home, daybook):
    parent = home.session("a", cwd="/srv/globex").title("Plan the merger").prompt().reply()
    parent.fork("b", title="Plan the merger (fork)").set(cwd="/srv/shop").prompt().commit("Fix the cart")
    site = daybook.build(home, "--exclude-project", "globex")
    assert site.containing("Fix the cart")
    assert site.containing("merger") == []


def test_a_filtered_report_names_no_log_of_unknown_project(home, daybook):
    home.session(cwd="/srv/shop").prompt().reply()
    home.file("projects/-srv-globex/agent-merger.jsonl.gz", "x")
    assert daybook.build(home).containing("agent-merger")
    assert daybook.build(home, "--project", "shop").containing("agent-merger") == []


def test_a_project_with_neither_cost_nor_work_has_no_row(home, daybook):
    home.session(cwd="/srv/shop").prompt().reply().prompt(cwd="/srv/lobby")
    assert "lobby" not in daybook.run("totals", home, "--all", "--by", "project").stdout
    assert "lobby" not in daybook.build(home).text("index.html")

"""Which project a session belongs to, what it is called, and which filters match it."""

import pytest

from daybook.report.projects.folders import NO_PROJECT, project_folder
from daybook.report.projects.names import project_names


@pytest.mark.parametrize(
    ("started_in", "cwd", "folder"),
    [
        ("/srv/shop", "/srv/shop/web/src", "/srv/shop"),
        ("/srv/shop", "/srv/shop-two", "/srv/shop-two"),
        ("/srv/shop/.claude/worktrees/fix", "/srv/shop/.claude/worktrees/fix/web", "/srv/shop"),
        ("/home/dev", "/home/dev/shop", "/home/dev/shop"),
        ("/Users/dev/", "/Users/dev/shop", "/Users/dev/shop"),
        ("/root", "/root/shop", "/root/shop"),
        ("/", "/srv/shop", "/srv/shop"),
        ("C:\\", "C:\\shop", "C:/shop"),
        ("C:\\Users\\dev", "C:\\Users\\dev\\shop", "C:/Users/dev/shop"),
        ("c:\\shop", "C:\\shop\\web", "C:/shop"),
        ("C:\\shop", "C:\\shop\\.claude\\worktrees\\fix", "C:/shop"),
    ],
)
def test_worktrees_and_subfolders_fold_but_not_into_a_home_or_root(started_in, cwd, folder):
    assert project_folder(cwd, started_in) == folder


@pytest.mark.parametrize(
    "names",
    [
        {"/srv/a/api": "a/api", "/srv/b/api": "b/api", "/srv/b/web": "web"},
        {"/x/src/api": "x/src/api", "/y/src/api": "y/src/api", "/y/api": "y/api"},
        {"/home/dev": "~", "C:/Users/dev": "~"},
        {"/home/dev/shop": "~/shop", "/srv/shop": "srv/shop"},
        {"/home/ann/shop": "shop", "/Users/bo/shop": "shop"},
        {"/shop": "/shop", "/srv/shop": "srv/shop"},
        {"/": "/"},
        {"": NO_PROJECT},
    ],
)
def test_a_name_is_lengthened_only_to_tell_projects_apart(names):
    assert project_names(dict.fromkeys(names, ""), {}) == names


def test_project_and_branch_are_the_main_threads_most_frequent(home, daybook):
    s = home.session(cwd="/srv/first", branch="old").prompt()
    s.set(cwd="/srv/most", gitBranch="new").prompt()
    agent = s.spawn().set(cwd="/srv/agent", gitBranch="side").read("a").read("b").read("c")
    agent.finish().prompt(cwd="/srv/last", gitBranch="last")
    (card,) = daybook.build(home, "--format", "json").day()["sessions"]
    assert (card["project"], card["meta"]["git_branch"]) == ("most", "new")


@pytest.fixture
def three_projects(home):
    home.session("a", cwd="/home/dev/work/api").prompt()
    home.session("b", cwd="/home/dev/play/api").prompt()
    home.session("c", cwd="C:\\code\\shop").worktree("fix").prompt()
    return home


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        (["--project", "api"], "ab"),
        (["--project", "sh*", "--project", "/home/dev/play/api/"], "bc"),
        (["--project", "~/work/*"], "a"),
        (["--project", "C:\\code\\*"], "c"),
        (["--exclude-project", "api"], "c"),
        (["--project", "api", "--exclude-project", "*/play/*"], "a"),
        (["--project", "work/api"], "a"),  # the display name
        (["--project", "fix"], ""),
    ],
)
def test_filters_match_a_folders_basename_or_path(three_projects, daybook, flags, ids):
    assert "".join(found["id"] for found in daybook.json("list", three_projects, "--all", *flags)) == ids


def test_an_excluded_project_leaves_no_trace_not_even_in_anothers_name(three_projects, daybook):
    site = daybook.build(three_projects, "--exclude-project", "*/play/*", "--exclude-project", "shop")
    assert [card["project"] for card in site.day()["sessions"]] == ["api"]
    assert site.containing("play/api") == site.containing("shop") == []


def test_a_session_that_moves_is_filtered_day_by_day(home, daybook):
    home.session("s1").prompt().wait(days=1).set(cwd="/srv/merger").prompt().commit("Draft the offer")
    site = daybook.build(home, "--exclude-project", "merger")
    assert site.session("s1")["days"] == ["2026-05-17"]
    assert site.containing("Draft the offer") == site.containing("merger") == []

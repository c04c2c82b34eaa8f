"""The project filter is a boundary inside a session too."""

import pytest

FILTERS = [("--exclude-project", "globex"), ("--project", "shop")]


def by_cwd(session):
    session.set(cwd="/srv/globex/api", gitBranch="merger").prompt("About the merger").reply("A merger", output=500)
    session.commit("Draft the merger").edit("merger.py").set(cwd="/srv/shop", gitBranch="main")


def by_commit(session):
    session.bash("cd /srv/globex && git commit -m 'Draft the merger'", "[merger 7654321] Draft the merger")


def by_edit(session):
    session.edit("/srv/globex/api/merger.py")


def by_pull_request(session):
    session.bash("cd /srv/globex && gh pr create --fill", "https://github.com/example/globex/pull/7")
    session.pr_link(7, "example/globex")


def by_push_to_a_pull_request(session):
    session.bash("cd /srv/globex && git push", "To github.com:example/globex.git\n   1111111..2222222  main -> main")
    session.pr_link(7, "example/globex")


def by_link_that_is_repeated(session):
    session.set(cwd="/srv/globex").reply().pr_link(7, "example/globex").reply()
    session.set(cwd="/srv/shop").wait(minutes=90).reply(output=1).pr_link(7, "example/globex").reply(output=1)


BY_PULLS = [by_pull_request, by_push_to_a_pull_request, by_link_that_is_repeated]


def by_agent(session):
    session.spawn(description="Study the merger").set(cwd="/srv/globex").reply("A merger", output=500).finish()


def on_another_day(session):
    by_cwd(session.wait(days=1))


def detouring(home, detour):
    session = home.session("s1", cwd="/srv/shop").title("The merger").prompt("Plan the merger").reply(output=7)
    session.task_create("Sign the merger").commit("Fix the cart", sha="1234567").edit("cart.py")
    detour(session)
    return session


@pytest.mark.parametrize("flags", FILTERS)
@pytest.mark.parametrize("detour", [by_cwd, by_commit, by_edit, by_agent, on_another_day, *BY_PULLS])
def test_nothing_of_a_detour_reaches_any_output(home, daybook, tmp_path, flags, detour):
    detouring(home, detour).fork("s2", title="The merger, again").prompt()
    site = daybook.build(home, "--transcripts", *flags)
    commands = ["digest"], ["standup"], ["list"], ["list", "--json"], ["show", "s1"], ["chain", "s2"]
    printed = "".join(daybook.run(name, home, *rest, "--all", *flags).output for name, *rest in commands)
    daybook.run("export", home, "--all", "--transcripts", "-o", tmp_path / "all.html", *flags)
    printed += (tmp_path / "all.html").read_text("utf-8")
    for word in ("globex", "merger", "7654321"):
        assert site.containing(word) == []
        assert word not in printed
    assert site.day()["totals"]["tokens"]["output"] < 500
    assert "Fix the cart" in site.text("sessions/s1.html")
    assert "cart.py" in site.text("sessions/s1.html")
    assert "outside this report" in site.text("sessions/s1.html")
    assert "This report is filtered" in site.text("index.html")


@pytest.mark.parametrize("flags", FILTERS)
def test_a_card_is_narrowed_when_its_logs_and_ledger_are_gone(home, daybook, flags):
    session = detouring(home, by_cwd)
    expected = daybook.build(home, *flags).day()["totals"]
    daybook.build(home)
    session.delete().home.write()
    daybook.ledger.unlink()
    site = daybook.build(home, *flags)
    assert site.day()["totals"] == expected
    assert site.containing("globex") == site.containing("merger") == []


def test_an_exclusion_covers_the_folders_below(home, daybook):
    home.session("a", cwd="/srv/globex/api").prompt()
    home.session("b", cwd="/home/dev/shop").prompt()
    home.session("c", cwd="/home/dev").prompt()
    listed = daybook.json("list", home, "--all", "--exclude-project", "globex", "--exclude-project", "/home/dev")
    assert [found["id"] for found in listed] == ["b"]


@pytest.mark.parametrize("folder", ["/tmp/try", "/private/var/folders/x/T", "/home/dev/.claude/skills"])
def test_a_temporary_folder_or_the_agents_home_is_no_detour(home, daybook, folder):
    session = home.session("s1", cwd="/srv/shop").title("Mend the cart").prompt().edit(f"{folder}/note.md")
    session.set(cwd=folder).reply(output=500)
    (card,) = daybook.build(home, "--project", "shop").day()["sessions"]
    assert card["title"] == "Mend the cart"
    assert card["tokens"]["output"] >= 500


def test_a_transcript_that_cannot_be_made_again_is_not_given_up_to_a_filter(home, daybook):
    session = detouring(home, by_cwd)
    daybook.build(home, "--transcripts")
    session.delete().home.write()
    refused = daybook.build(home, "--transcripts", "--project", "shop", code=1)
    assert "cannot be made again" in refused.result.stderr


def test_a_build_says_when_worktrees_widen_a_site(home, daybook):
    home.session("a", cwd="/srv/shop").prompt()
    assert "worktrees" not in daybook.build(home, "--project", "shop").result.stderr
    home.session("b", cwd="/srv/shop-worktrees/1").wait(days=-1).prompt()
    assert "worktrees go with it" in daybook.build(home, "--project", "shop").result.stderr


@pytest.mark.parametrize("flags", FILTERS)
def test_a_fork_does_not_carry_on_a_link_from_its_parents_detour(home, daybook, tmp_path, flags):
    fork = detouring(home, by_pull_request).fork("s2").prompt().pr_link(7, "example/globex").reply()
    fork.pr_link(8, "example/shop").reply()
    for _ in range(2):
        fork.bash("git push", "To github.com:example/shop.git\n   1111111..2222222  main -> main")
    site = daybook.build(home, *flags)
    daybook.run("share", home, "--all", "-o", tmp_path / "ada.daybook", *flags)
    assert site.containing("globex") == []
    assert "globex" not in (tmp_path / "ada.daybook").read_text("utf-8")
    assert site.containing("example/shop/pull/8")


@pytest.mark.parametrize("flags", FILTERS)
def test_a_link_that_a_fork_carries_on_does_not_name_its_projects_remote(home, daybook, tmp_path, flags):
    detouring(home, by_pull_request).fork("s2").prompt().pr_link(7, "example/globex").reply()
    daybook.run("share", home, "--all", "-o", tmp_path / "ada.daybook", *flags)
    assert daybook.build(home, *flags).containing("globex") == []
    assert "globex" not in (tmp_path / "ada.daybook").read_text("utf-8")

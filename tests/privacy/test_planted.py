"""Every planted secret, in every field that reaches output, at every level and from every command."""

import html
import re

import pytest

from tests.logs import Home
from tests.logs.codex import LAYOUTS, CodexHome
from tests.planted import BY_RULE, SECRETS
from tests.support import DAY, Daybook

LEVELS = {
    "default": (),
    "recaps": ("--recaps",),
    "prompts": ("--include-prompts",),
    "transcripts": ("--transcripts", "--images"),
}
TOKEN = next(planted for planted in BY_RULE if planted.name == "github-token")
WHOLE_TOKEN = f"ghp_{TOKEN.secret}"


def plant(session, text):
    """In each field that holds free text."""
    session.title(text).prompt(text).think(text).reply(text).bash(text, text)
    session.edit("a.py", "old", text).tool("mcp__vault__put", {"item": {"notes": [text]}}, text, error=True)
    session.task_create(text, text).task_update(len(session.tasks), "completed", owner=text)
    session.deny("Bash", {"command": text, "description": text})
    session.spawn(text, text).todo_write({text: "completed"}).finish(text)
    session.queued(text).command("review", text, output=text).shell(text, text).compact(text).api_error(text)
    session.refusal(explanation=text).create("b.py", text).tool("ExitPlanMode", {"plan": text})
    question = {"question": text, "options": [{"label": text}]}
    session.tool("AskUserQuestion", {"questions": [question]}, data={"answers": {text: text}})
    session.edited_approval("Bash", {"command": "ls"}, {"command": text}).tool("Other", {text: 1})
    session.system("away_summary", content=text).tool("ExitPlanMode", {"plan": f"# {text}"})
    agent = session.spawn("In the background", background=True)
    session.prompt("Meanwhile")
    agent.finish(text)


def plant_names(home, token):
    """In each field that holds a name or an id, which a bare token could stand in."""
    session = home.session(token, cwd=f"/srv/{token}", branch=token, version=token, model=token, slug="names")
    session.permission_mode(token).mode(token).prompt().edit(f"{token}.py").commit(branch=token).refusal(token)
    session.pr_link(1, f"example/{token}").call(token, id=token).denial(token)
    session.spawn(id=f"{token}a", type=token, model=token).finish()
    session.workflow(token, [token], id=f"wf_{token}").agent(token, token).finish().finish()
    home.task_file(token, 1, blocked_by=[token], owner=token)
    session.fork("fork").prompt().reply()
    for _ in range(40):
        session.raw(b"not json\n")  # the warning names the file


def plant_outcomes(home, text, token):
    """In each source of a headline, and in what is open. Each session has one, since only the best is shown."""
    home.session("by-plan").prompt().tool("ExitPlanMode", {"plan": f"# {text}"})
    home.session("by-handoff").prompt(f"Implement the following plan:\n\n# {text}").reply()
    home.session("by-commit").prompt().commit(text).system("away_summary", content=text)
    home.session("by-task").prompt().task_create(text).task_update(1, "in_progress")
    home.session("by-agent").prompt().spawn(text).fail()
    home.session("by-file").prompt().edit(f"{token}.py")
    home.session("by-branch", branch=token).prompt().reply()
    used = home.session("by-tool").prompt().tool(token, {}, "no", error=True).tool(f"mcp__{token}__get", {})
    used.tool("Skill", {"skill": token}).command(token).deny(token, kind="permission-rule")


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("planted"))
    everything = home.session("everything")
    plant(everything, TOKEN.text)
    # Every field goes through one gate, so the shapes share fields, as many at a time as a field shows.
    for start in range(0, len(SECRETS), 20):
        batch = SECRETS[start : start + 20]
        plant(everything, "\n\n".join(planted.text for planted in batch))
        home.session(f"titled{start}").prompt().ai_title("\n\n".join(planted.text for planted in batch)).reply()
    for planted in SECRETS:  # of these fields only one line shows
        everything.commit(planted.text if "\n" not in planted.text else "Several lines")
        everything.call("Agent", {"prompt": planted.text})
    home.session("untitled").prompt(TOKEN.text).reply()
    everything.task_files().fork("child").prompt(TOKEN.text).reply()
    plant_names(home, WHOLE_TOKEN)
    plant_outcomes(home, TOKEN.text, WHOLE_TOKEN)
    return home.write()


def outputs(daybook, logs, flags):
    site = daybook.build(logs, *flags)
    found = {f"{name} (name)": name for name in site.files()}
    found |= {name: data.decode() for name, data in site.files().items()}
    found["build"] = site.result.output
    export = daybook.folder / "export.html"
    commands = [("digest", "--all"), ("export", "--all", "-o", export), ("list", "--all", "--show-chain")]
    commands += [("list", "--all", "--json"), ("replay", "everything"), ("replay", WHOLE_TOKEN + "a")]
    commands += [("show", "everything", "--json"), ("tasks", "everything"), ("chain", "child")]
    commands += [(name, WHOLE_TOKEN, *form) for name in ("show", "chain", "tasks") for form in ((), ("--json",))]
    commands += [("standup", "--all"), *(("show", f"by-{name}") for name in ("commit", "task", "agent", "tool"))]
    for command, *args in [*commands, ("replay", WHOLE_TOKEN)]:
        found[f"{command} {args}"] = daybook.run(command, logs, *args, *flags).output
    return found | {"export": export.read_text("utf-8")}


def leaks(text):
    """Ten characters in a row are enough, so that a secret cut short is found too."""
    readable = html.unescape(re.sub(r"<[^<>]*>", "", text)).replace("\\", "")
    words = " ".join(set(f"{text} {readable}".split()))
    return [planted.name for planted in SECRETS if planted.secret[:10] in words or planted.secret[-10:] in words]


@pytest.mark.parametrize("level", LEVELS)
def test_no_planted_secret_comes_out(daybook, logs, level):
    found = outputs(daybook, logs, LEVELS[level])
    everything = "\n".join(found.values())

    assert everything.count("[redacted:") > len(SECRETS)
    assert not leaks(everything), {name: leaks(text) for name, text in found.items() if leaks(text)}


def plant_codex(thread, text):
    """In each field of a rollout that holds free text."""
    thread.title(text).prompt(text).think(text).run(text, text).patch("a.py", "old", text).patch("b.py", "", text)
    thread.plan({text: "completed"}).deny(text).tool("exec", text, text).tool("mcp__vault__put", {text: [text]}, text)
    thread.tool("write_stdin", {"chars": text}).tool("update_plan", {"explanation": text, "plan": [{"step": text}]})
    thread.tool("request_user_input", {"questions": [{"question": text, "options": [{"label": text}]}]}, text)
    thread.item("web_search_call", action={"query": text}).completed("Plan", text=f"# {text}").reply(text)
    thread.event("entered_review_mode", user_facing_hint=text).event("exited_review_mode").event("error", message=text)
    if thread.layout != "bare":
        thread.spawn(text).finish(text)


@pytest.fixture(scope="module")
def rollouts(tmp_path_factory):
    codex, token = CodexHome(tmp_path_factory.mktemp("rollouts")), WHOLE_TOKEN
    everything = codex.thread()
    for start in range(0, len(SECRETS), 20):
        plant_codex(everything, "\n\n".join(planted.text for planted in SECRETS[start : start + 20]))
    for layout in LAYOUTS:
        plant_codex(codex.thread(layout=layout), TOKEN.text)
    git = {"branch": token, "repository_url": f"https://dev:{token}@example.com/dev/shop.git"}
    named = codex.thread(cwd=f"/srv/{token}", model=token, cli_version=token, git=git).mode(token, token).prompt()
    named.patch(f"{token}.py").commit(TOKEN.text, branch=token).tool(token, {}, "rejected by user")
    named.context(f"<skill><name>{token}</name></skill>").spawn(role=token, name=token).finish()
    codex.write()
    return codex


@pytest.mark.parametrize("level", LEVELS)
def test_no_secret_planted_in_a_rollout_comes_out(daybook, rollouts, level):
    flags, export = LEVELS[level], daybook.folder / "export.html"
    site = daybook.build(rollouts.root, *flags)
    found = {name: f"{name} {data.decode()}" for name, data in site.files().items()} | {"build": site.result.output}
    commands = [("digest", "--all"), ("standup", "--all"), ("list", "--all"), ("export", "--all", "-o", export)]
    for thread in (rollouts.threads[0], rollouts.threads[-2]):
        commands += [(name, thread.id) for name in ("replay", "show", "tasks", "chain")]
    for command, *args in commands:
        found[f"{command} {args}"] = daybook.run(command, rollouts.root, *args, *flags).output
    everything = "\n".join((found | {"export": export.read_text("utf-8")}).values())

    assert "[redacted:github-token]" in everything
    assert not leaks(everything), {name: leaks(text) for name, text in found.items() if leaks(text)}


def test_without_redaction_every_secret_in_a_rollout_is_found(daybook, rollouts):
    printed = daybook.run("replay", rollouts.root, rollouts.threads[0].id, "--transcripts", "--no-redact").stdout

    assert leaks(printed) == [planted.name for planted in SECRETS]


def test_headlines_and_outcomes_hold_a_marker_where_the_secret_was(daybook, home):
    plant_outcomes(home, TOKEN.text, WHOLE_TOKEN)

    site = daybook.build(home, "--recaps", "--format", "json")

    marker, sessions = "[redacted:github-token]", {one["ref"]: one for one in site.day()["sessions"]}
    assert [name for name, one in sessions.items() if marker not in one["headline"]] == [
        "by-tool"
    ]  # Tools head nothing.
    assert marker in sessions["by-commit"]["recap"]
    assert all(marker in sessions[name]["open"][0]["names"][0] for name in ("by-task", "by-agent"))
    used = sessions["by-tool"]
    for named in (used["friction"]["failing_tools"], used["skills"], used["slash_commands"], used["mcp_servers"]):
        assert marker in named


def test_without_redaction_the_same_search_finds_every_secret(tmp_path, logs):
    printed = Daybook(tmp_path).run("replay", logs, "everything", "--transcripts", "--no-redact").stdout

    assert leaks(printed) == [planted.name for planted in SECRETS]


def test_a_secret_is_redacted_before_the_text_around_it_is_cut(daybook, home):
    for before in (90, 110, 390, 2990, 3990):
        text = f"{'x' * before} {WHOLE_TOKEN} {'y ' * 3000}"
        session = home.session().prompt(text).bash(text, text).edit("a.py", "old", text).task_create(text, text)
        session.spawn(text, text).finish()

    site = daybook.build(home, "--transcripts")

    assert site.containing("x" * 80)
    assert not site.containing("ghp_")


# A status is shown up to 40 characters. Cut there first, this one would keep too little of its token to be recognised.
LONG_STATUS = f"stopped while it was still using {WHOLE_TOKEN} and then some more words"


def end_agent(session):
    session.spawn().reply().answer("Finished.", {"status": LONG_STATUS})


def end_background_agent(session):
    session.spawn(id="a1", background=True).finish(status=LONG_STATUS)


def end_workflow(session):
    session.workflow("review", ["Map"]).agent("Read", "Map").finish().finish(status=LONG_STATUS)


@pytest.mark.parametrize("end", [end_agent, end_background_agent, end_workflow])
def test_a_secret_in_a_status_is_redacted_before_the_status_is_cut(daybook, home, end):
    end(home.session("s1").prompt())

    site = daybook.build(home, "--transcripts")
    replay = daybook.run("replay", home, "s1").stdout

    assert not site.containing("ghp_")
    assert "ghp_" not in replay
    whole = "stopped while it was still using [redacted:github-token] and then some more words"
    assert whole in site.text("data/sessions/s1.json")
    assert whole in replay
    for page in ("sessions/s1.html", f"days/{DAY}.md", f"sessions/s1/{DAY}.html"):
        assert "stopped while it was still using [redac…" in site.text(page).replace("\\", "")
        assert "more words" not in site.text(page)

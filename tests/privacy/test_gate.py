import json

import pytest

from daybook.model.agents import Agent
from daybook.model.events import ReplayEvent
from daybook.model.reports import Session
from daybook.model.tasks import Task
from daybook.model.text import require_gated
from daybook.privacy.gate import Gate, Privacy
from tests.planted import noise, pem_lines
from tests.support import DAY

PASSWORD = noise("gate", 12) + "7x4"
TOKEN = "ghp_" + noise("gate", 36)


def gated_input(arguments):
    event = ReplayEvent("tool.call", None, "s", "call", "s", {"name": "Tool", "input": arguments})
    safe, count = Gate(Privacy(transcripts=True)).event(event)
    return safe.payload["input"], count


def test_a_report_that_was_stored_as_lists_is_gated_like_any_other():
    raw = Session("s", [DAY], 1, 2, stored_title=f"Rotate {TOKEN}", prompt="Do it", agents=[Agent("a1", "main")])
    stored = json.loads(json.dumps([raw]))
    (safe,), count = Gate(Privacy()).stored(Session, stored)
    assert (safe.stored_title, safe.prompt, count) == ("Rotate [redacted:github-token]", "", 1)
    assert (safe.agents[0].id, safe.figures.spend.tokens.total) == ("a1", 0)
    require_gated(safe)


def configured(daybook, text):
    path = daybook.folder / "config.toml"
    path.write_text(text, "utf-8")
    return "--config", path


@pytest.mark.parametrize(
    "arguments",
    [
        {"db": {"password": PASSWORD}},
        {"db": {"pass\u200bword": PASSWORD}},
        {"env": [{"name": "API_TOKEN", "value": PASSWORD}]},
        {"headers": {"Authorization": f"Basic {PASSWORD}"}},
        {"passwords": [PASSWORD]},
        {"args": ["deploy", "--password", PASSWORD]},
        {"args": ["mysql", "-u", "root", f"-p{PASSWORD}"]},
        {"args": ["curl", "-u", f"admin:{PASSWORD}", "https://example.com"]},
        {"args": ["curl", "-H", f"Authorization: Basic {PASSWORD}"]},
    ],
)
def test_a_secret_in_a_nested_input_is_known_by_what_stands_beside_it(arguments):
    safe, count = gated_input(arguments)

    assert PASSWORD not in json.dumps(safe)
    assert count == 1


def test_a_private_key_given_as_a_list_of_lines_is_redacted():
    lines = pem_lines("list")

    safe, _ = gated_input({"source": ["key = '''\n", *(f"{line}\n" for line in lines), "'''"]})

    assert not [line for line in lines[1:-1] if line in json.dumps(safe)]


def test_a_password_that_is_a_number_is_redacted_and_other_numbers_stay():
    safe, count = gated_input({"password": 48213907, "max_tokens": 4096, "limit": 48213907})

    assert (safe, count) == ({"password": "[redacted:password]", "max_tokens": 4096, "limit": 48213907}, 1)


def test_a_list_with_no_secret_keeps_its_items():
    arguments = {"args": ["git", "commit", "-m", "Two words\n"]}

    assert gated_input(arguments) == (arguments, 0)


def test_keys_that_become_the_same_marker_keep_their_values():
    safe, count = gated_input({"ada@example.com": "owner", "bo@example.com": "reader"})

    assert (list(safe.values()), count) == (["owner", "reader"], 2)


def test_input_nested_too_deep_is_left_out():
    arguments = {"note": TOKEN}
    for _ in range(200):
        arguments = {"in": arguments}

    assert json.dumps(gated_input(arguments)[0], ensure_ascii=False).endswith('"…"' + "}" * 41)


def test_ids_that_cannot_be_shown_stay_distinct_and_still_match():
    gate = Gate(Privacy(words=("heron",)))

    first, second = gate.report([Task("heron-1", "A", blocks=["heron-2"]), Task("heron-2", "B")])[0]

    assert "heron" not in first.id + second.id
    assert first.id != second.id == first.blocks[0]


def test_a_users_pattern_does_not_garble_dates_and_statuses():
    raw = Session("S", ["2026-05-17"], 1, 2, "Fix 12", agents=[Agent("A", status="completed")])

    safe, count = Gate(Privacy(patterns=(r"\d+", "comp"))).report(raw)

    assert (safe.days, safe.agents[0].status, count) == (("2026-05-17",), "completed", 1)
    assert safe.title == "Fix [redacted:custom]"


def test_a_prompt_line_passes_only_on_request():
    raw = Session("abcdef1234", [], 1, 2, prompt="Why?")

    assert Gate(Privacy()).report(raw)[0].title == "claude-code session abcdef12"
    assert Gate(Privacy(prompts=True)).report(raw)[0].title == "Why?"


def test_a_tool_name_that_equals_a_prompt_is_shown_when_the_prompt_is_not():
    safe, _ = Gate(Privacy()).report(Session("S", [], 1, 2, prompt="Read", tools=[("Read", 1)]))

    assert (safe.prompt, safe.tools) == ("", (("Read", 1),))


@pytest.mark.parametrize(
    ("raw", "safe"),
    [
        (TOKEN.replace("_", "\\_"), "[redacted:github-token]"),
        ("ada\\@example.com", "[redacted:email]"),
        ("snake\\_case", "snake\\_case"),
        ("in */Users/mira/shop*", "in *~/shop*"),
        ("__/home/mira/shop__", "__~/shop__"),
    ],
)
def test_markdown_marks_do_not_hide_text_from_redaction(raw, safe):
    assert Gate(Privacy()).text(raw) == safe


def test_configured_patterns_words_and_allowed_values_apply_to_the_whole_site(daybook, home):
    text = "ACME-1234 for blue heron, help@example.com, ada@example.com"
    home.session().title(text).prompt(text).bash(text, text).commit(text).reply(text)
    config = '[redact]\npatterns = ["ACME-[0-9]+"]\nwords = ["Blue Heron"]\nallow = ["help@example.com"]'

    site = daybook.build(home, "--transcripts", *configured(daybook, config))

    title = "[redacted:custom] for [redacted:word], help@example.com, [redacted:email]"
    assert site.day()["sessions"][0]["title"] == title
    assert site.containing("ACME-") + site.containing("eron") + site.containing("ada@") == []


def test_an_alias_replaces_a_projects_name_in_paths_too(daybook, home):
    home.session(cwd="/home/dev/acme-billing").prompt().read("a.py").edit("b.py").reply()

    site = daybook.build(home, "--transcripts", *configured(daybook, '[aliases]\nacme-billing = "client-a"'))

    assert site.day()["sessions"][0]["project"] == "client-a"
    assert site.containing("~/client-a/a.py")
    assert not site.containing("acme")


def test_a_new_word_is_gone_from_pages_already_written(daybook, home):
    home.session().title("Heron").prompt("About the heron").reply()
    assert daybook.build(home, "--transcripts").containing("eron")

    site = daybook.build(home, "--transcripts", *configured(daybook, '[redact]\nwords = ["heron"]'))

    assert not site.containing("eron")


def test_counts_add_up_under_names_that_redaction_makes_alike(daybook, home):
    session = home.session("s1").prompt()
    for name in ("heron", "heron", "egret"):
        session.tool(f"mcp__{name}__list", error=True).tool("Skill", {"skill": name}).command(name)

    site = daybook.build(home, *configured(daybook, '[redact]\nwords = ["heron", "egret"]'))

    for holder in (site.day()["totals"], site.day()["sessions"][0], site.session("s1")):
        for key in ("skills", "slash_commands", "mcp_servers"):
            assert holder[key] == {"[redacted:word]": 3}
        assert list(holder["friction"]["failing_tools"].values()) == [3]
    assert sorted(site.session("s1")["tools"].values()) == [3, 3]


def test_a_week_does_not_count_redacted_names_that_only_a_day_shows(daybook, home):
    home.session("s1").prompt().tool("Skill", {"skill": "heron"})

    site = daybook.build(home, *configured(daybook, '[redact]\nwords = ["heron"]'))

    assert "1 value redacted" in site.text(f"days/{DAY}.md")
    assert "redacted" not in site.text("weeks/2026-W20.md").replace("redacted:", "")


def test_footers_and_the_summary_count_what_was_redacted(daybook, home):
    home.session("s1").title(f"Rotate {TOKEN}").prompt().bash("env", f"{TOKEN}\nada@example.com").reply()

    site = daybook.build(home, "--transcripts")

    assert "3 values redacted" in site.result.stderr
    for extension in ("html", "md"):
        assert "1 value redacted" in site.text(f"days/{DAY}.{extension}")
        assert "3 values redacted" in site.text(f"sessions/s1/{DAY}.{extension}")
        assert "3 values redacted" in site.text(f"index.{extension}")
    assert "1 value redacted" in daybook.run("digest", home, "--all").stderr


def test_a_secret_in_a_background_agents_last_words_counts_on_the_page_that_shows_them(daybook, home):
    session = home.session("s1").prompt()
    agent = session.spawn(background=True)
    session.prompt("Meanwhile")
    agent.finish(f"Found {TOKEN}")

    assert "1 value redacted" in daybook.build(home, "--transcripts").text(f"sessions/s1/{DAY}.html")


def test_no_redact_is_announced_on_every_page_and_still_sanitises(daybook, home):
    home.session().title(f"\x1b[31m{TOKEN}\u202e").prompt().spawn().finish().reply()
    flags = "--transcripts", "--no-redact"

    site = daybook.build(home, *flags)
    daybook.run("export", home, "--all", "-o", daybook.folder / "one.html", *flags)

    pages = {name: site.text(name) for name in site.files() if name.endswith((".html", ".md"))}
    assert {name.split("/")[0] for name in pages} >= {"index.md", "days", "weeks", "months", "projects", "sessions"}
    pages["export"] = (daybook.folder / "one.html").read_text("utf-8")
    pages["digest"] = daybook.run("digest", home, "--all", *flags).stdout
    assert [name for name, page in pages.items() if "Redaction is off" not in page] == []
    assert site.day()["sessions"][0]["title"] == TOKEN


def test_a_home_folder_is_named_nowhere(daybook, home):
    for folder in ("/Users/mirak", "/home/mirak", "C:\\Users\\mirak"):
        home.session(cwd=folder).prompt(f"Look in {folder}").edit("a.py").bash("pwd", folder).reply(f"`{folder}`")

    site = daybook.build(home, "--transcripts")

    assert [session["project"] for session in site.day()["sessions"]] == ["~"] * 3
    assert not site.containing("mirak")


def test_a_project_above_the_home_folders_does_not_name_one_in_its_files(daybook, home):
    home.session(cwd="C:\\").prompt().edit("Users\\mirak\\a.py").reply()
    home.session(cwd="/home").prompt().edit("mirak/a.py").reply()

    site = daybook.build(home, "--format", "json")

    assert site.containing("a.py")
    assert not site.containing("mirak")

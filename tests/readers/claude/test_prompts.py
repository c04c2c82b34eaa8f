"""Prompts are what a person typed, and their text is shown only on request."""

import pytest


def card(daybook, home, *flags):
    return daybook.build(home, "--format", "json", *flags).day()["sessions"][-1]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Caveat", {"isMeta": True}),
        ("So far", {"isCompactSummary": True}),
        ("Hello from a peer", {"origin": {"kind": "peer"}}),
        ("<task-notification>done</task-notification>", {}),
        ("<local-command-stdout>ok</local-command-stdout>", {}),
        ("<bash-stdout>ok</bash-stdout>", {}),
        ("<system-reminder>Mind the tests</system-reminder>", {}),
        (["[Request interrupted by user for tool use]"], {}),
        (["<ide_opened_file>cart.py</ide_opened_file>"], {}),
        ([{"type": "tool_result", "tool_use_id": "t1", "content": "ok"}, "and a note"], {}),
    ],
)
def test_a_user_record_that_nobody_typed_is_no_prompt(home, daybook, text, fields):
    home.session().prompt(text, **fields).prompt("Mine", origin={"kind": "human"})
    found = card(daybook, home, "--include-prompts")
    assert (found["meta"]["user_messages"], found["prompts"], found["title"]) == (2, 1, "Mine")


@pytest.mark.parametrize("layout", ["subagents", "beside", "inline"])
def test_an_agents_instructions_are_no_prompt(home, daybook, layout):
    home.session().prompt().spawn(layout=layout).finish()
    assert card(daybook, home)["prompts"] == 1


def test_commands_shell_escapes_and_lone_images_are_prompts(home, daybook):
    home.session().command("review", "12", output="ok").shell("ls", "a b").image("")
    found = card(daybook, home, "--include-prompts")
    assert (found["meta"]["user_messages"], found["prompts"], found["title"]) == (5, 3, "/review 12")


def test_a_prompt_typed_mid_turn_counts_once_with_or_without_a_user_record(home, daybook):
    home.session().prompt("One").queued("Two").reply().queued("Three").prompt("Three").reply().prompt("Three")
    assert card(daybook, home)["prompts"] == 4


def test_a_queued_notice_is_no_prompt(home, daybook):
    home.session().prompt().queued("<task-notification>done</task-notification>")
    assert card(daybook, home)["prompts"] == 1


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("Fix the cart\nand the till", "Fix the cart"),
        ("\n  Fix the cart \r\nand the till", "Fix the cart"),
        (["Fix the cart", "and the till"], "Fix the cart"),
        (["", "Fix the cart"], "Fix the cart"),
        (["<ide_selection>a\nb</ide_selection>", "Fix the cart"], "Fix the cart"),
        ("<ide_opened_file>cart.py</ide_opened_file>\nFix the cart", "Fix the cart"),
        (["<system-reminder>Mind the tests</system-reminder>", "Fix the cart"], "Fix the cart"),
        ("é" * 120, "é" * 120),
        ("é" * 121, "é" * 119 + "…"),
    ],
)
def test_the_opt_in_title_is_the_first_line_of_the_first_prompt(home, daybook, typed, title):
    home.session().prompt(typed).reply().prompt("Later")
    assert card(daybook, home, "--include-prompts")["title"] == title


def test_each_day_is_titled_by_its_own_first_prompt(home, daybook):
    home.session(at="2026-05-17T18:14:00Z").prompt("Evening").wait(minutes=2).prompt("After midnight")
    site = daybook.build(home, "--format", "json", "--include-prompts", "--tz", "Asia/Kathmandu")  # UTC+5:45
    assert [site.day(day)["sessions"][0]["title"] for day in site.days()] == ["Evening", "After midnight"]


def test_prose_makes_a_better_title_than_the_command_before_it(home, daybook):
    home.session().command("clear").prompt("Fix the cart")
    assert card(daybook, home, "--include-prompts")["title"] == "Fix the cart"


@pytest.mark.parametrize("style", ["sdk", "first", "boundary"])
def test_a_fork_made_within_minutes_is_titled_by_its_own_prompt(home, daybook, style):
    parent = home.session().prompt("First").reply().prompt("Second").reply().prompt("Third")
    parent.fork(style=style).prompt("Try another way").reply()
    assert card(daybook, home, "--include-prompts")["title"] == "Try another way"


def test_by_default_no_conversation_is_in_any_output(home, daybook):
    s = home.session("s1").prompt("quokka asks").think("quokka thinks").queued("quokka adds")
    s.note("last-prompt", lastPrompt="quokka asks").bash("echo quokka", "quokka prints").command("run", "quokka")
    s.spawn("", "quokka delegates").finish("quokka reports").reply("quokka answers")
    site = daybook.build(home)
    assert site.day()["totals"]["prompts"] == 3
    assert site.containing("quokka") == []
    for words in (["digest", "--all"], ["list", "--all"], ["show", "s1"], ["show", "s1", "--json"]):
        assert "quokka" not in daybook.run(words[0], home, *words[1:]).output
    assert daybook.build(home, "--format", "json", "--include-prompts").containing("quokka asks")


def test_messages_from_teammates_sessions_and_hooks_are_no_prompts_but_text_after_a_reminder_is(daybook, home):
    session = home.session("s1").prompt("Go on", promptSource="system")
    for opening in ('<teammate-message teammate_id="a">', "<cross-session-message>", "Stop hook feedback:"):
        session.prompt(f"{opening} Done")
    session.prompt("Another Claude session sent a message: hello").prompt("<system-reminder>Alone</system-reminder>")
    session.prompt("<system-reminder>The date changed.</system-reminder>\nSweep the floor")

    shown = daybook.json("show", home, "s1", "--include-prompts")

    assert (shown["prompts"], shown["title"]) == (1, "Sweep the floor")

"""A slash command is one prompt, in whichever type of record it is logged."""

import pytest

from tests.support import DAY

MARKUP = "<command-name>/status</command-name>\n<command-message>status</command-message>"


@pytest.mark.parametrize(
    ("kinds", "typed"), [(["system"], 1), (["system", "user"], 1), (["user", "system"], 1), (["system", "system"], 2)]
)
def test_a_command_counts_once_for_each_time_that_it_was_typed(daybook, home, kinds, typed):
    session = home.session("s1").prompt().reply()
    moment = {"timestamp": f"{DAY}T12:00:00.000Z"}
    for kind in kinds:
        if kind == "user":
            session.command("status", **moment)
        else:
            session.system("local_command", content=MARKUP, **moment)
    session.system("local_command", content="<local-command-stdout>All is well</local-command-stdout>")
    site = daybook.build(home, "--transcripts")
    totals = site.day()["totals"]
    assert (totals["prompts"], totals["slash_commands"]) == (1 + typed, {"status": typed})
    assert "/status" in site.text(f"sessions/s1/{DAY}.md")

"""Which stored title names a session."""

import pytest

from tests.support import DAY


def titles(daybook, home, *flags):
    cards = daybook.build(home, "--format", "json", *flags).day()["sessions"]
    return {card["ref"]: card["title"] for card in cards}


def test_custom_beats_generated_beats_summary_beats_prompt(home, daybook):
    home.session("a").prompt("Asked").title("Old").title("Custom").ai_title("Generated").summary("Summed up")
    home.session("b").prompt("Asked").ai_title("Old").ai_title("Generated").summary("Summed up").title(" ")
    home.session("c").prompt("Asked").summary("Old").summary("Summed up")
    home.session("d").prompt("Asked")
    found = titles(daybook, home, "--include-prompts")
    assert found == {"a": "Custom", "b": "Generated", "c": "Summed up", "d": "Asked"}


def test_a_title_given_on_a_later_day_holds_for_earlier_ones(home, daybook):
    home.session("a").prompt().wait(days=3).prompt().summary("Named later")
    assert titles(daybook, home, "--day", DAY) == {"a": "Named later"}


def test_an_untitled_session_is_headed_by_its_work(home, daybook):
    home.session("0123456789").prompt().commit("Round the total")
    digest = daybook.run("digest", home, "--all").stdout
    assert "# Round the total\n" in digest


def test_a_summary_of_another_session_titles_that_session(home, daybook):
    first = home.session("first").prompt()
    early, late = first.leaf, first.reply().leaf
    assert titles(daybook, home) == {"first": "claude-code session first"}
    home.session("next", cwd="/srv/till").summary("Whole story", late).summary("Opening only", early).prompt()
    assert titles(daybook, home) == {"first": "Whole story", "next": "claude-code session next"}


def test_a_summary_from_elsewhere_yields_to_a_sessions_own(home, daybook):
    first = home.session("first").prompt().summary("Own")
    home.session("summaries").summary("Foreign", first.leaf)
    assert titles(daybook, home) == {"first": "Own"}


def test_a_summary_of_an_agents_record_titles_the_agents_session(home, daybook):
    agent = home.session("first").prompt().spawn()
    home.session("summaries").summary("Looked around", agent.leaf)
    assert titles(daybook, home) == {"first": "Looked around"}


def test_a_summary_of_a_session_that_is_gone_titles_nothing(home, daybook):
    gone = home.session("gone").prompt().delete()
    home.session("next").summary("Of the gone one", gone.leaf).prompt()
    assert daybook.build(home).containing("Of the gone one") == []


@pytest.mark.parametrize("leaf", [None, "leaf-1", "11111111-1111-4111-8111-111111111111"])
def test_an_opening_summary_that_names_no_other_session_titles_its_own(home, daybook, leaf):
    home.session("a").summary("Mine", leaf).prompt(uuid="11111111-1111-4111-8111-111111111111")
    assert titles(daybook, home) == {"a": "Mine"}


def test_a_summary_below_a_message_titles_its_own_session_whatever_its_leaf(home, daybook):
    other = home.session("other").prompt()
    home.session("a").prompt().summary("Mine", other.leaf)
    assert titles(daybook, home) == {"a": "Mine", "other": "claude-code session other"}


def test_an_agent_name_ranks_between_a_generated_title_and_a_summary(daybook, home):
    session = home.session("s1").prompt().note("agent-name", agentName="mend-the-gate").summary("A summary")
    assert daybook.json("show", home, "s1")["title"] == "mend-the-gate"
    session.ai_title("Generated").note("agent-name", agentName="another")
    assert daybook.json("show", home, "s1")["title"] == "Generated"


@pytest.mark.parametrize("title", ["Ask about the plums please (fork)", "Ask about the plums… (fork) (fork)"])
@pytest.mark.parametrize("style", ["sdk", "flag"])
def test_a_forks_title_that_is_its_parents_prompt_is_not_shown_by_default(daybook, home, style, title):
    parent = home.session("parent").command("model").prompt("Ask about\nthe plums please").reply()
    parent.fork("echo", style=style, title=title).prompt()
    parent.fork("named", style=style).title("Orchard questions (fork)").prompt()

    site = daybook.build(home)

    assert site.containing("plums") == []
    assert site.session("named")["title"] == "Orchard questions (fork)"

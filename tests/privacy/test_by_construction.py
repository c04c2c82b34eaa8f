"""Whatever field is added to a report, its text cannot reach an output without passing the gate."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pytest

from daybook.model.agents import Agent
from daybook.model.cards import Card
from daybook.model.clock import Clock
from daybook.model.events import ReplayEvent
from daybook.model.reports import Session
from daybook.model.spend import Tokens
from daybook.model.text import Date, Status, checked_once, composed
from daybook.pipeline.extracts import extract_of
from daybook.privacy.gate import Gate, Privacy
from daybook.render.data import sessions as data
from daybook.render.paths import InnerLinks
from daybook.render.search.files import day_groups
from daybook.render.terminal import listing
from daybook.render.theme import Theme
from daybook.runtime.cache import CacheFolder
from daybook.summary.days import Day
from daybook.summary.slices import Total
from tests.planted import noise

TOKEN = "ghp_" + noise("construction", 36)
CLOCK = Clock("UTC")
RAW = Session("s1", ["2026-05-17"], 1, 2, "A title")


def gated(report):
    return Gate(Privacy()).report(report)[0]


def test_a_fields_name_exempts_nothing_and_a_date_or_status_only_its_own_values():
    class Added(NamedTuple):
        days: Sequence[str]
        code: str
        kind: str
        date: Date
        status: Status

    safe = gated(Added([TOKEN], TOKEN, TOKEN, TOKEN, TOKEN))

    assert safe == (("[redacted:github-token]",), *["[redacted:github-token]"] * 4)


@pytest.mark.parametrize("hint", [dict[str, str], set[str], bytes, object, Path])
def test_a_field_of_an_unknown_type_is_an_error(hint):
    with pytest.raises(TypeError, match="not a type that a report may hold"):
        gated(NamedTuple("Added", [("extra", hint)])(""))


@pytest.mark.parametrize("wrong", [{"start": TOKEN}, {"sources": {TOKEN: 1}}, {"sources": TOKEN}])
def test_a_value_that_belies_its_fields_type_is_an_error(wrong):
    with pytest.raises(TypeError, match="stands where a report has"):
        gated(RAW._replace(**wrong))


@pytest.mark.parametrize("stored", [[1, 2, TOKEN, 4], {TOKEN: 1, "b": 2, "c": 3, "d": 4}])
def test_text_cannot_hide_among_stored_numbers(stored):
    with pytest.raises(TypeError, match="stands where a report has"):
        Gate(Privacy()).stored(Tokens, [stored])


def gated_phases(phases):
    event = ReplayEvent("workflow.start", None, "s", "s", None, {"phases": phases})
    return Gate(Privacy()).event(event)[0].payload["phases"]


def test_a_tuple_in_an_event_is_redacted_like_a_list():
    assert gated_phases(("Map", TOKEN)) == ["Map", "[redacted:github-token]"]


@pytest.mark.parametrize("phases", [{TOKEN}, TOKEN.encode(), Path(TOKEN)], ids=["set", "bytes", "path"])
def test_an_event_that_holds_more_than_json_is_an_error(phases):
    with pytest.raises(TypeError, match="cannot be made safe"):
        gated_phases(phases)


@pytest.mark.parametrize(
    "session",
    [RAW, gated(RAW)._replace(branch="raw"), gated(RAW)._replace(agents=[Agent("raw")])],
    ids=["raw", "changed after the gate", "with a raw part"],
)
def test_no_output_takes_raw_text(session, tmp_path):
    theme = Theme(None, CLOCK, Privacy(), CacheFolder(tmp_path))
    outputs = [
        lambda one: data.session_data(one, CLOCK),
        lambda one: list(listing.show_lines(one, None, [], CLOCK)),
        lambda one: theme.render("session.html", session=one, pages=[], links=InnerLinks(), redactions=0),
        lambda one: list(day_groups(Day("2026-05-17", Total(), [], [one], [], []))),
        lambda one: extract_of("s1", "", [Card(1, one, "", "")]),
        lambda one: data.session_data(checked_once(one), CLOCK),
    ]
    for output in outputs:
        assert "A title" in str(output(gated(RAW)))
        with pytest.raises(TypeError, match="has not passed the privacy gate"):
            output(session)


def test_a_raw_event_cannot_be_printed():
    with pytest.raises(TypeError, match="ReplayEvent"):
        data.event_data(ReplayEvent("thinking", None, "s", "s", None, {"text": TOKEN}), CLOCK)


def test_own_words_cannot_be_put_around_raw_text():
    assert composed("on {}", gated(RAW).stored_title) == "on A title"
    with pytest.raises(TypeError):
        composed("on {}", RAW.stored_title)


def test_passing_the_gate_again_changes_nothing():
    gate = Gate(Privacy(prompts=True, words=("x", "heron"), aliases=(("acme", "acme corp"),)))
    raw = Session("heron-1", [], 1, 2, f"See /srv/acme/a.py and {TOKEN}", "heron " * 50)

    once = gate.report(raw)

    assert once[0].stored_title == "See /srv/acme corp/a.py and [redacted:github-token]"
    assert gate.report(once[0]) == once

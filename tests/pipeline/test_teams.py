"""No one in a team vanishes from its reports unless the reports say so."""

import errno
import json
import os
import tracemalloc
from pathlib import Path

import pytest

from daybook.model.clock import Clock
from daybook.model.sharing import LINE_LIMIT
from tests.logs import Home
from tests.support import DAY, Daybook

PERIODS = ["weeks/2026-W18", "weeks/2026-W20", "weeks/2026-W21", "months/2026-04", "months/2026-05"]


@pytest.fixture
def ada(tmp_path):
    return Daybook(tmp_path / "ada")


@pytest.fixture
def hers(tmp_path):
    return Home(tmp_path / "hers", seed="ada")


def shared(person, source, name, *flags):
    person.run("share", source, "-o", person.folder / name, *flags)
    return person.folder / name


def periods_saying(site, words, code):
    """Lists the periods with a warning, checking that all three formats agree."""
    saying = []
    for period in PERIODS:
        if f"{period}.md" in site.files():
            codes = [warning["code"] for warning in json.loads(site.text(f"data/{period}.json"))["warnings"]]
            (is_said,) = {code in codes, *(words in site.text(f"{period}.{kind}") for kind in ("html", "md"))}
            saying += [period] * is_said
    return saying


def test_two_peoples_files_of_one_name_need_labels(home, hers, ada, daybook):
    home.session("his").prompt()
    hers.session("hers").prompt()
    one, two = shared(ada, home, "a/week.daybook", "--day", DAY), shared(ada, hers, "b/week.daybook", "--day", DAY)
    assert "--source NAME=" in daybook.run("digest", one, "--source", two, "--all", code=2).stderr
    assert len(daybook.build(f"lin={one}", "--source", f"ada={two}", "--strict").day()["sessions"]) == 2


def test_one_persons_files_of_one_name_need_none(hers, ada, daybook):
    hers.session("first").prompt()
    hers.session("second", at="2026-05-18T09:00:00Z").prompt()
    ranges = {"a": ("--week", "2026-W20"), "b": ("--week", "2026-W21"), "c": ("--month", "2026-05")}
    first, *rest = (shared(ada, hers, f"{folder}/week.daybook", *flags) for folder, flags in ranges.items())
    assert daybook.build(first, *(f"--source={file}" for file in rest), "--strict").days() == [DAY, "2026-05-18"]


@pytest.mark.parametrize(("start", "prompts"), [("09", {DAY: 2, "2026-05-18": 4}), ("16", {"2026-05-18": 5})])
def test_a_change_of_zone_loses_no_day_and_is_said(hers, ada, daybook, start, prompts):
    session = hers.session("long", at=f"{DAY}T{start}:00:00Z").prompt().at(f"{DAY}T20:00:00Z").prompt()
    session.at("2026-05-18T02:00:00Z").prompt().prompt().prompt()
    daybook.build(shared(ada, hers, "ada.daybook", "--week", "2026-W20", "--tz", "UTC"))
    site = daybook.build(shared(ada, hers, "ada.daybook", "--week", "2026-W21", "--tz", "Asia/Tokyo"))
    assert {day: site.day(day)["totals"]["prompts"] for day in site.days()} == prompts
    assert "weeks/2026-W21" in periods_saying(site, "another time zone", "shared_file_zone_changed")
    site = daybook.build(shared(ada, hers, "ada.daybook", "--month", "2026-05", "--tz", "Asia/Tokyo"))
    assert sum(site.day(day)["totals"]["prompts"] for day in site.days()) == 5
    assert periods_saying(site, "another time zone", "shared_file_zone_changed") == []


@pytest.mark.parametrize(
    ("flaw", "was_read", "expected"),
    [
        ("missing", False, PERIODS),
        ("missing", True, ["weeks/2026-W20", "weeks/2026-W21", "months/2026-05"]),
        ("damaged", False, ["weeks/2026-W20", "months/2026-05"]),
    ],
)
def test_a_flawed_file_is_said_on_its_periods_until_mended(home, hers, ada, daybook, flaw, was_read, expected):
    for day in ("2026-04-28", DAY, "2026-05-18"):
        home.session(f"on-{day}", at=f"{day}T09:00:00Z").prompt()
    hers.session("hers").prompt()
    file = shared(ada, hers, "ada.daybook", "--week", "2026-W20")
    whole, words = file.read_bytes(), f"is {flaw}"
    if was_read:
        daybook.build(home, "--source", file)
    file.write_bytes(whole[:-40])
    if flaw == "missing":
        file.unlink()
    assert periods_saying(daybook.build(home, "--source", file), words, f"shared_file_{flaw}") == expected
    file.write_bytes(whole)
    assert periods_saying(daybook.build(home, "--source", file), words, f"shared_file_{flaw}") == []


def test_a_missing_file_is_not_said_on_a_week_that_the_persons_other_file_covers(home, hers, ada, daybook):
    home.session("mine", at="2026-05-18T09:00:00Z").prompt()
    hers.session("hers").prompt()
    file = shared(ada, hers, "ada.daybook", "--week", "2026-W20")
    site = daybook.build(home, "--source", file, "--source", f"ada={ada.folder / 'next.daybook'}")
    assert periods_saying(site, "is missing", "shared_file_missing") == ["weeks/2026-W21", "months/2026-05"]


def test_share_leaves_out_what_a_reader_would_refuse(hers, ada, daybook):
    hers.session("sound").prompt().reply()
    hers.session("absurd").prompt().reply(output=9 * 10**11)
    hers.session("ahead", at="2099-01-01T09:00:00Z").prompt()
    file = ada.folder / "ada.daybook"
    told = ada.run("share", hers, "--all", "-o", file).stderr
    assert all(f"shared_file_card_left_out: {name}.jsonl" in told for name in ("absurd", "ahead"))
    assert json.loads(file.read_bytes().splitlines()[0])["until"] <= Clock("Pacific/Kiritimati").today().isoformat()
    assert "sound" in {one["ref"] for one in daybook.build(file, "--strict").day()["sessions"]}
    assert "yet to come" in ada.run("share", hers, "--since", "2099-01-01", "-o", file, code=2).stderr


def test_share_leaves_out_a_card_over_the_line_limit(hers, ada, monkeypatch):
    hers.session("long").prompt()
    monkeypatch.setattr("daybook.commands.share.LINE_LIMIT", 100)
    file = ada.folder / "ada.daybook"
    assert "shared_file_card_left_out: long.jsonl" in ada.run("share", hers, "--all", "-o", file).stderr
    assert json.loads(file.read_bytes())["cards"] == 0


def test_a_long_line_is_refused_unparsed(hers, ada, daybook):
    hers.session("hers").prompt()
    file = shared(ada, hers, "ada.daybook", "--all")
    file.write_bytes(file.read_bytes() + b"[" + b"{}," * 3_000_000 + b"{}]\n")
    tracemalloc.start()
    try:
        told = daybook.run("list", file, "--all").stderr
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "shared_file_too_large" in told
    assert peak < 6 * LINE_LIMIT


@pytest.mark.parametrize(("owner", "method"), [(Path, "mkdir"), (os, "replace"), (Path, "touch")])
def test_a_read_only_sites_error_names_the_folder(home, daybook, monkeypatch, owner, method):
    session = home.session("s1").prompt()
    daybook.build(home)
    (daybook.out / ".daybook" / "lock").unlink()
    session.prompt()
    usual = getattr(owner, method)

    def refusing(path, *args, **named):
        if Path(path).is_relative_to(daybook.out) and not os.path.isdir(path):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
        return usual(path, *args, **named)

    monkeypatch.setattr(owner, method, refusing)
    told = daybook.run("build", home, "--all", "--out", daybook.out, code=1).stderr
    assert f"{daybook.out.name}: Permission denied" in told

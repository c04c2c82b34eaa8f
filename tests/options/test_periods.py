"""Weeks, months and weekdays as ranges."""

from datetime import date

import pytest

import daybook as api
from daybook.model.clock import Clock
from daybook.options.settings import options_from, settings_from


@pytest.fixture(autouse=True)
def _friday(monkeypatch):
    monkeypatch.setattr(Clock, "today", lambda clock: date(2027, 1, 1))


@pytest.mark.parametrize(
    ("flags", "bounds"),
    [
        ({"week": "this"}, ("2026-12-28", "2027-01-03")),
        ({"week": "Last"}, ("2026-12-21", "2026-12-27")),
        ({"week": "last week"}, ("2026-12-21", "2026-12-27")),
        ({"week": "2026-W53"}, ("2026-12-28", "2027-01-03")),
        ({"week": "2026-w5"}, ("2026-01-26", "2026-02-01")),
        ({"week": " 2026W01 "}, ("2025-12-29", "2026-01-04")),
        ({"week": date(2026, 5, 14)}, ("2026-05-11", "2026-05-17")),
        ({"month": "THIS"}, ("2027-01-01", "2027-01-31")),
        ({"month": "last"}, ("2026-12-01", "2026-12-31")),
        ({"month": "2024-2"}, ("2024-02-01", "2024-02-29")),
        ({"month": "202605"}, ("2026-05-01", "2026-05-31")),
        ({"month": "yesterday"}, ("2026-12-01", "2026-12-31")),
        ({"day": "Friday"}, ("2027-01-01", "2027-01-01")),
        ({"day": "sat"}, ("2026-12-26", "2026-12-26")),
        ({"since": "mon", "until": "Thurs"}, ("2026-12-28", "2026-12-31")),
    ],
)
def test_a_period_is_read_as_people_type_it(flags, bounds):
    assert options_from(settings_from(flags)).range == bounds


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--week", "2025-W53"], "--week: 2025 has no week 53"),
        (["--week", "2026-05"], "'2026-05' is not a week; use this, last or one such as 2026-W53"),
        (["--week", ""], "is not a week"),
        (["--week", "9999-12-31"], "is not a week"),
        (["--month", "2026-13"], "--month: 2026 has no month 13"),
        (["--month", "2026"], "'2026' is not a month; use this, last or one such as 2027-01"),
        (["--day", "t"], "is not a date"),
        (["--week", "this", "--month", "this"], "choose one of"),
        (["--month", "this", "--since", "mon"], "choose one of"),
    ],
)
def test_a_wrong_period_is_explained(home, daybook, flags, said):
    assert said in daybook.run("digest", home, *flags, code=2).stderr


@pytest.mark.parametrize(("unit", "period"), [("week", "2026-w19"), ("month", "2026-05")])
def test_every_way_in_takes_a_period(home, daybook, tmp_path, unit, period):
    for day in ("04-30", "05-04", "06-01"):
        home.session(day, at=f"2026-{day}T12:00").title(f"Work of {day}").prompt().commit(day).touch("2026-06-02")
    for command in ("digest", "standup", "list"):
        printed = daybook.run(command, home, f"--{unit}", period).stdout
        assert [f"Work of {day}" in printed for day in ("04-30", "05-04", "06-01")] == [False, True, False]
    assert daybook.build(home, f"--{unit}", period).days() == ["2026-05-04"]
    assert [event.ref for event in api.collect(home.root, **{unit: period})[0]] == ["05-04"]
    assert list(api.build(tmp_path / "other", source=home.root, **{unit: period}).days) == ["2026-05-04"]

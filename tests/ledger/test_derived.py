"""Claims and outlines are a cache: made again when damaged or stale, and never left to pile up."""

import shutil

import pytest

from daybook.ledger import derived
from daybook.runtime import fingerprint
from tests.ledger.support import counts, sql

ZONES = ["UTC", "Asia/Tokyo", "Europe/Berlin", "America/Lima", "Africa/Cairo"]


@pytest.fixture
def forked(home):
    home.session("s1").prompt().reply().fork("s2", style="copy").prompt().reply(output=7)
    return home


def scopes(daybook, table="outlines"):
    return {scope for (scope,) in sql(daybook.ledger, f"SELECT scope FROM {table}")}


@pytest.mark.parametrize("table", ["claims", "outlines"])
@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE {} SET payload = substr(payload, 1, 12)",
        "UPDATE {} SET payload = zeroblob(length(payload))",
        "UPDATE {} SET payload = x''",
        "UPDATE {} SET payload = CAST(x'ff00fe' AS TEXT)",
        "UPDATE {} SET payload = 7",
        "DELETE FROM {}",
    ],
)
def test_a_damaged_row_is_derived_again_without_a_word(daybook, forked, table, damage):
    daybook.build(forked)
    sql(daybook.ledger, damage.format(table))
    shutil.rmtree(daybook.out)
    site = daybook.build(forked, "--strict")
    assert counts(site) == (2, 2, 107)
    assert "damaged" not in site.result.stderr


def test_only_the_most_recently_used_scopes_are_kept(daybook, forked):
    made = {}
    for zone in [*ZONES[:4], "UTC", ZONES[4]]:
        daybook.run("list", forked, "--all", "--tz", zone)
        made.setdefault(zone, scopes(daybook).difference(*made.values()))
    kept = set().union(*(made[zone] for zone in ZONES if zone != "Asia/Tokyo"))
    assert len(kept) == 4
    assert scopes(daybook) == scopes(daybook, "claims") == kept


def test_a_run_with_nothing_new_does_not_write_the_ledger(daybook, forked):
    daybook.run("list", forked, "--all")
    before = daybook.ledger.read_bytes()
    daybook.run("list", forked, "--all")
    assert daybook.ledger.read_bytes() == before


def test_changed_code_derives_again_and_prunes_the_old_rows_without_reading_logs(daybook, forked, monkeypatch, scanned):
    for zone in ZONES[:2]:
        daybook.run("list", forked, "--all", "--tz", zone)
    before = scopes(daybook)
    scanned.clear()
    monkeypatch.setattr(derived, "code_digest", lambda *packages: "other code")
    assert counts(daybook.build(forked)) == (2, 2, 107)
    (now,) = scopes(daybook) | scopes(daybook, "claims")
    assert now not in before
    assert scanned == []


def test_the_code_digest_follows_the_named_packages_and_not_where_they_lie(tmp_path, monkeypatch):
    digest = fingerprint.code_digest.__wrapped__
    monkeypatch.setattr(fingerprint, "_module_digest", fingerprint._module_digest.__wrapped__)
    installed = digest("readers", "report")
    root = shutil.copytree(fingerprint._ROOT, tmp_path / "elsewhere")
    monkeypatch.setattr(fingerprint, "_ROOT", root)
    (root / "privacy" / "gate.py").write_text("# edited")
    assert digest("report", "readers") == installed
    (root / "readers" / "claude" / "walk.py").write_text("# edited")
    assert digest("readers", "report") != installed
    with pytest.raises(ValueError, match="no package 'reprot'"):
        digest("reprot")

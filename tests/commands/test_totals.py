"""`totals` agrees with the days under every key, and its CSV is safe to open."""

import csv
import io

import pytest

from tests.logs import Home
from tests.support import ROOT, WEEK

KEYS = ["day", "week", "month", "project", "branch", "source", "agent", "model", "session"]
KINDS = ["input", "output", "cache_write", "cache_read"]
COLUMNS = ["sessions", "prompts", "active_seconds", "commits", *(f"{kind}_tokens" for kind in KINDS), "cost_usd"]
OPUS, SONNET = "claude-opus-4-7", "claude-sonnet-4-6"


@pytest.fixture
def new_year(home):
    """A session over the year's end with a detour, two models and two branches, and two others."""
    s = home.session("s1", cwd="/srv/shop", at="2026-12-31T23:50").title("The merger").prompt().commit("One")
    s.set(cwd="/srv/globex", gitBranch="merger").prompt().reply(output=5000, model=OPUS).commit("Draft the merger")
    s.set(cwd="/srv/shop", gitBranch="tax").at("2027-01-01T00:10").prompt().reply(output=70, model=OPUS)
    s.spawn("Check the tax").reply(output=9).finish()
    home.session("s2", cwd="/srv/shop-worktrees/2", at="2027-01-04T09:00", branch="tax").prompt().commit("Two")
    home.session("s3", cwd="/srv/atlas", at="2026-12-27T09:00").prompt().reply(output=3)
    return home


def rows(daybook, home, by, *flags):
    return daybook.json("totals", home, "--all", "--by", by, *flags)


def sheet(daybook, home, by):
    printed = daybook.run("totals", home, "--all", "--by", by, "--csv").stdout_bytes
    return list(csv.DictReader(io.StringIO(printed.decode("utf-8-sig"), newline="")))


def column(table, name):
    return [row[name] for row in table]


@pytest.mark.parametrize("flags", [(), ("--project", "shop"), ("--exclude-project", "globex"), ("--tz", "Asia/Tokyo")])
def test_every_key_adds_up_to_the_days(new_year, daybook, flags):
    site = daybook.build(new_year, "--format", "json", *flags)
    days = [site.day(day)["totals"] for day in site.days()]
    for by in [*KEYS, "month,project,model", ",".join(KEYS)]:
        table = rows(daybook, new_year, by, *flags)
        for kind in KINDS:
            assert sum(column(table, f"{kind}_tokens")) == sum(day["tokens"][kind] for day in days) > 0
        assert sum(column(table, "cost_usd")) == pytest.approx(sum(column(days, "cost_usd")), abs=1e-5)
        if "model" not in by:
            assert sum(column(table, "prompts")) == sum(column(days, "prompts"))
            assert sum(column(table, "commits")) == (2 if {"shop", "globex"} & set(flags) else 3)


def test_a_row_by_day_is_the_day_of_the_sample(daybook):
    both = WEEK, "--source", ROOT / "fixtures" / "earlier"
    site, table = daybook.build(*both, "--format", "json"), daybook.json("totals", *both, "--all")
    assert column(table, "day") == site.days()
    for name in ("sessions", "prompts", "active_seconds", "cost_usd"):
        assert column(table, name) == pytest.approx([site.day(day)["totals"][name] for day in site.days()])


def test_periods_come_oldest_first_and_the_rest_dearest_first(new_year, daybook):
    assert column(rows(daybook, new_year, "week"), "week") == ["2026-W52", "2026-W53", "2027-W01"]
    assert [(r["month"], r["project"], r["output_tokens"]) for r in rows(daybook, new_year, "Month, project")] == [
        ("2026-12", "globex", 5100),
        ("2026-12", "shop", 100),
        ("2026-12", "atlas", 3),
        ("2027-01", "shop", 379),
    ]


@pytest.mark.parametrize("form", [(), ("--json",), ("--csv",)])
def test_a_filter_keeps_a_detour_out(new_year, daybook, form):
    words = "totals", new_year, "--all", "--by", ",".join(KEYS), *form
    assert "merger" in daybook.run(*words).output
    printed = daybook.run(*words, "--exclude-project", "globex").output
    assert ("shop" in printed, "globex" in printed, "merger" in printed) == (True, False, False)


@pytest.mark.parametrize(("key", "names"), [("outcome", ["no-edits", "unknown"]), ("pr", [""])])
def test_without_git_no_outcome_is_claimed_and_the_rows_add_up(new_year, daybook, key, names):
    table, by_day = rows(daybook, new_year, key), rows(daybook, new_year, "day")
    assert (sorted(column(table, key)), set(column(table, "prompts"))) == (names, {None})
    for name in COLUMNS[2:]:
        assert sum(column(table, name)) == pytest.approx(sum(column(by_day, name)), abs=1e-5), name
    assert list(sheet(daybook, new_year, key)[0]) == list(table[0])
    assert ("only with --git" in daybook.run("totals", new_year, "--all", "--by", key).stdout) == (key == "outcome")


def test_a_model_has_only_sessions_tokens_and_cost(new_year, daybook):
    table = rows(daybook, new_year, "model")
    assert [[row[name] for name in ("model", *COLUMNS[:4])] for row in table] == [
        [OPUS, 1, None, None, None],
        [SONNET, 3, None, None, None],
    ]
    assert column(sheet(daybook, new_year, "model"), "prompts") == ["", ""]


def test_two_peoples_hours_add_up_and_one_persons_do_not(daybook, tmp_path):
    homes = [Home(tmp_path / name, seed=name) for name in ("ada", "bo")]
    for home in homes:
        for _ in range(2):
            home.session().prompt().at("2026-05-17T09:04").reply().at("2026-05-17T09:07").reply()
    ada, bo = (f"{home.root.name}={home.write()}" for home in homes)
    table = rows(daybook, ada, "source", "--source", bo)
    assert [(row["source"], row["active_seconds"]) for row in table] == [("ada", 420), ("bo", 420)]
    assert column(rows(daybook, ada, "week", "--source", bo), "active_seconds") == [840]


def test_unpriced_tokens_never_read_as_nothing(home, daybook):
    home.session().prompt().reply(model="mystery-1").reply()
    assert [(r["cost_usd"] is None, r["unpriced_tokens"]) for r in rows(daybook, home, "model")] == [
        (False, 0),
        (True, 11110),
    ]
    assert column(sheet(daybook, home, "model"), "cost_usd") == ["0.008280", ""]
    lines = daybook.run("totals", home, "--all", "--by", "model").stdout.splitlines()
    assert lines[5].endswith("  price unknown")
    assert lines[7].endswith("at least $0.01")


def test_the_table_is_aligned_and_ends_in_a_total(home, daybook):
    home.session(cwd="/srv/shop").prompt().at("2026-05-17T09:04").commit()
    home.session(cwd="/srv/地図", branch="").prompt().at("2026-05-17T09:02").reply(output=100_000)
    assert daybook.run("totals", home, "--week", "2026-W20", "--by", "project,branch").stdout.splitlines() == [
        "11 May – 17 May 2026",
        "",
        "Project  Branch  Sessions  Prompts  Active  Commits  Tokens   Cost",
        "-------  ------  --------  -------  ------  -------  ------  -----",
        "地図     (none)         1        1    0:02        0    111k  $1.51",
        "shop     main           1        1    0:04        1   11.1k  $0.01",
        "-------  ------  --------  -------  ------  -------  ------  -----",
        "Total                   2        2    0:04        1  122.1k  $1.52",
        "",
        "Costs are estimates at API list prices. Active time is hours:minutes.",
        "Time that several rows share counts once in the total.",
    ]


def test_csv_and_json_have_the_same_columns(new_year, daybook):
    table, cells = rows(daybook, new_year, "session,day"), sheet(daybook, new_year, "session,day")
    assert list(table[0])[:11] == ["session", "day", *COLUMNS]
    assert [list(row) for row in cells] == [list(row) for row in table]
    assert [float(cell) for cell in column(cells, "cost_usd")] == column(table, "cost_usd")


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("\t =1", "'=1"),
        ("\uff1d1", "'\uff1d1"),
        ("a;=1", "a;'=1"),
        ('a, "b"', 'a, "b"'),
        ("fix-1", "fix-1"),
    ],
)
def test_text_from_logs_is_never_a_formula(home, daybook, text, cell):
    home.session(cwd=f"/srv/{text}", branch=text).title(text).prompt().reply()
    (row,) = sheet(daybook, home, "project,branch,session")
    assert [row["project"], row["branch"], row["headline"]] == [cell] * 3


@pytest.mark.parametrize(("name", "start"), [("shop", b"project,"), ("café", b"\xef\xbb\xbfproject,")])
def test_csv_is_marked_as_utf_8_where_that_matters(home, daybook, name, start):
    home.session(cwd=f"/srv/{name}").prompt().reply()
    printed = daybook.run("totals", home, "--all", "--by", "project", "--csv").stdout_bytes
    assert printed.startswith(start)
    assert f'\r\n"{name}",1,1,'.encode() in printed


@pytest.mark.parametrize("form", [(), ("--json",), ("--csv",)])
def test_names_pass_the_gate(home, daybook, form):
    secret = "ghp_" + "a1B2" * 9
    home.session(branch=f"\x1b[31m{secret}").title(f"Rotate {secret}").prompt().reply()
    printed = daybook.run("totals", home, "--all", "--by", "branch,session", *form).stdout
    assert (secret in printed, "\x1b" in printed, printed.count("[redacted:")) == (False, False, 2)


def test_an_empty_range_is_still_valid_and_names_the_nearest_day(new_year, daybook):
    words = "totals", new_year, "--month", "2026-11"
    assert daybook.json(*words) == []
    assert daybook.run(*words, "--csv").stdout.startswith("day,sessions,")
    result = daybook.run(*words)
    assert (result.stdout, "2026-12-27" in result.stderr) == ("", True)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--by", "day,year"], "'year' is not a key"),
        (["--by", ","], "choose from day"),
        (["--by", "model,pr"], "cannot be combined"),
        (["--csv", "--json"], "one of"),
    ],
)
def test_wrong_usage_is_explained(home, daybook, flags, said):
    assert said in daybook.run("totals", home, *flags, code=2).stderr

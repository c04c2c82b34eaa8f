"""`--client` takes a client's whole projects, and its statement adds up and holds nothing else."""

import re

import pytest

from daybook import build

CLIENTS = """
[Clients."Acme GmbH"]
Projects = "shop"
hourly-rate = 112.5
currency = "eur"
[clients.globex]
projects = ["globex"]
"""


@pytest.fixture
def config(tmp_path):
    def written(text=CLIENTS):
        (tmp_path / "config.toml").write_text(text, "utf-8")
        return "--config", tmp_path / "config.toml"

    return written


@pytest.fixture
def acme(config):
    return *config(), "--client", "acme gmbh"


def worked(session, day, first, last):
    """Have a session work from one minute after nine o'clock to another."""
    for minute in range(first, last + 1):
        session.at(f"2026-05-{day:02}T09:{minute:02}").prompt()
    return session


@pytest.fixture
def may(home):
    """Ten minutes for Acme on each of three days. The third session goes on to work for Globex."""
    one = home.session("s1", cwd="/srv/shop", at="2026-05-04T09:00").prompt().commit("Add tax | <b>rates</b>")
    worked(one, 4, 1, 10)
    worked(home.session("s2", cwd="/srv/shop", at="2026-05-05T09:00").title("Plan the basket"), 5, 0, 10)
    worked(home.session("s4", cwd="/srv/shop", at="2026-05-05T09:02"), 5, 2, 8)
    both = worked(home.session("s3", cwd="/srv/shop", at="2026-05-06T09:00").title("The merger"), 6, 0, 10)
    worked(both.set(cwd="/srv/globex"), 6, 20, 50).commit("Draft the merger")
    return home


def test_the_hours_add_up_as_printed(may, daybook, acme):
    text = daybook.run("digest", may, *acme, "--month", "2026-05").stdout
    assert text.startswith("# Statement for Acme GmbH, May 2026\n")
    assert "| Tue 5 May | Plan the basket | 0.17 |" in text
    assert re.findall(r"\| ([\d.]+) \|$", text, re.MULTILINE) == ["0.17"] * 3
    assert "0.51 hours × EUR 112.50 = **EUR 57.38**" in text  # Thirty minutes, rounded only once, would be 0.50.
    assert r"Add tax \|" in text


def test_sessions_that_did_other_work_are_counted_and_listed_for_the_sender(may, daybook, acme):
    result = daybook.run("digest", may, *acme, "--all")
    assert "Of the 0.51 hours, 0.17 come from sessions that also worked on other projects" in result.stdout
    assert re.findall(r"^- .*", result.stderr, re.MULTILINE) == [
        "- s3: 0.17 hours on the statement, 6 May 2026, in shop"
    ]


@pytest.mark.parametrize("flags", [(), ("--transcripts",), ("--summary",)])
def test_a_statement_holds_nothing_but_the_clients_work(may, daybook, acme, tmp_path, flags):
    may.session("s5", cwd="/srv/shop", at="2026-05-04T09:01").prompt("Hurry, they nag").spawn("Check").finish()
    daybook.run("export", may, *acme, "--all", *flags, "-o", tmp_path / "acme.html")
    page = re.sub(r"<style>.*</style>|<meta.*?>", "", (tmp_path / "acme.html").read_text("utf-8"), flags=re.DOTALL)
    assert "<title>Statement for Acme GmbH, 4 May – 6 May 2026</title>" in page
    assert "Add tax | &lt;b&gt;rates" in page
    for text in (page, daybook.run("digest", may, *acme, "--all", *flags).stdout):
        assert not re.findall(r"(?i)globex|merger|withheld|\$|cost|token|claude|general-purpose|nag|warning", text)


def test_there_is_no_amount_without_a_rate_and_no_table_without_hours(may, daybook, config):
    text = daybook.run("digest", may, *config(), "--client", "GLOBEX", "--all").stdout
    assert "Draft the merger" in text
    assert not re.findall("Amount|shop", text)
    text = daybook.run("digest", may, *config(), "--client", "globex", "--month", "2026-04").stdout
    assert text == "# Statement for globex, April 2026\n\nNo hours were recorded in this period.\n"


def test_totals_have_the_statements_hours(may, daybook, acme):
    assert [row["hours"] for row in daybook.json("totals", may, *acme, "--all")] == [0.17] * 3
    head, row = daybook.run("totals", may, *acme, "--all", "--by", "month", "--csv").stdout.splitlines()
    assert (head.split(",")[-1], float(row.split(",")[-1])) == ("hours", 0.51)
    assert re.search(r"^Total .* 0:30 +0\.51 ", daybook.run("totals", may, *acme, "--all").stdout, re.MULTILINE)
    assert "hours" not in daybook.json("totals", may, "--project", "shop", "--all")[0]


@pytest.fixture
def clones(codex):
    for folder in ("shop", "store"):
        git = {"branch": "main", "repository_url": "https://github.com/example/shop.git"}
        codex.thread(cwd=f"/srv/{folder}", git=git).prompt().reply()
    return codex


def test_a_client_has_the_clones_that_a_project_leaves_out(clones, daybook, acme):
    assert len(daybook.build(clones, "--project", "shop").day()["sessions"]) == 1
    assert len(daybook.build(clones, *acme).day()["sessions"]) == 2
    assert len(daybook.build(clones, "--project", "shop").day()["sessions"]) == 1


def test_the_daily_build_keeps_the_client_and_may_not_widen_a_site(clones, daybook, acme):
    schedule = "schedule", clones, "--out", daybook.out, "--print"
    daybook.build(clones, "--project", "shop")
    assert "other projects" in daybook.run(*schedule, *acme, code=1).stderr
    daybook.build(clones, *acme)
    assert "other projects" in daybook.run(*schedule, code=1).stderr
    assert re.search(r"--client\W+acme gmbh", daybook.run(*schedule, *acme).stdout)


def test_the_api_takes_a_client(may, config, tmp_path):
    site = build(tmp_path / "site", source=may.write(), all=True, tz="UTC", config=config()[1], client="globex")
    assert site.days == ["2026-05-06"]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (CLIENTS, (), "'acme' is not in the config; choose from Acme GmbH, globex"),
        ("", (), "the config has no clients"),
        (CLIENTS, ("--project", "shop"), "choose one of --client and --project"),
        (CLIENTS, ("--client", "globex"), "give --client once"),
        ("clients = 3", (), "'clients' must be tables"),
        ("[clients]\nprojects = ['shop']", (), "give each a name"),
        ("[clients.acme]", (), "at least one project"),
        ("[clients.acme]\nproject = 'shop'", (), "did you mean 'projects'"),
        ("[clients.acme]\nprojects = 'a'\ntz = 'UTC'", (), "above the first [table]"),
        ("[clients.acme]\nprojects = 'a'\n[clients.ACME]\nprojects = 'b'", (), "set twice"),
        *(
            (f"[clients.acme]\nprojects = 'a'\nhourly_rate = {rate}", (), "must be a number above 0")
            for rate in ("'$90'", "-1", "nan", "inf", "true")
        ),
        ("[clients.acme]\nprojects = 'a'\ncurrency = 5", (), "a code or a sign"),
    ],
)
def test_a_mistake_is_explained(may, daybook, config, text, flags, message):
    assert message in daybook.run("digest", may, *config(text), "--client", "acme", *flags, code=2).stderr

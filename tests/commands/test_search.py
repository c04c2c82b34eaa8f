import pytest

from tests.logs import Home
from tests.searching import CASES, fill
from tests.support import DAY, Daybook


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    root = fill(Home(folder / "claude")).write()
    return lambda *words: [row["id"] for row in Daybook(folder).json("search", root, *words)]


@pytest.mark.parametrize(("typed", "sessions"), CASES)
def test_cases(search, typed, sessions):
    assert search(typed, "--transcripts") == sessions


def test_the_level_the_range_and_the_filter_apply(search):
    assert (search("kite"), search("deep-manifest", "tar")) == ([], ["packer"])
    assert search("kite", "--include-prompts") == ["apart", "together"]
    assert search("kite", "--transcripts", "--until", "2026-05-12") == ["together", "exact"]
    assert search("tar", "header", "--transcripts", "--exclude-project", "crates") == []


def test_it_says_what_matched_under_an_id_that_show_takes(daybook, home):
    home.session(branch="deep-manifest").title("Packing").prompt().commit("Write the tar header", sha="abc1234")
    (row,) = daybook.json("search", home, "deep-manifest", "tar")
    assert row["headline"] == "Packing"
    assert row["matches"] == [
        {"kind": "branch", "text": "deep-manifest", "date": DAY},
        {"kind": "commit", "text": "abc1234 Write the tar header", "date": DAY},
    ]
    printed = daybook.run("search", home, "tar").stdout
    assert printed == f"{row['id']}  {DAY}  shop  Packing\n  commit: abc1234 Write the tar header\n"
    assert "Packing" in daybook.run("show", home, printed.split()[0]).stdout


def test_a_long_text_is_cut_around_the_match(daybook, home):
    home.session().title("Long").prompt("é " * 500 + "needle" + " b" * 500)
    (row,) = daybook.json("search", home, "needle", "--transcripts")
    assert row["matches"][0]["text"] == "…" + "é " * 25 + "needle" + " b" * 52 + "…"


def test_a_redacted_secret_cannot_be_found(daybook, home):
    secret = "ghp_" + "a1B2c3D4e" * 4
    home.session().title(f"Use {secret}").prompt(secret).bash(f"echo {secret}").reply(secret)
    assert daybook.json("search", home, secret[:12], "--transcripts") == []
    assert len(daybook.json("search", home, secret[:12], "--transcripts", "--no-redact")) == 1


def test_the_conversation_of_a_withheld_session_is_not_searched(daybook, home):
    home.session().prompt("A kittiwake").reply().prompt("Elsewhere", cwd="/home/dev/diary").reply(cwd="/home/dev/diary")
    flags = ["--transcripts", "--exclude-project", "diary"]
    assert len(daybook.json("search", home, "kittiwake", "--transcripts")) == 1
    assert len(daybook.json("search", home, "shop", *flags)) == 1
    assert daybook.json("search", home, "kittiwake", *flags) == []


def test_a_session_whose_log_is_gone_is_found_by_its_facts(daybook, home):
    home.session().title("Birds").prompt("Hello").reply("A kittiwake")
    assert len(daybook.json("search", home, "kittiwake", "--transcripts")) == 1
    root = home.write()
    next(root.rglob("*.jsonl")).unlink()
    assert [len(daybook.json("search", root, word, "--transcripts")) for word in ("birds", "kittiwake")] == [1, 0]


def test_no_words_is_wrong_usage(daybook, home):
    assert "at least one word" in daybook.run("search", home, '""', code=2).stderr


def test_it_counts_the_matches_and_leads_to_all(daybook, home):
    session = home.session().title("Birds").prompt()
    for number in range(5):
        session.commit(f"Ring tern {number}")
    printed = daybook.run("search", home, "tern")
    assert (printed.stdout.count("commit:"), printed.stdout.splitlines()[-1]) == (3, "  (3 of 5 matches)")
    assert "--all-matches" in printed.stderr
    (row,) = daybook.json("search", home, "tern", "--all-matches")
    assert (len(row["matches"]), row["match_count"]) == (5, 5)


def test_who_opened_a_pull_request_comes_before_who_worked_on_it(daybook, home):
    home.session("s1", at="2026-05-04T09:00:00Z").prompt().bash("gh pr create", "https://github.com/a/shop/pull/65")
    home.session("s2").prompt().reply().pr_link(65, "a/shop")
    rows = daybook.json("search", home, "PR", "65")
    assert [(row["id"], row["matches"][0]["kind"]) for row in rows] == [("s1", "pull request"), ("s2", "worked on")]

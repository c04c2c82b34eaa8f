"""What came of the work is on weeks, projects and sessions, once, and never on a day."""

import shutil

import orjson
import pytest

from daybook.model.clock import Clock
from daybook.model.named_json import from_json, to_json
from daybook.model.outcomes import OpenItem
from daybook.model.periods import week_of
from daybook.model.reports import Figures, Portion, Session, Share
from daybook.model.spend import Spend, Tokens, total_spend
from daybook.model.work import CommitRow, PullRow, Work
from daybook.privacy.gate import Gate, Privacy
from daybook.render.data.sessions import day_data, session_data
from daybook.render.data.summaries import project_data, review_data
from daybook.render.paths import Links
from daybook.render.theme import Theme
from daybook.render.views import leading_pieces
from daybook.runtime.cache import CacheFolder
from daybook.summary.days import day_of
from daybook.summary.projects import Rollup, project_history, rollup_of
from daybook.summary.reviews import Coverage, period_review
from daybook.summary.slices import slices_of
from daybook.summary.totals import rows_by
from tests.releases.support import RELEASES

AS_OF, CLOCK, GATE = "2026-06-01", Clock("UTC"), Gate(Privacy())
TAX = PullRow(7, "https://example.com/o/shop/pull/7", "o/shop", "Round the tax", "merged", AS_OF)
QUEUE = PullRow(8, "https://example.com/o/shop/pull/8", "o/shop", "Queue imports", "unmerged", AS_OF)
NO_WORK = Work()


def spend(usd):
    return Spend("", Tokens(output=usd * 1000), float(usd))


def share(outcome, usd, pull=None):
    return Share(outcome, pull, spend(usd), usd * 60_000)


def commit(sha, subject, state, pull=0, evidence="log"):
    return CommitRow(sha * 7, "topic", subject, evidence=evidence, state=state, as_of=AS_OF, pull=pull)


def card(name, day, shares, work=NO_WORK, **rest):
    figures = Figures(spend=total_spend(one.spend for one in shares) if shares else spend(32))
    portion = Portion("shop", "", "main", figures, work=work._replace(tasks=()), shares=shares)
    known = {"project": "shop", "branch": "main", "figures": figures, "portions": [portion], "shares": shares}
    return GATE.report(Session(name, [day], 1, 2, f"Session {name}", work=work, **known, **rest))[0]


COMMITS = [
    commit("a", "Round each line", "merged", 7),
    commit("b", "Cache the rates", "reverted", 7, "lines"),
    commit("c", "Add the queue", "unmerged", 8),
]
LEFT = [OpenItem("uncommitted", names=["notes.md"], size=3), OpenItem("unmerged", names=["topic"], size=1)]
MAIN = card(
    "maker",
    "2026-05-12",
    [share("merged", 2, TAX), share("reverted", 4, TAX), share("unmerged", 8, QUEUE), share("uncommitted", 16)],
    Work(COMMITS, [TAX, QUEUE], ["Read the code"]),
    open=LEFT,
)
CARDS = [
    card("early", "2026-04-30", [share("merged", 64, TAX)]),
    MAIN,
    card("review", "2026-05-12", [share("merged", 1, TAX)], is_review=True, started_by="maker"),
    card("old", "2026-05-13", []),
]
EARLY, *WEEK = [one for own in CARDS for one in slices_of(own)]
REVIEW = period_review(week_of("2026-05-12"), WEEK, [], Coverage())


@pytest.fixture(scope="module")
def draw(tmp_path_factory):
    theme = Theme(None, CLOCK, Privacy(), CacheFolder(tmp_path_factory.mktemp("cache")))

    def page(template, **values):
        links = Links("", template.rpartition(".")[2], {}, True)
        return theme.render(template, links=links, before="", after="", related=[], warnings=(), redactions=0, **values)

    return page


@pytest.mark.parametrize("is_whole", [False, True])
def test_templates_copied_from_0_2_0_label_what_git_finds_open(tmp_path, is_whole):
    old = RELEASES / "0.2.0/themes"
    (tmp_path / "parts").mkdir()
    shutil.copy(old / "parts/outcomes.html", tmp_path / "parts")
    theme = Theme(old if is_whole else tmp_path, CLOCK, Privacy(), CacheFolder(tmp_path / "cache"))
    common = {"links": Links(), "warnings": (), "redactions": 0}
    week = theme.render("period.html", review=REVIEW, before="", after="", related=[], **common)
    session = theme.render("session.html", session=MAIN, pages=[], **common)
    for page in (week, session):
        assert '<span class="chip warn">Files</span>' in page and '<span class="chip warn">Branch</span>' in page


def costs(data):
    return {row["outcome"]: row["cost_usd"] for row in data["cost_by_outcome"]}


def test_outcomes_add_up_and_a_card_without_shares_is_unknown():
    data = review_data(REVIEW, CLOCK)
    expected = {"merged": 3, "unmerged": 8, "reverted": 4, "uncommitted": 16, "unknown": 32}
    assert costs(data) == costs(data["projects"][0]) == expected
    assert data["totals"]["cost_usd"] == 63
    assert {row.names[0]: row.total.figures.spend.usd for row in rows_by(WEEK, ["outcome"])} == expected


def test_totals_by_pull_request_have_its_cost_time_and_commits():
    rows = [(*row.names, row.total) for row in rows_by(WEEK, ["pr"])]
    assert [(name, one.figures.spend.usd, one.figures.active_ms // 60_000, one.commits) for name, one in rows] == [
        ("", 48, 16, 0),
        ("o/shop#8", 8, 8, 1),
        ("o/shop#7", 7, 7, 2),
    ]


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_project_gives_a_pull_request_all_that_went_into_it(is_archived):
    stored = GATE.report(from_json(Rollup, orjson.loads(to_json(rollup_of([EARLY])))))[0]
    slices, archive = (WEEK, [stored]) if is_archived else ([EARLY, *WEEK], [])
    data = project_data(project_history(MAIN.project, slices, archive, lambda _: True), CLOCK)
    tax = data["pull_requests"][0]
    assert [tax[key] for key in ("number", "state", "cost_usd", "active_seconds")] == [7, "merged", 71, 71 * 60]
    assert (tax["sessions"], tax["reviews"]) == (["early", "maker"], ["review"])
    assert (data["as_of"], sum(costs(data).values())) == (AS_OF, 127)
    assert [item["kind"] for item in data["open"]] == ["uncommitted", "unmerged"]


@pytest.mark.parametrize("kind", ["html", "md"])
def test_a_week_lists_each_piece_once_under_its_state(draw, kind):
    text = draw(f"period.{kind}", review=REVIEW)
    in_order = [
        "Merged: 1 pull request · $3.00",
        "Round the tax",
        "1 session · 1 review · 7 min · $7.00",
        "Round each line",
        "Waiting to be merged: 1 pull request · $8.00",
        "Add the queue",
        "Reverted: 1 commit · $4.00",
        "Cache the rates",
        "credited to the session because it holds its edits",
        "1 task completed",
        "Edits in no commit: notes.md and 2 more",
        "1 commit not merged on topic",
        "as of 1 Jun 2026",
    ]
    assert [text.count(words) for words in in_order] == [1] * len(in_order)
    assert sorted(in_order, key=text.index) == in_order


@pytest.mark.parametrize("kind", ["html", "md"])
def test_a_day_has_no_later_knowledge(draw, kind):
    text = draw(f"day.{kind}", day=day_of("2026-05-12", [MAIN]))
    assert "credited to the session because it holds its edits" in text
    assert [word for word in ("merged", "reverted", "no commit", "notes.md", "1 Jun") if word in text.lower()] == []


def test_only_a_sessions_json_has_states():
    (day,), whole = day_data(day_of("2026-05-12", [MAIN]), CLOCK)["sessions"], session_data(MAIN, CLOCK)
    bare = {"sha": "bbbbbbb", "branch": "topic", "subject": "Cache the rates", "evidence": "lines"}
    assert (day["work"]["commits"][1], day["open"]) == (bare, [])
    assert ["state" in pull for pull in day["work"]["pull_requests"]] == [False, False]
    assert whole["work"]["commits"][1] == {**bare, "state": "reverted", "as_of": AS_OF}
    assert costs(whole) == {"merged": 2, "unmerged": 8, "reverted": 4, "uncommitted": 16}


def test_a_day_keeps_a_merge_that_its_own_log_proves():
    proved = card("s", "2026-05-12", [], Work(pull_requests=[TAX._replace(as_of="")]))
    assert day_of("2026-05-12", [proved]).sessions[0].work.pull_requests[0].state == "merged"


@pytest.mark.parametrize("kind", ["html", "md"])
def test_without_git_work_is_only_done(draw, kind):
    work = Work([CommitRow("aaaaaaa", "main", "Round each line")], [TAX._replace(state="", as_of="")], ["Read it"])
    shares = [share("no-edits", 1), share("unknown", 2, work.pull_requests[0])]
    review = period_review(REVIEW.name, slices_of(card("s", "2026-05-12", shares, work)), [], Coverage())
    text = draw(f"period.{kind}", review=review)
    assert "Done: 1 pull request, 1 other commit" in text
    assert "1 session · 2 min · $2.00" in text
    assert [word for word in ("Shipped", "erged", "unknown", "as of") if word in text] == []


@pytest.mark.parametrize("kind", ["html", "md"])
def test_a_commit_with_its_pull_requests_title_is_named_by_its_hash_alone(draw, kind):
    work = Work([CommitRow("aaaaaaa", "main", TAX.title)], [TAX])
    text = draw(f"day.{kind}", day=day_of("2026-05-12", [card("s", "2026-05-12", [], work)]))
    assert (text.count(TAX.title), text.count("aaaaaaa")) == (1, 1)


@pytest.mark.parametrize("kind", ["html", "md"])
def test_a_pull_request_with_no_title_takes_its_first_commits_subject(draw, kind):
    own = card("s", "2026-05-12", [], Work(COMMITS[:1], [TAX._replace(title="")]))
    text = draw(f"period.{kind}", review=period_review(REVIEW.name, slices_of(own), [], Coverage()))
    assert {"html": ">Round each line</a>", "md": "[Round each line]("}[kind] in text


def test_a_day_has_no_title_that_only_git_knows():
    own = card("s", "2026-05-12", [], Work(pull_requests=[TAX._replace(from_git="title"), QUEUE]))
    assert [pull.title for pull in day_of("2026-05-12", [own]).sessions[0].work.pull_requests] == ["", QUEUE.title]


def test_a_pull_request_is_listed_only_under_its_own_project(daybook, home):
    s = home.session(cwd="/srv/shop", branch="photos").prompt().edit()
    s.set(cwd="/srv/servers", gitBranch="main").edit().commit("Make room").set(cwd="/srv/shop", gitBranch="photos")
    s.set(cwd="/srv/servers").reply().set(cwd="/srv/shop").edit().commit("Keep a small copy")
    s.bash("gh pr create --title Photos", "https://github.com/acme/store/pull/3").set(cwd="/srv/servers").reply()
    site = daybook.build(home)
    week = orjson.loads(site.text("data/weeks/2026-W20.json"))
    listed = {one["project"]: [pull["number"] for pull in one.get("pull_requests", [])] for one in week["projects"]}
    assert listed == {"shop": [3], "servers": []}
    assert ["store#3" in site.text(f"projects/{name}.md") for name in ("shop", "servers")] == [True, False]


@pytest.mark.parametrize(("merged", "shown"), [(1, ["merged", "unmerged"]), (5, ["merged", "merged", "unmerged"])])
def test_the_index_keeps_a_row_for_work_that_is_waiting(merged, shown):
    work = Work([commit(str(n), f"Change {n}", "merged") for n in range(merged)], [QUEUE])
    review = period_review(REVIEW.name, slices_of(card("s", "2026-05-12", [], work)), [], Coverage())
    assert [piece.state for piece in leading_pieces(review.projects[0].results, 3)] == shown

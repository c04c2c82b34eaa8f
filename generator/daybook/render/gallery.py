"""Draws the theme gallery, from invented reports that put every component into each of its states."""

from typing import Any

from daybook.model.agents import Agent, Workflow
from daybook.model.errors import MALFORMED_LINES, BuildWarning
from daybook.model.facts import MAIN
from daybook.model.headlines import Clues
from daybook.model.limits import FIVE_HOURS, Fallback, Limits, Reading, Refusal
from daybook.model.money import Money
from daybook.model.outcomes import RATE_LIMIT, Check, Extensions, Friction, Moment, OpenItem
from daybook.model.periods import month_of, week_of
from daybook.model.reports import YOLO, Approval, ChainNode, Figures, Kin, ModeChange, Portion, Session, Share
from daybook.model.spend import Spend, Tokens
from daybook.model.tasks import Task, TaskList
from daybook.model.work import CommitRow, FileRow, PullRow, Work
from daybook.privacy.gate import Gate, Privacy
from daybook.render.paths import InnerLinks
from daybook.render.theme import Theme
from daybook.render.transcripts.diffs import diff
from daybook.render.transcripts.excerpts import Excerpt, excerpt
from daybook.render.transcripts.prose import Prose
from daybook.render.transcripts.turns import Step, Turn
from daybook.summary.days import day_of, totals_of
from daybook.summary.index import overview_of
from daybook.summary.reviews import Coverage, Review, period_review
from daybook.summary.slices import Slice, slices_of

_DAY = "2026-05-14"
_SPEND = Spend("claude-sonnet-4-6", Tokens(1200, 48_000, 310_000, 5_400_000), 3.51)
_MONEY = Money(0.01, 0.72, 1.16, 1.62, cache_after_break=1.05, calls=44, context=5_711_200)
_UNPRICED = Spend("local-model", Tokens(9000, 2000), unpriced=11_000)
_TASKS = {
    "Default": [
        Task("1", "Map the checkout code", status="completed"),
        Task(
            "2", "Move tax into its own module", "Keep the old names importable for one release.", "in_progress", "tax"
        ),
        Task("3", "Update the API reference"),
    ],
    "Empty": [],
    "BlockedByChain": [
        Task("1", "Add the column", status="in_progress"),
        Task("2", "Fill the column", blocked_by=["1"]),
        Task("3", "Drop the old column", blocked_by=["2", "9"]),
    ],
}


def _at(minute: float) -> int:
    return 1_778_749_200_000 + int(minute * 60_000)  # Minutes count from 09:00 UTC.


def _agent(name: str, description: str, start: float, end: float, **rest: Any) -> Agent:
    spend = _SPEND._replace(usd=(end - start) / 20)
    known: dict[str, Any] = {
        "parent": MAIN,
        "agent_type": "Explore",
        "status": "completed",
        "has_log": True,
        "total": spend,
    } | rest
    times: dict[str, Any] = {"start": _at(start), "end": _at(end)}
    return Agent(name, description=description, model="claude-haiku-4-5", tool_calls=7, spend=spend, **times | known)


def _session(name: str, title: str, start: int = 0, **rest: Any) -> Session:
    figures = Figures(31, 44, 20, 6, 38, 0, 35 * 60_000, _SPEND)
    active = [(_at(start), _at(start + 20)), (_at(start + 30), _at(start + 45))]
    known: dict[str, Any] = {
        "project": "shop",
        "branch": "main",
        "figures": figures,
        "active": active,
        "models": [_SPEND],
        "money": Money() if "figures" in rest else _MONEY,
    } | rest
    return Session(name, [_DAY], _at(start), _at(start + 45), title, **known)


def _with_portion(card: Session) -> Session:
    """Put all of a card's work in one portion, since a review is added up from portions."""
    amounts = card.figures, card.active, card.models, card.work
    portion = Portion(card.project, "", card.branch, *amounts, shares=card.shares, money=card.money)
    return card._replace(portions=[portion])


def _sessions() -> dict[str, Session]:
    run = {"run_id": "wf_1", "agent_type": "workflow-subagent"}
    return {
        "plain": _session(
            "5d1e0c2a",
            "Round tax by line",
            work=Work(
                [CommitRow("4f2a9c1", "main", "Round tax by line, not by order")],
                [PullRow(42, "https://example.com/shop/pull/42", "example/shop")],
                ["Map the checkout code"],
                [FileRow("checkout/tax.py", 24, 9), FileRow("tests/test_tax.py", 40, 0)],
            ),
            tools=[("Read", 21), ("Edit", 9), ("Bash", 8)],
            modes=[ModeChange(_at(0), "plan"), ModeChange(_at(9), "acceptEdits")],
            agent_types=[_SPEND._replace(name="main session")],
            recap="Tax is now rounded by line, and the totals match the invoices. Next: the API reference.",
            last_check=Check(_at(41), passed=True),
            friction=Friction(7, 0, 0, 1, 1, 1, 1.05, [("Bash", 5), ("Edit", 2)]),
            extensions=Extensions([("changelog", 1)], [("review", 2)], [("issues", 4)]),
            context=[(_at(minute), 20_000 + minute % 32 * 4500) for minute in (*range(21), *range(30, 46))],
            moments=[
                *(Moment(_at(minute), "prompt") for minute in (0, 9, 30)),
                *(Moment(_at(30), "rebuild"), Moment(_at(32), "compaction"), Moment(_at(43), "commit")),
            ],
        ),
        "delegating": _session(
            "7b3f91d4",
            "Audit the payment flow",
            10,
            agents=[
                _agent("a1", "Trace a payment", 11, 25, total=_SPEND._replace(usd=0.95)),
                _agent("a2", "Read the webhook handlers", 13, 18, parent="a1", depth=1),
                _agent("a3", "Check the refunds", 11, 16, status="killed"),
                Agent("a4", MAIN, description="List the currencies", status="running", start=_at(30), end=_at(30)),
                _agent("a5", "", 40, 42, parent=None, status="unknown", agent_type=""),
            ],
            pending_agents=2,
            open=[OpenItem("checks", _at(50)), OpenItem("agents", _at(16), "", ["Check the refunds"], 1)],
        ),
        "workflow": _session(
            "9c4a7e15",
            "Review every module",
            70,
            project="ledger",
            agents=[
                _agent("w1", "Review orders", 71, 80, phase="Map", **run),
                _agent("w2", "Review stock", 71, 74, phase="Map", status="failed", **run),
                _agent("w3", "Review stock", 74, 83, phase="Map", attempt=2, **run),
                _agent("w4", "Merge the findings", 83, 90, phase="Merge", **run),
            ],
            workflows=[Workflow("wf_1", "", "review", ["Map", "Merge"], "completed", _at(71), _at(90), ["w1"])],
            pending_workflows=1,
            open=[OpenItem("question", _at(115), "plan"), OpenItem("tasks", 0, "in_progress", ["Add the column"], 1)],
            task_lists=[TaskList("", _TASKS["BlockedByChain"])],
        ),
        "risky": _session(
            "c2d8b6f0",
            "Clear the build cache",
            130,
            modes=[ModeChange(_at(130), "default"), ModeChange(_at(150), YOLO)],
            is_yolo=True,
            approvals=[
                Approval("denied", _at(131), "c1", "Bash", "user-rejected", MAIN),
                Approval("approved", _at(133), "c2", "Edit", "", MAIN),
                Approval("edited", _at(135), "c3", "Bash", "", MAIN),
                Approval("refused", _at(140), "c4", "", "cyber", MAIN),
                Approval("denied", _at(142), "c5", "Write", "hook", MAIN, "hook"),
            ],
            other_approvals=34,
            open=[OpenItem("error", _at(175), RATE_LIMIT)],
            friction=Friction(api_errors=3, rate_limits=2),
            limits=Limits(refusals=[Refusal(_at(175), "", FIVE_HOURS, _at(300))]),
            fallbacks=[Fallback(0, "claude-opus-4-6", "claude-sonnet-4-6", "overloaded")],
        ),
        "fork": _session(
            "e6a05b93",
            "Try a queue",
            190,
            kin=Kin(
                "d1f47c28",
                chain=[
                    ChainNode("0a9e3d71", 0, "missing"),
                    ChainNode(
                        "d1f47c28", 1, "shown", _at(100), "Speed up imports", first_day=_DAY, last_day=_DAY, messages=64
                    ),
                    ChainNode(
                        "e6a05b93", 2, "shown", _at(190), "Try a queue", first_day=_DAY, last_day=_DAY, messages=95
                    ),
                    ChainNode("f8b2c640", 2, "outside", _at(1500), first_day="2026-05-15"),
                ],
            ),
        ),
        "idle": _session(
            "1b7d4e62",
            "",
            250,
            clues=Clues(gist="Ran /model"),
            is_housekeeping=True,
            figures=Figures(),
            active=[],
            models=[],
        ),
    }


def _turn() -> Turn:
    def tool(name: str, kind: str, subject: str, **rest: Any) -> Step:
        return Step("tool", name, tool_kind=kind, subject=subject, **rest)

    output = excerpt("\n".join(f"test_tax.py::test_case_{n} passed" for n in range(40)), 300)
    answer = "Tax is now rounded **by line**.\n\n| order | tax |\n|---|---|\n| A | 1.20 |\n\n"
    answer += "```python\nround(tax, 2)  # each\n```"
    steps = [
        Step("mark", "mode", subject="accept edits"),
        Step("thinking", text=Excerpt("The totals differ by a cent, so the rounding comes too late.")),
        tool("Bash", "command", "Run the tests", source=Excerpt('pytest -k "tax"'), language="bash", text=output),
        tool("Edit", "edit", "checkout/tax.py", diff=diff([("def tax():\n    return a", "def tax():\n    return b")])),
        tool("ExitPlanMode", "plan", "Rounding", prose=Excerpt("1. Round each line\n2. Sum"), decision="approved"),
        tool(
            "AskUserQuestion",
            "question",
            "Half up?",
            questions=[("Half up?", ["Yes", "No"])],
            answers={"Half up?": "Yes"},
        ),
        tool("TodoWrite", "task", "1 of 2 done", checklist=[("Fix it", "completed"), ("Test it", "in_progress")]),
        tool(
            "mcp__issues__get", "other", "", source=Excerpt('{"id": 7}'), text=Excerpt("No such issue"), is_error=True
        ),
        tool(
            "Bash",
            "command",
            "git push --force",
            source=Excerpt("git push --force"),
            decision="denied",
            reason="user-rejected",
        ),
        Step("mark", "api_error", Excerpt("529 overloaded_error")),
        Step("mark", "compaction"),
        Step("text", text=Excerpt(answer)),
        Step("mark", "interrupt"),
    ]
    return Turn(_DAY, _at(0), "turn-1", Excerpt("Why is the tax a cent off?"), steps=steps)


def _with_findings() -> Session:
    """Invent a session whose work git has been asked about, and which had every outcome."""
    as_of, url = "2026-05-20", "https://example.com/shop/pull/{}"
    tax = PullRow(42, url.format(42), "example/shop", "Round tax by line", "merged", as_of)
    queue = PullRow(43, url.format(43), "example/shop", "Queue the imports", "unmerged", as_of)
    commits = [
        CommitRow(sha, branch, subject, evidence=evidence, state=state, as_of=as_of, pull=pull)
        for sha, branch, subject, evidence, state, pull in [
            ("4f2a9c1", "tax", "Round each line before the sum", "log", "merged", 42),
            ("8c03be7", "tax", "Test half cents", "lines", "merged", 42),
            ("d95e1a0", "queue", "Queue the imports", "log", "unmerged", 43),
            ("27b6f4d", "main", "Cache the rates", "lines", "reverted", 0),
        ]
    ]
    parts = [("merged", tax, 1.9), ("unmerged", queue, 0.8), ("reverted", None, 0.4), ("uncommitted", None, 0.3)]
    shares = [
        Share(outcome, pull, _SPEND._replace(name="", usd=usd), int(usd * 600_000))
        for outcome, pull, usd in [*parts, ("no-edits", None, 0.11)]
    ]
    left = [OpenItem("uncommitted", 0, "", ["docs/tax.md"], 1), OpenItem("unmerged", 0, "", ["queue"], 1)]
    work = Work(commits, [tax, queue], ["Map the checkout code"])
    return _with_portion(_session("3e8c5a17", "Mend the checkout", work=work, shares=shares, open=left))


def _at_a_limit() -> list[Slice]:
    """Return the slices of a session that filled a window and was refused, for each agent."""
    card = _with_portion(_session("7b2e9d40", "Move tax into its own module"))
    start, hour = card.start, 3_600_000
    reset, full = start + 5 * hour, start + 3 * hour
    readings = [Reading(start + n * hour, "codex", FIVE_HOURS, reset, used) for n, used in enumerate((4, 35, 80, 100))]
    refused = Limits((), [Refusal(full, "", FIVE_HOURS, reset)], [(start, full, _SPEND.usd)])
    codex = card._replace(id="019e2a41", agent="codex", limits=refused._replace(readings=readings, refusals=()))
    return [*slices_of(card._replace(limits=refused)), *slices_of(codex)]


def _reviews(gate: Gate) -> dict[str, Review]:
    def slices(*days: str) -> list[Slice]:
        cards = [
            _with_portion(card)._replace(days=[day], sources=[("ada", "sam")[number % 2]])
            for number, card in enumerate(_sessions().values())
            for day in days[number % len(days) :][:2]
        ]
        return gate.report([one for card in cards for one in slices_of(card)])[0]

    week, now, before = week_of(_DAY), slices("2026-05-11", "2026-05-12", _DAY), slices("2026-05-07")
    states = {
        "A whole week": period_review(week, now, before, Coverage()),
        "Unfinished, after a week that is known in part": period_review(
            week, now, before, Coverage("2026-05-07", _DAY)
        ),
        "The first month": period_review(month_of(_DAY), [*before, *now], [], Coverage("2026-05-07")),
        "With a plan and its limits": period_review(
            month_of(_DAY), gate.report(_at_a_limit())[0], [], Coverage(), [("claude-code", 20)]
        ),
        "With git": period_review(week, gate.report(slices_of(_with_findings()))[0], [], Coverage()),
    }
    return {gate.ident(state): review for state, review in states.items()}


def gallery(theme: Theme) -> str:
    """Render the gallery as one HTML page."""
    gate = Gate(Privacy(recaps=True))

    def gated(report: Any) -> Any:
        return gate.report(report)[0]

    sessions: dict[str, Session] = {gate.ident(name): gated(session) for name, session in _sessions().items()}
    day = day_of(_DAY, sessions.values())
    return theme.render(
        "gallery.html",
        links=InnerLinks(),
        embedded=theme.embedded(),
        warnings=gated([BuildWarning(MALFORMED_LINES, "5d1e0c2a.jsonl")]),
        redactions=2,
        sessions=sessions,
        day=day,
        reviews=_reviews(gate),
        overview=overview_of([totals_of(day)], len(sessions)),
        spends=gated([_SPEND, _UNPRICED]),
        task_states={gate.ident(state): gated(TaskList("", tasks)) for state, tasks in _TASKS.items()},
        sample_turn=_turn(),
        prose=Prose(),
        session=sessions["plain"],
        agents={},
    )

"""The index leads with the latest week, has true time in its chart, and stays short."""

import re
from datetime import date, timedelta

from daybook.model.reports import Figures
from daybook.model.spend import Spend, Tokens
from daybook.render.charts.cost import cost_by_time
from daybook.summary.days import DayTotals


def day(name, usd):
    return DayTotals(name, 1, Figures(spend=Spend("", Tokens(1), usd)), 0, 0, (), (), ())


def test_an_idle_stretch_is_a_gap_and_the_axes_are_labelled():
    chart = cost_by_time([day("2026-05-01", 3), day("2026-05-02", 1.5), day("2026-05-10", 0)])
    assert [(bar.x, bar.width, bar.height) for bar in chart.bars] == [(1, 8, 100), (11, 8, 50), (91, 8, 0)]
    assert [label for _, label in chart.levels] == ["$3", "$2", "$1", "$0"]
    assert chart.ticks[:2] == [(5, "1 May"), (25, "3 May")]


def test_longer_spans_go_by_week_and_then_by_month():
    days = [day((date(2024, 1, 1) + timedelta(n)).isoformat(), 1) for n in range(1096)]
    for count, unit, bars in [(70, "day", 70), (364, "week", 52), (1096, "month", 36)]:
        chart = cost_by_time(days[:count])
        assert (chart.unit, len(chart.bars), sum(bar.spend.usd for bar in chart.bars)) == (unit, bars, count)


def test_three_years_lead_with_the_latest_week_and_name_the_costliest_day_of_all(daybook, home, visit):
    for number in range(110):
        session = home.session(cwd=f"/srv/p{number % 20}", at="2023-05-01T09:00:00Z").wait(days=number * 10)
        session.prompt().reply(output=10**6 if number == 0 else 100).commit(f"Change {number}")
    site = daybook.build(home, "--format", "html,md")
    for name, link in [("index.html", r'href="([^"#]+)"'), ("index.md", r"\]\(([^)]+)\)")]:
        text = site.text(name)
        assert re.search(r"The costliest day was .*Monday 1 May 2023", text)
        assert re.findall(r"Change \d+", text) == ["Change 109"]
        assert text.index("weeks/2026-W17") < text.index("Change 109") < text.index("projects/p8.")
        assert [path for path in re.findall(link, text) if ":" not in path and not (site.root / path).exists()] == []
    assert len(site.text("index.md").splitlines()) < 130
    page = visit(site.root / "index.html", viewport={"width": 1100, "height": 800}).page
    assert page.evaluate("document.documentElement.scrollHeight") < 2400
    assert page.locator(".time-chart a[href^='months/']").count() == 36

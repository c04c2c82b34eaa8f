"""Four agents that worked in one repository make one report."""

from tests.logs.opencode import OpenCodeHome
from tests.support import DAY


def test_four_agents_share_one_project_and_one_total(daybook, home, codex, copilot, tmp_path):
    shop, opencode = "/home/dev/shop", OpenCodeHome(tmp_path / "opencode")
    home.session(cwd=shop).title("Cart totals").prompt().commit("Fix the cart", sha="aaa1111").reply()
    codex.thread(cwd=shop).prompt().commit("Add discounts", sha="bbb2222").reply()
    receipts = opencode.session("Receipts", directory=shop).prompt("Send receipts")
    receipts.shell("git commit -F notes", "[main ccc3333] Send receipts\n 1 file changed, 1 insertion(+)").reply(
        "Done."
    )
    copilot.session(cwd=shop).rename("Payments").prompt().commit("Take payment", sha="ddd4444").reply()
    opencode.close()
    others = [word for root in (codex.write(), opencode.root, copilot.write()) for word in ("--source", root)]

    site = daybook.build(home, *others, "--strict", "--transcripts")
    cards = site.day()["sessions"]
    assert {one["meta"]["agent"]: (one["project"], one["work"]["commits"][0]["sha"]) for one in cards} == {
        "claude-code": ("shop", "aaa1111"),
        "codex": ("shop", "bbb2222"),
        "opencode": ("shop", "ccc3333"),
        "copilot": ("shop", "ddd4444"),
    }
    (row,) = daybook.json("totals", home, *others, "--all", "--by", "project")
    assert (row["project"], row["sessions"], row["prompts"], row["commits"]) == ("shop", 4, 4, 4)
    assert all(card["cost_usd"] > 0 for card in cards)
    for page in (f"days/{DAY}.html", "weeks/2026-W20.html"):
        assert all(name in site.text(page) for name in ("Claude Code", "Codex", "OpenCode", "Copilot CLI"))

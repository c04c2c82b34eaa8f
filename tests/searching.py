"""Invented sessions to search, and one table of cases for the terminal and the browser."""

import random

REJECTED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"

CASES = [
    ("deep-manifest tar", ["packer"]),  # a branch and a commit
    ("crates", ["packer"]),
    ("2026-05-15", ["packer"]),
    ("05-15", []),
    ("pack", ["packer"]),
    ("acker", []),
    ("CREME brulee", ["dessert"]),
    ("stra\u00dfe sme\u0301ller", ["dessert"]),
    ("chef's", ["dessert"]),
    ("chef’s", ["dessert"]),
    ("red kite", ["exact", "together", "apart"]),
    ('"red kite"', ["exact"]),
    ("“red  kite”", ["exact"]),
    ('"red kite', ["exact"]),
    ('"kite red"', []),
    ("kite", ["apart", "together", "exact"]),
    ("kite tar", []),
    ("monday tuesday", ["long"]),  # on two days
    ("rsync --archive", ["tools"]),
    ('grep "two words" notes', ["tools"]),
    ('"move the ladder first"', ["tools"]),
    ("scaffold gantry", ["tools"]),  # a question and an option
    ("cobalt", ["tools"]),
    ('"keep the drafts"', ["tools"]),
    ("proceed", []),
    ("toolnoise", []),
    ('"a bold claim in the guide"', ["tools"]),
    ("hiddenaddress", []),
    ("firstword lastword", ["long"]),
    ("middleword", []),
    ('"headend tailstart"', []),
    ("subjectend", []),
    ("oar", ["opener", "nearby"]),  # a whole word, and then a later "board"
    ("7e57ab1" + "0" * 33, ["opener", "talker"]),
    ("https://github.com/example/shop/commit/7e57ab1" + "0" * 33, ["opener", "talker"]),
    ("7e57ab2" + "0" * 33, []),
    ("PR 65", ["elsewhere", "opener", "talker"]),
    ("pull request #65,", ["elsewhere", "opener", "talker"]),
    ("#65", ["elsewhere", "opener", "talker"]),
    ('"PR 65"', ["talker"]),
    ("PR 6", []),
    ("PR 65 oar", ["opener"]),
    ("example/shop#65", ["opener"]),
    ("https://github.com/example/shop/pull/65/files#diff-1", ["opener"]),
    ("./hull/keel.go:120", ["opener", "nearby"]),
    ("hull\\keel.go:120:7:", ["nearby", "opener"]),
    ("/opt/checkout/hull/keel.go", ["opener"]),
    ("https://github.com/example/shop/blob/main/hull/keel.go#L12", ["opener"]),
    ("./(keel[.go", []),
]

# Whether the match is what lies at its own place on the screen.
IN_VIEW = """(() => {
  const box = document.querySelector("main mark")?.getClientRects()[0];
  return Boolean(box && document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)?.closest("mark"));
})()"""


def fill(home):
    packer = home.session("packer", cwd="/srv/crates", branch="deep-manifest", at="2026-05-15T09:00:00Z")
    packer.prompt("Go").commit("Write the tar header").commit("Wordy " * 40, sha="abc1234").reply()
    home.session("dessert").title("The chef’s crème brûlée").prompt("Strasse smeller").reply()
    home.session("exact", at="2026-05-11T09:00:00Z").prompt("A red\nkite flew").reply()
    home.session("together", at="2026-05-12T09:00:00Z").prompt("The kite is red").reply()
    home.session("apart", at="2026-05-13T09:00:00Z").prompt("A kite").reply("It is red")
    tools = home.session("tools").prompt("Go").bash("rsync --archive a b", "toolnoise").bash('grep "two words" notes')
    tools.tool("ExitPlanMode", {"plan": "# Steps\n\n1. Move the **ladder** first"})
    asked = {"question": "Which scaffold?", "options": [{"label": "Gantry"}]}
    tools.tool("AskUserQuestion", {"questions": [asked]}, data={"answers": {"Which scaffold?": "Cobalt"}})
    tools.call("Bash", {"command": "rm x"}).result(REJECTED + "keep the drafts", error=True)
    tools.reply("A **bold** `claim` in [the guide](https://example.com/hiddenaddress).")
    long = home.session("long", at="2026-05-18T09:00:00Z").prompt("Monday").reply()
    long.task_create("Lengthy " * 50 + "subjectend")
    head, tail = "firstword " + "x " * 20_000 + "headend", "tailstart " + "z " * 7000 + "lastword"
    long.prompt(f"{head}\n{'y ' * 10_000}middleword {'y ' * 10_000}\n{tail}").reply()
    long.prompt("Tuesday", timestamp="2026-05-19T09:00:00Z")
    opener = home.session("opener", at="2026-05-04T09:00:00Z").prompt("Go").edit("hull/keel.go")
    opener.commit("Mend the oar", sha="7e57ab1").bash("gh pr create", "https://github.com/example/shop/pull/65")
    nearby = home.session("nearby", at="2026-05-05T09:00:00Z").prompt("Go").edit("old/hull/keel.go")
    nearby.commit("Mend the board").bash("gh pr create", "https://github.com/example/shop/pull/650")
    elsewhere = home.session("elsewhere", at="2026-05-06T09:00:00Z").prompt("Go")
    elsewhere.bash("gh pr create", "https://github.com/example/yard/pull/65")
    home.session("talker", at="2026-05-07T09:00:00Z").title("Chat").prompt("Is 7e57ab1 in PR 65?").reply()
    return home


def talk(home, seed=13):
    """Long conversations of made-up words. Returns phrases from their prompts, answers and commands."""
    chance, phrases = random.Random(seed), []

    def words(count):
        return ["".join(chance.choices("abcdefghilmnoprstu", k=6)) for _ in range(count)]

    def around(form):
        phrase = words(3)
        phrases.append(" ".join(phrase))
        return "\n".join([*words(chance.randrange(60)), form.format(*phrase), *words(chance.randrange(60))])

    for _ in range(2):
        session = home.session()
        for _ in range(6):
            session.prompt(around("{} {}\n{}")).reply(around("{} `{}` {}")).bash(around("{} '{}' {}"))
            agent = session.spawn("Helper", around("{} {} {}")).bash(around('{} {} "{}"'))
            agent.finish("Done").reply(around("**{} {}** {}"))
    return phrases

"""Each piece of text is a word of its own, so a test can list exactly which ones came out."""

import base64
import re

import pytest

from tests.logs.conversation import PIXEL
from tests.support import DAY

FACTS = {"title", "project", "branch", "agent", "task", "detail", "todo", "commit", "repo", "file", "run", "phase"}
FACTS |= {"tool", "kind", "step"}
RECAPS = {"recap", "heading"}
PROMPTS = {"firstline", "agentline"}
CONVERSATION = {"secondline", "agentrest", "later", "thought", "reply", "command", "output", "old", "new", "denied"}
CONVERSATION |= {"result", "plan", "question", "answer", "summary", "error", "edited", "slash", "queued", "input"}


def words_in(daybook, home, *flags, replay=True):
    site = daybook.build(home, *flags)
    texts = [*site.files(), *(data.decode("utf-8", "replace") for data in site.files().values()), site.result.output]
    days = () if "--day" in flags else ("--all",)
    export = daybook.folder / "export.html"
    texts += [daybook.run("export", home, "-o", export, *days, *flags).output, export.read_text("utf-8")]
    commands = [("digest", *days), ("standup", *days), ("list", *days, "--show-chain"), ("list", *days, "--json")]
    commands += [(name, "s1", *form) for name in ("show", "chain") for form in ((), ("--json",))]
    commands += [("replay", "s1"), ("tasks", "s1", "--json")] if replay else []
    texts += [daybook.run(command, home, *args, *flags).output for command, *args in commands]
    return set(re.findall(r"zq([a-z]+)", "\n".join(texts)))


@pytest.fixture
def talkative(home):
    home.session("s2").title("zqtitle").prompt().reply()
    s = home.session("s1", cwd="/srv/zqproject", branch="zqbranch")
    s.prompt("zqfirstline\nzqsecondline").think("zqthought").bash("zqcommand", "zqoutput").reply("zqreply")
    s.prompt("zqlater").edit("zqfile.py", "zqold", "zqnew").commit("zqcommit").pr_link(1, "example/zqrepo")
    s.task_create("zqtask", "zqdetail").todo_write({"zqtodo": "pending"}).tool("Other", {"text": "zqinput"})
    s.deny("zqtool", {"command": "zqdenied"}, kind="zqkind").tool("ExitPlanMode", {"plan": "# zqheading\nzqplan"})
    s.tool("AskUserQuestion", {"questions": [{"question": "zqquestion"}]}, data={"answers": {"zqquestion": "zqanswer"}})
    s.edited_approval("Bash", {"command": "ls"}, {"command": "zqedited"}).queued("zqqueued").command("x", "zqslash")
    s.spawn("zqagent", "zqagentline\nzqagentrest").finish("zqresult").compact("zqsummary").api_error("zqerror")
    s.workflow("zqrun", ["zqphase"]).agent("zqstep", "zqphase").finish().finish()
    s.refusal(explanation="zqerror").note("last-prompt", lastPrompt="zqignored").user("zqmeta", isMeta=True)
    s.system("away_summary", content="zqrecap")
    home.session("s3").prompt("zqfirstline").bash("pytest zqcommand", "1 failed in 0.1s zqoutput", error=True)
    return home


@pytest.mark.parametrize(
    ("flags", "allowed"),
    [
        ((), FACTS),
        (("--include-prompts",), FACTS | PROMPTS),
        (("--recaps",), FACTS | RECAPS),
        (("--transcripts",), FACTS | RECAPS | PROMPTS | CONVERSATION),
    ],
)
def test_a_level_shows_its_row_and_nothing_more(daybook, talkative, flags, allowed):
    assert words_in(daybook, talkative, *flags) == allowed


@pytest.mark.parametrize("level", ["--recaps", "--transcripts"])
def test_going_down_a_level_takes_its_text_out_of_the_site(daybook, talkative, level):
    assert daybook.build(talkative, level).containing("zqrecap")

    assert words_in(daybook, talkative) == FACTS


def test_a_prompt_is_cut_to_120_characters_and_shown_only_where_there_is_no_title(daybook, home):
    home.session("s1").prompt("word " * 30 + "zqend").spawn("Look", "word " * 30 + "zqagentend").finish()
    home.session("s2").title("zqtitle").prompt("zqtitled").reply()

    assert words_in(daybook, home, "--include-prompts") == {"title"}


def test_days_outside_the_range_show_nowhere(daybook, home):
    def work(session, word):
        session.set(gitBranch=word).prompt(word).bash(word, word).commit(word).edit(f"{word}.py").pr_link(
            1, f"a/{word}"
        )
        session.deny(word).spawn(word, word).finish(word).reply(word)

    session = home.session("s1", at="2026-05-16T09:00:00Z").prompt().permission_mode("zqbefore")
    work(session, "zqbefore")
    session.permission_mode("default").prompt("zqbefore").reply()
    work(session.at(f"{DAY}T09:00:00Z"), "zqinside")
    work(session.at("2026-05-18T09:00:00Z"), "zqafter")
    session.task_create("zqafter").todo_write({"zqafter": "pending"}).task_files().todo_file()
    session.fork("s2").title("zqfork").prompt("zqfork").reply()

    assert words_in(daybook, home, "--day", DAY, "--transcripts", replay=False) == {"inside"}


def test_a_runs_agent_that_starts_after_the_range_shows_nowhere(daybook, home):
    run = home.session("s1", at=f"{DAY}T23:50:00Z").prompt().workflow()
    run.agent("zqinside", "Map").wait(minutes=20).finish()
    run.agent("zqafter", "Merge").finish().finish()

    assert words_in(daybook, home, "--day", DAY, "--transcripts", replay=False) == {"inside"}


@pytest.mark.parametrize(("bounds", "style"), [(("--project", "shop"), "sdk"), (("--exclude-project", "zq*"), "first")])
def test_other_projects_show_nowhere_not_even_through_a_fork(daybook, home, bounds, style):
    parent = home.session("parent", cwd="/srv/zqclient", branch="zqbranch").title("zqtitle").prompt("zqprompt")
    parent.task_create("zqtask").commit("zqcommit").spawn("zqagent").finish().reply("zqreply")
    fork = parent.fork("s1", style=style, cwd="/srv/shop", branch="main").prompt("zqinside").reply()
    fork.fork("s2", cwd="/srv/zqother").title("zqchild").prompt("zqchild").reply()

    # The fork carries its parent's conversation on, so its own is withheld too. Stderr says what a pattern takes in.
    assert words_in(daybook, home, *bounds, "--transcripts", replay=False) <= {"client", "other"}
    site = daybook.build(home, *bounds, "--transcripts")
    assert (site.containing("zq"), site.session("s1")["withheld"]) == ([], True)
    assert "zq" not in daybook.run("digest", home, "--all", *bounds, "--transcripts").stdout
    assert not list(daybook.out.glob("sessions/parent*"))


def test_a_session_outside_the_bounds_cannot_be_exported_by_its_id(daybook, home):
    home.session("s1").prompt().reply()
    target = daybook.folder / "one.html"

    daybook.run("export", home, "-o", target, "--session", "s1", "--exclude-project", "shop", code=1)

    assert not target.exists()


@pytest.mark.parametrize("is_shown", [False, True])
def test_images_come_out_only_on_request(daybook, home, is_shown):
    flags = ["--transcripts", "--images"] if is_shown else ["--transcripts"]
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXEL}}
    home.session("s1").image().tool("Read", {"file_path": "a.png"}, [picture]).reply()
    export = daybook.folder / "one.html"

    site = daybook.build(home, *flags)
    daybook.run("export", home, "--all", "-o", export, *flags)

    assert (base64.b64decode(PIXEL) in site.files().values()) is is_shown
    assert not site.containing(PIXEL)
    assert export.read_text("utf-8").count(PIXEL) == 2 * is_shown
    assert daybook.run("replay", home, "s1", *flags).stdout.count(PIXEL) == 2 * is_shown


def test_an_image_that_is_no_plain_picture_is_left_out(daybook, home):
    home.session("s1").image(media_type="image/svg+xml").image(data='"><b>').image(data="A").reply()

    page = daybook.build(home, "--transcripts", "--images").text(f"sessions/s1/{DAY}.html")

    assert page.count("An image is left out") == 3
    assert "<img" not in page

"""A transcript's diffs against the files that its session's page counts."""

import html
import json
import re
from collections import defaultdict

import pytest

from tests.logs.tools import patch
from tests.support import DAY

STEP = re.compile(r'<span class="subject">([^<]*)</span> <span class="lines">(.*?)</summary>(.*?)</details>', re.DOTALL)
FILE = re.compile(r'<li><code>(.*?)</code> <span class="lines">(.*?)</li>')
KEY = [f"-----BEGIN {'PRIVATE'} KEY-----", *(f"Qz{n}x" * 16 for n in range(5)), f"-----END {'PRIVATE'} KEY-----"]


def counts(markup):
    return [sum(int(n.replace(",", "")) for n in re.findall(rf"[{sign}]([\d,]+)<", markup)) for sign in "+−"]


def drawn(markup):
    runs = (re.findall(rf"<{tag}>(.*?)</{tag}>", markup, re.DOTALL) for tag in ("ins", "del"))
    return [sum(run.count("\n") + 1 for run in found) for found in runs]


def by_name(rows):
    totals = defaultdict(lambda: [0, 0])
    for path, markup in rows:
        name = re.split(r"[/\\]", html.unescape(re.sub("<[^>]*>", "", path)))[-1]
        totals[name] = [a + b for a, b in zip(totals[name], counts(markup), strict=True)]
    return {name: total for name, total in totals.items() if any(total)}


def compared(site):
    """Each session's lines by file, as its transcripts and as its page have them; and every diff."""
    pairs, diffs = [], []
    for folder in sorted(path for path in site.root.glob("sessions/*") if path.is_dir()):
        steps = [step for page in folder.glob("*.html") for step in STEP.findall(page.read_text("utf-8"))]
        diffs += steps
        work = [step[:2] for step in steps if not re.search(r"\.claude/plans/|/memory/", step[0])]
        pairs.append((by_name(work), by_name(FILE.findall(site.text(f"sessions/{folder.name}.html")))))
    return pairs, diffs


def overwrite(session, name, hunks, content="new"):
    path = session.absolute(name)
    return session.tool("Write", {"file_path": path, "content": content}, data={"structuredPatch": hunks})


def test_every_diff_counts_what_the_session_page_counts(daybook, home):
    s = home.session("s1").prompt()
    overwrite(s, "over.py", patch("a\nb\nc\nd", "a\nz", 1), "a\nz")
    everywhere = {"file_path": s.absolute("all.py"), "old_string": "x", "new_string": "y", "replace_all": True}
    s.tool("Edit", everywhere, data={"structuredPatch": [patch(f"x{n}", f"y{n}", n * 20)[0] for n in range(3)]})
    s.create("deep/" * 30 + "named.py", "1\n2\n").edit("bare.py", "a", "b\nc", structured=False)
    s.edit("failed.py", error=True).deny("Write", {"file_path": s.absolute("denied.py"), "content": "a"})
    s.create("key.pem", "\n".join(KEY)).call("Write", {"file_path": s.absolute("late.py"), "content": "b"})
    s.queued("Meanwhile").result(data={"structuredPatch": patch("a", "b", 1)})
    s.spawn().edit("agent.py").finish().call("Write", {"file_path": s.absolute("unanswered.py"), "content": "a"})

    site = daybook.build(home, "--transcripts")

    [(transcript, page)], diffs = compared(site)
    assert transcript == page
    assert page == {
        "over.py": [1, 3],
        "all.py": [3, 3],
        "named.py": [2, 0],
        "bare.py": [2, 1],
        "key.pem": [7, 0],
        "late.py": [1, 1],
        "agent.py": [1, 1],
    }
    assert [path for path, said, body in diffs if counts(said) != drawn(body)] == ["~/shop/key.pem"]  # one marker
    assert "over.py` · +1 −3\n\n```diff\n  a\n- b\n- c\n- d\n+ z\n```" in site.text(f"sessions/s1/{DAY}.md")


def test_a_long_turn_is_not_split_between_an_edit_and_its_result(daybook, home):
    s = home.session("s1").prompt()
    for n in range(12):
        s.create(f"{n}.py", f"{'x' * 99}\n" * 200)

    site = daybook.build(home, "--transcripts")

    assert site.text(f"sessions/s1/{DAY}.html").count('class="turn"') > 1
    assert [drawn(body) for _, _, body in compared(site)[1]] == [[200, 0]] * 12


def test_every_real_diff_counts_what_the_session_page_counts(corpus_site):
    pairs, diffs = compared(corpus_site)

    assert [pair for pair in pairs if pair[0] != pair[1]] == []
    whole = [(said, body) for _, said, body in diffs if "lines cut" not in body and "[redacted:private" not in body]
    assert len(whole) > 50
    assert [said for said, body in whole if counts(said) != drawn(body)] == []


@pytest.mark.parametrize(
    "hunks",
    [
        [[f"+{line}" for line in KEY]],
        [[f" {KEY[0]}", f"-{KEY[1]}", f"+{KEY[2]}", f" {KEY[3]}", "-Qz9xQz9x==", "+Qz8xQz8x==", f" {KEY[-1]}"]],
        [[f"-{KEY[0]}\r", "+gone\r", f" {KEY[1]}\r", " Qz9xQz9x==\r", f"-{KEY[-1]}\r"]],
        [[f" {KEY[1]}", f"-{KEY[2]}", f"+{KEY[3]}"]],
        [[f"+{KEY[0]}", f"+{KEY[1]}"], [" Qz9xQz9x==", f"+{KEY[-1]}"]],
    ],
    ids=["added", "replaced", "one side", "its middle", "two hunks"],
)
def test_a_key_across_the_lines_of_a_patch_is_redacted_and_the_lines_keep_their_signs(daybook, home, hunks):
    hunks = [*hunks, [" )", "-before = 1", "+after = 2"]]
    overwrite(home.session("s1").prompt(), "a.txt", [{"lines": lines} for lines in hunks])

    site = daybook.build(home, "--transcripts")
    replayed = daybook.run("replay", home, "s1", "--transcripts").stdout

    assert site.containing("Qz") == [] and "Qz" not in replayed
    (file,) = json.loads(replayed.splitlines()[-1])["payload"]["patch"]
    assert [[line[0] for line in hunk] for hunk in file["hunks"]] == [[line[0] for line in hunk] for hunk in hunks]
    assert file["hunks"][-1] == hunks[-1]
    assert "after = 2" not in daybook.run("replay", home, "s1").stdout

import random

from daybook.render.transcripts.diffs import diff, patch_diff
from daybook.render.transcripts.excerpts import Excerpt, excerpt, path_end


def numbered(count):
    return "\n".join(f"line {n:04}" for n in range(count))


def test_text_barely_over_the_limit_is_whole():
    assert excerpt("x" * 105, 100) == Excerpt("x" * 105)


def test_long_text_keeps_whole_lines_at_both_ends_and_counts_the_rest():
    kept = excerpt(numbered(1000), 400)

    assert kept.head == numbered(30)
    assert kept.tail.splitlines() == [f"line {n:04}" for n in range(990, 1000)]
    assert (kept.lines_cut, kept.characters_cut) == (960, 9601)


def test_head_cut_and_tail_always_add_up_to_the_text():
    rng = random.Random(1)
    for _ in range(300):
        text = "a" + "".join(rng.choices("ab\n", [20, 20, rng.choice([0, 1, 40])], k=rng.randint(120, 900))) + "z"
        kept = excerpt(text, 100)
        assert text.startswith(kept.head) and kept.tail and text.endswith(kept.tail)
        assert kept.size + kept.characters_cut == len(text)
        assert kept.size <= 100


def test_a_change_in_the_middle_of_a_long_text_shows_with_three_lines_around_it():
    old = numbered(1000)

    found = diff([(old, old.replace("line 0500", "changed"))])

    assert found.rows == [
        ("…", "…"),
        (" ", "  line 0497\n  line 0498\n  line 0499"),
        ("-", "- line 0500"),
        ("+", "+ changed"),
        (" ", "  line 0501\n  line 0502\n  line 0503"),
        ("…", "…"),
    ]


def test_a_long_diff_keeps_its_ends_and_its_true_counts():
    found = diff([("", numbered(1000))])

    assert (found.added, found.removed) == (1000, 0)
    assert [len(text.splitlines()) for _, text in found.rows] == [225, 1, 75]
    assert "700 more" in found.rows[1][1]


def test_a_long_line_of_a_diff_says_how_much_was_cut():
    assert diff([("", "x" * 1500)]).rows == [("+", f"+ {'x' * 400}… (1,100 more cut)")]


def test_a_gap_stands_between_edits():
    assert [sign for sign, _ in diff([("a", "b"), ("c", "d")]).rows] == ["-", "+", "…", "-", "+"]


def test_a_cut_keeps_each_change_in_a_long_line():
    old = " ".join(f"word{n}" for n in range(900))
    new = old.replace("word400 ", "first ").replace("word800 ", "second ")

    for edit in ((old, new), (old, f"another line\n{new}")):
        (_, removed), (_, added) = diff([edit]).rows
        assert "word400 " in removed and "word800 " in removed
        assert " first " in added and " second " in added
        assert len(added) < 600


def test_a_patch_of_several_files_names_each():
    patch = [
        {"path": "a.py", "added": 1, "removed": 1, "hunks": [["-a"], ["+b"]]},
        {"path": "b.py", "added": 900, "removed": 0, "hunks": [["+c"] * 900]},
    ]

    found = patch_diff(patch)

    assert (found.added, found.removed) == (901, 1)
    assert [text for _, text in found.rows[:5]] == ["@@ a.py +1 −1", "- a", "…", "+ b", "@@ b.py +900 −0"]


def test_a_long_path_keeps_its_files_name():
    assert path_end("src/a.py", 10) == "src/a.py"
    assert path_end("one/two/three/a.py", 10) == "…hree/a.py"
    assert path_end("one/a_very_long_name.py", 10) == "…/a_very_long_name.py"

"""Gates a diff as the two texts that it is made of, since signs and the other side's lines can split a secret."""

from collections.abc import Callable, Sequence
from itertools import groupby, islice

from daybook.model.diff import diff_lines


def gated_hunks(hunks: Sequence[Sequence[str]], gate: Callable[[str], str]) -> list[list[str]]:
    """Every line keeps its place and its sign, so the diff still adds up."""
    rows = [(line[:1], line[1:].removesuffix("\r")) for hunk in hunks for line in hunk]
    signs = {sign for sign, _ in rows}
    sides = [side for side in "-+" if side in signs] or ["+"]
    readings: list[set[str]] = [set() for _ in rows]
    for side in sides:
        places = [at for at, (sign, _) in enumerate(rows) if sign in (side, " ")]
        for at, line in zip(places, _line_for_line([rows[at][1] for at in places], gate), strict=True):
            readings[at].add(line)
    lines = (_agreed(sign, raw, found) for (sign, raw), found in zip(rows, readings, strict=True))
    return [list(filter(None, islice(lines, len(hunk)))) for hunk in hunks]


def _agreed(sign: str, raw: str, readings: set[str]) -> str:
    """An unchanged line is on both sides, and only one of them may show that it is a secret."""
    if not readings:  # it has no sign, so it is no line of the file
        return ""
    changed = readings - {raw} or readings
    return sign + (min(changed) if len(changed) == 1 else "[redacted:secret]")


def _line_for_line(lines: list[str], gate: Callable[[str], str]) -> list[str]:
    """A secret of several lines becomes one marker, followed here by empty lines."""
    if not lines:
        return []
    safe = gate("\n".join(lines))
    if safe.count("\n") + 1 == len(lines):
        return safe.split("\n")
    placed: list[str] = []
    before = "".join(line.replace("\n", " ") + "\n" for line in lines)
    for is_same, run in groupby(diff_lines(before, safe + "\n"), key=lambda row: row[0] == " "):
        rows = list(run)
        room = len(rows) if is_same else sum(sign == "-" for sign, _ in rows)
        texts = [line for sign, line in rows if sign != "-"]
        if room:
            fitted = [*texts[: room - 1], " ".join(texts[room - 1 :])]
            placed += fitted + [""] * (room - len(fitted))
    return placed

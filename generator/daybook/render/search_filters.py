"""A small summary of a session's words on one day, by which a search skips the days that cannot match.

It has one bit set for each run of four ASCII letters or digits. So it may claim a word that is not there, but never
denies one that is. `themes/scripts/search_filters.js` reads it.
"""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable

from daybook.render.scripts import Group
from daybook.render.search import fold

_WORD = re.compile(r"[a-z0-9]{4,}")


def filters_of(groups: Iterable[Group]) -> dict[str, str]:
    """By the name of each session's page."""
    texts = defaultdict(list)
    for _, entries in groups:
        for _, text, link in entries:
            texts[re.split(r"[/.]", link)[1]].append(text)
    return {name: _filter(" ".join(texts[name])) for name in sorted(texts)}


def _filter(text: str) -> str:
    words = set(_WORD.findall(fold(" ".join(set(text.split())))))
    runs = {word[at : at + 4] for word in words for at in range(len(word) - 3)}
    bits = bytearray(3 * (len(runs) // 3 + 1))
    size = 8 * len(bits) - 1  # it shares no factor with 36, so that every letter counts
    for run in runs:
        byte, bit = divmod(int(run, 36) % size, 8)
        bits[byte] |= 1 << bit
    return b64encode(bits).decode()

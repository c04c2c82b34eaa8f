"""Decides where pages are and how they link to each other. An id from a log never chooses a path unchecked."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from daybook.model.facts import MAIN
from daybook.model.keys import digest_of
from daybook.model.periods import is_week
from daybook.model.places import slug_of
from daybook.model.text import Presentable, SafeText, hashed_id, require_gated

_PLAIN = re.compile(r"(?!(?i:con|prn|aux|nul|com[0-9]|lpt[0-9])$)[A-Za-z0-9][A-Za-z0-9_-]{0,79}")


@lru_cache(4096, typed=True)  # Raw text must not come back as the gated text that equals it.
def page_name(gated_id: str) -> str:
    """Return an id as a file name: the id itself if that is safe on every system, or else its hash."""
    return gated_id if _PLAIN.fullmatch(gated_id) else hashed_id(gated_id)


def anchor(kind: str, *names: str) -> str:
    """Return an HTML element id that is unique even on a page with many sessions."""
    return f"{kind}-{digest_of(names)[:10]}"


def transcript_path(session: str, thread: str, day: str, part: int) -> str:
    """Return the path of a transcript page from the site's root, without its extension."""
    agent = "" if thread == MAIN else f"agent-{page_name(thread)}."
    return f"sessions/{page_name(session)}/{agent}{day}" + (f".{part}" if part > 1 else "")


def transcript_link(session: str, thread: str, day: str, part: int) -> str:
    """Return a transcript page's path as text that a template accepts. The ids must have passed the gate."""
    require_gated([session, day] if thread == MAIN else [session, day, thread])
    return SafeText(transcript_path(session, thread, day, part))


@dataclass(frozen=True, eq=False, repr=False)
class Links(Presentable):
    """Makes the links from one page of a site. Each method returns "" where there is nothing to link to."""

    root: str = ""
    extension: str = "html"
    places: Mapping[str, str] = field(default_factory=dict)  # Maps each anchor to its transcript page.
    has_html: bool = False  # If set, Markdown may link to the pages that only HTML has.

    def page(self, path: str) -> str:
        return f"{self.root}{path}.{self.extension}"

    def day(self, date: str) -> str:
        return self.page(f"days/{date}")

    def period(self, name: str) -> str:
        return self.page(f"{'weeks' if is_week(name) else 'months'}/{name}")

    def project(self, name: str, month: str = "") -> str:
        path = f"projects/{slug_of(name)}"
        return self.page(f"{path}.{month}" if month else path)

    def session(self, session: str) -> str:
        return f"{self.root}sessions/{page_name(session)}.html" if self.extension == "html" or self.has_html else ""

    def thread(self, session: str, thread: str = MAIN) -> str:
        path = self.places.get(anchor("thread", session, thread))
        return self.page(path) if path else ""

    def call(self, session: str, call: str) -> str:
        target = anchor("call", session, call)
        return f"{self.page(self.places[target])}#{target}" if target in self.places else ""


@dataclass(frozen=True, eq=False, repr=False)
class InnerLinks(Links):
    """Makes the links within a report that is a single file, where only the anchors on that page can be reached."""

    anchors: Container[str] = ()

    def _inner(self, target: str) -> str:
        return f"#{target}" if target in self.anchors else ""

    def day(self, date: str) -> str:
        return self._inner(f"day-{date}")

    def period(self, name: str) -> str:
        return ""

    def project(self, name: str, month: str = "") -> str:
        return ""

    def session(self, session: str) -> str:
        return self._inner(anchor("session", session))

    def thread(self, session: str, thread: str = MAIN) -> str:
        return self._inner(anchor("thread", session, thread))

    def call(self, session: str, call: str) -> str:
        return self._inner(anchor("call", session, call))

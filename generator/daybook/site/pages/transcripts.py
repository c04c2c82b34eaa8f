"""Draws a session's conversation as pages, split by thread, day and size."""

import gc
from base64 import b64decode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import orjson
from markupsafe import Markup

from daybook.model.facts import MAIN
from daybook.model.keys import digest_of, file_key
from daybook.model.reports import Session
from daybook.model.text import Checked
from daybook.pipeline.conversations import LogGroup, holders_of, log_groups, turns_of
from daybook.readers import reader_named
from daybook.render.paths import Links, anchor, page_name, transcript_link, transcript_path
from daybook.render.search.files import SearchEntry, call, place, search_file, turn_entries
from daybook.render.transcripts.prose import RecordingProse
from daybook.render.transcripts.turns import Heading, Turn, headings_of
from daybook.report.history import Log
from daybook.report.sessions import SessionReport
from daybook.site.folder import Files, Folder
from daybook.site.manifest import Content, TranscriptPage
from daybook.site.pages.anchors import places_of
from daybook.site.settings import SiteSettings

PAGE_BYTES = 1_500_000
_ROOT = "../../"


@dataclass
class _Draft:
    """Holds a transcript page that is still being filled with turns."""

    thread: str
    day: str
    part: int
    path: str
    logs: Sequence[int]
    prose: RecordingProse
    start: int = 0
    prompts: int = 0
    redactions: int = 0
    size: int = 0
    anchors: list[str] = field(default_factory=list)
    bodies: dict[str, list[str]] = field(default_factory=lambda: {"html": [], "md": []})
    entries: list[SearchEntry] = field(default_factory=list)
    outline: list[Heading] = field(default_factory=list)
    images: dict[str, int] = field(default_factory=dict)

    def page(self, grants: int, files: Files) -> TranscriptPage:
        held = self.start, self.prompts, self.anchors, self.redactions
        return TranscriptPage(self.thread, self.day, self.part, *held, grants, self.logs, files)


class _Images:
    """Writes a session's images beside its pages. Templates call it, and so it holds nothing large of the session."""

    def __init__(self, folder: Folder, session: str) -> None:
        self._folder, self._session = folder, session
        self._written: dict[str, int] = {}

    def write(self, image: Mapping[str, str]) -> str:
        """Write an image, named by its content. Return the name, or "" if it is damaged."""
        with suppress(ValueError):
            data = b64decode(image["data"])
            name = f"{digest_of(data)}.{image['media_type'].removeprefix('image/')}"
            self._written.update(self._folder.write(f"sessions/{page_name(self._session)}/{name}", data))
            return name
        return ""

    def take(self) -> dict[str, int]:
        """Return the path and size of each image written since the last call."""
        written, self._written = self._written, {}
        return written


def _is_whole(logs: Sequence[Log]) -> bool:
    """Return whether each log is still there, or is only an earlier state of one that is, from before an undo."""
    living = {log.stored.file.name for log in logs if not log.stored.is_gone}
    return all(
        stored.is_cut and stored.file.name in living and reader_named(stored.file.reader).deletes_records
        for log in logs
        if (stored := log.stored).is_gone
    )


class Transcripts:
    """Draws and writes the transcript pages of one session."""

    def __init__(self, settings: SiteSettings, folder: Folder, report: SessionReport, session: Session) -> None:
        """Prepare to draw `report`. `session` is the same session over all its days, after the privacy gate."""
        self.settings, self.tools, self.folder = settings, settings.tools, folder
        self.report, self.session = report, session
        self.formats = [name for name in ("html", "md") if name in settings.options.formats]
        self.agents = {agent.id: agent for agent in session.agents}
        self._session, self._agents = Checked(session), Checked(self.agents)  # Every page and format is given these.
        self.pages: list[TranscriptPage] = []
        self._holders = holders_of(report)
        self._days: dict[str, list[str]] = {}  # This lists the days on which each thread has a page.
        self._parts: dict[tuple[str, str], int] = {}  # This counts the pages of each thread and day.
        self._places: dict[str, dict[str, str]] = {}  # This maps anchors to pages, for each format.
        self._macros: dict[str, Any] = {}
        self._images = _Images(folder, session.id)

    def draw(self, kept_pages: Sequence[TranscriptPage]) -> list[TranscriptPage]:
        """Write the session's transcript pages, and return them along with the old pages that stay.

        `kept_pages` were drawn from a log that has since been cut or deleted. Each stays, unless the remaining logs
        hold all of its thread and day, other than what the user undid in the agent.
        """
        ident = self.tools.gate.ident
        whole = {(ident(thread), day) for (thread, day), logs in self._holders.items() if _is_whole(logs)}
        self.pages = [page for page in kept_pages if page.place not in whole]
        kept = {page.place for page in self.pages}
        self._parts = {page.place: page.part for page in sorted(self.pages, key=lambda page: page.part)}
        wanted = {
            (thread, day): logs
            for (thread, day), logs in self._holders.items()
            if (ident(thread), day) not in kept and not all(log.stored.is_gone for log in logs)
        }
        planned = sorted({*kept, *((ident(thread), day) for thread, day in wanted)})
        for name in self.formats:
            places = self._places[name] = places_of(self.session.id, self.pages, name)
            for thread, day in planned:
                if (thread, day) not in kept:
                    path = transcript_path(self.session.id, thread, day, 1)
                    key = anchor("thread", self.session.id, thread)
                    places[key] = min(path, places.get(key, path))
            context = {"links": Links(_ROOT, name, places), "agents": self._agents}
            self._macros[name] = self.tools.theme.macros(
                f"parts/turn.{name}", self._images.write, session=self._session, **context
            )
        for thread, day in planned:
            self._days.setdefault(thread, []).append(day)
        for group in log_groups(wanted):
            self._read(group)
        return sorted(self.pages, key=lambda page: (page.thread != MAIN, page.order))

    def _read(self, group: LogGroup) -> None:
        """Read a group of logs and write their pages, starting a new page whenever one is full."""
        drafts = {
            (t, day): self._draft(t, day, 1, RecordingProse()) for t, days in group.days.items() for day in sorted(days)
        }
        # A day's first page links to the last page of the day before. Times can step back, so that day may still
        # grow, and these pages wait.
        openings = []
        for thread, turn in turns_of(self.tools, self.report, group):
            draft = drafts[thread, turn.day]
            with self.tools.theme.explaining():
                bodies = {name: str(macros.turn(turn, draft.prose)) for name, macros in self._macros.items()}
            # A turn is largest as JSON, which is how an agent's page is loaded inline.
            size = max(len(orjson.dumps(body)) for body in bodies.values())
            if draft.size and draft.size + size > PAGE_BYTES:
                if draft.part == 1 and draft.day != self._days[draft.thread][0]:
                    openings.append(draft)
                else:
                    self._write(draft, is_last=False)
                draft = drafts[thread, turn.day] = self._draft(thread, turn.day, draft.part + 1, draft.prose)
            self._add(draft, turn, bodies, size)
        for draft in openings:
            self._write(draft, is_last=False)
        for draft in drafts.values():
            self._write(draft, is_last=True)

    def _draft(self, thread: str, day: str, part: int, prose: RecordingProse) -> _Draft:
        name = self.tools.gate.ident(thread)
        logs = sorted({file_key(log.stored.file.name) for log in self._holders[thread, day] if not log.stored.is_gone})
        self._parts[name, day] = part
        return _Draft(name, day, part, transcript_path(self.session.id, name, day, part), logs, prose)

    def _add(self, draft: _Draft, turn: Turn, bodies: Mapping[str, str], size: int) -> None:
        for name, body in bodies.items():
            draft.bodies[name].append(body)
        draft.size += size
        draft.start = draft.start or turn.time
        draft.prompts += turn.prompt is not None
        draft.outline += headings_of(turn)
        draft.redactions += turn.redactions
        if "html" in bodies:
            draft.entries += turn_entries(turn, draft.path, draft.prose.take())
        draft.images.update(self._images.take())
        if turn.prompt_anchor:
            draft.anchors.append(turn.prompt_anchor)
        for step in turn.steps:
            if step.anchor:
                draft.anchors.append(step.anchor)
                self._places.get("html", {})[step.anchor] = draft.path

    def _write(self, draft: _Draft, *, is_last: bool) -> None:
        """Write a page in each format, with its search file and, for an agent's first page, its inline copy."""
        session, theme, files = self.session, self.tools.theme, dict(draft.images)
        days = ["", *self._days[draft.thread], ""]
        at = days.index(draft.day)
        day_before = days[at - 1], self._parts.get((draft.thread, days[at - 1]), 1)
        before = (draft.day, draft.part - 1) if draft.part > 1 else day_before
        after = (days[at + 1], 1) if is_last else (draft.day, draft.part + 1)
        agent = self.agents.get(draft.thread)
        in_heading = f"{session.project} {agent.label if agent else session.headline}".count("[redacted:")
        context: dict[str, object] = {
            "session": self._session,
            "agent": agent,
            "date": draft.day,
            "part": draft.part,
            "before": before[0] and (*before, transcript_link(session.id, draft.thread, *before)),
            "after": after[0] and (*after, transcript_link(session.id, draft.thread, *after)),
            "outline": draft.outline,
            "is_first": not before[0],
            "redactions": draft.redactions + in_heading,
        }
        for name in self.formats:
            context |= {"links": Links(_ROOT, name, self._places[name]), "body": Markup("".join(draft.bodies[name]))}
            files.update(self.folder.write(f"{draft.path}.{name}", theme.render(f"transcript.{name}", **context)))
            if name == "html":
                found = search_file([(place(session, draft.day), draft.entries)])
                files.update(self.folder.write(f"{draft.path}.search.js", found))
                if draft.thread != MAIN and not before[0]:
                    inline = call("loaded", theme.render("inline.html", **context))
                    files.update(self.folder.write(f"{draft.path}.js", inline))
        if self.settings.options.theme:  # An import `with context` would hold the whole page in a reference cycle.
            gc.collect(0)
        unused = Content.JSON | (0 if draft.images else Content.IMAGES)
        self.pages.append(draft.page(self.settings.grants & ~int(unused), list(files.items())))

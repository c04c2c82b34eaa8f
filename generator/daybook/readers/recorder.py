"""Collects the facts that the readers of Codex, OpenCode and Copilot CLI all collect in the same way."""

import re

from daybook.model import facts as f
from daybook.model import outcomes as o
from daybook.model.clock import SLOT_MS
from daybook.readers.excerpts import first_line
from daybook.readers.lines import Lines

_SKILL_NAME = re.compile(r"[\w.:-]{1,200}")


class Recorder:
    """The base of a class that turns a log into facts. Each fact is tied to the position of the latest record."""

    def __init__(self, session: str) -> None:
        self.facts = f.Facts(session=session)
        self.at = -1  # This is the position of the latest record.
        self._names: dict[str, int] = {}
        self._places: dict[f.Place, int] = {}
        self._modes = {"mode": "normal"}
        self._new_modes: dict[str, str] = {}  # These take effect at the main thread's next record.
        self._prompt_slot = -1

    def _add_record(self, key: int, time: int, flags: int, thread: str, place: f.Place) -> None:
        self.at += 1
        if thread != f.MAIN and flags & (f.USER | f.ASSISTANT):
            flags = flags & ~f.PROMPT | f.SIDECHAIN  # What a sub-agent is told is no person's prompt.
        self.facts.records.add(key, time, flags, self._places.setdefault(place, len(self._places)), self._name(thread))
        if self._new_modes and thread == f.MAIN and flags != f.COPY:
            changed = {track: mode for track, mode in self._new_modes.items() if self._modes.get(track) != mode}
            self.facts.modes += (f.Mode(self.at, track, mode) for track, mode in changed.items())
            self._modes, self._new_modes = self._modes | changed, {}

    def _keep_prompt(self, typed: str, time: int) -> None:
        """Keep a prompt's first line if, in some time zone, it may be the first prompt of a day."""
        if time // SLOT_MS != self._prompt_slot:
            self._prompt_slot = time // SLOT_MS
            self.facts.prompts.append(f.Prompt(self.at, first_line(typed), is_command=False))

    def _note(self, kind: str, name: str = "") -> None:
        self.facts.incidents.append(o.Incident(max(self.at, 0), kind, name))

    def _note_failure(self, *, is_limit: bool) -> None:
        """Note a request that ended in an API error or a rate limit, after which the agent stopped trying."""
        self._note(kind := o.RATE_LIMIT if is_limit else o.API_ERROR)
        self._note(o.GAVE_UP, kind)

    def _note_skill(self, name: str) -> None:
        """Note the use of a skill. Anything but a plain name may hold what a person typed, and is left out."""
        if _SKILL_NAME.fullmatch(name):
            self._note(o.SKILL, name)

    def _name(self, name: str) -> int:
        """Return the index of a thread's, a tool's or a model's name among the log's names."""
        return self._names.setdefault(name, len(self._names))

    def _finish_lines(self, lines: Lines, *, has_header: bool) -> None:
        """Complete the facts of a log that is a file of lines. One with no header and no record has another format."""
        facts = self.facts
        facts.names, facts.places = list(self._names), list(self._places)
        facts.lines, facts.malformed, facts.refused = lines.total, lines.malformed, lines.refused
        facts.checksum = lines.checksum
        facts.unknown_format = int(lines.total > 0 and not (has_header or facts.records))

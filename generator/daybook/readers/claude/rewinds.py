"""Finds where a person went back: a prompt that follows the same record as an earlier one takes its place."""

from daybook.readers.claude.prompts import is_command
from daybook.readers.fields import Json, text


class Rewinds:
    """Finds where a person went back: a prompt that follows the same record as an earlier one takes its place."""

    def __init__(self) -> None:
        self._prompts = 0
        self._live: dict[str, int] = {}  # the number of each prompt that still stands, by the record before it
        self._opening = ""

    def see(self, record: Json) -> None:
        """Let the first prompt be taken back, once a record follows it.

        The first prompt has no parent, which proves something only in a log that does chain its records.
        """
        if self._opening and record.get("parentUuid") == self._opening:
            self._live, self._opening = {"": 0} | self._live, ""

    def prompt(self, record: Json, typed: str) -> int:
        """Note a prompt, and return how many of the prompts before it were taken back."""
        number, parent = self._prompts, text(record, "parentUuid")
        self._prompts += 1
        if record.get("type") != "user" or "parentUuid" not in record:  # typed mid-turn
            return 0
        first = self._live.get(parent, number)
        while self._live and next(reversed(self._live.values())) >= first:
            self._live.popitem()
        if not is_command(typed):  # commands in a row share a parent, and all of them stand
            if parent:
                self._live[parent] = number
            elif not first:
                self._opening = text(record, "uuid")
        return number - first

"""Reads the changes of permission mode and of plan mode."""

from daybook.model.facts import MAIN, Facts, Mode
from daybook.readers.claude.calls import Outcome
from daybook.readers.fields import mapping, text
from daybook.readers.protocol import Entry

MODE_FIELDS = {"permission-mode": ("permission", "permissionMode"), "mode": ("mode", "mode")}


def is_plan_exit(entry: Entry) -> bool:
    return entry.type == "attachment" and mapping(entry.record, "attachment").get("type") == "plan_mode_exit"


def is_plan_approval(outcome: Outcome) -> bool:
    return outcome.call.name == "ExitPlanMode" and outcome.call.thread == MAIN and outcome.succeeded


def after_planning(modes: dict[str, str]) -> list[tuple[str, str]]:
    """Return the changes that end plan mode. The log names the mode that follows only if it is not the usual one."""
    usual = {"permission": "default", "mode": "normal"}
    return [(track, usual[track]) for track, value in modes.items() if value == "plan"]


class ModeReader:
    """Records a session's changes of mode.

    Mode records have no time. They date from the next message, and those that no message follows changed nothing.
    """

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._modes: dict[str, str] = {}
        self._announced: list[tuple[str, str]] = []

    def announce(self, entry: Entry) -> None:
        """Hold a mode record until the next message dates it."""
        track, field = MODE_FIELDS[entry.type]
        self._announced.append((track, text(entry.record, field)))

    def discard(self) -> None:
        """Drop the mode records that no message has dated yet."""
        self._announced.clear()

    def read(self, entry: Entry, at: int) -> None:
        """Record the changes of mode that take effect at a record of the main thread."""
        if entry.type in ("user", "assistant"):
            if self._announced or "permissionMode" in entry.record:
                changes = [*self._announced, ("permission", text(entry.record, "permissionMode"))]
                self._change(sorted(changes, key=lambda change: change[0] == "mode"), at)
                self._announced.clear()
        elif is_plan_exit(entry):
            self._change(after_planning(self._modes), at)

    def outcome(self, outcome: Outcome, at: int) -> None:
        if is_plan_approval(outcome):
            self._change(after_planning(self._modes), at)

    def _change(self, changes: list[tuple[str, str]], at: int) -> None:
        for track, value in changes:
            if value and self._modes.get(track) != value:
                self._modes[track] = value
                self._facts.modes.append(Mode(at, track, value))

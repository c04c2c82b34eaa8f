"""Builds the replay events that have the same form for every agent."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from daybook.model.events import EventKind, ReplayEvent
from daybook.readers.fields import Json
from daybook.readers.protocol import Delegations

Events = Iterator[ReplayEvent]
USAGE_FIELDS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ThreadReplay:
    """The base of each agent's replayer. A subclass sets `_ts` to the time of each entry before it makes events."""

    def __init__(self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None) -> None:
        self._span, self._thread, self._delegations, self._parent_span = span, thread, delegations, parent_span
        self._ts: datetime | None = None
        self._modes = {"mode": "normal"}

    def _event(self, kind: EventKind, call: str = "", /, **payload: Any) -> ReplayEvent:
        """Return an event of the thread itself, or of one of its calls."""
        parent = self._span if call else self._parent_span
        return ReplayEvent(kind, self._ts, self._span, call or self._span, parent, payload)

    def _set_modes(self, modes: dict[str, str]) -> Events:
        """Yield an event for each of these modes that differs from the one in force on its track."""
        for track, mode in modes.items():
            if self._modes.get(track) != mode:
                self._modes[track] = mode
                yield self._event("mode.changed", **{track: mode})

    def _decided(self, call: str, tool: str, denial: str = "", by: str = "") -> ReplayEvent:
        """Return the event that approves a call, or denies it if a reason is given."""
        decision = {"status": "denied" if denial else "approved", "decision_reason": denial or None, "edit_diff": None}
        return self._event("approval.decided", call, tool=tool, **decision, **({"decided_by": by} if by else {}))

    def _returned(self, call: str, child: str | None, status: str) -> ReplayEvent:
        """Return the event for the end of a sub-agent, where the log gives no figures or report with it."""
        unknown = dict.fromkeys(("token_count", "duration_ms", "final_message_summary"))
        return self._event("agent.return", call, child_session_id=child, status=status, **unknown)

    def _child_id(self, call: str) -> str | None:
        child = self._delegations().child_of(call, self._thread)
        return child.id if child else None


def images_payload(images: Iterable[tuple[str, str]]) -> Json:
    """Return the part of a payload that holds images, given the media type and the base64 data of each.

    An image that the log does not hold has no data, so that a page can say it is left out.
    """
    listed = [{"media_type": media_type, "data": data} for media_type, data in images]
    return {"images": listed} if listed else {}

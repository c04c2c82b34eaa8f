"""Reads a rollout's own records, and gives them one form in each of its layouts. Facts and replay share this reading.

An entry's type is one of those below, and its record is the payload or item. Those that are messages have a key.
"""

import re
from collections import Counter
from collections.abc import Iterator

from daybook.model.facts import MAIN
from daybook.model.files import SourceFile
from daybook.model.keys import key_of
from daybook.model.reports import YOLO
from daybook.readers.codex.discovery import EDITOR_PREAMBLES
from daybook.readers.codex.rollouts import Header, header_of, lines_of
from daybook.readers.fields import Json, count, items, mapping, mappings, tagged, text, timestamp
from daybook.readers.protocol import Entry

PROMPT, REPLY, THINKING, CALL, RESULT = "prompt", "reply", "thinking", "call", "result"
USAGE, COMPACTION, ABORT, ERROR = "usage", "compaction", "abort", "error"
PLAN, REVIEW, SKILL, EXECUTION = "plan", "review", "skill", "execution"
CHANGES, AGENT_UPDATE, TURN_END, TITLE, SETTINGS = "changes", "agent update", "turn end", "title", "settings"
LIMITS, REPORT, ROLLBACK = "limits", "report", "rollback"
COPIED = "copied"
"""This is the type of an entry that repeats another session, though the header tells of no copy. It has only a key."""
KEYED = frozenset({PROMPT, REPLY, THINKING, CALL, RESULT, USAGE, COMPACTION, ABORT, ERROR, PLAN, REVIEW})

_ITEMS = {
    "reasoning": THINKING,
    **dict.fromkeys(("function_call", "custom_tool_call", "local_shell_call"), CALL),
    **dict.fromkeys(("web_search_call", "tool_search_call"), CALL),
    **dict.fromkeys(("function_call_output", "custom_tool_call_output", "tool_search_output"), RESULT),
}
_EVENTS = {
    "turn_aborted": ABORT,
    "error": ERROR,
    "entered_review_mode": REVIEW,
    "EnteredReviewMode": REVIEW,
    "Plan": PLAN,
    "CommandExecution": EXECUTION,
    "thread_name_updated": TITLE,
    "thread_rolled_back": ROLLBACK,
    **dict.fromkeys(("patch_apply_end", "FileChange"), CHANGES),
    **dict.fromkeys(("collab_agent_spawn_end", "sub_agent_activity", "SubAgentActivity"), AGENT_UPDATE),
}
_INJECTED = re.compile(r"\s*(?:# AGENTS\.md instructions|<[a-z]+(?:_[a-z]+)+>|<skill>)")
_TIME_ORDERED = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")  # a UUIDv7
_COPYING_MS = 5000
_IMPORTED_TURN = "external-import-turn-"
_REQUEST = "## My request for Codex:"


def joined_text(holder: Json, name: str = "content") -> str:
    """Return a field's text, whether it was written as one string or as blocks."""
    return text(holder, name) or "\n".join(filter(None, (text(block, "text") for block in mappings(holder, name))))


def images_in(holder: Json, name: str) -> list[str]:
    """Return the address of each image among a field's blocks. It is empty for an image that is only a local file."""
    blocks = mappings(holder, name)
    return [text(block, "image_url") for block in blocks if "image_url" in block or "image" in text(block, "type")]


def _without_preamble(prompt: str) -> str:
    """Return what a person typed, without the open files and the selection that the editor put before it."""
    if not prompt.lstrip().startswith(EDITOR_PREAMBLES):
        return prompt
    _, heading, request = prompt.rpartition(_REQUEST)
    return request.strip() if heading else ""


class Walk:
    """Yields a rollout's entries. Its folder, branch, model and tier are those in force at the latest one."""

    def __init__(self, home: str, file: SourceFile) -> None:
        self.lines, self.header = lines_of(home, file), Header()
        self.cwd = self.branch = self._noted_branch = self.model = self.tier = ""
        self._id, self._thread = file.agent or file.owner, file.agent or MAIN
        self._is_copying = self._has_turn_ids = self._in_review = False
        self.copied_from = ""  # This is the thread whose header follows the log's own, if one does.
        self._is_imported = self._has_begun = False
        self._is_reverted = f"{self._id}_" in file.name
        self._total: object = None
        self._limits: Json = {}
        self._has_usage_records = self._has_output = False
        self._last_prompt: tuple[str, str] = "", ""

    def __iter__(self) -> Iterator[Entry]:
        time, alike, seen, is_repeat = 0, Counter[str](), set[int](), False
        for record in self.lines:
            now = timestamp(record)
            if now and now != time:
                time = now
                alike.clear()
            kind = text(record, "type")
            payload = record if self.header.is_bare else mapping(record, "payload")
            if kind in ("session_meta", ""):
                self._take_header(header_of(record))
                continue
            if "turn_id" in payload and (turn := text(payload, "turn_id")):
                self._take_turn(turn)
            self._is_copying = self._is_copying and not self._begins_own(record, payload, time)
            if "rate_limits" in payload and not (self._is_copying or self._is_imported):
                limits, self._limits = self._limits, mapping(payload, "rate_limits")
                if self._limits != limits:
                    yield Entry(LIMITS, self._limits, 0, time, self._thread)
            found = (
                self._item(payload) if self.header.is_bare or kind == "response_item" else self._other(kind, payload)
            )
            if not found or (self._is_copying and (self.header.copies_history or self.header.own_from)):
                continue
            entry_type, content = found
            # A record has no id of its own, so it is known by its time, its kind and its place among its like.
            name = f"{self._id} {time} {entry_type} {text(payload, 'call_id') or text(payload, 'id')}"
            alike[name] += 1
            key = key_of(f"{name} {alike[name]}") if entry_type in KEYED else 0
            self._has_output |= entry_type in (REPLY, THINKING, CALL, COMPACTION)
            is_repeat = key in seen if key else is_repeat  # one with no key goes with the record before it
            seen.add(key)
            if self._is_copying or (self._is_imported and entry_type != TITLE):
                # Earlier releases counted these records. Their keys stay, or a ledger would take the log to be cut.
                if key and not is_repeat:
                    yield Entry(COPIED, {}, key, time, self._thread)
            elif not is_repeat or entry_type == SETTINGS:
                self._has_begun |= bool(key)
                yield Entry(entry_type, content, key, time, self._thread)

    def _take_header(self, header: Header) -> None:
        """Keep the first header, the file's own. A later one repeats that when it is resumed, or is its parent's."""
        if header.id and not self.header.id and header.id.lower() == self._id.lower():
            self.header, self._is_copying = header, header.copies_history or bool(header.own_from)
        elif self.header.id and header.id not in ("", self.header.id) and not self._has_begun:
            self._is_copying = True  # The parent's header opens a copy of its history.
            self.copied_from = self.copied_from or header.id
        if header.id and header.id == self.header.id:
            self.cwd = header.cwd or self.cwd
            if header.branch not in ("", self._noted_branch):  # a mere repeat must not undo a switch that git told of
                self.branch = self._noted_branch = header.branch

    def _take_turn(self, turn: str) -> None:
        """Note whether a turn was imported from another agent, or opens a sub-agent's copy of its parent's history."""
        self._is_imported = turn.startswith(_IMPORTED_TURN)
        if not self._has_begun and self.header.is_spawned and _TIME_ORDERED.match(turn):
            self._is_copying |= bool(_TIME_ORDERED.match(self._id)) and turn[:13] < self._id[:13]

    def _begins_own(self, record: Json, payload: Json, time: int) -> bool:
        """Return whether a record ends the copied history, which has new times, all within moments of the header's."""
        # A migration may put the header's mark after the thread's own turns, so those end the copy too.
        if 0 < self.header.own_from <= count(record, "ordinal"):
            return True
        turn = text(payload, "turn_id")
        if _TIME_ORDERED.match(turn) and _TIME_ORDERED.match(self._id):
            self._has_turn_ids = True
            return turn[:13] >= self._id[:13]
        return not self._has_turn_ids and time > self.header.time + _COPYING_MS

    def _item(self, item: Json) -> tuple[str, Json] | None:
        kind = text(item, "type")
        if kind in _ITEMS:
            return _ITEMS[kind], item
        if kind == "agent_message":  # from another agent
            head, _, payload = joined_text(item).partition("Payload:\n")
            is_encrypted = any("encrypted_content" in block for block in mappings(item, "content"))
            message, is_final = {"text": payload.strip(), "is_encrypted": is_encrypted}, "FINAL_ANSWER" in head
            if is_final or self._thread == MAIN:
                return REPORT, {**message, "author": text(item, "author"), "is_final": is_final}
            return PROMPT, message
        if kind != "message":
            return None
        if item.get("role") == "assistant":
            return REPLY, item
        return self._user_message(joined_text(item)) if item.get("role") == "user" else None

    def _user_message(self, words: str) -> tuple[str, Json] | None:
        """Return the type and content of a message with the user's role, or None if it is to be skipped.

        Most are context that Codex adds, or repeat a prompt's event. Only the oldest layout has no such events.
        """
        if words.startswith("<subagent_notification>"):
            return AGENT_UPDATE, {"notification": tagged(words, "subagent_notification")}
        if words.startswith("<skill>"):
            return SKILL, {"name": tagged(words, "name")}
        if not self.header.is_bare:
            return None
        if words.startswith("<environment_context>"):
            self.cwd = tagged(words, "cwd") or self.cwd
            sandbox = {"type": tagged(words, "sandbox_mode")}
            return SETTINGS, {"approval_policy": tagged(words, "approval_policy"), "sandbox_policy": sandbox}
        return None if _INJECTED.match(words) else (PROMPT, {"text": _without_preamble(words)})

    def _other(self, kind: str, payload: Json) -> tuple[str, Json] | None:
        if kind == "event_msg":
            event = mapping(payload, "item") if payload.get("type") == "item_completed" else payload
            return self._event(text(event, "type"), event)
        if kind == "turn_context":
            self.cwd, self.model = text(payload, "cwd") or self.cwd, text(payload, "model") or self.model
            return SETTINGS, payload
        if kind == "token_usage_record":
            self._has_usage_records = True
            return USAGE, {
                **mapping(payload, "usage"),
                "model": text(payload, "model"),
                "id": text(payload, "response_id"),
            }
        return (COMPACTION, {}) if kind == "compacted" else None

    def _event(self, kind: str, event: Json) -> tuple[str, Json] | None:
        if kind == "token_count":
            return self._counted(mapping(event, "info"))
        if kind in ("user_message", "UserMessage"):
            return self._prompt(kind, event)
        if kind == "task_complete":
            return (ERROR, mapping(event, "error")) if mapping(event, "error") else (TURN_END, event)
        if kind == "task_started":
            self._has_usage_records = False  # an older Codex may have resumed it
        elif kind == "thread_settings_applied":
            self.tier = text(mapping(event, "thread_settings"), "service_tier")
        elif _EVENTS.get(kind) == REVIEW or kind in ("exited_review_mode", "ExitedReviewMode", "turn_aborted"):
            self._in_review = _EVENTS.get(kind) == REVIEW
        return (_EVENTS[kind], event) if kind in _EVENTS else None

    def _prompt(self, kind: str, event: Json) -> tuple[str, Json] | None:
        """Return a prompt's type and content, or None if a review generated it or it is a repeat.

        A log that is changing layout may have one prompt in both kinds of event.
        """
        words = text(event, "message") or joined_text(event)
        last, self._last_prompt = self._last_prompt, (kind, words)
        if self._in_review or (last[1] == words and last[0] not in ("", kind)):
            self._last_prompt = "", ""
            return None
        images = [*items(event, "images"), *items(event, "local_images"), *images_in(event, "content")]
        return PROMPT, {"text": _without_preamble(words), "images": [image for image in images if type(image) is str]}

    def _counted(self, info: Json) -> tuple[str, Json] | None:
        """Return the usage in a token count, or None unless its total is new and so shows a new API call.

        The event is repeated, and follows a usage record where there are those.
        """
        total, last = mapping(info, "total_token_usage"), mapping(info, "last_token_usage")
        if not total or total == self._total:
            return None
        self._total = total
        inherits = self._is_reverted or (self.header.forked_from and not self.header.copies_history)
        if inherits and not self._has_output:
            return None  # the last call of the rollout that this one goes on from
        has_tokens = count(last, "input_tokens") or count(last, "output_tokens")
        return (USAGE, last) if has_tokens and not self._has_usage_records else None


def modes_in(settings: Json) -> dict[str, str]:
    """Return the sandbox, approval and planning settings as modes, by track. Full access with no approvals is YOLO."""
    policy = mapping(settings, "sandbox_policy")
    sandbox, approval = text(policy, "type") or text(policy, "mode"), text(settings, "approval_policy")
    is_yolo = (sandbox, approval) == ("danger-full-access", "never")
    asking = {"": "", "never": "no approvals"}.get(approval, f"{approval} approvals")
    permission = YOLO if is_yolo else ", ".join(filter(None, (sandbox, asking)))
    is_planning = mapping(settings, "collaboration_mode").get("mode") == "plan"
    mode = "plan" if is_planning else "normal"
    return {"permission": permission, "mode": mode} if permission else {"mode": mode}

"""What a person and the model say, and the notices around it."""

from .log import Log, merge, milliseconds, stamp

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
TOKEN_KINDS = ("input", "output", "cache_write", "cache_write_1h", "cache_read")


def text_block(text):
    return {"type": "text", "text": text}


def usage_of(input=0, output=0, cache_write=0, cache_write_1h=0, cache_read=0):
    return {
        "input_tokens": input,
        "cache_creation_input_tokens": cache_write + cache_write_1h,
        "cache_read_input_tokens": cache_read,
        "cache_creation": {"ephemeral_5m_input_tokens": cache_write, "ephemeral_1h_input_tokens": cache_write_1h},
        "output_tokens": output,
    }


class Conversation(Log):
    turn_started = None
    last_assistant = None

    def user(self, content, /, **fields):
        """A `user` record from a string or a list of blocks."""
        return self.record("user", **merge({"message": {"role": "user", "content": content}}, fields))

    def assistant(self, blocks, /, *, model=None, same_message=False, **fields):
        """An `assistant` record. With `same_message` it is one more block of the latest API call."""
        tokens = {kind: fields.pop(kind) for kind in TOKEN_KINDS if kind in fields}
        if same_message:
            first = self.last_assistant
            message_id, request_id = first["message"]["id"], first.get("requestId")
            model, self.tokens = first["message"]["model"], self.tokens | tokens
        else:
            message_id, request_id = f"msg_{self.digest()[:24]}", f"req_{self.digest()[:24]}"
            self.tokens = self.home.usage(self, blocks) | tokens
        message = {
            "id": message_id,
            "type": "message",
            "role": "assistant",
            "model": model or self.model,
            "content": blocks,
            "stop_reason": {"tool_use": "tool_use", "text": "end_turn"}.get(blocks[-1]["type"]) if blocks else None,
            "usage": usage_of(**self.tokens),
        }
        body = {"message": message} | ({"requestId": request_id} if request_id else {})
        self.record("assistant", **merge(body, fields))
        self.last_assistant = self.last
        return self

    def system(self, subtype, /, **fields):
        return self.record("system", subtype=subtype, **fields)

    def prompt(self, text="Please look into this.", **fields):
        """What a person typed: a string, or a list of strings and blocks."""
        self.turn_started = self.now
        blocks = text if isinstance(text, str) else [text_block(p) if isinstance(p, str) else p for p in text]
        return self.user(blocks, **fields)

    def image(self, text="What does this show?", data=PIXEL, media_type="image/png", **fields):
        """A prompt with a pasted image."""
        source = {"type": "base64", "media_type": media_type, "data": data}
        return self.prompt([text, {"type": "image", "source": source}], **fields)

    def queued(self, text, **fields):
        """A prompt typed mid-turn, which gets no `user` record."""
        self.enqueue(text)
        attachment = {"type": "queued_command", "prompt": text, "commandMode": "prompt"}
        return self.record("attachment", attachment=attachment, **fields)

    def enqueue(self, content):
        return self.note("queue-operation", operation="enqueue", timestamp=stamp(self.now), content=content)

    def note(self, kind, /, **fields):
        """A record outside the chain, such as a title or a mode."""
        return self.raw(merge({"type": kind, "sessionId": self.session.id}, fields))

    def reply(self, text="Done.", **fields):
        return self.assistant([text_block(text)], **fields)

    def think(self, text, **fields):
        return self.assistant([{"type": "thinking", "thinking": text, "signature": self.digest()[:16]}], **fields)

    def refusal(self, category="cyber", explanation="The request was declined.", **fields):
        body = {
            "message": {"stop_reason": "refusal"},
            "apiRefusalCategory": category,
            "apiRefusalExplanation": explanation,
        }
        return self.reply("I can't help with that.", **merge(body, fields))

    def api_error(self, text="API Error: 529 Overloaded", **fields):
        """The notice that ends a turn, from the model `<synthetic>`."""
        body = {"model": "<synthetic>", "isApiErrorMessage": True} | dict.fromkeys(TOKEN_KINDS, 0)
        return self.reply(text, **body | fields)

    def api_retry(self, status=529, attempt=1, **fields):
        """A failed request that will be tried again."""
        body = {"level": "error", "error": {"status": status}, "retryAttempt": attempt, "maxRetries": 10}
        return self.system("api_error", **body | fields)

    def interrupt(self, *, tool=False, **fields):
        return self.user([text_block(f"[Request interrupted by user{' for tool use' if tool else ''}]")], **fields)

    def command(self, name, args="", output=None, **fields):
        """A slash command, and a second `user` record if it has `output`."""
        name = name.removeprefix("/")
        self.user(
            f"<command-name>/{name}</command-name>\n<command-message>{name}</command-message>\n"
            f"<command-args>{args}</command-args>",
            **fields,
        )
        return self if output is None else self.user(f"<local-command-stdout>{output}</local-command-stdout>")

    def shell(self, command, output="", **fields):
        """A shell escape and its output."""
        self.user(f"<bash-input>{command}</bash-input>", **fields)
        return self.user(f"<bash-stdout>{output}</bash-stdout><bash-stderr></bash-stderr>")

    def permission_mode(self, mode, **fields):
        return self.note("permission-mode", permissionMode=mode, **fields)

    def mode(self, mode, **fields):
        return self.note("mode", mode=mode, **fields)

    def end_turn(self, *, pending_agents=0, pending_workflows=0, **fields):
        body = {"durationMs": milliseconds(self.now - (self.turn_started or self.started))}
        pending = {"pendingBackgroundAgentCount": pending_agents, "pendingWorkflowCount": pending_workflows}
        return self.system("turn_duration", **body | {key: n for key, n in pending.items() if n} | fields)

    def compact(self, summary="The work so far, in short.", trigger="auto", **fields):
        """Compaction in place: a boundary, then the summary as a `user` record."""
        body = {
            "parentUuid": None,
            "logicalParentUuid": self.leaf,
            "content": "Conversation compacted",
            "compactMetadata": {"trigger": trigger, "preTokens": 160000},
        }
        self.system("compact_boundary", **merge(body, fields))
        return self.user(summary, isCompactSummary=True, isVisibleInTranscriptOnly=True)

    def microcompact(self, **fields):
        return self.system("microcompact_boundary", content="Context microcompacted", **fields)

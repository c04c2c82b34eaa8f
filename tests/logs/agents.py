"""Spawns, and the agents' transcripts in each layout."""

from .conversation import text_block
from .log import OMIT, milliseconds
from .tools import Tools

EVIDENCE = {"meta", "result", "result-text", "progress", "notice", "source-tool", "source-record", "prompt"}
USUAL_EVIDENCE = {
    "subagents": {"meta", "result", "result-text", "notice", "prompt"},
    "beside": {"result", "notice", "prompt"},
    "inline": {"prompt"},
}


def notice(task_id, tool_use_id, status, result, usage):
    tags = {"task-id": task_id, "tool-use-id": tool_use_id, "status": status, "result": result}
    tags["usage"] = "".join(f"<{key}>{value}</{key}>" for key, value in usage.items())
    body = "".join(f"<{tag}>{value}</{tag}>\n" for tag, value in tags.items() if value)
    return f"<task-notification>\n{body}</task-notification>"


class Thread(Tools):
    """A session's main thread or an agent: either can delegate."""

    depth = 0
    layout = "subagents"

    def spawn(
        self,
        description="Look around",
        prompt=None,
        *,
        id=None,
        type="general-purpose",
        tool="Agent",
        layout=None,
        evidence=None,
        background=False,
        model=None,
        inherit=None,
        **fields,
    ):
        """Write a spawn call and return its agent, which runs until `finish`. Other keywords go to the call.

        layout      `subagents`, `beside` or `inline`; by default the parent's
        evidence    one or several of `EVIDENCE`, and nothing else ties the agent to the call; or `none`.
                    By default, what the layout usually has. Without `prompt`, the agent's first prompt is reworded
        inherit     makes a fork agent, which opens with a `ref` to its parent's records or a `copy` of them

        Agents that are spawned before any finishes run in parallel; `same_message=True` or `same_record=True` puts
        their calls together. `agent.delete()` leaves a spawn whose transcript is gone.
        """
        layout = layout or self.layout
        evidence = USUAL_EVIDENCE[layout] if evidence is None else evidence
        evidence = ({evidence} if isinstance(evidence, str) else set(evidence)) - {"none"}
        if evidence - EVIDENCE:
            raise ValueError(f"unknown evidence: {sorted(evidence - EVIDENCE)}")
        prompt, type = prompt or f"Your job: {description}", "fork" if inherit else type
        arguments = {"description": description, "subagent_type": type, "prompt": prompt}
        self.call(tool, arguments | ({"run_in_background": True} if background else {}), **fields)

        agent = Agent(self, id, layout, model)
        agent.spawn_call, agent.evidence, agent.background = self.last_call, evidence, background
        if layout == "subagents":
            agent.meta = {"agentType": type, "description": description} | ({"isFork": True} if inherit else {})
            if "meta" in evidence:
                agent.meta |= {"toolUseId": self.last_call.id, "spawnDepth": agent.depth}
                agent.meta |= {"parentAgentId": self.id} if self.depth else {}
        if layout == "inline" and not evidence & {"result", "result-text", "progress", "notice"}:
            agent.set(agentId=OMIT)
        if inherit:
            agent.inherit(inherit)
        agent.prompt(
            prompt if "prompt" in evidence else f"Instructions for {agent.id}.",
            sourceToolUseID=self.last_call.id if "source-tool" in evidence else OMIT,
            sourceToolAssistantUUID=self.last_call.record_uuid if "source-record" in evidence else OMIT,
        )
        if "progress" in evidence:
            data = {"type": "agent_progress", "agentId": agent.id}
            self.record("progress", data=data, parentToolUseID=self.last_call.id)
        if background:
            agent.answer("Async agent launched.", {"isAsync": True, "status": "async_launched"})
        return agent

    def teammate(self, name, team="yard", *, id=None, prompt="Paint it."):
        """Spawn a teammate and return it. Only its name, its team and its wrapped prompt tie it to the call."""
        arguments = {"description": f"Work as {name}", "prompt": prompt, "name": name, "team_name": team}
        data = {"status": "teammate_spawned", "agent_id": f"{name}@{team}", "name": name, "team_name": team}
        self.tool("Agent", arguments, "Spawned.", data=data)
        agent = Agent(self, id, "subagents")
        agent.meta = {"agentType": name, "name": name, "teamName": team}
        return agent.prompt(f'<teammate-message teammate_id="team-lead">\n{prompt}\n</teammate-message>')

    def notify(self, text):
        """A task notice, which Claude Code writes twice: as it is queued and as it is delivered."""
        return self.enqueue(text).user(text, origin={"kind": "task-notification"})

    def warmup(self, *, id=None, layout="beside", lone=False, model="claude-haiku-4-5-20251001"):
        """A warm-up agent: the prompt `Warmup` and a reply or, if `lone`, only the reply."""
        agent = Agent(self, id, layout, model)
        (agent if lone else agent.prompt("Warmup")).reply("Ready.")
        return self

    def compaction_agent(self, *, layout="subagents"):
        Agent(self, f"acompact-{self.digest()[:6]}", layout).prompt("Summarise the conversation.").reply("In short.")
        return self

    def stray_agent(self, *, id=None, layout="subagents", model=None):
        """Return an empty agent transcript that has no spawn call and no meta file."""
        return Agent(self, id, layout, model)


class Agent(Thread):
    """`meta` is the content of the meta file, or None for no file."""

    meta = None
    spawn_call = None
    background = False
    evidence = frozenset()
    run = None

    def __init__(self, parent, id, layout, model=None, folder=None):
        session = parent.session
        self.id = id or f"a{parent.digest()[:16]}"
        self.parent, self.layout, self.depth = parent, layout, parent.depth + 1
        folder = folder or {"subagents": session.folder / "subagents", "beside": session.path.parent}.get(layout)
        path = None if layout == "inline" else folder / f"agent-{self.id}.jsonl"
        envelope = parent.envelope | {"isSidechain": True, "agentId": self.id}
        super().__init__(parent.home, session, path, parent.now, model or parent.model, envelope)
        self.home.logs.append(self)

    def raw(self, record):
        if self.layout == "inline":
            self.session.records.append(record)
        return super().raw(record)

    def delete(self):
        self.meta = None
        own = {id(record) for record in self.records}
        self.session.records[:] = [record for record in self.session.records if id(record) not in own]
        return super().delete()

    def inherit(self, how):
        if how == "ref":
            pointer = {"parentSessionId": self.session.id, "parentLastUuid": self.parent.leaf}
            self.raw({"type": "fork-context-ref", "agentId": self.id} | pointer)
        elif how == "copy":
            for record in self.parent.history():
                self.raw(record | {"isSidechain": True, "agentId": self.id})
            self.leaf = self.parent.leaf
        else:
            raise ValueError(f"unknown way to inherit: {how}")

    def finish(self, text="Finished.", *, status="completed", **fields):
        """End the agent and return its parent, or its run. Only a `completed` agent gives `text` as a last reply."""
        if status == "completed":
            self.reply(text, **fields)
        if self.spawn_call:
            self.report(text, status)
        return self.run.agent_ended(self, text, status) if self.run else self.parent

    def resume(self):
        """The parent sends the agent a message, and it goes on in the background until `finish`."""
        self.parent.tool("SendMessage", {"to": self.id}, data={"success": True, "resumedAgentId": self.id})
        self.spawn_call, self.background = self.parent.last_call, True
        self.now = self.started = self.parent.now
        return self.user("Go on.", isMeta=True, origin={"kind": "coordinator"})

    def fail(self, text="The agent stopped on an error."):
        return self.finish(text, status="failed")

    def report(self, text, status):
        self.parent.now = max(self.parent.now, self.now)
        tokens = sum(self.tokens.values()) if self.last_assistant else 0
        duration = milliseconds(self.now - self.started)
        if self.background:
            tool_use_id = self.spawn_call.id if "notice" in self.evidence else None
            usage = {"total_tokens": tokens, "tool_uses": self.tool_count(), "duration_ms": duration}
            self.parent.notify(notice(self.id, tool_use_id, status, text, usage))
        else:
            totals = {"totalDurationMs": duration, "totalTokens": tokens, "totalToolUseCount": self.tool_count()}
            self.answer(text, {"status": status, "content": [text_block(text)]} | totals, error=status != "completed")

    def answer(self, text, data, error=False):
        blocks = [text_block(text)] + ([text_block(f"agentId: {self.id}")] if "result-text" in self.evidence else [])
        data |= {"agentId": self.id} if "result" in self.evidence else {}
        self.parent.result(blocks, to=self.spawn_call, error=error, data=data)

    def tool_count(self):
        messages = [record["message"] for record in self.history() if record.get("type") == "assistant"]
        return sum(block["type"] == "tool_use" for message in messages for block in message["content"])

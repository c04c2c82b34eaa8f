"""Workflow runs: the call, the script, the journal and the run file."""

import re

from .agents import Agent, notice
from .log import OMIT, lines, milliseconds, moment

EPOCH = moment("1970-01-01T00:00:00Z")


def script_for(name, phases):
    titles = "".join(f"    {{ title: {title!r} }},\n" for title in phases)
    steps = "".join(
        f"phase({title!r})\nawait parallel(jobs[{n}].map(job => () => agent(job)))\n" for n, title in enumerate(phases)
    )
    return f"export const meta = {{\n  name: {name!r},\n  phases: [\n{titles}  ],\n}}\n{steps}"


class Run:
    """A run that is never finished has died: it has no run file and no notice.

    folder          agents lie in the run's folder; the call is answered at once and a notice ends the run
    inline          agents are ordinary spawns between the call and its result
    source-record   agents have no spawn; their first record names the record of the call
    """

    def __init__(self, session, name, phases, layout, id, script, by_path):
        if layout not in ("folder", "inline", "source-record"):
            raise ValueError(f"unknown workflow layout: {layout}")
        self.session, self.name, self.phases, self.layout = session, name, list(phases), layout
        self.id = id or f"wf_{session.digest()[:8]}-{session.digest()[:3]}"
        self.task_id = f"w{session.digest()[:8]}"
        self.folder = session.folder / "subagents" / "workflows" / self.id
        self.agents, self.journal, self.progress, self.keys = [], [], {}, {}
        self.phase = self.phases[0] if self.phases else None

        script = script or script_for(name, self.phases)
        stem = re.sub(r'[<>:"|?*]', "-", name)  # Windows allows none of these in a file's name.
        script_file = session.folder / "workflows" / "scripts" / f"{stem}-{self.id}.js"
        if layout == "folder" or by_path:
            session.home.file(script_file, script)
        recorded = f"/home/dev/.claude/{script_file.relative_to(session.home.root).as_posix()}"
        self.call = session.call("Workflow", {"scriptPath": recorded} if by_path else {"script": script}).last_call
        if layout == "folder":
            self.answer(f"Workflow launched in background.\nRun ID: {self.id}", "async_launched")
        self.now = self.started = session.now

    def answer(self, text, status):
        data = {"status": status, "runId": self.id, "taskId": self.task_id, "workflowName": self.name}
        self.session.result(text, to=self.call, data=data, error=status == "failed")

    def agent(self, label, phase=None, *, prompt=None, id=None, model=None, retry_of=None, labelled=True):
        """Start an agent and return it. A phase's agents start together, once the phase before has ended.

        A retry starts when `retry_of` ended. With `labelled=False` only the run file has the label and the phase.
        """
        if phase and phase != self.phase:
            self.phase, self.now = phase, self.latest()
        prompt = prompt or f"Your job: {label}"
        if self.layout == "inline":
            agent = self.session.spawn(label, prompt, id=id, model=model)
        else:
            agent = Agent(self.session, id, "subagents", model, self.folder if self.layout == "folder" else None)
            agent.now = agent.started = retry_of.now if retry_of else self.now
            source = self.call.record_uuid if self.layout == "source-record" else OMIT
            agent.prompt(prompt, sourceToolAssistantUUID=source)
            agent.meta = {"agentType": "workflow-subagent"}
            agent.meta |= {"description": label, "workflowPhase": self.phase} if labelled else {}
        agent.run = self
        self.agents.append(agent)
        self.keys[agent.id] = self.keys[retry_of.id] if retry_of else self.session.digest()[:16]
        self.progress[agent.id] = {
            "type": "workflow_agent",
            "agentId": agent.id,
            "label": label,
            "phaseTitle": self.phase,
            "state": "running",
            "startedAt": milliseconds(agent.started - EPOCH),
        }
        self.write_journal("started", agent, {"label": label, "phase": self.phase} if labelled else {})
        return agent

    def agent_ended(self, agent, text, status):
        done = status == "completed"
        duration = milliseconds(agent.now - agent.started)
        self.progress[agent.id] |= {"state": "done" if done else "error", "durationMs": duration}
        self.write_journal("result" if done else "failed", agent, {"result": text} if done else {})
        return self

    def write_journal(self, kind, agent, fields):
        if self.layout == "folder":
            self.journal.append({"type": kind, "key": self.keys[agent.id], "agentId": agent.id} | fields)
            self.session.home.file(self.folder / "journal.jsonl", lines(self.journal))

    def resume(self):
        """Call `Workflow` again for this run, under a new task id."""
        self.call = self.session.call("Workflow", {"resumeFromRunId": self.id}).last_call
        self.task_id = f"w{self.session.digest()[:8]}"
        self.answer(f"Workflow launched in background.\nRun ID: {self.id}", "async_launched")
        self.now = self.started = self.session.now
        return self

    def latest(self):
        return max([self.now, *(agent.now for agent in self.agents)])

    def finish(self, text="The workflow is done.", *, status="completed"):
        """End the run and return its session."""
        session = self.session
        session.now = max(session.now, self.latest())
        if self.layout != "folder":
            self.answer(text, status)
            return session
        run_file = {
            "runId": self.id,
            "workflowName": self.name,
            "status": status,
            "phases": [{"title": title} for title in self.phases],
            "workflowProgress": list(self.progress.values()),
        }
        session.home.file(session.folder / "workflows" / f"{self.id}.json", run_file)
        usage = {"agent_count": len(self.agents), "duration_ms": milliseconds(self.latest() - self.started)}
        return session.notify(notice(self.task_id, self.call.id, status, text, usage))

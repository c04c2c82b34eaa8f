"""A session's main transcript, and the sessions that come from it."""

import re

from .agents import Thread
from .conversation import usage_of
from .log import Log, as_uuid, lines, stamp
from .tools import checklist
from .workflows import Run


class Session(Thread):
    def __init__(self, home, id, cwd, at, branch, version, model, slug):
        self.id = id
        self.folder = home.root / "projects" / (slug or re.sub(r"[^A-Za-z0-9]", "-", cwd)) / id
        envelope = {"isSidechain": False, "cwd": cwd, "sessionId": id, "version": version, "gitBranch": branch}
        super().__init__(home, self, self.folder.parent / f"{id}.jsonl", at, model, envelope)
        self.tasks = {}
        self.todos = []

    def title(self, text, **fields):
        """A title that a person gave."""
        return self.note("custom-title", customTitle=text, **fields)

    def ai_title(self, text, **fields):
        return self.note("ai-title", aiTitle=text, **fields)

    def summary(self, text, leaf=None):
        """A `summary` of the record `leaf`: by default this session's latest, and none in an empty session."""
        leaf = leaf or self.leaf
        return self.raw({"type": "summary", "summary": text} | ({"leafUuid": leaf} if leaf else {}))

    def pr_link(self, number=1, repository="example/shop", **fields):
        link = {
            "prNumber": number,
            "prUrl": f"https://github.com/{repository}/pull/{number}",
            "prRepository": repository,
        }
        return self.note("pr-link", **link | {"timestamp": stamp(self.now)} | fields)

    def cost_state(self, model, usd, *, is_guessed=False, input=0, output=0, cache_write=0, cache_read=0):
        """Claude Code's own running total."""
        tokens = {"inputTokens": input, "outputTokens": output, "cacheReadInputTokens": cache_read}
        used = tokens | {"cacheCreationInputTokens": cache_write, "costUSD": usd}
        return self.note("cost-state", totalCostUSD=usd, modelUsage={model: used}, hasUnknownModelCost=is_guessed)

    def compaction_call(self, **tokens):
        """The API call behind a compaction, in its file of its own."""
        log = Log(self.home, self, None, self.now, self.model, self.envelope | {"isSidechain": True})
        log.record("attachment", attachment={"type": "model_call", "sent": {"model": self.model}})
        log.record("user", isMeta=True, message={"role": "user", "content": "Sum it up"})
        came = {"requestId": f"req_{self.digest()[:24]}", "usage": usage_of(**tokens)}
        log.record("attachment", attachment={"type": "model_call", "came": came})
        self.home.file(self.folder / "subagents/model-calls/calls.jsonl.record", lines(log.records))
        return self

    def worktree(self, name):
        """Go on in a worktree of the cwd."""
        path = self.absolute(f".claude/worktrees/{name}")
        return self.note("worktree-state", worktreeSession={"originalCwd": self.cwd, "worktreePath": path}).set(
            cwd=path
        )

    def workflow(self, name="review", phases=("Map", "Merge"), *, layout="folder", id=None, script=None, by_path=False):
        """Call `Workflow` and return its `Run`. With `by_path` the call has `scriptPath` in place of `script`."""
        return Run(self, name, phases, layout, id, script, by_path)

    def successor(self, id=None, **options):
        """An empty session that starts where and when this one stands; takes what `Home.session` takes."""
        here = {"cwd": self.cwd, "at": self.now, "branch": self.envelope["gitBranch"], "model": self.model}
        return self.home.session(id, **here | {"version": self.envelope["version"]} | options)

    def clear(self, id=None, **options):
        """Return the new session that `/clear` starts."""
        return self.successor(id, **options).command("clear", output="")

    def fork(self, id=None, *, style="sdk", upto=None, title=None, **options):
        """Return a session that opens with this one's history, or with its first `upto` records.

        sdk         every copy has `forkedFrom` and a new uuid, and the last is dated at the fork
        first       copies keep their uuids, and only the first has `forkedFrom`
        boundary    a `compact_boundary` with `forkedFrom`, then copies that keep their uuids
        copy        copies keep their uuids, and nothing names the parent
        flag        as `--fork-session` does: copied replies gain `requestSessionId`
        continued   the parent's log gains a `continued-in`

        A `title` stands above the history.
        """
        fork = self.successor(id, **options)
        history = [record | {"sessionId": fork.id} for record in self.history()[:upto]]
        origin = {"sessionId": self.id, "messageUuid": history[-1]["uuid"]}
        if title:
            fork.title(title)
        if style == "sdk":
            renamed = {record["uuid"]: as_uuid(fork.digest()) for record in history}
            for record in history:
                record["forkedFrom"] = {"sessionId": self.id, "messageUuid": record["uuid"]}
                record["uuid"], record["parentUuid"] = renamed[record["uuid"]], renamed.get(record.get("parentUuid"))
            history[-1]["timestamp"] = stamp(fork.now)
        elif style == "first":
            history[0]["forkedFrom"] = origin
        elif style == "boundary":
            fork.system("compact_boundary", content="Conversation compacted", forkedFrom=origin)
        elif style == "flag":
            for record in history:
                if record["type"] == "assistant":
                    record.setdefault("requestSessionId", self.id)
        elif style == "continued":
            self.note("continued-in", continuedInSessionId=fork.id)
        elif style != "copy":
            raise ValueError(f"unknown fork style: {style}")
        for record in history:
            fork.raw(record)
        fork.leaf = history[-1]["uuid"]
        return fork

    def task_files(self):
        """Write `tasks/<session>/` as `task_create` and `task_update` have left the list."""
        for task in self.tasks.values():
            path = f"tasks/{self.id}/{task['id']}.json"
            self.home.file(path, None if task["status"] == "deleted" else task)
        self.home.file(f"tasks/{self.id}/.highwatermark", str(len(self.tasks))).file(f"tasks/{self.id}/.lock", "")
        return self

    def todo_file(self, todos=None, *, agent=None):
        """Write a file in `todos/` from a dict of text to status, by default the latest `todo_write`."""
        items = self.todos if todos is None else checklist(todos)
        self.home.file(f"todos/{self.id}-agent-{agent or self.id}.json", items)
        return self

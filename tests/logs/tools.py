"""Tool calls: their results, the work they do, and who allowed them."""

import difflib
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple

from .conversation import Conversation
from .log import OMIT, merge

OLD_DENIALS = {
    "legacy": "The user doesn't want to proceed with this tool use.",
    "legacy-action": "The user doesn't want to take this action right now.",
}


class Call(NamedTuple):
    id: str
    record_uuid: str


def patch(old, new, line):
    before, after = old.splitlines(), new.splitlines()
    changes = list(difflib.unified_diff(before, after, n=len(before), lineterm=""))[3:]
    return [{"oldStart": line, "oldLines": len(before), "newStart": line, "newLines": len(after), "lines": changes}]


class Tools(Conversation):
    last_call = None

    def call(self, name, arguments=None, /, *, id=None, same_record=False, **fields):
        """A `tool_use` with no result yet, kept as `last_call`. `same_record` adds it to the latest record."""
        block = {"type": "tool_use", "id": id or f"toolu_{self.digest()[:24]}", "name": name, "input": arguments or {}}
        if same_record:
            self.last_assistant["message"]["content"].append(block)
        else:
            self.assistant([block], **fields)
        self.last_call = Call(block["id"], self.last_assistant.get("uuid"))
        return self

    def result(self, content="ok", *, to=None, error=False, data=OMIT, **fields):
        """Answer the call `to`, by default the latest. `data` is the `toolUseResult`."""
        call = to or self.last_call
        block = {"type": "tool_result", "tool_use_id": call.id, "content": content, "is_error": error}
        return self.user([block], **{"toolUseResult": data, "sourceToolAssistantUUID": call.record_uuid} | fields)

    def tool(self, name, arguments=None, /, result="ok", *, error=False, data=OMIT, seconds=0, **fields):
        """A call and its result, `seconds` later than usual. Other keywords go to the call."""
        return self.call(name, arguments, **fields).wait(seconds).result(result, error=error, data=data)

    def bash(self, command, output="", *, error=False, **fields):
        data = f"Error: {output}" if error else {"stdout": output, "stderr": "", "interrupted": False}
        return self.tool("Bash", {"command": command}, output, error=error, **{"data": data} | fields)

    def absolute(self, path):
        flavour = PureWindowsPath if "\\" in self.cwd else PurePosixPath
        return str(flavour(self.cwd) / path)

    def read(self, path, content="", **fields):
        numbered = "\n".join(f"{n}\t{line}" for n, line in enumerate(content.splitlines(), 1))
        return self.tool("Read", {"file_path": self.absolute(path)}, numbered, **fields)

    def edit(self, path="app.py", old="old", new="new", *, line=1, structured=True, **fields):
        """An `Edit` of a path under the cwd. With `structured=False` the result has no diff hunks."""
        path = self.absolute(path)
        data = {"filePath": path, "structuredPatch": patch(old, new, line)} if structured else OMIT
        arguments = {"file_path": path, "old_string": old, "new_string": new}
        return self.tool("Edit", arguments, **{"result": f"Updated {path}", "data": data} | fields)

    def create(self, path, content, **fields):
        """A `Write` of a new file."""
        path = self.absolute(path)
        data = {"type": "create", "filePath": path, "content": content, "structuredPatch": []}
        arguments = {"file_path": path, "content": content}
        return self.tool("Write", arguments, **{"result": f"Created {path}", "data": data} | fields)

    def commit(self, subject="Fix the bug", *, sha=None, branch=None, stat="1 file changed", operation=False, **fields):
        """A `git commit`. `operation` adds the `gitOperation` of newer versions."""
        sha, branch = sha or self.digest()[:7], branch or self.envelope["gitBranch"]
        self.bash(f'git commit -am "{subject}"', f"[{branch} {sha}] {subject}\n {stat}", **fields)
        if operation:
            self.amend(toolUseResult={"gitOperation": {"commit": {"sha": sha, "branch": branch}}})
        return self

    def deny(self, name="Bash", arguments=None, *, kind="user-rejected", form="result", **fields):
        """A call and its `denial`."""
        return self.call(name, arguments).denial(kind, form=form, **fields)

    def denial(self, kind="user-rejected", *, form="result", to=None, **fields):
        """Deny the call `to`, by default the latest, in one of these forms.

        result                          `toolDenialKind` beside an error result
        source-tool, source-record      `toolDenialKind` and no result; the record names the call, or its record
        bare                            `toolDenialKind` alone
        legacy, legacy-action           only the words of the error result
        decision                        `permissionDecision` beside an error result
        """
        call = to or self.last_call
        text = "Permission for this call was denied."
        if form in OLD_DENIALS:
            return self.result(OLD_DENIALS[form], to=call, error=True, **fields)
        if form == "decision":
            decision = {"decision": "reject", "source": "user_reject"}
            return self.result(text, to=call, error=True, **merge({"permissionDecision": decision}, fields))
        if form == "result":
            return self.result(text, to=call, error=True, toolDenialKind=kind, **fields)
        pointers = {
            "source-tool": {"sourceToolUseID": call.id},
            "source-record": {"sourceToolAssistantUUID": call.record_uuid},
            "bare": {},
        }
        return self.user(text, toolDenialKind=kind, **pointers[form] | fields)

    def approved(self, source="user_temporary"):
        """Mark the latest result as allowed by `source`, which is a person if it starts with `user`."""
        return self.amend(permissionDecision={"decision": "accept", "source": source})

    def edited_approval(self, name, proposed, edited, result="ok", **fields):
        """Two calls, both with the first one's id as `sourceToolUseID`. Only the second has a result."""
        source = self.call(name, proposed).last_call.id
        return self.amend(sourceToolUseID=source).tool(name, edited, result, sourceToolUseID=source, **fields)

    def task_create(self, subject, description="", **fields):
        """Tasks are numbered from 1 within a session."""
        tasks = self.session.tasks
        id = str(len(tasks) + 1)
        arguments = {"subject": subject, "description": description}
        tasks[id] = {"id": id, **arguments, "status": "pending", "blocks": [], "blockedBy": []}
        answer = {
            "result": f"Task #{id} created successfully: {subject}",
            "data": {"task": {"id": id, "subject": subject}},
        }
        return self.tool("TaskCreate", arguments, **answer | fields)

    def task_update(self, id, status=None, *, owner=None, blocked_by=(), blocks=(), **fields):
        id, tasks = str(id), self.session.tasks
        blocked_by, blocks = [str(n) for n in blocked_by], [str(n) for n in blocks]
        state = {key: value for key, value in {"status": status, "owner": owner}.items() if value}
        links = {key: value for key, value in {"addBlockedBy": blocked_by, "addBlocks": blocks}.items() if value}
        if not fields.get("error"):
            tasks.get(id, {}).update(state)
            for first, then in [(n, id) for n in blocked_by] + [(id, n) for n in blocks]:
                tasks.get(first, {}).get("blocks", []).append(then)
                tasks.get(then, {}).get("blockedBy", []).append(first)
        answer = {"result": f"Updated task #{id}", "data": {"success": not fields.get("error"), "taskId": id}}
        return self.tool("TaskUpdate", {"taskId": id} | state | links, **answer | fields)

    def todo_write(self, todos, **fields):
        """Replace the checklist with `todos`, a dict from text to status."""
        self.session.todos = checklist(todos)
        return self.tool("TodoWrite", {"todos": checklist(todos)}, **{"result": "The checklist is updated."} | fields)


def checklist(todos):
    return [{"content": text, "status": status, "activeForm": text} for text, status in todos.items()]

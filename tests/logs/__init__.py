"""Builds Claude homes for tests and fixtures. The same calls always give the same bytes.

    home = Home(tmp_path)
    s = home.session("s1", cwd="/home/dev/shop", at="2026-05-17T09:00:00Z")
    s.title("Fix the cart").prompt("Why is the total wrong?")
    s.tool("Bash", {"command": "pytest"}, result="1 failed").edit("cart.py", "a", "b").commit("Fix the total")
    s.spawn("Check the docs").tool("Read", {"file_path": "README.md"}).finish("They agree.")
    s.wait(minutes=10).reply("Done.", output=500)
    home.write()

Clock. A timed record is stamped `s.now`, then the clock moves one second. `wait` and `at` move it further.
An agent has its own clock, which its parent catches up with on `finish`.

Counting. `prompt` is one `user` record. `reply`, `think` and `call` are one `assistant` record and one API call each,
of 10 input, 100 output, 1,000 cache-write and 10,000 cache-read tokens on claude-sonnet-4-6. `tool`, and all that is
built on it, is a `call` and a `user` record. An agent opens with a prompt, and `finish` adds its last reply.

Keywords. Methods that write an `assistant` record take `model`, `input`, `output`, `cache_write`, `cache_write_1h`
and `cache_read`. Any other keyword is merged into the record, at any depth, and the value `OMIT` removes a field.
`amend` does the same to the latest record, which is `last`.

| module         | has                                                                      |
|----------------|--------------------------------------------------------------------------|
| `home`         | `Home`: sessions, task files, any other file, `write`                    |
| `log`          | the clock, raw records and bytes, `amend`, `touch`, `delete`             |
| `conversation` | prompts, replies, modes, commands, errors, compaction                    |
| `tools`        | calls and results, edits, commits, denials, approvals, tasks             |
| `agents`       | `spawn` with its layouts and evidence, `finish`, housekeeping agents     |
| `workflows`    | `Run`, which `Session.workflow` returns                                  |
| `session`      | titles, pull requests, forks, `/clear`, the session's task and todo files |
"""

from .home import Home
from .log import OMIT

__all__ = ["OMIT", "Home"]

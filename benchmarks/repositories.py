"""Makes a repository with a long history, and sessions that wrote its last commits."""

import os
import subprocess
import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from pathlib import Path

import orjson

from benchmarks import homes

_OLD_TIMES = 1_262_304_000  # The old commits begin in 2010, a minute apart.


def folders_of(home: Path) -> list[str]:
    """List a working folder for each of a home's projects."""
    folders = {}
    for log in sorted(home.glob("projects/*/*.jsonl")):
        if log.parent not in folders:
            lines = (line for line in log.read_bytes().splitlines() if b'"cwd"' in line)
            folders.update((log.parent, orjson.loads(line)["cwd"]) for line in [*lines][:1])
    return sorted(set(folders.values()))


def make_repository(repository: Path, commits: int) -> None:
    repository.mkdir()
    _git(repository, "init", "--bare", "-b", "main")
    old = (_commit(f"Old {n}", _OLD_TIMES + 60 * n, f"old/{n % 50}.txt", f"{n}\n") for n in range(commits))
    _import(repository, old, is_first=True)


def work_on(day: date, home: Path, folders: list[str], repository: Path, commits: int) -> None:
    """Add a day's commits, each written by a session of its own. Every other one is also made by that session."""
    for at in range(commits):
        number = day.toordinal() * 100 + at
        time = int(datetime(day.year, day.month, day.day, 9, at, tzinfo=UTC).timestamp())
        path, subject = f"src/part_{number}.py", f"Add part {number}"
        text = "".join(f"value_{line} = compute({number}, {line})\n" for line in range(100))
        _import(repository, [_commit(subject, time + 30, path, text)])
        folder, session = folders[(number + day.toordinal()) % len(folders)], str(uuid.UUID(int=number << 96 | 1 << 77))
        created = {"type": "create", "filePath": f"{folder}/{path}", "content": text}
        calls = [("Write", {"file_path": f"{folder}/{path}", "content": text}, "Created", created)]
        if at % 2:
            said = f"[main {_git(repository, 'rev-parse', '--short', 'main')}] {subject}\n 1 file changed"
            calls.append(("Bash", {"command": f'git commit -am "{subject}"'}, said, {"stdout": said}))
        log = home / "projects" / "-parts" / f"{session}.jsonl"
        log.parent.mkdir(exist_ok=True)
        with log.open("wb") as stream:
            for step, record in enumerate(_records(session, calls)):
                record |= {"sessionId": session, "cwd": folder, "gitBranch": "main", "uuid": f"{session}-{step}"}
                record["timestamp"] = datetime.fromtimestamp(time + 8 * step, UTC).isoformat()
                stream.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
        os.utime(log, (time + 60, time + 60))


def _records(session: str, calls: Iterable[tuple[str, object, str, object]]) -> Iterator[dict[str, object]]:
    yield {"type": "user", "message": {"content": "Add the next part"}}
    for tool, arguments, said, data in calls:
        name = f"{session[:8]}{tool}"
        use = {"type": "tool_use", "id": f"toolu_{name}", "name": tool, "input": arguments}
        message = {"id": f"msg_{name}", "model": "claude-sonnet-4-6", "content": [use], "usage": homes.USAGE}
        yield {"type": "assistant", "requestId": f"req_{name}", "message": message}
        result = {"type": "tool_result", "tool_use_id": f"toolu_{name}", "content": said}
        yield {"type": "user", "message": {"content": [result]}, "toolUseResult": data}


def _commit(subject: str, time: int, path: str, text: str) -> tuple[str, str]:
    """Return a commit's header and its change, as `git fast-import` takes them."""
    header = f"commit refs/heads/main\ncommitter Dev <dev@example.com> {time} +0000\ndata {len(subject)}\n{subject}\n"
    return header, f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"


def _import(repository: Path, commits: Iterable[tuple[str, str]], *, is_first: bool = False) -> None:
    parent = "" if is_first else "from refs/heads/main^0\n"
    stream = "".join(header + parent * (at == 0) + change for at, (header, change) in enumerate(commits))
    _git(repository, "fast-import", "--quiet", given=stream)


def _git(repository: Path, *words: str, given: str = "") -> str:
    environment = {"PATH": os.environ["PATH"], "HOME": str(repository)}
    done = subprocess.run(["git", *words], cwd=repository, env=environment, input=given.encode(), capture_output=True)
    done.check_returncode()
    return done.stdout.decode().strip()

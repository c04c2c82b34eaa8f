"""Claude and Codex homes of a chosen shape. A home that a user gives is only ever read."""

import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import orjson

LAST_DAY = date(2026, 12, 1)
_BULK_BYTES = 40_000
_DAY = re.compile(rb'"timestamp": ?"[0-9-]{10}T')
_ID_END = re.compile(rb"(?<=-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-)[0-9a-f]{12}")
USAGE = {
    "input_tokens": 8,
    "output_tokens": 150,
    "cache_creation_input_tokens": 900,
    "cache_read_input_tokens": 40_000,
}


def files_of(home: Path) -> list[Path]:
    return sorted(path for path in (home / "projects").rglob("*") if path.is_file())


def day_written(path: Path) -> date:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC).date()


def copy_files(paths: Iterable[Path], home: Path, copy: Path) -> None:
    for path in paths:
        target = copy / path.relative_to(home)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, target)


def write_session(home: Path, number: int, day: date, calls: int, output_bytes: int = 200) -> None:
    """A prompt for every twenty calls, spread over eight hours."""
    session = str(uuid.UUID(int=number << 96 | 1 << 78))
    path = home / "projects" / f"-srv-project-{number % 12}" / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    start = datetime(day.year, day.month, day.day, 9, tzinfo=UTC)
    step = min(timedelta(seconds=5), timedelta(hours=8) / (calls * 3))
    common = {"sessionId": session, "cwd": f"/srv/project-{number % 12}", "gitBranch": "main", "isSidechain": False}
    with path.open("wb") as stream:
        for at, record in enumerate(_conversation(session, calls, output_bytes)):
            stamp = {"uuid": str(uuid.UUID(int=number << 96 | at)), "timestamp": (start + at * step).isoformat()}
            stream.write(orjson.dumps(record | common | stamp, option=orjson.OPT_APPEND_NEWLINE))
    written = (start + timedelta(hours=9)).timestamp()
    os.utime(path, (written, written))


def with_requests(home: Path, copy: Path, mb: int) -> None:
    """Copies logs until there are `mb`, as Claude Code 2.1.358 would have them: 85% requests and attachments."""
    written = 0
    for path in (path for path in files_of(home) if path.suffix == ".jsonl" and written < mb * 1e6):
        copy_files([path], home, copy)
        target, owed = copy / path.relative_to(home), 0.0
        with target.open("wb") as stream:
            for number, line in enumerate(path.read_bytes().splitlines(keepends=True)):
                owed += len(line) * 85 / 15
                written += stream.write(line)
                while owed > _BULK_BYTES:
                    size = stream.write(_bulk(f"{path.stem} {number} {owed}", is_attachment=number % 4 == 0))
                    written, owed = written + size, owed - size
        shutil.copystat(path, target)


def _bulk(name: str, *, is_attachment: bool) -> bytes:
    blocks = [{"type": "text", "text": 'A line of "context"\n' * 20}] * (_BULK_BYTES // 500)
    record: dict[str, object] = {"type": "api-request", "messages": blocks}
    if is_attachment:
        record = {"attachment": {"type": "prompt_snapshot", "content": blocks}, "type": "attachment", "uuid": name}
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def grown_codex_home(home: Path, copy: Path, mb: int) -> None:
    """Each copy of the rollouts has other thread ids, and a day of its own among thirty."""
    rollouts = {path.name: path.read_bytes() for path in sorted(home.rglob("rollout-*.jsonl"))}
    (copy / "sessions").mkdir(parents=True)
    for number in range(int(mb * 1e6 / sum(map(len, rollouts.values()))) + 1):
        for place, (name, content) in enumerate(rollouts.items()):
            day = LAST_DAY - timedelta((number + place) % 30)
            content = _DAY.sub(b'"timestamp":"%sT' % day.isoformat().encode(), content)
            named, content = (_ID_END.sub(b"%012x" % number, text) for text in (name.encode(), content))
            (copy / "sessions" / named.decode()).write_bytes(content)


def _conversation(session: str, calls: int, output_bytes: int) -> Iterator[dict[str, object]]:
    output = ("a line of output\n" * (output_bytes // 17 + 1))[:output_bytes]
    for call in range(calls):
        name = f"{session[:8]}{call}"
        if call % 20 == 0:
            yield {"type": "user", "message": {"content": f"Carry on with step {call}"}}
        use = {"type": "tool_use", "id": f"toolu_{name}", "name": "Bash", "input": {"command": f"make step-{call}"}}
        message = {"id": f"msg_{name}", "model": "claude-sonnet-4-6", "content": [use], "usage": USAGE}
        yield {"type": "assistant", "requestId": f"req_{name}", "message": message}
        result = {"type": "tool_result", "tool_use_id": f"toolu_{name}", "content": output}
        yield {"type": "user", "message": {"content": [result]}}

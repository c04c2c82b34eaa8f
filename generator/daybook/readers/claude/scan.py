"""Turns one file of any kind into facts, and notices a log whose format daybook cannot read."""

import zlib

from daybook.model import files
from daybook.model.facts import Facts
from daybook.model.files import SourceFile
from daybook.readers.claude import agents, tasks, workflows
from daybook.readers.claude.log_facts import LogReader
from daybook.readers.lines import Lines, parse_or_none, read_side_file


def scan(home: str, file: SourceFile, *, only_opening: bool = False) -> Facts:
    """Return the facts of any file in a Claude home. Raises OSError when the file cannot be read."""
    if file.kind in files.LOGS:
        return LogReader(home, file).read(only_opening=only_opening)
    facts, path = Facts(session=file.owner), f"{home}/{file.path}"
    if file.kind == files.JOURNAL:
        lines = Lines(path)
        facts.run_agents += workflows.journal(lines)
        facts.checksum = lines.checksum
        return facts
    data = read_side_file(path)
    facts.checksum = zlib.crc32(data)
    if file.kind == files.SCRIPT:
        facts.runs.append(workflows.script_meta(data.decode("utf-8-sig", "replace")))
    elif file.kind == files.WATERMARK:
        facts.watermark = tasks.watermark(data)
    else:
        _add_json(facts, file.kind, parse_or_none(data))
    return facts


def _add_json(facts: Facts, kind: str, value: object) -> None:
    if kind == files.TASK and (task := tasks.task_file(value)):
        facts.tasks.append(task)
    elif kind == files.TODOS and (checklist := tasks.checklist(value, -1)):
        facts.checklists.append(checklist)
    elif kind == files.META and type(value) is dict:
        facts.metas.append(agents.meta(value))
    elif kind == files.RUN and type(value) is dict:
        run, facts.run_agents = workflows.run_file(value)
        facts.runs.append(run)
    else:
        facts.lines = facts.malformed = 1

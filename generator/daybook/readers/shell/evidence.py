"""Records all that a shell command proves. Every agent's reader hands its commands to this one place."""

import re

from daybook.model.facts import Facts, Launch
from daybook.model.headlines import CLAUDE_CODE, CODEX
from daybook.readers.shell import checks
from daybook.readers.shell.commands import Execution, parse, program_name
from daybook.readers.shell.git_commands import uses_of
from daybook.readers.shell.git_facts import GitReader

_AGENT_PROGRAMS = {"claude": CLAUDE_CODE, "codex": CODEX}
_NAMES_AN_AGENT = re.compile(rf"(?<![.\w-])(?:{'|'.join(_AGENT_PROGRAMS)})(?:\.exe|\.cmd)?\s")


class ShellReader:
    """Adds a log's commits, pull requests, test runs and launches of other agents to its facts."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.git = GitReader(facts)

    @staticmethod
    def cares_about(line: str) -> bool:
        """Return whether a command line may prove anything. This is cheap, and rules out most lines."""
        return GitReader.cares_about(line) or checks.cares_about(line) or bool(_NAMES_AN_AGENT.search(line))

    def read(self, ran: Execution, at: int) -> None:
        """Record what one command line and its output prove."""
        self.git.read(ran, at)
        if run := checks.test_run(ran, at):
            self._facts.checks.append(run)
        if ran.started and _NAMES_AN_AGENT.search(ran.command):
            self._facts.launches += _launches(ran, at)


def _launches(ran: Execution, at: int) -> list[Launch]:
    """List the coding agents that a command line runs, each once for each folder."""
    commands = parse(ran.command, ran.cwd, powershell=ran.powershell)
    found = (
        Launch(
            at,
            _AGENT_PROGRAMS[program_name(words[0])],
            command.folder,
            ran.started,
            is_detached=ran.may_run_on or any(later.after == "&" for later in commands[max(position, 0) :]),
        )
        for position, command, words in uses_of(tuple(_AGENT_PROGRAMS), commands)
    )
    return list(dict.fromkeys(found))

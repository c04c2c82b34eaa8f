"""A command line that ran, as any agent's reader hands it to `git.py` and `checks.py`."""

from typing import NamedTuple


class Execution(NamedTuple):
    """Describes a command line that ran, in the same form for every agent."""

    command: str
    output: str
    failed: bool  # also when the exit status is not known, as for a command left in the background
    cwd: str = ""
    powershell: bool = False
    was_changed: bool = False  # `command` is only what was proposed, so the output alone is evidence

"""What daybook asks of a scheduler."""

from pathlib import Path
from typing import Protocol

from daybook.scheduling.job import Job


class Scheduler(Protocol):
    name: str
    catches_up: str
    """What becomes of a run that was missed, as a sentence."""

    def paths(self) -> list[Path]: ...

    def contents(self, job: Job) -> list[bytes]:
        """One for each of `paths`, each with the mark. Raises DaybookError if the format cannot hold the job."""
        ...

    def start(self, job: Job) -> None:
        """Once the files are written."""
        ...

    def stop(self) -> None:
        """Before the files are removed."""
        ...

    def is_active(self) -> bool: ...

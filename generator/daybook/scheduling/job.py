"""What a scheduler is to run, and daybook's own note of what it set up."""

import json
from pathlib import Path
from typing import NamedTuple

from daybook.options.paths import data_folder

MARK = "Written by daybook schedule"


class Job(NamedTuple):
    hour: int
    minute: int
    python: str
    options: list[list[str]]  # of `build`: a flag, and its value if it takes one
    environment: dict[str, str]
    scheduler: str = ""

    @property
    def at(self) -> str:
        return f"{self.hour:02}:{self.minute:02}"

    @property
    def command(self) -> list[str]:
        # Without -P, a folder named daybook where the job starts would be imported instead.
        return [self.python, "-P", "-m", "daybook", "build", *(word for option in self.options for word in option)]

    @property
    def out(self) -> str:
        return self.values_of("--out")[0]

    def values_of(self, flag: str) -> list[str]:
        return [option[1] for option in self.options if option[0] == flag]

    def to_bytes(self) -> bytes:
        return json.dumps({"note": MARK, "job": self._asdict()}, indent=2).encode() + b"\n"


def job_file() -> Path:
    return data_folder() / "schedule.json"


def log_file() -> Path:
    return data_folder() / "schedule.log"


def saved_job() -> Job | None:
    try:
        return Job(**json.loads(job_file().read_bytes())["job"])
    except (OSError, ValueError, TypeError, KeyError):
        return None

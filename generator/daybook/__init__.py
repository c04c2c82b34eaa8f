"""Keeps a logbook of what coding agents did each day.

The names in `__all__` are the public API; all else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from daybook.model import VERSION
from daybook.model.errors import BuildWarning, DaybookError

if TYPE_CHECKING:
    from daybook.api import (
        build,
        collect,
        find_orphan_task_dirs,
        find_session_tasks,
        iter_replay_events,
        move_orphan_task_dirs,
        session_has_tasks,
    )
    from daybook.commands.build import BuildResult
    from daybook.model.collected import Collection, SessionEvent, SessionTasks
    from daybook.model.events import ReplayEvent

__version__ = VERSION
__all__ = [
    "BuildResult",
    "BuildWarning",
    "Collection",
    "DaybookError",
    "ReplayEvent",
    "SessionEvent",
    "SessionTasks",
    "build",
    "collect",
    "find_orphan_task_dirs",
    "find_session_tasks",
    "iter_replay_events",
    "move_orphan_task_dirs",
    "session_has_tasks",
]


def __getattr__(name: str) -> Any:
    """Load the API on first use, so that `daybook --help` does not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'daybook' has no attribute '{name}'")
    return getattr(import_module("daybook.model.collected" if name == "SessionEvent" else "daybook.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

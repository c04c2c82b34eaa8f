"""What the stages need from whoever runs them: workers, a way to show progress, and a cache."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

Result = TypeVar("Result")


class Runner(Protocol):
    def run(
        self, label: str, function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], *, is_heavy: bool
    ) -> Iterator[Result]:
        """Calls `function(*job)` for each job, and yields results as they come, in any order."""
        ...


class Progress:
    """Silent; the command line has one that draws."""

    def show(self, label: str, done: int, total: int) -> None:
        pass

    def waiting(self) -> None:
        pass


class Cache(Protocol):
    """Keeps what is slow to make and safe to lose."""

    def get(self, name: str, version: str) -> bytes | None: ...

    def put(self, name: str, version: str, data: bytes) -> None: ...

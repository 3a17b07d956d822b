"""Lets a viewer or a recorder look at a simulation between its steps."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from hingeline.arrays import Ints


class Watcher(Protocol):
    """Called on the thread that steps."""

    def before_steps(self, steps: int) -> int:
        """How many of them may be taken before its next look: one or more."""
        ...

    def after_steps(self, steps: int) -> None: ...

    def before_restart(self, which: Ints) -> None: ...


class Watchers:
    def __init__(self) -> None:
        self.members: tuple[Watcher, ...] = ()
        self.writing = threading.Lock()
        """Held while the state is half written."""

    def add(self, watcher: Watcher) -> None:
        self.members = (*self.members, watcher)

    def remove(self, watcher: Watcher) -> None:
        self.members = tuple(member for member in self.members if member is not watcher)

    def step(self, steps: int, take: Callable[[int], None]) -> None:
        while steps:
            members, allowed = self.members, steps
            for watcher in members:
                allowed = watcher.before_steps(allowed)
            with self.writing:
                take(allowed)
            for watcher in members:
                watcher.after_steps(allowed)
            steps -= allowed

    @contextmanager
    def restarting(self, which: Ints) -> Iterator[None]:
        with self.writing:
            for watcher in self.members:
                watcher.before_restart(which)
            yield

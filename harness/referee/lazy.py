"""A part of the engine that is made when it is first needed: a cached board needs few."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Part = TypeVar("Part")


class Lazy(Generic[Part]):
    """Safe for many threads."""

    def __init__(self, make: Callable[[], Part], end: Callable[[Part], None] = lambda _: None):
        self._make, self._end = make, end
        self._made: list[Part] = []
        self._lock = threading.Lock()

    def __call__(self) -> Part:
        if not self._made:
            with self._lock:
                self._made = self._made or [self._make()]
        return self._made[0]

    def close(self) -> None:
        with self._lock:
            made = self._made
        for part in made:
            self._end(part)

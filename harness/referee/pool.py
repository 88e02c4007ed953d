"""Worker threads. `concurrent.futures` imports `logging`, which takes as long as three cases."""

import threading
from collections.abc import Callable, Iterable
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from harness.model.errors import Cancelled

Item = TypeVar("Item")
Done = TypeVar("Done")


class Task(Generic[Done]):
    def __init__(self) -> None:
        self._ended = threading.Event()
        self._fault: BaseException | None = None

    def perform(self, work: Callable[[], Done]) -> None:
        try:
            self._value = work()
        except BaseException as fault:
            self._fault = fault
        self._ended.set()

    def wait(self) -> None:
        self._ended.wait()

    def result(self) -> Done:
        self.wait()
        if self._fault:
            raise self._fault
        return self._value


class Pool:
    """Tasks start in order. Those that have not started when it closes end with Cancelled."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._waiting: SimpleQueue[tuple[Task[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._is_closed = False
        self._lock = threading.Lock()

    def submit(self, work: Callable[[], Done]) -> Task[Done]:
        task: Task[Done] = Task()
        with self._lock:
            if self._is_closed:
                raise Cancelled
            if len(self._threads) < self._size:
                thread = threading.Thread(target=self._serve, daemon=True)
                thread.start()
                self._threads.append(thread)
            self._waiting.put((task, work))
        return task

    def start(self, work: Callable[[Item], Done], items: Iterable[Item]) -> list[Task[Done]]:
        return [self.submit(partial(work, item)) for item in items]

    def map(self, work: Callable[[Item], Done], items: Iterable[Item]) -> list[Done]:
        """The first fault is raised, and no later item is then begun."""
        faults: list[BaseException] = []

        def unless_failed(item: Item) -> Done:
            if faults:
                raise faults[0]
            try:
                return work(item)
            except BaseException as fault:
                faults.append(fault)
                raise

        return results(self.start(unless_failed, items))

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for _ in self._threads:
            self._waiting.put(None)
        for thread in self._threads:
            thread.join()

    def _serve(self) -> None:
        while next_up := self._waiting.get():
            next_up[0].perform(_cancel if self._is_closed else next_up[1])
            del next_up  # or an idle thread would keep its last result alive


def results(tasks: list[Task[Done]]) -> list[Done]:
    """All end before any fault is raised."""
    for task in tasks:
        task.wait()
    return [task.result() for task in tasks]


def _cancel() -> None:
    raise Cancelled

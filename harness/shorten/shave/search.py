"""Best-first search over edits, on every worker.

A version that beats the best is run. One that does not may still open the way for one that does,
so the tips are tried on it too, before it is ever run. An edit that has failed once waits longer.
"""

import heapq
import random
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from harness.model.errors import Cancelled
from harness.model.job import Unwanted
from harness.referee.pool import Pool
from harness.shorten.pack import syntax
from harness.shorten.shave.tips import all_tips
from harness.shorten.shave.versions import Edit, Version, successors, tidied

# How long a piece of work waits, in the unit of a tip's cost.
_FOR_A_CHAR = 0.25  # over the best
_FOR_A_DETOUR = 0.8  # for each step since the best
_FOR_A_FAILURE = 3
_FOR_A_LOOK = 1.2  # for each time that an edit has opened nothing
_FOR_A_PLATEAU = 2.5  # to run what is no shorter, so that guesses can be made on it
_LONGEST_DETOUR = 16  # chars
_SWITCH_SECONDS = 5e-5  # or a worker that makes edits would hold up each system call of the others


class Search:
    def __init__(
        self,
        original: str,
        length: Callable[[str], int],
        passes: Callable[[str, Unwanted], bool],
        seed: int,
    ) -> None:
        self.best = self._base = Version(original, passed=True)
        self.tried = 0
        self._length, self._passes, self._random = length, passes, random.Random(seed)
        self._costs = sorted({tip.cost for tip in all_tips()})
        self._waits: defaultdict[Edit, float] = defaultdict(float)
        self._proven: set[Edit] = set()
        self._only_proven = False
        self._turn = threading.Condition()
        self._busy = 0
        self._is_editing = False
        self._forget()

    def begin(self, unwanted: Unwanted) -> None:
        with suppress(Cancelled):
            for version in tidied(self.best):
                self.tried += version.text != self._base.text
                if version.text != self._base.text and not self._passes(version.text, unwanted):
                    break
                self._adopt(version)

    def run(self, pool: Pool, workers: int, unwanted: Unwanted, only_proven: bool = False) -> bool:
        """Whether anything is left to try. `only_proven` keeps to edits that have passed before."""
        usual, self._only_proven = sys.getswitchinterval(), only_proven
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            pool.map(lambda _: self._work(unwanted), range(workers))
        finally:
            sys.setswitchinterval(usual)
        return bool(self._to_run or self._to_edit)

    def retreat(self, wrong: Version) -> None:
        """To the last version before one that should not have passed."""
        line = wrong.lineage()
        kept = max(n for n, version in enumerate(line[:-1]) if version.passed)
        self._proven -= {version.edit for version in line[kept + 1 :]}
        self._waits[wrong.edit] += 99 * _FOR_A_FAILURE
        self.best = min((one for one in line[: kept + 1] if one.passed), key=self._size)
        self._adopt(line[kept])

    def _size(self, version: Version) -> int:
        return self._length(version.text)

    def _forget(self) -> None:
        self._to_run: list[tuple[float, float, Version]] = []
        self._to_edit: list[tuple[float, float, Version, int]] = []
        self._seen: set[str] = set()
        self._offered: set[Edit] = set()

    def _adopt(self, version: Version) -> None:
        version.passed, self._base = True, version
        self.best = min(self.best, version, key=self._size)
        self._forget()
        self._seen.add(version.text)
        for cost in self._costs if version.tree else ():
            heapq.heappush(self._to_edit, (cost - 0.1, self._random.random(), version, cost))

    def _work(self, unwanted: Unwanted) -> None:
        while not unwanted() and (step := self._next_step(unwanted)):
            try:
                step()
            except Cancelled:
                return
            finally:
                with self._turn:
                    self._busy -= 1
                    self._turn.notify_all()

    def _next_step(self, unwanted: Unwanted) -> Callable[[], None] | None:
        """Making edits holds the interpreter's lock, so one worker at a time does that."""
        with self._turn:
            while not (self._to_run or (self._to_edit and not self._is_editing)):
                if not self._busy:
                    return None
                self._turn.wait()
            self._busy += 1
            may_edit = self._to_edit and not self._is_editing
            if may_edit and not (self._to_run and self._to_run[0][0] < self._to_edit[0][0]):
                self._is_editing = True
                return partial(self._edit, *heapq.heappop(self._to_edit)[2:], self._base, unwanted)
            return partial(self._try, heapq.heappop(self._to_run)[2], self._base, unwanted)

    def _edit(self, version: Version, cost: int, base: Version, unwanted: Unwanted) -> None:
        found: list[Version] = []
        try:
            with suppress(RecursionError):
                for new in successors(version, cost, only_new=version is not base):
                    if self._base is not base or unwanted():
                        break
                    found.append(new)
        finally:
            self._is_editing = False
        with self._turn:
            if self._base is base:
                self._waits[version.edit] += _FOR_A_LOOK * (not version.passed)
                self._queue(version, found)

    def _queue(self, version: Version, found: list[Version]) -> None:
        target, delay = self._size(self._base), self._delay_of(version)
        old = self._offered.copy() if version is not self._base else ()
        for new in found:
            assert new.tip
            over = self._size(new) - target
            is_known = new.text in self._seen or (new.edit in old and over >= 0)
            if (
                is_known
                or over > _LONGEST_DETOUR
                or (self._only_proven and new.edit not in self._proven)
            ):
                continue
            self._seen.add(new.text)
            self._offered.add(new.edit)
            turn = new.tip.cost + self._waits[new.edit] + _FOR_A_FAILURE * (new.edit in old)
            if over < 0:
                turn = -9 if new.edit in self._proven else turn + delay / 2 - 0.5
                self._push(turn + max(over, -20) * (0.01 if new.tip.cost else 0.02), new)
                continue
            if not new.tip.cost:
                turn_to_edit = -9 if self._only_proven else self._delay_of(new)
                heapq.heappush(self._to_edit, (turn_to_edit, self._random.random(), new, 0))
            if over <= (0 if new.tip.cost else 3):
                self._push(new.tip.cost + self._delay_of(new) + _FOR_A_PLATEAU, new)

    def _push(self, turn: float, version: Version) -> None:
        heapq.heappush(self._to_run, (turn, self._random.random(), version))

    def _delay_of(self, version: Version) -> float:
        delay, step = _FOR_A_CHAR * (self._size(version) - self._size(self._base)), version
        while step.parent and step is not self._base:
            delay, step = delay + _FOR_A_DETOUR + self._waits[step.edit], step.parent
        return delay

    def _try(self, version: Version, base: Version, unwanted: Unwanted) -> None:
        with self._turn:  # silencing the parser is not safe in two threads
            if not syntax.parse(version.text):
                return
        passed = self._passes(version.text, unwanted)
        with self._turn:
            self.tried += 1
            if not passed:
                self._waits[version.edit] += _FOR_A_FAILURE
            elif self._size(version) < self._size(base):
                self._proven |= {one.edit for one in version.lineage()}
                self._waits[version.edit] = 0
                if self._size(version) < self._size(self._base):
                    self._adopt(version)
            elif self._base is base:
                version.passed = True
                self._waits[version.edit] += _FOR_A_LOOK / 2
                for cost in self._costs[not (version.tip and version.tip.cost) :]:
                    turn = self._delay_of(version) + cost + (_FOR_A_PLATEAU if cost else 0) / 2
                    heapq.heappush(self._to_edit, (turn, self._random.random(), version, cost))

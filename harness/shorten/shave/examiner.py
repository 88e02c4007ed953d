"""Holding versions to a hole: quickly while the search goes on, and strictly at its end."""

import random
import time
from bisect import bisect_left
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from harness.model.errors import GolfError
from harness.model.hole import opened
from harness.model.job import Unwanted
from harness.model.results import Result
from harness.model.solution import Solution
from harness.referee.luck import STRICT, USUAL, Rigour
from harness.referee.plan import Plan
from harness.referee.referee import Referee
from harness.referee.screen import Screen
from harness.shorten.shave.unseen import unseen_cases
from harness.shorten.shave.versions import Version

_ONCE = Rigour(remember=False)
_TIMED = replace(USUAL, remember=False, keep_runs=True)
_SCREENING_SECONDS = 0.1  # for the cases of one plan that every candidate meets
_SLACK_SECONDS = 0.015
_A_RUN = 0.002  # seconds, besides the program's own
_FIRST_ROUND = 24  # unseen cases
_ROUND_SECONDS = 0.4
_MOST_UNSEEN = 5000


class OriginalFails(Exception):
    def __init__(self, result: Result) -> None:
        self.result = result


class Objection(Struct, frozen=True):
    plan: Plan  # of what it failed: one case, if one is to blame
    rigour: Rigour


class Examiner:
    def __init__(self, referee: Referee, plan: Plan, original: Solution, seed: int) -> None:
        self._referee, self._plan, self._original = referee, plan, original
        self._random = random.Random(seed)
        self._slowest, self._longest = 0.0, 0
        self._quick: dict[bool, Plan] = {}  # by whether their answers were pasted
        self._screens: list[Screen] = []
        self.result = self._screen_on(plan)
        self.unseen = unseen_cases(referee, plan, original, self._time_limit, seed)
        if (
            self.unseen
            and self.unseen.kind == "varied"
            and (more := self.unseen.more(2 * _FIRST_ROUND))
        ):
            self._screen_on(more)
        self.unseen_passed = 0  # by the version that was last examined

    @property
    def screens_everything(self) -> bool:
        return not self.unseen and len(self._quick[self._plan.hole.pasted].cases) == len(
            self._plan.cases
        )

    def solution(self, text: str) -> Solution:
        return self._screens[0].candidate(text.encode())

    def passes(self, text: str, unwanted: Unwanted) -> bool:
        candidate = self.solution(text)
        for screen in self._screens:
            if failure := screen.failure_of(candidate, unwanted):
                if failure.verdict == "error":
                    raise GolfError(failure.message)
                return False
        return not self._referee.broken_rule(self._plan, candidate)

    def objection_to(self, text: str, seconds: float, strictly: bool) -> Objection | None:
        """It meets the hole's cases, and for about that long, cases that nothing has met before."""
        deadline, size, self.unseen_passed = time.monotonic() + seconds, _FIRST_ROUND, 0
        objection = self._objection(self._plan, text, _ONCE)
        while self.unseen and not objection and self.unseen_passed < _MOST_UNSEEN:
            started = time.monotonic()
            if not (plan := self.unseen.more(size)):
                break
            objection = self._objection(plan, text, _ONCE)
            self.unseen_passed += len(plan.cases)
            if (now := time.monotonic()) > deadline:
                break
            size *= 2 if now - started < _ROUND_SECONDS else 1
        return objection or (self._objection(self._plan, text, STRICT) if strictly else None)

    def first_to_fail(self, versions: Sequence[Version], objection: Objection) -> Version:
        """Of a line of versions whose last has failed. Every later candidate meets that case."""
        self._screen_on(objection.plan, replace(objection.rigour, keep_runs=True), every_case=True)

        def fails(version: Version) -> bool:
            return bool(self._objection(objection.plan, version.text, objection.rigour))

        return versions[bisect_left(versions, True, 1, len(versions) - 1, key=fails)]

    def _objection(self, plan: Plan, text: str, rigour: Rigour) -> Objection | None:
        result, case = self._referee.judge_closely(plan, self.solution(text), rigour)
        if not result.failure:
            return None
        if result.verdict == "error":
            raise GolfError(result.failure.message)
        if case and not plan.protocol.shares_process:
            plan = plan.only([next(n for n, one in enumerate(plan.cases) if one.name == case.name)])
        return Objection(plan, rigour)

    @property
    def _time_limit(self) -> float:
        """A candidate may be slower than the original, but not come near the hole's limit."""
        allowed = self._referee.terms.time_limit or self._plan.hole.settings.time_limit
        return min(3 * self._slowest + _SLACK_SECONDS, max(allowed / 2, 1.2 * self._slowest))

    def _screen_on(self, plan: Plan, rigour: Rigour = _TIMED, every_case: bool = False) -> Result:
        """Add cases to the screens, once the original has passed them and shown what they cost."""
        result = self._referee.judge(plan, self._original, rigour)
        if result.failure:
            raise OriginalFails(replace(result, runs=()))
        seconds, shared = [run.seconds for run in result.runs], plan.protocol.shares_process
        places = range(len(seconds)) if every_case or shared else self._affordable(seconds)
        known = self._quick.get(plan.hole.pasted)
        cases = [*(known.cases if known else ()), *(opened(plan.cases[n]) for n in places)]
        self._quick[plan.hole.pasted] = replace(
            plan, cases=cases, hash_seeds=[plan.hash_seeds[0]] * len(cases)
        )
        if shared:  # one process meets every case
            self._slowest += sum(seconds)
        else:  # timed again, since in a fresh interpreter a short run is mostly start-up
            slowest = opened(plan.cases[max(places, key=seconds.__getitem__)])
            run = Screen(self._referee, plan, self._original).run(self._original, slowest)
            self._slowest = max(self._slowest, run.seconds)
        self._longest += sum(len(result.runs[n].output) for n in places)
        limits = self._time_limit, 8 * self._longest + 4096
        self._screens = [
            Screen(self._referee, one, self._original, *limits) for one in self._quick.values()
        ]
        return replace(result, runs=())

    def _affordable(self, seconds: Sequence[float]) -> list[int]:
        chosen, room = {seconds.index(min(seconds))}, _SCREENING_SECONDS
        for place in self._random.sample(range(len(seconds)), len(seconds)):
            if (cost := seconds[place] + _A_RUN) < room:
                chosen.add(place)
                room -= cost
        return sorted(chosen)

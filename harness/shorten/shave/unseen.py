"""Cases beyond a hole's own: from its generator, or else varied, and answered by the original."""

import random
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, islice

from msgspec.structs import replace

from harness.model.errors import CourseError
from harness.model.hole import Case, opened
from harness.model.job import Run
from harness.model.solution import Solution
from harness.referee.plan import Plan, generate
from harness.referee.referee import Referee
from harness.referee.screen import Screen
from harness.text import decode, encode

_FIRST_NUMBER = 1_000_001  # past any that a hole holds
_LARGEST_VARIED = 10_000  # bytes
_ATTEMPTS = 4  # for each input that is wanted


class Generated:
    kind = "generated"

    def __init__(self, referee: Referee, plan: Plan, seed: int) -> None:
        self._referee, self._plan, self._seed = referee, plan, seed
        self._numbers, self._rounds = count(_FIRST_NUMBER), count()

    def more(self, wanted: int) -> Plan | None:
        hole, hooks = self._plan.hole, self._plan.hooks
        cases = [generate(hooks, self._seed, n)[0] for n in islice(self._numbers, wanted)]
        return self._referee.plan_of(hole, hooks, cases, next(self._rounds) // 4)


class Varied:
    """An input is kept if the original ends on it as it ends on the hole's, and alike twice."""

    kind = "varied"

    def __init__(
        self, referee: Referee, plan: Plan, original: Solution, seconds: float, seed: int
    ) -> None:
        # Pasted answers are values that may be written in many ways; the original's is one text.
        self._plan = replace(plan, hole=replace(plan.hole, pasted=False))
        self._referee, self._original, self._random = referee, original, random.Random(seed)
        small = (opened(case) for case in plan.cases[:200])
        self._models = [case for case in small if len(case.input) < _LARGEST_VARIED]
        self._seen = {(case.input, case.args) for case in self._models}
        self._screens = [
            Screen(referee, replace(self._plan, hash_seeds=[seed]), original, seconds)
            for seed in (1, 2)
        ]
        self._endings = {_ending(self._screens[0].run(original, case)) for case in self._models[:8]}

    def more(self, wanted: int) -> Plan | None:
        made = (self._new_input() for _ in range(wanted * _ATTEMPTS if self._models else 0))
        inputs = list(islice(filter(None, made), wanted))
        cases = [case for case in self._referee.engine.workers.map(self._answered, inputs) if case]
        seeds = self._plan.hash_seeds[:1]
        return replace(self._plan, cases=cases, hash_seeds=[*seeds] * len(cases)) if cases else None

    def _new_input(self) -> Case | None:
        model = self._random.choice(self._models)
        texts = ["\0".join([decode(case.input), *case.args]) for case in (model, *self._models)]
        text, *args = varied(texts[0], texts, self._random).split("\0")
        with suppress(CourseError):  # it is no longer JSON
            given = self._plan.protocol.generated_input(encode(text), "")
            if (given, tuple(args)) not in self._seen and not self._plan.hooks.validate(given):
                self._seen.add((given, tuple(args)))
                return Case(f"varied/{len(self._seen)}", given, args=tuple(args))
        return None

    def _answered(self, case: Case) -> Case | None:
        first = self._screens[0].run(self._original, case)
        if first.stopped or _ending(first) not in self._endings:
            return None
        if self._screens[1].run(self._original, case).stdout != first.stdout:
            return None
        return replace(case, answer=self._plan.protocol.answer_in(first))


def unseen_cases(
    referee: Referee, plan: Plan, original: Solution, seconds: float, seed: int
) -> Generated | Varied | None:
    """None where there is no input to vary: the hole's cases are then all that there is."""
    if "generate" in plan.hooks.names:
        return Generated(referee, plan, seed)
    if all(
        case.input == plan.protocol.no_input and not case.args for case in map(opened, plan.cases)
    ):
        return None
    return Varied(referee, plan, original, seconds, seed)


def varied(text: str, models: Sequence[str], dice: random.Random) -> str:
    """The text with its numbers, letters or items changed, within what the models suggest."""
    everything = " ".join(models)
    numbers = [int(digits) for digits in re.findall(r"\d{1,9}", everything, re.ASCII)] or [0]
    share = dice.choice([0.1, 0.4, 1])

    def number(match: re.Match[str]) -> str:
        if dice.random() > share:
            return match[0]
        if len(match[0]) > 9 or match[0][0] == "0" != match[0]:  # a string of digits
            return "".join(dice.choices(match[0], k=len(match[0])))
        near = int(match[0]) + dice.randint(-2, 2)
        anywhere = dice.randint(min(numbers), 2 * dice.choice(numbers) + 9)
        return str(max(min(numbers), dice.choice([near, anywhere, anywhere, dice.choice(numbers)])))

    def letter(match: re.Match[str]) -> str:
        kin = re.findall("[a-z]" if match[0].islower() else "[A-Z]", everything)
        unseen = chr(ord("a" if match[0].islower() else "A") + dice.randrange(26))
        return match[0] if dice.random() > share else dice.choice([*dice.choices(kin, k=3), unseen])

    for _ in range(dice.randint(1, 3)):
        pieces = re.findall(dice.choice([r"(?s).", r"\w+\W*|\W+", r".*\n?"]), text) or [""]
        here, there = dice.randrange(len(pieces)), dice.randrange(len(pieces))
        match dice.randrange(7):
            case 0 | 1 | 2:
                pieces = [re.sub(r"\d+", number, text, flags=re.ASCII)]
            case 3:
                pieces = [re.sub("[a-zA-Z]", letter, text)]
            case 4:
                pieces[here], pieces[there] = pieces[there], pieces[here]
            case 5:
                pieces.insert(here, pieces[there])
            case 6 if len(text.strip()) > len(pieces[here].strip()):
                del pieces[here]
        text = "".join(pieces)
    return text


def _ending(run: Run) -> tuple[int, bool, bytes]:
    error = run.stderr.strip().rpartition(b"\n")[2].partition(b":")[0] if run.status else b""
    return run.status, bool(run.stdout.strip()), error

"""New inputs from a few examples, steered by the values that a program looks for."""

import random
import re
from collections.abc import Sequence

_DIGITS = re.compile(r"[0-9]+")
_STRING = re.compile(r"""'([^'\\\n]{1,40})'|"([^"\\\n]{1,40})\"""")
_TESTS_THE_SIGN = re.compile(r"(?:<|>=)\s*0(?![\d.])|(?<![\w.])0\s*(?:>|<=)|[<>=]=\s*-\d|\babs\(")
_PIECES = (r"(?s).", r"\w+\W*|\W+", r".*\n?")  # characters, words and lines


class Variation:
    """Numbers stay at or above the least in the examples, unless the program tests their sign."""

    def __init__(self, models: Sequence[str], source: str, seed: int) -> None:
        self._dice, self._everything = random.Random(seed), " ".join(models)
        self._numbers = [int(n) for n in _DIGITS.findall(self._everything) if len(n) < 10] or [0]
        self._sought = [int(n) for n in _DIGITS.findall(source) if len(n) < 10] or self._numbers
        self._words = ["".join(found) for found in _STRING.findall(source)]
        self._is_signed = bool(_TESTS_THE_SIGN.search(source))
        self._share = 1.0  # of the numbers or letters that one change touches

    def of(self, text: str) -> str:
        changes = [self._renumbered] * 3 + [self._relettered, self._reworded, self._emptied]
        for _ in range(self._dice.randint(1, 3)):
            self._share = self._dice.choice([0.1, 0.4, 1])
            text = self._dice.choice(changes + [self._rearranged] * 2)(text)
        return text

    def _renumbered(self, text: str) -> str:
        return _DIGITS.sub(self._number, text)

    def _number(self, match: re.Match[str]) -> str:
        dice, digits, least = self._dice, match[0], min(self._numbers)
        if dice.random() > self._share:
            return digits
        if len(digits) > 9 or digits[0] == "0" != digits:  # a string of digits
            return "".join(dice.choices(digits, k=len(digits)))
        known = dice.choice([int(digits), dice.choice(self._numbers), dice.choice(self._sought)])
        scale = dice.choice([2, 2, 2, 10, 100])
        number = dice.choice([known + dice.randint(-1, 1), dice.randint(0, scale * known + 9)])
        if self._is_signed:
            return str(-number if dice.random() < 0.2 else number)
        return str(max(least, number))

    def _relettered(self, text: str) -> str:
        def letter(match: re.Match[str]) -> str:
            first, last = "az" if match[0].islower() else "AZ"
            kin = self._dice.choices(
                re.findall(f"[{first}-{last}]", self._everything) or first, k=3
            )
            any_letter = chr(self._dice.randint(ord(first), ord(last)))
            is_changed = self._dice.random() < self._share
            return self._dice.choice([*kin, any_letter]) if is_changed else match[0]

        return re.sub("[a-zA-Z]", letter, text)

    def _reworded(self, text: str) -> str:
        word = self._dice.choice(self._words or [""])
        return self._with_one_replaced(text, r"[^\W\d]+", self._dice.choice([word, word, word[:1]]))

    def _emptied(self, text: str) -> str:
        return self._with_one_replaced(
            text, r"""(?<=\[)[^][]+(?=\](?!\Z))|(?<=[\[, ]")[^"]+(?=")""", ""
        )

    def _with_one_replaced(self, text: str, pattern: str, new: str) -> str:
        if not (found := [*re.finditer(pattern, text)]):
            return text
        start, end = self._dice.choice(found).span()
        return text[:start] + new + text[end:]

    def _rearranged(self, text: str) -> str:
        pieces = re.findall(self._dice.choice(_PIECES), text) or [""]
        here, there = (self._dice.randrange(len(pieces)) for _ in range(2))
        match self._dice.randrange(3):
            case 0:
                pieces[here], pieces[there] = pieces[there], pieces[here]
            case 1:
                pieces.insert(here, pieces[there])
            case 2 if len(text.strip()) > len(pieces[here].strip()):
                del pieces[here]
        return "".join(pieces)

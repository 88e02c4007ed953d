"""Generating, validating and drawing inputs for life."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import reference

if TYPE_CHECKING:
    from harness.dice import Dice

    from .reference import Board

MOST_GENERATIONS = 20
LONGEST_SIDE = 12
PAGE_WIDTH = 78
ALMOST_NEVER = 1e-12


def generate(dice: Dice) -> str:
    """Plan a board with spare dice, then copy it cell by cell with the real ones.

    The record thus holds plain rows and cells, all of which can be shrunk away, however the
    plan came about.
    """
    generations = dice.size(0, MOST_GENERATIONS)
    plan = _plan_board(type(dice)(dice.integer(0, 2**32)), generations)
    planned = iter(plan)
    rows = dice.several(
        1, LONGEST_SIDE, lambda: _copy_row(dice, next(planned, "0")), count=len(plan)
    )
    return "\n".join([str(generations), *_with_dead_border(rows), ""])


def _copy_row(dice: Dice, row: str) -> str:
    # The odds stop short of certainty, because a certain draw cannot shrink.
    odds = (1 - ALMOST_NEVER if cell == "1" else ALMOST_NEVER for cell in row)
    cells = dice.several(1, LONGEST_SIDE, lambda: dice.chance(next(odds, 0.5)), count=len(row))
    return "".join("1" if alive else "0" for alive in cells)


def _with_dead_border(rows: list[str]) -> Board:
    height, width = len(rows), min(map(len, rows))
    return [
        "".join(row[x] if 0 < y < height - 1 and 0 < x < width - 1 else "0" for x in range(width))
        for y, row in enumerate(rows)
    ]


def _plan_board(dice: Dice, generations: int) -> Board:
    if dice.chance(0.2):
        return _soup(dice, dice.size(1, LONGEST_SIDE), dice.size(1, LONGEST_SIDE))
    # Most soups soon die or settle, which would hide any mistake made on the way.
    height, width = (LONGEST_SIDE - dice.size(0, 7) for _ in range(2))
    for _ in range(8):
        board = _soup(dice, height, width)
        *earlier, last = reference.play(generations, board)
        if last not in earlier and "1" in "".join(last):
            break
    return board


def _soup(dice: Dice, height: int, width: int) -> Board:
    density = dice.choice([0.2, 0.35, 0.5, 0.7, 0.9], weights=[2, 6, 4, 2, 1])
    rows = [
        "".join("1" if dice.chance(density) else "0" for _ in range(width)) for _ in range(height)
    ]
    return _with_dead_border(rows)


def validate(text: str) -> None:
    if not text.endswith("\n"):
        raise ValueError("the input must hold a number and a board, and end with a newline")
    generations, *rows = text[:-1].split("\n")
    if generations not in map(str, range(MOST_GENERATIONS + 1)):
        raise ValueError(f"line 1 must be a number of generations from 0 to {MOST_GENERATIONS}")
    if not 1 <= len(rows) <= LONGEST_SIDE:
        raise ValueError(f"the board must have 1 to {LONGEST_SIDE} rows, not {len(rows)}")
    for number, row in enumerate(rows, 2):
        if not 1 <= len(row) <= LONGEST_SIDE or row.strip("01"):
            raise ValueError(f"line {number} must be 1 to {LONGEST_SIDE} cells, each 0 or 1")
        if len(row) != len(rows[0]):
            raise ValueError(f"line {number} has {len(row)} cells, but line 2 has {len(rows[0])}")
    if rows != _with_dead_border(rows):
        raise ValueError("the border must be all 0")


def explain(text: str) -> str:
    """Every generation, side by side, and then the last as it must be printed."""
    history = reference.play(*reference.parse(text))
    panels = [
        [f"gen {n}", *(row.replace("0", ".").replace("1", "#") for row in board)]
        for n, board in enumerate(history)
    ]
    width = max(map(len, panels[-1])) + 2
    per_band = (PAGE_WIDTH + 2) // width
    lines = []
    for first in range(0, len(panels), per_band):
        for parts in zip(*panels[first : first + per_band], strict=True):
            lines.append("".join(part.ljust(width) for part in parts).rstrip())
        lines.append("")
    return "\n".join([*lines, "Answer:", *history[-1], ""])

"""Generating, validating and drawing inputs for evolution."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import reference

if TYPE_CHECKING:
    from harness.dice import Dice

    from .reference import Board, Fields

MOST_BOARDS = 500
LONGEST_SIDE = 5
ALMOST_NEVER = 1e-12

# Boards that chance seldom finds, picked from a search of all 931 million.
RARE_BOARDS = """
oooxo/o/o xx/ooxxx/oxxo/xxoxx/oooox xoooo/o/o oo/oox/xxooo/xo oxooo/ooo/o oooox/oxxx/x/xooxo/ooo
ooxoo/ooo/o oooxx/ooxxo/xxo/xoxox/oxxoo oxooo/oooo/oo xxxx/ox/oxx/oooo/oxxoo xo/ooxoo/o/o
xxxxo/oxox/ooxo/oox xooo xx/oxoxo/xoo/oxoo oxxoo/o oxox/oox/xxo/xx/xxx o/oxo/o/o
xxxxx/o/oxooo/xxxxx/xoxxx oxxox/xooo/oo/o/o xxoxo/xox/ooxxo/xxx xo/ooooo/o/o o/xoo/xx/x/xxo
xxxoo/oooo/oo/o/o ox/xo/o/ooo/o xxxx/ooo/oo oxxoo/oooo oxxxx/ox/ooo/oo/oo ooooo/o/oxo/o/o
xo/xoxoo/oo/oo x/oxooo/oooo/o x/xoxoo/oooo/o ooxoo/oooo/oo ox/ooooo/o/o xxoxx/xxo/xooo/o/oo
xo/oo/o/ooo/o xxxox/xoooo/o xoooo/oooo xoo/xxx/xo/ooooo/oo xoooo/o/oxo/o/o ooxxo/xo/o/ooooo
x/ooxoo/oooo/o oxoo/ooo/o/oo/oxx xo/oxxo/o o oxo xxx/xx/x o/xo/o oxxo oo/x/oooo/x/o
ooooo/xoxox/ooooo/o/ooo o/oxo/xo/x/xo oxox/xo/o/xo o/xoxo/xxoo/x oxoxo/o/o
"""


def generate(dice: Dice) -> str:
    """Plan the boards with spare dice, then copy them field by field with the real ones.

    The record thus holds plain boards, rows and fields, all of which can be shrunk away,
    however the plan came about.
    """
    plan = _plan_boards(type(dice)(dice.integer(0, 2**32)))
    planned = iter(plan)
    boards = dice.several(
        1, MOST_BOARDS, lambda: _copy_board(dice, next(planned, ["o"])), count=len(plan)
    )
    return "".join(map(_as_input, boards))


def _copy_board(dice: Dice, board: Board) -> Board:
    rows = iter(board)
    return dice.several(1, LONGEST_SIDE, lambda: _copy_row(dice, next(rows, "o")), count=len(board))


def _copy_row(dice: Dice, row: str) -> str:
    # The odds stop short of certainty, because a certain draw cannot shrink.
    odds = (1 - ALMOST_NEVER if mark == "x" else ALMOST_NEVER for mark in row)
    crosses = dice.several(1, LONGEST_SIDE, lambda: dice.chance(next(odds, 0.5)), count=len(row))
    return "".join("x" if cross else "o" for cross in crosses)


def _plan_boards(dice: Dice) -> list[Board]:
    rare = RARE_BOARDS.split()
    boards: list[Board] = []
    for _ in range(dice.size(1, MOST_BOARDS)):
        if boards and dice.chance(0.1):
            board = _relative_of(boards[-1] if dice.chance(0.7) else dice.choice(boards), dice)
        elif dice.chance(0.2):
            board = dice.choice(rare).split("/")
        else:
            board = _fill(_shape(dice), dice)
        boards.append(board[::-1] if dice.chance(0.3) else board)
    return boards


def _shape(dice: Dice) -> list[int]:
    height = dice.integer(1, LONGEST_SIDE)
    if dice.chance(0.25):
        return [dice.integer(1, LONGEST_SIDE)] * height
    return [dice.integer(1, LONGEST_SIDE) for _ in range(height)]


def _fill(shape: list[int], dice: Dice) -> Board:
    density = dice.choice([0, 0.1, 0.3, 0.5, 0.9, 1], weights=[1, 4, 6, 10, 3, 1])
    return ["".join("x" if dice.chance(density) else "o" for _ in range(n)) for n in shape]


def _relative_of(board: Board, dice: Dice) -> Board:
    """A board that misleads a program which remembers this one: a round of it, or a reshaping."""
    if dice.chance(0.6):
        rounds, _ = reference.play(board)
        return _with_crosses(board, dice.choice(rounds))
    return [(row + "oooo")[: dice.integer(1, LONGEST_SIDE)] for row in board]


def _with_crosses(board: Board, crosses: Fields) -> Board:
    return [
        "".join("x" if (y, x) in crosses else "o" for x in range(len(row)))
        for y, row in enumerate(board)
    ]


def _as_input(board: Board) -> str:
    return "\n".join([str(len(board)), *board, ""])


def validate(text: str) -> None:
    if not text.endswith("\n"):
        raise ValueError("the input must hold a board and end with a newline")
    boards = rows_due = 0
    for number, line in enumerate(text[:-1].split("\n"), 1):
        if rows_due:
            if not 1 <= len(line) <= LONGEST_SIDE or line.strip("xo"):
                raise ValueError(f"line {number} must be a row of 1 to 5 fields, each x or o")
            rows_due -= 1
        elif line in ("1", "2", "3", "4", "5"):
            boards, rows_due = boards + 1, int(line)
        else:
            raise ValueError(f"line {number} must be a number of rows from 1 to 5")
        if boards > MOST_BOARDS:
            raise ValueError(f"there are more than {MOST_BOARDS} boards")
    if rows_due:
        raise ValueError(f"the last board lacks {rows_due} of its rows")


def focus(text: str, line: int) -> str:
    """The one board behind a line of the output."""
    boards = list(reference.parse(text))
    return _as_input(boards[line - 1]) if 1 <= line <= len(boards) else text


def explain(text: str) -> str:
    boards = list(reference.parse(text))
    if len(boards) == 1:
        return _draw_game(boards[0])
    return "\n".join(f"Board {n}\n{_draw_game(board)}" for n, board in enumerate(boards, 1))


def _draw_game(board: Board) -> str:
    rounds, outcome = reference.play(board)
    panels = [[str(n), *_with_crosses(board, crosses)] for n, crosses in enumerate(rounds)]
    if outcome == "repetition":
        panels[-1][0] += f" = {rounds.index(rounds[-1])}"
    # Eleven panels of at most six columns always fit on the page.
    labels = ["round", *[""] * len(board)]
    lines = [
        " ".join(part.ljust(LONGEST_SIDE) for part in parts).rstrip()
        for parts in zip(labels, *panels, strict=True)
    ]
    fullest = max(rounds, key=len)
    fill = f"Fullest in round {rounds.index(fullest)}: {len(fullest)} of {sum(map(len, board))}"
    return "\n".join([*lines, fill, reference.report(board), ""])

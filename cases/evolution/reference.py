"""Evolution of the x: play each board until it is empty, repeats or reaches round 10."""

import sys
from collections.abc import Iterator
from functools import cache

Board = list[str]
Field = tuple[int, int]
Fields = frozenset[Field]

LAST_ROUND = 10


def parse(text: str) -> Iterator[Board]:
    lines = iter(text.split())
    for row_count in lines:
        yield [next(lines) for _ in range(int(row_count))]


def fields_holding(marks: str, board: Board) -> Fields:
    return frozenset(
        (y, x) for y, row in enumerate(board) for x, mark in enumerate(row) if mark in marks
    )


@cache
def neighbours(field: Field) -> set[Field]:
    y, x = field
    return {(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)}


def next_round(crosses: Fields, fields: Fields) -> Fields:
    """The fields next to an odd number of crosses: each cross flips its neighbours."""
    odd: set[Field] = set()
    for cross in crosses:
        odd ^= neighbours(cross)
    return fields & odd


def play(board: Board) -> tuple[list[Fields], str]:
    """Where the crosses are in each round, from round 0 to the last, and the outcome."""
    fields = fields_holding("xo", board)
    rounds = [fields_holding("x", board)]
    while True:
        *earlier, crosses = rounds
        if not crosses:
            return rounds, "empty"
        if crosses in earlier:
            return rounds, "repetition"
        if len(earlier) == LAST_ROUND:
            return rounds, "giveup"
        rounds.append(next_round(crosses, fields))


def report(board: Board) -> str:
    rounds, outcome = play(board)
    percent = 100 * max(map(len, rounds)) // sum(map(len, board))
    return f"Round {len(rounds) - 1}: {outcome}, {percent} percent maximum-fill"


if __name__ == "__main__":
    for board in parse(sys.stdin.read()):
        print(report(board))

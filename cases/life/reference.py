"""Conway's Game of Life on a board whose border stays dead."""

import sys

Board = list[str]

DEAD, ALIVE = "0", "1"


def parse(text: str) -> tuple[int, Board]:
    generations, *board = text.split()
    return int(generations), board


def next_cell(board: Board, y: int, x: int) -> str:
    if y in (0, len(board) - 1) or x in (0, len(board[y]) - 1):
        return DEAD
    alive = board[y][x] == ALIVE
    block = "".join(row[x - 1 : x + 2] for row in board[y - 1 : y + 2])
    neighbours = block.count(ALIVE) - alive
    return ALIVE if neighbours == 3 or (neighbours == 2 and alive) else DEAD


def next_generation(board: Board) -> Board:
    return ["".join(next_cell(board, y, x) for x in range(len(row))) for y, row in enumerate(board)]


def play(generations: int, board: Board) -> list[Board]:
    """The board at the start and after each generation."""
    history = [board]
    for _ in range(generations):
        history.append(next_generation(history[-1]))
    return history


if __name__ == "__main__":
    *_, last = play(*parse(sys.stdin.read()))
    print("\n".join(last))

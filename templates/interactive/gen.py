"""Prints a maze with the start in a corner and the ladder near the middle."""

import argparse
import random

parser = argparse.ArgumentParser()
parser.add_argument("--size", type=int, required=True, help="an odd number from 7")
parser.add_argument("--gaps", type=int, required=True, help="walls to remove, which makes loops")
parser.add_argument("seed", type=int)
args = parser.parse_args()

rng = random.Random(args.seed)
size: int = args.size
grid = [["#"] * size for _ in range(size)]


def carve(row: int, column: int) -> None:
    grid[row][column] = "."
    for down, right in rng.sample([(-1, 0), (1, 0), (0, -1), (0, 1)], 4):
        to_row, to_column = row + 2 * down, column + 2 * right
        if 0 < to_row < size and 0 < to_column < size and grid[to_row][to_column] == "#":
            grid[row + down][column + right] = "."
            carve(to_row, to_column)


carve(1, 1)
middle = size // 2 | 1
inner = range(1, size - 1)
walls = [(r, c) for r in inner for c in inner if (r + c) % 2 and grid[r][c] == "#"]
gaps = rng.sample(walls, args.gaps)
if gaps:
    # With no wall beside the ladder, following a wall never leads to it.
    gaps += [(middle + down, middle + right) for down in (-1, 0, 1) for right in (-1, 0, 1)]
for row, column in gaps:
    grid[row][column] = "."
grid[1][1], grid[middle][middle] = "S", "L"
print("\n".join("".join(cells) for cells in grid))

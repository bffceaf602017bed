"""Searches depth first, and remembers each cell that it has tried."""

import sys

WAYS = [("N", "S", -1, 0), ("E", "W", 0, 1), ("S", "N", 1, 0), ("W", "E", 0, -1)]
tried = {(0, 0)}


def step(way: str) -> bool:
    print(way, flush=True)
    reply = input()
    if reply == "ladder":
        sys.exit()
    return reply == "moved"


def explore(row: int, column: int) -> None:
    for way, back, down, right in WAYS:
        cell = (row + down, column + right)
        if cell not in tried:
            tried.add(cell)
            if step(way):
                explore(*cell)
                step(back)


explore(0, 0)

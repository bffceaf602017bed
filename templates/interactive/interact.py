"""Talks to the program by the Kattis protocol: interact.py INPUT ANSWER FEEDBACK_DIR.

It reads what the program prints, and the program reads what it prints. Exit 42 accepts and 43
rejects. Any other exit, such as a crash, is a judge error.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

MOST_TRIES = 2000


def reject(reason: str) -> NoReturn:
    Path(sys.argv[3], "teammessage.txt").write_text(reason)
    sys.exit(43)


def reply(word: bytes) -> None:
    # Unbuffered, and no crash where the program has already gone.
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), word + b"\n")


maze = Path(sys.argv[1]).read_text()
width = maze.index("\n") + 1
steps = {b"N": -width, b"E": 1, b"S": width, b"W": -1}
cell = maze.index("S")

for number in range(1, MOST_TRIES + 1):
    # Bytes, and only a few, since a wrong program may print anything.
    line = sys.stdin.buffer.readline(100)
    if not line:
        reject("the program ended before it found the ladder")
    step = steps.get(line.strip())
    if step is None:
        reject(f"try {number} is not N, E, S or W")
    if maze[cell + step] == "L":
        reply(b"ladder")
        sys.exit(42)
    if maze[cell + step] == "#":
        reply(b"wall")
    else:
        cell += step
        reply(b"moved")
reject(f"no ladder after {MOST_TRIES} tries")

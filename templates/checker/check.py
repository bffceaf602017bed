"""Checks an output by the Kattis protocol: check.py INPUT ANSWER FEEDBACK_DIR < OUTPUT.

Exit 42 accepts and 43 rejects. Any other exit, such as a crash, is a judge error.
"""

import sys
from pathlib import Path
from typing import NoReturn


def reject(reason: str) -> NoReturn:
    Path(sys.argv[3], "teammessage.txt").write_text(reason)
    sys.exit(43)


beads = Path(sys.argv[1]).read_bytes().strip()
is_possible = Path(sys.argv[2]).read_bytes().strip() != b"IMPOSSIBLE"
# Bytes, since a wrong program may print anything.
output = sys.stdin.buffer.read().strip()

if output == b"IMPOSSIBLE":
    if is_possible:
        reject("printed IMPOSSIBLE, but there is a way")
    sys.exit(42)
if len(output) != len(beads) or sorted(output) != sorted(beads):
    reject("these are not the beads of the input")
for place in range(1, len(output)):
    if output[place - 1] == output[place]:
        reject(f"beads {place} and {place + 1} have the same colour")
if not is_possible:
    sys.exit("the output is valid, so the answer IMPOSSIBLE is wrong")
sys.exit(42)

"""Reads an input. Exits with 0 if it is valid, and otherwise says why not."""

import re
import sys

text = sys.stdin.buffer.read().decode("latin-1")
rows = text.split()
if not re.fullmatch(r"(#[#.SL]{1,19}#\n){3,21}", text) or len({len(row) for row in rows}) != 1:
    sys.exit("expected a rectangle of 3 to 21 rows and columns, with walls at the sides")
if set(rows[0] + rows[-1]) != {"#"}:
    sys.exit("the first and last rows must be walls")
if text.count("S") != 1 or text.count("L") != 1:
    sys.exit("expected one start and one ladder")

width = len(rows[0]) + 1
reached = [text.index("S")]
for cell in reached:
    neighbours = (cell - 1, cell + 1, cell - width, cell + width)
    reached += [other for other in neighbours if text[other] != "#" and other not in reached]
if text.index("L") not in reached:
    sys.exit("the ladder cannot be reached")

"""Exits with 0 if standard input is a valid input."""

import re
import sys

text = sys.stdin.read()
assert re.fullmatch(r"[1-9]\d*\n(0|[1-9]\d*)( (0|[1-9]\d*))*\n", text), "wrong layout"
count, *scores = map(int, text.split())
assert 2 <= count == len(scores) <= 100, "wrong number of scores"
assert max(scores) <= 1000, "a score is too high"
assert len(set(scores)) > 1, "all scores are equal"

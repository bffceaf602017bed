"""Reads an input. Exits with 0 if it is valid for its group, and otherwise says why not."""

import argparse
import re
import sys


def numbers(line: str, count: int) -> list[int]:
    words = line.split(" ")
    if len(words) != count or not all(re.fullmatch(r"[1-9][0-9]{0,8}", word) for word in words):
        sys.exit(f"expected {count} positive numbers with single spaces between them")
    return [int(word) for word in words]


parser = argparse.ArgumentParser()
parser.add_argument("--group", default="")
most_gifts = 200 if parser.parse_args().group == "small" else 50_000

lines = sys.stdin.buffer.read().decode("latin-1").split("\n")
if len(lines) != 3 or lines[2]:
    sys.exit("expected two lines, each with a line break at its end")
n, budget = numbers(lines[0], 2)
if not (2 <= n <= most_gifts and 2 <= budget <= 2_000_000):
    sys.exit("n or the budget is out of range")
if max(numbers(lines[1], n)) > 1_000_000:
    sys.exit("a price is over 1000000")

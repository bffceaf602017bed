"""Totals expenses by category, from lines of `category,cents` in files or on standard input."""

import fileinput
import os
import sys
from collections import Counter


def main(arguments: list[str]) -> int:
    largest_first = "--largest-first" in arguments
    files = [argument for argument in arguments if argument != "--largest-first"]
    totals: Counter[str] = Counter()
    with fileinput.input(files, encoding="utf-8") as lines:
        for line in lines:
            category, _, cents = line.strip().partition(",")
            if not cents.isdecimal():
                print(f"line {lines.filelineno()}: {cents!r} is not a number of cents")
                return 3
            totals[category] += int(cents)
    currency = os.environ.get("CURRENCY", "EUR")
    for category, total in totals.most_common() if largest_first else sorted(totals.items()):
        print(f"{category:<10} {total / 100:8.2f} {currency}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""A stand-in for your tool: prints the sum of each line of a file."""

import sys
from pathlib import Path


def main(name: str) -> int:
    for number, line in enumerate(Path(name).read_text().splitlines(), 1):
        try:
            print(sum(int(word) for word in line.split()))
        except ValueError as error:
            print(f"{name}:{number}: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

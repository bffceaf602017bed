import sys

from search import fewest_steps


def main():
    rows = sys.stdin.read().split()
    for top in range(0, len(rows), 10):
        print(fewest_steps(rows[top:top + 10]))


if __name__ == "__main__":
    main()

"""Wrong: index -1 is the far edge, and nothing stops it."""

import sys
from collections import deque


def fewest_steps(maze: list[str]) -> int:
    steps = {(0, 1): 0}
    queue = deque([(0, 1)])
    while queue:
        row, column = queue.popleft()
        for r, c in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
            if r > 9 or c > 9:
                continue
            r, c = r % 10, c % 10
            if maze[r][c] == "." and (r, c) not in steps:
                steps[r, c] = steps[row, column] + 1
                queue.append((r, c))
    return steps.get((9, 8), -1)


rows = sys.stdin.read().split()
for first in range(0, len(rows), 10):
    print(fewest_steps(rows[first : first + 10]))

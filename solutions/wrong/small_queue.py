"""Wrong: the queue holds 10 cells, and drops the oldest."""

import sys
from collections import deque


def fewest_steps(maze: list[str]) -> int:
    steps = {(0, 1): 0}
    queue = deque([(0, 1)], maxlen=10)
    while queue:
        row, column = queue.popleft()
        for r, c in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
            if 0 <= r < 10 and 0 <= c < 10 and maze[r][c] == "." and (r, c) not in steps:
                steps[r, c] = steps[row, column] + 1
                queue.append((r, c))
    return steps.get((9, 8), -1)


rows = sys.stdin.read().split()
for first in range(0, len(rows), 10):
    print(fewest_steps(rows[first : first + 10]))

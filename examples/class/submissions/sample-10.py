import sys
from collections import deque

MOVES = ((1, 0), (-1, 0), (0, 1), (0, -1))


def inside(row, col):
    return row in range(10) and col in range(10)


def solve(grid):
    dist = [[-1] * 10 for _ in range(10)]
    dist[0][1] = 0
    q = deque()
    q.append((0, 1))
    while q:
        r, c = q.popleft()
        for dr, dc in MOVES:
            nr = r + dr
            nc = c + dc
            if inside(nr, nc) and grid[nr][nc] != "#" and dist[nr][nc] == -1:
                dist[nr][nc] = dist[r][c] + 1
                q.append((nr, nc))
    return dist[9][8]


data = sys.stdin.read().split()
n = len(data) // 10
for k in range(n):
    print(solve(data[k * 10:(k + 1) * 10]))

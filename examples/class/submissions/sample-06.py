import sys
from collections import deque


def bfs(maze):
    visited = [[False] * 10 for _ in range(10)]
    visited[0][1] = True
    queue = deque([(0, 1, 0)])
    while queue:
        x, y, steps = queue.popleft()
        if x == 9 and y == 8:
            return steps
        for dx, dy in [(0, 1), (1, 0), (0, -1), (-1, 0)]:
            nx, ny = x + dx, y + dy
            if 0 <= nx < 10 and 0 <= ny < 10 and not visited[nx][ny] and maze[nx][ny] == '.':
                visited[nx][ny] = True
                queue.append((nx, ny, steps + 1))
    return -1


def read_mazes():
    lines = [line.strip() for line in sys.stdin if line.strip()]
    return [lines[i:i + 10] for i in range(0, len(lines), 10)]


for maze in read_mazes():
    print(bfs(maze))

import sys


def expand(maze, level, old):
    new = []
    for a, b in level:
        for i in range(max(a - 1, 0), min(a + 2, 10)):
            for j in range(max(b - 1, 0), min(b + 2, 10)):
                if maze[i][j] == "." and (i, j) not in old:
                    old.add((i, j))
                    new.append((i, j))
    return new


def length(maze):
    level = [(0, 1)]
    old = set(level)
    count = 0
    while (9, 8) not in level:
        level = expand(maze, level, old)
        if not level:
            return -1
        count = count + 1
    return count


text = sys.stdin.read().splitlines()
while text:
    print(length(text[:10]))
    del text[:10]

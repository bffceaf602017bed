import sys


def free(board, path, spot):
    return min(spot) >= 0 and max(spot) <= 9 and board[spot[0]][spot[1]] == "." and spot not in path


def route(board):
    paths = {(0, 1): [(0, 1)]}
    waiting = [(0, 1)]
    while waiting != []:
        now = waiting.pop(0)
        for spot in [(now[0] + 1, now[1]), (now[0], now[1] + 1), (now[0] - 1, now[1]), (now[0], now[1] - 1)]:
            if free(board, paths, spot):
                paths[spot] = paths[now] + [spot]
                waiting.append(spot)
    return paths.get((9, 8))


lines = sys.stdin.readlines()
for board in zip(*[iter(lines)] * 10):
    found = route(board)
    print(len(found) if found else -1)

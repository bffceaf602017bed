import heapq

START = (0, 1)
GOAL = (9, 8)


def neighbours(grid, r, c):
    if r > 0 and grid[r - 1][c] != "#":
        yield r - 1, c
    if r < 9 and grid[r + 1][c] != "#":
        yield r + 1, c
    if c > 0 and grid[r][c - 1] != "#":
        yield r, c - 1
    if c < 9 and grid[r][c + 1] != "#":
        yield r, c + 1


def dijkstra(grid):
    done = {}
    heap = [(0, START)]
    while len(heap) > 0:
        cost, place = heapq.heappop(heap)
        if place not in done:
            done[place] = cost
            for other in neighbours(grid, *place):
                if other not in done:
                    heapq.heappush(heap, (cost + 1, other))
    return done.get(GOAL, -1)


while True:
    try:
        grid = [input() for i in range(10)]
    except EOFError:
        break
    print(dijkstra(grid))

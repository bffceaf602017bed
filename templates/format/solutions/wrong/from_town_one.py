"""Searches only once, from town 1."""

n = int(input())
roads: list[list[tuple[int, int]]] = [[] for _ in range(n + 1)]
for _ in range(n - 1):
    a, b, length = map(int, input().split())
    roads[a].append((b, length))
    roads[b].append((a, length))


def farthest(start: int) -> tuple[int, int]:
    """Return the greatest distance from a town, and a town that is so far."""
    best, waiting = (0, start), [(0, start, 0)]
    while waiting:
        distance, town, before = waiting.pop()
        best = max(best, (distance, town))
        waiting += [(distance + more, to, town) for to, more in roads[town] if to != before]
    return best


print(farthest(1)[0])

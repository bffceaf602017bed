"""Right, but too slow for the large group."""

from itertools import combinations

n, budget = map(int, input().split())
prices = list(map(int, input().split()))
print(sum(a + b <= budget for a, b in combinations(prices, 2)))

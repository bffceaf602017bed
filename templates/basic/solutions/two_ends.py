"""Sorts the prices, and closes in from both ends."""

n, budget = map(int, input().split())
prices = sorted(map(int, input().split()))
pairs, low, high = 0, 0, n - 1
while low < high:
    if prices[low] + prices[high] <= budget:
        pairs += high - low
        low += 1
    else:
        high -= 1
print(pairs)

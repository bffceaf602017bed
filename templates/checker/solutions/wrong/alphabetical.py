"""Fills every other place in the order of the alphabet."""

from collections import Counter

counts = Counter(input().strip())
beads = sorted(counts.elements())
half = (len(beads) + 1) // 2
thread = beads.copy()
thread[::2], thread[1::2] = beads[:half], beads[half:]
print("".join(thread) if max(counts.values()) <= half else "IMPOSSIBLE")

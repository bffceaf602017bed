"""Fills every other place, starting with the commonest colour, and then the places between."""

from collections import Counter

counts = Counter(input().strip())
beads = sorted(counts.elements(), key=lambda bead: (-counts[bead], bead))
half = (len(beads) + 1) // 2
thread = beads.copy()
thread[::2], thread[1::2] = beads[:half], beads[half:]
print("".join(thread) if max(counts.values()) <= half else "IMPOSSIBLE")

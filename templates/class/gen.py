"""Prints one input. Its argument is the seed."""

import random
import sys

rng = random.Random(sys.argv[1])
scores = rng.sample(range(1001), rng.randint(2, 100))
print(len(scores))
print(*scores)

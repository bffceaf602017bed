"""Prints one input: gen.py mixed|half|over-half LENGTH SEED."""

import random
import string
import sys

kind, length, rng = sys.argv[1], int(sys.argv[2]), random.Random(int(sys.argv[3]))
# The commonest colour is never the first or last in the alphabet.
common = rng.choice(string.ascii_lowercase[1:-1])
others = string.ascii_lowercase.replace(common, "")
count = {"mixed": length // 20, "half": (length + 1) // 2, "over-half": (length + 1) // 2 + 1}[kind]
beads = [common] * count + rng.choices(others, k=length - count)
rng.shuffle(beads)
print("".join(beads))

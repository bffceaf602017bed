"""Prints one input. All randomness comes from the seed, so the same seed gives the same input."""

import argparse
import random

parser = argparse.ArgumentParser()
parser.add_argument("--n", type=int, required=True, help="how many gifts")
parser.add_argument("--most", type=int, required=True, help="the highest price")
parser.add_argument("seed", type=int)
args = parser.parse_args()

rng = random.Random(args.seed)
prices = [rng.randint(1, args.most) for _ in range(args.n)]
# Some pair always costs exactly the budget.
print(args.n, sum(rng.sample(prices, 2)))
print(*prices)

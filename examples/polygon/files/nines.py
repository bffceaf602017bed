"""Prints the largest number with the given count of digits."""

import sys

print("9" * int(sys.argv[1]))

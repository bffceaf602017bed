"""Reads an input. Exits with 0 if it is valid, and otherwise says why not."""

import re
import sys

if not re.fullmatch(rb"[a-z]{1,1000}\n", sys.stdin.buffer.read()):
    sys.exit("expected one line of 1 to 1000 small letters")

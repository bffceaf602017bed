"""An input is one positive number: below 1000 in the group `small`, and else below 10^18."""

import re
import sys

digits = 3 if sys.argv[-2:] == ["--group", "small"] else 18
line = sys.stdin.buffer.read()
if not re.fullmatch(rb"[1-9][0-9]*\n", line) or len(line) > digits + 1:
    sys.exit(f"expected one line with a positive number of at most {digits} digits")

"""Always takes the colour with the most beads left. Its output differs from the answer's."""

from collections import Counter

left = Counter(input().strip())
thread = ""
while left:
    choices = [colour for colour, _ in left.most_common(2) if not thread.endswith(colour)]
    if not choices:
        break
    thread += choices[0]
    left -= Counter(choices[0])
print("IMPOSSIBLE" if left else thread)

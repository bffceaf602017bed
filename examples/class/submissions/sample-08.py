import sys


def pad(rows):
    wall = "#" * 12
    return list(wall + "".join("#" + row + "#" for row in rows) + wall)


def walk(cells):
    order = [14]
    distance = {14: 0}
    for here in order:
        for there in (here - 12, here + 12, here - 1, here + 1):
            if cells[there] == "." and there not in distance:
                distance[there] = distance[here] + 1
                order.append(there)
    if 129 in distance:
        return distance[129]
    else:
        return -1


block = []
for line in sys.stdin:
    block.append(line.rstrip())
    if len(block) == 10:
        print(walk(pad(block)))
        block = []

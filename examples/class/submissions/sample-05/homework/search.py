def around(cell):
    y, x = cell
    return {(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)}


def fewest_steps(rows):
    free = {(y, x) for y, row in enumerate(rows) for x, c in enumerate(row) if c == "."}
    wave, steps = {(0, 1)}, 0
    while wave:
        if (9, 8) in wave:
            return steps
        free -= wave
        wave = {near for cell in wave for near in around(cell)} & free
        steps += 1
    return -1

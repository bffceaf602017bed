// Wrong: gives up after 40 steps, the most within a walled border.
#include <stdio.h>
#include <string.h>

enum { SIDE = 10 };

static char maze[SIDE][SIDE + 1];

static int read_maze(void) {
    for (int row = 0; row < SIDE; row++) {
        if (scanf("%10s", maze[row]) != 1) return 0;
    }
    return 1;
}

static int fewest_steps(void) {
    static const int down[] = {-1, 1, 0, 0}, right[] = {0, 0, -1, 1};
    int steps[SIDE][SIDE], queue[SIDE * SIDE], head = 0, tail = 0;
    memset(steps, -1, sizeof steps);
    steps[0][1] = 0;
    queue[tail++] = 1;
    while (head < tail) {
        int row = queue[head] / SIDE, column = queue[head] % SIDE;
        head++;
        if (steps[row][column] == 40) break;
        for (int way = 0; way < 4; way++) {
            int r = row + down[way], c = column + right[way];
            if (r < 0 || r >= SIDE || c < 0 || c >= SIDE) continue;
            if (maze[r][c] == '#' || steps[r][c] != -1) continue;
            steps[r][c] = steps[row][column] + 1;
            queue[tail++] = r * SIDE + c;
        }
    }
    return steps[9][8];
}

int main(void) {
    while (read_maze()) printf("%d\n", fewest_steps());
    return 0;
}

// Wrong: distance 0 also means "not visited", so the entry is entered again.
#include <stdio.h>
#include <string.h>

static char maze[10][11];
static int steps[10][10];

static void walk(int row, int column) {
    static const int down[] = {1, 0, -1, 0}, right[] = {0, 1, 0, -1};
    for (int way = 0; way < 4; way++) {
        int r = row + down[way], c = column + right[way];
        if (r < 0 || r > 9 || c < 0 || c > 9 || maze[r][c] != '.') continue;
        if (steps[r][c] == 0 || steps[r][c] > steps[row][column] + 1) {
            steps[r][c] = steps[row][column] + 1;
            walk(r, c);
        }
    }
}

int main(void) {
    while (scanf("%10s", maze[0]) == 1) {
        for (int row = 1; row < 10; row++) scanf("%10s", maze[row]);
        memset(steps, 0, sizeof steps);
        walk(0, 1);
        printf("%d\n", steps[9][8] ? steps[9][8] : -1);
    }
}

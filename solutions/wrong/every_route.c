// Wrong: tries every route, which takes for ever in an open room.
#include <stdio.h>

static char maze[10][11];
static int best;

static void walk(int row, int column, int steps) {
    if (row < 0 || row > 9 || column < 0 || column > 9 || maze[row][column] != '.') return;
    if (row == 9 && column == 8 && (best < 0 || steps < best)) best = steps;
    maze[row][column] = '#';
    walk(row + 1, column, steps + 1);
    walk(row, column + 1, steps + 1);
    walk(row - 1, column, steps + 1);
    walk(row, column - 1, steps + 1);
    maze[row][column] = '.';
}

int main(void) {
    while (scanf("%10s", maze[0]) == 1) {
        for (int row = 1; row < 10; row++) scanf("%10s", maze[row]);
        best = -1;
        walk(0, 1, 0);
        printf("%d\n", best);
    }
}

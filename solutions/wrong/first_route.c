// Wrong: never unmarks a cell, so it finds a route but not the shortest.
#include <stdio.h>

static char maze[10][11];

static int walk(int row, int column, int steps) {
    if (row < 0 || row > 9 || column < 0 || column > 9 || maze[row][column] != '.') return -1;
    if (row == 9 && column == 8) return steps;
    maze[row][column] = '#';
    int found = walk(row + 1, column, steps + 1);
    if (found < 0) found = walk(row, column + 1, steps + 1);
    if (found < 0) found = walk(row - 1, column, steps + 1);
    if (found < 0) found = walk(row, column - 1, steps + 1);
    return found;
}

int main(void) {
    while (scanf("%10s", maze[0]) == 1) {
        for (int row = 1; row < 10; row++) scanf("%10s", maze[row]);
        printf("%d\n", walk(0, 1, 0));
    }
}

// Wrong: ten passes over the grid are too few for a route that often turns back.
#include <stdio.h>

enum { FAR = 999 };

static int least(int a, int b) { return a < b ? a : b; }

int main(void) {
    char maze[10][11];
    while (scanf("%10s", maze[0]) == 1) {
        for (int row = 1; row < 10; row++) scanf("%10s", maze[row]);
        int steps[12][12];
        for (int cell = 0; cell < 144; cell++) steps[cell / 12][cell % 12] = FAR;
        steps[1][2] = 0;
        for (int pass = 0; pass < 10; pass++) {
            for (int r = 1; r <= 10; r++) {
                for (int c = 1; c <= 10; c++) {
                    int near = least(steps[r - 1][c], steps[r + 1][c]);
                    near = least(near, least(steps[r][c - 1], steps[r][c + 1]));
                    if (maze[r - 1][c - 1] == '.') steps[r][c] = least(steps[r][c], near + 1);
                }
            }
        }
        printf("%d\n", steps[10][9] == FAR ? -1 : steps[10][9]);
    }
}

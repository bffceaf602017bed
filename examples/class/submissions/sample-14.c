#include <stdio.h>

struct point {
    int row;
    int col;
};

char maze[10][12];
int depth[10][10];
struct point line[200];
int size;

void visit(struct point p, int down, int right) {
    struct point next;
    next.row = p.row + down;
    next.col = p.col + right;
    if (next.row > -1 && next.row < 10 && next.col > -1 && next.col < 10) {
        if (maze[next.row][next.col] == '.' && depth[next.row][next.col] == 0) {
            depth[next.row][next.col] = depth[p.row][p.col] + 1;
            line[size++] = next;
        }
    }
}

int main() {
    for (int i = 0; i < 10; i++) {
        scanf("%s", maze[i]);
    }
    line[0].col = 1;
    depth[0][1] = 1;
    size = 1;
    for (int i = 0; i < size; i++) {
        visit(line[i], 1, 0);
        visit(line[i], -1, 0);
        visit(line[i], 0, 1);
        visit(line[i], 0, -1);
    }
    printf("%d\n", depth[9][8] - 1);
    return 0;
}
